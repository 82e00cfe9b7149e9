/* Media types. Safe from any thread. */
#ifndef SZ_MEDIA_H
#define SZ_MEDIA_H

#include "base/str.h"

typedef enum {
    SZ_MEDIA_UNSTATED,
    SZ_MEDIA_JSON,
    SZ_MEDIA_FORM,
    SZ_MEDIA_MULTIPART,
    SZ_MEDIA_MARKUP, /* HTML and XML */
    SZ_MEDIA_TEXT,
    SZ_MEDIA_CLIP, /* an image or audio */
    SZ_MEDIA_BYTES
} sz_media_kind;

typedef struct {
    sz_media_kind kind;
    sz_str essence; /* type/subtype */
    sz_str charset; /* empty when none is declared */
} sz_media;

/* `content_type` may be NULL, and is borrowed. */
sz_media sz_media_read(const char *content_type);

/* Whether the essence is two tokens around a slash, with no wildcard. */
bool sz_media_is_exact(const sz_media *media);

#endif
