/* A test or a string that httpd computes for each request, classified by what
 * it reads. Immutable once made. */
#ifndef SZ_EXPR_H
#define SZ_EXPR_H

#include "ap_expr.h"

#include "visibility/match/pattern.h"
#include "openapi/tool.h"

/* A section can change what REMOTE_HOST, and SERVER_NAME and SERVER_PORT, are.
 * So they count among the headers that are read and edited, by these names. */
#define SZ_REMOTE_HOST "Remote_Host"
#define SZ_SERVER_NAME "Server_Name"

/* Beyond these, a condition reads only facts about the caller. */
#define SZ_READS_USER (1U << 0)
#define SZ_READS_METHOD (1U << 1)
#define SZ_READS_PATH (1U << 2)
#define SZ_READS_QUERY (1U << 3)
#define SZ_READS_PROTOCOL (1U << 4)
#define SZ_READS_AUTH_TYPE (1U << 5)
#define SZ_READS_UNKNOWN (1U << 6) /* listing cannot evaluate it */
#define SZ_READS_REQUEST_LINE (1U << 7)

typedef struct {
    const char *text;
    const ap_expr_info_t *expr;
    unsigned reads;
    bool is_string;
    sz_coverage constant; /* SZ_MAYBE unless it is plain "true" or "false" */
    apr_array_header_t *headers;       /* of const char * */
    apr_array_header_t *tls_variables; /* of const char * */

    const sz_pattern *pattern; /* makes a test of a string */
    /* Of sz_clause. When set, they are the test instead of `expr`. */
    const apr_array_header_t *clauses;
    /* Of `Require sezzlee-agent`, which has no expression. */
    const apr_array_header_t *tool_globs;

    /* What it reads of the request, once it is bound. */
    const char *uri;
    const char *query;
    const char *request_line;
    bool is_in_subrequest; /* and reads the protocol, which differs there */
} sz_expr;

/* One of a rule's RewriteConds. */
typedef struct {
    const sz_expr *condition;
    bool negated;
    bool or_next;
} sz_clause;

sz_expr *sz_expr_parse(const char *text, bool is_string, apr_pool_t *pool,
                       apr_pool_t *scratch_pool);

/* One test of all `clauses`, an array of sz_clause that it keeps. */
sz_expr *sz_expr_join(const apr_array_header_t *clauses, apr_pool_t *pool);

/* Whether it reads anything that differs from tool to tool. */
bool sz_expr_varies(const sz_expr *condition);

/* What is known of a request before any argument is. */
typedef struct {
    const sz_tool *tool;
    /* Templates. */
    const char *uri;
    const char *query;
    const char *request_line;
    /* Those that some module changes before the condition is evaluated. */
    const apr_table_t *edited_headers;
    bool is_subrequest;
} sz_request_shape;

/* Whether such a request may not have the header as the caller sent it. */
bool sz_shape_changes_header(const sz_request_shape *shape, const char *name);

/* Makes each bound condition once. One thread at a time. */
typedef struct {
    apr_pool_t *pool; /* of the bound conditions */
    sz_matcher matcher;
    apr_hash_t *conditions;
    apr_hash_t *patterns;
} sz_expr_binder;

/* The condition as it stands for such requests. It then reads either only the
 * caller, their login and the method, or SZ_READS_UNKNOWN. */
const sz_expr *sz_expr_bind(sz_expr_binder *binder, const sz_expr *condition,
                            const sz_request_shape *shape,
                            apr_pool_t *scratch_pool);

/* Give `r` what the condition was bound to. */
void sz_expr_prepare(const sz_expr *condition, request_rec *r);

/* 1, 0, or -1 after an error. */
int sz_expr_test(const sz_expr *condition, request_rec *r);

#endif
