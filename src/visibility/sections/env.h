/* Which request variables listing can work out by running mod_setenvif.
 * Immutable once the gates are built. */
#ifndef SZ_ENV_H
#define SZ_ENV_H

#include <stdbool.h>

#include "apr_hash.h"
#include "apr_tables.h"
#include "httpd.h"
#include "http_config.h"

#include "visibility/match/pattern.h"

/* httpd renames each variable so at an internal redirect. */
#define SZ_REDIRECT_PREFIX "REDIRECT_"

/* A `SetEnvIf Request_URI` line. Each is a source of its own. */
typedef struct {
    const char *source;
    const sz_pattern *pattern;
} sz_env_path_test;

typedef struct {
    apr_pool_t *pool;
    /* By lower-case name: a table of what SetEnvIf reads to set it. */
    apr_hash_t *sources_of;
    apr_table_t *sources;           /* of all of them */
    apr_array_header_t *rewrites;   /* the arguments of rules that set some */
    apr_array_header_t *path_tests; /* of sz_env_path_test */
} sz_env;

sz_env sz_env_make(apr_pool_t *pool);

bool sz_sets_variables(const ap_directive_t *directive);

/* Take in a line that sets some. */
void sz_env_note(sz_env *variables, const ap_directive_t *directive);

/* `name` is in lower case. */
bool sz_env_may_be_set(const sz_env *variables, const char *name);

/* Whether each of `names` follows from the caller and the method alone.
 * `changed` is NULL, or has the sources that do not: headers that a call may
 * not carry as the caller sent them, path tests that only some values meet and,
 * after SZ_REDIRECT_PREFIX, those that may have held before a redirect. */
bool sz_env_are_known(const sz_env *variables, const char *names,
                      const apr_table_t *changed, apr_pool_t *pool);

#endif
