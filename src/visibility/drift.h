/* Compares what became of a call with what was listed for its caller. It only
 * counts and logs: no call depends on it. Safe from any thread. */
#ifndef SZ_DRIFT_H
#define SZ_DRIFT_H

#include "httpd/config.h"
#include "result/capture.h"

/* In post_config: make what the children share. Returns false, having logged
 * why, on failure. */
bool sz_drift_prepare(apr_pool_t *pconf);

/* Once the call has its answer, on the thread that serves `r`, the request for
 * the endpoint. */
void sz_drift_note(request_rec *r, const sz_endpoint *endpoint,
                   const sz_tool *tool, const sz_response *response);

typedef struct {
    const sz_tool *tool;
    bool is_by_backend; /* whose answer listing missed; else httpd's */
    apr_uint32_t count; /* since the last restart, in all children */
    const char *what;
    const char *fix;
} sz_mismatch;

/* Of sz_mismatch, by tool. */
apr_array_header_t *sz_drift_mismatches(const sz_endpoint *endpoint,
                                        apr_pool_t *pool);

#endif
