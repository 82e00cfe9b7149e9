/* The search box, answered by the very function behind search_tools. */
#include "mcp/search_tools.h"
#include "status/status_findings.h"
#include "status/status_views.h"

static const char *text_of(const sz_page *page, sz_json string)
{
    return sz_str_dup(page->pool, sz_json_string(page->pool, string));
}

static void put_card(const sz_page *page, sz_json card)
{
    static const char *const marks[] = {"authUncertain", "deprecated"};

    sz_page_put(page, "<tr><td class=name>");
    sz_page_put_tool(page, text_of(page, sz_json_member(card, "name")));
    for (apr_size_t i = 0; i < SZ_COUNT_OF(marks); i++) {
        if (sz_json_member(card, marks[i]).type) {
            sz_page_put(page, " <span class=\"badge unknown\">%s</span>",
                        marks[i]);
        }
    }
    sz_page_put(page, "<td class=description>%s<td><code class=soft>%s</code>",
                text_of(page, sz_json_member(card, "description")),
                text_of(page, sz_json_member(card, "parameters")));
}

static void put_results(const sz_page *page, sz_json answer)
{
    sz_json_iter cards = sz_json_children(sz_json_member(answer, "results"));
    sz_json_iter more = sz_json_children(sz_json_member(answer, "more"));
    sz_json item;

    if (!sz_json_next(&cards, NULL, &item)) {
        sz_page_put(page, "<p>%s</p>",
                    sz_json_member(answer, "error").type
                        ? text_of(page, sz_json_member(answer, "message"))
                        : "No tool that this caller may see matches.");
        return;
    }
    sz_page_put(page, "<table class=tools><tr><th class=name>Tool"
                      "<th>Description<th>Parameters");
    do {
        put_card(page, item);
    } while (sz_json_next(&cards, NULL, &item));
    sz_page_put(page, "</table>");
    if (sz_json_member(answer, "more").type) {
        sz_page_put(page, "<p class=names><span>By name only:</span>");
        while (sz_json_next(&more, NULL, &item)) {
            sz_page_put_tool(page, text_of(page, item));
        }
        sz_page_put(page, "</p>");
    }
}

static void put_answer(const sz_page *page, const char *query)
{
    sz_lister lister = sz_review_lister(page->review);
    sz_str answer = sz_search_tools_ask(&page->endpoint->service, &lister,
                                        query, page->pool);

    put_results(page, sz_json_trusted(answer));
    sz_page_put(page,
                "<details><summary>The exact answer, %s bytes</summary>"
                "<pre>%s</pre></details>",
                sz_page_number(page, answer.len),
                sz_str_dup(page->pool, answer));
}

void sz_status_put_search(const sz_page *page)
{
    const char *query = sz_page_parameter(page, "q");

    if (page->endpoint->service.lists_directly) {
        sz_page_put(page, "<section id=search>Agents do not search here: the "
                          "endpoint has <code>SezzleeListMode direct</code>."
                          "</section>");
        return;
    }
    sz_page_put(page,
                "<section id=search><header><div><h2>Search</h2><small>What "
                "<code>search_tools</code> answers %s</small></div><form>",
                sz_status_caller(page));
    sz_page_put_state(page, "q", NULL);
    sz_page_put(page,
                "<input type=search name=q aria-label=Query "
                "placeholder=\"What an agent would ask for\" value=\"%s\">"
                "<button>Search</button></form></header>",
                query);
    if (apr_table_get(page->query, "q")) {
        put_answer(page, query);
    }
    sz_page_put(page, "</section>");
}
