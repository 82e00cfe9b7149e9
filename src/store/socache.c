#include "store/socache.h"

#include "ap_provider.h"
#include "ap_socache.h"

#include "httpd/log.h"
#include "httpd/shared.h"

#define CHUNK_BYTES ((apr_size_t)64 << 10)
#define SHMCB_DEFAULT_BYTES ((apr_int64_t)128 << 20)
/* Below this, a subcache of shmcb may have no room for a chunk. */
#define SHMCB_MIN_BYTES ((apr_int64_t)256 << 10)

typedef struct {
    unsigned char bytes[sizeof(sz_digest) + 2];
} entry_id;

/* A shmcb segment, kept over restarts with the results in it. */
typedef struct {
    ap_socache_instance_t *instance;
    apr_int64_t bytes;
} segment;

static const ap_socache_provider_t *provider;
static ap_socache_instance_t *instance;
static const char *shmcb_arguments;
static apr_int64_t shmcb_bytes; /* 0 for any other provider */

/* shmcb gives itself 512 KiB, which is less than two results. */
static const char *size_shmcb(const char *arguments, apr_pool_t *pool)
{
    const char *size = ap_strrchr_c(arguments, '(');

    shmcb_bytes = size ? apr_atoi64(size + 1) : SHMCB_DEFAULT_BYTES;
    return size ? arguments
                : apr_psprintf(pool, "%s(%" APR_INT64_T_FMT ")",
                               *arguments ? arguments : "sezzlee", shmcb_bytes);
}

static const char *configure(const char *name, const char *arguments,
                             apr_pool_t *pconf, apr_pool_t *ptemp)
{
    provider = ap_lookup_provider(AP_SOCACHE_PROVIDER_GROUP, name,
                                  AP_SOCACHE_PROVIDER_VERSION);
    if (!provider) {
        return apr_psprintf(pconf,
                            "there is no provider '%s'; is mod_socache_%s "
                            "loaded?",
                            name, name);
    }

    if (!strcmp(name, "dbm")) {
        return "dbm takes no entry of more than about 1,000 bytes; use shmcb";
    }

    bool is_shmcb = !strcmp(provider->name, "shmcb");
    shmcb_bytes = 0;
    if (is_shmcb) {
        arguments = shmcb_arguments = size_shmcb(arguments, pconf);
    }

    const char *error = provider->create(&instance, arguments, ptemp, pconf);
    if (!error && is_shmcb && shmcb_bytes < SHMCB_MIN_BYTES) {
        return apr_psprintf(pconf,
                            "shmcb needs at least %" APR_INT64_T_FMT " bytes",
                            SHMCB_MIN_BYTES);
    }
    return error;
}

static apr_status_t open_instance(server_rec *server, apr_pool_t *pool)
{
    /* shmcb sizes its index by these, and a manifest takes a place too. */
    static const struct ap_socache_hints hints = {
        .avg_id_len = sizeof(entry_id),
        .avg_obj_size = CHUNK_BYTES / 4,
        .expiry_interval = apr_time_from_sec(60),
    };

    return provider->init(instance, "sezzlee", &hints, server, pool);
}

/* The segment's pool is never destroyed: its cleanup points into a copy of
 * mod_socache_shmcb that a restart unloads. */
static apr_status_t open_segment(server_rec *server)
{
    segment *kept = sz_shared_retain("sezzlee-shmcb", sizeof(*kept));
    apr_pool_t *pool;

    if (kept->bytes == shmcb_bytes) {
        instance = kept->instance;
        return APR_SUCCESS;
    }
    if (kept->instance) {
        provider->destroy(kept->instance, server);
    }

    apr_status_t status = apr_pool_create_unmanaged_ex(
        &pool, apr_pool_abort_get(server->process->pool), NULL);
    if (status != APR_SUCCESS) {
        return status;
    }
    provider->create(&instance, shmcb_arguments, pool, pool);
    *kept = (segment){instance, shmcb_bytes};
    return open_instance(server, pool);
}

static apr_status_t close_instance(void *server)
{
    provider->destroy(instance, server);
    return APR_SUCCESS;
}

static bool needs_lock(void)
{
    return (provider->flags & AP_SOCACHE_FLAG_NOTMPSAFE) != 0;
}

static apr_status_t start(server_rec *server, apr_pool_t *pconf)
{
    apr_status_t status =
        shmcb_bytes ? open_segment(server) : open_instance(server, pconf);

    if (status != APR_SUCCESS) {
        return status;
    }
    if (!shmcb_bytes) {
        apr_pool_cleanup_register(pconf, server, close_instance,
                                  apr_pool_cleanup_null);
    }
    return needs_lock() ? sz_shared_make_lock(SZ_LOCK_STORE, server)
                        : APR_SUCCESS;
}

/* Entry 0 is the manifest. shmcb picks a subcache by the first byte, so
 * stepping that byte spreads the chunks evenly. */
static entry_id id_of(const sz_digest *key, apr_size_t entry)
{
    entry_id id = {
        {(unsigned char)(key->bytes[0] + entry), (unsigned char)(entry >> 8)}};

    memcpy(id.bytes + 2, key->bytes, sizeof(key->bytes));
    return id;
}

/* The lock is taken for one entry at a time, so nobody waits for long. */
static bool put_entry(request_rec *r, entry_id id, sz_str bytes,
                      apr_time_t expiry)
{
    if (needs_lock() && !sz_shared_lock(SZ_LOCK_STORE, r)) {
        return false;
    }

    apr_status_t status =
        provider->store(instance, r->server, id.bytes, sizeof(id), expiry,
                        (unsigned char *)bytes.ptr, bytes.len, r->pool);
    if (needs_lock()) {
        sz_shared_unlock(SZ_LOCK_STORE);
    }
    return status == APR_SUCCESS;
}

/* Returns the entry's length, or 0 when it is missing. */
static apr_size_t get_entry(request_rec *r, entry_id id, char *bytes,
                            unsigned len)
{
    if (needs_lock() && !sz_shared_lock(SZ_LOCK_STORE, r)) {
        return 0;
    }

    apr_status_t status =
        provider->retrieve(instance, r->server, id.bytes, sizeof(id),
                           (unsigned char *)bytes, &len, r->pool);
    if (needs_lock()) {
        sz_shared_unlock(SZ_LOCK_STORE);
    }
    return status == APR_SUCCESS ? len : 0;
}

static apr_size_t chunk_len(apr_size_t total, apr_size_t offset)
{
    return total - offset < CHUNK_BYTES ? total - offset : CHUNK_BYTES;
}

static bool put(request_rec *r, const sz_digest *key,
                const sz_store_value *value)
{
    apr_time_t expiry = apr_time_now() + apr_time_from_sec(SZ_STORED_SECONDS);
    apr_size_t total = value->bytes.len;

    /* It could push out its own first chunks, and everyone else's. */
    if (shmcb_bytes && (apr_int64_t)total > shmcb_bytes / 2) {
        ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, r,
                      SZ_LOGNO(0305) "a result of %" APR_SIZE_T_FMT
                                     " bytes is over half the size of "
                                     "SezzleeStore, and is not kept",
                      total);
        return 0;
    }
    for (apr_size_t at = 0; at < total; at += CHUNK_BYTES) {
        sz_str chunk = {value->bytes.ptr + at, chunk_len(total, at)};

        if (!put_entry(r, id_of(key, 1 + at / CHUNK_BYTES), chunk, expiry)) {
            return 0;
        }
    }

    const char *manifest =
        apr_psprintf(r->pool, "%" APR_SIZE_T_FMT " %s", total, value->label);
    return put_entry(r, id_of(key, 0), sz_str_of(manifest), expiry);
}

static bool get(request_rec *r, const sz_digest *key, sz_store_value *value,
                apr_pool_t *pool)
{
    char manifest[SZ_STORE_MAX_LABEL + 32] = "";
    char *label;

    get_entry(r, id_of(key, 0), manifest, sizeof(manifest) - 1);

    apr_size_t total = (apr_size_t)apr_strtoi64(manifest, &label, 10);
    if (*label != ' ' || total > SZ_STORE_MAX_BYTES) {
        return 0;
    }

    char *bytes = sz_buf_reserve(sz_buf_make(pool, 0), total);
    for (apr_size_t at = 0; at < total; at += CHUNK_BYTES) {
        apr_size_t len = chunk_len(total, at);

        if (get_entry(r, id_of(key, 1 + at / CHUNK_BYTES), bytes + at, len)
            != len) {
            return 0;
        }
    }
    *value = (sz_store_value){apr_pstrdup(pool, label + 1), {bytes, total}};
    return 1;
}

/* The first byte keeps an empty note apart from a missing one. */
static apr_status_t put_note(request_rec *r, const sz_digest *key, sz_str note,
                             int seconds)
{
    sz_buf *entry = sz_buf_make(r->pool, note.len + 1);

    sz_buf_putc(entry, 'N');
    sz_buf_add(entry, note);
    return put_entry(r, id_of(key, 0), sz_buf_str(entry),
                     apr_time_now() + apr_time_from_sec(seconds))
               ? APR_SUCCESS
               : APR_EGENERAL;
}

static apr_status_t get_note(request_rec *r, const sz_digest *key, sz_str *note)
{
    char entry[SZ_STORE_MAX_NOTE + 1];
    apr_size_t len = get_entry(r, id_of(key, 0), entry, sizeof(entry));

    if (!len) {
        return APR_NOTFOUND;
    }
    *note = (sz_str){apr_pstrmemdup(r->pool, entry + 1, len - 1), len - 1};
    return APR_SUCCESS;
}

static apr_status_t remove_note(request_rec *r, const sz_digest *key)
{
    entry_id id = id_of(key, 0);

    if (needs_lock() && !sz_shared_lock(SZ_LOCK_STORE, r)) {
        return APR_EGENERAL;
    }

    apr_status_t status =
        provider->remove(instance, r->server, id.bytes, sizeof(id), r->pool);
    if (needs_lock()) {
        sz_shared_unlock(SZ_LOCK_STORE);
    }
    return status;
}

const sz_store_kind sz_socache_store = {
    .configure = configure,
    .start = start,
    .put = put,
    .get = get,
    .put_note = put_note,
    .get_note = get_note,
    .remove_note = remove_note,
};
