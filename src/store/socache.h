/* The stores over an ap_socache provider. Providers are made for small objects.
 * Safe from any thread once the server has started. */
#ifndef SZ_SOCACHE_H
#define SZ_SOCACHE_H

#include "store/store.h"

/* A value is kept as a manifest and a run of chunks. */
extern const sz_store_kind sz_socache_store;

/* Notes are kept in shmcb, and values in blocks beside it. */
extern const sz_store_kind sz_shmcb_store;

#endif
