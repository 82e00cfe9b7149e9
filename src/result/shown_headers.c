#include "result/shown_headers.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/percent.h"
#include "base/utf8.h"

#define MAX_UNDECLARED 16
#define MAX_FILE_NAME_BYTES 255

static const char *const always_shown[] = {"Link", "ETag", "Content-Encoding",
                                           "Content-Range", "Retry-After"};

/* A document cannot have these shown: they are credentials or challenges, or
 * are shown elsewhere, or describe bytes that the agent does not get. */
static const char *const never_shown[] = {
    "Set-Cookie*",      "Cookie",           "Authorization",
    "WWW-Authenticate", "Proxy-Auth*",      "Authentication-Info",
    "Location",         "Transfer-Encoding"};

/* A header tells of paging when a word of its name is among the first, and none
 * is among the second. */
static const char *const paging_words[] = {
    "continuation*", "count",    "cursor",      "hasmore",  "itemcount",
    "limit",         "marker",   "more",        "next",     "nextpage*",
    "offset",        "page*",    "pagination*", "paging",   "perpage",
    "prev",          "previous", "recordcount", "records",  "resultcount",
    "results",       "rowcount", "total*",      "truncated"};
static const char *const other_words[] = {
    "attempt*", "cache",    "call",  "concurrency", "query", "quota",
    "rate*",    "request*", "retry", "speed",       "time"};

/* The headers of nearly every response, to spare them the lists above. */
static const char *const everyday[] = {"Content-*", "Date", "Server",
                                       "Connection"};

static bool tells_of_paging(sz_str name)
{
    bool has_paging_word = false;

    if (SZ_ASCII_IS_AMONG(name, everyday)) {
        return false;
    }
    for (sz_str rest = name; rest.len && !has_paging_word;) {
        has_paging_word =
            SZ_ASCII_IS_AMONG(sz_str_cut(&rest, '-'), paging_words);
    }
    for (sz_str rest = name; rest.len && has_paging_word;) {
        has_paging_word =
            !SZ_ASCII_IS_AMONG(sz_str_cut(&rest, '-'), other_words);
    }
    return has_paging_word;
}

static void choose(apr_table_t *shown, const apr_table_t *headers,
                   const char *name, apr_pool_t *pool)
{
    const char *value = apr_table_get(headers, name);

    if (value && *value && !apr_table_get(shown, name)
        && !SZ_ASCII_IS_AMONG(sz_str_of(name), never_shown)) {
        apr_table_addn(shown, name, apr_table_getm(pool, headers, name));
    }
}

static apr_table_t *choose_all(const apr_table_t *headers, sz_names declared,
                               apr_pool_t *pool)
{
    const apr_array_header_t *all = apr_table_elts(headers);
    apr_table_t *shown = apr_table_make(pool, 4);
    int undeclared = 0;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(always_shown); i++) {
        choose(shown, headers, always_shown[i], pool);
    }
    for (apr_size_t i = 0; i < declared.count; i++) {
        choose(shown, headers, declared.items[i], pool);
    }
    for (int i = 0; i < all->nelts && undeclared < MAX_UNDECLARED; i++) {
        const char *name = APR_ARRAY_IDX(all, i, apr_table_entry_t).key;

        if (tells_of_paging(sz_str_of(name))) {
            choose(shown, headers, name, pool);
            undeclared++;
        }
    }
    return shown;
}

/* A parameter's value, a token or a quoted string, and the ';' after it. */
static sz_str take_value(sz_str *rest, apr_pool_t *pool)
{
    *rest = sz_str_trim(*rest);
    if (!sz_ascii_starts(*rest, "\"")) {
        return sz_str_trim(sz_str_cut(rest, ';'));
    }
    sz_buf *value = sz_buf_make(pool, 64);
    apr_size_t at = 1;

    for (; at < rest->len && rest->ptr[at] != '"'; at++) {
        if (rest->ptr[at] == '\\' && at + 1 < rest->len) {
            at++;
        }
        sz_buf_putc(value, rest->ptr[at]);
    }
    *rest = sz_str_after(*rest, at);
    sz_str_cut(rest, ';');
    return sz_buf_str(value);
}

/* RFC 6266: filename*=UTF-8'language'text goes before filename=. */
static sz_str read_file_name(const char *disposition, apr_pool_t *pool)
{
    sz_str rest = sz_str_of(disposition);
    sz_str name = {0};

    sz_str_cut(&rest, ';');
    while (rest.len) {
        sz_str key = sz_str_trim(sz_str_cut(&rest, '='));
        sz_str value = take_value(&rest, pool);

        if (sz_ascii_is(key, "filename")) {
            name = value;
        }
        else if (sz_ascii_is(key, "filename*")
                 && sz_ascii_is(sz_str_cut(&value, '\''), "UTF-8")) {
            sz_str_cut(&value, '\'');
            return sz_str_of(sz_percent_decode(sz_str_dup(pool, value), pool));
        }
    }
    return name;
}

/* An agent may save the file under this name, so it leads nowhere else. */
static void put_file_name(sz_buf *out, const char *disposition)
{
    sz_str name = read_file_name(disposition, out->pool);

    while (sz_str_has(name, '/') || sz_str_has(name, '\\')) {
        sz_str_cut(&name, sz_str_has(name, '/') ? '/' : '\\');
    }
    if (name.len && !sz_str_is(name, "..") && !sz_ascii_has_control(name)) {
        sz_put_str(out, "fileName", sz_utf8_prefix(name, MAX_FILE_NAME_BYTES));
    }
}

void sz_shown_headers_put(sz_buf *out, const apr_table_t *headers,
                          sz_names declared)
{
    const char *disposition = apr_table_get(headers, "Content-Disposition");
    const apr_array_header_t *shown =
        apr_table_elts(choose_all(headers, declared, out->pool));

    if (disposition) {
        put_file_name(out, disposition);
    }
    sz_put_text(out, "location", apr_table_get(headers, "Location"));
    if (!shown->nelts) {
        return;
    }
    sz_put_object(out, "headers");
    for (int i = 0; i < shown->nelts; i++) {
        const apr_table_entry_t *header =
            &APR_ARRAY_IDX(shown, i, apr_table_entry_t);

        sz_put_name(out, sz_str_of(header->key));
        sz_put_text(out, NULL, header->val);
    }
    sz_end_object(out);
}
