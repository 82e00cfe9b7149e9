/* Prints the catalog of an OpenAPI document as lines of JSON, with no server:
 *
 *     list_tools FILE [BUDGET [calls]]
 *
 * First {error} or {warnings}, then {method, path, origin, arguments, card,
 * definition, listed} for each tool. With "calls" it then reads lines of {name,
 * arguments}, and prints {call, refusal?} for each; nothing is sent. With
 * BUDGET "time", it prints what loading and describing cost instead. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "apr_general.h"

#include "base/json_put.h"
#include "catalog/catalog.h"
#include "compose/compose.h"
#include "describe/describe.h"

#define DEFAULT_BUDGET 262144
#define ROUNDS 5

static const char *load(const sz_catalog **catalog, const char *file,
                        apr_pool_t *pool)
{
    sz_catalog_plan plan = {
        .documents = apr_array_make(pool, 1, sizeof(sz_document_source))};
    apr_pool_t *scratch_pool;

    APR_ARRAY_PUSH(plan.documents, sz_document_source) =
        (sz_document_source){.origin = "list_tools", .file = file};
    apr_pool_create_unmanaged(&scratch_pool);
    const char *error = sz_catalog_build(catalog, &plan, pool, scratch_pool);
    apr_pool_destroy(scratch_pool);
    return error;
}

static void print_object(sz_buf *out)
{
    sz_end_object(out);
    puts(sz_buf_cstr(out));
}

static void print_warnings(sz_names warnings, apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_put_object(out, NULL);
    sz_put_array(out, "warnings");
    for (apr_size_t i = 0; i < warnings.count; i++) {
        sz_put_text(out, NULL, warnings.items[i]);
    }
    sz_end_array(out);
    print_object(out);
}

typedef void describer(sz_buf *, const sz_tool *, apr_size_t, apr_pool_t *);

/* Returns its length. */
static apr_size_t put_form(sz_buf *out, const char *key, describer *describe,
                           const sz_tool *tool, apr_size_t budget)
{
    sz_put_object(out, key);
    apr_size_t start = out->len;
    describe(out, tool, budget, out->pool);
    apr_size_t len = out->len - start;
    sz_end_object(out);
    return len;
}

static void put_arguments(sz_buf *out, const char *key, sz_arguments arguments)
{
    static const char *const places[] = {[SZ_IN_PATH] = "path",
                                         [SZ_IN_QUERY] = "query",
                                         [SZ_IN_QUERYSTRING] = "querystring",
                                         [SZ_IN_HEADER] = "header",
                                         [SZ_IN_COOKIE] = "cookie",
                                         [SZ_IN_BODY_FIELD] = "field",
                                         [SZ_IN_BODY] = "body"};

    sz_put_array(out, key);
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->source == SZ_FROM_AGENT) {
            sz_put_object(out, NULL);
            sz_put_text(out, "name", argument->name);
            sz_put_text(out, "wire", argument->wire_name);
            sz_put_text(out, "place", places[argument->place]);
            sz_put_bool(out, "file", argument->is_file);
            sz_put_bool(out, "neededInBody", argument->needed_in_body);
            put_arguments(out, "fields", argument->fields);
            sz_end_object(out);
        }
    }
    sz_end_array(out);
}

static void print_tool(const sz_tool *tool, apr_size_t budget, apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_put_object(out, NULL);
    sz_put_text(out, "method", tool->method);
    sz_put_text(out, "path", tool->path);
    sz_put_text(out, "origin", tool->origin);
    sz_put_text(out, "bodyType", tool->body_media_type);
    put_arguments(out, "arguments", tool->arguments);
    sz_put_object(out, "card");
    sz_put_card(out, tool, pool);
    sz_end_object(out);
    apr_size_t loaded =
        put_form(out, "definition", sz_put_full_definition, tool, budget);
    apr_size_t listed = put_form(out, "listed", sz_put_mcp_tool, tool, budget);
    sz_put_array(out, "bytes");
    sz_put_number(out, NULL, loaded);
    sz_put_number(out, NULL, listed);
    sz_end_array(out);
    print_object(out);
}

static void print_call(const sz_catalog *catalog, sz_str line, apr_pool_t *pool)
{
    sz_json call = sz_json_parse(pool, line, NULL);
    const sz_tool *tool = sz_catalog_find(
        catalog, sz_json_string(pool, sz_json_member(call, "name")));
    const sz_caller caller = {.headers = apr_table_make(pool, 0)};
    sz_answer answer = {.json = sz_buf_make(pool, 0)};
    sz_buf *out = sz_buf_make(pool, 0);
    sz_request request;

    if (tool) {
        sz_compose(&request, tool, sz_json_member(call, "arguments"), &caller,
                   &answer, pool);
    }
    else {
        sz_answer_fail(&answer, SZ_UNKNOWN_TOOL, "There is no such tool.");
    }
    sz_put_object(out, NULL);
    sz_put_raw(out, "call", call.text);
    if (answer.outcome != SZ_OK) {
        sz_put_raw(out, "refusal", sz_buf_str(answer.json));
    }
    print_object(out);
}

static void print_calls(const sz_catalog *catalog, apr_pool_t *scratch_pool)
{
    char *line = NULL;
    size_t size = 0;

    while (getline(&line, &size, stdin) > 0) {
        print_call(catalog, sz_str_of(line), scratch_pool);
        apr_pool_clear(scratch_pool);
    }
    free(line);
}

static double cpu_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* `field` is a line of /proc/self/status. */
static double megabytes(const char *field)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kilobytes = 0;

    while (status && fgets(line, sizeof(line), status)) {
        if (strncmp(line, field, strlen(field)) == 0) {
            kilobytes = strtod(line + strlen(field), NULL);
        }
    }
    if (status) {
        (void)fclose(status);
    }
    return kilobytes / 1024;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b)
           - (*(const double *)a < *(const double *)b);
}

static void print_describe_times(const sz_catalog *catalog, apr_pool_t *pool)
{
    double *times = apr_pcalloc(pool, (catalog->count + 1) * sizeof(*times));
    sz_buf *out = sz_buf_make(pool, DEFAULT_BUDGET);
    apr_pool_t *scratch_pool;

    apr_pool_create(&scratch_pool, pool);
    for (apr_size_t id = 0; id < catalog->count; id++) {
        double start = cpu_microseconds();

        for (int round = 0; round < ROUNDS; round++) {
            out->len = 0;
            sz_put_definition(out, &catalog->tools[id], DEFAULT_BUDGET,
                              scratch_pool);
            apr_pool_clear(scratch_pool);
        }
        times[id] = (cpu_microseconds() - start) / ROUNDS;
    }
    qsort(times, catalog->count, sizeof(*times), by_value);
    printf("\"describe_median_us\":%.1f,\"describe_p99_us\":%.1f}\n",
           times[catalog->count / 2], times[catalog->count * 99 / 100]);
}

static int run(const char *file, const char *budget, bool takes_calls,
               apr_pool_t *pool)
{
    double memory = megabytes("RssAnon:");
    double start = cpu_microseconds();
    const sz_catalog *catalog;
    const char *error = load(&catalog, file, pool);
    apr_pool_t *scratch_pool;

    if (error) {
        sz_buf *out = sz_buf_make(pool, 0);

        sz_put_object(out, NULL);
        sz_put_text(out, "error", error);
        print_object(out);
        return EXIT_FAILURE;
    }
    if (strcmp(budget, "time") == 0) {
        printf("{\"tools\":%zu,\"load_ms\":%.0f,\"kept_mb\":%.1f,"
               "\"peak_mb\":%.1f,",
               catalog->count, (cpu_microseconds() - start) / 1000,
               megabytes("RssAnon:") - memory, megabytes("VmHWM:"));
        print_describe_times(catalog, pool);
        return EXIT_SUCCESS;
    }
    print_warnings(catalog->warnings, pool);
    apr_pool_create(&scratch_pool, pool);
    for (apr_size_t id = 0; id < catalog->count; id++) {
        print_tool(&catalog->tools[id], strtoul(budget, NULL, 10),
                   scratch_pool);
        apr_pool_clear(scratch_pool);
    }
    if (takes_calls) {
        print_calls(catalog, scratch_pool);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    apr_pool_t *pool;

    if (argc < 2 || apr_initialize() || apr_pool_create(&pool, NULL)) {
        (void)fputs("usage: list_tools FILE [BUDGET [calls] | time]\n", stderr);
        return 2;
    }
    int status =
        run(argv[1], argc > 2 ? argv[2] : APR_STRINGIFY(DEFAULT_BUDGET),
            argc > 3, pool);
    apr_terminate();
    return status;
}
