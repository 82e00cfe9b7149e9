#include "status/status_page.h"

#include "http_core.h"

#include "visibility/visibility.h"
#include "store/metrics.h"
#include "store/store.h"
#include "status/status_tools.h"

#define CALL_ROWS 25
#define WARNING_ROWS 25

static const char *store_state(request_rec *r)
{
    if (!sz_store_is_available()) {
        return "none, so large results are refused";
    }

    sz_store_health health = sz_store_check(r);
    if (health == SZ_STORE_UNWATCHED) {
        return sz_store_name();
    }
    return health == SZ_STORE_UP
               ? "redis <span class=\"badge ok\">up</span>"
               : "redis <span class=\"badge failed\">unavailable</span>";
}

static void write_header(const sz_page *page)
{
    request_rec *r = page->r;
    const char *host = sz_page_text(page, ap_get_server_name(r));

    ap_rvputs(r,
              "<!DOCTYPE html><html lang=en><meta charset=utf-8>"
              "<meta name=viewport content=\"width=device-width\">"
              "<link rel=icon href=\"data:,\"><title>MCP status of ",
              host, "</title><style>", sz_page_style, "</style>", NULL);
    ap_rprintf(r,
               "<header><h1>MCP status of %s</h1><span class=soft>"
               "Viewing as <b id=viewer>%s</b> from %s &middot; Store: %s "
               "&middot; mod_sezzlee " SZ_VERSION " &middot; "
               "<a href=\"?metrics\">Metrics</a></span></header>",
               host,
               r->user && *r->user ? sz_page_text(page, r->user) : "a visitor",
               sz_page_text(page, r->useragent_ip), store_state(r));
}

static void write_tabs(const sz_page *page, const apr_array_header_t *endpoints)
{
    request_rec *r = page->r;

    ap_rputs("<nav aria-label=Endpoints><span class=soft>Endpoint</span>", r);
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        ap_rprintf(r, "<a href=\"?endpoint=%s\"%s>%s</a>",
                   ap_escape_urlencoded(r->pool, endpoint->path),
                   endpoint == page->endpoint ? " aria-current=page" : "",
                   *endpoint->path ? sz_page_text(page, endpoint->path) : "/");
    }
    ap_rputs("</nav>", r);
}

/* `link` follows the endpoint in the query. `tone` colours any but a zero. */
static void write_tile(const sz_page *page, apr_uint64_t number,
                       const char *label, const char *tone, const char *link)
{
    ap_rprintf(page->r,
               "<a class=\"%s\" href=\"?endpoint=%s%s\"><b>%s</b>%s</a>",
               number ? tone : "",
               ap_escape_urlencoded(page->r->pool, page->endpoint->path), link,
               sz_page_number(page, number), label);
}

static void write_tiles(const sz_page *page, const sz_view *view,
                        const apr_array_header_t *series)
{
    const sz_catalog *catalog = page->endpoint->service.catalog;
    apr_uint64_t calls = 0;
    apr_uint64_t failures = 0;

    for (int i = 0; i < series->nelts; i++) {
        const sz_series *counted = &APR_ARRAY_IDX(series, i, sz_series);

        calls += counted->calls;
        failures += counted->outcome == SZ_OK ? 0 : counted->calls;
    }
    ap_rputs("<div class=tiles>", page->r);
    write_tile(page, catalog->count, "tools", "", "#catalog");
    write_tile(page, view->counts[SZ_ALLOW], "allowed for you", "allow",
               "&amp;decision=allow#catalog");
    write_tile(page, view->counts[SZ_UNKNOWN], "unknown", "unknown",
               "&amp;decision=unknown#catalog");
    write_tile(page, view->counts[SZ_DENY], "denied", "deny",
               "&amp;decision=deny#catalog");
    write_tile(page, calls, "calls", "", "#calls");
    write_tile(page, failures, "failed", "failed", "#calls");
    write_tile(page, catalog->warnings.count, "warnings", "unknown",
               "#warnings");
    ap_rputs("</div>", page->r);
}

static const char *duration(const sz_page *page, apr_uint64_t microseconds)
{
    if (microseconds < 1000) {
        return apr_psprintf(page->r->pool, "%d &micro;s", (int)microseconds);
    }

    bool in_seconds = microseconds >= APR_USEC_PER_SEC;
    return apr_psprintf(page->r->pool, "%.1f %s",
                        (double)microseconds / (in_seconds ? 1e6 : 1e3),
                        in_seconds ? "s" : "ms");
}

/* The bound of the bucket that holds this percentile. */
static const char *percentile(const sz_page *page, const sz_series *series,
                              apr_uint64_t percent)
{
    apr_uint64_t below = 0;
    int i = 0;

    for (; i < SZ_LATENCY_BOUND_COUNT; i++) {
        below += series->buckets[i];
        if (below * 100 >= series->calls * percent) {
            break;
        }
    }

    bool is_over = i == SZ_LATENCY_BOUND_COUNT;
    return apr_pstrcat(
        page->r->pool, is_over ? "&gt; " : "&le; ",
        duration(page, (apr_uint64_t)sz_latency_bounds[i - is_over]), NULL);
}

static const char *name_of(const sz_series *series)
{
    return series->tool ? series->tool->name
                        : sz_meta_tools[series->meta_tool]->name;
}

static int busiest_first(const void *a, const void *b)
{
    const sz_series *one = a;
    const sz_series *other = b;

    if (one->calls != other->calls) {
        return one->calls > other->calls ? -1 : 1;
    }

    int by_name = strcmp(name_of(one), name_of(other));
    return by_name ? by_name : (int)one->outcome - (int)other->outcome;
}

static void write_series(const sz_page *page, const sz_series *series)
{
    ap_rprintf(page->r,
               "<tr><td><code>%s</code><td><span class=\"badge %s\">%s</span>"
               "<td class=number>%s<td class=number>%s<td class=number>%s"
               "<td class=number>%s",
               sz_page_text(page, name_of(series)),
               series->outcome == SZ_OK ? "ok" : "failed",
               sz_outcome_name(series->outcome),
               sz_page_number(page, series->calls),
               duration(page, series->microseconds / series->calls),
               percentile(page, series, 50), percentile(page, series, 99));
}

static void write_calls(const sz_page *page, apr_array_header_t *series)
{
    request_rec *r = page->r;
    sz_slice slice =
        sz_page_slice(page, "calls", (apr_size_t)series->nelts, CALL_ROWS);

    qsort(series->elts, slice.total, sizeof(sz_series), busiest_first);
    ap_rprintf(r,
               "<section id=calls><h2>Calls</h2><small>%s since the restart "
               "at %s</small>",
               slice.total ? "By all callers, in all children," : "None",
               ap_ht_time(r->pool, sz_metrics_start_time(),
                          "%Y-%m-%d %H:%M:%S UTC", 1));
    if (slice.total) {
        ap_rputs("<table><tr><th width=32%>Tool<th width=24%>Outcome"
                 "<th class=number>Calls<th class=number>Mean"
                 "<th class=number>Median<th class=number>99th percentile",
                 r);
        for (apr_size_t i = slice.first; i < slice.end; i++) {
            write_series(page, &APR_ARRAY_IDX(series, i, sz_series));
        }
        ap_rputs("</table>", r);
    }
    sz_page_write_pager(page, &slice);
    ap_rputs("</section>", r);
}

static void write_warnings(const sz_page *page)
{
    const sz_names *warnings = &page->endpoint->service.catalog->warnings;
    sz_slice slice =
        sz_page_slice(page, "warnings", warnings->count, WARNING_ROWS);

    if (!slice.total) {
        return;
    }
    ap_rputs("<section id=warnings><h2>Catalog warnings</h2><ul>", page->r);
    for (apr_size_t i = slice.first; i < slice.end; i++) {
        ap_rvputs(page->r, "<li><code>",
                  sz_page_diagnosis(page, warnings->items[i]), "</code>", NULL);
    }
    ap_rputs("</ul>", page->r);
    sz_page_write_pager(page, &slice);
    ap_rputs("</section>", page->r);
}

static void write_endpoint(const sz_page *page)
{
    apr_array_header_t *series = sz_metrics_read(page->endpoint, page->r->pool);
    sz_view view;

    sz_visibility_view(page->r, page->endpoint, &view);
    write_tiles(page, &view, series);
    sz_status_write_search(page);
    sz_status_write_catalog(page, &view);
    write_calls(page, series);
    write_warnings(page);
}

int sz_status_send_page(request_rec *r, const apr_array_header_t *endpoints,
                        apr_table_t *query, sz_lister_maker *make_lister)
{
    const char *asked = apr_table_get(query, "endpoint");
    const sz_location *location =
        asked ? sz_config_find(r->server, asked) : NULL;
    sz_page page = {r, location ? location->endpoint : NULL, query,
                    make_lister};

    if (asked && !page.endpoint) {
        return HTTP_NOT_FOUND;
    }
    if (!asked && endpoints->nelts) {
        page.endpoint = APR_ARRAY_IDX(endpoints, 0, sz_endpoint *);
    }

    ap_set_content_type(r, "text/html; charset=utf-8");
    apr_table_setn(r->headers_out, "Content-Security-Policy",
                   "default-src 'none'; style-src 'unsafe-inline'; "
                   "img-src data:; form-action 'self'; frame-ancestors 'none'");
    write_header(&page);
    if (page.endpoint) {
        write_tabs(&page, endpoints);
        write_endpoint(&page);
    }
    else {
        ap_rputs("<section>This virtual host has no <code>SetHandler "
                 "sezzlee</code> endpoint.</section>",
                 r);
    }
    ap_rputs("</html>\n", r);
    return OK;
}
