#include "visibility/sections/rewrite.h"

#include <stdlib.h>

#include "apr_cstr.h"
#include "apr_lib.h"

/* As in parseargline(): mod_rewrite splits its own arguments, and keeps their
 * backslashes. */
static const char *next_word(apr_pool_t *pool, const char **line)
{
    const char *at = *line + strspn(*line, " \t");
    int quote = *at == '"' || *at == '\'' ? *at++ : 0;
    const char *start = at;

    while (*at && (quote ? *at != quote : !apr_isspace(*at))) {
        at += at[0] == '\\' && apr_isspace(at[1]) ? 2 : 1;
    }
    *line = at + (*at != '\0');
    return apr_pstrmemdup(pool, start, (apr_size_t)(at - start));
}

static apr_array_header_t *next_flags(apr_pool_t *pool, const char **line)
{
    const char *word = next_word(pool, line);
    apr_size_t len = strlen(word);

    return apr_cstr_split(
        apr_pstrmemdup(pool, word + (len > 0), len > 2 ? len - 2 : 0), ",", 1,
        pool);
}

static bool flag_is(const char *flag, const char *brief, const char *full)
{
    apr_size_t len = strcspn(flag, "=");

    return (strlen(brief) == len && sz_starts_with(flag, brief))
           || (strlen(full) == len && sz_starts_with(flag, full));
}

static const sz_pattern *read_comparison(const char *text, bool ignore_case,
                                         apr_pool_t *pool)
{
    static const char *const numeric[] = {"-lt", "-le", "-gt",
                                          "-ge", "-eq", "-ne"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(numeric); i++) {
        if (strncmp(text, numeric[i], 3) == 0 && text[3]) {
            return NULL;
        }
    }
    if ((text[0] == '<' || text[0] == '>') && text[1]) {
        return NULL;
    }
    if (text[0] == '=' && text[1]) {
        text = sz_pattern_quote(pool, strcmp(text, "=\"\"") ? text + 1 : "");
    }
    return sz_pattern_make(
        pool, ignore_case ? SZ_PATTERN_CASELESS_REGEX : SZ_PATTERN_REGEX, text);
}

/* Variables that read only the caller mean the same to ap_expr. */
static const sz_expr *read_caller_test(const sz_rewrite_cond *cond,
                                       apr_pool_t *pool,
                                       apr_pool_t *scratch_pool)
{
    const char *input = cond->input;

    for (const char *at = input; *at; at++) {
        if (strchr("$\\'\"", *at) || (at[0] == '%' && at[1] != '{')) {
            return NULL;
        }
    }

    sz_expr *condition = sz_expr_parse(input, true, pool, scratch_pool);

    condition->pattern = cond->pattern;
    return (condition->reads & ~SZ_READS_PROTOCOL) || !ap_strchr_c(input, '%')
               ? NULL
               : condition;
}

static void read_cond(sz_rewrites *rewrites, const char *args, apr_pool_t *pool,
                      apr_pool_t *scratch_pool)
{
    sz_rewrite_cond *cond = apr_array_push(rewrites->pending);
    bool ignore_case = false;
    bool is_understood = true;

    cond->input = next_word(pool, &args);

    const char *test = next_word(pool, &args);
    const apr_array_header_t *flags = next_flags(scratch_pool, &args);

    for (int i = 0; i < flags->nelts; i++) {
        const char *flag = APR_ARRAY_IDX(flags, i, const char *);

        if (flag_is(flag, "NC", "nocase")) {
            ignore_case = true;
        }
        else if (flag_is(flag, "OR", "ornext")) {
            cond->or_next = true;
        }
        else {
            is_understood &= flag_is(flag, "NV", "novary");
        }
    }
    cond->negated = *test == '!';
    test += cond->negated;
    cond->captures = !cond->negated && !(test[0] == '=' && test[1]);
    if (!is_understood) {
        return;
    }
    if (ap_cstr_casecmp(cond->input, "expr") == 0) {
        cond->condition = sz_expr_parse(test, false, pool, scratch_pool);
    }
    else if (test[0] == '-' && test[1] && !test[2]
             && strchr("fsdxhLlUF", test[1])) {
        cond->file_test = test[1];
        cond->captures = false;
    }
    else if ((cond->pattern = read_comparison(test, ignore_case, pool))) {
        cond->condition = read_caller_test(cond, pool, scratch_pool);
    }
}

/* Those that take no value, or whose value does not bear on the route. */
static unsigned bits_of_flag(const char *flag)
{
    static const struct {
        const char *brief;
        const char *full;
        unsigned bits;
    } known[] = {
        {"L", "last", SZ_REWRITE_LAST},
        {"END", "END", SZ_REWRITE_END | SZ_REWRITE_LAST},
        {"C", "chain", SZ_REWRITE_CHAIN},
        {"P", "proxy", SZ_REWRITE_PROXY},
        {"PT", "passthrough", SZ_REWRITE_PASS},
        {"QSA", "qsappend", SZ_REWRITE_ADD_QUERY},
        {"QSD", "qsdiscard", SZ_REWRITE_DROP_QUERY},
        {"DPI", "discardpath", SZ_REWRITE_DROP_PATH_INFO},
        {"NS", "nosubreq", SZ_REWRITE_NOT_IN_SUBREQUEST},
        {"NC", "nocase", SZ_REWRITE_IGNORE_CASE},
        {"H", "handler", SZ_REWRITE_HANDLER},
        {"UnsafePrefixStat", "UnsafePrefixStat", SZ_REWRITE_ANY_FILE},
        {"BCTLS", "BCTLS", 0},
        {"BNP", "backrefernoplus", 0},
        {"CO", "cookie", 0},
        {"NE", "noescape", 0},
        {"T", "type", 0},
        {"UnsafeAllow3F", "UnsafeAllow3F", 0},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(known); i++) {
        if (flag_is(flag, known[i].brief, known[i].full)) {
            return known[i].bits;
        }
    }
    return SZ_REWRITE_UNKNOWN;
}

/* cmd_rewriterule_setflag() */
static void read_flag(sz_rewrite_rule *rule, const char *flag)
{
    const char *equals = ap_strchr_c(flag, '=');
    const char *value = equals ? equals + 1 : "";

    if (flag_is(flag, "R", "redirect")) {
        rule->flags |= SZ_REWRITE_STOP | SZ_REWRITE_NOT_IN_SUBREQUEST;
        rule->status = (int)apr_atoi64(value);
    }
    else if (flag_is(flag, "F", "forbidden") || flag_is(flag, "G", "gone")) {
        rule->flags |= SZ_REWRITE_STOP;
        rule->status = apr_toupper(*flag) == 'F' ? HTTP_FORBIDDEN : HTTP_GONE;
    }
    else if (flag_is(flag, "S", "skip")) {
        rule->flags |= SZ_REWRITE_SKIP;
        rule->skip = (int)(strtoul(value, NULL, 10) & 0xffff);
    }
    else if (flag_is(flag, "E", "env")) {
        rule->env = value;
    }
    /* To escape only spaces and question marks changes no path. */
    else if (flag_is(flag, "B", "backrefescaping")
             && !value[strspn(value, " ?")]) {
        rule->flags |= *value ? 0 : SZ_REWRITE_ESCAPE;
    }
    else {
        rule->flags |= bits_of_flag(flag);
    }
}

static bool reads_only_caller(const sz_rewrite_cond *cond)
{
    return cond->condition && !cond->condition->reads;
}

/* Joins each [OR] list of tests of the caller into one: a list of robots may
 * have thousands of lines. */
static apr_array_header_t *join_caller_tests(const apr_array_header_t *conds,
                                             apr_pool_t *pool)
{
    const sz_rewrite_cond *items = (const sz_rewrite_cond *)conds->elts;
    apr_array_header_t *joined = apr_array_make(pool, 1, sizeof(*items));

    for (int first = 0, last = 0; first < conds->nelts; first = ++last) {
        while (last + 1 < conds->nelts && items[last].or_next
               && reads_only_caller(&items[last])
               && reads_only_caller(&items[last + 1])) {
            last++;
        }
        if (last == first) {
            APR_ARRAY_PUSH(joined, sz_rewrite_cond) = items[first];
            continue;
        }

        apr_array_header_t *clauses =
            apr_array_make(pool, last - first + 1, sizeof(sz_clause));

        for (int i = first; i <= last; i++) {
            APR_ARRAY_PUSH(clauses, sz_clause) =
                (sz_clause){items[i].condition, items[i].negated, i < last};
        }
        APR_ARRAY_PUSH(joined, sz_rewrite_cond) =
            (sz_rewrite_cond){.input = "",
                              .or_next = items[last].or_next,
                              .captures = true,
                              .condition = sz_expr_join(clauses, pool)};
    }
    return joined;
}

static bool has_back_reference(const char *text)
{
    while ((text = strpbrk(text, "$%")) && !apr_isdigit(text[1])) {
        text++;
    }
    return text != NULL;
}

static void read_rule(sz_rewrites *rewrites, const ap_directive_t *directive,
                      apr_pool_t *pool)
{
    sz_rewrite_rule *rule = apr_array_push(rewrites->rules);
    const char *args = directive->args;
    const char *pattern = next_word(pool, &args);
    const char *output = next_word(pool, &args);
    const apr_array_header_t *flags = next_flags(pool, &args);

    for (int i = 0; i < flags->nelts; i++) {
        read_flag(rule, APR_ARRAY_IDX(flags, i, const char *));
    }
    rule->line = apr_psprintf(pool, "%s:%d: RewriteRule", directive->filename,
                              directive->line_num);
    rule->doubt = apr_pstrcat(pool, rule->line,
                              ": it leads where listing cannot follow", NULL);
    rule->negated = *pattern == '!';
    rule->pattern = sz_pattern_make(pool,
                                    rule->flags & SZ_REWRITE_IGNORE_CASE
                                        ? SZ_PATTERN_CASELESS_REGEX
                                        : SZ_PATTERN_REGEX,
                                    pattern + rule->negated);
    rule->output = strcmp(output, "-") != 0 ? output : NULL;
    rule->conds = join_caller_tests(rewrites->pending, pool);
    /* Where a request that is stopped would go does not matter. */
    rule->reads_captures =
        !(rule->flags & SZ_REWRITE_STOP) && has_back_reference(output);
    for (int i = 0; i < rule->conds->nelts; i++) {
        rule->reads_captures |= has_back_reference(
            APR_ARRAY_IDX(rule->conds, i, sz_rewrite_cond).input);
    }
    rewrites->pending = apr_array_make(pool, 1, sizeof(sz_rewrite_cond));
}

static void read_options(sz_rewrites *rewrites, const ap_directive_t *directive,
                         apr_pool_t *pool)
{
    static const struct {
        const char *name;
        unsigned bits;
    } known[] = {
        {"Inherit", SZ_INHERIT},
        {"InheritBefore", SZ_INHERIT_BEFORE},
        {"InheritDown", SZ_INHERIT_DOWN},
        {"InheritDownBefore", SZ_INHERIT_DOWN_BEFORE},
        {"IgnoreInherit", SZ_IGNORE_INHERIT},
        {"AllowNoSlash", SZ_ALLOW_NO_SLASH},
        {"MergeBase", SZ_MERGE_BASE},
        {"UnsafePrefixStat", SZ_ANY_FILE},
        {"AllowAnyURI", 0},
        {"MaxRedirects", 0},
    };

    rewrites->options |= SZ_OPTIONS_SET;
    for (const char *args = directive->args; *args;) {
        const char *word = ap_getword_conf(pool, &args);
        apr_size_t i = 0;

        while (i < SZ_COUNT_OF(known)
               && !flag_is(word, known[i].name, known[i].name)) {
            i++;
        }
        if (i < SZ_COUNT_OF(known)) {
            rewrites->options |= known[i].bits;
        }
        else {
            rewrites->doubt =
                apr_pstrcat(pool, sz_directive_line(directive, pool),
                            ": listing does not understand ", word, NULL);
        }
    }
}

void sz_rewrites_read(sz_rewrites **rewrites, const ap_directive_t *directive,
                      const char *path, apr_pool_t *pool,
                      apr_pool_t *scratch_pool)
{
    if (!*rewrites) {
        *rewrites = apr_palloc(pool, sizeof(**rewrites));
        **rewrites = (sz_rewrites){
            .directory = path && *path && path[strlen(path) - 1] != '/'
                             ? apr_pstrcat(pool, path, "/", NULL)
                             : path,
            .rules = apr_array_make(pool, 2, sizeof(sz_rewrite_rule)),
            .pending = apr_array_make(pool, 1, sizeof(sz_rewrite_cond)),
        };
    }
    if (sz_directive_is(directive, "RewriteRule")) {
        read_rule(*rewrites, directive, pool);
    }
    else if (sz_directive_is(directive, "RewriteCond")) {
        read_cond(*rewrites, directive->args, pool, scratch_pool);
    }
    else if (sz_directive_is(directive, "RewriteOptions")) {
        read_options(*rewrites, directive, pool);
    }
    else if (sz_directive_is(directive, "RewriteBase")) {
        (*rewrites)->base = sz_directive_word(directive, pool);
    }
    else if (sz_directive_is(directive, "RewriteEngine")) {
        (*rewrites)->engine =
            sz_starts_with(sz_directive_word(directive, scratch_pool), "on")
                ? 1
                : -1;
    }
}

void sz_rewrites_merge(sz_rewrites *merged, const sz_rewrites *add,
                       apr_pool_t *pool)
{
    if (!add) {
        return;
    }

    sz_rewrites base = *merged;
    unsigned options = add->options ? add->options : base.options;
    unsigned handed_down = options & SZ_IGNORE_INHERIT ? 0 : base.options;

    *merged = *add;
    merged->options = options;
    merged->doubt = add->options ? add->doubt : base.doubt;
    merged->engine = add->engine ? add->engine : base.engine;
    if (!add->base && (options & SZ_MERGE_BASE)) {
        merged->base = base.base;
    }
    if (!base.rules) {
        return;
    }
    if ((options & SZ_INHERIT) || (handed_down & SZ_INHERIT_DOWN)) {
        merged->rules = apr_array_append(pool, add->rules, base.rules);
    }
    else if ((options & SZ_INHERIT_BEFORE)
             || (handed_down & SZ_INHERIT_DOWN_BEFORE)) {
        merged->rules = apr_array_append(pool, base.rules, add->rules);
    }
}
