#include "compose/supply.h"

#include "base/json_put.h"
#include "base/list.h"
#include "base/utf8.h"

#define SPELLED (SZ_JSON_BOOLEAN | SZ_JSON_INTEGER | SZ_JSON_NUMBER)

/* A fill is text. It becomes a number or a boolean where the schema asks for
 * one, but never a structure that a user name could spell. */
static void put_fill(sz_buf *json, sz_str text, unsigned types)
{
    sz_json spelled = types & SZ_JSON_STRING
                          ? (sz_json){0}
                          : sz_json_parse(json->pool, text, NULL);

    if ((spelled.type & types & SPELLED) && spelled.text.len == text.len) {
        sz_put_raw(json, NULL, text);
    }
    else {
        sz_put_str(json, NULL, text);
    }
}

static sz_json read_fill(sz_composer *composer, const sz_argument *argument)
{
    const sz_caller *caller = composer->caller;
    const char *text =
        caller->fill ? caller->fill(caller->baton, argument->fill) : NULL;

    if (!text || !*text || !sz_utf8_is_valid(sz_str_of(text))) {
        sz_refuse_value(composer, argument, SZ_INTERNAL_ERROR, "");
        return (sz_json){0};
    }
    sz_buf *json = sz_buf_make(composer->pool, 64);

    if ((argument->types & ~SZ_JSON_NULL) == SZ_JSON_ARRAY) {
        sz_put_array(json, NULL);
        put_fill(json, sz_str_of(text), argument->item_types);
        sz_end_array(json);
    }
    else {
        put_fill(json, sz_str_of(text), argument->types);
    }
    return sz_json_trusted(sz_buf_str(json));
}

sz_json sz_supply_value(sz_composer *composer, const sz_argument *argument)
{
    if (!sz_is_supplied(argument)) {
        return (sz_json){0};
    }
    sz_supplied *supplied = apr_palloc(composer->pool, sizeof(*supplied));

    *supplied = (sz_supplied){argument, argument->source == SZ_FROM_FILL
                                            ? read_fill(composer, argument)
                                            : argument->constant};
    if (supplied->value.type) {
        sz_list_add(&composer->supplied, supplied, composer->pool);
    }
    return supplied->value;
}
