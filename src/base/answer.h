/* What a tool tells an agent: one JSON object and how the call ended. One
 * thread at a time. */
#ifndef SZ_ANSWER_H
#define SZ_ANSWER_H

#include "base/buf.h"

/* Every value but SZ_OK is an `error` code of the same name. */
typedef enum {
    SZ_OK,

    /* From an HTTP status. */
    SZ_VALIDATION_FAILED,
    SZ_UNAUTHENTICATED,
    SZ_FORBIDDEN,
    SZ_NOT_FOUND,
    SZ_CONFLICT,
    SZ_RATE_LIMITED,
    SZ_BACKEND_UNAVAILABLE,
    SZ_BAD_REQUEST,
    SZ_BACKEND_ERROR,

    /* From the arguments. */
    SZ_UNKNOWN_ARGUMENT,
    SZ_INVALID_TYPE,
    SZ_MISSING_PATH_PARAMETER,
    SZ_INVALID_PATH_TYPE,
    SZ_NULL_NOT_ALLOWED,
    SZ_HEADER_INJECTION,
    SZ_INVALID_COOKIE_VALUE,
    SZ_COOKIE_CARRIER_COLLISION,
    SZ_INVALID_FILE_ARGUMENT,
    SZ_FILE_TOO_LARGE,
    SZ_MISSING_ARGUMENT,
    SZ_INVALID_VALUE,

    /* From the module. */
    SZ_UNKNOWN_TOOL,
    SZ_TOOL_CHANGED,
    SZ_RESPONSE_TOO_LARGE,
    SZ_RESULT_UNAVAILABLE,
    SZ_INVALID_SELECTION,
    SZ_INTERNAL_ERROR,
    SZ_INVOKE_TIMEOUT,
    SZ_RATE_LIMIT_EXCEEDED,
    SZ_REDIRECTED,
    SZ_BUSY,
    SZ_NOT_READ_ONLY,
    SZ_CONFIRMATION_REQUIRED,
    SZ_DECLINED,
    SZ_ACCOUNT_NOT_LINKED,
    SZ_SCRIPT_FAILED,

    SZ_OUTCOME_COUNT
} sz_outcome;

/* "ok", "unknown_tool" and so on. */
const char *sz_outcome_name(sz_outcome outcome);

typedef struct {
    sz_outcome outcome;
    sz_buf *json;
    /* An image or audio clip that follows the text; else media_type is NULL. */
    const char *media_type;
    sz_str media;
} sz_answer;

typedef struct {
    sz_outcome outcome;
    const char *message;
    int status;        /* 0 is left out */
    bool is_retryable; /* repeating the call is safe, and may help */
    sz_str members;    /* more of them, as json_put.h writes a run */
} sz_error;

/* Replace the answer with an error, which must not borrow from it. Returns its
 * outcome. */
sz_outcome sz_answer_error(sz_answer *answer, const sz_error *error);

/* Replace the answer with a success that has no text yet, and return the buffer
 * for it. */
sz_buf *sz_answer_start(sz_answer *answer);

/* sz_answer_error() with only a message. Of these, only SZ_BUSY is
 * retryable. */
sz_outcome sz_answer_fail(sz_answer *answer, sz_outcome outcome,
                          const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
