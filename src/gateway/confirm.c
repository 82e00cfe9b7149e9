#include "gateway/confirm.h"

#include "apr_escape.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "base/list.h"
#include "base/utf8.h"
#include "curation/selection.h"
#include "gateway/plain_text.h"
#include "gateway/settings.h"
#include "gateway/shown.h"
#include "httpd/log.h"
#include "httpd/setting.h"
#include "store/caller_key.h"
#include "store/store.h"

#define QUESTION "confirm" /* its key in inputRequests and inputResponses */
#define QUESTION_SECONDS 300
#define STATE_BYTES 16

static bool can_ask(const sz_call *call)
{
    sz_json meta = sz_json_member(call->params, "_meta");
    sz_json modes = sz_json_member(
        sz_json_member(meta, "io.modelcontextprotocol/clientCapabilities"),
        "elicitation");

    /* With no mode named, it means forms. */
    return call->is_modern && modes.type == SZ_JSON_OBJECT
           && (sz_json_member(modes, "form").type
               || !sz_json_member(modes, "url").type);
}

/* A value that the operator supplies may be a secret. */
static const char *target_to_show(const sz_call *call)
{
    sz_arguments arguments = call->tool->arguments;

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->place <= SZ_IN_QUERYSTRING
            && (argument->source == SZ_FROM_FILL
                || argument->source == SZ_FROM_CONSTANT)) {
            return call->tool->path;
        }
    }
    return call->request.target;
}

/* The line starts with the module's own text, and the agent's is JSON. */
static void add_argument(sz_buf *text, const sz_tool *tool, sz_str name,
                         sz_json value)
{
    sz_showing showing = {.tools = tool, .tool_count = 1};
    sz_buf *json = sz_buf_make(text->pool, 0);

    sz_shown_put_argument(json, name, value, &showing);
    sz_buf_puts(text, "\n  ");
    sz_json_write_string(text, name);
    sz_buf_puts(text, ": ");
    sz_buf_add(text, sz_buf_str(json));
}

/* A required field that the agent left out is sent with its default. */
static void add_defaults(sz_buf *text, const sz_call *call)
{
    const sz_tool *tool = call->tool;
    sz_json body = sz_json_parse(text->pool, call->request.body, NULL);

    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *field = &tool->arguments.items[i];

        if (field->place != SZ_IN_BODY_FIELD || field->source != SZ_FROM_AGENT
            || !(field->required || field->needed_in_body)
            || field->fields.count
            || sz_json_member(call->arguments, field->name).type) {
            continue;
        }

        sz_json value = sz_json_member(body, field->wire_name);
        if (value.type) {
            add_argument(text, tool, sz_str_of(field->name), value);
        }
    }
}

static sz_str describe(const sz_call *call, apr_pool_t *pool)
{
    const sz_tool *tool = call->tool;
    sz_buf *text = sz_buf_make(pool, 256);
    sz_json name;
    sz_json value;

    sz_buf_puts(text,
                apr_psprintf(pool, "Allow the agent to run %s?\n", tool->name));
    if (*tool->summary) {
        sz_buf_puts(text, sz_utf8_excerpt(pool, sz_str_of(tool->summary)));
        sz_buf_putc(text, '\n');
    }
    sz_buf_puts(text, apr_psprintf(pool, "\n%s %s", tool->method,
                                   target_to_show(call)));
    for (sz_json_iter at = sz_json_children(call->arguments);
         sz_json_next(&at, &name, &value);) {
        add_argument(text, tool, sz_json_string(pool, name), value);
    }
    add_defaults(text, call);
    return sz_plain_text(sz_buf_str(text), pool);
}

/* Each composing of a multipart body draws another boundary. */
static void add_without(sz_buf *fields, sz_str bytes, const char *boundary)
{
    const char *found;

    while (
        boundary
        && (found = memmem(bytes.ptr, bytes.len, boundary, strlen(boundary)))) {
        apr_size_t before = (apr_size_t)(found - bytes.ptr);

        sz_buf_add(fields, (sz_str){bytes.ptr, before});
        bytes = sz_str_after(bytes, before + strlen(boundary));
    }
    sz_buf_add(fields, bytes);
}

/* The caller's own headers are left out: those that say who calls are in the
 * caller's fields, and others change with each request. */
static void add_request(sz_buf *fields, const sz_request *request,
                        apr_pool_t *pool)
{
    for (sz_str rest = request->head; rest.len;) {
        sz_str line = sz_str_cut(&rest, '\n');
        sz_str value = line;
        const char *name = sz_str_dup(pool, sz_str_cut(&value, ':'));

        if (!apr_table_get(request->caller_headers, name)) {
            add_without(fields, line, request->boundary);
        }
    }
    add_without(fields, request->body, request->boundary);
}

/* The state is the secret, and comes first. */
static sz_digest key_of(request_rec *r, const sz_endpoint *endpoint,
                        const sz_call *call, sz_str message, const char *state,
                        apr_pool_t *pool)
{
    sz_buf *fields = sz_buf_make(pool, 2048);

    sz_digest_add_field(fields, state);
    sz_caller_key_add_endpoint(fields, endpoint);
    sz_caller_key_add_identity(fields, r, endpoint);
    sz_digest_add_field(fields, sz_str_dup(pool, message));
    add_request(fields, &call->request, pool);
    return sz_digest_of(&sz_digest_public_key, sz_buf_str(fields));
}

static sz_str write_question(sz_str message, const char *state,
                             apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, message.len + 512);

    sz_put_object(out, "inputRequests");
    sz_put_object(out, QUESTION);
    sz_put_text(out, "method", "elicitation/create");
    sz_put_object(out, "params");
    sz_put_text(out, "mode", "form");
    sz_put_str(out, "message", message);
    sz_put_raw(out, "requestedSchema",
               sz_str_of("{\"type\":\"object\",\"properties\":{}}"));
    sz_end_object(out);
    sz_end_object(out);
    sz_end_object(out);
    sz_put_text(out, "requestState", state);
    return sz_buf_str(out);
}

static void ask(request_rec *r, const sz_endpoint *endpoint, sz_call *call,
                sz_str message, sz_answer *answer, apr_pool_t *pool)
{
    unsigned char random[STATE_BYTES];
    apr_status_t status = apr_generate_random_bytes(random, sizeof(random));
    const char *state = NULL;

    if (status == APR_SUCCESS) {
        state = apr_pescape_hex(pool, random, sizeof(random), 0);

        sz_digest key = key_of(r, endpoint, call, message, state, pool);
        status =
            sz_store_put_note(r, &key, sz_str_of(QUESTION), QUESTION_SECONDS);
    }
    if (status != APR_SUCCESS) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                      SZ_LOGNO(0420) "cannot keep a question in the store, so "
                                     "%s was not sent",
                      call->tool->name);
        sz_answer_fail(answer, SZ_BUSY,
                       "The server cannot ask for the user's confirmation "
                       "now, so the call was not sent. Try again later.");
        return;
    }
    call->question = write_question(message, state, pool);
    sz_answer_fail(answer, SZ_CONFIRMATION_REQUIRED,
                   "The user is being asked.");
}

/* Whether this server asked that very question, and has had no answer yet. */
static bool take_question(request_rec *r, const sz_endpoint *endpoint,
                          const sz_call *call, sz_str message, apr_pool_t *pool)
{
    sz_json state = sz_json_member(call->params, "requestState");
    sz_str note;

    if (state.type != SZ_JSON_STRING) {
        return false;
    }

    sz_digest key = key_of(r, endpoint, call, message,
                           sz_str_dup(pool, sz_json_string(pool, state)), pool);
    return sz_store_take_note(r, &key, &note) == APR_SUCCESS;
}

bool sz_confirm(request_rec *r, const sz_endpoint *endpoint, sz_call *call,
                sz_answer *answer, apr_pool_t *pool)
{
    const sz_gateway *gateway = endpoint->gateway;

    if (!gateway || !gateway->needs_confirmation
        || !gateway->needs_confirmation[call->tool->id]) {
        return true;
    }
    if (call->is_scripted || !can_ask(call)) {
        sz_answer_fail(answer, SZ_CONFIRMATION_REQUIRED,
                       "'%s' needs the user's confirmation, so it was not "
                       "sent. %s",
                       call->tool->name,
                       call->is_scripted
                           ? "A script cannot ask for that: call it by itself."
                           : "This client cannot ask for that: tell the user "
                             "to do it in the application.");
        return false;
    }

    sz_str message = describe(call, pool);
    sz_json action = sz_json_member(
        sz_json_member(sz_json_member(call->params, "inputResponses"),
                       QUESTION),
        "action");
    bool was_asked =
        action.type && take_question(r, endpoint, call, message, pool);

    if (action.type && !sz_json_string_is(action, "accept")) {
        sz_answer_fail(answer, SZ_DECLINED,
                       "The user did not allow '%s', so it was not sent. Do "
                       "not try it again, or another way, unless the user "
                       "asks.",
                       call->tool->name);
        return false;
    }
    if (!was_asked) {
        ask(r, endpoint, call, message, answer, pool);
    }
    return was_asked;
}

/* Returns whether it selects any tool. */
static bool mark_selected(bool *marks, const sz_selector *selector,
                          const sz_catalog *catalog, apr_pool_t *pool)
{
    bool selects_any = false;

    for (apr_size_t id = 0; id < catalog->count; id++) {
        if (sz_selector_matches(selector->terms, &catalog->tools[id], pool)) {
            marks[id] = true;
            selects_any = true;
        }
    }
    return selects_any;
}

const char *sz_confirm_prepare(sz_endpoint *endpoint, apr_pool_t *pool)
{
    sz_gateway *gateway = endpoint->gateway;
    const sz_catalog *catalog = endpoint->service.catalog;

    if (!gateway->confirmations) {
        return NULL;
    }

    bool *marks = apr_pcalloc(pool, catalog->count * sizeof(*marks));
    for (int i = 0; i < gateway->confirmations->nelts; i++) {
        const sz_selector *selector =
            APR_ARRAY_IDX(gateway->confirmations, i, sz_selector *);

        if (!sz_store_is_available()) {
            return apr_psprintf(pool,
                                "%s: SezzleeConfirm needs a store; load "
                                "mod_socache_shmcb, or set SezzleeStore",
                                selector->origin);
        }
        if (!mark_selected(marks, selector, catalog, pool)) {
            return apr_psprintf(pool, "%s: SezzleeConfirm matches no tool",
                                selector->origin);
        }
    }
    gateway->needs_confirmation = marks;
    return NULL;
}

static const char *add_confirmation(sz_endpoint *endpoint, cmd_parms *cmd,
                                    char *const words[])
{
    sz_selector *selector = apr_pcalloc(cmd->pool, sizeof(*selector));

    selector->origin = sz_setting_origin(cmd);
    selector->terms = sz_setting_words(words);
    sz_list_add(&sz_gateway_open(endpoint, cmd->pool)->confirmations, selector,
                cmd->pool);
    return sz_selector_check(selector->terms, cmd->pool);
}

const command_rec sz_confirm_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeConfirm", 1, SZ_ANY_NUMBER, add_confirmation,
                          "selectors, such as method=DELETE"),
    {.name = NULL},
};
