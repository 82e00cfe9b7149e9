#include "describe/render.h"

#include "base/json_write.h"

/* A level is up to two of JSON's, and clients' parsers stop at 128. */
#define DEEPEST 56

/* Shortening stops at this many levels, or when one more would pass this size:
 * an agent has to read the answer. */
#define MOST_LEVELS 12
#define COMFORTABLE_BYTES 32768

/* Past this, a schema that is used again and again is better said once. */
#define LARGEST_INLINED 65536

typedef enum {
    NAME_NONE,
    NAME_CYCLES,
    NAME_SHARED
} naming;

typedef struct {
    const sz_schema *schema;
    const char *name;
} definition;

typedef struct {
    sz_buf *out;
    apr_size_t end; /* the most that out->len may become */
    bool has_failed;

    naming names;
    apr_pool_t *pool;
    apr_array_header_t *definitions;
    apr_hash_t *by_schema; /* address -> name */
    apr_hash_t *by_name;   /* name -> int: how many wanted it */

    bool is_shortened;
    bool met_last_level;
    int depth;
    const sz_schema *path[DEEPEST];
} renderer;

static inline void write_text(sz_buf *out, const sz_text *text)
{
    if (!text->is_plain) {
        sz_json_write_string(out, sz_text_str(text));
        return;
    }
    char *to = sz_buf_reserve(out, (apr_size_t)text->len + 2);
    *to = '"';
    memcpy(to + 1, text->bytes, text->len);
    to[text->len + 1] = '"';
    out->len += (apr_size_t)text->len + 2;
}

/* Every member and item is followed by a comma, which this takes back. */
static inline void close_with(sz_buf *out, char bracket)
{
    out->len -= out->data[out->len - 1] == ',';
    sz_buf_putc(out, bracket);
}

static inline void write_key(sz_buf *out, const sz_text *name)
{
    write_text(out, name);
    sz_buf_putc(out, ':');
}

static void write_types(sz_buf *out, unsigned types)
{
    unsigned named =
        types & SZ_JSON_NUMBER ? types & ~(unsigned)SZ_JSON_INTEGER : types;

    if (named & (named - 1)) {
        sz_buf_puts(out, "\"type\":[\"");
        sz_json_write_type_names(out, types, "\",\"");
        sz_buf_puts(out, "\"],");
    }
    else if (named) {
        sz_buf_puts(out, "\"type\":\"");
        sz_buf_puts(out, sz_json_type_name(named));
        sz_buf_puts(out, "\",");
    }
}

static void write_type_alone(sz_buf *out, const sz_schema *schema)
{
    write_types(out, schema->stated_types);
    if (schema->stated_types & SZ_JSON_ARRAY) {
        sz_buf_puts(out, "\"items\":{},");
    }
}

static void write_description(sz_buf *out, const sz_text *description)
{
    if (description) {
        sz_buf_puts(out, "\"description\":");
        write_text(out, description);
        sz_buf_putc(out, ',');
    }
}

/* $defs. */

static const char *unused_name(renderer *state, const char *wanted)
{
    int *uses = apr_hash_get(state->by_name, wanted, APR_HASH_KEY_STRING);
    const char *name = wanted;

    while (uses && apr_hash_get(state->by_name, name, APR_HASH_KEY_STRING)) {
        name = apr_psprintf(state->pool, "%s_%d", wanted, ++*uses + 1);
    }
    apr_hash_set(state->by_name, name, APR_HASH_KEY_STRING,
                 apr_pcalloc(state->pool, sizeof(int)));
    return name;
}

static const char *define(renderer *state, const sz_edge *edge)
{
    if (!state->definitions) {
        state->definitions = apr_array_make(state->pool, 8, sizeof(definition));
        state->by_schema = apr_hash_make(state->pool);
        state->by_name = apr_hash_make(state->pool);
    }
    const char *name =
        apr_hash_get(state->by_schema, &edge->schema, sizeof(sz_schema *));
    if (!name) {
        name = unused_name(state, edge->schema->name->bytes);
        apr_hash_set(state->by_schema, &edge->schema, sizeof(sz_schema *),
                     name);
        APR_ARRAY_PUSH(state->definitions, definition) =
            (definition){edge->schema, name};
    }
    return name;
}

/* Every cycle has a reference in it, or a schema merged through one. */
static bool is_named(const renderer *state, const sz_edge *edge)
{
    const sz_schema *schema = edge->schema;

    return (edge->is_ref || schema->is_merged) && state->names != NAME_NONE
           && (schema->is_cyclic
               || (state->names == NAME_SHARED
                   && (schema->edge_count || schema->constraints)));
}

/* Schemas. */

static bool is_cut(renderer *state, const sz_schema *schema, int levels)
{
    if (!state->is_shortened || !schema->edge_count) {
        return false;
    }
    for (int i = 0; schema->is_cyclic && i < state->depth; i++) {
        if (state->path[i] == schema) {
            return true;
        }
    }
    state->met_last_level |= levels <= 0;
    return levels <= 0 || state->depth == DEEPEST - 1;
}

static void write_members(renderer *state, const sz_schema *schema,
                          const sz_text *description, int levels);

static void write_edge(renderer *state, const sz_edge *edge, int levels)
{
    sz_buf *out = state->out;

    sz_buf_putc(out, '{');
    if (is_named(state, edge)) {
        sz_buf_puts(out, "\"$ref\":\"#/$defs/");
        sz_buf_puts(out, define(state, edge));
        sz_buf_puts(out, "\",");
        write_description(out, edge->description);
    }
    else if (is_cut(state, edge->schema, levels)) {
        write_type_alone(out, edge->schema);
        write_description(out, edge->description);
    }
    else {
        write_members(state, edge->schema, edge->description, levels);
    }
    close_with(out, '}');
}

/* Write the edges that share the keyword of `edge`. Returns the next one. */
static const sz_edge *write_group(renderer *state, const sz_edge *edge,
                                  const sz_edge *end, int levels)
{
    sz_buf *out = state->out;
    sz_keyword keyword = edge->keyword;
    sz_holding holds = sz_keywords[keyword].holds;
    const char *brackets = holds == SZ_HOLDS_SCHEMA       ? NULL
                           : holds == SZ_HOLDS_SCHEMA_MAP ? "{}"
                                                          : "[]";
    /* Shortened branches may overlap. */
    bool is_loosened = keyword == SZ_KEY_ONE_OF && state->is_shortened;

    levels -= keyword < SZ_KEY_PREFIX_ITEMS;
    sz_buf_putc(out, '"');
    sz_buf_add(out, sz_keywords[is_loosened ? SZ_KEY_ANY_OF : keyword].name);
    sz_buf_puts(out, "\":");
    if (brackets) {
        sz_buf_putc(out, brackets[0]);
    }
    for (; edge < end && edge->keyword == keyword && !state->has_failed;
         edge++) {
        if (holds == SZ_HOLDS_SCHEMA_MAP) {
            write_key(out, edge->name);
        }
        if (edge->schema) {
            write_edge(state, edge, levels);
        }
        else {
            write_text(out, edge->name);
        }
        sz_buf_putc(out, ',');
        state->has_failed |= out->len > state->end + 1;
    }
    if (brackets) {
        close_with(out, brackets[1]);
        sz_buf_putc(out, ',');
    }
    return edge;
}

static void write_members(renderer *state, const sz_schema *schema,
                          const sz_text *description, int levels)
{
    sz_buf *out = state->out;
    const sz_text *constraints = schema->constraints;

    write_types(out, schema->stated_types);
    write_description(out, description);
    if (constraints) {
        sz_buf_add(out, (sz_str){constraints->bytes + 1, constraints->len - 2});
        sz_buf_putc(out, ',');
    }
    state->has_failed |= state->depth == DEEPEST;
    if (!schema->edge_count || state->has_failed) {
        return;
    }
    const sz_edge *end = schema->edges + schema->edge_count;
    state->path[state->depth++] = schema;
    for (const sz_edge *edge = schema->edges;
         edge < end && !state->has_failed
         && !(state->is_shortened && edge->keyword >= SZ_KEY_CONTAINS);) {
        edge = write_group(state, edge, end, levels);
    }
    state->depth--;
}

static void write_definitions(renderer *state)
{
    sz_buf_puts(state->out, "\"$defs\":{");
    for (int i = 0; i < state->definitions->nelts && !state->has_failed; i++) {
        definition next = APR_ARRAY_IDX(state->definitions, i, definition);

        sz_json_write_string(state->out, sz_str_of(next.name));
        sz_buf_puts(state->out, ":{");
        write_members(state, next.schema, NULL, 0);
        close_with(state->out, '}');
        sz_buf_putc(state->out, ',');
    }
    close_with(state->out, '}');
}

static bool write_root(renderer *state, const sz_edge *root, apr_size_t room,
                       int levels)
{
    sz_buf *out = state->out;
    apr_size_t start = out->len;

    state->end = start + (room < APR_INT32_MAX ? room : APR_INT32_MAX);
    sz_buf_putc(out, '{');
    write_members(state, root->schema, root->description, levels);
    if (state->definitions) {
        write_definitions(state);
    }
    close_with(out, '}');
    if (state->has_failed || out->len > state->end) {
        out->len = start;
    }
    return out->len > start;
}

bool sz_render_whole(sz_buf *out, const sz_edge *root, apr_size_t room,
                     apr_pool_t *scratch_pool)
{
    if (root->schema->least_len > room) {
        return false;
    }
    renderer inlined = {.out = out, .names = NAME_CYCLES, .pool = scratch_pool};
    if (write_root(&inlined, root,
                   room < LARGEST_INLINED ? room : LARGEST_INLINED, 0)) {
        return true;
    }
    renderer shared = {.out = out, .names = NAME_SHARED, .pool = scratch_pool};
    return write_root(&shared, root, room, 0);
}

bool sz_render_inline(sz_buf *out, const sz_edge *root, apr_size_t room)
{
    renderer state = {.out = out};

    return !root->schema->reaches_cycle && write_root(&state, root, room, 0);
}

bool sz_render_levels(sz_buf *out, const sz_edge *root, apr_size_t room)
{
    apr_size_t start = out->len;

    /* Each attempt is written after the last good one, and then replaces it. */
    for (int levels = 1; levels <= MOST_LEVELS; levels++) {
        renderer state = {.out = out, .is_shortened = true};
        apr_size_t attempt = out->len;

        if (!write_root(&state, root, room, levels)) {
            break;
        }
        memmove(out->data + start, out->data + attempt, out->len - attempt);
        out->len -= attempt - start;
        if (!state.met_last_level) {
            break;
        }
        room = room < COMFORTABLE_BYTES ? room : COMFORTABLE_BYTES;
    }
    return out->len > start;
}

/* Leaves both buffers as they were if together they would pass `end`. */
static void outline_field(sz_buf *out, sz_buf *required, const sz_edge *field,
                          apr_size_t end)
{
    apr_size_t before = out->len;
    apr_size_t required_before = required->len;

    write_key(out, field->name);
    sz_buf_putc(out, '{');
    write_type_alone(out, field->schema);
    close_with(out, '}');
    sz_buf_putc(out, ',');
    if (field->is_required) {
        write_text(required, field->name);
        sz_buf_putc(required, ',');
    }
    if (out->len + required->len > end) {
        out->len = before;
        required->len = required_before;
    }
}

void sz_render_outline(sz_buf *out, const sz_schema *object, apr_size_t room)
{
    sz_edges fields = sz_schema_edges(object, SZ_KEY_PROPERTIES);
    sz_buf *required = sz_buf_make(out->pool, 0);
    apr_size_t end = out->len + room - strlen("},\"required\":[]}");

    sz_buf_puts(out, "{\"type\":\"object\",\"properties\":{");
    for (int is_required = 1; is_required >= 0; is_required--) {
        for (apr_size_t i = 0; i < fields.count; i++) {
            if (fields.items[i].is_required == is_required) {
                outline_field(out, required, &fields.items[i], end);
            }
        }
    }
    close_with(out, '}');
    sz_buf_puts(out, ",\"required\":[");
    sz_buf_add(out, sz_buf_str(required));
    close_with(out, ']');
    sz_buf_putc(out, '}');
}
