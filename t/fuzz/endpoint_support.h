/* An endpoint of three tools, and a server around it that needs no httpd. */
#ifndef SZ_ENDPOINT_SUPPORT_H
#define SZ_ENDPOINT_SUPPORT_H

#include "mcp/exchange.h"
#include "support.h"

static const sz_tool_source sources[] = {
    {"fuzz:1", "get_order", "GET", "/orders/{id:integer}?expand={expand}",
     "Fetch an order"},
    {"fuzz:2", "add_order", "POST", "/orders", "Create an order"},
    {"fuzz:3", "drop_order", "DELETE", "/orders/{id}", "Cancel an order"}};

/* Each tool is its own gate. */
static const apr_uint32_t gates[] = {0, 1, 2};
static const unsigned char verdicts[] = {SZ_UNKNOWN, SZ_DENY, SZ_ALLOW};

static void view(void *baton, sz_view *seen)
{
    (void)baton;
    *seen = (sz_view){gates, verdicts, {1, 1, 1}, SZ_UNKNOWN};
}

static sz_verdict verdict(void *baton, const sz_tool *tool)
{
    (void)baton;
    return verdicts[tool->id];
}

static const sz_stored *fetch(void *baton, sz_str handle, apr_pool_t *pool)
{
    static const char body[] =
        "{\"rows\":[{\"id\":1},{\"id\":2}],\"s\":\"text\"}";
    static const sz_stored stored = {.tool_name = "get_order",
                                     .is_json = true,
                                     .body = {body, sizeof(body) - 1}};

    (void)baton;
    (void)pool;
    return sz_str_is(handle, "h") ? &stored : NULL;
}

/* The backend answers with the request's own body. */
static const sz_response *echo(void *pool, const sz_request *request,
                               apr_size_t max_body)
{
    sz_capture *capture = sz_capture_make("POST", max_body, pool);

    sz_capture_feed(
        capture,
        sz_str_of("HTTP/1.1 200 OK\r\nContent-Type: text/json\r\n\r\n"));
    sz_capture_feed(capture, request->body);
    return sz_capture_finish(capture, 0);
}

static bool allows_more(void *baton)
{
    (void)baton;
    return true;
}

static int charge(void *baton)
{
    (void)baton;
    return 0;
}

static void record(void *baton, const sz_call_record *done)
{
    (void)baton;
    REQUIRE(done->meta_tool < SZ_META_TOOL_COUNT
            && done->outcome < SZ_OUTCOME_COUNT);
}

static void prepare(sz_service *service)
{
    apr_pool_t *pool = fuzz_lasting_pool();
    apr_array_header_t *none = apr_array_make(pool, 0, 1);
    sz_catalog_plan plan = {.documents = none,
                            .tools =
                                apr_array_make(pool, 3, sizeof(sz_tool_source)),
                            .selectors = none,
                            .rules = none};
    const sz_catalog *catalog;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(sources); i++) {
        APR_ARRAY_PUSH(plan.tools, sz_tool_source) = sources[i];
    }

    apr_pool_t *scratch_pool = fuzz_pool();
    REQUIRE(!sz_catalog_build(&catalog, &plan, pool, scratch_pool));
    REQUIRE(!sz_service_prepare(service, catalog, pool, scratch_pool));
    apr_pool_destroy(scratch_pool);
}

/* Returns the length of its text. */
static apr_size_t check_reply(sz_json reply, apr_pool_t *pool)
{
    sz_json result = sz_json_member(reply, "result");
    sz_json_iter blocks = sz_json_children(sz_json_member(result, "content"));
    sz_json block;

    REQUIRE(sz_json_string_is(sz_json_member(reply, "jsonrpc"), "2.0"));
    REQUIRE(!result.type != !sz_json_member(reply, "error").type);
    if (sz_json_next(&blocks, NULL, &block)) {
        sz_str text = sz_json_string(pool, sz_json_member(block, "text"));

        REQUIRE(fuzz_is_object(text, pool));
        return text.len;
    }
    return 0;
}

static sz_host make_host(apr_pool_t *pool)
{
    sz_caller *caller = apr_palloc(pool, sizeof(*caller));

    *caller = (sz_caller){.headers = apr_table_make(pool, 1)};
    return (sz_host){.lister = {.view = view,
                                .verdict = verdict,
                                .probe = verdict,
                                .probes_per_search = 1,
                                .fetch = fetch},
                     .invoker = {.baton = pool,
                                 .caller = caller,
                                 .send = echo,
                                 .limits = {.budget = 4096}},
                     .allows_more = allows_more,
                     .charge = charge,
                     .record = record};
}

#endif
