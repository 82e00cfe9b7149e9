#include "gateway/token_cache.h"

#include "dispatch/deadline.h"
#include "httpd/shared.h"

#define SETS 512
#define WAYS 8
/* No longer one fits the default LimitRequestFieldSize of a backend. */
#define TOKEN_BYTES 8192
#define POLL_INTERVAL apr_time_from_msec(2)

typedef struct {
    sz_digest key;
    apr_time_t expiry; /* of the token, or of the wait for it */
    bool is_pending;
} token_entry;

/* The tokens lie apart, so that a look-up touches no page of another's. */
typedef struct {
    token_entry entries[SETS * WAYS];
    char tokens[SETS * WAYS][TOKEN_BYTES];
} token_table;

/* Each restart starts it anew, as the issuer may have changed. */
static token_table *table;

apr_status_t sz_token_cache_start(server_rec *server, apr_pool_t *pconf)
{
    table = sz_shared_map(sizeof(*table), pconf);
    return table ? sz_shared_make_lock(SZ_LOCK_TOKENS, server) : APR_ENOMEM;
}

static bool has_key(const token_entry *entry, const sz_digest *key)
{
    return !memcmp(&entry->key, key, sizeof(*key));
}

/* The entry with `key`, else the one of its set that expires first. */
static token_entry *find_entry(const sz_digest *key)
{
    apr_size_t set = (apr_size_t)(key->bytes[0] << 8 | key->bytes[1]) % SETS;
    token_entry *ways = &table->entries[set * WAYS];
    token_entry *first = ways;

    for (token_entry *entry = ways; entry < ways + WAYS; entry++) {
        if (has_key(entry, key)) {
            return entry;
        }
        if (entry->expiry < first->expiry) {
            first = entry;
        }
    }
    return first;
}

static char *token_in(const token_entry *entry)
{
    return table->tokens[entry - table->entries];
}

/* APR_EAGAIN while another's exchange is under way. */
static apr_status_t try_to_get(request_rec *r, const sz_digest *key,
                               const char **token)
{
    apr_status_t status = APR_NOTFOUND;

    if (!sz_shared_lock(SZ_LOCK_TOKENS, r)) {
        return status;
    }

    token_entry *entry = find_entry(key);
    if (!has_key(entry, key) || entry->expiry <= apr_time_now()) {
        *entry = (token_entry){*key, sz_deadline_of(r), .is_pending = true};
    }
    else if (entry->is_pending) {
        status = APR_EAGAIN;
    }
    else {
        *token = apr_pstrdup(r->pool, token_in(entry));
        status = APR_SUCCESS;
    }
    sz_shared_unlock(SZ_LOCK_TOKENS);
    return status;
}

apr_status_t sz_token_cache_get(request_rec *r, const sz_digest *key,
                                const char **token)
{
    apr_status_t status;

    while ((status = try_to_get(r, key, token)) == APR_EAGAIN) {
        apr_sleep(POLL_INTERVAL);
        if (!sz_deadline_left(r)) {
            return APR_TIMEUP;
        }
    }
    return status;
}

void sz_token_cache_put(request_rec *r, const sz_digest *key, const char *token,
                        apr_time_t expiry)
{
    if (!sz_shared_lock(SZ_LOCK_TOKENS, r)) {
        return;
    }

    token_entry *entry = find_entry(key);
    if (token && strlen(token) < TOKEN_BYTES) {
        /* A child that dies while it copies leaves a void entry. */
        entry->expiry = 0;
        apr_cpystrn(token_in(entry), token, TOKEN_BYTES);
        *entry = (token_entry){*key, expiry, .is_pending = false};
    }
    else if (has_key(entry, key)) {
        entry->expiry = 0;
    }
    sz_shared_unlock(SZ_LOCK_TOKENS);
}
