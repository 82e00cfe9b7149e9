/* What one section says about who gets in. Immutable once its section is read.
 */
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

#define SZ_ACCESS_HAS_AUTHZ (1U << 0)  /* any directive of mod_authz_core */
#define SZ_ACCESS_HAS_COMPAT (1U << 1) /* Order, Allow, Deny or Satisfy */
#define SZ_ACCESS_COMPAT_READS_ENV (1U << 2)
#define SZ_ACCESS_COMPAT_MAY_RUN (1U << 3) /* by SezzleeGuard env caller */
#define SZ_ACCESS_HAS_ALLOW_METHODS (1U << 4)
#define SZ_ACCESS_HAS_SETTINGS (1U << 5)

#define SZ_ACCESS_SERVES_TLS (1U << 19) /* SSLEngine On */

/* These hold for the route, whatever later sections say. */
#define SZ_ACCESS_HAS_REALM (1U << 6)
#define SZ_ACCESS_NEEDS_TLS (1U << 7)
#define SZ_ACCESS_MAY_REFUSE (1U << 8) /* a check that listing cannot run */
#define SZ_ACCESS_MAY_DIVERT                                                   \
    (1U << 9) /* an admitted request may go elsewhere */
#define SZ_ACCESS_OVERRULES                                                    \
    (1U << 10) /* the rules may not be consulted at all */
#define SZ_ACCESS_HIDES_USER                                                   \
    (1U << 11) /* listing cannot authenticate as it does */
#define SZ_ACCESS_NEEDS_OWN_LOGIN (1U << 12) /* the endpoint's will not do */
#define SZ_ACCESS_MAY_BE_STRICT (1U << 13)   /* SSLOptions StrictRequire */
#define SZ_ACCESS_REALM_VARIES (1U << 20)    /* AuthName is an expression */
#define SZ_ACCESS_STICKY_FLAGS                                                 \
    (SZ_ACCESS_HAS_REALM | SZ_ACCESS_NEEDS_TLS | SZ_ACCESS_MAY_REFUSE          \
     | SZ_ACCESS_MAY_DIVERT | SZ_ACCESS_OVERRULES | SZ_ACCESS_HIDES_USER       \
     | SZ_ACCESS_NEEDS_OWN_LOGIN | SZ_ACCESS_MAY_BE_STRICT                     \
     | SZ_ACCESS_REALM_VARIES)

/* What its decisions depend on, with its policies and <If>s. */
#define SZ_ACCESS_DEPENDS_ON_METHOD (1U << 14)
#define SZ_ACCESS_READS_WHOLE_CALLER (1U << 15)
#define SZ_ACCESS_READS_CERTIFICATE (1U << 16)
#define SZ_ACCESS_NEEDS                                                        \
    (SZ_ACCESS_DEPENDS_ON_METHOD | SZ_ACCESS_READS_WHOLE_CALLER                \
     | SZ_ACCESS_READS_CERTIFICATE)

/* SSLOptions turns FakeBasicAuth on, or off. */
#define SZ_ACCESS_FAKES_LOGIN (1U << 17)
#define SZ_ACCESS_ENDS_FAKE_LOGIN (1U << 18)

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
