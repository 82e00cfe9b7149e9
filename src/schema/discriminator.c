#include "schema/discriminator.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/list.h"

#define DISCRIMINATORS (SZ_JSON_OBJECT | SZ_JSON_STRING)

/* What is known of a schema that has a name, or that a mapping leads to. */
typedef struct {
    sz_str name;
    apr_array_header_t *children; /* of sz_node *: those that extend it */
    apr_array_header_t *entries;  /* of sz_node *: mappings to it */
    const sz_lineage *lineage;    /* once it has been a base */
    apr_uint32_t mark;
} relative;

struct sz_hierarchy {
    sz_document *document;
    apr_pool_t *pool;
    apr_hash_t *relatives; /* sz_node * -> relative */
    apr_hash_t *read;      /* the maps of schemas and the mappings so far */
    apr_hash_t *tags;      /* JSON -> sz_node */
    sz_parts parts;
};

/* One discriminator in use. */
typedef struct {
    sz_hierarchy *hierarchy;
    sz_node *discriminator;
    sz_str property;
    bool has_mapping;
    apr_pool_t *pool;
} reading;

sz_hierarchy *sz_hierarchy_make(sz_document *document)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    sz_hierarchy *hierarchy = apr_palloc(pool, sizeof(*hierarchy));

    *hierarchy = (sz_hierarchy){.document = document,
                                .pool = pool,
                                .relatives = apr_hash_make(pool),
                                .read = apr_hash_make(pool),
                                .tags = apr_hash_make(pool)};
    sz_parts_init(&hierarchy->parts, document);
    return hierarchy;
}

/* The hierarchy. */

static relative *relative_of(sz_hierarchy *hierarchy, const sz_node *node)
{
    relative *known =
        apr_hash_get(hierarchy->relatives, &node, sizeof(sz_node *));

    if (!known) {
        known = apr_pcalloc(hierarchy->pool, sizeof(*known));
        apr_hash_set(hierarchy->relatives,
                     apr_pmemdup(hierarchy->pool, &node, sizeof(sz_node *)),
                     sizeof(sz_node *), known);
    }
    return known;
}

static bool is_new(sz_hierarchy *hierarchy, const sz_node *map)
{
    if (!map || apr_hash_get(hierarchy->read, &map, sizeof(sz_node *))) {
        return false;
    }
    apr_hash_set(hierarchy->read,
                 apr_pmemdup(hierarchy->pool, &map, sizeof(sz_node *)),
                 sizeof(sz_node *), "");
    return true;
}

static sz_node *target_of(sz_hierarchy *hierarchy, sz_node *ref)
{
    const char *fault; /* reported where the schema is used */

    return sz_node_is(ref, SZ_JSON_STRING)
               ? sz_document_resolve(hierarchy->document, ref, &fault)
               : NULL;
}

/* Past references that add nothing to what they lead to. */
static sz_node *identity_of(sz_hierarchy *hierarchy, sz_node *node)
{
    for (int links = 0; links < SZ_LONGEST_CHAIN; links++) {
        sz_node *target = target_of(hierarchy, sz_node_get(node, "$ref"));

        if (!target || sz_node_get(node, "properties")) {
            break;
        }
        node = target;
    }
    return node;
}

static void note_parent(sz_hierarchy *hierarchy, sz_node *child, sz_node *link)
{
    sz_node *parent = target_of(hierarchy, sz_node_get(link, "$ref"));

    if (parent) {
        sz_list_add(
            &relative_of(hierarchy, identity_of(hierarchy, parent))->children,
            child, hierarchy->pool);
    }
}

static sz_node *named_schemas(sz_hierarchy *hierarchy, sz_node *root)
{
    sz_node *components =
        identity_of(hierarchy, sz_node_get(root, "components"));

    return identity_of(hierarchy, components
                                      ? sz_node_get(components, "schemas")
                                      : sz_node_get(root, "definitions"));
}

static void read_named_schemas(sz_hierarchy *hierarchy, sz_node *root)
{
    sz_node *map = named_schemas(hierarchy, root);
    sz_nodes schemas = sz_node_members(is_new(hierarchy, map) ? map : NULL);

    for (apr_size_t i = 0; i < schemas.count; i++) {
        sz_node *node = identity_of(hierarchy, &schemas.items[i]);
        relative *own = relative_of(hierarchy, node);
        sz_nodes links = sz_node_items(sz_node_get(node, "allOf"));

        if (!own->name.len || node == &schemas.items[i]) {
            own->name = schemas.items[i].key;
        }
        note_parent(hierarchy, node, node);
        for (apr_size_t j = 0; j < links.count; j++) {
            note_parent(hierarchy, node, &links.items[j]);
        }
    }
}

/* Its value is the name of a schema, or a reference. */
static sz_node *mapped_by(sz_hierarchy *hierarchy, sz_node *entry)
{
    sz_node *named =
        sz_node_find(named_schemas(hierarchy, hierarchy->document->root),
                     sz_node_str(entry));

    return identity_of(hierarchy, named ? named : target_of(hierarchy, entry));
}

static void read_mapping(sz_hierarchy *hierarchy, sz_node *discriminator)
{
    sz_node *mapping = sz_node_get(discriminator, "mapping");
    sz_nodes entries =
        sz_node_members(is_new(hierarchy, mapping) ? mapping : NULL);

    for (apr_size_t i = 0; i < entries.count; i++) {
        sz_node *target = mapped_by(hierarchy, &entries.items[i]);

        if (target) {
            sz_list_add(&relative_of(hierarchy, target)->entries,
                        &entries.items[i], hierarchy->pool);
        }
        else {
            sz_loader_warn(
                hierarchy->document->loader,
                "%s: this subtype is not described: it leads nowhere",
                sz_node_location(&entries.items[i]));
        }
    }
}

/* Swagger 2.0 has the bare name. */
static sz_str property_of(sz_node *discriminator)
{
    sz_node *name = sz_node_get(discriminator, "propertyName");

    return sz_node_str(name ? name : discriminator);
}

/* Returns false when the parts have no discriminator. */
static bool start_reading(reading *in, sz_hierarchy *hierarchy,
                          const sz_parts *parts)
{
    sz_node *first =
        sz_parts_first(parts, SZ_KEY_DISCRIMINATOR, DISCRIMINATORS);

    *in = (reading){hierarchy, first, property_of(first), false, NULL};
    if (!in->property.len) {
        return false;
    }
    read_named_schemas(hierarchy, hierarchy->document->root);
    read_named_schemas(hierarchy, first->tree->root);
    for (int i = 0; i < parts->list->nelts; i++) {
        sz_node *discriminator = sz_parts_value(parts, i, SZ_KEY_DISCRIMINATOR);

        if (sz_str_equals(property_of(discriminator), in->property)) {
            read_mapping(hierarchy, discriminator);
            in->has_mapping |= sz_node_get(discriminator, "mapping") != NULL;
        }
    }
    apr_pool_create(&in->pool, hierarchy->pool);
    return true;
}

/* The values of a tag, as a run of JSON items. */

/* What a schema says of the tag property. */
typedef struct {
    const sz_node *type;
    sz_nodes allowed;
} declaration;

static declaration declaration_in(const reading *in, sz_node *node)
{
    sz_parts *parts = &in->hierarchy->parts;
    apr_array_header_t *nodes = apr_array_make(in->pool, 2, sizeof(sz_node *));

    sz_parts_gather(parts, &node, 1);
    for (int i = 0; i < parts->list->nelts; i++) {
        APR_ARRAY_PUSH(nodes, sz_node *) = sz_node_find(
            sz_parts_value(parts, i, SZ_KEY_PROPERTIES), in->property);
    }
    sz_parts_gather(parts, (sz_node **)nodes->elts, nodes->nelts);

    sz_node *constant = sz_parts_first(parts, SZ_KEY_CONST, SZ_JSON_ANY);
    return (declaration){sz_parts_first(parts, SZ_KEY_TYPE, SZ_JSON_STRING),
                         constant ? (sz_nodes){constant, 1}
                                  : sz_node_items(sz_parts_first(
                                      parts, SZ_KEY_ENUM, SZ_JSON_ARRAY))};
}

/* Those of the mappings among `parts`, else of the extensions that Swagger 2.0
 * documents use. Returns whether there are any. */
static bool put_stated_values(sz_buf *out, const reading *in,
                              const sz_parts *parts, sz_node *node)
{
    const apr_array_header_t *entries =
        relative_of(in->hierarchy, node)->entries;
    const sz_node *own = sz_node_get(node, "x-ms-discriminator-value");

    sz_document_spend(parts->document, (apr_size_t)sz_list_count(entries) / 8);
    for (int i = 0; i < sz_list_count(entries); i++) {
        const sz_node *entry = APR_ARRAY_IDX(entries, i, sz_node *);

        for (int j = 0; j < parts->list->nelts; j++) {
            if (entry->parent->parent
                    == sz_parts_value(parts, j, SZ_KEY_DISCRIMINATOR)
                && sz_str_equals(property_of(entry->parent->parent),
                                 in->property)) {
                sz_put_str(out, NULL, entry->key);
            }
        }
    }
    own = own ? own : sz_node_get(node, "x-discriminator-value");
    if (!out->len && sz_node_str(own).len) {
        sz_put_str(out, NULL, sz_node_str(own));
    }
    return out->len > 0;
}

/* The schema's name, as far as its own enum lets it be. */
static void put_implied_values(sz_buf *out, const reading *in, sz_node *node)
{
    const char *name =
        sz_str_dup(in->pool, relative_of(in->hierarchy, node)->name);
    sz_nodes allowed = declaration_in(in, node).allowed;

    if (!allowed.count && *name) {
        sz_put_text(out, NULL, name);
    }
    for (apr_size_t i = 0; i < allowed.count; i++) {
        if (sz_ascii_is(sz_node_str(&allowed.items[i]), name)) {
            allowed = (sz_nodes){&allowed.items[i], 1};
        }
    }
    for (apr_size_t i = 0; i < allowed.count; i++) {
        sz_put_raw(out, NULL, allowed.items[i].json.text);
    }
}

/* Equal tags are one node, so that a cycle of schemas ends. */
static sz_node *tag_of(const reading *in, const sz_node *type,
                       const sz_buf *values)
{
    sz_hierarchy *hierarchy = in->hierarchy;
    sz_buf *json = sz_buf_make(in->pool, values->len + 128);

    if (!values->len) {
        return NULL;
    }
    sz_put_object(json, NULL);
    sz_put_object(json, "properties");
    sz_put_name(json, in->property);
    sz_put_object(json, NULL);
    sz_put_raw(json, "type", type ? type->json.text : (sz_str){0});
    sz_put_array(json, "enum");
    sz_put_raw(json, NULL, sz_buf_str(values));
    sz_end_array(json);
    sz_put_raw(json, "x-ms-enum", sz_str_of("{\"modelAsString\":true}"));
    sz_end_object(json);
    sz_end_object(json);
    sz_end_object(json);

    sz_node *tag =
        apr_hash_get(hierarchy->tags, json->data, (apr_ssize_t)json->len);
    if (!tag) {
        tag = sz_node_make(in->discriminator, sz_buf_str(json));
        apr_hash_set(hierarchy->tags, tag->json.text.ptr,
                     (apr_ssize_t)json->len, tag);
    }
    return tag;
}

/* With oneOf or anyOf. */

sz_subtype sz_subtype_of_branch(sz_hierarchy *hierarchy, const sz_parts *parts,
                                const sz_node *list, sz_node *branch)
{
    reading in;

    if (!start_reading(&in, hierarchy, parts)) {
        return (sz_subtype){branch, NULL};
    }
    sz_node *node = identity_of(hierarchy, branch);
    sz_buf *values = sz_buf_make(in.pool, 0);

    /* An inherited discriminator is about other schemas than these, and the
     * name of a choice is no value. */
    if (!put_stated_values(values, &in, parts, node)
        && list->parent == in.discriminator->parent
        && !sz_node_get(node, "oneOf") && !sz_node_get(node, "anyOf")) {
        put_implied_values(values, &in, node);
    }
    sz_node *tag = tag_of(&in, declaration_in(&in, node).type, values);

    apr_pool_destroy(in.pool);
    return (sz_subtype){tag ? node : branch, tag};
}

/* With allOf. */

/* The most specific part that has a place in the hierarchy. */
static sz_node *base_among(const reading *in, const sz_parts *parts)
{
    const sz_part *list = (const sz_part *)parts->list->elts;
    int holder = 0;

    while (list[holder].node != in->discriminator->parent) {
        holder++;
    }
    for (int i = 0; i < holder; i++) {
        const relative *known = relative_of(in->hierarchy, list[i].node);

        if (list[i].end > holder && (known->name.len || known->entries)) {
            return list[i].node;
        }
    }
    return list[holder].node;
}

static void add_once(const reading *in, apr_array_header_t *nodes,
                     sz_node *node, apr_uint32_t mark)
{
    relative *known = relative_of(in->hierarchy, node);

    sz_document_spend(in->hierarchy->document, 1);
    if (node && known->mark != mark) {
        known->mark = mark;
        APR_ARRAY_PUSH(nodes, sz_node *) = node;
    }
}

/* `base`, then all that extend it or that its mapping names. */
static apr_array_header_t *family_of(const reading *in, sz_node *base,
                                     bool is_mapped)
{
    apr_array_header_t *nodes = apr_array_make(in->pool, 8, sizeof(sz_node *));
    apr_uint32_t mark =
        sz_texts_new_mark(in->hierarchy->document->loader->texts);
    sz_nodes entries = sz_node_members(
        sz_node_get(sz_node_get(base, "discriminator"), "mapping"));

    add_once(in, nodes, base, mark);
    /* Generators copy the mapping to each subtype, where it names siblings. */
    for (apr_size_t i = 0; i < entries.count && !is_mapped; i++) {
        add_once(in, nodes, mapped_by(in->hierarchy, &entries.items[i]), mark);
    }
    for (int i = 0; i < nodes->nelts; i++) {
        sz_node *node = APR_ARRAY_IDX(nodes, i, sz_node *);
        sz_str property = property_of(sz_node_get(node, "discriminator"));
        const apr_array_header_t *children =
            relative_of(in->hierarchy, node)->children;

        /* One with another tag tells its own subtypes apart. */
        if (property.len && !sz_str_equals(property, in->property)) {
            continue;
        }
        for (int j = 0; j < sz_list_count(children); j++) {
            add_once(in, nodes, APR_ARRAY_IDX(children, j, sz_node *), mark);
        }
    }
    return nodes;
}

/* Those of `allowed` that are not among the `taken` ones. */
static void put_left_over(sz_buf *out, sz_nodes allowed, const sz_buf *taken)
{
    apr_pool_t *pool = out->pool;
    apr_hash_t *names = apr_hash_make(pool);
    const char *list =
        apr_pstrcat(pool, "[", sz_str_dup(pool, sz_buf_str(taken)), "]", NULL);
    sz_json_iter values = sz_json_children(sz_json_trusted(sz_str_of(list)));

    for (sz_json value; sz_json_next(&values, NULL, &value);) {
        sz_str name = sz_json_text(pool, value);

        apr_hash_set(names, sz_str_dup(pool, name), APR_HASH_KEY_STRING, "");
    }
    for (apr_size_t i = 0; i < allowed.count; i++) {
        if (!apr_hash_get(names, sz_node_text(&allowed.items[i]),
                          APR_HASH_KEY_STRING)) {
            sz_put_raw(out, NULL, allowed.items[i].json.text);
        }
    }
}

/* Adds their values to `all`. */
static apr_array_header_t *subtypes_of(const reading *in, const sz_parts *parts,
                                       const apr_array_header_t *family,
                                       const sz_node *type, sz_buf *all)
{
    apr_array_header_t *subtypes =
        apr_array_make(in->hierarchy->pool, family->nelts, sizeof(sz_subtype));
    sz_buf *values = sz_buf_make(in->pool, 0);

    for (int i = 1; i < family->nelts && !parts->document->loader->error; i++) {
        sz_node *node = APR_ARRAY_IDX(family, i, sz_node *);

        values->len = 0;
        if (!put_stated_values(values, in, parts, node)) {
            put_implied_values(values, in, node);
        }
        sz_put_raw(all, NULL, sz_buf_str(values));
        APR_ARRAY_PUSH(subtypes, sz_subtype) =
            (sz_subtype){node, tag_of(in, type, values)};
    }
    return subtypes;
}

static sz_lineage read_lineage(const reading *in, const sz_parts *parts,
                               sz_node *base)
{
    bool is_top = base == in->discriminator->parent;
    declaration declared = declaration_in(in, base);
    sz_buf *own = sz_buf_make(in->pool, 0);
    sz_buf *all = sz_buf_make(in->pool, 0);
    bool is_mapped = put_stated_values(own, in, parts, base);

    /* What a mapping leaves out is more often a mere reuse than a subtype. */
    if (!is_top && !is_mapped && in->has_mapping) {
        return (sz_lineage){0};
    }
    apr_array_header_t *subtypes = subtypes_of(
        in, parts, family_of(in, base, is_mapped), declared.type, all);

    if (is_top && !is_mapped && !subtypes->nelts) {
        return (sz_lineage){0};
    }
    if (is_top && !is_mapped && declared.allowed.count) {
        put_left_over(own, declared.allowed, all);
    }
    else if (!is_mapped && !in->has_mapping) {
        put_implied_values(own, in, base);
    }
    if (own->len && subtypes->nelts) {
        APR_ARRAY_PUSH(subtypes, sz_subtype) =
            (sz_subtype){NULL, tag_of(in, declared.type, own)};
    }
    sz_put_raw(all, NULL, sz_buf_str(own));
    return (sz_lineage){.tag = tag_of(in, declared.type, all),
                        .base = base,
                        .property = in->property,
                        .subtypes = subtypes->nelts ? subtypes : NULL};
}

sz_lineage sz_lineage_of(sz_hierarchy *hierarchy, const sz_parts *parts)
{
    reading in;

    if (sz_parts_first(parts, SZ_KEY_ONE_OF, SZ_JSON_ARRAY)
        || sz_parts_first(parts, SZ_KEY_ANY_OF, SZ_JSON_ARRAY)
        || !start_reading(&in, hierarchy, parts)) {
        return (sz_lineage){0};
    }
    sz_node *base = base_among(&in, parts);
    relative *known = relative_of(hierarchy, base);

    if (!known->lineage) {
        sz_lineage lineage = read_lineage(&in, parts, base);

        known->lineage =
            apr_pmemdup(hierarchy->pool, &lineage, sizeof(lineage));
    }
    apr_pool_destroy(in.pool);
    return *known->lineage;
}
