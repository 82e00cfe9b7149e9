/* Builds catalogs from files in a temporary directory. JSON in these tests may
 * be written with single quotes. */
#ifndef SZ_TEST_CATALOG_SUPPORT_H
#define SZ_TEST_CATALOG_SUPPORT_H

#include "support.h"

#include <stdlib.h>

#include "apr_file_io.h"
#include "apr_fnmatch.h"

#include "base/json_put.h"
#include "base/json_write.h"
#include "catalog/catalog.h"
#include "curation/argument_rules.h"
#include "curation/selection.h"
#include "describe/describe.h"
#include "document/node.h"

#define BUDGET 262144
#define V3 "openapi: 3.0.3\n"

static const char *directory;
static sz_catalog_plan plan;
static const sz_catalog *catalog;

static inline apr_status_t remove_path(void *path)
{
    return remove(path) ? APR_EGENERAL : APR_SUCCESS;
}

/* A path that is removed at the end, before those named earlier. */
static inline char *path_of(const char *name)
{
    if (!directory) {
        apr_temp_dir_get(&directory, pool);
        char *made = apr_pstrcat(pool, directory, "/sezzlee-XXXXXX", NULL);

        assert_non_null(directory = mkdtemp(made));
        apr_pool_cleanup_register(pool, made, remove_path,
                                  apr_pool_cleanup_null);
    }
    char *path = apr_pstrcat(pool, directory, "/", name, NULL);
    apr_pool_cleanup_register(pool, path, remove_path, apr_pool_cleanup_null);
    return path;
}

static inline const char *write_bytes(const char *name, sz_str bytes)
{
    const char *path = path_of(name);
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes.ptr, 1, bytes.len, file), bytes.len);
    assert_int_equal(fclose(file), 0);
    return path;
}

static inline const char *write_file(const char *name, const char *text)
{
    return write_bytes(name, sz_str_of(text));
}

static inline void start_plan(void)
{
    plan =
        (sz_catalog_plan){apr_array_make(pool, 1, sizeof(sz_document_source)),
                          apr_array_make(pool, 1, sizeof(sz_tool_source)),
                          apr_array_make(pool, 1, sizeof(sz_selector)),
                          apr_array_make(pool, 1, sizeof(sz_argument_rule))};
}

static inline void add_document(const char *file, const char *base_path)
{
    APR_ARRAY_PUSH(plan.documents, sz_document_source) = (sz_document_source){
        .origin = "conf:1", .file = file, .base_path = base_path};
}

static inline sz_document_source *last_document(void)
{
    return &APR_ARRAY_IDX(plan.documents, plan.documents->nelts - 1,
                          sz_document_source);
}

/* A new plan, of one document. */
static inline void plan_document(const char *text)
{
    start_plan();
    add_document(write_file("api.yaml", text), NULL);
}

/* `terms` are separated by spaces. */
static inline void add_selector(bool include, const char *terms)
{
    char **items;
    apr_size_t count = 0;

    apr_tokenize_to_argv(terms, &items, pool);
    while (items[count]) {
        count++;
    }
    APR_ARRAY_PUSH(plan.selectors, sz_selector) =
        (sz_selector){"conf:2", include, {(const char *const *)items, count}};
}

/* Returns the error, or "". */
static inline const char *build(void)
{
    apr_pool_t *scratch_pool;

    apr_pool_create_unmanaged(&scratch_pool);
    const char *error = sz_catalog_build(&catalog, &plan, pool, scratch_pool);
    apr_pool_destroy(scratch_pool);
    return error ? error : "";
}

static inline const char *join(sz_names names)
{
    const char *all = "";

    for (apr_size_t i = 0; i < names.count; i++) {
        all = apr_pstrcat(pool, all, i ? "|" : "", names.items[i], NULL);
    }
    return all;
}

#define assert_like(text, glob)                                                \
    do {                                                                       \
        const char *actual = (text);                                           \
        if (apr_fnmatch((glob), actual, APR_FNM_NOESCAPE)) {                   \
            assert_string_equal(actual, (glob));                               \
        }                                                                      \
    } while (0)

#define assert_builds()                                                        \
    do {                                                                       \
        assert_string_equal(build(), "");                                      \
        assert_string_equal(join(catalog->warnings), "");                      \
    } while (0)

#define load(text)                                                             \
    do {                                                                       \
        plan_document(text);                                                   \
        assert_builds();                                                       \
    } while (0)

static inline const char *tool_names(void)
{
    const char **names = apr_palloc(pool, catalog->count * sizeof(*names));

    for (apr_size_t id = 0; id < catalog->count; id++) {
        names[id] = catalog->tools[id].name;
    }
    return join((sz_names){names, catalog->count});
}

static inline const sz_tool *tool(const char *name)
{
    const sz_tool *found = sz_catalog_find(catalog, sz_str_of(name));

    if (!found) {
        fail_msg("no tool %s among %s", name, tool_names());
    }
    return found;
}

static inline const sz_argument *argument(sz_arguments among, const char *name)
{
    static const sz_argument none;

    for (apr_size_t i = 0; i < among.count; i++) {
        if (strcmp(among.items[i].name, name) == 0) {
            return &among.items[i];
        }
    }
    fail_msg("no argument %s", name);
    return &none;
}

typedef void describer(sz_buf *, const sz_tool *, apr_size_t, apr_pool_t *);

static inline sz_json closed(sz_buf *out)
{
    sz_end_object(out);
    sz_json json = sz_json_parse(pool, sz_str_of(sz_buf_cstr(out)), NULL);

    assert_int_equal(json.type, SZ_JSON_OBJECT);
    return json;
}

static inline sz_json described(describer *describe, const sz_tool *which,
                                apr_size_t budget)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_put_object(out, NULL);
    describe(out, which, budget, pool);
    assert_true(out->len <= budget);
    return closed(out);
}

static inline sz_json definition(const char *name)
{
    return described(sz_put_full_definition, tool(name), BUDGET);
}

static inline sz_json card(const char *name)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_put_object(out, NULL);
    sz_put_card(out, tool(name), pool);
    return closed(out);
}

/* The member at a path such as "inputSchema/required". */
static inline sz_json at(sz_json json, const char *path)
{
    for (char *rest = apr_pstrdup(pool, path); rest;) {
        json = sz_json_member(json, strsep(&rest, "/"));
    }
    return json;
}

static inline const char *text_at(sz_json json, const char *path)
{
    return sz_str_dup(pool, sz_json_string(pool, at(json, path)));
}

/* The arguments that an agent gives, in their order. */
static inline const char *parameters(const char *name)
{
    sz_arguments all = tool(name)->arguments;
    sz_buf *out = sz_buf_make(pool, 0);

    for (apr_size_t i = 0; i < all.count; i++) {
        const sz_argument *given = &all.items[i];
        unsigned types = given->types & ~(unsigned)SZ_JSON_NULL;

        if (given->source != SZ_FROM_AGENT) {
            continue;
        }
        sz_buf_puts(out, CAT(out->len ? ", " : "", given->name, ": "));
        if (given->is_file) {
            sz_buf_puts(out, types & SZ_JSON_ARRAY ? "array" : "file");
        }
        else if ((types | SZ_JSON_NULL) == SZ_JSON_ANY) {
            sz_buf_puts(out, "any");
        }
        else {
            sz_json_write_type_names(out, types, "|");
        }
        sz_buf_puts(out, given->required ? " (required)" : "");
    }
    return sz_buf_cstr(out);
}

/* The schema of one argument. */
static inline sz_json input(const char *name, const char *path)
{
    return at(at(definition(name), "inputSchema/properties"), path);
}

static inline const char *sorted(sz_json json)
{
    sz_buf *out = sz_buf_make(pool, 0);

    if (json.type) {
        sz_node_write(out, sz_tree_make(pool, "", json)->root);
    }
    return sz_buf_cstr(out);
}

static inline char *requoted(const char *json)
{
    return with_double_quotes(json, '\'');
}

/* "" expects an absent value. */
#define assert_json(actual, expected)                                          \
    assert_string_equal(sorted(actual), sorted(sz_json_trusted(                \
                                            sz_str_of(requoted(expected)))))

/* All that an agent can see of the catalog. */
static inline const char *everything(void)
{
    sz_buf *out = sz_buf_make(pool, 0);

    for (apr_size_t id = 0; id < catalog->count; id++) {
        sz_put_card(out, &catalog->tools[id], pool);
        sz_put_full_definition(out, &catalog->tools[id], BUDGET, pool);
        sz_buf_puts(out, catalog->tools[id].path);
    }
    return sz_buf_cstr(out);
}

/* A document whose tool "t" takes the argument "v" of `schema`, in a body. The
 * schemas of `others` are at #/s/NAME. */
static inline const char *taking(const char *schema, const char *others)
{
    return CAT(V3 "paths: {/t: {post: {operationId: t, requestBody: {content: "
                  "{application/json: {schema: {properties: {v: ",
               schema, "}}}}}}}}\ns: {", others, "}\n");
}

#endif
