/* The best of the tools that are offered to it, in order. A list belongs to one
 * thread. */
#ifndef SZ_ORDER_H
#define SZ_ORDER_H

#include "search/index.h"

typedef struct {
    float score;
    apr_uint32_t tool;
} sz_scored;

typedef struct {
    sz_scored *items;
    apr_size_t count;
    apr_size_t capacity;
    float floor; /* a lower score cannot enter */
} sz_shortlist;

/* It holds at least `limit`, and never so few that the limit could change what
 * sz_shortlist_favour_kin() does. */
sz_shortlist sz_shortlist_make(apr_size_t limit, apr_pool_t *pool);

/* A tie goes by tool id, which is by name. */
void sz_shortlist_offer(sz_shortlist *list, sz_scored offered);

/* Where an API has a subject in several places, the one with the most tools for
 * it is its main one: a repository's labels, before an organization's. */
void sz_shortlist_favour_kin(sz_shortlist *list, const sz_traits *traits,
                             float kinship);

/* The last gives way when the list is full and `tool` is not on it. The first
 * score stays the best. */
void sz_shortlist_put_first(sz_shortlist *list, apr_uint32_t tool);

#endif
