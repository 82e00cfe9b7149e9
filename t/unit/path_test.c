/* No path value addresses another operation. */
#include "call_support.h"

#define REFUSED "invalid_path_type"

/* The tool "t" at the first path, beside excluded operations at the others. */
static void plan_paths(const char *own, const char *parameter,
                       const char *others)
{
    const char *paths = CAT("'", own, "': {get: {operationId: t, parameters: [",
                            parameter, "]}}");

    for (char *rest = apr_pstrdup(pool, others); rest && *rest;) {
        paths = CAT(paths, ", '", strsep(&rest, " "),
                    "': {get: {x-sezzlee: {tool: false}}}");
    }
    plan_document(CAT(V3 "paths: {", paths, "}"));
}

static const char *with_value(const char *value)
{
    return call("t", CAT("{'v':'", value, "'}"));
}

TEST(a_more_specific_sibling_keeps_its_path)
{
    static const char *const cases[][4] = {
        {"/u/{v}", "/u/export", "export", REFUSED},
        {"/u/{v}", "/u/export", "EXPort", REFUSED},
        {"/u/{v}", "/u/Export/", "export", REFUSED},
        {"/u/{v}", "/u/export", "%65xport", REFUSED},
        {"/u/{v}", "/u/export", "export.json", REFUSED},
        {"/u/{v}", "/u/export", "export\\\\", REFUSED},
        {"/u/{v}", "/u/caf\xC3\xA9", "CAF\xC3\x89", REFUSED},
        {"/u/{v}", "/u/keys",
         "\xE2\x84\xAA"
         "eys",
         REFUSED},
        {"/u/{v}", "/u/export", "exports", "/u/exports"},
        {"/u/{v}", "/u/export", "export.png", "/u/export.png"},
        {"/u/{v}", "/u/{a}{b} /u/{a}{b+}x", "ab", "/u/ab"},
        {"/u/{v}", "/u/{a}{b+}x", "abx", REFUSED},
        {"/u/{v}", "/u/export/all /U/{x} /{a}/{b}", "export", "/u/export"},
        {"/u/{v}", "/u/{k}:destroy", "k1:destroy", REFUSED},
        {"/u/{v}", "/u/{k}:destroy", "\xC3\xA9:destroy", REFUSED},
        {"/u/{v}", "/u/{k}:destroy", "a\\\\b:destroy", REFUSED},
        {"/u/{v}", "/u/{k}:destroy", "a:b:DESTROY", REFUSED},
        {"/u/{v}", "/u/{k}:destroy", "k1:destroyed", "/u/k1%3Adestroyed"},
        {"/u/{v}", "/u/{a}...{b}", "x...y", REFUSED},
        {"/u/{v}", "/u/{k}.{type}", "\\u0001", "/u/%01"},
        {"/u/{v}.json", "/u/secrets.json", "secrets", REFUSED},
        {"/u/{v}.json", "/u/{a}.{b} /u/{c} /u/a", "a.b", "/u/a.b.json"},
        {"/{v}/me", "/books/{id}", "books", REFUSED},
        {"/{v}/me", "/books/{id}", "cars", "/cars/me"},
        {"/a/b/{v}", "/{rest+}/raw", "raw", REFUSED},
        {"/a/b/{v}", "/{rest+}", "raw", "/a/b/raw"},
        {"/f/{v+}", "/f/{v}/protection", "a/b/protection", REFUSED},
        {"/f/{v+}", "/f/{dir}/meta/{name}", "a/meta/b", REFUSED},
        {"/f/{v+}", "/f/{v}/protection /f/{id}", "a/b/c", "/f/a/b/c"},
        {"/r/f/{v+}", "/{repo}/commits", "docs/commits", "/r/f/docs/commits"},
        {"/{v=a/*}", "/{v=a/*}:cancel", "a/1:cancel", REFUSED},
        {"/{v=a/*/b/*}", "/{v=a/*} /{id}", "a/1/b/2", "/a/1/b/2"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        plan_paths(cases[i][0], "", cases[i][1]);
        assert_builds();
        assert_string_equal(CAT(cases[i][2], " ", with_value(cases[i][2])),
                            CAT(cases[i][2], " ", cases[i][3]));
    }
}

TEST(siblings_are_of_one_method_and_of_any_document)
{
    plan_document(V3 "paths: {'/api/u/{v}': {get: {operationId: t}}, "
                     "/api/u/all: {delete: {}}}");
    add_document(write_file("b.yaml", V3 "paths: {/u/me: {get: {operationId: "
                                         "hidden_name}}}"),
                 "/api");
    assert_builds();
    assert_string_equal(with_value("all"), "/api/u/all");
    assert_string_equal(with_value("me"), REFUSED);
    assert_like(message, "*'v'*another operation*");
    assert_null(strstr(message, "hidden_name"));
}

TEST(a_fill_is_held_to_its_route_too)
{
    plan_paths("/u/{v}", "", "/u/acme");
    RULE("t", "v", .source = SZ_FROM_FILL);
    assert_builds();
    assert_call("t", "{}", "internal_error");
}

TEST(a_rule_allows_what_is_refused_by_default)
{
    static const struct {
        unsigned allows;
        const char *value, *expected, *advice;
    } cases[] = {
        {SZ_ALLOW_SEGMENTS, "a b/c", "/u/a%20b/c", "segments*encoded-slash*"},
        {SZ_ALLOW_SEGMENTS, "a%2Fb", "/u/a%252Fb", "segments*"},
        {SZ_ALLOW_ENCODED_SLASH, "a/b", "/u/a%2Fb", "segments*"},
        {SZ_ALLOW_SEMICOLON, "a;b", "/u/a%3Bb", "semicolon"},
        {SZ_ALLOW_EMPTY, "", "/u/", "empty"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        plan_paths("/u/{v}", "", "/u/export /u/{id}/keys");
        assert_builds();
        assert_string_equal(with_value(cases[i].value), REFUSED);
        assert_like(message,
                    CAT("*SezzleeArgument t v allow=", cases[i].advice));

        RULE("t", "v", .allows = cases[i].allows);
        assert_builds();
        assert_string_equal(with_value(cases[i].value), cases[i].expected);
        assert_string_equal(with_value("export;x"), REFUSED);
        assert_string_equal(with_value("7/keys"), REFUSED);
        assert_string_equal(with_value("7/8/keys/"), REFUSED);
        assert_string_equal(with_value("/export"), REFUSED);
        assert_string_equal(with_value("a/../b"), REFUSED);
        assert_string_equal(with_value(";"), REFUSED);
    }
    plan_paths("/u/{v}", "{name: q, in: query}", "");
    RULE("t", "q", .allows = SZ_ALLOW_SEGMENTS);
    assert_like(build(), "conf:4: no tool*has an argument \"q\" in its path");
}

TEST(a_document_says_that_a_value_spans_segments)
{
    static const char *const cases[][3] = {
        {"x-multi-segment: true", "/a b/c", "/u/a%20b/c/x"},
        {"x-multi-segment: true", "a//c", REFUSED},
        {"x-ms-skip-url-encoding: true", "a/b:c", "/u/a/b:c/x"},
        {"x-ms-skip-url-encoding: true", "a/%2e%2e/b", REFUSED},
        {"allowReserved: true", "a:b@c%20d/e;f?g#",
         "/u/a:b@c%20d/e;f%3Fg%23/x"},
        {"schema: {pattern: '^a/[^/]+$'}", "a/1", "/u/a/1/x"},
        {"schema: {pattern: '^a/[^/]+$'}", "a/1/b", REFUSED},
        {"schema: {pattern: '^a/[^/]+$'}", "b/1", REFUSED},
        {"schema: {pattern: '^a/[^/]+$'}", "a", REFUSED},
        {"schema: {pattern: 'a/[^/]+/b/.*'}", "a/1/b/c/d", "/u/a/1/b/c/d/x"},
        {"schema: {pattern: '^(a|b)\\/\\d+$'}", "b/1", "/u/b/1/x"},
        {"schema: {pattern: '.+'}", "b/1", "/u/b/1/x"},
        {"schema: {pattern: '^[^/;]+$'}", "b/1", REFUSED},
        {"schema: {pattern: '^[^\\]/]+$'}", "b/1", REFUSED},
        {"schema: {pattern: '^(?!.*/).+$'}", "b/1", REFUSED},
        {"schema: {enum: [a/b, c;d]}", "a/b", "/u/a%2Fb/x"},
        {"schema: {enum: [a/b, c;d]}", "c;d", "/u/c%3Bd/x"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        plan_paths("/u/{v}/x", CAT("{name: v, in: path, ", cases[i][0], "}"),
                   "");
        assert_builds();
        assert_string_equal(CAT(cases[i][0], with_value(cases[i][1])),
                            CAT(cases[i][0], cases[i][2]));
    }
}

TEST(a_value_that_may_be_copied_brings_no_closed_name)
{
    plan_paths("/u/{v}", "{name: debug, in: query}, {name: X-A, in: header}",
               "");
    RULE("t", "debug", .source = SZ_FROM_NOWHERE);
    assert_builds();
    assert_string_equal(with_value("7&debug=1"), "unknown_argument");
    assert_string_equal(with_value("7?%44ebug"), "unknown_argument");
    assert_string_equal(with_value("debug=1"), "unknown_argument");
    assert_string_equal(with_value("7&_method=PUT"), "unknown_argument");
    assert_call("t", "{'v':1,'X-A':'en&debug=1'}", "unknown_argument");
    assert_string_equal(with_value("debug"), "/u/debug");
    assert_string_equal(with_value("R&D=1"), "/u/R%26D%3D1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_more_specific_sibling_keeps_its_path),
        cmocka_unit_test(siblings_are_of_one_method_and_of_any_document),
        cmocka_unit_test(a_fill_is_held_to_its_route_too),
        cmocka_unit_test(a_rule_allows_what_is_refused_by_default),
        cmocka_unit_test(a_document_says_that_a_value_spans_segments),
        cmocka_unit_test(a_value_that_may_be_copied_brings_no_closed_name),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
