/* Reading a response from httpd's bytes. */
#define ZLIB_CONST
#include <zlib.h>

#include "result/capture.h"
#include "support.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define CAP 1000

/* In pieces of random sizes. */
static const sz_response *read_bytes(const char *method, sz_str bytes)
{
    sz_capture *capture = sz_capture_make(method, CAP, pool);

    for (apr_size_t at = 0, len; at < bytes.len; at += len) {
        len = 1 + random_below(bytes.len - at);
        len = random_below(2) ? len : 1;
        if (!sz_capture_feed(capture, (sz_str){bytes.ptr + at, len})) {
            break;
        }
    }
    return sz_capture_finish(capture, 0);
}

TEST(reads_each_framing_in_any_pieces)
{
    static const struct {
        const char *bytes;
        sz_response_state state;
        const char *body;
    } cases[] = {
        {OK "Content-Length: 2\r\n\r\nhi", SZ_RESPONSE_WHOLE, "hi"},
        {OK "Content-Length: 2\r\n\r\nhi there", SZ_RESPONSE_WHOLE, "hi"},
        {OK "Content-Length: 0\r\n\r\n", SZ_RESPONSE_WHOLE, ""},
        {OK "\r\nto the end\r\n", SZ_RESPONSE_WHOLE, "to the end\r\n"},
        {"HTTP/1.0 200\nA: b\n\nhi", SZ_RESPONSE_WHOLE, "hi"},
        {"HTTP/1.1 103 Hints\r\nContent-Length: 9\r\n\r\n" OK "\r\nhi",
         SZ_RESPONSE_WHOLE, "hi"},
        {"HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n", SZ_RESPONSE_WHOLE,
         ""},
        {CHUNKED "2;x=y\r\nhi\r\nA\r\n0123456789\r\n0\r\nT: 1\r\n\r\n",
         SZ_RESPONSE_WHOLE, "hi0123456789"},
        {OK "Content-Length: 3\r\n\r\nhi", SZ_RESPONSE_CUT_SHORT, ""},
        {OK "Content-Length: -1\r\n\r\nhi", SZ_RESPONSE_CUT_SHORT, ""},
        {CHUNKED "2\r\nhi\r\n", SZ_RESPONSE_CUT_SHORT, ""},
        {CHUNKED "1\r\nhi\r\n0\r\n\r\n", SZ_RESPONSE_CUT_SHORT, ""},
        {CHUNKED "10000000000000002\r\nhi\r\n0\r\n\r\n", SZ_RESPONSE_CUT_SHORT,
         ""},
        {OK "Content-Length: 2147483648\r\n\r\n", SZ_RESPONSE_OVER_CAP, ""},
        {"", SZ_RESPONSE_MISSING, ""},
        {OK "A: b\r\n", SZ_RESPONSE_MISSING, ""},
        {"<html>\r\n\r\n", SZ_RESPONSE_MISSING, ""},
    };

    for (apr_size_t i = 0; i < 20 * SZ_COUNT_OF(cases); i++) {
        apr_size_t at = i % SZ_COUNT_OF(cases);
        const sz_response *response =
            read_bytes("GET", sz_str_of(cases[at].bytes));

        assert_int_equal(response->state, cases[at].state);
        assert_str_is(response->body, cases[at].body);
    }
}

TEST(reads_headers)
{
    const sz_response *response = read_bytes(
        "HEAD", sz_str_of("HTTP/1.1 201 Made\r\nLink:  <a:b> \r\nEmpty:\r\n"
                          "link: <c>\r\nContent-Length: 99999\r\n\r\n"));

    assert_int_equal(response->state, SZ_RESPONSE_WHOLE);
    assert_int_equal(response->status, 201);
    assert_string_equal(apr_table_getm(pool, response->headers, "Link"),
                        "<a:b>,<c>");
    assert_string_equal(apr_table_get(response->headers, "Empty"), "");
}

TEST(stops_at_the_cap)
{
    sz_capture *capture = sz_capture_make("GET", 4, pool);

    assert_true(sz_capture_feed(capture, sz_str_of(OK "\r\n1234")));
    assert_false(sz_capture_feed(capture, sz_str_of("5")));
    assert_int_equal(sz_capture_finish(capture, 1)->state,
                     SZ_RESPONSE_OVER_CAP);
    assert_int_equal(sz_capture_finish(capture, 1)->size, 5);

    int lines = 0;
    capture = sz_capture_make("GET", 4, pool);
    sz_capture_feed(capture, sz_str_of(OK));
    while (sz_capture_feed(capture, sz_str_of("Endless: header\r\n"))) {
        assert_true(lines++ < 20000);
    }
}

TEST(believes_the_servers_report_of_a_fault)
{
    sz_capture *capture = sz_capture_make("GET", CAP, pool);

    sz_capture_feed(capture, sz_str_of(OK "Content-Length: 2\r\n\r\nhi"));
    assert_int_equal(sz_capture_finish(capture, 1)->state,
                     SZ_RESPONSE_CUT_SHORT);
}

static sz_buf *packed(const char *coding, int format, sz_str body, int members)
{
    sz_buf *out = sz_buf_make(pool, 65536);

    sz_buf_puts(out,
                apr_psprintf(pool, OK "Content-Encoding: %s\r\n\r\n", coding));
    while (members--) {
        z_stream stream = {.next_in = (const Bytef *)body.ptr,
                           .avail_in = (uInt)body.len,
                           .next_out = (Bytef *)out->data + out->len,
                           .avail_out = 32768};

        deflateInit2(&stream, 9, Z_DEFLATED, format, 8, Z_DEFAULT_STRATEGY);
        assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
        out->len += stream.total_out;
        deflateEnd(&stream);
    }
    return out;
}

static const sz_response *unpacked(const sz_buf *bytes)
{
    return read_bytes("GET", sz_buf_str(bytes));
}

TEST(inflates_within_the_cap)
{
    sz_str hi = sz_str_of("hi");
    sz_str zeros = {apr_pcalloc(pool, 500000), CAP};
    sz_buf *cut = packed("gzip", 31, hi, 1);

    assert_str_is(unpacked(packed("GZIP", 31, hi, 2))->body, "hihi");
    assert_str_is(unpacked(packed("deflate", 15, hi, 1))->body, "hi");
    assert_str_is(unpacked(packed("deflate", -15, hi, 1))->body, "hi");
    assert_null(apr_table_get(unpacked(cut)->headers, "Content-Encoding"));
    cut->len--;
    assert_int_equal(unpacked(cut)->state, SZ_RESPONSE_CUT_SHORT);

    assert_int_equal(unpacked(packed("gzip", 31, zeros, 1))->body.len, CAP);
    zeros.len = 500000;
    const sz_response *bomb = unpacked(packed("gzip", 31, zeros, 1));
    assert_int_equal(bomb->state, SZ_RESPONSE_OVER_CAP);
    assert_int_equal(bomb->size, CAP + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_framing_in_any_pieces),
        cmocka_unit_test(reads_headers),
        cmocka_unit_test(stops_at_the_cap),
        cmocka_unit_test(believes_the_servers_report_of_a_fault),
        cmocka_unit_test(inflates_within_the_cap),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
