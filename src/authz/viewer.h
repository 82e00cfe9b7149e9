/* One caller, for the length of one request: who each route would take them to
 * be, and the answers that providers have given. It lets httpd's own modules
 * work on stand-in requests, which go nowhere and log nothing. One thread at a
 * time. */
#ifndef SZ_AUTHZ_VIEWER_H
#define SZ_AUTHZ_VIEWER_H

#include "authz/world.h"

typedef enum {
    SZ_PRETEND_NOTHING,
    SZ_PRETEND_BEST,  /* every rule that can be read is met */
    SZ_PRETEND_WORST, /* every rule that can refuse somebody does */
    SZ_PRETEND_ANY    /* every <If> may go either way */
} sz_pretence;

typedef enum {
    SZ_IDENTITY_NONE, /* not authenticated yet */
    SZ_IDENTITY_KNOWN,
    SZ_IDENTITY_REFUSED,
    SZ_IDENTITY_UNKNOWN, /* listing cannot run this authentication */
    SZ_IDENTITY_BROKEN   /* it fails with a server error */
} sz_identity_state;

typedef struct sz_identity {
    sz_identity_state state;
    sz_auth_type type;
    apr_uint64_t digest; /* of its configuration */
    char *user;
    request_rec *request; /* that authenticated; claims hang off it */
    int is_endpoints;     /* taken over from the request for the endpoint */
    int was_presented;    /* the caller sent credentials of this type */
    struct sz_identity *next;
} sz_identity;

/* mod_auth_openidc lets anonymous callers pass as the empty user. */
static inline int sz_identity_is_anonymous(const sz_identity *identity)
{
    return identity->state == SZ_IDENTITY_NONE
           || (identity->state == SZ_IDENTITY_KNOWN && !*identity->user);
}

struct sz_viewer {
    request_rec *r;             /* NULL for a caller who is only pretended */
    const apr_table_t *headers; /* that a call would carry */
    int has_host;               /* among them */
    const sz_gates *gates;
    apr_pool_t *pool;
    sz_pretence pretence;
    int may_reuse_login; /* `r` has passed the endpoint's own checks */

    conn_rec *connection;
    sz_identity nobody;
    sz_identity somebody; /* of whom listing knows nothing */
    sz_identity *identities;
    sz_worlds *own_worlds;
    apr_hash_t *memo;
    int has_reported;

    /* Of the decision in hand. */
    const char *doubt;
    const char *refusal;
    const sz_section *partial;  /* it covers only some requests */
    int has_read_user;          /* a rule has, since this was last cleared */
    sz_identity *earlier_login; /* before an internal redirect; or NULL */
    int has_met_oauth2;         /* see SZ_KEEPS_REQUEST */
};

void sz_viewer_register_filters(void);

sz_viewer *sz_viewer_make(request_rec *r, const sz_gates *gates,
                          apr_pool_t *pool);

/* That of the stand-in requests. */
conn_rec *sz_viewer_connection(sz_viewer *viewer);

/* A fresh stand-in request of the caller's. */
request_rec *sz_viewer_new_request(sz_viewer *viewer, const sz_hop *hop);

/* The request of an identity, made to look like one for `hop`. */
request_rec *sz_viewer_request(sz_viewer *viewer, sz_identity *identity,
                               const sz_hop *hop);

/* A stand-in request with the variables that SetEnvIf would set. */
request_rec *sz_viewer_env_request(sz_viewer *viewer, const sz_hop *hop,
                                   const sz_world *world);

/* Whether one of these variables may be set where listing cannot see it. */
int sz_viewer_misses_env(const sz_viewer *viewer, const sz_hop *hop,
                         const char *names);

/* A stand-in's headers as `RequestHeader ... early` leaves them. */
apr_table_t *sz_viewer_edited_headers(request_rec *stand_in);

/* httpd's configuration for a world, as far as providers read it. */
ap_conf_vector_t *sz_viewer_vector(sz_viewer *viewer, const sz_world *world);

/* A condition as it is before authentication. */
sz_match sz_viewer_test(sz_viewer *viewer, const sz_hop *hop,
                        const sz_condition *condition);

/* What an answer depends on. It has no padding. */
typedef struct {
    enum {
        SZ_MEMO_VECTOR,
        SZ_MEMO_ENV,
        SZ_MEMO_TEST,
        SZ_MEMO_GROUPS,
        SZ_MEMO_LEAF
    } kind;
    int method;
    apr_uint64_t leaf;
    apr_uint64_t settings;
    const void *identity;
    const void *condition;
} sz_memo_key;

typedef struct {
    void *object;
    int has_answer;
    int answer;
} sz_memo;

/* All zero at first. It lasts as long as the viewer. */
sz_memo *sz_viewer_memo(sz_viewer *viewer, sz_memo_key key);

/* False only when nothing that the caller sent could be a credential. */
int sz_viewer_may_have_credentials(const sz_viewer *viewer);

/* identity.c */

/* The one world of the endpoint itself, else NULL. */
const sz_world *sz_viewer_own_world(sz_viewer *viewer);

/* Who the caller is before authentication: nobody, or SSLUserName's user. */
sz_identity *sz_viewer_first_identity(sz_viewer *viewer, const sz_world *world);

/* Authenticates, once for each different configuration. */
sz_identity *sz_viewer_identify(sz_viewer *viewer, const sz_hop *hop,
                                const sz_world *world);

/* Log, once, that credentials were presented and accepted nowhere. */
void sz_viewer_report_failure(sz_viewer *viewer);

void sz_log_wrong_password(request_rec *r, const char *user);

#endif
