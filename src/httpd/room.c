#include "httpd/room.h"

#include <errno.h>
#include <pthread.h>

#define CHILD_BYTES ((apr_size_t)48 << 20)
#define FREE_BYTES ((apr_size_t)512 << 10)
#define BRIEF_WAIT apr_time_from_sec(5)

typedef struct sz_lease {
    apr_size_t bytes;
    bool overdraws;
} lease;

/* One per child. `lock` guards the rest. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    apr_size_t leased;
    const request_rec *overdrawer;
    int overdrafts; /* the leases of that request that went past the bound */
} child = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .has_room = PTHREAD_COND_INITIALIZER};

static apr_status_t give_back(void *baton)
{
    const lease *held = baton;

    pthread_mutex_lock(&child.lock);
    child.leased -= held->bytes;
    if (held->overdraws && --child.overdrafts == 0) {
        child.overdrawer = NULL;
    }
    pthread_cond_broadcast(&child.has_room);
    pthread_mutex_unlock(&child.lock);
    return APR_SUCCESS;
}

static bool try_to_extend(lease *held, const request_rec *owner,
                          apr_size_t more)
{
    if (child.leased + more > CHILD_BYTES) {
        if (child.overdrawer && child.overdrawer != owner) {
            return false;
        }
        if (!held->overdraws) {
            held->overdraws = true;
            child.overdrawer = owner;
            child.overdrafts++;
        }
    }
    child.leased += more;
    held->bytes += more;
    return true;
}

static bool extend(const sz_room *room, apr_size_t more)
{
    apr_time_t soon = apr_time_now() + BRIEF_WAIT;
    apr_time_t give_up_at = room->waits_briefly && soon < room->give_up_at
                                ? soon
                                : room->give_up_at;
    const struct timespec until = {.tv_sec = apr_time_sec(give_up_at),
                                   .tv_nsec = apr_time_usec(give_up_at) * 1000};
    bool is_extended;

    pthread_mutex_lock(&child.lock);
    do {
        is_extended = try_to_extend(room->lease, room->owner, more);
    } while (!is_extended
             && pthread_cond_timedwait(&child.has_room, &child.lock, &until)
                    != ETIMEDOUT);
    pthread_mutex_unlock(&child.lock);
    return is_extended;
}

bool sz_room_take(sz_room *room, apr_size_t more)
{
    if (room->used + more > FREE_BYTES) {
        if (!room->lease) {
            room->lease = apr_pcalloc(room->pool, sizeof(lease));
            apr_pool_cleanup_register(room->pool, room->lease, give_back,
                                      apr_pool_cleanup_null);
        }
        if (!extend(room, room->used + more - room->lease->bytes)) {
            return false;
        }
    }
    room->used += more;
    return true;
}
