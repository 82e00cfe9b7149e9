/* JSON values as spans of their original bytes, so that a value in transit
 * keeps its exact text: 19.99, 18446744073709551615, a lone surrogate.
 * Spans borrow the text and are safe to share between threads. */
#ifndef SZ_JSON_H
#define SZ_JSON_H

#include "base/ascii.h"

#define SZ_JSON_MAX_DEPTH 256

/* Bits, so that a set of types is a mask. A number is SZ_JSON_INTEGER when it
 * is written with no fraction and no exponent. */
typedef enum {
    SZ_JSON_ABSENT = 0,
    SZ_JSON_NULL = 1 << 0,
    SZ_JSON_BOOLEAN = 1 << 1,
    SZ_JSON_INTEGER = 1 << 2,
    SZ_JSON_NUMBER = 1 << 3,
    SZ_JSON_STRING = 1 << 4,
    SZ_JSON_ARRAY = 1 << 5,
    SZ_JSON_OBJECT = 1 << 6,
    SZ_JSON_NUMERIC = SZ_JSON_INTEGER | SZ_JSON_NUMBER,
    SZ_JSON_CONTAINER = SZ_JSON_ARRAY | SZ_JSON_OBJECT,
    SZ_JSON_ANY = (1 << 7) - 1
} sz_json_type;

typedef struct sz_json_landmarks sz_json_landmarks;

/* All zero is an absent value. */
typedef struct {
    sz_json_type type;
    sz_str text; /* with quotes or brackets, without space around it */
    const sz_json_landmarks *landmarks;
} sz_json;

typedef struct {
    const char *cause; /* static text */
    apr_size_t offset;
} sz_json_error;

/* Check that `text` is one RFC 8259 value in valid UTF-8. Returns an absent
 * value, and fills `error` unless it is NULL, when it is not. */
sz_json sz_json_parse(apr_pool_t *pool, sz_str text, sz_json_error *error);

/* For a reader that validates as it goes: the end of the value at `at`, which
 * is inside `depth` containers; NULL when it is not valid. */
const char *sz_json_scan(const char *at, const char *end, int depth);

/* The same for a member's key, with quotes. Returns the start of its value. */
const char *sz_json_scan_key(const char *at, const char *end, sz_str *key);

static inline const char *sz_json_skip_space(const char *at, const char *end)
{
    while (at < end && sz_ascii_is_space(*at)) {
        at++;
    }
    return at;
}

/* The span of text that sz_json_parse() accepted earlier. On any other text
 * the functions below give nonsense, but stay within its bytes. */
sz_json sz_json_trusted(sz_str text);

typedef struct {
    const char *at;
    const char *end;
    const sz_json_landmarks *landmarks;
    bool in_object;
} sz_json_iter;

/* Walk an array or an object in order; any other value has no children. */
sz_json_iter sz_json_children(sz_json container);

/* Returns false at the end. `key` may be NULL, and is absent in an array. */
bool sz_json_next(sz_json_iter *iter, sz_json *key, sz_json *value);

/* The last member called `name`, else an absent value. */
sz_json sz_json_member(sz_json object, const char *name);

/* The decoded bytes of a string, borrowed when it has no escapes. A lone
 * surrogate becomes U+FFFD. Empty for any other value. */
sz_str sz_json_string(apr_pool_t *pool, sz_json string);

/* A string decoded; any other value as it is written. */
sz_str sz_json_text(apr_pool_t *pool, sz_json value);

/* Whether `value` is a string that decodes to `text`. */
bool sz_json_string_is(sz_json value, const char *text);

/* Some clients send a value as a string of JSON. This is the value inside, if
 * it has one of `types` and a string has not; else `value` as it is. */
sz_json sz_json_unquote(apr_pool_t *pool, sz_json value, unsigned types);

/* A number such as 5.0 as the integer 5; any other value as it is. */
sz_json sz_json_whole(sz_json value);

/* An integer's value, held to the range of the result. */
apr_int64_t sz_json_integer(sz_json integer);

/* The JSON Schema name of one type. */
const char *sz_json_type_name(sz_json_type type);

/* The name that one token of a JSON Pointer stands for. */
sz_str sz_json_pointer_name(sz_str token, apr_pool_t *pool);

#endif
