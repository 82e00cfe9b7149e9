#include "status/status_curl.h"

#include "apr_lib.h"
#include "http_core.h"

#include "base/json_put.h"

/* One word for a POSIX shell. A terminal acts on a pasted control character
 * even between quotes, so none is kept. */
static const char *quoted(const char *text, apr_pool_t *pool)
{
    sz_buf *word = sz_buf_make(pool, strlen(text));

    sz_buf_putc(word, '\'');
    for (; *text; text++) {
        if (*text == '\'') {
            sz_buf_puts(word, "'\\''");
        }
        else if (apr_iscntrl(*text)) {
            sz_buf_putc(word, '?');
        }
        else {
            sz_buf_putc(word, *text);
        }
    }
    sz_buf_putc(word, '\'');
    return sz_buf_cstr(word);
}

static void put_stand_in(sz_buf *out, const sz_argument *argument)
{
    static const char *const values[] = {"1", "true", "[]", "{}"};
    const char *sample = argument->sample;

    if (argument->types & SZ_JSON_STRING) {
        sz_put_text(out, NULL, sample ? sample : argument->name);
        return;
    }
    if (sample
        && sz_json_parse(out->pool, sz_str_of(sample), NULL).type
               & argument->types) {
        sz_put_raw(out, NULL, sz_str_of(sample));
        return;
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(values); i++) {
        if (sz_json_trusted(sz_str_of(values[i])).type & argument->types) {
            sz_put_raw(out, NULL, sz_str_of(values[i]));
            return;
        }
    }
    sz_put_raw(out, NULL, sz_str_of("null"));
}

static void put_arguments(sz_buf *out, const sz_tool *tool)
{
    sz_put_object(out, "arguments");
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->required && argument->source == SZ_FROM_AGENT) {
            sz_put_name(out, sz_str_of(argument->name));
            put_stand_in(out, argument);
        }
    }
    sz_end_object(out);
}

static const char *message_of(const sz_page *page, const sz_tool *tool)
{
    bool is_direct = page->endpoint->service.lists_directly;
    sz_buf *out = sz_buf_make(page->pool, 256);

    sz_put_object(out, NULL);
    sz_put_text(out, "jsonrpc", "2.0");
    sz_put_number(out, "id", 1);
    sz_put_text(out, "method", "tools/call");
    sz_put_object(out, "params");
    if (!is_direct) {
        sz_put_text(out, "name", "invoke_tool");
        sz_put_object(out, "arguments");
    }
    sz_put_text(out, "name", tool->name);
    put_arguments(out, tool);
    if (!is_direct) {
        sz_end_object(out);
    }
    sz_end_object(out);
    sz_end_object(out);
    return sz_buf_cstr(out);
}

/* curl asks for the password itself. */
static const char *login_of(const sz_page *page)
{
    const sz_persona *persona = page->persona;
    const char *user = persona ? persona->user : page->r->user;

    if (page->endpoint->resource || (persona && persona->claims)) {
        return " --oauth2-bearer \"$TOKEN\"";
    }
    return user && *user ? apr_pstrcat(page->pool, " --user ",
                                       quoted(user, page->pool), NULL)
                         : "";
}

const char *sz_status_curl(const sz_page *page, const sz_tool *tool)
{
    apr_pool_t *pool = page->pool;
    const char *path = *page->endpoint->path ? page->endpoint->path : "/";

    return apr_psprintf(
        pool,
        "curl %s%s \\\n  --header 'Content-Type: application/json' \\\n"
        "  --data %s",
        quoted(ap_construct_url(pool, ap_escape_uri(pool, path), page->r),
               pool),
        login_of(page), quoted(message_of(page, tool), pool));
}
