/* The status page's sections on tools, as they stand for its viewer. */
#ifndef SZ_STATUS_TOOLS_H
#define SZ_STATUS_TOOLS_H

#include "search/view.h"
#include "status/status_html.h"

/* The search box, and search_tools' answer to it. */
void sz_status_write_search(const sz_page *page);

/* Each tool with its route, its rules and the decision. */
void sz_status_write_catalog(const sz_page *page, const sz_view *view);

#endif
