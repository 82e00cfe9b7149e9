#include "search/answerable.h"

#include "search/weights.h"

/* The tool must be called by one of the query's nouns, and do what its verb
 * asks. Many tools create something, so where the API knows a verb such as
 * "send", the tool must have that very verb. */
bool sz_is_answered_by(const sz_plan *plan, const sz_index *index,
                       apr_uint32_t tool)
{
    const sz_traits *traits = &index->traits[tool];
    bool fits = sz_plan_fit(plan, traits) >= sz_weights.least_fit;
    bool has_noun = false;
    bool has_verb = false;

    for (int i = 0; i < plan->first_implied; i++) {
        const sz_match *match = &APR_ARRAY_IDX(plan->matches, i, sz_match);
        const sz_posting *posting = sz_term_posting(match->term, tool);

        if (match->part == SZ_PART_VERB) {
            has_verb |= posting != NULL;
            fits &= !plan->creates;
        }
        else if (posting && match->part != SZ_PART_QUALIFIER) {
            has_noun |= posting->in_label
                        && (match->term != traits->verb
                            || posting->shares[SZ_SHARE_HEAD]);
        }
    }
    return has_noun && (has_verb || fits);
}
