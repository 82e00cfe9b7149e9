/* Bounds the bytes of large bodies that one child buffers at once. When the
 * bound is reached, one request may go past it, so that some call always ends
 * and makes room for the next. Each room is for one thread at a time. */
#ifndef SZ_ROOM_H
#define SZ_ROOM_H

#include <stdbool.h>

#include "httpd.h"

typedef struct {
    /* The rooms of one request do not wait for each other. */
    const request_rec *owner;
    apr_pool_t *pool; /* whose end gives the bytes back */
    apr_time_t give_up_at;
    bool waits_briefly; /* 5 s at most: the work can as well be repeated */

    /* Private; start them at zero. */
    apr_size_t used;
    struct sz_lease *lease;
} sz_room;

/* Count `more` bytes, and wait for them if need be. Returns false if they could
 * not be had in time. A body of 512 KiB or less never waits. */
bool sz_room_take(sz_room *room, apr_size_t more);

#endif
