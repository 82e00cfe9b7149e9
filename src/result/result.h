/* From an HTTP response to the answer that an agent gets. Safe from any
 * thread. */
#ifndef SZ_RESULT_H
#define SZ_RESULT_H

#include "base/answer.h"
#include "result/capture.h"
#include "compose/compose.h"
#include "result/select.h"
#include "result/stored.h"

/* The defaults of SezzleeMaxResponseBytes. */
#define SZ_BUDGET_WITH_STORE ((apr_size_t)32 << 10)
#define SZ_BUDGET_WITHOUT_STORE ((apr_size_t)256 << 10)

typedef struct {
    apr_size_t budget; /* the largest answer */
    /* A change's answer cannot be had again. When the store fails to keep it,
     * it may be this large instead; 0 for no larger. */
    apr_size_t last_resort;
    /* Keep a body that is over the budget and return its handle, or NULL on
     * failure. NULL when there is no store. */
    const char *(*keep)(void *baton, const sz_stored *stored);
    void *baton;
    const apr_array_header_t *redactions; /* of sz_redaction; may be NULL */
} sz_result_limits;

/* How much of a body is worth reading under these limits. */
apr_size_t sz_result_cap(const sz_result_limits *limits, sz_json select);

/* `select` has passed sz_select_check().
 * answer->media may borrow from the response. */
void sz_result_render(sz_answer *answer, const sz_request *request,
                      const sz_response *response, sz_json select,
                      const sz_result_limits *limits, apr_pool_t *pool);

/* Store a value, and add "stored" and "message" to the object that `out` is in,
 * within the budget. Returns false, and adds nothing, if it cannot be kept. */
bool sz_result_put_stored(sz_buf *out, const sz_stored *stored,
                          const sz_result_limits *limits, apr_pool_t *pool);

#endif
