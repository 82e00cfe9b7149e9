/* Files as people save them, references between files, and limits. */
#include "catalog_support.h"

#include <unistd.h>

static const char clean_json[] =
    "{'openapi':'3.0.3','info':{'version':'1.0'},'paths':{'/a':{'get':{"
    "'description':'Caf\xC3\xA9\\nbar','parameters':[{'name':'c','in':'query',"
    "'required':true,'schema':{'type':'string','enum':['NO','on','1.10']}}],"
    "'responses':{'200':{'content':{'application/json':{'schema':{'type':"
    "'number','default':0.1}}}}}}}}}";

static const char typed_yaml[] =
    "%YAML 1.2\n"
    "---\n"
    "swagger_ui: &query {in: query, name: x}\n"
    "openapi: 3.0\n"
    "info: {version: 1.0}\n"
    "paths:\n"
    "  /a:\n"
    "    GET:\n"
    "      responses:\n"
    "        200:\n"
    "          content:\n"
    "            application/json:\n"
    "              schema: {default: .1, type: number}\n"
    "      description: |\n"
    "        Caf\xC3\xA9\n"
    "        bar\n"
    "      parameters:\n"
    "      - name: c  # before what it overrides\n"
    "        <<: [*query, {required: yes, in: path}]\n"
    "        schema: {type: string, enum: [NO, on, 1.10]}\n"
    "---\n";

static const char *tools_of(const char *name, sz_str bytes)
{
    start_plan();
    add_document(write_bytes(name, bytes), NULL);
    assert_builds();
    assert_int_equal(catalog->count, 1);
    return everything();
}

static sz_str with_crlf(const char *text)
{
    sz_buf *out = sz_buf_make(pool, 0);

    for (; *text; text++) {
        sz_buf_puts(out, *text == '\n' ? "\r" : "");
        sz_buf_putc(out, *text);
    }
    return sz_buf_str(out);
}

/* For text within Latin-1. */
static sz_str as_utf16(const char *text)
{
    sz_buf *out = sz_buf_make(pool, 0);

    for (sz_buf_puts(out, "\xFF\xFE"); *text; text++) {
        sz_buf_putc(out, (char)(*text == '\xC3' ? *++text | 0x40 : *text));
        sz_buf_putc(out, '\0');
    }
    return sz_buf_str(out);
}

TEST(other_spellings_give_the_same_tools)
{
    const char *json = requoted(clean_json);
    const char *clean = tools_of("a.json", sz_str_of(json));
    const sz_str spellings[] = {sz_str_of(CAT("\xEF\xBB\xBF", json, "\r\n")),
                                sz_str_of(typed_yaml),
                                sz_str_of(CAT("\xEF\xBB\xBF", typed_yaml)),
                                with_crlf(typed_yaml),
                                as_utf16(json),
                                as_utf16(typed_yaml)};

    assert_json(input("get_a", "c/enum"), "['NO','on','1.10']");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(spellings); i++) {
        assert_string_equal(tools_of("a.json", spellings[i]), clean);
        assert_string_equal(tools_of("a.yml", spellings[i]), clean);
    }
}

TEST(any_script_may_be_written_plainly_or_escaped)
{
    static const char *const text = "Заказ 注文 طلب 😀";
    static const char *const basic = "\\u0417\\u0430\\u043a\\u0430\\u0437 "
                                     "\\u6ce8\\u6587 \\u0637\\u0644\\u0628 ";
    static const char *const json =
        "{'openapi':'3.0.3','paths':{'/a':{'get':{'summary':'%s',"
        "'parameters':[{'in':'query','name':'%s'}]}}}}";
    static const char *const yaml = V3 "paths: {/a: {get: {summary: %s, "
                                       "parameters: [{in: query, name: %s}]}}}";
    const char *const spellings[][2] = {
        {requoted(json), text},
        {requoted(json), CAT(basic, "\\ud83d\\ude00")},
        {yaml, text},
        {yaml, CAT("\"", basic, "\\U0001F600\"")}};
    const char *first = NULL;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(spellings); i++) {
        const char *written = spellings[i][1];

        load(apr_psprintf(pool, spellings[i][0], written, written));
        first = first ? first : everything();
        assert_string_equal(everything(), first);
        assert_string_equal(text_at(card("get_a"), "description"), text);
        assert_string_equal(catalog->tools->arguments.items->wire_name, text);
    }
}

TEST(yaml_scalars_follow_the_core_schema)
{
    load(taking("{enum: [Null, ~, TRUE, no, 0, -1, -.5, +1.5, 2., 1e3, "
                "1_000, 12:30, 2001-01-01, .inf, '7', !!str 8, 1e, 0x, "
                "18446744073709551616, 19.990]}",
                ""));
    assert_json(input("t", "v/enum"),
                "[null,true,'no',0,-1,-0.5,1.5,2.0,1e3,'1_000','12:30',"
                "'2001-01-01','.inf','7','8','1e','0x',18446744073709551616,"
                "19.990]");
}

TEST(an_unreadable_document_names_file_line_and_cause)
{
    static const char *const cases[][3] = {
        {"a.json", "{\n\"openapi\": \"3.0.0\",\n}",
         "*a.json:3: expected a member*"},
        {"a.json", "{\n\"a\": \"\xE9\"}",
         "*a.json:2: invalid UTF-8; * legacy encoding *"},
        {"a.json", "{\"a\": [\n", "*a.json:2: the text ends too early"},
        {"a.yaml", V3 "a:\n\tb: 1\n", "*a.yaml:3: *; a tab indents this line"},
        {"a.yaml", "a:\xC2\xA0z\nb: 1", "*a.yaml:2: *no-break space*"},
        {"a.json", "// Hi\n{}", "*a.json:1: expected a value, in: // Hi"},
        {"a.yaml", V3 "paths: [/a]", "*a.yaml#/paths is not an object"},
        {"a.yaml", V3 "a: caf\xE9 x\n", "*a.yaml:2: *UTF-8*"},
        {"a.yaml", V3 "a: *b\n",
         "*a.yaml:2: an alias names no anchor *, in: a: ?b"},
        {"a.yaml", V3 "a: &b [*b]\n", "*a.yaml:2: an alias*"},
        {"a.yaml", V3 "a: {<<: 1}\n", "*a.yaml:2: the merge key*"},
        {"a.yaml", V3 "a: {{b}}\n", "*a.yaml:2: a key is a mapping*"},
        {"a.yaml", V3 "---\nb: 1\n", "*a.yaml:3: a second YAML document*"},
        {"a.yaml", "", "*a.yaml:1: the file is empty*"},
        {"a.yaml", "404 page not found",
         "*a.yaml:1: not a Swagger 2.0 or OpenAPI 3*, and reads \"404 page*"},
        {"a.yaml", "\n<!DOCTYPE html>\n<style>\na { b: c; }",
         "*a.yaml is not JSON or YAML: it is an HTML page*"},
        {"a.json", "<!-- x -->\n<html>", "*it is an HTML page*"},
        {"a.json", "<?xml version='1.0'?>", "*it is XML*"},
        {"a.json", "\x1F\x8B\x08", "*compressed with gzip; unpack it"},
        {"a.yaml", "# API\n\n```yaml\n" V3 "```\n", "*it is Markdown*"},
        {"a.json", "version https://git-lfs.github.com/spec/v1\n", "*Git LFS*"},
        {"a.json", "{\"info\": {}, \"item\": []}", "*a Postman collection*"},
        {"a.yaml", "overlay: 1.0.0", "*name it with overlay=*"},
        {"a.yaml", "openapi: 4.0.0", "*its version is 4.0.0"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        start_plan();
        add_document(write_file(cases[i][0], cases[i][1]), NULL);
        assert_like(build(), CAT("conf:1: ", cases[i][2]));
    }
    start_plan();
    add_document(path_of("missing.yaml"), NULL);
    assert_like(build(), "conf:1: cannot read *missing.yaml: No such file*");
    start_plan();
    add_document(directory, NULL);
    assert_like(build(), "conf:1: cannot read *: Is a directory");
}

TEST(a_bad_operation_costs_only_itself)
{
    static const char *const cases[][2] = {
        {"/b: {get: {parameters: [{$ref: '#/no'}]}}", "*leads nowhere*"},
        {"/b: {get: {parameters: [{$ref: '#/paths/~1b/get/parameters/0'}]}}",
         "*in a circle*"},
        {"/b: {get: {parameters: [{in: query}]}}", "*needs a \"name\"*"},
        {"/b: {get: {parameters: [{name: a, in: url}]}}", "*valid \"in\"*"},
        {"/b: {get: {parameters: {a: 1}}}", "*is not a list"},
        {"/b: {get: {parameters: [{name: \"a\\nb\", in: header}]}}",
         "\"a?b\" cannot be the name of a header"},
        {"/b: {get: {parameters: [{name: a, in: query, schema: {items: "
         "{$ref: 'https://example.com/a.json'}}}]}}",
         "*is a URL*"},
        {"/b: {get: {requestBody: {$ref: gone.yaml}}}", "*cannot be read*"},
        {"/b: {get: 7}", "it is not an object"},
        {"/b: {trace: {}}", "TRACE would show*"},
        {"'/b/{c': {get: {}}", "*brace*"},
        {"/b/%2e./c: {get: {}}", "*segment"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        plan_document(CAT(V3 "paths: {/a: {get: {}}, ", cases[i][0], "}"));
        assert_string_equal(build(), "");
        assert_string_equal(tool_names(), "get_a");
        assert_int_equal(catalog->warnings.count, 1);
        assert_like(catalog->warnings.items[0],
                    CAT("*api.yaml#/paths/~1b*: the operation is left out: ",
                        cases[i][1]));
    }
}

TEST(a_bad_response_costs_no_tool)
{
    plan_document(V3 "paths: {/a: {get: {responses: {200: {content: "
                     "{application/json: {schema: {properties: {a: {type: "
                     "string}, b: {$ref: '#/no'}}}}}}}}}}");
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings), "a response is described in part: *");
    assert_json(at(definition("get_a"), "outputSchema/properties"),
                "{'a':{'type':'string'},'b':{}}");
}

TEST(what_is_no_method_is_reported)
{
    plan_document(V3 "paths: {/a: {pots: {}, x-a: {}, summary: S}, /b: get}");
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings),
                "*/~1a/pots: not a method*|*/~1b: the path is left out: it is "
                "not an object");
}

TEST(a_key_written_twice_is_reported)
{
    plan_document(V3 "paths:\n  /a: {get: {}}\n  /a: {put: {}}\n");
    assert_string_equal(build(), "");
    assert_string_equal(tool_names(), "put_a");
    assert_like(join(catalog->warnings), "*#/paths/~1a: written twice*");
}

TEST(references_reach_files_beside_the_document)
{
    load(taking("{properties: {id: {type: integer}}}", ""));
    const char *one_file = everything();

    assert_int_equal(apr_dir_make(path_of("parts"), APR_OS_DEFAULT, pool), 0);
    write_file("parts/t.yaml", "post: {operationId: t, requestBody: {content: "
                               "{application/json: {schema: {properties: {v: "
                               "{$ref: './my%20types.json#/a~1b'}}}}}}}");
    write_file("parts/my types.json",
               requoted("{'a/b':{'properties':{'id':{'$ref':'#/id'}}},"
                        "'id':{'$ref':'../api.yaml#/list/0'}}"));
    load(V3 "paths: {/t: {$ref: parts/t.yaml}}\nlist: [{type: integer}]");
    assert_string_equal(everything(), one_file);

    write_file("parts/my types.json", "{\n\n]");
    assert_like(build(), "conf:1: *my types.json:3: expected*");
}

TEST(no_file_outside_its_directory_is_read)
{
    const char *secret = write_file("secret.yaml", "enum: [secret]");
    const char *refs[] = {"../secret.yaml", secret, "link.yaml"};

    assert_int_equal(apr_dir_make(path_of("in"), APR_OS_DEFAULT, pool), 0);
    assert_int_equal(symlink(secret, path_of("in/link.yaml")), 0);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(refs); i++) {
        start_plan();
        add_document(write_file("in/api.yaml",
                                taking(CAT("{$ref: '", refs[i], "'}"), "")),
                     NULL);
        assert_string_equal(build(), "");
        assert_int_equal(catalog->count, 0);
        assert_like(join(catalog->warnings),
                    "*/secret.yaml, outside the document's directory */in "
                    "(give SezzleeOpenAPI root=*");
        last_document()->root = directory;
        assert_builds();
        assert_json(input("t", "v"), "{'enum':['secret']}");
    }
    last_document()->root = path_of("in");
    assert_string_equal(build(), "");
    assert_int_equal(catalog->count, 0);
    last_document()->root = secret;
    assert_like(build(), "conf:1: root=*secret.yaml is not a directory");
}

TEST(identifiers_and_local_definitions_resolve)
{
    load(taking(
        "{$defs: {n: {type: integer}}, properties: {"
        "a: {$ref: '#/$defs/n'}, b: {$ref: '#flag'}, "
        "c: {$ref: 'https://example.com/c#/$defs/n'}}}",
        "f: {$anchor: flag, type: boolean}, "
        "c: {$id: 'https://example.com/c', $defs: {n: {type: string}}}"));
    assert_json(input("t", "v/properties"),
                "{'a':{'type':'integer'},'b':{'type':'boolean'},"
                "'c':{'type':'string'}}");
}

TEST(limits_are_refused_with_their_cause)
{
    const char *large = write_file("large.json", "{");

    assert_int_equal(truncate(large, (256 << 20) + 1), 0);
    start_plan();
    add_document(large, NULL);
    assert_like(build(), "*larger than 256 MiB");

    plan_document(CAT(V3 "a: ", repeat("[", 100000)));
    assert_like(build(), "*api.yaml:2: more than 256 levels of nesting*");
    start_plan();
    add_document(write_file("a.json", repeat("{\"a\":", 100000)), NULL);
    assert_like(build(), "*a.json:1: more than 256 levels of nesting*");
    plan_document(CAT(V3 "a0: &a0 1\n", repeat("a^: &a^ [*a@]\n", 300)));
    assert_like(build(), "*more than 256 levels of nesting*");

    plan_document(
        CAT(V3 "a0: &a0 lol\n", repeat("a^: &a^ [*a@, *a@, *a@]\n", 40)));
    assert_like(build(), "*api.yaml:*: aliases expand to more than 16 MiB*");

    plan_document(CAT(V3 "paths:\n", repeat("  /a@: {$ref: '#/item'}\n", 3000),
                      "item: {get: {parameters: [",
                      repeat("{name: p@, in: query},", 3000), "]}}"));
    assert_like(build(), "*its references expand to more than*");

    plan_document(
        taking("{$ref: '#/s/a0'}", repeat("a@: {$ref: '#/s/a^'},", 99)));
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings), "*go more than 64 deep*");
}

TEST(a_long_chain_of_schemas_needs_no_recursion)
{
    load(taking("{$ref: '#/s/a0'}",
                CAT(repeat("a@: {properties: {n: {$ref: '#/s/a^'}}},", 50000),
                    "a50000: {$ref: '#/s/a0'}")));
    assert_like(text_at(definition("t"), "description"), "*is shortened*");
}

TEST(the_type_says_what_an_unquoted_code_is)
{
    load(taking("{properties: {s: {type: string, enum: [007, +44, 0x1F, 0o17], "
                "default: 007}, "
                "n: {type: integer, enum: [007, +44, 0x1F, 0o17], minimum: +1, "
                "maximum: 0xFF, multipleOf: 01}, "
                "b: {type: boolean, enum: [yes, off], default: 'True'}}}",
                ""));
    assert_json(
        input("t", "v/properties/s"),
        "{'type':'string','enum':['007','+44','0x1F','0o17'],'default':'007'}");
    assert_json(input("t", "v/properties/n"),
                "{'type':'integer','enum':[7,44,31,15],'minimum':1,'maximum':"
                "255,'multipleOf':1}");
    assert_json(input("t", "v/properties/b"),
                "{'type':'boolean','enum':[true,false],'default':true}");
}

TEST(an_unquoted_word_keeps_its_spelling_as_a_string)
{
    load(taking("{properties: {s: {enum: [True, FALSE, .5, 1., true, ~], "
                "nullable: True, type: string, default: True}, "
                "b: {enum: [True]}, "
                "o: {type: object, additionalProperties: False, "
                "properties: {type: {type: string}}}}}",
                ""));
    assert_json(input("t", "v/properties/s"),
                "{'type':['string','null'],'enum':['True','FALSE','.5','1.',"
                "'true',null],'default':'True'}");
    assert_json(input("t", "v/properties/b"), "{'enum':[true]}");
    assert_json(input("t", "v/properties/o/additionalProperties"), "false");
}

TEST(a_missing_file_is_named_with_the_cause)
{
    plan_document(taking("{$ref: gone.yaml}", ""));
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings),
                "*names /*/gone.yaml, which cannot be read (No such file*");
}

TEST(a_mounted_config_map_loads)
{
    const char *const links[][2] = {{"..2027_01_02", "map/..data"},
                                    {"..data/api.yaml", "map/api.yaml"},
                                    {"..data/v.yaml", "map/v.yaml"}};

    assert_int_equal(apr_dir_make(path_of("map"), APR_OS_DEFAULT, pool), 0);
    assert_int_equal(
        apr_dir_make(path_of("map/..2027_01_02"), APR_OS_DEFAULT, pool), 0);
    write_file("map/..2027_01_02/api.yaml",
               taking("{$ref: v.yaml}", "n: {type: integer}"));
    write_file("map/..2027_01_02/v.yaml", "items: {$ref: 'api.yaml#/s/n'}");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(links); i++) {
        assert_int_equal(symlink(links[i][0], path_of(links[i][1])), 0);
    }
    start_plan();
    add_document(path_of("map/api.yaml"), NULL);
    assert_builds();
    assert_json(input("t", "v"), "{'items':{'type':'integer'}}");
}

TEST(an_anchor_belongs_to_its_file)
{
    write_file("other.yaml",
               "a: {$anchor: id, type: integer}\nb: {$ref: '#id'}");
    load(taking("{properties: {own: {$ref: '#id'}, far: {$ref: "
                "'other.yaml#id'}, within: {$ref: 'other.yaml#/b'}}}",
                "a: {$anchor: id, type: string}"));
    assert_json(input("t", "v/properties"),
                "{'own':{'type':'string'},'far':{'type':'integer'},'within':{'"
                "type':'integer'}}");
}

TEST(yaml_1_2_is_read_where_1_1_differs)
{
    static const char *const cases[][2] = {
        {"\"\\ud83d\\uDE00 \\\\ud83d\"", "\xF0\x9F\x98\x80 \\ud83d"},
        {"a \\ud83d\\ude00", "a \\ud83d\\ude00"},
        {"a\xE2\x80\xA8z", "a\xE2\x80\xA8z"},
        {"'it\xC2\x92s\xC2\x85z'", "it\xC2\x92s\xC2\x85z"},
        {"|\n        a\xE2\x80\xA9z", "a\xE2\x80\xA9z"},
        {"|-\n\n        \ta\n        \tz", "a\n\tz"},
        {"*v1.text/\xC3\xA9", "named"},
        {"see *a.b* &c/d.", "see *a.b* &c/d."}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(CAT(V3 "x-a: &v1.text/\xC3\xA9 named\npaths:\n  /a:\n    get:\n"
                    "      description: ",
                 cases[i][0], "\n"));
        assert_string_equal(tool("get_a")->description, cases[i][1]);
    }
}

TEST(references_may_use_the_documents_own_uri)
{
    static const char *const refs[] = {
        "https://example.com/api/v1#/s/n", "v1#/s/n", "/api/v1#/s/n",
        "https://example.com/api/beside.yaml#/n", "named"};

    write_file("beside.yaml", "n: {type: integer}");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(refs); i++) {
        load(CAT(taking(CAT("{$ref: '", refs[i], "'}"),
                        "n: {type: integer}, m: {$id: "
                        "'https://example.com/api/named', type: integer}"),
                 "$self: https://example.com/api/v1\n"));
        assert_json(input("t", "v"), "{'type':'integer'}");
    }
}

TEST(operations_under_x_ms_paths_are_tools)
{
    load("swagger: '2.0'\npaths: {/jar: {get: {operationId: get}}}\n"
         "x-ms-paths: {'/jar?view=lid': {get: {operationId: lid}}}");
    assert_string_equal(tool_names(), "get|lid");
    assert_string_equal(tool("lid")->path, "/jar");
    assert_string_equal(tool("lid")->fixed_query, "view=lid");
}

TEST(catalogs_on_one_shelf_share_a_document)
{
    sz_shelf *shelf = sz_shelf_make(pool, pool);

    plan_document(V3 "paths: {/a: {get: {summary: A}, put: 1}, /b: {get: {}}}");
    assert_null(sz_shelf_build(shelf, &catalog, &plan));
    const char *summary = tool("get_a")->summary;
    const char *warnings = join(catalog->warnings);

    /* It is not read again. */
    write_file("api.yaml", "");
    add_selector(false, "path=/b");
    assert_null(sz_shelf_build(shelf, &catalog, &plan));
    assert_string_equal(tool_names(), "get_a");
    assert_ptr_equal(tool("get_a")->summary, summary);
    assert_like(warnings, "*put: the operation is left out*");
    assert_string_equal(join(catalog->warnings), warnings);
    assert_like(join(catalog->files), "*/api.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_spellings_give_the_same_tools),
        cmocka_unit_test(any_script_may_be_written_plainly_or_escaped),
        cmocka_unit_test(yaml_scalars_follow_the_core_schema),
        cmocka_unit_test(an_unreadable_document_names_file_line_and_cause),
        cmocka_unit_test(a_bad_operation_costs_only_itself),
        cmocka_unit_test(a_bad_response_costs_no_tool),
        cmocka_unit_test(what_is_no_method_is_reported),
        cmocka_unit_test(a_key_written_twice_is_reported),
        cmocka_unit_test(references_reach_files_beside_the_document),
        cmocka_unit_test(no_file_outside_its_directory_is_read),
        cmocka_unit_test(identifiers_and_local_definitions_resolve),
        cmocka_unit_test(limits_are_refused_with_their_cause),
        cmocka_unit_test(a_long_chain_of_schemas_needs_no_recursion),
        cmocka_unit_test(the_type_says_what_an_unquoted_code_is),
        cmocka_unit_test(an_unquoted_word_keeps_its_spelling_as_a_string),
        cmocka_unit_test(a_missing_file_is_named_with_the_cause),
        cmocka_unit_test(a_mounted_config_map_loads),
        cmocka_unit_test(an_anchor_belongs_to_its_file),
        cmocka_unit_test(yaml_1_2_is_read_where_1_1_differs),
        cmocka_unit_test(references_may_use_the_documents_own_uri),
        cmocka_unit_test(operations_under_x_ms_paths_are_tools),
        cmocka_unit_test(catalogs_on_one_shelf_share_a_document),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
