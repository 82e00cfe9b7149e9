#include "search/spelling.h"

static int is_inside_character(sz_str text, apr_size_t at)
{
    return at < text.len && ((unsigned char)text.ptr[at] & 0xC0) == 0x80;
}

static sz_str after(sz_str text, apr_size_t len)
{
    return (sz_str){text.ptr + len, text.len - len};
}

static sz_str first_character(sz_str text)
{
    apr_size_t len = text.len > 0;

    while (is_inside_character(text, len)) {
        len++;
    }
    return (sz_str){text.ptr, len};
}

static int is_one_slip(sz_str a, sz_str b)
{
    apr_size_t same = 0;

    while (same < a.len && same < b.len && a.ptr[same] == b.ptr[same]) {
        same++;
    }
    while (same && is_inside_character(a, same)) {
        same--;
    }
    a = after(a, same);
    b = after(b, same);

    sz_str a1 = first_character(a);
    sz_str b1 = first_character(b);
    sz_str a_rest = after(a, a1.len);
    sz_str b_rest = after(b, b1.len);

    if (sz_str_equals(a_rest, b_rest) || sz_str_equals(a_rest, b)
        || sz_str_equals(a, b_rest)) {
        return a.len || b.len;
    }
    return sz_str_equals(first_character(a_rest), b1)
           && sz_str_equals(first_character(b_rest), a1)
           && sz_str_equals(after(a_rest, b1.len), after(b_rest, a1.len));
}

/* A slip spoils the text before its middle character or the text after it, but
 * not both. */
void sz_spelling_visit(const sz_terms *terms, sz_str text,
                       void (*visit)(void *baton, const sz_term *term),
                       void *baton)
{
    apr_size_t half = text.len / 2;

    while (half && is_inside_character(text, half)) {
        half--;
    }
    sz_str rest = after(text, half);
    sz_term_range ranges[] = {
        sz_terms_starting(terms, (sz_str){text.ptr, half}),
        sz_terms_ending(terms, after(rest, first_character(rest).len))};

    for (apr_size_t r = 0; r < SZ_COUNT_OF(ranges); r++) {
        for (apr_size_t i = 0; i < ranges[r].count; i++) {
            if (is_one_slip(text, ranges[r].items[i]->text)) {
                visit(baton, ranges[r].items[i]);
            }
        }
    }
}
