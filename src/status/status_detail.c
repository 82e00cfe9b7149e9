/* One tool, opened. */
#include "status/status_curl.h"
#include "status/status_findings.h"
#include "status/status_views.h"

/* A value of up to so many bytes stays on one line. */
#define ONE_LINE_BYTES 72

/* jansson would print the numbers otherwise than the agent gets them. */
static void indent_json(sz_buf *out, sz_json value, int indent)
{
    sz_json_iter children = sz_json_children(value);
    const char *comma = "";
    sz_json key;
    sz_json child;

    if (!(value.type & SZ_JSON_CONTAINER) || value.text.len <= ONE_LINE_BYTES) {
        sz_buf_add(out, value.text);
        return;
    }
    sz_buf_putc(out, value.text.ptr[0]);
    while (sz_json_next(&children, &key, &child)) {
        sz_buf_puts(out,
                    apr_psprintf(out->pool, "%s\n%*s", comma, indent + 2, ""));
        if (key.type) {
            sz_buf_add(out, key.text);
            sz_buf_puts(out, ": ");
        }
        indent_json(out, child, indent + 2);
        comma = ",";
    }
    sz_buf_puts(out, apr_psprintf(out->pool, "\n%*s%c", indent, "",
                                  value.text.ptr[value.text.len - 1]));
}

static void put_definition(const sz_page *page, sz_hit hit)
{
    sz_buf *compact = sz_buf_make(page->pool, 0);
    sz_buf *indented = sz_buf_make(page->pool, 0);

    if (page->endpoint->service.lists_directly) {
        sz_listing_put_entry(compact, hit, page->pool);
    }
    else {
        sz_listing_put_definition(compact, hit, false,
                                  page->endpoint->service.budget, page->pool);
    }
    indent_json(indented, sz_json_trusted(sz_buf_str(compact)), 0);
    sz_page_put(page,
                "<section id=definition><h2>Definition</h2><small>As an agent "
                "that may see the tool gets it: %s bytes</small><pre>%s</pre>"
                "</section>",
                sz_page_number(page, compact->len), sz_buf_cstr(indented));
}

static void put_personas(const sz_page *page, const sz_tool *tool)
{
    sz_page_put(page, "<p class=names id=by-persona><span>Personas:</span>");
    for (int i = 0; i < page->personas->nelts; i++) {
        const sz_persona *persona =
            APR_ARRAY_IDX(page->personas, i, const sz_persona *);
        sz_review *review = sz_review_as_persona(page->r, persona);

        sz_page_put(page, "<a href=\"%s\">%s ",
                    sz_status_link_as(page, persona->name, tool->name),
                    persona->name);
        sz_status_put_verdict(page, sz_review_tool(review, tool).verdict);
        sz_page_put(page, "</a>");
    }
    sz_page_put(page, "</p>");
}

static void put_summary(const sz_page *page, const sz_tool *tool,
                        sz_finding finding)
{
    sz_page_put(page, "<section id=tool><h2><code>%s</code></h2><p>%s</p>",
                tool->name, tool->summary);
    sz_page_put_route(page, tool->method, tool->path);
    sz_page_put(page, "<small>From %s</small><p id=decision>",
                sz_page_shorten(page, tool->origin));
    sz_status_put_verdict(page, finding.verdict);
    sz_page_put(page, " <b>for %s:</b> ", sz_status_caller(page));
    sz_status_put_reason(page, finding);
    sz_page_put(page, "</p>");
    sz_status_put_fix(page, finding.fix);
    if (page->personas->nelts) {
        put_personas(page, tool);
    }
    sz_page_put(page, "</section>");
}

void sz_status_put_detail(const sz_page *page, const sz_tool *tool)
{
    sz_finding finding = sz_review_probed_tool(page->review, tool);

    put_summary(page, tool, finding);
    sz_page_put(page,
                "<div class=columns><section id=rules><h2>Rules</h2><small>As "
                "httpd merges them, each with its answer for %s</small>",
                sz_status_caller(page));
    sz_status_put_outline(page, sz_review_rules(page->review, tool));
    sz_page_put(page, "</section><section id=ways><h2>Way through the "
                      "configuration</h2><small>The sections that a call "
                      "meets, in order</small>");
    sz_status_put_outline(page, sz_review_ways(page->review, tool));
    sz_page_put(page,
                "</section></div><section id=curl><h2>Call it</h2><small>This "
                "page makes no call. Put in your own values%s.</small>"
                "<pre>%s</pre></section>",
                tool->read_only ? "" : ", and mind that the tool changes data",
                sz_status_curl(page, tool));
    put_definition(page, (sz_hit){tool, finding.verdict == SZ_UNKNOWN});
}
