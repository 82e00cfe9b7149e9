#include "describe/returns.h"

#include "base/ascii.h"
#include "base/json_write.h"

/* Lists and choices may hold each other without end. */
#define MOST_VISITS 64

/* A larger object beside the subject shows only its short names, which are
 * those that identify it: id, name, login. */
#define MOST_SIDE_FIELDS 8
#define LONGEST_SHORT_NAME 5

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
    bool is_subject; /* the result itself, or what a wrapper holds */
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

/* An object that is an id unless the caller expands it is left as a name. */
static node make_node(const sz_text *name, const sz_schema *schema,
                      apr_size_t room, apr_pool_t *pool)
{
    bool may_be_id = name && schema->types & SZ_JSON_STRING;
    int limit = may_be_id ? 0 : (int)(room / strlen("a {}")) + 1;

    return (node){.name = name, .shape = sz_shape_of(schema, limit, pool)};
}

typedef struct {
    apr_array_header_t *nodes; /* level by level */
    apr_size_t whole_room;
    apr_size_t room;
} outline;

/* The subject is opened as far as there is room, and anything else only if all
 * that it shows fits. */
static void open_node(outline *to, int index)
{
    const node parent = *node_at(to->nodes, index);
    int count = parent.shape.fields->nelts;
    int first_child = to->nodes->nelts;
    bool is_abridged = !parent.is_subject && count > MOST_SIDE_FIELDS;
    apr_size_t room = to->room;

    for (int i = 0; i < count; i++) {
        const sz_edge *field = field_at(&parent, i);
        apr_size_t len = field->name->len + strlen(" {}");

        if (is_abridged && field->name->len > LONGEST_SHORT_NAME) {
            continue;
        }
        if (len > room && !parent.is_subject) {
            to->nodes->nelts = first_child;
            return;
        }
        if (len > room) {
            break;
        }
        node child = make_node(field->name, field->schema, to->whole_room,
                               to->nodes->pool);

        child.is_subject = index == 0 && count <= SZ_MOST_WRAPPER_FIELDS;
        APR_ARRAY_PUSH(to->nodes, node) = child;
        room -= len;
    }
    to->room = room;
    node_at(to->nodes, index)->first_child = first_child;
    node_at(to->nodes, index)->child_count = to->nodes->nelts - first_child;
}

static apr_array_header_t *choose_nodes(const sz_schema *schema,
                                        apr_size_t room, bool is_deep,
                                        apr_pool_t *pool)
{
    outline chosen = {apr_array_make(pool, 64, sizeof(node)), room, room};

    APR_ARRAY_PUSH(chosen.nodes, node) = make_node(NULL, schema, room, pool);
    node_at(chosen.nodes, 0)->is_subject = true;
    for (int i = 0; i < chosen.nodes->nelts; i++) {
        node *next = node_at(chosen.nodes, i);

        if (!next->shape.fields->nelts || !(next->is_subject || is_deep)) {
            continue;
        }
        next->like = find_like(chosen.nodes, i);
        if (!next->like) {
            open_node(&chosen, i);
        }
    }
    return chosen.nodes;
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
