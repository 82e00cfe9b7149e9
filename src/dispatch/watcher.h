/* One thread in each child that watches the running calls. httpd offers no safe
 * way to stop a handler, so a call stays on its own thread, and a further one
 * answers the client in its place. Safe from any thread. */
#ifndef SZ_WATCHER_H
#define SZ_WATCHER_H

#include <stdbool.h>

#include "apr_ring.h"
#include "apr_thread_proc.h"
#include "httpd.h"

typedef struct sz_watch {
    apr_time_t due;
    conn_rec *client; /* unless NULL, its closing ends the wait too */

    /* On the watcher's thread, when the wait ends and every 100 ms from then
     * on. It must not block. */
    void (*let_go)(void *baton);
    /* Unless NULL: once, on a thread of its own, after the first `let_go`. */
    void (*answer)(void *baton);
    void *baton;

    /* Private. */
    APR_RING_ENTRY(sz_watch) link;
    bool has_ended;
    apr_pool_t *thread_pool;
    apr_thread_t *thread;
} sz_watch;

void sz_watcher_register_hooks(void);

/* Unless this fails, call sz_watch_stop() after the work. */
apr_status_t sz_watch_start(sz_watch *watch);

/* Returns whether `answer` ran, once it has finished. */
bool sz_watch_stop(sz_watch *watch);

#endif
