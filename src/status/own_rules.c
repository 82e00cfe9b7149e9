#include "status/own_rules.h"

#include "authz/policy.h"
#include "httpd/config.h"
#include "visibility/decide/merged_config.h"

/* The sections of one location, merged among themselves. */
typedef struct {
    request_rec *r;
    ap_conf_vector_t *vector;
    sz_merged_config merged;
} own_config;

static void add_section(own_config *own, const sz_section *section)
{
    apr_pool_t *pool = own->r->pool;

    own->vector = own->vector ? ap_merge_per_dir_configs(pool, own->vector,
                                                         section->vector)
                              : section->vector;
    sz_merged_config_add(&own->merged, section, pool);
}

static bool holds(const sz_section *branch, request_rec *r)
{
    const core_dir_config *core = ap_get_core_module_config(branch->vector);
    const char *error;

    return !core->condition || ap_expr_exec(r, core->condition, &error) > 0;
}

/* As ap_if_walk(). */
static void add_ifs(own_config *own, const sz_section *section)
{
    bool has_taken_branch = false;

    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);

        if (has_taken_branch && branch->is_else) {
            continue;
        }
        has_taken_branch = holds(branch, own->r);
        if (has_taken_branch) {
            add_section(own, branch);
            add_ifs(own, branch);
        }
    }
}

static void add_locations(own_config *own, const sz_location *location,
                          void (*add)(own_config *own,
                                      const sz_section *section))
{
    const sz_vhost *vhost = sz_vhost_of(own->r->server);

    for (int i = 0; i < vhost->layer_count; i++) {
        const apr_array_header_t *sections = vhost->layers[i].locations;

        for (int j = 0; j < sz_list_count(sections); j++) {
            const sz_section *section =
                APR_ARRAY_IDX(sections, j, sz_section *);

            if (section->head && sz_directive_is(section->head, "<Location")
                && sz_config_is_same_path(location->path, section->cmd.path)) {
                add(own, section);
            }
        }
    }
}

static bool applies_to_get(const sz_require_tree *rule)
{
    return (rule->methods & (AP_METHOD_BIT << M_GET)) != 0;
}

/* For rules that have admitted one GET: whether they would admit any. */
static bool is_open_to_all(const sz_require_tree *rule)
{
    const sz_require_line *leaf = rule->leaf;

    if (rule->negated) {
        return false;
    }
    if (leaf && leaf->kind == SZ_REQUIRE_POLICY) {
        return is_open_to_all(leaf->scope->access.rules);
    }
    if (leaf && leaf->condition) {
        return leaf->condition->constant == SZ_ALWAYS;
    }
    if (leaf) {
        return (leaf->traits & SZ_PROVIDER_IGNORES_CALLER)
               && leaf->provider->check_authorization(
                      &(request_rec){.method_number = M_GET}, leaf->args,
                      leaf->parsed_args)
                      == AUTHZ_GRANTED;
    }
    for (const sz_require_tree *at = rule->first; at; at = at->next) {
        if (applies_to_get(at) && is_open_to_all(at) != rule->needs_all) {
            return !rule->needs_all;
        }
    }
    return rule->needs_all;
}

bool sz_own_rules_admit(request_rec *r)
{
    const sz_location *location = sz_config_find(r->server, r->uri);
    own_config own = {.r = r};

    add_locations(&own, location, add_section);
    add_locations(&own, location, add_ifs);

    const sz_require_tree *rules = own.merged.group.rules;

    return rules && applies_to_get(rules) && !is_open_to_all(rules)
           && sz_authz_check(r, own.vector) == AUTHZ_GRANTED;
}
