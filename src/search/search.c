#include "search/search.h"

#include "search/answerable.h"
#include "search/order.h"

/* A gain stays below 32, so a concept's score fits in 16 bits. */
#define GAIN_SCALE 2048
#define NO_BONUS (100 * SZ_WHOLE)
#define NO_TOOL APR_UINT32_MAX

/* One of so many best tools must answer a doubtful query. */
#define EXAMINED_HITS 3

#define SIFTED_AT_ONCE 48

typedef apr_uint16_t coverage __attribute__((vector_size(2 * SZ_SHARE_COUNT)));

/* What the query has found in one tool so far. Sums of integers do not depend
 * on their order. */
typedef struct {
    coverage covered;
    apr_uint32_t score;
    apr_uint16_t concept;
    apr_uint16_t concept_score; /* the part that the last concept gave */
} evidence;

typedef struct {
    const sz_index *index;
    const sz_view *view;
    const unsigned char *tagged; /* by tool id; NULL admits all */
    sz_plan plan;
    evidence *evidence;    /* by tool id */
    apr_uint32_t *matched; /* the tools that have any */
    apr_size_t matched_count;
    apr_size_t limit;
} ranking;

static bool is_eligible(const ranking *r, apr_uint32_t tool)
{
    bool has_tags = !r->tagged || r->tagged[tool];
    bool is_shown = sz_view_shows(r->view, tool);

    return has_tags & is_shown;
}

static sz_found list_by_name(const ranking *r, apr_uint32_t *hits)
{
    apr_size_t count = 0;

    for (apr_uint32_t id = 0; id < r->index->catalog->count && count < r->limit;
         id++) {
        if (is_eligible(r, id)) {
            hits[count++] = id;
        }
    }
    return (sz_found){count, count};
}

/* Hidden tools gather evidence too, which is cheaper than asking. */
static void gather(ranking *r, const sz_match *match)
{
    const unsigned gain = (unsigned)(match->gain * GAIN_SCALE);
    const unsigned sentence_gain = (unsigned)((float)gain * match->sentence);
    const unsigned keyword_gain = gain - sentence_gain;
    const apr_uint16_t concept = (apr_uint16_t)match->concept;
    const apr_uint16_t part = (apr_uint16_t)(match->cover * 256);
    const coverage cover = {part, part, part,
                            match->part == SZ_PART_HEAD ? part : 0};
    const sz_posting *end = match->term->postings + match->term->count;
    evidence *all = r->evidence;
    apr_uint32_t *matched = r->matched + r->matched_count;

    for (const sz_posting *p = match->term->postings; p < end; p++) {
        evidence *e = &all[p->tool];
        unsigned score = (keyword_gain * p->weights[SZ_KEYWORDS]
                          + sentence_gain * p->weights[SZ_SENTENCE])
                         >> 8;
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

static inline float score_of(const ranking *r, apr_uint32_t tool)
{
    const evidence *e = &r->evidence[tool];
    const sz_traits *traits = &r->index->traits[tool];
    coverage covered =
        (e->covered | (coverage)(e->covered > SZ_WHOLE)) & SZ_WHOLE;
    unsigned best =
        larger(covered[SZ_LABEL_SUMMARY],
               larger(covered[SZ_LABEL_NAME], covered[SZ_LABEL_ROUTE]));
    unsigned bonus =
        NO_BONUS + r->plan.best_covered * best * best / 256
        + r->plan.covered[SZ_LABEL_SUMMARY] * covered[SZ_LABEL_SUMMARY]
        + r->plan.covered[SZ_LABEL_NAME] * covered[SZ_LABEL_NAME]
        + r->plan.covered[SZ_LABEL_ROUTE] * covered[SZ_LABEL_ROUTE]
        + r->plan.covered[SZ_SHARE_HEAD] * covered[SZ_SHARE_HEAD];
    float api = r->plan.api_factors ? r->plan.api_factors[tool] : 1;

    return (float)e->score * (float)bonus * traits->prior * api
           * sz_plan_fit(&r->plan, traits);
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
    const sz_match *matches = (const void *)r->plan.matches->elts;

    /* The tools of rare concepts come first, and so raise the floor early. */
    for (int is_common = 0; is_common <= 1; is_common++) {
        for (int i = from; i < to; i++) {
            if (matches[i].is_common == is_common) {
                gather(r, &matches[i]);
            }
        }
    }
}

/* The most that score_of() makes of a unit of evidence, and a little for its
 * rounding. */
static float greatest_factor(const sz_plan *plan)
{
    unsigned percent = plan->best_covered + 1;

    for (int i = 0; i < SZ_SHARE_COUNT; i++) {
        percent += plan->covered[i];
    }
    return (float)(NO_BONUS + percent * SZ_WHOLE) * plan->greatest_factor;
}

/* Offer the list those of `tools` that may enter it. Most have only a common
 * word, and are passed over unscored. No processor can guess which, so each
 * sieve is written without a branch. */
static void sift(const ranking *r, const apr_uint32_t *tools, apr_size_t count,
                 sz_shortlist *best)
{
    const float least_score = best->floor;
    const apr_uint32_t least_evidence =
        (apr_uint32_t)(least_score / greatest_factor(&r->plan));
    apr_uint32_t likely[SIFTED_AT_ONCE];
    sz_scored good[SIFTED_AT_ONCE];
    apr_size_t likely_count = 0;
    apr_size_t good_count = 0;

    for (apr_size_t i = 0; i < count; i++) {
        likely[likely_count] = tools[i];
        likely_count += r->evidence[tools[i]].score >= least_evidence;
    }
    for (apr_size_t i = 0; i < likely_count; i++) {
        float score = score_of(r, likely[i]);
        bool is_high = score >= least_score;

        good[good_count] = (sz_scored){score, likely[i]};
        good_count += is_high & is_eligible(r, likely[i]);
    }
    for (apr_size_t i = 0; i < good_count; i++) {
        sz_shortlist_offer(best, good[i]);
    }
}

static sz_shortlist choose(const ranking *r, apr_pool_t *pool)
{
    sz_shortlist best = sz_shortlist_make(r->limit, pool);

    for (apr_size_t at = 0; at < r->matched_count; at += SIFTED_AT_ONCE) {
        apr_size_t left = r->matched_count - at;

        sift(r, r->matched + at, left < SIFTED_AT_ONCE ? left : SIFTED_AT_ONCE,
             &best);
    }
    sz_shortlist_favour_kin(&best, r->index->traits, r->plan.kinship);
    return best;
}

/* The best tool that does not write, or NO_TOOL. One that may write will do
 * only where none is known to read, as in an API of nothing but POST. */
static apr_uint32_t best_reader(const ranking *r, apr_pool_t *pool)
{
    sz_shortlist readers = sz_shortlist_make(1, pool);
    sz_safety least = SZ_MAY_WRITE;

    for (apr_size_t i = 0; i < r->matched_count; i++) {
        apr_uint32_t tool = r->matched[i];

        if (is_eligible(r, tool)
            && r->index->traits[tool].safety == SZ_ONLY_READS) {
            least = SZ_SAYS_IT_READS;
        }
    }
    for (apr_size_t i = 0; i < r->matched_count; i++) {
        apr_uint32_t tool = r->matched[i];

        if (is_eligible(r, tool) && r->index->traits[tool].safety >= least) {
            sz_shortlist_offer(&readers, (sz_scored){score_of(r, tool), tool});
        }
    }
    return readers.count ? readers.items[0].tool : NO_TOOL;
}

static bool is_answered(const ranking *r, const sz_shortlist *best)
{
    for (apr_size_t i = 0; i < best->count && i < EXAMINED_HITS; i++) {
        if (sz_is_answered_by(&r->plan, r->index, best->items[i].tool)) {
            return true;
        }
    }
    return false;
}

/* NO_TOOL when nothing answers the query. */
static apr_uint32_t choose_first(const ranking *r, const sz_shortlist *best,
                                 apr_pool_t *pool)
{
    if (!best->count || (r->plan.is_doubtful && !is_answered(r, best))) {
        return NO_TOOL;
    }
    apr_uint32_t first = best->items[0].tool;
    bool may_write = r->index->traits[first].safety < SZ_SAYS_IT_READS;

    return r->plan.only_reads && may_write ? best_reader(r, pool) : first;
}

static sz_shortlist rank(ranking *r, const sz_tool *named, apr_pool_t *pool)
{
    apr_size_t tools = r->index->catalog->count;

    r->evidence = apr_pcalloc(pool, tools * sizeof(*r->evidence));
    r->matched = apr_palloc(pool, (tools + 1) * sizeof(*r->matched));
    gather_matches(r, 0, r->plan.first_implied);

    sz_shortlist best = choose(r, pool);
    apr_uint32_t first = named ? named->id : choose_first(r, &best, pool);

    if (first == NO_TOOL) {
        return (sz_shortlist){0};
    }
    if (r->plan.first_implied < r->plan.matches->nelts) {
        gather_matches(r, r->plan.first_implied, r->plan.matches->nelts);
        best = choose(r, pool);
    }
    sz_shortlist_put_first(&best, first);
    return best;
}

sz_found sz_search(const sz_index *index, const sz_view *view,
                   const sz_query *query, apr_uint32_t *hits,
                   apr_pool_t *scratch_pool)
{
    apr_size_t tools = index->catalog->count;
    ranking r = {
        .index = index,
        .view = view,
        .tagged = sz_tags_select(index->tags, query, scratch_pool),
        .limit = query->limit < tools ? query->limit : tools,
    };

    if (sz_query_is_blank(query->text)) {
        return list_by_name(&r, hits);
    }
    r.plan = sz_query_plan(index, view, query->text, scratch_pool);

    sz_shortlist best =
        rank(&r, find_named(&r, query->text, scratch_pool), scratch_pool);
    sz_found found = {best.count < r.limit ? best.count : r.limit, 0};

    for (apr_size_t i = 0; i < found.count; i++) {
        hits[i] = best.items[i].tool;
        found.close_count +=
            best.items[i].score >= best.items[0].score * r.plan.close;
    }
    return found;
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
