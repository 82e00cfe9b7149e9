#include "visibility/match/pattern.h"

#include "apr_fnmatch.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "base/buf.h"

#define RECENT_COUNT 8
#define REGEX_SYNTAX "\\^$.|?*+()[]{}"

struct sz_subject {
    const char *template;
    unsigned number; /* from 1 */
};

/* A pattern's automaton and its latest answers: the walks of one tool ask for
 * the same few again and again. */
typedef struct {
    const sz_pattern *pattern;
    sz_automaton *automaton;
    struct {
        unsigned subject;
        sz_coverage match;
    } recent[RECENT_COUNT];
} compiled;

static bool is_regex(sz_pattern_kind kind)
{
    return kind == SZ_PATTERN_REGEX || kind == SZ_PATTERN_CASELESS_REGEX;
}

/* Whether a "|" may stand outside every group. */
static bool has_outer_choice(const char *regex)
{
    int depth = 0;

    for (const char *at = regex; *at; at++) {
        if (*at == '\\' && at[1]) {
            at++;
        }
        else if (*at == '[') {
            at += 1 + (at[1] == '^');
            at += *at ? 1 + strcspn(at + 1, "]\\[") : 0;
            if (*at != ']' || at[-1] == '\\') {
                return strchr(regex, '|') != NULL;
            }
        }
        else if (*at == '|' && depth <= 0) {
            return true;
        }
        else {
            depth += (*at == '(') - (*at == ')');
        }
    }
    return false;
}

static sz_str prefix_of(sz_pattern_kind kind, const char *text)
{
    if (kind == SZ_PATTERN_GLOB || kind == SZ_PATTERN_PATH_GLOB) {
        return (sz_str){text, strcspn(text, "\\*?[")};
    }
    if (!is_regex(kind)) {
        return sz_str_of(text);
    }
    if (kind != SZ_PATTERN_REGEX || text[0] != '^' || has_outer_choice(text)) {
        return sz_str_of("");
    }

    apr_size_t len = strcspn(++text, REGEX_SYNTAX);

    return (sz_str){text, len - (len && text[len] && strchr("?*{", text[len]))};
}

const sz_pattern *sz_pattern_make(apr_pool_t *pool, sz_pattern_kind kind,
                                  const char *text)
{
    sz_pattern *pattern = apr_palloc(pool, sizeof(*pattern));

    if (is_regex(kind) && (ap_regcomp_get_default_cflags() & AP_REG_ICASE)) {
        kind = SZ_PATTERN_CASELESS_REGEX; /* by RegexDefaultOptions */
    }
    *pattern = (sz_pattern){kind, text, prefix_of(kind, text), NULL};
    if (is_regex(kind)) {
        pattern->regex = ap_pregcomp(
            pool, text,
            AP_REG_EXTENDED | (kind == SZ_PATTERN_REGEX ? 0 : AP_REG_ICASE));
    }
    return pattern;
}

static bool ends_in_slash(sz_str text)
{
    return !text.len || text.ptr[text.len - 1] == '/';
}

bool sz_pattern_test(const sz_pattern *pattern, const char *text)
{
    apr_size_t len = pattern->prefix.len;

    if (strncmp(text, pattern->prefix.ptr, len) != 0) {
        return false;
    }
    switch (pattern->kind) {
    case SZ_PATTERN_EXACT:
        return !text[len];
    case SZ_PATTERN_PREFIX:
        return true;
    case SZ_PATTERN_PATH:
        return ends_in_slash(pattern->prefix) || !text[len] || text[len] == '/';
    case SZ_PATTERN_GLOB:
        return apr_fnmatch(pattern->text, text, 0) == APR_SUCCESS;
    case SZ_PATTERN_PATH_GLOB:
        return apr_fnmatch(pattern->text, text, APR_FNM_PATHNAME)
               == APR_SUCCESS;
    default:
        return pattern->regex && !ap_regexec(pattern->regex, text, 0, NULL, 0);
    }
}

static void put_quoted(sz_buf *regex, char byte)
{
    if (strchr(REGEX_SYNTAX, byte)) {
        sz_buf_putc(regex, '\\');
    }
    sz_buf_putc(regex, byte);
}

static sz_buf *start_with(apr_pool_t *pool, const char *text)
{
    sz_buf *regex = sz_buf_make(pool, strlen(text) + 16);

    sz_buf_putc(regex, '^');
    while (*text) {
        put_quoted(regex, *text++);
    }
    return regex;
}

const char *sz_pattern_quote(apr_pool_t *pool, const char *text)
{
    sz_buf *regex = start_with(pool, text);

    sz_buf_putc(regex, '$');
    return sz_buf_cstr(regex);
}

static const char *glob_as_regex(apr_pool_t *pool, const char *glob,
                                 bool in_segment)
{
    sz_buf *regex = start_with(pool, "");

    for (; *glob; glob++) {
        const char *end = glob[0] == '[' && glob[1] && glob[2]
                              ? ap_strchr_c(glob + 2, ']')
                              : NULL;

        if (*glob == '*' || *glob == '?') {
            sz_buf_puts(regex, in_segment ? "[^/]" : ".");
            sz_buf_puts(regex, *glob == '*' ? "*" : "");
        }
        else if (end) {
            bool negated = glob[1] == '!';

            sz_buf_puts(regex, in_segment ? "(?!/)[" : "[");
            sz_buf_puts(regex, negated ? "^" : "");
            glob += 1 + negated;
            sz_buf_add(regex, (sz_str){glob, (apr_size_t)(end + 1 - glob)});
            glob = end;
        }
        else {
            glob += glob[0] == '\\' && glob[1];
            put_quoted(regex, *glob);
        }
    }
    sz_buf_putc(regex, '$');
    return sz_buf_cstr(regex);
}

static const char *as_regex(apr_pool_t *pool, const sz_pattern *pattern)
{
    sz_buf *regex;

    switch (pattern->kind) {
    case SZ_PATTERN_EXACT:
        return sz_pattern_quote(pool, pattern->text);
    case SZ_PATTERN_PREFIX:
    case SZ_PATTERN_PATH:
        regex = start_with(pool, pattern->text);
        if (pattern->kind == SZ_PATTERN_PATH
            && !ends_in_slash(pattern->prefix)) {
            sz_buf_puts(regex, "(/|$)");
        }
        return sz_buf_cstr(regex);
    case SZ_PATTERN_GLOB:
    case SZ_PATTERN_PATH_GLOB:
        return glob_as_regex(pool, pattern->text,
                             pattern->kind == SZ_PATTERN_PATH_GLOB);
    default:
        return pattern->text;
    }
}

sz_matcher sz_matcher_make(apr_pool_t *pool)
{
    return (sz_matcher){pool, apr_hash_make(pool), apr_hash_make(pool), NULL};
}

static compiled *compile(sz_matcher *matcher, const sz_pattern *pattern)
{
    apr_pool_t *pool = matcher->pool;
    compiled *known = apr_hash_get(matcher->automata, &pattern, sizeof(void *));

    if (!known) {
        known = apr_pcalloc(pool, sizeof(*known));
        known->pattern = pattern;
        known->automaton =
            sz_automaton_of_regex(pool, as_regex(pool, pattern),
                                  pattern->kind == SZ_PATTERN_CASELESS_REGEX);
        apr_hash_set(matcher->automata, &known->pattern, sizeof(void *), known);
    }
    return known;
}

static unsigned number_of(sz_matcher *matcher, const char *template)
{
    const struct sz_subject *subject = matcher->last_subject;

    if (!subject || strcmp(subject->template, template) != 0) {
        subject =
            apr_hash_get(matcher->subjects, template, APR_HASH_KEY_STRING);
    }
    if (!subject) {
        struct sz_subject fresh = {apr_pstrdup(matcher->pool, template),
                                   apr_hash_count(matcher->subjects) + 1};

        subject = apr_pmemdup(matcher->pool, &fresh, sizeof(fresh));
        apr_hash_set(matcher->subjects, subject->template, APR_HASH_KEY_STRING,
                     subject);
    }
    matcher->last_subject = subject;
    return subject->number;
}

static sz_coverage test_one(const sz_pattern *pattern, const char *text)
{
    return sz_pattern_test(pattern, text) ? SZ_ALWAYS : SZ_NEVER;
}

static sz_coverage run(const compiled *known, const char *template,
                       bool has_holes)
{
    sz_automaton *automaton = known->automaton;
    sz_coverage match = sz_automaton_match(automaton, template);

    /* Even on one text, the automaton is many times faster than PCRE. */
    if (!has_holes) {
        return match == SZ_MAYBE ? test_one(known->pattern, template) : match;
    }
    if (match == SZ_MAYBE || automaton->start == automaton->any_text) {
        return match;
    }
    /* httpd's own matcher has the last word on the one text it can try. */
    return test_one(known->pattern, template) == match ? match : SZ_MAYBE;
}

sz_coverage sz_pattern_match(sz_matcher *matcher, const sz_pattern *pattern,
                             const char *template)
{
    sz_str head = sz_template_head(template);
    bool has_holes = template[head.len] != '\0';

    if (!sz_pattern_may_follow(pattern, head)) {
        return SZ_NEVER;
    }
    if (is_regex(pattern->kind) && !pattern->regex) {
        return SZ_MAYBE;
    }
    if (!is_regex(pattern->kind)
        && (!has_holes
            || (pattern->kind <= SZ_PATTERN_PATH
                && pattern->prefix.len < head.len))) {
        return test_one(pattern, template);
    }

    compiled *known = compile(matcher, pattern);
    unsigned subject = number_of(matcher, template);
    unsigned slot = subject % RECENT_COUNT;

    if (known->recent[slot].subject != subject) {
        known->recent[slot].subject = subject;
        known->recent[slot].match = run(known, template, has_holes);
    }
    return known->recent[slot].match;
}

bool sz_pattern_is_exact(sz_matcher *matcher, const sz_pattern *pattern,
                         const char *template)
{
    const sz_automaton *automaton = compile(matcher, pattern)->automaton;

    return !automaton->gave_up && !automaton->is_loose
           && !sz_template_has(template, SZ_HOLE_ANY);
}

void sz_captures_fill(sz_captures *captures, const char *text)
{
    for (apr_size_t i = 0; i < SZ_COUNT_OF(captures->items); i++) {
        captures->items[i] = text;
    }
}

/* Forget the groups that would lie elsewhere with `text` written over the
 * template at `offset`. */
static void compare_groups(const sz_pattern *pattern, const char *template,
                           apr_size_t offset, sz_str text, ap_regmatch_t *spans,
                           apr_pool_t *pool)
{
    char *other = apr_pstrdup(pool, template);
    ap_regmatch_t others[AP_MAX_REG_MATCH];

    memcpy(other + offset, text.ptr, text.len);
    if (ap_regexec(pattern->regex, other, AP_MAX_REG_MATCH, others, 0)) {
        return;
    }
    for (apr_size_t i = 0; i < AP_MAX_REG_MATCH; i++) {
        if (others[i].rm_so != spans[i].rm_so
            || others[i].rm_eo != spans[i].rm_eo) {
            spans[i].rm_so = -1;
        }
    }
}

/* The literal parts of a regular expression, with slashes between them. */
static sz_str words_of(const char *regex, apr_pool_t *pool)
{
    sz_buf *words = sz_buf_make(pool, strlen(regex) + 1);

    for (const char *at = regex; *at; at++) {
        bool is_escaped = *at == '\\' && apr_ispunct(at[1]);

        at += is_escaped;
        sz_buf_putc(
            words,
            (char)(!is_escaped && strchr(REGEX_SYNTAX ":", *at) ? '/' : *at));
    }
    return sz_str_of(sz_buf_cstr(words));
}

/* Try values that look unlike the hole at `offset`, and that start or end with
 * a word of the pattern itself. */
static void vary_hole(const sz_pattern *pattern, const char *template,
                      apr_size_t offset, ap_regmatch_t *spans, apr_pool_t *pool)
{
    static const char *const texts[] = {".", "abcdefghijklm", "Ab-c_d,1;e.fg",
                                        NULL};
    static const char *const numbers[] = {"1.234567e+123", "-", NULL};
    sz_hole_kind kind = sz_hole_kind_of(template + offset);
    bool is_numeric = sz_hole_is_numeric(kind);

    for (const char *const *model = is_numeric
                                        ? numbers + (kind == SZ_HOLE_INTEGER)
                                        : texts + sz_hole_bars_dot(kind);
         *model; model++) {
        compare_groups(pattern, template, offset, sz_str_of(*model), spans,
                       pool);
    }
    for (sz_str rest = words_of(pattern->text, pool); rest.len;) {
        sz_str word = sz_str_cut(&rest, '/');

        if (!word.len || word.len >= SZ_HOLE_LEN
            || (is_numeric && strspn(word.ptr, "0123456789") < word.len)) {
            continue;
        }
        compare_groups(pattern, template, offset + SZ_HOLE_LEN - word.len, word,
                       spans, pool);
        if (*word.ptr != '.' || !sz_hole_bars_dot(kind)) {
            compare_groups(pattern, template, offset, word, spans, pool);
        }
    }
}

void sz_pattern_capture(const sz_pattern *pattern, const char *template,
                        sz_captures *captures, apr_pool_t *pool)
{
    ap_regmatch_t spans[AP_MAX_REG_MATCH];
    bool has_holes = sz_hole_find(template) != NULL;

    if (!pattern->regex
        || ap_regexec(pattern->regex, template, AP_MAX_REG_MATCH, spans, 0)) {
        sz_captures_fill(captures, SZ_ANY_TEXT);
        return;
    }
    for (const char *hole = sz_hole_find(template); hole;
         hole = sz_hole_find(hole + SZ_HOLE_LEN)) {
        vary_hole(pattern, template, (apr_size_t)(hole - template), spans,
                  pool);
    }
    for (apr_size_t i = 0; i < AP_MAX_REG_MATCH; i++) {
        if (spans[i].rm_so >= 0) {
            captures->items[i] =
                sz_template_part(pool, template, (apr_size_t)spans[i].rm_so,
                                 (apr_size_t)spans[i].rm_eo);
        }
        else {
            captures->items[i] = has_holes ? SZ_ANY_TEXT : "";
        }
    }
}
