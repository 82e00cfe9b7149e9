/* Choosing among the media types that a document offers. For start-up: one
 * thread. */
#ifndef SZ_CATALOG_MEDIA_H
#define SZ_CATALOG_MEDIA_H

#include "catalog/operation.h"

/* The best first. */
typedef enum {
    SZ_MEDIA_PLAIN_JSON,
    SZ_MEDIA_JSON,
    SZ_MEDIA_FORM,
    SZ_MEDIA_MULTIPART,
    SZ_MEDIA_ANY, /* a full wildcard, or no valid media type */
    SZ_MEDIA_TEXT,
    SZ_MEDIA_OTHER,
    SZ_MEDIA_NONE
} sz_media_kind;

typedef struct {
    sz_media_kind kind;
    const char *type; /* fit for a header; NULL for a wildcard */
    sz_node *node;    /* its member or item */
} sz_media;

/* The best of a `content` object, or of Swagger's list of media types. */
sz_media sz_media_choose(const sz_operation *operation, sz_node *offer);

sz_media sz_media_of(const sz_operation *operation, sz_str type);

/* As in RFC 9110: the name of a method or of a header. */
int sz_is_token(sz_str text);

#endif
