#include "visibility/routes/apply_rewrite.h"

#include "visibility/routes/choices.h"
#include "visibility/routes/rule_reach.h"

static void add_exit(sz_walk *walk, const sz_rewrite_rule *rule,
                     const sz_expr *callers, bool is_certain)
{
    bool refuses =
        rule->status == HTTP_UNAUTHORIZED || rule->status == HTTP_FORBIDDEN;

    sz_walk_exit(walk, callers == &sz_every_caller ? NULL : callers, is_certain,
                 refuses ? SZ_ENDS_REFUSED : SZ_ENDS_UNKNOWN,
                 refuses ? rule->line : rule->doubt);
}

/* A line that refuses or redirects is a filter on values, and leaves the
 * decision alone, for the callers for whom one request gets past it. */
static void try_filter(sz_rule_views *views, const sz_rewrite_rule *rule)
{
    sz_walk *walk = views->whole.walk;
    const sz_expr *stopped = sz_rule_reach_sample(views, rule, 0);

    if (!stopped) {
        sz_walk_trace(walk, "gets past", rule->line);
        return;
    }

    sz_reach reach = sz_rule_reach(views, rule);

    if (reach.surely) {
        add_exit(walk, rule, reach.surely, true);
    }
    if (stopped == reach.surely) {
        return;
    }

    const sz_expr *also_stopped =
        reach.spares_some ? NULL : sz_rule_reach_sample(views, rule, 1);

    if (also_stopped && also_stopped != reach.surely) {
        add_exit(walk, rule, stopped, false);
    }
    else {
        sz_walk_trace(walk, "gets past", rule->line);
    }
}

static void try_redirect(sz_rule_views *views, const sz_mapping *redirect)
{
    try_filter(views, &(sz_rewrite_rule){.line = redirect->line,
                                         .doubt = redirect->doubt,
                                         .pattern = redirect->pattern,
                                         .status = redirect->status});
}

void sz_walk_redirects(sz_walk *walk, const sz_mapping *own,
                       const apr_array_header_t *redirects)
{
    sz_rule_views views;

    sz_rule_views_start(&views, walk, walk->pass.uri);
    if (own) {
        try_redirect(&views, own);
    }
    for (int i = 0; i < sz_list_count(redirects) && !walk->has_ended; i++) {
        try_redirect(&views, APR_ARRAY_IDX(redirects, i, sz_mapping *));
    }
}

/* What the branch so far says of its callers. */
static sz_coverage is_assumed(const sz_walk *walk, const sz_expr *callers)
{
    if (!callers || callers == &sz_every_caller) {
        return callers ? SZ_ALWAYS : SZ_NEVER;
    }
    for (int i = 0; i < walk->premises->nelts; i++) {
        const sz_premise *earlier =
            &APR_ARRAY_IDX(walk->premises, i, sz_premise);

        if (earlier->condition == callers) {
            return earlier->is_met ? SZ_ALWAYS : SZ_NEVER;
        }
    }
    return SZ_MAYBE;
}

/* Whether the pattern names this very route, and says what form its values
 * have, as ^/orders/([A-Z]{3})$ does. The samples may just lack that form. */
static bool describes_values(sz_walk *walk, const sz_rewrite_rule *rule,
                             const char *subject)
{
    apr_size_t head_len = sz_template_head(subject).len;

    if (rule->negated || !subject[head_len]
        || rule->pattern->prefix.len > head_len) {
        return false;
    }

    const char *elsewhere = apr_pstrcat(
        walk->pool, *subject == '/' ? "/-/" : "-/", subject + head_len, NULL);

    return sz_walk_match(walk, rule->pattern, elsewhere) == SZ_NEVER;
}

static bool takes_only_odd_values(sz_rule_views *views,
                                  const sz_rewrite_rule *rule)
{
    sz_walk *walk = views->whole.walk;

    return walk->samples[0]->nelts && !sz_rule_reach_sample(views, rule, 0)
           && !sz_rule_reach_sample(views, rule, 1)
           && !describes_values(walk, rule, views->whole.subject);
}

/* A rule makes one choice at most, however many conditions it has. */
static bool applies(sz_rule_views *views, const sz_rewrite_rule *rule)
{
    sz_walk *walk = views->whole.walk;

    if (!walk->takes_odd_values && takes_only_odd_values(views, rule)) {
        walk->skipped_odd_values = true;
        return false;
    }

    sz_reach reach = sz_rule_reach(views, rule);

    if (is_assumed(walk, reach.possibly) == SZ_NEVER) {
        return false;
    }
    if (is_assumed(walk, reach.surely) == SZ_ALWAYS) {
        return true;
    }

    bool is_met = reach.spares_some || reach.surely == reach.possibly
                      ? sz_walk_choose(walk, 2)
                      : sz_walk_guess(walk, 2);
    const sz_expr *callers = is_met ? reach.possibly : reach.surely;

    if (is_assumed(walk, callers) == SZ_MAYBE) {
        APR_ARRAY_PUSH(walk->premises, sz_premise) =
            (sz_premise){callers, is_met};
    }
    return is_met;
}

/* A rule that only sets a variable is skipped, and the variable is unknown.
 * The exception is the idiom by which a front controller finds its own base
 * URL: it compares the URI with its own tail, so any sample gives the base. */
static void note_base_variable(sz_rule_views *views,
                               const sz_rewrite_rule *rule)
{
    sz_walk *walk = views->whole.walk;
    const sz_rewrite_cond *cond = (const sz_rewrite_cond *)rule->conds->elts;
    const char *value = rule->env ? ap_strchr_c(rule->env, ':') : NULL;

    if (!value || rule->conds->nelts != 1 || !rule->reads_captures
        || !cond->pattern || !ap_strstr_c(cond->input, "%{REQUEST_URI}")
        || !(ap_strstr_c(cond->pattern->text, "\\1")
             || ap_strstr_c(cond->pattern->text, "\\2"))) {
        return;
    }

    bool is_set = sz_rule_reach_sample(views, rule, 0) != NULL;

    apr_table_set(
        walk->env,
        apr_pstrmemdup(walk->pool, rule->env, (apr_size_t)(value - rule->env)),
        is_set ? sz_rule_expand(&views->samples[0], value + 1, false) : "");
    sz_rule_views_start(views, walk, views->whole.subject);
}

static bool starts_with_any_text(const char *template)
{
    return sz_hole_find(template) == template
           && sz_hole_kind_of(template) == SZ_HOLE_ANY;
}

/* splitout_queryargs() */
static const char *take_query(sz_walk *walk, const sz_rewrite_rule *rule,
                              const char *output)
{
    sz_pass *pass = &walk->pass;
    const char *mark = ap_strchr_c(output, '?');

    if (rule->flags & SZ_REWRITE_DROP_QUERY) {
        pass->query = "";
    }
    if (!mark) {
        return output;
    }

    const char *old = rule->flags & SZ_REWRITE_ADD_QUERY ? pass->query : "";
    /* Any text may be empty, and so stands for the "&" too. */
    bool needs_joint = mark[1] && *old && !starts_with_any_text(old);

    pass->query =
        apr_pstrcat(walk->pool, mark + 1, needs_joint ? "&" : "", old, NULL);
    return apr_pstrmemdup(walk->pool, output, (apr_size_t)(mark - output));
}

/* The second half of apply_rewrite_rule(). */
static void substitute(const sz_rule_view *view, const sz_rewrite_rule *rule,
                       const char *directory)
{
    sz_walk *walk = view->walk;
    sz_pass *pass = &walk->pass;
    bool escapes = (rule->flags & SZ_REWRITE_ESCAPE) != 0;
    const char *path =
        take_query(walk, rule, sz_rule_expand(view, rule->output, escapes));

    if (rule->flags & SZ_REWRITE_PROXY) {
        pass->filename = apr_pstrcat(walk->pool, "proxy:", path, NULL);
        /* Without a host it is this server, and checked here once more. */
        if (*path == '/') {
            sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
        }
        return;
    }
    /* A URL is a redirect, and an unknown start may be one. */
    if (ap_is_url(path) || starts_with_any_text(path)
        || (escapes && ap_strchr_c(path, '%'))) {
        walk->is_stopped = ap_is_url(path);
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
    }
    pass->filename =
        *path == '/'
            ? path
            : apr_pstrcat(walk->pool, directory ? directory : "/", path, NULL);
    if (rule->flags & SZ_REWRITE_DROP_PATH_INFO) {
        pass->path_info = "";
    }
}

/* What a rule's pattern is matched against. `directory` is NULL for a server's
 * rules. */
static const char *subject_of(const sz_walk *walk, const char *directory)
{
    const sz_pass *pass = &walk->pass;

    if (!directory) {
        return pass->filename;
    }

    const char *path =
        apr_pstrcat(walk->pool, pass->filename, pass->path_info, NULL);
    apr_size_t len = strlen(directory);

    return strncmp(path, directory, len) == 0 ? path + len : path;
}

/* Returns whether the rule is the last to be tried. */
static bool apply(sz_rule_views *views, const sz_rewrite_rule *rule,
                  const char *directory, sz_rewrote *rewrote)
{
    sz_walk *walk = views->whole.walk;

    sz_walk_trace(walk, "follows", rule->line);
    if (rule->flags & SZ_REWRITE_UNKNOWN) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
        return true;
    }
    walk->pass.has_forced_handler |= (rule->flags & SZ_REWRITE_HANDLER) != 0;
    if (rule->output) {
        substitute(&views->whole, rule, directory);
        sz_rule_views_start(views, walk, subject_of(walk, directory));
        *rewrote =
            rule->flags & SZ_REWRITE_PROXY ? SZ_REWROTE_PROXY : SZ_REWROTE_PATH;
    }
    if (rule->flags & SZ_REWRITE_PASS) {
        *rewrote = SZ_REWROTE_URI;
        return true;
    }
    walk->rewriting_ended |= (rule->flags & SZ_REWRITE_END) != 0;
    return (rule->flags & (SZ_REWRITE_LAST | SZ_REWRITE_PROXY)) != 0;
}

/* apply_rewrite_list() */
sz_rewrote sz_walk_rewrite(sz_walk *walk, const sz_rewrites *rewrites,
                           const sz_rewrite_rule **last)
{
    const sz_rewrite_rule *rules =
        (const sz_rewrite_rule *)rewrites->rules->elts;
    int count = walk->rewriting_ended ? 0 : rewrites->rules->nelts;
    sz_rewrote rewrote = SZ_REWROTE_NOTHING;
    sz_rule_views views;

    *last = NULL;
    if (count && rewrites->doubt) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rewrites->doubt);
    }
    sz_rule_views_start(&views, walk, subject_of(walk, rewrites->directory));
    for (int i = 0; i < count && !walk->has_ended; i++) {
        const sz_rewrite_rule *rule = &rules[i];

        if (walk->pass.is_subrequest
            && (rule->flags & SZ_REWRITE_NOT_IN_SUBREQUEST)) {
            continue;
        }
        walk->pass.may_have_handler |= (rule->flags & SZ_REWRITE_HANDLER) != 0;
        if (!rule->output
            && !(rule->flags & (SZ_REWRITE_FLOW | SZ_REWRITE_HANDLER))) {
            note_base_variable(&views, rule);
            continue;
        }
        if (rule->flags & SZ_REWRITE_STOP) {
            try_filter(&views, rule);
        }
        else if (applies(&views, rule)) {
            *last = rule->output || !*last ? rule : *last;
            if (apply(&views, rule, rewrites->directory, &rewrote)) {
                break;
            }
            i += rule->skip < count ? rule->skip : count;
            continue;
        }
        while (i < count && (rules[i].flags & SZ_REWRITE_CHAIN)) {
            i++;
        }
    }
    return rewrote;
}
