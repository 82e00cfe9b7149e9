/* What every phase of a walk does: choose, match, enter a section, end. One
 * thread at a time. */
#ifndef SZ_CHOICES_H
#define SZ_CHOICES_H

#include "visibility/routes/walk_state.h"

/* Step to the next combination of choices; 0 after the last. */
bool sz_choices_advance(sz_choices *choices);

/* A number below `count`. */
int sz_walk_choose(sz_walk *walk, int count);

sz_coverage sz_walk_match(sz_walk *walk, const sz_pattern *pattern,
                          const char *template);

/* The same, with a choice where it is SZ_MAYBE. */
int sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                    const char *template);

/* Whether the request meets a condition. */
int sz_walk_meets(sz_walk *walk, const sz_expr *condition);

/* End here for the requests that match and, unless it is NULL, meet a condition
 * that reads only the caller. The walk goes on for the others. */
void sz_walk_exit(sz_walk *walk, sz_coverage match, const sz_expr *condition,
                  sz_ending ending, const char *reason);

/* What it means that httpd answers with this status itself. */
sz_ending sz_walk_ending_of(const sz_walk *walk, int status);

/* The first ending stands. */
void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason);

/* Add a section to the pass: for certain, or if it covers `template`. Returns
 * whether it was added for certain. */
bool sz_walk_enter(sz_walk *walk, const sz_section *section);
bool sz_walk_try(sz_walk *walk, const sz_section *section,
                 const char *template);

typedef const sz_pattern *sz_pattern_getter(const void *item);

/* Those of a virtual host's long list that might match. */
const apr_array_header_t *sz_walk_narrow(sz_walk *walk,
                                         const apr_array_header_t *all,
                                         sz_pattern_getter *pattern_of,
                                         const char *template);

/* What the routing sections of a pass come to, and the state of RewriteEngine.
 * Lists are not merged. */
sz_routing sz_pass_routing(const sz_pass *pass, int *engine);

void sz_walk_start_pass(sz_walk *walk, const char *method, const char *uri,
                        bool is_subrequest);

#endif
