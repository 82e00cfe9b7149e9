/* The tool model: one HTTP operation, the same for every OpenAPI dialect and
 * for SezzleeTool. Immutable once its catalog is built. */
#ifndef SZ_CATALOG_TOOL_H
#define SZ_CATALOG_TOOL_H

#include "base/json.h"

typedef struct {
    const char *const *items;
    apr_size_t count;
} sz_names;

typedef enum {
    SZ_IN_PATH,
    SZ_IN_QUERY,
    SZ_IN_QUERYSTRING, /* OpenAPI 3.2: the whole query, as `media_type` */
    SZ_IN_HEADER,
    SZ_IN_COOKIE,
    SZ_IN_BODY_FIELD, /* one member of an object body */
    SZ_IN_BODY        /* the whole body */
} sz_place;

typedef enum {
    SZ_STYLE_SIMPLE,
    SZ_STYLE_LABEL,
    SZ_STYLE_MATRIX,
    SZ_STYLE_FORM,
    SZ_STYLE_SPACE_DELIMITED,
    SZ_STYLE_PIPE_DELIMITED,
    SZ_STYLE_TAB_DELIMITED, /* Swagger 2.0's tsv */
    SZ_STYLE_DEEP_OBJECT,
    SZ_STYLE_COOKIE, /* OpenAPI 3.2: form, without percent-encoding */
    /* Serialised as `media_type`; in a multipart body with no `media_type`,
     * as the value's type suggests. */
    SZ_STYLE_CONTENT
} sz_style;

typedef enum {
    SZ_FROM_AGENT,
    SZ_FROM_CONSTANT,
    SZ_FROM_FILL,
    SZ_FROM_NOWHERE /* never sent */
} sz_source;

typedef struct sz_argument sz_argument;

typedef struct {
    const sz_argument *items;
    apr_size_t count;
} sz_arguments;

struct sz_argument {
    const char *name; /* as the agent knows it */
    const char *wire_name;
    sz_place place;
    sz_style style;
    const char *media_type; /* of the parameter or multipart part, or NULL */

    /* Masks of sz_json_type. SZ_JSON_NUMBER always comes with
     * SZ_JSON_INTEGER. */
    unsigned types;
    unsigned item_types; /* of an array's items */

    unsigned required : 1;
    unsigned explode : 1;
    unsigned allow_reserved : 1;
    unsigned is_file : 1;       /* a file, or an array of files */
    unsigned is_credential : 1; /* the slot of a security scheme */

    sz_source source;
    sz_json constant;
    const void *fill; /* the `fill` of an sz_argument_rule */

    /* A value that the document says is valid here (the first of its enum, or
     * one made for its format); NULL when the type alone must do. */
    const char *sample;

    /* For SZ_IN_BODY with an object: the members that the document or a rule
     * names. Any that is not SZ_FROM_AGENT is closed to the agent. */
    sz_arguments fields;
};

typedef enum {
    SZ_BODY_NONE,
    SZ_BODY_JSON,
    SZ_BODY_FORM,
    SZ_BODY_MULTIPART,
    SZ_BODY_TEXT,
    SZ_BODY_RAW
} sz_body_kind;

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
