/* The views of the status page. Each writes whole sections, for one request. */
#ifndef SZ_STATUS_VIEWS_H
#define SZ_STATUS_VIEWS_H

#include "status/status_html.h"

/* Each tool with the caller's decision, and the operations that are no tool. */
void sz_status_put_tools(const sz_page *page);

/* The tools against all personas. */
void sz_status_put_personas(const sz_page *page);

/* One tool: its decisions, rules, ways and definition, and how to call it. */
void sz_status_put_detail(const sz_page *page, const sz_tool *tool);

/* What search_tools answers the caller. */
void sz_status_put_search(const sz_page *page);

/* Undecided tools by cause, mismatches, and the catalog's warnings. */
void sz_status_put_problems(const sz_page *page);

/* How many entries that view has. */
apr_size_t sz_status_count_problems(const sz_page *page);

/* One row for each tool that was called. */
void sz_status_put_calls(const sz_page *page);

#endif
