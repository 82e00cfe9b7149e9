#include "mcp/meta_tool.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/utf8.h"

bool sz_meta_is_in_search_mode(const sz_service *service,
                               const sz_lister *lister)
{
    (void)lister;
    return !service->lists_directly;
}

/* Clients send null or "" for what was not given, and values as strings. */
static sz_json unwrap(sz_json value, const sz_meta_parameter *wanted,
                      apr_pool_t *pool)
{
    value = sz_json_unquote(pool, value,
                            wanted->type | SZ_JSON_NUMBER | SZ_JSON_NULL);
    if (value.type == SZ_JSON_NULL
        || (!wanted->is_required && sz_json_string_is(value, ""))) {
        return (sz_json){0};
    }
    return sz_json_whole(value);
}

static bool has_type(sz_json value, sz_json_type type)
{
    sz_json_iter items = sz_json_children(value);
    sz_json item;

    while (type == SZ_JSON_ARRAY && sz_json_next(&items, NULL, &item)) {
        if (item.type != SZ_JSON_STRING) {
            return false;
        }
    }
    return value.type == type;
}

int sz_meta_find_parameter(const sz_meta_tool_spec *spec, sz_json key)
{
    for (int i = 0; spec->parameters[i].name; i++) {
        if (sz_json_string_is(key, spec->parameters[i].name)) {
            return i;
        }
    }
    return -1;
}

/* A member such as "q" or "Query" was meant for a parameter that is not given.
 * No looser likeness counts, since a model cannot correct its client. */
static bool check_near_misses(sz_meta_call *meta,
                              const sz_meta_parameter *wanted)
{
    sz_json_iter members = sz_json_children(meta->given);
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        sz_str name = sz_json_string(meta->pool, key);

        if (name.len && !sz_str_is(name, wanted->name)
            && sz_ascii_starts(sz_str_of(wanted->name),
                               sz_str_dup(meta->pool, name))) {
            sz_answer_fail(&meta->answer, SZ_UNKNOWN_ARGUMENT,
                           "There is no argument '%s'. Call it '%s'.",
                           sz_utf8_excerpt(meta->pool, name), wanted->name);
            return false;
        }
    }
    return true;
}

bool sz_meta_read_arguments(sz_meta_call *meta, const sz_meta_tool_spec *spec)
{
    sz_json_iter members = sz_json_children(meta->given);
    sz_json key;
    sz_json value;
    bool has_others = false;

    while (sz_json_next(&members, &key, &value)) {
        int index = sz_meta_find_parameter(spec, key);

        if (index >= 0) {
            meta->arguments[index] = value;
        }
        has_others |= index < 0;
    }
    for (const sz_meta_parameter *wanted = spec->parameters; wanted->name;
         wanted++) {
        sz_json *slot = &meta->arguments[wanted - spec->parameters];

        if (has_others && !slot->type && !check_near_misses(meta, wanted)) {
            return false;
        }
        *slot = unwrap(*slot, wanted, meta->pool);
        if (slot->type ? !has_type(*slot, wanted->type) : wanted->is_required) {
            sz_answer_fail(&meta->answer, SZ_INVALID_TYPE,
                           "%s needs '%s' to be a JSON %s.", spec->name,
                           wanted->name,
                           wanted->type == SZ_JSON_ARRAY
                               ? "array of strings"
                               : sz_json_type_name(wanted->type));
            return false;
        }
    }
    return true;
}

bool sz_meta_charge(sz_meta_call *meta)
{
    int wait_seconds = meta->host->charge(meta->host->baton);

    if (wait_seconds) {
        sz_buf *members = sz_buf_make(meta->pool, 0);

        sz_put_number(members, "retryAfterSeconds", (apr_uint64_t)wait_seconds);
        sz_answer_error(
            &meta->answer,
            &(sz_error){.outcome = SZ_RATE_LIMIT_EXCEEDED,
                        .message =
                            "Too many calls; this one was not sent. Wait for "
                            "retryAfterSeconds, then try again.",
                        .is_retryable = true,
                        .members = sz_buf_str(members)});
    }
    return wait_seconds == 0;
}

void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool)
{
    sz_answer_fail(answer, SZ_UNKNOWN_TOOL,
                   "No operation named '%s'. Use search_tools to find the "
                   "exact name.",
                   sz_utf8_excerpt(pool, name));
}
