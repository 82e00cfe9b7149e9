#include "httpd/login_settings.h"

#include "ap_provider.h"
#include "http_request.h"
#include "mod_auth.h"

#include "httpd/config.h"
#include "httpd/directive.h"
#include "httpd/hook.h"

/* The last of the sections that have such settings, in the order of merging. */
struct sz_login_settings {
    const sz_login_settings *before;
    const char *text; /* its lines, sorted by name */
    bool names_ldap;  /* here or before */
    bool may_vary;    /* likewise: a program decides, and it sees the URL */
};

/* An AuthLDAPURL often serves only Require lines. */
static bool is_for_authorization(const module *owner)
{
    return sz_starts_with(owner->name, "mod_authz_")
           || strcmp(owner->name, "mod_authnz_ldap.c") == 0;
}

static bool bears_on_login(const module *owner, const char *name)
{
    /* mod_ssl only writes the credential, which is compared itself. */
    if (owner == &sezzlee_module || is_for_authorization(owner)
        || strcmp(owner->name, "mod_ssl.c") == 0) {
        return false;
    }
    return ap_strcasestr(name, "Auth") || strstr(owner->name, "auth")
           || sz_starts_with(owner->name, "mod_session")
           || sz_hook_of(ap_hook_get_check_user_id(), owner->name);
}

bool sz_module_bears_on_login(const module *owner)
{
    for (const command_rec *row = owner->cmds; row && row->name; row++) {
        if (bears_on_login(owner, row->name)) {
            return true;
        }
    }
    return false;
}

/* A FastCGI authorizer of type "authnz" does both in the password check. */
static bool names_an_authorizer(const char *providers, apr_pool_t *pool)
{
    while (*providers) {
        if (ap_lookup_provider(AUTHZ_PROVIDER_GROUP,
                               ap_getword_conf(pool, &providers),
                               AUTHZ_PROVIDER_VERSION)) {
            return true;
        }
    }
    return false;
}

/* Of an inline hook, mod_lua leaves a line that does not tell its phase. */
static bool runs_a_program(const ap_directive_t *line, apr_pool_t *pool)
{
    return sz_directive_is(line, "AuthnzFcgiCheckAuthnProvider")
           || sz_directive_is(line, "LuaHookCheckUserID")
           || sz_directive_is(line, "Lua_____ByteCodeHack")
           || sz_directive_is(line, "PerlAuthenHandler")
           || (sz_directive_is(line, "AuthBasicProvider")
               && names_an_authorizer(line->args, pool));
}

/* Lines of one name keep their order, which may matter. */
static void insert_by_name(apr_array_header_t *lines,
                           const ap_directive_t *line)
{
    int at = lines->nelts;

    apr_array_push(lines);

    const ap_directive_t **items = (const ap_directive_t **)lines->elts;

    while (at > 0
           && ap_cstr_casecmp(items[at - 1]->directive, line->directive) > 0) {
        items[at] = items[at - 1];
        at--;
    }
    items[at] = line;
}

static void gather(sz_login_settings *settings, apr_array_header_t *lines,
                   const ap_directive_t *first)
{
    for (const ap_directive_t *line = first; line; line = line->next) {
        module *owner = ap_top_module;

        if (sz_directive_is_group(line)) {
            gather(settings, lines, line->first_child);
        }
        else if (ap_find_command_in_modules(line->directive, &owner)
                 && bears_on_login(owner, line->directive)) {
            insert_by_name(lines, line);
        }
        settings->names_ldap |= sz_directive_is(line, "AuthLDAPURL");
        settings->may_vary |= runs_a_program(line, lines->pool);
    }
}

/* Quotes, spacing and the letter case of a name make no difference. */
static const char *spell(const apr_array_header_t *lines, apr_pool_t *pool)
{
    sz_buf *text = sz_buf_make(pool, 0);

    for (int i = 0; i < lines->nelts; i++) {
        const ap_directive_t *line = APR_ARRAY_IDX(lines, i, ap_directive_t *);
        char *name = apr_pstrdup(pool, line->directive);

        ap_str_tolower(name);
        sz_buf_puts(text, name);
        for (const char *rest = line->args; rest && *rest;) {
            sz_buf_putc(text, '\n');
            sz_buf_putc(text, ' ');
            sz_buf_puts(text, ap_getword_conf(pool, &rest));
        }
        sz_buf_putc(text, '\n');
    }
    return sz_buf_cstr(text);
}

const sz_login_settings *sz_login_settings_read(const ap_directive_t *first,
                                                apr_pool_t *pool)
{
    sz_login_settings settings = {0};
    apr_array_header_t *lines = apr_array_make(pool, 0, sizeof(first));

    gather(&settings, lines, first);
    if (!lines->nelts && !settings.names_ldap) {
        return NULL;
    }
    settings.text = spell(lines, pool);
    return apr_pmemdup(pool, &settings, sizeof(settings));
}

const sz_login_settings *sz_login_settings_merge(const sz_login_settings *base,
                                                 const sz_login_settings *add,
                                                 apr_pool_t *pool)
{
    if (!base || !add) {
        return base ? base : add;
    }

    sz_login_settings *merged = apr_pmemdup(pool, add, sizeof(*add));

    merged->before = sz_login_settings_merge(base, add->before, pool);
    merged->names_ldap |= base->names_ldap;
    merged->may_vary |= base->may_vary;
    return merged;
}

bool sz_login_settings_vary_everywhere(const ap_directive_t *first,
                                       apr_pool_t *pool)
{
    for (const ap_directive_t *line = first; line; line = line->next) {
        if (runs_a_program(line, pool)
            || (sz_directive_is(line, "<VirtualHost")
                && sz_login_settings_vary_everywhere(line->first_child,
                                                     pool))) {
            return true;
        }
    }
    return false;
}

/* Past the sections that say nothing, or `text` once more. */
static const sz_login_settings *skip(const sz_login_settings *settings,
                                     const char *text)
{
    while (settings && (!*settings->text || !strcmp(settings->text, text))) {
        settings = settings->before;
    }
    return settings;
}

bool sz_login_settings_match(const sz_login_settings *one,
                             const sz_login_settings *other)
{
    if (!one || !other || one->may_vary || other->may_vary) {
        return false;
    }
    one = skip(one, "");
    other = skip(other, "");
    while (one && other && !strcmp(one->text, other->text)) {
        const char *text = one->text;

        one = skip(one, text);
        other = skip(other, text);
    }
    return !one && !other;
}

bool sz_login_settings_name_ldap(const sz_login_settings *settings)
{
    return settings && settings->names_ldap;
}
