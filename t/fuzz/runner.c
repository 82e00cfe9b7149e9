/* All that a script's runner may send. Each line is a frame: its kind, then its
 * bytes. A line that starts with "=" is sent as it is, with its own length. */
#include "base/ascii.h"
#include "endpoint_support.h"

#define BUDGET 4096
#define REQUEST                                                                \
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":"      \
    "{\"name\":\"run_script\",\"arguments\":{\"code\":\"1\\n2\"}}}"

typedef struct {
    sz_str unread;
    apr_pool_t *pool;
    bool is_open;
} fake_runner;

static sz_link_state open_runner(void *baton)
{
    ((fake_runner *)baton)->is_open = true;
    return SZ_LINK_OK;
}

static void close_runner(void *baton)
{
    ((fake_runner *)baton)->is_open = false;
}

static sz_link_state take(void *baton, sz_str head, sz_str body)
{
    const fake_runner *runner = baton;

    REQUIRE(runner->is_open);
    REQUIRE(*head.ptr == SZ_FRAME_CODE || fuzz_is_object(body, runner->pool));
    return SZ_LINK_OK;
}

static sz_link_state give(void *baton, char *into, apr_size_t len)
{
    fake_runner *runner = baton;

    if (len > runner->unread.len) {
        return SZ_LINK_ENDED;
    }
    memcpy(into, runner->unread.ptr, len);
    runner->unread = sz_str_after(runner->unread, len);
    return SZ_LINK_OK;
}

static bool make_room(void *baton, apr_size_t len, apr_pool_t *pool)
{
    (void)baton;
    (void)pool;
    return len <= (apr_size_t)BUDGET * 4;
}

static void report(void *baton, const char *cause)
{
    (void)baton;
    REQUIRE(strlen(cause) < BUDGET);
}

static sz_str make_frames(sz_str input, apr_pool_t *pool)
{
    sz_buf *frames = sz_buf_make(pool, 0);

    while (input.len) {
        sz_str line = fuzz_take_line(&input);

        if (line.len && *line.ptr != '=') {
            sz_frame_head head = {*line.ptr, (uint32_t)line.len - 1};

            sz_buf_add(frames, (sz_str){(const char *)&head, sizeof(head)});
        }
        sz_buf_add(frames, sz_str_after(line, line.len > 0));
    }
    return sz_buf_str(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static sz_service service = {.budget = BUDGET, .scripts = SZ_SCRIPTS_ON};
    apr_pool_t *pool = fuzz_pool();
    fake_runner runner = {make_frames((sz_str){(const char *)data, size}, pool),
                          pool, false};
    sz_host host = make_host(pool);

    if (!service.catalog) {
        prepare(&service);
    }
    host.runner = (sz_link){.baton = &runner,
                            .open = open_runner,
                            .write = take,
                            .read = give,
                            .make_room = make_room,
                            .close = close_runner,
                            .report = report};

    sz_reply reply = sz_exchange_serve(
        sz_exchange_make(&service, &host, &(sz_mcp_headers){0}, pool),
        sz_str_of(REQUEST));
    REQUIRE(!runner.is_open);
    REQUIRE(check_reply(sz_json_parse(pool, reply.body, NULL), pool) <= BUDGET);
    apr_pool_destroy(pool);
    return 0;
}
