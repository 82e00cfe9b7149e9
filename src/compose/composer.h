/* What the steps of sz_compose() share: the first refusal, and the names that
 * are closed to the agent. One thread at a time. After a refusal the steps may
 * run on, but what they write is never sent. */
#ifndef SZ_COMPOSER_H
#define SZ_COMPOSER_H

#include "compose/compose.h"

typedef struct {
    const sz_tool *tool;
    const sz_caller *caller;
    sz_answer *answer;
    apr_pool_t *pool;
    sz_outcome outcome;
    sz_body_kind body_kind; /* the tool's, unless a file calls for multipart */

    /* As in sz_request. */
    apr_array_header_t *query_breakers;
    apr_array_header_t *supplied;

    /* Skeletons, as sz_str; made on first use. */
    apr_array_header_t *closed;
    apr_array_header_t *credentials;
    sz_buf *scratch;
} sz_composer;

void sz_refuse(sz_composer *composer, sz_outcome outcome, const char *format,
               ...) __attribute__((format(printf, 3, 4)));

static inline sz_outcome sz_type_outcome(const sz_argument *argument)
{
    return argument->place == SZ_IN_PATH ? SZ_INVALID_PATH_TYPE
                                         : SZ_INVALID_TYPE;
}

/* "Argument 'name' `problem`". An argument that the agent does not know is not
 * named. */
void sz_refuse_value(sz_composer *composer, const sz_argument *argument,
                     sz_outcome outcome, const char *problem);

/* The same, for a value that cannot be written in its place. */
void sz_refuse_shape(sz_composer *composer, const sz_argument *argument,
                     const char *problem);

/* Whether all is well so far, which includes that `len` is in bounds. */
bool sz_composer_is_within(sz_composer *composer, const sz_argument *argument,
                           apr_size_t len, apr_size_t max_len);

/* A form repeats a name for each value beneath it, and a fill is repeated for
 * each item, so small arguments could make a huge body. Encoding alone at most
 * triples them. */
static inline apr_size_t sz_body_limit(sz_json given)
{
    return 4 * given.text.len + ((apr_size_t)16 << 20);
}

/* `argument` has a member that it may not have. */
void sz_refuse_member(sz_composer *composer, const sz_argument *argument,
                      sz_str name);

/* Whether a name that the agent made up could stand for a hidden or filled
 * argument, a part of the fixed query, or a method override. Backends merge the
 * query, the body and cookies, so a name is closed in every place. The slot of
 * a security scheme is closed too, except in a JSON body, where "key" and
 * "token" are everyday data. */
bool sz_composer_closes(sz_composer *composer, sz_str name, bool is_in_json);

/* Whether the tool has any hidden or filled argument, or a fixed query. */
bool sz_composer_closes_any(sz_composer *composer);

/* Refuse a closed name that came from within `argument`. */
void sz_composer_check_member(sz_composer *composer,
                              const sz_argument *argument, sz_str name);

/* A rewrite rule with no B flag copies decoded text into the query. Refuse text
 * that would bring a closed name there. */
void sz_composer_check_copy(sz_composer *composer, const sz_argument *argument,
                            sz_str text);

#endif
