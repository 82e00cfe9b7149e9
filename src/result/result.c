#include "result/result.h"

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "result/content.h"
#include "result/failure.h"
#include "result/stored_outline.h"
#include "result/redaction.h"
#include "result/shown_headers.h"

/* Room for all of a stored answer's own members but the outline. */
#define STORED_FRAME_BYTES 384

/* Up to here, base64 takes no more of a model's context than a handle does. */
#define SHORT_BINARY_BYTES 256

/* A success on its way to an answer. */
typedef struct {
    const sz_tool *tool;
    const sz_response *response;
    const sz_result_limits *limits;
    apr_pool_t *pool;

    sz_content content;
    sz_sieve *selected; /* NULL without `select` */
    bool is_withheld;
} success;

apr_size_t sz_result_cap(const sz_result_limits *limits, sz_json select)
{
    bool may_shrink = select.type || limits->redactions;

    return (limits->keep || may_shrink) && limits->budget < SZ_STORED_MAX_BYTES
               ? SZ_STORED_MAX_BYTES
               : limits->budget;
}

static const char *advice_on(const sz_stored *stored)
{
    if (stored->is_binary) {
        return "Stored. read_result gives it in base64. Do not repeat the "
               "call.";
    }
    return stored->is_json
               ? "Too large, so stored. Use read_result with this handle, the "
                 "path of a part, and select. Do not repeat the call."
               : "Too large, so stored. Page it with read_result. Do not "
                 "repeat the call.";
}

bool sz_result_put_stored(sz_buf *out, const sz_stored *stored,
                          const sz_result_limits *limits, apr_pool_t *pool)
{
    if (!limits->keep || stored->body.len > SZ_STORED_MAX_BYTES
        || out->len + STORED_FRAME_BYTES > limits->budget) {
        return false;
    }
    apr_size_t room = limits->budget - STORED_FRAME_BYTES - out->len;
    const char *handle = limits->keep(limits->baton, stored);

    if (!handle) {
        return false;
    }
    sz_put_object(out, "stored");
    sz_put_text(out, "handle", handle);
    sz_put_number(out, "bytes", stored->body.len);
    sz_put_number(out, "limit", limits->budget);
    sz_put_number(out, "expiresInSeconds", SZ_STORED_SECONDS);
    sz_stored_outline_put(out, stored, room, pool);
    sz_end_object(out);
    sz_put_text(out, "message", advice_on(stored));
    return true;
}

static void add_note(sz_buf *notes, bool applies, const char *note)
{
    if (applies) {
        sz_buf_puts(notes, notes->len ? " " : "");
        sz_buf_puts(notes, note);
    }
}

static sz_sieve_fit fit_of(const success *result)
{
    if (!result->selected || result->content.kind == SZ_CONTENT_NONE) {
        return SZ_SIEVE_ALL_MATCHED;
    }
    return result->content.kind == SZ_CONTENT_JSON
               ? sz_sieve_fit_of(result->selected)
               : SZ_SIEVE_MET_NO_MEMBERS;
}

/* Each way in which the body is not simply what was sent or asked for. */
static void put_caveats(sz_buf *out, const success *result)
{
    bool is_partial = result->response->state == SZ_RESPONSE_PARTIAL;
    sz_sieve_fit fit = fit_of(result);
    sz_buf *notes = sz_buf_make(result->pool, 0);

    if (fit == SZ_SIEVE_SOME_UNMATCHED) {
        sz_sieve_put_unmatched(result->selected, out,
                               result->limits->budget / 4);
    }
    if (is_partial) {
        sz_put_bool(out, "partial", true);
    }
    if (result->content.is_lossy) {
        sz_put_bool(out, "lossy", true);
    }
    if (result->is_withheld) {
        sz_put_bool(out, "withheld", true);
    }
    add_note(notes, is_partial, "The response was still open at the deadline.");
    add_note(notes, result->content.is_lossy,
             "Bytes that are invalid in its charset became U+FFFD: do not "
             "write this text back.");
    add_note(notes, result->is_withheld,
             "The call succeeded. Its body is withheld, as it could not be "
             "redacted.");
    add_note(notes, fit == SZ_SIEVE_MET_NO_MEMBERS,
             "'select' was not applied: the body has no members.");
    if (notes->len) {
        sz_put_str(out, "note", sz_buf_str(notes));
    }
}

static void put_body(sz_buf *out, const sz_content *content)
{
    if (content->kind == SZ_CONTENT_NONE || content->kind == SZ_CONTENT_CLIP) {
        return;
    }
    sz_buf_reserve(out, content->bytes.len + 256);
    if (content->kind == SZ_CONTENT_JSON) {
        sz_put_raw(out, "body", content->bytes);
    }
    else if (content->kind == SZ_CONTENT_TEXT) {
        sz_put_str(out, "body", content->bytes);
    }
    else {
        sz_put_key(out, "body");
        sz_json_write_base64(out, content->bytes);
    }
}

/* With the body in it or, if `stored` is not NULL, in the store. Returns false
 * if the body could not be stored. */
static bool write_answer(sz_answer *answer, const success *result,
                         const sz_stored *stored)
{
    const sz_content *content = &result->content;
    const apr_table_t *headers = result->response->headers;
    sz_buf *out = sz_answer_start(answer);

    sz_put_object(out, NULL);
    sz_put_number(out, "status", (apr_uint64_t)result->response->status);
    if (!stored) {
        put_body(out, content);
    }
    if (content->kind != SZ_CONTENT_NONE && content->kind != SZ_CONTENT_JSON) {
        sz_put_text(out, "contentType", apr_table_get(headers, "Content-Type"));
    }
    if (!stored && content->kind == SZ_CONTENT_BYTES) {
        sz_put_text(out, "bodyEncoding", "base64");
    }
    sz_shown_headers_put(out, headers, result->tool->response_headers);
    put_caveats(out, result);

    bool is_written =
        !stored
        || sz_result_put_stored(out, stored, result->limits, result->pool);
    sz_end_object(out);
    return is_written;
}

/* Returns the answer's size. Past `budget`, it may not have been written. */
static apr_size_t write_inline(sz_answer *answer, const success *result,
                               apr_size_t budget)
{
    const sz_content *content = &result->content;

    if (content->kind != SZ_CONTENT_CLIP && content->bytes.len > budget) {
        return content->bytes.len;
    }
    write_answer(answer, result, NULL);
    if (content->kind == SZ_CONTENT_CLIP) {
        answer->media_type =
            sz_ascii_lower(sz_str_dup(result->pool, content->media.essence));
        answer->media = content->bytes;
    }
    return answer->json->len;
}

static void write_within_budget(sz_answer *answer, const success *result)
{
    const sz_content *content = &result->content;
    const sz_result_limits *limits = result->limits;
    sz_stored stored = {.tool_name = result->tool->name,
                        .is_json = content->kind == SZ_CONTENT_JSON,
                        .is_binary = content->kind == SZ_CONTENT_BYTES,
                        .body = content->bytes};
    bool is_stored_first =
        stored.is_binary && stored.body.len > SHORT_BINARY_BYTES;
    bool is_stored_last = !is_stored_first && content->kind != SZ_CONTENT_CLIP
                          && content->kind != SZ_CONTENT_NONE;

    if (is_stored_first && write_answer(answer, result, &stored)) {
        return;
    }

    apr_size_t size = write_inline(answer, result, limits->budget);
    if (size <= limits->budget
        || (is_stored_last && write_answer(answer, result, &stored))) {
        return;
    }
    if (result->tool->read_only || size > limits->last_resort
        || write_inline(answer, result, limits->last_resort)
               > limits->last_resort) {
        sz_failure_write_too_large(
            answer, result->tool, result->response->status, size,
            limits->budget, stored.is_json ? &stored : NULL);
    }
}

/* A field that failed is null, and so is all of `data` if it may not be. */
static bool has_data(sz_json data)
{
    sz_json_iter fields = sz_json_children(data);
    sz_json field;

    while (sz_json_next(&fields, NULL, &field)) {
        if (field.type != SZ_JSON_NULL) {
            return true;
        }
    }
    return false;
}

/* A GraphQL server says 200 to a request that it did not carry out. */
static bool is_graphql_failure(const sz_content *content)
{
    if (content->kind != SZ_CONTENT_JSON) {
        return false;
    }
    sz_json body = sz_json_trusted(content->bytes);
    sz_json_iter errors = sz_json_children(sz_json_member(body, "errors"));
    sz_json error;

    return sz_json_next(&errors, NULL, &error)
           && !has_data(sz_json_member(body, "data"));
}

static void write_success(sz_answer *answer, const sz_request *request,
                          success *result)
{
    const sz_tool *tool = result->tool;
    sz_content *content = &result->content;
    sz_sieve *redacted = sz_redactions_sieve(result->limits->redactions, tool,
                                             SZ_SIEVE_DROPS, result->pool);
    bool selects_at_once = !redacted && !tool->is_graphql;

    if (redacted) {
        result->is_withheld = !sz_content_read_redacted(
            content, result->response, redacted, result->pool);
    }
    else {
        *content = sz_content_read(result->response,
                                   selects_at_once ? result->selected : NULL,
                                   result->pool);
    }
    if (tool->is_graphql && is_graphql_failure(content)) {
        sz_failure_write_status(answer, request, result->response,
                                result->limits, result->pool);
        return;
    }
    if (content->kind == SZ_CONTENT_JSON) {
        if (result->selected && !selects_at_once) {
            content->bytes =
                sz_sieve_pass_all(result->selected, content->bytes).text;
        }
        content->bytes = sz_json_compact(content->bytes, result->pool);
    }
    write_within_budget(answer, result);
}

/* 303, and a backend's 302, are the usual answers to a write that was done. */
static bool is_redirected_write(const sz_tool *tool,
                                const sz_response *response)
{
    static const char *const safe_methods[] = {"GET",    "HEAD",     "OPTIONS",
                                               "TRACE",  "PROPFIND", "REPORT",
                                               "SEARCH", "QUERY"};
    int status = response->status;
    bool is_redirect =
        status == 301 || status == 307 || status == 308
        || (response->is_from_httpd && (status == 302 || status == 303));

    return is_redirect
           && !SZ_ASCII_IS_AMONG(sz_str_of(tool->method), safe_methods);
}

void sz_result_render(sz_answer *answer, const sz_request *request,
                      const sz_response *response, sz_json select,
                      const sz_result_limits *limits, apr_pool_t *pool)
{
    const sz_tool *tool = request->tool;

    if (response->status >= 400) {
        sz_failure_write_status(answer, request, response, limits, pool);
    }
    else if (is_redirected_write(tool, response)) {
        sz_failure_write_redirected(answer, response, limits->budget);
    }
    else if (response->state == SZ_RESPONSE_WHOLE
             || response->state == SZ_RESPONSE_PARTIAL) {
        success result = {.tool = tool,
                          .response = response,
                          .limits = limits,
                          .pool = pool,
                          .selected = sz_select_sieve(select, pool)};

        /* They explain why a part of the data is null. */
        if (result.selected && tool->is_graphql) {
            sz_sieve_add(result.selected, sz_str_of("errors"), true);
        }
        write_success(answer, request, &result);
    }
    else {
        sz_failure_write_unread(answer, request, response, limits->budget);
    }
}
