/* The errors that follow from a response. Safe from any thread. */
#ifndef SZ_FAILURE_H
#define SZ_FAILURE_H

#include "result/result.h"

/* For a status of 400 or more, and for a success whose body refuses the call.
 */
void sz_failure_write_status(sz_answer *answer, const sz_request *request,
                             const sz_response *response,
                             const sz_result_limits *limits, apr_pool_t *pool);

void sz_failure_write_redirected(sz_answer *answer, const sz_response *response,
                                 apr_size_t budget);

/* For a response that is missing, or a success whose body was not read. */
void sz_failure_write_unread(sz_answer *answer, const sz_request *request,
                             const sz_response *response, apr_size_t budget);

/* For a success of `size` bytes that fits neither an answer nor the store.
 * `json` is its body if that is JSON and was read, else NULL. */
void sz_failure_write_too_large(sz_answer *answer, const sz_tool *tool,
                                int status, apr_uint64_t size,
                                apr_size_t budget, const sz_stored *json);

/* Any other response_too_large. */
void sz_failure_write_size(sz_answer *answer, const char *message,
                           apr_uint64_t size, apr_size_t budget);

#endif
