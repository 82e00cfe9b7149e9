#include "schema/flatten.h"

#include "base/ascii.h"
#include "schema/properties.h"

/* Past this the object just stays open for their properties. */
#define MOST_SUBTYPES 64

/* A property that only subtypes have. */
typedef struct {
    apr_array_header_t *forms; /* of sz_edge, with distinct schemas */
    sz_buf *tags;
    bool is_required; /* by all that have it */
} addition;

/* "van", "bus" */
static sz_str tags_of(const sz_schema *subtype, const sz_text *tag)
{
    const sz_edge *property = sz_edges_find(
        sz_schema_edges(subtype, SZ_KEY_PROPERTIES), sz_text_str(tag));

    if (!property) {
        return (sz_str){0};
    }
    sz_str list = sz_schema_constraint(property->schema, "enum").text;

    return list.len ? (sz_str){list.ptr + 1, list.len - 2}
                    : sz_schema_constraint(property->schema, "const").text;
}

static void add_form(addition *to, sz_edge form, sz_str tags)
{
    sz_buf_puts(to->tags, to->tags->len && tags.len ? "," : "");
    sz_buf_add(to->tags, tags);
    to->is_required &= form.is_required;
    for (int i = 0; i < to->forms->nelts; i++) {
        if (APR_ARRAY_IDX(to->forms, i, sz_edge).schema->digest
            == form.schema->digest) {
            return;
        }
    }
    APR_ARRAY_PUSH(to->forms, sz_edge) = form;
}

/* Returns an array of pointers to `addition`. */
static apr_array_header_t *collect(sz_document *document, const sz_schema *base,
                                   sz_edges subtypes, apr_pool_t *pool)
{
    apr_array_header_t *all = apr_array_make(pool, 8, sizeof(addition *));
    apr_hash_t *by_name = apr_hash_make(pool);
    sz_edges own = sz_schema_edges(base, SZ_KEY_PROPERTIES);

    for (apr_size_t i = 0; i < subtypes.count; i++) {
        const sz_schema *subtype = subtypes.items[i].schema;
        sz_edges properties = sz_schema_edges(subtype, SZ_KEY_PROPERTIES);
        sz_str tags = tags_of(subtype, base->tag);

        sz_document_spend(document, properties.count
                                        * (1 + tags.len / SZ_BYTES_PER_STEP));
        for (apr_size_t j = 0; j < properties.count; j++) {
            const sz_text *name = properties.items[j].name;
            addition *known = apr_hash_get(by_name, name->bytes, name->len);

            if (sz_edges_find(own, sz_text_str(name))) {
                continue;
            }
            if (!known) {
                known = apr_palloc(pool, sizeof(*known));
                *known = (addition){apr_array_make(pool, 1, sizeof(sz_edge)),
                                    sz_buf_make(pool, 0), true};
                apr_hash_set(by_name, name->bytes, name->len, known);
                APR_ARRAY_PUSH(all, addition *) = known;
            }
            add_form(known, properties.items[j], tags);
        }
    }
    return all;
}

static sz_edge property_of(sz_loader *loader, const addition *added,
                           const sz_text *tag)
{
    sz_edge edge = APR_ARRAY_IDX(added->forms, 0, sz_edge);

    if (added->forms->nelts > 1) {
        for (int i = 0; i < added->forms->nelts; i++) {
            sz_edge *form = &APR_ARRAY_IDX(added->forms, i, sz_edge);

            form->keyword = SZ_KEY_ANY_OF;
            form->name = NULL;
            edge.is_secret |= form->is_secret;
        }
        edge.schema = sz_schema_make(&(sz_schema){.types = SZ_JSON_ANY},
                                     added->forms, loader->pool);
        edge.description = NULL;
        edge.is_ref = false;
    }
    if (added->tags->len) {
        const char *note = apr_psprintf(
            added->tags->pool, "%s if %s is %s. %s",
            added->is_required ? "Required, and only used," : "Only",
            tag->bytes, sz_buf_cstr(added->tags),
            edge.description ? edge.description->bytes : "");

        edge.description =
            sz_texts_add(loader->texts, sz_str_trim(sz_str_of(note)));
    }
    edge.is_required = false;
    return edge;
}

sz_schema *sz_flatten_subtypes(sz_document *document, const sz_schema *base,
                               apr_pool_t *scratch_pool)
{
    sz_loader *loader = document->loader;
    sz_edges own = sz_schema_edges(base, SZ_KEY_PROPERTIES);
    sz_edges subtypes = sz_schema_alternatives(base);
    apr_array_header_t *edges =
        apr_array_make(scratch_pool, 8, sizeof(sz_edge));
    sz_schema model = *base;

    if (subtypes.count > MOST_SUBTYPES) {
        subtypes.count = 0;
        model.is_open = true;
    }
    for (apr_size_t i = 0; i < subtypes.count; i++) {
        const sz_schema *subtype = subtypes.items[i].schema;

        model.is_open |=
            subtype->is_open || sz_schema_alternatives(subtype).count;
    }
    for (apr_size_t i = 0; i < own.count; i++) {
        APR_ARRAY_PUSH(edges, sz_edge) = own.items[i];
    }
    const apr_array_header_t *added =
        collect(document, base, subtypes, scratch_pool);

    for (int i = 0; i < added->nelts; i++) {
        APR_ARRAY_PUSH(edges, sz_edge) =
            property_of(loader, APR_ARRAY_IDX(added, i, addition *), base->tag);
    }
    sz_edges_sort(edges, edges->nelts);
    for (apr_size_t i = own.count; i < base->edge_count; i++) {
        if (base->edges[i].keyword != SZ_KEY_ANY_OF) {
            APR_ARRAY_PUSH(edges, sz_edge) = base->edges[i];
        }
    }
    sz_schema *flat = sz_schema_make(&model, edges, loader->pool);

    sz_schema_settle(flat, scratch_pool);
    return flat;
}
