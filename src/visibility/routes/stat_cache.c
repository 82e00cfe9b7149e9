#include "visibility/routes/stat_cache.h"

#include "apr_file_io.h"

#include "httpd/directive.h"

#define WANTED (APR_FINFO_MIN | APR_FINFO_USER | APR_FINFO_IDENT)

/* File times move in ticks, so a second edit just after a first may leave them
 * as they were. */
#define CLOCK_TICK apr_time_from_msec(20)

typedef struct {
    apr_time_t changed; /* -1 equals no other version */
    apr_time_t modified;
    apr_off_t size;
    apr_ino_t inode;
} version;

typedef struct {
    const char *path;
    sz_file_entry entry;
    version version;
    bool is_watched;
    bool is_listed;
    sz_dir_listing listing;
    apr_uint64_t listing_digest;
} fact;

sz_stat_cache sz_stat_cache_make(apr_pool_t *pool)
{
    return (sz_stat_cache){pool, apr_hash_make(pool)};
}

static void look(fact *found, apr_pool_t *pool)
{
    apr_finfo_t link;
    apr_finfo_t info;
    apr_status_t status =
        apr_stat(&link, found->path, WANTED | APR_FINFO_LINK, pool);

    found->entry = (sz_file_entry){.type = APR_NOFILE};
    found->version = (version){0};
    if (status != APR_SUCCESS) {
        if (!APR_STATUS_IS_ENOENT(status) && !APR_STATUS_IS_ENOTDIR(status)) {
            found->entry.type = APR_UNKFILE;
        }
        return;
    }
    info = link;
    if (link.filetype == APR_LNK
        && apr_stat(&info, found->path, WANTED, pool) != APR_SUCCESS) {
        found->entry.type = APR_UNKFILE;
        return;
    }
    found->entry = (sz_file_entry){info.filetype, link.filetype == APR_LNK,
                                   info.filetype == APR_REG && !info.size,
                                   link.user == info.user};
    found->version = (version){info.ctime, info.mtime, info.size, info.inode};

    apr_interval_time_t age = apr_time_now() - info.ctime;

    if (age > -CLOCK_TICK && age < CLOCK_TICK) {
        found->version.changed = -1;
    }
}

static fact *fact_of(sz_stat_cache *stat_cache, const char *path)
{
    fact *found = apr_hash_get(stat_cache->facts, path, APR_HASH_KEY_STRING);

    if (!found) {
        found = apr_pcalloc(stat_cache->pool, sizeof(*found));
        found->path = apr_pstrdup(stat_cache->pool, path);
        look(found, stat_cache->pool);
        apr_hash_set(stat_cache->facts, found->path, APR_HASH_KEY_STRING,
                     found);
    }
    return found;
}

sz_file_entry sz_stat_cache_entry(sz_stat_cache *stat_cache, const char *path)
{
    return fact_of(stat_cache, path)->entry;
}

sz_file_entry sz_stat_cache_watch(sz_stat_cache *stat_cache, const char *path)
{
    fact *found = fact_of(stat_cache, path);

    found->is_watched = true;
    return found->entry;
}

static void add_name(apr_array_header_t **names, int limit, const char *name)
{
    if (*names && (*names)->nelts == limit) {
        *names = NULL;
    }
    if (*names) {
        APR_ARRAY_PUSH(*names, char *) = apr_pstrdup((*names)->pool, name);
    }
}

static apr_uint64_t digest_names(const apr_array_header_t *names)
{
    apr_uint64_t sum = names != NULL;

    for (int i = 0; i < sz_list_count(names); i++) {
        sum += sz_digest_text(0, APR_ARRAY_IDX(names, i, const char *));
    }
    return sum;
}

static void list(fact *found, apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    sz_dir_listing names = {NULL, NULL};
    apr_dir_t *directory;
    apr_finfo_t info;

    if (apr_dir_open(&directory, found->path, scratch_pool) == APR_SUCCESS) {
        names.files = apr_array_make(pool, 4, sizeof(char *));
        names.directories = apr_array_make(pool, 4, sizeof(char *));
        while (
            (names.files || names.directories)
            && apr_dir_read(&info, APR_FINFO_NAME | APR_FINFO_TYPE, directory)
                   == APR_SUCCESS) {
            if (strcmp(info.name, ".") == 0 || strcmp(info.name, "..") == 0) {
                continue;
            }
            if (info.filetype == APR_REG) {
                add_name(&names.files, SZ_MAX_LISTED_FILES, info.name);
            }
            else {
                add_name(&names.directories, SZ_MAX_LISTED_DIRECTORIES,
                         info.name);
            }
        }
        apr_dir_close(directory);
    }
    found->is_listed = true;
    found->listing = names;
    found->listing_digest = sz_digest_pair(digest_names(names.files),
                                           digest_names(names.directories));
}

sz_dir_listing sz_stat_cache_list(sz_stat_cache *stat_cache, const char *path,
                                  apr_pool_t *scratch_pool)
{
    fact *found = fact_of(stat_cache, path);

    if (!found->is_listed) {
        list(found, stat_cache->pool, scratch_pool);
    }
    return found->listing;
}

static bool has_changed(fact *known, apr_pool_t *pool)
{
    fact now = {.path = known->path};

    look(&now, pool);
    if (memcmp(&now.entry, &known->entry, sizeof(now.entry)) != 0) {
        return true;
    }
    if (now.version.changed != -1
        && memcmp(&now.version, &known->version, sizeof(now.version)) == 0) {
        return false;
    }
    if (known->is_listed) {
        list(&now, pool, pool);
        known->version = now.version;
    }
    return known->is_watched || now.listing_digest != known->listing_digest;
}

bool sz_stat_cache_has_changed(sz_stat_cache *stat_cache,
                               apr_pool_t *scratch_pool)
{
    for (apr_hash_index_t *at = apr_hash_first(scratch_pool, stat_cache->facts);
         at; at = apr_hash_next(at)) {
        if (has_changed(apr_hash_this_val(at), scratch_pool)) {
            return true;
        }
    }
    return false;
}
