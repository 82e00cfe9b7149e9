/* What a response's body holds, with text turned into UTF-8. Safe from any
 * thread. */
#ifndef SZ_CONTENT_H
#define SZ_CONTENT_H

#include "base/json.h"
#include "base/media.h"
#include "result/capture.h"
#include "result/select.h"

typedef enum {
    SZ_CONTENT_NONE,
    SZ_CONTENT_JSON, /* valid */
    SZ_CONTENT_TEXT, /* valid UTF-8 */
    SZ_CONTENT_CLIP,
    SZ_CONTENT_BYTES
} sz_content_kind;

typedef struct {
    sz_content_kind kind;
    sz_str bytes;
    sz_media media; /* as the response declares it */
    bool is_lossy;  /* U+FFFD stands for bytes that were invalid */
} sz_content;

/* JSON goes through `sieve`, unless that is NULL. */
sz_content sz_content_read(const sz_response *response, sz_sieve *sieve,
                           apr_pool_t *pool);

/* The same for a body of which nothing may pass unsieved: JSON under any label.
 * Returns false, and leaves no content, for one that cannot be examined. */
bool sz_content_read_redacted(sz_content *content, const sz_response *response,
                              sz_sieve *sieve, apr_pool_t *pool);

#endif
