#include "store/rate_limit.h"

#include "store/caller_key.h"
#include "store/store.h"
#include "httpd/shared.h"
#include "httpd/setting.h"

/* Room for 131,072 callers at a time, in 4 MiB. */
#define SET_COUNT 8192
#define SET_SIZE 16

/* A caller's calls in the window that their first call opened. */
typedef struct {
    sz_digest key;
    apr_time_t ends;
    apr_int64_t calls;
} window;

static window (*sets)[SET_SIZE];

static apr_int64_t calls_in(const window *entry, apr_time_t now)
{
    return entry->ends > now ? entry->calls : 0;
}

/* A full set gives up its least used window, so a crowd of newcomers cannot
 * free a caller who is at the limit. Needs the lock. */
static window *window_of(const sz_digest *key, int seconds, apr_time_t now)
{
    window *set = sets[(key->bytes[0] << 8 | key->bytes[1]) % SET_COUNT];
    window *chosen = set;

    for (window *entry = set; entry < set + SET_SIZE; entry++) {
        if (entry->ends > now && !memcmp(&entry->key, key, sizeof(*key))) {
            return entry;
        }
        if (calls_in(entry, now) < calls_in(chosen, now)) {
            chosen = entry;
        }
    }
    *chosen = (window){*key, now + apr_time_from_sec(seconds), 0};
    return chosen;
}

static void count_on_node(request_rec *r, window *counted, int seconds,
                          apr_time_t now)
{
    if (sz_shared_lock(SZ_LOCK_RATE_LIMIT, r)) {
        window *entry = window_of(&counted->key, seconds, now);

        entry->calls++;
        *counted = *entry;
        sz_shared_unlock(SZ_LOCK_RATE_LIMIT);
    }
}

/* The node follows Redis's count. It can then refuse a flood by itself, and
 * carry on from there if Redis fails or forgets. */
static void count_on_all_nodes(request_rec *r, window *counted, int seconds,
                               apr_time_t now)
{
    apr_interval_time_t time_left;

    if (sz_store_count(r, &counted->key, seconds, &counted->calls, &time_left)
        != APR_SUCCESS) {
        return;
    }
    counted->ends = now + time_left;
    if (sz_shared_lock(SZ_LOCK_RATE_LIMIT, r)) {
        window *entry = window_of(&counted->key, seconds, now);

        if (entry->calls < counted->calls) {
            entry->calls = counted->calls;
        }
        if (entry->ends > counted->ends) {
            entry->ends = counted->ends;
        }
        sz_shared_unlock(SZ_LOCK_RATE_LIMIT);
    }
}

static sz_digest key_of(request_rec *r, const sz_endpoint *endpoint)
{
    sz_buf *fields = sz_buf_make(r->pool, 128);

    sz_caller_key_add_endpoint(fields, endpoint);
    /* A window of another length, from before a restart, is not this one. */
    sz_buf_put_number(fields, (apr_uint64_t)endpoint->rate_seconds);
    sz_caller_key_add_proven(fields, r);
    return sz_digest_of(&sz_digest_public_key, sz_buf_str(fields));
}

int sz_rate_limit_charge(request_rec *r, const sz_endpoint *endpoint)
{
    if (!endpoint->rate_calls) {
        return 0;
    }

    apr_time_t now = apr_time_now();
    window counted = {.key = key_of(r, endpoint)};

    count_on_node(r, &counted, endpoint->rate_seconds, now);
    if (counted.calls <= endpoint->rate_calls) {
        count_on_all_nodes(r, &counted, endpoint->rate_seconds, now);
    }
    if (counted.calls <= endpoint->rate_calls) {
        return 0;
    }

    /* Another thread may have opened the window just after `now`. */
    apr_int64_t wait = apr_time_sec(counted.ends - now) + 1;
    return wait < endpoint->rate_seconds ? (int)wait : endpoint->rate_seconds;
}

static bool is_any_limited(void)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    for (int i = 0; i < endpoints->nelts; i++) {
        if (APR_ARRAY_IDX(endpoints, i, sz_endpoint *)->rate_calls) {
            return true;
        }
    }
    return false;
}

static int make_windows(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                        server_rec *server)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    if (!is_any_limited() || sz_shared_is_rehearsal()) {
        return OK;
    }
    sets = sz_shared_map_retained("sezzlee-windows", SET_COUNT * sizeof(*sets));
    return sets
                   && sz_shared_make_lock(SZ_LOCK_RATE_LIMIT, server)
                          == APR_SUCCESS
               ? OK
               : HTTP_INTERNAL_SERVER_ERROR;
}

void sz_rate_limit_register_hooks(void)
{
    ap_hook_post_config(make_windows, NULL, NULL, APR_HOOK_MIDDLE);
}

static const char *set_rate_limit(sz_endpoint *endpoint, cmd_parms *cmd,
                                  char *const words[])
{
    const char *error =
        sz_setting_number(&endpoint->rate_calls, cmd, words[0], 1, INT_MAX);

    return error ? error
                 : sz_setting_number(&endpoint->rate_seconds, cmd, words[1], 1,
                                     SZ_DAY_SECONDS);
}

const command_rec sz_rate_limit_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeRateLimit", 2, 2, set_rate_limit,
                          "a number of calls and a number of seconds"),
    {.name = NULL},
};
