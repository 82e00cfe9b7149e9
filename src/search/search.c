#include "search/search.h"

#include <math.h>

#include "search/query.h"
#include "search/weights.h"

/* What the query has found in one tool so far. */
typedef struct {
    float score;
    float concept_score; /* the part of it that the last concept gave */
    apr_uint16_t concept;
    apr_uint16_t covered[SZ_LABEL_COUNT];
} evidence;

typedef struct {
    float score;
    apr_uint32_t tool;
} hit;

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

static int is_eligible(const ranking *r, apr_uint32_t tool)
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
    const float gains[] = {match->gain / SZ_WHOLE, match->head_gain / SZ_WHOLE};
    const unsigned cover = (unsigned)(match->cover * 256);
    const sz_posting *end = match->term->postings + match->term->count;
    apr_size_t matched_count = r->matched_count;

    for (const sz_posting *p = match->term->postings; p < end; p++) {
        evidence *e = &r->evidence[p->tool];
        float score = gains[p->is_head] * (float)p->weight;
        float before = e->concept == match->concept ? e->concept_score : 0;

        r->matched[matched_count] = p->tool;
        matched_count += !e->concept;
        score = score > before ? score : before;
        e->score += score - before;
        e->concept_score = score;
        e->concept = (apr_uint16_t)match->concept;
        for (int label = 0; label < SZ_LABEL_COUNT; label++) {
            e->covered[label] += p->shares[label] * cover >> 8;
        }
    }
    r->matched_count = matched_count;
}

static float score_of(const ranking *r, apr_uint32_t tool)
{
    const evidence *e = &r->evidence[tool];
    const sz_traits *traits = &r->index->traits[tool];
    float bonus = 1;
    float best = 0;

    for (int label = 0; label < SZ_LABEL_COUNT; label++) {
        float covered =
            (float)(e->covered[label] < SZ_WHOLE ? e->covered[label] : SZ_WHOLE)
            * (1.0F / SZ_WHOLE);

        bonus += sz_weights.label_covered[label] * covered;
        best = covered > best ? covered : best;
    }
    return e->score * (bonus + sz_weights.best_label_covered * best * best)
           * traits->prior * sz_weights.fit[r->plan.action][traits->action];
}

static int beats(hit a, hit b)
{
    return a.score > b.score || (a.score == b.score && a.tool < b.tool);
}

static void offer(ranking *r, hit next)
{
    apr_size_t at = r->best_count;

    if (at < r->limit) {
        r->best_count++;
    }
    else if (!beats(next, r->best[--at])) {
        return;
    }
    for (; at > 0 && beats(next, r->best[at - 1]); at--) {
        r->best[at] = r->best[at - 1];
    }
    r->best[at] = next;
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

static void rank(ranking *r, const sz_tool *named, apr_pool_t *pool)
{
    apr_size_t tools = r->index->catalog->count;

    r->evidence = apr_pcalloc(pool, tools * sizeof(*r->evidence));
    r->matched = apr_palloc(pool, (tools + 1) * sizeof(*r->matched));
    r->best = apr_palloc(pool, r->limit * sizeof(*r->best));
    for (int i = 0; i < r->plan.matches->nelts; i++) {
        gather(r, &APR_ARRAY_IDX(r->plan.matches, i, sz_match));
    }
    if (named) {
        offer(r, (hit){HUGE_VALF, named->id});
    }
    for (apr_size_t i = 0; i < r->matched_count; i++) {
        apr_uint32_t tool = r->matched[i];

        if (is_eligible(r, tool) && !(named && tool == named->id)) {
            offer(r, (hit){score_of(r, tool), tool});
        }
    }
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
        .plan = sz_query_plan(index, view, query->text, scratch_pool),
        .limit = query->limit < tools ? query->limit : tools,
    };

    if (!r.plan.has_words || !r.limit) {
        return list_by_name(&r, hits);
    }
    rank(&r, find_named(&r, query->text, scratch_pool), scratch_pool);
    for (apr_size_t i = 0; i < r.best_count; i++) {
        hits[i] = r.best[i].tool;
    }
    return r.best_count;
}

int sz_search_write_tags(sz_buf *out, const sz_index *index,
                         const sz_view *view)
{
    return sz_tags_write(out, index->tags, view);
}
