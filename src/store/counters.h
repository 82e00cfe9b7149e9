/* Counts of rare events, for each endpoint, shared by all children and counted
 * from the last restart. Safe from any thread of a child, with no lock. */

#ifndef SZ_COUNTERS_H
#define SZ_COUNTERS_H

#include "httpd/config.h"

/* Those of one metric are neighbours. */
typedef enum {
    SZ_COUNT_MISMATCH_BY_HTTPD,
    SZ_COUNT_MISMATCH_BY_BACKEND,
    SZ_COUNT_AUDIT_FAILURES,
    SZ_COUNT_EXCHANGES_OK,
    SZ_COUNT_EXCHANGES_REFUSED,
    SZ_COUNT_EXCHANGES_FAILED,
    SZ_COUNTER_COUNT
} sz_counter;

typedef struct {
    const char *metric;
    const char *label; /* such as by="httpd", or NULL */
    const char *help;
} sz_counter_name;

extern const sz_counter_name sz_counter_names[SZ_COUNTER_COUNT];

void sz_counters_register_hooks(void);

void sz_counter_add(const sz_endpoint *endpoint, sz_counter counter);

apr_uint64_t sz_counter_read(const sz_endpoint *endpoint, sz_counter counter);

#endif
