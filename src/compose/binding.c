#include "compose/binding.h"

#include "apr_hash.h"

#include "base/json_write.h"
#include "base/utf8.h"
#include "compose/types.h"

#define LISTED_NAMES_BYTES 1500

static void refuse_unknown(sz_composer *composer, sz_str name)
{
    sz_arguments arguments = composer->tool->arguments;
    sz_buf *names = sz_buf_make(composer->pool, 256);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].source != SZ_FROM_AGENT) {
            continue;
        }
        if (names->len > LISTED_NAMES_BYTES) {
            sz_buf_puts(names, " and more, which load_tool lists");
            break;
        }
        sz_buf_puts(names, names->len ? ", " : "");
        sz_buf_puts(names, sz_utf8_excerpt(composer->pool,
                                           sz_str_of(arguments.items[i].name)));
    }
    sz_refuse(composer, SZ_UNKNOWN_ARGUMENT,
              "'%s' has no argument '%s'. Leave it out. Accepted: %s.",
              composer->tool->name, sz_utf8_excerpt(composer->pool, name),
              names->len ? sz_buf_cstr(names) : "no arguments");
}

/* Only the tool's own names go in, so no caller can lengthen a chain. */
static apr_hash_t *index_names(sz_arguments arguments, apr_pool_t *pool)
{
    apr_hash_t *index = apr_hash_make(pool);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->source == SZ_FROM_AGENT) {
            apr_hash_set(index, argument->name, APR_HASH_KEY_STRING, argument);
        }
    }
    /* A renamed field must not come back under its old name as an extra. */
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->place == SZ_IN_BODY_FIELD
            && strcmp(argument->name, argument->wire_name) != 0
            && !apr_hash_get(index, argument->wire_name, APR_HASH_KEY_STRING)) {
            apr_hash_set(index, argument->wire_name, APR_HASH_KEY_STRING,
                         argument);
        }
    }
    return index;
}

static void add_extra(sz_binding *binding, sz_json key, sz_json value,
                      bool follows_extra)
{
    if (!follows_extra) {
        binding->extra_runs[binding->extra_run_count++].ptr = key.text.ptr;
    }
    sz_str *run = &binding->extra_runs[binding->extra_run_count - 1];
    run->len = (apr_size_t)(value.text.ptr + value.text.len - run->ptr);
}

static void add_value(sz_binding *binding, sz_composer *composer,
                      const sz_argument *argument, sz_json value)
{
    sz_json *slot = &binding->values[argument - binding->arguments.items];

    if (slot->type) {
        sz_refuse_value(composer, argument, SZ_INVALID_TYPE,
                        "is given twice. Give it once.");
    }
    *slot = value;
    if (argument->place != SZ_IN_BODY_FIELD
        || strcmp(argument->name, argument->wire_name) != 0) {
        binding->is_verbatim = false;
    }
}

/* Returns the first name that is not accepted, else one with a NULL `ptr`. */
static sz_str match_members(sz_binding *binding, sz_composer *composer,
                            bool is_open, bool is_json)
{
    sz_json_iter members = sz_json_children(binding->object);
    apr_hash_t *index = NULL;
    bool follows_extra = false;
    sz_json key;
    sz_json value;

    while (composer->outcome == SZ_OK && sz_json_next(&members, &key, &value)) {
        sz_str name = sz_json_string(composer->pool, key);

        index = index ? index : index_names(binding->arguments, composer->pool);
        const sz_argument *argument =
            apr_hash_get(index, name.ptr, (apr_ssize_t)name.len);

        if (argument && sz_str_is(name, argument->name)) {
            add_value(binding, composer, argument, value);
        }
        else if (argument || !is_open
                 || sz_composer_closes(composer, name, is_json)) {
            return name;
        }
        else {
            add_extra(binding, key, value, follows_extra);
        }
        follows_extra = !argument;
    }
    return (sz_str){0};
}

/* A fill is text. It becomes a number or a boolean where the schema asks for
 * one, but never a structure that a user name could spell. */
static sz_json read_fill(sz_composer *composer, const sz_argument *argument)
{
    const sz_caller *caller = composer->caller;
    const char *text =
        caller->fill ? caller->fill(caller->baton, argument->fill) : NULL;

    if (!text || !*text || !sz_utf8_is_valid(sz_str_of(text))) {
        sz_refuse_value(composer, argument, SZ_INTERNAL_ERROR, "");
        return (sz_json){0};
    }
    bool is_list = (argument->types & ~SZ_JSON_NULL) == SZ_JSON_ARRAY;
    unsigned types = is_list ? argument->item_types : argument->types;
    sz_buf *json = sz_buf_make(composer->pool, 64);

    sz_buf_puts(json, is_list ? "[" : "");
    if (!(types & SZ_JSON_STRING)
        && (types & sz_type_spelled_by(sz_str_of(text), composer->pool))) {
        sz_buf_puts(json, text);
    }
    else {
        sz_json_write_string(json, sz_str_of(text));
    }
    sz_buf_puts(json, is_list ? "]" : "");
    return sz_json_trusted(sz_buf_str(json));
}

static void supply_values(sz_binding *binding, sz_composer *composer)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];

        if (argument->source == SZ_FROM_CONSTANT) {
            binding->values[i] = argument->constant;
        }
        else if (argument->source == SZ_FROM_FILL) {
            binding->values[i] = read_fill(composer, argument);
        }
        else {
            continue;
        }
        binding->is_verbatim &= argument->place != SZ_IN_BODY_FIELD;
    }
}

static void open_binding(sz_binding *binding, sz_arguments arguments,
                         sz_json object, apr_pool_t *pool)
{
    *binding = (sz_binding){
        .arguments = arguments,
        .values = apr_pcalloc(pool, arguments.count * sizeof(sz_json)),
        /* Only an argument ends a run, and each comes once. */
        .extra_runs = apr_palloc(pool, (arguments.count + 1) * sizeof(sz_str)),
        .object = object,
        .is_verbatim = object.type == SZ_JSON_OBJECT,
    };
}

void sz_bind_arguments(sz_binding *binding, sz_composer *composer,
                       sz_json arguments)
{
    const sz_tool *tool = composer->tool;

    open_binding(binding, tool->arguments, arguments, composer->pool);

    sz_str unknown = match_members(binding, composer, tool->body_open,
                                   tool->body_kind == SZ_BODY_JSON);
    if (unknown.ptr) {
        refuse_unknown(composer, unknown);
    }
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        sz_json given = binding->values[i];

        if (given.type) {
            binding->values[i] =
                sz_type_check(composer, &tool->arguments.items[i], given);
            binding->is_verbatim &=
                binding->values[i].text.len == given.text.len;
        }
    }
    supply_values(binding, composer);
}

void sz_bind_fields(sz_binding *binding, sz_composer *composer,
                    const sz_argument *body, sz_json object)
{
    sz_body_kind kind = composer->tool->body_kind;
    bool is_json = body->place == SZ_IN_BODY
                   && (kind == SZ_BODY_JSON || kind == SZ_BODY_RAW);

    open_binding(binding, body->fields, object, composer->pool);

    sz_str unknown = match_members(binding, composer, true, is_json);
    if (unknown.ptr) {
        sz_refuse_member(composer, body, unknown);
    }
    supply_values(binding, composer);
}

sz_json_iter sz_binding_extras(const sz_binding *binding, apr_size_t run)
{
    sz_str text = binding->extra_runs[run];

    return (sz_json_iter){.at = text.ptr,
                          .end = text.ptr + text.len,
                          .landmarks = binding->object.landmarks,
                          .in_object = true};
}
