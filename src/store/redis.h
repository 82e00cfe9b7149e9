/* The store and the rate counters on one Redis server. Safe from any thread.
 * After a failure Redis is left alone for a few seconds, so that callers do not
 * queue up behind a server that is down or hung.
 *
 * This goes through hiredis. mod_socache_redis and apr_redis have no password,
 * no way to count and expire in one step, and cut large values short. */
#ifndef SZ_REDIS_H
#define SZ_REDIS_H

#include "store/store.h"

extern const sz_store_kind sz_redis_store;

#endif
