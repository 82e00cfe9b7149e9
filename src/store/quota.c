#include "store/quota.h"

#include "store/segment.h"

/* A value takes at least one block, so the entries cannot run out. */
#define MAX_BLOCKS 16384
#define SMALLEST_BLOCK_BYTES 4096

typedef struct {
    sz_digest key;
    sz_digest caller;
    sz_digest group;
    apr_size_t blocks;
    apr_time_t expiry; /* past for a free entry */
} ledger_entry;

typedef struct {
    sz_digest_key secret; /* owners are made of credentials */
    apr_size_t used;      /* entries from here on were never touched */
    ledger_entry entries[MAX_BLOCKS];
} ledger;

/* Blocks, by who holds them. */
typedef struct {
    apr_size_t own;
    apr_size_t rest_of_group;
    apr_size_t others;
} holdings;

static ledger *book;
static apr_size_t block_bytes;
static apr_size_t all_blocks;
static apr_size_t most_per_caller;

apr_size_t sz_quota_block_bytes(apr_size_t capacity)
{
    apr_size_t bytes = (capacity + MAX_BLOCKS - 1) / MAX_BLOCKS;

    return bytes > SMALLEST_BLOCK_BYTES ? bytes : SMALLEST_BLOCK_BYTES;
}

apr_status_t sz_quota_start(sz_store_room room)
{
    block_bytes = sz_quota_block_bytes(room.capacity);
    all_blocks = room.capacity / block_bytes;
    most_per_caller = room.per_caller / block_bytes;
    book = sz_segment_open("sezzlee-quota", sizeof(*book), room.capacity);
    if (!book) {
        return APR_ENOMEM;
    }
    return book->used ? APR_SUCCESS
                      : apr_generate_random_bytes(book->secret.bytes,
                                                  sizeof(book->secret.bytes));
}

static bool is_same(const sz_digest *a, const sz_digest *b)
{
    return memcmp(a, b, sizeof(*a)) == 0;
}

static int compare_ages(const void *a, const void *b)
{
    apr_time_t first = (*(ledger_entry *const *)a)->expiry;
    apr_time_t second = (*(ledger_entry *const *)b)->expiry;

    return (first > second) - (first < second);
}

/* Also lists the caller's own entries in `own`. */
static holdings survey(const ledger_entry *asking, apr_array_header_t *own,
                       apr_time_t now)
{
    holdings held = {0};

    for (apr_size_t i = 0; i < book->used; i++) {
        ledger_entry *entry = &book->entries[i];

        if (entry->expiry <= now) {
            continue;
        }
        if (is_same(&entry->caller, &asking->caller)) {
            held.own += entry->blocks;
            APR_ARRAY_PUSH(own, ledger_entry *) = entry;
        }
        else if (is_same(&entry->group, &asking->group)) {
            held.rest_of_group += entry->blocks;
        }
        else {
            held.others += entry->blocks;
        }
    }
    return held;
}

static apr_size_t least(apr_size_t a, apr_size_t b)
{
    return a < b ? a : b;
}

static void enter(const ledger_entry *entry, apr_time_t now)
{
    apr_size_t place = 0;

    while (place < book->used && book->entries[place].expiry > now) {
        place++;
    }
    book->entries[place] = *entry;
    if (place == book->used) {
        book->used++;
    }
}

const apr_array_header_t *sz_quota_admit(const sz_store_owner *owner,
                                         const sz_digest *key, apr_size_t len,
                                         apr_pool_t *pool)
{
    apr_time_t now = apr_time_now();
    ledger_entry entry = {
        .key = *key,
        .caller = sz_digest_of(&book->secret, owner->presented),
        .group = sz_digest_of(&book->secret, owner->proven),
        .blocks = len / block_bytes + 1,
        /* The store's own clock for the value starts a little later. */
        .expiry = now + apr_time_from_sec(SZ_STORED_SECONDS + 1)};
    apr_array_header_t *own = apr_array_make(pool, 16, sizeof(ledger_entry *));
    apr_array_header_t *removed = apr_array_make(pool, 1, sizeof(sz_digest));
    holdings held = survey(&entry, own, now);

    /* Anyone can present new credentials with each call. Those who cannot prove
     * that they differ leave a quarter of the room to the next caller. */
    apr_size_t left = all_blocks - held.others;
    apr_size_t group_room = left - left / 4;
    if (entry.blocks > all_blocks / 2 + 1
        || held.rest_of_group + entry.blocks > group_room) {
        return NULL;
    }

    apr_size_t share =
        least(least(most_per_caller, (left - held.rest_of_group) / 2),
              group_room - held.rest_of_group);
    if (held.own + entry.blocks > share) {
        qsort(own->elts, (apr_size_t)own->nelts, sizeof(ledger_entry *),
              compare_ages);
    }
    for (int i = 0; i < own->nelts && held.own + entry.blocks > share; i++) {
        ledger_entry *oldest = APR_ARRAY_IDX(own, i, ledger_entry *);

        APR_ARRAY_PUSH(removed, sz_digest) = oldest->key;
        held.own -= oldest->blocks;
        oldest->expiry = 0;
    }
    enter(&entry, now);
    return removed;
}

void sz_quota_cancel(const sz_digest *key)
{
    for (apr_size_t i = 0; i < book->used; i++) {
        if (is_same(&book->entries[i].key, key)) {
            book->entries[i].expiry = 0;
        }
    }
}
