#include "visibility/decide/route_config.h"

#include "http_protocol.h"
#include "http_request.h"

#include "httpd/hook.h"
#include "visibility/decide/stand_in.h"

typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    apr_array_header_t *configs; /* of sz_merged_config */
    const sz_section *partial;
    bool has_overflowed;
} if_walk;

/* One configuration's way through one level of <If>s. */
typedef struct {
    int index;
    bool has_taken_branch; /* of the current <If>, <ElseIf>, <Else> chain */
} if_cursor;

static sz_merged_config *config_at(const if_walk *walk, int index)
{
    return &APR_ARRAY_IDX(walk->configs, index, sz_merged_config);
}

static void enter(if_walk *walk, int index, const sz_section *branch)
{
    sz_merged_config *merged = config_at(walk, index);

    sz_merged_config_add(merged, branch, walk->viewer->pool);
    merged->taken_ifs = sz_mix_address(merged->taken_ifs, branch);
}

/* A copy of the configuration enters the branch, and the original does not. */
static void enter_with_copy(if_walk *walk, apr_array_header_t *cursors,
                            int index, const sz_section *branch)
{
    sz_merged_config copy = *config_at(walk, index);
    int copy_index = walk->configs->nelts;

    if (copy_index == SZ_MAX_MERGED_CONFIGS) {
        walk->has_overflowed = true;
        return;
    }
    APR_ARRAY_PUSH(walk->configs, sz_merged_config) = copy;
    APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){copy_index, true};
    walk->partial = branch;
    enter(walk, copy_index, branch);
}

static void try_branch(if_walk *walk, apr_array_header_t *cursors,
                       const sz_section *branch)
{
    sz_coverage match =
        branch->condition
            ? sz_stand_in_test(walk->viewer, walk->check, branch->condition)
            : SZ_ALWAYS;

    for (int i = cursors->nelts - 1; i >= 0; i--) {
        if_cursor *cursor = &APR_ARRAY_IDX(cursors, i, if_cursor);

        if (!branch->is_else) {
            cursor->has_taken_branch = false;
        }
        if (cursor->has_taken_branch || match == SZ_NEVER) {
            continue;
        }
        if (match == SZ_ALWAYS) {
            cursor->has_taken_branch = true;
            enter(walk, cursor->index, branch);
        }
        else {
            enter_with_copy(walk, cursors, cursor->index, branch);
        }
    }
}

static void try_ifs(if_walk *walk, apr_array_header_t *cursors,
                    const sz_trail *trail)
{
    const apr_array_header_t *ifs = trail->section->ifs;

    if (trail->before) {
        try_ifs(walk, cursors, trail->before);
    }
    for (int i = 0; i < ifs->nelts; i++) {
        try_branch(walk, cursors, APR_ARRAY_IDX(ifs, i, sz_section *));
    }
}

/* As ap_if_walk(): each level of <If>s is a group, and may bring in a further
 * level. The copies that it makes are finished in their turn. */
static void finish(if_walk *walk, int index)
{
    apr_pool_t *pool = walk->viewer->pool;

    for (;;) {
        sz_merged_config *merged = config_at(walk, index);
        const sz_trail *pending = merged->pending;

        sz_merged_config_end_group(merged, pool);
        if (!pending) {
            return;
        }

        apr_array_header_t *cursors =
            apr_array_make(pool, 2, sizeof(if_cursor));

        merged->pending = NULL;
        APR_ARRAY_PUSH(cursors, if_cursor) = (if_cursor){index, false};
        try_ifs(walk, cursors, pending);
    }
}

sz_route_configs sz_route_configs_of(sz_viewer *viewer,
                                     const sz_access_check *check,
                                     const sz_merged_config *before_ifs)
{
    if (!before_ifs->pending) {
        return (sz_route_configs){before_ifs, 1, NULL};
    }

    if_walk walk = {viewer, check,
                    apr_array_make(viewer->pool, 1, sizeof(sz_merged_config)),
                    NULL, false};

    APR_ARRAY_PUSH(walk.configs, sz_merged_config) = *before_ifs;
    for (int i = 0; i < walk.configs->nelts && !walk.has_overflowed; i++) {
        finish(&walk, i);
    }
    return (sz_route_configs){config_at(&walk, 0),
                              walk.has_overflowed ? 0 : walk.configs->nelts,
                              walk.partial};
}

const sz_merged_config *sz_route_config_of_endpoint(sz_viewer *viewer)
{
    sz_memo *memo =
        sz_viewer_memo(viewer, (sz_memo_key){.kind = SZ_MEMO_OWN_CONFIG});

    if (memo->has_answer) {
        return memo->object;
    }

    const sz_access_check *check = viewer->gates->own_check;
    const sz_cases *cases = sz_premerged_cases(viewer->premerged, check);

    if (cases->count == 1) {
        sz_route_configs configs =
            sz_route_configs_of(viewer, check, &cases->items[0]->config);

        memo->object = configs.count == 1 ? (void *)configs.items : NULL;
    }
    memo->has_answer = true;
    return memo->object;
}

static ap_conf_vector_t *merge_trail(sz_viewer *viewer, const sz_trail *trail)
{
    if (!trail) {
        return viewer->gates->vhost->server->lookup_defaults;
    }

    const sz_section *section = trail->section;
    ap_conf_vector_t *before = merge_trail(viewer, trail->before);

    /* What stands outside any section is in the defaults already. */
    return section->is_root ? before
                            : ap_merge_per_dir_configs(viewer->pool, before,
                                                       section->vector);
}

static apr_uint64_t digest_vector(const sz_merged_config *merged,
                                  bool reads_realm)
{
    return sz_mix(sz_merged_config_settings_digest(merged),
                  reads_realm ? merged->realm : 0);
}

ap_conf_vector_t *sz_route_config_vector(sz_viewer *viewer,
                                         const sz_merged_config *merged,
                                         bool reads_realm)
{
    apr_uint64_t digest = digest_vector(merged, reads_realm);
    sz_memo_key key = {.kind = SZ_MEMO_VECTOR, .settings = digest};
    void **vector = &sz_viewer_memo(viewer, key)->object;

    if (!*vector) {
        const sz_merged_config *own = viewer->may_reuse_login
                                          ? sz_route_config_of_endpoint(viewer)
                                          : NULL;

        *vector = own && digest_vector(own, reads_realm) == digest
                      ? viewer->r->per_dir_config
                      : merge_trail(viewer, merged->configured);
    }
    return *vector;
}

static request_rec *make_env_request(sz_viewer *viewer,
                                     const sz_access_check *check,
                                     const sz_merged_config *merged)
{
    request_rec *stand_in = sz_stand_in_make(viewer, check);
    sz_request_hook *of_server =
        sz_hook_of(ap_hook_get_post_read_request(), "mod_setenvif.c");
    sz_request_hook *of_sections =
        sz_hook_of(ap_hook_get_header_parser(), "mod_setenvif.c");

    if (of_server && of_sections) {
        of_server(stand_in);
        stand_in->per_dir_config =
            sz_route_config_vector(viewer, merged, false);
        of_sections(stand_in);
    }
    return stand_in;
}

request_rec *sz_route_config_env_request(sz_viewer *viewer,
                                         const sz_access_check *check,
                                         const sz_merged_config *merged)
{
    sz_memo_key key = {.kind = SZ_MEMO_ENV,
                       .settings = merged->settings[SZ_SETTING_OTHER],
                       .subject = check};
    void **request = &sz_viewer_memo(viewer, key)->object;

    if (!*request) {
        *request = make_env_request(viewer, check, merged);
    }
    return *request;
}

bool sz_route_config_misses_env(const sz_viewer *viewer,
                                const sz_access_check *check, const char *names)
{
    return !sz_env_are_known(&viewer->gates->variables, names,
                             check->changed_headers, viewer->pool);
}
