/* The mod_rewrite lines of one section, or those in force after several.
 * Immutable once read. */
#ifndef SZ_REWRITE_H
#define SZ_REWRITE_H

#include "visibility/sections/expr.h"
#include "httpd/directive.h"

typedef struct {
    const char *input;
    bool negated;
    bool or_next;
    bool captures; /* when it holds, %1 and the like are its own */
    /* The first that is set decides; with none, listing cannot evaluate it. */
    const sz_expr *condition; /* it reads no part of the path */
    const sz_pattern *pattern;
    char file_test; /* 'f' for -f, and so on */
} sz_rewrite_cond;

#define SZ_REWRITE_LAST (1U << 0)
#define SZ_REWRITE_END (1U << 1)
#define SZ_REWRITE_CHAIN (1U << 2)
#define SZ_REWRITE_PROXY (1U << 3)
#define SZ_REWRITE_PASS (1U << 4)
#define SZ_REWRITE_STOP (1U << 5) /* a redirect, or another status */
#define SZ_REWRITE_SKIP (1U << 6)
#define SZ_REWRITE_UNKNOWN                                                     \
    (1U << 7) /* [N], or a flag that is not understood                         \
               */
#define SZ_REWRITE_FLOW ((1U << 8) - 1) /* all of the above */
#define SZ_REWRITE_ADD_QUERY (1U << 8)
#define SZ_REWRITE_DROP_QUERY (1U << 9)
#define SZ_REWRITE_DROP_PATH_INFO (1U << 10)
#define SZ_REWRITE_NOT_IN_SUBREQUEST (1U << 11)
#define SZ_REWRITE_ANY_FILE (1U << 12)
#define SZ_REWRITE_IGNORE_CASE (1U << 13)
#define SZ_REWRITE_ESCAPE (1U << 14)
#define SZ_REWRITE_HANDLER (1U << 15)

typedef struct {
    const char *line;          /* "file:line: RewriteRule" */
    const char *doubt;         /* for a request that it sends out of sight */
    const sz_pattern *pattern; /* NULL for every path */
    bool negated;
    bool reads_captures; /* $1, %1 and the like */
    const char *output;  /* NULL for "-" */
    unsigned flags;
    int status; /* with which it stops a request, if it names one; else 0 */
    int skip;
    const char *env;           /* the last E= flag, or NULL */
    apr_array_header_t *conds; /* of sz_rewrite_cond, or NULL */
} sz_rewrite_rule;

#define SZ_INHERIT (1U << 0)
#define SZ_INHERIT_BEFORE (1U << 1)
#define SZ_INHERIT_DOWN (1U << 2)
#define SZ_INHERIT_DOWN_BEFORE (1U << 3)
#define SZ_IGNORE_INHERIT (1U << 4)
#define SZ_ALLOW_NO_SLASH (1U << 5)
#define SZ_MERGE_BASE (1U << 6)
#define SZ_ANY_FILE (1U << 7)
#define SZ_OPTIONS_SET (1U << 8)

typedef struct {
    int engine; /* 1 on, -1 off, 0 not said */
    unsigned options;
    const char *doubt; /* at an option that is not understood */
    const char *base;
    const char *directory;       /* with a final slash; NULL for a server */
    apr_array_header_t *rules;   /* of sz_rewrite_rule */
    apr_array_header_t *pending; /* conds that await their rule */
} sz_rewrites;

/* Take in one line; `*rewrites` is made for the first. `path` is that of the
 * section, or NULL. */
void sz_rewrites_read(sz_rewrites **rewrites, const ap_directive_t *directive,
                      const char *path, apr_pool_t *pool,
                      apr_pool_t *scratch_pool);

/* Let `add`, which may be NULL, follow `merged`, which starts all zero: as
 * config_server_merge() and config_perdir_merge() do. */
void sz_rewrites_merge(sz_rewrites *merged, const sz_rewrites *add,
                       apr_pool_t *pool);

#endif
