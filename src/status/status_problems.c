/* What the operator may want to mend, each with its fix. */
#include "status/status_findings.h"
#include "status/status_views.h"
#include "visibility/drift.h"

#define NAMED_TOOLS 5

static void put_doubt(const sz_page *page, const sz_doubt_group *group)
{
    int count = group->tools->nelts;

    sz_page_put(page,
                "<li><a class=count href=\"%s\">%s %s</a>"
                "<p class=cause>%s</p>",
                sz_page_link(page, "view", "", "filter", "", "decision",
                             sz_verdict_name(SZ_UNKNOWN), "cause", group->cause,
                             NULL),
                sz_page_number(page, count), count == 1 ? "tool" : "tools",
                sz_page_shorten(page, group->cause));
    sz_status_put_fix(page, group->fix);
    sz_page_put(page, "<p class=names>");
    for (int i = 0; i < count && i < NAMED_TOOLS; i++) {
        sz_page_put_tool(page, APR_ARRAY_IDX(group->tools, i, sz_tool *)->name);
    }
    sz_page_put(page, "%s</p></li>", count > NAMED_TOOLS ? "\u2026" : "");
}

static void put_doubts(const sz_page *page)
{
    const apr_array_header_t *groups = sz_review_doubts(page->review);
    sz_slice slice = sz_page_slice(page, "doubts", groups->nelts);

    sz_page_put(page,
                "<section id=doubts><h2>Undecided tools, by cause</h2><small>"
                "%s for %s</small><ul class=problems>",
                slice.total ? "Where the rules give no answer" : "None",
                sz_status_caller(page));
    for (int i = slice.first; i < slice.end; i++) {
        put_doubt(page, &APR_ARRAY_IDX(groups, i, sz_doubt_group));
    }
    sz_page_put(page, "</ul>");
    sz_page_put_pager(page, &slice);
    sz_page_put(page, "</section>");
}

static void put_mismatches(const sz_page *page)
{
    const apr_array_header_t *all =
        sz_drift_mismatches(page->endpoint, page->pool);
    sz_slice slice = sz_page_slice(page, "mismatches", all->nelts);

    sz_page_put(page,
                "<section id=mismatches><h2>Mismatches</h2><small>%s ended "
                "otherwise than listed, since the restart</small>"
                "<ul class=problems>",
                slice.total ? "Real calls, by any caller, that"
                            : "No real call has");
    for (int i = slice.first; i < slice.end; i++) {
        const sz_mismatch *mismatch = &APR_ARRAY_IDX(all, i, sz_mismatch);

        sz_page_put(page, "<li><span class=count>%s %s</span><p class=cause>",
                    sz_page_number(page, mismatch->count),
                    mismatch->count == 1 ? "call" : "calls");
        sz_page_put_tool(page, mismatch->tool->name);
        sz_page_put(page, " %s</p>", mismatch->what);
        sz_status_put_fix(page, mismatch->fix);
        sz_page_put(page, "</li>");
    }
    sz_page_put(page, "</ul>");
    sz_page_put_pager(page, &slice);
    sz_page_put(page, "</section>");
}

static void put_warnings(const sz_page *page)
{
    const sz_names *warnings = &page->catalog->warnings;
    sz_slice slice = sz_page_slice(page, "warnings", (int)warnings->count);

    sz_page_put(page,
                "<section id=warnings><h2>Catalog warnings</h2><small>%s from "
                "reading the documents</small><ul>",
                slice.total ? sz_page_number(page, slice.total) : "None");
    for (int i = slice.first; i < slice.end; i++) {
        sz_page_put(page, "<li><code>%s</code></li>",
                    sz_page_shorten(page, warnings->items[i]));
    }
    sz_page_put(page, "</ul>");
    sz_page_put_pager(page, &slice);
    sz_page_put(page, "</section>");
}

void sz_status_put_problems(const sz_page *page)
{
    sz_page_put(page, "<div class=columns>");
    put_doubts(page);
    put_mismatches(page);
    sz_page_put(page, "</div>");
    put_warnings(page);
}

apr_size_t sz_status_count_problems(const sz_page *page)
{
    return sz_review_doubts(page->review)->nelts
           + sz_drift_mismatches(page->endpoint, page->pool)->nelts
           + page->catalog->warnings.count;
}
