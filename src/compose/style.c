#include "compose/style.h"

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/media.h"

sz_str sz_style_scalar(sz_composer *composer, const sz_argument *argument,
                       sz_json value)
{
    if (value.type == SZ_JSON_STRING) {
        return sz_json_string(composer->pool, value);
    }
    if (value.type == SZ_JSON_NULL) {
        sz_refuse_value(composer, argument, SZ_NULL_NOT_ALLOWED,
                        "is sent as text, which has no null. Leave the null "
                        "out.");
    }
    else if (value.type & SZ_JSON_CONTAINER) {
        sz_refuse_shape(composer, argument,
                        "has an array or object where only a string, number or "
                        "boolean can be sent.");
    }
    return value.text;
}

bool sz_style_is_unset(const sz_argument *argument, sz_json value)
{
    return !value.type
           || (value.type == SZ_JSON_NULL && (argument->types & SZ_JSON_NULL)
               && argument->types != SZ_JSON_ANY);
}

bool sz_wire_is_sound(sz_wire *wire)
{
    return sz_composer_is_within(wire->composer, wire->argument, wire->out->len,
                                 wire->max_len);
}

static sz_str item_text(sz_wire *wire, sz_json item)
{
    return sz_style_scalar(wire->composer, wire->argument, item);
}

/* A space, pipe or tab is encoded like one inside an item, so no backend could
 * tell the two apart. */
static bool is_encoded(char delimiter)
{
    return delimiter == ' ' || delimiter == '|' || delimiter == '\t';
}

static void put_delimiter(sz_wire *wire, char delimiter)
{
    if (is_encoded(delimiter)) {
        wire->put(wire, (sz_str){&delimiter, 1});
    }
    else {
        sz_buf_putc(wire->out, delimiter);
    }
}

static void put_item(sz_wire *wire, sz_json item, char delimiter)
{
    sz_str text = item_text(wire, item);

    if (is_encoded(delimiter) && sz_str_has(text, delimiter)) {
        sz_refuse_shape(
            wire->composer, wire->argument,
            apr_psprintf(wire->composer->pool,
                         "has an item with '%c', which separates its "
                         "items. Remove it or split the item.",
                         delimiter));
    }
    wire->put(wire, text);
}

/* a,b for an array, and k,v,k,v or k=v,k=v for an object. */
static void put_joined(sz_wire *wire, sz_json value, char delimiter,
                       char after_key)
{
    sz_json_iter children = sz_json_children(value);
    sz_json key;
    sz_json child;

    if (!(value.type & SZ_JSON_CONTAINER)) {
        wire->put(wire, item_text(wire, value));
    }
    for (bool is_first = true;
         sz_wire_is_sound(wire) && sz_json_next(&children, &key, &child);
         is_first = false) {
        if (!is_first) {
            put_delimiter(wire, delimiter);
        }
        if (key.type) {
            put_item(wire, key, delimiter);
            put_delimiter(wire, after_key);
        }
        put_item(wire, child, delimiter);
    }
}

/* Pairs for all within `value`, as name[key][0]. The agent chose the name. */
static void write_nested(sz_wire *wire, sz_buf *name, sz_json value, int depth)
{
    sz_composer *composer = wire->composer;
    sz_json_iter children = sz_json_children(value);
    apr_size_t name_len = name->len;
    sz_json key;
    sz_json child;

    if (!(value.type & SZ_JSON_CONTAINER)) {
        sz_composer_check_member(composer, wire->argument, sz_buf_str(name));
        wire->open(wire, sz_buf_str(name));
        wire->put(wire, item_text(wire, value));
    }
    else if (depth == SZ_STYLE_MAX_DEPTH) {
        sz_refuse_shape(composer, wire->argument,
                        "has more than " APR_STRINGIFY(
                            SZ_STYLE_MAX_DEPTH) " levels. Flatten it.");
    }
    for (apr_size_t index = 0;
         sz_wire_is_sound(wire) && sz_json_next(&children, &key, &child);
         index++) {
        if (key.type && child.type == SZ_JSON_NULL) {
            continue;
        }
        sz_buf_putc(name, '[');
        if (key.type) {
            sz_buf_add(name, sz_json_string(composer->pool, key));
        }
        else {
            sz_buf_put_number(name, index);
        }
        sz_buf_putc(name, ']');
        write_nested(wire, name, child, depth + 1);
        name->len = name_len;
    }
}

static bool has_only_scalars(sz_json array)
{
    sz_json_iter items = sz_json_children(array);
    sz_json item;

    while (sz_json_next(&items, NULL, &item)) {
        if (item.type & SZ_JSON_CONTAINER) {
            return false;
        }
    }
    return true;
}

/* name=a&name=b where that can say it all, else brackets. */
static void write_named(sz_wire *wire, sz_str name, sz_json value, bool is_deep)
{
    if (!is_deep && !(value.type & SZ_JSON_CONTAINER)) {
        wire->open(wire, name);
        wire->put(wire, item_text(wire, value));
    }
    else if (!is_deep && value.type == SZ_JSON_ARRAY
             && has_only_scalars(value)) {
        sz_json_iter items = sz_json_children(value);
        sz_json item;

        while (sz_wire_is_sound(wire) && sz_json_next(&items, NULL, &item)) {
            write_named(wire, name, item, false);
        }
    }
    else {
        sz_buf *nested = sz_buf_make(wire->composer->pool, name.len + 32);

        if (sz_ascii_ends(name, "[]")) {
            name.len -= strlen("[]");
        }
        sz_buf_add(nested, name);
        write_nested(wire, nested, value, 0);
    }
}

static void write_exploded(sz_wire *wire, sz_str name, sz_json value)
{
    sz_json_iter members = sz_json_children(value);
    sz_json key;
    sz_json member;

    if (value.type != SZ_JSON_OBJECT) {
        write_named(wire, name, value, false);
        return;
    }
    while (sz_wire_is_sound(wire) && sz_json_next(&members, &key, &member)) {
        name = sz_json_string(wire->composer->pool, key);
        sz_composer_check_member(wire->composer, wire->argument, name);
        if (member.type != SZ_JSON_NULL) {
            write_named(wire, name, member, false);
        }
    }
}

static void write_content(sz_wire *wire, sz_str name, sz_json value)
{
    const sz_argument *argument = wire->argument;

    if (argument->place != SZ_IN_PATH && argument->place != SZ_IN_HEADER) {
        wire->open(wire, name);
    }
    if ((value.type & SZ_JSON_CONTAINER)
        || sz_media_read(argument->media_type).kind == SZ_MEDIA_JSON) {
        wire->put(wire, sz_json_compact(value.text, wire->composer->pool));
    }
    else {
        wire->put(wire, item_text(wire, value));
    }
}

static char delimiter_of(const sz_argument *argument)
{
    switch (argument->style) {
    case SZ_STYLE_LABEL:
        return argument->explode ? '.' : ',';
    case SZ_STYLE_SPACE_DELIMITED:
        return ' ';
    case SZ_STYLE_PIPE_DELIMITED:
        return '|';
    case SZ_STYLE_TAB_DELIMITED:
        return '\t';
    default:
        return ',';
    }
}

static void write_pairs(sz_wire *wire, sz_str name, sz_json value)
{
    const sz_argument *argument = wire->argument;
    sz_json_iter children = sz_json_children(value);
    char delimiter = delimiter_of(argument);
    /* A backend reads only one of the cookies that share a name. */
    bool is_cookie_list = argument->place == SZ_IN_COOKIE
                          && argument->style == SZ_STYLE_FORM
                          && value.type == SZ_JSON_ARRAY;

    if (argument->style == SZ_STYLE_DEEP_OBJECT) {
        write_named(wire, name, value, true);
    }
    else if (argument->explode && !is_cookie_list) {
        write_exploded(wire, name, value);
    }
    /* As in RFC 6570, an empty list is no value. */
    else if (!(value.type & SZ_JSON_CONTAINER) || children.at != children.end) {
        wire->open(wire, name);
        put_joined(wire, value, delimiter, delimiter);
    }
}

void sz_style_write(sz_wire *wire, const sz_argument *argument, sz_json value)
{
    sz_str name = sz_str_of(argument->wire_name);
    char delimiter = delimiter_of(argument);

    wire->argument = argument;
    if (argument->style == SZ_STYLE_CONTENT) {
        write_content(wire, name, value);
    }
    else if (argument->place == SZ_IN_HEADER
             || (argument->place == SZ_IN_PATH
                 && argument->style != SZ_STYLE_MATRIX)) {
        sz_buf_puts(wire->out, argument->style == SZ_STYLE_LABEL ? "." : "");
        put_joined(wire, value, delimiter,
                   (char)(argument->explode ? '=' : delimiter));
    }
    else {
        write_pairs(wire, name, value);
    }
    sz_wire_is_sound(wire);
}
