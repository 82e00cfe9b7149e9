/* Lines of httpd's configuration tree. Safe from any thread. */
#ifndef SZ_AUTHZ_DIRECTIVE_H
#define SZ_AUTHZ_DIRECTIVE_H

#include "httpd.h"
#include "http_config.h"

#include "base/digest.h"

static inline int sz_starts_with(const char *text, const char *prefix)
{
    return ap_cstr_casecmpn(text, prefix, strlen(prefix)) == 0;
}

static inline int sz_directive_is(const ap_directive_t *directive,
                                  const char *name)
{
    return ap_cstr_casecmp(directive->directive, name) == 0;
}

static inline int sz_directive_starts(const ap_directive_t *directive,
                                      const char *prefix)
{
    return sz_starts_with(directive->directive, prefix);
}

/* Whether it is `name`, or the "Match" form of that. */
static inline int sz_directive_opens(const ap_directive_t *directive,
                                     const char *name)
{
    return sz_directive_is(directive, name)
           || (sz_directive_starts(directive, name)
               && ap_cstr_casecmp(directive->directive + strlen(name), "Match")
                      == 0);
}

/* <Limit>, <RequireAll> and the like, whose lines belong to the section around
 * them. */
static inline int sz_directive_is_group(const ap_directive_t *directive)
{
    return sz_directive_is(directive, "<Limit")
           || sz_directive_is(directive, "<LimitExcept")
           || sz_directive_starts(directive, "<Require");
}

/* Without the closing ">". */
const char *sz_container_args(const ap_directive_t *container,
                              apr_pool_t *pool);

/* Its first argument. */
const char *sz_directive_word(const ap_directive_t *directive,
                              apr_pool_t *pool);

/* "file:line: Name arguments" */
const char *sz_directive_line(const ap_directive_t *directive,
                              apr_pool_t *pool);

/* Add to the array at `array`, which is made when first needed. */
void sz_list_add(apr_array_header_t **array, const void *item,
                 apr_pool_t *pool);

static inline int sz_list_count(const apr_array_header_t *array)
{
    return array ? array->nelts : 0;
}

/* The first member of what the main server or a virtual host declares. */
typedef struct {
    const char *name; /* or NULL */
    const server_rec *server;
} sz_declared;

/* The item of a list that `server` declares by this name, else the main
 * server's, else NULL. */
const void *sz_list_find_declared(const apr_array_header_t *list,
                                  const server_rec *server, const char *name);

/* Choose the secret key of the digests below. */
apr_status_t sz_digest_rekey(void);

sz_digest sz_digest_secret(sz_str bytes);

/* A digest of `text` after what `before` digests. Never 0. */
apr_uint64_t sz_digest_text(apr_uint64_t before, const char *text);
apr_uint64_t sz_digest_pair(apr_uint64_t first, apr_uint64_t second);

#endif
