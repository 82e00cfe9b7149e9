#include "search/order.h"

#define BAND_COUNT 160

/* So many of the best tools settle their near ties by kinship. */
#define VOTERS 16

/* Eight bands to each doubling of the score, from 2 to the power of 16. */
static apr_size_t band_of(sz_scored found)
{
    int band = (int)(found >> 52) - ((127 + 16) << 3);

    return band < 0 ? 0 : band < BAND_COUNT ? (apr_size_t)band : BAND_COUNT - 1;
}

/* Move the best `limit` of `hits` to the front, in order. */
static apr_size_t sort_best(sz_scored *hits, apr_size_t count, apr_size_t limit)
{
    apr_size_t kept = 0;

    for (apr_size_t i = 0; i < count; i++) {
        sz_scored next = hits[i];

        if (kept < limit || next > hits[kept - 1]) {
            apr_size_t at = kept < limit ? kept++ : kept - 1;

            for (; at > 0 && next > hits[at - 1]; at--) {
                hits[at] = hits[at - 1];
            }
            hits[at] = next;
        }
    }
    return kept;
}

/* The same for many: scores are first counted in bands, so that only those near
 * the top are sorted. */
static apr_size_t keep_best(sz_scored *hits, apr_size_t count, apr_size_t limit)
{
    apr_uint32_t bands[BAND_COUNT] = {0};
    apr_size_t band = BAND_COUNT;
    apr_size_t near = 0;

    for (apr_size_t i = 0; i < count; i++) {
        bands[band_of(hits[i])]++;
    }
    for (apr_size_t above = 0; band > 0 && above < limit;) {
        above += bands[--band];
    }
    for (apr_size_t i = 0; i < count; i++) {
        sz_scored next = hits[i];

        hits[near] = next;
        near += band_of(next) >= band;
    }
    return sort_best(hits, near, limit);
}

static float score_in(sz_scored scored)
{
    apr_uint32_t bits = (apr_uint32_t)(scored >> 32);
    float score;

    memcpy(&score, &bits, sizeof(score));
    return score;
}

/* Where an API has a subject in several places, the one with the most tools for
 * it is its main one: a repository's labels, before an organization's. */
static void favour_kin(sz_scored *best, apr_size_t count,
                       const sz_traits *traits, float kinship)
{
    const sz_term *owners[VOTERS];

    for (apr_size_t i = 0; i < count; i++) {
        owners[i] = traits[sz_scored_tool(best[i])].owner;
    }
    for (apr_size_t i = 0; i < count; i++) {
        int kin = 0;

        for (apr_size_t j = 0; j < count; j++) {
            kin += owners[i] == owners[j];
        }
        best[i] = sz_scored_make(score_in(best[i])
                                     * (1 + kinship * (float)kin / VOTERS),
                                 sz_scored_tool(best[i]));
    }
    sort_best(best, count, count);
}

/* The best tool that does not write, or 0. One that may write will do only
 * where none is known to read, as in an API of nothing but POST. */
static sz_scored best_reader(const sz_scored *all, apr_size_t count,
                             const sz_traits *traits)
{
    sz_scored best[SZ_SAFETY_COUNT] = {0};

    for (apr_size_t i = 0; i < count; i++) {
        sz_scored *of_its_kind = &best[traits[sz_scored_tool(all[i])].safety];

        *of_its_kind = all[i] > *of_its_kind ? all[i] : *of_its_kind;
    }
    sz_scored other =
        best[SZ_ONLY_READS] ? best[SZ_ONLY_READS] : best[SZ_MAY_WRITE];

    return other > best[SZ_SAYS_IT_READS] ? other : best[SZ_SAYS_IT_READS];
}

/* The last gives way when `first` is not among them. */
static void move_to_front(sz_scored *best, apr_size_t count, sz_scored first)
{
    apr_size_t at = 0;

    while (at + 1 < count
           && sz_scored_tool(best[at]) != sz_scored_tool(first)) {
        at++;
    }
    memmove(best + 1, best, at * sizeof(*best));
    best[0] = first;
}

apr_size_t sz_order(sz_scored *all, apr_size_t count, apr_size_t limit,
                    const sz_traits *traits, const sz_plan *plan)
{
    sz_scored reader = plan->only_reads ? best_reader(all, count, traits) : 0;

    if (plan->only_reads && !reader) {
        return 0;
    }
    apr_size_t kept = keep_best(all, count, limit > VOTERS ? limit : VOTERS);

    favour_kin(all, kept < VOTERS ? kept : VOTERS, traits, plan->kinship);
    if (plan->only_reads
        && traits[sz_scored_tool(all[0])].safety < SZ_SAYS_IT_READS) {
        move_to_front(all, kept, reader);
    }
    return kept;
}
