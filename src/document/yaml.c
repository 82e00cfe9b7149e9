#include "document/yaml.h"

#include <errno.h>
#include <stdlib.h>

#include "apr_hash.h"
#include "apr_tables.h"
#include <yaml.h>

#include "base/ascii.h"
#include "base/json.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "document/yaml_mask.h"

/* Aliases may add this much to a file. */
#define ALIAS_FLOOR_MIB 16
#define ALIAS_FACTOR 16

#define DIGITS "0123456789"

/* A value that JSON spells otherwise, such as True or .5. */
typedef struct {
    apr_size_t start; /* in the JSON */
    apr_size_t end;
    sz_str text;
} respelling;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    sz_masked_yaml masked;
    sz_buf *out;
    apr_pool_t *pool;
    apr_hash_t *anchors; /* name -> sz_str of JSON */
    apr_size_t alias_allowance;
    apr_array_header_t *respellings; /* in the mappings that are open */
    const char *cause;
    apr_size_t line;
} reader;

apr_size_t sz_line_at(sz_str text, apr_size_t offset)
{
    apr_size_t line = 1;

    for (apr_size_t i = 0; i < offset && i < text.len; i++) {
        line += text.ptr[i] == '\n';
    }
    return line;
}

/* Functions that read return false on failure. */

static bool fail(reader *in, const char *cause)
{
    in->cause = cause;
    in->line = in->event.start_mark.line + 1;
    return false;
}

static bool advance(reader *in)
{
    const yaml_parser_t *parser = &in->parser;

    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event)) {
        return true;
    }
    in->cause =
        apr_pstrcat(in->pool, parser->problem ? parser->problem : "",
                    parser->context ? " " : NULL, parser->context, NULL);
    in->line = parser->error == YAML_READER_ERROR
                   ? sz_line_at(in->masked.yaml, parser->problem_offset)
                   : parser->problem_mark.line + 1;
    return false;
}

static sz_str written_since(const reader *in, apr_size_t start)
{
    return (sz_str){in->out->data + start, in->out->len - start};
}

static sz_str copy_since(const reader *in, apr_size_t start)
{
    sz_str text = written_since(in, start);

    return (sz_str){sz_str_dup(in->pool, text), text.len};
}

/* Scalars. */

static bool write_radix_number(sz_buf *out, const char *text)
{
    bool is_hex = text[1] == 'x';
    const char *digits = text + 2;

    if (!*digits
        || digits[strspn(digits,
                         is_hex ? DIGITS "abcdefABCDEF" : "01234567")]) {
        return false;
    }
    errno = 0;
    apr_uint64_t number = strtoull(digits, NULL, is_hex ? 16 : 8);
    if (errno) {
        return false;
    }
    sz_buf_put_number(out, number);
    return true;
}

/* JSON is stricter about +1, 01, .5 and 1. and keeps every other digit. */
static bool write_decimal_number(sz_buf *out, const char *text)
{
    sz_str whole = {text + (*text == '-' || *text == '+'), 0};
    whole.len = strspn(whole.ptr, DIGITS);

    bool has_point = whole.ptr[whole.len] == '.';
    sz_str fraction = {whole.ptr + whole.len + has_point, 0};
    fraction.len = strspn(fraction.ptr, DIGITS);

    const char *exponent = fraction.ptr + fraction.len;
    const char *end = exponent;
    if (*end == 'e' || *end == 'E') {
        const char *power = end + 1 + (end[1] == '-' || end[1] == '+');

        end = *power ? power + strspn(power, DIGITS) : end;
    }
    if (*end || whole.len + fraction.len == 0) {
        return false;
    }
    while (whole.len && *whole.ptr == '0') {
        whole = (sz_str){whole.ptr + 1, whole.len - 1};
    }
    sz_buf_puts(out, *text == '-' ? "-" : "");
    sz_buf_add(out, whole.len ? whole : sz_str_of("0"));
    if (has_point) {
        sz_buf_putc(out, '.');
        sz_buf_add(out, fraction.len ? fraction : sz_str_of("0"));
    }
    sz_buf_puts(out, exponent);
    return true;
}

bool sz_yaml_write_typed(sz_buf *out, const char *text)
{
    static const char *const words[][2] = {
        {"", "null"},       {"~", "null"},     {"null", "null"},
        {"Null", "null"},   {"NULL", "null"},  {"true", "true"},
        {"True", "true"},   {"TRUE", "true"},  {"false", "false"},
        {"False", "false"}, {"FALSE", "false"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(words); i++) {
        if (*text == *words[i][0] && strcmp(text, words[i][0]) == 0) {
            sz_buf_puts(out, words[i][1]);
            return true;
        }
    }
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'o')
               ? write_radix_number(out, text)
               : write_decimal_number(out, text);
}

static sz_str scalar_text(const yaml_event_t *event)
{
    return (sz_str){(const char *)event->data.scalar.value,
                    event->data.scalar.length};
}

static bool is_typed_by_its_text(const yaml_event_t *event)
{
    const char *tag = (const char *)event->data.scalar.tag;

    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
           && (!tag
               || (strcmp(tag, YAML_STR_TAG) != 0 && strcmp(tag, "!") != 0));
}

/* 007, +44 and 0x1F are more often codes than numbers, and as numbers would
 * lose their spelling. */
static bool may_be_code(const char *text)
{
    return (text[0] == '+' || (text[0] == '0' && text[1]))
           && !strchr(text, '.');
}

static void write_scalar(reader *in, bool is_key)
{
    sz_str text = scalar_text(&in->event);
    apr_size_t start = in->out->len;

    if (is_key || !is_typed_by_its_text(&in->event) || may_be_code(text.ptr)
        || !sz_yaml_write_typed(in->out, text.ptr)) {
        sz_yaml_write_string(in->out, &in->masked, text,
                             in->event.data.scalar.style
                                 == YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    }
    else if (!sz_str_equals(written_since(in, start), text)
             && !sz_str_is(written_since(in, start), "null")) {
        APR_ARRAY_PUSH(in->respellings, respelling) = (respelling){
            start, in->out->len, sz_str_of(sz_str_dup(in->pool, text))};
    }
}

/* In a mapping with "type: string", those from `first` on were meant as text:
 * an API that takes True may refuse true. */
static void restore_spellings(reader *in, apr_size_t start, int first)
{
    const respelling *all = (const respelling *)in->respellings->elts;
    int end = in->respellings->nelts;

    in->respellings->nelts = first;
    if (first == end
        || !sz_json_string_is(
            sz_json_member(sz_json_trusted(written_since(in, start)), "type"),
            "string")) {
        return;
    }

    sz_str rest = copy_since(in, start);

    in->out->len = start;
    for (int i = first; i < end; i++) {
        sz_buf_add(in->out, (sz_str){rest.ptr, all[i].start - start});
        sz_json_write_string(in->out, all[i].text);
        rest = sz_str_after(rest, all[i].end - start);
        start = all[i].end;
    }
    sz_buf_add(in->out, rest);
}

/* Aliases and merge keys. */

static bool spend_on_alias(reader *in, apr_size_t len)
{
    if (len > in->alias_allowance) {
        return fail(in, apr_psprintf(in->pool,
                                     "aliases expand to more than %d MiB plus "
                                     "%d times the size of the file",
                                     ALIAS_FLOOR_MIB, ALIAS_FACTOR));
    }
    in->alias_allowance -= len;
    return true;
}

static bool write_alias(reader *in)
{
    const char *name = (const char *)in->event.data.alias.anchor;
    const sz_str *json = apr_hash_get(in->anchors, name, APR_HASH_KEY_STRING);

    if (!json) {
        return fail(in, "an alias names no anchor that ends before it");
    }
    if (!spend_on_alias(in, json->len)) {
        return false;
    }
    sz_buf_add(in->out, *json);
    return true;
}

/* Append the members of `mapping` that are not in `keys`, and add theirs. */
static void add_missing(sz_buf *out, sz_json mapping, apr_hash_t *keys)
{
    sz_json_iter members = sz_json_children(mapping);
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (!apr_hash_get(keys, key.text.ptr, (apr_ssize_t)key.text.len)) {
            sz_put_raw(out, NULL, key.text);
            sz_buf_putc(out, ':');
            sz_buf_add(out, value.text);
            apr_hash_set(keys, key.text.ptr, (apr_ssize_t)key.text.len, "");
        }
    }
}

/* Write the mapping at `start` again, followed by what it merges. */
static bool merge(reader *in, apr_size_t start,
                  const apr_array_header_t *merged)
{
    sz_json own = sz_json_trusted(copy_since(in, start));
    apr_hash_t *keys = apr_hash_make(in->pool);

    in->out->len = start + 1;
    add_missing(in->out, own, keys);
    for (int i = 0; i < merged->nelts; i++) {
        add_missing(in->out, APR_ARRAY_IDX(merged, i, sz_json), keys);
    }
    sz_buf_putc(in->out, '}');
    return spend_on_alias(in, own.text.len);
}

/* Collections. The current event is the first of the node to read. */

static bool read_node(reader *in, int depth, bool is_key);

static bool read_merge_value(reader *in, int depth, apr_array_header_t *merged)
{
    apr_size_t start = in->out->len;
    int first = merged->nelts;

    if (!advance(in) || !read_node(in, depth, false)
        || !spend_on_alias(in, in->out->len - start)) {
        return false;
    }
    sz_json value = sz_json_trusted(copy_since(in, start));
    in->out->len = start;
    if (value.type == SZ_JSON_ARRAY) {
        for (sz_json_iter items = sz_json_children(value);
             sz_json_next(&items, NULL, &value);) {
            APR_ARRAY_PUSH(merged, sz_json) = value;
        }
    }
    else {
        APR_ARRAY_PUSH(merged, sz_json) = value;
    }
    for (int i = first; i < merged->nelts; i++) {
        if (APR_ARRAY_IDX(merged, i, sz_json).type != SZ_JSON_OBJECT) {
            return fail(in, "the merge key << takes only mappings");
        }
    }
    return true;
}

static bool read_member(reader *in, int depth)
{
    apr_size_t start = in->out->len;

    if (!read_node(in, depth, true)) {
        return false;
    }
    sz_json key = sz_json_trusted(written_since(in, start));
    if (key.type & SZ_JSON_CONTAINER) {
        return fail(in, "a key is a mapping or a list; put it in quotes");
    }
    if (key.type != SZ_JSON_STRING) {
        sz_str aliased = copy_since(in, start);

        in->out->len = start;
        sz_json_write_string(in->out, aliased);
    }
    sz_buf_putc(in->out, ':');
    return advance(in) && read_node(in, depth, false);
}

static bool is_merge_key(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && is_typed_by_its_text(event)
           && sz_str_is(scalar_text(event), "<<");
}

static bool read_mapping(reader *in, int depth)
{
    apr_size_t start = in->out->len;
    apr_array_header_t *merged = NULL;
    int first_respelling = in->respellings->nelts;
    bool is_good = true;

    sz_buf_putc(in->out, '{');
    while (is_good && advance(in)) {
        if (in->event.type == YAML_MAPPING_END_EVENT) {
            sz_buf_putc(in->out, '}');
            restore_spellings(in, start, first_respelling);
            return !merged || merge(in, start, merged);
        }
        if (is_merge_key(&in->event)) {
            if (!merged) {
                merged = apr_array_make(in->pool, 1, sizeof(sz_json));
            }
            is_good = read_merge_value(in, depth, merged);
        }
        else {
            sz_buf_puts(in->out, in->out->len > start + 1 ? "," : "");
            is_good = read_member(in, depth);
        }
    }
    return false;
}

static bool read_sequence(reader *in, int depth)
{
    sz_buf_putc(in->out, '[');
    for (const char *comma = ""; advance(in); comma = ",") {
        if (in->event.type == YAML_SEQUENCE_END_EVENT) {
            sz_buf_putc(in->out, ']');
            return true;
        }
        sz_buf_puts(in->out, comma);
        if (!read_node(in, depth, false)) {
            break;
        }
    }
    return false;
}

static const char *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

static bool read_content(reader *in, int depth, bool is_key)
{
    if (in->event.type == YAML_ALIAS_EVENT) {
        return write_alias(in);
    }
    if (in->event.type == YAML_SCALAR_EVENT) {
        write_scalar(in, is_key);
        return true;
    }
    if (depth == SZ_JSON_MAX_DEPTH) {
        return fail(in, apr_psprintf(in->pool, "more than %d levels of nesting",
                                     SZ_JSON_MAX_DEPTH));
    }
    return in->event.type == YAML_MAPPING_START_EVENT
               ? read_mapping(in, depth + 1)
               : read_sequence(in, depth + 1);
}

static bool read_node(reader *in, int depth, bool is_key)
{
    const char *anchor = apr_pstrdup(in->pool, anchor_of(&in->event));
    apr_size_t start = in->out->len;

    if (!read_content(in, depth, is_key)) {
        return false;
    }
    if (!anchor) {
        return true;
    }
    sz_str json = copy_since(in, start);
    apr_hash_set(in->anchors, anchor, APR_HASH_KEY_STRING,
                 apr_pmemdup(in->pool, &json, sizeof(json)));
    return spend_on_alias(in, json.len);
}

static bool read_stream(reader *in)
{
    apr_size_t start = in->out->len;

    while (advance(in) && in->event.type != YAML_STREAM_END_EVENT) {
        if (in->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        if (!advance(in)) {
            return false;
        }
        /* A stray "---" opens an empty document. */
        if (in->event.type == YAML_SCALAR_EVENT
            && !scalar_text(&in->event).len) {
            continue;
        }
        if (in->out->len > start) {
            return fail(in, "a second YAML document starts here; a file "
                            "holds one");
        }
        if (!read_node(in, 0, false)) {
            return false;
        }
    }
    return !in->cause
           && (in->out->len > start || fail(in, "the file is empty"));
}

const char *sz_yaml_to_json(sz_buf *json, sz_str yaml, apr_size_t *line,
                            apr_pool_t *pool)
{
    reader in = {.masked = sz_yaml_mask(yaml, pool),
                 .out = json,
                 .pool = pool,
                 .anchors = apr_hash_make(pool),
                 .respellings = apr_array_make(pool, 0, sizeof(respelling)),
                 .alias_allowance = ((apr_size_t)ALIAS_FLOOR_MIB << 20)
                                    + ALIAS_FACTOR * yaml.len};

    if (!yaml_parser_initialize(&in.parser)) {
        abort();
    }
    yaml_parser_set_input_string(&in.parser,
                                 (const unsigned char *)in.masked.yaml.ptr,
                                 in.masked.yaml.len);
    read_stream(&in);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    *line = in.line;
    return in.cause;
}
