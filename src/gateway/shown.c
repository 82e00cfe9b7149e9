#include "gateway/shown.h"

#include "apr_fnmatch.h"
#include "apr_hash.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "gateway/secret_name.h"
#include "openapi/definition.h"
#include "schema/secret.h"

#define HIDDEN "[redacted]"
#define LONGEST_LOGGED_STRING 4096
#define LONGEST_LOGGED_NAME 256
#define DEEPEST_LOGGED 32
#define MOST_REMEMBERED 1024

/* What holds for a member. Every row of a list has the same ones. */
typedef struct {
    sz_str name; /* as its schema knows it */
    bool is_secret;
    bool is_file_content; /* if it is a string */
    apr_hash_t *members;  /* by name; NULL until one is remembered */
} verdict;

typedef struct {
    sz_buf *out;
    const sz_showing *showing;
    sz_buf *scratch;
    sz_str names[SZ_JSON_MAX_DEPTH]; /* the way to the value in hand */
    apr_size_t name_count;
    int depth; /* counts arrays too */
    int remembered;
} showing_walk;

/* A glob is for the member's name, or for the dotted way to it. */
static bool matches_glob(showing_walk *walk, sz_names globs)
{
    sz_buf *way = walk->scratch;

    way->len = 0;
    for (apr_size_t i = 0; i < walk->name_count; i++) {
        sz_buf_puts(way, i ? "." : "");
        sz_buf_add(way, walk->names[i]);
    }

    const char *path = sz_buf_cstr(way);
    const char *name = path + way->len - walk->names[walk->name_count - 1].len;
    for (apr_size_t i = 0; i < globs.count; i++) {
        if (apr_fnmatch(globs.items[i], name, APR_FNM_CASE_BLIND) == APR_SUCCESS
            || apr_fnmatch(globs.items[i], path, APR_FNM_CASE_BLIND)
                   == APR_SUCCESS) {
            return true;
        }
    }
    return false;
}

static bool has_secret_name(showing_walk *walk)
{
    sz_names globs = walk->showing->globs;

    return sz_name_looks_secret(walk->names[walk->name_count - 1],
                                walk->scratch)
           || (globs.count && matches_glob(walk, globs));
}

/* A refused call may have a member one level too deep, or too shallow. */
static bool is_secret_of(const sz_tool *tool, const showing_walk *walk)
{
    const sz_schema *schema = tool->definition->input.schema;
    const sz_str *last = &walk->names[walk->name_count - 1];

    return schema->reaches_secret
           && (sz_schema_is_secret_at(schema, walk->names, walk->name_count)
               || sz_schema_is_secret_at(schema, last, 1)
               || sz_schema_is_secret_at(
                   schema, (sz_str[]){sz_str_of("body"), *last}, 2));
}

static bool has_file_named(sz_arguments arguments, sz_str name)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if ((argument->is_file && sz_str_is(name, argument->name))
            || has_file_named(argument->fields, name)) {
            return true;
        }
    }
    return false;
}

/* A file is an argument, or a field of one. */
static bool is_in_file(const showing_walk *walk)
{
    const sz_showing *showing = walk->showing;

    for (apr_size_t at = 0; at < walk->name_count && at < 2; at++) {
        for (apr_size_t i = 0; i < showing->tool_count; i++) {
            if (has_file_named(showing->tools[i].arguments, walk->names[at])) {
                return true;
            }
        }
    }
    return false;
}

/* Whether the member in hand is in a file, and not a label of it. */
static bool is_file_content(const showing_walk *walk)
{
    if (!is_in_file(walk)) {
        return false;
    }

    sz_str last = walk->names[walk->name_count - 1];
    return walk->name_count == 1
           || !(sz_str_is(last, "name") || sz_str_is(last, "mediaType"));
}

static bool is_secret(showing_walk *walk)
{
    const sz_showing *showing = walk->showing;

    if (!showing->hides_secrets) {
        return false;
    }
    /* Its schema makes all of a file a secret, but the name is of use. */
    for (apr_size_t i = 0; i < showing->tool_count; i++) {
        if (is_secret_of(&showing->tools[i], walk)) {
            return !is_in_file(walk) || has_secret_name(walk);
        }
    }
    return has_secret_name(walk);
}

static const sz_argument *find_argument(const sz_showing *showing, sz_str name)
{
    for (apr_size_t i = 0; i < showing->tool_count; i++) {
        sz_arguments arguments = showing->tools[i].arguments;

        for (apr_size_t j = 0; j < arguments.count; j++) {
            const sz_argument *argument = &arguments.items[j];

            if (sz_str_is(name, argument->name)
                || (argument->former_name
                    && sz_str_is(name, argument->former_name))) {
                return argument;
            }
        }
    }
    return NULL;
}

/* An argument may have been renamed. Leaves it under the name that its schema
 * knows. */
static bool is_secret_argument(showing_walk *walk, const sz_argument *argument)
{
    const char *names[] = {argument->wire_name, argument->former_name,
                           argument->name};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(names); i++) {
        if (names[i] && !sz_str_is(walk->names[0], names[i])) {
            walk->names[0] = sz_str_of(names[i]);
            if (is_secret(walk)) {
                return true;
            }
        }
    }
    return false;
}

/* It may be a secret under a misspelt name. */
static bool may_be_stray_secret(const sz_showing *showing)
{
    return showing->has_unknown_argument && showing->tool_count
           && showing->tools->definition->input.schema->reaches_secret;
}

static verdict judge_anew(showing_walk *walk, sz_str name)
{
    bool is_outermost = !walk->name_count;
    const sz_argument *argument =
        is_outermost ? find_argument(walk->showing, name) : NULL;
    verdict found = {0};

    walk->names[walk->name_count++] = name;
    found.is_secret =
        is_secret(walk)
        || (argument ? is_secret_argument(walk, argument)
                     : is_outermost && may_be_stray_secret(walk->showing));
    found.is_file_content = is_file_content(walk);
    found.name = walk->names[--walk->name_count];
    return found;
}

/* The result is `spare` once too many are remembered. */
static verdict *judge(showing_walk *walk, verdict *holder, sz_str name,
                      verdict *spare)
{
    apr_pool_t *pool = walk->out->pool;
    verdict *found = holder->members ? apr_hash_get(holder->members, name.ptr,
                                                    (apr_ssize_t)name.len)
                                     : NULL;

    if (found) {
        return found;
    }
    *spare = judge_anew(walk, name);
    if (walk->remembered == MOST_REMEMBERED) {
        return spare;
    }
    walk->remembered++;
    found = apr_pmemdup(pool, spare, sizeof(*spare));
    holder->members = holder->members ? holder->members : apr_hash_make(pool);
    apr_hash_set(holder->members, name.ptr, (apr_ssize_t)name.len, found);
    return found;
}

/* Whether `text` ends in the name of a secret, as "/user/password" does. */
static bool ends_in_secret_name(showing_walk *walk, verdict *holder,
                                sz_str text)
{
    const char *end = text.ptr + text.len;
    const char *start = end;
    verdict spare;

    while (
        start > text.ptr && end - start < LONGEST_LOGGED_NAME
        && (apr_isalnum(start[-1]) || start[-1] == '_' || start[-1] == '-')) {
        start--;
    }
    return start < end && !apr_isdigit(*start)
           && judge(walk, holder, (sz_str){start, (apr_size_t)(end - start)},
                    &spare)
                  ->is_secret;
}

/* As in {"name": "DB_PASSWORD", "value": ...}, or a step of a JSON Patch. */
static bool is_labelled_secret(showing_walk *walk, verdict *holder,
                               sz_json object)
{
    static const char *const labels[] = {"\"name\"", "\"key\"", "\"path\"",
                                         "\"field\""};
    sz_json key;
    sz_json value;

    for (sz_json_iter at = sz_json_children(object);
         sz_json_next(&at, &key, &value);) {
        if (value.type == SZ_JSON_STRING && SZ_ASCII_IS_AMONG(key.text, labels)
            && ends_in_secret_name(walk, holder,
                                   sz_json_string(walk->out->pool, value))) {
            return true;
        }
    }
    return false;
}

/* Broken JSON, a form, a URL or a query has members too. The text is cut at the
 * first ':' or '=' that follows the name of a secret. */
static void put_string(showing_walk *walk, verdict *holder, sz_json string)
{
    apr_pool_t *pool = walk->out->pool;
    sz_str text = sz_json_string(pool, string);
    sz_str before = {text.ptr, 0};

    for (apr_size_t at = 0; at < text.len; at++) {
        char byte = text.ptr[at];

        if ((byte == ':' || byte == '=')
            && ends_in_secret_name(walk, holder, before)) {
            sz_put_text(walk->out, NULL,
                        apr_pstrcat(pool,
                                    apr_pstrmemdup(pool, text.ptr, at + 1),
                                    HIDDEN, NULL));
            return;
        }
        if (byte != ' ' && byte != '"' && byte != '\'' && byte != '\\'
            && byte != ']') {
            before.len = at + 1;
        }
    }
    sz_put_raw(walk->out, NULL, string.text);
}

static void put_value(showing_walk *walk, verdict *holder, sz_json value);

static void put_member(showing_walk *walk, verdict *holder, sz_str name,
                       sz_json value)
{
    verdict spare;

    /* Else each member below would spell the name again for the globs. */
    if (walk->showing->hides_secrets && name.len > LONGEST_LOGGED_NAME) {
        sz_shown_put_size(walk->out, value.text.len);
        return;
    }

    verdict *member = judge(walk, holder, name, &spare);
    if (member->is_secret) {
        sz_put_text(walk->out, NULL, HIDDEN);
        return;
    }
    walk->names[walk->name_count++] = member->name;
    put_value(walk, member, value);
    walk->name_count--;
}

static void put_object(showing_walk *walk, verdict *holder, sz_json object)
{
    bool has_looked = !walk->showing->hides_secrets;
    bool hides_value = false;
    sz_json key;
    sz_json value;

    sz_put_object(walk->out, NULL);
    for (sz_json_iter at = sz_json_children(object);
         sz_json_next(&at, &key, &value);) {
        sz_str name = sz_json_string(walk->out->pool, key);
        bool is_value = sz_ascii_is(name, "value");

        if (is_value && !has_looked) {
            hides_value = is_labelled_secret(walk, holder, object);
            has_looked = true;
        }
        sz_put_name(walk->out, name);
        if (is_value && hides_value) {
            sz_put_text(walk->out, NULL, HIDDEN);
        }
        else {
            put_member(walk, holder, name, value);
        }
    }
    sz_end_object(walk->out);
}

static void put_array(showing_walk *walk, verdict *holder, sz_json array)
{
    sz_json item;

    sz_put_array(walk->out, NULL);
    for (sz_json_iter at = sz_json_children(array);
         sz_json_next(&at, NULL, &item);) {
        put_value(walk, holder, item);
    }
    sz_end_array(walk->out);
}

void sz_shown_put_size(sz_buf *out, apr_size_t bytes)
{
    sz_put_text(out, NULL,
                apr_psprintf(out->pool, "[%" APR_SIZE_T_FMT " bytes]", bytes));
}

static void put_value(showing_walk *walk, verdict *holder, sz_json value)
{
    bool hides_secrets = walk->showing->hides_secrets;

    if (value.type == SZ_JSON_STRING && holder->is_file_content) {
        sz_shown_put_size(walk->out, value.text.len);
        return;
    }
    /* Some clients send an object as a string, secrets and all. */
    if (hides_secrets) {
        value = sz_json_unquote(walk->out->pool, value, SZ_JSON_CONTAINER);
    }

    bool is_container = value.type & SZ_JSON_CONTAINER;
    bool is_too_much = is_container ? walk->depth == DEEPEST_LOGGED
                                    : value.text.len > LONGEST_LOGGED_STRING;
    if (hides_secrets && is_too_much) {
        sz_shown_put_size(walk->out, value.text.len);
    }
    else if (is_container) {
        walk->depth++;
        (value.type == SZ_JSON_OBJECT ? put_object : put_array)(walk, holder,
                                                                value);
        walk->depth--;
    }
    else if (hides_secrets && value.type == SZ_JSON_STRING) {
        put_string(walk, holder, value);
    }
    else {
        sz_put_raw(walk->out, NULL, value.text);
    }
}

/* Not by an initializer, which would clear all of `names`. */
static void start_walk(showing_walk *walk, sz_buf *out,
                       const sz_showing *showing)
{
    walk->out = out;
    walk->showing = showing;
    walk->scratch = sz_buf_make(out->pool, 0);
    walk->name_count = 0;
    walk->depth = 0;
    walk->remembered = 0;
}

void sz_shown_put(sz_buf *out, sz_json arguments, const sz_showing *showing)
{
    showing_walk walk;

    start_walk(&walk, out, showing);
    put_value(&walk, &(verdict){0}, arguments);
}

void sz_shown_put_argument(sz_buf *out, sz_str name, sz_json value,
                           const sz_showing *showing)
{
    showing_walk walk;

    start_walk(&walk, out, showing);
    put_member(&walk, &(verdict){0}, name, value);
}
