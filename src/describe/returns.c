#include "describe/returns.h"

#include "base/ascii.h"
#include "base/json_write.h"

/* Lists and choices may hold each other without end. */
#define MOST_VISITS 64

typedef struct {
    sz_shape shape;
    int limit;
    int visits;
} collector;

/* Unless one of the first `earlier` fields has its name. */
static void add_field(sz_shape *shape, const sz_edge *field, int earlier)
{
    for (int i = 0; i < earlier; i++) {
        /* Equal names are one kept text. */
        if (APR_ARRAY_IDX(shape->fields, i, const sz_edge *)->name
            == field->name) {
            return;
        }
    }
    APR_ARRAY_PUSH(shape->fields, const sz_edge *) = field;
}

static void collect(collector *into, const sz_schema *schema)
{
    sz_edges fields = sz_schema_edges(schema, SZ_KEY_PROPERTIES);
    sz_edges items = sz_schema_edges(schema, SZ_KEY_ITEMS);
    sz_edges branches = sz_schema_alternatives(schema);
    int earlier = into->shape.fields->nelts;

    into->visits++;
    for (apr_size_t i = 0;
         i < fields.count && into->shape.fields->nelts < into->limit; i++) {
        add_field(&into->shape, &fields.items[i], earlier);
    }
    if (items.count && into->visits < MOST_VISITS) {
        collect(into, items.items->schema);
    }
    for (apr_size_t i = 0; i < branches.count && into->visits < MOST_VISITS;
         i++) {
        collect(into, branches.items[i].schema);
    }
}

sz_shape sz_shape_of(const sz_schema *schema, int limit, apr_pool_t *pool)
{
    collector found = {
        .shape = {apr_array_make(pool, 0, sizeof(const sz_edge *)),
                  (schema->types & ~SZ_JSON_NULL) == SZ_JSON_ARRAY},
        .limit = limit};

    collect(&found, schema);
    return found.shape;
}

const sz_schema *sz_schema_without_null(const sz_schema *schema)
{
    sz_edges branches = sz_schema_alternatives(schema);

    for (apr_size_t i = 0; branches.count == 2 && i < 2; i++) {
        if (branches.items[i].schema->types == SZ_JSON_NULL) {
            return branches.items[1 - i].schema;
        }
    }
    return schema;
}

/* The outline. */

typedef struct {
    const sz_text *name; /* NULL for the root */
    sz_shape shape;
    int first_child;
    int child_count;
    const sz_text *like; /* an earlier field of the same shape */
} node;

static node *node_at(const apr_array_header_t *nodes, int index)
{
    return &APR_ARRAY_IDX(nodes, index, node);
}

static const sz_edge *field_at(const node *parent, int index)
{
    return APR_ARRAY_IDX(parent->shape.fields, index, const sz_edge *);
}

static bool has_same_fields(const node *a, const node *b)
{
    int count = a->shape.fields->nelts;
    int same = 0;

    if (count != b->shape.fields->nelts) {
        return false;
    }
    while (same < count && field_at(a, same)->name == field_at(b, same)->name) {
        same++;
    }
    return same == count;
}

static const sz_text *find_like(const apr_array_header_t *nodes, int index)
{
    for (int i = 1; i < index; i++) {
        const node *earlier = node_at(nodes, i);

        if (earlier->child_count
            && has_same_fields(earlier, node_at(nodes, index))) {
            return earlier->name;
        }
    }
    return NULL;
}

/* How many of a node's fields fit in `room`, which they use up. */
static int count_fitting(const node *parent, apr_size_t *room)
{
    int count = 0;

    for (; count < parent->shape.fields->nelts; count++) {
        apr_size_t len = field_at(parent, count)->name->len + strlen(" {}");

        if (len > *room) {
            break;
        }
        *room -= len;
    }
    return count;
}

/* An object that is an id unless the caller expands it is left as a name. */
static node make_node(const sz_text *name, const sz_schema *schema,
                      apr_size_t room, apr_pool_t *pool)
{
    bool may_be_id = name && schema->types & SZ_JSON_STRING;
    int limit = may_be_id ? 0 : (int)(room / strlen("a {}")) + 1;

    return (node){.name = name, .shape = sz_shape_of(schema, limit, pool)};
}

/* Open objects level by level. One is opened in part only while most of the
 * room is left, as for the items of a page. */
static apr_array_header_t *choose_nodes(const sz_schema *schema,
                                        const apr_size_t whole_room,
                                        bool is_deep, apr_pool_t *pool)
{
    apr_array_header_t *nodes = apr_array_make(pool, 64, sizeof(node));
    apr_size_t room = whole_room;

    APR_ARRAY_PUSH(nodes, node) = make_node(NULL, schema, whole_room, pool);
    for (int i = 0; i < nodes->nelts; i++) {
        node *parent = node_at(nodes, i);
        apr_size_t left = room;
        int count = count_fitting(parent, &left);
        bool is_whole = count == parent->shape.fields->nelts;
        bool is_early = room >= whole_room * 3 / 4;

        parent->like = parent->shape.fields->nelts ? find_like(nodes, i) : NULL;
        if (parent->like || !(is_early || (is_deep && is_whole))) {
            continue;
        }
        room = left;
        parent->first_child = nodes->nelts;
        parent->child_count = count;
        for (int j = 0; j < count; j++) {
            const sz_edge *field = field_at(node_at(nodes, i), j);
            node child =
                make_node(field->name, field->schema, whole_room, pool);

            APR_ARRAY_PUSH(nodes, node) = child;
        }
    }
    return nodes;
}

static void write_name(sz_buf *out, const sz_text *name)
{
    if (name->len && sz_ascii_is_made_of(sz_text_str(name), "_-$@:")) {
        sz_buf_add(out, sz_text_str(name));
    }
    else {
        sz_json_write_string(out, sz_text_str(name));
    }
}

static void write_node(sz_buf *out, const apr_array_header_t *nodes,
                       const node *parent)
{
    sz_buf_puts(out, parent->shape.is_list ? "[" : "");
    if (parent->like) {
        sz_buf_putc(out, '=');
        write_name(out, parent->like);
    }
    else if (parent->shape.fields->nelts) {
        bool is_whole = parent->child_count == parent->shape.fields->nelts;

        sz_buf_putc(out, '{');
        for (int i = 0; i < parent->child_count; i++) {
            const node *child = node_at(nodes, parent->first_child + i);

            write_name(out, child->name);
            write_node(out, nodes, child);
            sz_buf_puts(out,
                        is_whole && i + 1 == parent->child_count ? "" : " ");
        }
        sz_buf_puts(out, is_whole ? "}" : "...}");
    }
    sz_buf_puts(out, parent->shape.is_list ? "]" : "");
}

void sz_returns_write(sz_buf *out, const sz_schema *schema, apr_size_t room,
                      bool is_deep, apr_pool_t *scratch_pool)
{
    const apr_array_header_t *nodes =
        choose_nodes(schema, room, is_deep, scratch_pool);

    if (node_at(nodes, 0)->shape.fields->nelts) {
        write_node(out, nodes, node_at(nodes, 0));
    }
    else if (schema->types != SZ_JSON_ANY) {
        sz_json_write_type_names(out, schema->types, "|");
    }
}
