/* The store over an ap_socache provider. Providers are made for small objects,
 * so a value is kept as a manifest and a run of chunks. */
#ifndef SZ_SOCACHE_H
#define SZ_SOCACHE_H

#include "store/store.h"

extern const sz_store_kind sz_socache_store;

#endif
