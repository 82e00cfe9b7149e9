#include "search/concept.h"

#include <math.h>

#include "search/weights.h"

#define MIN_PREFIX 3
#define MAX_COMPLETIONS 12
#define COMMON_RARITY 3.0F /* one tool in twelve */

sz_usage sz_usage_of(const sz_view *view, const sz_term *term)
{
    sz_usage found = {0};

    for (apr_uint32_t i = 0; term && i < term->count; i++) {
        unsigned shown = sz_view_shows(view, term->postings[i].tool);

        found.tools += shown;
        found.labels += shown & term->postings[i].in_label;
    }
    return found;
}

/* An inverse document frequency. */
static float rarity_of(const sz_scope *scope, sz_usage usage)
{
    float mentions = (float)(usage.tools - usage.labels);
    float tools = (float)usage.labels
                  + mentions * sz_scope_blend(scope, sz_weights.mention);

    return sz_weights.rarity_floor
           + logf(((float)sz_view_total(scope->view) + 1) / (tools + 0.5F));
}

sz_concept sz_concept_open(const sz_scope *scope, sz_part_of_query part)
{
    return (sz_concept){.scope = scope,
                        .first = scope->matches->nelts,
                        .rarity = HUGE_VALF,
                        .part = part};
}

void sz_concept_add(sz_concept *concept, const sz_term *term, float likeness,
                    float cover)
{
    const sz_scope *scope = concept->scope;
    sz_usage usage = sz_usage_of(scope->view, term);

    if (!usage.tools) {
        return;
    }
    float rarity = rarity_of(scope, usage);

    APR_ARRAY_PUSH(scope->matches, sz_match) = (sz_match){
        .term = term,
        .concept = (apr_uint32_t) concept->first + 1,
        .likeness = likeness,
        .gain = rarity,
        .cover = likeness * cover,
        .part = concept->part,
    };
    if (likeness >= sz_weights.same_word) {
        concept->rarity = fminf(concept->rarity, rarity);
    }
    concept->in_label |= usage.labels > 0;
}

/* No stand-in counts as rarer than the word itself. */
void sz_concept_close(const sz_concept *concept, float weight, bool is_trailing)
{
    const apr_array_header_t *matches = concept->scope->matches;

    for (int i = concept->first; i < matches->nelts; i++) {
        sz_match *match = &APR_ARRAY_IDX(matches, i, sz_match);

        match->gain =
            weight * match->likeness * fminf(match->gain, concept->rarity);
        match->is_common = concept->rarity < COMMON_RARITY;
        match->sentence = is_trailing ? 1 : concept->scope->sentence;
        match->cover *= is_trailing ? sz_weights.trailing_cover : 1;
        if (match->likeness < sz_weights.same_word) {
            match->gain *=
                sz_scope_blend(concept->scope, sz_weights.other_word);
        }
    }
}

bool sz_concept_discard(const sz_concept *concept)
{
    bool had_any = concept->scope->matches->nelts > concept->first;

    concept->scope->matches->nelts = concept->first;
    return had_any;
}

void sz_concept_add_synonyms(sz_concept *concept, const sz_term *term,
                             float cover)
{
    for (const sz_synonym *s = term ? term->synonyms : NULL; s; s = s->next) {
        sz_concept_add(concept, s->term, sz_weights.likeness[s->likeness],
                       cover);
    }
}

static void add_family(sz_concept *concept, const sz_token *token)
{
    for (const sz_term *term =
             sz_terms_family(concept->scope->index->terms, &token->word);
         term; term = term->next_in_family) {
        if (term != token->term) {
            sz_concept_add(concept, term, sz_weights.family, 1);
        }
    }
}

/* What two neighbours mean together: "gift card", "turn off". Each that is no
 * stop word accounts for its part. */
static void add_compound(sz_concept *concept, const sz_token *first)
{
    sz_word pair = sz_word_join(&first[0].word, &first[1].word);
    const sz_term *term = sz_scope_find(concept->scope, SZ_TERM_WORD, &pair);
    float cover = (first[0].roles | first[1].roles) & SZ_ROLE_STOP ? 1 : 0.5F;

    sz_concept_add(concept, term, sz_weights.compound, cover);
    sz_concept_add_synonyms(concept, term, cover);
    sz_concept_add_synonyms(
        concept, sz_scope_find(concept->scope, SZ_TERM_PAIR, &pair), cover);
}

static void add_completions(sz_concept *concept, const sz_token *token)
{
    const sz_scope *scope = concept->scope;
    sz_term_range range =
        sz_terms_starting(scope->index->terms, sz_word_str(&token->word));
    int limit = scope->matches->nelts + MAX_COMPLETIONS;

    for (apr_size_t i = 0; i < range.count && scope->matches->nelts < limit;
         i++) {
        if (range.items[i] != token->term) {
            sz_concept_add(concept, range.items[i], sz_weights.prefix, 1);
        }
    }
}

static bool has_vowel(const sz_word *word)
{
    for (apr_size_t i = 0; i < word->len; i++) {
        if (strchr("aeiouy", word->text[i])) {
            return true;
        }
    }
    return false;
}

void sz_concept_add_stand_ins(sz_concept *concept, const sz_phrase *phrase,
                              const sz_token *token)
{
    const sz_word *word = &token->word;

    sz_concept_add(concept, sz_scope_find(concept->scope, SZ_TERM_PAIR, word),
                   sz_weights.compound, 1);
    add_family(concept, token);
    if (token > phrase->tokens) {
        add_compound(concept, token - 1);
    }
    if (token + 1 < phrase->tokens + phrase->count) {
        add_compound(concept, token);
    }
    sz_concept_add_synonyms(concept, token->term, 1);
    if (!concept->in_label && word->len >= MIN_PREFIX
        && !sz_word_is_number(word)) {
        add_completions(concept, token);
    }
    if ((!concept->in_label && !token->action) || !has_vowel(word)) {
        sz_concept_add(concept,
                       sz_scope_find(concept->scope, SZ_TERM_INITIALS, word),
                       sz_weights.initials, 1);
    }
}
