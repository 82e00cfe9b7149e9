#include "store/redis.h"

#include <errno.h>
#include <fcntl.h>

#include "apr_atomic.h"
#include "apr_escape.h"
#include "apr_queue.h"

#include "base/ascii.h"
#include "httpd/log.h"
#include "httpd/shared.h"
#include "store/redis_bulk.h"

#define DEFAULT_PORT 6379
#define SILENCE_MILLISECONDS 500
#define REST_SECONDS 3
#define IDLE_CONNECTIONS 16

#define RESULT_PREFIX "sezzlee:result:"
#define NOTE_PREFIX "sezzlee:note:"

#define COUNT_SCRIPT                                                           \
    "local count = redis.call('INCR', KEYS[1]) "                               \
    "if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end "           \
    "return {count, redis.call('PTTL', KEYS[1])}"

/* Shared by all children; in seconds since 1970. */
typedef struct {
    apr_uint32_t rest_until; /* 0 while Redis answers */
    apr_uint32_t quiet_until;
} health;

static apr_uri_t server_address;
static const char *database; /* NULL for the default */
static health *server_health;
static apr_queue_t *idle; /* of redisContext; each child fills its own */

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* The address is never quoted, since it may hold a password. */
static const char *configure(const char *name, const char *address,
                             apr_pool_t *pool, apr_pool_t *ptemp)
{
    (void)name;
    (void)ptemp;

    apr_uri_t *uri = &server_address;
    const char *url = apr_pstrcat(
        pool, strncmp(address, "//", 2) ? "redis://" : "redis:", address, NULL);

    if (apr_uri_parse(pool, url, uri) != APR_SUCCESS || !uri->hostname
        || !*uri->hostname || ap_strchr_c(uri->hostname, ',') || uri->query
        || uri->fragment || (uri->user && !uri->password)
        || (uri->path && uri->path[1] && !is_number(uri->path + 1))
        || (uri->port_str
            && (!uri->port || apr_atoi64(uri->port_str) != uri->port))) {
        return "name one Redis server, as "
               "redis:[[user]:password@]host[:port][/database]";
    }
    if (uri->password
        && (ap_unescape_url_keep2f(uri->user, 1) != OK
            || ap_unescape_url_keep2f(uri->password, 1) != OK)) {
        return "write a % in the Redis user or password as %25";
    }
    uri->port = uri->port ? uri->port : DEFAULT_PORT;
    database = uri->path && uri->path[1] ? uri->path + 1 : NULL;
    return NULL;
}

static apr_status_t start(server_rec *server, apr_pool_t *pconf,
                          sz_store_room *room)
{
    (void)server;
    (void)room;
    server_health = sz_shared_map(sizeof(*server_health), pconf);
    return server_health ? apr_queue_create(&idle, IDLE_CONNECTIONS, pconf)
                         : APR_ENOMEM;
}

static apr_uint32_t seconds_now(void)
{
    return (apr_uint32_t)apr_time_sec(apr_time_now());
}

/* True for one caller once `deadline` has passed, which it then renews. */
static bool claim_turn(apr_uint32_t *deadline)
{
    apr_uint32_t seen = apr_atomic_read32(deadline);
    apr_uint32_t now = seconds_now();

    return now >= seen
           && apr_atomic_cas32(deadline, now + REST_SECONDS, seen) == seen;
}

static void note_outage(const request_rec *r, const char *cause)
{
    if (!apr_atomic_xchg32(&server_health->rest_until,
                           seconds_now() + REST_SECONDS)) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0306) "Redis at %s:%d is unavailable (%s): "
                                     "large results are refused, and rate "
                                     "limits are counted on this node alone",
                      server_address.hostname, server_address.port, cause);
    }
}

static void note_answer(const request_rec *r)
{
    if (apr_atomic_read32(&server_health->rest_until)
        && apr_atomic_xchg32(&server_health->rest_until, 0)) {
        ap_log_rerror(APLOG_MARK, APLOG_NOTICE, 0, r,
                      SZ_LOGNO(0307) "Redis at %s:%d is available again",
                      server_address.hostname, server_address.port);
    }
}

static apr_status_t free_reply(void *reply)
{
    freeReplyObject(reply);
    return APR_SUCCESS;
}

/* Ties a reply, which may be NULL, to `pool`. */
static const redisReply *own(apr_pool_t *pool, void *reply)
{
    if (reply) {
        apr_pool_cleanup_register(pool, reply, free_reply,
                                  apr_pool_cleanup_null);
    }
    return reply;
}

/* NULL when the command succeeded. */
static const char *failure_of(const redisContext *connection,
                              const redisReply *reply)
{
    if (!reply) {
        return connection->errstr;
    }
    return reply->type == REDIS_REPLY_ERROR ? reply->str : NULL;
}

/* Returns NULL, or why the new connection cannot be used. */
static const char *sign_in(const request_rec *r, redisContext *connection)
{
    const char *user = server_address.user;
    const char *password = server_address.password;
    const char *failure = NULL;

    if (password) {
        failure = failure_of(
            connection,
            own(r->pool,
                *user ? redisCommand(connection, "AUTH %s %s", user, password)
                      : redisCommand(connection, "AUTH %s", password)));
    }
    if (database && !failure) {
        failure = failure_of(
            connection,
            own(r->pool, redisCommand(connection, "SELECT %s", database)));
    }
    return failure;
}

static redisContext *open_connection(const request_rec *r)
{
    const struct timeval patience = {.tv_usec = SILENCE_MILLISECONDS * 1000L};
    redisContext *connection = redisConnectWithTimeout(
        server_address.hostname, server_address.port, patience);

    if (!connection) {
        ap_abort_on_oom();
    }

    const char *failure = connection->errstr;
    if (!connection->err && redisSetTimeout(connection, patience) == REDIS_OK) {
        /* No CGI script may inherit a connection that is signed in. */
        fcntl(connection->fd, F_SETFD, FD_CLOEXEC);
        failure = sign_in(r, connection);
    }
    if (failure) {
        note_outage(r, failure);
        redisFree(connection);
        return NULL;
    }
    return connection;
}

/* Redis closes idle connections, and all of them when it restarts. */
static redisContext *reuse_connection(void)
{
    void *taken;
    char byte;

    while (apr_queue_trypop(idle, &taken) == APR_SUCCESS) {
        redisContext *connection = taken;

        if (recv(connection->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0
            && errno == EAGAIN) {
            return connection;
        }
        redisFree(connection);
    }
    return NULL;
}

/* NULL while Redis is down. */
static redisContext *take_connection(const request_rec *r)
{
    if (apr_atomic_read32(&server_health->rest_until)
        && !claim_turn(&server_health->rest_until)) {
        return NULL;
    }
    redisContext *connection = reuse_connection();

    return connection ? connection : open_connection(r);
}

static void release_connection(const request_rec *r, redisContext *connection)
{
    note_answer(r);
    if (apr_queue_trypush(idle, connection) != APR_SUCCESS) {
        redisFree(connection);
    }
}

/* To be called straight after the failure, for errno. */
static void drop_connection(const request_rec *r, redisContext *connection)
{
    int cause = errno;
    char text[128];

    if (cause == EAGAIN) {
        note_outage(r, "it does not answer");
    }
    else {
        note_outage(r, connection->err
                           ? connection->errstr
                           : apr_strerror(cause, text, sizeof(text)));
    }
    redisFree(connection);
}

/* Wait for the reply to `command`, and give up the connection. Returns the
 * reply, in r->pool, if it is of this type. */
static const redisReply *finish(request_rec *r, redisContext *connection,
                                const char *command, int type)
{
    void *received = NULL;

    errno = 0;
    if (redisGetReply(connection, &received) != REDIS_OK) {
        drop_connection(r, connection);
        return NULL;
    }
    const redisReply *reply = own(r->pool, received);

    release_connection(r, connection);
    if (reply->type == REDIS_REPLY_ERROR
        && claim_turn(&server_health->quiet_until)) {
        /* What follows a quote repeats the command, and so a result. */
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0308) "Redis refused %.*s: %.*s",
                      (int)strcspn(command, " "), command,
                      (int)strcspn(reply->str, "'`"), reply->str);
    }
    return reply->type == type ? reply : NULL;
}

/* For a command whose arguments and reply are small. */
static const redisReply *run(request_rec *r, int type, const char *format, ...)
{
    redisContext *connection = take_connection(r);
    va_list arguments;

    if (!connection) {
        return NULL;
    }
    va_start(arguments, format);
    int status = redisvAppendCommand(connection, format, arguments);
    va_end(arguments);

    if (status != REDIS_OK) {
        ap_abort_on_oom();
    }
    return finish(r, connection, format, type);
}

static const char *hex(const request_rec *r, const sz_digest *key)
{
    return apr_pescape_hex(r->pool, key->bytes, sizeof(key->bytes), 0);
}

static apr_status_t put(request_rec *r, const sz_digest *key,
                        const sz_store_value *value)
{
    const char *const words[] = {
        "SETEX", apr_pstrcat(r->pool, RESULT_PREFIX, hex(r, key), NULL),
        APR_STRINGIFY(SZ_STORED_SECONDS)};
    redisContext *connection = take_connection(r);

    if (!connection) {
        return APR_EGENERAL;
    }
    if (!sz_redis_bulk_send(connection, (sz_names){words, SZ_COUNT_OF(words)},
                            apr_pstrcat(r->pool, value->label, "\n", NULL),
                            value->bytes, r->pool)) {
        drop_connection(r, connection);
        return APR_EGENERAL;
    }
    return finish(r, connection, "SETEX", REDIS_REPLY_STATUS) ? APR_SUCCESS
                                                              : APR_EGENERAL;
}

/* Read a string of `len` bytes, and give up the connection. */
static apr_status_t read_value(request_rec *r, redisContext *connection,
                               apr_size_t len, sz_store_value *value,
                               apr_pool_t *pool)
{
    sz_buf *text = sz_store_make_buffer(r, len, pool);

    if (!text) {
        redisFree(connection);
        return APR_EBUSY;
    }
    if (!sz_redis_bulk_read(connection, text, len)) {
        drop_connection(r, connection);
        return APR_EGENERAL;
    }
    release_connection(r, connection);

    value->bytes = sz_buf_str(text);
    sz_str label = sz_str_cut(&value->bytes, '\n');
    if (label.len == len) {
        return APR_NOTFOUND;
    }
    value->label = sz_str_dup(pool, label);
    return APR_SUCCESS;
}

static apr_status_t get(request_rec *r, const sz_digest *key,
                        sz_store_value *value, apr_pool_t *pool)
{
    const char *const words[] = {"GET"};
    redisContext *connection = take_connection(r);
    bool is_string;
    apr_int64_t len;

    if (!connection) {
        return APR_EGENERAL;
    }
    if (!sz_redis_bulk_send(connection, (sz_names){words, 1}, RESULT_PREFIX,
                            sz_str_of(hex(r, key)), r->pool)
        || !sz_redis_bulk_open(connection, &is_string, &len)) {
        drop_connection(r, connection);
        return APR_EGENERAL;
    }
    if (!is_string) {
        finish(r, connection, "GET", REDIS_REPLY_ERROR);
        return APR_EGENERAL;
    }
    if (len < 0) {
        release_connection(r, connection);
        return APR_NOTFOUND;
    }
    if ((apr_uint64_t)len > SZ_STORED_MAX_BYTES + SZ_STORE_MAX_LABEL + 1) {
        redisFree(connection);
        return APR_NOTFOUND;
    }
    return read_value(r, connection, (apr_size_t)len, value, pool);
}

/* As DEL does, but with a command that counting needs an ACL to allow anyway.
 */
static bool delete_key(request_rec *r, const char *prefix, const sz_digest *key)
{
    const redisReply *reply =
        run(r, REDIS_REPLY_INTEGER, "EXPIRE %s%s 0", prefix, hex(r, key));

    return reply && reply->integer == 1;
}

static void remove_value(request_rec *r, const sz_digest *key)
{
    delete_key(r, RESULT_PREFIX, key);
}

static apr_status_t put_note(request_rec *r, const sz_digest *key, sz_str note,
                             int seconds)
{
    return run(r, REDIS_REPLY_STATUS, "SETEX " NOTE_PREFIX "%s %d %b",
               hex(r, key), seconds, note.ptr, note.len)
               ? APR_SUCCESS
               : APR_EGENERAL;
}

static apr_status_t get_note(request_rec *r, const sz_digest *key, sz_str *note)
{
    const redisReply *reply =
        run(r, REDIS_REPLY_STRING, "GET " NOTE_PREFIX "%s", hex(r, key));

    if (!reply) {
        return APR_NOTFOUND;
    }
    *note = (sz_str){reply->str, reply->len};
    return APR_SUCCESS;
}

static apr_status_t remove_note(request_rec *r, const sz_digest *key)
{
    return delete_key(r, NOTE_PREFIX, key) ? APR_SUCCESS : APR_NOTFOUND;
}

static apr_status_t count_call(request_rec *r, const sz_digest *key,
                               int seconds, apr_int64_t *count,
                               apr_interval_time_t *time_left)
{
    const redisReply *reply =
        run(r, REDIS_REPLY_ARRAY, "EVAL %s 1 sezzlee:rate:%s %d", COUNT_SCRIPT,
            hex(r, key), seconds);

    if (!reply || reply->elements != 2) {
        return APR_EGENERAL;
    }
    *count = reply->element[0]->integer;
    *time_left = apr_time_from_msec(reply->element[1]->integer);
    return APR_SUCCESS;
}

static bool is_up(request_rec *r)
{
    return server_health && run(r, REDIS_REPLY_STATUS, "PING");
}

const sz_store_kind sz_redis_store = {
    .configure = configure,
    .start = start,
    .put = put,
    .get = get,
    .remove = remove_value,
    .put_note = put_note,
    .get_note = get_note,
    .remove_note = remove_note,
    .count = count_call,
    .is_up = is_up,
};
