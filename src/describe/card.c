#include "describe/card.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "describe/prose.h"
#include "describe/returns.h"
#include "openapi/definition.h"

#define PARAMETER_BYTES 400
#define ENUM_BYTES 64

/* A word needs no quotes, unless it could be taken for another type. */
static void write_value(sz_buf *out, sz_json value)
{
    static const char *const reserved[] = {
        "true",    "false",  "null",   "any",  "array", "boolean",
        "integer", "number", "object", "file", "string"};
    sz_str text = value.text;

    if (value.type == SZ_JSON_STRING && text.len > 2) {
        sz_str word = {text.ptr + 1, text.len - 2};

        if (sz_ascii_is_made_of(word, "_-.") && *word.ptr >= 'A'
            && !SZ_ASCII_IS_AMONG(word, reserved)) {
            text = word;
        }
    }
    sz_buf_add(out, text);
}

/* Returns false, having written nothing, without a short list of values. */
static bool write_values(sz_buf *out, const sz_schema *schema)
{
    sz_json_iter values =
        sz_json_children(sz_schema_constraint(schema, "enum"));
    sz_json value = sz_schema_constraint(schema, "const");
    apr_size_t start = out->len;

    write_value(out, value);
    while (out->len - start <= ENUM_BYTES
           && sz_json_next(&values, NULL, &value)) {
        if (value.type != SZ_JSON_NULL) {
            sz_buf_puts(out, out->len > start ? "|" : "");
            write_value(out, value);
        }
    }
    if (out->len - start > ENUM_BYTES) {
        out->len = start;
    }
    return out->len > start;
}

static void write_plain_type(sz_buf *out, const sz_schema *schema)
{
    unsigned types = schema->types & ~(unsigned)SZ_JSON_NULL;
    sz_json format = sz_schema_constraint(schema, "format");

    if (write_values(out, schema)) {
        return;
    }
    if (sz_json_string_is(format, "date")
        || sz_json_string_is(format, "date-time")) {
        write_value(out, format);
    }
    else if (!types || (types | SZ_JSON_NULL) == SZ_JSON_ANY) {
        sz_buf_puts(out, types ? "any" : "null");
    }
    else {
        sz_json_write_type_names(out, types, "|");
    }
}

static void write_type(sz_buf *out, const sz_argument *argument,
                       const sz_schema *schema)
{
    bool is_array = (schema->types & ~SZ_JSON_NULL) == SZ_JSON_ARRAY;
    const sz_schema *items = is_array ? sz_schema_items(schema) : NULL;

    if (argument->is_file) {
        sz_buf_puts(out, argument->types & SZ_JSON_ARRAY ? "file[]" : "file");
    }
    else if (items) {
        sz_buf *item = sz_buf_make(out->pool, ENUM_BYTES);

        write_plain_type(item, sz_schema_without_null(items));

        bool is_choice = sz_str_has(sz_buf_str(item), '|');

        sz_buf_puts(out, is_choice ? "(" : "");
        sz_buf_add(out, sz_buf_str(item));
        sz_buf_puts(out, is_choice ? ")[]" : "[]");
    }
    else {
        write_plain_type(out, schema);
    }
}

static const sz_schema *schema_of(const sz_tool *tool, const char *name)
{
    static const sz_schema anything = {.types = SZ_JSON_ANY};
    sz_edges fields =
        sz_schema_edges(tool->definition->input.schema, SZ_KEY_PROPERTIES);

    for (apr_size_t i = 0; i < fields.count; i++) {
        if (strcmp(fields.items[i].name->bytes, name) == 0) {
            return sz_schema_without_null(fields.items[i].schema);
        }
    }
    return &anything;
}

static bool is_needed(const sz_argument *argument)
{
    return argument->required || argument->needed_in_body;
}

/* As in TypeScript, but a string is the default. Returns false, having written
 * nothing, when there is no room. */
static bool write_parameter(sz_buf *out, const sz_tool *tool,
                            const sz_argument *argument)
{
    apr_size_t start = out->len;

    sz_buf_puts(out, start ? ", " : "");
    sz_buf_puts(out, argument->name);
    sz_buf_puts(out, is_needed(argument) ? "" : "?");

    apr_size_t untyped = out->len;

    sz_buf_puts(out, ": ");
    write_type(out, argument, schema_of(tool, argument->name));
    if (sz_str_is(sz_str_after(sz_buf_str(out), untyped), ": string")) {
        out->len = untyped;
    }
    if (out->len > PARAMETER_BYTES) {
        out->len = start;
    }
    return out->len > start;
}

/* Those that a call needs come first. */
static void write_parameters(sz_buf *out, const sz_tool *tool)
{
    apr_size_t left_out = 0;

    for (int pass = 0; pass < 2; pass++) {
        for (apr_size_t i = 0; i < tool->arguments.count; i++) {
            const sz_argument *argument = &tool->arguments.items[i];

            if (argument->source == SZ_FROM_AGENT
                && is_needed(argument) == (pass == 0)
                && (left_out || !write_parameter(out, tool, argument))) {
                left_out++;
            }
        }
    }
    if (left_out) {
        sz_buf_puts(out, out->len ? ", and " : "");
        sz_buf_put_number(out, left_out);
        sz_buf_puts(out, " more");
    }
}

void sz_put_card(sz_buf *out, const sz_tool *tool, apr_pool_t *scratch_pool)
{
    sz_buf *text = sz_buf_make(scratch_pool, PARAMETER_BYTES);

    sz_put_text(out, "name", tool->name);
    sz_prose_write_brief(text, sz_text_str(tool->definition->description));
    sz_put_str(out, "description", sz_buf_str(text));
    text->len = 0;
    write_parameters(text, tool);
    sz_put_str(out, "parameters", sz_buf_str(text));
    if (tool->deprecated) {
        sz_put_bool(out, "deprecated", true);
    }
}
