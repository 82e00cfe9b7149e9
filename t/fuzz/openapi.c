/* Any bytes as an OpenAPI document: every tool that comes of them is described
 * in valid JSON within its budget, and is what tool.h promises. */
#include "support.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/json_put.h"
#include "catalog/catalog.h"
#include "curation/argument_rules.h"
#include "curation/selection.h"
#include "describe/describe.h"
#include "openapi/operation_path.h"

#define MOST_DESCRIBED 8

static char directory[] = "/tmp/sezzlee-fuzz-XXXXXX";
static const char *path_of_input;

static void remove_files(void)
{
    (void)remove(path_of_input);
    (void)remove(directory);
}

/* In a directory of its own, so that a $ref has no other file to read. */
static const char *as_file(const uint8_t *data, size_t size)
{
    static int file;

    if (!path_of_input) {
        REQUIRE(mkdtemp(directory));
        path_of_input =
            apr_pstrcat(fuzz_lasting_pool(), directory, "/api", NULL);
        REQUIRE((file = creat(path_of_input, S_IRUSR | S_IWUSR)) >= 0);
        REQUIRE(atexit(remove_files) == 0);
    }
    REQUIRE(pwrite(file, data, size, 0) == (ssize_t)size);
    REQUIRE(ftruncate(file, (off_t)size) == 0);
    return path_of_input;
}

static void check_closed(sz_buf *out, apr_size_t budget)
{
    REQUIRE(out->len <= budget);
    sz_buf_putc(out, '}');
    REQUIRE(sz_json_parse(out->pool, sz_buf_str(out), NULL).type
            == SZ_JSON_OBJECT);
    out->len = 0;
}

static void check_descriptions(const sz_tool *tool, apr_pool_t *pool)
{
    static const apr_size_t budgets[] = {4000, 100000};
    sz_buf *out = sz_buf_make(pool, 0);

    sz_put_object(out, NULL);
    sz_put_card(out, tool, pool);
    check_closed(out, budgets[0]);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(budgets); i++) {
        sz_put_object(out, NULL);
        sz_put_full_definition(out, tool, budgets[i], pool);
        check_closed(out, budgets[i]);
        sz_put_object(out, NULL);
        sz_put_mcp_tool(out, tool, budgets[i], pool);
        check_closed(out, budgets[i]);
    }
}

static bool is_path_argument(const sz_tool *tool, sz_str name)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && sz_str_is(name, argument->wire_name)) {
            return argument->source != SZ_FROM_NOWHERE;
        }
    }
    return false;
}

static bool is_fit_for_a_header(const char *text)
{
    return !text || !sz_ascii_has_control(sz_str_of(text));
}

static void check_arguments(sz_arguments arguments)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        REQUIRE(is_fit_for_a_header(argument->media_type));
        REQUIRE(argument->place != SZ_IN_HEADER
                || sz_ascii_is_token(sz_str_of(argument->wire_name)));
        for (apr_size_t j = 0; j < i && argument->source == SZ_FROM_AGENT;
             j++) {
            REQUIRE(arguments.items[j].source != SZ_FROM_AGENT
                    || strcmp(argument->name, arguments.items[j].name) != 0);
        }
        check_arguments(argument->fields);
    }
}

static void check_tool(const sz_catalog *catalog, const sz_tool *tool)
{
    sz_str name = sz_str_of(tool->name);
    const char *path = tool->path;

    REQUIRE(name.len && name.len <= 64 && sz_ascii_is_made_of(name, "_"));
    REQUIRE(sz_catalog_find(catalog, name) == tool);
    REQUIRE(sz_ascii_is_token(sz_str_of(tool->method)) && *path == '/');
    REQUIRE(is_fit_for_a_header(tool->accept));
    REQUIRE(is_fit_for_a_header(tool->body_media_type));
    while (sz_path_next_variable(&path, &name)) {
        REQUIRE(is_path_argument(tool, name));
    }
    check_arguments(tool->arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    apr_pool_t *pool = fuzz_pool();
    apr_pool_t *scratch_pool = fuzz_pool();
    sz_catalog_plan plan = {
        .documents = apr_array_make(pool, 1, sizeof(sz_document_source))};
    const sz_catalog *catalog;

    APR_ARRAY_PUSH(plan.documents, sz_document_source) =
        (sz_document_source){.origin = "fuzz", .file = as_file(data, size)};
    const char *error = sz_catalog_build(&catalog, &plan, pool, scratch_pool);
    apr_pool_destroy(scratch_pool);

    REQUIRE(is_fit_for_a_header(error));
    for (apr_size_t id = 0; !error && id < catalog->count; id++) {
        check_tool(catalog, &catalog->tools[id]);
        if (id < MOST_DESCRIBED) {
            check_descriptions(&catalog->tools[id], pool);
        }
    }
    apr_pool_destroy(pool);
    return 0;
}
