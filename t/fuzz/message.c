/* An MCP message, from its bytes to the reply. The first line is the headers
 * MCP-Protocol-Version, Mcp-Method and Mcp-Name, between spaces. */
#include "base/ascii.h"
#include "endpoint_support.h"

static const char *take_header(sz_str *line, apr_pool_t *pool)
{
    sz_str value = sz_str_cut(line, ' ');

    return value.len ? sz_str_dup(pool, value) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static sz_service services[] = {{.budget = 4096},
                                    {.budget = 4096, .lists_directly = 1}};
    apr_pool_t *pool = fuzz_pool();
    sz_str body = {(const char *)data, size};
    sz_str line = fuzz_take_line(&body);
    sz_mcp_headers headers;

    headers.version = take_header(&line, pool);
    headers.method = take_header(&line, pool);
    headers.name = take_header(&line, pool);

    sz_host host = make_host(pool);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(services); i++) {
        if (!services[i].catalog) {
            prepare(&services[i]);
        }
        sz_reply reply = sz_exchange_serve(
            sz_exchange_make(&services[i], &host, &headers, pool), body);
        sz_json value = sz_json_parse(pool, reply.body, NULL);
        sz_json_iter batch = sz_json_children(value);

        REQUIRE(reply.status == 202 ? !reply.body.len : value.type != 0);
        if (value.type == SZ_JSON_OBJECT) {
            check_reply(value, pool);
            continue;
        }
        while (sz_json_next(&batch, NULL, &value)) {
            check_reply(value, pool);
        }
    }
    apr_pool_destroy(pool);
    return 0;
}
