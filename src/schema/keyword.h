/* The schema keywords that mean something for a tool. Any other is left out.
 * Safe from any thread. */
#ifndef SZ_KEYWORD_H
#define SZ_KEYWORD_H

#include "base/str.h"

/* In the order in which they are written. */
typedef enum {
    /* About one use of a schema. */
    SZ_KEY_DESCRIPTION,
    SZ_KEY_NULLABLE,
    SZ_KEY_X_NULLABLE,
    SZ_KEY_READ_ONLY,
    SZ_KEY_WRITE_ONLY,
    SZ_KEY_EXAMPLE,
    SZ_KEY_EXAMPLES,
    SZ_KEY_TITLE,

    /* Constraints. */
    SZ_KEY_TYPE,
    SZ_KEY_FORMAT,
    SZ_KEY_ENUM,
    SZ_KEY_CONST,
    SZ_KEY_DEFAULT,
    SZ_KEY_DEPRECATED,
    SZ_KEY_MINIMUM,
    SZ_KEY_EXCLUSIVE_MINIMUM,
    SZ_KEY_MAXIMUM,
    SZ_KEY_EXCLUSIVE_MAXIMUM,
    SZ_KEY_MULTIPLE_OF,
    SZ_KEY_MIN_LENGTH,
    SZ_KEY_MAX_LENGTH,
    SZ_KEY_PATTERN,
    SZ_KEY_CONTENT_MEDIA_TYPE,
    SZ_KEY_CONTENT_ENCODING,
    SZ_KEY_MIN_ITEMS,
    SZ_KEY_MAX_ITEMS,
    SZ_KEY_UNIQUE_ITEMS,
    SZ_KEY_MIN_CONTAINS,
    SZ_KEY_MAX_CONTAINS,
    SZ_KEY_MIN_PROPERTIES,
    SZ_KEY_MAX_PROPERTIES,
    SZ_KEY_DEPENDENT_REQUIRED,
    SZ_KEY_X_MS_ENUM,
    SZ_KEY_DISCRIMINATOR,

    /* Edges. */
    SZ_KEY_PROPERTIES,
    SZ_KEY_REQUIRED,
    SZ_KEY_PATTERN_PROPERTIES,
    SZ_KEY_ADDITIONAL_PROPERTIES,
    SZ_KEY_PROPERTY_NAMES,
    SZ_KEY_PREFIX_ITEMS,
    SZ_KEY_ITEMS,
    SZ_KEY_CONTENT_SCHEMA,
    SZ_KEY_ONE_OF,
    SZ_KEY_ANY_OF,
    SZ_KEY_ALL_OF,

    /* Edges that say something false of a shortened schema. */
    SZ_KEY_CONTAINS,
    SZ_KEY_DEPENDENT_SCHEMAS,
    SZ_KEY_NOT,
    SZ_KEY_IF,
    SZ_KEY_THEN,
    SZ_KEY_ELSE,

    SZ_KEY_REF,
    SZ_KEY_COUNT
} sz_keyword;

/* What a keyword's value must be. */
typedef enum {
    SZ_HOLDS_OTHER, /* it has rules of its own */
    SZ_HOLDS_TEXT,
    SZ_HOLDS_FLAG,
    SZ_HOLDS_LEAST_COUNT,
    SZ_HOLDS_MOST_COUNT,
    SZ_HOLDS_SCHEMA,
    SZ_HOLDS_SCHEMA_LIST,
    SZ_HOLDS_SCHEMA_MAP,
    SZ_HOLDS_NAMES
} sz_holding;

typedef struct {
    sz_str name;
    sz_holding holds;
} sz_keyword_info;

extern const sz_keyword_info sz_keywords[SZ_KEY_COUNT];

/* SZ_KEY_COUNT when `name` is none of them. */
sz_keyword sz_keyword_named(sz_str name);

#endif
