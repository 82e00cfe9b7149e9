#include "authz/world.h"

#include <stddef.h>

#include "authz/viewer.h"

#define MAX_WORLDS 256

static const sz_trail *extend(const sz_trail *trail, const sz_section *section,
                              apr_pool_t *pool)
{
    sz_trail *longer = apr_palloc(pool, sizeof(*longer));

    *longer = (sz_trail){section, trail};
    return longer;
}

static const sz_rule *join(const sz_rule *first, const sz_rule *second,
                           sz_merging merging, apr_pool_t *pool)
{
    sz_rule *rules = apr_palloc(pool, 3 * sizeof(*rules));

    rules[0] = (sz_rule){.first = &rules[1],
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

static void end_group(sz_world *world, apr_pool_t *pool)
{
    world->authz = merge_authz(world->authz, world->group, pool);
    world->group = (sz_authz){0};
}

/* The settings are secret digests, so mixing them need not be strong. */
static apr_uint64_t mix(apr_uint64_t before, apr_uint64_t digest)
{
    apr_uint64_t mixed = (before ^ digest) * SZ_GOLDEN_RATIO;

    return mixed ^ (mixed >> 32);
}

void sz_world_add_settings(sz_world *world, const sz_section *section,
                           apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (!(access->flags & SZ_HAS_SETTINGS)) {
        return;
    }
    for (int i = 0; i < SZ_SETTING_COUNT; i++) {
        apr_uint64_t digest = access->settings[i];
        apr_uint64_t *last = &world->last_added[i == SZ_SETTING_OTHER];

        if (i != SZ_SETTING_OTHER && i != SZ_SETTING_OTHER_AUTHN) {
            world->settings[i] = digest ? digest : world->settings[i];
        }
        else if (digest && digest != *last) {
            world->settings[i] = mix(world->settings[i], digest);
            *last = digest;
        }
    }
    if (access->auth_type != SZ_AUTH_UNSET) {
        world->auth_type = access->auth_type;
        world->auth_type_text = access->auth_type_text;
    }
    if (access->flags & SZ_ENDS_FAKE_LOGIN) {
        world->flags &= ~SZ_FAKES_LOGIN;
    }
    world->flags |= access->flags & (SZ_NEEDS_OWN_LOGIN | SZ_FAKES_LOGIN);
    world->realm = access->realm ? access->realm : world->realm;
    if (access->group_file) {
        world->group_file = access->group_file;
    }
    world->configured = extend(world->configured, section, pool);
}

apr_uint64_t sz_world_digest(const sz_world *world, int count)
{
    apr_uint64_t digest =
        world->flags
        & (SZ_HAS_REALM | SZ_HIDES_USER | SZ_NEEDS_OWN_LOGIN | SZ_FAKES_LOGIN);

    /* mod_auth_form keeps a login in the session under its realm. */
    if (world->auth_type == SZ_AUTH_SESSION) {
        digest = mix(digest, world->realm);
    }
    for (int i = 0; i < count; i++) {
        digest = mix(digest, world->settings[i]);
    }
    return digest;
}

static void add_section(sz_world *world, const sz_section *section,
                        apr_pool_t *pool)
{
    const sz_access *access = &section->access;

    if (access->flags & SZ_HAS_AUTHZ) {
        world->group = merge_authz(
            world->group, (sz_authz){access->rules, access->merging, 1}, pool);
    }
    /* Neither module merges: the last section stands alone. */
    world->compat = access->flags & SZ_HAS_COMPAT ? section : world->compat;
    world->methods =
        access->flags & SZ_HAS_ALLOW_METHODS ? section : world->methods;
    if (access->handler_guards) {
        world->guarded = extend(world->guarded, section, pool);
    }
    if (section->ifs) {
        world->pending = extend(world->pending, section, pool);
    }
    world->tls_user = access->tls_user ? access->tls_user : world->tls_user;
    world->doubt = access->doubt ? access->doubt : world->doubt;
    world->flags |= access->flags & SZ_STICKY_FLAGS;
    sz_world_add_settings(world, section, pool);
}

typedef struct {
    sz_viewer *viewer;
    const sz_hop *hop;
    apr_pool_t *pool;
    sz_worlds *worlds;
    int overflowed;
} finding;

/* Adds a copy of a world, and returns its index; else -1. */
static int split(finding *in, int index, const sz_section *cause)
{
    sz_worlds *worlds = in->worlds;

    if (worlds->count == MAX_WORLDS) {
        in->overflowed = 1;
        return -1;
    }
    if (worlds->count == worlds->capacity) {
        sz_world *items = apr_palloc(
            in->pool, (apr_size_t)(worlds->capacity *= 4) * sizeof(sz_world));

        worlds->items = memcpy(items, worlds->items,
                               (apr_size_t)worlds->count * sizeof(sz_world));
    }
    worlds->cause = cause;
    worlds->items[worlds->count] = worlds->items[index];
    return worlds->count++;
}

/* Drop the last world if another is the same. */
static void drop_repeat(sz_worlds *worlds)
{
    const sz_world *last = &worlds->items[worlds->count - 1];

    for (const sz_world *other = worlds->items; other < last; other++) {
        if (memcmp(other, last, offsetof(sz_world, configured)) == 0) {
            worlds->count--;
            return;
        }
    }
}

static void take_step(finding *in, const sz_step *step)
{
    sz_worlds *worlds = in->worlds;
    int count = worlds->count;

    for (int i = 0; i < count && (step->flags & SZ_STEP_STARTS_GROUP); i++) {
        end_group(&worlds->items[i], in->pool);
    }
    for (int i = 0; i < count; i++) {
        int index =
            step->flags & SZ_STEP_MAYBE ? split(in, i, step->section) : i;

        if (index >= 0) {
            add_section(&worlds->items[index], step->section, in->pool);
        }
        if (index >= count) {
            drop_repeat(worlds);
        }
    }
}

/* A world's way through one level of <If>s. */
typedef struct {
    int index;
    int has_taken_branch; /* of the current <If>, <ElseIf>, <Else> chain */
} if_cursor;

static void try_branch(finding *in, apr_array_header_t *cursors,
                       const sz_section *branch)
{
    sz_match match = branch->condition ? sz_viewer_test(in->viewer, in->hop,
                                                        branch->condition)
                                       : SZ_ALWAYS;

    for (int i = cursors->nelts - 1; i >= 0; i--) {
        if_cursor *cursor = &APR_ARRAY_IDX(cursors, i, if_cursor);
        int index = cursor->index;

        cursor->has_taken_branch &= branch->is_else;
        if (cursor->has_taken_branch || match == SZ_NEVER) {
            continue;
        }
        if (match == SZ_ALWAYS) {
            cursor->has_taken_branch = 1;
        }
        else if ((index = split(in, index, branch)) >= 0) {
            APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){index, 1};
        }
        if (index >= 0) {
            sz_world *world = &in->worlds->items[index];

            add_section(world, branch, in->pool);
            world->branches = mix(world->branches, (apr_uintptr_t)branch);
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

/* Each level of <If>s is a group, and may bring in a further level. The worlds
 * that it splits off are finished in their turn. */
static void finish(finding *in, int index)
{
    for (;;) {
        sz_world *world = &in->worlds->items[index];
        const sz_trail *pending = world->pending;

        end_group(world, in->pool);
        if (!pending) {
            return;
        }

        apr_array_header_t *cursors =
            apr_array_make(in->pool, 2, sizeof(if_cursor));

        world->pending = NULL;
        APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){index, 0};
        try_ifs(in, cursors, pending);
    }
}

void sz_worlds_find(sz_worlds *worlds, sz_viewer *viewer, const sz_hop *hop)
{
    finding in = {viewer, hop, viewer->pool, worlds, 0};

    *worlds = (sz_worlds){.items = &worlds->first, .count = 1, .capacity = 1};
    for (int i = 0; i < hop->step_count; i++) {
        take_step(&in, &hop->steps[i]);
    }
    for (int i = 0; i < worlds->count && !in.overflowed; i++) {
        finish(&in, i);
    }
    if (in.overflowed) {
        worlds->count = 0;
    }
}
