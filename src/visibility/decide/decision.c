#include "visibility/decide/decision.h"

void sz_decision_add(sz_decision *decision, const sz_decision *part)
{
    decision->outcomes |= part->outcomes;
    if (part->doubt.cause) {
        decision->doubt = part->doubt;
    }
    if (part->refusal.line) {
        decision->refusal = part->refusal;
    }
    if (part->partial) {
        decision->partial = part->partial;
    }
}

void sz_decision_refuse(sz_decision *decision, sz_refusal refusal)
{
    sz_decision_add(decision, &(sz_decision){.outcomes = SZ_MAY_BE_REFUSED,
                                             .refusal = refusal});
}

void sz_decision_doubt(sz_decision *decision, sz_doubt doubt)
{
    sz_decision_add(decision,
                    &(sz_decision){.outcomes = SZ_IS_IN_DOUBT, .doubt = doubt});
}

void sz_decision_lose_sight(sz_decision *decision, const sz_gates *gates,
                            sz_doubt doubt)
{
    sz_decision_doubt(decision, doubt);
    if (gates->has_handler_guard || sz_guard_any_for_handler()) {
        decision->outcomes |= SZ_HANDLER_MAY_REFUSE;
    }
}

sz_doubt sz_doubt_of_partial(const sz_section *section, apr_pool_t *pool)
{
    return (sz_doubt){
        apr_pstrcat(pool, section->line, " covers only some of its requests",
                    NULL),
        "let it cover all of an argument's values or none, unless the answer "
        "does depend on them"};
}

sz_doubt sz_doubt_of_route(const char *cause)
{
    return (sz_doubt){cause, "point the tool at the final path, or use "
                             "SezzleeVisibilityTier probe"};
}

sz_doubt sz_doubt_of_config(const sz_merged_config *merged)
{
    return (sz_doubt){merged->doubt,
                      "say it with Require or RewriteCond, or use "
                      "SezzleeVisibilityTier probe"};
}

const char *sz_doubt_text(sz_doubt doubt, apr_pool_t *pool)
{
    return doubt.fix ? apr_pstrcat(pool, doubt.cause, "; ", doubt.fix, NULL)
                     : doubt.cause;
}

static const char *tell_refusal(const char *lead, sz_refusal refusal,
                                apr_pool_t *pool)
{
    const char *text = apr_pstrcat(
        pool, lead, " ", refusal.line ? refusal.line : "its rules", NULL);

    if (refusal.note) {
        text = apr_psprintf(pool, "%s (%s)", text, refusal.note);
    }
    if (refusal.alternative_count > 0) {
        text = apr_psprintf(pool, "%s, and by its alternative %s", text,
                            refusal.first_alternative);
    }
    if (refusal.alternative_count > 1) {
        text = apr_psprintf(pool, "%s, and by %d more", text,
                            refusal.alternative_count - 1);
    }
    return text;
}

sz_doubt sz_decision_reason(const sz_decision *decision, apr_pool_t *pool)
{
    sz_verdict verdict = sz_verdict_of(decision->outcomes);

    if (verdict == SZ_ALLOW) {
        return (sz_doubt){"its rules admit this caller", NULL};
    }
    if (verdict == SZ_DENY) {
        return (sz_doubt){tell_refusal("refused by", decision->refusal, pool),
                          NULL};
    }
    if (decision->doubt.cause) {
        return decision->doubt;
    }
    if (decision->partial) {
        return sz_doubt_of_partial(decision->partial, pool);
    }
    return (sz_doubt){tell_refusal("only some of its requests are refused by",
                                   decision->refusal, pool),
                      "split the tool by its arguments, unless the answer does "
                      "depend on them"};
}
