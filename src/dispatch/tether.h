/* A call's hold on the socket of its proxied backend. Another thread may cut
 * it, and mod_proxy then gives up as if the backend had closed. */
#ifndef SZ_TETHER_H
#define SZ_TETHER_H

#include <pthread.h>
#include <stdbool.h>

#include "apr_network_io.h"

typedef struct sz_tether {
    /* Private. These three are shared with the thread that cuts. */
    _Atomic bool is_cut;
    apr_socket_t *const *_Atomic socket; /* where the one in use is found */
    const struct proxy_worker *_Atomic worker; /* that it waits for */
    pthread_mutex_t cutting;
    bool has_shut_socket; /* under `cutting` */

    apr_time_t due;
    struct sz_tether *outer;
    struct request_rec *proxied; /* while its scheme handler runs */
    bool has_sent;
} sz_tether;

void sz_tether_register_hooks(void);

/* From begin to end, it holds every backend that this thread talks to. */
void sz_tether_begin(sz_tether *tether, apr_time_t due);
void sz_tether_end(sz_tether *tether);

/* False only if mod_proxy has surely sent nothing to a backend. */
bool sz_tether_has_sent(const sz_tether *tether);

/* Both are safe from any thread. Cutting returns whether it has shut a socket
 * yet: a connection that is still being made is only shut by a later try. */
bool sz_tether_cut(sz_tether *tether);

static inline bool sz_tether_is_cut(const sz_tether *tether)
{
    return tether->is_cut;
}

#endif
