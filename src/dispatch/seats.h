/* Bounds the workers that calls hold past their deadline. A call that cannot be
 * stopped takes a seat, and there is one for every four workers: of each child,
 * or under prefork of the server. One target may fill three quarters of them,
 * so that others still answer. Safe from any thread, with no lock. */
#ifndef SZ_SEATS_H
#define SZ_SEATS_H

#include <stdbool.h>

#include "httpd.h"

typedef struct sz_seat sz_seat;

/* Stands for one tool of one virtual host. */
typedef unsigned sz_target;

void sz_seats_register_hooks(void);

sz_target sz_target_of(const server_rec *server, const char *name);

/* Returns NULL if the target has no seat left. `due` is the call's deadline. */
sz_seat *sz_seat_take(sz_target target, apr_time_t due);

/* The same, but it waits, for half the time left at most, while a seat is held
 * by a call that may yet end in time. */
sz_seat *sz_seat_await(sz_target target, apr_time_t due);

/* `seat` may be NULL. */
void sz_seat_leave(sz_seat *seat);

/* Whether the target has no seat left, and an overdue call in one. */
bool sz_seats_are_stuck(sz_target target);

#endif
