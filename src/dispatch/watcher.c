#include "dispatch/watcher.h"

#include <signal.h>

#include "apr_thread_cond.h"
#include "apr_thread_mutex.h"
#include "http_config.h"
#include "mpm_common.h"

#include "httpd/log.h"

#define NEVER APR_INT64_MAX
#define RETRY_DELAY apr_time_from_msec(50)

/* One per child. `lock` guards the rest. */
static struct {
    apr_thread_mutex_t *lock;
    apr_thread_cond_t *wakeup;
    apr_pool_t *pool;
    apr_thread_t *watcher; /* started by the first call */
    bool is_stopping;
    apr_time_t wake_at;
    APR_RING_HEAD(deadlines, sz_deadline) running;
    apr_pool_t *child_pool;
    apr_array_header_t *spare_pools; /* of apr_pool_t * */
} watch;

apr_pool_t *sz_deadline_take_pool(void)
{
    apr_pool_t *pool;

    apr_thread_mutex_lock(watch.lock);
    if (apr_is_empty_array(watch.spare_pools)) {
        apr_allocator_t *allocator;

        if (apr_allocator_create(&allocator) != APR_SUCCESS) {
            ap_abort_on_oom();
        }
        apr_allocator_max_free_set(allocator, ap_max_mem_free);
        apr_pool_create_ex(&pool, watch.child_pool, NULL, allocator);
        apr_allocator_owner_set(allocator, pool);
        apr_pool_tag(pool, "sezzlee_call");
    }
    else {
        pool = *(apr_pool_t **)apr_array_pop(watch.spare_pools);
    }
    apr_thread_mutex_unlock(watch.lock);
    return pool;
}

void sz_deadline_return_pool(apr_pool_t *pool)
{
    apr_pool_clear(pool);
    apr_thread_mutex_lock(watch.lock);
    APR_ARRAY_PUSH(watch.spare_pools, apr_pool_t *) = pool;
    apr_thread_mutex_unlock(watch.lock);
}

static void *APR_THREAD_FUNC run_expiry(apr_thread_t *thread, void *baton)
{
    const sz_deadline *deadline = baton;

    deadline->expire(deadline->baton);
    apr_thread_exit(thread, APR_SUCCESS);
    return NULL;
}

/* Each expiry gets a thread, so that a client who does not read its answer
 * delays nobody else's. */
static void start_expiry(sz_deadline *deadline, apr_time_t now)
{
    apr_pool_create_unmanaged_ex(&deadline->thread_pool,
                                 apr_pool_abort_get(watch.pool), NULL);
    if (apr_thread_create(&deadline->thread, NULL, run_expiry, deadline,
                          deadline->thread_pool)
        == APR_SUCCESS) {
        deadline->due = NEVER;
    }
    else {
        apr_pool_destroy(deadline->thread_pool);
        deadline->thread = NULL;
        deadline->due = now + RETRY_DELAY;
    }
}

static void expire_overdue(apr_time_t now)
{
    watch.wake_at = NEVER;
    for (sz_deadline *deadline = APR_RING_FIRST(&watch.running);
         deadline != APR_RING_SENTINEL(&watch.running, sz_deadline, link);
         deadline = APR_RING_NEXT(deadline, link)) {
        if (deadline->due <= now) {
            start_expiry(deadline, now);
        }
        if (deadline->due < watch.wake_at) {
            watch.wake_at = deadline->due;
        }
    }
}

/* It sleeps until wake_at even when that call has ended, so a busy server
 * wakes it once per time-out and not once per call. */
static void *APR_THREAD_FUNC run_watcher(apr_thread_t *thread, void *baton)
{
    (void)baton;
    apr_thread_mutex_lock(watch.lock);
    while (!watch.is_stopping) {
        apr_time_t now = apr_time_now();

        if (watch.wake_at <= now) {
            expire_overdue(now);
        }
        else if (watch.wake_at == NEVER) {
            apr_thread_cond_wait(watch.wakeup, watch.lock);
        }
        else {
            apr_thread_cond_timedwait(watch.wakeup, watch.lock,
                                      watch.wake_at - now);
        }
    }
    apr_thread_mutex_unlock(watch.lock);
    apr_thread_exit(thread, APR_SUCCESS);
    return NULL;
}

/* Under prefork, signals are meant for the thread that serves requests. */
static apr_status_t start_watcher(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    apr_status_t status =
        apr_thread_create(&watch.watcher, NULL, run_watcher, NULL, watch.pool);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (status != APR_SUCCESS) {
        watch.watcher = NULL;
    }
    return status;
}

apr_status_t sz_deadline_start(sz_deadline *deadline,
                               apr_interval_time_t timeout)
{
    deadline->due = apr_time_now() + timeout;
    deadline->thread = NULL;

    apr_thread_mutex_lock(watch.lock);
    apr_status_t status = watch.watcher ? APR_SUCCESS : start_watcher();
    if (status == APR_SUCCESS) {
        APR_RING_INSERT_TAIL(&watch.running, deadline, sz_deadline, link);
        if (deadline->due < watch.wake_at) {
            watch.wake_at = deadline->due;
            apr_thread_cond_signal(watch.wakeup);
        }
    }
    apr_thread_mutex_unlock(watch.lock);
    return status;
}

bool sz_deadline_stop(sz_deadline *deadline)
{
    apr_status_t ignored;

    apr_thread_mutex_lock(watch.lock);
    APR_RING_REMOVE(deadline, link);
    apr_thread_mutex_unlock(watch.lock);

    if (!deadline->thread) {
        return false;
    }
    apr_thread_join(&ignored, deadline->thread);
    apr_pool_destroy(deadline->thread_pool);
    return true;
}

/* prefork ends a child from a signal handler, perhaps while that same thread
 * holds the lock. The process is leaving then, and takes the watcher along. */
static apr_status_t stop_watcher(void *baton)
{
    apr_status_t ignored;

    (void)baton;
    if (apr_thread_mutex_trylock(watch.lock) == APR_SUCCESS) {
        apr_thread_t *watcher = watch.watcher;

        watch.is_stopping = true;
        apr_thread_cond_signal(watch.wakeup);
        apr_thread_mutex_unlock(watch.lock);
        if (watcher) {
            apr_thread_join(&ignored, watcher);
        }
    }
    return APR_SUCCESS;
}

static void prepare_watch(apr_pool_t *pchild, server_rec *server)
{
    /* Never destroyed, for the case in stop_watcher(). */
    apr_status_t status = apr_pool_create_unmanaged_ex(
        &watch.pool, apr_pool_abort_get(pchild), NULL);

    if (status == APR_SUCCESS) {
        status = apr_thread_mutex_create(&watch.lock, APR_THREAD_MUTEX_DEFAULT,
                                         watch.pool);
    }
    if (status == APR_SUCCESS) {
        status = apr_thread_cond_create(&watch.wakeup, watch.pool);
    }
    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_EMERG, status, server,
                     SZ_LOGNO(0140) "cannot create the lock for deadlines");
        exit(APEXIT_CHILDSICK);
    }
    watch.watcher = NULL;
    watch.is_stopping = false;
    watch.wake_at = NEVER;
    APR_RING_INIT(&watch.running, sz_deadline, link);
    watch.spare_pools = apr_array_make(watch.pool, 8, sizeof(apr_pool_t *));
    apr_pool_create(&watch.child_pool, pchild);
    apr_pool_tag(watch.child_pool, "sezzlee_calls");
    apr_pool_pre_cleanup_register(pchild, NULL, stop_watcher);
}

void sz_watcher_register_hooks(void)
{
    ap_hook_child_init(prepare_watch, NULL, NULL, APR_HOOK_MIDDLE);
}
