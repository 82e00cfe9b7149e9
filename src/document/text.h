/* The texts of a catalog, each kept once. The table serves one thread at
 * start-up; its texts then last, and are immutable. */
#ifndef SZ_TEXT_H
#define SZ_TEXT_H

#include "apr_hash.h"
#include "apr_tables.h"

#include "base/json.h"

typedef struct {
    apr_uint64_t digest;
    apr_uint32_t len;
    apr_uint32_t mark; /* see sz_texts_new_mark() */
    bool is_plain;     /* it stands for itself in a JSON string */
    char bytes[];      /* ended by NUL */
} sz_text;

typedef struct {
    apr_pool_t *pool; /* the catalog's */
    apr_hash_t *known;
    apr_uint32_t last_mark;
} sz_texts;

sz_texts *sz_texts_make(apr_pool_t *pool, apr_pool_t *scratch_pool);

/* Equal bytes give the same pointer. */
sz_text *sz_texts_add(sz_texts *texts, sz_str bytes);

static inline const char *sz_texts_keep(sz_texts *texts, const char *text)
{
    return sz_texts_add(texts, sz_str_of(text))->bytes;
}

/* A lasting copy of an array of kept strings. */
sz_names sz_texts_keep_list(sz_texts *texts, const apr_array_header_t *list);

/* A value that nothing is marked with yet: texts or nodes that get it form a
 * set, at no cost in memory. */
static inline apr_uint32_t sz_texts_new_mark(sz_texts *texts)
{
    return ++texts->last_mark;
}

static inline sz_str sz_text_str(const sz_text *text)
{
    return (sz_str){text->bytes, text->len};
}

/* A digest of a sequence, equal on every machine: start from 0 and add each
 * value. It tells versions apart, and is no defence against chosen input. */
apr_uint64_t sz_mix(apr_uint64_t digest, apr_uint64_t value);

static inline apr_uint64_t sz_mix_text(apr_uint64_t digest, const sz_text *text)
{
    return sz_mix(digest, text ? text->digest : 0);
}

#endif
