#include "status/status_page.h"

#include "http_core.h"
#include "http_protocol.h"

#include "status/status_findings.h"
#include "status/status_views.h"
#include "store/metrics.h"
#include "store/store.h"

static const char style[] = {
#include "status_style.inc"
    , '\0'};

typedef struct {
    const char *name; /* in the query */
    const char *label;
    void (*put)(const sz_page *page);
    bool is_of_caller; /* else it is the same for all */
} page_view;

static void put_overview(const sz_page *page);

static const page_view views[] = {
    {"", "Tools", put_overview, true},
    {"personas", "Personas", sz_status_put_personas, false},
    {"search", "Search", sz_status_put_search, true},
    {"problems", "Problems", sz_status_put_problems, true},
    {"calls", "Calls", sz_status_put_calls, false},
};

/* `tone` colours any number but zero. */
static void put_tile(const sz_page *page, apr_uint64_t number,
                     const char *label, const char *tone, const char *link)
{
    sz_page_put(page, "<a class=\"%s\" href=\"%s\"><b>%s</b> %s</a>",
                number ? tone : "", link, sz_page_number(page, number), label);
}

static const char *link_to_all(const sz_page *page, const char *decision)
{
    return sz_page_link(page, "decision", decision, "filter", "", "cause", "",
                        NULL);
}

static void put_overview(const sz_page *page)
{
    const apr_array_header_t *all = sz_metrics_read(page->endpoint, page->pool);
    apr_uint64_t calls = 0;
    apr_uint64_t failures = 0;
    sz_view view;

    for (int i = 0; i < all->nelts; i++) {
        const sz_series *series = &APR_ARRAY_IDX(all, i, sz_series);

        calls += series->calls;
        failures += series->outcome == SZ_OK ? 0 : series->calls;
    }
    sz_review_view(page->review, &view);
    sz_page_put(page, "<div class=tiles>");
    put_tile(page, page->catalog->count, "tools", "", link_to_all(page, ""));
    for (int verdict = SZ_ALLOW; verdict >= SZ_DENY; verdict--) {
        const char *name = sz_verdict_name(verdict);

        put_tile(page, view.counts[verdict], name, name,
                 link_to_all(page, name));
    }
    put_tile(page, page->catalog->left_out_count, "left out", "",
             link_to_all(page, "left-out"));
    put_tile(page, sz_status_count_problems(page), "problems", "unknown",
             sz_page_link(page, "view", "problems", NULL));
    put_tile(page, calls, "calls", "",
             sz_page_link(page, "view", "calls", "sort", "calls", NULL));
    put_tile(page, failures, "failed", "deny",
             sz_page_link(page, "view", "calls", "sort", "failed", NULL));
    sz_page_put(page, "</div>");
    sz_status_put_tools(page);
}

static void put_endpoints(const sz_page *page,
                          const apr_array_header_t *endpoints)
{
    sz_page_put(page, "<nav id=endpoints><span>Endpoint</span>");
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const char *path = *endpoint->path ? endpoint->path : "/";

        /* Personas and tools are those of one endpoint. */
        sz_page_put_choice(page, path,
                           sz_page_link(page, "endpoint", path, "persona", "",
                                        "tool", "", "cause", "", NULL),
                           endpoint == page->endpoint);
    }
    sz_page_put(page, "</nav>");
}

static void put_callers(const sz_page *page)
{
    const char *user = page->r->user;
    const char *tool = sz_page_parameter(page, "tool");

    sz_page_put(page, "<nav id=callers><span>View as</span>");
    sz_page_put_choice(
        page,
        user && *user ? apr_psprintf(page->pool, "you (%s)", user) : "you",
        sz_status_link_as(page, "", tool), !page->persona);
    for (int i = 0; i < page->personas->nelts; i++) {
        const sz_persona *persona =
            APR_ARRAY_IDX(page->personas, i, const sz_persona *);

        sz_page_put_choice(page, persona->name,
                           sz_status_link_as(page, persona->name, tool),
                           persona == page->persona);
    }
    sz_page_put(page, "<form>");
    sz_page_put_state(page, "persona", "user", "ip", "cause", NULL);
    sz_page_put(page,
                "<input name=user placeholder=\"User name\" "
                "aria-label=\"User name\" autocapitalize=none value=\"%s\">"
                "<input name=ip placeholder=\"Address, if any\" "
                "aria-label=Address value=\"%s\">"
                "<button>View</button></form></nav>",
                sz_page_parameter(page, "user"), sz_page_parameter(page, "ip"));
}

static void put_tabs(const sz_page *page, const page_view *current)
{
    sz_page_put(page, "<nav id=views>");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(views); i++) {
        sz_page_put_choice(
            page, views[i].label,
            sz_page_link(page, "view", views[i].name, "tool", "", NULL),
            &views[i] == current);
    }
    sz_page_put(page, "</nav>");
}

/* What keeps the caller from every tool. */
static void put_endpoint_notice(const sz_page *page)
{
    sz_finding finding = sz_review_endpoint(page->review);

    if (finding.verdict == SZ_ALLOW) {
        return;
    }
    sz_page_put(page,
                "<section class=\"notice %s\" id=door><h2>The endpoint itself "
                "%s %s</h2><p>",
                sz_verdict_name(finding.verdict),
                finding.verdict == SZ_DENY ? "refuses" : "may refuse",
                sz_status_caller(page));
    sz_status_put_reason(page, finding);
    sz_page_put(page, "</p>");
    sz_status_put_fix(page, finding.fix);
    if (!page->persona) {
        sz_page_put(page, "<p>To see what an agent gets, view the page as a "
                          "persona or a user name.</p>");
    }
    sz_page_put(page, "<details><summary>Its rules</summary>");
    sz_status_put_outline(page, sz_review_endpoint_rules(page->review));
    sz_page_put(page, "</details></section>");
}

/* Returns NULL, or what is wrong with the query. */
static const char *choose_caller(sz_page *page)
{
    const char *name = sz_page_parameter(page, "persona");
    const char *user = sz_page_parameter(page, "user");
    const char *address = sz_page_parameter(page, "ip");

    if (*name) {
        for (int i = 0; i < page->personas->nelts; i++) {
            page->persona = APR_ARRAY_IDX(page->personas, i, sz_persona *);
            if (strcmp(page->persona->name, name) == 0) {
                return NULL;
            }
        }
        page->persona = NULL;
        return apr_psprintf(page->pool, "This endpoint has no persona %s.",
                            name);
    }
    if (*address && !sz_persona_is_address(address)) {
        return apr_psprintf(page->pool, "%s is not an IP address.", address);
    }
    if (*user || *address) {
        sz_persona named = {.name = *user ? user : "with no name",
                            .user = *user ? user : NULL,
                            .address = *address ? address : NULL,
                            .endpoint = page->endpoint};

        page->persona = apr_pmemdup(page->pool, &named, sizeof(named));
    }
    return NULL;
}

static const page_view *view_of(const sz_page *page)
{
    for (apr_size_t i = 0; i < SZ_COUNT_OF(views); i++) {
        if (strcmp(views[i].name, sz_page_parameter(page, "view")) == 0) {
            return &views[i];
        }
    }
    return &views[0];
}

static void put_complaint(const sz_page *page, const char *text)
{
    sz_page_put(
        page, "<section class=\"notice deny\" id=complaint>%s</section>", text);
}

static void put_endpoint(sz_page *page, const apr_array_header_t *endpoints)
{
    const char *name = sz_page_parameter(page, "tool");
    const page_view *view = view_of(page);

    page->catalog = page->endpoint->service.catalog;
    page->personas = sz_personas_of(page->endpoint, page->pool);

    const sz_tool *tool = sz_catalog_find(page->catalog, sz_str_of(name));
    const char *complaint = choose_caller(page);

    put_endpoints(page, endpoints);
    put_callers(page);
    put_tabs(page, *name ? NULL : view);
    if (!complaint && *name && !tool) {
        complaint =
            apr_psprintf(page->pool, "This endpoint has no tool %s.", name);
    }
    if (complaint) {
        put_complaint(page, complaint);
        return;
    }
    page->review = page->persona ? sz_review_as_persona(page->r, page->persona)
                                 : sz_review_as_viewer(page->r, page->endpoint);
    if (page->endpoint->fault) {
        sz_page_put(page,
                    "<section class=\"notice deny\" id=fault><h2>This endpoint "
                    "answers 503</h2><p>%s</p></section>",
                    sz_page_shorten(page, page->endpoint->fault));
    }
    if (tool || view->is_of_caller) {
        put_endpoint_notice(page);
    }
    if (tool) {
        sz_status_put_detail(page, tool);
    }
    else {
        view->put(page);
    }
}

static void put_head(const sz_page *page)
{
    const char *host = ap_get_server_name(page->r);

    sz_page_put(page,
                "<meta charset=utf-8>"
                "<meta name=viewport content=\"width=device-width\">"
                "<link rel=icon href=\"data:,\">"
                "<title>MCP status of %s</title>",
                host);
    ap_rvputs(page->r, "<style>", style, "</style>", NULL);
    sz_page_put(page, "<h1>MCP status of %s</h1>", host);
}

static void put_footer(const sz_page *page)
{
    sz_store_health health = sz_store_check(page->r);

    sz_page_put(page,
                "<footer>mod_sezzlee " SZ_VERSION " &middot; Your address: %s "
                "&middot; Store: %s ",
                page->r->useragent_ip,
                sz_store_is_available() ? sz_store_name()
                                        : "none, so large results are refused");
    if (health != SZ_STORE_UNWATCHED) {
        sz_page_put(page, "<span class=\"badge %s\">%s</span> ",
                    health == SZ_STORE_UP ? "allow" : "deny",
                    health == SZ_STORE_UP ? "up" : "unavailable");
    }
    sz_page_put(page, "&middot; <a href=\"?metrics\">Metrics</a></footer>");
}

int sz_status_send_page(request_rec *r, const apr_array_header_t *endpoints,
                        apr_table_t *query)
{
    const char *asked = apr_table_get(query, "endpoint");
    const sz_location *location =
        asked ? sz_config_find(r->server, asked) : NULL;
    sz_page page = {.r = r,
                    .pool = r->pool,
                    .query = query,
                    .endpoint = location ? location->endpoint : NULL};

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
    sz_page_put(&page, "<!DOCTYPE html><html lang=en>");
    put_head(&page);
    if (page.endpoint) {
        put_endpoint(&page, endpoints);
    }
    else {
        put_complaint(&page,
                      "This virtual host has no SetHandler sezzlee endpoint.");
    }
    put_footer(&page);
    sz_page_put(&page, "</html>\n");
    return OK;
}
