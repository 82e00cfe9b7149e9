#include "compose/unknown.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/utf8.h"

#define LISTED_NAMES_BYTES 1500
#define LONGEST_COMPARED 64
#define SHORTEST_WITH_SLIP 3
#define SHORTEST_WITH_TWO_SLIPS 8

/* The lower, the nearer. A count of slips comes before PART. */
enum {
    PART = 3, /* as "id" is of "issue_id" */
    UNRELATED
};

/* In lower case, without punctuation. */
static sz_str letters_of(sz_str name, char letters[LONGEST_COMPARED])
{
    apr_size_t len = 0;

    for (apr_size_t i = 0; i < name.len && len < LONGEST_COMPARED; i++) {
        if (apr_isalnum(name.ptr[i]) || !apr_isascii(name.ptr[i])) {
            letters[len++] = (char)apr_tolower(name.ptr[i]);
        }
    }
    return (sz_str){letters, len};
}

/* A slip adds, drops or changes a letter, or swaps two. */
static bool is_within_slips(sz_str a, sz_str b, int slips)
{
    while (a.len && b.len && *a.ptr == *b.ptr) {
        a = sz_str_after(a, 1);
        b = sz_str_after(b, 1);
    }
    if (!a.len || !b.len || !slips) {
        return a.len + b.len <= (apr_size_t)slips;
    }
    bool is_swap =
        a.len > 1 && b.len > 1 && a.ptr[0] == b.ptr[1] && a.ptr[1] == b.ptr[0];
    apr_size_t changed = is_swap ? 2 : 1;

    return is_within_slips(sz_str_after(a, changed), sz_str_after(b, changed),
                           slips - 1)
           || is_within_slips(sz_str_after(a, 1), b, slips - 1)
           || is_within_slips(a, sz_str_after(b, 1), slips - 1);
}

static bool is_end_of(sz_str part, sz_str whole)
{
    return part.len > 1 && part.len < whole.len
           && (!memcmp(part.ptr, whole.ptr, part.len)
               || !memcmp(part.ptr, whole.ptr + whole.len - part.len,
                          part.len));
}

static int distance(sz_str typed, const char *name)
{
    char buffer[LONGEST_COMPARED];
    sz_str letters = letters_of(sz_str_of(name), buffer);
    int most_slips = (letters.len >= SHORTEST_WITH_SLIP)
                     + (letters.len >= SHORTEST_WITH_TWO_SLIPS);

    for (int slips = 0; slips <= most_slips; slips++) {
        if (is_within_slips(typed, letters, slips)) {
            return slips;
        }
    }
    return is_end_of(typed, letters) || is_end_of(letters, typed) ? PART
                                                                  : UNRELATED;
}

/* The one that is nearer than all others, or NULL. */
static const sz_argument *nearest_of(sz_arguments arguments, sz_str name)
{
    char buffer[LONGEST_COMPARED];
    sz_str typed = letters_of(name, buffer);
    const sz_argument *nearest = NULL;
    int least = UNRELATED;

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->source != SZ_FROM_AGENT) {
            continue;
        }
        int found = sz_str_is(name, argument->wire_name)
                        ? 0
                        : distance(typed, argument->name);

        if (found <= least) {
            nearest = found < least ? argument : NULL;
            least = found;
        }
    }
    return nearest;
}

static const char *advice_for(sz_arguments arguments, sz_str name,
                              apr_pool_t *pool)
{
    const sz_argument *nearest = nearest_of(arguments, name);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];
        const sz_argument *member = nearest_of(argument->fields, name);

        if (argument->source != SZ_FROM_AGENT) {
            continue;
        }
        if (member && (!nearest || sz_str_is(name, member->name))) {
            return apr_psprintf(pool, "Did you mean '%s', inside '%s'?",
                                member->name, argument->name);
        }
        if (argument->place == SZ_IN_BODY_FIELD && sz_str_is(name, "body")) {
            return "Give the body's fields as arguments.";
        }
    }
    return nearest ? apr_psprintf(pool, "Did you mean '%s'?", nearest->name)
                   : "Leave it out.";
}

static const char *accepted_names(sz_arguments arguments, apr_pool_t *pool)
{
    sz_buf *names = sz_buf_make(pool, 256);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].source != SZ_FROM_AGENT) {
            continue;
        }
        if (names->len > LISTED_NAMES_BYTES) {
            sz_buf_puts(names, " and more, which load_tool lists");
            break;
        }
        sz_buf_puts(names, names->len ? ", " : "");
        sz_buf_puts(names, arguments.items[i].name);
    }
    return names->len ? sz_buf_cstr(names) : "no arguments";
}

void sz_refuse_unknown(sz_composer *composer, sz_str name)
{
    const sz_tool *tool = composer->tool;

    sz_refuse(composer, SZ_UNKNOWN_ARGUMENT,
              "'%s' has no argument '%s'. %s Accepted: %s.", tool->name,
              sz_utf8_excerpt(composer->pool, name),
              advice_for(tool->arguments, name, composer->pool),
              accepted_names(tool->arguments, composer->pool));
}
