#include "schema/convert.h"

#include <stdlib.h>

#include "base/json_put.h"
#include "schema/constraints.h"
#include "schema/converter.h"
#include "schema/ecma_regex.h"
#include "schema/example.h"
#include "schema/flatten.h"

#define SCHEMAS (SZ_JSON_OBJECT | SZ_JSON_BOOLEAN)

typedef struct {
    sz_node *node;
    int rank;
} property;

static sz_converter *make_converter(sz_document *document)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    sz_converter *converter = apr_palloc(pool, sizeof(*converter));
    const sz_schema anything = {.types = SZ_JSON_ANY};
    const sz_schema null = {.stated_types = SZ_JSON_NULL,
                            .types = SZ_JSON_NULL};

    *converter = (sz_converter){
        .document = document,
        .texts = document->loader->texts,
        .jobs = apr_array_make(pool, 4, sizeof(sz_job)),
        .combinations = apr_hash_make(pool),
        .flattened = apr_hash_make(pool),
        .hierarchy = sz_hierarchy_make(document),
        .anything = sz_schema_make(&anything, NULL, document->loader->pool),
        .null = sz_schema_make(&null, NULL, document->loader->pool),
        .edges = apr_array_make(pool, 4, sizeof(sz_edge)),
        .branches = apr_array_make(pool, 0, sizeof(sz_edge)),
        .properties = apr_array_make(pool, 4, sizeof(property)),
        .nodes = apr_array_make(pool, 4, sizeof(sz_node *)),
        .staging = sz_buf_make(pool, 0)};
    sz_parts_init(&converter->parts, document);
    sz_parts_init(&converter->linked_parts, document);
    return converter;
}

sz_converter *sz_converter_of(sz_document *document)
{
    if (!document->converter) {
        document->converter = make_converter(document);
    }
    return document->converter;
}

static void add_edge(sz_converter *converter, sz_edge edge)
{
    APR_ARRAY_PUSH(converter->edges, sz_edge) = edge;
}

/* Properties. */

static int by_name_then_rank(const void *a, const void *b)
{
    const property *first = a;
    const property *second = b;
    int order = sz_key_compare(first->node->key, second->node->key);

    return order ? order : first->rank - second->rank;
}

static void collect_properties(sz_converter *converter)
{
    apr_array_header_t *all = converter->properties;
    bool needs_sorting = false;

    apr_array_clear(all);
    for (int i = 0; i < converter->parts.list->nelts; i++) {
        sz_nodes members = sz_node_members(
            sz_parts_value(&converter->parts, i, SZ_KEY_PROPERTIES));

        needs_sorting |= all->nelts && members.count;
        for (apr_size_t j = 0; j < members.count; j++) {
            APR_ARRAY_PUSH(all, property) = (property){&members.items[j], i};
        }
    }
    if (needs_sorting) {
        qsort(all->elts, (apr_size_t)all->nelts, sizeof(property),
              by_name_then_rank);
    }
}

/* A property that does not travel in this direction gets the mark. */
static void add_properties(sz_converter *converter, apr_uint32_t left_out)
{
    const apr_array_header_t *all = converter->properties;
    apr_array_header_t *group = converter->nodes;

    collect_properties(converter);
    for (int i = 0; i < all->nelts;) {
        sz_str key = APR_ARRAY_IDX(all, i, property).node->key;
        sz_text *name = sz_texts_add(converter->texts, key);

        apr_array_clear(group);
        for (; i < all->nelts
               && sz_str_equals(APR_ARRAY_IDX(all, i, property).node->key, key);
             i++) {
            APR_ARRAY_PUSH(group, sz_node *) =
                APR_ARRAY_IDX(all, i, property).node;
        }
        sz_node *const *nodes = (sz_node *const *)group->elts;
        sz_parts_gather(&converter->linked_parts, nodes, group->nelts);
        if (sz_parts_say(&converter->linked_parts,
                         converter->direction == SZ_FOR_REQUEST
                             ? SZ_KEY_READ_ONLY
                             : SZ_KEY_WRITE_ONLY)) {
            name->mark = left_out;
            continue;
        }
        sz_edge edge = sz_link_gathered(converter, nodes, group->nelts);
        edge.keyword = SZ_KEY_PROPERTIES;
        edge.name = name;
        add_edge(converter, edge);
    }
}

static void add_required(sz_converter *converter, apr_uint32_t left_out)
{
    apr_uint32_t required = sz_texts_new_mark(converter->texts);
    int property_count = converter->edges->nelts;

    for (int i = converter->parts.list->nelts; i--;) {
        sz_nodes names = sz_node_items(
            sz_parts_value(&converter->parts, i, SZ_KEY_REQUIRED));

        for (apr_size_t j = 0; j < names.count; j++) {
            sz_text *name =
                sz_texts_add(converter->texts, sz_node_str(&names.items[j]));

            if (name->len && name->mark != left_out && name->mark != required) {
                name->mark = required;
                add_edge(converter,
                         (sz_edge){.name = name, .keyword = SZ_KEY_REQUIRED});
            }
        }
    }
    for (int i = 0; i < property_count; i++) {
        sz_edge *edge = &APR_ARRAY_IDX(converter->edges, i, sz_edge);

        edge->is_required = edge->name->mark == required;
    }
}

/* Returns false when a pattern had to be left out. */
static bool add_map(sz_converter *converter, sz_keyword keyword)
{
    sz_nodes members = sz_node_members(
        sz_parts_first(&converter->parts, keyword, SZ_JSON_OBJECT));
    bool is_whole = true;

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *member = &members.items[i];
        sz_str name = member->key;

        if (keyword == SZ_KEY_PATTERN_PROPERTIES) {
            converter->staging->len = 0;
            if (!sz_ecma_regex_translate(converter->staging, name)) {
                is_whole = false;
                continue;
            }
            name = sz_buf_str(converter->staging);
        }
        sz_edge edge = sz_link_to(converter, keyword, &member, 1);
        edge.name = sz_texts_add(converter->texts, name);
        add_edge(converter, edge);
    }
    return is_whole;
}

/* Other schemas within a schema. */

static void add_first(sz_converter *converter, sz_keyword keyword,
                      unsigned types)
{
    sz_node *node = sz_parts_first(&converter->parts, keyword, types);

    if (node) {
        add_edge(converter, sz_link_to(converter, keyword, &node, 1));
    }
}

/* A schema of nothing but this enum. It is made once, so that a cycle ends. */
static sz_node *schema_of_enum(sz_node *list)
{
    if (!list->memo) {
        sz_buf *json = sz_buf_make(list->tree->pool, list->json.text.len + 16);

        sz_put_object(json, NULL);
        sz_put_raw(json, "enum", list->json.text);
        sz_end_object(json);
        list->memo = sz_node_make(list, sz_buf_str(json));
    }
    return list->memo;
}

static void add_items(sz_converter *converter, const sz_schema *schema)
{
    const sz_parts *parts = &converter->parts;
    sz_node *tuple = sz_parts_first(parts, SZ_KEY_PREFIX_ITEMS, SZ_JSON_ARRAY);
    apr_array_header_t *nodes = converter->nodes;
    sz_nodes prefix = sz_node_items(
        tuple ? tuple : sz_parts_first(parts, SZ_KEY_ITEMS, SZ_JSON_ARRAY));

    for (apr_size_t i = 0; i < prefix.count; i++) {
        sz_node *item = &prefix.items[i];

        add_edge(converter,
                 sz_link_to(converter, SZ_KEY_PREFIX_ITEMS, &item, 1));
    }
    apr_array_clear(nodes);
    for (int i = 0; i < parts->list->nelts; i++) {
        if (sz_node_is(sz_parts_value(parts, i, SZ_KEY_ITEMS), SCHEMAS)) {
            APR_ARRAY_PUSH(nodes, sz_node *) =
                sz_parts_value(parts, i, SZ_KEY_ITEMS);
        }
    }
    sz_node *values = sz_constraints_enum_of_items(schema, parts);
    if (values) {
        APR_ARRAY_PUSH(nodes, sz_node *) = schema_of_enum(values);
    }
    if (nodes->nelts) {
        add_edge(converter, sz_link_to(converter, SZ_KEY_ITEMS,
                                       (sz_node **)nodes->elts, nodes->nelts));
    }
    else if (schema->stated_types & SZ_JSON_ARRAY) {
        /* Some clients refuse an array without items. */
        add_edge(converter, (sz_edge){.schema = converter->anything,
                                      .keyword = SZ_KEY_ITEMS});
    }
}

/* A base that lists its subtypes offers no choice to one of those subtypes. */
static bool lists_a_part(sz_converter *converter, sz_node *list)
{
    sz_nodes branches = sz_node_items(list);

    for (apr_size_t i = 0; i < branches.count; i++) {
        const char *fault = NULL;
        const sz_node *branch =
            sz_document_follow(converter->document, &branches.items[i], &fault);

        if (branch && branch->mark == converter->parts.mark) {
            return true;
        }
    }
    return false;
}

/* Call this before anything else moves the parts' marks. */
static void drop_choices_already_made(sz_converter *converter)
{
    for (int i = 0; i < converter->parts.list->nelts; i++) {
        sz_node **values =
            APR_ARRAY_IDX(converter->parts.list, i, sz_part).values;

        for (int key = SZ_KEY_ONE_OF; key <= SZ_KEY_ANY_OF; key++) {
            if (values[key] && lists_a_part(converter, values[key])) {
                values[key] = NULL;
            }
        }
    }
}

static bool has_branch_for_null(sz_converter *converter, sz_node *list)
{
    sz_nodes branches = sz_node_items(list);
    sz_parts *parts = &converter->linked_parts;

    for (apr_size_t i = 0; i < branches.count; i++) {
        sz_node *branch = &branches.items[i];

        sz_parts_gather(parts, &branch, 1);
        sz_str type =
            sz_node_str(sz_parts_first(parts, SZ_KEY_TYPE, SZ_JSON_STRING));
        if (sz_parts_are_nullable(parts) || !type.len
            || sz_str_is(type, "null")) {
            return true;
        }
    }
    return false;
}

static void add_choice(sz_converter *converter, const sz_job *task,
                       sz_keyword keyword, sz_node *list, bool is_first)
{
    apr_array_header_t *edges =
        is_first ? converter->edges : converter->branches;

    /* oneOf would refuse a null that two branches admit. */
    if (task->is_nullable && has_branch_for_null(converter, list)) {
        keyword = SZ_KEY_ANY_OF;
    }
    apr_array_clear(converter->branches);
    sz_nodes branches = sz_node_items(list);

    for (apr_size_t i = 0; i < branches.count; i++) {
        sz_subtype branch = sz_subtype_of_branch(
            converter->hierarchy, &converter->parts, list, &branches.items[i]);

        APR_ARRAY_PUSH(edges, sz_edge) =
            branch.tag ? sz_link_to_subtype(converter, keyword, branch, NULL)
                       : sz_link_to(converter, keyword, &branch.node, 1);
    }
    if (task->is_nullable) {
        APR_ARRAY_PUSH(edges, sz_edge) = (sz_edge){
            .schema = converter->null, .keyword = (unsigned char)keyword};
    }
    if (!is_first) {
        add_edge(converter,
                 (sz_edge){.schema = sz_schema_make(converter->anything, edges,
                                                    converter->texts->pool),
                           .keyword = SZ_KEY_ALL_OF});
    }
}

/* The first oneOf or anyOf is the schema's own; the rest go under allOf. */
static void add_choices(sz_converter *converter, const sz_job *task)
{
    bool is_first = true;

    for (int i = 0; i < converter->parts.list->nelts; i++) {
        for (sz_keyword key = SZ_KEY_ONE_OF; key <= SZ_KEY_ANY_OF; key++) {
            sz_node *list = sz_parts_value(&converter->parts, i, key);

            if (sz_node_items(list).count) {
                add_choice(converter, task, key, list, is_first);
                is_first = false;
            }
        }
    }
}

static void add_subtypes(sz_converter *converter, const sz_job *task,
                         const sz_lineage *lineage)
{
    if (!lineage->subtypes) {
        return;
    }
    task->schema->tag = sz_texts_add(converter->texts, lineage->property);
    for (int i = 0; i < lineage->subtypes->nelts; i++) {
        add_edge(converter, sz_link_to_subtype(
                                converter, SZ_KEY_ANY_OF,
                                APR_ARRAY_IDX(lineage->subtypes, i, sz_subtype),
                                lineage->base));
    }
    if (task->is_nullable) {
        add_edge(converter, (sz_edge){.schema = converter->null,
                                      .keyword = SZ_KEY_ANY_OF});
    }
}

static void add_condition(sz_converter *converter)
{
    sz_node *condition = sz_parts_first(&converter->parts, SZ_KEY_IF, SCHEMAS);

    for (sz_keyword key = SZ_KEY_IF; condition && key <= SZ_KEY_ELSE; key++) {
        sz_node *node = sz_node_find(condition->parent, sz_keywords[key].name);

        if (node) {
            add_edge(converter, sz_link_to(converter, key, &node, 1));
        }
    }
}

static void add_edges(sz_converter *converter, const sz_job *task,
                      const sz_lineage *lineage)
{
    apr_uint32_t left_out = sz_texts_new_mark(converter->texts);

    apr_array_clear(converter->edges);
    add_properties(converter, left_out);
    sz_example_share_out(converter->document,
                         sz_converter_example(converter, &converter->parts),
                         converter->edges);
    add_required(converter, left_out);
    if (add_map(converter, SZ_KEY_PATTERN_PROPERTIES)) {
        /* Without patterns, a boolean is among the constraints. */
        bool has_patterns =
            sz_parts_first(&converter->parts, SZ_KEY_PATTERN_PROPERTIES,
                           SZ_JSON_OBJECT)
            != NULL;
        const sz_node *others = sz_parts_first(
            &converter->parts, SZ_KEY_ADDITIONAL_PROPERTIES, SCHEMAS);

        if (has_patterns || sz_node_is(others, SZ_JSON_OBJECT)) {
            add_first(converter, SZ_KEY_ADDITIONAL_PROPERTIES, SCHEMAS);
        }
    }
    add_first(converter, SZ_KEY_PROPERTY_NAMES, SZ_JSON_OBJECT);
    add_items(converter, task->schema);
    add_first(converter, SZ_KEY_CONTENT_SCHEMA, SZ_JSON_OBJECT);
    add_choices(converter, task);
    add_subtypes(converter, task, lineage);
    add_first(converter, SZ_KEY_CONTAINS, SZ_JSON_OBJECT);
    add_map(converter, SZ_KEY_DEPENDENT_SCHEMAS);
    add_first(converter, SZ_KEY_NOT, SCHEMAS);
    add_condition(converter);
}

/* Where a base and its subtypes each name some of the properties, neither may
 * forbid the others. */
static void drop_closedness(const sz_parts *parts)
{
    for (int i = 0; i < parts->list->nelts; i++) {
        sz_node **others = &APR_ARRAY_IDX(parts->list, i, sz_part)
                                .values[SZ_KEY_ADDITIONAL_PROPERTIES];

        if (!sz_node_flag(*others, true)) {
            *others = NULL;
        }
    }
}

static sz_lineage gather_for(sz_converter *converter, const sz_job *task)
{
    sz_parts *parts = &converter->parts;

    if (task->count == 1) {
        sz_parts_gather_beyond(parts, task->node, task->base);
    }
    else {
        sz_parts_gather(parts, task->nodes, task->count);
    }
    drop_choices_already_made(converter);

    sz_lineage lineage = sz_lineage_of(converter->hierarchy, parts);
    /* Whoever gave it a tag lists the other subtypes for that property. */
    if (sz_node_find(sz_node_get(task->tag, "properties"), lineage.property)) {
        lineage = (sz_lineage){0};
    }
    sz_parts_add(parts, task->tag);
    sz_parts_add(parts, lineage.tag);
    if (lineage.subtypes || task->base) {
        drop_closedness(parts);
    }
    return lineage;
}

static void run(sz_converter *converter, const sz_job *task)
{
    sz_schema *schema = task->schema;
    const sz_parts *parts = &converter->parts;
    sz_lineage lineage = gather_for(converter, task);

    if (parts->fault) {
        schema->fault = sz_texts_keep(converter->texts, parts->fault);
    }
    schema->is_merged = parts->follows_ref;
    sz_constraints_read(schema, parts, task->is_nullable, converter->staging);
    add_edges(converter, task, &lineage);
    schema->edge_count = (apr_uint32_t)converter->edges->nelts;
    schema->edges = apr_pmemdup(converter->texts->pool, converter->edges->elts,
                                schema->edge_count * sizeof(sz_edge));
}

sz_edge sz_convert(sz_converter *converter, sz_node *node,
                   sz_direction direction, apr_pool_t *scratch_pool)
{
    sz_edge edge = {.schema = converter->anything};

    converter->direction = direction;
    if (node) {
        edge = sz_link_to(converter, SZ_KEY_PROPERTIES, &node, 1);
    }
    while (converter->jobs->nelts && !converter->document->loader->error) {
        sz_job task = *(sz_job *)apr_array_pop(converter->jobs);

        run(converter, &task);
    }
    sz_schema_settle(edge.schema, scratch_pool);
    return edge;
}

sz_edge sz_convert_input(sz_converter *converter, sz_node *node,
                         apr_pool_t *scratch_pool)
{
    sz_edge edge = sz_convert(converter, node, SZ_FOR_REQUEST, scratch_pool);

    if (!edge.schema->tag || edge.schema->fault) {
        return edge;
    }
    sz_schema *flat =
        apr_hash_get(converter->flattened, &edge.schema, sizeof(sz_schema *));
    if (!flat) {
        flat =
            sz_flatten_subtypes(converter->document, edge.schema, scratch_pool);
        apr_hash_set(converter->flattened,
                     apr_pmemdup(converter->jobs->pool, &edge.schema,
                                 sizeof(sz_schema *)),
                     sizeof(sz_schema *), flat);
    }
    edge.schema = flat;
    edge.is_ref = false;
    return edge;
}
