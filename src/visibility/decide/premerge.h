/* What merging can do before there is a caller: the sections of each access
 * check, up to their <If>s. A check has several configurations when the
 * arguments decide which sections apply. Immutable once made. */
#ifndef SZ_PREMERGE_H
#define SZ_PREMERGE_H

#include "visibility/decide/merged_config.h"

/* One configuration, and all that it reads of its access check. Many checks may
 * have the same case, and a caller then passes it only once. */
typedef struct {
    sz_merged_config config;
    int index; /* among those that several checks have; else -1 */
    /* Of its Order, Allow and Deny lines with its method, if they read nothing
     * more of the check; else -1. */
    int compat_index;
} sz_case;

typedef struct {
    const sz_case *const *items;
    /* For each, the first that differs from it only by its `compat`. */
    const unsigned char *first_alike;
    int count;                 /* 0 when there would be too many */
    const sz_section *partial; /* one that applies in only some; or NULL */
} sz_cases;

typedef struct {
    const sz_gates *gates;
    int shared_count;
    int compat_count;
    apr_hash_t *cases; /* private */
} sz_premerged;

const sz_premerged *sz_premerge(const sz_gates *gates, apr_pool_t *pool);

const sz_cases *sz_premerged_cases(const sz_premerged *premerged,
                                   const sz_access_check *check);

#endif
