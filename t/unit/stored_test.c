/* Reading a stored result. */
#include "base/json_write.h"
#include "result/stored.h"
#include "compose_support.h"

#define BUDGET 1024

static sz_stored stored;

static sz_json read_part(const char *selected)
{
    sz_json given = json_of(selected);
    sz_selection selection = {
        sz_json_member(given, "path"), sz_json_member(given, "select"),
        sz_json_member(given, "offset"), sz_json_member(given, "limit")};

    answer = (sz_answer){.json = sz_buf_make(pool, 0)};
    sz_stored_read(&answer, &stored, &selection, BUDGET, pool);
    assert_in_range(answer.json->len, 0, BUDGET);

    sz_json page = sz_json_parse(pool, sz_buf_str(answer.json), NULL);
    assert_int_equal(page.type, SZ_JSON_OBJECT);
    return page;
}

#define assert_page(selection, expected)                                       \
    assert_str_is(read_part(selection).text, quoted(expected))
#define assert_refused(selection, code)                                        \
    (read_part(selection), assert_int_equal(answer.outcome, (code)))

static void store_json(const char *text)
{
    stored = (sz_stored){.is_json = true, .body = json_of(text).text};
}

TEST(selects_and_pages_json)
{
    store_json("{`items`: [{`id`:1,`p`:0.10}, {`p`:2,`i\\u0064`:[ ]} , 3],"
               "`a/~b`:{``:18446744073709551615},`s`:`é\\n😀z`,`e`:[ ]}");
    assert_page("{`path`:`/items`,`limit`:2,`select`:[`id`]}",
                "{`path`:`/items`,`kind`:`array`,`total`:3,`offset`:0,"
                "`nextOffset`:2,`value`:[{`id`:1},{`i\\u0064`:[ ]}]}");
    assert_page(
        "{`path`:`/items`,`offset`:2,`select`:[`id`]}",
        "{`path`:`/items`,`kind`:`array`,`total`:3,`offset`:2,`value`:[3]}");
    assert_page(
        "{`path`:`/items`,`offset`:9}",
        "{`path`:`/items`,`kind`:`array`,`total`:3,`offset`:9,`value`:[]}");
    assert_page("{`path`:`/e`}",
                "{`path`:`/e`,`kind`:`array`,`total`:0,`offset`:0,`value`:[]}");
    assert_page("{`path`:`/items/0`,`select`:[`p`]}",
                "{`path`:`/items/"
                "0`,`kind`:`object`,`total`:1,`offset`:0,`value`:{`p`:0.10}}");
    assert_page(
        "{`offset`:2,`limit`:1,`select`:[]}",
        "{`path`:``,`kind`:`object`,`total`:4,`offset`:2,`nextOffset`:3,"
        "`value`:{`s`:`é\\n😀z`}}");
    assert_page(
        "{`path`:`/a~1~0b/`}",
        "{`path`:`/a~1~0b/`,`kind`:`number`,`value`:18446744073709551615}");
    assert_page(
        "{`path`:`/s`,`offset`:1,`limit`:2}",
        "{`path`:`/s`,`kind`:`string`,`total`:4,`offset`:1,`nextOffset`:3,"
        "`value`:`\\n😀`}");
}

TEST(finds_where_a_nested_container_ends)
{
    static const char *const values[] = {
        "[1]", "[1,true]", "[[1]]", "[`]`]", "{`a`:null}", "{`a`:{}}", "{}"};
    static const char *const frames[][2] = {{"{`p`:[", "]}"},
                                            {"{`p`:[", ",2],`q`:3}"},
                                            {"{ `p` : [ ", " ] , `q`:[4]}"}};

    for (apr_size_t i = 0; i < 3 * SZ_COUNT_OF(values); i++) {
        store_json(apr_pstrcat(pool, frames[i % 3][0], values[i / 3],
                               frames[i % 3][1], NULL));
        assert_str_is(
            sz_json_member(read_part("{`path`:`/p/0`}"), "value").text,
            quoted(values[i / 3]));
        assert_refused("{`path`:`/p/0/q`}", SZ_INVALID_SELECTION);
        assert_refused("{`path`:`/p/0/2`}", SZ_INVALID_SELECTION);
    }
}

TEST(refuses_a_wrong_selection)
{
    static const char *const wrong[] = {"{`path`:`items`}",
                                        "{`path`:`/item`}",
                                        "{`path`:`/items/1`}",
                                        "{`path`:`/items/-`}",
                                        "{`path`:`/items/0/a`}",
                                        "{`path`:`/e/0`}",
                                        "{`path`:`/items/00`}",
                                        "{`path`:`/items`,`select`:[`a`]}",
                                        "{`select`:[`n`,`items.a`]}",
                                        "{`offset`:-1}",
                                        "{`limit`:0}",
                                        "{`path`:`/n`,`select`:[`a`]}"};

    store_json("{`items`:[1],`e`:[],`n`:1}");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(wrong); i++) {
        assert_refused(wrong[i], SZ_INVALID_SELECTION);
    }
    stored.is_json = false;
    assert_refused("{`path`:`/items`}", SZ_INVALID_SELECTION);
}

TEST(never_cuts_an_item)
{
    store_json(apr_psprintf(pool, "[1,{`a`:1,`b`:`%*s`}]", BUDGET, ""));
    assert_page("{}", "{`path`:``,`kind`:`array`,`total`:2,`offset`:0,"
                      "`nextOffset`:1,`value`:[1]}");
    assert_refused("{`offset`:1}", SZ_RESPONSE_TOO_LARGE);
    assert_answer_has("Add /1 to 'path'");
    assert_refused("{`offset`:1,`select`:[`a`]}", SZ_OK);
}

TEST(seeks_a_selected_name_in_all_items)
{
    store_json(CAT("[", repeat("{`id`:@},", 300), "{`by`:{`n`:1,`m`:2}}]"));
    assert_page("{`offset`:299,`select`:[`by.n`]}",
                "{`path`:``,`kind`:`array`,`total`:301,`offset`:299,"
                "`value`:[{},{`by`:{`n`:1}}]}");
    assert_refused("{`limit`:1,`select`:[`by.n`]}", SZ_OK);
    assert_refused("{`limit`:1,`select`:[`id`,`by.x`]}", SZ_INVALID_SELECTION);
    assert_answer_has("`unmatched`:[`by.x`],`available`:[`by.n`,`by.m`]");
}

TEST(pages_bytes_in_base64)
{
    stored = (sz_stored){.is_binary = true, .body = {"\0\xFF\1\2", 4}};
    assert_page("{`offset`:1,`limit`:2}",
                "{`path`:``,`kind`:`bytes`,`total`:4,`offset`:1,`nextOffset`:3,"
                "`value`:`/wE=`}");
    assert_page("{`offset`:9}",
                "{`path`:``,`kind`:`bytes`,`total`:4,`offset`:9,`value`:``}");
}

static bool recall(void *kept, sz_str name, sz_bookmark *mark)
{
    (void)name;
    *mark = *(sz_bookmark *)kept;
    return mark->total > 0;
}

static void remember(void *kept, sz_str name, const sz_bookmark *mark)
{
    (void)name;
    *(sz_bookmark *)kept = *mark;
}

static void keep_bookmarks(void)
{
    stored.recall = recall;
    stored.remember = remember;
    stored.baton = apr_pcalloc(pool, sizeof(sz_bookmark));
}

TEST(reads_only_its_page_after_the_first)
{
    store_json("[1,2,3,4,5,6]");
    keep_bookmarks();
    read_part("{`limit`:2}");
    /* Whoever walked the rest again would count other items. */
    stored.body = sz_str_of("[111,3,4,555]");
    assert_page("{`offset`:2,`limit`:2}",
                "{`path`:``,`kind`:`array`,`total`:6,`offset`:2,`nextOffset`:4,"
                "`value`:[3,4]}");
}

/* All pages' values, one after another. */
static sz_str read_all(const char *path)
{
    sz_buf *all = sz_buf_make(pool, 0);
    sz_json offset = json_of("0");

    if (random_below(2)) {
        keep_bookmarks();
    }
    while (offset.type) {
        sz_json page = read_part(apr_psprintf(
            pool, "{`path`:`%s`,`offset`:%s,`limit`:%d}", path,
            sz_str_dup(pool, offset.text), 1 + (int)random_below(900)));
        sz_json value = sz_json_member(page, "value");

        assert_int_equal(answer.outcome, SZ_OK);
        offset = sz_json_member(page, "nextOffset");
        if (value.type == SZ_JSON_STRING) {
            sz_buf_add(all, sz_json_string(pool, value));
        }
        else {
            sz_buf_add(all, (sz_str){value.text.ptr + 1, value.text.len - 2});
            sz_buf_puts(all, offset.type ? "," : "");
        }
    }
    return sz_buf_str(all);
}

TEST(pages_add_up_to_the_whole)
{
    static const char *const characters[] = {"a", "é",  "😀", "\"", "\\",
                                             "]", "\1", ",", "{"};
    static const char *const frames[][2] = {
        {"", ""}, {"[1,", "]"}, {"{\"k\":[[],", "]}"}};

    for (int round = 0; round < 30; round++) {
        sz_buf *text = sz_buf_make(pool, 0);
        sz_buf *items = sz_buf_make(pool, 0);

        for (apr_size_t count = random_below(300); count; count--) {
            const char *const *frame = RANDOM_OF(frames);
            apr_size_t start = text->len;

            for (apr_size_t len = random_below(90); len; len--) {
                sz_buf_puts(text, RANDOM_OF(characters));
            }
            sz_buf_puts(items, frame[0]);
            sz_json_write_string(
                items, (sz_str){text->data + start, text->len - start});
            sz_buf_puts(items, frame[1]);
            sz_buf_puts(items, count > 1 ? "," : "");
        }
        stored = (sz_stored){.body = sz_buf_str(text)};
        assert_true(sz_str_equals(read_all(""), sz_buf_str(text)));
        store_json(apr_psprintf(pool, "{`z`:[%s],`a`:[0,[%s]],`b`:[1]}",
                                sz_buf_cstr(items), sz_buf_cstr(items)));
        assert_true(sz_str_equals(read_all("/a/1"), sz_buf_str(items)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_and_pages_json),
        cmocka_unit_test(finds_where_a_nested_container_ends),
        cmocka_unit_test(refuses_a_wrong_selection),
        cmocka_unit_test(never_cuts_an_item),
        cmocka_unit_test(seeks_a_selected_name_in_all_items),
        cmocka_unit_test(pages_bytes_in_base64),
        cmocka_unit_test(reads_only_its_page_after_the_first),
        cmocka_unit_test(pages_add_up_to_the_whole),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
