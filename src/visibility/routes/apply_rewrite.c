#include "visibility/routes/apply_rewrite.h"

#include "apr_lib.h"

#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"
#include "base/buf.h"

typedef struct {
    sz_walk *walk;
    const char *directory; /* NULL for a server's rules */
    sz_captures of_rule;
    sz_captures of_cond;
} rewriting;

static const char *variable_of(const rewriting *in, const char *name)
{
    const sz_walk *walk = in->walk;
    const sz_pass *pass = &walk->pass;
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
        {"THE_REQUEST", walk->request_line},
        {"IS_SUBREQ", pass->is_subrequest ? "true" : "false"},
        {"DOCUMENT_ROOT", walk->pass.document_root},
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

static const char *expand(const rewriting *in, const char *text)
{
    apr_pool_t *pool = in->walk->pool;
    sz_buf *out = sz_buf_make(pool, 128);

    for (const char *at = text; *at; at++) {
        bool is_sigil = *at == '$' || *at == '%';
        const char *end =
            is_sigil && at[1] == '{' ? closing_brace(at + 1) : NULL;

        if (end) {
            const char *name =
                apr_pstrmemdup(pool, at + 2, (apr_size_t)(end - at - 2));

            sz_buf_puts(out, *at == '%' ? variable_of(in, name) : SZ_ANY_TEXT);
            at = end;
        }
        else if (is_sigil && apr_isdigit(at[1])) {
            const sz_captures *from = *at == '$' ? &in->of_rule : &in->of_cond;

            sz_buf_puts(out, from->items[*++at - '0']);
        }
        else {
            at += at[0] == '\\' && at[1];
            sz_buf_putc(out, *at);
        }
    }
    return sz_buf_cstr(out);
}

static int passes_file_test(sz_walk *walk, char test, const char *path)
{
    if (test == 'U' || test == 'F') {
        return sz_walk_choose(walk, 2);
    }

    /* The walk has already chosen what its own file is. */
    bool is_own = walk->pass.walked_file && sz_hole_find(path)
                  && strcmp(path, walk->pass.walked_file) == 0;
    sz_file_entry entry = is_own ? (sz_file_entry){.type = walk->pass.file_type}
                                 : sz_walk_entry(walk, path);

    switch (test) {
    case 'f':
        return entry.type == APR_REG;
    case 'd':
        return entry.type == APR_DIR;
    case 's':
        return entry.type == APR_REG
               && (sz_hole_find(path) ? sz_walk_choose(walk, 2)
                                      : !entry.is_empty);
    case 'x':
        return entry.type != APR_NOFILE && sz_walk_choose(walk, 2);
    default:
        return entry.is_link;
    }
}

static bool holds(rewriting *in, const sz_rewrite_cond *cond)
{
    sz_walk *walk = in->walk;
    const char *input = expand(in, cond->input);
    int result;

    if (cond->file_test) {
        return passes_file_test(walk, cond->file_test, input) != cond->negated;
    }
    if (cond->condition) {
        result = sz_walk_meets(walk, cond->condition);
    }
    else {
        result = cond->pattern ? sz_walk_matches(walk, cond->pattern, input)
                               : sz_walk_choose(walk, 2);
    }
    if (result && !cond->negated && !cond->is_comparison) {
        sz_captures_fill(&in->of_cond, SZ_ANY_TEXT);
        if (cond->pattern && !cond->condition) {
            sz_pattern_capture(cond->pattern, input, &in->of_cond, walk->pool);
        }
    }
    return result != cond->negated;
}

static int all_hold(rewriting *in, const apr_array_header_t *conds)
{
    const sz_rewrite_cond *items = (const sz_rewrite_cond *)conds->elts;

    sz_captures_fill(&in->of_cond, "");
    for (int i = 0; i < conds->nelts; i++) {
        if (holds(in, &items[i])) {
            while (i < conds->nelts && items[i].or_next) {
                i++;
            }
        }
        else if (!items[i].or_next) {
            return 0;
        }
    }
    return 1;
}

/* What a rule's pattern is matched against. */
static const char *subject_of(const rewriting *in)
{
    const sz_pass *pass = &in->walk->pass;

    if (!in->directory) {
        return pass->filename;
    }

    const char *path =
        apr_pstrcat(in->walk->pool, pass->filename, pass->path_info, NULL);
    apr_size_t len = strlen(in->directory);

    return strncmp(path, in->directory, len) == 0 ? path + len : path;
}

static int applies(rewriting *in, const sz_rewrite_rule *rule)
{
    sz_walk *walk = in->walk;
    const char *subject = subject_of(in);

    if (sz_walk_matches(walk, rule->pattern, subject) == rule->negated) {
        return 0;
    }
    sz_captures_fill(&in->of_rule, "");
    if (!rule->negated) {
        sz_pattern_capture(rule->pattern, subject, &in->of_rule, walk->pool);
    }
    if (rule->caller_test) {
        sz_captures_fill(&in->of_cond, SZ_ANY_TEXT);
        return sz_walk_meets(walk, rule->caller_test);
    }
    return all_hold(in, rule->conds);
}

/* Virtual hosts have long lists of redirects and refusals, which need no
 * choice. */
static bool takes_exit(const rewriting *in, const sz_rewrite_rule *rule)
{
    if (!(rule->flags & SZ_REWRITE_LEAVE)
        || (rule->conds->nelts && !rule->caller_test)) {
        return false;
    }

    sz_coverage match = sz_walk_match(in->walk, rule->pattern, subject_of(in));

    sz_walk_exit(in->walk,
                 rule->negated ? (sz_coverage)(SZ_ALWAYS - match) : match,
                 rule->caller_test, sz_walk_ending_of(in->walk, rule->status),
                 rule->doubt);
    return true;
}

/* A rule that only sets a variable is skipped, and the variable is unknown.
 * The exception is the idiom by which a front controller finds its own base
 * URL: it compares the URI with its own tail, so any sample gives the base. */
static void note_base_variable(rewriting *in, const sz_rewrite_rule *rule)
{
    sz_walk *walk = in->walk;
    const sz_rewrite_cond *cond = (const sz_rewrite_cond *)rule->conds->elts;
    const char *value = rule->env ? ap_strchr_c(rule->env, ':') : NULL;

    if (!value || rule->conds->nelts != 1 || !cond->pattern || cond->negated
        || !sz_starts_with(cond->input, "%{REQUEST_URI}::$")) {
        return;
    }
    sz_pattern_capture(rule->pattern, subject_of(in), &in->of_rule, walk->pool);

    const char *input = expand(in, cond->input);

    sz_pattern_capture(cond->pattern, input, &in->of_cond, walk->pool);
    apr_table_set(
        walk->env,
        apr_pstrmemdup(walk->pool, rule->env, (apr_size_t)(value - rule->env)),
        sz_pattern_test(cond->pattern, input) ? expand(in, value + 1) : "");
}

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
    pass->query = (rule->flags & SZ_REWRITE_ADD_QUERY) && *pass->query
                      ? apr_pstrcat(walk->pool, mark + 1, SZ_ANY_TEXT, NULL)
                      : mark + 1;
    return apr_pstrmemdup(walk->pool, output, (apr_size_t)(mark - output));
}

static void substitute(rewriting *in, const sz_rewrite_rule *rule)
{
    sz_walk *walk = in->walk;
    sz_pass *pass = &walk->pass;
    const char *path = take_query(walk, rule, expand(in, rule->output));

    if (rule->flags & SZ_REWRITE_PROXY) {
        pass->filename = apr_pstrcat(walk->pool, "proxy:", path, NULL);
        /* Without a host it is this server, and checked here once more. */
        if (*path == '/') {
            sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
        }
        return;
    }
    /* A URL is a redirect, and an unknown start may be one. */
    if (ap_is_url(path) || strncmp(path, SZ_ANY_TEXT, SZ_HOLE_LEN) == 0) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
    }
    pass->filename =
        *path == '/'
            ? path
            : apr_pstrcat(walk->pool, in->directory ? in->directory : "/", path,
                          NULL);
    if (rule->flags & SZ_REWRITE_DROP_PATH_INFO) {
        pass->path_info = "";
    }
}

/* Returns whether the rule is the last to be tried. */
static bool apply(rewriting *in, const sz_rewrite_rule *rule,
                  sz_rewrote *rewrote)
{
    sz_walk *walk = in->walk;

    if (rule->flags & SZ_REWRITE_LEAVE) {
        sz_walk_end(walk, sz_walk_ending_of(walk, rule->status), rule->doubt);
        return true;
    }
    if (rule->output) {
        substitute(in, rule);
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

sz_rewrote sz_walk_rewrite(sz_walk *walk, const sz_rewrites *rewrites,
                           const sz_rewrite_rule **last)
{
    const sz_rewrite_rule *rules =
        (const sz_rewrite_rule *)rewrites->rules->elts;
    int count = walk->rewriting_ended ? 0 : rewrites->rules->nelts;
    rewriting in = {.walk = walk, .directory = rewrites->directory};
    sz_rewrote rewrote = SZ_REWROTE_NOTHING;

    *last = NULL;
    sz_captures_fill(&in.of_cond, "");
    for (int i = 0; i < count && !walk->has_ended; i++) {
        const sz_rewrite_rule *rule = &rules[i];

        if (walk->pass.is_subrequest
            && (rule->flags & SZ_REWRITE_NOT_IN_SUBREQUEST)) {
            continue;
        }
        if (!rule->output && !(rule->flags & SZ_REWRITE_FLOW)) {
            note_base_variable(&in, rule);
        }
        else if (!takes_exit(&in, rule) && applies(&in, rule)) {
            *last = rule->output || !*last ? rule : *last;
            if (apply(&in, rule, &rewrote)) {
                break;
            }
            i += rule->skip < count ? rule->skip : count;
        }
        else {
            while (i < count && (rules[i].flags & SZ_REWRITE_CHAIN)) {
                i++;
            }
        }
    }
    return rewrote;
}
