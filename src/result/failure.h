/* The errors that follow from a response. Safe from any thread. */
#ifndef SZ_FAILURE_H
#define SZ_FAILURE_H

#include "result/capture.h"
#include "compose/compose.h"

/* For a status of 400 or more. */
void sz_failure_write_status(sz_answer *answer, const sz_request *request,
                             const sz_response *response, apr_size_t budget,
                             apr_pool_t *pool);

/* For a response that is missing, or a success that was cut short. */
void sz_failure_write_broken(sz_answer *answer, const sz_request *request,
                             const sz_response *response);

/* For a success of `size` bytes that fits neither an answer nor the store. */
void sz_failure_write_too_large(sz_answer *answer, const sz_tool *tool,
                                int status, apr_uint64_t size,
                                apr_size_t budget);

/* Any other response_too_large. */
void sz_failure_write_size(sz_answer *answer, const char *message,
                           apr_uint64_t size, apr_size_t budget);

/* The "payload" member of a response_too_large. */
void sz_failure_write_payload(sz_buf *out, apr_uint64_t size,
                              apr_size_t budget);

#endif
