#include "mcp/meta_tool.h"

#include "base/utf8.h"

bool sz_meta_is_in_search_mode(const sz_service *service,
                               const sz_lister *lister)
{
    (void)lister;
    return !service->lists_directly;
}

static sz_json unwrap(sz_json value, sz_json_type type, apr_pool_t *pool)
{
    value = sz_json_unquote(pool, value, type | SZ_JSON_NUMBER | SZ_JSON_NULL);
    return value.type == SZ_JSON_NULL ? (sz_json){0} : sz_json_whole(value);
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

static void refuse_name(sz_meta_call *meta, const sz_meta_tool_spec *spec,
                        sz_json key)
{
    sz_buf *accepted = sz_buf_make(meta->pool, 0);
    bool wraps_operation = false;

    for (const sz_meta_parameter *known = spec->parameters; known->name;
         known++) {
        sz_buf_puts(accepted, accepted->len ? ", " : "");
        sz_buf_puts(accepted, known->name);
        wraps_operation |= known->type == SZ_JSON_OBJECT;
    }
    sz_answer_fail(
        &meta->answer, SZ_UNKNOWN_ARGUMENT,
        "%s has no argument '%s'. It takes: %s.%s", spec->name,
        sz_utf8_excerpt(meta->pool, sz_json_string(meta->pool, key)),
        sz_buf_cstr(accepted),
        wraps_operation
            ? " Put the operation's own arguments inside 'arguments'."
            : "");
}

bool sz_meta_read_arguments(sz_meta_call *meta, const sz_meta_tool_spec *spec,
                            sz_json object)
{
    sz_json_iter members = sz_json_children(object);
    const sz_meta_parameter *wanted;
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        wanted = spec->parameters;
        while (wanted->name && !sz_json_string_is(key, wanted->name)) {
            wanted++;
        }
        if (!wanted->name) {
            refuse_name(meta, spec, key);
            return false;
        }
        meta->arguments[wanted - spec->parameters] = value;
    }
    for (wanted = spec->parameters; wanted->name; wanted++) {
        sz_json *slot = &meta->arguments[wanted - spec->parameters];

        *slot = unwrap(*slot, wanted->type, meta->pool);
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

void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool)
{
    sz_answer_fail(answer, SZ_UNKNOWN_TOOL,
                   "No operation named '%s'. Use search_tools to find the "
                   "exact name.",
                   sz_utf8_excerpt(pool, name));
}
