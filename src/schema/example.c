#include "schema/example.h"

#include "base/ascii.h"

/* Longer ones cost an agent more than they tell it. */
#define LONGEST_EXAMPLE 2048
#define LONGEST_SHOWN_STRING 200

/* Layout can make the text of a value this many times as long. */
#define MOST_PADDING 16

#define ANY_BUT_NULL (SZ_JSON_ANY & ~SZ_JSON_NULL)

/* An Example Object. One that cannot be read is not worth a warning. */
static sz_node *value_of(sz_document *document, sz_node *object)
{
    const char *fault = NULL;

    object = sz_document_follow(document, object, &fault);
    sz_node *value = sz_node_get(object, "dataValue");
    return value ? value : sz_node_get(object, "value");
}

sz_node *sz_example_find(sz_document *document, sz_node *owner)
{
    sz_node *example = sz_node_get(owner, "example");

    if (sz_node_is(example, ANY_BUT_NULL)) {
        return example;
    }
    sz_node *several = sz_node_get(owner, "examples");
    sz_nodes list = sz_node_children(several);

    for (apr_size_t i = 0; i < list.count; i++) {
        example = sz_node_is(several, SZ_JSON_OBJECT)
                      ? value_of(document, &list.items[i])
                      : &list.items[i];
        if (sz_node_is(example, ANY_BUT_NULL)) {
            return example;
        }
    }
    return sz_node_get(owner, "x-example");
}

const sz_text *sz_example_keep(sz_document *document, sz_node *example)
{
    if (!sz_node_is(example, ANY_BUT_NULL)
        || example->json.text.len / MOST_PADDING > LONGEST_EXAMPLE) {
        return NULL;
    }
    sz_buf *json = document->staging;

    json->len = 0;
    sz_node_write(json, example);
    return json->len <= LONGEST_EXAMPLE
               ? sz_texts_add(document->loader->texts, sz_buf_str(json))
               : NULL;
}

void sz_example_share_out(sz_document *document, sz_node *example,
                          apr_array_header_t *edges)
{
    for (int i = 0; example && i < edges->nelts; i++) {
        sz_edge *edge = &APR_ARRAY_IDX(edges, i, sz_edge);

        if (edge->keyword == SZ_KEY_PROPERTIES && !edge->example) {
            edge->example = sz_example_keep(
                document, sz_node_find(example, sz_text_str(edge->name)));
        }
    }
}

void sz_example_attach(sz_document *document, sz_edge *edge, sz_node *owner,
                       apr_pool_t *scratch_pool)
{
    sz_node *example = sz_example_find(document, owner);
    const sz_text *kept = sz_example_keep(document, example);
    const sz_schema *schema = edge->schema;

    if (kept) {
        edge->example = kept;
    }
    if (!sz_node_is(example, SZ_JSON_OBJECT) || schema->fault) {
        return;
    }
    apr_array_header_t *edges = sz_schema_copy_edges(schema, scratch_pool);
    bool has_gained = false;

    sz_document_spend(document, schema->edge_count);
    sz_example_share_out(document, example, edges);
    for (int i = 0; i < edges->nelts; i++) {
        has_gained |=
            !schema->edges[i].example
            && sz_example_worth_showing(&APR_ARRAY_IDX(edges, i, sz_edge));
    }
    /* Others use the schema too, so this use gets a copy. */
    if (has_gained) {
        edge->schema = sz_schema_make(schema, edges, document->loader->pool);
        edge->is_ref = false;
        sz_schema_settle(edge->schema, scratch_pool);
    }
}

/* Whether it says more of a value than its type. */
static bool tells_form(const sz_schema *schema)
{
    static const char *const telling[] = {"enum", "const", "format", "pattern",
                                          "default"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(telling); i++) {
        if (sz_schema_constraint(schema, telling[i]).type & ANY_BUT_NULL) {
            return true;
        }
    }
    return schema->is_binary
           || !(schema->types & (SZ_JSON_STRING | SZ_JSON_CONTAINER))
           || sz_schema_edges(schema, SZ_KEY_PROPERTIES).count;
}

static bool branch_tells_form(const sz_schema *schema)
{
    sz_edges branches = sz_schema_alternatives(schema);

    for (apr_size_t i = 0; i < branches.count; i++) {
        const sz_schema *branch = branches.items[i].schema;

        if (branch->types != SZ_JSON_NULL && tells_form(branch)) {
            return true;
        }
    }
    return false;
}

/* Generators put in "string" for want of one. */
static bool is_telling_string(const sz_edge *edge)
{
    sz_str inside = {edge->example->bytes + 1, edge->example->len - 2};

    return inside.len && inside.len <= LONGEST_SHOWN_STRING
           && !sz_str_is(inside, "string") && !sz_str_is(inside, "<string>")
           && !(edge->description
                && sz_ascii_contains(sz_text_str(edge->description), inside));
}

const sz_text *sz_example_worth_showing(const sz_edge *edge)
{
    if (!edge->example || edge->is_secret) {
        return NULL;
    }
    const sz_schema *schema = edge->schema;
    sz_json value = sz_json_trusted(sz_text_str(edge->example));
    sz_edges items = sz_schema_edges(schema, SZ_KEY_ITEMS);

    if (!(value.type & schema->types) || tells_form(schema)
        || branch_tells_form(schema)) {
        return NULL;
    }
    if (value.type == SZ_JSON_STRING) {
        return is_telling_string(edge) ? edge->example : NULL;
    }
    if (items.count
        && (items.items->example || tells_form(items.items->schema)
            || branch_tells_form(items.items->schema))) {
        return NULL;
    }
    return sz_str_is(value.text, "{}") || sz_str_is(value.text, "[]")
               ? NULL
               : edge->example;
}
