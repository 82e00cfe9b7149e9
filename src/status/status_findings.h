/* Decisions and rules, as the status page shows them. For one request. */
#ifndef SZ_STATUS_FINDINGS_H
#define SZ_STATUS_FINDINGS_H

#include "status/status_html.h"

/* Whom the page shows: "you", "the persona clerk", "the user alice". */
const char *sz_status_caller(const sz_page *page);

/* The page as a persona, or with "" as its viewer, and open at a tool or "". */
const char *sz_status_link_as(const sz_page *page, const char *persona,
                              const char *tool);

void sz_status_put_verdict(const sz_page *page, sz_verdict verdict);

/* The cause of a finding, and what probes and hiding have to do with it. */
void sz_status_put_reason(const sz_page *page, sz_finding finding);

/* Nothing for NULL. */
void sz_status_put_fix(const sz_page *page, const char *fix);

/* `lines` is of sz_outline_line. */
void sz_status_put_outline(const sz_page *page,
                           const apr_array_header_t *lines);

#endif
