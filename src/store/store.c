#include "store/store.h"

#include "dispatch/deadline.h"
#include "httpd/config.h"
#include "httpd/log.h"
#include "httpd/room.h"
#include "httpd/shared.h"
#include "store/quota.h"
#include "store/redis.h"
#include "store/socache.h"

/* Of the configuration in force; each reading starts it anew. */
static const sz_store_kind *kind;
static const char *provider_name;

static const sz_store_kind *kind_called(const char *name)
{
    if (strcmp(name, "shmcb") == 0 || strcmp(name, "default") == 0) {
        return &sz_shmcb_store;
    }
    if (strcmp(name, "redis") != 0) {
        return &sz_socache_store;
    }
#ifdef SZ_WITHOUT_REDIS
    return NULL;
#else
    return &sz_redis_store;
#endif
}

static const char *choose(const char *name, const char *arguments,
                          apr_pool_t *pconf, apr_pool_t *ptemp)
{
    const sz_store_kind *chosen = kind_called(name);
    const char *error = chosen
                            ? chosen->configure(name, arguments, pconf, ptemp)
                            : "this module was built without Redis support";

    if (!error) {
        kind = chosen;
        provider_name = name;
    }
    return error;
}

static const char *set_provider(cmd_parms *cmd, void *dir_config,
                                const char *argument)
{
    const char *error = ap_check_cmd_context(cmd, GLOBAL_ONLY);

    (void)dir_config;
    if (error) {
        return error;
    }

    char *name = ap_getword_nulls(cmd->pool, &argument, ':');
    ap_str_tolower(name);
    error = choose(name, argument, cmd->pool, cmd->temp_pool);
    return error ? apr_pstrcat(cmd->pool, "SezzleeStore: ", error, NULL) : NULL;
}

bool sz_store_is_available(void)
{
    return kind != NULL;
}

const char *sz_store_name(void)
{
    return provider_name;
}

static apr_status_t replace(request_rec *r, const apr_array_header_t *removed,
                            const sz_digest *key, const sz_store_value *value)
{
    for (int i = 0; i < removed->nelts; i++) {
        kind->remove(r, &APR_ARRAY_IDX(removed, i, sz_digest));
    }
    return kind->put(r, key, value);
}

apr_status_t sz_store_put(request_rec *r, const sz_digest *key,
                          const sz_store_value *value,
                          const sz_store_owner *owner)
{
    if (!sz_shared_lock(SZ_LOCK_STORE, r)) {
        return APR_EGENERAL;
    }
    const apr_array_header_t *removed =
        sz_quota_admit(owner, key, value->bytes.len, r->pool);
    apr_status_t status = APR_ENOSPC;

    if (removed && kind->is_in_memory) {
        status = replace(r, removed, key, value);
    }
    sz_shared_unlock(SZ_LOCK_STORE);
    /* Nobody waits at the lock for the network. */
    if (removed && !kind->is_in_memory) {
        status = replace(r, removed, key, value);
    }

    if (!removed) {
        ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, r,
                      SZ_LOGNO(0305) "SezzleeStore has no room for a result of "
                                     "%" APR_SIZE_T_FMT " bytes: it is over "
                                     "half the store, or others hold the rest",
                      value->bytes.len);
    }
    else if (status != APR_SUCCESS && sz_shared_lock(SZ_LOCK_STORE, r)) {
        sz_quota_cancel(key);
        sz_shared_unlock(SZ_LOCK_STORE);
    }
    return status;
}

apr_status_t sz_store_get(request_rec *r, const sz_digest *key,
                          sz_store_value *value, apr_pool_t *pool)
{
    return kind->get(r, key, value, pool);
}

sz_buf *sz_store_make_buffer(request_rec *r, apr_size_t len, apr_pool_t *pool)
{
    sz_room room = {.owner = r,
                    .pool = pool,
                    .give_up_at = sz_deadline_of(r),
                    .waits_briefly = true};
    sz_buf *buffer = sz_buf_make(pool, 0);

    return sz_room_take(&room, len) && sz_buf_try_reserve(buffer, len) ? buffer
                                                                       : NULL;
}

sz_store_health sz_store_check(request_rec *r)
{
    if (!kind || !kind->is_up) {
        return SZ_STORE_UNWATCHED;
    }
    return kind->is_up(r) ? SZ_STORE_UP : SZ_STORE_DOWN;
}

apr_status_t sz_store_count(request_rec *r, const sz_digest *key, int seconds,
                            apr_int64_t *count, apr_interval_time_t *time_left)
{
    return kind && kind->count ? kind->count(r, key, seconds, count, time_left)
                               : APR_ENOTIMPL;
}

apr_status_t sz_store_put_note(request_rec *r, const sz_digest *key,
                               sz_str note, int seconds)
{
    if (note.len > SZ_STORE_MAX_NOTE || seconds < 1) {
        return APR_EINVAL;
    }
    return kind ? kind->put_note(r, key, note, seconds) : APR_ENOTIMPL;
}

apr_status_t sz_store_get_note(request_rec *r, const sz_digest *key,
                               sz_str *note)
{
    return kind ? kind->get_note(r, key, note) : APR_ENOTIMPL;
}

apr_status_t sz_store_take_note(request_rec *r, const sz_digest *key,
                                sz_str *note)
{
    apr_status_t status = sz_store_get_note(r, key, note);

    return status == APR_SUCCESS ? kind->remove_note(r, key) : status;
}

static int forget_provider(apr_pool_t *pconf, apr_pool_t *plog,
                           apr_pool_t *ptemp)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    kind = NULL;
    provider_name = NULL;
    return OK;
}

/* Without mod_socache_shmcb this fails, and there is no store. */
static int choose_default(apr_pool_t *pconf, apr_pool_t *plog,
                          apr_pool_t *ptemp, server_rec *server)
{
    (void)plog;
    (void)server;
    if (!kind) {
        choose("shmcb", "", pconf, ptemp);
    }
    return OK;
}

static int start(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                 server_rec *server)
{
    (void)plog;
    (void)ptemp;
    if (!kind || !sz_config_endpoints()->nelts || sz_shared_is_rehearsal()) {
        return OK;
    }

    sz_store_room room = SZ_STORE_REMOTE_ROOM;
    apr_status_t status = kind->start(server, pconf, &room);
    if (status == APR_SUCCESS) {
        status = sz_quota_start(room);
    }
    if (status == APR_SUCCESS) {
        status = sz_shared_make_lock(SZ_LOCK_STORE, server);
    }
    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_CRIT, status, server,
                     SZ_LOGNO(0304) "cannot start the %s store", provider_name);
        return HTTP_INTERNAL_SERVER_ERROR;
    }
    return OK;
}

void sz_store_register_hooks(void)
{
    sz_shared_register_hooks();
    ap_hook_pre_config(forget_provider, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_check_config(choose_default, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_post_config(start, NULL, NULL, APR_HOOK_MIDDLE);
}

const command_rec sz_store_directives[] = {
    AP_INIT_TAKE1("SezzleeStore", set_provider, NULL, RSRC_CONF,
                  "redis or an ap_socache provider, as name[:arguments]"),
    {.name = NULL},
};
