#include "compose/headers.h"

#include "base/ascii.h"
#include "base/buf.h"
#include "base/header_role.h"

static const char *const withheld[] = {
    /* The MCP message. */
    "Accept",
    "Accept-Charset",
    "Accept-Encoding",
    "Content-*",
    "Digest",
    "Expect",
    "If",
    "If-*",
    "Last-Event-ID",
    "Mcp-*",
    "Range",
    "Repr-Digest",
    "Request-Range",
    /* Its connection. */
    "Connection",
    "HTTP2-Settings",
    "Keep-Alive",
    "Proxy-Authorization",
    "Proxy-Connection",
    "TE",
    "Trailer",
    "Transfer-Encoding",
    "Upgrade",
    SZ_HOP_HEADER,
    /* Its method and URL: a backend would take these for the call's. */
    "X-HTTP-Method",
    "X-HTTP-Method-Override",
    "X-Method-Override",
    "X-Original-URL",
    "X-Rewrite-URL",
};

bool sz_header_is_forwarded(const char *name)
{
    return !SZ_HEADER_IS_AMONG(name, withheld);
}

/* A header that Connection names still counts for httpd's own rules; only a
 * proxy drops it. So it stays, and stays named. */
static void keep_connection_options(apr_table_t *forwarded, const char *options,
                                    apr_pool_t *pool)
{
    sz_buf *kept = sz_buf_make(pool, 0);

    for (sz_str rest = sz_str_of(options); rest.len;) {
        sz_str option = sz_str_trim(sz_str_cut(&rest, ','));

        if (apr_table_get(forwarded, sz_str_dup(pool, option))) {
            sz_buf_puts(kept, kept->len ? "," : "");
            sz_buf_add(kept, option);
        }
    }
    if (kept->len) {
        apr_table_addn(forwarded, "Connection", sz_buf_cstr(kept));
    }
}

apr_table_t *sz_headers_to_forward(const apr_table_t *received,
                                   apr_pool_t *pool)
{
    const apr_array_header_t *all = apr_table_elts(received);
    const apr_table_entry_t *entries = (const apr_table_entry_t *)all->elts;
    apr_table_t *forwarded = apr_table_make(pool, all->nelts);

    for (int i = 0; i < all->nelts; i++) {
        if (entries[i].key && sz_header_is_forwarded(entries[i].key)) {
            apr_table_addn(forwarded, entries[i].key, entries[i].val);
        }
    }

    const char *options = apr_table_getm(pool, received, "Connection");
    if (options) {
        keep_connection_options(forwarded, options, pool);
    }
    return forwarded;
}
