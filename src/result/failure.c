#include "result/failure.h"

#include "apr_date.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "result/complaint.h"
#include "result/content.h"
#include "result/leak.h"

#define MAX_REFERENCE_BYTES 128
#define MAX_NARROWING_ARGUMENTS 8

/* Room for an error's own members, around its message and fields. */
#define FRAME_BYTES 320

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
    [SZ_FORBIDDEN] = {"The caller is authenticated but not permitted to "
                      "perform this operation",
                      ""},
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

static const char *own_message(sz_outcome outcome, const sz_tool *tool,
                               const sz_response *response, apr_pool_t *pool)
{
    const char *advice = wordings[outcome][1];
    int status = response->status;

    if (response->refused_encoded_slash) {
        advice = " A path argument contains '/', which this server refuses. "
                 "Give a value without one, or have the operator set "
                 "'AllowEncodedSlashes NoDecode'.";
    }
    else if (status == 413 || status == 414 || status == 431) {
        advice = " It is too large: send less in one call.";
    }
    else if ((status == 502 || status == 504) && !tool->idempotent) {
        advice = " The call may have taken effect: check before you repeat it.";
    }
    return apr_psprintf(pool, "%s (%d).%s", wordings[outcome][0], status,
                        advice);
}

/* The backend's own id finds more than httpd's does. */
static void write_reference(sz_buf *out, const sz_request *request,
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
            && !sz_leak_is_in(id, request->caller_headers)) {
            reference = value;
        }
    }
    reference = reference ? reference : response->request_id;
    if (reference) {
        sz_buf_puts(out, ",\"reference\":");
        sz_json_write_string(out, sz_str_of(reference));
    }
}

static void write_retry_after(sz_buf *out, const sz_response *response)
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
    sz_buf_puts(out, ",\"retryAfterSeconds\":");
    sz_buf_put_number(out, seconds);
}

static void write_fields(sz_buf *out, sz_str fields)
{
    if (fields.len) {
        sz_buf_puts(out, ",\"fields\":[");
        sz_buf_add(out, fields);
        sz_buf_putc(out, ']');
    }
}

void sz_failure_write_status(sz_answer *answer, const sz_request *request,
                             const sz_response *response, apr_size_t budget,
                             apr_pool_t *pool)
{
    sz_outcome outcome = outcome_of(response);
    sz_complaint complaint = {0};
    int status = response->status;

    if (status != 401 && status < 500 && !response->refused_encoded_slash) {
        sz_content content = sz_content_read(response, pool);

        complaint = sz_complaint_read(
            &content, request, status == 400 || status == 422,
            budget > FRAME_BYTES ? budget - FRAME_BYTES : 0, pool);
    }
    if (complaint.fields.len) {
        outcome = SZ_VALIDATION_FAILED;
    }
    sz_answer_open_error(answer, outcome, status,
                         complaint.message ? complaint.message
                                           : own_message(outcome, request->tool,
                                                         response, pool));
    write_fields(answer->json, complaint.fields);
    write_retry_after(answer->json, response);
    /* httpd's refusal is the same for everyone, and needs no looking up. */
    if (!complaint.message && !complaint.fields.len
        && outcome != SZ_FORBIDDEN) {
        write_reference(answer->json, request, response);
    }
    sz_buf_putc(answer->json, '}');
}

void sz_failure_write_broken(sz_answer *answer, const sz_request *request,
                             const sz_response *response)
{
    if (request->tool->idempotent) {
        sz_answer_open_error(answer, SZ_BACKEND_UNAVAILABLE, response->status,
                             "The response broke off before its end, so none "
                             "of it is shown. Call again.");
    }
    else {
        sz_answer_open_error(answer, SZ_BACKEND_ERROR, response->status,
                             "The response broke off before its end, so none "
                             "of it is shown. The call may have taken effect: "
                             "check before you repeat it.");
    }
    write_reference(answer->json, request, response);
    sz_buf_putc(answer->json, '}');
}

void sz_failure_write_payload(sz_buf *out, apr_uint64_t size, apr_size_t budget)
{
    sz_put_object(out, "payload");
    sz_put_number(out, "bytes", size);
    sz_put_number(out, "limit", budget);
    sz_end_object(out);
}

void sz_failure_write_size(sz_answer *answer, const char *message,
                           apr_uint64_t size, apr_size_t budget)
{
    sz_buf *members = sz_buf_make(answer->json->pool, 64);

    sz_failure_write_payload(members, size, budget);
    sz_answer_error(answer, &(sz_error){.outcome = SZ_RESPONSE_TOO_LARGE,
                                        .message = message,
                                        .members = sz_buf_str(members)});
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
    return sz_buf_str(out);
}

void sz_failure_write_too_large(sz_answer *answer, const sz_tool *tool,
                                int status, apr_uint64_t size,
                                apr_size_t budget)
{
    apr_pool_t *pool = answer->json->pool;
    sz_str fields = list_narrowing(
        tool->arguments,
        budget > 2 * FRAME_BYTES ? budget - 2 * FRAME_BYTES : 0, pool);
    const char *advice =
        fields.len ? "Call again with the arguments in 'fields' to narrow it."
                   : "No argument narrows it: look for another operation.";

    if (!tool->read_only) {
        advice = "The change has already been applied: do not repeat the call.";
    }
    sz_answer_open_error(answer, SZ_RESPONSE_TOO_LARGE, 0,
                         apr_psprintf(pool,
                                      "The call succeeded (%d), but its result "
                                      "is too large to return. %s",
                                      status, advice));
    sz_failure_write_payload(answer->json, size, budget);
    write_fields(answer->json, fields);
    sz_buf_putc(answer->json, '}');
}
