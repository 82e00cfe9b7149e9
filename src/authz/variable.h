/* Which request variables listing can work out by running mod_setenvif.
 * Immutable once the gates are built. */
#ifndef SZ_AUTHZ_VARIABLE_H
#define SZ_AUTHZ_VARIABLE_H

#include "apr_hash.h"
#include "apr_tables.h"
#include "httpd.h"
#include "http_config.h"

typedef struct {
    apr_pool_t *pool;
    /* By lower-case name: a table of what SetEnvIf reads to set it. */
    apr_hash_t *sources_of;
    apr_table_t *sources;         /* of all of them */
    apr_array_header_t *rewrites; /* the arguments of rules that set some */
} sz_variables;

sz_variables sz_variables_make(apr_pool_t *pool);

int sz_sets_variables(const ap_directive_t *directive);

/* Take in a line that sets some. */
void sz_variables_note(sz_variables *variables,
                       const ap_directive_t *directive);

/* `name` is in lower case. */
int sz_variable_may_be_set(const sz_variables *variables, const char *name);

/* Whether each of `names` follows from the caller and the method alone.
 * `changed` has the headers that a call may not carry as the caller sent them,
 * or is NULL. */
int sz_variables_are_known(const sz_variables *variables, const char *names,
                           const apr_table_t *changed, apr_pool_t *pool);

#endif
