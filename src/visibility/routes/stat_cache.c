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
    apr_uint32_t first;
    apr_uint32_t last;
} tool_range;

typedef struct fact {
    const char *path;
    sz_file_entry entry;
    version version;
    bool is_watched;
    bool is_listed;
    sz_dir_listing listing;
    apr_uint64_t listing_digest;
    bool is_stale;
    apr_array_header_t *tools; /* of tool_range: those that asked; or NULL */
    /* The names that this directory lacks. None can appear unless it changes.
     */
    struct fact *first_missing;
    struct fact *next_missing;
} fact;

sz_stat_cache sz_stat_cache_make(apr_pool_t *pool)
{
    return (sz_stat_cache){pool, apr_hash_make(pool),
                           apr_array_make(pool, 8, sizeof(fact *)), 0};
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

static fact *find_fact(sz_stat_cache *stat_cache, const char *path,
                       apr_size_t len)
{
    fact *found = apr_hash_get(stat_cache->facts, path, (apr_ssize_t)len);

    if (found) {
        return found;
    }

    apr_size_t slash = len;

    while (slash && path[--slash] != '/') {
    }

    /* The directory first, so that a file made in between changes it. */
    fact *directory = slash ? find_fact(stat_cache, path, slash) : NULL;

    found = apr_pcalloc(stat_cache->pool, sizeof(*found));
    found->path = apr_pstrmemdup(stat_cache->pool, path, len);
    look(found, stat_cache->pool);
    apr_hash_set(stat_cache->facts, found->path, (apr_ssize_t)len, found);
    if (directory && found->entry.type == APR_NOFILE) {
        found->next_missing = directory->first_missing;
        directory->first_missing = found;
    }
    else {
        APR_ARRAY_PUSH(stat_cache->polled, fact *) = found;
    }
    return found;
}

static fact *fact_of(sz_stat_cache *stat_cache, const char *path)
{
    fact *found = find_fact(stat_cache, path, strlen(path));
    apr_uint32_t id = stat_cache->tool_id;

    if (!found->tools) {
        found->tools = apr_array_make(stat_cache->pool, 1, sizeof(tool_range));
    }

    int count = found->tools->nelts;
    tool_range *range =
        count ? &APR_ARRAY_IDX(found->tools, count - 1, tool_range) : NULL;

    if (range && range->last + 1 >= id) {
        range->last = id;
    }
    else {
        APR_ARRAY_PUSH(found->tools, tool_range) = (tool_range){id, id};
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

    for (int i = 0; names && i < names->nelts; i++) {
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

/* Returns whether that is news to any tool. */
static bool mark_stale(fact *known, bool *is_stale, bool with_missing)
{
    bool has_news = known->tools && !known->is_stale;

    known->is_stale = true;
    for (int i = 0; has_news && i < known->tools->nelts; i++) {
        tool_range range = APR_ARRAY_IDX(known->tools, i, tool_range);

        for (apr_uint32_t id = range.first; id <= range.last; id++) {
            is_stale[id] = true;
        }
    }
    for (fact *at = known->first_missing; at && with_missing;
         at = at->next_missing) {
        has_news |= mark_stale(at, is_stale, true);
    }
    return has_news;
}

static bool is_same_entry(sz_file_entry one, sz_file_entry other)
{
    return one.type == other.type && one.is_link == other.is_link
           && one.is_empty == other.is_empty
           && one.same_owner == other.same_owner;
}

static bool poll_fact(fact *known, bool *is_stale, apr_pool_t *pool)
{
    fact now = {.path = known->path};

    look(&now, pool);
    if (!is_same_entry(now.entry, known->entry)) {
        return mark_stale(known, is_stale, true);
    }
    if (now.version.changed != -1
        && memcmp(&now.version, &known->version, sizeof(now.version)) == 0) {
        return false;
    }
    known->version = now.version;
    if (known->is_listed) {
        list(&now, pool, pool);
    }

    bool has_news =
        (known->is_watched || now.listing_digest != known->listing_digest)
        && mark_stale(known, is_stale, false);

    for (fact *at = known->first_missing; at; at = at->next_missing) {
        has_news |= poll_fact(at, is_stale, pool);
    }
    return has_news;
}

bool sz_stat_cache_find_stale(sz_stat_cache *stat_cache, bool *is_stale,
                              apr_pool_t *scratch_pool)
{
    bool has_news = false;

    for (int i = 0; i < stat_cache->polled->nelts; i++) {
        has_news |= poll_fact(APR_ARRAY_IDX(stat_cache->polled, i, fact *),
                              is_stale, scratch_pool);
    }
    return has_news;
}

bool sz_stat_cache_is_stale(const sz_stat_cache *stat_cache, const char *path)
{
    const fact *found =
        apr_hash_get(stat_cache->facts, path, APR_HASH_KEY_STRING);

    return found->is_stale;
}
