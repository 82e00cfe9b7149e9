/* One caller, for the length of one request: who each route would take them to
 * be, and the answers that providers have given. It lets httpd's own modules
 * work on stand-in requests, which go nowhere and log nothing. One thread at a
 * time. */
#ifndef SZ_STAND_IN_H
#define SZ_STAND_IN_H

#include "visibility/decide/merged_config.h"

typedef enum {
    SZ_PRETEND_NOTHING,
    SZ_PRETEND_BEST,  /* every rule that can be read is met */
    SZ_PRETEND_WORST, /* every rule that can refuse somebody does */
    SZ_PRETEND_ANY    /* every <If> may go either way */
} sz_pretence;

typedef enum {
    SZ_AUTHN_NONE, /* not authenticated yet */
    SZ_AUTHN_KNOWN,
    SZ_AUTHN_REFUSED,
    SZ_AUTHN_UNKNOWN, /* listing cannot run this authentication */
    SZ_AUTHN_BROKEN   /* it fails with a server error */
} sz_authn_state;

typedef struct sz_authn {
    sz_authn_state state;
    sz_auth_type type;
    apr_uint64_t digest; /* of its configuration */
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

struct sz_viewer {
    request_rec *r;             /* NULL for a caller who is only pretended */
    const apr_table_t *headers; /* that a call would carry */
    bool has_host;              /* among them */
    const sz_gates *gates;
    apr_pool_t *pool;
    sz_pretence pretence;
    bool may_reuse_login; /* `r` has passed the endpoint's own checks */

    conn_rec *connection;
    sz_authn nobody;
    sz_authn somebody; /* of whom listing knows nothing */
    sz_authn *authns;
    sz_merged_configs *own_configs;
    apr_hash_t *memo;
    bool has_reported;

    /* Of the decision in hand. */
    const char *doubt;
    const char *refusal;
    const sz_section *partial; /* it covers only some requests */
    bool has_read_user;        /* a rule has, since this was last cleared */
    sz_authn *earlier_login;   /* before an internal redirect; or NULL */
    bool has_met_oauth2;       /* see SZ_PROVIDER_KEEPS_REQUEST */
};

void sz_viewer_register_filters(void);

sz_viewer *sz_viewer_make(request_rec *r, const sz_gates *gates,
                          apr_pool_t *pool);

/* That of the stand-in requests. */
conn_rec *sz_viewer_connection(sz_viewer *viewer);

/* A fresh stand-in request of the caller's. */
request_rec *sz_viewer_new_request(sz_viewer *viewer,
                                   const sz_access_check *check);

/* The request of an identity, made to look like one for `check`. */
request_rec *sz_viewer_request(sz_viewer *viewer, sz_authn *authn,
                               const sz_access_check *check);

/* A stand-in request with the variables that SetEnvIf would set. */
request_rec *sz_viewer_env_request(sz_viewer *viewer,
                                   const sz_access_check *check,
                                   const sz_merged_config *merged);

/* Whether one of these variables may be set where listing cannot see it. */
bool sz_viewer_misses_env(const sz_viewer *viewer, const sz_access_check *check,
                          const char *names);

/* A stand-in's headers as `RequestHeader ... early` leaves them. */
apr_table_t *sz_viewer_edited_headers(request_rec *stand_in);

/* httpd's configuration for a merged configuration, as far as providers read
 * it. */
ap_conf_vector_t *sz_viewer_vector(sz_viewer *viewer,
                                   const sz_merged_config *merged);

/* A condition as it is before authentication. */
sz_coverage sz_viewer_test(sz_viewer *viewer, const sz_access_check *check,
                           const sz_expr *condition);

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
    const void *authn;
    const void *condition;
} sz_memo_key;

typedef struct {
    void *object;
    bool has_answer;
    int answer;
} sz_memo;

/* All zero at first. It lasts as long as the viewer. */
sz_memo *sz_viewer_memo(sz_viewer *viewer, sz_memo_key key);

/* False only when nothing that the caller sent could be a credential. */
bool sz_viewer_may_have_credentials(const sz_viewer *viewer);

/* identity.c */

/* The one merged configuration of the endpoint itself, else NULL. */
const sz_merged_config *sz_viewer_own_merged(sz_viewer *viewer);

/* Who the caller is before authentication: nobody, or SSLUserName's user. */
sz_authn *sz_viewer_first_authn(sz_viewer *viewer,
                                const sz_merged_config *merged);

/* Authenticates, once for each different configuration. */
sz_authn *sz_viewer_identify(sz_viewer *viewer, const sz_access_check *check,
                             const sz_merged_config *merged);

/* Log, once, that credentials were presented and accepted nowhere. */
void sz_viewer_report_failure(sz_viewer *viewer);

void sz_log_wrong_password(request_rec *r, const char *user);

#endif
