#include "dispatch/sender.h"

#include <pthread.h>

#include "http_config.h"

/* What an idle pool keeps for its next call. */
#define KEPT_BYTES ((apr_size_t)256 << 10)

/* Pools whose allocator no request shares, for a call to use while a late
 * answer uses the request's. One list per child; `lock` guards the rest. */
static struct {
    pthread_mutex_t lock;
    apr_pool_t *parent;
    apr_array_header_t *pools; /* of apr_pool_t * */
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

static apr_pool_t *make_pool(void)
{
    apr_allocator_t *allocator;
    apr_pool_t *pool;

    if (apr_allocator_create(&allocator) != APR_SUCCESS) {
        ap_abort_on_oom();
    }
    apr_allocator_max_free_set(allocator, KEPT_BYTES);
    apr_pool_create_ex(&pool, spare.parent, NULL, allocator);
    apr_allocator_owner_set(allocator, pool);
    apr_pool_tag(pool, "sezzlee_call");
    return pool;
}

static apr_pool_t *take_pool(void)
{
    pthread_mutex_lock(&spare.lock);
    apr_pool_t **kept = apr_array_pop(spare.pools);
    apr_pool_t *pool = kept ? *kept : make_pool();
    pthread_mutex_unlock(&spare.lock);
    return pool;
}

const sz_response *sz_sender_send(void *baton, const sz_request *request,
                                  apr_size_t max_body)
{
    sz_sender *sender = baton;
    sz_delivery call = sender->terms;

    call.request = request;
    call.max_body = max_body;
    sz_sender_finish(sender);
    sender->call_pool = take_pool();

    const sz_response *response =
        sz_dispatch(sender->r, &call, sender->call_pool);

    sender->has_answered |= !response;
    return response;
}

void sz_sender_finish(sz_sender *sender)
{
    if (!sender->call_pool) {
        return;
    }
    apr_pool_clear(sender->call_pool);
    pthread_mutex_lock(&spare.lock);
    APR_ARRAY_PUSH(spare.pools, apr_pool_t *) = sender->call_pool;
    pthread_mutex_unlock(&spare.lock);
    sender->call_pool = NULL;
}

static void prepare_pools(apr_pool_t *pchild, server_rec *server)
{
    (void)server;
    apr_pool_create(&spare.parent, pchild);
    apr_pool_tag(spare.parent, "sezzlee_calls");
    spare.pools = apr_array_make(spare.parent, 64, sizeof(apr_pool_t *));
}

void sz_sender_register_hooks(void)
{
    ap_hook_child_init(prepare_pools, NULL, NULL, APR_HOOK_MIDDLE);
}
