/* Composition. The first line describes a tool: its body kind, then one letter
 * each for the place, style and flags of every argument. The rest is the call.
 */
#include "base/ascii.h"
#include "compose/compose.h"
#include "compose/headers.h"
#include "base/percent.h"
#include "support.h"

#define MAX_ARGUMENTS 8
#define FILL "acme"

static const char *const names[MAX_ARGUMENTS] = {"a", "b", "c", "d",
                                                 "e", "f", "g", "h"};

static const char *const media_types[] = {NULL,
                                          "application/json",
                                          "application/x-www-form-urlencoded",
                                          "multipart/form-data",
                                          "text/plain",
                                          "application/octet-stream"};

static const char *fill(void *baton, const void *rule)
{
    (void)baton;
    (void)rule;
    return FILL;
}

static unsigned choose(char letter, apr_size_t count)
{
    return (unsigned char)(letter - 'a') % count;
}

static sz_argument describe_argument(const char *name, const char *letters)
{
    static const unsigned types[] = {SZ_JSON_ANY, SZ_JSON_INTEGER,
                                     SZ_JSON_STRING | SZ_JSON_NULL,
                                     SZ_JSON_ARRAY};
    unsigned flags = choose(letters[2], 256);
    sz_argument argument = {.name = name,
                            .wire_name = name,
                            .place = choose(letters[0], SZ_IN_BODY + 1),
                            .style = choose(letters[1], SZ_STYLE_CONTENT + 1),
                            .explode = flags & 1,
                            .allow_reserved = (flags >> 1) & 1,
                            .is_file = (flags >> 2) & 1,
                            .media_type = media_types[(flags >> 3) & 3],
                            .types = types[(flags >> 5) & 3],
                            .item_types = types[flags >> 7]};

    return argument;
}

/* Its query always starts with a filled "tenant". */
static sz_tool describe_tool(sz_str letters, apr_pool_t *pool)
{
    sz_argument *arguments =
        apr_palloc(pool, (MAX_ARGUMENTS + 1) * sizeof(*arguments));
    unsigned kind = letters.len ? choose(*letters.ptr, 12) : 0;
    sz_tool tool = {.name = "tool",
                    .method = "POST",
                    .path = "/start",
                    .arguments = {arguments, 1},
                    .body_kind = kind % 6,
                    .body_media_type = media_types[kind % 6],
                    .body_open = kind > 6 && kind < 10};

    arguments[0] = (sz_argument){.name = "tenant",
                                 .wire_name = "tenant",
                                 .place = SZ_IN_QUERY,
                                 .style = SZ_STYLE_FORM,
                                 .source = SZ_FROM_FILL};
    for (apr_size_t i = 0; i < MAX_ARGUMENTS && 3 * i + 4 <= letters.len; i++) {
        sz_argument argument =
            describe_argument(names[i], letters.ptr + 3 * i + 1);

        /* In any other body, a file would change the media type. */
        argument.is_file &= tool.body_kind == SZ_BODY_MULTIPART
                            || tool.body_kind == SZ_BODY_RAW;
        arguments[tool.arguments.count++] = argument;
        if (argument.place == SZ_IN_PATH) {
            tool.path = apr_pstrcat(pool, tool.path, "/{", names[i], "}", NULL);
        }
    }
    return tool;
}

static void check_path(sz_str path, sz_str template)
{
    while (template.len) {
        sz_str expected = sz_str_cut(&template, '/');
        sz_str segment = sz_str_cut(&path, '/');

        REQUIRE(sz_ascii_starts(expected, "{")
                    ? segment.len
                    : sz_str_equals(segment, expected));
        REQUIRE(!sz_str_is(segment, ".") && !sz_str_is(segment, ".."));
    }
    REQUIRE(!path.len);
}

static void check_names(sz_str form, apr_pool_t *pool)
{
    REQUIRE(sz_ascii_is_made_of(form, "-._~%&=:/?@!$'()*,"));
    while (form.len) {
        sz_str pair = sz_str_cut(&form, '&');
        sz_str name = sz_percent_decode_form(sz_str_cut(&pair, '='), pool);

        name = sz_str_cut(&name, '[');
        REQUIRE(!sz_ascii_is(name, "tenant") && !sz_ascii_is(name, "_method"));
    }
}

static void check_head(const sz_request *request, apr_pool_t *pool)
{
    static const char *const known[] = {"Host",           "Cookie",
                                        "Accept",         "Content-Type",
                                        "Content-Length", SZ_HOP_HEADER};
    sz_str head = request->head;
    apr_table_t *seen = apr_table_make(pool, 8);

    REQUIRE(sz_str_is(
        fuzz_take_line(&head),
        apr_pstrcat(pool, "POST ", request->target, " HTTP/1.1\r", NULL)));
    while (!sz_str_is(head, "\r\n")) {
        sz_str line = fuzz_take_line(&head);
        sz_str name = sz_str_cut(&line, ':');

        REQUIRE(SZ_ASCII_IS_AMONG(name, known)
                || SZ_ASCII_IS_AMONG(name, names));
        REQUIRE(line.len
                && memchr(line.ptr, '\r', line.len) == line.ptr + line.len - 1);
        REQUIRE(!sz_str_has(line, '\0')
                && !apr_table_get(seen, sz_str_dup(pool, name)));
        apr_table_set(seen, sz_str_dup(pool, name),
                      sz_str_dup(pool, sz_str_trim(line)));
    }
    REQUIRE(strcmp(apr_table_get(seen, "Host"), "example.org") == 0);
    REQUIRE(apr_atoi64(apr_table_get(seen, "Content-Length"))
            == (apr_int64_t)request->body.len);

    const char *cookies =
        apr_pstrcat(pool, "; ", apr_table_get(seen, "Cookie"), NULL);
    REQUIRE(strcmp(strstr(cookies, "; session="), "; session=s") == 0);
}

static void check_request(const sz_request *request, apr_pool_t *pool)
{
    const sz_tool *tool = request->tool;
    sz_str query = sz_str_of(request->target);

    check_path(sz_str_cut(&query, '?'), sz_str_of(tool->path));
    REQUIRE(sz_str_is(sz_str_cut(&query, '&'), "tenant=" FILL));
    check_names(query, pool);
    check_head(request, pool);
    if (tool->body_kind == SZ_BODY_FORM) {
        check_names(request->body, pool);
    }
    if (tool->body_kind == SZ_BODY_JSON && request->body.len) {
        sz_json body = sz_json_parse(pool, request->body, NULL);

        REQUIRE(body.type && !sz_json_member(body, "tenant").type);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    apr_pool_t *pool = fuzz_pool();
    sz_str input = {(const char *)data, size};
    sz_tool tool = describe_tool(fuzz_take_line(&input), pool);
    sz_json arguments = sz_json_parse(pool, input, NULL);
    apr_table_t *headers = apr_table_make(pool, 2);
    sz_caller caller = {.headers = headers, .fill = fill};
    sz_answer answer = {.json = sz_buf_make(pool, 0)};
    sz_request request;

    apr_table_set(headers, "Host", "example.org");
    apr_table_set(headers, "Cookie", "session=s");
    if (arguments.type != SZ_JSON_OBJECT) {
        arguments = (sz_json){0};
    }
    if (sz_compose(&request, &tool, arguments, &caller, &answer, pool)
        == SZ_OK) {
        check_request(&request, pool);
    }
    else {
        REQUIRE(sz_json_parse(pool, sz_buf_str(answer.json), NULL).type);
    }
    apr_pool_destroy(pool);
    return 0;
}
