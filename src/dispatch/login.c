#include "dispatch/login.h"

#include "http_core.h"
#include "http_request.h"

#include "base/list.h"
#include "dispatch/transfer.h"
#include "httpd/arrival.h"
#include "httpd/auth_type.h"
#include "httpd/dir_config.h"
#include "httpd/htaccess_lines.h"

/* Immutable once `user` is set, which is before any call is sent. */
struct sz_login {
    const char *credential;
    int variables_before; /* in the request, as authentication began */

    const sz_login_settings *settings;
    const char *realm; /* these two may come from expressions */
    const char *named_type;
    const char *user;
    const char *auth_type;
    apr_table_t *variables; /* that it set: AUTHENTICATE_*, GSS_NAME, ... */
};

static bool are_all_read; /* the settings of every section */

static const sz_login_settings *settings_of(const request_rec *r)
{
    const sz_dir_config *config =
        ap_get_module_config(r->per_dir_config, &sezzlee_module);

    return config->login;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *credential_of(const request_rec *r)
{
    return or_empty(apr_table_get(r->headers_in, "Authorization"));
}

static bool has_unread_settings(ap_conf_vector_t *section);

static bool any_has_unread_settings(const apr_array_header_t *sections)
{
    for (int i = 0; i < sz_list_count(sections); i++) {
        if (has_unread_settings(
                APR_ARRAY_IDX(sections, i, ap_conf_vector_t *))) {
            return true;
        }
    }
    return false;
}

static bool nests_unread_settings(ap_conf_vector_t *section)
{
    const core_dir_config *core = ap_get_core_module_config(section);

    return core
           && (any_has_unread_settings(core->sec_file)
               || any_has_unread_settings(core->sec_if));
}

/* Start-up does not see the lines of a section that mod_perl makes, or of a
 * .htaccess file. */
static bool has_unread_settings(ap_conf_vector_t *section)
{
    const sz_dir_config *own = ap_get_module_config(section, &sezzlee_module);
    bool is_read = own && own->section;

    for (const module *at = ap_top_module; at && !is_read; at = at->next) {
        if (ap_get_module_config(section, at) && sz_module_bears_on_login(at)) {
            return true;
        }
    }
    return nests_unread_settings(section);
}

static bool htaccess_matches(request_rec *r, const struct htaccess_result *file,
                             const sz_login_settings *wanted)
{
    ap_directive_t *lines;

    return !nests_unread_settings(file->htaccess)
           && sz_htaccess_read_again(&lines, r, file->dir)
           && sz_login_settings_match(wanted,
                                      sz_login_settings_read(lines, r->pool));
}

/* The place of a .htaccess file among the sections is not known, so each one
 * that has a say must say all the same. */
static bool has_same_settings(request_rec *r, const sz_login_settings *wanted)
{
    bool is_same = sz_login_settings_match(wanted, settings_of(r));

    if (!are_all_read || (settings_of(r) && !is_same)) {
        return false;
    }
    for (const struct htaccess_result *at = r->htaccess; at; at = at->next) {
        if (at->htaccess && has_unread_settings(at->htaccess)) {
            if (!htaccess_matches(r, at, wanted)) {
                return false;
            }
            is_same = true;
        }
    }
    return is_same;
}

static int look_for_unread_settings(apr_pool_t *pconf, apr_pool_t *plog,
                                    apr_pool_t *ptemp, server_rec *server)
{
    (void)pconf;
    (void)plog;
    are_all_read = !sz_login_settings_vary_everywhere(ap_conftree, ptemp);
    if (!ap_find_linked_module("mod_perl.c")) {
        return OK;
    }
    for (; server && are_all_read; server = server->next) {
        const core_server_config *core =
            ap_get_core_module_config(server->module_config);

        are_all_read = !any_has_unread_settings(core->sec_url)
                       && !any_has_unread_settings(core->sec_dir)
                       && !nests_unread_settings(server->lookup_defaults);
    }
    return OK;
}

/* Other modules leave state in the request, which their Require lines read:
 * claims, a session, or the entry that mod_authnz_ldap has bound as. */
static bool is_only_a_name(request_rec *r, const sz_login *login)
{
    const sz_auth_traits *type = sz_auth_traits_of(ap_auth_type(r));

    if (!type || type->has_claims || type->has_session) {
        return false;
    }
    return type->accepts_once
           || (type->is_repeatable
               && !sz_login_settings_name_ldap(login->settings)
               && !sz_login_settings_name_ldap(settings_of(r)));
}

static int take_over(request_rec *r, const sz_login *login)
{
    if (!login || !login->user
        || strcmp(login->credential, credential_of(r)) != 0
        || !is_only_a_name(r, login) || !has_same_settings(r, login->settings)
        || strcmp(login->named_type, or_empty(ap_auth_type(r))) != 0
        || strcmp(login->realm, or_empty(ap_auth_name(r))) != 0) {
        return DECLINED;
    }
    r->user = apr_pstrdup(r->pool, login->user);
    r->ap_auth_type = apr_pstrdup(r->pool, login->auth_type);
    if (login->variables) {
        apr_table_overlap(r->subprocess_env,
                          apr_table_clone(r->pool, login->variables),
                          APR_OVERLAP_TABLES_SET);
    }
    return OK;
}

static int meet_authentication(request_rec *r)
{
    const sz_transfer *transfer = sz_transfer_of(r->connection);
    sz_arrival *arrival = sz_arrival_of(r);

    if (transfer) {
        return take_over(r, transfer->login);
    }
    if (arrival && arrival->location) {
        arrival->login = apr_palloc(r->pool, sizeof(sz_login));
        *arrival->login = (sz_login){
            .credential = apr_pstrdup(r->pool, credential_of(r)),
            .variables_before = apr_table_elts(r->subprocess_env)->nelts};
    }
    return DECLINED;
}

/* httpd runs this hook only after authentication has succeeded. */
static int keep_login(request_rec *r)
{
    const sz_arrival *arrival = sz_arrival_of(r);
    sz_login *login = arrival ? arrival->login : NULL;

    if (!login || login->user) {
        return DECLINED;
    }

    const apr_array_header_t *all = apr_table_elts(r->subprocess_env);

    if (all->nelts > login->variables_before) {
        login->variables = apr_table_make(r->pool, 4);
    }
    for (int i = login->variables_before; i < all->nelts; i++) {
        const apr_table_entry_t *entry =
            &APR_ARRAY_IDX(all, i, apr_table_entry_t);

        apr_table_add(login->variables, entry->key, entry->val);
    }
    login->settings = settings_of(r);
    login->realm = or_empty(ap_auth_name(r));
    login->named_type = or_empty(ap_auth_type(r));
    login->auth_type = r->ap_auth_type;
    login->user = apr_pstrdup(r->pool, r->user);
    return DECLINED;
}

void sz_login_register_hooks(void)
{
    ap_hook_post_config(look_for_unread_settings, NULL, NULL, APR_HOOK_LAST);
    /* After mod_ssl, whose FakeBasicAuth writes the credential. */
    ap_hook_check_authn(meet_authentication, NULL, NULL, APR_HOOK_FIRST + 1,
                        AP_AUTH_INTERNAL_PER_CONF);
    ap_hook_check_authz(keep_login, NULL, NULL, APR_HOOK_REALLY_FIRST,
                        AP_AUTH_INTERNAL_PER_CONF);
}
