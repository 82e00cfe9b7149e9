#include "search/spelling.h"

#include "base/ascii.h"
#include "search/inflect.h"

static bool is_inside_character(sz_str text, apr_size_t at)
{
    return at < text.len && ((unsigned char)text.ptr[at] & 0xC0) == 0x80;
}

static sz_str first_character(sz_str text)
{
    apr_size_t len = text.len > 0;

    while (is_inside_character(text, len)) {
        len++;
    }
    return (sz_str){text.ptr, len};
}

/* Or none at all. */
static bool is_one_slip(sz_str a, sz_str b)
{
    apr_size_t same = 0;

    while (same < a.len && same < b.len && a.ptr[same] == b.ptr[same]) {
        same++;
    }
    while (same && is_inside_character(a, same)) {
        same--;
    }
    a = sz_str_after(a, same);
    b = sz_str_after(b, same);

    sz_str a1 = first_character(a);
    sz_str b1 = first_character(b);
    sz_str a_rest = sz_str_after(a, a1.len);
    sz_str b_rest = sz_str_after(b, b1.len);

    if (sz_str_equals(a_rest, b_rest) || sz_str_equals(a_rest, b)
        || sz_str_equals(a, b_rest)) {
        return true;
    }
    return sz_str_equals(first_character(a_rest), b1)
           && sz_str_equals(first_character(b_rest), a1)
           && sz_str_equals(sz_str_after(a_rest, b1.len),
                            sz_str_after(b_rest, a1.len));
}

static bool is_near_plural(sz_str typed, sz_str singular)
{
    sz_word plural = {.len = 0};

    if (typed.len < singular.len || typed.len > singular.len + 3) {
        return false;
    }
    sz_word_append(&plural, singular);
    sz_inflect_plural(&plural);
    return is_one_slip(typed, sz_word_str(&plural));
}

/* The start of the middle character. */
static apr_size_t middle_of(sz_str text)
{
    apr_size_t half = text.len / 2;

    while (half && is_inside_character(text, half)) {
        half--;
    }
    return half;
}

/* A slip spoils the text before its middle character or the text after it, but
 * not both. Only in the second case can it have spoilt the plural's ending. */
void sz_spelling_visit(const sz_terms *terms, const sz_word *typed,
                       sz_spelling_visitor *visit, void *baton)
{
    sz_word singular = *typed;
    bool is_plural = sz_inflect_singular(&singular);
    sz_str text = sz_word_str(typed);
    sz_str key = sz_word_str(&singular);
    apr_size_t half = middle_of(key);
    sz_str rest = sz_str_after(key, half);
    sz_term_range starting = sz_terms_starting(terms, (sz_str){key.ptr, half});
    sz_term_range ending =
        sz_terms_ending(terms, sz_str_after(rest, first_character(rest).len));

    for (apr_size_t i = 0; i < starting.count; i++) {
        const sz_term *term = starting.items[i];

        if (is_one_slip(key, term->text)) {
            visit(baton, term, is_plural);
        }
        else if (is_one_slip(text, term->text)) {
            visit(baton, term, 0);
        }
        else if (is_near_plural(text, term->text)) {
            visit(baton, term, 1);
        }
    }
    for (apr_size_t i = 0; i < ending.count; i++) {
        if (is_one_slip(key, ending.items[i]->text)) {
            visit(baton, ending.items[i], is_plural);
        }
    }
}
