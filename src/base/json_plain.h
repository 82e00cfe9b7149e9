/* Finds the bytes that stand for themselves in a JSON string, eight at a time.
 * Private to the scanner and the writer. */
#ifndef SZ_JSON_PLAIN_H
#define SZ_JSON_PLAIN_H

#include "base/str.h"

#define SZ_WORD_BYTES 8

/* ASCII, and neither a control character, a quote nor a backslash. */
static inline bool sz_json_is_plain(char byte)
{
    unsigned char code = (unsigned char)byte;

    return code >= 0x20 && code < 0x80 && code != '"' && code != '\\';
}

/* How many of the SZ_WORD_BYTES at `at` come before one that is not plain. */
static inline apr_size_t sz_json_plain_in_word(const char *at)
{
    const apr_uint64_t ones = APR_UINT64_C(0x0101010101010101);
    apr_uint64_t word;

    memcpy(&word, at, sizeof(word));
#if APR_IS_BIGENDIAN
    word = __builtin_bswap64(word);
#endif
    /* A subtraction sets a byte's top bit where that byte was too small. Its
     * borrow can mark only later bytes wrongly. */
    apr_uint64_t marks =
        (word | (word - ones * 0x20) | ((word ^ (ones * '"')) - ones)
         | ((word ^ (ones * '\\')) - ones))
        & (ones * 0x80);

    return marks ? (apr_size_t)__builtin_ctzll(marks) / 8 : SZ_WORD_BYTES;
}

static inline const char *sz_json_skip_plain(const char *at, const char *end)
{
    while (end - at >= SZ_WORD_BYTES) {
        apr_size_t plain = sz_json_plain_in_word(at);

        if (plain < SZ_WORD_BYTES) {
            return at + plain;
        }
        at += SZ_WORD_BYTES;
    }
    while (at < end && sz_json_is_plain(*at)) {
        at++;
    }
    return at;
}

#endif
