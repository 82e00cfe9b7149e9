#include "visibility/decide/viewer.h"

#include "http_ssl.h"

#include "base/header_role.h"
#include "dispatch/caller.h"
#include "dispatch/deadline.h"

sz_viewer *sz_viewer_make(request_rec *r, const sz_endpoint *endpoint,
                          const sz_premerged *premerged, apr_pool_t *pool)
{
    sz_viewer *viewer = apr_palloc(pool, sizeof(*viewer));

    *viewer = (sz_viewer){.r = r,
                          .lender = r,
                          .endpoint = endpoint,
                          .gates = premerged->gates,
                          .premerged = premerged,
                          .scopes = sz_scopes_rules_of(endpoint),
                          .pool = pool,
                          .somebody.state = SZ_AUTHN_UNKNOWN};
    if (r) {
        const sz_caller *caller = sz_caller_of(r);

        viewer->headers = caller ? caller->headers : r->headers_in;
        viewer->has_host = apr_table_get(viewer->headers, "Host") != NULL;
    }
    return viewer;
}

bool sz_viewer_has_time(sz_viewer *viewer)
{
    if (!viewer->is_late && !viewer->persona) {
        viewer->is_late = viewer->is_answered
                              ? !sz_deadline_left(viewer->r)
                              : !sz_deadline_allows_more(viewer->r);
    }
    return !viewer->is_late;
}

bool sz_viewer_may_have_credentials(const sz_viewer *viewer)
{
    if (viewer->persona) {
        return viewer->persona->user != NULL;
    }

    request_rec *r = viewer->r;
    const apr_array_header_t *headers = apr_table_elts(viewer->headers);
    sz_names of_schemes = viewer->endpoint->service.catalog->credential_headers;

    for (int i = 0; i < headers->nelts; i++) {
        const char *name = APR_ARRAY_IDX(headers, i, apr_table_entry_t).key;

        if (sz_header_role_of(name, of_schemes) != SZ_ROLE_PLAIN) {
            return true;
        }
    }

    const char *serial = ap_ssl_var_lookup(r->pool, r->server, r->connection, r,
                                           "SSL_CLIENT_M_SERIAL");

    return serial && *serial;
}

static unsigned
hash_key(const char *bytes,
         apr_ssize_t *len) /* NOLINT(readability-non-const-parameter) */
{
    const sz_memo_key *key = (const sz_memo_key *)bytes;
    apr_uint64_t digest =
        sz_mix(key->leaf + (unsigned)key->method, key->settings);

    (void)len;
    digest = sz_mix_address(digest, key->authn);
    return (unsigned)sz_mix_address(digest, key->subject);
}

sz_memo *sz_viewer_memo(sz_viewer *viewer, sz_memo_key key)
{
    struct {
        sz_memo_key key;
        sz_memo memo;
    } * entry;

    if (!viewer->memo) {
        viewer->memo = apr_hash_make_custom(viewer->pool, hash_key);
    }
    entry = apr_hash_get(viewer->memo, &key, sizeof(key));
    if (!entry) {
        entry = apr_pcalloc(viewer->pool, sizeof(*entry));
        entry->key = key;
        apr_hash_set(viewer->memo, &entry->key, sizeof(key), entry);
    }
    return &entry->memo;
}
