#include "store/socache.h"

#include "ap_provider.h"
#include "ap_socache.h"

#include "httpd/shared.h"
#include "store/blocks.h"

#define CHUNK_BYTES ((apr_size_t)64 << 10)
#define SHMCB_DEFAULT_BYTES ((apr_int64_t)128 << 20)
#define SHMCB_MIN_BYTES ((apr_int64_t)256 << 10)
/* Room for 8,000 notes of the usual size. */
#define SHMCB_FOR_NOTES "sezzlee(4194304)"

typedef struct {
    unsigned char bytes[sizeof(sz_digest) + 2];
} entry_id;

/* Where version 0.1.0 retains its results, in the form of any other provider.
 */
#define FORMER_SEGMENT "sezzlee-shmcb/0.1.0"

typedef struct {
    ap_socache_instance_t *instance;
    apr_int64_t bytes;
} former_segment;

static const ap_socache_provider_t *provider;
static ap_socache_instance_t *instance;
static ap_socache_instance_t *former; /* only read; NULL without an upgrade */
static apr_int64_t shmcb_bytes;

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
    return provider->create(&instance, arguments, ptemp, pconf);
}

/* shmcb checks the arguments, whose size is that of the blocks. */
static const char *configure_shmcb(const char *name, const char *arguments,
                                   apr_pool_t *pconf, apr_pool_t *ptemp)
{
    const char *size = ap_strrchr_c(arguments, '(');
    const char *error = configure(name, arguments, pconf, ptemp);

    shmcb_bytes = size ? apr_atoi64(size + 1) : SHMCB_DEFAULT_BYTES;
    if (!error && shmcb_bytes < SHMCB_MIN_BYTES) {
        return apr_psprintf(pconf,
                            "shmcb needs at least %" APR_INT64_T_FMT " bytes",
                            SHMCB_MIN_BYTES);
    }
    return error;
}

static apr_status_t open_instance(server_rec *server, apr_pool_t *pool)
{
    /* shmcb sizes its index by these. */
    static const struct ap_socache_hints hints = {
        .avg_id_len = sizeof(entry_id),
        .avg_obj_size = 480,
        .expiry_interval = apr_time_from_sec(60),
    };

    return provider->init(instance, "sezzlee", &hints, server, pool);
}

/* The notes are kept over restarts. Their pool is never destroyed: its cleanup
 * points into a copy of mod_socache_shmcb that a restart unloads. */
static apr_status_t open_notes(server_rec *server)
{
    ap_socache_instance_t **kept =
        sz_shared_retain("sezzlee-notes", sizeof(ap_socache_instance_t *));
    apr_pool_t *pool;

    if (*kept) {
        instance = *kept;
        return APR_SUCCESS;
    }
    apr_status_t status = apr_pool_create_unmanaged_ex(
        &pool, apr_pool_abort_get(server->process->pool), NULL);
    if (status != APR_SUCCESS) {
        return status;
    }
    provider->create(&instance, SHMCB_FOR_NOTES, pool, pool);
    *kept = instance;
    return open_instance(server, pool);
}

/* Its memory is given back at the first restart after all has expired. */
static ap_socache_instance_t *open_former(server_rec *server)
{
    former_segment *segment = ap_retained_data_get(FORMER_SEGMENT);

    if (!segment || !segment->instance) {
        return NULL;
    }

    apr_time_t *ends = sz_shared_retain("sezzlee-former", sizeof(*ends));
    if (!*ends) {
        *ends = apr_time_now() + apr_time_from_sec(SZ_STORED_SECONDS);
    }
    if (apr_time_now() > *ends) {
        provider->destroy(segment->instance, server);
        *segment = (former_segment){0};
        *ends = 0;
    }
    return segment->instance;
}

static apr_status_t start_shmcb(server_rec *server, apr_pool_t *pconf,
                                sz_store_room *room)
{
    apr_status_t status = open_notes(server);

    (void)pconf;
    former = open_former(server);
    room->capacity = (apr_size_t)shmcb_bytes;
    room->per_caller = room->capacity / 2;
    return status == APR_SUCCESS ? sz_blocks_start(room->capacity) : status;
}

static apr_status_t close_instance(void *server)
{
    provider->destroy(instance, server);
    return APR_SUCCESS;
}

static apr_status_t start(server_rec *server, apr_pool_t *pconf,
                          sz_store_room *room)
{
    apr_status_t status = open_instance(server, pconf);

    (void)room;
    if (status == APR_SUCCESS) {
        apr_pool_cleanup_register(pconf, server, close_instance,
                                  apr_pool_cleanup_null);
    }
    return status;
}

/* The lock is taken for one entry at a time, so nobody waits for long. */
static bool lock(request_rec *r)
{
    return !(provider->flags & AP_SOCACHE_FLAG_NOTMPSAFE)
           || sz_shared_lock(SZ_LOCK_STORE, r);
}

static void unlock(void)
{
    if (provider->flags & AP_SOCACHE_FLAG_NOTMPSAFE) {
        sz_shared_unlock(SZ_LOCK_STORE);
    }
}

/* Entry 0 is the manifest, or a note. */
static entry_id id_of(const sz_digest *key, apr_size_t entry)
{
    entry_id id = {
        {(unsigned char)(key->bytes[0] + entry), (unsigned char)(entry >> 8)}};

    memcpy(id.bytes + 2, key->bytes, sizeof(key->bytes));
    return id;
}

static apr_status_t put_entry(request_rec *r, entry_id id, sz_str bytes,
                              int seconds)
{
    if (!lock(r)) {
        return APR_EGENERAL;
    }
    apr_status_t status =
        provider->store(instance, r->server, id.bytes, sizeof(id),
                        apr_time_now() + apr_time_from_sec(seconds),
                        (unsigned char *)bytes.ptr, bytes.len, r->pool);
    unlock();
    return status;
}

/* Returns the entry's length, or 0 when it is missing. */
static apr_size_t get_entry(request_rec *r, ap_socache_instance_t *from,
                            entry_id id, char *bytes, unsigned len)
{
    if (!lock(r)) {
        return 0;
    }
    apr_status_t status =
        provider->retrieve(from, r->server, id.bytes, sizeof(id),
                           (unsigned char *)bytes, &len, r->pool);
    unlock();
    return status == APR_SUCCESS ? len : 0;
}

static apr_status_t remove_entry(request_rec *r, entry_id id)
{
    if (!lock(r)) {
        return APR_EGENERAL;
    }
    apr_status_t status =
        provider->remove(instance, r->server, id.bytes, sizeof(id), r->pool);
    unlock();
    return status;
}

static entry_id chunk_id(const sz_digest *key, apr_size_t offset)
{
    return id_of(key, 1 + offset / CHUNK_BYTES);
}

static apr_size_t chunk_len(apr_size_t total, apr_size_t offset)
{
    return total - offset < CHUNK_BYTES ? total - offset : CHUNK_BYTES;
}

static apr_status_t put(request_rec *r, const sz_digest *key,
                        const sz_store_value *value)
{
    apr_size_t total = value->bytes.len;

    for (apr_size_t at = 0; at < total; at += CHUNK_BYTES) {
        sz_str chunk = {value->bytes.ptr + at, chunk_len(total, at)};
        apr_status_t status =
            put_entry(r, chunk_id(key, at), chunk, SZ_STORED_SECONDS);

        if (status != APR_SUCCESS) {
            return status;
        }
    }

    const char *manifest =
        apr_psprintf(r->pool, "%" APR_SIZE_T_FMT " %s", total, value->label);
    return put_entry(r, id_of(key, 0), sz_str_of(manifest), SZ_STORED_SECONDS);
}

/* Returns the label, or NULL when there is no such value. */
static const char *get_manifest(request_rec *r, ap_socache_instance_t *from,
                                const sz_digest *key, apr_size_t *total,
                                apr_pool_t *pool)
{
    char manifest[SZ_STORE_MAX_LABEL + 32] = "";
    char *label;

    get_entry(r, from, id_of(key, 0), manifest, sizeof(manifest) - 1);
    *total = (apr_size_t)apr_strtoi64(manifest, &label, 10);
    return *label == ' ' && *total <= SZ_STORED_MAX_BYTES
               ? apr_pstrdup(pool, label + 1)
               : NULL;
}

static apr_status_t get_chunks(request_rec *r, ap_socache_instance_t *from,
                               const sz_digest *key, sz_store_value *value,
                               apr_pool_t *pool)
{
    apr_size_t total;
    const char *label = get_manifest(r, from, key, &total, pool);

    if (!label) {
        return APR_NOTFOUND;
    }
    sz_buf *buffer = sz_store_make_buffer(r, total, pool);
    if (!buffer) {
        return APR_EBUSY;
    }
    char *bytes = sz_buf_reserve(buffer, total);
    for (apr_size_t at = 0; at < total; at += CHUNK_BYTES) {
        apr_size_t len = chunk_len(total, at);

        if (get_entry(r, from, chunk_id(key, at), bytes + at, len) != len) {
            return APR_NOTFOUND;
        }
    }
    *value = (sz_store_value){label, {bytes, total}};
    return APR_SUCCESS;
}

static apr_status_t get(request_rec *r, const sz_digest *key,
                        sz_store_value *value, apr_pool_t *pool)
{
    return get_chunks(r, instance, key, value, pool);
}

static apr_status_t get_from_memory(request_rec *r, const sz_digest *key,
                                    sz_store_value *value, apr_pool_t *pool)
{
    apr_status_t status = sz_blocks_get(r, key, value, pool);

    return status == APR_NOTFOUND && former
               ? get_chunks(r, former, key, value, pool)
               : status;
}

static void remove_value(request_rec *r, const sz_digest *key)
{
    apr_size_t total;

    if (get_manifest(r, instance, key, &total, r->pool)) {
        remove_entry(r, id_of(key, 0));
        for (apr_size_t at = 0; at < total; at += CHUNK_BYTES) {
            remove_entry(r, chunk_id(key, at));
        }
    }
}

/* The first byte keeps an empty note apart from a missing one. */
static apr_status_t put_note(request_rec *r, const sz_digest *key, sz_str note,
                             int seconds)
{
    sz_buf *entry = sz_buf_make(r->pool, note.len + 1);

    sz_buf_putc(entry, 'N');
    sz_buf_add(entry, note);
    return put_entry(r, id_of(key, 0), sz_buf_str(entry), seconds);
}

static apr_status_t get_note(request_rec *r, const sz_digest *key, sz_str *note)
{
    char entry[SZ_STORE_MAX_NOTE + 1];
    apr_size_t len =
        get_entry(r, instance, id_of(key, 0), entry, sizeof(entry));

    if (!len) {
        return APR_NOTFOUND;
    }
    *note = (sz_str){apr_pstrmemdup(r->pool, entry + 1, len - 1), len - 1};
    return APR_SUCCESS;
}

static apr_status_t remove_note(request_rec *r, const sz_digest *key)
{
    return remove_entry(r, id_of(key, 0));
}

const sz_store_kind sz_socache_store = {
    .configure = configure,
    .start = start,
    .put = put,
    .get = get,
    .remove = remove_value,
    .put_note = put_note,
    .get_note = get_note,
    .remove_note = remove_note,
};

const sz_store_kind sz_shmcb_store = {
    .configure = configure_shmcb,
    .start = start_shmcb,
    .is_in_memory = true,
    .put = sz_blocks_put,
    .get = get_from_memory,
    .remove = sz_blocks_remove,
    .put_note = put_note,
    .get_note = get_note,
    .remove_note = remove_note,
};
