/* What a response's body holds, with text turned into UTF-8. Safe from any
 * thread. */
#ifndef SZ_CONTENT_H
#define SZ_CONTENT_H

#include "base/json.h"
#include "base/media.h"
#include "result/capture.h"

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
} sz_content;

sz_content sz_content_read(const sz_response *response, apr_pool_t *pool);

#endif
