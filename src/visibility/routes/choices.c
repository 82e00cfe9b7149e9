#include "visibility/routes/choices.h"

#include "visibility/routes/access_check.h"

/* httpd's default LimitInternalRecursion. */
#define MAX_CHECKS 10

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

void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason)
{
    if (!walk->has_ended) {
        walk->has_ended = true;
        walk->ending = ending;
        walk->reason = reason;
    }
}

sz_ending sz_walk_ending_of(const sz_walk *walk, int status)
{
    /* All that matters of an odd value is whether it can get through. */
    return status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN
                   || (walk->has_odd_values && ap_is_HTTP_ERROR(status))
               ? SZ_ENDS_REFUSED
               : SZ_ENDS_UNKNOWN;
}

sz_coverage sz_walk_match(sz_walk *walk, const sz_pattern *pattern,
                          const char *template)
{
    return sz_pattern_match(&walk->builder->binder.matcher, pattern, template);
}

static int settle(sz_walk *walk, sz_coverage match)
{
    return match == SZ_MAYBE ? sz_walk_choose(walk, 2) : match == SZ_ALWAYS;
}

int sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                    const char *template)
{
    return settle(walk, sz_walk_match(walk, pattern, template));
}

/* NULL when the caller alone does not decide it. */
static const sz_expr *as_premise(sz_walk *walk, const sz_expr *condition)
{
    sz_request_shape shape = sz_walk_shape(walk);

    if (sz_expr_varies(condition)) {
        condition =
            sz_expr_bind(&walk->builder->binder, condition, &shape, walk->pool);
    }
    if (condition->reads
        & (SZ_READS_UNKNOWN | SZ_READS_USER | SZ_READS_AUTH_TYPE
           | SZ_READS_METHOD)) {
        return NULL;
    }
    sz_builder_note_condition(walk->builder, condition);
    return condition;
}

static sz_coverage already_met(const sz_walk *walk, const sz_expr *condition)
{
    for (int i = 0; i < walk->premises->nelts; i++) {
        const sz_premise *earlier =
            &APR_ARRAY_IDX(walk->premises, i, sz_premise);

        if (earlier->condition == condition) {
            return earlier->is_met ? SZ_ALWAYS : SZ_NEVER;
        }
    }
    return SZ_MAYBE;
}

int sz_walk_meets(sz_walk *walk, const sz_expr *condition)
{
    condition = as_premise(walk, condition);

    sz_coverage known = already_met(walk, condition);
    int is_met = settle(walk, known);

    if (condition && known == SZ_MAYBE && !walk->has_ended) {
        APR_ARRAY_PUSH(walk->premises, sz_premise) =
            (sz_premise){condition, (apr_size_t)is_met};
    }
    return is_met;
}

/* Of several exits with no premise between them, one tells all. */
static void add_exit(sz_walk *walk, sz_way_out way_out)
{
    int count = walk->exits->nelts;
    const sz_way_out *last =
        count ? &APR_ARRAY_IDX(walk->exits, count - 1, sz_way_out) : NULL;

    if (!last || last->met != way_out.met || last->ending != way_out.ending
        || last->premise_count != way_out.premise_count
        || last->check_count != way_out.check_count) {
        APR_ARRAY_PUSH(walk->exits, sz_way_out) = way_out;
    }
}

void sz_walk_exit(sz_walk *walk, sz_coverage match, const sz_expr *condition,
                  sz_ending ending, const char *reason)
{
    if (match == SZ_NEVER) {
        return;
    }

    const sz_expr *premise = condition ? as_premise(walk, condition) : NULL;
    sz_coverage met = condition ? already_met(walk, premise) : SZ_ALWAYS;

    if (met == SZ_ALWAYS && match == SZ_ALWAYS) {
        sz_walk_end(walk, ending, reason);
    }
    else if (met != SZ_NEVER) {
        add_exit(walk, (sz_way_out){walk->premises->nelts, walk->checks->nelts,
                                    premise, ending, reason});
        if (premise && match == SZ_ALWAYS) {
            APR_ARRAY_PUSH(walk->premises, sz_premise) =
                (sz_premise){premise, 0};
        }
    }
}

static void add_step(sz_pass *pass, const sz_section *section, apr_size_t flags)
{
    if (sz_section_guards(section)) {
        APR_ARRAY_PUSH(pass->steps, sz_step) = (sz_step){
            section, flags | (pass->starts_group ? SZ_STEP_STARTS_GROUP : 0)};
        pass->starts_group = false;
    }
}

bool sz_walk_enter(sz_walk *walk, const sz_section *section)
{
    add_step(&walk->pass, section, 0);
    if (sz_section_routes(section)) {
        APR_ARRAY_PUSH(walk->pass.routers, const sz_section *) = section;
    }
    return true;
}

bool sz_walk_try(sz_walk *walk, const sz_section *section, const char *template)
{
    sz_coverage match = sz_walk_match(walk, section->pattern, template);

    /* Cheaper than a choice: many such sections need not multiply. */
    if (match == SZ_MAYBE && !sz_section_routes(section)) {
        add_step(&walk->pass, section, SZ_STEP_MAYBE);
        return false;
    }
    return settle(walk, match) && sz_walk_enter(walk, section);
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

sz_routing sz_pass_routing(const sz_pass *pass, int *engine)
{
    sz_routing merged = {0};

    for (int i = 0; i < pass->routers->nelts; i++) {
        const sz_routing *add =
            &APR_ARRAY_IDX(pass->routers, i, sz_section *)->routing;

        for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
            merged.own[kind] =
                add->own[kind] ? add->own[kind] : merged.own[kind];
        }
        merged.may_skip_proxy |= add->may_skip_proxy;
        merged.edits_authorization |= add->edits_authorization;
#define TAKE(field) merged.field = add->field ? add->field : merged.field
        TAKE(handler);
        TAKE(fallback);
        TAKE(index_names);
        TAKE(unknown_file);
        TAKE(unknown_url);
        TAKE(unknown_handler);
#undef TAKE
        if (add->rewrites && add->rewrites->engine) {
            *engine = add->rewrites->engine;
        }
    }
    return merged;
}

void sz_walk_start_pass(sz_walk *walk, const char *method, const char *uri,
                        bool is_subrequest)
{
    char *normal = apr_pstrdup(walk->pool, uri);
    const core_dir_config *core = ap_get_core_module_config(
        walk->builder->vhost->server->lookup_defaults);

    walk->pass = (sz_pass){
        .method = method,
        .uri = normal,
        .query = walk->pass.query,
        .is_subrequest = is_subrequest,
        .document_root = walk->builder->vhost->core->ap_document_root,
        .path_info = "",
        .options = core->opts,
    };
    /* [END] does not reach into a subrequest. */
    walk->rewriting_ended &= !is_subrequest;
    if (!ap_normalize_path(normal, AP_NORMALIZE_NOT_ABOVE_ROOT
                                       | AP_NORMALIZE_MERGE_SLASHES)
        || walk->pass_count == MAX_CHECKS) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "the route loops, or is not a valid path");
    }
}
