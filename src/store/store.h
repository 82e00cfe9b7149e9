/* SezzleeStore: values that expire, shared by all children and, through Redis,
 * by all nodes. Safe from any thread once the server has started. */
#ifndef SZ_STORE_H
#define SZ_STORE_H

#include "httpd.h"
#include "http_config.h"

#include "base/digest.h"
#include "result/stored.h"

#define SZ_STORE_MAX_LABEL 100
#define SZ_STORE_MAX_NOTE 16384

typedef struct {
    const char *label; /* one line of at most SZ_STORE_MAX_LABEL bytes */
    sz_str bytes;
} sz_store_value;

/* Whose a value is, as fields for a digest: see caller_key.h. */
typedef struct {
    sz_str proven;
    sz_str presented;
} sz_store_owner;

/* The bytes that this node's values may take in a store. */
typedef struct {
    apr_size_t capacity;
    apr_size_t per_caller;
} sz_store_room;

/* For a server elsewhere, whose size is not known. One caller stays within half
 * of memcached's default. */
#define SZ_STORE_REMOTE_ROOM                                                   \
    ((sz_store_room){(apr_size_t)1 << 30, (apr_size_t)32 << 20})

/* What each kind of store does; most are those below. */
typedef struct {
    /* Returns NULL, or why the store cannot be used. */
    const char *(*configure)(const char *name, const char *arguments,
                             apr_pool_t *pconf, apr_pool_t *ptemp);
    /* For post_config. `room` is SZ_STORE_REMOTE_ROOM unless it is set. */
    apr_status_t (*start)(server_rec *server, apr_pool_t *pconf,
                          sz_store_room *room);

    bool is_in_memory; /* the next two need SZ_LOCK_STORE */
    apr_status_t (*put)(request_rec *r, const sz_digest *key,
                        const sz_store_value *value);
    void (*remove)(request_rec *r, const sz_digest *key);
    apr_status_t (*get)(request_rec *r, const sz_digest *key,
                        sz_store_value *value, apr_pool_t *pool);

    apr_status_t (*put_note)(request_rec *r, const sz_digest *key, sz_str note,
                             int seconds);
    apr_status_t (*get_note)(request_rec *r, const sz_digest *key,
                             sz_str *note);
    /* Succeeds only for the one who removed it. */
    apr_status_t (*remove_note)(request_rec *r, const sz_digest *key);

    /* NULL unless the store counts for all nodes. */
    apr_status_t (*count)(request_rec *r, const sz_digest *key, int seconds,
                          apr_int64_t *count, apr_interval_time_t *time_left);
    /* NULL for a store that cannot tell. */
    bool (*is_up)(request_rec *r);
} sz_store_kind;

/* For a kind's `get`: a buffer that counts against the child's bound. It may
 * wait briefly, and is NULL when there is no room. */
sz_buf *sz_store_make_buffer(request_rec *r, apr_size_t len, apr_pool_t *pool);

typedef enum {
    SZ_STORE_UNWATCHED, /* there is none, or it cannot tell */
    SZ_STORE_UP,
    SZ_STORE_DOWN
} sz_store_health;

void sz_store_register_hooks(void);

/* Whether there is a store at all, up or down. Known from check_config on. */
bool sz_store_is_available(void);

/* The provider's name; NULL when there is no store. */
const char *sz_store_name(void);

/* Asks the store, if it is Redis. */
sz_store_health sz_store_check(request_rec *r);

/* Add one to a counter of all nodes that is dropped `seconds` after its first
 * use, and tell its value and its time left. APR_ENOTIMPL unless the store can
 * count. */
apr_status_t sz_store_count(request_rec *r, const sz_digest *key, int seconds,
                            apr_int64_t *count, apr_interval_time_t *time_left);

/* Keep `value` for SZ_STORED_SECONDS, under a key that is used only once. It
 * may push out its owner's oldest values, but nobody else's: APR_ENOSPC when
 * that is not enough. */
apr_status_t sz_store_put(request_rec *r, const sz_digest *key,
                          const sz_store_value *value,
                          const sz_store_owner *owner);

/* APR_NOTFOUND unless the whole value is there, and APR_EBUSY when this child
 * has no room for it now. It lives in `pool`. */
apr_status_t sz_store_get(request_rec *r, const sz_digest *key,
                          sz_store_value *value, apr_pool_t *pool);

/* Notes are small values, each with its own lifetime. A store may lose one
 * early, so nothing may be allowed because a note is missing. These three
 * return APR_ENOTIMPL when there is no store. */
apr_status_t sz_store_put_note(request_rec *r, const sz_digest *key,
                               sz_str note, int seconds);

/* APR_NOTFOUND when there is none. The note lives in r->pool. */
apr_status_t sz_store_get_note(request_rec *r, const sz_digest *key,
                               sz_str *note);

/* Get a note and remove it. Of all who try, on any node, one at most succeeds.
 */
apr_status_t sz_store_take_note(request_rec *r, const sz_digest *key,
                                sz_str *note);

extern const command_rec sz_store_directives[];

#endif
