#include "describe/describe.h"

#include "apr_escape.h"

#include "base/digest.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "describe/prose.h"
#include "describe/render.h"
#include "describe/returns.h"
#include "openapi/definition.h"

/* Enough for the members of fixed size, and every note. */
#define FRAME_BYTES 640

/* A description and an input schema of more, about 700 tokens, give up prose.
 * The schema keeps its whole structure at any size that the budget allows. */
#define COMFORTABLE_BYTES 3200

#define RETURNS_BYTES 900

/* Clients put a prefix such as "mcp__shop__" within a limit of 60 or 64. */
#define LONGEST_LISTED_NAME 48
#define NAME_DIGEST_BYTES 4

/* The members of a definition whose size varies. */
typedef struct {
    const sz_definition *definition;
    apr_pool_t *pool;
    apr_size_t room; /* that is left */
    sz_buf *input;
    sz_str description;
    sz_buf *notes; /* follow the description */
} draft;

static apr_size_t smaller(apr_size_t a, apr_size_t b)
{
    return a < b ? a : b;
}

static draft start_draft(const sz_tool *tool, apr_size_t budget,
                         apr_pool_t *pool)
{
    apr_size_t most = smaller(budget, APR_INT32_MAX);

    return (draft){
        .definition = tool->definition,
        .pool = pool,
        .room = most - smaller(most / 2, FRAME_BYTES),
        .input = sz_buf_make(pool, 1024),
        .description = sz_text_str(tool->definition->description),
        .notes = sz_buf_make(pool, 0),
    };
}

/* The input schema comes first, but for a share that the description keeps. */
static apr_size_t room_for_input(const draft *parts)
{
    return parts->room - smaller(parts->description.len, parts->room / 4);
}

static void fit_input(draft *parts, sz_rendering rendering)
{
    const sz_edge *input = &parts->definition->input;
    apr_size_t room = room_for_input(parts);

    if (sz_render_whole(parts->input, input, rendering, room, parts->pool)) {
        return;
    }
    if (sz_render_levels(parts->input, input, rendering, room, parts->pool)) {
        sz_buf_puts(parts->notes, " (The input schema is shortened: its deeper "
                                  "levels give only their type.)");
        return;
    }
    sz_render_types(parts->input, input->schema, rendering, room, parts->pool);
    sz_buf_puts(parts->notes, " (The input schema is shortened: it gives only "
                              "types, and may leave out arguments.)");
}

/* Takes the room that the input schema leaves. */
static void fit_description(draft *parts)
{
    sz_buf *escaped = sz_buf_make(parts->pool, 0);
    sz_str whole = parts->description;
    apr_size_t room = parts->room - parts->input->len;
    sz_str kept = sz_utf8_prefix(whole, room);

    /* Escapes make it longer, so cut in proportion until it fits. */
    sz_json_write_escaped(escaped, kept);
    while (escaped->len > room) {
        apr_uint64_t len = (apr_uint64_t)kept.len * room / escaped->len;

        kept = sz_utf8_prefix(kept, (apr_size_t)len);
        escaped->len = 0;
        sz_json_write_escaped(escaped, kept);
    }
    if (kept.len < whole.len) {
        parts->description = sz_str_of(apr_pstrcat(
            parts->pool, sz_str_dup(parts->pool, kept), "...", NULL));
    }
    parts->room = room - escaped->len;
}

static void put_draft(sz_buf *out, const char *name, const draft *parts)
{
    sz_buf *description = sz_buf_make(parts->pool, parts->description.len);

    sz_buf_add(description, parts->description);
    sz_buf_add(description, sz_buf_str(parts->notes));
    sz_put_text(out, "name", name);
    sz_put_str(out, "description", sz_buf_str(description));
    sz_put_raw(out, "inputSchema", sz_buf_str(parts->input));
}

static void put_annotations(sz_buf *out, const sz_tool *tool)
{
    sz_put_object(out, "annotations");
    sz_put_bool(out, "readOnlyHint", tool->read_only);
    sz_put_bool(out, "destructiveHint", tool->destructive);
    sz_put_bool(out, "idempotentHint", tool->idempotent);
    sz_end_object(out);
}

static void put_closing_members(sz_buf *out, const sz_tool *tool)
{
    put_annotations(out, tool);
    sz_put_text(out, "version", tool->definition->version);
    if (tool->deprecated) {
        sz_put_bool(out, "deprecated", true);
    }
}

static apr_size_t spare_bytes(const draft *parts)
{
    apr_size_t used = parts->input->len + parts->description.len;

    return COMFORTABLE_BYTES - smaller(used, COMFORTABLE_BYTES);
}

/* The markup of the description goes first. */
static void fit_comfortably(draft *parts)
{
    fit_input(parts, SZ_RENDER_EXACT);
    if (!spare_bytes(parts)) {
        sz_buf *plain = sz_buf_make(parts->pool, parts->description.len);

        sz_prose_write_plain(plain, parts->description);
        parts->description = sz_buf_str(plain);
    }
    if (spare_bytes(parts) && !parts->notes->len) {
        return;
    }
    apr_size_t exact_len = parts->input->len;

    parts->input->len = parts->notes->len = 0;
    fit_input(parts, SZ_RENDER_TERSE);
    if (parts->input->len != exact_len) {
        sz_buf_puts(
            parts->notes,
            " (The input schema is abridged; output: true has it whole.)");
    }
}

static void put_returns(sz_buf *out, const draft *parts)
{
    sz_buf *outline = sz_buf_make(parts->pool, RETURNS_BYTES);
    apr_size_t start = out->len;

    sz_returns_write(outline, parts->definition->output.schema, RETURNS_BYTES,
                     spare_bytes(parts) > RETURNS_BYTES / 2, parts->pool);
    if (outline->len) {
        sz_put_str(out, "returns", sz_buf_str(outline));
    }
    if (out->len - start > parts->room) {
        out->len = start;
    }
}

void sz_put_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                       apr_pool_t *scratch_pool)
{
    draft parts = start_draft(tool, budget, scratch_pool);

    fit_comfortably(&parts);
    fit_description(&parts);
    put_draft(out, tool->name, &parts);
    if (tool->definition->output.schema) {
        put_returns(out, &parts);
    }
    put_closing_members(out, tool);
}

/* The output schema gets what the rest leaves. */
static void fit_output(sz_buf *out, draft *parts)
{
    const sz_edge *output = &parts->definition->output;

    if (sz_render_whole(out, output, SZ_RENDER_EXACT, parts->room,
                        parts->pool)) {
        return;
    }
    sz_buf_puts(
        parts->notes,
        sz_render_levels(out, output, SZ_RENDER_EXACT, parts->room, parts->pool)
            ? " (The output schema is shortened: its deeper levels give only "
              "their type.)"
            : " (The output schema is left out, to shorten this answer.)");
}

void sz_put_full_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                            apr_pool_t *scratch_pool)
{
    draft parts = start_draft(tool, budget, scratch_pool);
    sz_buf *output = sz_buf_make(scratch_pool, 0);

    fit_input(&parts, SZ_RENDER_EXACT);
    fit_description(&parts);
    if (tool->definition->output.schema) {
        fit_output(output, &parts);
    }
    put_draft(out, tool->name, &parts);
    sz_put_raw(out, "outputSchema", sz_buf_str(output));
    put_closing_members(out, tool);
}

void sz_put_mcp_tool(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                     apr_pool_t *scratch_pool)
{
    const sz_text *as_written = tool->definition->input_as_written;
    draft parts = start_draft(tool, budget, scratch_pool);

    if (as_written && as_written->len <= room_for_input(&parts)) {
        sz_buf_add(parts.input, sz_text_str(as_written));
    }
    else {
        fit_input(&parts, SZ_RENDER_PORTABLE);
    }
    fit_description(&parts);
    put_draft(out, sz_describe_listed_name(tool, scratch_pool), &parts);
    put_annotations(out, tool);
}

const char *sz_describe_listed_name(const sz_tool *tool, apr_pool_t *pool)
{
    sz_str name = sz_str_of(tool->name);

    if (name.len <= LONGEST_LISTED_NAME) {
        return tool->name;
    }
    sz_digest digest = sz_digest_of(&sz_digest_public_key, name);

    return apr_psprintf(
        pool, "%.*s_%s", LONGEST_LISTED_NAME - 1 - 2 * NAME_DIGEST_BYTES,
        tool->name, apr_pescape_hex(pool, digest.bytes, NAME_DIGEST_BYTES, 0));
}

const char *sz_describe_version(const sz_tool *tool)
{
    return tool->definition->version;
}
