#include "base/characters.h"

#define BLOCK_BYTES 128

static inline bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

/* The fixed length lets the compiler count many bytes at once. */
static inline apr_size_t count_in_block(const char *block)
{
    unsigned char count = 0;

    for (int i = 0; i < BLOCK_BYTES; i++) {
        count += starts_character(block[i]);
    }
    return count;
}

apr_size_t sz_characters_count(sz_str text)
{
    apr_size_t count = 0;
    apr_size_t at = 0;

    for (; text.len - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        count += count_in_block(text.ptr + at);
    }
    for (; at < text.len; at++) {
        count += (apr_size_t)starts_character(text.ptr[at]);
    }
    return count;
}

sz_str sz_characters_first(sz_str text, apr_size_t count)
{
    apr_size_t at = count < text.len ? 0 : text.len;

    for (; text.len - at >= BLOCK_BYTES && count >= BLOCK_BYTES;
         at += BLOCK_BYTES) {
        count -= count_in_block(text.ptr + at);
    }
    while (at < text.len && (!starts_character(text.ptr[at]) || count-- > 0)) {
        at++;
    }
    return (sz_str){text.ptr, at};
}
