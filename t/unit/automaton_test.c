/* Whether a regular expression matches all, some or none of a route. */
#include "support.h"

#include <regex.h>

#include "visibility/match/automaton.h"
#include "visibility/match/path_template.h"

#define SEGMENT SZ_HOLE_MARK "1001"
#define INTEGER SZ_HOLE_MARK "2002"
#define SEGMENTS SZ_HOLE_MARK "4003"
#define NUMBER SZ_HOLE_MARK "5004"
#define DOTTED SZ_HOLE_MARK "6005"

static sz_coverage match(const char *regex, const char *template)
{
    return sz_automaton_match(sz_automaton_of_regex(pool, regex, false),
                              template);
}

TEST(usual_patterns_are_settled)
{
    static const struct {
        const char *regex;
        const char *template;
        sz_coverage match;
    } cases[] = {
        {"^/orders/[^/]+(/|$)", "/orders/" SEGMENT "/notes", SZ_ALWAYS},
        {"^/orders/\\d+$", "/orders/" INTEGER, SZ_MAYBE},
        {"^/orders/-?\\d+$", "/orders/" INTEGER, SZ_ALWAYS},
        {"^/orders/-?\\d+$", "/orders/" NUMBER, SZ_MAYBE},
        {"\\.\\.|\\.$|^[a-z]", NUMBER, SZ_NEVER},
        {"^\\.ht", DOTTED, SZ_MAYBE},
        {"^/(?i:API)/x", "/api/x/" SEGMENT, SZ_ALWAYS},
        {"^/(?i:API)/X", "/api/x/" SEGMENT, SZ_NEVER},
        {"^/(b(?i)|API)/x", "/api/x/" SEGMENT, SZ_ALWAYS},
        {"^/(b(?i)|API)/X", "/api/x/" SEGMENT, SZ_NEVER},
        {"(?i)^/(?-i:API)", "/api/" SEGMENT, SZ_NEVER},
        {"(?i)^/[[:upper:]]", "/api/" SEGMENT, SZ_ALWAYS},
        {"^/\\D\\W\\S", "/a/b" SEGMENT, SZ_ALWAYS},
        {"^/orders/\\d+$", "/orders/" SEGMENT, SZ_MAYBE},
        {"^/orders/[a-z]", "/orders/" INTEGER, SZ_NEVER},
        {"^\\.ht", SEGMENT, SZ_NEVER},
        {"\\.php$", SEGMENT, SZ_MAYBE},
        {"\\.php$", SEGMENT ".json", SZ_NEVER},
        {"(^|/)\\.git", "/a/" SEGMENT, SZ_NEVER},
        {"^/api/(?!public)", "/api/orders/" SEGMENT, SZ_ALWAYS},
        {"^/api/(?!public)", "/api/public/" SEGMENT, SZ_NEVER},
        {"^/api/(?!public)", "/api/" SEGMENT, SZ_MAYBE},
        {"^/(?=.*x$)a", "/a/" SEGMENT "/x", SZ_ALWAYS},
        {"(?i)^/API/", "/api/" SEGMENT, SZ_ALWAYS},
        {"^/(?<id>[0-9a-f-]{36})/x", "/" SEGMENT "/y", SZ_NEVER},
        {"^/a/[^/]+$", "/a/" SEGMENTS, SZ_MAYBE},
        {"^/a/.", "/a/" SEGMENTS, SZ_ALWAYS},
        /* Read loosely, so settled only where nothing can match. */
        {"^/(a)\\1", "/b/" SEGMENT, SZ_NEVER},
        {"^/(b)\\1", "/b/" SEGMENT, SZ_MAYBE},
        {"\\.conf\\b", "/a/" INTEGER, SZ_NEVER},
        {"\\bx", "/x/" SEGMENT, SZ_MAYBE},
        {"(?<!a)b", "/b/" SEGMENT, SZ_MAYBE},
        {"(?<=/)c", "/b/" INTEGER, SZ_NEVER},
        {"[a-z]{2000,}", "/a/" INTEGER, SZ_NEVER},
        {"^/[a-z]{0,99}", "/a/" INTEGER, SZ_MAYBE},
        /* Not read, so never settled. */
        {"^/(?!a\\b)", "/ab/" INTEGER, SZ_MAYBE},
        {"^/[[:^digit:]]", "/b/" SEGMENT, SZ_MAYBE},
        {"(?ix)^/a b", "/ab/" SEGMENT, SZ_MAYBE},
        {"^/a++a", "/aa/" SEGMENT, SZ_MAYBE},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        if (match(cases[i].regex, cases[i].template) != cases[i].match) {
            fail_msg("%s against %s", cases[i].regex, cases[i].template);
        }
    }
}

TEST(named_classes_agree_with_libc)
{
    static const char *const names[] = {"alnum", "alpha", "blank", "cntrl",
                                        "digit", "graph", "lower", "print",
                                        "punct", "space", "upper", "xdigit"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(names); i++) {
        const char *regex = apr_psprintf(pool, "^[[:%s:]]$", names[i]);
        regex_t oracle;

        assert_int_equal(regcomp(&oracle, regex, REG_EXTENDED | REG_NOSUB), 0);
        for (int byte = 1; byte < 256; byte++) {
            const char text[] = {(char)byte, '\0'};

            assert_int_equal(match(regex, text),
                             regexec(&oracle, text, 0, NULL, 0) ? SZ_NEVER
                                                                : SZ_ALWAYS);
        }
        regfree(&oracle);
    }
}

static const char *random_regex(int depth)
{
    static const char *const atoms[] = {"a",   "b",    "/",     "7",
                                        ".",   "[^/]", "[0-9]", "[ab/]",
                                        "\\.", "-",    "e",     "[[:alpha:]]"};
    static const char *const repeats[] = {"",  "",  "",    "*",
                                          "+", "?", "{2}", "{1,2}"};
    const char *regex = "";

    for (apr_size_t count = 1 + random_below(3); count; count--) {
        const char *atom = RANDOM_OF(atoms);

        if (depth && !random_below(4)) {
            const char *one = random_regex(depth - 1);

            atom = apr_psprintf(pool, "(%s|%s)", one, random_regex(depth - 1));
        }
        regex = apr_pstrcat(pool, regex, atom, RANDOM_OF(repeats), NULL);
    }
    return regex;
}

static const char *random_value(const char *firsts, const char *others)
{
    char *value = apr_pcalloc(pool, 6);

    value[0] = firsts[random_below(strlen(firsts))];
    for (apr_size_t i = random_below(5); i; i--) {
        value[i] = others[random_below(strlen(others))];
    }
    return value;
}

TEST(answers_agree_with_libc)
{
    static const char *const starts[] = {"", "^", "^/", "(^|/)"};
    static const char *const ends[] = {"", "$", "(/|$)", "|^/b"};
    static const char *const middles[] = {"/", "/a/", ".", "/b7/"};
    static const char *const tails[] = {"", ".7", "e7", ".07E-1", "e+77"};
    int counts[3] = {0};

    for (int round = 0; round < 3000; round++) {
        const char *start = RANDOM_OF(starts);
        const char *end = RANDOM_OF(ends);
        const char *regex =
            apr_pstrcat(pool, start, random_regex(2), end, NULL);
        const char *middle = RANDOM_OF(middles);
        sz_automaton *automaton = sz_automaton_of_regex(pool, regex, false);
        int is_wide = round % 2;
        sz_coverage all = sz_automaton_match(
            automaton, apr_pstrcat(pool, is_wide ? "/" DOTTED : "/" SEGMENT,
                                   middle, is_wide ? NUMBER : INTEGER, NULL));
        regex_t oracle;

        counts[all]++;
        assert_int_equal(regcomp(&oracle, regex, REG_EXTENDED | REG_NOSUB), 0);
        for (int i = 0; i < 20; i++) {
            const char *segment =
                random_value(is_wide ? "ab7x." : "ab7x", "ab7x.");
            const char *sign = random_below(2) ? "-" : "";
            const char *tail = is_wide ? RANDOM_OF(tails) : "";
            const char *path =
                apr_pstrcat(pool, "/", segment, middle, sign,
                            random_value("17", "07"), tail, NULL);
            sz_coverage one =
                regexec(&oracle, path, 0, NULL, 0) ? SZ_NEVER : SZ_ALWAYS;

            if (sz_automaton_match(automaton, path) != one
                && !automaton->gave_up) {
                fail_msg("%s against %s", regex, path);
            }
            if (all != SZ_MAYBE && all != one) {
                fail_msg("%s against the template of %s", regex, path);
            }
        }
        regfree(&oracle);
        apr_pool_clear(pool);
    }
    assert_true(counts[SZ_NEVER] > 100 && counts[SZ_ALWAYS] > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_patterns_are_settled),
        cmocka_unit_test(named_classes_agree_with_libc),
        cmocka_unit_test(answers_agree_with_libc),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
