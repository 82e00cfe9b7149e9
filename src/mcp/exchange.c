#include "mcp/exchange.h"

#include "base/json_put.h"
#include "base/utf8.h"
#include "mcp/reply.h"
#include "mcp/tools_list.h"
#include "mcp/invoke_tool.h"

#define STATUS_OK 200
#define STATUS_ACCEPTED 202
#define STATUS_BAD_REQUEST 400
#define STATUS_NOT_FOUND 404

struct sz_exchange {
    const sz_service *service;
    const sz_host *host;
    sz_mcp_headers headers;
    apr_pool_t *pool;

    sz_buf *out;
    int status;
    bool is_batch;
    bool has_expired;

    sz_message *messages;
    apr_size_t count;
    apr_size_t current;

    /* The tool call under way. */
    sz_meta_tool meta_tool;
    sz_meta_call meta;
    apr_time_t started;
};

sz_exchange *sz_exchange_make(const sz_service *service, const sz_host *host,
                              const sz_mcp_headers *headers, apr_pool_t *pool)
{
    sz_exchange *exchange = apr_palloc(pool, sizeof(*exchange));

    *exchange = (sz_exchange){.service = service,
                              .host = host,
                              .headers = *headers,
                              .pool = pool,
                              .out = sz_buf_make(pool, 0),
                              .status = STATUS_OK};
    return exchange;
}

static const sz_message *current(const sz_exchange *exchange)
{
    return &exchange->messages[exchange->current];
}

static void write_error(sz_exchange *exchange, sz_rpc_code code,
                        const char *text)
{
    sz_reply_write_error(exchange->out, current(exchange), code, text);
}

static void write_unknown(sz_exchange *exchange, sz_rpc_code code,
                          const char *label, sz_json name, apr_pool_t *pool)
{
    write_error(exchange, code,
                apr_pstrcat(pool, label,
                            sz_utf8_excerpt(pool, sz_json_string(pool, name)),
                            NULL));
}

static void list_tools(sz_exchange *exchange, apr_pool_t *pool)
{
    const sz_service *service = exchange->service;
    const sz_message *message = current(exchange);
    sz_buf *members = sz_buf_make(pool, 4096);

    if (sz_tools_list_write(members, service, &exchange->host->lister,
                            sz_json_member(message->params, "cursor"), pool)) {
        sz_reply_write_list(exchange->out, message, sz_buf_str(members),
                            service);
    }
    else {
        write_error(exchange, SZ_RPC_INVALID_PARAMS, "Invalid cursor");
    }
}

/* Set meta_tool, and tool for an operation that is listed directly. */
static bool find_tool(sz_exchange *exchange, sz_str name)
{
    const sz_service *service = exchange->service;

    for (sz_meta_tool meta = 0; meta < SZ_META_TOOL_COUNT; meta++) {
        if (sz_str_is(name, sz_meta_tools[meta]->name)
            && sz_meta_tools[meta]->is_offered(service,
                                               &exchange->host->lister)) {
            exchange->meta_tool = meta;
            return true;
        }
    }
    if (service->lists_directly) {
        exchange->meta.call.arguments = exchange->meta.given;
        exchange->meta.call.tool = sz_service_find(service, name);
    }
    return exchange->meta.call.tool != NULL;
}

static void record_call(sz_exchange *exchange)
{
    const sz_message *message = current(exchange);
    const sz_meta_call *meta = &exchange->meta;
    sz_call_record record = {.meta_tool = exchange->meta_tool,
                             .id = message->id,
                             .name = message->name,
                             .arguments = meta->given,
                             .call = &meta->call,
                             .outcome = meta->answer.outcome,
                             .is_late = exchange->has_expired,
                             .elapsed = apr_time_now() - exchange->started};

    exchange->host->record(exchange->host->baton, &record);
}

static void finish_call(sz_exchange *exchange)
{
    const sz_meta_call *meta = &exchange->meta;

    if (meta->call.question.len) {
        sz_reply_write_question(exchange->out, current(exchange),
                                meta->call.question);
    }
    else {
        sz_reply_write_answer(exchange->out, current(exchange), &meta->answer);
    }
    record_call(exchange);
}

static void run_tool(sz_exchange *exchange)
{
    const sz_meta_tool_spec *spec = sz_meta_tools[exchange->meta_tool];
    sz_meta_call *meta = &exchange->meta;

    if (!sz_meta_charge(meta)) {
        return;
    }
    if (meta->call.tool) {
        sz_invoke(meta);
    }
    else if (sz_meta_read_arguments(meta, spec)) {
        spec->run(meta);
    }
}

static void call_tool(sz_exchange *exchange, apr_pool_t *pool)
{
    const sz_message *message = current(exchange);
    sz_json name = message->name;
    sz_json arguments = message->arguments;

    exchange->started = apr_time_now();
    exchange->meta = (sz_meta_call){
        .service = exchange->service,
        .lister = &exchange->host->lister,
        .host = exchange->host,
        .pool = pool,
        .id = message->id,
        .given = arguments.type == SZ_JSON_OBJECT ? arguments : (sz_json){0},
        .call = {.params = message->params, .is_modern = message->is_modern},
        .answer = {.json = sz_buf_make(pool, 0)},
    };
    exchange->meta_tool = SZ_INVOKE_TOOL;
    if (name.type != SZ_JSON_STRING
        || arguments.type & ~(unsigned)(SZ_JSON_OBJECT | SZ_JSON_NULL)) {
        write_error(exchange, SZ_RPC_INVALID_PARAMS,
                    "name must be a string, and arguments an object");
        exchange->meta.answer.outcome = SZ_INVALID_TYPE;
        record_call(exchange);
    }
    else if (!find_tool(exchange, sz_json_string(pool, name))) {
        write_unknown(exchange, SZ_RPC_INVALID_PARAMS, "Unknown tool: ", name,
                      pool);
        exchange->meta.answer.outcome = SZ_UNKNOWN_TOOL;
        record_call(exchange);
    }
    else {
        run_tool(exchange);
        if (!exchange->has_expired) {
            finish_call(exchange);
        }
    }
}

static void answer_request(sz_exchange *exchange, apr_pool_t *pool)
{
    const sz_message *message = current(exchange);

    if (sz_json_string_is(message->method, "tools/call")) {
        call_tool(exchange, pool);
    }
    else if (sz_json_string_is(message->method, "tools/list")) {
        list_tools(exchange, pool);
    }
    else if (sz_json_string_is(message->method, message->is_modern
                                                    ? "server/discover"
                                                    : "initialize")) {
        sz_reply_write_server(exchange->out, message, exchange->service);
    }
    else if (!message->is_modern
             && sz_json_string_is(message->method, "ping")) {
        sz_reply_write_empty(exchange->out, message);
    }
    else {
        /* A legacy client takes a 404 for the end of its session. */
        exchange->status = message->is_modern ? STATUS_NOT_FOUND : STATUS_OK;
        write_unknown(exchange, SZ_RPC_METHOD_NOT_FOUND,
                      "Method not found: ", message->method, pool);
    }
}

static void answer_message(sz_exchange *exchange, apr_pool_t *pool)
{
    const sz_host *host = exchange->host;
    const sz_message *message = current(exchange);

    if (!message->refusal && !message->id.type) {
        return;
    }
    if (exchange->is_batch && !exchange->out->len) {
        sz_put_array(exchange->out, NULL);
    }
    if (message->refusal) {
        exchange->status = exchange->is_batch ? STATUS_OK : STATUS_BAD_REQUEST;
        write_error(exchange, message->refusal_code, message->refusal);
    }
    else if (exchange->has_expired
             || (exchange->current && !host->allows_more(host->baton))) {
        write_error(exchange, SZ_RPC_INTERNAL_ERROR,
                    "Not run, because the batch has timed out");
    }
    else if (exchange->out->len > SZ_BATCH_MAX_REPLY_MB << 20) {
        write_error(
            exchange, SZ_RPC_INTERNAL_ERROR,
            "Not run, because the batch's replies have passed " APR_STRINGIFY(
                SZ_BATCH_MAX_REPLY_MB) " MB");
    }
    else {
        answer_request(exchange, pool);
    }
}

static sz_reply finish_reply(sz_exchange *exchange)
{
    if (exchange->out->len == 0) {
        return (sz_reply){STATUS_ACCEPTED, {"", 0}};
    }
    if (exchange->is_batch) {
        sz_end_array(exchange->out);
    }
    return (sz_reply){exchange->status, sz_buf_str(exchange->out)};
}

static sz_reply refuse_body(sz_exchange *exchange, sz_rpc_code code,
                            const char *text)
{
    sz_reply_write_error(exchange->out, NULL, code, text);
    return (sz_reply){STATUS_BAD_REQUEST, sz_buf_str(exchange->out)};
}

/* Returns why the batch as a whole is refused, or NULL. */
static const char *read_batch(sz_exchange *exchange, sz_json batch)
{
    const char *version = exchange->headers.version;
    sz_json_iter items = sz_json_children(batch);
    sz_json item;

    if (version && strcmp(version, SZ_BATCH_REVISION) != 0) {
        return "Only revision " SZ_BATCH_REVISION " has batches";
    }
    exchange->messages =
        apr_palloc(exchange->pool, SZ_BATCH_MAX_MESSAGES * sizeof(sz_message));
    while (sz_json_next(&items, NULL, &item)) {
        sz_message message =
            sz_message_read(item, &exchange->headers, exchange->pool);

        if (exchange->count == SZ_BATCH_MAX_MESSAGES) {
            return "A batch holds at most " APR_STRINGIFY(
                SZ_BATCH_MAX_MESSAGES) " messages";
        }
        if (message.is_modern
            || sz_json_string_is(message.method, "initialize")) {
            return "A batch cannot hold initialize or a " SZ_MODERN_REVISION
                   " request";
        }
        exchange->messages[exchange->count++] = message;
    }
    return exchange->count ? NULL : "A batch cannot be empty";
}

static sz_reply serve_batch(sz_exchange *exchange, sz_json batch)
{
    const char *refusal = read_batch(exchange, batch);
    apr_pool_t *message_pool;

    if (refusal) {
        return refuse_body(exchange, SZ_RPC_INVALID_REQUEST, refusal);
    }
    exchange->is_batch = true;
    apr_pool_create(&message_pool, exchange->pool);
    apr_pool_tag(message_pool, "sezzlee_message");
    for (; exchange->current < exchange->count; exchange->current++) {
        answer_message(exchange, message_pool);
        if (exchange->has_expired) {
            return (sz_reply){0};
        }
        apr_pool_clear(message_pool);
    }
    return finish_reply(exchange);
}

sz_reply sz_exchange_serve(sz_exchange *exchange, sz_str body)
{
    sz_json_error error;
    sz_json value = sz_json_parse(exchange->pool, body, &error);

    if (!value.type) {
        return refuse_body(exchange, SZ_RPC_PARSE_ERROR,
                           apr_psprintf(exchange->pool,
                                        "Parse error at byte %" APR_SIZE_T_FMT
                                        ": %s",
                                        error.offset, error.cause));
    }
    if (value.type == SZ_JSON_ARRAY) {
        return serve_batch(exchange, value);
    }
    exchange->messages = apr_palloc(exchange->pool, sizeof(sz_message));
    exchange->messages[exchange->count++] =
        sz_message_read(value, &exchange->headers, exchange->pool);
    answer_message(exchange, exchange->pool);
    return finish_reply(exchange);
}

sz_reply sz_exchange_expire(sz_exchange *exchange, const sz_response *so_far)
{
    sz_meta_call *meta = &exchange->meta;

    exchange->has_expired = true;
    if (meta->time_out) {
        meta->time_out(meta->time_out_baton);
    }
    else {
        sz_call_time_out(&meta->call, &exchange->host->invoker, so_far,
                         &meta->answer, meta->pool);
    }
    finish_call(exchange);
    while (++exchange->current < exchange->count) {
        answer_message(exchange, exchange->pool);
    }
    return finish_reply(exchange);
}
