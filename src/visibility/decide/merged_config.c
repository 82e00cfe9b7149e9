#include "visibility/decide/merged_config.h"

#include <stddef.h>

#include "visibility/decide/stand_in.h"

#define MAX_CONFIGS 256

static const sz_trail *extend(const sz_trail *trail, const sz_section *section,
                              apr_pool_t *pool)
{
    sz_trail *longer = apr_palloc(pool, sizeof(*longer));

    *longer = (sz_trail){section, trail};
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

static sz_authz merge_authz(sz_authz base, sz_authz add, apr_pool_t *pool)
{
    if (!add.exists
        || (add.merging == SZ_MERGING_UNSET && !add.rules && base.rules)) {
        return base;
    }
    if (add.merging >= SZ_MERGING_AND && base.rules) {
        add.rules = add.rules ? join(base.rules, add.rules, add.merging, pool)
                              : base.rules;
    }
    return add;
}

static void end_group(sz_merged_config *merged, apr_pool_t *pool)
{
    merged->authz = merge_authz(merged->authz, merged->group, pool);
    merged->group = (sz_authz){0};
}

/* The settings are secret digests, so mixing them need not be strong. */
static apr_uint64_t mix(apr_uint64_t before, apr_uint64_t digest)
{
    apr_uint64_t mixed = (before ^ digest) * SZ_GOLDEN_RATIO;

    return mixed ^ (mixed >> 32);
}

void sz_merged_config_add_settings(sz_merged_config *merged,
                                   const sz_section *section, apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (!(access->flags & SZ_ACCESS_HAS_SETTINGS)) {
        return;
    }
    for (int i = 0; i < SZ_SETTING_COUNT; i++) {
        apr_uint64_t digest = access->settings[i];
        apr_uint64_t *last = &merged->last_added[i == SZ_SETTING_OTHER];

        if (i != SZ_SETTING_OTHER && i != SZ_SETTING_OTHER_AUTHN) {
            merged->settings[i] = digest ? digest : merged->settings[i];
        }
        else if (digest && digest != *last) {
            merged->settings[i] = mix(merged->settings[i], digest);
            *last = digest;
        }
    }
    if (access->auth_type != SZ_AUTH_UNSET) {
        merged->auth_type = access->auth_type;
        merged->auth_type_text = access->auth_type_text;
    }
    if (access->flags & SZ_ACCESS_ENDS_FAKE_LOGIN) {
        merged->flags &= ~SZ_ACCESS_FAKES_LOGIN;
    }
    merged->flags |=
        access->flags & (SZ_ACCESS_NEEDS_OWN_LOGIN | SZ_ACCESS_FAKES_LOGIN);
    merged->realm = access->realm ? access->realm : merged->realm;
    if (access->group_file) {
        merged->group_file = access->group_file;
    }
    merged->configured = extend(merged->configured, section, pool);
}

apr_uint64_t sz_merged_config_digest(const sz_merged_config *merged, int count)
{
    apr_uint64_t digest =
        merged->flags
        & (SZ_ACCESS_HAS_REALM | SZ_ACCESS_HIDES_USER
           | SZ_ACCESS_NEEDS_OWN_LOGIN | SZ_ACCESS_FAKES_LOGIN);

    /* mod_auth_form keeps a login in the session under its realm. */
    if (merged->auth_type == SZ_AUTH_SESSION) {
        digest = mix(digest, merged->realm);
    }
    for (int i = 0; i < count; i++) {
        digest = mix(digest, merged->settings[i]);
    }
    return digest;
}

static void add_section(sz_merged_config *merged, const sz_section *section,
                        apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (access->flags & SZ_ACCESS_HAS_AUTHZ) {
        merged->group =
            merge_authz(merged->group,
                        (sz_authz){access->rules, access->merging, true}, pool);
    }
    /* Neither module merges: the last section stands alone. */
    merged->compat =
        access->flags & SZ_ACCESS_HAS_COMPAT ? section : merged->compat;
    merged->methods =
        access->flags & SZ_ACCESS_HAS_ALLOW_METHODS ? section : merged->methods;
    if (access->handler_guards) {
        merged->guarded = extend(merged->guarded, section, pool);
    }
    if (section->ifs) {
        merged->pending = extend(merged->pending, section, pool);
    }
    merged->tls_user = access->tls_user ? access->tls_user : merged->tls_user;
    merged->doubt = access->doubt ? access->doubt : merged->doubt;
    merged->flags |= access->flags & SZ_ACCESS_STICKY_FLAGS;
    sz_merged_config_add_settings(merged, section, pool);
}

typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    apr_pool_t *pool;
    sz_merged_configs *configs;
    bool overflowed;
} finding;

/* Adds a copy of a merged configuration, and returns its index; else -1. */
static int split(finding *in, int index, const sz_section *cause)
{
    sz_merged_configs *configs = in->configs;

    if (configs->count == MAX_CONFIGS) {
        in->overflowed = true;
        return -1;
    }
    if (configs->count == configs->capacity) {
        sz_merged_config *items =
            apr_palloc(in->pool, (apr_size_t)(configs->capacity *= 4)
                                     * sizeof(sz_merged_config));

        configs->items =
            memcpy(items, configs->items,
                   (apr_size_t)configs->count * sizeof(sz_merged_config));
    }
    configs->cause = cause;
    configs->items[configs->count] = configs->items[index];
    return configs->count++;
}

/* Drop the last merged configuration if another is the same. */
static void drop_repeat(sz_merged_configs *configs)
{
    const sz_merged_config *last = &configs->items[configs->count - 1];

    for (const sz_merged_config *other = configs->items; other < last;
         other++) {
        if (memcmp(other, last, offsetof(sz_merged_config, configured)) == 0) {
            configs->count--;
            return;
        }
    }
}

static void take_step(finding *in, const sz_step *step)
{
    sz_merged_configs *configs = in->configs;
    int count = configs->count;

    for (int i = 0; i < count && (step->flags & SZ_STEP_STARTS_GROUP); i++) {
        end_group(&configs->items[i], in->pool);
    }
    for (int i = 0; i < count; i++) {
        int index =
            step->flags & SZ_STEP_MAYBE ? split(in, i, step->section) : i;

        if (index >= 0) {
            add_section(&configs->items[index], step->section, in->pool);
        }
        if (index >= count) {
            drop_repeat(configs);
        }
    }
}

/* A merged configuration's way through one level of <If>s. */
typedef struct {
    int index;
    bool has_taken_branch; /* of the current <If>, <ElseIf>, <Else> chain */
} if_cursor;

static void try_branch(finding *in, apr_array_header_t *cursors,
                       const sz_section *branch)
{
    sz_coverage match =
        branch->condition
            ? sz_viewer_test(in->viewer, in->check, branch->condition)
            : SZ_ALWAYS;

    for (int i = cursors->nelts - 1; i >= 0; i--) {
        if_cursor *cursor = &APR_ARRAY_IDX(cursors, i, if_cursor);
        int index = cursor->index;

        cursor->has_taken_branch &= branch->is_else;
        if (cursor->has_taken_branch || match == SZ_NEVER) {
            continue;
        }
        if (match == SZ_ALWAYS) {
            cursor->has_taken_branch = true;
        }
        else if ((index = split(in, index, branch)) >= 0) {
            APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){index, true};
        }
        if (index >= 0) {
            sz_merged_config *merged = &in->configs->items[index];

            add_section(merged, branch, in->pool);
            merged->taken_ifs = mix(merged->taken_ifs, (apr_uintptr_t)branch);
        }
    }
}

static void try_ifs(finding *in, apr_array_header_t *cursors,
                    const sz_trail *trail)
{
    const apr_array_header_t *ifs = trail->section->ifs;

    if (trail->before) {
        try_ifs(in, cursors, trail->before);
    }
    for (int i = 0; i < ifs->nelts; i++) {
        try_branch(in, cursors, APR_ARRAY_IDX(ifs, i, sz_section *));
    }
}

/* Each level of <If>s is a group, and may bring in a further level. The merged
 * configurations that it splits off are finished in their turn. */
static void finish(finding *in, int index)
{
    for (;;) {
        sz_merged_config *merged = &in->configs->items[index];
        const sz_trail *pending = merged->pending;

        end_group(merged, in->pool);
        if (!pending) {
            return;
        }

        apr_array_header_t *cursors =
            apr_array_make(in->pool, 2, sizeof(if_cursor));

        merged->pending = NULL;
        APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){index, false};
        try_ifs(in, cursors, pending);
    }
}

void sz_merged_configs_find(sz_merged_configs *configs, sz_viewer *viewer,
                            const sz_access_check *check)
{
    finding in = {viewer, check, viewer->pool, configs, false};

    *configs = (sz_merged_configs){
        .items = &configs->first, .count = 1, .capacity = 1};
    for (int i = 0; i < check->step_count; i++) {
        take_step(&in, &check->steps[i]);
    }
    for (int i = 0; i < configs->count && !in.overflowed; i++) {
        finish(&in, i);
    }
    if (in.overflowed) {
        configs->count = 0;
    }
}
