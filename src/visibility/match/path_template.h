/* A template stands for every text that a tool's arguments can make of a path.
 * It is a C string in which each unknown value is a "hole": a run of digits
 * that starts with SZ_HOLE_MARK. So a template is also one of its own texts,
 * and survives being cut, joined and matched. Safe from any thread. */
#ifndef SZ_PATH_TEMPLATE_H
#define SZ_PATH_TEMPLATE_H

#include "base/str.h"

#define SZ_HOLE_MARK "907153864"
#define SZ_HOLE_LEN (sizeof(SZ_HOLE_MARK) - 1 + 4)

typedef enum {
    SZ_HOLE_SEGMENT = '1', /* not empty, with no slash and no dot first */
    SZ_HOLE_INTEGER = '2', /* as JSON writes one, so it may have a minus */
    SZ_HOLE_ANY = '3',
    SZ_HOLE_SEGMENTS = '4', /* one or more */
    SZ_HOLE_NUMBER = '5',
    SZ_HOLE_DOTTED_SEGMENT = '6', /* may also start with a dot */
    SZ_HOLE_DOTTED_SEGMENTS = '7'
} sz_hole_kind;

#define SZ_HOLE_KIND_COUNT 7

/* Text of which listing knows nothing. */
#define SZ_ANY_TEXT SZ_HOLE_MARK "3000"

/* `index` tells the holes of one request apart, and starts at 1. */
const char *sz_hole_make(apr_pool_t *pool, sz_hole_kind kind, unsigned index);

/* The first hole, else NULL. */
const char *sz_hole_find(const char *template);

/* The text before the first hole. */
sz_str sz_template_head(const char *template);

static inline sz_hole_kind sz_hole_kind_of(const char *hole)
{
    return (sz_hole_kind)hole[sizeof(SZ_HOLE_MARK) - 1];
}

static inline bool sz_hole_is_numeric(sz_hole_kind kind)
{
    return kind == SZ_HOLE_INTEGER || kind == SZ_HOLE_NUMBER;
}

static inline bool sz_hole_bars_dot(sz_hole_kind kind)
{
    return kind == SZ_HOLE_SEGMENT || kind == SZ_HOLE_SEGMENTS;
}

bool sz_template_has(const char *template, sz_hole_kind kind);

/* With values.items[index - 1] for each hole, but for SZ_ANY_TEXT. */
const char *sz_template_fill(apr_pool_t *pool, const char *template,
                             sz_names values);

/* Bytes `start` to `end`; SZ_ANY_TEXT when that would cut through a hole. */
const char *sz_template_part(apr_pool_t *pool, const char *template,
                             apr_size_t start, apr_size_t end);

/* Whether a template of one segment may stand for `name`. It errs on the side
 * of yes. */
bool sz_template_admits(const char *segment, const char *name);

#endif
