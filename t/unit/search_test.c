/* Words, ranking, tags, and that hidden means absent. */
#include "support.h"

#include <stdlib.h>

#include "openapi/definition.h"
#include "search/search.h"
#include "search/words.h"

#define MAX_TOOLS 256
#define NAMES(...)                                                             \
    {                                                                          \
        (const char *[]){__VA_ARGS__},                                         \
            SZ_COUNT_OF(((const char *[]){__VA_ARGS__}))                       \
    }

/* A catalog whose tools have a gate each. */
typedef struct {
    sz_tool tools[MAX_TOOLS];
    sz_catalog catalog;
    const sz_index *index;
    apr_uint32_t gate_of[MAX_TOOLS];
    unsigned char verdicts[MAX_TOOLS];
    sz_view view;
} fixture;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const sz_tool *)a)->name, ((const sz_tool *)b)->name);
}

static fixture *index_of(const sz_tool *tools, apr_size_t count)
{
    static sz_schema no_arguments;
    static const sz_definition definition = {.input.schema = &no_arguments};
    static const sz_api_info untitled = {.title = ""};
    fixture *f = apr_pcalloc(pool, sizeof(*f));

    memcpy(f->tools, tools, count * sizeof(*tools));
    qsort(f->tools, count, sizeof(*tools), compare_names);
    for (apr_uint32_t id = 0; id < count; id++) {
        sz_tool *tool = &f->tools[id];

        tool->id = f->gate_of[id] = id;
        tool->method = tool->method ? tool->method : "GET";
        tool->read_only = !strcmp(tool->method, "GET");
        tool->path = tool->path ? tool->path : "/";
        tool->own_path = tool->path;
        tool->api = tool->api ? tool->api : &untitled;
        tool->definition = &definition;
        tool->summary = tool->summary ? tool->summary : "";
        tool->description = tool->description ? tool->description : "";
        f->verdicts[id] = SZ_ALLOW;
    }
    f->catalog = (sz_catalog){.tools = f->tools, .count = count};
    f->index = sz_index_build(&f->catalog, pool, pool);
    f->view = (sz_view){f->gate_of, f->verdicts, {0, 0, count}, SZ_UNKNOWN};
    return f;
}

#define INDEX_OF(tools) index_of(tools, SZ_COUNT_OF(tools))

static void judge(fixture *f, apr_size_t id, sz_verdict verdict)
{
    f->view.counts[f->verdicts[id]]--;
    f->view.counts[verdict]++;
    f->verdicts[id] = verdict;
}

static const char *answer(const fixture *f, sz_query query)
{
    apr_uint32_t hits[MAX_TOOLS];
    apr_size_t count = sz_search(f->index, &f->view, &query, hits, pool).count;
    sz_buf *names = sz_buf_make(pool, 0);

    for (apr_size_t i = 0; i < count; i++) {
        sz_buf_puts(names, i ? " " : "");
        sz_buf_puts(names, f->tools[hits[i]].name);
    }
    return sz_buf_cstr(names);
}

static const char *top(const fixture *f, apr_size_t limit, const char *text)
{
    return answer(f, (sz_query){.text = sz_str_of(text), .limit = limit});
}

static const char *tags_of(const fixture *f)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_search_put_tags(out, f->index, &f->view);
    return sz_buf_cstr(out) + (out->len ? strlen("\"tags\":") : 0);
}

TEST(splits_and_folds_words)
{
    static const char *const cases[][2] = {
        {"readXMLFeed", "read xml feed"},
        {"repos/get-content_v2", "repos get content v2"},
        {"userIDs IPv6Range oauth2Token", "user ids ipv6 range oauth2 token"},
        {"Créer CRÉER Cre\xCC\x81"
         "er",
         "creer creer creer"},
        {"Straße STRASSE Łódź İPTAL ıptal", "strasse strasse lodz iptal iptal"},
        {"ΠΑΡΑΓΓΕΛΊΕΣ παραγγελίες", "παραγγελιεσ παραγγελιεσ"},
        {"создатьЗаказ", "создать заказ"},
        {"ＡＰＩ订单id", "api 订 单 id"},
        {"किताब", "किताब"},
        {"soft\xC2\xADhyphen bad\xFF"
         "byte",
         "softhyphen bad byte"},
        {" \xCC\x81 -- ", ""},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        sz_word_reader reader = sz_words_of(sz_str_of(cases[i][0]));
        sz_buf *words = sz_buf_make(pool, 0);
        sz_word word;

        while (sz_words_next(&reader, &word)) {
            sz_buf_puts(words, words->len ? " " : "");
            sz_buf_add(words, sz_word_str(&word));
        }
        assert_string_equal(sz_buf_cstr(words), cases[i][1]);
    }
}

#define TOOL(tool_name, verb, route, text)                                     \
    {                                                                          \
        .name = (tool_name), .method = (verb), .path = (route),                \
        .summary = (text)                                                      \
    }

static const sz_tool shop[] = {
    TOOL("op_a", "GET", "/orders", "List orders"),
    TOOL("op_b", "GET", "/orders/{id}", "Get an order"),
    TOOL("op_c", "POST", "/orders", "Create an order"),
    TOOL("op_d", "PATCH", "/orders/{id}", "Update an order"),
    TOOL("op_e", "DELETE", "/orders/{id}", "Delete an order"),
    TOOL("op_f", "POST", "/orders/{id}/cancel", "Cancel an order"),
    TOOL("op_g", "GET", "/orders/{id}/notes", "List the notes of an order"),
    TOOL("op_h", "POST", "/orders/{id}/notes", "Add a note to an order"),
    TOOL("op_i", "GET", "/repositories", "List repositories"),
    TOOL("op_j", "GET", "/po", "List purchase requisitions"),
    TOOL("op_k", "GET", "/users/{id}", "Get a user"),
    TOOL("op_l", "GET", "/user", "Get the authenticated user"),
    TOOL("op_m", "POST", "/alerts/{id}/enable", "Enable an alert"),
    TOOL("op_n", "POST", "/alerts/{id}/disable", "Disable an alert"),
    TOOL("op_o", "GET", "/giftcards", "List giftcards"),
    TOOL("op_p", "GET", "/price-lists", "List price lists"),
    TOOL("op_q", "GET", "/about", "About"),
    TOOL("op_r", "PUT", "/warehouses/{id}", ""),
    TOOL("op_s", "DELETE", "/warehouses/{id}", ""),
    TOOL("op_t", "GET", "/warehouses/{id}", ""),
    TOOL("op_u", "GET", "/warehouses", ""),
    TOOL("op_v", "POST", "/warehouses", ""),
};

TEST(understands_how_agents_write)
{
    static const char *const cases[][2] = {
        {"orders", "op_a"},
        {"get orders", "op_a"},
        {"show order", "op_b"},
        {"order details", "op_b"},
        {"new order", "op_c"},
        {"add an order", "op_c"},
        {"edit order", "op_d"},
        {"remove order", "op_e"},
        {"order delete", "op_e"},
        {"abort order", "op_f"},
        {"order cancellation", "op_f"},
        {"order notes", "op_g"},
        {"create order note", "op_h"},
        {"repos", "op_i"},
        {"list PRs", "op_j"},
        {"requis", "op_j"},
        {"my user", "op_l"},
        {"who am I", "op_l"},
        {"turn on alert", "op_m"},
        {"turn off alert", "op_n"},
        {"gift cards", "op_o"},
        {"pricelist", "op_p"},
        {"about", "op_q"},
        {"change warehouse", "op_r"},
        {"remove warehouse", "op_s"},
        {"fetch warehouse", "op_t"},
        {"all warehouses", "op_u"},
        {"add warehouse", "op_v"},
        {"DELETE /orders/{id}", "op_e"},
        {"zebra", ""},
        {"delete zebra", ""},
        {"list ordres", "op_a"},
        {"show me orders", "op_a"},
        {"a tool to remove an order", "op_e"},
        {"note an order", "op_h"},
        {"cancel order 42 for Alice", "op_f"},
    };
    const fixture *f = INDEX_OF(shop);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_string_equal(
            apr_psprintf(pool, "%s: %s", cases[i][0], top(f, 1, cases[i][0])),
            apr_psprintf(pool, "%s: %s", cases[i][0], cases[i][1]));
    }
}

TEST(forgives_one_typo_anywhere)
{
    const fixture *f = INDEX_OF(shop);
    const char *right = "requisition";

    for (int at = 0; right[at + 1]; at++) {
        const char *rest = right + at;
        const char *endings[] = {
            rest + 1, apr_pstrcat(pool, "x", rest, NULL),
            apr_pstrcat(pool, "x", rest + 1, NULL),
            apr_psprintf(pool, "%c%c%s", rest[1], rest[0], rest + 2)};

        for (apr_size_t i = 0; i < SZ_COUNT_OF(endings); i++) {
            assert_string_equal(
                top(f, 9, apr_psprintf(pool, "%.*s%s", at, right, endings[i])),
                "op_j");
        }
    }
    assert_string_equal(top(f, 9, "rexuisixion"), "");
    assert_string_equal(top(f, 1, "delte order"), "op_e");
}

TEST(searches_any_script)
{
    const sz_tool tools[] = {
        {.name = "zh_list", .summary = "查询订单列表"},
        {.name = "zh_cancel", .summary = "取消订单"},
        {.name = "zh_menu", .summary = "获取菜单"},
        {.name = "ja", .summary = "ユーザーを削除する"},
        {.name = "ko", .summary = "주문을 취소합니다"},
        {.name = "th", .summary = "ยกเลิกคำสั่งซื้อ"},
        {.name = "ru", .summary = "Отменить заказ"},
        {.name = "tr", .summary = "Siparişi İptal et"},
        {.name = "route", .path = "/caf%C3%A9"},
    };
    const fixture *f = INDEX_OF(tools);

    assert_string_equal(top(f, 9, "订单"), "zh_cancel zh_list");
    assert_string_equal(top(f, 1, "订单列表"), "zh_list");
    assert_string_equal(top(f, 1, "请帮我取消这个订单"), "zh_cancel");
    assert_string_equal(top(f, 9, "菜"), "zh_menu");
    assert_string_equal(top(f, 9, "ﾕｰｻﾞｰ削除"), "ja");
    assert_string_equal(top(f, 9, "주문 취소"), "ko");
    assert_string_equal(top(f, 9, "คำสั่งซื้อ"), "th");
    assert_string_equal(top(f, 9, "ЗАКАЗ"), "ru");
    assert_string_equal(top(f, 9, "заказы"), "ru");
    assert_string_equal(top(f, 9, "отмнеить"), "ru");
    assert_string_equal(top(f, 9, "заказами"), "ru");
    assert_string_equal(top(f, 9, "cafe"), "route");
    assert_string_equal(top(f, 9, "siparis iptal"), "tr");
}

TEST(puts_an_exact_name_first)
{
    const sz_tool tools[] = {
        TOOL("get_order", "DELETE", "/x", "Something else"),
        TOOL("get_order_2", "GET", "/order", "Get order"),
        TOOL("get_the__it", "POST", "/x", ""),
    };
    fixture *f = INDEX_OF(tools);

    assert_string_equal(top(f, 2, "get_order"), "get_order get_order_2");
    assert_string_equal(top(f, 1, " getOrder "), "get_order");
    assert_string_equal(top(f, 1, "get_the__it"), "get_the__it");
    judge(f, 0, SZ_DENY);
    assert_string_equal(top(f, 1, "get_order"), "get_order_2");
}

TEST(offers_a_search_second_for_a_proper_noun)
{
    const sz_tool tools[] = {
        TOOL("a", "GET", "/movies/{id}/reviews", "List reviews"),
        TOOL("b", "GET", "/search", "Search"),
    };
    const fixture *f = INDEX_OF(tools);

    assert_string_equal(top(f, 9, "reviews of Alien"), "a b");
    assert_string_equal(top(f, 9, "reviews"), "a");
    assert_string_equal(top(f, 9, "an Alien"), "");
}

TEST(lists_and_breaks_ties_by_name)
{
    const sz_tool tools[] = {{.name = "z", .summary = "Kiwi"},
                             {.name = "x", .summary = "Kiwi"},
                             {.name = "y", .summary = "Kiwi"}};
    fixture *f = INDEX_OF(tools);

    assert_string_equal(top(f, 9, "kiwi"), "x y z");
    assert_string_equal(top(f, 2, " "), "x y");
    assert_string_equal(top(f, 0, "kiwi"), "");
    assert_string_equal(answer(f, (sz_query){.limit = 9}), "x y z");
    judge(f, 0, SZ_UNKNOWN);
    f->view.least_shown = SZ_ALLOW;
    assert_string_equal(top(f, 9, ""), "y z");
    assert_string_equal(top(index_of(tools, 0), 9, "kiwi"), "");
}

TEST(filters_by_whole_folded_tags)
{
    const sz_tool tools[] = {
        {.name = "a", .summary = "Kiwi", .tags = NAMES("Café", "CAFE", "x\"y")},
        {.name = "b", .tags = NAMES("cafe", "Back office")},
        {.name = "c", .summary = "Kiwi"}};
    const sz_str tags[] = {sz_str_of("CAFÉ"), sz_str_of("cafe"),
                           sz_str_of("back OFFICE"), sz_str_of("back")};
    fixture *f = INDEX_OF(tools);
    sz_str none = sz_str_of("");

    assert_string_equal(answer(f, (sz_query){none, tags, 2, 9}), "a b");
    assert_string_equal(answer(f, (sz_query){none, tags, 3, 9}), "b");
    assert_string_equal(answer(f, (sz_query){none, tags + 3, 1, 9}), "");
    assert_string_equal(answer(f, (sz_query){sz_str_of("kiwi"), tags, 1, 9}),
                        "a");
    assert_string_equal(tags_of(f), "[\"Back office\",\"Café\",\"x\\\"y\"]");
    judge(f, 0, SZ_DENY);
    assert_string_equal(tags_of(f), "[\"Back office\",\"cafe\"]");
    judge(f, 1, SZ_DENY);
    assert_string_equal(tags_of(f), "");
}

TEST(lists_at_most_200_tags)
{
    sz_tool tools[201] = {0};

    for (int i = 0; i < 201; i++) {
        tools[i].name = apr_itoa(pool, i);
        tools[i].tags = (sz_names){&tools[i].name, 1};
    }
    fixture *f = INDEX_OF(tools);

    assert_string_equal(tags_of(f), "");
    judge(f, 7, SZ_DENY);
    assert_string_not_equal(tags_of(f), "");
}

/* Words that are each other's prefixes, typos, stems, synonyms, compounds and
 * initials, so that every fallback has something to leak. */
static const char *random_text(apr_size_t most_words, const char *separator)
{
    static const char *const words[] = {
        "get",     "list",   "create",  "remove",  "search", "cancel",
        "abort",   "order",  "orders",  "ordered", "ord",    "ordinal",
        "older",   "border", "odrer",   "repo",    "report", "repository",
        "web",     "hook",   "webhook", "WebHook", "wh",     "pull",
        "request", "pr",     "my",      "current", "the",    "of",
        "all",     "Alice",  "alike",   "user",    "users",  "member",
        "turn",    "off",    "disable", "订单",    "订",     "单位",
        "cafe",    "Café",   "details", "delte",   "7",      "stat"};
    sz_buf *text = sz_buf_make(pool, 0);

    for (apr_size_t n = 1 + random_below(most_words); n > 0; n--) {
        sz_buf_puts(text, RANDOM_OF(words));
        if (!random_below(12)) {
            sz_buf_putc(text, (char)('a' + random_below(26)));
        }
        sz_buf_puts(text, n > 1 ? separator : "");
    }
    return sz_buf_cstr(text);
}

static sz_tool random_tool(int number)
{
    static const char *const methods[] = {"GET", "GET", "POST", "PUT",
                                          "DELETE"};
    static const sz_api_info apis[] = {{.title = ""},
                                       {.title = "Cafe API"},
                                       {.title = "WebHook", .name = "alike"}};
    const char **tags = apr_palloc(pool, 2 * sizeof(*tags));

    tags[0] = random_text(1, "");
    tags[1] = random_text(1, "");
    return (sz_tool){
        .name = apr_psprintf(pool, "%s_%d", random_text(2, "_"), number),
        .api = &RANDOM_OF(apis),
        .method = RANDOM_OF(methods),
        .path = apr_pstrcat(pool, "/", random_text(2, "/{id}/"), NULL),
        .summary = random_text(4, " "),
        .description = random_text(6, random_below(2) ? ". " : " "),
        .tags = {tags, random_below(3)},
        .deprecated = !random_below(9)};
}

static void compare_with_smaller_catalog(void)
{
    sz_tool tools[40];
    apr_size_t count = 1 + random_below(SZ_COUNT_OF(tools));
    apr_size_t shown = 0;

    for (apr_size_t i = 0; i < count; i++) {
        tools[i] = random_tool((int)i);
    }
    fixture *whole = index_of(tools, count);

    whole->view.least_shown = random_below(2) ? SZ_ALLOW : SZ_UNKNOWN;
    for (apr_uint32_t id = 0; id < count; id++) {
        judge(whole, id, (sz_verdict)random_below(SZ_VERDICT_COUNT));
        if (sz_view_shows(&whole->view, id)) {
            tools[shown++] = whole->tools[id];
        }
    }
    const fixture *smaller = index_of(tools, shown);

    assert_string_equal(tags_of(whole), tags_of(smaller));
    for (int i = 0; i < 200; i++) {
        sz_str tag = sz_str_of(random_text(1, ""));
        const char *text = i % 10 ? random_text(5, " ")
                                  : whole->tools[random_below(count)].name;
        sz_query query = {sz_str_of(i % 50 ? text : ""), &tag, !random_below(8),
                          1 + random_below(40)};
        const char *expected = answer(smaller, query);

        assert_string_equal(answer(whole, query), expected);
        /* A smaller limit only cuts the same list short. */
        query.limit = MAX_TOOLS;
        assert_int_equal(
            strncmp(answer(whole, query), expected, strlen(expected)), 0);
    }
}

TEST(hidden_means_absent)
{
    apr_pool_t *outer = pool;

    for (int round = 0; round < 300; round++) {
        apr_pool_create(&pool, outer);
        compare_with_smaller_catalog();
        apr_pool_destroy(pool);
    }
    pool = outer;
}

TEST(takes_any_bytes)
{
    static const char *const pieces[] = {
        "a",    "Z",        " ", "s",  "订",           "\xE8\xAE",
        "\xFF", "\xCC\x81", "ﷺ", "한", "\xE3\x85\xA4", "://",
        "{",    "}",        "/", "Ⅷ"};
    sz_tool tools[8] = {0};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(tools); i++) {
        sz_buf *text = sz_buf_make(pool, 0);

        /* A small choice of pieces makes words of great length. */
        while (text->len < SZ_QUERY_MAX_BYTES) {
            sz_buf_puts(text, pieces[random_below(2 * i + 2)]);
        }
        tools[i].name = apr_itoa(pool, (int)i);
        tools[i].summary = tools[i].path = sz_buf_cstr(text);
    }
    const fixture *f = INDEX_OF(tools);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(tools); i++) {
        assert_non_null(strstr(top(f, 8, tools[i].summary), tools[i].name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_and_folds_words),
        cmocka_unit_test(understands_how_agents_write),
        cmocka_unit_test(forgives_one_typo_anywhere),
        cmocka_unit_test(searches_any_script),
        cmocka_unit_test(puts_an_exact_name_first),
        cmocka_unit_test(offers_a_search_second_for_a_proper_noun),
        cmocka_unit_test(lists_and_breaks_ties_by_name),
        cmocka_unit_test(filters_by_whole_folded_tags),
        cmocka_unit_test(lists_at_most_200_tags),
        cmocka_unit_test(hidden_means_absent),
        cmocka_unit_test(takes_any_bytes),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
