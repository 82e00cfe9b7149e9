/* What the operator is told of one caller's access to one endpoint: the viewer
 * of a status page, a persona, or a user name. Nothing here sends a call. One
 * thread at a time; results live in the pool of the review. */
#ifndef SZ_REVIEW_H
#define SZ_REVIEW_H

#include "mcp/listing.h"
#include "visibility/outline.h"

typedef struct sz_review sz_review;

/* As an agent with the credentials and address of `r`. */
sz_review *sz_review_as_viewer(request_rec *r, const sz_endpoint *endpoint);

/* On the virtual host of `r`. sz_personas_of() has the declared ones. For a
 * user name, make one: {.name = user, .user = user, .endpoint = endpoint}, with
 * an address only if it is known to be numeric. It must outlive the review. */
sz_review *sz_review_as_persona(request_rec *r, const sz_persona *persona);

/* For a report without a request. */
sz_review *sz_review_make(sz_viewer *viewer);

typedef struct {
    sz_verdict verdict;
    const char *reason;
    const char *fix; /* of an SZ_UNKNOWN; may be NULL */
    bool was_probed;
    /* An agent's listing would settle it with a probe, which this has not. */
    bool awaits_probe;
} sz_finding;

/* Whether the endpoint itself admits the caller. */
sz_finding sz_review_endpoint(sz_review *review);

/* Never better than the endpoint's own finding. Each gate is decided once. */
sz_finding sz_review_tool(sz_review *review, const sz_tool *tool);

/* The same, after the probe that an agent's listing would send. Use it for the
 * tools in sight only. It never probes for a persona. */
sz_finding sz_review_probed_tool(sz_review *review, const sz_tool *tool);

/* Every tool's verdict, as by sz_review_tool(). */
void sz_review_view(sz_review *review, sz_view *view);

/* For search_tools and load_tool, as that caller's agent has them. */
sz_lister sz_review_lister(sz_review *review);

/* The undecided tools that have one cause. */
typedef struct {
    const char *cause;
    const char *fix;           /* may be NULL */
    apr_array_header_t *tools; /* of const sz_tool * */
} sz_doubt_group;

/* Of sz_doubt_group, the largest first. */
apr_array_header_t *sz_review_doubts(sz_review *review);

/* Each of these gives an array of sz_outline_line: see outline.h. */
apr_array_header_t *sz_review_rules(sz_review *review, const sz_tool *tool);
apr_array_header_t *sz_review_ways(sz_review *review, const sz_tool *tool);
apr_array_header_t *sz_review_endpoint_rules(sz_review *review);

#endif
