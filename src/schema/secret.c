#include "schema/secret.h"

/* Of the schemas that one value may have to fit. */
#define MOST_SCHEMAS 256

typedef struct {
    const sz_schema *items[MOST_SCHEMAS];
    apr_size_t count;
} schema_set;

/* Returns whether that settles it: a secret, or too much to follow. */
static bool follow(schema_set *set, const sz_edge *edge)
{
    if (edge->is_secret || !edge->schema->reaches_secret) {
        return edge->is_secret;
    }
    for (apr_size_t i = 0; i < set->count; i++) {
        if (set->items[i] == edge->schema) {
            return false;
        }
    }
    if (set->count == MOST_SCHEMAS) {
        return true;
    }
    set->items[set->count++] = edge->schema;
    return false;
}

/* Whether it describes the same value as its schema does, or an item of it. */
static bool is_alongside(const sz_edge *edge)
{
    return edge->keyword >= SZ_KEY_PREFIX_ITEMS && edge->keyword != SZ_KEY_NOT
           && edge->keyword != SZ_KEY_IF;
}

static bool add_alongside(schema_set *set)
{
    for (apr_size_t i = 0; i < set->count; i++) {
        const sz_schema *schema = set->items[i];

        for (apr_uint32_t j = 0; j < schema->edge_count; j++) {
            if (is_alongside(&schema->edges[j])
                && follow(set, &schema->edges[j])) {
                return true;
            }
        }
    }
    return false;
}

static bool add_member(schema_set *set, const sz_schema *object, sz_str name)
{
    for (apr_uint32_t i = 0; i < object->edge_count; i++) {
        const sz_edge *edge = &object->edges[i];

        if (edge->keyword == SZ_KEY_PROPERTIES
            && sz_str_equals(sz_text_str(edge->name), name)) {
            return follow(set, edge);
        }
        /* Any pattern is taken to match. */
        if ((edge->keyword == SZ_KEY_PATTERN_PROPERTIES
             || edge->keyword == SZ_KEY_ADDITIONAL_PROPERTIES)
            && follow(set, edge)) {
            return true;
        }
    }
    return false;
}

bool sz_schema_is_secret_at(const sz_schema *schema, const sz_str *names,
                            apr_size_t count)
{
    if (!schema->reaches_secret) {
        return false;
    }
    schema_set outer = {.items = {schema}, .count = 1};

    for (apr_size_t depth = 0; depth < count && outer.count; depth++) {
        schema_set inner = {0};

        if (add_alongside(&outer)) {
            return true;
        }
        for (apr_size_t i = 0; i < outer.count; i++) {
            if (add_member(&inner, outer.items[i], names[depth])) {
                return true;
            }
        }
        outer = inner;
    }
    return add_alongside(&outer);
}
