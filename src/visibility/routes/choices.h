/* What every phase of a walk does: choose, match, enter a section, end. One
 * thread at a time. */
#ifndef SZ_CHOICES_H
#define SZ_CHOICES_H

#include "visibility/routes/walk_state.h"

/* Steps to the next combination of choices; false after the last. */
bool sz_choices_advance(sz_choices *choices);

/* A number below `count`, where each is right for some arguments or callers. */
int sz_walk_choose(sz_walk *walk, int count);

/* The same, where listing does not know which are. */
int sz_walk_guess(sz_walk *walk, int count);

/* A new hole, with a real value for each sample. */
const char *sz_walk_hole(sz_walk *walk, sz_hole_kind kind, const char *first,
                         const char *second);

sz_coverage sz_walk_match(sz_walk *walk, const sz_pattern *pattern,
                          const char *template);

/* The same, with a choice where it is SZ_MAYBE. */
bool sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                     const char *template);

/* For `LogLevel sezzlee:trace1`. */
void sz_walk_trace(const sz_walk *walk, const char *event, const char *line);

/* The first ending stands. */
void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason);

/* Callers who meet `condition`, which is NULL for all, leave here or may. */
void sz_walk_exit(sz_walk *walk, const sz_expr *condition, bool is_certain,
                  sz_ending ending, const char *reason);

void sz_walk_enter(sz_walk *walk, const sz_section *section);

/* Enters a section if it covers `template`. Returns whether it does for all the
 * requests of this branch. */
bool sz_walk_try(sz_walk *walk, const sz_section *section,
                 const char *template);

typedef const sz_pattern *sz_pattern_getter(const void *item);

/* Those of a virtual host's long list that might match. */
const apr_array_header_t *sz_walk_narrow(sz_walk *walk,
                                         const apr_array_header_t *all,
                                         sz_pattern_getter *pattern_of,
                                         const char *template);

/* What the routing sections of the pass come to; lists are not merged. It ends
 * the walk if one has a line that is not understood. */
sz_routing sz_walk_routing(sz_walk *walk);

void sz_walk_start_pass(sz_walk *walk, const char *method, const char *uri,
                        bool is_subrequest);

#endif
