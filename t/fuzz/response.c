/* A captured response, its answer, and the reading of it from a store. The
 * first line is read_result's arguments; the rest is what httpd wrote. */
#include "base/media.h"
#include "base/utf8.h"
#include "result/result.h"
#include "support.h"

#define BUDGET 1024
#define CAP 16384

static const char *keep(void *baton, const sz_stored *stored)
{
    *(sz_stored *)baton = *stored;
    return "0123456789abcdef0123456789abcdef";
}

static const sz_response *capture(sz_str bytes, apr_size_t piece,
                                  apr_pool_t *pool)
{
    sz_capture *reader = sz_capture_make("GET", CAP, pool);

    for (apr_size_t at = 0; at < bytes.len; at += piece) {
        apr_size_t left = bytes.len - at;

        if (!sz_capture_feed(reader, (sz_str){bytes.ptr + at,
                                              left < piece ? left : piece})) {
            break;
        }
    }
    return sz_capture_finish(reader, 0);
}

/* One object within the budget, which is an error if the outcome says so. */
static sz_json check_answer(const sz_answer *answer, apr_pool_t *pool)
{
    sz_json object = sz_json_trusted(sz_buf_str(answer->json));

    REQUIRE(fuzz_is_object(object.text, pool));
    REQUIRE(answer->json->len <= BUDGET);
    REQUIRE(!sz_json_member(object, "error").type
            == (answer->outcome == SZ_OK));
    return object;
}

static sz_json member_of_type(sz_json object, const char *name,
                              sz_json_type type)
{
    sz_json value = sz_json_member(object, name);

    return value.type == type ? value : (sz_json){0};
}

static void read_stored(const sz_stored *stored, sz_json given,
                        apr_pool_t *pool)
{
    sz_selection selection = {member_of_type(given, "path", SZ_JSON_STRING),
                              member_of_type(given, "select", SZ_JSON_ARRAY),
                              member_of_type(given, "offset", SZ_JSON_INTEGER),
                              member_of_type(given, "limit", SZ_JSON_INTEGER)};
    sz_answer answer = {.json = sz_buf_make(pool, 0)};

    REQUIRE(stored->is_json
                ? sz_json_parse(pool, stored->body, NULL).type != 0
                : stored->is_binary || sz_utf8_is_valid(stored->body));
    sz_stored_read(&answer, stored, &selection, BUDGET, pool);

    sz_json next = sz_json_member(check_answer(&answer, pool), "nextOffset");
    REQUIRE(!next.type
            || sz_json_integer(next) > sz_json_integer(selection.offset));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const sz_argument arguments[] = {
        {.name = "limit", .wire_name = "per_page", .place = SZ_IN_QUERY},
        {.name = "tenant", .wire_name = "tenant", .source = SZ_FROM_FILL},
        {.name = "body",
         .wire_name = "body",
         .place = SZ_IN_BODY,
         .fields = {arguments, 2}}};
    static const sz_tool tool = {
        .name = "tool", .method = "POST", .arguments = {arguments, 3}};
    apr_pool_t *pool = fuzz_pool();
    sz_str input = {(const char *)data, size};
    sz_json selection = sz_json_parse(pool, fuzz_take_line(&input), NULL);
    const sz_response *response = capture(input, input.len, pool);
    const sz_response *in_pieces = capture(input, 1 + size % 7, pool);

    REQUIRE(response->state == in_pieces->state
            && response->status == in_pieces->status);
    REQUIRE(sz_str_equals(response->body, in_pieces->body));
    REQUIRE(
        response->body.len <= CAP
        || sz_media_read(apr_table_get(response->headers, "Content-Type")).kind
               == SZ_MEDIA_CLIP);

    sz_stored stored = {0};
    sz_result_limits limits = {
        .budget = BUDGET, .keep = keep, .baton = &stored};
    sz_answer answer = {.json = sz_buf_make(pool, 0)};
    sz_json select = member_of_type(selection, "select", SZ_JSON_ARRAY);

    sz_result_render(&answer, &(sz_request){.tool = &tool}, response,
                     sz_select_check(select, &answer) ? select : (sz_json){0},
                     &limits, pool);
    sz_json result = check_answer(&answer, pool);
    if (answer.outcome == SZ_OK) {
        REQUIRE(response->state == SZ_RESPONSE_WHOLE && response->status < 400);
        REQUIRE(sz_json_integer(sz_json_member(result, "status"))
                == response->status);
    }

    /* A small body is read too, since the fuzzer varies those best. */
    sz_json body = sz_json_member(result, "body");
    if (body.type) {
        stored = (sz_stored){.is_json = true, .body = body.text};
    }
    if (stored.body.len) {
        read_stored(&stored, selection, pool);
    }
    apr_pool_destroy(pool);
    return 0;
}
