/* What one section says about who gets in. */
#ifndef SZ_ACCESS_H
#define SZ_ACCESS_H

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

typedef enum {
    SZ_AUTH_UNSET,
    SZ_AUTH_NONE,
    SZ_AUTH_BASIC,
    SZ_AUTH_OAUTH20, /* mod_auth_openidc */
    SZ_AUTH_OAUTH2,  /* mod_oauth2 */
    SZ_AUTH_SESSION, /* never run, but the endpoint's result holds */
    SZ_AUTH_OTHER
} sz_auth_type;

#define SZ_ACCESS_HAS_AUTHZ (1U << 0)  /* any directive of mod_authz_core */
#define SZ_ACCESS_HAS_COMPAT (1U << 1) /* Order, Allow, Deny or Satisfy */
#define SZ_ACCESS_COMPAT_READS_ENV (1U << 2)
#define SZ_ACCESS_COMPAT_MAY_RUN (1U << 3) /* even so */
#define SZ_ACCESS_HAS_ALLOW_METHODS (1U << 4)
#define SZ_ACCESS_HAS_SETTINGS (1U << 5)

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
#define SZ_ACCESS_STICKY_FLAGS                                                 \
    (SZ_ACCESS_HAS_REALM | SZ_ACCESS_NEEDS_TLS | SZ_ACCESS_MAY_REFUSE          \
     | SZ_ACCESS_MAY_DIVERT | SZ_ACCESS_OVERRULES | SZ_ACCESS_HIDES_USER       \
     | SZ_ACCESS_NEEDS_OWN_LOGIN | SZ_ACCESS_MAY_BE_STRICT)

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

/* Former names. */
#define SZ_DEPENDS_ON_METHOD SZ_ACCESS_DEPENDS_ON_METHOD
#define SZ_HAS_AUTHZ SZ_ACCESS_HAS_AUTHZ
#define SZ_HAS_SETTINGS SZ_ACCESS_HAS_SETTINGS
#define SZ_MAY_DIVERT SZ_ACCESS_MAY_DIVERT
#define SZ_NEEDS_OF_SECTION SZ_ACCESS_NEEDS
#define SZ_OVERRULES SZ_ACCESS_OVERRULES
#define SZ_READS_WHOLE_CALLER SZ_ACCESS_READS_WHOLE_CALLER

typedef struct {
    bool matters;
    unsigned flags;
    const char *doubt; /* explains a sticky flag */

    const sz_require_tree *rules;
    sz_merging merging;
    const char *compat_line;
    const char *compat_env; /* the variables of Allow and Deny */
    const char *methods_line;

    sz_auth_type auth_type;
    const char *auth_type_text;
    apr_uint64_t realm; /* a digest of AuthName, or 0 */
    const char *group_file;
    const char *tls_user; /* the variable of SSLUserName */
    /* A digest of the lines for each; 0 where there are none. */
    apr_uint64_t settings[SZ_SETTING_COUNT];

    apr_array_header_t *handler_guards; /* of sz_guard * */
} sz_access;

/* Take in one line of `section`. Require lines are read apart. */
void sz_access_read(sz_reader *reader, sz_section *section,
                    const ap_directive_t *directive);

#endif
