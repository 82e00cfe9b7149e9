#include "search/search.h"

#include <math.h>

#include "search/index.h"
#include "search/query.h"
#include "search/weights.h"

/* A gain stays below 32, so a concept's score fits in 16 bits. */
#define GAIN_SCALE 2048
#define NO_TOOL APR_UINT32_MAX
#define BAND_COUNT 160

typedef apr_uint16_t coverage __attribute__((vector_size(2 * SZ_SHARE_COUNT)));

/* What the query has found in one tool so far. Sums of integers do not depend
 * on their order. */
typedef struct {
    coverage covered;
    apr_uint32_t score;
    apr_uint16_t concept;
    apr_uint16_t concept_score; /* the part that the last concept gave */
} evidence;

/* A score's bits above the complement of a tool id: the greater comes first,
 * and a tie goes by name. */
typedef apr_uint64_t hit;

typedef struct {
    const sz_index *index;
    const sz_view *view;
    const unsigned char *tagged; /* by tool id; NULL admits all */
    sz_plan plan;
    evidence *evidence;    /* by tool id */
    apr_uint32_t *matched; /* the tools that have any */
    apr_size_t matched_count;
    hit *best; /* in order */
    apr_size_t best_count;
    apr_size_t limit;
} ranking;

static bool is_eligible(const ranking *r, apr_uint32_t tool)
{
    return sz_view_shows(r->view, tool) && (!r->tagged || r->tagged[tool]);
}

static apr_size_t list_by_name(const ranking *r, apr_uint32_t *hits)
{
    apr_size_t count = 0;

    for (apr_uint32_t id = 0; id < r->index->catalog->count && count < r->limit;
         id++) {
        if (is_eligible(r, id)) {
            hits[count++] = id;
        }
    }
    return count;
}

/* Hidden tools gather evidence too, which is cheaper than asking. */
static void gather(ranking *r, const sz_match *match)
{
    const unsigned gain = (unsigned)(match->gain * GAIN_SCALE);
    const apr_uint16_t concept = (apr_uint16_t)match->concept;
    const apr_uint16_t part = (apr_uint16_t)(match->cover * 256);
    const coverage cover = {part, part, part, match->is_head ? part : 0};
    const sz_posting *end = match->term->postings + match->term->count;
    evidence *all = r->evidence;
    apr_uint32_t *matched = r->matched + r->matched_count;

    for (const sz_posting *p = match->term->postings; p < end; p++) {
        evidence *e = &all[p->tool];
        unsigned score = gain * p->weight >> 8;
        unsigned before = e->concept_score & -(unsigned)(e->concept == concept);

        *matched = p->tool;
        matched += !e->concept;
        score = score > before ? score : before;
        e->score += score - before;
        e->concept = concept;
        e->concept_score = (apr_uint16_t)score;
        e->covered += __builtin_convertvector(p->shares, coverage) * cover >> 8;
    }
    r->matched_count = (apr_size_t)(matched - r->matched);
}

static unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

/* This runs for most of the catalog, so it is written without branches. */
static float score_of(const ranking *r, apr_uint32_t tool)
{
    const evidence *e = &r->evidence[tool];
    const sz_traits *traits = &r->index->traits[tool];
    coverage covered =
        (e->covered | (coverage)(e->covered > SZ_WHOLE)) & SZ_WHOLE;
    unsigned best =
        larger(covered[SZ_LABEL_SUMMARY],
               larger(covered[SZ_LABEL_NAME], covered[SZ_LABEL_ROUTE]));
    unsigned bonus =
        100 * SZ_WHOLE + sz_weights.best_covered * best * best / 256
        + sz_weights.covered[SZ_LABEL_SUMMARY] * covered[SZ_LABEL_SUMMARY]
        + sz_weights.covered[SZ_LABEL_NAME] * covered[SZ_LABEL_NAME]
        + sz_weights.covered[SZ_LABEL_ROUTE] * covered[SZ_LABEL_ROUTE]
        + sz_weights.covered[SZ_SHARE_HEAD] * covered[SZ_SHARE_HEAD];
    const float *fits = r->plan.fit[traits->verb == r->plan.verb];
    float fit = fits[traits->actions[0]];
    float second_fit = fits[traits->actions[1]];

    return (float)e->score * (float)bonus * traits->prior
           * (fit > second_fit ? fit : second_fit);
}

static hit hit_of(float score, apr_uint32_t tool)
{
    apr_uint32_t bits; /* which order as positive floats do */

    memcpy(&bits, &score, sizeof(bits));
    return (hit)bits << 32 | ~tool;
}

static apr_uint32_t tool_of(hit found)
{
    return ~(apr_uint32_t)found;
}

static const sz_tool *find_visible(const ranking *r, sz_str name)
{
    const sz_tool *tool =
        apr_hash_get(r->index->by_name, name.ptr, (apr_ssize_t)name.len);

    return tool && is_eligible(r, tool->id) ? tool : NULL;
}

/* The tool that the text names, as "get_order", "getOrder" or "get order". */
static const sz_tool *find_named(const ranking *r, sz_str text,
                                 apr_pool_t *pool)
{
    const sz_tool *tool = find_visible(r, text);
    sz_word_reader reader = sz_words_of(text);
    sz_buf *name = sz_buf_make(pool, text.len * 2);
    sz_word word;

    if (tool) {
        return tool;
    }
    while (sz_words_next(&reader, &word)) {
        sz_buf_puts(name, name->len ? "_" : "");
        sz_buf_add(name, sz_word_str(&word));
    }
    return find_visible(r, sz_buf_str(name));
}

static void gather_matches(ranking *r, int from, int to)
{
    for (int i = from; i < to; i++) {
        gather(r, &APR_ARRAY_IDX(r->plan.matches, i, sz_match));
    }
}

/* Eight bands to each doubling of the score, from 2 to the power of 16. */
static apr_size_t band_of(hit found)
{
    int band = (int)(found >> 52) - ((127 + 16) << 3);

    return band < 0 ? 0 : band < BAND_COUNT ? (apr_size_t)band : BAND_COUNT - 1;
}

/* Move the best `limit` of `hits` to the front, in order. Scores are first
 * counted in bands, so that only those near the top are sorted. */
static apr_size_t keep_best(hit *hits, apr_size_t count, apr_size_t limit)
{
    apr_uint32_t bands[BAND_COUNT] = {0};
    apr_size_t band = BAND_COUNT;
    apr_size_t near = 0;
    apr_size_t kept = 0;

    for (apr_size_t i = 0; i < count; i++) {
        bands[band_of(hits[i])]++;
    }
    for (apr_size_t above = 0; band > 0 && above < limit;) {
        above += bands[--band];
    }
    for (apr_size_t i = 0; i < count; i++) {
        hit next = hits[i];

        hits[near] = next;
        near += band_of(next) >= band;
    }
    for (apr_size_t i = 0; i < near; i++) {
        hit next = hits[i];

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

/* Choose the best `limit` tools. `first` leads them, unless it is NO_TOOL. */
static void choose(ranking *r, apr_size_t limit, apr_uint32_t first)
{
    apr_size_t count = 0;

    if (first != NO_TOOL) {
        r->best[count++] = hit_of(HUGE_VALF, first);
    }
    for (apr_size_t i = 0; i < r->matched_count; i++) {
        apr_uint32_t tool = r->matched[i];

        if (is_eligible(r, tool) && tool != first) {
            r->best[count++] = hit_of(score_of(r, tool), tool);
        }
    }
    r->best_count = keep_best(r->best, count, limit);
}

static void rank(ranking *r, const sz_tool *named, apr_pool_t *pool)
{
    apr_size_t tools = r->index->catalog->count;

    apr_uint32_t first = named ? named->id : NO_TOOL;

    r->evidence = apr_pcalloc(pool, tools * sizeof(*r->evidence));
    r->matched = apr_palloc(pool, (tools + 1) * sizeof(*r->matched));
    r->best = apr_palloc(pool, tools * sizeof(*r->best));
    gather_matches(r, 0, r->plan.first_implied);
    if (r->plan.first_implied < r->plan.matches->nelts) {
        choose(r, 1, first);
        first = r->best_count ? tool_of(r->best[0]) : NO_TOOL;
        gather_matches(r, r->plan.first_implied, r->plan.matches->nelts);
    }
    choose(r, r->limit, first);
}

apr_size_t sz_search(const sz_index *index, const sz_view *view,
                     const sz_query *query, apr_uint32_t *hits,
                     apr_pool_t *scratch_pool)
{
    apr_size_t tools = index->catalog->count;
    ranking r = {
        .index = index,
        .view = view,
        .tagged = sz_tags_select(index->tags, query, scratch_pool),
        .plan = sz_query_plan(index->terms, view, query->text, scratch_pool),
        .limit = query->limit < tools ? query->limit : tools,
    };

    if (!r.plan.has_words || !r.limit) {
        return list_by_name(&r, hits);
    }
    rank(&r, find_named(&r, query->text, scratch_pool), scratch_pool);
    for (apr_size_t i = 0; i < r.best_count; i++) {
        hits[i] = tool_of(r.best[i]);
    }
    return r.best_count;
}

bool sz_query_is_blank(sz_str text)
{
    sz_word_reader reader = sz_words_of(text);
    sz_word word;

    return !sz_words_next(&reader, &word);
}

void sz_search_put_tags(sz_buf *out, const sz_index *index, const sz_view *view)
{
    sz_tags_put(out, index->tags, view);
}
