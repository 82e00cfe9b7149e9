#include "dispatch/watcher.h"

#include <signal.h>

#include "apr_thread_cond.h"
#include "apr_thread_mutex.h"
#include "http_config.h"

#include "dispatch/deadline.h"
#include "httpd/log.h"

#define NEVER APR_INT64_MAX
#define TICK apr_time_from_msec(100)

/* One per child. `lock` guards the rest. */
static struct {
    apr_thread_mutex_t *lock;
    apr_thread_cond_t *wakeup;
    apr_pool_t *pool;
    apr_thread_t *thread; /* started by the first call */
    bool is_stopping;
    apr_time_t wake_at;
    APR_RING_HEAD(watches, sz_watch) running;
} watcher;

static void *APR_THREAD_FUNC run_answer(apr_thread_t *thread, void *baton)
{
    const sz_watch *watch = baton;

    watch->answer(watch->baton);
    apr_thread_exit(thread, APR_SUCCESS);
    return NULL;
}

/* Each answer gets a thread, so that a client who does not read its own delays
 * nobody else's. After a failure, the next tick tries again. */
static void start_answer(sz_watch *watch)
{
    apr_pool_create_unmanaged_ex(&watch->thread_pool,
                                 apr_pool_abort_get(watcher.pool), NULL);
    if (apr_thread_create(&watch->thread, NULL, run_answer, watch,
                          watch->thread_pool)
        != APR_SUCCESS) {
        apr_pool_destroy(watch->thread_pool);
        watch->thread = NULL;
    }
}

/* When `watch` must next be looked at. */
static apr_time_t next_look(const sz_watch *watch, apr_time_t now)
{
    return watch->has_ended || watch->due > now + TICK ? now + TICK
                                                       : watch->due;
}

static void look_at(sz_watch *watch, apr_time_t now)
{
    if (watch->due <= now
        || (watch->client && sz_connection_is_closed(watch->client))) {
        watch->has_ended = true;
    }
    if (watch->has_ended) {
        watch->let_go(watch->baton);
        if (watch->answer && !watch->thread) {
            start_answer(watch);
        }
    }
}

static void look_at_all(apr_time_t now)
{
    watcher.wake_at = NEVER;
    for (sz_watch *watch = APR_RING_FIRST(&watcher.running);
         watch != APR_RING_SENTINEL(&watcher.running, sz_watch, link);
         watch = APR_RING_NEXT(watch, link)) {
        look_at(watch, now);
        if (next_look(watch, now) < watcher.wake_at) {
            watcher.wake_at = next_look(watch, now);
        }
    }
}

/* It sleeps until wake_at even when that call has ended, so a busy server
 * wakes it once per tick and not once per call. */
static void *APR_THREAD_FUNC run_watcher(apr_thread_t *thread, void *baton)
{
    (void)baton;
    apr_thread_mutex_lock(watcher.lock);
    while (!watcher.is_stopping) {
        apr_time_t now = apr_time_now();

        if (watcher.wake_at <= now) {
            look_at_all(now);
        }
        else if (watcher.wake_at == NEVER) {
            apr_thread_cond_wait(watcher.wakeup, watcher.lock);
        }
        else {
            apr_thread_cond_timedwait(watcher.wakeup, watcher.lock,
                                      watcher.wake_at - now);
        }
    }
    apr_thread_mutex_unlock(watcher.lock);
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
    apr_status_t status = apr_thread_create(&watcher.thread, NULL, run_watcher,
                                            NULL, watcher.pool);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (status != APR_SUCCESS) {
        watcher.thread = NULL;
    }
    return status;
}

apr_status_t sz_watch_start(sz_watch *watch)
{
    watch->has_ended = false;
    watch->thread = NULL;

    apr_time_t first_look = next_look(watch, apr_time_now());

    apr_thread_mutex_lock(watcher.lock);
    apr_status_t status = watcher.thread ? APR_SUCCESS : start_watcher();
    if (status == APR_SUCCESS) {
        APR_RING_INSERT_TAIL(&watcher.running, watch, sz_watch, link);
        if (first_look < watcher.wake_at) {
            watcher.wake_at = first_look;
            apr_thread_cond_signal(watcher.wakeup);
        }
    }
    apr_thread_mutex_unlock(watcher.lock);
    return status;
}

bool sz_watch_stop(sz_watch *watch)
{
    apr_status_t ignored;

    apr_thread_mutex_lock(watcher.lock);
    APR_RING_REMOVE(watch, link);
    apr_thread_mutex_unlock(watcher.lock);

    if (!watch->thread) {
        return false;
    }
    apr_thread_join(&ignored, watch->thread);
    apr_pool_destroy(watch->thread_pool);
    return true;
}

/* prefork ends a child from a signal handler, perhaps while that same thread
 * holds the lock. The process is leaving then, and takes the watcher along. */
static apr_status_t stop_watcher(void *baton)
{
    apr_status_t ignored;

    (void)baton;
    if (apr_thread_mutex_trylock(watcher.lock) == APR_SUCCESS) {
        apr_thread_t *thread = watcher.thread;

        watcher.is_stopping = true;
        apr_thread_cond_signal(watcher.wakeup);
        apr_thread_mutex_unlock(watcher.lock);
        if (thread) {
            apr_thread_join(&ignored, thread);
        }
    }
    return APR_SUCCESS;
}

static void prepare_watcher(apr_pool_t *pchild, server_rec *server)
{
    /* Never destroyed, for the case in stop_watcher(). */
    apr_status_t status = apr_pool_create_unmanaged_ex(
        &watcher.pool, apr_pool_abort_get(pchild), NULL);

    if (status == APR_SUCCESS) {
        status = apr_thread_mutex_create(
            &watcher.lock, APR_THREAD_MUTEX_DEFAULT, watcher.pool);
    }
    if (status == APR_SUCCESS) {
        status = apr_thread_cond_create(&watcher.wakeup, watcher.pool);
    }
    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_EMERG, status, server,
                     SZ_LOGNO(0140) "cannot create the lock for deadlines");
        exit(APEXIT_CHILDSICK);
    }
    watcher.thread = NULL;
    watcher.is_stopping = false;
    watcher.wake_at = NEVER;
    APR_RING_INIT(&watcher.running, sz_watch, link);
    apr_pool_pre_cleanup_register(pchild, NULL, stop_watcher);
}

void sz_watcher_register_hooks(void)
{
    ap_hook_child_init(prepare_watcher, NULL, NULL, APR_HOOK_MIDDLE);
}
