#include "visibility/decide/merged_config.h"

#define LOGIN_FLAGS                                                            \
    (SZ_ACCESS_HAS_REALM | SZ_ACCESS_HIDES_USER | SZ_ACCESS_NEEDS_OWN_LOGIN    \
     | SZ_ACCESS_FAKES_LOGIN)

static apr_uint64_t digest_of(const sz_trail *trail)
{
    return trail ? trail->digest : 0;
}

static const sz_trail *extend(const sz_trail *trail, const sz_section *section,
                              apr_pool_t *pool)
{
    sz_trail *longer = apr_palloc(pool, sizeof(*longer));

    *longer =
        (sz_trail){section, trail, sz_mix_address(digest_of(trail), section)};
    return longer;
}

static const sz_require_tree *join(const sz_require_tree *first,
                                   const sz_require_tree *second,
                                   sz_merging merging, apr_pool_t *pool)
{
    sz_require_tree *rules = apr_palloc(pool, 3 * sizeof(*rules));

    rules[0] = (sz_require_tree){.first = &rules[1],
                                 .methods = first->methods | second->methods,
                                 .needs_all = merging == SZ_MERGING_AND};
    rules[1] = *first;
    rules[1].next = &rules[2];
    rules[2] = *second;
    return rules;
}

static bool joins(sz_merging merging)
{
    return merging == SZ_MERGING_AND || merging == SZ_MERGING_OR;
}

/* As merge_authz_core_dir_config(). */
static sz_authz merge_authz(sz_authz base, sz_authz add, apr_pool_t *pool)
{
    if (!add.exists
        || (add.merging == SZ_MERGING_UNSET && !add.rules && base.rules)) {
        return base;
    }
    if (joins(add.merging) && base.rules) {
        add.rules = add.rules ? join(base.rules, add.rules, add.merging, pool)
                              : base.rules;
        add.digest = sz_mix(sz_mix(base.digest, add.merging), add.digest);
    }
    return add;
}

void sz_merged_config_end_group(sz_merged_config *merged, apr_pool_t *pool)
{
    merged->authz = merge_authz(merged->authz, merged->group, pool);
    merged->group = (sz_authz){0};
}

static bool adds_up(sz_setting setting)
{
    return setting == SZ_SETTING_OTHER || setting == SZ_SETTING_OTHER_AUTHN;
}

static void add_setting(sz_merged_config *merged, sz_setting setting,
                        apr_uint64_t digest)
{
    if (!adds_up(setting)) {
        merged->settings[setting] = digest;
        return;
    }

    apr_uint64_t *last = &merged->last_added[setting == SZ_SETTING_OTHER];

    /* The same lines once more change nothing. */
    if (digest != *last) {
        merged->settings[setting] = sz_mix(merged->settings[setting], digest);
        *last = digest;
    }
}

static void replace(const char **text, const char *unless_null)
{
    if (unless_null) {
        *text = unless_null;
    }
}

void sz_merged_config_add_settings(sz_merged_config *merged,
                                   const sz_section *section, apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (!(access->flags & SZ_ACCESS_HAS_SETTINGS)) {
        return;
    }
    for (sz_setting setting = 0; setting < SZ_SETTING_COUNT; setting++) {
        if (access->settings[setting]) {
            add_setting(merged, setting, access->settings[setting]);
        }
    }
    if (access->auth_type) {
        merged->auth_type = access->auth_type;
        merged->auth = access->auth;
    }
    if (access->realm) {
        merged->realm = access->realm;
    }
    if (access->flags & SZ_ACCESS_ENDS_FAKE_LOGIN) {
        merged->flags &= ~SZ_ACCESS_FAKES_LOGIN;
    }
    merged->flags |=
        access->flags & (SZ_ACCESS_NEEDS_OWN_LOGIN | SZ_ACCESS_FAKES_LOGIN);
    replace(&merged->providers, access->providers);
    replace(&merged->user_file, access->user_file);
    replace(&merged->group_file, access->group_file);
    merged->configured = extend(merged->configured, section, pool);
}

/* As ap_merge_per_dir_configs(), for the modules that check access. */
void sz_merged_config_add(sz_merged_config *merged, const sz_section *section,
                          apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (access->flags & SZ_ACCESS_HAS_AUTHZ) {
        sz_authz own = {access->rules, sz_mix_address(0, access->rules),
                        access->merging, true};

        merged->group = merge_authz(merged->group, own, pool);
    }
    /* Neither module merges: the last section stands alone. */
    if (access->flags & SZ_ACCESS_HAS_COMPAT) {
        merged->compat = section;
    }
    if (access->flags & SZ_ACCESS_HAS_ALLOW_METHODS) {
        merged->methods = section;
    }
    if (access->handler_guards) {
        merged->guarded = extend(merged->guarded, section, pool);
    }
    if (section->ifs) {
        merged->pending = extend(merged->pending, section, pool);
    }
    replace(&merged->tls_user, access->tls_user);
    replace(&merged->doubt, access->doubt);
    merged->flags |= access->flags & SZ_ACCESS_STICKY_FLAGS;
    sz_merged_config_add_settings(merged, section, pool);
}

static apr_uint64_t digest_settings(const sz_merged_config *merged, int count)
{
    apr_uint64_t digest = merged->flags & LOGIN_FLAGS;

    /* mod_auth_form and mod_auth_digest tie a login to its realm. */
    if (merged->auth && !merged->auth->is_repeatable) {
        digest = sz_mix(digest, merged->realm);
    }
    for (int i = 0; i < count; i++) {
        digest = sz_mix(digest, merged->settings[i]);
    }
    return digest;
}

apr_uint64_t sz_merged_config_login_digest(const sz_merged_config *merged)
{
    return digest_settings(merged, SZ_AUTHN_SETTING_COUNT);
}

apr_uint64_t sz_merged_config_settings_digest(const sz_merged_config *merged)
{
    return digest_settings(merged, SZ_SETTING_COUNT);
}

static apr_uint64_t mix_authz(apr_uint64_t digest, const sz_authz *authz)
{
    return sz_mix(sz_mix(digest, authz->digest), authz->merging);
}

apr_uint64_t sz_merged_config_digest(const sz_merged_config *merged)
{
    apr_uint64_t digest = sz_merged_config_settings_digest(merged);

    digest = mix_authz(digest, &merged->authz);
    digest = mix_authz(digest, &merged->group);
    digest = sz_mix_address(digest, merged->compat);
    digest = sz_mix_address(digest, merged->methods);
    digest = sz_mix(digest, digest_of(merged->guarded));
    digest = sz_mix(digest, digest_of(merged->pending));
    digest = sz_mix_address(digest, merged->tls_user);
    digest = sz_mix_address(digest, merged->doubt);
    digest = sz_mix_address(digest, merged->auth_type);
    digest = sz_mix(digest, merged->flags);
    return sz_mix(digest, merged->realm);
}

bool sz_section_replaces(const sz_section *later, const sz_section *earlier)
{
    const sz_access *new = &later->access;
    const sz_access *old = &earlier->access;
    bool keeps_rules = (old->flags & SZ_ACCESS_HAS_AUTHZ)
                       && (!new->rules || joins(new->merging));

    if (keeps_rules || earlier->ifs || old->handler_guards || old->tls_user
        || old->doubt || (old->flags & ~new->flags & ~SZ_ACCESS_NEEDS)) {
        return false;
    }
    for (sz_setting setting = 0; setting < SZ_SETTING_COUNT; setting++) {
        if (old->settings[setting]
            && (adds_up(setting) || !new->settings[setting])) {
            return false;
        }
    }
    return true;
}
