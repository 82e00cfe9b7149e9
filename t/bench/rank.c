/* Usage: rank DOCUMENT QUERIES [DOCUMENT QUERIES]...
 *
 * For each line of QUERIES, prints the best ten operations as "METHOD path",
 * separated by tabs. */
#include <stdio.h>
#include <stdlib.h>

#include "apr_general.h"

#include "curation/argument_rules.h"
#include "curation/selection.h"
#include "search/search.h"

#define HITS 10

static const sz_catalog *read_catalog(const char *file, apr_pool_t *pool)
{
    sz_catalog_plan plan = {apr_array_make(pool, 1, sizeof(sz_document_source)),
                            apr_array_make(pool, 0, sizeof(sz_tool_source)),
                            apr_array_make(pool, 0, sizeof(sz_selector)),
                            apr_array_make(pool, 0, sizeof(sz_argument_rule))};
    const sz_catalog *catalog;

    APR_ARRAY_PUSH(plan.documents, sz_document_source) =
        (sz_document_source){.origin = "rank", .file = file, .base_path = "/"};

    const char *error = sz_catalog_build(&catalog, &plan, pool, pool);

    if (error) {
        (void)fprintf(stderr, "%s\n", error);
        exit(EXIT_FAILURE);
    }
    return catalog;
}

static void rank(const sz_catalog *catalog, FILE *queries, apr_pool_t *pool)
{
    const sz_index *index = sz_index_build(catalog, pool, pool);
    const unsigned char verdict = SZ_ALLOW;
    sz_view view = {apr_pcalloc(pool, catalog->count * sizeof(apr_uint32_t)),
                    &verdict,
                    {[SZ_ALLOW] = catalog->count},
                    SZ_UNKNOWN};
    char line[SZ_QUERY_MAX_BYTES];

    while (fgets(line, sizeof(line), queries)) {
        sz_query query = {.text = {line, strcspn(line, "\n")}, .limit = HITS};
        apr_uint32_t hits[HITS];
        apr_size_t count = sz_search(index, &view, &query, hits, pool).count;

        for (apr_size_t i = 0; i < count; i++) {
            const sz_tool *tool = &catalog->tools[hits[i]];

            printf("%s%s %s", i ? "\t" : "", tool->method, tool->path);
        }
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    apr_pool_t *pool;

    if (apr_initialize() || apr_pool_create(&pool, NULL)) {
        return EXIT_FAILURE;
    }
    for (int i = 1; i + 1 < argc; i += 2) {
        FILE *queries = fopen(argv[i + 1], "r");

        if (!queries) {
            perror(argv[i + 1]);
            return EXIT_FAILURE;
        }
        rank(read_catalog(argv[i], pool), queries, pool);
        (void)fclose(queries);
        apr_pool_clear(pool);
    }
    apr_terminate();
    return EXIT_SUCCESS;
}
