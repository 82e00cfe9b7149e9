#include "catalog/catalog.h"

#include <stdlib.h>

#include "curation/argument_rules.h"
#include "openapi/definition.h"
#include "openapi/graphql.h"
#include "openapi/names.h"
#include "openapi/openapi.h"
#include "openapi/operation_path.h"
#include "openapi/variants.h"
#include "curation/selection.h"
#include "catalog/inline_tool.h"
#include "catalog/siblings.h"
#include "base/ascii.h"
#include "base/list.h"

static sz_api *open_document(sz_loader *loader,
                             const sz_document_source *source)
{
    const char *base = source->base_path;
    const char *fault = NULL;

    if (base && (*base != '/' || strpbrk(base, "?#"))) {
        fault = "is not a path such as /api or /; calls stay on this virtual "
                "host";
    }
    else if (base) {
        base = sz_path_base(base, &fault, loader->scratch_pool);
    }
    if (fault) {
        sz_loader_stop(loader, "%s: the base path \"%s\" %s", source->origin,
                       source->base_path, fault);
        return NULL;
    }
    if (source->name && !sz_name_is_plain(source->name)) {
        sz_loader_stop(loader, "%s: name=%s is not made of a-z, 0-9 and _",
                       source->origin, source->name);
        return NULL;
    }
    sz_document *document = sz_document_open(loader, source);
    return document ? sz_openapi_open(document, base,
                                      (sz_api_info){.name = source->name})
                    : NULL;
}

/* Returns the APIs, as sz_api *. */
static apr_array_header_t *list_operations(sz_loader *loader,
                                           const sz_catalog_plan *plan,
                                           apr_array_header_t *operations)
{
    int documents = sz_list_count(plan->documents);
    int count = documents + sz_list_count(plan->tools);
    apr_array_header_t *apis =
        apr_array_make(loader->scratch_pool, count, sizeof(sz_api *));

    for (int i = 0; i < count && !loader->error; i++) {
        sz_api *api =
            i < documents ? open_document(
                loader, &APR_ARRAY_IDX(plan->documents, i, sz_document_source))
                          : sz_inline_tool_open(
                              loader, &APR_ARRAY_IDX(plan->tools, i - documents,
                                                     sz_tool_source));

        if (api) {
            APR_ARRAY_PUSH(apis, sz_api *) = api;
            sz_openapi_list(api, operations);
        }
    }
    return apis;
}

static apr_array_header_t *not_excluded(const apr_array_header_t *operations)
{
    apr_array_header_t *kept = apr_array_make(
        operations->pool, operations->nelts, sizeof(sz_operation *));

    for (int i = 0; i < operations->nelts; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);

        if (!operation->exclusion) {
            APR_ARRAY_PUSH(kept, sz_operation *) = operation;
        }
    }
    return kept;
}

static void make_tools(sz_catalog *catalog, sz_loader *loader,
                       const apr_array_header_t *operations,
                       sz_curator *curator)
{
    sz_tool *tools = apr_palloc(loader->pool,
                                (apr_size_t)operations->nelts * sizeof(*tools));
    apr_pool_t *pool;

    apr_pool_create(&pool, loader->scratch_pool);
    for (int i = 0; i < operations->nelts && !loader->error; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);

        apr_pool_clear(pool);
        operation->pool = pool;
        if (!operation->fault) {
            sz_openapi_read(operation);
        }
        if (!operation->fault) {
            sz_curate(curator, operation);
        }
        if (operation->fault) {
            sz_operation_report(operation);
            continue;
        }
        sz_definition_make(operation);
        operation->tool.is_graphql = sz_is_graphql(&operation->tool);
        operation->tool.id = (apr_uint32_t)catalog->count;
        tools[catalog->count++] = operation->tool;
    }
    catalog->tools = tools;
}

static void keep_left_out(sz_catalog *catalog, sz_loader *loader,
                          const apr_array_header_t *operations)
{
    sz_left_out *list = apr_palloc(
        loader->pool,
        ((apr_size_t)operations->nelts - catalog->count) * sizeof(*list));

    for (int i = 0; i < operations->nelts; i++) {
        const sz_operation *operation =
            APR_ARRAY_IDX(operations, i, sz_operation *);
        const sz_tool *tool = &operation->tool;
        const char *cause =
            operation->exclusion ? operation->exclusion : operation->fault;

        if (cause) {
            list[catalog->left_out_count++] =
                (sz_left_out){.name = tool->name,
                              .method = tool->method,
                              .path = tool->path,
                              .origin = tool->origin,
                              .cause = sz_texts_keep(loader->texts, cause),
                              .is_faulty = !operation->exclusion};
        }
    }
    catalog->left_out = list;
}

static sz_names credential_headers(const sz_catalog *catalog, sz_loader *loader)
{
    apr_pool_t *pool = loader->scratch_pool;
    apr_array_header_t *names = apr_array_make(pool, 0, sizeof(const char *));
    apr_uint32_t mark = sz_texts_new_mark(loader->texts);

    for (apr_size_t i = 0; i < catalog->api_count; i++) {
        for (apr_size_t j = 0; j < catalog->apis[i]->scheme_count; j++) {
            const sz_security_scheme *scheme = &catalog->apis[i]->schemes[j];
            sz_text *name = sz_texts_add(
                loader->texts, sz_str_of(sz_ascii_lower(
                                   apr_pstrdup(pool, scheme->wire_name))));

            if (!strcasecmp(scheme->in, "header") && name->len
                && name->mark != mark) {
                name->mark = mark;
                APR_ARRAY_PUSH(names, const char *) = name->bytes;
            }
        }
    }
    return sz_texts_keep_list(loader->texts, names);
}

static void keep_apis(sz_catalog *catalog, sz_loader *loader,
                      const apr_array_header_t *apis)
{
    const sz_api_info **infos = apr_palloc(
        loader->pool, (apr_size_t)apis->nelts * sizeof(sz_api_info *));
    apr_array_header_t *files =
        apr_array_make(loader->scratch_pool, apis->nelts, sizeof(const char *));

    for (int i = 0; i < apis->nelts; i++) {
        const sz_api *api = APR_ARRAY_IDX(apis, i, sz_api *);

        sz_document_warn_of_duplicates(api->document);
        apr_array_cat(files, api->document->files);
        infos[i] = api->info;
    }
    catalog->files = sz_texts_keep_list(loader->texts, files);
    catalog->apis = infos;
    catalog->api_count = (apr_size_t)apis->nelts;
    catalog->credential_headers = credential_headers(catalog, loader);
}

static bool has_tool_of(const sz_catalog *catalog, const sz_api_info *api)
{
    for (apr_size_t id = 0; id < catalog->count; id++) {
        if (catalog->tools[id].api == api) {
            return true;
        }
    }
    return false;
}

static void check_candidates(const sz_catalog *catalog, sz_loader *loader,
                             const apr_array_header_t *documents)
{
    for (int i = 0; i < sz_list_count(documents) && !loader->error; i++) {
        const sz_document_source *source =
            &APR_ARRAY_IDX(documents, i, sz_document_source);

        if (source->is_candidate && !has_tool_of(catalog, catalog->apis[i])) {
            sz_loader_stop(loader, "%s: %s gives no tool", source->origin,
                           source->file);
        }
    }
}

static const sz_catalog *build(sz_loader *loader, const sz_catalog_plan *plan)
{
    sz_catalog *made = apr_pcalloc(loader->pool, sizeof(*made));
    sz_curator *curator = sz_curator_make(loader, plan->rules);
    apr_array_header_t *listed =
        apr_array_make(loader->scratch_pool, 64, sizeof(sz_operation *));
    const apr_array_header_t *apis = list_operations(loader, plan, listed);

    /* Before variants, which share their base's path. */
    sz_siblings_find(loader, listed);

    const apr_array_header_t *candidates = sz_variants_expand(listed);
    apr_array_header_t *offered = not_excluded(candidates);

    sz_names_make_unique(loader, offered);
    sz_selection_apply(loader, plan->selectors, offered);
    make_tools(made, loader, not_excluded(offered), curator);
    sz_curator_finish(curator);
    keep_left_out(made, loader, candidates);
    keep_apis(made, loader, apis);
    check_candidates(made, loader, plan->documents);
    made->warnings = sz_texts_keep_list(loader->texts, loader->warnings);
    return loader->error ? NULL : made;
}

struct sz_shelf {
    apr_pool_t *pool;
    apr_pool_t *parse_pool;
    sz_loader *loader; /* of the last catalog, or NULL */
};

sz_shelf *sz_shelf_make(apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    sz_shelf *shelf = apr_pcalloc(scratch_pool, sizeof(*shelf));

    shelf->pool = pool;
    apr_pool_create(&shelf->parse_pool, scratch_pool);
    return shelf;
}

static bool has_read_any(const sz_loader *loader, const sz_catalog_plan *plan)
{
    for (int i = 0; i < sz_list_count(plan->documents); i++) {
        const char *key = sz_document_key(
            &APR_ARRAY_IDX(plan->documents, i, sz_document_source),
            loader->scratch_pool);

        if (apr_hash_get(loader->documents, key, APR_HASH_KEY_STRING)) {
            return true;
        }
    }
    return false;
}

const char *sz_shelf_build(sz_shelf *shelf, const sz_catalog **catalog,
                           const sz_catalog_plan *plan)
{
    /* Parsed documents are large, so they stay only while they are of use. */
    if (!shelf->loader || shelf->loader->error
        || !has_read_any(shelf->loader, plan)) {
        apr_pool_clear(shelf->parse_pool);
        shelf->loader = sz_loader_make(shelf->pool, shelf->parse_pool);
    }
    sz_loader_start_catalog(shelf->loader);
    *catalog = build(shelf->loader, plan);
    return shelf->loader->error;
}

const char *sz_catalog_build(const sz_catalog **catalog,
                             const sz_catalog_plan *plan, apr_pool_t *pool,
                             apr_pool_t *scratch_pool)
{
    sz_shelf *shelf = sz_shelf_make(pool, scratch_pool);
    const char *error = sz_shelf_build(shelf, catalog, plan);

    /* What is built next reuses the memory of the parse. */
    apr_pool_destroy(shelf->parse_pool);
    return error;
}

static int name_against_tool(const void *name, const void *tool)
{
    return sz_key_compare(*(const sz_str *)name,
                          sz_str_of(((const sz_tool *)tool)->name));
}

const sz_tool *sz_catalog_find(const sz_catalog *catalog, sz_str name)
{
    return catalog->count ? bsearch(&name, catalog->tools, catalog->count,
                                    sizeof(sz_tool), name_against_tool)
                          : NULL;
}
