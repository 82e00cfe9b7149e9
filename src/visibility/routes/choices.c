#include "visibility/routes/choices.h"

#include "httpd/log.h"

bool sz_choices_advance(sz_choices *choices)
{
    choices->next = 0;
    for (; choices->count; choices->count--) {
        int last = choices->count - 1;

        if (++choices->items[last].taken < choices->items[last].count) {
            return true;
        }
    }
    return false;
}

int sz_walk_choose(sz_walk *walk, int count)
{
    sz_choices *choices = walk->choices;

    if (count == 1 || walk->has_ended) {
        return 0;
    }
    if (choices->next == SZ_MAX_CHOICES) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, "the route branches too often");
        return 0;
    }
    if (choices->next == choices->count) {
        choices->items[choices->count].taken = 0;
        choices->items[choices->count++].count = count;
    }
    return choices->items[choices->next++].taken;
}

int sz_walk_guess(sz_walk *walk, int count)
{
    walk->has_guessed |= count > 1;
    return sz_walk_choose(walk, count);
}

const char *sz_walk_hole(sz_walk *walk, sz_hole_kind kind, const char *first,
                         const char *second)
{
    APR_ARRAY_PUSH(walk->samples[0], const char *) = first;
    APR_ARRAY_PUSH(walk->samples[1], const char *) = second;
    return sz_hole_make(walk->pool, kind, (unsigned)walk->samples[0]->nelts);
}

void sz_walk_trace(const sz_walk *walk, const char *event, const char *line)
{
    if (walk->tool && line) {
        ap_log_error(APLOG_MARK, APLOG_TRACE1, 0, walk->builder->vhost->server,
                     "%s: %s %s", walk->tool->name, event, line);
    }
}

void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason)
{
    if (!walk->has_ended) {
        sz_walk_trace(walk, "ends at", reason ? reason : "its handler");
        walk->has_ended = true;
        walk->ending = ending;
        walk->reason = reason;
    }
}

void sz_walk_exit(sz_walk *walk, const sz_expr *condition, bool is_certain,
                  sz_ending ending, const char *reason)
{
    if (walk->has_ended) {
        return;
    }
    if (is_certain && !condition) {
        walk->is_stopped = true;
        sz_walk_end(walk, ending, reason);
        return;
    }
    sz_walk_trace(walk, "may end at", reason);
    APR_ARRAY_PUSH(walk->exits, sz_exit) =
        (sz_exit){condition, reason, walk->checks->nelts, ending, is_certain};
}

sz_coverage sz_walk_match(sz_walk *walk, const sz_pattern *pattern,
                          const char *template)
{
    walk->builder->steps_left--;
    return sz_pattern_match(&walk->builder->binder.matcher, pattern, template);
}

static bool choose_match(sz_walk *walk, const sz_pattern *pattern,
                         const char *template)
{
    return sz_pattern_is_exact(&walk->builder->binder.matcher, pattern,
                               template)
               ? sz_walk_choose(walk, 2)
               : sz_walk_guess(walk, 2);
}

bool sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                     const char *template)
{
    sz_coverage match = sz_walk_match(walk, pattern, template);

    return match == SZ_MAYBE ? choose_match(walk, pattern, template)
                             : match == SZ_ALWAYS;
}

static void add_step(sz_pass *pass, const sz_section *section, apr_size_t flags)
{
    if (sz_section_guards(section)) {
        APR_ARRAY_PUSH(pass->steps, sz_step) = (sz_step){
            section, flags | (pass->starts_group ? SZ_STEP_STARTS_GROUP : 0)};
        pass->starts_group = false;
    }
}

void sz_walk_enter(sz_walk *walk, const sz_section *section)
{
    sz_walk_trace(walk, "enters", section->line);
    add_step(&walk->pass, section, 0);
    if (sz_section_routes(section)) {
        APR_ARRAY_PUSH(walk->pass.routers, const sz_section *) = section;
    }
}

bool sz_walk_try(sz_walk *walk, const sz_section *section, const char *template)
{
    sz_coverage match = sz_walk_match(walk, section->pattern, template);

    /* Cheaper than a choice: many such sections need not multiply. */
    if (match == SZ_MAYBE && !sz_section_routes(section)) {
        sz_walk_trace(walk, "enters, for some values,", section->line);
        add_step(&walk->pass, section, SZ_STEP_MAYBE);
        return false;
    }
    if (match == SZ_NEVER
        || (match == SZ_MAYBE
            && !choose_match(walk, section->pattern, template))) {
        return false;
    }
    sz_walk_enter(walk, section);
    return true;
}

/* A template that covers this one and its neighbours: it is open from the
 * second segment after the first hole. */
static const char *family_of(const char *template, apr_pool_t *pool)
{
    const char *end = sz_hole_find(template);

    for (int i = 0; i < 2 && end; i++) {
        end = ap_strchr_c(end + 1, '/');
    }
    return end ? apr_psprintf(pool, "%.*s" SZ_ANY_TEXT,
                              (int)(end + 1 - template), template)
               : template;
}

const apr_array_header_t *sz_walk_narrow(sz_walk *walk,
                                         const apr_array_header_t *all,
                                         sz_pattern_getter *pattern_of,
                                         const char *template)
{
    if (sz_list_count(all) < 8) {
        return all;
    }

    sz_builder *builder = walk->builder;
    apr_pool_t *pool = builder->reader.scratch_pool;
    const char *family = family_of(template, walk->pool);
    const char *key = apr_psprintf(walk->pool, "%pp%s", all, family);
    apr_array_header_t *some =
        apr_hash_get(builder->candidates, key, APR_HASH_KEY_STRING);

    if (some) {
        return some;
    }

    sz_str head = sz_template_head(family);

    some = apr_array_make(pool, 2, sizeof(void *));
    for (int i = 0; i < all->nelts; i++) {
        const void *item = APR_ARRAY_IDX(all, i, const void *);
        const sz_pattern *pattern = pattern_of(item);

        if (sz_pattern_may_follow(pattern, head)
            && sz_walk_match(walk, pattern, family) != SZ_NEVER) {
            APR_ARRAY_PUSH(some, const void *) = item;
        }
    }
    apr_hash_set(builder->candidates, apr_pstrdup(pool, key),
                 APR_HASH_KEY_STRING, some);
    return some;
}

sz_routing sz_walk_routing(sz_walk *walk)
{
    const sz_pass *pass = &walk->pass;
    sz_routing merged = {0};

    for (int i = 0; i < pass->routers->nelts; i++) {
        const sz_routing *add =
            &APR_ARRAY_IDX(pass->routers, i, sz_section *)->routing;

        for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
            merged.own[kind] =
                add->own[kind] ? add->own[kind] : merged.own[kind];
        }
        merged.maps_early |= add->maps_early;
        merged.may_set_handler |= add->may_set_handler;
        merged.may_skip_proxy |= add->may_skip_proxy;
        merged.edits_authorization |= add->edits_authorization;
#define TAKE(field) merged.field = add->field ? add->field : merged.field
        TAKE(virtual_root);
        TAKE(handler);
        TAKE(fallback);
        TAKE(index_names);
        TAKE(unknown_file);
        TAKE(unknown_url);
        TAKE(unknown_handler);
        TAKE(unknown_index);
#undef TAKE
        if (add->rewrites && add->rewrites->engine) {
            merged.engine_is_on = add->rewrites->engine > 0;
        }
    }
    if (merged.unknown_url) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, merged.unknown_url);
    }
    return merged;
}

void sz_walk_start_pass(sz_walk *walk, const char *method, const char *uri,
                        bool is_subrequest)
{
    const sz_vhost *vhost = walk->builder->vhost;
    const core_dir_config *core =
        ap_get_core_module_config(vhost->server->lookup_defaults);
    int limit = vhost->core->redirect_limit ? vhost->core->redirect_limit
                                            : AP_DEFAULT_MAX_INTERNAL_REDIRECTS;
    char *normal = apr_pstrdup(walk->pool, uri);

    walk->pass = (sz_pass){
        .method = method,
        .uri = normal,
        .query = walk->pass.query,
        .request_line = walk->pass.request_line,
        .is_subrequest = is_subrequest,
        .document_root = vhost->core->ap_document_root,
        .path_info = "",
        .options = core->opts,
    };
    APR_ARRAY_PUSH(walk->uris, const char *) = normal;
    sz_walk_trace(walk, is_subrequest ? "looks up" : "asks for", uri);
    /* [END] does not reach into a subrequest. */
    walk->rewriting_ended &= !is_subrequest;
    if (vhost->core->merge_slashes == AP_CORE_CONFIG_OFF
        && ap_strstr_c(uri, "//")) {
        sz_walk_end(
            walk, SZ_ENDS_UNKNOWN,
            "MergeSlashes is off, and the path has two slashes in a row");
    }
    if (!ap_normalize_path(normal, AP_NORMALIZE_NOT_ABOVE_ROOT
                                       | AP_NORMALIZE_MERGE_SLASHES)
        || walk->pass_count >= limit) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "the route loops, or is not a valid path");
    }
}
