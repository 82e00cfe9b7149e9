/* Lines of httpd's configuration tree. Safe from any thread. */
#ifndef SZ_DIRECTIVE_H
#define SZ_DIRECTIVE_H

#include "httpd.h"
#include "http_config.h"

#include "base/list.h"
#include "base/secret_digest.h"

static inline bool sz_starts_with(const char *text, const char *prefix)
{
    return ap_cstr_casecmpn(text, prefix, strlen(prefix)) == 0;
}

static inline bool sz_directive_is(const ap_directive_t *directive,
                                   const char *name)
{
    return ap_cstr_casecmp(directive->directive, name) == 0;
}

static inline bool sz_directive_starts(const ap_directive_t *directive,
                                       const char *prefix)
{
    return sz_starts_with(directive->directive, prefix);
}

/* Whether it is `name`, or the "Match" form of that. */
static inline bool sz_directive_opens(const ap_directive_t *directive,
                                      const char *name)
{
    return sz_directive_is(directive, name)
           || (sz_directive_starts(directive, name)
               && ap_cstr_casecmp(directive->directive + strlen(name), "Match")
                      == 0);
}

/* <Limit>, <RequireAll> and the like, whose lines belong to the section around
 * them. */
static inline bool sz_directive_is_group(const ap_directive_t *directive)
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

/* The first member of what the main server or a virtual host declares. */
typedef struct {
    const char *name; /* or NULL */
    const server_rec *server;
} sz_declared;

/* The item of a list that `server` declares by this name, else the main
 * server's, else NULL. */
const void *sz_list_find_declared(const apr_array_header_t *list,
                                  const server_rec *server, const char *name);

#endif
