#include "visibility/routes/walk.h"

#include "visibility/routes/access_check.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"
#include "visibility/routes/fixups.h"
#include "visibility/routes/start.h"
#include "visibility/routes/translate_name.h"

/* What a pass costs, beside its matches. */
#define STEPS_OF_PASS 25

static void start_sections(sz_walk *walk)
{
    const sz_vhost *vhost = walk->builder->vhost;

    walk->pass.steps = apr_array_make(walk->pool, 8, sizeof(sz_step));
    walk->pass.routers = apr_array_make(walk->pool, 8, sizeof(sz_section *));
    for (int i = 0; i < vhost->layer_count; i++) {
        sz_walk_enter(walk, vhost->layers[i].root);
    }
}

/* httpd walks the <Location>s both before and after it translates the URL. The
 * first walk's result is kept here, so that its choices hold for both. */
typedef struct {
    const char *uri;
    apr_array_header_t *steps;
    apr_array_header_t *routers;
} locations;

static const sz_pattern *pattern_of_section(const void *section)
{
    return ((const sz_section *)section)->pattern;
}

/* ap_location_walk() */
static locations match_locations(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const sz_vhost *vhost = walk->builder->vhost;
    sz_pass before = *pass;

    pass->steps = apr_array_make(walk->pool, 4, sizeof(sz_step));
    pass->routers = apr_array_make(walk->pool, 2, sizeof(sz_section *));
    pass->starts_group = true;
    for (int i = 0; i < vhost->layer_count; i++) {
        const apr_array_header_t *sections = sz_walk_narrow(
            walk, vhost->layers[i].locations, pattern_of_section, pass->uri);

        for (int j = 0; j < sections->nelts; j++) {
            sz_walk_try(walk, APR_ARRAY_IDX(sections, j, sz_section *),
                        pass->uri);
        }
    }

    locations found = {pass->uri, pass->steps, pass->routers};

    *pass = before;
    return found;
}

static void enter_locations(sz_pass *pass, const locations *found)
{
    apr_array_cat(pass->steps, found->steps);
    apr_array_cat(pass->routers, found->routers);
}

/* proxy_walk() */
static void enter_proxies(sz_walk *walk)
{
    const sz_vhost *vhost = walk->builder->vhost;

    for (int i = 0; i < vhost->layer_count; i++) {
        const apr_array_header_t *proxies = vhost->layers[i].proxies;

        for (int j = 0; j < proxies->nelts; j++) {
            walk->pass.starts_group = true;
            sz_walk_try(walk, APR_ARRAY_IDX(proxies, j, sz_section *),
                        walk->pass.filename + strlen("proxy:"));
        }
    }
}

static void add_check(sz_walk *walk)
{
    const sz_access_check *check = sz_access_check_of_pass(walk);
    int count = walk->checks->nelts;

    if (!count
        || check != APR_ARRAY_IDX(walk->checks, count - 1, sz_access_check *)) {
        APR_ARRAY_PUSH(walk->checks, const sz_access_check *) = check;
    }
}

/* ap_process_request_internal() */
static void make_pass(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    locations found = match_locations(walk);

    walk->builder->steps_left -= STEPS_OF_PASS;
    if (!pass->is_variant) {
        start_sections(walk);
        enter_locations(pass, &found);
        sz_walk_translate(walk);
    }
    if (walk->has_ended) {
        return;
    }
    start_sections(walk);
    if (pass->is_proxied) {
        enter_proxies(walk);
    }
    else {
        sz_walk_files(walk);
    }
    if (pass->uri != found.uri) {
        APR_ARRAY_PUSH(walk->uris, const char *) = pass->uri;
        found = match_locations(walk);
    }
    enter_locations(pass, &found);
    for (int i = 0; i < found.routers->nelts; i++) {
        sz_walk_merge_options(&pass->options,
                              APR_ARRAY_IDX(found.routers, i, sz_section *));
    }
    if (!walk->has_ended) {
        add_check(walk);
        sz_walk_fix_up(walk);
    }
}

static void start_walk(sz_walk *walk)
{
    walk->premises = apr_array_make(walk->pool, 2, sizeof(sz_premise));
    walk->checks = apr_array_make(walk->pool, 2, sizeof(sz_access_check *));
    walk->env = apr_table_make(walk->pool, 1);
    walk->exits = apr_array_make(walk->pool, 1, sizeof(sz_exit));
    walk->uris = apr_array_make(walk->pool, 4, sizeof(char *));
    for (int i = 0; i < SZ_SAMPLE_COUNT; i++) {
        walk->samples[i] = apr_array_make(walk->pool, 8, sizeof(char *));
    }
    walk->edits_authorization =
        apr_table_get(walk->builder->edited_headers[0], "Authorization")
        != NULL;
}

void sz_walk_run(sz_walk *walk)
{
    start_walk(walk);
    sz_walk_start_request(walk);
    for (; !walk->has_ended; walk->pass_count++) {
        make_pass(walk);
    }
}

const sz_access_check *sz_walk_own_path(sz_walk *walk)
{
    const sz_gate_plan *plan = walk->builder->plan;

    start_walk(walk);
    walk->pass.query = walk->pass.request_line = SZ_ANY_TEXT;
    sz_walk_start_pass(walk, plan->own_method, plan->own_path, false);

    locations found = match_locations(walk);

    start_sections(walk);
    enter_locations(&walk->pass, &found);
    return sz_access_check_of_pass(walk);
}
