/* Reads the regular part of PCRE's syntax. The pattern is known to compile;
 * at anything else the automaton becomes loose, or gives up. */
#include "visibility/match/automaton.h"

#include <stdlib.h>

#include "apr_lib.h"

#define MAX_COUNT 64
#define MAX_LENGTH 2048
#define UNBOUNDED (-1)

typedef struct {
    sz_automaton *automaton;
    const char *at;
    bool ignore_case;
    bool is_further_on; /* than the start of the text */
    bool may_start;     /* nothing that "^" could follow has been read */
    int negations;      /* "(?!" groups that are open */
} parser;

static sz_regex_term *give_up(parser *p)
{
    p->automaton->gave_up = true;
    p->at = "";
    return p->automaton->nothing;
}

/* `term` stands for a construct that matches only some of its texts. */
static sz_regex_term *loosen(parser *p, sz_regex_term *term)
{
    p->automaton->is_loose = true;
    return p->negations ? give_up(p) : term;
}

static bool skip(parser *p, const char *text)
{
    apr_size_t len = strlen(text);
    bool found = strncmp(p->at, text, len) == 0;

    p->at += found ? len : 0;
    return found;
}

static sz_regex_term *term_of(parser *p, sz_bytes bytes, bool negated)
{
    for (unsigned upper = 'A'; p->ignore_case && upper <= 'Z'; upper++) {
        unsigned lower = upper + ('a' - 'A');

        if (sz_bytes_has(&bytes, upper) || sz_bytes_has(&bytes, lower)) {
            sz_bytes_add(&bytes, upper, upper);
            sz_bytes_add(&bytes, lower, lower);
        }
    }
    for (apr_size_t i = 0; negated && i < sizeof(bytes.bits); i++) {
        bytes.bits[i] ^= 0xff;
    }
    bytes.bits[0] &= (unsigned char)~(1U << SZ_START_OF_TEXT);
    return sz_regex_term_bytes(p->automaton, &bytes);
}

/* `ranges` has the first and the last byte of each. */
static void add_ranges(sz_bytes *bytes, const char *ranges, bool negated)
{
    sz_bytes listed = {{0}};

    for (; *ranges; ranges += 2) {
        sz_bytes_add(&listed, (unsigned)ranges[0], (unsigned)ranges[1]);
    }
    for (unsigned byte = 1; byte < 256; byte++) {
        if (sz_bytes_has(&listed, byte) != negated) {
            sz_bytes_add(bytes, byte, byte);
        }
    }
}

/* Read \d, \D and the like or, in a class, [:digit:], if that comes next. */
static bool read_named(parser *p, sz_bytes *bytes, bool in_class)
{
    static const struct {
        const char *name;
        char letter;
        const char *ranges;
    } sets[] = {
        {"[:digit:]", 'd', "09"},      {"[:space:]", 's', "\t\r  "},
        {"[:word:]", 'w', "09AZ__az"}, {"[:alnum:]", 0, "09AZaz"},
        {"[:alpha:]", 0, "AZaz"},      {"[:ascii:]", 0, "\1\177"},
        {"[:blank:]", 0, "\t\t  "},    {"[:cntrl:]", 0, "\1\37\177\177"},
        {"[:graph:]", 0, "!~"},        {"[:lower:]", 0, "az"},
        {"[:print:]", 0, " ~"},        {"[:punct:]", 0, "!/:@[`{~"},
        {"[:upper:]", 0, "AZ"},        {"[:xdigit:]", 0, "09AFaf"},
    };
    int letter = p->at[0] == '\\' ? p->at[1] : 0;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(sets); i++) {
        if (letter ? apr_tolower(letter) == sets[i].letter
                   : in_class && skip(p, sets[i].name)) {
            p->at += letter ? 2 : 0;
            add_ranges(bytes, sets[i].ranges, apr_isupper(letter) != 0);
            return true;
        }
    }
    return false;
}

static unsigned read_literal(parser *p)
{
    if ((skip(p, "\\") && apr_isalnum(*p->at)) || !*p->at) {
        give_up(p);
        return 1;
    }
    return (unsigned char)*p->at++;
}

static sz_regex_term *read_class(parser *p)
{
    bool negated = skip(p, "^");
    sz_bytes bytes = {{0}};

    do {
        if (!read_named(p, &bytes, true)) {
            if (skip(p, "[:")) {
                return give_up(p);
            }

            unsigned first = read_literal(p);
            bool is_range = p->at[0] == '-' && p->at[1] != ']';

            p->at += is_range;
            sz_bytes_add(&bytes, first, is_range ? read_literal(p) : first);
        }
    } while (*p->at && !skip(p, "]"));
    return term_of(p, bytes, negated);
}

static sz_regex_term *read_choice(parser *p);

static sz_regex_term *read_group(parser *p)
{
    bool ignored_case = p->ignore_case;
    bool negated = skip(p, "?!");
    bool ahead = negated || skip(p, "?=");
    bool behind = skip(p, "?<=") || skip(p, "?<!");

    if (skip(p, "?i") || skip(p, "?-i")) {
        p->ignore_case = p->at[-2] != '-';
        /* Alone, it holds to the end of the group around it. */
        if (skip(p, ")")) {
            return p->automaton->empty_text;
        }
        if (!skip(p, ":")) {
            return give_up(p);
        }
    }
    else if (skip(p, "?<") || skip(p, "?P<")) {
        if (!apr_isalpha(*p->at)) {
            return give_up(p);
        }
        p->at += strcspn(p->at, ">");
        skip(p, ">");
    }
    else if (!ahead && !skip(p, "?:") && (*p->at == '?' || *p->at == '*')) {
        return give_up(p);
    }
    p->may_start &= !ahead && !behind;
    p->negations += negated;

    sz_regex_term *term = read_choice(p);

    p->negations -= negated;
    skip(p, ")");
    p->ignore_case = ignored_case;
    if (behind) {
        return loosen(p, p->automaton->empty_text);
    }
    if (!ahead) {
        return term;
    }
    term = sz_regex_term_then(p->automaton, term, p->automaton->any_text);
    return sz_regex_term_ahead(p->automaton, term, negated);
}

/* The start of the text is a byte, so it can be matched only once and not be
 * looked at. */
static sz_regex_term *read_start(parser *p)
{
    sz_bytes start = {{0}};

    if (!p->may_start || (*p->at && strchr("*+{", *p->at))) {
        return give_up(p);
    }
    p->may_start = false;
    sz_bytes_add(&start, SZ_START_OF_TEXT, SZ_START_OF_TEXT);
    return p->is_further_on ? p->automaton->nothing
                            : sz_regex_term_bytes(p->automaton, &start);
}

static sz_regex_term *read_atom(parser *p)
{
    sz_bytes bytes = {{0}};

    if (skip(p, "(")) {
        return read_group(p);
    }
    if (skip(p, "[")) {
        return read_class(p);
    }
    if (skip(p, "^") || skip(p, "\\A")) {
        return read_start(p);
    }
    if (skip(p, "$") || skip(p, "\\z")) {
        p->may_start = false;
        return sz_regex_term_ahead(p->automaton, p->automaton->empty_text,
                                   false);
    }
    if (skip(p, "\\b") || skip(p, "\\B")) {
        return loosen(p, p->automaton->empty_text);
    }
    if (p->at[0] == '\\' && p->at[1] >= '1' && p->at[1] <= '9') {
        p->at += 1 + strspn(p->at + 1, "0123456789");
        return loosen(p, p->automaton->any_text);
    }
    if (skip(p, ".")) {
        return term_of(p, bytes, true);
    }
    if (!read_named(p, &bytes, false)) {
        unsigned byte = read_literal(p);

        sz_bytes_add(&bytes, byte, byte);
    }
    return term_of(p, bytes, false);
}

static bool read_counts(parser *p, long *least, long *most)
{
    char *end;

    if (*p->at && strchr("*+?", *p->at)) {
        *least = *p->at == '+';
        *most = *p->at++ == '?' ? 1 : UNBOUNDED;
        return true;
    }
    if (!skip(p, "{")) {
        return false;
    }

    bool has_least = apr_isdigit(*p->at) != 0;

    *least = *most = strtol(p->at, &end, 10);
    p->at = end;
    if (skip(p, ",")) {
        *most = apr_isdigit(*p->at) ? strtol(p->at, &end, 10) : UNBOUNDED;
        p->at += strspn(p->at, "0123456789");
    }
    if (!has_least || !skip(p, "}")) {
        give_up(p);
        return false;
    }
    if (*least > MAX_COUNT || *most > MAX_COUNT) {
        *least = *least > MAX_COUNT ? MAX_COUNT : *least;
        *most = UNBOUNDED;
        loosen(p, NULL);
    }
    return true;
}

static sz_regex_term *read_repeat(parser *p)
{
    sz_automaton *automaton = p->automaton;
    bool could_start = p->may_start;
    sz_regex_term *atom = read_atom(p);
    long least;
    long most;

    if (!read_counts(p, &least, &most)) {
        return atom;
    }
    /* Whether a repeat is lazy changes only what is captured. */
    if ((!skip(p, "?") && *p->at == '+')
        || (could_start && !p->may_start && most != 1)) {
        return give_up(p);
    }

    sz_regex_term *term = most == UNBOUNDED
                              ? sz_regex_term_repeat(automaton, atom)
                              : automaton->empty_text;

    for (long i = least; i < most; i++) {
        term = sz_regex_term_or(automaton, automaton->empty_text,
                                sz_regex_term_then(automaton, atom, term));
    }
    for (long i = 0; i < least; i++) {
        term = sz_regex_term_then(automaton, atom, term);
    }
    return term;
}

static sz_regex_term *read_sequence(parser *p)
{
    if (!*p->at || *p->at == '|' || *p->at == ')') {
        return p->automaton->empty_text;
    }

    sz_regex_term *first = read_repeat(p);

    return sz_regex_term_then(p->automaton, first, read_sequence(p));
}

static sz_regex_term *read_choice(parser *p)
{
    bool could_start = p->may_start;
    sz_regex_term *first = read_sequence(p);

    if (!skip(p, "|")) {
        return first;
    }

    bool may_start = p->may_start;

    p->may_start = could_start;
    first = sz_regex_term_or(p->automaton, first, read_choice(p));
    p->may_start &= may_start;
    return first;
}

static sz_regex_term *read_regex(parser p)
{
    if (strlen(p.at) > MAX_LENGTH) {
        give_up(&p);
    }
    p.may_start = true;
    return read_choice(&p);
}

sz_automaton *sz_automaton_of_regex(apr_pool_t *pool, const char *regex,
                                    bool ignore_case)
{
    sz_automaton *automaton = sz_automaton_make(pool);
    parser p = {
        .automaton = automaton, .at = regex, .ignore_case = ignore_case};
    sz_regex_term *at_start = read_regex(p);

    p.is_further_on = true;
    sz_automaton_finish(automaton, at_start, read_regex(p));
    return automaton;
}
