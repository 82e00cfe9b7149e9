/* What ranking makes of whole documents: their schemas, their methods and their
 * names. */
#include "catalog_support.h"

#include "search/search.h"

#define MOST_HITS 20

static const char *top(apr_size_t limit, const char *text)
{
    const unsigned char verdict = SZ_ALLOW;
    sz_view view = {apr_pcalloc(pool, catalog->count * sizeof(apr_uint32_t)),
                    &verdict,
                    {[SZ_ALLOW] = catalog->count},
                    SZ_UNKNOWN};
    sz_query query = {.text = sz_str_of(text), .limit = limit};
    apr_uint32_t hits[MOST_HITS];
    apr_size_t count = sz_search(sz_index_build(catalog, pool, pool), &view,
                                 &query, hits, pool)
                           .count;
    const char *names[MOST_HITS];

    for (apr_size_t i = 0; i < count; i++) {
        names[i] = catalog->tools[hits[i]].name;
    }
    return join((sz_names){names, count});
}

#define assert_first(query, name) assert_string_equal(top(1, query), name)

TEST(reads_every_field_but_closed_arguments)
{
    static const char *const found[] = {
        "apple", "banana", "cherry", "grape", "guava", "melon", "papaya",
        "lemon", "lime",   "plum",   "mango", "fig",   "peach", "apricot"};

    plan_document(
        V3 "paths: {'/banana/{id}': {post: {operationId: apple, summary: "
           "Cherry, description: 'Grape. <b>And</b> [guava](/leek).', tags: "
           "[Melon], x-sezzlee: {searchTerms: [papaya, erase]}, parameters: ["
           "{name: id, in: path, description: Radish},"
           "{name: lemon, in: query, description: Lime, schema: {items: "
           "{enum: [plum]}}},"
           "{name: garlic, in: query, description: Celery, schema: {enum: "
           "[turnip]}}], requestBody: {content: {application/json: {schema: "
           "{properties: {mango: {properties: {fig: {}}}}}}}}, responses: "
           "{200: {content: {application/json: {schema: {properties: {peach: "
           "{items: {properties: {apricot: {}}}}}}}}}}}}}");
    APR_ARRAY_PUSH(plan.rules, sz_argument_rule) =
        (sz_argument_rule){.origin = "",
                           .tool_glob = "apple",
                           .name = "garlic",
                           .source = SZ_FROM_NOWHERE};
    assert_builds();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(found); i++) {
        assert_first(found[i], "apple");
    }
    assert_first("erase", "apple");
    assert_first("garlic celery turnip radish leek", "");
}

static const char *const desk =
    V3 "info: {title: HelpDesk API}\n"
       "paths:\n"
       "  /tickets:\n"
       "    get: {operationId: all, summary: List tickets, parameters: "
       "[{name: labels, in: query}]}\n"
       "    post: {operationId: add, summary: Create a ticket, parameters: "
       "[{name: closed, in: query}, {name: template, in: query}]}\n"
       "  /tickets/{id}:\n"
       "    patch: {operationId: edit, summary: Edit a ticket}\n"
       "  /tickets/{id}/labels:\n"
       "    get: {operationId: marks, summary: Get a ticket's labels}\n"
       "  /tickets/{id}/export-format:\n"
       "    put: {operationId: style, summary: Export format of a ticket}\n"
       "  /replies/search:\n"
       "    post: {operationId: seek, summary: Search replies}\n"
       "  /replies/{id}/token:\n"
       "    post: {operationId: mint, summary: Get a reply token}\n"
       "  /replies/{id}:\n"
       "    get: {operationId: one, summary: Get a reply}\n"
       "  /replies/{id}/send:\n"
       "    post: {operationId: mail, summary: Send a reply}\n"
       "  /users/{id}:\n"
       "    delete: {operationId: expel, summary: Delete a user}\n"
       "  /phones:\n"
       "    post: {operationId: phone, summary: Add a phone}\n"
       "  /branches:\n"
       "    get: {operationId: near, summary: Nearby, parameters: [{name: "
       "latitude, "
       "in: query, description: The latitude}, {name: longitude, in: query, "
       "description: The longitude}]}\n"
       "  /trips:\n"
       "    get: {operationId: trip, summary: List the trips of a driver}\n";

TEST(reads_the_grammar_of_keywords)
{
    load(desk);
    assert_first("close ticket", "edit");
    assert_first("list tickets by label", "all");
    assert_first("ticket labels", "marks");
}

TEST(a_search_of_a_collection_also_lists_it)
{
    load(V3 "paths: {/users: {get: {operationId: z, summary: Search users}}, "
            "/search/users: {get: {operationId: a, summary: Search users}}, "
            "/blocks: {get: {operationId: b, summary: List users}}}");
    assert_string_equal(top(1, "list users"), "z");
}

TEST(reads_a_sentence_for_its_values)
{
    load(desk);
    assert_first("We are on a trip next week, and will be at latitude 52 and "
                 "longitude 13",
                 "near");
}

TEST(never_puts_a_write_first_for_a_reading_verb)
{
    load(desk);
    assert_first("ticket export format", "style");
    assert_like(top(2, "get ticket export format"), "[am]*|style");
    assert_first("show template", "");
    assert_first("template", "add");
    assert_string_equal(top(2, "get reply token"), "one|mint");
    assert_first("get token", "mint");
    assert_first("search replies", "seek");
    assert_first("find the template and create a ticket", "add");
}

TEST(gives_nothing_for_a_query_meant_for_another_api)
{
    load(desk);
    assert_first("send twilio phone", "");
    assert_first("delete calendar label", "");
    assert_first("spreadsheet template", "");
    assert_first("list acme tickets", "all");
    assert_first("delete user alice", "expel");
    assert_first("open acme ticket", "add");
    assert_first("send acme reply", "mail");
}

TEST(favours_the_api_that_a_query_names)
{
    plan_document(desk);
    APR_ARRAY_PUSH(plan.documents, sz_document_source) = (sz_document_source){
        .origin = "conf:2",
        .name = "hr",
        .base_path = "/staff",
        .file = write_file("hr.yaml", V3
                           "info: {title: Payroll}\n"
                           "paths: {'/people/{id}/account': {delete: "
                           "{operationId: off, summary: Remove the account of "
                           "a user who has left}}}")};
    assert_builds();
    assert_first("delete user", "expel");
    assert_first("delete hr user", "hr_off");
    assert_first("Payroll: delete a user", "hr_off");
    assert_first("delete PayRoll user", "hr_off");
    assert_first("delete staff user", "hr_off");
    assert_first("remove helpdesk user account", "expel");
    assert_first("remove the account of a user in HelpDesk", "expel");
    assert_string_equal(top(MOST_HITS, "payroll"), "hr_off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_field_but_closed_arguments),
        cmocka_unit_test(reads_the_grammar_of_keywords),
        cmocka_unit_test(a_search_of_a_collection_also_lists_it),
        cmocka_unit_test(reads_a_sentence_for_its_values),
        cmocka_unit_test(never_puts_a_write_first_for_a_reading_verb),
        cmocka_unit_test(gives_nothing_for_a_query_meant_for_another_api),
        cmocka_unit_test(favours_the_api_that_a_query_names),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
