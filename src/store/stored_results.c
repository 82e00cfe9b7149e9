#include "store/stored_results.h"

#include "apr_escape.h"

#include "store/caller_key.h"
#include "httpd/log.h"
#include "store/store.h"

#define HANDLE_BYTES ((apr_size_t)16)

/* A stored value's label is one of these, then the tool's name. */
#define JSON_MARK "J"
#define TEXT_MARK "T"

/* The handle is the digest's secret. Another caller thus looks under another
 * key, and the store holds nothing to test a guessed password against. */
static sz_digest key_of(request_rec *r, const sz_endpoint *endpoint,
                        const unsigned char handle[HANDLE_BYTES])
{
    sz_buf *fields = sz_buf_make(r->pool, 1024);
    sz_digest_key secret;

    for (apr_size_t i = 0; i < HANDLE_BYTES; i++) {
        secret.bytes[i] = handle[i];
        secret.bytes[HANDLE_BYTES + i] = (unsigned char)~handle[i];
    }
    sz_caller_key_add_endpoint(fields, endpoint);
    sz_caller_key_add_presented(fields, r);
    return sz_digest_of(&secret, sz_buf_str(fields));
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

    sz_digest key = key_of(r, endpoint, handle);
    sz_store_value value = {
        apr_pstrcat(r->pool, stored->is_json ? JSON_MARK : TEXT_MARK,
                    stored->tool_name, NULL),
        stored->body,
    };
    return sz_store_put(r, &key, &value)
               ? apr_pescape_hex(r->pool, handle, sizeof(handle), 0)
               : NULL;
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

    sz_digest key = key_of(r, endpoint, bytes);
    if (!sz_store_get(r, &key, &value, pool) || !*value.label) {
        return NULL;
    }

    sz_stored *stored = apr_palloc(pool, sizeof(*stored));
    *stored = (sz_stored){.tool_name = value.label + 1,
                          .is_json = *value.label == *JSON_MARK,
                          .body = value.bytes};
    return stored;
}
