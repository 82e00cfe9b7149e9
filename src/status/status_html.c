#include "status/status_html.h"

#include "http_main.h"
#include "http_protocol.h"

#define ROWS 50

/* The parameters that links and forms keep. */
static const char *const state[] = {"endpoint", "persona", "user",   "ip",
                                    "view",     "tool",    "q",      "filter",
                                    "decision", "cause",   "differ", "sort"};

void sz_page_put(const sz_page *page, const char *markup, ...)
{
    const char *hole;
    va_list texts;

    va_start(texts, markup);
    while ((hole = ap_strstr_c(markup, "%s"))) {
        ap_rwrite(markup, (int)(hole - markup), page->r);
        ap_rputs(ap_escape_html(page->pool, va_arg(texts, const char *)),
                 page->r);
        markup = hole + strlen("%s");
    }
    va_end(texts);
    ap_rputs(markup, page->r);
}

const char *sz_page_shorten(const sz_page *page, const char *text)
{
    const char *root = apr_pstrcat(page->pool, ap_server_root, "/", NULL);
    sz_buf *shorter = sz_buf_make(page->pool, strlen(text));
    const char *at = text;

    while (*at) {
        if ((at == text || at[-1] == ' ') && sz_starts_with(at, root)) {
            at += strlen(root);
        }
        else {
            sz_buf_putc(shorter, *at++);
        }
    }
    return sz_buf_cstr(shorter);
}

const char *sz_page_number(const sz_page *page, apr_uint64_t number)
{
    const char *groups = "";

    for (; number >= 1000; number /= 1000) {
        groups =
            apr_psprintf(page->pool, ",%03d%s", (int)(number % 1000), groups);
    }
    return apr_psprintf(page->pool, "%d%s", (int)number, groups);
}

const char *sz_page_parameter(const sz_page *page, const char *name)
{
    const char *value = apr_table_get(page->query, name);

    return value ? value : "";
}

static apr_table_t *state_of(const sz_page *page)
{
    apr_table_t *kept = apr_table_make(page->pool, SZ_COUNT_OF(state));

    for (apr_size_t i = 0; i < SZ_COUNT_OF(state); i++) {
        apr_table_setn(kept, state[i], sz_page_parameter(page, state[i]));
    }
    return kept;
}

static int add_to_link(void *link, const char *name, const char *value)
{
    sz_buf *out = link;

    if (*value) {
        sz_buf_puts(out,
                    apr_pstrcat(out->pool, out->len ? "&" : "", name, "=",
                                ap_escape_urlencoded(out->pool, value), NULL));
    }
    return TRUE;
}

const char *sz_page_link(const sz_page *page, ...)
{
    apr_table_t *kept = state_of(page);
    sz_buf *link = sz_buf_make(page->pool, 64);
    const char *name;
    va_list changes;

    va_start(changes, page);
    while ((name = va_arg(changes, const char *))) {
        apr_table_setn(kept, name, va_arg(changes, const char *));
    }
    va_end(changes);
    apr_table_do(add_to_link, link, kept, NULL);
    return apr_pstrcat(page->pool, "?", sz_buf_cstr(link), NULL);
}

static int put_hidden_field(void *page, const char *name, const char *value)
{
    if (*value) {
        sz_page_put(page, "<input type=hidden name=\"%s\" value=\"%s\">", name,
                    value);
    }
    return TRUE;
}

void sz_page_put_state(const sz_page *page, ...)
{
    apr_table_t *kept = state_of(page);
    const char *name;
    va_list names;

    va_start(names, page);
    while ((name = va_arg(names, const char *))) {
        apr_table_unset(kept, name);
    }
    va_end(names);
    apr_table_do(put_hidden_field, (void *)page, kept, NULL);
}

void sz_page_put_choice(const sz_page *page, const char *label,
                        const char *link, bool is_current)
{
    sz_page_put(page, "<a href=\"%s\" aria-current=%s>%s</a>", link,
                is_current ? "true" : "false", label);
}

void sz_page_put_tool(const sz_page *page, const char *name)
{
    sz_page_put(page, "<a class=tool href=\"%s\">%s</a>",
                sz_page_link(page, "tool", name, NULL), name);
}

void sz_page_put_route(const sz_page *page, const char *method,
                       const char *path)
{
    sz_page_put(page, "<code><b>%s</b> ", method);
    /* A line may break before each slash. */
    while (*path) {
        apr_size_t len = 1 + strcspn(path + 1, "/");

        sz_page_put(page, "%s<wbr>", apr_pstrmemdup(page->pool, path, len));
        path += len;
    }
    sz_page_put(page, "</code>");
}

sz_slice sz_page_slice(const sz_page *page, const char *id, int total)
{
    apr_int64_t asked = apr_atoi64(sz_page_parameter(page, id));
    int first = asked > 0 && asked < total ? (int)asked : 0;

    return (sz_slice){id, total, first,
                      total - first < ROWS ? total : first + ROWS};
}

static void put_step(const sz_page *page, const sz_slice *slice, int first,
                     const char *label)
{
    sz_page_put(
        page, "<a href=\"%s#%s\">%s</a>",
        sz_page_link(page, slice->id, apr_itoa(page->pool, first), NULL),
        slice->id, label);
}

void sz_page_put_pager(const sz_page *page, const sz_slice *slice)
{
    if (slice->end - slice->first == slice->total) {
        return;
    }
    sz_page_put(page, "<nav class=pager><span>%s to %s of %s</span>",
                sz_page_number(page, slice->first + 1),
                sz_page_number(page, slice->end),
                sz_page_number(page, slice->total));
    if (slice->first) {
        put_step(page, slice, slice->first > ROWS ? slice->first - ROWS : 0,
                 "Previous");
    }
    if (slice->end < slice->total) {
        put_step(page, slice, slice->end, "Next");
    }
    sz_page_put(page, "</nav>");
}
