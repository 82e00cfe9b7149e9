#include "store/stored_results.h"

#include "apr_escape.h"

#include "store/caller_key.h"
#include "httpd/log.h"
#include "store/store.h"

#define HANDLE_BYTES ((apr_size_t)16)

/* A stored value's label is one of these, then the tool's name. */
#define JSON_MARK 'J'
#define TEXT_MARK 'T'
#define BINARY_MARK 'B'

/* A smaller result is walked again in less time than the store is asked. */
#define SMALLEST_BOOKMARKED ((apr_size_t)256 << 10)

typedef struct {
    request_rec *r;
    sz_digest key;
} fetched;

/* The handle is the digest's secret. Another caller thus looks under another
 * key, and the store holds nothing to test a guessed password against. */
static sz_digest key_of(request_rec *r, const sz_endpoint *endpoint,
                        const unsigned char handle[HANDLE_BYTES], sz_str caller)
{
    sz_buf *fields = sz_buf_make(r->pool, 1024);
    sz_digest_key secret;

    for (apr_size_t i = 0; i < HANDLE_BYTES; i++) {
        secret.bytes[i] = handle[i];
        secret.bytes[HANDLE_BYTES + i] = (unsigned char)~handle[i];
    }
    sz_caller_key_add_endpoint(fields, endpoint);
    sz_buf_add(fields, caller);
    return sz_digest_of(&secret, sz_buf_str(fields));
}

static sz_str caller_in_format_2(request_rec *r, const sz_endpoint *endpoint)
{
    sz_buf *fields = sz_buf_make(r->pool, 1024);

    /* So that no key of format 1, which asks less, opens a newer result. */
    sz_digest_add_field(fields, "format 2");
    sz_caller_key_add_identity(fields, r, endpoint);
    return sz_buf_str(fields);
}

static sz_str caller_in_format_1(request_rec *r)
{
    sz_buf *fields = sz_buf_make(r->pool, 1024);

    sz_caller_key_add_format_1(fields, r);
    return sz_buf_str(fields);
}

static char mark_of(const sz_stored *stored)
{
    if (stored->is_binary) {
        return BINARY_MARK;
    }
    return stored->is_json ? JSON_MARK : TEXT_MARK;
}

const char *sz_stored_results_keep(request_rec *r, const sz_endpoint *endpoint,
                                   const sz_stored *stored)
{
    unsigned char handle[HANDLE_BYTES];
    apr_status_t status = apr_generate_random_bytes(handle, sizeof(handle));

    if (status != APR_SUCCESS) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                      SZ_LOGNO(0309) "no random bytes for a result's handle");
        return NULL;
    }

    sz_buf *proven = sz_buf_make(r->pool, 64);
    sz_caller_key_add_proven(proven, r);

    sz_store_owner owner = {sz_buf_str(proven),
                            caller_in_format_2(r, endpoint)};
    sz_digest key = key_of(r, endpoint, handle, owner.presented);
    sz_store_value value = {
        apr_psprintf(r->pool, "%c%s", mark_of(stored), stored->tool_name),
        stored->body,
    };
    return sz_store_put(r, &key, &value, &owner) == APR_SUCCESS
               ? apr_pescape_hex(r->pool, handle, sizeof(handle), 0)
               : NULL;
}

static sz_digest bookmark_key(const fetched *result, sz_str name)
{
    sz_digest_key secret = {{0}};

    memcpy(secret.bytes, result->key.bytes, sizeof(result->key.bytes));
    memcpy(secret.bytes + sizeof(result->key.bytes), "bookmark",
           strlen("bookmark"));
    return sz_digest_of(&secret, name);
}

/* As text, since nodes may differ in their byte order. */
static void remember(void *baton, sz_str name, const sz_bookmark *mark)
{
    const fetched *result = baton;
    sz_digest key = bookmark_key(result, name);
    const char *note =
        apr_psprintf(result->r->pool,
                     "%" APR_SIZE_T_FMT " %" APR_SIZE_T_FMT " %" APR_SIZE_T_FMT,
                     mark->total, mark->offset, mark->position);

    sz_store_put_note(result->r, &key, sz_str_of(note), SZ_STORED_SECONDS);
}

static bool take_number(sz_str *note, apr_size_t *number)
{
    apr_uint64_t value = 0;
    bool is_number = sz_ascii_to_number(sz_str_cut(note, ' '), &value);

    *number = (apr_size_t)value;
    return is_number;
}

static bool recall(void *baton, sz_str name, sz_bookmark *mark)
{
    const fetched *result = baton;
    sz_digest key = bookmark_key(result, name);
    sz_str note;

    return sz_store_get_note(result->r, &key, &note) == APR_SUCCESS
           && take_number(&note, &mark->total)
           && take_number(&note, &mark->offset)
           && take_number(&note, &mark->position);
}

const sz_stored *sz_stored_results_fetch(request_rec *r,
                                         const sz_endpoint *endpoint,
                                         sz_str handle, apr_pool_t *pool)
{
    /* apr_unescape_hex() ends its output with a NUL. */
    unsigned char bytes[HANDLE_BYTES + 1];
    apr_size_t len;
    sz_store_value value;

    if (handle.len != 2 * HANDLE_BYTES
        || apr_unescape_hex(bytes, handle.ptr, (apr_ssize_t)handle.len, 0, &len)
               != APR_SUCCESS
        || len != HANDLE_BYTES) {
        return NULL;
    }

    sz_digest key = key_of(r, endpoint, bytes, caller_in_format_2(r, endpoint));
    apr_status_t status = sz_store_get(r, &key, &value, pool);
    if (status == APR_NOTFOUND) {
        key = key_of(r, endpoint, bytes, caller_in_format_1(r));
        status = sz_store_get(r, &key, &value, pool);
    }
    if (status == APR_EBUSY) {
        static const sz_stored unread = {.has_no_room = true};

        return &unread;
    }
    if (status != APR_SUCCESS || !*value.label) {
        return NULL;
    }

    sz_stored *stored = apr_palloc(pool, sizeof(*stored));
    *stored = (sz_stored){.tool_name = value.label + 1,
                          .is_json = *value.label == JSON_MARK,
                          .is_binary = *value.label == BINARY_MARK,
                          .body = value.bytes};
    if (value.bytes.len >= SMALLEST_BOOKMARKED) {
        stored->recall = recall;
        stored->remember = remember;
        stored->baton = apr_pmemdup(pool, &(fetched){r, key}, sizeof(fetched));
    }
    return stored;
}
