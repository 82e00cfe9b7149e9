#include "visibility/view_cache.h"

#include "apr_atomic.h"
#include "apr_thread_cond.h"
#include "http_ssl.h"

#include "base/header_role.h"

/* How often a waiting search looks at its deadline and its client. */
#define WAIT_STEP apr_time_from_msec(20)
#define WAYS 4
#define MAX_SETS 256
#define MAX_BYTES ((apr_size_t)1024 * 1024)

typedef struct {
    sz_digest key;
    apr_time_t decided_at;
    sz_decisions *decisions; /* NULL until the entry is first used */
} entry;

/* A search that is deciding. It lives on its thread's stack. */
typedef struct search {
    const sz_digest *key;
    struct search *leader; /* whose result it waits for; else NULL */
    sz_decisions *result;  /* room for that */
    bool has_result;
    struct search *next;
} search;

struct sz_view_cache {
    const sz_premerged *premerged;
    apr_uint32_t *hidden; /* by gate */
    apr_size_t decisions_size;
    apr_size_t set_count;

    apr_thread_mutex_t *lock; /* for all that follows */
    apr_thread_cond_t *has_decided;
    apr_pool_t *pool;
    entry *entries;
    search *searches;
};

sz_view_cache *sz_view_cache_make(const sz_gates *gates, apr_pool_t *pool)
{
    sz_view_cache *cache = apr_palloc(pool, sizeof(*cache));
    apr_size_t size = sz_decisions_size(gates);
    apr_size_t sets = 1 + MAX_BYTES / (WAYS * size);

    sets = sets < MAX_SETS ? sets : MAX_SETS;
    *cache = (sz_view_cache){
        .premerged = sz_premerge(gates, pool),
        .hidden = apr_pcalloc(pool, gates->count * sizeof(apr_uint32_t)),
        .decisions_size = size,
        .set_count = sets,
        .pool = pool,
        .entries = apr_pcalloc(pool, sets * WAYS * sizeof(entry))};
    apr_thread_mutex_create(&cache->lock, APR_THREAD_MUTEX_DEFAULT, pool);
    apr_thread_cond_create(&cache->has_decided, pool);
    return cache;
}

const sz_premerged *sz_view_cache_premerged(const sz_view_cache *cache)
{
    return cache->premerged;
}

void sz_view_cache_set_hidden(sz_view_cache *cache, apr_size_t gate,
                              bool is_hidden)
{
    if (sz_view_cache_was_hidden(cache, gate) != is_hidden) {
        apr_atomic_set32(&cache->hidden[gate], is_hidden);
    }
}

bool sz_view_cache_was_hidden(const sz_view_cache *cache, apr_size_t gate)
{
    return apr_atomic_read32(&cache->hidden[gate]) != 0;
}

static bool reads_whole_caller(const sz_viewer *viewer)
{
    return (viewer->gates->needs & SZ_ACCESS_READS_WHOLE_CALLER)
           || (viewer->scopes && viewer->scopes->reads_whole_caller);
}

static bool reads_credentials(const sz_viewer *viewer)
{
    return viewer->scopes && viewer->scopes->reads_credentials;
}

static bool reads_header(const sz_viewer *viewer, const char *name)
{
    sz_names of_schemes = viewer->endpoint->service.catalog->credential_headers;

    return reads_whole_caller(viewer)
           || apr_table_get(viewer->gates->headers, name)
           || (reads_credentials(viewer)
               && sz_header_role_of(name, of_schemes) != SZ_ROLE_PLAIN);
}

static void add_headers(sz_buf *facts, const sz_viewer *viewer)
{
    const apr_array_header_t *all = apr_table_elts(viewer->headers);

    for (int i = 0; i < all->nelts; i++) {
        const apr_table_entry_t *header =
            &APR_ARRAY_IDX(all, i, apr_table_entry_t);

        if (reads_header(viewer, header->key)) {
            sz_digest_add_field(facts, header->key);
            sz_digest_add_field(facts, header->val);
        }
    }
}

static void add_tls_variable(sz_buf *facts, request_rec *r, const char *name)
{
    sz_digest_add_field(
        facts, ap_ssl_var_lookup(r->pool, r->server, r->connection, r, name));
}

static void add_tls_facts(sz_buf *facts, const sz_viewer *viewer)
{
    request_rec *r = viewer->r;
    const sz_gates *gates = viewer->gates;
    const apr_array_header_t *names = apr_table_elts(gates->tls_variables);

    for (int i = 0; i < names->nelts; i++) {
        add_tls_variable(facts, r,
                         APR_ARRAY_IDX(names, i, apr_table_entry_t).key);
    }
    if ((gates->needs & SZ_ACCESS_READS_CERTIFICATE)
        || reads_whole_caller(viewer) || reads_credentials(viewer)) {
        add_tls_variable(facts, r, "SSL_CLIENT_VERIFY");
        add_tls_variable(facts, r, "SSL_CLIENT_CERT");
    }
}

sz_digest sz_view_cache_key(const sz_viewer *viewer)
{
    request_rec *r = viewer->r;
    const sz_gates *gates = viewer->gates;
    const conn_rec *c = r->connection;
    sz_buf *facts = sz_buf_make(viewer->pool, 1024);
    bool is_tls = ap_ssl_conn_is_ssl(r->connection);
    const int flags[] = {is_tls, c->local_addr->port, r->args != NULL,
                         viewer->may_reuse_login,
                         (gates->has_handler_guard || viewer->scopes)
                             && sz_viewer_may_have_credentials(viewer)};

    sz_buf_add(facts, (sz_str){(const char *)flags, sizeof(flags)});
    sz_digest_add_field(facts, r->useragent_ip);
    sz_digest_add_field(facts, c->client_ip);
    sz_digest_add_field(facts, c->local_ip);
    sz_digest_add_field(facts, r->user);
    if (is_tls) {
        add_tls_facts(facts, viewer);
    }
    add_headers(facts, viewer);
    return sz_digest_secret(sz_buf_str(facts));
}

static entry *set_of(const sz_view_cache *cache, const sz_digest *key)
{
    return &cache->entries[key->bytes[0] % cache->set_count * WAYS];
}

static bool has_key(const entry *candidate, const sz_digest *key)
{
    return candidate->decisions
           && memcmp(&candidate->key, key, sizeof(*key)) == 0;
}

static sz_decisions *look_up(const sz_view_cache *cache, const sz_digest *key,
                             apr_interval_time_t ttl, apr_pool_t *pool)
{
    const entry *set = set_of(cache, key);

    for (int i = 0; i < WAYS; i++) {
        if (has_key(&set[i], key)) {
            /* Negative if the clock has been set back. */
            apr_interval_time_t age = apr_time_now() - set[i].decided_at;

            return age >= 0 && age < ttl ? apr_pmemdup(pool, set[i].decisions,
                                                       cache->decisions_size)
                                         : NULL;
        }
    }
    return NULL;
}

sz_decisions *sz_view_cache_get(sz_view_cache *cache, const sz_digest *key,
                                apr_interval_time_t ttl, apr_pool_t *pool)
{
    apr_thread_mutex_lock(cache->lock);

    sz_decisions *decisions = look_up(cache, key, ttl, pool);

    apr_thread_mutex_unlock(cache->lock);
    return decisions;
}

/* `decided_at` is when the first fact was read. */
static void keep(sz_view_cache *cache, const sz_digest *key,
                 const sz_decisions *decisions, apr_time_t decided_at)
{
    entry *set = set_of(cache, key);
    entry *chosen = set;

    for (int i = 1; i < WAYS && !has_key(chosen, key); i++) {
        if (has_key(&set[i], key) || set[i].decided_at < chosen->decided_at) {
            chosen = &set[i];
        }
    }
    if (!chosen->decisions) {
        chosen->decisions = apr_palloc(cache->pool, cache->decisions_size);
    }
    chosen->key = *key;
    chosen->decided_at = decided_at;
    memcpy(chosen->decisions, decisions, cache->decisions_size);
}

static search *find_leader(const sz_view_cache *cache, const search *own)
{
    for (search *other = cache->searches; other; other = other->next) {
        if (other != own && !other->result
            && memcmp(other->key, own->key, sizeof(*own->key)) == 0) {
            return other;
        }
    }
    return NULL;
}

/* Under the lock. If no result comes, `own` leads in its turn. */
static void follow_leaders(sz_view_cache *cache, search *own, sz_viewer *viewer)
{
    while (!own->has_result
           && (own->leader = find_leader(cache, own)) != NULL) {
        if (!own->result) {
            own->result = apr_palloc(viewer->pool, cache->decisions_size);
        }
        apr_thread_cond_timedwait(cache->has_decided, cache->lock, WAIT_STEP);
        if (!own->has_result && !sz_viewer_has_time(viewer)) {
            break;
        }
    }
    if (!own->has_result) {
        own->leader = NULL;
        own->result = NULL;
    }
}

/* Under the lock. `decisions` is NULL when there is nothing to hand on. */
static void leave(sz_view_cache *cache, const search *own,
                  const sz_decisions *decisions)
{
    for (search **link = &cache->searches; *link;) {
        search *other = *link;

        if (other == own) {
            *link = own->next;
            continue;
        }
        if (other->leader == own) {
            other->leader = NULL;
            if (decisions) {
                memcpy(other->result, decisions, cache->decisions_size);
                other->has_result = true;
            }
        }
        link = &other->next;
    }
    apr_thread_cond_broadcast(cache->has_decided);
}

sz_decisions *sz_view_cache_make_view(sz_view_cache *cache,
                                      const sz_digest *key,
                                      apr_interval_time_t ttl,
                                      sz_view_maker *make, sz_viewer *viewer)
{
    apr_thread_mutex_lock(cache->lock);

    search own = {.key = key, .next = cache->searches};
    sz_decisions *decisions = look_up(cache, key, ttl, viewer->pool);

    cache->searches = &own;
    if (!decisions) {
        follow_leaders(cache, &own, viewer);
        decisions = own.result;
    }
    if (!decisions) {
        apr_time_t started_at = apr_time_now();

        apr_thread_mutex_unlock(cache->lock);
        decisions = make(viewer);
        apr_thread_mutex_lock(cache->lock);
        if (ttl && !viewer->is_late) {
            keep(cache, key, decisions, started_at);
        }
    }
    /* What time has left undecided is unknown for this search alone. */
    leave(cache, &own, viewer->is_late ? NULL : decisions);
    apr_thread_mutex_unlock(cache->lock);
    return decisions;
}
