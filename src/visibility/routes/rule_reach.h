/* Which of a walk's requests a RewriteRule applies to: its pattern and its
 * RewriteConds, tried on the templates or on a sample of them. It makes no
 * choice. One thread at a time. */
#ifndef SZ_RULE_REACH_H
#define SZ_RULE_REACH_H

#include "visibility/routes/walk_state.h"

/* A pass as a rule sees it. */
typedef struct {
    sz_walk *walk;
    sz_pass pass;
    const char *subject; /* of the rule's pattern */
    sz_captures of_rule;
    sz_captures of_cond;
    /* Long lists of conditions test the same input. */
    const char *last_input;
    const char *last_value;
} sz_rule_view;

typedef struct {
    sz_rule_view whole;
    sz_rule_view samples[SZ_SAMPLE_COUNT];
    int sample_count; /* that have been made so far */
} sz_rule_views;

/* Each is a test of the caller, sz_every_caller, or NULL for nobody. */
typedef struct {
    const sz_expr *surely;   /* it applies, whatever the arguments */
    const sz_expr *possibly; /* it may apply for some */
    bool spares_some;        /* there are arguments for which it does not */
} sz_reach;

extern const sz_expr sz_every_caller;

/* Again after each change to the walk's pass. */
void sz_rule_views_start(sz_rule_views *views, sz_walk *walk,
                         const char *subject);

/* Both leave the rule's captures in the view that they try. */
sz_reach sz_rule_reach(sz_rule_views *views, const sz_rewrite_rule *rule);

/* The callers for whom it may apply to one sample request. */
const sz_expr *sz_rule_reach_sample(sz_rule_views *views,
                                    const sz_rewrite_rule *rule, int sample);

/* do_expand(). `escapes` is the flag [B]. */
const char *sz_rule_expand(const sz_rule_view *view, const char *text,
                           bool escapes);

#endif
