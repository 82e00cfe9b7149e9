#include "httpd/shared.h"

#include <errno.h>
#include <signal.h>

#include "apr_shm.h"
#include "http_core.h"
#include "http_main.h"
#include "util_mutex.h"

#include "mcp/service.h"
#include "httpd/log.h"

/* As the Mutex directive knows them. */
static const char *const lock_names[SZ_LOCK_COUNT] = {
    [SZ_LOCK_STORE] = "sezzlee-store",
    [SZ_LOCK_RATE_LIMIT] = "sezzlee-rate-limit",
    [SZ_LOCK_TOKENS] = "sezzlee-tokens",
    [SZ_LOCK_AUDIT] = "sezzlee-audit",
};

static apr_global_mutex_t *locks[SZ_LOCK_COUNT];

bool sz_shared_is_rehearsal(void)
{
    return ap_state_query(AP_SQ_MAIN_STATE) == AP_SQ_MS_CREATE_PRE_CONFIG;
}

static void *retain(const char *name, const char *version, apr_size_t size)
{
    char key[80];

    apr_snprintf(key, sizeof(key), "%s/%s", name, version);

    void *data = ap_retained_data_get(key);
    return data ? data : ap_retained_data_create(key, size);
}

/* A restart may load another version, with another layout. */
void *sz_shared_retain(const char *name, apr_size_t size)
{
    return retain(name, SZ_VERSION, size);
}

void *sz_shared_map(apr_size_t size, apr_pool_t *pool)
{
    apr_shm_t *segment;
    apr_status_t status = apr_shm_create(&segment, size, NULL, pool);

    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_CRIT, status, ap_server_conf,
                     SZ_LOGNO(0301) "cannot get %" APR_SIZE_T_FMT
                                    " bytes of shared memory",
                     size);
        return NULL;
    }
    return apr_shm_baseaddr_get(segment);
}

void *sz_shared_map_retained(const char *name, apr_size_t size)
{
    void **memory = sz_shared_retain(name, sizeof(*memory));

    if (!*memory) {
        *memory = sz_shared_map(size, ap_pglobal);
    }
    return *memory;
}

bool sz_shared_has_died(pid_t child)
{
    return kill(child, 0) != 0 && errno == ESRCH;
}

apr_status_t sz_shared_make_lock(sz_lock lock, server_rec *server)
{
    /* Every version shares a lock, under the name that the first gave it: a
     * second one could not have the same lock file. */
    apr_global_mutex_t **mutex =
        retain(lock_names[lock], "0.1.0", sizeof(apr_global_mutex_t *));
    apr_status_t status =
        *mutex ? APR_SUCCESS
               : ap_global_mutex_create(mutex, NULL, lock_names[lock], NULL,
                                        server, ap_pglobal, 0);

    locks[lock] = *mutex;
    return status;
}

bool sz_shared_lock(sz_lock lock, const request_rec *r)
{
    apr_status_t status = apr_global_mutex_lock(locks[lock]);

    if (status != APR_SUCCESS) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                      SZ_LOGNO(0302) "cannot take the %s mutex",
                      lock_names[lock]);
    }
    return status == APR_SUCCESS;
}

void sz_shared_unlock(sz_lock lock)
{
    apr_global_mutex_unlock(locks[lock]);
}

static int declare_locks(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)plog;
    (void)ptemp;
    for (int i = 0; i < SZ_LOCK_COUNT; i++) {
        locks[i] = NULL;
        ap_mutex_register(pconf, lock_names[i], NULL, APR_LOCK_DEFAULT, 0);
    }
    return OK;
}

/* Not in pchild, whose end would let go of them. APR destroys a pthread mutex
 * when its count of users reaches 0, and takes one off for each dead owner; a
 * killed child's threads can be many of those. */
static void attach_locks(apr_pool_t *pchild, server_rec *server)
{
    (void)pchild;
    for (int i = 0; i < SZ_LOCK_COUNT; i++) {
        if (!locks[i]) {
            continue;
        }

        apr_status_t status = apr_global_mutex_child_init(
            &locks[i], apr_global_mutex_lockfile(locks[i]), ap_pglobal);
        if (status != APR_SUCCESS) {
            ap_log_error(APLOG_MARK, APLOG_CRIT, status, server,
                         SZ_LOGNO(0303) "cannot attach to the %s mutex",
                         lock_names[i]);
        }
    }
}

void sz_shared_register_hooks(void)
{
    ap_hook_pre_config(declare_locks, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_child_init(attach_locks, NULL, NULL, APR_HOOK_MIDDLE);
}
