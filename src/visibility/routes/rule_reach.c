#include "visibility/routes/rule_reach.h"

#include "apr_lib.h"

#include "base/buf.h"
#include "visibility/routes/access_check.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"

const sz_expr sz_every_caller;

void sz_rule_views_start(sz_rule_views *views, sz_walk *walk,
                         const char *subject)
{
    views->whole =
        (sz_rule_view){.walk = walk, .pass = walk->pass, .subject = subject};
    sz_captures_fill(&views->whole.of_rule, "");
    sz_captures_fill(&views->whole.of_cond, "");
    views->sample_count = 0;
}

static void make_sample(sz_rule_view *view, const sz_rule_view *whole,
                        int sample)
{
    const apr_array_header_t *values = whole->walk->samples[sample];
    sz_names names = {(const char *const *)values->elts,
                      (apr_size_t)values->nelts};
    sz_pass *pass = &view->pass;
    const char **texts[] = {&view->subject,    &pass->uri,
                            &pass->query,      &pass->request_line,
                            &pass->filename,   &pass->path_info,
                            &pass->walked_file};

    *view = *whole;
    view->last_input = NULL;
    for (apr_size_t i = 0; i < SZ_COUNT_OF(texts); i++) {
        if (*texts[i]) {
            *texts[i] = sz_template_fill(view->walk->pool, *texts[i], names);
        }
    }
}

/* lookup_variable() */
static const char *variable_of(const sz_rule_view *view, const char *name)
{
    const sz_walk *walk = view->walk;
    const sz_pass *pass = &view->pass;
    const struct {
        const char *name;
        const char *value;
    } known[] = {
        {"REQUEST_URI", pass->uri},
        {"REQUEST_FILENAME", pass->filename},
        {"SCRIPT_FILENAME", pass->filename},
        {"PATH_INFO", pass->path_info},
        {"QUERY_STRING", pass->query},
        {"REQUEST_METHOD", pass->method},
        {"THE_REQUEST", pass->request_line},
        {"IS_SUBREQ", pass->is_subrequest ? "true" : "false"},
        {"DOCUMENT_ROOT", pass->document_root},
        {"ENV:REDIRECT_STATUS",
         walk->pass_count > pass->is_subrequest ? "200" : ""},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(known); i++) {
        if (ap_cstr_casecmp(name, known[i].name) == 0) {
            return known[i].value;
        }
    }

    const char *value = sz_starts_with(name, "ENV:")
                            ? apr_table_get(walk->env, name + 4)
                            : NULL;

    return value ? value : SZ_ANY_TEXT;
}

static const char *closing_brace(const char *at)
{
    for (int depth = 0; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (!depth) {
            return at;
        }
    }
    return NULL;
}

/* escape_backref(), which leaves the digits of a hole as they are. */
static void put_escaped(sz_buf *out, const char *text)
{
    for (; *text; text++) {
        if (apr_isalnum(*text) || *text == '_') {
            sz_buf_putc(out, *text);
        }
        else {
            sz_buf_puts(
                out, apr_psprintf(out->pool, "%%%02x", (unsigned char)*text));
        }
    }
}

const char *sz_rule_expand(const sz_rule_view *view, const char *text,
                           bool escapes)
{
    apr_pool_t *pool = view->walk->pool;
    sz_buf *out = sz_buf_make(pool, 128);

    for (const char *at = text; *at; at++) {
        bool is_sigil = *at == '$' || *at == '%';
        const char *end =
            is_sigil && at[1] == '{' ? closing_brace(at + 1) : NULL;

        if (end) {
            const char *name =
                apr_pstrmemdup(pool, at + 2, (apr_size_t)(end - at - 2));

            sz_buf_puts(out,
                        *at == '%' ? variable_of(view, name) : SZ_ANY_TEXT);
            at = end;
        }
        else if (is_sigil && apr_isdigit(at[1])) {
            const sz_captures *from =
                *at == '$' ? &view->of_rule : &view->of_cond;

            (escapes ? put_escaped : sz_buf_puts)(out,
                                                  from->items[*++at - '0']);
        }
        else {
            at += at[0] == '\\' && at[1];
            sz_buf_putc(out, *at);
        }
    }
    return sz_buf_cstr(out);
}

static const char *input_of(sz_rule_view *view, const sz_rewrite_rule *rule,
                            const sz_rewrite_cond *cond)
{
    if (rule->reads_captures || !view->last_input
        || strcmp(view->last_input, cond->input) != 0) {
        view->last_input = cond->input;
        view->last_value = sz_rule_expand(view, cond->input, false);
    }
    return view->last_value;
}

static sz_coverage if_so(bool holds, sz_coverage then)
{
    return holds ? then : SZ_NEVER;
}

static sz_coverage test_file(const sz_rule_view *view, char test,
                             const char *path)
{
    sz_walk *walk = view->walk;
    /* The walk has already chosen what a file with a hole is. */
    bool is_chosen = view->pass.walked_file
                     && strcmp(path, view->pass.walked_file) == 0
                     && sz_hole_find(walk->pass.walked_file);
    sz_file_entry entry = is_chosen
                              ? (sz_file_entry){.type = walk->pass.file_type}
                              : sz_walk_entry(walk, path);

    if (entry.type == APR_UNKFILE || test == 'U' || test == 'F') {
        return SZ_MAYBE;
    }
    switch (test) {
    case 'f':
        return if_so(entry.type == APR_REG, SZ_ALWAYS);
    case 'd':
        return if_so(entry.type == APR_DIR, SZ_ALWAYS);
    case 's':
        return if_so(entry.type == APR_REG && !entry.is_empty,
                     is_chosen ? SZ_MAYBE : SZ_ALWAYS);
    case 'x':
        return if_so(entry.type != APR_NOFILE, SZ_MAYBE);
    default:
        return if_so(entry.is_link, SZ_ALWAYS);
    }
}

/* RewriteConds that are joined by [OR], or a lone one. */
typedef struct {
    bool holds;    /* for every request */
    int doubts;    /* members that hold for some arguments, or may */
    bool is_exact; /* the last of those fails for some */
    apr_array_header_t *caller_tests; /* of sz_clause, or NULL */
} cond_group;

static void add_clause(apr_array_header_t **clauses, const sz_expr *condition,
                       bool negated, apr_pool_t *pool)
{
    if (!*clauses) {
        *clauses = apr_array_make(pool, 1, sizeof(sz_clause));
    }

    /* Member by member, since its padding is hashed too. */
    sz_clause *clause = apr_array_push(*clauses);

    clause->condition = condition;
    clause->negated = negated;
    clause->or_next = true;
}

/* apply_rewrite_cond() */
static void add_cond(cond_group *group, sz_rule_view *view,
                     const sz_rewrite_rule *rule, const sz_rewrite_cond *cond)
{
    sz_walk *walk = view->walk;
    const sz_expr *test =
        cond->condition
            ? sz_walk_caller_test(walk, &view->pass, cond->condition)
            : NULL;
    const char *input = cond->condition ? NULL : input_of(view, rule, cond);
    sz_coverage match = test ? test->constant : SZ_MAYBE;

    if (input && cond->file_test) {
        match = test_file(view, cond->file_test, input);
    }
    else if (input && cond->pattern) {
        match = sz_walk_match(walk, cond->pattern, input);
    }
    match = sz_coverage_negate(match, cond->negated);
    if (match != SZ_NEVER && rule->reads_captures) {
        bool is_only_match = !group->doubts && !group->caller_tests
                             && (match == SZ_ALWAYS || !cond->or_next);

        if (cond->captures && is_only_match && input && cond->pattern) {
            sz_pattern_capture(cond->pattern, input, &view->of_cond,
                               walk->pool);
        }
        else if (cond->captures) {
            sz_captures_fill(&view->of_cond, SZ_ANY_TEXT);
        }
    }
    group->holds = match == SZ_ALWAYS;
    if (match == SZ_MAYBE && test) {
        add_clause(&group->caller_tests, test, cond->negated, walk->pool);
    }
    else if (match == SZ_MAYBE) {
        group->doubts++;
        group->is_exact = input && cond->pattern
                          && sz_pattern_is_exact(&walk->builder->binder.matcher,
                                                 cond->pattern, input);
    }
}

/* Tries the group that starts at `*index`, and moves that past it. */
static cond_group try_group(sz_rule_view *view, const sz_rewrite_rule *rule,
                            int *index)
{
    cond_group group = {0};
    bool goes_on = true;

    while (goes_on && *index < rule->conds->nelts) {
        const sz_rewrite_cond *cond =
            &APR_ARRAY_IDX(rule->conds, (*index)++, sz_rewrite_cond);

        if (!group.holds) {
            add_cond(&group, view, rule, cond);
        }
        goes_on = cond->or_next;
    }
    /* mod_rewrite applies a rule whose last condition has [OR] and fails. */
    group.holds |= goes_on;
    if (group.caller_tests) {
        APR_ARRAY_IDX(group.caller_tests, group.caller_tests->nelts - 1,
                      sz_clause)
            .or_next = false;
    }
    return group;
}

/* The one test with these clauses. */
static const sz_expr *join_clauses(sz_builder *builder,
                                   const apr_array_header_t *clauses)
{
    if (!clauses) {
        return &sz_every_caller;
    }

    apr_ssize_t len = (apr_ssize_t)clauses->nelts * clauses->elt_size;
    const sz_expr *test =
        apr_hash_get(builder->caller_tests, clauses->elts, len);

    if (!test) {
        clauses = apr_array_copy(builder->reader.pool, clauses);
        test = sz_expr_join(clauses, builder->reader.pool);
        apr_hash_set(builder->caller_tests, clauses->elts, len, test);
    }
    return test;
}

static apr_array_header_t *and_also(apr_array_header_t *clauses,
                                    apr_array_header_t *more)
{
    return clauses ? apr_array_append(clauses->pool, clauses, more) : more;
}

static sz_reach try_conds(sz_rule_view *view, const sz_rewrite_rule *rule,
                          bool is_sure)
{
    sz_builder *builder = view->walk->builder;
    apr_array_header_t *sufficient = NULL;
    apr_array_header_t *necessary = NULL;
    sz_reach reach = {0};

    for (int i = 0; i < sz_list_count(rule->conds);) {
        cond_group group = try_group(view, rule, &i);

        if (group.holds) {
            continue;
        }
        if (group.caller_tests) {
            sufficient = and_also(sufficient, group.caller_tests);
            necessary = group.doubts ? necessary
                                     : and_also(necessary, group.caller_tests);
        }
        else if (group.doubts) {
            is_sure = false;
            reach.spares_some |= group.doubts == 1 && group.is_exact;
        }
        else {
            return (sz_reach){NULL, NULL, true};
        }
    }
    reach.possibly = join_clauses(builder, necessary);
    if (is_sure) {
        reach.surely = sufficient == necessary
                           ? reach.possibly
                           : join_clauses(builder, sufficient);
    }
    return reach;
}

/* The first half of apply_rewrite_rule(). */
static sz_reach try_rule(sz_rule_view *view, const sz_rewrite_rule *rule)
{
    sz_walk *walk = view->walk;
    sz_coverage match = rule->pattern
                            ? sz_walk_match(walk, rule->pattern, view->subject)
                            : SZ_ALWAYS;

    match = sz_coverage_negate(match, rule->negated);
    if (match == SZ_NEVER) {
        return (sz_reach){NULL, NULL, true};
    }
    if (rule->reads_captures) {
        sz_captures_fill(&view->of_cond, "");
        sz_captures_fill(&view->of_rule, "");
    }
    if (rule->reads_captures && !rule->negated) {
        sz_pattern_capture(rule->pattern, view->subject, &view->of_rule,
                           walk->pool);
    }

    sz_reach reach = try_conds(view, rule, match == SZ_ALWAYS);

    reach.spares_some |= match == SZ_MAYBE
                         && sz_pattern_is_exact(&walk->builder->binder.matcher,
                                                rule->pattern, view->subject);
    return reach;
}

sz_reach sz_rule_reach(sz_rule_views *views, const sz_rewrite_rule *rule)
{
    return try_rule(&views->whole, rule);
}

const sz_expr *sz_rule_reach_sample(sz_rule_views *views,
                                    const sz_rewrite_rule *rule, int sample)
{
    for (; views->sample_count <= sample; views->sample_count++) {
        make_sample(&views->samples[views->sample_count], &views->whole,
                    views->sample_count);
    }
    return try_rule(&views->samples[sample], rule).possibly;
}
