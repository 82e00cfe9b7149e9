#include "status/status_html.h"

#include "http_main.h"

const char sz_page_style[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2230;"
    "--soft:#5b6577;--line:#e1e5eb;--link:#1f57c3;--good:#146c3a;"
    "--doubt:#875200;--bad:#b3261e}"
    "@media(prefers-color-scheme:dark){:root{--page:#12151b;--card:#1b2029;"
    "--ink:#e5e9f0;--soft:#9aa5b8;--line:#2e3644;--link:#8ab4ff;"
    "--good:#6fd49a;--doubt:#f0bd5e;--bad:#ff9289}}"
    "*{box-sizing:border-box}"
    "body{margin:0 auto;padding:20px 24px;max-width:1240px;"
    "background:var(--page);color:var(--ink);"
    "font:14px/1.45 system-ui,sans-serif}"
    "a{color:var(--link)}"
    "h1{margin:0;font-size:22px}h2{margin:0;font-size:16px}p{margin:4px 0}"
    "code,pre{font:12.5px/1.5 ui-monospace,monospace;overflow-wrap:anywhere}"
    "pre{white-space:pre-wrap;margin:8px 0 0}"
    "small,.soft{color:var(--soft)}small{display:block}"
    "small,td .soft{font-size:12.5px}"
    "header,.head,nav,form{display:flex;flex-wrap:wrap;align-items:center;"
    "gap:8px 12px}"
    "header,.head{justify-content:space-between}"
    "nav{margin-top:12px}"
    "nav a{padding:4px 12px;border:1px solid var(--line);border-radius:6px;"
    "background:var(--card);text-decoration:none}"
    "nav a[aria-current]{border-color:var(--link);font-weight:600}"
    "section,.tiles>*{background:var(--card);border:1px solid var(--line);"
    "border-radius:8px;padding:12px 16px}"
    "section{margin-top:12px;overflow-x:auto}"
    ".tiles{display:grid;gap:12px;margin-top:12px;"
    "grid-template-columns:repeat(auto-fit,minmax(110px,1fr))}"
    ".tiles a{color:var(--soft);text-decoration:none}"
    ".tiles a:hover{border-color:var(--link)}"
    ".tiles b{display:block;font-size:24px;color:var(--tone,var(--ink))}"
    "input,select,button{font:inherit;color:inherit;padding:5px 10px;"
    "background:var(--card);border:1px solid var(--soft);border-radius:6px}"
    "input{width:18em;max-width:100%}"
    "button{background:var(--link);border-color:var(--link);"
    "color:var(--card);cursor:pointer}"
    "table{width:100%;min-width:640px;margin-top:8px;border-collapse:collapse;"
    "table-layout:fixed}"
    "th,td{padding:6px 16px 6px 0;text-align:left;vertical-align:top;"
    "overflow-wrap:anywhere}"
    "th{color:var(--soft);font-size:12px}td{border-top:1px solid var(--line)}"
    ".number{text-align:right;font-variant-numeric:tabular-nums}"
    ".allow,.ok{--tone:var(--good)}.unknown{--tone:var(--doubt)}"
    ".deny,.failed{--tone:var(--bad)}"
    ".badge{padding:1px 8px;border-radius:10px;font-size:12px;font-weight:600;"
    "white-space:nowrap;color:var(--tone,var(--soft));"
    "background:color-mix(in srgb,currentColor 13%,transparent)}"
    "summary{margin-top:8px;color:var(--link);cursor:pointer}"
    "ul{margin:8px 0 0;padding-left:20px}";

const char *sz_page_text(const sz_page *page, const char *text)
{
    return ap_escape_html(page->r->pool, text);
}

const char *sz_page_diagnosis(const sz_page *page, const char *text)
{
    const char *root = apr_pstrcat(page->r->pool, ap_server_root, "/", NULL);
    sz_buf *short_text = sz_buf_make(page->r->pool, strlen(text));

    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ' ') && !strncmp(at, root, strlen(root))) {
            at += strlen(root) - 1;
        }
        else {
            sz_buf_putc(short_text, *at);
        }
    }
    return sz_page_text(page, sz_buf_cstr(short_text));
}

const char *sz_page_number(const sz_page *page, apr_uint64_t number)
{
    const char *groups = "";

    for (; number >= 1000; number /= 1000) {
        groups = apr_psprintf(page->r->pool, ",%03d%s", (int)(number % 1000),
                              groups);
    }
    return apr_psprintf(page->r->pool, "%d%s", (int)number, groups);
}

const char *sz_page_parameter(const sz_page *page, const char *name)
{
    const char *value = apr_table_get(page->query, name);

    return value ? value : "";
}

void sz_page_open_form(const sz_page *page, const char *section)
{
    ap_rprintf(page->r,
               "<form action=\"#%s\"><input type=hidden name=endpoint "
               "value=\"%s\">",
               section, sz_page_text(page, page->endpoint->path));
}

sz_slice sz_page_slice(const sz_page *page, const char *id, apr_size_t total,
                       apr_size_t rows)
{
    apr_int64_t asked = apr_atoi64(sz_page_parameter(page, id));
    apr_size_t first =
        asked > 0 && asked < (apr_int64_t)total ? (apr_size_t)asked : 0;

    return (sz_slice){id, rows, total, first,
                      total - first < rows ? total : first + rows};
}

static void write_step(const sz_page *page, const sz_slice *slice,
                       apr_size_t first, const char *label)
{
    request_rec *r = page->r;
    const apr_array_header_t *query = apr_table_elts(page->query);

    ap_rputs("<a href=\"?", r);
    for (int i = 0; i < query->nelts; i++) {
        const apr_table_entry_t *kept =
            &APR_ARRAY_IDX(query, i, apr_table_entry_t);

        if (strcmp(kept->key, slice->id) != 0) {
            ap_rprintf(r, "%s=%s&amp;",
                       ap_escape_urlencoded(r->pool, kept->key),
                       ap_escape_urlencoded(r->pool, kept->val));
        }
    }
    ap_rprintf(r, "%s=%" APR_SIZE_T_FMT "#%s\">%s</a>", slice->id, first,
               slice->id, label);
}

void sz_page_write_pager(const sz_page *page, const sz_slice *slice)
{
    if (slice->end - slice->first == slice->total) {
        return;
    }
    ap_rprintf(page->r, "<nav><span class=soft>%s to %s of %s</span>",
               sz_page_number(page, slice->first + 1),
               sz_page_number(page, slice->end),
               sz_page_number(page, slice->total));
    if (slice->first) {
        write_step(page, slice,
                   slice->first > slice->rows ? slice->first - slice->rows : 0,
                   "Previous");
    }
    if (slice->end < slice->total) {
        write_step(page, slice, slice->end, "Next");
    }
    ap_rputs("</nav>", page->r);
}
