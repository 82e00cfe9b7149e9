/* What one section says about where a request goes. Immutable once read. */
#ifndef SZ_ROUTING_H
#define SZ_ROUTING_H

#include "visibility/sections/require_tree.h"
#include "visibility/sections/rewrite.h"

/* In the order of their modules' translate_name hooks. */
typedef enum {
    SZ_MAP_PROXY,
    SZ_MAP_REDIRECT,
    SZ_MAP_ALIAS,
    SZ_MAP_LATE_ALIAS, /* of mod_wsgi or mod_userdir */
    SZ_MAP_KIND_COUNT
} sz_mapping_kind;

/* A ProxyPass, a Redirect or an Alias. */
typedef struct {
    const char *line;          /* "file:line: Name" */
    const char *doubt;         /* for a request that it sends out of sight */
    const sz_pattern *pattern; /* NULL for all that its section covers */
    const char *target;        /* NULL when listing cannot know it */
    int status;                /* of a Redirect, if it names one; else 0 */
    bool is_early;             /* mapping=: it precedes mod_rewrite */
    bool keeps_query;          /* nocanon: <Proxy> sees the query too */
    bool sets_handler;
    bool is_unknown; /* it has an option that is not understood */
} sz_mapping;

typedef struct {
    bool matters;
    bool diverts;    /* it can send a request somewhere else */
    bool acts_first; /* and do so before access is checked */

    apr_array_header_t *mappings[SZ_MAP_KIND_COUNT]; /* of sz_mapping * */
    /* The forms that take their path from the section. */
    const sz_mapping *own[SZ_MAP_KIND_COUNT];
    bool keeps_own_proxies;   /* ProxyPassInherit Off */
    bool maps_early;          /* one of its proxies does */
    bool may_skip_proxy;      /* something sets no-proxy */
    const char *virtual_root; /* a constant VirtualDocumentRoot, or "none" */
    bool engine_is_on;        /* only of several that are merged */
    sz_rewrites *rewrites;    /* NULL without any line of mod_rewrite */

    const char *handler;
    bool may_set_handler;               /* in an <If> */
    apr_array_header_t *added_handlers; /* of sz_mapping *, from a file name */
    const char *fallback;
    apr_array_header_t *index_names; /* of const char * */

    /* Why listing cannot tell where a request leads: to which file, to which
     * URL, from its handler, or from a directory. */
    const char *unknown_file;
    const char *unknown_url;
    const char *unknown_handler;
    const char *unknown_index;

    /* Of const char *: request headers that are changed before access is
     * checked, and after. */
    apr_array_header_t *early_headers;
    apr_array_header_t *late_headers;
    bool edits_authorization;        /* after */
    apr_array_header_t *env_setters; /* of ap_directive_t * */
} sz_routing;

/* Take in one line of `section`. */
void sz_routing_read(sz_reader *reader, sz_section *section,
                     const ap_directive_t *directive);

/* Logs each directive of httpd's routing modules that is neither read here nor
 * known to be harmless. Any use of one gives `unknown`. */
void sz_routing_log_unclassified(const server_rec *server);

#endif
