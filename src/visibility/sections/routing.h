/* What one section says about where a request goes. */
#ifndef SZ_ROUTING_H
#define SZ_ROUTING_H

#include "visibility/sections/rewrite.h"
#include "visibility/sections/require_tree.h"

typedef enum {
    SZ_MAP_PROXY,
    SZ_MAP_REDIRECT,
    SZ_MAP_ALIAS,
    SZ_MAP_KIND_COUNT
} sz_mapping_kind;

/* A ProxyPass, a Redirect or an Alias. */
typedef struct {
    const char *line;
    const sz_pattern *pattern; /* NULL for all that its section covers */
    const char *target;        /* NULL when listing cannot know it */
    int status;                /* of a Redirect, if it names one; else 0 */
} sz_mapping;

typedef struct {
    bool matters;
    bool diverts;    /* it can send a request somewhere else */
    bool acts_first; /* and do so before access is checked */

    apr_array_header_t *mappings[SZ_MAP_KIND_COUNT]; /* of sz_mapping * */
    /* The forms that take their path from the section. */
    const sz_mapping *own[SZ_MAP_KIND_COUNT];
    bool keeps_own_proxies; /* ProxyPassInherit Off */
    bool may_skip_proxy;    /* something sets no-proxy */
    sz_rewrites *rewrites;  /* NULL without any line of mod_rewrite */

    const char *handler;
    const char *fallback;
    apr_array_header_t *index_names; /* of const char * */

    /* Why listing cannot tell which file, or which URL, a request leads to. */
    const char *unknown_file;
    const char *unknown_url;
    const char *unknown_handler;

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

#endif
