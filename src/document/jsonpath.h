/* JSONPath, all of RFC 9535. Beyond it, a name after a dot may hold hyphens, as
 * in the examples of the Overlay Specification, and a regular expression may be
 * any of PCRE2. For start-up: one thread. */
#ifndef SZ_JSONPATH_H
#define SZ_JSONPATH_H

#include "document/draft.h"

typedef struct sz_jsonpath_step sz_jsonpath_step;
typedef struct sz_jsonpath_term sz_jsonpath_term;

typedef enum {
    SZ_PICK_NAME,
    SZ_PICK_ALL,
    SZ_PICK_INDEX,
    SZ_PICK_SLICE,
    SZ_PICK_FILTER
} sz_pick_kind;

/* What the RFC calls a selector. */
typedef struct sz_pick {
    sz_pick_kind kind;
    sz_str name;
    apr_int64_t start; /* or the index */
    apr_int64_t end;
    apr_int64_t stride;
    bool has_start;
    bool has_end;
    const sz_jsonpath_term *filter;
    const struct sz_pick *next;
} sz_pick;

/* What the RFC calls a segment. */
struct sz_jsonpath_step {
    const sz_pick *picks;
    bool descends;
    const sz_jsonpath_step *next;
};

typedef enum {
    SZ_JSONPATH_LITERAL,
    SZ_JSONPATH_LENGTH,
    SZ_JSONPATH_COUNT,
    SZ_JSONPATH_VALUE,

    SZ_JSONPATH_QUERY,

    /* From here on, true or false. */
    SZ_JSONPATH_MATCH,
    SZ_JSONPATH_SEARCH,
    SZ_JSONPATH_EQUAL,
    SZ_JSONPATH_LESS,
    SZ_JSONPATH_AT_MOST,
    SZ_JSONPATH_NOT,
    SZ_JSONPATH_AND,
    SZ_JSONPATH_OR
} sz_jsonpath_kind;

/* A query, or an expression in a filter. */
struct sz_jsonpath_term {
    sz_jsonpath_kind kind;
    sz_json literal;
    const sz_jsonpath_step *steps;
    bool is_relative; /* it starts at @ */
    bool is_singular;
    const sz_jsonpath_term *left; /* or the only operand */
    const sz_jsonpath_term *right;
};

/* Returns NULL and a `fault` for what is not JSONPath. */
const sz_jsonpath_term *sz_jsonpath_parse(const char *text, const char **fault,
                                          apr_pool_t *pool);

/* Append the sz_draft * that `query` selects. Returns NULL, or why it could not
 * finish, as within `steps_left`, which it counts down. */
const char *sz_jsonpath_select(const sz_jsonpath_term *query, sz_draft *root,
                               apr_uint64_t *steps_left,
                               apr_array_header_t *selected);

#endif
