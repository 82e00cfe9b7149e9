#include "status/status_findings.h"

const char *sz_status_caller(const sz_page *page)
{
    if (!page->persona) {
        return "you";
    }
    return apr_pstrcat(page->pool,
                       *sz_page_parameter(page, "persona") ? "the persona "
                                                           : "the user ",
                       page->persona->name, NULL);
}

const char *sz_status_link_as(const sz_page *page, const char *persona,
                              const char *tool)
{
    return sz_page_link(page, "persona", persona, "tool", tool, "user", "",
                        "ip", "", "cause", "", NULL);
}

void sz_status_put_verdict(const sz_page *page, sz_verdict verdict)
{
    const char *name = sz_verdict_name(verdict);

    sz_page_put(page, "<span class=\"badge %s\">%s</span>", name, name);
}

void sz_status_put_reason(const sz_page *page, sz_finding finding)
{
    bool is_hidden_doubt =
        finding.verdict == SZ_UNKNOWN && page->endpoint->service.hides_unknown;
    const char *probe = "";

    if (finding.awaits_probe) {
        probe = "; a real caller's listing may settle it with a probe";
    }
    else if (finding.was_probed && finding.verdict == SZ_UNKNOWN) {
        probe = "; a probe did not settle it";
    }
    sz_page_put(page, "<span class=reason>%s%s%s</span>",
                sz_page_shorten(page, finding.reason), probe,
                is_hidden_doubt ? "; SezzleeOnUnknown hide keeps agents from "
                                  "seeing what is undecided"
                                : "");
}

void sz_status_put_fix(const sz_page *page, const char *fix)
{
    if (fix) {
        sz_page_put(page, "<p class=fix><b>Fix:</b> %s</p>",
                    sz_page_shorten(page, fix));
    }
}

static void put_line(const sz_page *page, const sz_outline_line *line)
{
    static const struct {
        const char *tone;
        const char *word;
    } answers[] = {[SZ_LINE_MET] = {"allow", "met"},
                   [SZ_LINE_NOT_MET] = {"deny", "not met"},
                   [SZ_LINE_UNDECIDED] = {"unknown", "undecided"}};

    sz_page_put(page, "<li style=\"--depth:%s\"><code>%s</code>",
                apr_itoa(page->pool, line->depth),
                sz_page_shorten(page, line->text));
    if (line->answer != SZ_LINE_NOT_ASKED) {
        sz_page_put(page, " <span class=\"badge %s\">%s</span>",
                    answers[line->answer].tone, answers[line->answer].word);
    }
    if (line->origin) {
        sz_page_put(page, " <span class=origin>%s</span>",
                    sz_page_shorten(page, line->origin));
    }
    if (line->note) {
        sz_page_put(page, " <small>%s</small>",
                    sz_page_shorten(page, line->note));
    }
    sz_page_put(page, "</li>");
}

void sz_status_put_outline(const sz_page *page, const apr_array_header_t *lines)
{
    if (!lines->nelts) {
        sz_page_put(page, "<p class=soft>None.</p>");
        return;
    }
    sz_page_put(page, "<ul class=outline>");
    for (int i = 0; i < lines->nelts; i++) {
        put_line(page, &APR_ARRAY_IDX(lines, i, sz_outline_line));
    }
    sz_page_put(page, "</ul>");
}
