#include "visibility/sections/access.h"

#include "http_request.h"

#include "httpd/hook.h"
#include "visibility/sections/section.h"

#define NO_SETTING SZ_SETTING_COUNT

typedef void line_reader(sz_reader *reader, sz_section *section,
                         const ap_directive_t *directive);

static void add_doubt(sz_reader *reader, sz_access *access,
                      const ap_directive_t *directive, unsigned flags)
{
    access->matters = true;
    access->flags |= flags;
    /* Without its arguments, which may hold a secret. */
    access->doubt = apr_psprintf(
        reader->pool, "%s:%d: %s: listing cannot run this check",
        directive->filename, directive->line_num, directive->directive);
}

static void read_merging(sz_reader *reader, sz_section *section,
                         const ap_directive_t *directive)
{
    const char *word = sz_directive_word(directive, reader->scratch_pool);

    if (ap_cstr_casecmp(word, "Off") == 0) {
        section->access.merging = SZ_MERGING_OFF;
    }
    else {
        section->access.merging =
            ap_cstr_casecmp(word, "And") == 0 ? SZ_MERGING_AND : SZ_MERGING_OR;
    }
}

static void read_compat(sz_reader *reader, sz_section *section,
                        const ap_directive_t *directive)
{
    const sz_guard *guard = sz_guard_find(section->cmd.server, "env");
    const char *line = sz_directive_line(directive, reader->pool);
    const ap_directive_t *around = directive->parent;

    if (around && sz_directive_starts(around, "<Limit")) {
        line = apr_pstrcat(reader->pool, line, ", in ", around->directive, " ",
                           around->args, NULL);
    }
    sz_list_add(&section->access.compat_lines, line, reader->pool);
    for (const char *env = ap_strcasestr(directive->args, "env="); env;
         env = ap_strcasestr(env, "env=")) {
        env += strlen("env=");
        env += *env == '!';
        section->access.compat_env = apr_psprintf(
            reader->pool, "%.*s %s", (int)strcspn(env, " \t\""), env,
            section->access.compat_env ? section->access.compat_env : "");
        section->access.flags |= SZ_ACCESS_COMPAT_READS_ENV;
        if (guard && guard->kind == SZ_GUARD_CALLER) {
            section->access.flags |= SZ_ACCESS_COMPAT_MAY_RUN
                                     | SZ_ACCESS_READS_WHOLE_CALLER
                                     | SZ_ACCESS_DEPENDS_ON_METHOD;
        }
    }
}

static void read_methods(sz_reader *reader, sz_section *section,
                         const ap_directive_t *directive)
{
    section->access.methods_line = sz_directive_line(directive, reader->pool);
}

static void read_auth_type(sz_reader *reader, sz_section *section,
                           const ap_directive_t *directive)
{
    sz_access *access = &section->access;

    access->auth_type = sz_directive_word(directive, reader->pool);
    access->auth = sz_auth_traits_of(access->auth_type);
    if (access->auth && access->auth->has_session) {
        access->flags |= SZ_ACCESS_READS_WHOLE_CALLER;
    }
}

static void read_realm(sz_reader *reader, sz_section *section,
                       const ap_directive_t *directive)
{
    const char *realm = sz_directive_word(directive, reader->scratch_pool);

    section->access.realm = sz_digest_text(0, realm);
    if (ap_strstr_c(realm, "%{")) {
        section->access.flags |= SZ_ACCESS_REALM_VARIES;
    }
}

static void read_providers(sz_reader *reader, sz_section *section,
                           const ap_directive_t *directive)
{
    (void)reader;
    section->access.providers = directive->args;
}

static void read_user_file(sz_reader *reader, sz_section *section,
                           const ap_directive_t *directive)
{
    section->access.user_file = ap_server_root_relative(
        reader->pool, sz_directive_word(directive, reader->scratch_pool));
}

static void read_group_file(sz_reader *reader, sz_section *section,
                            const ap_directive_t *directive)
{
    section->access.group_file = ap_server_root_relative(
        reader->pool, sz_directive_word(directive, reader->scratch_pool));
}

/* A token that is bound to its request or connection is verified from more
 * than listing can give. */
static void read_verifier(sz_reader *reader, sz_section *section,
                          const ap_directive_t *directive)
{
    if (ap_strcasestr(directive->args, "type=dpop")
        || ap_strcasestr(directive->args, "type=mtls")) {
        add_doubt(reader, &section->access, directive, SZ_ACCESS_HIDES_USER);
    }
}

static void read_token_place(sz_reader *reader, sz_section *section,
                             const ap_directive_t *directive)
{
    if (sz_starts_with(sz_directive_word(directive, reader->scratch_pool),
                       "environment")) {
        add_doubt(reader, &section->access, directive, SZ_ACCESS_HIDES_USER);
    }
}

static void read_tls_engine(sz_reader *reader, sz_section *section,
                            const ap_directive_t *directive)
{
    if (sz_starts_with(sz_directive_word(directive, reader->scratch_pool),
                       "on")) {
        section->access.flags |= SZ_ACCESS_SERVES_TLS;
    }
}

static void read_tls_user(sz_reader *reader, sz_section *section,
                          const ap_directive_t *directive)
{
    section->access.tls_user = sz_directive_word(directive, reader->pool);
}

/* As ssl_cmd_SSLOptions() of mod_ssl. */
static void read_tls_option(sz_access *access, const char *word)
{
    bool removes = *word == '-';
    bool has_sign = removes || *word == '+';
    const char *name = has_sign ? word + 1 : word;
    bool is_fake_login = ap_cstr_casecmp(name, "FakeBasicAuth") == 0;

    if (!removes && ap_cstr_casecmp(name, "StrictRequire") == 0) {
        access->matters = true;
        access->flags |= SZ_ACCESS_MAY_BE_STRICT;
    }
    /* An option without a sign replaces all the others. */
    if (is_fake_login || !has_sign) {
        access->matters = true;
        access->flags &= ~(SZ_ACCESS_FAKES_LOGIN | SZ_ACCESS_ENDS_FAKE_LOGIN);
        access->flags |= SZ_ACCESS_HAS_SETTINGS;
        access->flags |=
            is_fake_login && !removes
                ? SZ_ACCESS_FAKES_LOGIN | SZ_ACCESS_READS_CERTIFICATE
                : SZ_ACCESS_ENDS_FAKE_LOGIN;
    }
}

static void read_tls_options(sz_reader *reader, sz_section *section,
                             const ap_directive_t *directive)
{
    for (const char *args = directive->args; *args;) {
        read_tls_option(&section->access,
                        ap_getword_conf(reader->scratch_pool, &args));
    }
}

/* Inside a section these ask for a new handshake, which a call cannot have. */
static void read_handshake(sz_reader *reader, sz_section *section,
                           const ap_directive_t *directive)
{
    if (!section->is_root && !sz_starts_with(directive->args, "none")) {
        add_doubt(reader, &section->access, directive, SZ_ACCESS_MAY_REFUSE);
    }
}

static void read_handler_guard(sz_reader *reader, sz_section *section,
                               const ap_directive_t *directive)
{
    const sz_guard *guard = directive->data;
    sz_require_line *leaf = apr_palloc(reader->pool, sizeof(*leaf));
    sz_require_tree *rule = sz_require_tree_of(leaf, reader->pool);
    const char *line = sz_directive_line(directive, reader->pool);
    const char *cause = "it does not say what an anonymous caller gets";

    *leaf = (sz_require_line){.kind = SZ_REQUIRE_DECLARED,
                              .line = line,
                              .guard = guard,
                              .fix = "add anonymous=yes or anonymous=no"};
    if (guard->kind == SZ_GUARD_UNDECLARED) {
        leaf->kind = SZ_REQUIRE_UNCHECKED;
        cause = "the handler has checks of its own";
        leaf->fix = "declare them with anonymous= and policies=, if they "
                    "need no resource";
    }
    leaf->doubt = apr_pstrcat(reader->pool, line, ": ", cause, NULL);
    rule->methods = guard->methods;
    sz_section_use_guard(reader, section, guard);
    sz_list_add(&section->access.handler_guards, rule, reader->pool);
    section->access.matters = true;
}

typedef struct {
    const char *name;
    unsigned flags;
    sz_setting setting;
    line_reader *read;
} known_line;

#define DOUBT_FLAGS                                                            \
    (SZ_ACCESS_MAY_REFUSE | SZ_ACCESS_OVERRULES | SZ_ACCESS_HIDES_USER)

static const known_line known_lines[] = {
    {"Require", SZ_ACCESS_HAS_AUTHZ, NO_SETTING, NULL},
    {"AuthMerging", SZ_ACCESS_HAS_AUTHZ, NO_SETTING, read_merging},
    {"AuthzSendForbiddenOnFailure", SZ_ACCESS_HAS_AUTHZ, NO_SETTING, NULL},
    {"<Limit", SZ_ACCESS_DEPENDS_ON_METHOD, NO_SETTING, NULL},
    {"<LimitExcept", SZ_ACCESS_DEPENDS_ON_METHOD, NO_SETTING, NULL},
    {"Order", SZ_ACCESS_HAS_COMPAT, NO_SETTING, read_compat},
    {"Allow", SZ_ACCESS_HAS_COMPAT, NO_SETTING, read_compat},
    {"Deny", SZ_ACCESS_HAS_COMPAT, NO_SETTING, read_compat},
    {"Satisfy", SZ_ACCESS_HAS_COMPAT, NO_SETTING, read_compat},
    {"AllowMethods", SZ_ACCESS_HAS_ALLOW_METHODS | SZ_ACCESS_DEPENDS_ON_METHOD,
     NO_SETTING, read_methods},
    {"SezzleeHandlerGuard", 0, NO_SETTING, read_handler_guard},

    {"AuthType", 0, SZ_SETTING_TYPE, read_auth_type},
    {"AuthName", SZ_ACCESS_HAS_REALM | SZ_ACCESS_HAS_SETTINGS, NO_SETTING,
     read_realm},
    {"AuthBasicProvider", 0, SZ_SETTING_PROVIDERS, read_providers},
    {"AuthBasicFake", 0, NO_SETTING, NULL},
    {"AuthUserFile", 0, SZ_SETTING_USER_FILE, read_user_file},
    {"AuthGroupFile", 0, SZ_SETTING_GROUP_FILE, read_group_file},
    {"OAuth2TokenVerify", 0, SZ_SETTING_VERIFIERS, read_verifier},
    {"OAuth2AcceptTokenIn", SZ_ACCESS_READS_WHOLE_CALLER,
     SZ_SETTING_OTHER_AUTHN, read_token_place},
    {"OIDCOAuthAcceptTokenAs", SZ_ACCESS_READS_WHOLE_CALLER,
     SZ_SETTING_OTHER_AUTHN, NULL},
    {"AuthBasicUseDigestAlgorithm", SZ_ACCESS_HIDES_USER, NO_SETTING, NULL},
    {"AuthnzFcgiCheckAuthnProvider", SZ_ACCESS_HIDES_USER, NO_SETTING, NULL},

    {"SSLEngine", 0, NO_SETTING, read_tls_engine},
    {"SSLRequireSSL", SZ_ACCESS_NEEDS_TLS, NO_SETTING, NULL},
    {"SSLRequire", SZ_ACCESS_MAY_REFUSE, NO_SETTING, NULL},
    {"SSLUserName", SZ_ACCESS_READS_CERTIFICATE, NO_SETTING, read_tls_user},
    {"SSLOptions", 0, NO_SETTING, read_tls_options},
    {"SSLVerifyClient", 0, NO_SETTING, read_handshake},
    {"SSLCipherSuite", 0, NO_SETTING, read_handshake},

    {"LuaHookAccessChecker", SZ_ACCESS_MAY_REFUSE, NO_SETTING, NULL},
    {"LuaHookCheckUserID", SZ_ACCESS_HIDES_USER, NO_SETTING, NULL},
    {"LuaHookAuthChecker", SZ_ACCESS_OVERRULES, NO_SETTING, NULL},
    {"LuaQuickHandler", SZ_ACCESS_OVERRULES, NO_SETTING, NULL},
    {"PerlAccessHandler", SZ_ACCESS_MAY_REFUSE, NO_SETTING, NULL},
    {"PerlAuthenHandler", SZ_ACCESS_HIDES_USER, NO_SETTING, NULL},
    {"PerlAuthzHandler", SZ_ACCESS_OVERRULES, NO_SETTING, NULL},
    {"WSGIAccessScript", SZ_ACCESS_MAY_REFUSE, NO_SETTING, NULL},
};

static void add_setting(sz_access *access, const ap_directive_t *directive,
                        sz_setting setting, apr_pool_t *pool)
{
    char *name = apr_pstrdup(pool, directive->directive);
    apr_uint64_t digest;
    const char *args = directive->args;

    /* Word by word, so that quotes and spaces make no difference. */
    ap_str_tolower(name);
    digest = sz_digest_text(access->settings[setting], name);
    while (*args) {
        char *word = ap_getword_conf(pool, &args);

        if (setting == SZ_SETTING_TYPE) {
            ap_str_tolower(word);
        }
        digest = sz_digest_text(digest, word);
    }
    access->settings[setting] = digest;
    access->flags |= SZ_ACCESS_HAS_SETTINGS;
    access->matters = true;
}

static void read_known(sz_reader *reader, sz_section *section,
                       const ap_directive_t *directive, const known_line *known)
{
    sz_access *access = &section->access;

    access->flags |= known->flags;
    access->matters |= (known->flags & ~SZ_ACCESS_DEPENDS_ON_METHOD) != 0;
    if (known->flags & DOUBT_FLAGS) {
        add_doubt(reader, access, directive, 0);
    }
    if (known->setting != NO_SETTING) {
        add_setting(access, directive, known->setting, reader->scratch_pool);
    }
    if (known->read) {
        known->read(reader, section, directive);
    }
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !sz_starts_with(name, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

/* mod_authnz_ldap does not merge: any of its lines resets all the others. Only
 * some bear on the bind, and one wrong password should cost one. */
static void read_ldap(sz_reader *reader, sz_access *access,
                      const ap_directive_t *directive)
{
    static const char *const for_groups[] = {
        "AuthLDAPGroup",   "AuthLDAPSubGroup",        "AuthLDAPMaxSubGroup",
        "AuthLDAPCompare", "AuthLDAPAuthorizePrefix", NULL};

    /* These make a later check use what only the bind has found out. */
    if (ap_strcasestr(directive->directive, "AsUser")
        || sz_directive_starts(directive, "AuthLDAPRemoteUser")) {
        access->flags |= SZ_ACCESS_NEEDS_OWN_LOGIN;
    }
    access->settings[SZ_SETTING_LDAP] |= 1;
    access->settings[SZ_SETTING_LDAP_GROUPS] |= 1;
    add_setting(access, directive,
                starts_with_any(directive->directive, for_groups)
                    ? SZ_SETTING_LDAP_GROUPS
                    : SZ_SETTING_LDAP,
                reader->scratch_pool);
}

static bool authenticates(const char *owner)
{
    return sz_starts_with(owner, "mod_auth")
           || sz_starts_with(owner, "mod_session")
           || sz_hook_of(ap_hook_get_check_user_id(), owner);
}

static bool checks_access(const char *owner)
{
    return sz_hook_of(ap_hook_get_access_checker(), owner)
           || sz_hook_of(ap_hook_get_access_checker_ex(), owner)
           || sz_hook_of(ap_hook_get_auth_checker(), owner);
}

/* Any other line is judged by its module. */
static void read_other(sz_reader *reader, sz_section *section,
                       const ap_directive_t *directive)
{
    /* None of their other lines decides who gets in. Firewalls and rate limits
     * judge a request, and not its caller. */
    static const char *const unrelated[] = {"core.c",
                                            "http_core.c",
                                            "mod_sezzlee",
                                            "mod_authz_core",
                                            "mod_proxy",
                                            "mod_headers",
                                            "mod_mime",
                                            "mod_env",
                                            "mod_dir.",
                                            "mod_alias",
                                            "mod_rewrite",
                                            "mod_ssl",
                                            "mod_log_",
                                            "mod_expires",
                                            "mod_deflate",
                                            "mod_filter",
                                            "mod_cache",
                                            "mod_php",
                                            "mod_security",
                                            "mod_autoindex",
                                            "mod_negotiation",
                                            "mod_evasive",
                                            NULL};
    /* They hook into every phase, but act only for the lines named above. */
    static const char *const scripting[] = {"mod_perl", "mod_lua", "mod_wsgi",
                                            "mod_authz_", NULL};
    const char *owner = sz_reader_owner(reader, directive);
    sz_access *access = &section->access;
    bool is_script = starts_with_any(owner, scripting);
    bool is_login = !is_script && authenticates(owner);

    if (starts_with_any(owner, unrelated)) {
        return;
    }
    if (!is_script && !is_login && checks_access(owner)) {
        add_doubt(reader, access, directive, SZ_ACCESS_MAY_REFUSE);
    }
    /* Outside any section, a setting is the same for every route. */
    if (section->is_root) {
        return;
    }
    if (sz_starts_with(owner, "mod_authnz_ldap")) {
        read_ldap(reader, access, directive);
    }
    else {
        add_setting(access, directive,
                    is_login ? SZ_SETTING_OTHER_AUTHN : SZ_SETTING_OTHER,
                    reader->scratch_pool);
    }
}

/* Each container around the line adds a mark, so that their ends count. */
static void add_to_text(sz_access *access, const ap_directive_t *directive)
{
    for (const ap_directive_t *at = directive->parent;
         at && sz_directive_is_group(at); at = at->parent) {
        access->text = sz_digest_text(access->text, "<");
    }
    access->text = sz_digest_text(access->text, directive->directive);
    access->text = sz_digest_text(access->text, directive->args);
}

void sz_access_read(sz_reader *reader, sz_section *section,
                    const ap_directive_t *directive)
{
    add_to_text(&section->access, directive);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(known_lines); i++) {
        if (sz_directive_is(directive, known_lines[i].name)) {
            read_known(reader, section, directive, &known_lines[i]);
            return;
        }
    }
    read_other(reader, section, directive);
}
