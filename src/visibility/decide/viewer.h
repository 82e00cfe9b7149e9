/* One caller, for the length of one request: who each route would take them to
 * be, and the answers that providers have given. One thread at a time. */
#ifndef SZ_VIEWER_H
#define SZ_VIEWER_H

#include "visibility/decide/premerge.h"
#include "visibility/decide/scope_checks.h"
#include "visibility/sections/persona.h"

typedef enum {
    SZ_AUTHN_NONE, /* not authenticated yet */
    SZ_AUTHN_KNOWN,
    SZ_AUTHN_REFUSED,
    SZ_AUTHN_UNKNOWN, /* listing cannot run this authentication */
    SZ_AUTHN_BROKEN   /* it fails with a server error */
} sz_authn_state;

/* What one configuration of authentication makes of the caller. */
typedef struct sz_authn {
    sz_authn_state state;
    const sz_auth_traits *auth; /* NULL for the user of a certificate */
    apr_uint64_t digest;        /* of its configuration */
    char *user;
    request_rec *request; /* that authenticated; claims hang off it */
    bool is_endpoints;    /* taken over from the request for the endpoint */
    bool was_presented;   /* the caller sent credentials of this type */
    struct sz_authn *next;
} sz_authn;

/* mod_auth_openidc lets anonymous callers pass as the empty user. */
static inline bool sz_authn_is_anonymous(const sz_authn *authn)
{
    return authn->state == SZ_AUTHN_NONE
           || (authn->state == SZ_AUTHN_KNOWN && !*authn->user);
}

typedef struct {
    /* NULL for the best caller, who meets every rule that can be read. */
    request_rec *r;
    const sz_persona *persona; /* when `r` is only made up for one */
    request_rec *lender; /* the real one, which shares its mod_dbd connection */
    const apr_table_t *headers; /* that a call would carry */
    const sz_endpoint *endpoint;
    const sz_gates *gates;
    const sz_premerged *premerged;
    const sz_scope_rules *scopes; /* or NULL */
    apr_pool_t *pool;
    bool has_host;        /* among the headers */
    bool may_reuse_login; /* `r` has passed the endpoint's own checks */
    bool is_answered;     /* so it does not matter if the client has gone */

    sz_authn nobody;
    sz_authn somebody; /* of whom listing knows nothing */
    sz_authn *authns;
    bool has_reported; /* a failed login */
    bool has_stopped_probing;
    bool is_late; /* something was left undecided for lack of time */

    /* Each is made at first need. */
    conn_rec *connection;
    apr_hash_t *memo;
    const struct sz_passage **passages; /* by the index of a shared case */
    unsigned char *compat_effects;      /* by a case's compat_index */
} sz_viewer;

sz_viewer *sz_viewer_make(request_rec *r, const sz_endpoint *endpoint,
                          const sz_premerged *premerged, apr_pool_t *pool);

/* Ask before work that may wait for another server. */
bool sz_viewer_has_time(sz_viewer *viewer);

/* False only when nothing that the caller sent could be a credential. */
bool sz_viewer_may_have_credentials(const sz_viewer *viewer);

/* What an answer depends on. It has no padding. */
typedef struct {
    enum {
        SZ_MEMO_OWN_CONFIG,
        SZ_MEMO_VECTOR,
        SZ_MEMO_ENV,
        SZ_MEMO_TEST,
        SZ_MEMO_GROUPS,
        SZ_MEMO_SCOPES,
        SZ_MEMO_LEAF
    } kind;
    int method;
    apr_uint64_t leaf;
    apr_uint64_t settings;
    const void *authn;
    const void *subject;
} sz_memo_key;

typedef struct {
    void *object;
    bool has_answer;
    int answer;
} sz_memo;

/* All zero at first. It lasts as long as the viewer. */
sz_memo *sz_viewer_memo(sz_viewer *viewer, sz_memo_key key);

#endif
