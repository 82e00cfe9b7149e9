/* What the operator is told of the gates. */
#ifndef SZ_REPORT_H
#define SZ_REPORT_H

#include "visibility/decide/stand_in.h"

typedef struct {
    apr_array_header_t *rules; /* of const char *: "file:line: Require ..." */
    apr_array_header_t
        *doubts; /* of const char *: what could leave it unknown */
} sz_gate_report;

/* Of the sections that the viewer's requests could meet. */
sz_gate_report sz_report_gate(sz_viewer *viewer, const sz_gate *gate);

/* For httpd -t -D DUMP_SEZZLEE. */
void sz_report_dump(apr_pool_t *pool);

/* Log how many of each endpoint's tools no caller is ever plainly allowed. */
void sz_report_undecidable(apr_pool_t *scratch_pool);

#endif
