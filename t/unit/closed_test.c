/* A hidden or filled argument cannot be overridden, however it is spelled. */
#include "compose_support.h"

/* As JSON strings: each is "tenant_kind" to some backend. */
static const char *const spellings[] = {
    "tenant_kind",       "ten\\u0061nt_kind", "TENANT_KIND",
    "tenantKind",        "tenant-kind",       "tenant.kind",
    "tenant kind",       "tenant[kind",       " tenant_kind",
    "tenant_kind[]",     "tenant_kind[x]",    "tenant_kind.x",
    "[tenant_kind]",     "tenant_kind]",      "tenant_kind\\u0000x",
    "ten\\\\ant_kind",   "tenant_\\u212aind", "tenant_k\\u0131nd",
    "tenant_k\\u0130nd", "\\uff54enant_kind", "tenant\\u200b_kind"};

/* `format` has a %s for the name. */
static void assert_closed(const sz_tool *tool, const char *format)
{
    const char *slot = strstr(format, "%s");
    const char *before =
        apr_pstrndup(pool, format, (apr_size_t)(slot - format));

    for (apr_size_t i = 0; i < SZ_COUNT_OF(spellings); i++) {
        const char *arguments =
            apr_pstrcat(pool, before, spellings[i], slot + 2, NULL);

        if (strcmp(outcome_of(tool, arguments), "unknown_argument") != 0) {
            fail_msg("%s gave %s", arguments, outcome_of(tool, arguments));
        }
    }
    assert_string_equal(
        outcome_of(tool,
                   apr_pstrcat(pool, before, "tenant_kinds", slot + 2, NULL)),
        "ok");
}

TEST(closes_a_name_in_every_place)
{
    static const sz_place places[] = {SZ_IN_QUERY, SZ_IN_BODY_FIELD,
                                      SZ_IN_COOKIE};
    static const sz_source sources[] = {SZ_FROM_FILL, SZ_FROM_CONSTANT,
                                        SZ_FROM_NOWHERE};

    for (apr_size_t i = 0; i < 9; i++) {
        const sz_argument arguments[] = {
            FORM("tenant_kind", places[i % 3], .source = sources[i / 3],
                 .fill = "acme", .constant = json_of("`acme`")),
            QUERY("filter"), COOKIE("prefs"), FIELD("spread")};

        for (sz_body_kind kind = SZ_BODY_JSON; kind <= SZ_BODY_MULTIPART;
             kind++) {
            sz_tool tool = tool_of("/", LIST_OF(arguments), kind);

            assert_target("{`tenant_kind`:1}", "unknown_argument");
            assert_answer_has("Accepted: filter, prefs, spread.");
            tool.body_open = 1;
            assert_closed(&tool, "{`%s`:1}");
            assert_closed(&tool, "{`filter`:{`a`:1,`%s`:1}}");
            assert_closed(&tool, "{`prefs`:{`%s`:1}}");
            if (kind != SZ_BODY_JSON) {
                assert_closed(&tool, "{`spread`:{`%s`:[1]}}");
            }
        }
    }
}

TEST(closes_a_member_of_a_whole_body)
{
    const sz_argument fields[] = {FIELD("tenant_kind", FILLED("a\"&b")),
                                  FIELD("n")};
    sz_argument body[] = {BODY(.fields = LIST_OF(fields))};
    sz_tool tool;

    for (sz_body_kind kind = SZ_BODY_JSON; kind <= SZ_BODY_MULTIPART; kind++) {
        tool = tool_of("/", LIST_OF(body), kind);
        assert_closed(&tool, "{`body`:{`n`:1,`%s`:1}}");
        assert_body("{`body`:`tenant_kind=x`}", "invalid_type");
        body[0].types = SZ_JSON_OBJECT;
        assert_body("{`body`:`{\\`tenant_kind\\`:1}`}", "unknown_argument");
        body[0].types = 0;
        assert_body("{`body`:[{`tenant_kind`:1}]}",
                    kind == SZ_BODY_JSON ? "unknown_argument" : "invalid_type");
        assert_body("{`body`:{},`body`:{}}", "invalid_type");
    }
    tool = tool_of("/", LIST_OF(body), SZ_BODY_JSON);
    assert_body("{`body`:{`n`:1}}", "{`tenant_kind`:`a\\`&b`,`n`:1}");
    assert_body("{}", "{`tenant_kind`:`a\\`&b`}");
    assert_body("{`body`:null}", "invalid_type");
    tool = tool_of("/", LIST_OF(body), SZ_BODY_FORM);
    assert_body("{`body`:{`n`:1}}", "tenant_kind=a%22%26b&n=1");
}

TEST(closes_a_name_inside_text)
{
    sz_argument arguments[] = {BODY(), QUERY("tenant", FILLED("acme")),
                               QUERY("q", .allow_reserved = 1)};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_FORM);

    assert_target("{`q`:`1&tenant=x;tenant=y`}",
                  "/?tenant=acme&q=1%26tenant%3Dx%3Btenant%3Dy");
    assert_body("{`body`:`a=1&%74enant=x`}", "unknown_argument");
    assert_body("{`body`:`a=1;tenant=x`}", "a=1%3Btenant%3Dx");

    arguments[0].is_file = 1;
    tool = tool_of("/", LIST_OF(arguments), SZ_BODY_RAW);
    assert_body("{`body`:{`text`:`{\\`tenant\\`:1}`,`mediaType`:`a/b+json`}}",
                "unknown_argument");
    assert_body("{`body`:{`text`:`{tenant:1}`,`mediaType`:`Application/JSON`}}",
                "invalid_file_argument");
}

TEST(closes_a_level_of_a_deep_object)
{
    const sz_argument arguments[] = {
        QUERY("filter[tenant]", FILLED("acme")), QUERY("rest"),
        ARGUMENT("filter", SZ_IN_QUERY, .style = SZ_STYLE_DEEP_OBJECT)};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_NONE);

    assert_target("{`filter`:{`state`:1}}",
                  "/?filter%5Btenant%5D=acme&filter%5Bstate%5D=1");
    assert_target("{`filter`:{`Tenant`:1}}", "unknown_argument");
    assert_target("{`filter`:{`tenant`:{`ne`:1}}}", "unknown_argument");
    assert_target("{`filter`:{`tenant][`:1}}", "unknown_argument");
    assert_target("{`filter`:`everything`}", "unknown_argument");
    assert_target("{`rest`:{`filter`:1}}", "unknown_argument");
    assert_target("{`rest`:{`filter.tenant`:1}}", "unknown_argument");
}

TEST(closes_method_overrides_and_the_fixed_query)
{
    const sz_argument arguments[] = {QUERY("filter"), BODY()};

    for (sz_body_kind kind = SZ_BODY_JSON; kind <= SZ_BODY_MULTIPART; kind++) {
        sz_tool tool = tool_of("/", LIST_OF(arguments), kind);

        assert_target("{`body`:{`_method`:`DELETE`}}", "unknown_argument");
        assert_target("{`filter`:{`.METHOD`:`DELETE`}}", "unknown_argument");
        assert_target("{`body`:{`method`:`card`,`_id`:1}}", "/");
        tool.fixed_query = "a=1&act%69on=list";
        assert_target("{`filter`:{`action`:`drop`}}", "unknown_argument");
    }
}

TEST(leaves_a_credentials_name_open_in_json)
{
    const sz_argument arguments[] = {
        QUERY("key", .source = SZ_FROM_NOWHERE, .is_credential = 1),
        QUERY("filter"), BODY()};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_JSON);

    assert_body("{`body`:{`key`:1}}", "{`key`:1}");
    assert_target("{`key`:1}", "unknown_argument");
    assert_target("{`filter`:{`Key`:1}}", "unknown_argument");
    tool.arguments.count--;
    tool.body_open = 1;
    assert_body("{`key`:1}", "{`key`:1}");
    assert_target("{`key`:1}", "/");
    for (sz_body_kind kind = SZ_BODY_FORM; kind <= SZ_BODY_MULTIPART; kind++) {
        tool = tool_of("/", LIST_OF(arguments), kind);
        assert_body("{`body`:{`key`:1}}", "unknown_argument");
    }
}

TEST(displaces_the_callers_own_header_and_cookie)
{
    const sz_argument arguments[] = {HEADER("X-Tenant", FILLED("acme")),
                                     COOKIE("tenant", FILLED("acme"))};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_NONE);
    apr_table_t *headers = new_caller();

    apr_table_add(headers, "X-Tenant", "other");
    apr_table_add(headers, "x_tenant", "other");
    apr_table_add(headers, "Cookie", "%74enant=other; s=1");
    apr_table_add(headers, "cookie", "t=2;Tenant=other");
    apr_table_add(headers, "Connection", "x-tenant,Cookie,Host");
    assert_header("{}", "X-Tenant", "acme");
    assert_string_equal(sent_header("Connection"), "Host");
    assert_string_equal(sent_header("Cookie"), "tenant=acme; s=1; t=2");
    assert_null(strstr(sz_str_dup(pool, request.head), "other"));
}

TEST(gives_a_fill_the_declared_type)
{
    const sz_argument arguments[] = {
        FIELD("a", FILLED("7"), .types = SZ_JSON_INTEGER),
        FIELD("b", FILLED("7"), .types = SZ_JSON_ANY),
        FIELD("c", FILLED("1,\"admin\":true"), .types = SZ_JSON_INTEGER),
        FIELD("d", FILLED("{}"), .types = SZ_JSON_OBJECT),
        FIELD("e", FILLED("x"), .types = SZ_JSON_ARRAY)};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_JSON);

    assert_body("{}",
                "{`a`:7,`b`:`7`,`c`:`1,\\`admin\\`:true`,`d`:`{}`,`e`:[`x`]}");
}

TEST(refuses_a_call_whose_fill_is_unusable)
{
    static const char *const fills[] = {NULL, "", "..", "\xE9"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(fills); i++) {
        const sz_argument arguments[] = {PATH("tenant", FILLED(fills[i]))};
        sz_tool tool = tool_of("/{tenant}", LIST_OF(arguments), SZ_BODY_NONE);

        assert_target("{}", "internal_error");
        assert_answer_lacks("tenant");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closes_a_name_in_every_place),
        cmocka_unit_test(closes_a_member_of_a_whole_body),
        cmocka_unit_test(closes_a_name_inside_text),
        cmocka_unit_test(closes_a_level_of_a_deep_object),
        cmocka_unit_test(closes_method_overrides_and_the_fixed_query),
        cmocka_unit_test(leaves_a_credentials_name_open_in_json),
        cmocka_unit_test(displaces_the_callers_own_header_and_cookie),
        cmocka_unit_test(gives_a_fill_the_declared_type),
        cmocka_unit_test(refuses_a_call_whose_fill_is_unusable),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
