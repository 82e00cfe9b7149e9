#include "status/status_tools.h"

#include "visibility/visibility.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "mcp/search_tools.h"

#define CATALOG_ROWS 100
#define SUMMARY_BYTES 160

/* The answer's text, from the very function behind search_tools. */
static sz_str search(const sz_page *page, const char *query)
{
    apr_pool_t *pool = page->r->pool;
    sz_lister lister = page->make_lister(page->r, page->endpoint);

    return sz_search_tools_ask(&page->endpoint->service, &lister, query, pool);
}

static const char *member_text(const sz_page *page, sz_json object,
                               const char *name)
{
    apr_pool_t *pool = page->r->pool;
    sz_str text = sz_json_string(pool, sz_json_member(object, name));

    return sz_page_text(page, sz_str_dup(pool, text));
}

static void write_card(const sz_page *page, sz_json card, int rank)
{
    ap_rprintf(page->r,
               "<tr><td class=\"number soft\">%d<td><code>%s</code>%s%s"
               "<td>%s<td><code class=soft>%s</code>",
               rank, member_text(page, card, "name"),
               sz_json_member(card, "authUncertain").type
                   ? " <span class=\"badge unknown\">authUncertain</span>"
                   : "",
               sz_json_member(card, "deprecated").type
                   ? " <span class=badge>deprecated</span>"
                   : "",
               member_text(page, card, "description"),
               member_text(page, card, "parameters"));
}

static void write_answer(const sz_page *page, sz_str text)
{
    request_rec *r = page->r;
    sz_json answer = sz_json_trusted(text);
    sz_json_iter cards = sz_json_children(sz_json_member(answer, "results"));
    sz_json card;
    int rank = 0;

    while (sz_json_next(&cards, NULL, &card)) {
        if (!rank) {
            ap_rputs("<table><tr><th class=number width=40>#<th width=28%>Tool"
                     "<th>Description<th width=28%>Parameters",
                     r);
        }
        write_card(page, card, ++rank);
    }
    if (rank) {
        ap_rputs("</table>", r);
    }
    else {
        ap_rprintf(r, "<p>%s</p>",
                   sz_json_member(answer, "error").type
                       ? member_text(page, answer, "message")
                       : "No tool that you may see matches.");
    }
    ap_rvputs(r, "<details><summary>The exact answer</summary><pre>",
              sz_page_text(page, sz_str_dup(r->pool, text)), "</pre></details>",
              NULL);
}

void sz_status_write_search(const sz_page *page)
{
    const char *query = sz_page_parameter(page, "q");

    ap_rputs("<section id=search><div class=head><div><h2>Search</h2>"
             "<small>What <code>search_tools</code> gives an agent that has "
             "your credentials</small></div>",
             page->r);
    sz_page_open_form(page, "search");
    ap_rvputs(page->r,
              "<input type=search name=q aria-label=Query "
              "placeholder=\"What an agent would ask for\" value=\"",
              sz_page_text(page, query),
              "\"><button>Search</button></form></div>", NULL);
    if (apr_table_get(page->query, "q")) {
        write_answer(page, search(page, query));
    }
    ap_rputs("</section>", page->r);
}

static void write_filter(const sz_page *page)
{
    const char *chosen = sz_page_parameter(page, "decision");

    sz_page_open_form(page, "catalog");
    ap_rvputs(page->r,
              "<input type=search name=filter aria-label=Filter "
              "placeholder=\"Part of a name or route\" value=\"",
              sz_page_text(page, sz_page_parameter(page, "filter")),
              "\"><select name=decision aria-label=Decision>"
              "<option value=\"\">any decision",
              NULL);
    for (int verdict = SZ_VERDICT_COUNT - 1; verdict >= 0; verdict--) {
        const char *name = sz_verdict_name(verdict);

        ap_rprintf(page->r, "<option%s>%s",
                   strcmp(name, chosen) ? "" : " selected", name);
    }
    ap_rputs("</select><button>Filter</button></form>", page->r);
}

static apr_array_header_t *filter_tools(const sz_page *page,
                                        const sz_view *view)
{
    const sz_catalog *catalog = page->endpoint->service.catalog;
    const char *decision = sz_page_parameter(page, "decision");
    char *part = apr_pstrdup(page->r->pool, sz_page_parameter(page, "filter"));
    apr_array_header_t *kept =
        apr_array_make(page->r->pool, CATALOG_ROWS, sizeof(const sz_tool *));

    /* Neither a name nor a route has spaces, but pasted text often does. */
    apr_collapse_spaces(part, part);
    for (apr_size_t id = 0; id < catalog->count; id++) {
        const sz_tool *tool = &catalog->tools[id];
        sz_verdict verdict = sz_view_verdict(view, tool->id);

        if ((!*decision || !strcmp(decision, sz_verdict_name(verdict)))
            && (ap_strcasestr(tool->name, part)
                || ap_strcasestr(tool->path, part))) {
            APR_ARRAY_PUSH(kept, const sz_tool *) = tool;
        }
    }
    return kept;
}

static const char *summary_of(const sz_page *page, const sz_tool *tool)
{
    sz_str whole =
        sz_str_of(*tool->summary ? tool->summary : tool->description);
    sz_str shown = sz_utf8_prefix(whole, SUMMARY_BYTES);

    return apr_pstrcat(page->r->pool,
                       sz_page_text(page, sz_str_dup(page->r->pool, shown)),
                       shown.len < whole.len ? "&hellip;" : "", NULL);
}

/* A rule is "file:line: text", and reads better with its text first. */
static void write_rule(const sz_page *page, const char *rule)
{
    const char *text = ap_strstr_c(rule, ": ");
    const char *place =
        text ? apr_pstrmemdup(page->r->pool, rule, text - rule) : "";

    ap_rprintf(page->r, "<div><code>%s</code> <span class=soft>%s</span></div>",
               sz_page_text(page, text ? text + 2 : rule),
               sz_page_diagnosis(page, place));
}

static void write_tool(const sz_page *page, const sz_tool *tool)
{
    request_rec *r = page->r;
    sz_explanation why = sz_visibility_explain(r, page->endpoint, tool);
    const char *verdict = sz_verdict_name(why.verdict);

    ap_rprintf(r,
               "<tr><td><code title=\"%s\">%s</code><small>%s</small>"
               "<td><code><b>%s</b> %s</code><td>",
               sz_page_text(page, tool->origin), sz_page_text(page, tool->name),
               summary_of(page, tool), sz_page_text(page, tool->method),
               sz_page_text(page, tool->path));
    for (apr_size_t i = 0; i < why.rules.count; i++) {
        write_rule(page, why.rules.items[i]);
    }
    ap_rprintf(r,
               "%s<td><span class=\"badge %s\">%s</span> "
               "<span class=\"soft reason\">%s</span>",
               why.rules.count ? "" : "<span class=soft>none</span>", verdict,
               verdict, sz_page_diagnosis(page, why.reason));
}

void sz_status_write_catalog(const sz_page *page, const sz_view *view)
{
    request_rec *r = page->r;
    const apr_array_header_t *tools = filter_tools(page, view);
    sz_slice slice =
        sz_page_slice(page, "catalog", (apr_size_t)tools->nelts, CATALOG_ROWS);

    ap_rprintf(r,
               "<section id=catalog><div class=head><div><h2>Catalog</h2>"
               "<small>Agents see <b>allow</b>%s, and never <b>deny</b>. "
               "Each call is still checked by httpd.</small></div>",
               page->endpoint->service.hides_unknown ? ""
                                                     : " and <b>unknown</b>");
    write_filter(page);
    ap_rputs("</div>", r);
    ap_rputs(tools->nelts ? "<table><tr><th width=21%>Tool<th width=20%>Route"
                            "<th width=30%>Rules<th>Decision for you"
                          : "<p>No tool matches.</p>",
             r);
    for (apr_size_t i = slice.first; i < slice.end; i++) {
        write_tool(page, APR_ARRAY_IDX(tools, i, const sz_tool *));
    }
    ap_rputs(tools->nelts ? "</table>" : "", r);
    sz_page_write_pager(page, &slice);
    ap_rputs("</section>", r);
}
