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

/* A security scheme, and the scopes or roles that it must all grant. */
typedef struct {
    const char *scheme;
    sz_names scopes;
} sz_requirement;

/* Every one of these must be met. With none, anybody may call. */
typedef struct {
    const sz_requirement *items;
    apr_size_t count;
} sz_requirements;

/* Any one of these is enough. Operations that inherit theirs share `items`. */
typedef struct {
    const sz_requirements *items;
    apr_size_t count;
} sz_security;

/* A security scheme that a document declares. What it does not say is "". */
typedef struct {
    const char *name;
    const char *type;      /* "apiKey", "oauth2", ... */
    const char *in;        /* of an API key: "header", "query" or "cookie" */
    const char *wire_name; /* of that header, parameter or cookie */
} sz_security_scheme;

/* One SezzleeOpenAPI or SezzleeTool line. */
typedef struct {
    const char *name;  /* from name=, or NULL */
    const char *title; /* the document's; "" when it has none */
    const char *origin;
    const sz_security_scheme *schemes;
    apr_size_t scheme_count;
    bool is_template; /* from SezzleeTool, where every fault stops start-up */
} sz_api_info;

typedef struct sz_definition sz_definition;

typedef struct {
    const char *name;
    apr_uint32_t id; /* its index in the catalog, which is sorted by name */
    /* What it was called before a clash or its length renamed it.
     * Rules reach it by these too: see sz_tool_is_named(). */
    sz_names former_names;
    const sz_api_info *api;

    const char *method; /* an HTTP token */
    /* "/api/orders/{id}", with the base path. The text is percent-encoded,
     * and each {name} is the wire_name of one SZ_IN_PATH argument. */
    const char *path;
    const char *own_path;     /* the end of `path`, after the base path */
    const char *written_path; /* its key in the document */
    const char *fixed_query;  /* encoded, always sent first; or NULL */

    /* NULL when no value can make the path that of another operation. */
    const struct sz_siblings *siblings;

    sz_arguments arguments; /* in declaration order */
    sz_body_kind body_kind;
    const char *body_media_type; /* never a wildcard */
    bool body_required : 1;
    /* The body's fields are arguments and its schema invites others, so an
     * unknown argument is one more field. */
    bool body_open : 1;
    bool deprecated : 1;
    bool read_only : 1;
    bool destructive : 1;
    bool idempotent : 1;
    bool is_graphql : 1; /* it sends a GraphQL request */

    const char *accept;        /* the Accept header's value */
    sz_names response_headers; /* those that the document declares */
    sz_credentials credentials;
    sz_security security;

    /* For search. Never NULL. */
    const char *summary;
    const char *description;
    sz_names tags;
    sz_names search_terms;

    const char *operation_id; /* as the document has it; "" for none */
    const char *origin;       /* where it was declared, for the operator */
    const sz_definition *definition;
} sz_tool;

static inline bool sz_tool_is_safe_to_repeat(const sz_tool *tool)
{
    return tool->idempotent || tool->read_only;
}

#endif
