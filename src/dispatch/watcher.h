/* Keeps the deadline of work that cannot be interrupted. httpd offers no safe
 * way to stop a handler, so the work stays on its own thread and runs on, and
 * a second thread answers the client in its place. Safe from any thread. */
#ifndef SZ_WATCHER_H
#define SZ_WATCHER_H

#include <stdbool.h>

#include "apr_ring.h"
#include "apr_thread_proc.h"
#include "httpd.h"

typedef struct sz_deadline {
    /* Runs on a thread of its own, while the work goes on. */
    void (*expire)(void *baton);
    void *baton;

    /* Private. */
    APR_RING_ENTRY(sz_deadline) link;
    apr_time_t due;
    apr_pool_t *thread_pool;
    apr_thread_t *thread;
} sz_deadline;

void sz_watcher_register_hooks(void);

/* A pool whose allocator no request shares, for the work to use while
 * `expire` uses the request's. Give it back when done with it. */
apr_pool_t *sz_deadline_take_pool(void);
void sz_deadline_return_pool(apr_pool_t *pool);

/* Unless this fails, call sz_deadline_stop() after the work. */
apr_status_t sz_deadline_start(sz_deadline *deadline,
                               apr_interval_time_t timeout);

/* Returns whether `expire` ran, once it has finished. */
bool sz_deadline_stop(sz_deadline *deadline);

#endif
