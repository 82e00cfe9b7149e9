/* SezzleeStore: values that expire, shared by all children and, through Redis,
 * by all nodes. Safe from any thread once the server has started. */
#ifndef SZ_STORE_H
#define SZ_STORE_H

#include "httpd.h"
#include "http_config.h"

#include "base/digest.h"
#include "result/stored.h"

#define SZ_STORE_MAX_LABEL 100
/* Text may grow to three times its size on its way to UTF-8. */
#define SZ_STORE_MAX_BYTES (3 * SZ_STORED_MAX_BYTES)

typedef struct {
    const char *label; /* one line of at most SZ_STORE_MAX_LABEL bytes */
    sz_str bytes;
} sz_store_value;

/* What each kind of store does. `start` runs in post_config; the others are
 * those below. */
typedef struct {
    apr_status_t (*start)(server_rec *server, apr_pool_t *pconf);
    bool (*put)(request_rec *r, const sz_digest *key,
                const sz_store_value *value);
    bool (*get)(request_rec *r, const sz_digest *key, sz_store_value *value,
                apr_pool_t *pool);
} sz_store_kind;

void sz_store_register_hooks(void);

/* Whether there is a store at all, up or down. Known from check_config on. */
bool sz_store_is_available(void);

/* The provider's name; NULL when there is no store. */
const char *sz_store_name(void);

/* Whether the store is Redis, which other nodes share. */
bool sz_store_is_redis(void);

/* Keep `value` for SZ_STORED_SECONDS, under a key that is used only once.
 * Returns false on failure. */
bool sz_store_put(request_rec *r, const sz_digest *key,
                  const sz_store_value *value);

/* Returns false unless the whole value is there. It lives in `pool`. */
bool sz_store_get(request_rec *r, const sz_digest *key, sz_store_value *value,
                  apr_pool_t *pool);

extern const command_rec sz_store_directives[];

#endif
