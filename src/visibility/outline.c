#include "visibility/outline.h"

#include "apr_lib.h"

#include "visibility/decide/authn.h"
#include "visibility/decide/decide.h"
#include "visibility/decide/require_eval.h"
#include "visibility/decide/stand_in.h"

typedef struct {
    sz_viewer *viewer;
    apr_array_header_t *lines;
    const sz_access_check *check;
} outline;

static outline start_outline(sz_viewer *viewer)
{
    return (outline){
        viewer, apr_array_make(viewer->pool, 8, sizeof(sz_outline_line)), NULL};
}

/* The length of the "file:line" with which `text` starts; else 0. */
static apr_size_t origin_length(const char *text)
{
    const char *end = strstr(text, ": ");
    const char *at = end;

    while (at && at > text && apr_isdigit(at[-1])) {
        at--;
    }
    return at != end && at > text && at[-1] == ':' ? (apr_size_t)(end - text)
                                                   : 0;
}

/* The line holds only until the next is added. */
static sz_outline_line *add_line(const outline *out, int depth,
                                 const char *text)
{
    sz_outline_line *line = apr_array_push(out->lines);
    apr_size_t len = origin_length(text);

    *line = (sz_outline_line){
        .depth = depth,
        .text = len ? text + len + strlen(": ") : text,
        .origin = len ? apr_pstrmemdup(out->viewer->pool, text, len) : NULL};
    return line;
}

static void prefix_line(const outline *out, sz_outline_line *line,
                        const char *prefix)
{
    line->text = apr_pstrcat(out->viewer->pool, prefix, line->text, NULL);
}

/* As httpd does, it authenticates only for rules that ask for a user. */
static sz_require_eval start_eval(const outline *out,
                                  const sz_merged_config *merged,
                                  const sz_require_tree *rules)
{
    sz_require_eval eval = {.viewer = out->viewer,
                            .check = out->check,
                            .merged = merged,
                            .authn = sz_authn_at_first(out->viewer, merged)};

    if (merged->auth
        && (sz_require_eval_rules(&eval, rules).answers & SZ_NO_USER)) {
        sz_authn *login = sz_authn_log_in(out->viewer, out->check, merged);

        if (login->state == SZ_AUTHN_KNOWN
            || login->state == SZ_AUTHN_UNKNOWN) {
            eval.authn = login;
        }
    }
    return eval;
}

/* Without a login, the rules are those of a handler, which finds its own. */
static void give_answer(sz_outline_line *line, const sz_require_eval *eval,
                        const sz_require_tree *rule)
{
    const sz_answers in_favour = SZ_GRANTED | SZ_NEUTRAL;
    sz_ruling ruling = eval->authn ? sz_require_eval_rules(eval, rule)
                                   : sz_require_eval_in_handler(eval, rule);

    if (!(ruling.answers & ~in_favour)) {
        line->answer = SZ_LINE_MET;
    }
    else if (!(ruling.answers & in_favour)) {
        line->answer = SZ_LINE_NOT_MET;
        line->note = rule->leaf && !rule->negated ? ruling.refusal.note : NULL;
    }
    else {
        line->answer = SZ_LINE_UNDECIDED;
        line->note = rule->leaf && ruling.doubt.cause
                         ? sz_doubt_text(ruling.doubt, eval->viewer->pool)
                         : NULL;
    }
}

static void add_rule(const outline *out, const sz_require_eval *eval,
                     const sz_require_tree *rule, int depth);

static void add_policy(const outline *out, const sz_require_eval *eval,
                       const sz_section *policy, int depth)
{
    sz_merged_config merged = *eval->merged;
    sz_require_eval inner = *eval;

    inner.merged = &merged;
    if (++inner.depth <= SZ_MAX_POLICY_DEPTH) {
        sz_merged_config_add_settings(&merged, policy, out->viewer->pool);
        add_rule(out, &inner, policy->access.rules, depth);
    }
}

static void add_leaf(const outline *out, const sz_require_eval *eval,
                     const sz_require_tree *rule, int depth)
{
    const sz_require_line *leaf = rule->leaf;

    give_answer(add_line(out, depth, leaf->line), eval, rule);
    if (leaf->kind == SZ_REQUIRE_POLICY) {
        add_policy(out, eval, leaf->scope, depth + 1);
    }
    else if (leaf->kind == SZ_REQUIRE_DECLARED) {
        for (int i = 0; i < leaf->guard->policies->nelts; i++) {
            const sz_section *policy = sz_section_of_policy(leaf->guard, i);

            add_line(out, depth + 1, policy->line);
            add_policy(out, eval, policy, depth + 2);
        }
    }
    else if (leaf->scope) {
        add_line(out, depth + 1, leaf->scope->line);
    }
}

static int count_members(const outline *out, const sz_require_tree *container)
{
    int count = 0;

    for (const sz_require_tree *at = container->first; at; at = at->next) {
        count += sz_access_check_is_among(out->check, at->methods);
    }
    return count;
}

static void add_rule(const outline *out, const sz_require_eval *eval,
                     const sz_require_tree *rule, int depth)
{
    if (!sz_access_check_is_among(out->check, rule->methods)) {
        return;
    }
    /* Only "Require not" has its negation in its own text. */
    if (rule->negated && (rule->is_from_none || !rule->leaf)) {
        sz_require_tree plain = *rule;

        plain.negated = false;
        give_answer(add_line(out, depth, "<RequireNone>"), eval, rule);
        add_rule(out, eval, &plain, depth + 1);
        return;
    }
    if (rule->leaf) {
        add_leaf(out, eval, rule, depth);
        return;
    }
    if (count_members(out, rule) > 1) {
        give_answer(add_line(out, depth++,
                             rule->needs_all ? "<RequireAll>" : "<RequireAny>"),
                    eval, rule);
    }
    for (const sz_require_tree *at = rule->first; at; at = at->next) {
        add_rule(out, eval, at, depth);
    }
}

static void add_handler_rule(const outline *out, const sz_merged_config *merged,
                             const sz_require_tree *rule, int depth)
{
    sz_require_eval eval = {
        .viewer = out->viewer, .check = out->check, .merged = merged};

    add_rule(out, &eval, rule, depth);
}

static void add_setting(const outline *out, int depth, const char *name,
                        const char *value)
{
    if (value) {
        add_line(out, depth, "")->text =
            apr_pstrcat(out->viewer->pool, name, " ", value, NULL);
    }
}

static void add_early_checks(const outline *out, const sz_merged_config *shown,
                             int depth)
{
    if (shown->flags & SZ_ACCESS_NEEDS_TLS) {
        add_line(out, depth, "SSLRequireSSL");
    }
    if (shown->methods) {
        add_line(out, depth, shown->methods->access.methods_line);
    }
    if (shown->compat) {
        const apr_array_header_t *lines = shown->compat->access.compat_lines;

        for (int i = 0; i < lines->nelts; i++) {
            add_line(out, depth, APR_ARRAY_IDX(lines, i, const char *));
        }
    }
    if (shown->doubt) {
        add_line(out, depth, shown->doubt)->answer = SZ_LINE_UNDECIDED;
    }
}

static void add_section(const outline *out, const sz_merged_config *around,
                        const sz_section *section, int depth);

static void add_ifs(const outline *out, const sz_merged_config *merged,
                    const sz_trail *trail, int depth)
{
    if (trail) {
        add_ifs(out, merged, trail->before, depth);
        for (int i = 0; i < trail->section->ifs->nelts; i++) {
            add_section(out, merged,
                        APR_ARRAY_IDX(trail->section->ifs, i, sz_section *),
                        depth);
        }
    }
}

/* The lines of `shown`, as they are answered within `merged`. */
static void add_config(const outline *out, const sz_merged_config *shown,
                       const sz_merged_config *merged, int depth)
{
    add_early_checks(out, shown, depth);
    add_setting(out, depth, "AuthType", shown->auth_type);
    add_setting(out, depth, "AuthBasicProvider", shown->providers);
    add_setting(out, depth, "AuthUserFile", shown->user_file);
    add_setting(out, depth, "AuthGroupFile", shown->group_file);
    if (shown->authz.rules) {
        sz_require_eval eval = start_eval(out, merged, shown->authz.rules);

        add_rule(out, &eval, shown->authz.rules, depth);
    }
    for (const sz_trail *at = shown->guarded; at; at = at->before) {
        const apr_array_header_t *guards = at->section->access.handler_guards;

        for (int i = 0; i < guards->nelts; i++) {
            add_handler_rule(out, merged,
                             APR_ARRAY_IDX(guards, i, sz_require_tree *),
                             depth);
        }
    }
    add_ifs(out, merged, shown->pending, depth);
}

static void add_heading(const outline *out, const sz_section *section,
                        int depth)
{
    sz_outline_line *line = add_line(out, depth, section->line);
    sz_coverage match = SZ_MAYBE;

    if (section->condition) {
        match = sz_stand_in_test(out->viewer, out->check, section->condition);
    }
    else if (section->is_else) {
        return;
    }
    if (match == SZ_MAYBE) {
        line->answer = SZ_LINE_UNDECIDED;
        line->note = "it covers only some of the requests";
    }
    else {
        line->answer = match == SZ_ALWAYS ? SZ_LINE_MET : SZ_LINE_NOT_MET;
    }
}

/* An <If>, or a section that applies to only some of the requests. */
static void add_section(const outline *out, const sz_merged_config *around,
                        const sz_section *section, int depth)
{
    static const char *const mergings[] = {[SZ_MERGING_UNSET] = NULL,
                                           [SZ_MERGING_OFF] = "Off",
                                           [SZ_MERGING_AND] = "And",
                                           [SZ_MERGING_OR] = "Or"};
    apr_pool_t *pool = out->viewer->pool;
    sz_merged_config alone = {0};
    sz_merged_config within = *around;

    sz_merged_config_add(&alone, section, pool);
    sz_merged_config_end_group(&alone, pool);
    sz_merged_config_add(&within, section, pool);
    add_heading(out, section, depth);
    add_setting(out, depth + 1, "AuthMerging",
                mergings[section->access.merging]);
    add_config(out, &alone, &within, depth + 1);
}

static sz_merged_config merge_sure_steps(const sz_access_check *check,
                                         apr_pool_t *pool)
{
    sz_merged_config merged = {0};

    for (int i = 0; i < check->step_count; i++) {
        const sz_step *step = &check->steps[i];

        if (step->flags & SZ_STEP_STARTS_GROUP) {
            sz_merged_config_end_group(&merged, pool);
        }
        if (!(step->flags & SZ_STEP_MAYBE)) {
            sz_merged_config_add(&merged, step->section, pool);
        }
    }
    sz_merged_config_end_group(&merged, pool);
    return merged;
}

static bool is_overridden(const sz_access_check *check, int index)
{
    for (int i = index + 1; i < check->step_count; i++) {
        if (!(check->steps[i].flags & SZ_STEP_MAYBE)
            && sz_section_replaces(check->steps[i].section,
                                   check->steps[index].section)) {
            return true;
        }
    }
    return false;
}

static void add_check(outline *out, const sz_access_check *check, int depth)
{
    sz_merged_config merged = merge_sure_steps(check, out->viewer->pool);

    out->check = check;
    add_config(out, &merged, &merged, depth);
    for (int i = 0; i < check->step_count; i++) {
        if ((check->steps[i].flags & SZ_STEP_MAYBE)
            && !is_overridden(check, i)) {
            add_section(out, &merged, check->steps[i].section, depth);
        }
    }
}

static void add_ending(const outline *out, sz_ending ending, const char *reason,
                       int depth)
{
    sz_outline_line *line = add_line(out, depth, reason);

    line->answer =
        ending == SZ_ENDS_REFUSED ? SZ_LINE_NOT_MET : SZ_LINE_UNDECIDED;
    if (ending == SZ_ENDS_REFUSED) {
        prefix_line(out, line, "refused by ");
    }
}

/* Returns whether `item` is met for the first time. */
static bool is_new(apr_hash_t *seen, const void *item)
{
    if (apr_hash_get(seen, &item, sizeof(item))) {
        return false;
    }
    apr_hash_set(seen,
                 apr_pmemdup(apr_hash_pool_get(seen), &item, sizeof(item)),
                 sizeof(item), item);
    return true;
}

/* The best caller meets none of the lines that refuse only some. They are all
 * shown then, since the outline is of the configuration. */
static bool is_shown(sz_viewer *viewer, const sz_branch *branch)
{
    return !viewer->r || sz_branch_is_open(viewer, branch);
}

static void add_endings(const outline *out, const sz_branch *branch,
                        apr_hash_t *seen, int depth)
{
    for (int i = 0; i < branch->exit_count; i++) {
        const sz_exit *exit = &branch->exits[i];

        if ((!out->viewer->r || sz_exit_is_open(out->viewer, exit))
            && is_new(seen, exit->reason)) {
            add_ending(out, exit->ending, exit->reason, depth);
        }
    }
    if (branch->ending != SZ_ENDS_SERVED && is_new(seen, branch->reason)) {
        add_ending(out, branch->ending, branch->reason, depth);
    }
}

static void add_scopes(outline *out, const sz_require_tree *scopes)
{
    sz_merged_config merged = merge_sure_steps(out->check, out->viewer->pool);
    sz_require_eval eval = {.viewer = out->viewer,
                            .check = out->check,
                            .merged = &merged,
                            .has_handler_guard = merged.guarded != NULL};

    add_line(out, 0, "the backend, says the document:");
    add_rule(out, &eval, scopes, 1);
}

apr_array_header_t *sz_outline_rules(sz_viewer *viewer, const sz_gate *gate)
{
    const sz_require_tree *scopes = sz_gate_scopes(viewer, gate);
    apr_hash_t *seen = apr_hash_make(viewer->pool);
    outline out = start_outline(viewer);

    for (int i = 0; i < gate->branch_count; i++) {
        const sz_branch *branch = gate->branches[i];

        if (!is_shown(viewer, branch)) {
            continue;
        }
        for (int j = 0; j < branch->check_count; j++) {
            bool is_first = !out.check;

            if (!is_new(seen, branch->checks[j])) {
                continue;
            }
            if (!is_first) {
                add_line(&out, 0,
                         j ? "after an internal redirect:" : "by another way:");
            }
            add_check(&out, branch->checks[j], is_first ? 0 : 1);
        }
        add_endings(&out, branch, seen, 0);
    }
    if (scopes && out.check) {
        add_scopes(&out, scopes);
    }
    return out.lines;
}

apr_array_header_t *sz_outline_endpoint(sz_viewer *viewer)
{
    outline out = start_outline(viewer);

    add_check(&out, viewer->gates->own_check, 0);
    return out.lines;
}

static void add_steps(outline *out, const sz_access_check *check)
{
    for (int i = 0; i < check->step_count; i++) {
        const sz_section *section = check->steps[i].section;

        if (check->steps[i].flags & SZ_STEP_MAYBE) {
            add_heading(out, section, 2);
        }
        else {
            add_line(out, 2,
                     section->line          ? section->line
                     : section->in_htaccess ? "a .htaccess file"
                                            : "the lines outside any section");
        }
    }
}

apr_array_header_t *sz_outline_ways(sz_viewer *viewer, const sz_gate *gate)
{
    outline out = start_outline(viewer);
    int count = 0;

    for (int i = 0; i < gate->branch_count; i++) {
        const sz_branch *branch = gate->branches[i];

        if (!is_shown(viewer, branch)) {
            continue;
        }
        add_line(&out, 0, apr_psprintf(viewer->pool, "way %d", ++count));
        for (int j = 0; j < branch->check_count; j++) {
            add_line(&out, 1,
                     j ? "an internal redirect, or an index:" : "the request:");
            add_steps(&out, branch->checks[j]);
        }
        add_endings(&out, branch, apr_hash_make(viewer->pool), 1);
        if (branch->ending == SZ_ENDS_SERVED) {
            add_line(&out, 1, "the handler or backend");
        }
    }
    return out.lines;
}
