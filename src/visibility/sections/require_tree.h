/* A section's Require lines as a tree, in the shape that mod_authz_core gives
 * them. Immutable once its section is read. */
#ifndef SZ_REQUIRE_TREE_H
#define SZ_REQUIRE_TREE_H

#include "httpd.h"
#include "mod_auth.h"

#include "visibility/sections/expr.h"
#include "visibility/sections/guard.h"

/* A SezzleeGuard and a policy may name each other. */
#define SZ_MAX_POLICY_DEPTH 16

typedef struct sz_section sz_section;
typedef struct sz_reader sz_reader;
typedef struct sz_scope_source sz_scope_source;

/* How listing gets the answer of one Require line. */
typedef enum {
    SZ_REQUIRE_UNDECIDED,
    SZ_REQUIRE_RUN,       /* from the provider */
    SZ_REQUIRE_CONDITION, /* from `condition` */
    SZ_REQUIRE_GROUP,     /* from the group file, which is read once for all */
    SZ_REQUIRE_POLICY,    /* from the rules of `scope` */
    SZ_REQUIRE_DECLARED,  /* from `guard` */
    SZ_REQUIRE_SCOPE,     /* from whether `source` names the scope in `args` */
    SZ_REQUIRE_UNCHECKED  /* a backend's check, of which nothing is declared */
} sz_require_line_kind;

#define SZ_PROVIDER_NEEDS_USER                                                 \
    (1U << 0) /* it asks for a user while there is none */
#define SZ_PROVIDER_NEEDS_SETTINGS                                             \
    (1U << 1) /* it reads the route's configuration */
#define SZ_PROVIDER_NEEDS_ENV (1U << 2)
#define SZ_PROVIDER_NEEDS_BEARER                                               \
    (1U << 3) /* safe only under AuthType oauth20 */
#define SZ_PROVIDER_IGNORES_CALLER (1U << 4)
#define SZ_PROVIDER_PROVES_IDENTITY (1U << 5)
#define SZ_PROVIDER_TAKES_STRING                                               \
    (1U << 6)                           /* its argument is an ap_expr string */
#define SZ_PROVIDER_IS_COSTLY (1U << 7) /* worth asking once per search */
#define SZ_PROVIDER_NEEDS_GUARD                                                \
    (1U << 8) /* run only after SezzleeGuard ... caller */
#define SZ_PROVIDER_READS_RESOURCE (1U << 9)
#define SZ_PROVIDER_MAY_READ_METHOD (1U << 10)
/* mod_oauth2 3.3 reads the claims of the first request that it meets, through
 * any internal redirect. */
#define SZ_PROVIDER_KEEPS_REQUEST (1U << 11)
#define SZ_PROVIDER_READS_CLAIMS (1U << 12)
#define SZ_PROVIDER_READS_REALM (1U << 13)
#define SZ_PROVIDER_NEEDS_SERVER (1U << 14) /* it cannot run in httpd -t */

typedef struct {
    sz_require_line_kind kind;
    unsigned traits;
    const char *line;    /* "file:line: Require ..." */
    const char *doubt;   /* why listing may be unable to decide it */
    const char *fix;     /* for that doubt; or NULL */
    apr_uint64_t digest; /* equal for lines that ask the same */

    const char *name;
    const char *args;
    const authz_provider *provider;
    const void *parsed_args;
    const sz_expr *condition;
    const sz_section *scope; /* its policy or <AuthzProviderAlias> */
    const sz_guard *guard;
    const sz_scope_source *source;
    /* A claim that may also be a list of scopes, with spaces between. */
    const char *list_claim;
} sz_require_line;

typedef struct sz_require_tree sz_require_tree;

struct sz_require_tree {
    const sz_require_line *leaf; /* NULL for a container */
    sz_require_tree *first;
    sz_require_tree *next;
    apr_uint64_t methods; /* AP_METHOD_BITs to which it applies */
    bool needs_all;
    bool negated;
    bool is_from_none; /* negated by a <RequireNone> that was dissolved */
};

/* `args` are those of a Require line, after any "not". */
const sz_require_line *sz_require_line_read(sz_reader *reader,
                                            sz_section *section,
                                            const ap_directive_t *directive,
                                            const char *args);

/* A rule of one line, for every method. */
sz_require_tree *sz_require_tree_of(const sz_require_line *leaf,
                                    apr_pool_t *pool);

/* The rules of a section; NULL when it has none. */
sz_require_tree *sz_require_tree_read(sz_reader *reader, sz_section *section);

#endif
