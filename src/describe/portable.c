#include "describe/portable.h"

#include "base/json_put.h"
#include "schema/example.h"

/* The types beside which each keyword is taken. Gemini takes the fewest. */
static const struct {
    const char *keyword;
    unsigned types;
} taken[] = {
    {"minLength", SZ_JSON_STRING},
    {"maxLength", SZ_JSON_STRING},
    {"pattern", SZ_JSON_STRING},
    {"minimum", SZ_JSON_NUMERIC},
    {"maximum", SZ_JSON_NUMERIC},
    {"minItems", SZ_JSON_ARRAY},
    {"maxItems", SZ_JSON_ARRAY},
    {"minProperties", SZ_JSON_OBJECT},
    {"maxProperties", SZ_JSON_OBJECT},
    {"properties", SZ_JSON_OBJECT},
    {"additionalProperties", SZ_JSON_OBJECT},
};

static const struct {
    const char *format;
    unsigned types;
} formats[] = {
    {"date-time", SZ_JSON_STRING}, {"int32", SZ_JSON_INTEGER},
    {"int64", SZ_JSON_INTEGER},    {"float", SZ_JSON_NUMBER},
    {"double", SZ_JSON_NUMBER},
};

static bool is_word(sz_json value)
{
    return value.type == SZ_JSON_STRING && value.text.len > strlen("\"\"");
}

/* A null among them has a branch of its own. */
static bool are_words(sz_json list)
{
    sz_json_iter values = sz_json_children(list);
    sz_json value;
    bool has_word = false;

    while (sz_json_next(&values, NULL, &value)) {
        if (!is_word(value) && value.type != SZ_JSON_NULL) {
            return false;
        }
        has_word |= is_word(value);
    }
    return has_word;
}

/* The types beside which a member of a schema's constraints is taken. */
static unsigned types_that_take(sz_json key, sz_json value)
{
    if (sz_json_string_is(key, "enum")) {
        return are_words(value) ? SZ_JSON_STRING : 0;
    }
    if (sz_json_string_is(key, "const")) {
        return is_word(value) ? SZ_JSON_STRING : 0;
    }
    if (sz_json_string_is(key, "default")) {
        return value.type == SZ_JSON_INTEGER ? SZ_JSON_NUMERIC
                                             : value.type & ~SZ_JSON_NULL;
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(formats); i++) {
        if (sz_json_string_is(key, "format")
            && sz_json_string_is(value, formats[i].format)) {
            return formats[i].types;
        }
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(taken); i++) {
        if (sz_json_string_is(key, taken[i].keyword)) {
            return taken[i].types;
        }
    }
    return 0;
}

static sz_json_iter constraints_of(const sz_schema *schema)
{
    return sz_json_children(
        schema->constraints ? sz_json_trusted(sz_text_str(schema->constraints))
                            : (sz_json){0});
}

static bool is_told_in_words(const sz_schema *schema, sz_json key,
                             sz_json value)
{
    bool tells_nothing =
        sz_json_string_is(key, "title")
        || sz_json_string_is(key, "additionalProperties")
        || (sz_json_string_is(key, "default") && value.type == SZ_JSON_NULL);

    return !tells_nothing
           && !(types_that_take(key, value) & sz_portable_types(schema));
}

sz_edges sz_portable_branches(const sz_schema *schema)
{
    sz_edges branches = sz_schema_alternatives(schema);

    for (apr_size_t i = 0; i < branches.count; i++) {
        if (branches.items[i].schema->types == SZ_JSON_ANY) {
            return (sz_edges){0};
        }
    }
    return branches;
}

unsigned sz_portable_types(const sz_schema *schema)
{
    bool is_only_choice = sz_portable_branches(schema).count
                          && !sz_schema_edges(schema, SZ_KEY_PROPERTIES).count;

    return schema->types == SZ_JSON_ANY || is_only_choice
               ? 0
               : sz_distinct_types(schema->types);
}

static void add_note(sz_buf *text, sz_str keyword, sz_str value)
{
    sz_buf_puts(text, text->len ? " (" : "(");
    sz_buf_add(text, keyword);
    sz_buf_puts(text, ": ");
    sz_buf_add(text, value);
    sz_buf_putc(text, ')');
}

void sz_portable_put_description(sz_buf *out, const sz_edge *use, sz_buf *text)
{
    const sz_text *example = sz_example_worth_showing(use);
    sz_json_iter members = constraints_of(use->schema);
    sz_json key;
    sz_json value;

    text->len = 0;
    if (use->description) {
        sz_buf_add(text, sz_text_str(use->description));
    }
    while (sz_json_next(&members, &key, &value)) {
        if (is_told_in_words(use->schema, key, value)) {
            add_note(text, sz_json_string(text->pool, key), value.text);
        }
    }
    if (example) {
        add_note(text, sz_str_of("example"), sz_text_str(example));
    }
    if (text->len) {
        sz_put_str(out, "description", sz_buf_str(text));
    }
}

static void put_words(sz_buf *out, sz_json list)
{
    sz_json_iter values = sz_json_children(list);
    sz_json value;

    sz_put_array(out, "enum");
    if (is_word(list)) {
        sz_put_raw(out, NULL, list.text);
    }
    while (sz_json_next(&values, NULL, &value)) {
        if (is_word(value)) {
            sz_put_raw(out, NULL, value.text);
        }
    }
    sz_end_array(out);
}

void sz_portable_put_constraints(sz_buf *out, const sz_schema *schema,
                                 sz_json_type type, apr_pool_t *scratch_pool)
{
    sz_json_iter members = constraints_of(schema);
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (!(types_that_take(key, value) & type)) {
            continue;
        }
        if (sz_json_string_is(key, "enum") || sz_json_string_is(key, "const")) {
            put_words(out, value);
        }
        else {
            sz_put_name(out, sz_json_string(scratch_pool, key));
            sz_put_raw(out, NULL, value.text);
        }
    }
}
