#include "visibility/sections/expr.h"

#include "apr_lib.h"

#include "authz/agent.h"
#include "base/ascii.h"
#include "base/buf.h"
#include "compose/headers.h"

#define CONDITION_KEY "sezzlee-condition"
#define READS_TO_BIND                                                          \
    (SZ_READS_PATH | SZ_READS_QUERY | SZ_READS_REQUEST_LINE | SZ_READS_PROTOCOL)

static void note_header(sz_expr *condition, const char *name)
{
    /* A call never has Upgrade, by which proxies tell WebSockets apart. The
     * token modules add their headers as they authenticate. */
    if (!name
        || !(sz_header_is_forwarded(name)
             || ap_cstr_casecmp(name, "Upgrade") == 0)
        || ap_cstr_casecmpn(name, "OIDC", 4) == 0
        || ap_cstr_casecmpn(name, "OAUTH2", 6) == 0) {
        condition->reads |= SZ_READS_UNKNOWN;
        return;
    }
    APR_ARRAY_PUSH(condition->headers, const char *) =
        apr_pstrdup(condition->headers->pool, name);
}

static void note_tls_variable(sz_expr *condition, const char *name)
{
    if (!name) {
        condition->reads |= SZ_READS_UNKNOWN;
        return;
    }
    APR_ARRAY_PUSH(condition->tls_variables, const char *) =
        apr_pstrdup(condition->tls_variables->pool, name);
}

static void note_variable(sz_expr *condition, const char *name)
{
    /* These follow from the address, the Host header, the server and the
     * clock. */
    static const char *const of_caller[] = {
        "REMOTE_ADDR",     "CONN_REMOTE_ADDR", "IPV6",
        "HTTPS",           "REQUEST_SCHEME",   "SERVER_ADMIN",
        "SERVER_SOFTWARE", "API_VERSION",      "HTTP_HOST"};
    static const struct {
        const char *name;
        unsigned reads;
        const char *header;
    } others[] = {
        {"REMOTE_USER", SZ_READS_USER, NULL},
        {"AUTH_TYPE", SZ_READS_AUTH_TYPE, NULL},
        {"SERVER_PROTOCOL", SZ_READS_PROTOCOL, NULL},
        {"REQUEST_METHOD", SZ_READS_METHOD, NULL},
        {"REQUEST_URI", SZ_READS_PATH, NULL},
        {"DOCUMENT_URI", SZ_READS_PATH, NULL},
        {"QUERY_STRING", SZ_READS_QUERY, NULL},
        {"THE_REQUEST", SZ_READS_REQUEST_LINE, NULL},
        {"REMOTE_HOST", 0, SZ_REMOTE_HOST},
        {"SERVER_NAME", 0, SZ_SERVER_NAME},
        {"SERVER_PORT", 0, SZ_SERVER_NAME},
        {"HTTP_COOKIE", 0, "Cookie"},
        {"HTTP_FORWARDED", 0, "Forwarded"},
        {"HTTP_REFERER", 0, "Referer"},
        {"HTTP_USER_AGENT", 0, "User-Agent"},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(others); i++) {
        if (ap_cstr_casecmp(name, others[i].name) == 0) {
            condition->reads |= others[i].reads;
            if (others[i].header) {
                note_header(condition, others[i].header);
            }
            return;
        }
    }
    if (ap_cstr_casecmpn(name, "SSL_", 4) == 0) {
        note_tls_variable(condition, name);
    }
    else if (!SZ_ASCII_IS_AMONG(sz_str_of(name), of_caller)
             && ap_cstr_casecmpn(name, "TIME", 4) != 0) {
        condition->reads |= SZ_READS_UNKNOWN;
    }
}

/* `argument` is NULL when it is computed. */
static void note_function(sz_expr *condition, const char *name,
                          const char *argument)
{
    static const char *const of_header[] = {"req", "http", "req_novary"};
    static const char *const pure[] = {
        "tolower",  "toupper", "escape", "unescape", "base64",
        "unbase64", "md5",     "sha1",   "ldap",     "osenv"};

    if (SZ_ASCII_IS_AMONG(sz_str_of(name), of_header)) {
        note_header(condition, argument);
    }
    else if (ap_cstr_casecmp(name, "ssl") == 0) {
        note_tls_variable(condition, argument);
    }
    else if (ap_cstr_casecmp(name, "PeerExtList") == 0) {
        note_tls_variable(condition, "SSL_CLIENT_CERT");
    }
    else if (!SZ_ASCII_IS_AMONG(sz_str_of(name), pure)) {
        condition->reads |= SZ_READS_UNKNOWN;
    }
}

static bool is_pure_operator(const ap_expr_lookup_parms *parms)
{
    static const char *const binary[] = {"ipmatch", "strmatch", "strcmatch",
                                         "fnmatch"};

    return parms->type == AP_EXPR_FUNC_OP_BINARY
               ? SZ_ASCII_IS_AMONG(sz_str_of(parms->name), binary)
               : strchr("nzTR", parms->name[0]) != NULL;
}

static int note_lookup(ap_expr_lookup_parms *parms)
{
    void *found;

    apr_pool_userdata_get(&found, CONDITION_KEY, parms->ptemp);

    sz_expr *condition = found;

    if (parms->type == AP_EXPR_FUNC_VAR) {
        note_variable(condition, parms->name);
    }
    else if (parms->type == AP_EXPR_FUNC_STRING
             || parms->type == AP_EXPR_FUNC_LIST) {
        note_function(condition, parms->name, parms->arg);
    }
    else if (!is_pure_operator(parms)) {
        condition->reads |= SZ_READS_UNKNOWN;
    }
    return ap_expr_lookup_default(parms);
}

static sz_coverage constant_of(const char *text)
{
    text += strspn(text, " ");

    sz_str word = {text, strcspn(text, " ")};

    if (text[word.len + strspn(text + word.len, " ")]) {
        return SZ_MAYBE;
    }
    if (sz_str_is(word, "true")) {
        return SZ_ALWAYS;
    }
    return sz_str_is(word, "false") ? SZ_NEVER : SZ_MAYBE;
}

sz_expr *sz_expr_parse(const char *text, bool is_string, apr_pool_t *pool,
                       apr_pool_t *scratch_pool)
{
    sz_expr *condition = apr_palloc(pool, sizeof(*condition));
    ap_expr_info_t *expr = apr_palloc(pool, sizeof(*expr));

    *expr = (ap_expr_info_t){
        .filename = "mod_sezzlee",
        .flags = AP_EXPR_FLAG_DONT_VARY
                 | (is_string ? AP_EXPR_FLAG_STRING_RESULT : 0),
    };
    *condition = (sz_expr){
        .text = text,
        .expr = expr,
        .is_string = is_string,
        .constant = constant_of(text),
        .headers = apr_array_make(pool, 0, sizeof(const char *)),
        .tls_variables = apr_array_make(pool, 0, sizeof(const char *)),
    };
    apr_pool_userdata_setn(condition, CONDITION_KEY, NULL, scratch_pool);
    /* Only an expression is sure to be tried on the request that logged in. */
    if (ap_expr_parse(pool, scratch_pool, expr, text, note_lookup)
        || (is_string && (condition->reads & SZ_READS_AUTH_TYPE))) {
        condition->reads |= SZ_READS_UNKNOWN;
    }
    return condition;
}

static void add_new_names(apr_array_header_t *names,
                          const apr_array_header_t *more)
{
    for (int i = 0; i < more->nelts; i++) {
        const char *name = APR_ARRAY_IDX(more, i, const char *);

        if (!ap_array_str_contains(names, name)) {
            APR_ARRAY_PUSH(names, const char *) = name;
        }
    }
}

sz_expr *sz_expr_join(const apr_array_header_t *clauses, apr_pool_t *pool)
{
    sz_expr *all = apr_palloc(pool, sizeof(*all));

    *all = (sz_expr){.text = "true",
                     .constant = SZ_MAYBE,
                     .headers = apr_array_make(pool, 1, sizeof(char *)),
                     .tls_variables = apr_array_make(pool, 0, sizeof(char *)),
                     .clauses = clauses};
    for (int i = 0; i < clauses->nelts; i++) {
        const sz_expr *part = APR_ARRAY_IDX(clauses, i, sz_clause).condition;

        add_new_names(all->headers, part->headers);
        add_new_names(all->tls_variables, part->tls_variables);
    }
    return all;
}

bool sz_expr_varies(const sz_expr *condition)
{
    return !(condition->reads & SZ_READS_UNKNOWN)
           && (condition->tool_globs || condition->headers->nelts
               || (condition->reads & READS_TO_BIND));
}

static bool is_set_by_tool(const sz_tool *tool, const char *header)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];
        const char *name =
            argument->place == SZ_IN_COOKIE ? "Cookie" : argument->wire_name;

        if ((argument->place == SZ_IN_HEADER || argument->place == SZ_IN_COOKIE)
            && argument->source != SZ_FROM_NOWHERE
            && ap_cstr_casecmp(name, header) == 0) {
            return true;
        }
    }
    return false;
}

bool sz_shape_changes_header(const sz_request_shape *shape, const char *name)
{
    return apr_table_get(shape->edited_headers, name)
           || (shape->tool && is_set_by_tool(shape->tool, name));
}

static bool reads_changed_header(const sz_expr *condition,
                                 const sz_request_shape *shape)
{
    for (int i = 0; i < condition->headers->nelts; i++) {
        const char *name = APR_ARRAY_IDX(condition->headers, i, const char *);

        if (sz_shape_changes_header(shape, name)) {
            return true;
        }
    }
    return false;
}

/* A comparison of a variable with a constant. */
typedef struct {
    sz_pattern_kind kind;
    bool negated;
    sz_str operand;
    const char *end;
} comparison;

/* `at` follows the variable. Returns false for any other use of it. */
static bool read_comparison(const char *at, comparison *test)
{
    static const struct {
        const char *name;
        sz_pattern_kind kind;
    } operators[] = {
        {"=~", SZ_PATTERN_REGEX},       {"!~", SZ_PATTERN_REGEX},
        {"==", SZ_PATTERN_EXACT},       {"!=", SZ_PATTERN_EXACT},
        {"-strmatch", SZ_PATTERN_GLOB}, {"-fnmatch", SZ_PATTERN_PATH_GLOB},
    };
    apr_size_t i = 0;

    at += strspn(at, " \t");
    while (strncmp(at, operators[i].name, strlen(operators[i].name)) != 0) {
        if (++i == SZ_COUNT_OF(operators)) {
            return false;
        }
    }
    test->kind = operators[i].kind;
    test->negated = *at == '!';
    at += strlen(operators[i].name);
    at += strspn(at, " \t");

    bool is_regex = test->kind == SZ_PATTERN_REGEX;

    at += is_regex && *at == 'm';
    test->end = *at ? ap_strchr_c(at + 1, *at) : NULL;
    if (!test->end || test->end[-1] == '\\') {
        return false;
    }
    test->operand = (sz_str){at + 1, (apr_size_t)(test->end++ - at - 1)};
    if (is_regex && *test->end == 'i') {
        test->kind = SZ_PATTERN_CASELESS_REGEX;
        test->end++;
    }
    /* A string may hold variables and escapes, or be joined to another. */
    return is_regex ? !apr_isalpha(*test->end)
                    : (*at == '\'' || *at == '"')
                          && strcspn(at + 1, "%$\\") > test->operand.len - 1
                          && test->end[strspn(test->end, " \t")] != '.';
}

static sz_coverage match_comparison(sz_expr_binder *binder, const char *start,
                                    const comparison *test,
                                    const char *template)
{
    apr_pool_t *pool = binder->matcher.pool;
    apr_ssize_t len = test->end - start;
    const sz_pattern *pattern = apr_hash_get(binder->patterns, start, len);

    if (!pattern) {
        pattern =
            sz_pattern_make(pool, test->kind, sz_str_dup(pool, test->operand));
        apr_hash_set(binder->patterns,
                     apr_pmemdup(pool, start, (apr_size_t)len), len, pattern);
    }

    return sz_coverage_negate(
        sz_pattern_match(&binder->matcher, pattern, template), test->negated);
}

static bool starts_operand(const char *text, const char *at)
{
    while (at > text && apr_isspace(at[-1])) {
        at--;
    }
    return at == text || strchr("(!&|", at[-1]);
}

static bool has_back_reference(const char *text)
{
    while ((text = ap_strchr_c(text, '$')) && !apr_isdigit(text[1])) {
        text++;
    }
    return text != NULL;
}

/* The text, with "true" or "false" for each test of `variable` that comes out
 * the same for all of its template. ap_expr does not show its parse tree. */
static const char *settle_comparisons(sz_expr_binder *binder, const char *text,
                                      const char *variable,
                                      const char *template, apr_pool_t *pool)
{
    sz_buf *settled = sz_buf_make(pool, strlen(text) + 1);
    const char *copied = text;

    for (const char *at = ap_strstr_c(text, variable); at;
         at = ap_strstr_c(at + 1, variable)) {
        comparison test;

        if (at < copied || !starts_operand(text, at)
            || !read_comparison(at + strlen(variable), &test)) {
            continue;
        }

        sz_coverage match = match_comparison(binder, at, &test, template);

        if (match != SZ_MAYBE) {
            sz_buf_add(settled, (sz_str){copied, (apr_size_t)(at - copied)});
            sz_buf_puts(settled, match == SZ_ALWAYS ? " true " : " false ");
            copied = test.end;
        }
    }
    sz_buf_puts(settled, copied);
    return sz_buf_cstr(settled);
}

/* The one condition with this text, and with what `wanted` has bound. */
static const sz_expr *variant_of(sz_expr_binder *binder, const sz_expr *wanted,
                                 apr_pool_t *scratch_pool)
{
    const char *key = apr_psprintf(scratch_pool, "%d %d %u %pp %s\n%s\n%s\n%s",
                                   wanted->is_string, wanted->is_in_subrequest,
                                   wanted->reads & SZ_READS_UNKNOWN,
                                   wanted->pattern, wanted->text, wanted->uri,
                                   wanted->query, wanted->request_line);
    sz_expr *variant =
        apr_hash_get(binder->conditions, key, APR_HASH_KEY_STRING);

    if (!variant) {
        apr_pool_t *pool = binder->pool;

        variant = sz_expr_parse(apr_pstrdup(pool, wanted->text),
                                wanted->is_string, pool, scratch_pool);
        variant->reads |= wanted->reads & SZ_READS_UNKNOWN;
        variant->is_in_subrequest = wanted->is_in_subrequest;
        variant->pattern = wanted->pattern;
        variant->uri = apr_pstrdup(pool, wanted->uri);
        variant->query = apr_pstrdup(pool, wanted->query);
        variant->request_line = apr_pstrdup(pool, wanted->request_line);
        apr_hash_set(binder->conditions, apr_pstrdup(binder->matcher.pool, key),
                     APR_HASH_KEY_STRING, variant);
    }
    return variant;
}

static bool has_holes(const char *template)
{
    return template && sz_hole_find(template);
}

const sz_expr *sz_expr_bind(sz_expr_binder *binder, const sz_expr *condition,
                            const sz_request_shape *shape,
                            apr_pool_t *scratch_pool)
{
    sz_expr wanted = *condition;

    if (condition->tool_globs) {
        bool covered =
            shape->tool
            && sz_agent_covers_tool(condition->tool_globs, shape->tool);

        wanted.text = covered ? "true" : "false";
        return variant_of(binder, &wanted, scratch_pool);
    }
    if ((wanted.reads & (SZ_READS_PATH | SZ_READS_REQUEST_LINE))
        && !wanted.is_string && !has_back_reference(wanted.text)) {
        wanted.text = settle_comparisons(binder, wanted.text, "%{REQUEST_URI}",
                                         shape->uri, scratch_pool);
        wanted.text = settle_comparisons(binder, wanted.text, "%{THE_REQUEST}",
                                         shape->request_line, scratch_pool);

        const sz_expr *settled = variant_of(binder, &wanted, scratch_pool);

        if (!sz_expr_varies(settled)) {
            return settled;
        }
        wanted = *settled;
    }
    wanted.uri = wanted.reads & SZ_READS_PATH ? shape->uri : NULL;
    wanted.query = wanted.reads & SZ_READS_QUERY ? shape->query : NULL;
    wanted.request_line =
        wanted.reads & SZ_READS_REQUEST_LINE ? shape->request_line : NULL;
    wanted.is_in_subrequest =
        shape->is_subrequest && (wanted.reads & SZ_READS_PROTOCOL);
    if (has_holes(wanted.uri) || has_holes(wanted.query)
        || has_holes(wanted.request_line)
        || reads_changed_header(&wanted, shape)) {
        wanted.reads |= SZ_READS_UNKNOWN;
        wanted.uri = wanted.query = wanted.request_line = NULL;
    }
    else if (!(condition->reads & READS_TO_BIND)) {
        return condition;
    }
    return variant_of(binder, &wanted, scratch_pool);
}

void sz_expr_prepare(const sz_expr *condition, request_rec *r)
{
    if (condition->uri) {
        r->uri = apr_pstrdup(r->pool, condition->uri);
    }
    if (condition->request_line) {
        r->the_request = apr_pstrdup(r->pool, condition->request_line);
    }
    if (condition->is_in_subrequest) {
        r->protocol = "INCLUDED";
    }
    r->args = apr_pstrdup(r->pool, condition->query);
}

static bool all_clauses_hold(const apr_array_header_t *clauses, request_rec *r)
{
    bool has_held = false;

    for (int i = 0; i < clauses->nelts; i++) {
        const sz_clause *clause = &APR_ARRAY_IDX(clauses, i, sz_clause);

        has_held =
            has_held
            || (sz_expr_test(clause->condition, r) > 0) != clause->negated;
        if (!clause->or_next && !has_held) {
            return false;
        }
        has_held &= clause->or_next;
    }
    return true;
}

int sz_expr_test(const sz_expr *condition, request_rec *r)
{
    const char *error = NULL;

    if (condition->clauses) {
        return all_clauses_hold(condition->clauses, r);
    }
    sz_expr_prepare(condition, r);
    if (!condition->is_string) {
        int result = ap_expr_exec(r, condition->expr, &error);

        return result < 0 ? -1 : result > 0;
    }

    const char *text = ap_expr_str_exec(r, condition->expr, &error);

    return error ? -1 : sz_pattern_test(condition->pattern, text ? text : "");
}
