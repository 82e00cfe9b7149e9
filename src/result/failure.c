#include "result/failure.h"

#include "apr_date.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "result/complaint.h"
#include "result/content.h"
#include "result/leak.h"
#include "result/stored_outline.h"
#include "result/redaction.h"

#define MAX_REFERENCE_BYTES 128
#define MAX_NARROWING_ARGUMENTS 8

/* Room for an error's own members, around its message and fields. */
#define FRAME_BYTES 384

#define CHECK_FIRST                                                            \
    " The call may have taken effect: check before you repeat it."

/* A gateway also says 502, 503 or 504 when a backend dies at work. */
static bool may_have_taken_effect(const sz_response *response)
{
    bool was_turned_away = response->reached_no_backend
                           || apr_table_get(response->headers, "Retry-After");

    return response->status >= 500
           && !(response->status == 503 && was_turned_away);
}

static sz_outcome outcome_of(const sz_response *response)
{
    switch (response->status) {
    case 401:
        return response->refused_after_login ? SZ_FORBIDDEN
                                             : SZ_UNAUTHENTICATED;
    case 403:
        return SZ_FORBIDDEN;
    case 404:
    case 410:
        return SZ_NOT_FOUND;
    case 409:
    case 412:
    case 428:
        return SZ_CONFLICT;
    case 429:
        return SZ_RATE_LIMITED;
    case 408:
    case 502:
    case 503:
    case 504:
        return SZ_BACKEND_UNAVAILABLE;
    default:
        return response->status < 500 ? SZ_BAD_REQUEST : SZ_BACKEND_ERROR;
    }
}

/* What happened, and what to do next. */
static const char *const wordings[SZ_OUTCOME_COUNT][2] = {
    [SZ_VALIDATION_FAILED] = {"The arguments were refused",
                              " Correct those in 'fields' and call again."},
    [SZ_UNAUTHENTICATED] = {"The caller's credentials are missing or were not "
                            "accepted",
                            " Sign in again; no argument can supply them."},
    [SZ_FORBIDDEN] =
        {"The server refused this call",
         " The caller lacks permission, or a value is not accepted."},
    [SZ_NOT_FOUND] = {"The resource was not found",
                      " Check the arguments that identify it."},
    [SZ_CONFLICT] = {"The call conflicts with the resource's current state",
                     " Read the resource again before you repeat the call."},
    [SZ_RATE_LIMITED] = {"The API is limiting this caller's rate",
                         " Wait, then call again."},
    [SZ_BACKEND_UNAVAILABLE] = {"The API is unavailable for now",
                                " Try again later."},
    [SZ_BAD_REQUEST] = {"The API refused the request",
                        " Check the arguments against load_tool."},
    [SZ_BACKEND_ERROR] = {"The API failed",
                          " Tell the server's operator, with the reference."},
};

static const char *own_message(sz_outcome outcome, const sz_request *request,
                               const sz_response *response, apr_pool_t *pool)
{
    const char *advice = wordings[outcome][1];
    int status = response->status;

    if (response->refused_encoded_slash) {
        advice = " A path argument contains '/', which this server refuses. "
                 "Give a value without one, or have the operator set "
                 "'AllowEncodedSlashes NoDecode'.";
    }
    else if (response->refused_after_login) {
        advice = " The caller is authenticated but not permitted to perform "
                 "this operation.";
    }
    else if (status == 401 && request->swap && !response->is_from_httpd) {
        advice = " The API refused the credential that this server holds for "
                 "the user. Signing in again does not help: tell the user.";
    }
    else if (status == 413 || status == 414 || status == 431) {
        advice = " It is too large: send less in one call.";
    }
    else if (may_have_taken_effect(response)
             && !sz_tool_is_safe_to_repeat(request->tool)) {
        advice = CHECK_FIRST;
    }
    return apr_psprintf(pool, "%s (%d).%s", wordings[outcome][0], status,
                        advice);
}

/* The backend's own id finds more than httpd's does. */
static void put_reference(sz_buf *out, const sz_request *request,
                          const sz_response *response)
{
    static const char *const names[] = {"X-Request-Id", "X-Correlation-Id",
                                        "Request-Id"};
    const char *reference = NULL;

    for (apr_size_t i = 0; !reference && i < SZ_COUNT_OF(names); i++) {
        const char *value = apr_table_get(response->headers, names[i]);
        sz_str id = sz_str_of(value ? value : "");

        if (id.len && id.len <= MAX_REFERENCE_BYTES
            && sz_ascii_is_made_of(id, "-_.:|@")
            && !sz_leak_is_in(id, sz_leak_secrets_of(request, out->pool))) {
            reference = value;
        }
    }
    sz_put_text(out, "reference", reference ? reference : response->request_id);
}

static void put_retry_after(sz_buf *out, const sz_response *response)
{
    const char *value = apr_table_get(response->headers, "Retry-After");
    apr_uint64_t seconds;

    if (!value) {
        return;
    }
    if (!sz_ascii_to_number(sz_str_of(value), &seconds)) {
        apr_time_t when = apr_date_parse_http(value);
        apr_time_t wait = apr_time_sec(when) - apr_time_sec(apr_time_now());

        if (when == APR_DATE_BAD) {
            return;
        }
        seconds = wait > 0 ? (apr_uint64_t)wait : 0;
    }
    sz_put_number(out, "retryAfterSeconds", seconds);
}

static sz_complaint read_complaint(const sz_request *request,
                                   const sz_response *response,
                                   const sz_result_limits *limits,
                                   apr_pool_t *pool)
{
    int status = response->status;

    if (status == 401 || status >= 500 || response->refused_encoded_slash) {
        return (sz_complaint){0};
    }
    /* An error has a shape of its own, and may hold the resource at any depth.
     */
    sz_sieve *redacted = sz_redactions_sieve(limits->redactions, request->tool,
                                             SZ_SIEVE_DROPS_ANYWHERE, pool);
    sz_content content;

    if (redacted) {
        sz_content_read_redacted(&content, response, redacted, pool);
    }
    else {
        content = sz_content_read(response, NULL, pool);
    }
    return sz_complaint_read(
        &content, request, status == 400 || status == 422,
        limits->budget > FRAME_BYTES ? limits->budget - FRAME_BYTES : 0, pool);
}

void sz_failure_write_status(sz_answer *answer, const sz_request *request,
                             const sz_response *response,
                             const sz_result_limits *limits, apr_pool_t *pool)
{
    sz_complaint complaint = read_complaint(request, response, limits, pool);
    sz_outcome outcome =
        complaint.fields.len ? SZ_VALIDATION_FAILED : outcome_of(response);
    bool is_passing =
        outcome == SZ_RATE_LIMITED || outcome == SZ_BACKEND_UNAVAILABLE;
    sz_buf *members = sz_buf_make(pool, 256);

    sz_put_raw(members, "fields", complaint.fields);
    sz_put_raw(members, "details", complaint.details);
    put_retry_after(members, response);
    /* httpd's refusal is the same for everyone, and needs no looking up. */
    if (!complaint.message && !complaint.fields.len
        && outcome != SZ_FORBIDDEN) {
        put_reference(members, request, response);
    }
    sz_answer_error(
        answer,
        &(sz_error){.outcome = outcome,
                    .message = complaint.message ? complaint.message
                                                 : own_message(outcome, request,
                                                               response, pool),
                    .status = response->status,
                    .is_retryable = is_passing
                                    && (sz_tool_is_safe_to_repeat(request->tool)
                                        || !may_have_taken_effect(response)),
                    .members = sz_buf_str(members)});
}

void sz_failure_write_redirected(sz_answer *answer, const sz_response *response,
                                 apr_size_t budget)
{
    sz_buf *members = sz_buf_make(answer->json->pool, 128);

    sz_put_text(members, "location",
                apr_table_get(response->headers, "Location"));
    if (members->len + FRAME_BYTES > budget) {
        members->len = 0;
    }
    sz_answer_error(answer,
                    &(sz_error){.outcome = SZ_REDIRECTED,
                                .message = "The call was redirected, and so "
                                           "not applied. The resource has "
                                           "moved, or a login is needed.",
                                .status = response->status,
                                .members = sz_buf_str(members)});
}

static void write_broken(sz_answer *answer, const sz_request *request,
                         const sz_response *response)
{
    bool is_safe = sz_tool_is_safe_to_repeat(request->tool);
    sz_buf *members = sz_buf_make(answer->json->pool, 64);

    put_reference(members, request, response);
    sz_answer_error(
        answer, &(sz_error){.outcome = is_safe ? SZ_BACKEND_UNAVAILABLE
                                               : SZ_BACKEND_ERROR,
                            .message = apr_pstrcat(
                                members->pool,
                                "The response broke off before its end, so "
                                "none of it is shown.",
                                is_safe ? " Call again." : CHECK_FIRST, NULL),
                            .status = response->status,
                            .is_retryable = is_safe,
                            .members = sz_buf_str(members)});
}

void sz_failure_write_unread(sz_answer *answer, const sz_request *request,
                             const sz_response *response, apr_size_t budget)
{
    sz_response_state state = response->state;

    if (state == SZ_RESPONSE_BUSY
        || (state == SZ_RESPONSE_NO_ROOM && request->tool->read_only)) {
        sz_answer_fail(answer, SZ_BUSY,
                       "The server is busy, and nothing was changed. Try again "
                       "shortly.");
    }
    else if (state == SZ_RESPONSE_NO_ROOM || state == SZ_RESPONSE_OVER_CAP) {
        sz_failure_write_too_large(answer, request->tool, response->status,
                                   response->size, budget, NULL);
    }
    else {
        write_broken(answer, request, response);
    }
}

static sz_buf *payload_member(apr_uint64_t size, apr_size_t budget,
                              apr_pool_t *pool)
{
    sz_buf *members = sz_buf_make(pool, 256);

    sz_put_object(members, "payload");
    sz_put_number(members, "bytes", size);
    sz_put_number(members, "limit", budget);
    sz_end_object(members);
    return members;
}

static void write_size_error(sz_answer *answer, const char *message,
                             const sz_buf *members)
{
    sz_answer_error(answer, &(sz_error){.outcome = SZ_RESPONSE_TOO_LARGE,
                                        .message = message,
                                        .members = sz_buf_str(members)});
}

void sz_failure_write_size(sz_answer *answer, const char *message,
                           apr_uint64_t size, apr_size_t budget)
{
    write_size_error(answer, message,
                     payload_member(size, budget, answer->json->pool));
}

/* How an argument could make a response smaller: an index into `hints`. */
enum {
    BY_COUNT,
    BY_FIELDS,
    BY_FILTER,
    NOT_AT_ALL
};

static const char *const hints[NOT_AT_ALL] = {
    "Ask for fewer items.", "Ask for fewer fields.", "May narrow the result."};

static int narrowing_of(const sz_argument *argument)
{
    static const char *const counts[] = {
        "limit",     "per_page", "perPage",    "per-page",
        "page_size", "pageSize", "page[size]", "page[limit]",
        "size",      "count",    "top",        "$top",
        "take",      "first",    "max*",       "rows"};
    static const char *const fields[] = {"fields*", "select", "$select",
                                         "columns", "attributes"};
    static const char *const others[] = {"sort*",     "order*", "$orderby",
                                         "direction", "format", "api*"};
    sz_str name = sz_str_of(argument->wire_name);

    if (argument->source != SZ_FROM_AGENT || argument->place == SZ_IN_PATH
        || strlen(argument->name) > MAX_REFERENCE_BYTES) {
        return NOT_AT_ALL;
    }
    if (SZ_ASCII_IS_AMONG(name, counts)) {
        return BY_COUNT;
    }
    if (SZ_ASCII_IS_AMONG(name, fields)) {
        return BY_FIELDS;
    }
    return argument->place == SZ_IN_QUERY && !SZ_ASCII_IS_AMONG(name, others)
               ? BY_FILTER
               : NOT_AT_ALL;
}

static sz_str list_narrowing(sz_arguments arguments, apr_size_t room,
                             apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, 256);
    int count = 0;

    sz_put_array(out, NULL);
    for (int kind = 0; kind < NOT_AT_ALL; kind++) {
        for (apr_size_t i = 0; i < arguments.count; i++) {
            if (count < MAX_NARROWING_ARGUMENTS
                && narrowing_of(&arguments.items[i]) == kind) {
                count += sz_complaint_add_field(
                    out, sz_str_of(arguments.items[i].name),
                    sz_str_of(hints[kind]), room);
            }
        }
    }
    sz_end_array(out);
    return count ? sz_buf_str(out) : (sz_str){0};
}

void sz_failure_write_too_large(sz_answer *answer, const sz_tool *tool,
                                int status, apr_uint64_t size,
                                apr_size_t budget, const sz_stored *json)
{
    apr_pool_t *pool = answer->json->pool;
    apr_size_t room = budget > FRAME_BYTES ? (budget - FRAME_BYTES) / 2 : 0;
    sz_buf *members = payload_member(size, budget, pool);
    const char *advice =
        "The change has already been applied: do not repeat the call.";
    /* Past that, a body is not read, so nothing can be selected from it. */
    const char *or_select =
        size <= SZ_STORED_MAX_BYTES ? ", or give 'select'" : "";

    if (tool->read_only) {
        sz_str fields = list_narrowing(tool->arguments, room, pool);

        sz_put_raw(members, "fields", fields);
        advice =
            apr_pstrcat(pool,
                        fields.len ? "Narrow it with the arguments in 'fields'"
                                   : "Look for another operation",
                        or_select, ".", NULL);
    }
    if (json) {
        sz_stored_outline_put(members, json, room, pool);
    }
    write_size_error(answer,
                     apr_psprintf(pool,
                                  "The call succeeded (%d), but its result is "
                                  "too large to return. %s",
                                  status, advice),
                     members);
}
