#include "call/headers.h"

#include "base/ascii.h"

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

int sz_header_is_forwarded(const char *name)
{
    char spelling[32];
    apr_size_t len = 0;

    /* CGI-style backends read '_' as '-'. No name above fills the buffer. */
    for (; name[len] && len < sizeof(spelling); len++) {
        spelling[len] = (char)(name[len] == '_' ? '-' : name[len]);
    }
    return !SZ_ASCII_IS_AMONG(((sz_str){spelling, len}), withheld);
}

static int drop_named(void *baton, const char *name, const char *value)
{
    apr_table_t *headers = baton;

    (void)name;
    for (sz_str rest = sz_str_of(value); rest.len;) {
        sz_str option = sz_str_trim(sz_str_cut(&rest, ','));

        /* Without Host the call would reach another virtual host. */
        if (!sz_ascii_is(option, "Host")) {
            apr_table_unset(headers,
                            sz_str_dup(apr_table_elts(headers)->pool, option));
        }
    }
    return 1;
}

apr_table_t *sz_headers_to_forward(const apr_table_t *received,
                                   apr_pool_t *pool)
{
    const apr_array_header_t *all = apr_table_elts(received);
    const apr_table_entry_t *entries = (const apr_table_entry_t *)all->elts;
    apr_table_t *forwarded = apr_table_make(pool, all->nelts);

    for (int i = 0; i < all->nelts; i++) {
        /* Copied, because modules edit header values in place. */
        if (entries[i].key && sz_header_is_forwarded(entries[i].key)) {
            apr_table_add(forwarded, entries[i].key, entries[i].val);
        }
    }
    apr_table_do(drop_named, forwarded, received, "Connection", NULL);
    return forwarded;
}
