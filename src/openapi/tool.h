/* The tool model: one HTTP operation, the same for every OpenAPI dialect and
 * for SezzleeTool. Immutable once its catalog is built. */
#ifndef SZ_TOOL_H
#define SZ_TOOL_H

#include "openapi/argument.h"

/* What the document says of credentials. */
typedef enum {
    SZ_CREDENTIALS_UNSTATED,
    SZ_CREDENTIALS_OPTIONAL, /* an empty requirement, or x-sezzlee.anonymous */
    SZ_CREDENTIALS_NEEDED
} sz_credentials;

typedef struct sz_definition sz_definition;

typedef struct {
    const char *name;
    apr_uint32_t id; /* its index in the catalog, which is sorted by name */

    const char *method; /* an HTTP token */
    /* "/api/orders/{id}", with the base path. The text is percent-encoded,
     * and each {name} is the wire_name of one SZ_IN_PATH argument. */
    const char *path;
    const char *fixed_query; /* encoded, always sent first; or NULL */

    sz_arguments arguments; /* in declaration order */
    sz_body_kind body_kind;
    const char *body_media_type; /* never a wildcard */
    unsigned body_required : 1;
    /* The body's fields are arguments and its schema invites others, so an
     * unknown argument is one more field. */
    unsigned body_open : 1;
    unsigned deprecated : 1;
    unsigned read_only : 1;
    unsigned destructive : 1;
    unsigned idempotent : 1;

    const char *accept;        /* the Accept header's value */
    sz_names response_headers; /* those that the document declares */
    sz_credentials credentials;

    /* For search. Never NULL. */
    const char *summary;
    const char *description;
    sz_names tags;
    sz_names search_terms;
    sz_names response_fields; /* top-level names in the success response */

    const char *origin; /* where it was declared, for the operator */
    const sz_definition *definition;
} sz_tool;

#endif
