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
    _Atomic unsigned target;
    _Atomic apr_time_t due; /* 0 until its holder has settled */
};

static sz_seat *seats;
static unsigned seat_count;
static unsigned per_target;

static unsigned hash_of(const char *target)
{
    apr_ssize_t len = APR_HASH_KEY_STRING;

    return apr_hashfunc_default(target, &len);
}

/* A target has a run of seats, which starts at its hash. */
static sz_seat *seat_of(unsigned target, unsigned index)
{
    return &seats[(target % seat_count + index) % seat_count];
}

static bool is_overdue(const sz_seat *seat, apr_time_t now)
{
    apr_time_t due = seat->due;

    return due && due <= now;
}

static bool take_from(sz_seat *seat, pid_t holder, unsigned target,
                      apr_time_t due)
{
    if (!atomic_compare_exchange_strong(&seat->holder, &holder, getpid())) {
        return false;
    }
    seat->target = target;
    seat->due = due;
    return true;
}

/* A child may have died in its seat. */
static bool is_vacant(const sz_seat *seat, pid_t holder, apr_time_t now)
{
    return !holder || (is_overdue(seat, now) && sz_shared_has_died(holder));
}

sz_seat *sz_seat_take(const char *target, apr_time_t due)
{
    unsigned hash = hash_of(target);
    apr_time_t now = apr_time_now();

    for (unsigned i = 0; i < per_target; i++) {
        sz_seat *seat = seat_of(hash, i);
        pid_t holder = seat->holder;

        if (is_vacant(seat, holder, now)
            && take_from(seat, holder, hash, due)) {
            return seat;
        }
    }
    return NULL;
}

static bool are_all_overdue(unsigned target, apr_time_t now)
{
    for (unsigned i = 0; i < per_target; i++) {
        if (!is_overdue(seat_of(target, i), now)) {
            return false;
        }
    }
    return true;
}

sz_seat *sz_seat_await(const char *target, apr_time_t due)
{
    apr_time_t now = apr_time_now();
    apr_time_t give_up_at = now + (due - now) / 2;
    sz_seat *seat = sz_seat_take(target, due);

    while (!seat && now < give_up_at
           && !are_all_overdue(hash_of(target), now)) {
        apr_sleep(POLL_INTERVAL);
        seat = sz_seat_take(target, due);
        now = apr_time_now();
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

bool sz_seats_are_stuck(const char *target)
{
    unsigned hash = hash_of(target);

    if (!seat_of(hash, 0)->holder) {
        return false;
    }

    apr_time_t now = apr_time_now();
    bool holds_one = false;

    for (unsigned i = 0; i < per_target; i++) {
        const sz_seat *seat = seat_of(hash, i);

        if (is_vacant(seat, seat->holder, now)) {
            return false;
        }
        holds_one |= seat->target == hash && is_overdue(seat, now);
    }
    return holds_one;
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
