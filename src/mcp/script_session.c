#include "mcp/script_session.h"

#include "base/json_put.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "mcp/invoke_tool.h"
#include "mcp/read_result.h"
#include "script/changes.h"

#define MOST_MESSAGE_BYTES 250
/* Of an answer's own members, beside a body or a value. */
#define FRAME_BYTES 64
#define HEADERS_BYTES 65536

#define TOO_MANY_CALLS                                                         \
    "The script passed its limit of " APR_STRINGIFY(                           \
        SZ_SCRIPT_MAX_CALLS) " calls."
#define TOO_MUCH_INPUT                                                         \
    "The script's answers passed their limit of " APR_STRINGIFY(               \
        SZ_SCRIPT_MAX_INPUT_MB) " MB in all."

typedef struct {
    sz_meta_call *meta;
    const sz_link *link;
    sz_host host; /* the caller's, with answers that are not cut to a budget */
    apr_int64_t last_line;

    sz_changes changes;
    int requests;
    int calls;
    int failed_calls;
    apr_size_t input_bytes;
    bool has_ended;

    /* The request in hand. */
    sz_meta_call step;
    sz_json request;
    apr_time_t started;
    apr_int64_t line;
} session;

static void put_counts(sz_buf *out, const session *script)
{
    sz_put_number(out, "calls", (apr_uint64_t)script->calls);
    /* A script may not have waited for them. */
    if (script->failed_calls) {
        sz_put_number(out, "failedCalls", (apr_uint64_t)script->failed_calls);
    }
}

/* `cause` is the error of a call, or empty. */
static void fail_with(session *script, const char *message, sz_str cause)
{
    sz_meta_call *meta = script->meta;
    sz_buf *members = sz_buf_make(meta->pool, 0);

    if (script->line > 0) {
        sz_put_number(members, "line", (apr_uint64_t)script->line);
    }
    sz_put_raw(members, "cause", cause);
    put_counts(members, script);
    sz_changes_put(members, &script->changes);
    sz_answer_error(&meta->answer, &(sz_error){.outcome = SZ_SCRIPT_FAILED,
                                               .message = message,
                                               .members = sz_buf_str(members)});
    script->has_ended = true;
}

static void fail(session *script, const char *message)
{
    fail_with(script, message, (sz_str){0});
}

static bool check_link(session *script, sz_link_state state)
{
    if (state != SZ_LINK_OK) {
        fail(script, sz_link_state_cause(state));
    }
    return state == SZ_LINK_OK;
}

/* A syntax error at the end is found on a line that the runner added. */
static void read_line(session *script, sz_json request)
{
    sz_json line = sz_json_member(request, "line");

    script->line = line.type == SZ_JSON_INTEGER ? sz_json_integer(line) : 0;
    if (script->line > script->last_line) {
        script->line = script->last_line;
    }
}

static const char *read_message(sz_json object, apr_pool_t *pool)
{
    sz_str text = sz_json_string(pool, sz_json_member(object, "message"));

    return sz_str_dup(pool, sz_utf8_prefix(text, MOST_MESSAGE_BYTES));
}

static void take_failure(session *script, sz_json failure, apr_pool_t *pool)
{
    sz_json thrown = sz_json_member(failure, "thrown");

    read_line(script, failure);
    if (thrown.text.len <= script->meta->service->budget / 16) {
        fail_with(script, read_message(failure, pool), thrown.text);
    }
    else {
        fail(script, read_message(thrown, pool));
    }
}

static void take_value(session *script, sz_json value, apr_pool_t *pool)
{
    const sz_result_limits *limits = &script->meta->host->invoker.limits;
    sz_stored stored = {
        .tool_name = "run_script", .is_json = true, .body = value.text};
    sz_buf *out = sz_answer_start(&script->meta->answer);

    script->has_ended = true;
    sz_put_object(out, NULL);
    put_counts(out, script);
    if (value.text.len + FRAME_BYTES <= limits->budget) {
        sz_put_raw(out, "value", value.text);
    }
    else if (!sz_result_put_stored(out, &stored, limits, pool)) {
        fail(script,
             apr_psprintf(
                 pool,
                 "The script ran to its end, but its value of %" APR_SIZE_T_FMT
                 " bytes passes the limit of %" APR_SIZE_T_FMT ". Return less.",
                 value.text.len, limits->budget));
        return;
    }
    sz_end_object(out);
}

static void record_step(session *script, bool is_late)
{
    const sz_meta_call *step = &script->step;
    sz_call_record record = {.meta_tool = SZ_INVOKE_TOOL,
                             .id = step->id,
                             .name =
                                 sz_json_trusted(sz_str_of("\"run_script\"")),
                             .arguments = script->request,
                             .call = &step->call,
                             .outcome = step->answer.outcome,
                             .is_late = is_late,
                             .elapsed = apr_time_now() - script->started};

    script->calls++;
    script->failed_calls += record.outcome != SZ_OK;
    script->host.record(script->host.baton, &record);
}

/* On the thread that answers while a call is stuck. */
static void time_out(void *baton)
{
    session *script = baton;

    script->link->close(script->link->baton);
    script->step.answer.outcome = SZ_INVOKE_TIMEOUT;
    sz_changes_note(&script->changes, &script->step.call, SZ_INVOKE_TIMEOUT);
    record_step(script, true);
    check_link(script, SZ_LINK_OUT_OF_TIME);
}

static void make_call(session *script, sz_json request)
{
    sz_meta_call *step = &script->step;
    sz_json name = sz_json_member(request, "name");
    sz_json arguments = sz_json_member(request, "arguments");
    bool only_reads = step->service->scripts == SZ_SCRIPTS_READONLY;

    script->request = request;
    step->call.arguments =
        arguments.type == SZ_JSON_OBJECT ? arguments : (sz_json){0};
    script->started = apr_time_now();
    if (name.type != SZ_JSON_STRING
        || arguments.type & ~(unsigned)(SZ_JSON_OBJECT | SZ_JSON_NULL)) {
        sz_answer_fail(&step->answer, SZ_INVALID_TYPE,
                       "call() takes a name and an object of arguments.");
    }
    else if (sz_meta_charge(step) && sz_invoke_choose(step, name, only_reads)) {
        sz_invoke(step);
    }
    if (script->has_ended) {
        return;
    }
    if (step->call.response) {
        sz_changes_note(&script->changes, &step->call, step->answer.outcome);
    }
    record_step(script, false);
}

static void fetch_stored(sz_meta_call *step, sz_json request)
{
    sz_str handle =
        sz_json_string(step->pool, sz_json_member(request, "handle"));
    const sz_stored *stored =
        sz_read_result_fetch(step->lister, handle, &step->answer, step->pool);

    if (!stored) {
        return;
    }
    if (stored->is_json) {
        sz_buf_add(step->answer.json, stored->body);
    }
    else if (stored->is_binary) {
        sz_json_write_base64(step->answer.json, stored->body);
    }
    else {
        sz_json_write_string(step->answer.json, stored->body);
    }
}

/* A script has no content blocks, so an image is a body like any other. */
static sz_str text_for_script(const sz_answer *answer, apr_pool_t *pool)
{
    sz_str object = sz_buf_str(answer->json);

    if (!answer->media_type) {
        return object;
    }

    sz_buf *out = sz_buf_make(pool, 0);
    sz_put_object(out, NULL);
    sz_put_raw(out, NULL, (sz_str){object.ptr + 1, object.len - 2});
    sz_put_text(out, "bodyEncoding", "base64");
    sz_put_key(out, "body");
    sz_json_write_base64(out, answer->media);
    sz_end_object(out);
    return sz_buf_str(out);
}

static void reply(session *script, const sz_answer *answer)
{
    sz_str text = text_for_script(answer, script->step.pool);

    script->input_bytes += text.len;
    if (script->input_bytes > SZ_SCRIPT_MAX_INPUT_MB << 20) {
        fail(script, TOO_MUCH_INPUT);
        return;
    }
    check_link(script, sz_link_send(script->link,
                                    answer->outcome == SZ_OK ? SZ_FRAME_RETURN
                                                             : SZ_FRAME_THROW,
                                    text));
}

static void serve_request(session *script, const sz_frame *frame,
                          apr_pool_t *pool)
{
    const sz_meta_call *meta = script->meta;

    read_line(script, frame->value);
    if (++script->requests > SZ_SCRIPT_MAX_CALLS) {
        fail(script, TOO_MANY_CALLS);
        return;
    }
    script->step = (sz_meta_call){
        .service = meta->service,
        .lister = meta->lister,
        .host = &script->host,
        .pool = pool,
        .id = meta->id,
        .call = {.params = meta->call.params, .is_scripted = true},
        .answer = {.json = sz_buf_make(pool, 0)},
    };
    if (frame->kind == SZ_FRAME_CALL) {
        make_call(script, frame->value);
    }
    else {
        fetch_stored(&script->step, frame->value);
    }
    if (!script->has_ended) {
        reply(script, &script->step.answer);
    }
}

static void serve_frame(session *script, apr_pool_t *pool)
{
    const sz_link *link = script->link;
    sz_frame frame;

    /* What stops it between two requests has no line. */
    script->line = 0;
    if (!check_link(script, sz_link_receive(link, &frame, pool))) {
        return;
    }
    switch (frame.kind) {
    case SZ_FRAME_VALUE:
        take_value(script, frame.value, pool);
        break;
    case SZ_FRAME_FAILURE:
        take_failure(script, frame.value, pool);
        break;
    case SZ_FRAME_NO_SANDBOX:
        link->report(link->baton, read_message(frame.value, pool));
        check_link(script, SZ_LINK_UNAVAILABLE);
        break;
    default:
        serve_request(script, &frame, pool);
    }
}

static apr_int64_t count_lines(sz_str code)
{
    apr_int64_t lines = 1;

    for (apr_size_t i = 0; i < code.len; i++) {
        lines += code.ptr[i] == '\n';
    }
    return lines;
}

static void serve(session *script, sz_str code)
{
    sz_meta_call *meta = script->meta;
    apr_pool_t *pool;

    script->host.invoker.limits.budget = SZ_STORED_MAX_BYTES + HEADERS_BYTES;
    script->host.invoker.limits.keep = NULL;
    meta->time_out = time_out;
    meta->time_out_baton = script;
    apr_pool_create(&pool, meta->pool);
    apr_pool_tag(pool, "sezzlee_script");
    check_link(script, sz_link_send(script->link, SZ_FRAME_CODE, code));
    while (!script->has_ended) {
        serve_frame(script, pool);
        apr_pool_clear(pool);
    }
    meta->time_out = NULL;
}

void sz_script_session_run(sz_meta_call *meta, sz_str code)
{
    const sz_link *link = &meta->host->runner;
    session script = {
        .meta = meta,
        .link = link,
        .host = *meta->host,
        .last_line = count_lines(code),
        .changes = sz_changes_make(meta->service->budget / 2, meta->pool)};

    if (code.len > SZ_SCRIPT_MAX_CODE_BYTES) {
        fail(&script, "The code is longer than its limit of " APR_STRINGIFY(
                          SZ_SCRIPT_MAX_CODE_BYTES) " bytes.");
        return;
    }
    if (memchr(code.ptr, '\0', code.len)) {
        fail(&script, "The code holds a NUL character. Write it as \\0.");
        return;
    }

    sz_link_state state = link->open(link->baton);
    if (state == SZ_LINK_BUSY) {
        sz_answer_fail(&meta->answer, SZ_BUSY, "%s",
                       sz_link_state_cause(state));
    }
    else if (check_link(&script, state)) {
        serve(&script, code);
        link->close(link->baton);
    }
}
