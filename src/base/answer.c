#include "base/answer.h"

#include "base/json_put.h"

static const char *const outcome_names[SZ_OUTCOME_COUNT] = {
    [SZ_OK] = "ok",
    [SZ_VALIDATION_FAILED] = "validation_failed",
    [SZ_UNAUTHENTICATED] = "unauthenticated",
    [SZ_FORBIDDEN] = "forbidden",
    [SZ_NOT_FOUND] = "not_found",
    [SZ_CONFLICT] = "conflict",
    [SZ_RATE_LIMITED] = "rate_limited",
    [SZ_BACKEND_UNAVAILABLE] = "backend_unavailable",
    [SZ_BAD_REQUEST] = "bad_request",
    [SZ_BACKEND_ERROR] = "backend_error",
    [SZ_UNKNOWN_ARGUMENT] = "unknown_argument",
    [SZ_INVALID_TYPE] = "invalid_type",
    [SZ_MISSING_PATH_PARAMETER] = "missing_path_parameter",
    [SZ_INVALID_PATH_TYPE] = "invalid_path_type",
    [SZ_NULL_NOT_ALLOWED] = "null_not_allowed",
    [SZ_HEADER_INJECTION] = "header_injection",
    [SZ_INVALID_COOKIE_VALUE] = "invalid_cookie_value",
    [SZ_COOKIE_CARRIER_COLLISION] = "cookie_carrier_collision",
    [SZ_INVALID_FILE_ARGUMENT] = "invalid_file_argument",
    [SZ_FILE_TOO_LARGE] = "file_too_large",
    [SZ_MISSING_ARGUMENT] = "missing_argument",
    [SZ_INVALID_VALUE] = "invalid_value",
    [SZ_UNKNOWN_TOOL] = "unknown_tool",
    [SZ_TOOL_CHANGED] = "tool_changed",
    [SZ_RESPONSE_TOO_LARGE] = "response_too_large",
    [SZ_RESULT_UNAVAILABLE] = "result_unavailable",
    [SZ_INVALID_SELECTION] = "invalid_selection",
    [SZ_INTERNAL_ERROR] = "internal_error",
    [SZ_INVOKE_TIMEOUT] = "invoke_timeout",
    [SZ_RATE_LIMIT_EXCEEDED] = "rate_limit_exceeded",
    [SZ_REDIRECTED] = "redirected",
    [SZ_BUSY] = "busy",
    [SZ_NOT_READ_ONLY] = "not_read_only",
    [SZ_CONFIRMATION_REQUIRED] = "confirmation_required",
    [SZ_DECLINED] = "declined",
    [SZ_ACCOUNT_NOT_LINKED] = "account_not_linked",
    [SZ_SCRIPT_FAILED] = "script_failed",
};

const char *sz_outcome_name(sz_outcome outcome)
{
    return outcome_names[outcome];
}

sz_buf *sz_answer_start(sz_answer *answer)
{
    *answer = (sz_answer){.outcome = SZ_OK, .json = answer->json};
    answer->json->len = 0;
    return answer->json;
}

sz_outcome sz_answer_error(sz_answer *answer, const sz_error *error)
{
    sz_buf *out = sz_answer_start(answer);

    sz_put_object(out, NULL);
    sz_put_text(out, "error", sz_outcome_name(error->outcome));
    sz_put_text(out, "message", error->message);
    if (error->status) {
        sz_put_number(out, "status", (apr_uint64_t)error->status);
    }
    sz_put_bool(out, "retryable", error->is_retryable);
    sz_put_raw(out, NULL, error->members);
    sz_end_object(out);
    answer->outcome = error->outcome;
    return error->outcome;
}

sz_outcome sz_answer_fail(sz_answer *answer, sz_outcome outcome,
                          const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = apr_pvsprintf(answer->json->pool, format, arguments);
    va_end(arguments);

    return sz_answer_error(answer,
                           &(sz_error){.outcome = outcome,
                                       .message = message,
                                       .is_retryable = outcome == SZ_BUSY});
}
