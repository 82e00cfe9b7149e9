#include "schema/constraints.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "schema/ecma_regex.h"
#include "document/yaml.h"

#define SCALARS (SZ_JSON_NUMERIC | SZ_JSON_BOOLEAN | SZ_JSON_STRING)

typedef struct {
    sz_schema *schema;
    const sz_parts *parts;
    bool is_nullable;
    sz_buf *out;
} writer;

static void write_keyword(const writer *to, sz_keyword keyword)
{
    sz_put_key(to->out, sz_keywords[keyword].name.ptr);
}

/* Types. */

static bool is_text(const sz_node *node, const char *text)
{
    return node && sz_json_string_is(node->json, text);
}

static unsigned type_named(const sz_node *node)
{
    sz_str name = sz_node_str(node);

    /* YAML reads an unquoted null as the value. */
    if (sz_node_is(node, SZ_JSON_NULL)) {
        return SZ_JSON_NULL;
    }
    for (unsigned type = 1; type < SZ_JSON_ANY; type <<= 1) {
        if (sz_ascii_is(name, sz_json_type_name(type))) {
            return type == SZ_JSON_NUMBER ? SZ_JSON_NUMERIC : type;
        }
    }
    return is_text(node, "file") ? SZ_JSON_STRING : 0;
}

static unsigned stated_types(const sz_parts *parts)
{
    unsigned shared = 0;

    for (int i = 0; i < parts->list->nelts; i++) {
        sz_node *value = sz_parts_value(parts, i, SZ_KEY_TYPE);
        sz_nodes names = sz_node_items(value);
        unsigned types = type_named(value);

        for (apr_size_t j = 0; j < names.count; j++) {
            types |= type_named(&names.items[j]);
        }
        /* Of parts that contradict each other, the more specific is right. */
        if (!shared || (shared & types)) {
            shared = shared ? shared & types : types;
        }
    }
    return shared;
}

static unsigned implied_types(const sz_parts *parts)
{
    bool has_items =
        sz_parts_first(parts, SZ_KEY_ITEMS, SZ_JSON_OBJECT) != NULL;

    if (sz_parts_first(parts, SZ_KEY_PROPERTIES, SZ_JSON_OBJECT)) {
        return SZ_JSON_OBJECT | (has_items ? SZ_JSON_ARRAY : 0);
    }
    return has_items ? SZ_JSON_ARRAY : SZ_JSON_ANY;
}

static bool is_binary(const sz_parts *parts)
{
    const sz_node *format =
        sz_parts_first(parts, SZ_KEY_FORMAT, SZ_JSON_STRING);

    return is_text(format, "binary") || is_text(format, "file")
           || is_text(sz_parts_first(parts, SZ_KEY_TYPE, SZ_JSON_STRING),
                      "file")
           || (sz_parts_first(parts, SZ_KEY_CONTENT_MEDIA_TYPE, SZ_JSON_STRING)
               && !sz_parts_first(parts, SZ_KEY_CONTENT_ENCODING,
                                  SZ_JSON_STRING));
}

/* Values. */

/* The value of `types` that a node is, or holds in quotes; else absent. */
static sz_json unquoted(const sz_node *node, unsigned types)
{
    sz_json value = node ? node->json : (sz_json){0};

    if ((types & SZ_JSON_BOOLEAN) && sz_node_is_flag(node)) {
        return sz_json_trusted(
            sz_str_of(sz_node_flag(node, false) ? "true" : "false"));
    }
    if (value.type == SZ_JSON_STRING && (types & SZ_JSON_NUMERIC)) {
        apr_pool_t *pool = node->tree->pool;
        sz_buf *typed = sz_buf_make(pool, value.text.len);

        if (sz_yaml_write_typed(
                typed, sz_str_dup(pool, sz_str_trim(sz_node_str(node))))) {
            value = sz_json_trusted(sz_buf_str(typed));
        }
    }
    return value.type & types ? value : (sz_json){0};
}

/* The type overrules quotes that were forgotten, or added by mistake. */
static void write_value(const writer *to, sz_node *value)
{
    unsigned types = to->schema->stated_types & ~(unsigned)SZ_JSON_NULL;

    if (types == SZ_JSON_STRING && sz_node_is(value, SCALARS)) {
        sz_json_write_string(to->out, sz_node_str(value));
    }
    else if (!(types & SZ_JSON_STRING)
             && unquoted(value, types & SCALARS).type) {
        sz_buf_add(to->out, unquoted(value, types & SCALARS).text);
    }
    else {
        sz_node_write(to->out, value);
    }
}

static sz_str spell(const writer *to, sz_node *value, apr_pool_t *pool)
{
    apr_size_t start = to->out->len;

    write_value(to, value);
    sz_str spelling = {to->out->data + start, to->out->len - start};
    to->out->len = start;
    sz_document_spend(to->parts->document,
                      1 + spelling.len / SZ_BYTES_PER_STEP);
    return (sz_str){sz_str_dup(pool, spelling), spelling.len};
}

/* The spellings of the `values` that are `among` others, unless that is
 * NULL. */
static apr_hash_t *spell_all(const writer *to, sz_nodes values,
                             apr_hash_t *among, apr_pool_t *pool)
{
    apr_hash_t *spellings = apr_hash_make(pool);

    for (apr_size_t i = 0; i < values.count; i++) {
        sz_str text = spell(to, &values.items[i], pool);

        if (!among || apr_hash_get(among, text.ptr, (apr_ssize_t)text.len)) {
            apr_hash_set(spellings, text.ptr, (apr_ssize_t)text.len, "");
        }
    }
    return spellings;
}

/* Those that the other parts' enums allow too. One that shares none of them is
 * overridden. */
static apr_hash_t *shared_values(const writer *to, sz_nodes values,
                                 apr_pool_t *pool)
{
    apr_hash_t *allowed = spell_all(to, values, NULL, pool);

    for (int i = 0; i < to->parts->list->nelts; i++) {
        sz_nodes others =
            sz_node_items(sz_parts_value(to->parts, i, SZ_KEY_ENUM));

        if (others.count && others.items != values.items) {
            apr_hash_t *shared = spell_all(to, others, allowed, pool);

            allowed = apr_hash_count(shared) ? shared : allowed;
        }
    }
    return allowed;
}

/* Each value once, since some clients refuse an enum that repeats one. */
static void write_enum(const writer *to, sz_nodes values)
{
    unsigned types = 0;
    apr_pool_t *pool;

    apr_pool_create(&pool, to->out->pool);
    apr_hash_t *unwritten = shared_values(to, values, pool);

    sz_put_array(to->out, "enum");
    for (apr_size_t i = 0; i < values.count; i++) {
        sz_str text = spell(to, &values.items[i], pool);

        if (apr_hash_get(unwritten, text.ptr, (apr_ssize_t)text.len)) {
            apr_hash_set(unwritten, text.ptr, (apr_ssize_t)text.len, NULL);
            sz_put_raw(to->out, NULL, text);
            types |= values.items[i].json.type;
        }
    }
    if (to->is_nullable && !(types & SZ_JSON_NULL)) {
        sz_put_raw(to->out, NULL, sz_str_of("null"));
    }
    sz_end_array(to->out);
    apr_pool_destroy(pool);
    if (!to->schema->stated_types) {
        to->schema->types =
            (unsigned char)(types
                            | (types & SZ_JSON_NUMBER ? SZ_JSON_NUMERIC : 0));
    }
}

/* Azure says so of an enum that may grow. */
static bool is_enum_open(const sz_parts *parts)
{
    for (int i = 0; i < parts->list->nelts; i++) {
        sz_node *note = sz_parts_value(parts, i, SZ_KEY_X_MS_ENUM);

        if (sz_parts_value(parts, i, SZ_KEY_ENUM)
            && !sz_node_flag(sz_node_get(note, "modelAsString"), false)) {
            return false;
        }
    }
    return true;
}

sz_node *sz_constraints_enum_of_items(const sz_schema *schema,
                                      const sz_parts *parts)
{
    sz_node *list = sz_parts_first(parts, SZ_KEY_ENUM, SZ_JSON_ARRAY);

    /* One that allOf brings from a schema of another type is not meant so. */
    if (!list || (schema->stated_types & ~SZ_JSON_NULL) != SZ_JSON_ARRAY
        || !(sz_node_get(list->parent, "items")
             || is_text(sz_node_get(list->parent, "type"), "array"))) {
        return NULL;
    }
    sz_nodes values = sz_node_items(list);
    unsigned types = 0;

    for (apr_size_t i = 0; i < values.count; i++) {
        types |= values.items[i].json.type;
    }
    return (types & ~SZ_JSON_NULL) && !(types & SZ_JSON_ARRAY) ? list : NULL;
}

static void write_allowed_values(const writer *to)
{
    sz_node *constant = sz_parts_first(to->parts, SZ_KEY_CONST, SZ_JSON_ANY);
    sz_node *list = sz_parts_first(to->parts, SZ_KEY_ENUM, SZ_JSON_ARRAY);

    if (constant && to->is_nullable) {
        write_enum(to, (sz_nodes){constant, 1});
    }
    else if (constant) {
        write_keyword(to, SZ_KEY_CONST);
        write_value(to, constant);
    }
    else if (sz_node_items(list).count
             && !sz_constraints_enum_of_items(to->schema, to->parts)) {
        write_enum(to, sz_node_items(list));
        to->schema->has_open_enum = is_enum_open(to->parts);
    }
}

/* Numbers. */

static double value_of(const sz_node *number)
{
    return strtod(
        sz_str_dup(number->tree->pool, unquoted(number, SZ_JSON_NUMERIC).text),
        NULL);
}

/* `direction` is 1 for a lower bound and -1 for an upper one. */
static bool is_tighter(const sz_node *number, const sz_node *than,
                       int direction)
{
    return !than || (value_of(number) - value_of(than)) * direction > 0;
}

static void write_count(const writer *to, sz_keyword keyword, int direction)
{
    const sz_node *tightest = NULL;

    for (int i = 0; i < to->parts->list->nelts; i++) {
        const sz_node *count = sz_parts_value(to->parts, i, keyword);

        sz_json whole = sz_json_whole(unquoted(count, SZ_JSON_NUMERIC));

        if (whole.type == SZ_JSON_INTEGER && *whole.text.ptr != '-'
            && is_tighter(count, tightest, direction)) {
            tightest = count;
        }
    }
    if (tightest) {
        write_keyword(to, keyword);
        sz_buf_add(to->out,
                   sz_json_whole(unquoted(tightest, SZ_JSON_NUMERIC)).text);
    }
}

/* Before OpenAPI 3.1, the exclusive keyword is a flag on the inclusive one. */
static void write_bound(const writer *to, sz_keyword inclusive,
                        sz_keyword exclusive, int direction)
{
    const sz_node *tightest = NULL;
    sz_keyword keyword = inclusive;

    for (int i = 0; i < to->parts->list->nelts; i++) {
        const sz_node *bound = sz_parts_value(to->parts, i, inclusive);
        const sz_node *strict = sz_parts_value(to->parts, i, exclusive);

        if (unquoted(strict, SZ_JSON_NUMERIC).type
            && is_tighter(strict, tightest, direction)) {
            tightest = strict;
            keyword = exclusive;
        }
        if (unquoted(bound, SZ_JSON_NUMERIC).type
            && is_tighter(bound, tightest, direction)) {
            tightest = bound;
            keyword = sz_node_flag(strict, false) ? exclusive : inclusive;
        }
    }
    if (tightest) {
        write_keyword(to, keyword);
        sz_buf_add(to->out, unquoted(tightest, SZ_JSON_NUMERIC).text);
    }
}

/* The rest. */

/* A validator refuses a whole schema for one pattern that it cannot compile,
 * so a pattern of another dialect stays only as a hint. */
static void write_pattern(const writer *to, const sz_node *pattern)
{
    sz_str text = sz_node_str(pattern);
    sz_buf *portable = sz_buf_make(pattern->tree->pool, text.len);

    if (sz_ecma_regex_translate(portable, text)) {
        write_keyword(to, SZ_KEY_PATTERN);
        sz_json_write_string(to->out, sz_buf_str(portable));
    }
    else {
        sz_put_text(to->out, "$comment",
                    apr_pstrcat(portable->pool, "Must match ",
                                sz_node_text(pattern), NULL));
    }
}

static bool holds_lists_of_names(sz_node *map, sz_texts *texts)
{
    sz_nodes lists = sz_node_members(map);

    for (apr_size_t i = 0; i < lists.count; i++) {
        sz_nodes names = sz_node_items(&lists.items[i]);
        apr_uint32_t mark = sz_texts_new_mark(texts);

        for (apr_size_t j = 0; j < names.count; j++) {
            sz_text *name = sz_texts_add(texts, sz_node_str(&names.items[j]));

            if (name->mark == mark
                || !sz_node_is(&names.items[j], SZ_JSON_STRING)) {
                return false;
            }
            name->mark = mark;
        }
        if (!names.count) {
            return false;
        }
    }
    return lists.count > 0;
}

static bool is_valid(const writer *to, sz_keyword keyword, sz_node *value)
{
    switch (keyword) {
    case SZ_KEY_DEFAULT:
        return true;
    case SZ_KEY_DEPENDENT_REQUIRED:
        return holds_lists_of_names(value, to->parts->document->loader->texts);
    default:
        return sz_keywords[keyword].holds == SZ_HOLDS_TEXT
               && sz_node_is(value, SZ_JSON_STRING);
    }
}

static void write_constraint(const writer *to, sz_keyword keyword,
                             sz_node *value)
{
    sz_holding holds = sz_keywords[keyword].holds;

    if (holds == SZ_HOLDS_LEAST_COUNT || holds == SZ_HOLDS_MOST_COUNT) {
        write_count(to, keyword, holds == SZ_HOLDS_LEAST_COUNT ? 1 : -1);
    }
    else if (holds == SZ_HOLDS_FLAG && sz_node_flag(value, false)) {
        write_keyword(to, keyword);
        sz_buf_puts(to->out, "true");
    }
    else if (keyword == SZ_KEY_PATTERN && sz_node_is(value, SCALARS)) {
        write_pattern(to, value);
    }
    else if (keyword == SZ_KEY_MULTIPLE_OF
             && unquoted(value, SZ_JSON_NUMERIC).type && value_of(value) > 0) {
        write_keyword(to, keyword);
        sz_buf_add(to->out, unquoted(value, SZ_JSON_NUMERIC).text);
    }
    else if (is_valid(to, keyword, value)) {
        write_keyword(to, keyword);
        if (keyword == SZ_KEY_DEFAULT) {
            write_value(to, value);
        }
        else {
            sz_node_write(to->out, value);
        }
    }
}

static void write_openness(const writer *to)
{
    const sz_node *others =
        sz_parts_first(to->parts, SZ_KEY_ADDITIONAL_PROPERTIES,
                       SZ_JSON_BOOLEAN | SZ_JSON_OBJECT);
    bool has_patterns =
        sz_parts_first(to->parts, SZ_KEY_PATTERN_PROPERTIES, SZ_JSON_OBJECT)
        != NULL;

    to->schema->is_open =
        has_patterns || (others && sz_node_flag(others, true));
    to->schema->is_closed = others && !to->schema->is_open;
    if (sz_node_is(others, SZ_JSON_BOOLEAN) && !has_patterns) {
        write_keyword(to, SZ_KEY_ADDITIONAL_PROPERTIES);
        sz_buf_add(to->out, others->json.text);
    }
}

/* The schema `false`, which not every client takes in that spelling. */
static bool admits_nothing(const sz_parts *parts)
{
    for (int i = 0; i < parts->list->nelts; i++) {
        const sz_node *node = APR_ARRAY_IDX(parts->list, i, sz_part).node;

        if (sz_node_is(node, SZ_JSON_BOOLEAN) && !sz_node_flag(node, true)) {
            return !sz_parts_first(parts, SZ_KEY_NOT, SZ_JSON_ANY);
        }
    }
    return false;
}

void sz_constraints_read(sz_schema *schema, const sz_parts *parts,
                         bool is_nullable, sz_buf *staging)
{
    const writer to = {schema, parts, is_nullable, staging};
    unsigned null = is_nullable ? SZ_JSON_NULL : 0;
    unsigned stated = stated_types(parts);

    schema->stated_types = (unsigned char)(stated ? stated | null : 0);
    schema->types = (unsigned char)(stated ? stated : implied_types(parts));
    staging->len = 0;
    sz_put_object(staging, NULL);
    write_allowed_values(&to);
    for (sz_keyword keyword = SZ_KEY_TITLE; keyword < SZ_KEY_PROPERTIES;
         keyword++) {
        sz_node *value = sz_parts_first(parts, keyword, SZ_JSON_ANY);

        if (value) {
            write_constraint(&to, keyword, value);
        }
    }
    write_bound(&to, SZ_KEY_MINIMUM, SZ_KEY_EXCLUSIVE_MINIMUM, 1);
    write_bound(&to, SZ_KEY_MAXIMUM, SZ_KEY_EXCLUSIVE_MAXIMUM, -1);
    write_openness(&to);
    if (admits_nothing(parts)) {
        write_keyword(&to, SZ_KEY_NOT);
        sz_buf_puts(staging, "{}");
    }
    schema->types |= null;
    schema->is_binary = (schema->types & SZ_JSON_STRING) && is_binary(parts);
    sz_end_object(staging);
    if (!sz_str_is(sz_buf_str(staging), "{}")) {
        sz_document_spend(parts->document, staging->len / SZ_BYTES_PER_STEP);
        schema->constraints =
            sz_texts_add(parts->document->loader->texts, sz_buf_str(staging));
    }
}
