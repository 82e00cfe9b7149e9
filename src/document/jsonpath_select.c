/* The meaning of a query, by RFC 9535. It goes depth first, so that no list is
 * made but the one that is asked for. */
#include "base/characters.h"
#include "document/jsonpath.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/utf8.h"
#include "document/node.h"

/* Of calls within calls, which filters in filters could otherwise pile up. */
#define DEEPEST_RECURSION 2048

/* Room for about 600 alternatives at once. */
#define REGEX_WORKSPACE 4000

typedef sz_jsonpath_term term;

typedef struct {
    sz_draft *root;
    apr_uint64_t steps_left;
    int depth;
    const char *fault;
    apr_pool_t *pool;
    /* The last regular expression. */
    sz_str pattern;
    pcre2_code *regex;
} evaluator;

typedef struct {
    apr_array_header_t *all; /* or NULL */
    sz_draft *last;
    apr_size_t count;
} findings;

/* Returns false when the evaluation is to end. */
static bool spend(evaluator *in, apr_size_t steps)
{
    if (steps > in->steps_left || in->depth > DEEPEST_RECURSION) {
        in->fault = "it visits too many values";
    }
    if (in->fault) {
        return false;
    }
    in->steps_left -= steps;
    return true;
}

/* Queries. */

static bool holds(evaluator *in, const term *test, sz_draft *current);

static void walk(evaluator *in, const sz_jsonpath_step *step, sz_draft *node,
                 findings *found);

static apr_int64_t from_start(apr_int64_t index, apr_int64_t count)
{
    return index < 0 ? count + index : index;
}

static apr_int64_t within(apr_int64_t index, apr_int64_t least,
                          apr_int64_t most)
{
    if (index < least) {
        return least;
    }
    return index > most ? most : index;
}

static void walk_slice(evaluator *in, const sz_pick *slice,
                       const sz_jsonpath_step *next, sz_drafts items,
                       findings *found)
{
    apr_int64_t count = (apr_int64_t)items.count;
    bool is_forward = slice->stride > 0;
    apr_int64_t first = is_forward ? 0 : -1;
    apr_int64_t last = first + count;
    apr_int64_t at = is_forward ? first : last;
    apr_int64_t end = is_forward ? last : first;

    if (slice->has_start) {
        at = within(from_start(slice->start, count), first, last);
    }
    if (slice->has_end) {
        end = within(from_start(slice->end, count), first, last);
    }
    for (; slice->stride && (is_forward ? at < end : at > end);
         at += slice->stride) {
        walk(in, next, items.items[at], found);
    }
}

static void walk_pick(evaluator *in, const sz_pick *pick,
                      const sz_jsonpath_step *next, sz_draft *node,
                      findings *found)
{
    if (pick->kind == SZ_PICK_NAME) {
        walk(in, next, sz_draft_find(node, pick->name), found);
        return;
    }
    sz_drafts children = sz_draft_children(node);
    bool is_array = node->json.type == SZ_JSON_ARRAY;
    apr_int64_t index = from_start(pick->start, (apr_int64_t)children.count);

    if (pick->kind == SZ_PICK_ALL || pick->kind == SZ_PICK_FILTER) {
        for (apr_size_t i = 0; i < children.count && !in->fault; i++) {
            if (!pick->filter || holds(in, pick->filter, children.items[i])) {
                walk(in, next, children.items[i], found);
            }
        }
    }
    else if (is_array && pick->kind == SZ_PICK_SLICE) {
        walk_slice(in, pick, next, children, found);
    }
    else if (is_array && index >= 0 && (apr_size_t)index < children.count) {
        walk(in, next, children.items[index], found);
    }
}

static void walk(evaluator *in, const sz_jsonpath_step *step, sz_draft *node,
                 findings *found)
{
    if (!spend(in, 1) || !node) {
        return;
    }
    if (!step) {
        found->count++;
        found->last = node;
        if (found->all) {
            APR_ARRAY_PUSH(found->all, sz_draft *) = node;
        }
        return;
    }
    in->depth++;
    for (const sz_pick *pick = step->picks; pick && spend(in, 1);
         pick = pick->next) {
        walk_pick(in, pick, step->next, node, found);
    }
    sz_drafts children =
        step->descends ? sz_draft_children(node) : (sz_drafts){0};
    for (apr_size_t i = 0; i < children.count; i++) {
        walk(in, step, children.items[i], found);
    }
    in->depth--;
}

static findings run(evaluator *in, const term *query, sz_draft *current)
{
    findings found = {0};

    walk(in, query->steps, query->is_relative ? current : in->root, &found);
    return found;
}

/* Values. One that the RFC calls Nothing has no type. */

typedef struct {
    unsigned type; /* every number is SZ_JSON_NUMBER */
    sz_str text;   /* of a string, decoded; of true, false and null */
    long double number;
    sz_draft *container;
} value;

static value value_of_json(evaluator *in, sz_json json)
{
    if (!spend(in, json.text.len / SZ_BYTES_PER_STEP)) {
        return (value){0};
    }
    if (json.type & SZ_JSON_NUMERIC) {
        return (value){.type = SZ_JSON_NUMBER,
                       .number =
                           strtold(sz_str_dup(in->pool, json.text), NULL)};
    }
    return (value){.type = json.type, .text = sz_json_text(in->pool, json)};
}

static value value_of_draft(evaluator *in, sz_draft *draft)
{
    if (!draft) {
        return (value){0};
    }
    return draft->json.type & SZ_JSON_CONTAINER
               ? (value){.type = draft->json.type, .container = draft}
               : value_of_json(in, draft->json);
}

static value count_of(apr_size_t count)
{
    return (value){.type = SZ_JSON_NUMBER, .number = (long double)count};
}

static value length_of(value whole)
{
    if (whole.container) {
        return count_of(sz_draft_children(whole.container).count);
    }
    return whole.type == SZ_JSON_STRING
               ? count_of(sz_characters_count(whole.text))
               : (value){0};
}

static value value_of(evaluator *in, const term *operand, sz_draft *current)
{
    switch (operand->kind) {
    case SZ_JSONPATH_LITERAL:
        return value_of_json(in, operand->literal);
    case SZ_JSONPATH_LENGTH:
        return length_of(value_of(in, operand->left, current));
    case SZ_JSONPATH_COUNT:
        return count_of(run(in, operand->left, current).count);
    case SZ_JSONPATH_VALUE:
        return value_of(in, operand->left, current);
    default: {
        findings found = run(in, operand, current);

        return value_of_draft(in, found.count == 1 ? found.last : NULL);
    }
    }
}

/* Tests. */

static bool is_less(value a, value b)
{
    if (a.type != b.type) {
        return false;
    }
    return a.type == SZ_JSON_STRING ? sz_key_compare(a.text, b.text) < 0
                                    : a.number < b.number;
}

static bool is_equal(evaluator *in, value a, value b)
{
    if (a.type != b.type || !spend(in, 1)) {
        return false;
    }
    if (!a.container) {
        return sz_str_equals(a.text, b.text) && !is_less(a, b)
               && !is_less(b, a);
    }
    sz_drafts own = sz_draft_children(a.container);
    sz_drafts other = sz_draft_children(b.container);
    bool is_same = own.count == other.count;

    for (apr_size_t i = 0; i < own.count && is_same; i++) {
        sz_draft *partner = a.type == SZ_JSON_ARRAY
                                ? other.items[i]
                                : sz_draft_find(b.container, own.items[i]->key);

        is_same = is_equal(in, value_of_draft(in, own.items[i]),
                           value_of_draft(in, partner));
    }
    return is_same;
}

/* As in I-Regexp (RFC 9485), a dot matches all but CR and LF. */
static void compile(evaluator *in, sz_str pattern)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    PCRE2_SIZE offset;
    int error;

    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pcre2_code_free(in->regex);
    in->pattern = pattern;
    in->regex =
        pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len,
                      PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_POSSESS,
                      &error, &offset, context);
    pcre2_compile_context_free(context);
}

static bool matches(evaluator *in, value text, value pattern, bool is_whole)
{
    if (text.type != SZ_JSON_STRING || pattern.type != SZ_JSON_STRING) {
        return false;
    }
    if (!in->regex || !sz_str_equals(in->pattern, pattern.text)) {
        compile(in, pattern.text);
    }
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    int states[REGEX_WORKSPACE];
    /* This matcher does not backtrack, and gives the longest match first. */
    int result =
        pcre2_dfa_match(in->regex, (PCRE2_SPTR)text.text.ptr, text.text.len, 0,
                        is_whole ? PCRE2_ANCHORED : PCRE2_DFA_SHORTEST, data,
                        NULL, states, REGEX_WORKSPACE);
    bool is_match =
        result >= 0
        && (!is_whole || pcre2_get_ovector_pointer(data)[1] == text.text.len);

    pcre2_match_data_free(data);
    /* The RFC says false, with which a typo would pass in silence. */
    if (result < PCRE2_ERROR_NOMATCH) {
        in->fault = apr_psprintf(
            in->pool, "the regular expression \"%s\" is invalid or too complex",
            sz_utf8_excerpt(in->pool, pattern.text));
    }
    return is_match;
}

static bool compares(evaluator *in, const term *test, sz_draft *current)
{
    value left = value_of(in, test->left, current);
    value right = value_of(in, test->right, current);

    switch (test->kind) {
    case SZ_JSONPATH_EQUAL:
        return is_equal(in, left, right);
    case SZ_JSONPATH_LESS:
        return is_less(left, right);
    case SZ_JSONPATH_AT_MOST:
        return is_less(left, right) || is_equal(in, left, right);
    default:
        return matches(in, left, right, test->kind == SZ_JSONPATH_MATCH);
    }
}

static bool holds(evaluator *in, const term *test, sz_draft *current)
{
    if (!spend(in, 1)) {
        return false;
    }
    switch (test->kind) {
    case SZ_JSONPATH_QUERY:
        return run(in, test, current).count > 0;
    case SZ_JSONPATH_NOT:
        return !holds(in, test->left, current);
    case SZ_JSONPATH_AND:
        return holds(in, test->left, current)
               && holds(in, test->right, current);
    case SZ_JSONPATH_OR:
        return holds(in, test->left, current)
               || holds(in, test->right, current);
    default:
        return compares(in, test, current);
    }
}

const char *sz_jsonpath_select(const sz_jsonpath_term *query, sz_draft *root,
                               apr_uint64_t *steps_left,
                               apr_array_header_t *selected)
{
    evaluator in = {
        .root = root, .steps_left = *steps_left, .pool = selected->pool};

    walk(&in, query->steps, root, &(findings){.all = selected});
    pcre2_code_free(in.regex);
    *steps_left = in.steps_left;
    return in.fault;
}
