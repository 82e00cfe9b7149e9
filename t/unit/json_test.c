/* JSON spans and strings, against jansson. */
#include "support.h"

#include <jansson.h>

#include "base/json.h"
#include "base/json_write.h"
#include "base/utf8.h"

static sz_json parse(const char *text)
{
    return sz_json_parse(pool, sz_str_of(text), NULL);
}

TEST(numbers_keep_their_text)
{
    sz_json object =
        parse(" {\"a\" : 19.99 , \"b\":18446744073709551615,\"c\":-1e3}\n");

    assert_str_is(sz_json_member(object, "a").text, "19.99");
    assert_str_is(sz_json_member(object, "b").text, "18446744073709551615");
    assert_int_equal(sz_json_member(object, "b").type, SZ_JSON_INTEGER);
    assert_int_equal(sz_json_member(object, "c").type, SZ_JSON_NUMBER);
    assert_int_equal(sz_json_member(object, "d").type, SZ_JSON_ABSENT);
    assert_true(sz_json_integer(sz_json_member(object, "b")) == APR_INT64_MAX);
    assert_true(sz_json_integer(parse("-100000000000000000000000000000"))
                == APR_INT64_MIN);
    assert_true(sz_json_integer(parse("-42")) == -42);
    assert_str_is(sz_json_whole(parse("500.00")).text, "500");
    assert_str_is(sz_json_whole(parse("5.0e10")).text, "5.0e10");
    assert_str_is(sz_json_whole(parse("5.10")).text, "5.10");
}

TEST(faults_have_a_cause_and_a_place)
{
    static const struct {
        const char *text;
        apr_size_t offset;
        const char *cause;
    } cases[] = {
        {"", 0, "the text ends too early"},
        {"[1,]", 3, "expected a value"},
        {"{\"a\":1,}", 7, "expected a member name in double quotes"},
        {"{\"a\" 1}", 5, "expected ':'"},
        {"[01]", 2, "expected ',' or ']'"},
        {"[1.]", 3, "an invalid number"},
        {"\"\\x\"", 1, "an invalid escape"},
        {"\"a\nb\"", 2, "a control character in a string"},
        {"\"\xED\xA0\x80\"", 1, "invalid UTF-8"},
        {"{}}", 2, "more text after the value"},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        sz_json_error error;

        assert_false(
            sz_json_parse(pool, sz_str_of(cases[i].text), &error).type);
        assert_string_equal(error.cause, cases[i].cause);
        assert_int_equal(error.offset, cases[i].offset);
    }
}

TEST(nesting_has_a_limit)
{
    for (apr_size_t extra = 0; extra < 2; extra++) {
        apr_size_t depth = SZ_JSON_MAX_DEPTH + extra;
        char *text = apr_pcalloc(pool, 2 * depth + 1);

        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        assert_int_equal(parse(text).type, extra ? 0 : SZ_JSON_ARRAY);
    }
}

TEST(strings_decode)
{
    sz_json string = parse("\"\\u0061\\n\\ud83d\\ude00\\ud83d\\/\"");
    const char *decoded = "a\n\xF0\x9F\x98\x80\xEF\xBF\xBD/";

    assert_str_is(sz_json_string(pool, string), decoded);
    assert_true(sz_json_string_is(string, decoded));
    assert_false(sz_json_string_is(parse("\"a\\u0000\""), "a"));
    assert_false(sz_json_string_is(parse("null"), ""));
    assert_str_is(sz_json_member(parse("{\"a\":1,\"\\u0061\":2}"), "a").text,
                  "2");
}

static json_t *random_value(int depth)
{
    static const char *const words[] = {"",    "a",         "]}\"\\",
                                        "\t,", "\xC3\xA7:", "0123456789abcdef"};
    json_t *container;

    switch (random_below(depth ? 7 : 4)) {
    case 0:
        return json_string(RANDOM_OF(words));
    case 1:
        return json_integer((json_int_t)random_below(2000) - 1000);
    case 2:
        return json_real((double)random_below(100) / 8);
    case 3:
        return random_below(2) ? json_null() : json_true();
    case 4:
        container = json_array();
        for (apr_size_t n = random_below(12); n; n--) {
            json_array_append_new(container, random_value(depth - 1));
        }
        return container;
    default:
        container = json_object();
        for (apr_size_t n = random_below(8); n; n--) {
            json_object_set_new(container, RANDOM_OF(words),
                                random_value(depth - 1));
        }
        return container;
    }
}

static json_t *load(sz_str text)
{
    return json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL,
                      NULL);
}

static void assert_spans_match(sz_json span, const json_t *expected)
{
    json_t *reread = load(span.text);
    sz_json_iter children = sz_json_children(span);
    sz_json key;
    sz_json value;
    apr_size_t count = 0;

    assert_true(json_equal(reread, expected));
    json_decref(reread);
    for (; sz_json_next(&children, &key, &value); count++) {
        sz_str name = sz_json_string(pool, key);

        assert_spans_match(
            value, key.type ? json_object_getn(expected, name.ptr, name.len)
                            : json_array_get(expected, count));
    }
    assert_int_equal(count,
                     json_array_size(expected) + json_object_size(expected));
}

TEST(spans_agree_with_jansson)
{
    static const size_t layouts[] = {JSON_COMPACT, JSON_INDENT(2),
                                     JSON_ENSURE_ASCII};

    for (int round = 0; round < 500; round++) {
        json_t *value = random_value(5);
        char *text = json_dumps(value, RANDOM_OF(layouts) | JSON_ENCODE_ANY);

        assert_spans_match(parse(text), value);
        free(text);
        json_decref(value);
    }
}

TEST(any_bytes_become_a_valid_string)
{
    for (int round = 0; round < 2000; round++) {
        sz_buf *bytes = sz_buf_make(pool, 0);
        sz_buf *json = sz_buf_make(pool, 0);
        /* The first byte and the size of an alphabet. */
        static const apr_size_t alphabets[][2] = {
            {0, 256}, {0, 128}, {0, 8}, {' ', 96}, {' ', 4}, {'[', 2}};
        const apr_size_t *alphabet = alphabets[round % SZ_COUNT_OF(alphabets)];

        for (apr_size_t n = random_below(700); n; n--) {
            sz_buf_putc(bytes, (char)(alphabet[0] + random_below(alphabet[1])));
        }
        sz_json_write_string(json, sz_buf_str(bytes));

        json_t *string = load(sz_buf_str(json));
        assert_non_null(string);
        assert_int_equal(sz_str_equals(sz_buf_str(bytes),
                                       (sz_str){json_string_value(string),
                                                json_string_length(string)}),
                         sz_utf8_is_valid(sz_buf_str(bytes)));
        json_decref(string);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_text),
        cmocka_unit_test(faults_have_a_cause_and_a_place),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(strings_decode),
        cmocka_unit_test(spans_agree_with_jansson),
        cmocka_unit_test(any_bytes_become_a_valid_string),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
