#include "describe/render.h"

#include "base/json_put.h"
#include "describe/portable.h"
#include "describe/prose.h"
#include "schema/example.h"

/* A level is up to two of JSON's, and clients' parsers stop at 128. */
#define DEEPEST 56

/* Shortening stops at this many levels, or when one more would pass this size:
 * an agent has to read the answer. */
#define MOST_LEVELS 12
#define COMFORTABLE_BYTES 32768

/* Past this, a schema that is used again and again is better said once. */
#define LARGEST_INLINED 65536

/* Some documents set such a limit on every string. A call seldom nears it. */
#define REMOTE_MAX_LENGTH 4096

typedef enum {
    NAME_NONE,
    NAME_CYCLES,
    NAME_SHARED
} naming;

typedef struct {
    sz_schema *schema;
    const char *name;
} definition;

typedef struct {
    sz_buf *out;
    apr_size_t end; /* the most that out->len may become */
    bool has_failed;
    sz_rendering rendering;
    apr_pool_t *pool;
    sz_buf *text; /* where a description is put together */

    naming names;
    apr_array_header_t *definitions;
    apr_hash_t *by_schema; /* address -> name */
    apr_hash_t *by_name;   /* name -> int: how many wanted it */

    bool is_shortened;
    bool met_last_level;
    int depth;
    const sz_schema *path[DEEPEST];
} renderer;

/* One member at a time. */

static bool is_one_type(unsigned distinct_types)
{
    return !(distinct_types & (distinct_types - 1));
}

static void put_types(sz_buf *out, unsigned types)
{
    unsigned named = sz_distinct_types(types);

    if (is_one_type(named)) {
        sz_put_text(out, "type", named ? sz_json_type_name(named) : NULL);
        return;
    }
    sz_put_array(out, "type");
    for (unsigned type = SZ_JSON_OBJECT; type; type >>= 1) {
        sz_put_text(out, NULL, named & type ? sz_json_type_name(type) : NULL);
    }
    sz_end_array(out);
}

static sz_str description_of(renderer *state, const sz_text *description)
{
    if (state->rendering != SZ_RENDER_TERSE) {
        return sz_text_str(description);
    }
    state->text->len = 0;
    sz_prose_write_brief(state->text, sz_text_str(description));
    return sz_buf_str(state->text);
}

/* What is said of one use of a schema. */
static void put_use(renderer *state, const sz_edge *use)
{
    const sz_text *example = sz_example_worth_showing(use);

    if (use->description) {
        sz_put_str(state->out, "description",
                   description_of(state, use->description));
    }
    if (example) {
        sz_put_array(state->out, "examples");
        sz_put_raw(state->out, NULL, sz_text_str(example));
        sz_end_array(state->out);
    }
}

static bool is_worth_its_words(sz_json key, sz_json value)
{
    return !sz_json_string_is(key, "title")
           && !(sz_json_string_is(key, "maxLength")
                && sz_json_integer(value) >= REMOTE_MAX_LENGTH);
}

static void put_constraints(renderer *state, const sz_text *constraints)
{
    if (state->rendering == SZ_RENDER_EXACT) {
        sz_put_raw(state->out, NULL,
                   (sz_str){constraints->bytes + 1, constraints->len - 2});
        return;
    }
    sz_json_iter members =
        sz_json_children(sz_json_trusted(sz_text_str(constraints)));
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (is_worth_its_words(key, value)) {
            sz_put_name(state->out, sz_json_string(state->pool, key));
            sz_put_raw(state->out, NULL, value.text);
        }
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

static void put_members(renderer *state, const sz_edge *use, int levels);

static void put_type_alone(renderer *state, const sz_schema *schema,
                           const sz_text *description)
{
    unsigned char stated = schema->stated_types;
    sz_schema bare = {.stated_types = stated,
                      .types = stated ? stated : SZ_JSON_ANY};

    put_members(state, &(sz_edge){.schema = &bare, .description = description},
                0);
}

static void put_edge(renderer *state, const sz_edge *edge, int levels)
{
    sz_buf *out = state->out;

    sz_put_object(out, NULL);
    if (is_named(state, edge)) {
        sz_put_text(
            out, "$ref",
            apr_pstrcat(state->pool, "#/$defs/", define(state, edge), NULL));
        put_use(state, edge);
    }
    else if (is_cut(state, edge->schema, levels)) {
        put_type_alone(state, edge->schema, edge->description);
    }
    else {
        put_members(state, edge, levels);
    }
    sz_end_object(out);
}

/* `edges` as the value of `keyword`. Nothing when there are none. */
static void put_group(renderer *state, sz_keyword keyword, sz_edges edges,
                      int levels)
{
    sz_buf *out = state->out;
    const char *key = sz_keywords[keyword].name.ptr;
    bool is_map = sz_keywords[keyword].holds == SZ_HOLDS_SCHEMA_MAP;
    bool is_list = !is_map && sz_keywords[keyword].holds != SZ_HOLDS_SCHEMA;

    if (!edges.count || state->has_failed) {
        return;
    }
    (is_map ? sz_put_object : is_list ? sz_put_array : sz_put_key)(out, key);
    for (apr_size_t i = 0; i < edges.count && !state->has_failed; i++) {
        const sz_edge *edge = &edges.items[i];

        if (is_map) {
            sz_put_name(out, sz_text_str(edge->name));
        }
        if (edge->schema) {
            put_edge(state, edge, levels - (keyword < SZ_KEY_PREFIX_ITEMS));
        }
        else {
            sz_put_str(out, NULL, sz_text_str(edge->name));
        }
        state->has_failed |= out->len > state->end;
    }
    if (is_map) {
        sz_end_object(out);
    }
    else if (is_list) {
        sz_end_array(out);
    }
}

/* Some clients refuse an array without them. */
static void put_any_items(sz_buf *out)
{
    sz_put_object(out, "items");
    sz_end_object(out);
}

static void put_exact_members(renderer *state, const sz_edge *use, int levels)
{
    const sz_schema *schema = use->schema;

    put_types(state->out, schema->stated_types);
    put_use(state, use);
    if (schema->constraints) {
        put_constraints(state, schema->constraints);
    }
    if (!schema->edge_count && schema->stated_types & SZ_JSON_ARRAY) {
        put_any_items(state->out);
    }
    for (apr_size_t i = 0; i < schema->edge_count;) {
        sz_keyword keyword = schema->edges[i].keyword;
        sz_edges group = sz_schema_edges(schema, keyword);
        /* Shortened branches may overlap. */
        bool is_loosened = keyword == SZ_KEY_ONE_OF && state->is_shortened;

        if (state->is_shortened && keyword >= SZ_KEY_CONTAINS) {
            break;
        }
        put_group(state, is_loosened ? SZ_KEY_ANY_OF : keyword, group, levels);
        i += group.count;
    }
}

/* The portable form. */

static void put_required_properties(sz_buf *out, sz_edges fields)
{
    apr_size_t count = 0;

    for (apr_size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].is_required && !count++) {
            sz_put_array(out, "required");
        }
        if (fields.items[i].is_required) {
            sz_put_str(out, NULL, sz_text_str(fields.items[i].name));
        }
    }
    if (count) {
        sz_end_array(out);
    }
}

static void put_portable_object(renderer *state, const sz_schema *schema,
                                int levels)
{
    sz_edges fields = sz_schema_edges(schema, SZ_KEY_PROPERTIES);

    put_group(state, SZ_KEY_PROPERTIES, fields, levels);
    put_required_properties(state->out, fields);
    if (!sz_schema_edges(schema, SZ_KEY_PATTERN_PROPERTIES).count) {
        put_group(state, SZ_KEY_ADDITIONAL_PROPERTIES,
                  sz_schema_edges(schema, SZ_KEY_ADDITIONAL_PROPERTIES),
                  levels);
    }
    put_group(state, SZ_KEY_ANY_OF, sz_portable_branches(schema), levels);
}

/* A tuple becomes a list of anything. */
static void put_portable_items(renderer *state, const sz_schema *schema,
                               int levels)
{
    sz_edges items = sz_schema_edges(schema, SZ_KEY_ITEMS);

    if (items.count && !sz_schema_edges(schema, SZ_KEY_PREFIX_ITEMS).count) {
        put_group(state, SZ_KEY_ITEMS, items, levels);
    }
    else {
        put_any_items(state->out);
    }
}

static void put_portable_type(renderer *state, const sz_schema *schema,
                              sz_json_type type, int levels)
{
    put_types(state->out, type);
    sz_portable_put_constraints(state->out, schema, type, state->pool);
    if (type == SZ_JSON_OBJECT) {
        put_portable_object(state, schema, levels);
    }
    else if (type == SZ_JSON_ARRAY) {
        put_portable_items(state, schema, levels);
    }
}

static void put_portable_members(renderer *state, const sz_edge *use,
                                 int levels)
{
    const sz_schema *schema = use->schema;
    unsigned types = sz_portable_types(schema);

    if (!types) {
        put_group(state, SZ_KEY_ANY_OF, sz_portable_branches(schema), levels);
    }
    else if (is_one_type(types)) {
        put_portable_type(state, schema, types, levels);
    }
    else {
        sz_put_array(state->out, "anyOf");
        for (unsigned type = SZ_JSON_OBJECT; type; type >>= 1) {
            if (types & type) {
                sz_put_object(state->out, NULL);
                put_portable_type(state, schema, type, levels);
                sz_end_object(state->out);
            }
        }
        sz_end_array(state->out);
    }
    sz_portable_put_description(state->out, use, state->text);
}

/* Whole schemas. */

static void put_members(renderer *state, const sz_edge *use, int levels)
{
    state->has_failed |= state->depth == DEEPEST;
    if (state->has_failed) {
        return;
    }
    state->path[state->depth++] = use->schema;
    if (state->rendering == SZ_RENDER_PORTABLE) {
        put_portable_members(state, use, levels);
    }
    else {
        put_exact_members(state, use, levels);
    }
    state->depth--;
}

static void put_definitions(renderer *state)
{
    sz_put_object(state->out, "$defs");
    for (int i = 0; i < state->definitions->nelts && !state->has_failed; i++) {
        definition next = APR_ARRAY_IDX(state->definitions, i, definition);

        sz_put_name(state->out, sz_str_of(next.name));
        sz_put_object(state->out, NULL);
        put_members(state, &(sz_edge){.schema = next.schema}, 0);
        sz_end_object(state->out);
    }
    sz_end_object(state->out);
}

static renderer make_renderer(sz_buf *out, sz_rendering rendering,
                              apr_pool_t *pool)
{
    return (renderer){.out = out,
                      .rendering = rendering,
                      .pool = pool,
                      .text = sz_buf_make(pool, 256)};
}

static bool write_root(renderer *state, const sz_edge *root, apr_size_t room,
                       int levels)
{
    sz_buf *out = state->out;
    apr_size_t start = out->len;

    state->end = start + (room < APR_INT32_MAX ? room : APR_INT32_MAX);
    sz_put_object(out, NULL);
    put_members(state, root, levels);
    if (state->definitions) {
        put_definitions(state);
    }
    sz_end_object(out);
    if (state->has_failed || out->len > state->end) {
        out->len = start;
    }
    return out->len > start;
}

bool sz_render_whole(sz_buf *out, const sz_edge *root, sz_rendering rendering,
                     apr_size_t room, apr_pool_t *scratch_pool)
{
    renderer inlined = make_renderer(out, rendering, scratch_pool);
    renderer shared = inlined;

    if (rendering == SZ_RENDER_PORTABLE) {
        return !root->schema->reaches_cycle
               && write_root(&inlined, root, room, 0);
    }
    if (rendering == SZ_RENDER_EXACT && root->schema->least_len > room) {
        return false;
    }
    inlined.names = NAME_CYCLES;
    shared.names = NAME_SHARED;
    return write_root(&inlined, root,
                      room < LARGEST_INLINED ? room : LARGEST_INLINED, 0)
           || write_root(&shared, root, room, 0);
}

bool sz_render_levels(sz_buf *out, const sz_edge *root, sz_rendering rendering,
                      apr_size_t room, apr_pool_t *scratch_pool)
{
    sz_buf *attempt = sz_buf_make(scratch_pool, 0);
    apr_size_t start = out->len;

    for (int levels = 1; levels <= MOST_LEVELS; levels++) {
        renderer state = make_renderer(attempt, rendering, scratch_pool);

        state.is_shortened = true;
        attempt->len = 0;
        if (!write_root(&state, root, room, levels)) {
            break;
        }
        out->len = start;
        sz_buf_add(out, sz_buf_str(attempt));
        if (!state.met_last_level) {
            break;
        }
        room = room < COMFORTABLE_BYTES ? room : COMFORTABLE_BYTES;
    }
    return out->len > start;
}

/* Leaves both buffers as they were if together they would pass the end. */
static void put_typed_field(renderer *state, sz_buf *required,
                            const sz_edge *field)
{
    sz_buf *out = state->out;
    apr_size_t before = out->len;
    apr_size_t required_before = required->len;

    sz_put_name(out, sz_text_str(field->name));
    sz_put_object(out, NULL);
    put_type_alone(state, field->schema, NULL);
    sz_end_object(out);
    if (field->is_required) {
        sz_put_str(required, NULL, sz_text_str(field->name));
    }
    if (out->len + required->len > state->end) {
        out->len = before;
        required->len = required_before;
    }
}

void sz_render_types(sz_buf *out, const sz_schema *object,
                     sz_rendering rendering, apr_size_t room,
                     apr_pool_t *scratch_pool)
{
    sz_edges fields = sz_schema_edges(object, SZ_KEY_PROPERTIES);
    sz_buf *required = sz_buf_make(scratch_pool, 0);
    renderer state = make_renderer(out, rendering, scratch_pool);

    state.end = out->len + room - strlen("},\"required\":[]}");
    sz_put_object(out, NULL);
    put_types(out, SZ_JSON_OBJECT);
    sz_put_object(out, "properties");
    for (int is_required = 1; is_required >= 0; is_required--) {
        for (apr_size_t i = 0; i < fields.count; i++) {
            if (fields.items[i].is_required == is_required) {
                put_typed_field(&state, required, &fields.items[i]);
            }
        }
    }
    sz_end_object(out);
    sz_put_array(out, "required");
    sz_put_raw(out, NULL, sz_buf_str(required));
    sz_end_array(out);
    sz_end_object(out);
}
