/* SezzleeRedact: members that never leave a response. Safe from any thread. */
#ifndef SZ_REDACTION_H
#define SZ_REDACTION_H

#include "catalog/catalog.h"
#include "result/select.h"

typedef struct {
    const char *origin; /* "file:line" of the directive */
    const char *tool_glob;
    sz_names paths;
} sz_redaction;

/* `redactions` is an array of sz_redaction, or NULL. Returns NULL, or why the
 * catalog must not be served under them. */
const char *sz_redactions_check(const apr_array_header_t *redactions,
                                const sz_catalog *catalog, apr_pool_t *pool);

/* A sieve for the paths that cover `tool`; NULL when there are none. */
sz_sieve *sz_redactions_sieve(const apr_array_header_t *redactions,
                              const sz_tool *tool, sz_sieve_mode mode,
                              apr_pool_t *pool);

#endif
