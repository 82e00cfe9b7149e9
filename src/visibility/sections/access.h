/* What one section says about who gets in. Immutable once it is read. */
#ifndef SZ_ACCESS_H
#define SZ_ACCESS_H

#include "httpd/auth_type.h"
#include "httpd/directive.h"
#include "visibility/sections/require_tree.h"

/* Settings that a later section replaces whole. */
typedef enum {
    SZ_SETTING_TYPE,
    SZ_SETTING_PROVIDERS,
    SZ_SETTING_USER_FILE,
    SZ_SETTING_VERIFIERS,
    SZ_SETTING_LDAP,
    SZ_SETTING_OTHER_AUTHN, /* adds to those before */
    /* From here on they do not change who the caller is taken to be. */
    SZ_SETTING_GROUP_FILE,
    SZ_SETTING_LDAP_GROUPS,
    SZ_SETTING_OTHER, /* adds to those before */
    SZ_SETTING_COUNT
} sz_setting;

#define SZ_AUTHN_SETTING_COUNT SZ_SETTING_GROUP_FILE

typedef enum {
    SZ_MERGING_UNSET,
    SZ_MERGING_OFF,
    SZ_MERGING_AND,
    SZ_MERGING_OR
} sz_merging;

enum {
    SZ_ACCESS_HAS_AUTHZ = 1 << 0,  /* any directive of mod_authz_core */
    SZ_ACCESS_HAS_COMPAT = 1 << 1, /* Order, Allow, Deny or Satisfy */
    SZ_ACCESS_COMPAT_READS_ENV = 1 << 2,
    SZ_ACCESS_COMPAT_MAY_RUN = 1 << 3, /* by SezzleeGuard env caller */
    SZ_ACCESS_HAS_ALLOW_METHODS = 1 << 4,
    SZ_ACCESS_HAS_SETTINGS = 1 << 5,
    SZ_ACCESS_SERVES_TLS = 1 << 6, /* SSLEngine On */
    /* SSLOptions turns FakeBasicAuth on, or off. */
    SZ_ACCESS_FAKES_LOGIN = 1 << 7,
    SZ_ACCESS_ENDS_FAKE_LOGIN = 1 << 8,

    /* These hold for the route, whatever later sections say. */
    SZ_ACCESS_HAS_REALM = 1 << 9,
    SZ_ACCESS_REALM_VARIES = 1 << 10, /* AuthName is an expression */
    SZ_ACCESS_NEEDS_TLS = 1 << 11,
    SZ_ACCESS_MAY_BE_STRICT = 1 << 12,   /* SSLOptions StrictRequire */
    SZ_ACCESS_MAY_REFUSE = 1 << 13,      /* a check that listing cannot run */
    SZ_ACCESS_MAY_DIVERT = 1 << 14,      /* a request that it admits */
    SZ_ACCESS_OVERRULES = 1 << 15,       /* the rules may not be consulted */
    SZ_ACCESS_HIDES_USER = 1 << 16,      /* listing cannot log in as it does */
    SZ_ACCESS_NEEDS_OWN_LOGIN = 1 << 17, /* the endpoint's will not do */

    /* What its decisions depend on, with its policies and <If>s. */
    SZ_ACCESS_DEPENDS_ON_METHOD = 1 << 18,
    SZ_ACCESS_READS_WHOLE_CALLER = 1 << 19,
    SZ_ACCESS_READS_CERTIFICATE = 1 << 20
};

#define SZ_ACCESS_STICKY_FLAGS                                                 \
    (SZ_ACCESS_HAS_REALM | SZ_ACCESS_REALM_VARIES | SZ_ACCESS_NEEDS_TLS        \
     | SZ_ACCESS_MAY_BE_STRICT | SZ_ACCESS_MAY_REFUSE | SZ_ACCESS_MAY_DIVERT   \
     | SZ_ACCESS_OVERRULES | SZ_ACCESS_HIDES_USER | SZ_ACCESS_NEEDS_OWN_LOGIN)
#define SZ_ACCESS_NEEDS                                                        \
    (SZ_ACCESS_DEPENDS_ON_METHOD | SZ_ACCESS_READS_WHOLE_CALLER                \
     | SZ_ACCESS_READS_CERTIFICATE)

typedef struct {
    bool matters;
    apr_uint64_t text; /* a digest of its lines; 0 if it has none */
    unsigned flags;
    const char *doubt; /* explains a sticky flag */

    const sz_require_tree *rules;
    sz_merging merging;
    apr_array_header_t *compat_lines; /* of const char * */
    const char *compat_env;           /* the variables of Allow and Deny */
    const char *methods_line;

    const char *auth_type; /* as written; NULL where there is no AuthType */
    const sz_auth_traits *auth;
    const char *providers; /* the arguments of AuthBasicProvider */
    const char *user_file;
    apr_uint64_t realm; /* a digest of AuthName, or 0 */
    const char *group_file;
    const char *tls_user; /* the variable of SSLUserName */
    /* A digest of the lines for each; 0 where there are none. */
    apr_uint64_t settings[SZ_SETTING_COUNT];

    apr_array_header_t *handler_guards; /* of sz_require_tree * */
} sz_access;

/* Take in one line of `section`. Require lines are read apart. */
void sz_access_read(sz_reader *reader, sz_section *section,
                    const ap_directive_t *directive);

#endif
