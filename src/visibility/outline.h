/* The rules that a request meets, as lines for the operator to read. One thread
 * at a time for each viewer, in whose pool the lines live. */
#ifndef SZ_OUTLINE_H
#define SZ_OUTLINE_H

#include "visibility/decide/viewer.h"

typedef enum {
    SZ_LINE_NOT_ASKED, /* a heading or a setting */
    SZ_LINE_MET,       /* it holds for the caller, as it is written */
    SZ_LINE_NOT_MET,
    SZ_LINE_UNDECIDED
} sz_line_answer;

typedef struct {
    int depth; /* it belongs to the last line before it of a lesser one */
    const char *text;   /* "Require not ip 10.1", "<RequireAll>" */
    const char *origin; /* "file:line", or NULL */
    sz_line_answer answer;
    const char *note; /* why it is undecided, or a missing file; or NULL */
} sz_outline_line;

/* Each of these gives an array of sz_outline_line. */

/* The rules of a gate as they are merged, with their containers, policies,
 * <If> branches, declared guards and scopes. */
apr_array_header_t *sz_outline_rules(sz_viewer *viewer, const sz_gate *gate);

/* The same for the endpoint itself. */
apr_array_header_t *sz_outline_endpoint(sz_viewer *viewer);

/* Each way that the gate's requests may take: the sections in the order in
 * which httpd merges them, each internal redirect, and how it ends. */
apr_array_header_t *sz_outline_ways(sz_viewer *viewer, const sz_gate *gate);

#endif
