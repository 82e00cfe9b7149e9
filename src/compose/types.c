#include "compose/types.h"

#include "base/json_write.h"
#include "base/media.h"

#define SPELLED (SZ_JSON_BOOLEAN | SZ_JSON_INTEGER | SZ_JSON_NUMBER)

sz_json_type sz_type_spelled_by(sz_str text, apr_pool_t *pool)
{
    sz_json value = sz_json_parse(pool, text, NULL);

    return value.text.len == text.len ? value.type & SPELLED : SZ_JSON_ABSENT;
}

sz_json sz_type_narrow(sz_json value, unsigned types)
{
    return (types & (SZ_JSON_INTEGER | SZ_JSON_NUMBER)) == SZ_JSON_INTEGER
               ? sz_json_whole(value)
               : value;
}

/* Whether the backend gets text, where 7 and "7" are the same. */
static bool travels_as_text(const sz_tool *tool, const sz_argument *argument)
{
    if (argument->place == SZ_IN_BODY || argument->place == SZ_IN_BODY_FIELD) {
        if (tool->body_kind == SZ_BODY_JSON) {
            return false;
        }
    }
    return argument->style != SZ_STYLE_CONTENT
           || sz_media_read(argument->media_type).kind != SZ_MEDIA_JSON;
}

static bool fits(sz_json value, unsigned types, bool as_text, apr_pool_t *pool)
{
    if (!types || (sz_type_narrow(value, types).type & types)) {
        return true;
    }
    if (as_text && value.type == SZ_JSON_STRING) {
        return (sz_type_spelled_by(sz_json_string(pool, value), pool) & types)
               != 0;
    }
    return as_text && (value.type & SPELLED) && (types & SZ_JSON_STRING);
}

static void refuse_type(sz_composer *composer, const sz_argument *argument,
                        const char *demand, unsigned types, sz_json value)
{
    sz_buf *problem = sz_buf_make(composer->pool, 128);

    sz_buf_puts(problem, demand);
    sz_json_write_type_names(problem, types, " or ");
    sz_buf_puts(problem, ", not ");
    sz_buf_puts(problem, sz_json_type_name(value.type));
    sz_buf_puts(problem, ". Correct it and call again.");
    sz_refuse_value(composer, argument,
                    argument->place == SZ_IN_PATH ? SZ_INVALID_PATH_TYPE
                                                  : SZ_INVALID_TYPE,
                    sz_buf_cstr(problem));
}

/* Items of a JSON body are the backend's to check, like all else inside it. */
static void check_items(sz_composer *composer, const sz_argument *argument,
                        sz_json array)
{
    sz_json_iter items = sz_json_children(array);
    sz_json item;

    while (composer->outcome == SZ_OK && sz_json_next(&items, NULL, &item)) {
        if (item.type != SZ_JSON_NULL
            && !fits(item, argument->item_types, true, composer->pool)) {
            refuse_type(composer, argument, "must have items of type ",
                        argument->item_types, item);
        }
    }
}

sz_json sz_type_check(sz_composer *composer, const sz_argument *argument,
                      sz_json value)
{
    bool as_text = travels_as_text(composer->tool, argument);

    value =
        sz_json_unquote(composer->pool, value,
                        argument->types & (SZ_JSON_CONTAINER | SZ_JSON_STRING));

    /* The writers know what to make of these, and say so when they cannot. */
    if (as_text && (value.type == SZ_JSON_NULL || argument->is_file)) {
        return value;
    }
    if (!fits(value, argument->types, as_text, composer->pool)) {
        refuse_type(composer, argument, "must be of type ", argument->types,
                    value);
    }
    else if (as_text && value.type == SZ_JSON_ARRAY) {
        check_items(composer, argument, value);
    }
    return sz_type_narrow(value, argument->types);
}
