/* The grammar of RFC 9535, by recursive descent. After a fault the parser
 * stands at the end of its text, so every function soon returns. */
#include "document/jsonpath.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/utf8.h"

#define MOST_TERMS 1000
#define LARGEST_INDEX APR_INT64_C(9007199254740991)

typedef sz_jsonpath_term term;

typedef struct {
    const char *at;
    const char *fault;
    int terms;
    apr_pool_t *pool;
} parser;

static void expected(parser *in, const char *what)
{
    if (!in->fault) {
        in->fault = apr_psprintf(
            in->pool, "expected %s at %s", what,
            *in->at ? sz_utf8_excerpt(in->pool, sz_str_of(in->at)) : "the end");
    }
    in->at = "";
}

static void skip_space(parser *in)
{
    while (sz_ascii_is_space(*in->at)) {
        in->at++;
    }
}

static bool take(parser *in, const char *token)
{
    apr_size_t len = strlen(token);
    bool is_there = strncmp(in->at, token, len) == 0;

    in->at += is_there ? len : 0;
    return is_there;
}

/* With the space around it. */
static bool take_spaced(parser *in, const char *token)
{
    skip_space(in);
    bool is_there = take(in, token);
    skip_space(in);
    return is_there;
}

static void need(parser *in, const char *token)
{
    skip_space(in);
    if (!take(in, token)) {
        expected(in, token);
    }
}

/* Bounds the recursion of parsing, and of evaluating. */
static void count_term(parser *in)
{
    if (++in->terms > MOST_TERMS) {
        expected(
            in, "at most " APR_STRINGIFY(MOST_TERMS) " terms, and so the end,");
    }
}

static term *make(parser *in, sz_jsonpath_kind kind, const term *left,
                  const term *right)
{
    term made = {.kind = kind, .left = left, .right = right};

    return apr_pmemdup(in->pool, &made, sizeof(made));
}

/* Literals. */

/* A string between either kind of quotes, as JSON. */
static sz_json read_string(parser *in)
{
    const char *start = in->at;
    char quote = *in->at++;
    sz_buf *json = sz_buf_make(in->pool, 0);
    bool is_valid = true;

    sz_buf_putc(json, '"');
    for (; *in->at && *in->at != quote; in->at++) {
        bool is_escaped = in->at[0] == '\\' && in->at[1];

        in->at += is_escaped;
        is_valid &= !is_escaped || *in->at != '"' || quote == '"';
        if (*in->at == '"'
            || (is_escaped && !(*in->at == '\'' && quote == '\''))) {
            sz_buf_putc(json, '\\');
        }
        sz_buf_putc(json, *in->at);
    }
    sz_buf_putc(json, '"');

    sz_json string = sz_json_parse(in->pool, sz_buf_str(json), NULL);
    if (!*in->at || !is_valid || !string.type) {
        in->at = start;
        expected(in, "a string with JSON's escapes");
        return sz_json_trusted(sz_str_of("\"\""));
    }
    in->at++;
    return string;
}

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* Returns false when none starts here. */
static bool read_index(parser *in, apr_int64_t *index)
{
    sz_str text = {in->at, strspn(in->at, "-0123456789")};

    if (!text.len) {
        return false;
    }
    sz_json number = sz_json_parse(in->pool, text, NULL);
    *index = number.type ? sz_json_integer(number) : 0;
    if (!number.type || sz_str_is(text, "-0") || *index > LARGEST_INDEX
        || *index < -LARGEST_INDEX) {
        expected(in, "an index");
        return true;
    }
    in->at += text.len;
    return true;
}

/* Queries. */

static const term *read_or(parser *in);

static void read_index_or_slice(parser *in, sz_pick *pick)
{
    pick->kind = SZ_PICK_INDEX;
    pick->has_start = read_index(in, &pick->start);
    if (take_spaced(in, ":")) {
        pick->kind = SZ_PICK_SLICE;
        pick->stride = 1;
        pick->has_end = read_index(in, &pick->end);
        if (take_spaced(in, ":")) {
            read_index(in, &pick->stride);
        }
    }
    else if (!pick->has_start) {
        expected(in, "a name in quotes, *, an index, a slice or a filter");
    }
}

/* What follows "[". */
static const sz_pick *read_picks(parser *in)
{
    const sz_pick *first = NULL;
    const sz_pick **last = &first;

    do {
        sz_pick *pick = apr_pcalloc(in->pool, sizeof(*pick));

        skip_space(in);
        if (is_quote(*in->at)) {
            pick->kind = SZ_PICK_NAME;
            pick->name = sz_json_string(in->pool, read_string(in));
        }
        else if (take(in, "*")) {
            pick->kind = SZ_PICK_ALL;
        }
        else if (take(in, "?")) {
            pick->kind = SZ_PICK_FILTER;
            pick->filter = read_or(in);
        }
        else {
            read_index_or_slice(in, pick);
        }
        *last = pick;
        last = &pick->next;
    } while (take_spaced(in, ","));
    need(in, "]");
    return first;
}

static bool starts_name(char byte)
{
    return apr_isalpha(byte) || byte == '_' || (byte & 0x80);
}

/* What follows a dot. */
static const sz_pick *read_shorthand(parser *in)
{
    sz_pick pick = {.kind = SZ_PICK_NAME, .name = {in->at, 0}};

    if (take(in, "*")) {
        pick.kind = SZ_PICK_ALL;
    }
    else if (starts_name(*in->at)) {
        while (starts_name(*in->at) || apr_isdigit(*in->at) || *in->at == '-') {
            in->at++;
            pick.name.len++;
        }
    }
    else {
        expected(in, "* or a name (write other keys as ['/key'])");
    }
    return apr_pmemdup(in->pool, &pick, sizeof(pick));
}

/* NULL when none follows. */
static sz_jsonpath_step *read_step(parser *in)
{
    const char *before = in->at;
    sz_jsonpath_step step = {0};

    skip_space(in);
    step.descends = take(in, "..");
    if (take(in, "[")) {
        step.picks = read_picks(in);
    }
    else if (step.descends || take(in, ".")) {
        step.picks = read_shorthand(in);
    }
    else {
        in->at = before;
        return NULL;
    }
    count_term(in);
    return apr_pmemdup(in->pool, &step, sizeof(step));
}

/* What follows "$" or "@". */
static const term *read_query(parser *in, bool is_relative)
{
    term *query = make(in, SZ_JSONPATH_QUERY, NULL, NULL);
    const sz_jsonpath_step **last = &query->steps;

    query->is_relative = is_relative;
    query->is_singular = true;
    for (sz_jsonpath_step *step; (step = read_step(in)); last = &step->next) {
        const sz_pick *pick = step->picks;

        query->is_singular &=
            !step->descends && !pick->next
            && (pick->kind == SZ_PICK_NAME || pick->kind == SZ_PICK_INDEX);
        *last = step;
    }
    return query;
}

/* Filters. */

static const term *read_operand(parser *in);

static const term *as_value(parser *in, const term *operand)
{
    if (operand->kind >= SZ_JSONPATH_QUERY && !operand->is_singular) {
        expected(in, "a single value before what stands");
    }
    return operand;
}

static const term *as_test(parser *in, const term *operand)
{
    if (operand->kind < SZ_JSONPATH_QUERY) {
        expected(in, "a comparison");
    }
    return operand;
}

/* What follows its opening parenthesis. */
static const term *read_call(parser *in, sz_jsonpath_kind kind)
{
    term *call = make(in, kind, read_operand(in), NULL);

    if (kind != SZ_JSONPATH_COUNT && kind != SZ_JSONPATH_VALUE) {
        as_value(in, call->left);
    }
    else if (call->left->kind != SZ_JSONPATH_QUERY) {
        expected(in, "a query before what stands");
    }
    if (kind == SZ_JSONPATH_MATCH || kind == SZ_JSONPATH_SEARCH) {
        need(in, ",");
        call->right = as_value(in, read_operand(in));
    }
    need(in, ")");
    return call;
}

static const term *read_literal(parser *in)
{
    term *literal = make(in, SZ_JSONPATH_LITERAL, NULL, NULL);
    sz_str word = {in->at, strspn(in->at, "+-.0123456789Eaeflnrstu")};

    if (is_quote(*in->at)) {
        literal->literal = read_string(in);
        return literal;
    }
    literal->literal = sz_json_parse(in->pool, word, NULL);
    if (literal->literal.type) {
        in->at += word.len;
    }
    else {
        expected(in, "a query, a literal, or one of the functions length, "
                     "count, value, match and search");
    }
    return literal;
}

static const term *read_operand(parser *in)
{
    static const struct {
        const char *opening;
        sz_jsonpath_kind kind;
    } functions[] = {{"length(", SZ_JSONPATH_LENGTH},
                     {"count(", SZ_JSONPATH_COUNT},
                     {"value(", SZ_JSONPATH_VALUE},
                     {"match(", SZ_JSONPATH_MATCH},
                     {"search(", SZ_JSONPATH_SEARCH}};

    count_term(in);
    skip_space(in);
    if (*in->at == '$' || *in->at == '@') {
        return read_query(in, *in->at++ == '@');
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(functions); i++) {
        if (take(in, functions[i].opening)) {
            return read_call(in, functions[i].kind);
        }
    }
    return read_literal(in);
}

static const term *read_comparison_or_test(parser *in)
{
    static const struct {
        const char *sign;
        sz_jsonpath_kind kind;
    } signs[] = {{"==", SZ_JSONPATH_EQUAL},   {"!=", SZ_JSONPATH_EQUAL},
                 {"<=", SZ_JSONPATH_AT_MOST}, {">=", SZ_JSONPATH_AT_MOST},
                 {"<", SZ_JSONPATH_LESS},     {">", SZ_JSONPATH_LESS}};
    const term *left = read_operand(in);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(signs); i++) {
        if (!take_spaced(in, signs[i].sign)) {
            continue;
        }
        as_value(in, left);
        const term *right = as_value(in, read_operand(in));
        const term *comparison = *signs[i].sign == '>'
                                     ? make(in, signs[i].kind, right, left)
                                     : make(in, signs[i].kind, left, right);

        return *signs[i].sign == '!'
                   ? make(in, SZ_JSONPATH_NOT, comparison, NULL)
                   : comparison;
    }
    return as_test(in, left);
}

static const term *read_basic(parser *in)
{
    bool is_negated = take_spaced(in, "!");
    const term *test;

    count_term(in);
    if (take(in, "(")) {
        test = read_or(in);
        need(in, ")");
    }
    else {
        test = is_negated ? as_test(in, read_operand(in))
                          : read_comparison_or_test(in);
    }
    return is_negated ? make(in, SZ_JSONPATH_NOT, test, NULL) : test;
}

static const term *read_and(parser *in)
{
    const term *left = read_basic(in);

    return take_spaced(in, "&&") ? make(in, SZ_JSONPATH_AND, left, read_and(in))
                                 : left;
}

static const term *read_or(parser *in)
{
    const term *left = read_and(in);

    return take_spaced(in, "||") ? make(in, SZ_JSONPATH_OR, left, read_or(in))
                                 : left;
}

const sz_jsonpath_term *sz_jsonpath_parse(const char *text, const char **fault,
                                          apr_pool_t *pool)
{
    parser in = {.at = text, .pool = pool};

    if (!take(&in, "$")) {
        expected(&in, "$");
    }
    const term *query = read_query(&in, false);
    if (*in.at) {
        expected(&in, "a dot or [");
    }
    *fault = in.fault;
    return in.fault ? NULL : query;
}
