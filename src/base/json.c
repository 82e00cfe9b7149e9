#include "base/json.h"

#include "apr_general.h"
#include <utf8proc.h>

#include "base/ascii.h"
#include "base/json_plain.h"
#include "base/utf8.h"

/* A large message is mostly one value inside a few envelopes. The scanner
 * remembers the longest value at each outer level, so that walking the
 * envelopes does not read that value again for each of them. */
#define LANDMARK_LEVELS 8
#define LANDMARK_MIN_BYTES 2048

struct sz_json_landmarks {
    sz_str longest[LANDMARK_LEVELS];
};

typedef struct {
    const char *end;
    const char *cause;
    const char *fault;
    sz_json_landmarks *landmarks;
} scanner;

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* The value of the four hex digits at `at`, else -1. */
static int read_hex4(const char *at, const char *end)
{
    int value = 0;

    if (end - at < 4) {
        return -1;
    }
    for (int i = 0; i < 4; i++) {
        int digit = sz_ascii_hex_value(at[i]);

        if (digit < 0) {
            return -1;
        }
        value = value * 16 + digit;
    }
    return value;
}

/* What a backslash before `letter` means, else 0. */
static char short_escape(char letter)
{
    switch (letter) {
    case '"':
    case '\\':
    case '/':
        return letter;
    case 'b':
        return '\b';
    case 'f':
        return '\f';
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case 't':
        return '\t';
    default:
        return 0;
    }
}

/* Validation. Each function returns the end of what it read, or NULL. */

static const char *fail(scanner *scan, const char *at, const char *cause)
{
    scan->fault = at;
    scan->cause = at == scan->end ? "the text ends too early" : cause;
    return NULL;
}

static inline const char *scan_string(scanner *scan, const char *at)
{
    const char *end = scan->end;

    for (at++; (at = sz_json_skip_plain(at, end)) < end;) {
        if (*at == '"') {
            return at + 1;
        }
        if (*at == '\\') {
            if (end - at >= 2 && short_escape(at[1])) {
                at += 2;
            }
            else if (end - at >= 2 && at[1] == 'u'
                     && read_hex4(at + 2, end) >= 0) {
                at += 6;
            }
            else {
                return fail(scan, at, "an invalid escape");
            }
        }
        else if ((unsigned char)*at < 0x20) {
            return fail(scan, at, "a control character in a string");
        }
        else {
            apr_size_t len = sz_utf8_char_len(at, end);

            if (!len) {
                return fail(scan, at, "invalid UTF-8");
            }
            at += len;
        }
    }
    return fail(scan, end, NULL);
}

static const char *scan_digits(scanner *scan, const char *at)
{
    const char *first = at;

    while (at < scan->end && is_digit(*at)) {
        at++;
    }
    return at > first ? at : fail(scan, at, "an invalid number");
}

static const char *scan_number(scanner *scan, const char *at)
{
    const char *end = scan->end;

    at += *at == '-';
    at = at < end && *at == '0' ? at + 1 : scan_digits(scan, at);
    if (at && at < end && *at == '.') {
        at = scan_digits(scan, at + 1);
    }
    if (at && at < end && (*at == 'e' || *at == 'E')) {
        at++;
        at = scan_digits(scan, at + (at < end && (*at == '+' || *at == '-')));
    }
    return at;
}

static inline const char *scan_word(scanner *scan, const char *at,
                                    const char *word)
{
    apr_size_t len = strlen(word);

    if ((apr_size_t)(scan->end - at) < len || memcmp(at, word, len) != 0) {
        return fail(scan, at, "expected a value");
    }
    return at + len;
}

static const char *scan_container(scanner *scan, const char *at, int depth);

static inline const char *scan_value(scanner *scan, const char *at, int depth)
{
    switch (at < scan->end ? *at : '\0') {
    case '"':
        return scan_string(scan, at);
    case '{':
    case '[':
        return scan_container(scan, at, depth);
    case 't':
        return scan_word(scan, at, "true");
    case 'f':
        return scan_word(scan, at, "false");
    case 'n':
        return scan_word(scan, at, "null");
    default:
        return at < scan->end && (*at == '-' || is_digit(*at))
                   ? scan_number(scan, at)
                   : fail(scan, at, "expected a value");
    }
}

static inline const char *scan_key(scanner *scan, const char *at, sz_str *key)
{
    key->ptr = at;
    if (at == scan->end || *at != '"') {
        return fail(scan, at, "expected a member name in double quotes");
    }
    if (!(at = scan_string(scan, at))) {
        return NULL;
    }
    key->len = (apr_size_t)(at - key->ptr);
    at = sz_json_skip_space(at, scan->end);
    if (at == scan->end || *at != ':') {
        return fail(scan, at, "expected ':'");
    }
    return sz_json_skip_space(at + 1, scan->end);
}

static const char *scan_container(scanner *scan, const char *at, int depth)
{
    const char *end = scan->end;
    const char closer = *at == '{' ? '}' : ']';

    if (depth == SZ_JSON_MAX_DEPTH) {
        return fail(
            scan, at,
            "more than " APR_STRINGIFY(SZ_JSON_MAX_DEPTH) " levels of nesting");
    }
    at = sz_json_skip_space(at + 1, end);
    if (at < end && *at == closer) {
        return at + 1;
    }
    for (;;) {
        sz_str key;
        const char *value = closer == '}' ? scan_key(scan, at, &key) : at;

        if (!value || !(at = scan_value(scan, value, depth + 1))) {
            return NULL;
        }
        apr_size_t len = (apr_size_t)(at - value);
        if (scan->landmarks && depth < LANDMARK_LEVELS
            && len > scan->landmarks->longest[depth].len) {
            scan->landmarks->longest[depth] = (sz_str){value, len};
        }
        at = sz_json_skip_space(at, end);
        if (at < end && *at == closer) {
            return at + 1;
        }
        if (at == end || *at != ',') {
            return fail(scan, at,
                        closer == '}' ? "expected ',' or '}'"
                                      : "expected ',' or ']'");
        }
        at = sz_json_skip_space(at + 1, end);
    }
}

const char *sz_json_scan(const char *at, const char *end, int depth)
{
    return scan_value(&(scanner){.end = end}, at, depth);
}

const char *sz_json_scan_key(const char *at, const char *end, sz_str *key)
{
    return scan_key(&(scanner){.end = end}, at, key);
}

sz_json sz_json_parse(apr_pool_t *pool, sz_str text, sz_json_error *error)
{
    const char *start = text.len ? text.ptr : "";
    scanner scan = {.end = start + text.len};

    if (text.len >= LANDMARK_MIN_BYTES) {
        scan.landmarks = apr_pcalloc(pool, sizeof(*scan.landmarks));
    }
    const char *at = scan_value(&scan, sz_json_skip_space(start, scan.end), 0);
    if (at && (at = sz_json_skip_space(at, scan.end)) < scan.end) {
        at = fail(&scan, at, "more text after the value");
    }
    if (!at) {
        if (error) {
            *error =
                (sz_json_error){scan.cause, (apr_size_t)(scan.fault - start)};
        }
        return (sz_json){0};
    }
    sz_json value = sz_json_trusted(text);
    value.landmarks = scan.landmarks;
    return value;
}

/* Walking text that is known to be valid. */

static sz_json_type type_of(sz_str text)
{
    switch (text.len ? *text.ptr : '\0') {
    case '\0':
        return SZ_JSON_ABSENT;
    case '"':
        return text.len >= 2 ? SZ_JSON_STRING : SZ_JSON_ABSENT;
    case '{':
        return SZ_JSON_OBJECT;
    case '[':
        return SZ_JSON_ARRAY;
    case 't':
    case 'f':
        return SZ_JSON_BOOLEAN;
    case 'n':
        return SZ_JSON_NULL;
    default:
        for (apr_size_t i = 1; i < text.len; i++) {
            if (!is_digit(text.ptr[i])) {
                return SZ_JSON_NUMBER;
            }
        }
        return SZ_JSON_INTEGER;
    }
}

sz_json sz_json_trusted(sz_str text)
{
    text = sz_str_trim(text);
    return (sz_json){type_of(text), text, NULL};
}

static inline const char *skip_string(const char *at, const char *end)
{
    for (at++; (at = sz_json_skip_plain(at, end)) < end;) {
        if (*at == '"') {
            return at + 1;
        }
        at += *at == '\\' && end - at >= 2 ? 2 : 1;
    }
    return end;
}

static const char *skip_container(const char *at, const char *end)
{
    apr_size_t depth = 0;

    while (at < end) {
        if (*at == '"') {
            at = skip_string(at, end);
            continue;
        }
        /* Square brackets and braces differ in this bit alone. */
        int bracket = *at++ | 0x20;
        if (bracket == '{') {
            depth++;
        }
        else if (bracket == '}' && --depth == 0) {
            break;
        }
    }
    return at;
}

/* Needs at < end, and always moves on. */
static const char *skip_value(const sz_json_iter *iter, const char *at)
{
    for (int level = 0; iter->landmarks && level < LANDMARK_LEVELS; level++) {
        if (iter->landmarks->longest[level].ptr == at) {
            return at + iter->landmarks->longest[level].len;
        }
    }
    if (*at == '"') {
        return skip_string(at, iter->end);
    }
    if (*at == '{' || *at == '[') {
        return skip_container(at, iter->end);
    }
    do {
        at++;
    } while (at < iter->end && *at != ',' && !sz_ascii_is_space(*at));
    return at;
}

sz_json_iter sz_json_children(sz_json container)
{
    if (!(container.type & SZ_JSON_CONTAINER) || container.text.len < 2) {
        return (sz_json_iter){0};
    }
    const char *end = container.text.ptr + container.text.len - 1;
    return (sz_json_iter){sz_json_skip_space(container.text.ptr + 1, end), end,
                          container.landmarks,
                          container.type == SZ_JSON_OBJECT};
}

/* Take one value and the comma or colon after it. */
static sz_json take(sz_json_iter *iter)
{
    const char *start = iter->at;

    if (start == iter->end) {
        return (sz_json){0};
    }
    const char *at = skip_value(iter, start);
    sz_str text = {start, (apr_size_t)(at - start)};

    at = sz_json_skip_space(at, iter->end);
    iter->at = at < iter->end ? sz_json_skip_space(at + 1, iter->end) : at;
    return (sz_json){type_of(text), text, iter->landmarks};
}

bool sz_json_next(sz_json_iter *iter, sz_json *key, sz_json *value)
{
    if (iter->at == iter->end) {
        return false;
    }
    sz_json name = iter->in_object ? take(iter) : (sz_json){0};
    if (key) {
        *key = name;
    }
    *value = take(iter);
    return true;
}

sz_json sz_json_member(sz_json object, const char *name)
{
    sz_json_iter members = sz_json_children(object);
    sz_json found = {0};
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (sz_json_string_is(key, name)) {
            found = value;
        }
    }
    return found;
}

/* Reading scalars. */

/* Decode the escape at *at into `out`, which has room for four bytes. */
static apr_size_t decode_escape(const char **at, const char *end, char *out)
{
    const char *escape = *at;
    int code =
        end - escape >= 2 && escape[1] == 'u' ? read_hex4(escape + 2, end) : -1;

    if (code < 0) {
        *at += end - escape >= 2 ? 2 : 1;
        *out = short_escape((*at)[-1]);
        return 1;
    }
    *at += 6;
    if (code >= 0xD800 && code < 0xE000) {
        int low = code < 0xDC00 && end - *at >= 2 && !memcmp(*at, "\\u", 2)
                      ? read_hex4(*at + 2, end)
                      : -1;

        if (low >= 0xDC00 && low < 0xE000) {
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            *at += 6;
        }
        else {
            code = 0xFFFD;
        }
    }
    return (apr_size_t)utf8proc_encode_char(code, (utf8proc_uint8_t *)out);
}

static sz_str between_quotes(sz_json string)
{
    return string.type == SZ_JSON_STRING
               ? (sz_str){string.text.ptr + 1, string.text.len - 2}
               : (sz_str){"", 0};
}

sz_str sz_json_string(apr_pool_t *pool, sz_json string)
{
    sz_str raw = between_quotes(string);

    if (!memchr(raw.ptr, '\\', raw.len)) {
        return raw;
    }
    /* No escape is shorter than what it stands for. */
    char *decoded = apr_palloc(pool, raw.len);
    apr_size_t len = 0;

    for (const char *at = raw.ptr, *end = at + raw.len; at < end;) {
        if (*at == '\\') {
            len += decode_escape(&at, end, decoded + len);
        }
        else {
            decoded[len++] = *at++;
        }
    }
    return (sz_str){decoded, len};
}

sz_str sz_json_text(apr_pool_t *pool, sz_json value)
{
    return value.type == SZ_JSON_STRING ? sz_json_string(pool, value)
                                        : value.text;
}

bool sz_json_string_is(sz_json value, const char *text)
{
    sz_str raw = between_quotes(value);

    for (const char *at = raw.ptr, *end = at + raw.len; at < end;) {
        char bytes[4] = {*at};
        apr_size_t len = 1;

        if (*at == '\\') {
            len = decode_escape(&at, end, bytes);
        }
        else {
            at++;
        }
        for (apr_size_t i = 0; i < len; i++, text++) {
            if (*text == '\0' || *text != bytes[i]) {
                return false;
            }
        }
    }
    return value.type == SZ_JSON_STRING && *text == '\0';
}

sz_json sz_json_unquote(apr_pool_t *pool, sz_json value, unsigned types)
{
    if (value.type != SZ_JSON_STRING || !types || (types & SZ_JSON_STRING)) {
        return value;
    }
    sz_json inner = sz_json_parse(pool, sz_json_string(pool, value), NULL);

    return inner.type & types ? inner : value;
}

sz_json sz_json_whole(sz_json value)
{
    sz_str text = value.text;

    if (value.type != SZ_JSON_NUMBER) {
        return value;
    }
    while (text.len > 1 && text.ptr[text.len - 1] == '0') {
        text.len--;
    }
    return text.ptr[--text.len] == '.' ? sz_json_trusted(text) : value;
}

apr_int64_t sz_json_integer(sz_json integer)
{
    /* Longer than any 64-bit integer, so a cut one still saturates. */
    char digits[24] = "";

    if (integer.type == SZ_JSON_INTEGER) {
        memcpy(digits, integer.text.ptr,
               integer.text.len < sizeof(digits) ? integer.text.len
                                                 : sizeof(digits) - 1);
    }
    return apr_atoi64(digits);
}

const char *sz_json_type_name(sz_json_type type)
{
    static const char *const names[] = {
        "null", "boolean", "integer", "number", "string", "array", "object"};

    return type ? names[__builtin_ctz(type)] : "absent";
}

sz_str sz_json_pointer_name(sz_str token, apr_pool_t *pool)
{
    char *name = apr_palloc(pool, token.len);
    apr_size_t len = 0;

    for (apr_size_t i = 0; i < token.len; i++) {
        char byte = token.ptr[i];

        if (byte == '~' && i + 1 < token.len
            && (token.ptr[i + 1] == '0' || token.ptr[i + 1] == '1')) {
            byte = token.ptr[++i] == '0' ? '~' : '/';
        }
        name[len++] = byte;
    }
    return (sz_str){name, len};
}
