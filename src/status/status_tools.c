/* The two lists of tools: for one caller, and against all personas. */
#include "apr_cstr.h"

#include "base/utf8.h"
#include "status/status_findings.h"
#include "status/status_views.h"

#define SUMMARY_BYTES 160
#define LEFT_OUT "left-out"

/* Whether each word of the filter is in one of `texts`, which ends in NULL. */
static bool passes_filter(char *const *words, const char *const *texts)
{
    for (; *words; words++) {
        const char *const *text = texts;

        while (*text && !ap_strcasestr(*text, *words)) {
            text++;
        }
        if (!*text) {
            return false;
        }
    }
    return true;
}

static char *const *words_of_filter(const sz_page *page)
{
    apr_array_header_t *words = apr_cstr_split(
        sz_page_parameter(page, "filter"), " \t", TRUE, page->pool);

    APR_ARRAY_PUSH(words, char *) = NULL;
    return (char *const *)words->elts;
}

static const char *summary_of(const sz_tool *tool)
{
    return *tool->summary ? tool->summary : tool->description;
}

/* Of const sz_tool *: those that pass the filter and `is_wanted`. */
static apr_array_header_t *filter_tools(const sz_page *page, const void *baton,
                                        bool (*is_wanted)(const void *baton,
                                                          const sz_tool *tool))
{
    char *const *words = words_of_filter(page);
    apr_array_header_t *kept = apr_array_make(page->pool, 64, sizeof(void *));

    for (apr_size_t id = 0; id < page->catalog->count; id++) {
        const sz_tool *tool = &page->catalog->tools[id];
        const char *texts[] = {tool->name,         tool->method,     tool->path,
                               tool->operation_id, summary_of(tool), NULL};

        if (passes_filter(words, texts) && is_wanted(baton, tool)) {
            APR_ARRAY_PUSH(kept, const sz_tool *) = tool;
        }
    }
    return kept;
}

static void put_filter_field(const sz_page *page)
{
    sz_page_put(page,
                "<input type=search name=filter aria-label=Filter "
                "placeholder=\"Name, route, operation id or summary\" "
                "value=\"%s\">",
                sz_page_parameter(page, "filter"));
}

static void put_tool_cell(const sz_page *page, const sz_tool *tool)
{
    sz_str whole = sz_str_of(summary_of(tool));
    sz_str shown = sz_utf8_prefix(whole, SUMMARY_BYTES);

    sz_page_put(page, "<td class=name>");
    sz_page_put_tool(page, tool->name);
    sz_page_put(page, "<small>%s%s</small>", sz_str_dup(page->pool, shown),
                shown.len < whole.len ? "\u2026" : "");
}

static bool has_decision(const void *baton, const sz_tool *tool)
{
    const sz_page *page = baton;
    const char *decision = sz_page_parameter(page, "decision");
    const char *cause = sz_page_parameter(page, "cause");
    sz_finding finding = sz_review_tool(page->review, tool);

    return (!*decision || !strcmp(decision, sz_verdict_name(finding.verdict)))
           && (!*cause || !strcmp(cause, finding.reason));
}

static void put_decision_form(const sz_page *page)
{
    static const char *const decisions[] = {"allow", "unknown", "deny",
                                            LEFT_OUT};
    const char *chosen = sz_page_parameter(page, "decision");

    sz_page_put(page, "<form>");
    sz_page_put_state(page, "filter", "decision", "cause", NULL);
    put_filter_field(page);
    sz_page_put(page, "<select name=decision aria-label=Decision>"
                      "<option value=\"\">all");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(decisions); i++) {
        sz_page_put(page, "<option%s>%s",
                    strcmp(decisions[i], chosen) ? "" : " selected",
                    decisions[i]);
    }
    sz_page_put(page, "</select><button>Filter</button></form>");
}

static void put_decisions(const sz_page *page, const apr_array_header_t *tools)
{
    sz_slice slice = sz_page_slice(page, "catalog", tools->nelts);

    sz_page_put(page, "<table class=tools><tr><th class=name>Tool"
                      "<th class=route>Route<th class=verdict>Decision<th>Why");
    for (int i = slice.first; i < slice.end; i++) {
        const sz_tool *tool = APR_ARRAY_IDX(tools, i, const sz_tool *);
        sz_finding finding = sz_review_probed_tool(page->review, tool);

        sz_page_put(page, "<tr>");
        put_tool_cell(page, tool);
        sz_page_put(page, "<td class=route>");
        sz_page_put_route(page, tool->method, tool->path);
        sz_page_put(page, "<td class=verdict>");
        sz_status_put_verdict(page, finding.verdict);
        sz_page_put(page, "<td>");
        sz_status_put_reason(page, finding);
    }
    sz_page_put(page, "</table>");
    sz_page_put_pager(page, &slice);
}

/* Of const sz_left_out *. */
static apr_array_header_t *filter_left_out(const sz_page *page)
{
    const char *decision = sz_page_parameter(page, "decision");
    char *const *words = words_of_filter(page);
    apr_array_header_t *kept = apr_array_make(page->pool, 8, sizeof(void *));

    if (*decision && strcmp(decision, LEFT_OUT) != 0) {
        return kept;
    }
    for (apr_size_t i = 0; i < page->catalog->left_out_count; i++) {
        const sz_left_out *left = &page->catalog->left_out[i];
        const char *texts[] = {left->name, left->method, left->path, NULL};

        if (passes_filter(words, texts)) {
            APR_ARRAY_PUSH(kept, const sz_left_out *) = left;
        }
    }
    return kept;
}

static void put_left_out(const sz_page *page, const apr_array_header_t *all)
{
    sz_slice slice = sz_page_slice(page, LEFT_OUT, all->nelts);

    sz_page_put(page, "<section id=" LEFT_OUT "><h2>Left out</h2>"
                      "<small>Operations that are no tool for anybody</small>"
                      "<table class=tools><tr><th class=name>Operation"
                      "<th class=route>Route<th class=verdict>State<th>Why");
    for (int i = slice.first; i < slice.end; i++) {
        const sz_left_out *left = APR_ARRAY_IDX(all, i, const sz_left_out *);

        sz_page_put(page, "<tr><td class=name><code>%s</code><small>%s</small>",
                    left->name, sz_page_shorten(page, left->origin));
        sz_page_put(page, "<td class=route>");
        sz_page_put_route(page, left->method, left->path);
        sz_page_put(page,
                    "<td class=verdict><span class=\"badge %s\">%s</span>"
                    "<td><span class=reason>%s</span>",
                    left->is_faulty ? "deny" : "",
                    left->is_faulty ? "faulty" : "excluded",
                    sz_page_shorten(page, left->cause));
    }
    sz_page_put(page, "</table>");
    sz_page_put_pager(page, &slice);
    sz_page_put(page, "</section>");
}

void sz_status_put_tools(const sz_page *page)
{
    const apr_array_header_t *tools = filter_tools(page, page, has_decision);
    const apr_array_header_t *left_out = filter_left_out(page);
    const char *cause = sz_page_parameter(page, "cause");

    sz_page_put(page,
                "<section id=catalog><header><div><h2>Tools for %s</h2>"
                "<small>An agent sees allow%s. httpd still checks each "
                "call.%s</small></div>",
                sz_status_caller(page),
                page->endpoint->service.hides_unknown ? " only"
                                                      : " and unknown",
                page->endpoint->probes && !page->persona
                    ? " The totals are before probes; the rows are after."
                    : "");
    put_decision_form(page);
    sz_page_put(page, "</header>");
    if (*cause) {
        sz_page_put(page, "<p>With one cause. <a href=\"%s\">Show any</a></p>",
                    sz_page_link(page, "cause", "", NULL));
    }
    if (tools->nelts) {
        put_decisions(page, tools);
    }
    else if (!left_out->nelts) {
        sz_page_put(page, "<p>No tool matches.</p>");
    }
    sz_page_put(page, "</section>");
    if (left_out->nelts) {
        put_left_out(page, left_out);
    }
}

typedef struct {
    const sz_persona *const *personas;
    sz_view *views; /* of each */
    int count;
    bool omits_agreed; /* the tools on which all personas agree */
} matrix;

static bool is_in_matrix(const void *baton, const sz_tool *tool)
{
    const matrix *all = baton;

    for (int i = 1; i < all->count; i++) {
        if (sz_view_verdict(&all->views[i], tool->id)
            != sz_view_verdict(&all->views[0], tool->id)) {
            return true;
        }
    }
    return !all->omits_agreed;
}

static void put_matrix_row(const sz_page *page, const matrix *all,
                           const sz_tool *tool)
{
    sz_page_put(page, "<tr>");
    put_tool_cell(page, tool);
    for (int i = 0; i < all->count; i++) {
        const char *name = all->personas[i]->name;

        sz_page_put(page, "<td data-label=\"%s\"><a href=\"%s\">", name,
                    sz_status_link_as(page, name, tool->name));
        sz_status_put_verdict(page, sz_view_verdict(&all->views[i], tool->id));
        sz_page_put(page, "</a>");
    }
}

static void put_matrix(const sz_page *page, matrix *all)
{
    all->views = apr_palloc(page->pool, all->count * sizeof(sz_view));
    sz_page_put(page, "<table class=cards><tr><th>Tool");
    for (int i = 0; i < all->count; i++) {
        const apr_size_t *counts = all->views[i].counts;

        sz_review_view(sz_review_as_persona(page->r, all->personas[i]),
                       &all->views[i]);
        sz_page_put(page, "<th>%s<small>%s allow, %s unknown</small>",
                    all->personas[i]->name,
                    sz_page_number(page, counts[SZ_ALLOW]),
                    sz_page_number(page, counts[SZ_UNKNOWN]));
    }

    const apr_array_header_t *tools = filter_tools(page, all, is_in_matrix);
    sz_slice slice = sz_page_slice(page, "personas", tools->nelts);

    for (int i = slice.first; i < slice.end; i++) {
        put_matrix_row(page, all, APR_ARRAY_IDX(tools, i, const sz_tool *));
    }
    sz_page_put(page, "</table>");
    if (!tools->nelts) {
        sz_page_put(page, "<p>No tool matches.</p>");
    }
    sz_page_put_pager(page, &slice);
}

void sz_status_put_personas(const sz_page *page)
{
    matrix all = {.personas = (const sz_persona *const *)page->personas->elts,
                  .count = page->personas->nelts,
                  .omits_agreed = *sz_page_parameter(page, "differ") != '\0'};

    if (!all.count) {
        sz_page_put(page, "<section id=personas><h2>No personas</h2><p>Name "
                          "each kind of caller in the endpoint's section, to "
                          "see their tools side by side:</p><pre>"
                          "SezzleePersona visitor\n"
                          "SezzleePersona clerk user=alice</pre></section>");
        return;
    }
    sz_page_put(page, "<section id=personas><header><div><h2>Tools by persona"
                      "</h2><small>A decision leads to its rules</small></div>"
                      "<form>");
    sz_page_put_state(page, "filter", "differ", NULL);
    put_filter_field(page);
    sz_page_put(page,
                "<label><input type=checkbox name=differ%s> only where they "
                "differ</label><button>Filter</button></form></header>",
                all.omits_agreed ? " checked" : "");
    put_matrix(page, &all);
    sz_page_put(page, "</section>");
}
