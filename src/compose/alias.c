#include "compose/alias.h"

#include "apr_lib.h"
#include <utf8proc.h>

#define LEVEL_MARK '.'
#define LONGEST_FOLDING 18 /* code points, of U+FDFA */
#define LONGEST_CHARACTER 4

static void add_ascii(sz_buf *skeleton, char byte)
{
    if (apr_isalnum(byte)) {
        sz_buf_putc(skeleton, (char)(byte | 0x20));
    }
    else if (byte != '_' && byte != '-' && byte != ' ') {
        sz_buf_putc(skeleton, LEVEL_MARK);
    }
}

/* Go matches the Kelvin sign with 'k', and Java the dotless i with 'I'. */
static void add_folded(sz_buf *skeleton, utf8proc_int32_t code)
{
    utf8proc_int32_t folded[LONGEST_FOLDING];
    utf8proc_ssize_t count = utf8proc_decompose_char(
        utf8proc_toupper(code), folded, LONGEST_FOLDING,
        UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD
            | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE,
        NULL);

    for (int i = 0; i < count && i < LONGEST_FOLDING; i++) {
        if (folded[i] < 0x80) {
            add_ascii(skeleton, (char)folded[i]);
        }
        else {
            char *to = sz_buf_reserve(skeleton, LONGEST_CHARACTER);

            skeleton->len += (apr_size_t)utf8proc_encode_char(
                folded[i], (utf8proc_uint8_t *)to);
        }
    }
}

sz_str sz_alias_skeleton(sz_str name, sz_buf *scratch)
{
    scratch->len = 0;
    for (apr_size_t i = 0; i < name.len;) {
        if (apr_isascii(name.ptr[i])) {
            add_ascii(scratch, name.ptr[i++]);
            continue;
        }
        utf8proc_int32_t code;
        utf8proc_ssize_t len =
            utf8proc_iterate((const utf8proc_uint8_t *)name.ptr + i,
                             (utf8proc_ssize_t)(name.len - i), &code);

        if (len > 0) {
            add_folded(scratch, code);
        }
        i += len > 0 ? (apr_size_t)len : 1;
    }
    return sz_buf_str(scratch);
}

/* Returns whether a level ends at *at, and moves past its marks. */
static bool pass_level_end(sz_str skeleton, apr_size_t *at)
{
    apr_size_t from = *at;

    while (*at < skeleton.len && skeleton.ptr[*at] == LEVEL_MARK) {
        ++*at;
    }
    return *at > from || *at == skeleton.len;
}

bool sz_alias_overlaps(sz_str a, sz_str b)
{
    apr_size_t in_a = 0;
    apr_size_t in_b = 0;

    for (bool matched = false;; matched = true) {
        bool ends_in_a = pass_level_end(a, &in_a);
        bool ends_in_b = pass_level_end(b, &in_b);

        if (in_a == a.len || in_b == b.len) {
            return matched ? ends_in_a && ends_in_b
                           : in_a == a.len && in_b == b.len;
        }
        if (a.ptr[in_a++] != b.ptr[in_b++]) {
            return false;
        }
    }
}
