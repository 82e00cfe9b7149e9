/* The inside of an index, private to search. Immutable once built. */
#ifndef SZ_INDEX_H
#define SZ_INDEX_H

#include "search/search.h"
#include "search/tags.h"
#include "search/terms.h"

typedef enum {
    SZ_WRITES,
    SZ_MAY_WRITE,     /* a POST whose words leave it open */
    SZ_SAYS_IT_READS, /* a POST such as "Search orders" */
    SZ_ONLY_READS,
    SZ_SAFETY_COUNT
} sz_safety;

/* What ranking knows of a tool before it sees a query. */
typedef struct {
    float prior;
    unsigned char
        actions[2];       /* sz_action; they differ for "create or update" */
    unsigned char safety; /* an sz_safety */
    const sz_term *owner; /* the first noun of its route, or NULL */
    const sz_term *verb;  /* or else the summary's first word; may be NULL */
} sz_traits;

struct sz_index {
    const sz_catalog *catalog;
    const sz_terms *terms;
    const sz_tags *tags;
    const sz_traits *traits; /* by tool id */
    apr_hash_t *by_name;     /* of sz_tool */
};

#endif
