#include "schema/schema.h"

/* Edges are in the order of their keywords. */
static apr_size_t first_from(const sz_schema *schema, unsigned keyword)
{
    apr_size_t low = 0;

    for (apr_size_t high = schema->edge_count; low < high;) {
        apr_size_t middle = (low + high) / 2;

        if (schema->edges[middle].keyword < keyword) {
            low = middle + 1;
        }
        else {
            high = middle;
        }
    }
    return low;
}

sz_edges sz_schema_edges(const sz_schema *schema, sz_keyword keyword)
{
    apr_size_t first = first_from(schema, keyword);
    apr_size_t count = first_from(schema, keyword + 1) - first;

    return (sz_edges){count ? schema->edges + first : NULL, count};
}

sz_edges sz_schema_alternatives(const sz_schema *schema)
{
    sz_edges branches = sz_schema_edges(schema, SZ_KEY_ANY_OF);

    return branches.count ? branches : sz_schema_edges(schema, SZ_KEY_ONE_OF);
}

static const sz_schema *own_items(const sz_schema *schema)
{
    sz_edges items = sz_schema_edges(schema, SZ_KEY_ITEMS);

    return items.count && !sz_schema_edges(schema, SZ_KEY_PREFIX_ITEMS).count
               ? items.items->schema
               : NULL;
}

const sz_schema *sz_schema_items(const sz_schema *schema)
{
    sz_edges branches = sz_schema_alternatives(schema);
    const sz_schema *array = NULL;

    for (apr_size_t i = 0; i < branches.count; i++) {
        if (branches.items[i].schema->types & SZ_JSON_ARRAY) {
            if (array) {
                return NULL;
            }
            array = branches.items[i].schema;
        }
    }
    return own_items(array && own_items(array) ? array : schema);
}

sz_json sz_schema_constraint(const sz_schema *schema, const char *keyword)
{
    if (!schema->constraints) {
        return (sz_json){0};
    }
    return sz_json_member(sz_json_trusted(sz_text_str(schema->constraints)),
                          keyword);
}

apr_array_header_t *sz_schema_copy_edges(const sz_schema *schema,
                                         apr_pool_t *pool)
{
    apr_array_header_t *edges =
        apr_array_make(pool, (int)schema->edge_count, sizeof(sz_edge));

    for (apr_uint32_t i = 0; i < schema->edge_count; i++) {
        APR_ARRAY_PUSH(edges, sz_edge) = schema->edges[i];
    }
    return edges;
}

sz_schema *sz_schema_make(const sz_schema *model,
                          const apr_array_header_t *edges, apr_pool_t *pool)
{
    sz_schema *schema = apr_palloc(pool, sizeof(*schema));
    apr_uint32_t count = edges ? (apr_uint32_t)edges->nelts : 0;

    *schema = (sz_schema){
        .constraints = model->constraints,
        .edges = count ? apr_pmemdup(pool, edges->elts, count * sizeof(sz_edge))
                       : NULL,
        .edge_count = count,
        .name = model->name,
        .stated_types = model->stated_types,
        .types = model->types,
        .is_binary = model->is_binary,
        .has_open_enum = model->has_open_enum,
        .is_open = model->is_open,
        .is_closed = model->is_closed};
    return schema;
}

sz_schema *sz_schema_object(const sz_schema *model,
                            const apr_array_header_t *fields, apr_pool_t *pool,
                            apr_pool_t *scratch_pool)
{
    apr_array_header_t *edges = apr_array_copy(scratch_pool, fields);

    for (int i = 0; i < fields->nelts; i++) {
        const sz_edge *field = &APR_ARRAY_IDX(fields, i, sz_edge);

        APR_ARRAY_IDX(edges, i, sz_edge).keyword = SZ_KEY_PROPERTIES;
        if (field->is_required) {
            APR_ARRAY_PUSH(edges, sz_edge) =
                (sz_edge){.name = field->name, .keyword = SZ_KEY_REQUIRED};
        }
    }
    sz_schema *schema = sz_schema_make(model, edges, pool);
    schema->stated_types = schema->types = SZ_JSON_OBJECT;
    sz_schema_settle(schema, scratch_pool);
    return schema;
}

/* Settling takes the strongly connected components (Tarjan), each after those
 * that it uses. Within one, no member may look at what settling gives another,
 * since their order depends on where the search came in. */

static void narrow_to_alternatives(sz_schema *schema)
{
    sz_edges branches = sz_schema_alternatives(schema);
    unsigned types = 0;
    bool is_binary = true;

    for (apr_size_t i = 0; i < branches.count; i++) {
        const sz_schema *branch = branches.items[i].schema;

        if (branch->is_settled) {
            types |= branch->types;
        }
        else {
            types |= branch->stated_types ? branch->stated_types : SZ_JSON_ANY;
        }
        is_binary &= branch->is_settled
                     && (branch->is_binary || branch->types == SZ_JSON_NULL);
    }
    /* What `items` or `properties` imply is only a guess. */
    if (!schema->stated_types && types && types != SZ_JSON_ANY) {
        schema->types = (unsigned char)types;
    }
    if (types & schema->types) {
        schema->types &= types;
        schema->is_binary |= is_binary && (types & SZ_JSON_STRING);
    }
}

/* Of the schema itself, leaving out the schemas that it uses. */
static apr_uint64_t own_digest(const sz_schema *schema)
{
    apr_uint64_t digest =
        sz_mix_text(schema->stated_types, schema->constraints);

    for (apr_uint32_t i = 0; i < schema->edge_count; i++) {
        const sz_edge *edge = &schema->edges[i];

        digest = sz_mix_text(sz_mix(digest, edge->keyword), edge->name);
        digest = sz_mix_text(digest, edge->description);
        if (edge->example) {
            digest = sz_mix_text(digest, edge->example);
        }
    }
    return digest;
}

/* Each member is written once at least, and so is all that any one uses. */
static apr_uint32_t least_len(sz_schema *const *members, apr_size_t count)
{
    apr_uint64_t len = 0;
    apr_uint32_t longest_used = 0;

    for (apr_size_t i = 0; i < count; i++) {
        for (apr_uint32_t j = 0; j < members[i]->edge_count; j++) {
            const sz_edge *edge = &members[i]->edges[j];

            len += (edge->name ? edge->name->len : 0)
                   + (edge->description ? edge->description->len : 0) + 2;
            if (edge->schema && edge->schema->least_len > longest_used) {
                longest_used = edge->schema->least_len;
            }
        }
    }
    len += longest_used;
    return len < APR_UINT32_MAX ? (apr_uint32_t)len : APR_UINT32_MAX;
}

static apr_uint64_t with_edges(const sz_schema *schema)
{
    apr_uint64_t digest = schema->digest;

    for (apr_uint32_t i = 0; i < schema->edge_count; i++) {
        if (schema->edges[i].schema) {
            digest = sz_mix(digest, schema->edges[i].schema->digest);
        }
    }
    return digest;
}

static void settle_component(sz_schema **members, apr_size_t count)
{
    const char *fault = NULL;
    apr_uint32_t len = least_len(members, count);
    apr_uint64_t whole = 0;
    bool is_cyclic = false;
    bool reaches_cycle = false;
    bool reaches_secret = false;

    for (apr_size_t i = 0; i < count; i++) {
        sz_schema *schema = members[i];

        for (apr_uint32_t j = 0; j < schema->edge_count; j++) {
            const sz_schema *used = schema->edges[j].schema;

            if (used) {
                is_cyclic |= !used->is_settled;
                reaches_cycle |= !used->is_settled || used->reaches_cycle;
                reaches_secret |=
                    schema->edges[j].is_secret || used->reaches_secret;
                fault = fault ? fault : used->fault;
            }
        }
        fault = fault ? fault : schema->fault;
        narrow_to_alternatives(schema);
        schema->digest = own_digest(schema);
    }
    for (apr_size_t i = 0; is_cyclic && i < count; i++) {
        members[i]->digest = sz_mix_text(members[i]->digest, members[i]->name);
    }
    for (apr_size_t i = 0; i < count; i++) {
        whole += with_edges(members[i]);
    }
    for (apr_size_t i = 0; i < count; i++) {
        members[i]->digest = sz_mix(members[i]->digest, whole);
        members[i]->least_len = len;
        members[i]->fault = fault;
        members[i]->is_cyclic = is_cyclic;
        members[i]->reaches_cycle = reaches_cycle;
        members[i]->reaches_secret = reaches_secret;
        members[i]->is_settled = true;
    }
}

typedef struct {
    sz_schema *schema;
    apr_uint32_t next_edge;
} visit;

typedef struct {
    apr_array_header_t *path;    /* of visit */
    apr_array_header_t *waiting; /* of sz_schema * */
} search;

/* A schema's order is its place among those waiting, from 1. */
static void enter(search *state, sz_schema *schema)
{
    APR_ARRAY_PUSH(state->waiting, sz_schema *) = schema;
    schema->order = schema->low = (apr_uint32_t)state->waiting->nelts;
    APR_ARRAY_PUSH(state->path, visit) = (visit){schema, 0};
}

static void leave(search *state, const sz_schema *schema)
{
    apr_array_pop(state->path);
    if (schema->low == schema->order) {
        int first = (int)schema->order - 1;

        settle_component(&APR_ARRAY_IDX(state->waiting, first, sz_schema *),
                         (apr_size_t)(state->waiting->nelts - first));
        state->waiting->nelts = first;
    }
}

void sz_schema_settle(sz_schema *schema, apr_pool_t *scratch_pool)
{
    if (schema->is_settled) {
        return;
    }
    search state = {apr_array_make(scratch_pool, 8, sizeof(visit)),
                    apr_array_make(scratch_pool, 8, sizeof(sz_schema *))};

    for (enter(&state, schema); state.path->nelts;) {
        visit *top = &APR_ARRAY_IDX(state.path, state.path->nelts - 1, visit);

        if (top->next_edge == top->schema->edge_count) {
            leave(&state, top->schema);
            continue;
        }
        sz_schema *used = top->schema->edges[top->next_edge].schema;
        if (used && !used->order) {
            enter(&state, used);
            continue;
        }
        if (used && !used->is_settled && used->low < top->schema->low) {
            top->schema->low = used->low;
        }
        top->next_edge++;
    }
}
