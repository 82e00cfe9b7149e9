/* Dotted paths over JSON text, with jansson as the second opinion. */
#include <jansson.h>

#include "result/select.h"
#include "support.h"

static const char *const names[] = {"a", "b", "ab", "c"};

static const char *sieved(sz_sieve_mode mode, const char *path,
                          const char *text)
{
    sz_sieve *sieve = sz_sieve_make(mode, pool);

    sz_sieve_add(sieve, sz_str_of(path), false);

    sz_json passed =
        sz_sieve_pass_all(sieve, sz_str_of(with_double_quotes(text, '`')));
    return sz_str_dup(pool, passed.text);
}

#define assert_sieved(mode, path, text, expected)                              \
    assert_string_equal(sieved((mode), (path), (text)),                        \
                        with_double_quotes((expected), '`'))

TEST(keeps_the_bytes_of_values)
{
    assert_sieved(SZ_SIEVE_KEEPS, "a.b",
                  " [ {`a` : [[{`b`:1.10e+2, `c`:0}], null]},\n{`a`:7}, 3] ",
                  "[{`a`:[[{`b`:1.10e+2}],null]},{},3]");
    assert_sieved(SZ_SIEVE_KEEPS, "a", "{`\\u0061`:`\\ud800`,`a`:2}",
                  "{`\\u0061`:`\\ud800`,`a`:2}");
}

TEST(finds_keys_that_hold_dots)
{
    const char *text = "{`@odata.count`:1,`@odata.next`:2,`a`:{`b.c`:3}}";

    assert_sieved(SZ_SIEVE_KEEPS, "@odata.count", text, "{`@odata.count`:1}");
    assert_sieved(SZ_SIEVE_KEEPS, "a.b.c", text, "{`a`:{`b.c`:3}}");
    assert_sieved(SZ_SIEVE_KEEPS, "@odata", text, "{}");
    assert_sieved(SZ_SIEVE_DROPS_ANYWHERE, "x.c", text,
                  "{`@odata.count`:1,`@odata.next`:2,`a`:{}}");
}

TEST(drops_a_member_however_it_is_written)
{
    assert_sieved(SZ_SIEVE_DROPS, "By.ssn",
                  "[{`by`:{`SSN`:1,`\\u0053sn`:2,`n`:3}},{`BY.Ssn`:4}]",
                  "[{`by`:{`n`:3}},{}]");
    assert_sieved(SZ_SIEVE_KEEPS, "a", "{`A`:1,`a`:2}", "{`a`:2}");
    assert_sieved(SZ_SIEVE_DROPS, "by.ssn",
                  "{`by`:[`{\\`ssn\\`:1,\\`n\\`:2}`,`[ 1 ]`,`{ssn`]}",
                  "{`by`:[`{\\`n\\`:2}`,`[ 1 ]`,`{ssn`]}");
    assert_sieved(SZ_SIEVE_DROPS, "by.ssn", "{`by`:`[\\`{}\\`]`}", "");
}

TEST(takes_no_key_for_that_of_the_last_row)
{
    assert_sieved(SZ_SIEVE_KEEPS, "a",
                  "[{`a`:1,`b`:2},{`b`:3,`a`: 4},{`b` :5,`aa`:6},{`a`:7}]",
                  "[{`a`:1},{`a`:4},{},{`a`:7}]");
    assert_sieved(SZ_SIEVE_KEEPS, "a", "[{`a`:1},{`a`", "");
}

static json_t *random_value(int depth)
{
    apr_size_t kind = random_below(depth ? 7 : 2);

    if (kind < 2) {
        return kind ? json_null() : json_string("}\",");
    }
    json_t *container = kind < 4 ? json_array() : json_object();

    for (apr_size_t count = random_below(4); count; count--) {
        if (json_is_array(container)) {
            json_array_append_new(container, random_value(depth - 1));
        }
        else {
            json_object_set_new(container, RANDOM_OF(names),
                                random_value(depth - 1));
        }
    }
    return container;
}

/* `path` ends with NULL. */
static void prune(json_t *value, const char *const *path, bool keeps)
{
    const char *key;
    json_t *member;
    void *next;

    for (size_t i = 0; i < json_array_size(value); i++) {
        prune(json_array_get(value, i), path, keeps);
    }
    json_object_foreach_safe(value, next, key, member)
    {
        bool is_named = strcmp(key, path[0]) == 0;

        if (is_named && path[1]) {
            prune(member, path + 1, keeps);
        }
        if (is_named && path[1] ? keeps && json_is_string(member)
                                : is_named != keeps) {
            json_object_del(value, key);
        }
    }
}

static char *text_of(const json_t *value, size_t flags)
{
    char *dumped = json_dumps(value, flags | JSON_ENCODE_ANY);
    char *text = apr_pstrdup(pool, dumped);

    free(dumped);
    return text;
}

TEST(agrees_with_pruning_a_tree)
{
    for (int round = 0; round < 3000; round++) {
        const char *path[] = {RANDOM_OF(names),
                              round % 3 ? RANDOM_OF(names) : NULL, NULL};
        const char *dotted = path[1] ? CAT(path[0], ".", path[1]) : path[0];
        bool keeps = round % 2;
        json_t *value = random_value(5);
        const char *passed = sieved(keeps ? SZ_SIEVE_KEEPS : SZ_SIEVE_DROPS,
                                    dotted, text_of(value, JSON_COMPACT));

        prune(value, path, keeps);
        assert_string_equal(passed, text_of(value, JSON_COMPACT));
        json_decref(value);
    }
}

TEST(accepts_just_what_the_parser_does)
{
    for (int round = 0; round < 5000; round++) {
        json_t *value = random_value(4);
        char *text = text_of(value, JSON_INDENT(round % 2));

        text[random_below(strlen(text))] = "{}[],:\" n\\"[random_below(10)];
        assert_int_equal(*sieved(SZ_SIEVE_KEEPS, "a.b", text) != '\0',
                         sz_json_parse(pool, sz_str_of(text), NULL).type != 0);
        json_decref(value);
    }
    assert_sieved(SZ_SIEVE_KEEPS, "a", CAT(repeat("[", 257), repeat("]", 257)),
                  "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_bytes_of_values),
        cmocka_unit_test(finds_keys_that_hold_dots),
        cmocka_unit_test(drops_a_member_however_it_is_written),
        cmocka_unit_test(takes_no_key_for_that_of_the_last_row),
        cmocka_unit_test(agrees_with_pruning_a_tree),
        cmocka_unit_test(accepts_just_what_the_parser_does),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
