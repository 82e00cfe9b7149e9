/* What a set of gates has learnt from the file system, so that each path is
 * looked at once and a change can be noticed. One thread at a time. */
#ifndef SZ_AUTHZ_DISK_H
#define SZ_AUTHZ_DISK_H

#include "apr_file_info.h"
#include "apr_hash.h"
#include "apr_tables.h"

#define SZ_MAX_LISTED_FILES 16
#define SZ_MAX_LISTED_DIRECTORIES 256

typedef struct {
    /* Of a link's target. APR_UNKFILE for what httpd may not look at. */
    apr_filetype_e type;
    int is_link;
    int is_empty;
    int same_owner; /* of a link and its target */
} sz_entry;

/* The names in a directory. A list is NULL when
 * it would be longer than its limit. Links count as directories. */
typedef struct {
    apr_array_header_t *files;       /* of const char * */
    apr_array_header_t *directories; /* of const char * */
} sz_listing;

typedef struct {
    apr_pool_t *pool;
    apr_hash_t *facts;
} sz_disk;

sz_disk sz_disk_make(apr_pool_t *pool);

sz_entry sz_disk_entry(sz_disk *disk, const char *path);

/* The same for a file that is about to be read, whose every edit counts. */
sz_entry sz_disk_watch(sz_disk *disk, const char *path);

sz_listing sz_disk_list(sz_disk *disk, const char *path,
                        apr_pool_t *scratch_pool);

/* Whether any answer given so far would now be different. */
int sz_disk_has_changed(sz_disk *disk, apr_pool_t *scratch_pool);

#endif
