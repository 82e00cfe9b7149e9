#include "compose/allowed.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/json_write.h"
#include "base/utf8.h"

#define DESCRIBED_BYTES 600

/* Of alternatives within alternatives, which may form a cycle. */
#define MOST_LEVELS 2

static sz_json_iter values_of(sz_allowed allowed)
{
    return (sz_json_iter){.at = allowed.values.ptr,
                          .end = allowed.values.ptr + allowed.values.len};
}

/* Whether it is open or not. */
static sz_allowed listed_by(const sz_schema *schema)
{
    sz_json list = sz_schema_constraint(schema, "enum");

    if (list.type == SZ_JSON_ARRAY) {
        return (sz_allowed){{list.text.ptr + 1, list.text.len - 2}};
    }
    return (sz_allowed){sz_schema_constraint(schema, "const").text};
}

sz_allowed sz_allowed_of(const sz_schema *schema)
{
    return schema->has_open_enum ? (sz_allowed){0} : listed_by(schema);
}

static double number_of(sz_json number)
{
    char digits[64] = "";

    memcpy(digits, number.text.ptr,
           sz_utf8_prefix(number.text, sizeof(digits) - 1).len);
    return strtod(digits, NULL);
}

static bool is_same_number(sz_json a, sz_json b)
{
    return (a.type | b.type) == SZ_JSON_INTEGER ? sz_str_equals(a.text, b.text)
                                                : number_of(a) == number_of(b);
}

bool sz_allowed_spells(sz_allowed allowed, sz_json value)
{
    sz_str values = allowed.values;
    const char *found =
        value.type == SZ_JSON_STRING
            ? memmem(values.ptr, values.len, value.text.ptr, value.text.len)
            : NULL;

    if (!found || found == values.ptr) {
        return found != NULL;
    }
    /* The match must not start at a closing quote, nor inside a container. */
    apr_size_t before = (apr_size_t)(found - values.ptr);

    return found[-1] == ',' && found[1] != ','
           && !memchr(values.ptr, '[', before)
           && !memchr(values.ptr, '{', before);
}

bool sz_allowed_has(sz_allowed allowed, sz_json value, bool as_text,
                    apr_pool_t *pool)
{
    sz_json_iter values = values_of(allowed);
    sz_str text = sz_json_text(pool, value);
    sz_json other;

    while (sz_json_next(&values, NULL, &other)) {
        bool is_same;

        if ((value.type | other.type) & SZ_JSON_CONTAINER) {
            is_same = value.type == other.type;
        }
        else if ((value.type & SZ_JSON_NUMERIC)
                 && (other.type & SZ_JSON_NUMERIC)) {
            is_same = is_same_number(value, other);
        }
        else {
            is_same = (as_text || value.type == other.type)
                      && sz_str_equals(text, sz_json_text(pool, other));
        }
        if (is_same) {
            return true;
        }
    }
    return false;
}

/* Writes the listed values. Returns the types of which any value will do. */
static unsigned describe_values(sz_buf *out, const sz_schema *schema, int level)
{
    sz_allowed allowed = sz_allowed_of(schema);
    sz_edges branches = sz_schema_alternatives(schema);
    unsigned types = 0;
    sz_json value;

    if (allowed.values.len) {
        for (sz_json_iter values = values_of(allowed);
             out->len <= DESCRIBED_BYTES
             && sz_json_next(&values, NULL, &value);) {
            sz_buf_puts(out, out->len ? ", " : "");
            sz_buf_puts(out, sz_utf8_excerpt(out->pool, value.text));
        }
        return 0;
    }
    if (!branches.count || level == MOST_LEVELS) {
        return schema->types;
    }
    for (apr_size_t i = 0; i < branches.count; i++) {
        types |= describe_values(out, branches.items[i].schema, level + 1);
    }
    return types & schema->types;
}

void sz_allowed_describe(sz_buf *out, const sz_schema *schema)
{
    sz_buf *values = sz_buf_make(out->pool, 64);
    unsigned types = describe_values(values, schema, 0);

    if (values->len) {
        sz_buf_puts(out, "one of ");
        sz_buf_add(out, sz_buf_str(values));
        sz_buf_puts(out, values->len > DESCRIBED_BYTES
                             ? " and others that load_tool lists"
                             : "");
    }
    if (types) {
        sz_buf_puts(out, values->len ? " or of type " : "of type ");
        sz_json_write_type_names(out, types, " or ");
    }
}

sz_json sz_allowed_implied(const sz_schema *schema)
{
    sz_allowed listed = listed_by(schema);
    sz_json value = {0};

    if (listed.values.len) {
        sz_json_iter values = values_of(listed);

        sz_json_next(&values, NULL, &value);
    }
    if (!value.type || value.text.len < listed.values.len) {
        value = sz_schema_constraint(schema, "default");
    }
    return value.type == SZ_JSON_NULL ? (sz_json){0} : value;
}

/* Only a pattern with nothing optional in it surely needs a character. */
static bool needs_character(sz_str pattern)
{
    for (const char *byte = "*?|"; *byte; byte++) {
        if (sz_str_has(pattern, *byte)) {
            return false;
        }
    }
    /* Quotes and anchors are no characters of the value. */
    return pattern.len > strlen("\"^$\"")
           && !sz_ascii_contains(pattern, sz_str_of("{0"));
}

static bool takes_empty(const sz_schema *schema, int level)
{
    static const char *const formats[] = {
        "\"date*", "\"time\"", "\"duration\"", "\"uuid\"",     "\"email\"",
        "\"uri\"", "\"url\"",  "\"ipv*",       "\"hostname\"", "\"int*"};
    sz_edges branches = sz_schema_alternatives(schema);

    if (!(schema->types & SZ_JSON_STRING)
        || sz_json_integer(sz_schema_constraint(schema, "minLength")) > 0
        || SZ_ASCII_IS_AMONG(sz_schema_constraint(schema, "format").text,
                             formats)
        || needs_character(sz_schema_constraint(schema, "pattern").text)) {
        return false;
    }
    for (apr_size_t i = 0; i < branches.count; i++) {
        if (level == MOST_LEVELS
            || takes_empty(branches.items[i].schema, level + 1)) {
            return true;
        }
    }
    return !branches.count;
}

bool sz_allowed_takes_empty(const sz_schema *schema)
{
    return takes_empty(schema, 0);
}
