/* A call in progress, as the files of this folder share it. It is the module's
 * slot in the call's connection. For the call's thread, but where noted. */
#ifndef SZ_TRANSFER_H
#define SZ_TRANSFER_H

#include "dispatch/dispatch.h"
#include "dispatch/seats.h"
#include "dispatch/tether.h"
#include "httpd/arrival.h"
#include "httpd/room.h"

typedef struct {
    const sz_delivery *call;
    request_rec *sender;
    const sz_login *login; /* the sender's, or NULL */
    const char *name;      /* for the log */
    sz_target target;      /* what it takes a seat for */
    apr_time_t due;
    apr_pool_t *result_pool;

    sz_str unread[2]; /* the rest of the head, and of the body */
    sz_room room;
    /* The thread of a late answer reads the capture, under this lock. */
    pthread_mutex_t capture_lock;
    sz_capture *capture;
    sz_tether tether;      /* once it is cut, nobody waits for the response */
    sz_seat *_Atomic seat; /* the watcher reads it */
    sz_seat *late_seat;    /* the watcher's to set */

    request_rec *request; /* between being read and being logged */
    const request_rec *authenticated;
    bool has_reached_handler;
    bool has_started_work; /* a handler that may have had an effect */
    bool is_proxied;       /* that handler is mod_proxy */
    bool found_no_seat;
    bool broke;
    sz_response facts; /* only what the capture cannot know */
} sz_transfer;

static inline sz_transfer *sz_transfer_of(const conn_rec *c)
{
    return c->master ? ap_get_module_config(c->conn_config, &sezzlee_module)
                     : NULL;
}

#endif
