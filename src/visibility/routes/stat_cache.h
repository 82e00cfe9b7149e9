/* What a set of gates has learnt from the file system, so that each path is
 * looked at once and a change leads to the tools that it bears on. One thread
 * at a time. */
#ifndef SZ_STAT_CACHE_H
#define SZ_STAT_CACHE_H

#include <stdbool.h>

#include "apr_file_info.h"
#include "apr_hash.h"
#include "apr_tables.h"

#define SZ_MAX_LISTED_FILES 16
#define SZ_MAX_LISTED_DIRECTORIES 256

typedef struct {
    /* Of a link's target. APR_UNKFILE for what httpd may not look at. */
    apr_filetype_e type;
    bool is_link;
    bool is_empty;
    bool same_owner; /* of a link and its target */
} sz_file_entry;

/* The names in a directory. A list is NULL when
 * it would be longer than its limit. Links count as directories. */
typedef struct {
    apr_array_header_t *files;       /* of const char * */
    apr_array_header_t *directories; /* of const char * */
} sz_dir_listing;

typedef struct {
    apr_pool_t *pool;
    apr_hash_t *facts;
    apr_array_header_t *polled; /* the facts that each check looks at */
    apr_uint32_t tool_id;       /* for which it is being asked */
} sz_stat_cache;

sz_stat_cache sz_stat_cache_make(apr_pool_t *pool);

sz_file_entry sz_stat_cache_entry(sz_stat_cache *stat_cache, const char *path);

/* The same for a file that is about to be read, whose every edit counts. */
sz_file_entry sz_stat_cache_watch(sz_stat_cache *stat_cache, const char *path);

sz_dir_listing sz_stat_cache_list(sz_stat_cache *stat_cache, const char *path,
                                  apr_pool_t *scratch_pool);

/* Looks for answers that would now be different, and sets is_stale[] for each
 * tool that was given one. Returns whether it found any that is new. */
bool sz_stat_cache_find_stale(sz_stat_cache *stat_cache, bool *is_stale,
                              apr_pool_t *scratch_pool);

/* Whether that has happened to a path that it was asked for. */
bool sz_stat_cache_is_stale(const sz_stat_cache *stat_cache, const char *path);

#endif
