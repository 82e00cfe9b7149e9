/* A section's Require lines as a tree, in the shape that mod_authz_core gives
 * them. Immutable once its section is read. */
#ifndef SZ_AUTHZ_RULE_H
#define SZ_AUTHZ_RULE_H

#include "httpd.h"
#include "mod_auth.h"

#include "authz/condition.h"
#include "authz/guard.h"

/* A SezzleeGuard and a policy may name each other. */
#define SZ_MAX_POLICY_DEPTH 16

typedef struct sz_section sz_section;
typedef struct sz_reader sz_reader;

/* How listing gets the answer of one Require line. */
typedef enum {
    SZ_LEAF_UNDECIDED,
    SZ_LEAF_RUN,       /* from the provider */
    SZ_LEAF_CONDITION, /* from `condition` */
    SZ_LEAF_GROUP,     /* from the group file, which is read once for all */
    SZ_LEAF_POLICY,    /* from the rules of `scope` */
    SZ_LEAF_DECLARED   /* from `guard` */
} sz_leaf_kind;

#define SZ_NEEDS_USER (1U << 0)     /* it asks for a user while there is none */
#define SZ_NEEDS_SETTINGS (1U << 1) /* it reads the route's configuration */
#define SZ_NEEDS_ENV (1U << 2)
#define SZ_NEEDS_BEARER (1U << 3) /* safe only under AuthType oauth20 */
#define SZ_IGNORES_CALLER (1U << 4)
#define SZ_PROVES_IDENTITY (1U << 5)
#define SZ_TAKES_STRING (1U << 6) /* its argument is an ap_expr string */
#define SZ_IS_COSTLY (1U << 7)    /* worth asking once per search */
#define SZ_ON_REQUEST (1U << 8)   /* run only after SezzleeGuard ... caller */
#define SZ_READS_RESOURCE (1U << 9)
#define SZ_MAY_READ_METHOD (1U << 10)
/* mod_oauth2 keeps to the first request that it meets, through any redirect. */
#define SZ_KEEPS_REQUEST (1U << 11)

typedef struct {
    sz_leaf_kind kind;
    unsigned traits;
    const char *line;    /* "file:line: Require ..." */
    const char *doubt;   /* why listing may be unable to decide it */
    apr_uint64_t digest; /* equal for lines that ask the same */

    const char *name;
    const char *args;
    const authz_provider *provider;
    const void *parsed_args;
    const sz_condition *condition;
    const sz_section *scope; /* its policy or <AuthzProviderAlias> */
    const sz_guard *guard;
} sz_leaf;

typedef struct sz_rule sz_rule;

struct sz_rule {
    const sz_leaf *leaf; /* NULL for a container */
    sz_rule *first;
    sz_rule *next;
    apr_uint64_t methods; /* AP_METHOD_BITs to which it applies */
    int needs_all;
    int negated;
};

/* `args` are those of a Require line, after any "not". */
const sz_leaf *sz_leaf_read(sz_reader *reader, sz_section *section,
                            const ap_directive_t *directive, const char *args);

/* The rules of a section; NULL when it has none. */
sz_rule *sz_rules_read(sz_reader *reader, sz_section *section);

#endif
