#include "dispatch/tether.h"

#include <dlfcn.h>
#include <sys/param.h>

#include "mod_proxy.h"

#include "httpd/directive.h"
#include "httpd/hook.h"
#include "httpd/config.h"

/* No balancer takes this one for a fault of its member. */
#define CUT_STATUS HTTP_REQUEST_TIME_OUT

static _Thread_local sz_tether *current;

/* The workers of mod_proxy whose last call in this child was cut, by hash. */
static const proxy_worker *_Atomic hung[64];

static ap_filter_rec_t *read_filter;
static ap_filter_rec_t *write_filter;

/* mod_proxy need not be loaded, so its functions cannot be linked. */
static __typeof__(proxy_run_scheme_handler) *run_scheme_handler;
static __typeof__(ap_proxy_acquire_connection) *acquire_connection;
static __typeof__(ap_proxy_release_connection) *release_connection;

static const proxy_worker *_Atomic *place_of(const proxy_worker *worker)
{
    return &hung[worker->hash.fnv % SZ_COUNT_OF(hung)];
}

void sz_tether_begin(sz_tether *tether, apr_time_t due)
{
    *tether = (sz_tether){
        .cutting = PTHREAD_MUTEX_INITIALIZER, .due = due, .outer = current};
    current = tether;
}

void sz_tether_end(sz_tether *tether)
{
    current = tether->outer;
}

bool sz_tether_has_sent(const sz_tether *tether)
{
    return tether->has_sent || !run_scheme_handler;
}

/* mod_proxy would blame the backend for the cut. */
static void silence(request_rec *proxied)
{
    __atomic_store_n(&proxied->log, sz_silent_log(), __ATOMIC_RELEASE);
}

bool sz_tether_cut(sz_tether *tether)
{
    pthread_mutex_lock(&tether->cutting);
    tether->is_cut = true;

    const proxy_worker *worker = tether->worker;
    apr_socket_t *const *held = tether->socket;
    apr_socket_t *socket =
        held ? __atomic_load_n(held, __ATOMIC_ACQUIRE) : NULL;

    if (worker) {
        *place_of(worker) = worker;
    }
    if (socket) {
        apr_os_sock_t descriptor;

        silence(tether->proxied);
        apr_os_sock_get(&descriptor, socket);
        shutdown(descriptor, SHUT_RDWR);
        tether->has_shut_socket = true;
    }

    bool has_shut_socket = tether->has_shut_socket;

    pthread_mutex_unlock(&tether->cutting);
    return has_shut_socket;
}

/* After this the socket may close. Each thread writes before it reads, so a cut
 * that has seen the socket is seen here. Returns false if the tether is cut. */
static bool release(sz_tether *tether)
{
    tether->socket = NULL;
    if (!tether->is_cut) {
        return true;
    }
    pthread_mutex_lock(&tether->cutting);
    pthread_mutex_unlock(&tether->cutting);
    return false;
}

/* Returns false if the tether is cut. Call release() either way. */
static bool hold(sz_tether *tether, apr_socket_t *const *socket)
{
    tether->socket = socket;
    return !tether->is_cut;
}

/* HTTP and uwsgi go through the filters of a pooled connection, which is the
 * call's own for as long as such a filter runs. */

typedef struct {
    apr_socket_t *socket;
    ap_filter_t *reader;
    bool is_reader_out; /* of the connection's chain */
} backend_filters;

/* A response is read line by line, which a direct request should not pay for.
 * Each request is written first. Adding a filter anew would grow the pool. */
static void place_reader(backend_filters *filters, conn_rec *c, bool is_wanted)
{
    if (is_wanted && filters->is_reader_out) {
        filters->reader->next = c->input_filters;
        c->input_filters = filters->reader;
        filters->is_reader_out = false;
    }
    else if (!is_wanted && c->input_filters == filters->reader) {
        c->input_filters = filters->reader->next;
        filters->is_reader_out = true;
    }
}

static apr_status_t end_transfer(conn_rec *backend, apr_status_t status)
{
    if (release(current)) {
        return status;
    }
    silence(current->proxied);
    backend->keepalive = AP_CONN_CLOSE;
    return APR_ECONNABORTED;
}

static apr_status_t read_backend(ap_filter_t *f, apr_bucket_brigade *bb,
                                 ap_input_mode_t mode, apr_read_type_e block,
                                 apr_off_t bytes)
{
    apr_socket_t *socket = f->ctx;
    apr_status_t status = APR_SUCCESS;

    if (!current || !current->proxied || block == APR_NONBLOCK_READ) {
        return ap_get_brigade(f->next, bb, mode, block, bytes);
    }
    if (hold(current, &socket)) {
        status = ap_get_brigade(f->next, bb, mode, block, bytes);
    }
    return end_transfer(f->c, status);
}

static apr_status_t write_backend(ap_filter_t *f, apr_bucket_brigade *bb)
{
    backend_filters *filters = f->ctx;
    bool is_call = current && current->proxied;
    apr_status_t status = APR_SUCCESS;

    place_reader(filters, f->c, is_call);
    if (!is_call) {
        return ap_pass_brigade(f->next, bb);
    }
    if (hold(current, &filters->socket)) {
        current->has_sent = true;
        status = ap_pass_brigade(f->next, bb);
    }
    return end_transfer(f->c, status);
}

static int filter_backend(conn_rec *c, void *socket)
{
    if (c->outgoing && sz_config_endpoints()->nelts) {
        backend_filters *filters = apr_palloc(c->pool, sizeof(*filters));

        *filters = (backend_filters){
            .socket = socket,
            .reader = ap_add_input_filter_handle(read_filter, socket, NULL, c)};
        ap_add_output_filter_handle(write_filter, filters, NULL, c);
    }
    return OK;
}

/* FastCGI, SCGI and AJP use a bare socket, and show it to no hook. Such a call
 * gets a twin of the worker, as another child would have: the same shared
 * state, and a connection of its own, whose socket can then be found.
 * So does any call to a backend that seems to hang, whose queue of connections
 * may be full: only a twin can be given less time to connect. */

typedef struct {
    request_rec *r;
    proxy_worker *worker;
    proxy_server_conf *config;
    char *url;
    const char *proxy_host;
    apr_port_t proxy_port;
    bool may_hang;
} attempt;

static int run_attempt(const attempt *at, proxy_worker *worker)
{
    return run_scheme_handler(at->r, worker, at->config, at->url,
                              at->proxy_host, at->proxy_port);
}

static bool uses_bare_socket(const char *url)
{
    return sz_starts_with(url, "fcgi:") || sz_starts_with(url, "scgi:")
           || sz_starts_with(url, "ajp:");
}

/* After ap_proxy_initialize_worker(), for a child of one thread. */
static proxy_worker *make_twin(const proxy_worker *worker, apr_pool_t *pool)
{
    /* With room for the members that a later httpd adds. */
    proxy_worker *twin = apr_pcalloc(pool, 2 * sizeof(*twin));
    proxy_conn_pool *connections = apr_pcalloc(pool, 2 * sizeof(*connections));

    /* In this order, the address outlives the connection. */
    apr_pool_create(&connections->dns_pool, pool);
    apr_pool_create(&connections->pool, pool);
    *twin = (proxy_worker){.hash = worker->hash,
                           .local_status = worker->local_status,
                           .cp = connections,
                           .s = worker->s,
                           .balancer = worker->balancer,
                           .tmutex = worker->tmutex,
                           .context = worker->context,
                           .section_config = worker->section_config};
    return twin;
}

/* Its copy of the shared state keeps the backend from being marked as down. */
static void hurry(proxy_worker *twin, apr_pool_t *pool)
{
    proxy_worker_shared *own = apr_pcalloc(pool, 2 * sizeof(*own));
    apr_interval_time_t left = MAX(current->due - apr_time_now(), 1);

    *own = *twin->s;
    if (!own->conn_timeout_set || own->conn_timeout > left) {
        own->conn_timeout_set = 1;
        own->conn_timeout = left + apr_time_from_msec(5);
    }
    twin->s = own;
}

static apr_status_t let_socket_close(void *tether)
{
    release(tether);
    return APR_SUCCESS;
}

static int run_on_twin(const attempt *at)
{
    proxy_conn_rec *connection;
    apr_pool_t *pool;

    apr_pool_create(&pool, at->r->pool);
    apr_pool_tag(pool, "sezzlee_twin");

    proxy_worker *twin = make_twin(at->worker, pool);

    if (at->may_hang) {
        hurry(twin, pool);
    }

    int status =
        acquire_connection("sezzlee", &connection, twin, at->r->server);

    if (status == OK) {
        twin->cp->conn = connection; /* where the handler will take it from */
        apr_pool_pre_cleanup_register(connection->scpool, current,
                                      let_socket_close);
        status = hold(current, &connection->sock) ? run_attempt(at, twin)
                                                  : CUT_STATUS;
    }
    apr_pool_destroy(pool);
    return status;
}

/* The twin's connection takes the place of one of the worker's, so that max=
 * holds. An idle one of FastCGI keeps a process of the backend to itself. */
static int run_in_place_of_pooled(const attempt *at)
{
    server_rec *server = at->r->server;
    proxy_conn_rec *pooled;
    int status = acquire_connection("sezzlee", &pooled, at->worker, server);

    if (status == OK && pooled->sock && sz_starts_with(at->url, "fcgi:")) {
        pooled->close = 1;
        release_connection("sezzlee", pooled, server);
        status = acquire_connection("sezzlee", &pooled, at->worker, server);
    }
    if (status == OK) {
        status = run_on_twin(at);
        release_connection("sezzlee", pooled, server);
    }
    return status;
}

/* For what write_backend() does not see. These protocols make the variables of
 * CGI once they are connected. */
static bool may_have_sent(const attempt *at)
{
    if (sz_starts_with(at->url, "fcgi:") || sz_starts_with(at->url, "scgi:")
        || sz_starts_with(at->url, "uwsgi:")) {
        return apr_table_get(at->r->subprocess_env, "GATEWAY_INTERFACE");
    }
    return !sz_starts_with(at->url, "http");
}

static int proxy_call(request_rec *r, proxy_worker *worker,
                      proxy_server_conf *config, char *url,
                      const char *proxy_host, apr_port_t proxy_port)
{
    if (!current || current->proxied) {
        return DECLINED;
    }

    const attempt at = {r,
                        worker,
                        config,
                        url,
                        proxy_host,
                        proxy_port,
                        .may_hang = *place_of(worker) == worker};

    current->proxied = r;
    current->worker = worker;
    int status = at.may_hang || uses_bare_socket(url)
                     ? run_in_place_of_pooled(&at)
                     : run_attempt(&at, worker);
    current->worker = NULL;
    current->proxied = NULL;
    current->has_sent |= may_have_sent(&at);

    if (sz_tether_is_cut(current)) {
        return status == OK ? OK : CUT_STATUS;
    }
    if (at.may_hang) {
        *place_of(worker) = NULL;
    }
    return status;
}

/* The balancer has had its look. */
static int log_as_timeout(int *status, request_rec *r)
{
    (void)r;
    if (current && *status == CUT_STATUS && sz_tether_is_cut(current)) {
        *status = HTTP_GATEWAY_TIME_OUT;
    }
    return DECLINED;
}

/* Every module has been loaded by now, and hooks are sorted after this. */
static int join_proxy(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    if (!ap_find_linked_module("mod_proxy.c")) {
        return OK;
    }

    __typeof__(proxy_hook_scheme_handler) *hook_scheme_handler =
        dlsym(RTLD_DEFAULT, "proxy_hook_scheme_handler");

    run_scheme_handler = dlsym(RTLD_DEFAULT, "proxy_run_scheme_handler");
    acquire_connection = dlsym(RTLD_DEFAULT, "ap_proxy_acquire_connection");
    release_connection = dlsym(RTLD_DEFAULT, "ap_proxy_release_connection");
    if (hook_scheme_handler && run_scheme_handler && acquire_connection
        && release_connection) {
        hook_scheme_handler(proxy_call, NULL, NULL, APR_HOOK_REALLY_FIRST);
    }
    return OK;
}

void sz_tether_register_hooks(void)
{
    read_filter = ap_register_input_filter("SEZZLEE_BACKEND_IN", read_backend,
                                           NULL, AP_FTYPE_CONNECTION);
    write_filter = ap_register_output_filter(
        "SEZZLEE_BACKEND_OUT", write_backend, NULL, AP_FTYPE_CONNECTION);
    ap_hook_pre_config(join_proxy, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_pre_connection(filter_backend, NULL, NULL, APR_HOOK_MIDDLE);
    APR_OPTIONAL_HOOK(proxy, request_status, log_as_timeout, NULL, NULL,
                      APR_HOOK_FIRST);
}
