#include "openapi/openapi.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "document/sniff.h"
#include "openapi/request_body.h"
#include "openapi/extension.h"
#include "openapi/credential_slots.h"
#include "openapi/names.h"
#include "openapi/parameters.h"
#include "openapi/responses.h"
#include "openapi/operation_path.h"
#include "openapi/security.h"

typedef struct {
    const char *name;
    bool is_safe; /* both as in RFC 9110 */
    bool is_idempotent;
} method;

static const method methods[] = {
    {"GET", true, true},     {"HEAD", true, true},    {"OPTIONS", true, true},
    {"QUERY", true, true},   {"POST", false, false},  {"PUT", false, true},
    {"DELETE", false, true}, {"PATCH", false, false}, {"TRACE", true, true}};

/* The second is AutoRest's, for operations that only a query tells apart. */
static const char *const path_maps[] = {"paths", "x-ms-paths"};

static bool is_version(const char *version, char major)
{
    return version[0] == major && (!version[1] || version[1] == '.');
}

static const char *what_it_is(sz_node *root, const char *version)
{
    apr_pool_t *pool = root->tree->pool;
    const char *kind = sz_sniff_members(root);

    if (*version) {
        return apr_pstrcat(pool, "its version is ",
                           sz_utf8_excerpt(pool, sz_str_of(version)), NULL);
    }
    return kind ? kind
                : apr_pstrcat(
                    pool,
                    "it has no \"openapi\" or \"swagger\" member, and reads ",
                    sz_utf8_excerpt(pool, root->json.text), NULL);
}

static const sz_api_info *read_info(sz_document *document, sz_api_info info)
{
    const sz_text *title = sz_document_text(
        document, sz_node_get(sz_node_get(document->root, "info"), "title"));

    info.title = title ? title->bytes : "";
    info.origin = document->origin;
    sz_security_read_schemes(&info, document);
    return apr_pmemdup(document->loader->pool, &info, sizeof(info));
}

sz_api *sz_openapi_open(sz_document *document, const char *base_path,
                        sz_api_info declared)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    const char *openapi = sz_node_text(sz_node_get(document->root, "openapi"));
    const char *swagger = sz_node_text(sz_node_get(document->root, "swagger"));
    sz_api *api = apr_palloc(pool, sizeof(*api));

    if (!is_version(openapi, '3') && !is_version(swagger, '2')) {
        sz_loader_stop(
            document->loader,
            "%s: %s:1: not a Swagger 2.0 or OpenAPI 3 document: %s",
            document->origin, document->root->tree->path,
            what_it_is(document->root, *openapi ? openapi : swagger));
        return NULL;
    }
    sz_extension_check_document(document);
    *api = (sz_api){.document = document,
                    .info = read_info(document, declared),
                    .converter = sz_converter_of(document),
                    .base_path = base_path,
                    .is_swagger = !is_version(openapi, '3')};
    return api;
}

/* Listing. */

static void check_method(sz_operation *operation)
{
    const char *name = operation->tool.method;

    if (!sz_ascii_is_token(sz_str_of(name))) {
        sz_operation_fail(operation, "\"%s\" is not an HTTP method",
                          sz_utf8_excerpt(operation->pool, sz_str_of(name)));
    }
    else if (!strcasecmp(name, "TRACE")) {
        sz_operation_fail(operation, "TRACE would show the agent the caller's "
                                     "credentials");
    }
    else if (!strcasecmp(name, "CONNECT")) {
        sz_operation_fail(operation, "CONNECT opens a tunnel, which a call "
                                     "cannot use");
    }
}

static void list_operation(const sz_operation *model, sz_node *node,
                           const char *method_name,
                           apr_array_header_t *operations)
{
    sz_operation *operation =
        apr_pmemdup(model->loader->scratch_pool, model, sizeof(*model));

    sz_document_spend(model->api->document, 16);
    operation->tool.origin =
        sz_texts_keep(model->loader->texts, model->api->info->is_template
                                                ? model->api->document->origin
                                                : sz_node_location(node));
    operation->tool.method = sz_texts_keep(model->loader->texts, method_name);
    operation->node = sz_operation_follow(operation, node);
    if (!sz_node_is(operation->node, SZ_JSON_OBJECT)) {
        sz_operation_fail(operation, "it is not an object");
    }
    operation->request_body = sz_node_get(operation->node, "requestBody");
    sz_extension_read(operation, node);

    const sz_node *name = sz_extension_get(operation, "toolName");
    sz_node *tags = sz_extension_get(operation, "tags");

    check_method(operation);
    sz_path_read(operation);
    operation->tool.written_path =
        sz_texts_add(model->loader->texts, model->path_item->key)->bytes;
    sz_names_choose(operation, name ? sz_node_text(name) : NULL);
    operation->tool.tags = sz_operation_names(
        operation, tags ? tags : sz_node_get(operation->node, "tags"));
    /* A fault in a document matters only if the operation is selected. */
    if (operation->fault && model->api->info->is_template) {
        sz_operation_report(operation);
    }
    APR_ARRAY_PUSH(operations, sz_operation *) = operation;
}

static const method *method_named(sz_str key)
{
    for (apr_size_t i = 0; i < SZ_COUNT_OF(methods); i++) {
        /* Hand-written documents have GET for get. */
        if (sz_ascii_is(key, methods[i].name)) {
            return &methods[i];
        }
    }
    return NULL;
}

static void list_methods(const sz_operation *model, sz_node *item,
                         apr_array_header_t *operations)
{
    static const char *const others[] = {"$ref",        "additionalOperations",
                                         "description", "parameters",
                                         "servers",     "summary",
                                         "x-*"};
    sz_nodes members = sz_node_members(item);

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *member = &members.items[i];
        const method *known = method_named(member->key);

        if (known
            && (item == model->path_item
                || !sz_node_find(model->path_item, member->key))) {
            list_operation(model, member, known->name, operations);
        }
        else if (!known && !SZ_ASCII_IS_AMONG(member->key, others)
                 && sz_node_is(member, SZ_JSON_OBJECT)) {
            sz_loader_warn(model->loader, "%s: not a method; it is ignored",
                           sz_node_location(member));
        }
    }
}

static void list_path(const sz_operation *model, apr_array_header_t *operations)
{
    sz_nodes others =
        sz_node_members(sz_operation_shared(model, "additionalOperations"));

    list_methods(model, model->path_item, operations);
    if (model->path_target != model->path_item) {
        list_methods(model, model->path_target, operations);
    }
    for (apr_size_t i = 0; i < others.count && !model->loader->error; i++) {
        list_operation(model, &others.items[i],
                       sz_str_dup(model->pool, others.items[i].key),
                       operations);
    }
}

static void list_paths(sz_operation *model, sz_node *map,
                       apr_array_header_t *operations)
{
    sz_nodes paths = sz_node_members(map);

    for (apr_size_t i = 0; i < paths.count && !model->loader->error; i++) {
        const char *fault = "it is not an object";

        model->path_item = &paths.items[i];
        if (sz_ascii_starts(model->path_item->key, "x-")) {
            continue;
        }
        model->path_target =
            sz_document_follow(model->api->document, model->path_item, &fault);
        if (sz_node_is(model->path_target, SZ_JSON_OBJECT | SZ_JSON_NULL)) {
            list_path(model, operations);
            apr_pool_clear(model->pool);
        }
        else {
            sz_loader_warn(model->loader, "%s: the path is left out: %s",
                           sz_node_location(model->path_item), fault);
        }
    }
}

static sz_node *map_of_paths(sz_document *document, const char *key)
{
    const char *fault = NULL;
    sz_node *map =
        sz_document_follow(document, sz_node_get(document->root, key), &fault);

    if (fault) {
        sz_loader_stop(document->loader, "%s: %s", document->origin, fault);
    }
    else if (map && !sz_node_is(map, SZ_JSON_OBJECT | SZ_JSON_NULL)) {
        sz_loader_stop(document->loader, "%s: %s is not an object",
                       document->origin, sz_node_location(map));
    }
    return map;
}

static const char *route_of(const sz_operation *operation, apr_pool_t *pool)
{
    return apr_pstrcat(pool, operation->tool.method, " ",
                       operation->tool.written_path, NULL);
}

/* The backend still has what an overlay removes, so it is listed as excluded:
 * no other tool's path may lead there. Those from `first` on are the others. */
static void list_removed(sz_operation *model, apr_array_header_t *operations,
                         int first)
{
    sz_document *document = model->api->document;
    apr_pool_t *pool = model->loader->scratch_pool;
    apr_array_header_t *before =
        apr_array_make(pool, 64, sizeof(sz_operation *));
    apr_hash_t *kept = apr_hash_make(pool);
    int warning_count = model->loader->warnings->nelts;
    const char *fault;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(path_maps); i++) {
        list_paths(model,
                   sz_document_follow(
                       document, sz_node_get(document->original, path_maps[i]),
                       &fault),
                   before);
    }
    /* The overlay may be there to mend these. */
    sz_loader_keep_warnings(model->loader, warning_count);

    for (int i = first; i < operations->nelts; i++) {
        apr_hash_set(
            kept, route_of(APR_ARRAY_IDX(operations, i, sz_operation *), pool),
            APR_HASH_KEY_STRING, "");
    }
    for (int i = 0; i < before->nelts; i++) {
        sz_operation *operation = APR_ARRAY_IDX(before, i, sz_operation *);

        if (!apr_hash_get(kept, route_of(operation, pool),
                          APR_HASH_KEY_STRING)) {
            operation->exclusion = "an overlay removes it";
            APR_ARRAY_PUSH(operations, sz_operation *) = operation;
        }
    }
}

void sz_openapi_list(const sz_api *api, apr_array_header_t *operations)
{
    sz_document *document = api->document;
    sz_operation model = {
        .api = api, .loader = document->loader, .tool.api = api->info};
    int first = operations->nelts;
    apr_size_t path_count = 0;

    apr_pool_create(&model.pool, model.loader->scratch_pool);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(path_maps); i++) {
        sz_node *map = map_of_paths(document, path_maps[i]);

        path_count += sz_node_members(map).count;
        list_paths(&model, map, operations);
    }
    if (!path_count) {
        sz_loader_warn(model.loader, "%s: the document has no paths",
                       document->root->tree->path);
    }
    if (document->original) {
        list_removed(&model, operations, first);
    }
    apr_pool_destroy(model.pool);
}

/* Reading. */

static bool read_hint(const sz_operation *operation, const char *name,
                      bool fallback)
{
    sz_node *hints = sz_extension_get(operation, "annotations");
    const sz_node *hint =
        sz_node_get(hints, apr_pstrcat(operation->pool, name, "Hint", NULL));

    return sz_node_flag(hint ? hint : sz_node_get(hints, name), fallback);
}

static void read_annotations(sz_operation *operation)
{
    sz_tool *tool = &operation->tool;
    const method *known = method_named(sz_str_of(tool->method));

    tool->read_only = read_hint(operation, "readOnly", known && known->is_safe);
    /* No method promises only to add: a POST may refund, merge or purge. */
    tool->destructive = read_hint(operation, "destructive", !tool->read_only);
    tool->idempotent =
        read_hint(operation, "idempotent", known && known->is_idempotent);
    tool->deprecated =
        sz_node_flag(sz_node_get(operation->node, "deprecated"), false);
}

static void read_words(sz_operation *operation)
{
    sz_tool *tool = &operation->tool;
    const sz_node *summary = sz_node_get(operation->node, "summary");
    const sz_node *description = sz_node_get(operation->node, "description");

    if (sz_extension_get(operation, "description")) {
        summary = sz_extension_get(operation, "description");
        description = NULL;
    }
    else if (!summary && !description) {
        summary = sz_operation_shared(operation, "summary");
        description = sz_operation_shared(operation, "description");
    }
    tool->operation_id = sz_operation_text(
        operation, sz_node_get(operation->node, "operationId"));
    tool->summary = sz_operation_text(operation, summary);
    tool->description = sz_operation_text(operation, description);
    tool->search_terms = sz_operation_names(
        operation, sz_extension_get(operation, "searchTerms"));
}

void sz_openapi_read(sz_operation *operation)
{
    operation->inputs = apr_array_make(operation->pool, 8, sizeof(sz_input));
    sz_security_read(operation);
    read_annotations(operation);
    read_words(operation);
    sz_request_body_read(operation, sz_parameters_read(operation));
    if (!operation->fault) {
        sz_credential_slots_close(operation);
        sz_responses_read(operation);
    }
}
