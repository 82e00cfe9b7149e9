#include "openapi/extension.h"

#include "base/ascii.h"

#define TEXT (SZ_JSON_STRING | SZ_JSON_INTEGER | SZ_JSON_NUMBER)
#define FLAG SZ_JSON_BOOLEAN

typedef struct member member;

struct member {
    const char *key; /* NULL ends a list of members */
    unsigned types;
    const member *inside; /* the members of it, or of its items */
};

static const member hints[] = {{"readOnlyHint", FLAG, NULL},
                               {"destructiveHint", FLAG, NULL},
                               {"idempotentHint", FLAG, NULL},
                               {"readOnly", FLAG, NULL},
                               {"destructive", FLAG, NULL},
                               {"idempotent", FLAG, NULL},
                               {0}};

static const member hidden[] = {
    {"kind", TEXT, NULL},
    {"value", SZ_JSON_ANY, NULL},
    {"source", TEXT, NULL}, /* of a deferred one; only for its reader */
    {0}};

static const member argument[] = {{"name", TEXT, NULL},
                                  {"as", TEXT, NULL},
                                  {"description", TEXT, NULL},
                                  {"hidden", SZ_JSON_OBJECT, hidden},
                                  {0}};

static const member variant_or_member[] = {
    {"key", TEXT | FLAG, NULL}, /* a variant has all but this first one */
    {"name", TEXT, NULL},
    {"description", TEXT, NULL},
    {"annotations", SZ_JSON_OBJECT, hints},
    {"arguments", SZ_JSON_ARRAY, argument},
    {"requestBody", SZ_JSON_OBJECT, NULL},
    {0}};

/* Variants and members are checked one by one, and fail alone. */
static const member family[] = {
    {"parameter", TEXT, NULL}, {"members", SZ_JSON_ARRAY, NULL}, {0}};

static const member of_operation[] = {
    {"tool", FLAG, NULL},
    {"toolName", TEXT, NULL},
    {"description", TEXT, NULL},
    {"tags", SZ_JSON_ARRAY | SZ_JSON_STRING, NULL},
    {"searchTerms", SZ_JSON_ARRAY | SZ_JSON_STRING, NULL},
    {"annotations", SZ_JSON_OBJECT, hints},
    {"anonymous", FLAG, NULL},
    {"arguments", SZ_JSON_ARRAY, argument},
    {"variants", SZ_JSON_ARRAY, NULL},
    {"family", SZ_JSON_OBJECT, family},
    {0}};

static const member of_path_or_document[] = {{"tool", FLAG, NULL}, {0}};

static const char *type_name(unsigned types)
{
    if (types & SZ_JSON_ARRAY) {
        return "a list";
    }
    if (types & SZ_JSON_OBJECT) {
        return "an object";
    }
    return types == FLAG ? "true or false" : "a string";
}

static void fail_type(sz_operation *operation, const sz_node *node,
                      unsigned types)
{
    sz_operation_fail(operation, "%s must be %s", sz_node_location(node),
                      type_name(types));
}

static void fail_unknown(sz_operation *operation, const sz_node *node,
                         const member *known)
{
    const char *keys = known->key;

    while ((++known)->key) {
        keys = apr_pstrcat(operation->pool, keys, ", ", known->key, NULL);
    }
    sz_operation_fail(operation,
                      "%s: " SZ_EXTENSION " has no such member here, only %s",
                      sz_node_location(node), keys);
}

static void check_object(sz_operation *operation, sz_node *object,
                         const member *known);

static void check_value(sz_operation *operation, sz_node *value,
                        const member *rule)
{
    sz_nodes items = sz_node_items(value);

    if (sz_node_is_written_twice(value)) {
        sz_operation_fail(operation, "%s is written twice",
                          sz_node_location(value));
    }
    else if (rule->types == FLAG ? !sz_node_is_flag(value)
                                 : !sz_node_is(value, rule->types)) {
        fail_type(operation, value, rule->types);
    }
    else if (rule->inside && rule->types == SZ_JSON_OBJECT) {
        check_object(operation, value, rule->inside);
    }
    else if (rule->inside) {
        for (apr_size_t i = 0; i < items.count; i++) {
            check_object(operation, &items.items[i], rule->inside);
        }
    }
}

static void check_object(sz_operation *operation, sz_node *object,
                         const member *known)
{
    sz_nodes members = sz_node_members(object);

    if (object && !sz_node_is(object, SZ_JSON_OBJECT)) {
        fail_type(operation, object, SZ_JSON_OBJECT);
    }

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *value = &members.items[i];
        const member *rule = known;

        while (rule->key && !sz_str_is(value->key, rule->key)) {
            rule++;
        }
        if (rule->key) {
            check_value(operation, value, rule);
        }
        else {
            fail_unknown(operation, value, known);
            return;
        }
    }
}

/* The x-sezzlee of `holder`, checked. With no `known`, it may have none. */
static sz_node *find_in(sz_operation *operation, sz_node *holder,
                        const member *known)
{
    sz_nodes members = sz_node_members(holder);
    sz_node *found = NULL;

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *node = &members.items[i];

        if (known && sz_str_is(node->key, SZ_EXTENSION)) {
            check_value(operation, node,
                        &(member){SZ_EXTENSION, SZ_JSON_OBJECT, known});
            found = node;
        }
        else if (sz_ascii_starts(node->key, SZ_EXTENSION)) {
            sz_operation_fail(operation, SZ_MISPLACED_EXTENSION,
                              sz_node_location(node));
        }
    }
    return found;
}

/* Those of `holder` and of all that its $ref leads through, the nearest
 * first. */
static void add_chain(sz_operation *operation, apr_array_header_t *found,
                      sz_node *holder, const member *known)
{
    const char *fault = NULL; /* whoever follows the reference reports it */

    for (int links = 0; holder && links <= SZ_LONGEST_CHAIN; links++) {
        sz_node *extension = find_in(operation, holder, known);
        sz_node *ref = sz_node_get(holder, "$ref");

        if (extension) {
            APR_ARRAY_PUSH(found, sz_node *) = extension;
        }
        holder =
            sz_node_is(ref, SZ_JSON_STRING)
                ? sz_document_resolve(operation->api->document, ref, &fault)
                : NULL;
    }
}

static void refuse_in_parameters(sz_operation *operation, sz_node *list)
{
    sz_nodes parameters = sz_node_items(list);

    for (apr_size_t i = 0; i < parameters.count; i++) {
        add_chain(operation, NULL, &parameters.items[i], NULL);
    }
}

static void stop_at_any_in(sz_document *document, sz_node *holder)
{
    sz_nodes members = sz_node_members(holder);

    for (apr_size_t i = 0; i < members.count; i++) {
        if (sz_ascii_starts(members.items[i].key, SZ_EXTENSION)) {
            sz_loader_stop(document->loader, "%s: " SZ_MISPLACED_EXTENSION,
                           document->origin,
                           sz_node_location(&members.items[i]));
        }
    }
}

void sz_extension_check_document(sz_document *document)
{
    sz_nodes tags = sz_node_items(sz_node_get(document->root, "tags"));

    stop_at_any_in(document, sz_node_get(document->root, "info"));
    stop_at_any_in(document, sz_node_get(document->root, "paths"));
    for (apr_size_t i = 0; i < tags.count; i++) {
        stop_at_any_in(document, &tags.items[i]);
    }
}

sz_node *sz_extension_get(const sz_operation *operation, const char *key)
{
    const apr_array_header_t *extensions = operation->extensions;
    sz_node *value = NULL;

    for (int i = 0; i < extensions->nelts && !value; i++) {
        value = sz_node_get(APR_ARRAY_IDX(extensions, i, sz_node *), key);
    }
    return value;
}

void sz_extension_add_records(sz_operation *operation, sz_node *list)
{
    const apr_array_header_t *before = operation->argument_records;
    sz_nodes records = sz_node_items(list);

    if (!records.count) {
        return;
    }
    apr_array_header_t *after =
        apr_array_make(before->pool, before->nelts + 1, sizeof(sz_node *));
    apr_hash_t *names = apr_hash_make(operation->pool);

    sz_document_spend(operation->api->document, (apr_size_t)before->nelts);
    for (apr_size_t i = 0; i < records.count; i++) {
        apr_hash_set(names,
                     sz_node_text(sz_node_get(&records.items[i], "name")),
                     APR_HASH_KEY_STRING, "");
    }
    for (int i = 0; i < before->nelts; i++) {
        sz_node *record = APR_ARRAY_IDX(before, i, sz_node *);

        if (!apr_hash_get(names, sz_node_text(sz_node_get(record, "name")),
                          APR_HASH_KEY_STRING)) {
            APR_ARRAY_PUSH(after, sz_node *) = record;
        }
    }
    for (apr_size_t i = 0; i < records.count; i++) {
        APR_ARRAY_PUSH(after, sz_node *) = &records.items[i];
    }
    operation->argument_records = after;
}

void sz_extension_read(sz_operation *operation, sz_node *written)
{
    apr_pool_t *pool = operation->loader->scratch_pool;
    apr_array_header_t *found = apr_array_make(pool, 0, sizeof(sz_node *));

    add_chain(operation, found, written, of_operation);
    add_chain(operation, found, operation->path_item, of_path_or_document);
    add_chain(operation, found, operation->api->document->root,
              of_path_or_document);
    add_chain(operation, NULL, sz_node_get(operation->node, "requestBody"),
              NULL);
    refuse_in_parameters(operation, sz_node_get(operation->node, "parameters"));
    refuse_in_parameters(operation,
                         sz_operation_shared(operation, "parameters"));

    operation->extensions = found;
    operation->argument_records = apr_array_make(pool, 0, sizeof(sz_node *));
    for (int i = found->nelts; i--;) {
        sz_extension_add_records(
            operation,
            sz_node_get(APR_ARRAY_IDX(found, i, sz_node *), "arguments"));
    }
    if (!sz_node_flag(sz_extension_get(operation, "tool"), true)) {
        operation->exclusion = SZ_EXTENSION " has tool: false";
    }
}

void sz_extension_add_variant(sz_operation *operation, sz_node *variant)
{
    bool is_member = sz_extension_get(operation, "family") != NULL;
    apr_array_header_t *found =
        apr_array_make(operation->loader->scratch_pool, 2, sizeof(sz_node *));

    check_object(operation, variant,
                 is_member ? variant_or_member : variant_or_member + 1);
    APR_ARRAY_PUSH(found, sz_node *) = variant;
    apr_array_cat(found, operation->extensions);
    operation->extensions = found;
    sz_extension_add_records(operation, sz_node_get(variant, "arguments"));
}
