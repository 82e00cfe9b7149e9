#include "describe/describe.h"

#include "base/json_write.h"
#include "base/utf8.h"
#include "openapi/definition.h"
#include "describe/render.h"

#define CARD_DESCRIPTION_CHARS 160
#define CARD_PARAMETER_BYTES 1000

/* Enough for the members of fixed size, and every note. */
#define FRAME_BYTES 640

/* Cards. */

/* On one line, cut at a word where the script has them. */
static void write_brief(sz_buf *out, sz_str text)
{
    char brief[CARD_DESCRIPTION_CHARS * 4];
    apr_size_t len = 0;
    apr_size_t last_space = 0;
    apr_size_t chars = 0;
    apr_size_t i = 0;

    for (; i < text.len; i++) {
        char byte = text.ptr[i];
        bool is_space = (unsigned char)byte <= ' ';

        if (is_space && (!len || brief[len - 1] == ' ')) {
            continue;
        }
        last_space = is_space ? len : last_space;
        chars += (byte & 0xC0) != 0x80;
        if (chars > CARD_DESCRIPTION_CHARS || len == sizeof(brief)) {
            len = last_space > len / 2 ? last_space : len;
            break;
        }
        brief[len++] = (char)(is_space ? ' ' : byte);
    }
    sz_json_write_escaped(out, (sz_str){brief, len});
    sz_buf_puts(out, i < text.len ? "..." : "");
}

static void write_type_names(sz_buf *out, const sz_argument *argument)
{
    unsigned types = argument->types & ~(unsigned)SZ_JSON_NULL;

    if (argument->is_file) {
        sz_buf_puts(out, types & SZ_JSON_ARRAY ? "array" : "file");
    }
    else if (!types || (types | SZ_JSON_NULL) == SZ_JSON_ANY) {
        sz_buf_puts(out, types ? "any" : "null");
    }
    else {
        sz_json_write_type_names(out, types, "|");
    }
}

static void write_parameters(sz_buf *out, sz_arguments arguments)
{
    apr_size_t start = out->len;
    apr_size_t left_out = 0;

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];
        apr_size_t before = out->len;

        if (argument->source != SZ_FROM_AGENT) {
            continue;
        }
        sz_buf_puts(out, before > start ? ", " : "");
        sz_json_write_escaped(out, sz_str_of(argument->name));
        sz_buf_puts(out, ": ");
        write_type_names(out, argument);
        sz_buf_puts(out, argument->required ? " (required)" : "");
        if (left_out || out->len - start > CARD_PARAMETER_BYTES) {
            out->len = before;
            left_out++;
        }
    }
    if (left_out) {
        sz_buf_puts(out, out->len > start ? ", and " : "");
        sz_buf_put_number(out, left_out);
        sz_buf_puts(out, " more");
    }
}

/* Leaves the description's string open. */
static void write_name(sz_buf *out, const sz_tool *tool)
{
    sz_buf_puts(out, "{\"name\":\"");
    sz_buf_puts(out, tool->name);
    sz_buf_puts(out, "\",\"description\":\"");
}

static void write_deprecated(sz_buf *out, const sz_tool *tool)
{
    if (tool->deprecated) {
        sz_buf_puts(out, ",\"deprecated\":true");
    }
}

void sz_describe_card(sz_buf *out, const sz_tool *tool)
{
    write_name(out, tool);
    write_brief(out, sz_text_str(tool->definition->description));
    sz_buf_puts(out, "\",\"parameters\":\"");
    write_parameters(out, tool->arguments);
    sz_buf_putc(out, '"');
    write_deprecated(out, tool);
}

/* Definitions. */

typedef struct {
    const sz_definition *definition;
    bool is_direct; /* for tools/list: no $ref, and no output schema */
    apr_pool_t *pool;
} request;

static bool write_whole_input(sz_buf *out, const request *wanted,
                              apr_size_t room)
{
    const sz_edge *input = &wanted->definition->input;
    const sz_text *as_written = wanted->definition->input_as_written;

    if (!wanted->is_direct) {
        return sz_render_whole(out, input, room, wanted->pool);
    }
    if (as_written && as_written->len <= room) {
        sz_buf_add(out, sz_text_str(as_written));
        return true;
    }
    return sz_render_inline(out, input, room);
}

static bool has_output(const request *wanted)
{
    return !wanted->is_direct && wanted->definition->output.schema;
}

static apr_size_t room_until(const sz_buf *out, apr_size_t end)
{
    return end > out->len ? end - out->len : 0;
}

static bool write_in_full(sz_buf *out, const request *wanted, apr_size_t room)
{
    const sz_definition *definition = wanted->definition;
    apr_size_t end = out->len + room;

    sz_json_write_escaped(out, sz_text_str(definition->description));
    sz_buf_puts(out, "\",\"inputSchema\":");
    if (!write_whole_input(out, wanted, room_until(out, end))) {
        return false;
    }
    if (!has_output(wanted)) {
        return true;
    }
    sz_buf_puts(out, ",\"outputSchema\":");
    return sz_render_whole(out, &definition->output, room_until(out, end),
                           wanted->pool);
}

/* These return a note for the description. */

static const char *fit_input(sz_buf *out, const request *wanted,
                             apr_size_t room)
{
    if (write_whole_input(out, wanted, room)) {
        return "";
    }
    if (sz_render_levels(out, &wanted->definition->input, room)) {
        return " (The input schema is shortened: its deeper levels give only "
               "their type.)";
    }
    sz_render_outline(out, wanted->definition->input.schema, room);
    return " (The input schema is shortened: it gives only types, and may "
           "leave out arguments.)";
}

static const char *fit_output(sz_buf *out, const request *wanted,
                              apr_size_t room)
{
    if (!has_output(wanted)) {
        return "";
    }
    return sz_render_levels(out, &wanted->definition->output, room)
               ? " (The output schema is shortened: its deeper levels give "
                 "only their type.)"
               : " (The output schema is left out, to shorten this answer.)";
}

static void fit_description(sz_buf *out, sz_str text, apr_size_t room)
{
    apr_size_t start = out->len;
    sz_str kept = sz_utf8_prefix(text, room);

    /* Escapes make it longer, so cut in proportion until it fits. */
    for (sz_json_write_escaped(out, kept); out->len - start > room;
         sz_json_write_escaped(out, kept)) {
        kept = sz_utf8_prefix(kept, (apr_size_t)((apr_uint64_t)kept.len * room
                                                 / (out->len - start)));
        out->len = start;
    }
    sz_buf_puts(out, kept.len < text.len ? "..." : "");
}

/* The input schema comes first, but for a share that the description keeps.
 * The output schema gets what both leave. */
static void write_shortened(sz_buf *out, const request *wanted, apr_size_t room)
{
    sz_str description = sz_text_str(wanted->definition->description);
    sz_buf *input = sz_buf_make(wanted->pool, 0);
    sz_buf *output = sz_buf_make(wanted->pool, 0);
    apr_size_t end = out->len + room;
    apr_size_t share = description.len < room / 4 ? description.len : room / 4;
    const char *input_note = fit_input(input, wanted, room - share);

    fit_description(out, description, room - input->len);
    const char *output_note =
        fit_output(output, wanted, room_until(out, end - input->len));

    sz_buf_puts(out, input_note);
    sz_buf_puts(out, output_note);
    sz_buf_puts(out, "\",\"inputSchema\":");
    sz_buf_add(out, sz_buf_str(input));
    if (output->len) {
        sz_buf_puts(out, ",\"outputSchema\":");
        sz_buf_add(out, sz_buf_str(output));
    }
}

static void write_hint(sz_buf *out, const char *opening, bool value)
{
    sz_buf_puts(out, opening);
    sz_buf_puts(out, value ? "true" : "false");
}

static void write_tool(sz_buf *out, const sz_tool *tool, const request *wanted,
                       apr_size_t budget)
{
    apr_size_t room = (budget < APR_INT32_MAX ? budget : APR_INT32_MAX);

    room =
        room > 2 * (apr_size_t)FRAME_BYTES ? room - FRAME_BYTES : FRAME_BYTES;
    write_name(out, tool);
    apr_size_t start = out->len;
    if (!write_in_full(out, wanted, room)) {
        out->len = start;
        write_shortened(out, wanted, room);
    }
    write_hint(out, ",\"annotations\":{\"readOnlyHint\":", tool->read_only);
    write_hint(out, ",\"destructiveHint\":", tool->destructive);
    write_hint(out, ",\"idempotentHint\":", tool->idempotent);
    sz_buf_putc(out, '}');
}

void sz_describe_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                            apr_pool_t *scratch_pool)
{
    write_tool(out, tool, &(request){tool->definition, false, scratch_pool},
               budget);
    sz_buf_puts(out, ",\"version\":\"");
    sz_buf_puts(out, tool->definition->version);
    sz_buf_putc(out, '"');
    write_deprecated(out, tool);
}

void sz_describe_mcp_tool(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                          apr_pool_t *scratch_pool)
{
    write_tool(out, tool, &(request){tool->definition, true, scratch_pool},
               budget);
}

const char *sz_describe_version(const sz_tool *tool)
{
    return tool->definition->version;
}
