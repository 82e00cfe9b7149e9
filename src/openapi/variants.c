#include "openapi/variants.h"

#include "base/json_put.h"
#include "openapi/extension.h"
#include "openapi/names.h"
#include "openapi/offer.h"
#include "openapi/openapi.h"
#include "schema/properties.h"

#define MEMBER_PREFIX "body."

/* What the variants of one operation share. */
typedef struct {
    const sz_operation *base;
    sz_node *parameter; /* of a family, or NULL */
    apr_hash_t *keys;   /* of the members so far */
    sz_operation *read; /* the base, read when a variant replaces its body */
    apr_pool_t *pool;
} expansion;

static const char *name_in(sz_node *record)
{
    return sz_node_text(sz_node_get(record, "name"));
}

/* Families. */

static sz_node *record_of_key(const expansion *of, const sz_node *key)
{
    sz_buf *json = sz_buf_make(of->pool, 0);

    sz_put_array(json, NULL);
    sz_put_object(json, NULL);
    sz_put_raw(json, "name", of->parameter->json.text);
    sz_put_object(json, "hidden");
    sz_put_text(json, "kind", "constant");
    sz_put_raw(json, "value", key->json.text);
    sz_end_object(json);
    sz_end_object(json);
    sz_end_array(json);
    return sz_node_make(of->parameter, sz_buf_str(json));
}

static void pin_key(const expansion *of, sz_operation *variant, sz_node *member)
{
    const char *parameter = sz_node_text(of->parameter);
    const sz_node *key = sz_node_get(member, "key");
    sz_nodes records = sz_node_items(sz_node_get(member, "arguments"));

    if (!key) {
        sz_operation_fail(variant, "it has no key");
        return;
    }
    if (apr_hash_get(of->keys, sz_node_text(key), APR_HASH_KEY_STRING)) {
        sz_operation_fail(variant, "an earlier member has its key");
    }
    apr_hash_set(of->keys, sz_node_text(key), APR_HASH_KEY_STRING, "");
    for (apr_size_t i = 0; i < records.count; i++) {
        if (strcmp(name_in(&records.items[i]), parameter) == 0) {
            sz_operation_fail(variant,
                              "its arguments name %s, which holds its key",
                              parameter);
        }
    }
    sz_extension_add_records(variant, record_of_key(of, key));
}

/* Bodies. */

static const sz_operation *read_base(expansion *of)
{
    if (!of->read) {
        of->read = apr_pmemdup(of->pool, of->base, sizeof(*of->base));
        of->read->pool = of->pool;
        sz_openapi_read(of->read);
    }
    return of->read;
}

/* The member of the base's body that a record names, or NULL. */
static const char *field_named(const sz_operation *base, const char *name)
{
    const apr_array_header_t *inputs =
        base->members ? base->members : base->inputs;

    if (strncmp(name, MEMBER_PREFIX, strlen(MEMBER_PREFIX)) == 0) {
        name += strlen(MEMBER_PREFIX);
        return strchr(name, '.') ? NULL : name;
    }
    sz_document_spend(base->api->document, (apr_size_t)inputs->nelts / 8);
    for (int i = 0; i < inputs->nelts; i++) {
        const sz_input *input = sz_input_at(inputs, i);

        if (input->argument.place == SZ_IN_BODY_FIELD
            && strcmp(input->first_name, name) == 0) {
            return input->argument.wire_name;
        }
    }
    return NULL;
}

/* A variant need not repeat the members of the base's body that are hidden,
 * such as a family's parameter: they are added here as properties. Records that
 * only rename or describe a member that it lacks are dropped. */
static void put_hidden_fields(sz_buf *json, const sz_operation *base,
                              sz_operation *variant, const sz_schema *schema)
{
    const apr_array_header_t *records = variant->argument_records;
    apr_array_header_t *kept =
        apr_array_make(records->pool, records->nelts, sizeof(sz_node *));

    for (int i = 0; i < records->nelts; i++) {
        sz_node *record = APR_ARRAY_IDX(records, i, sz_node *);
        const char *field = field_named(base, name_in(record));
        bool is_lacking =
            field
            && !sz_edges_find(sz_schema_edges(schema, SZ_KEY_PROPERTIES),
                              sz_str_of(field));

        if (is_lacking && !sz_node_get(record, "hidden")) {
            continue;
        }
        if (is_lacking) {
            sz_put_name(json, sz_str_of(field));
            sz_put_raw(json, NULL, sz_str_of("{}"));
        }
        APR_ARRAY_PUSH(kept, sz_node *) = record;
    }
    variant->argument_records = kept;
}

static void put_schema(sz_buf *json, const sz_operation *base,
                       sz_operation *variant, sz_node *written)
{
    const sz_schema *schema = sz_operation_convert(variant, written).schema;
    sz_buf *fields = sz_buf_make(variant->pool, 0);

    sz_put_object(fields, NULL);
    put_hidden_fields(fields, base, variant, schema);
    sz_end_object(fields);
    if (sz_str_is(sz_buf_str(fields), "{}")) {
        sz_put_raw(json, "schema", written->json.text);
        return;
    }
    sz_put_object(json, "schema");
    sz_put_raw(json, "properties", sz_buf_str(fields));
    if (!schema->edge_count && !schema->is_closed) {
        /* A free-form body stays one. */
        sz_put_bool(json, "additionalProperties", true);
    }
    sz_put_array(json, "allOf");
    sz_put_raw(json, NULL, written->json.text);
    sz_end_array(json);
    sz_end_object(json);
}

static void put_members_but(sz_buf *json, sz_node *object, const char *key)
{
    sz_nodes members = sz_node_members(object);

    for (apr_size_t i = 0; i < members.count; i++) {
        if (!sz_str_is(members.items[i].key, key)) {
            sz_put_name(json, members.items[i].key);
            sz_put_raw(json, NULL, members.items[i].json.text);
        }
    }
}

/* `body` is OpenAPI 3's, or just {schema, required} for the media type that the
 * base has. */
static void replace_body(expansion *of, sz_operation *variant, sz_node *body)
{
    const sz_operation *base = read_base(of);
    sz_offer offer = sz_offer_choose(variant, sz_node_get(body, "content"));
    sz_node *media =
        offer.node ? sz_operation_follow(variant, offer.node) : body;
    sz_node *schema = sz_node_get(media, "schema");
    const char *type = offer.node ? offer.type : base->tool.body_media_type;
    sz_buf *json = sz_buf_make(variant->pool, 0);

    if (!schema) {
        sz_operation_fail(variant, "its requestBody has no schema");
        return;
    }
    sz_put_object(json, NULL);
    put_members_but(json, body, "content");
    sz_put_object(json, "content");
    sz_put_name(json, sz_str_of(type ? type : "application/json"));
    sz_put_object(json, NULL);
    put_members_but(json, media, "schema");
    put_schema(json, base, variant, schema);
    sz_end_object(json);
    sz_end_object(json);
    sz_end_object(json);
    variant->request_body = sz_node_make(schema, sz_buf_str(json));
}

/* Variants. */

static sz_operation *make_variant(expansion *of, sz_node *node,
                                  apr_size_t index)
{
    sz_loader *loader = of->base->loader;
    sz_operation *variant =
        apr_pmemdup(loader->scratch_pool, of->base, sizeof(*variant));
    const sz_node *name = sz_node_get(node, "name");

    sz_document_spend(variant->api->document, 16);
    variant->pool = of->pool;
    variant->tool.origin = sz_texts_keep(loader->texts, sz_node_location(node));
    sz_extension_add_variant(variant, node);
    if (!name
        || !*sz_operation_text(variant, sz_node_get(node, "description"))) {
        sz_operation_fail(variant, "it needs a name and a description");
    }
    sz_names_choose(variant, name
                                 ? sz_node_text(name)
                                 : apr_psprintf(of->pool, "%s_%" APR_SIZE_T_FMT,
                                                of->base->tool.name, index));
    if (of->parameter && !variant->fault) {
        pin_key(of, variant, node);
    }
    sz_node *body =
        sz_operation_follow(variant, sz_node_get(node, "requestBody"));
    if (body && !variant->fault) {
        replace_body(of, variant, body);
    }
    return variant;
}

/* None when it has no variants, or is no tool anyway. */
static sz_nodes variants_of(sz_operation *operation)
{
    sz_node *family = sz_extension_get(operation, "family");
    sz_node *variants = sz_extension_get(operation, "variants");
    sz_nodes list =
        sz_node_items(family ? sz_node_get(family, "members") : variants);

    if (family && variants) {
        sz_operation_fail(operation,
                          "x-sezzlee has both variants and a family");
    }
    if (family && (!sz_node_get(family, "parameter") || !list.count)) {
        sz_operation_fail(operation,
                          "its family needs a parameter and members");
    }
    if (variants && !list.count) {
        sz_operation_fail(operation, "its list of variants is empty");
    }
    return operation->fault || operation->exclusion ? (sz_nodes){0} : list;
}

static void add_variants(apr_array_header_t *all, const sz_operation *base,
                         sz_nodes variants)
{
    expansion of = {.base = base,
                    .parameter = sz_node_get(sz_extension_get(base, "family"),
                                             "parameter")};

    apr_pool_create(&of.pool, base->loader->scratch_pool);
    of.keys = apr_hash_make(of.pool);
    for (apr_size_t i = 0; i < variants.count && !base->loader->error; i++) {
        APR_ARRAY_PUSH(all, sz_operation *) =
            make_variant(&of, &variants.items[i], i);
    }
    apr_pool_destroy(of.pool);
}

apr_array_header_t *sz_variants_expand(const apr_array_header_t *operations)
{
    apr_array_header_t *all = apr_array_make(
        operations->pool, operations->nelts, sizeof(sz_operation *));

    for (int i = 0; i < operations->nelts; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);
        sz_nodes variants = variants_of(operation);

        if (variants.count) {
            add_variants(all, operation, variants);
        }
        else {
            APR_ARRAY_PUSH(all, sz_operation *) = operation;
        }
    }
    return all;
}
