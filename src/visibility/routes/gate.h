/* An endpoint's tools on one virtual host, grouped by the rules that guard
 * them.
 *
 * A tool's route may take several branches, by its arguments and its caller. A
 * branch has one access check for the request itself, and one for each internal
 * redirect. A gate is a set of branches.
 *
 * Immutable once built, but for `stat_cache`. */
#ifndef SZ_GATE_H
#define SZ_GATE_H

#include "visibility/routes/stat_cache.h"
#include "visibility/sections/vhost.h"
#include "visibility/sections/env.h"
#include "catalog/catalog.h"

/* The structs that are compared by their bytes have no padding. */

#define SZ_STEP_MAYBE 1U /* the section covers only some argument values */
/* httpd merges the sections of one kind among themselves first. */
#define SZ_STEP_STARTS_GROUP 2U

typedef struct {
    const sz_section *section;
    apr_size_t flags;
} sz_step;

typedef struct {
    const sz_expr *written;
    const sz_expr *bound;
} sz_bound_expr;

typedef struct {
    const char *method;
    int method_number;
    int edits_authorization; /* a module has changed that header */
    int is_subrequest;       /* told apart only where mod_oauth2 is loaded */
    int step_count;
    int bind_count;
    const sz_step *steps;
    const sz_bound_expr *binds;
    /* Those that SetEnvIf reads and a tool or module changes; or NULL. */
    const apr_table_t *changed_headers;
    const char *uri; /* of one request that makes this access check */
} sz_access_check;

/* The branch is taken only when the caller meets the condition, or fails it. */
typedef struct {
    const sz_expr *condition;
    apr_size_t is_met;
} sz_premise;

typedef enum {
    SZ_ENDS_SERVED,
    SZ_ENDS_REFUSED,
    SZ_ENDS_UNKNOWN,
    SZ_ENDS_UNREAD /* at a .htaccess file that was not to be read */
} sz_ending;

/* A line that refuses or redirects some callers, whatever the arguments. */
typedef struct {
    const sz_expr *condition; /* NULL for every caller */
    const char *reason;
    int check_count; /* that come before it */
    sz_ending ending;
    /* If not, a caller who meets the condition may also go on. */
    apr_size_t is_certain;
} sz_exit;

typedef struct {
    int premise_count;
    int check_count;
    int exit_count;
    const sz_exit *exits; /* in the order in which httpd meets them */
    const sz_premise *premises;
    const sz_access_check *const *checks;
    sz_ending ending;   /* once every access check has admitted the request */
    const char *reason; /* unless it is served */
} sz_branch;

/* A value is odd if it starts a path segment with a dot, leaves one empty, or
 * meets a RewriteRule that no sample meets. Nearly every site treats some of
 * those apart, which says nothing about a caller. So they count only where they
 * may pass and no other value does. */
typedef struct {
    const sz_branch *const *branches;
    int branch_count;
    int odd_count; /* of further branches, which only odd values take */
    bool needs_credentials; /* says the document */
    const sz_tool *tool;    /* any one of its tools */
    apr_size_t tool_count;
} sz_gate;

typedef struct {
    const sz_vhost *vhost;
    const sz_gate *items;
    apr_size_t count;
    const apr_uint32_t *gate_of;      /* by tool id */
    const sz_access_check *own_check; /* of the endpoint itself */

    /* All that the gates read of a caller, beside the address. */
    unsigned needs; /* SZ_ACCESS_NEEDS */
    bool has_handler_guard;
    apr_table_t *headers;
    apr_table_t *tls_variables;

    bool has_action; /* a handler may redirect, which a probe does not see */
    sz_env variables;

    apr_array_header_t *htaccess_files; /* of sz_section * */
    sz_stat_cache stat_cache;
} sz_gates;

typedef struct {
    const sz_vhost *vhost;
    const char *own_method;
    const char *own_path;
    const sz_catalog *catalog; /* NULL for none */
    bool reads_htaccess;
    bool scopes_read_method; /* so no two methods may share a check */
} sz_gate_plan;

/* Reads the file system as the current user. */
sz_gates *sz_gates_build(const sz_gate_plan *plan, apr_pool_t *pool);

/* Walks only the tools that are stale, by their ids, and takes the gates of the
 * others from `base`, which must outlive the result. */
sz_gates *sz_gates_rebuild(const sz_gate_plan *plan, const sz_gates *base,
                           const bool *is_stale, apr_pool_t *pool);

/* `methods` are AP_METHOD_BITs. */
static inline bool sz_access_check_is_among(const sz_access_check *check,
                                            apr_uint64_t methods)
{
    return (methods >> check->method_number) & 1;
}

/* The condition as it stands in this access check. */
static inline const sz_expr *sz_access_check_bind(const sz_access_check *check,
                                                  const sz_expr *condition)
{
    for (int i = 0; i < check->bind_count; i++) {
        if (check->binds[i].written == condition) {
            return check->binds[i].bound;
        }
    }
    return condition;
}

#endif
