#include "result/pointer.h"

#include "base/ascii.h"

static bool is_closer(char byte)
{
    return byte == ']' || byte == '}';
}

static bool has_more(const sz_json_iter *children)
{
    return children->at != children->end && !is_closer(*children->at);
}

bool sz_pointer_next(sz_json_iter *children, sz_json *key, sz_json *child)
{
    if (!has_more(children) || !sz_json_next(children, key, child)
        || !child->type) {
        return false;
    }
    const char *at = child->text.ptr + child->text.len;

    /* A last number or word has run on into the closing brackets. */
    if (!(child->type & (SZ_JSON_STRING | SZ_JSON_CONTAINER))) {
        sz_str text = {child->text.ptr, 0};

        while (text.len < child->text.len && !is_closer(text.ptr[text.len])) {
            text.len++;
        }
        *child = sz_json_trusted(text);
        at = text.ptr + text.len;
    }
    while (at < children->end && *at != ',' && !is_closer(*at)) {
        at++;
    }
    if (at < children->end && is_closer(*at)) {
        children->at = children->end;
    }
    return true;
}

sz_json sz_pointer_child(sz_json parent, sz_str token, apr_pool_t *pool)
{
    sz_json_iter children = sz_json_children(parent);
    bool has_keys = children.in_object;
    sz_str name = sz_json_pointer_name(token, pool);
    apr_uint64_t index = 0;
    sz_json child;

    bool has_leading_zero = token.len > 1 && *token.ptr == '0';
    if (!has_keys && (has_leading_zero || !sz_ascii_to_number(token, &index))) {
        return (sz_json){0};
    }
    /* Keys are taken as items, to see one before its value is read. */
    children.in_object = false;
    while (has_more(&children)) {
        sz_json key;
        bool is_wanted =
            has_keys ? sz_json_next(&children, NULL, &key)
                           && sz_str_equals(sz_json_string(pool, key), name)
                     : index-- == 0;

        if (is_wanted && has_more(&children)
            && (*children.at == '[' || *children.at == '{')) {
            return sz_json_trusted(sz_str_after(
                parent.text, (apr_size_t)(children.at - parent.text.ptr)));
        }
        if (!sz_pointer_next(&children, NULL, &child)) {
            break;
        }
        if (is_wanted) {
            return child;
        }
    }
    return (sz_json){0};
}
