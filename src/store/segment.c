#include "store/segment.h"

#include "httpd/shared.h"

#include "http_main.h"

typedef struct {
    apr_pool_t *pool;
    void *memory;
    apr_size_t capacity;
} kept_segment;

void *sz_segment_open(const char *name, apr_size_t size, apr_size_t capacity)
{
    kept_segment *kept = sz_shared_retain(name, sizeof(*kept));

    if (kept->memory && kept->capacity == capacity) {
        return kept->memory;
    }
    /* Children of the last generation keep their own mapping of it. */
    if (kept->pool) {
        apr_pool_destroy(kept->pool);
    }
    apr_pool_create(&kept->pool, ap_pglobal);
    kept->memory = sz_shared_map(size, kept->pool);
    kept->capacity = capacity;
    return kept->memory;
}
