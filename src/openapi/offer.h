/* Choosing among the media types that a document offers. For start-up: one
 * thread. */
#ifndef SZ_OFFER_H
#define SZ_OFFER_H

#include "openapi/operation.h"

/* The best first. */
typedef enum {
    SZ_OFFER_JSON,
    SZ_OFFER_FORM,
    SZ_OFFER_MULTIPART,
    SZ_OFFER_ANY, /* a full wildcard, or no valid media type */
    SZ_OFFER_TEXT,
    SZ_OFFER_OTHER,
    SZ_OFFER_NONE
} sz_offer_kind;

typedef struct {
    sz_offer_kind kind;
    const char *type; /* fit for a header; NULL for a wildcard */
    sz_node *node;    /* its member or item */
} sz_offer;

/* The best of a `content` object, or of Swagger's list of media types. */
sz_offer sz_offer_choose(const sz_operation *operation, sz_node *offers);

sz_offer sz_offer_of(const sz_operation *operation, sz_str type);

/* The one of this type; else its `node` is NULL. */
sz_offer sz_offer_find(const sz_operation *operation, sz_node *offers,
                       const char *type);

/* All their types, with commas between them; kept in the catalog. */
const char *sz_offer_list(const sz_operation *operation, sz_node *offers);

bool sz_offer_is_json_lines(sz_offer offer);

#endif
