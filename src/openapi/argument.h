/* What an operation takes, and where each value goes in its request. Immutable
 * once its catalog is built. */

#ifndef SZ_ARGUMENT_H
#define SZ_ARGUMENT_H

#include "base/ascii.h"
#include "base/json.h"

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

/* What a value may be only where the document or a rule says so. */
typedef enum {
    SZ_ALLOW_SEGMENTS = 1 << 0,      /* in a path: '/', sent as it is */
    SZ_ALLOW_ENCODED_SLASH = 1 << 1, /* in a path: '/', sent as %2F */
    SZ_ALLOW_SEMICOLON = 1 << 2,     /* in a path: ';' */
    SZ_ALLOW_EMPTY = 1 << 3,         /* in a path: "" */
    SZ_ALLOW_IDENTITY = 1 << 4 /* a header or cookie that says who calls */
} sz_allowance;

#define SZ_ALLOW_ANY_SLASH (SZ_ALLOW_SEGMENTS | SZ_ALLOW_ENCODED_SLASH)

typedef struct sz_argument sz_argument;

typedef struct {
    const sz_argument *items;
    apr_size_t count;
} sz_arguments;

/* A large catalog has some hundred thousand, so it is packed. */
struct sz_argument {
    const char *name; /* as the agent knows it */
    /* Where `name` was changed so that clients take it: the one that it had,
     * which works too. Else NULL. */
    const char *former_name;
    const char *wire_name;
    const char *media_type; /* of the parameter or multipart part, or NULL */
    /* As the agent sees it; NULL for a member, or when `types` says all. */
    const struct sz_schema *schema;

    sz_place place : 8;
    sz_style style : 8;
    sz_source source : 8;
    unsigned allows : 8; /* a mask of sz_allowance */

    /* Masks of sz_json_type. SZ_JSON_NUMBER always comes with
     * SZ_JSON_INTEGER. */
    unsigned types : 8;
    unsigned item_types : 8; /* of an array's items */

    bool required : 1;
    bool needed_in_body : 1; /* once any of the optional body is given */
    bool explode : 1;
    bool allow_reserved : 1;
    bool is_file : 1;       /* a file, or an array of files */
    bool is_credential : 1; /* its name is closed, except in a JSON body */
    bool says_who : 1;      /* it looks like the caller's identity */
    bool takes_patch : 1;   /* a whole body: an array is a JSON Patch */

    sz_json constant;
    const void *fill; /* the `fill` of an sz_argument_rule */

    /* The members of its object, or of the objects in its array, that the
     * document or a rule names. Any that is not SZ_FROM_AGENT is closed to the
     * agent. A whole body has them, and a field that a rule reaches into. */
    sz_arguments fields;

    union {
        /* For SZ_IN_PATH. */
        struct {
            /* A value that the document says is valid (the first of its enum,
             * or one made for its format); NULL when the type must do. */
            const char *sample;
            /* The text of each value of its enum, before any encoding. No
             * other is sent. Empty when it has no enum. */
            sz_names choices;
            /* With SZ_ALLOW_SEGMENTS: its segments, where a star stands for
             * one and two stars for any number; or NULL. */
            const char *shape;
        };
        /* For a body and its fields. */
        struct {
            /* Of a file: the media types and ranges that the document lists,
             * with commas between them. NULL or "" stands for any. */
            const char *file_types;
            /* Of a multipart body that is an array: how its first items are
             * sent, and lastly how the rest are. */
            sz_arguments parts;
        };
    };
};

static inline bool sz_is_supplied(const sz_argument *argument)
{
    return argument->source == SZ_FROM_CONSTANT
           || argument->source == SZ_FROM_FILL;
}

typedef enum {
    SZ_BODY_NONE,
    SZ_BODY_JSON,
    SZ_BODY_FORM,
    SZ_BODY_MULTIPART,
    SZ_BODY_TEXT,
    SZ_BODY_RAW,
    SZ_BODY_SEQUENCE /* an array, as lines of JSON or as unnamed parts */
} sz_body_kind;

#define SZ_JSON_PATCH "application/json-patch+json"

/* In both of these, `media_type` may be NULL. */
static inline bool sz_is_json_patch(const char *media_type)
{
    return media_type && sz_ascii_starts(sz_str_of(media_type), SZ_JSON_PATCH);
}

/* Kubernetes' strategic kind too. */
static inline bool sz_is_merge_patch(const char *media_type)
{
    return media_type
           && sz_ascii_contains(sz_str_of(media_type),
                                sz_str_of("merge-patch"));
}

#endif
