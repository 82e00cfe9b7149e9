#include "store/blocks.h"

#include "httpd/shared.h"
#include "store/quota.h"
#include "store/segment.h"

/* A value is the blocks that have its key, in the order in which they lie. */
typedef struct {
    sz_digest key;
    apr_time_t expiry; /* past for a free block, and 0 for one never used */
} block_tag;

/* It stands beside a value's first block. */
typedef struct {
    apr_size_t len;
    char label[SZ_STORE_MAX_LABEL + 1];
} block_heading;

#define REMOVED 1

static block_tag *tags;
static block_heading *headings;
static char *blocks;
static apr_size_t block_count;
static apr_size_t block_bytes;

apr_status_t sz_blocks_start(apr_size_t capacity)
{
    block_bytes = sz_quota_block_bytes(capacity);
    block_count = capacity / block_bytes;
    tags = sz_segment_open(
        "sezzlee-blocks",
        block_count * (sizeof(*tags) + sizeof(*headings) + block_bytes),
        capacity);
    if (!tags) {
        return APR_ENOMEM;
    }
    headings = (block_heading *)(tags + block_count);
    blocks = (char *)(headings + block_count);
    return APR_SUCCESS;
}

/* The first block of the value from `index` on, else block_count. The lowest
 * free block is always taken, so none follows one that was never used. */
static apr_size_t find_block(const sz_digest *key, apr_size_t index)
{
    for (; index < block_count && tags[index].expiry; index++) {
        if (tags[index].expiry != REMOVED
            && !memcmp(&tags[index].key, key, sizeof(*key))) {
            return index;
        }
    }
    return block_count;
}

static apr_size_t piece_len(apr_size_t left)
{
    return left < block_bytes ? left : block_bytes;
}

void sz_blocks_remove(request_rec *r, const sz_digest *key)
{
    (void)r;
    for (apr_size_t i = find_block(key, 0); i < block_count;
         i = find_block(key, i + 1)) {
        tags[i].expiry = REMOVED;
    }
}

apr_status_t sz_blocks_put(request_rec *r, const sz_digest *key,
                           const sz_store_value *value)
{
    apr_time_t now = apr_time_now();
    block_tag tag = {*key, now + apr_time_from_sec(SZ_STORED_SECONDS)};
    apr_size_t done = 0;

    for (apr_size_t i = 0; i < block_count; i++) {
        if (tags[i].expiry > now) {
            continue;
        }
        apr_size_t len = piece_len(value->bytes.len - done);

        /* The tag comes first, so that a child that dies here leaves these
         * bytes under no other key. */
        tags[i] = tag;
        if (!done) {
            headings[i].len = value->bytes.len;
            apr_cpystrn(headings[i].label, value->label,
                        sizeof(headings[i].label));
        }
        memcpy(blocks + i * block_bytes, value->bytes.ptr + done, len);
        done += len;
        if (done == value->bytes.len) {
            return APR_SUCCESS;
        }
    }
    sz_blocks_remove(r, key);
    return APR_ENOSPC;
}

static bool read_heading(request_rec *r, const sz_digest *key,
                         block_heading *heading)
{
    if (!sz_shared_lock(SZ_LOCK_STORE, r)) {
        return false;
    }
    apr_size_t first = find_block(key, 0);
    bool is_there = first < block_count && tags[first].expiry > apr_time_now();

    if (is_there) {
        *heading = headings[first];
    }
    sz_shared_unlock(SZ_LOCK_STORE);
    return is_there;
}

/* The lock is let go while room is awaited, so the value may go meanwhile. */
apr_status_t sz_blocks_get(request_rec *r, const sz_digest *key,
                           sz_store_value *value, apr_pool_t *pool)
{
    block_heading heading;

    if (!read_heading(r, key, &heading)) {
        return APR_NOTFOUND;
    }
    sz_buf *bytes = sz_store_make_buffer(r, heading.len, pool);
    if (!bytes || !sz_shared_lock(SZ_LOCK_STORE, r)) {
        return APR_EBUSY;
    }
    for (apr_size_t i = find_block(key, 0); i < block_count;
         i = find_block(key, i + 1)) {
        sz_buf_add(bytes, (sz_str){blocks + i * block_bytes,
                                   piece_len(heading.len - bytes->len)});
    }
    sz_shared_unlock(SZ_LOCK_STORE);
    *value =
        (sz_store_value){apr_pstrdup(pool, heading.label), sz_buf_str(bytes)};
    return bytes->len == heading.len ? APR_SUCCESS : APR_NOTFOUND;
}
