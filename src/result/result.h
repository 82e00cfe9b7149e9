/* From an HTTP response to the answer that an agent gets. */
#ifndef SZ_RESULT_H
#define SZ_RESULT_H

#include "base/answer.h"
#include "result/capture.h"
#include "compose/compose.h"
#include "result/stored.h"

typedef struct {
    apr_size_t budget; /* the largest answer */
    /* Keep a body that is over the budget and return its handle, or NULL on
     * failure. NULL when there is no store. */
    const char *(*keep)(void *baton, const sz_stored *stored);
    void *baton;
} sz_result_limits;

/* How much of a body is worth reading under these limits. */
apr_size_t sz_result_read_cap(const sz_result_limits *limits);

/* answer->media may borrow from the response. */
void sz_result_write(sz_answer *answer, const sz_request *request,
                     const sz_response *response,
                     const sz_result_limits *limits, apr_pool_t *pool);

#endif
