#include "dispatch/seats.h"

#include <stdatomic.h>
#include <unistd.h>

#include "ap_mpm.h"
#include "apr_hash.h"

#include "httpd/config.h"
#include "httpd/shared.h"

#define POLL_INTERVAL apr_time_from_msec(2)

struct sz_seat {
    _Atomic pid_t holder; /* 0 when it is free */
    _Atomic sz_target target;
    _Atomic apr_time_t due; /* 0 until its holder has settled */
};

static sz_seat *seats;
static unsigned seat_count;
static unsigned per_target;

sz_target sz_target_of(const server_rec *server, const char *name)
{
    apr_ssize_t len = APR_HASH_KEY_STRING;

    return apr_hashfunc_default(name, &len) + server->defn_line_number;
}

static bool is_overdue(const sz_seat *seat, apr_time_t now)
{
    apr_time_t due = seat->due;

    return due && due <= now;
}

/* A child may have died in its seat. */
static bool is_vacant(const sz_seat *seat, pid_t holder, apr_time_t now)
{
    return !holder || (is_overdue(seat, now) && sz_shared_has_died(holder));
}

typedef struct {
    unsigned taken;
    unsigned overdue;
    unsigned own; /* those of one target */
    unsigned own_overdue;
} census;

static census count_seats(sz_target target)
{
    census count = {0};
    apr_time_t now = 0;

    for (const sz_seat *seat = seats; seat < seats + seat_count; seat++) {
        pid_t holder = seat->holder;

        if (holder && !now) {
            now = apr_time_now();
        }
        if (is_vacant(seat, holder, now)) {
            continue;
        }

        bool is_own = seat->due && seat->target == target;

        count.taken++;
        count.overdue += is_overdue(seat, now);
        count.own += is_own;
        count.own_overdue += is_own && is_overdue(seat, now);
    }
    return count;
}

static bool is_full(census count)
{
    return count.taken == seat_count || count.own >= per_target;
}

static sz_seat *take_any(sz_target target, apr_time_t due)
{
    apr_time_t now = apr_time_now();

    for (sz_seat *seat = seats; seat < seats + seat_count; seat++) {
        pid_t holder = seat->holder;

        if (is_vacant(seat, holder, now)
            && atomic_compare_exchange_strong(&seat->holder, &holder,
                                              getpid())) {
            seat->target = target;
            seat->due = due;
            return seat;
        }
    }
    return NULL;
}

sz_seat *sz_seat_take(sz_target target, apr_time_t due)
{
    sz_seat *seat = is_full(count_seats(target)) ? NULL : take_any(target, due);

    /* Another call may have sat down at the same moment. */
    if (seat && count_seats(target).own > per_target) {
        sz_seat_leave(seat);
        return NULL;
    }
    return seat;
}

static bool may_come_free(sz_target target)
{
    census count = count_seats(target);

    return count.overdue < seat_count && count.own_overdue < per_target;
}

sz_seat *sz_seat_await(sz_target target, apr_time_t due)
{
    apr_time_t now = apr_time_now();
    apr_time_t give_up_at = now + (due - now) / 2;
    sz_seat *seat = sz_seat_take(target, due);

    while (!seat && apr_time_now() < give_up_at && may_come_free(target)) {
        apr_sleep(POLL_INTERVAL);
        seat = sz_seat_take(target, due);
    }
    return seat;
}

void sz_seat_leave(sz_seat *seat)
{
    if (seat) {
        seat->due = 0;
        seat->holder = 0;
    }
}

bool sz_seats_are_stuck(sz_target target)
{
    census count = count_seats(target);

    return count.own_overdue > 0 && is_full(count);
}

static unsigned ask_mpm(int question)
{
    int answer = 0;

    ap_mpm_query(question, &answer);
    return (unsigned)answer;
}

static unsigned quarter_of(unsigned count)
{
    return count < 4 ? 1 : count / 4;
}

/* A threaded child needs a bound of its own: it alone serves the connections
 * that it has accepted. Its copy of `pconf` is its own too. */
static int make_seats(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                      server_rec *server)
{
    (void)plog;
    (void)ptemp;
    (void)server;
    if (sz_shared_is_rehearsal() || !sz_config_endpoints()->nelts) {
        return OK;
    }
    if (ask_mpm(AP_MPMQ_IS_THREADED) != AP_MPMQ_NOT_SUPPORTED) {
        seat_count = quarter_of(ask_mpm(AP_MPMQ_MAX_THREADS));
        seats = apr_pcalloc(pconf, seat_count * sizeof(*seats));
    }
    else {
        /* No restart changes ServerLimit. */
        unsigned most = quarter_of(ask_mpm(AP_MPMQ_HARD_LIMIT_DAEMONS));

        seat_count = quarter_of(ask_mpm(AP_MPMQ_MAX_DAEMONS));
        seats = sz_shared_map_retained("sezzlee-seats", most * sizeof(*seats));
    }
    per_target = seat_count == 1 ? 1 : seat_count - quarter_of(seat_count);
    return seats ? OK : HTTP_INTERNAL_SERVER_ERROR;
}

void sz_seats_register_hooks(void)
{
    ap_hook_post_config(make_seats, NULL, NULL, APR_HOOK_MIDDLE);
}
