#include "openapi/argument_names.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "openapi/parameters.h"

#define LONGEST_NAME 64
#define PUNCTUATION "_.-"
#define NUMBER_BYTES 6 /* of "_2", which tells two names apart */

void sz_argument_names_separate(sz_operation *operation)
{
    static const sz_place precedence[] = {
        SZ_IN_BODY,        SZ_IN_BODY_FIELD, SZ_IN_PATH,  SZ_IN_QUERY,
        SZ_IN_QUERYSTRING, SZ_IN_HEADER,     SZ_IN_COOKIE};
    apr_array_header_t *inputs = operation->inputs;
    apr_hash_t *owners = apr_hash_make(operation->pool);

    for (apr_size_t rank = SZ_COUNT_OF(precedence); rank--;) {
        for (int i = 0; i < inputs->nelts; i++) {
            sz_input *input = sz_input_at(inputs, i);

            if (input->argument.place == precedence[rank]) {
                apr_hash_set(owners, input->first_name, APR_HASH_KEY_STRING,
                             input);
            }
        }
    }
    for (int i = 0; i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);
        const char *name = input->first_name;
        const sz_input *owner;

        while ((owner = apr_hash_get(owners, name, APR_HASH_KEY_STRING))
               && owner != input) {
            name = apr_pstrcat(operation->pool, name, "_",
                               sz_place_names[input->argument.place], NULL);
            sz_document_spend(operation->api->document, strlen(name));
        }
        if (!owner) {
            apr_hash_set(owners, name, APR_HASH_KEY_STRING, input);
            input->first_name = input->argument.name =
                sz_texts_keep(operation->loader->texts, name);
        }
    }
}

static bool fits(sz_str name)
{
    return name.len && name.len <= LONGEST_NAME
           && sz_ascii_is_made_of(name, PUNCTUATION);
}

/* Twilio has DateSent< beside DateSent>. */
static const char *word_for(char sign)
{
    switch (sign) {
    case '<':
        return "lt";
    case '>':
        return "gt";
    case '!':
        return "not";
    default:
        return NULL;
    }
}

/* "page[size]" becomes "page_size". A long one keeps its end, where names that
 * are paths differ. */
static const char *plain_spelling(const char *name, apr_pool_t *pool)
{
    sz_buf *plain = sz_buf_make(pool, strlen(name));
    bool has_gap = false;

    for (; *name; name++) {
        sz_str text = {name, 1};
        bool is_plain = sz_ascii_is_made_of(text, PUNCTUATION);
        const char *word = word_for(*name);

        has_gap |= !is_plain;
        if (is_plain || word) {
            sz_buf_puts(plain, has_gap && plain->len ? "_" : "");
            sz_buf_add(plain, word ? sz_str_of(word) : text);
            has_gap = !is_plain;
        }
    }
    apr_size_t excess =
        plain->len > LONGEST_NAME ? plain->len - LONGEST_NAME : 0;

    return plain->len ? sz_buf_cstr(plain) + excess : "argument";
}

static const char *free_name(const sz_operation *operation, apr_hash_t *taken,
                             const char *name)
{
    const char *plain = plain_spelling(name, operation->pool);
    const char *found = plain;

    for (int number = 2; apr_hash_get(taken, found, APR_HASH_KEY_STRING)
                         && !operation->loader->error;
         number++) {
        found = apr_psprintf(operation->pool, "%.*s_%d",
                             LONGEST_NAME - NUMBER_BYTES, plain, number);
        sz_document_spend(operation->api->document, 1);
    }
    return sz_texts_keep(operation->loader->texts, found);
}

static bool loses_letters(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (!apr_isascii(*at)) {
            return true;
        }
    }
    return strlen(name) > LONGEST_NAME;
}

static void rename_input(const sz_operation *operation, apr_hash_t *taken,
                         sz_input *input)
{
    sz_argument *argument = &input->argument;
    const sz_text *description = input->edge.description;

    argument->former_name = argument->name;
    argument->name = free_name(operation, taken, argument->name);
    apr_hash_set(taken, argument->name, APR_HASH_KEY_STRING, input);
    if (loses_letters(argument->former_name)) {
        input->edge.description = sz_operation_keep(
            operation,
            apr_pstrcat(operation->pool, argument->former_name,
                        description ? ": " : NULL,
                        description ? description->bytes : NULL, NULL));
    }
}

void sz_argument_names_fit(sz_operation *operation)
{
    const apr_array_header_t *inputs = operation->inputs;
    apr_hash_t *taken = apr_hash_make(operation->pool);

    for (int i = 0; i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);

        apr_hash_set(taken, input->argument.name, APR_HASH_KEY_STRING, input);
    }
    for (int i = 0; i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);

        if (input->argument.source == SZ_FROM_AGENT
            && !fits(sz_str_of(input->argument.name))) {
            rename_input(operation, taken, input);
            operation->is_curated = true;
        }
    }
}
