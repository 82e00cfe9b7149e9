#include "search/query.h"

#include <math.h>

#include "apr_lib.h"

#include "search/phrase.h"
#include "search/spelling.h"
#include "search/weights.h"

#define MIN_PREFIX 3
#define MIN_TYPO 4
#define MAX_COMPLETIONS 12

/* Of a term among the visible tools. */
typedef struct {
    apr_uint32_t tools;
    apr_uint32_t labels; /* tools that have it in a label */
} usage;

typedef struct {
    const sz_index *index;
    const sz_view *view;
    apr_size_t visible;
    sz_plan plan;
    sz_phrase phrase;
    usage usages[SZ_PHRASE_MAX_WORDS]; /* by token */
    float trust[SZ_PHRASE_MAX_WORDS];  /* by token; below 1 once corrected */
    int names_something;
} planner;

/* One word of the query while its matches are gathered. */
typedef struct {
    apr_uint32_t number;
    float weight;
    float rarity; /* no stand-in counts as rarer than the word itself */
    float best_gain;
    int is_head;
    int in_label;
} concept;

static usage usage_of(const planner *p, const sz_term *term)
{
    usage found = {0};

    for (apr_uint32_t i = 0; term && i < term->count; i++) {
        unsigned shown = sz_view_shows(p->view, term->postings[i].tool);

        found.tools += shown;
        found.labels += shown & term->postings[i].in_label;
    }
    return found;
}

static float rarity_of(const planner *p, usage found)
{
    float tools = (float)(found.tools + found.labels) / 2;

    return sz_weights.rarity_floor
           + logf(((float)p->visible + 1) / (tools + 0.5F));
}

static const sz_term *find(const planner *p, sz_term_kind kind,
                           const sz_word *word)
{
    return sz_terms_find(p->index->terms, kind, sz_word_str(word));
}

static sz_word joined(const sz_token *first)
{
    sz_word pair = first[0].word;

    sz_word_append(&pair, sz_word_str(&first[1].word));
    return pair;
}

static concept open_concept(const planner *p, float weight)
{
    return (concept){.number = (apr_uint32_t)p->plan.matches->nelts + 1,
                     .weight = weight,
                     .rarity = HUGE_VALF};
}

static void add_used(planner *p, concept *c, const sz_term *term, usage found,
                     float likeness, float cover)
{
    if (!found.tools) {
        return;
    }
    float gain = c->weight * likeness * fminf(c->rarity, rarity_of(p, found));

    APR_ARRAY_PUSH(p->plan.matches, sz_match) =
        (sz_match){term, c->number, gain,
                   c->is_head ? gain * (1 + sz_weights.head_match) : gain,
                   likeness * cover};
    c->best_gain = fmaxf(c->best_gain, gain);
    c->in_label |= found.labels > 0;
}

static void add(planner *p, concept *c, const sz_term *term, float likeness)
{
    add_used(p, c, term, usage_of(p, term), likeness, 1);
}

static void add_synonyms(planner *p, concept *c, const sz_term *term,
                         float cover)
{
    for (const sz_synonym *s = term ? term->synonyms : NULL; s; s = s->next) {
        add_used(p, c, s->term, usage_of(p, s->term),
                 sz_weights.likeness[s->likeness], cover);
    }
}

static void add_family(planner *p, concept *c, const sz_token *token)
{
    for (const sz_term *term = sz_terms_family(p->index->terms, &token->word);
         term; term = term->next_in_family) {
        if (term != token->term) {
            add(p, c, term, sz_weights.family);
        }
    }
}

/* What two neighbours mean together: "log in", "turn off". Each of the two
 * accounts for half. */
static void add_compound(planner *p, concept *c, const sz_token *first)
{
    sz_word pair = joined(first);
    const sz_term *term = find(p, SZ_TERM_WORD, &pair);
    float cover = (first[0].roles | first[1].roles) & SZ_ROLE_STOP ? 1 : 0.5F;

    add_used(p, c, term, usage_of(p, term), sz_weights.compound, cover);
    add_synonyms(p, c, term, cover);
    add_synonyms(p, c, find(p, SZ_TERM_PAIR, &pair), cover);
}

static void add_completions(planner *p, concept *c, const sz_token *token)
{
    sz_term_range range =
        sz_terms_starting(p->index->terms, sz_word_str(&token->word));
    int limit = p->plan.matches->nelts + MAX_COMPLETIONS;

    for (apr_size_t i = 0; i < range.count && p->plan.matches->nelts < limit;
         i++) {
        if (range.items[i] != token->term) {
            add(p, c, range.items[i], sz_weights.prefix);
        }
    }
}

static int is_number(const sz_word *word)
{
    return apr_isdigit(word->text[0]);
}

static void add_stand_ins(planner *p, concept *c, apr_size_t at)
{
    const sz_token *token = &p->phrase.tokens[at];

    add(p, c, find(p, SZ_TERM_PAIR, &token->word), sz_weights.compound);
    add_family(p, c, token);
    if (at > 0) {
        add_compound(p, c, token - 1);
    }
    if (at + 1 < p->phrase.count) {
        add_compound(p, c, token);
    }
    add_synonyms(p, c, token->term, 1);
    if (!c->in_label && token->word.len >= MIN_PREFIX
        && !is_number(&token->word)) {
        add_completions(p, c, token);
    }
    if (!c->in_label && !token->action) {
        add(p, c, find(p, SZ_TERM_INITIALS, &token->word), sz_weights.initials);
    }
}

static float weight_of(const sz_token *token)
{
    if (token->is_verb) {
        return token->roles & SZ_ROLE_GENERIC ? sz_weights.generic_word
                                              : sz_weights.verb_word;
    }
    return token->roles & SZ_ROLE_VAGUE  ? sz_weights.vague_word
           : token->roles & SZ_ROLE_SELF ? sz_weights.self_word
           : token->is_trailing          ? sz_weights.trailing_word
                                         : 1;
}

static void add_word(planner *p, apr_size_t at)
{
    const sz_token *token = &p->phrase.tokens[at];
    concept c = open_concept(p, weight_of(token) * p->trust[at]);
    usage found = usage_of(p, token->term);

    c.is_head = token->is_head;
    if (found.tools) {
        c.rarity = rarity_of(p, found);
    }
    add_used(p, &c, token->term, found, 1, 1);
    if (!token->word.is_syllable
        && !(token->is_verb && token->roles & SZ_ROLE_GENERIC)) {
        add_stand_ins(p, &c, at);
    }
    p->plan.full_gain += c.best_gain;
    p->names_something |= at > 0 && token->word.is_capital
                          && !token->word.starts_clause && !found.labels;
}

static void add_phrase(planner *p, const sz_token *first)
{
    sz_word pair = joined(first);
    const sz_term *term = find(p, SZ_TERM_PAIR, &pair);
    concept c =
        open_concept(p, first->word.is_syllable ? 1 : sz_weights.phrase);

    add_used(p, &c, term, usage_of(p, term), 1, 0);
}

/* A thing that is called by its name has to be looked up first. */
static void add_implied_search(planner *p)
{
    const sz_term *term =
        sz_terms_find(p->index->terms, SZ_TERM_WORD, sz_str_of("search"));
    concept c = open_concept(p, sz_weights.implied_search);

    add(p, &c, term, 1);
}

typedef struct {
    const planner *planner;
    const sz_term *best;
    apr_uint32_t best_use;
} correction;

static void consider(void *baton, const sz_term *term)
{
    correction *c = baton;
    usage found = usage_of(c->planner, term);
    apr_uint32_t use = found.tools + found.labels + (term->action != 0);

    if (use > c->best_use && !(term->roles & SZ_ROLE_STOP)) {
        c->best = term;
        c->best_use = use;
    }
}

/* Whether the word means anything to a visible tool, as it is written. */
static int is_understood(planner *p, apr_size_t at)
{
    const sz_token *token = &p->phrase.tokens[at];

    if (token->roles || token->action
        || (token->term && token->term->synonyms)) {
        return 1;
    }
    for (apr_uint32_t i = 0; token->term && i < token->term->count; i++) {
        if (sz_view_shows(p->view, token->term->postings[i].tool)) {
            return 1;
        }
    }
    int before = p->plan.matches->nelts;
    concept trial = open_concept(p, 1);

    add_stand_ins(p, &trial, at);
    p->plan.matches->nelts = before;
    return trial.best_gain > 0;
}

static void correct_typo(planner *p, apr_size_t at)
{
    sz_token *token = &p->phrase.tokens[at];
    correction found = {.planner = p};

    p->trust[at] = 1;
    if (token->word.len < MIN_TYPO || token->word.is_syllable
        || is_number(&token->word) || is_understood(p, at)) {
        return;
    }
    sz_spelling_visit(p->index->terms, sz_word_str(&token->word), consider,
                      &found);
    if (found.best) {
        p->names_something |= at > 0 && token->word.is_capital;
        p->trust[at] = sz_weights.typo;
        token->word.len = 0;
        sz_word_append(&token->word, found.best->text);
        sz_token_bind(token, found.best);
    }
}

static void read_phrase(planner *p, sz_str text)
{
    sz_phrase *phrase = &p->phrase;
    sz_word_reader reader = sz_words_of(text);

    phrase->count = 0;
    while (phrase->count < SZ_PHRASE_MAX_WORDS
           && sz_token_read(&phrase->tokens[phrase->count], &reader)) {
        sz_token *token = &phrase->tokens[phrase->count++];

        sz_token_bind(token, find(p, SZ_TERM_WORD, &token->word));
    }
    for (apr_size_t i = 0; i < phrase->count; i++) {
        correct_typo(p, i);
    }
    sz_phrase_parse(phrase);
}

static int is_repeated(const sz_phrase *phrase, const sz_token *token)
{
    for (const sz_token *other = phrase->tokens; other < token; other++) {
        if (sz_str_equals(sz_word_str(&other->word),
                          sz_word_str(&token->word))) {
            return 1;
        }
    }
    return 0;
}

static void add_words(planner *p, unsigned ignored_roles)
{
    for (apr_size_t i = 0; i < p->phrase.count; i++) {
        const sz_token *token = &p->phrase.tokens[i];

        if (token->roles & ignored_roles) {
            continue;
        }
        if (!is_repeated(&p->phrase, token)) {
            add_word(p, i);
        }
        if (i + 1 < p->phrase.count) {
            add_phrase(p, token);
        }
    }
}

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool)
{
    planner p;
    int has_content = 0;

    p.index = index;
    p.view = view;
    p.visible = sz_view_total(view);
    p.names_something = 0;
    p.plan = (sz_plan){.matches = apr_array_make(pool, 32, sizeof(sz_match))};
    read_phrase(&p, text);
    for (apr_size_t i = 0; i < p.phrase.count; i++) {
        has_content |= !(p.phrase.tokens[i].roles & SZ_ROLE_STOP);
    }
    add_words(&p, has_content ? SZ_ROLE_STOP : 0);
    if (p.names_something) {
        add_implied_search(&p);
    }
    p.plan.has_words = p.phrase.count > 0;
    p.plan.action = p.phrase.action == SZ_ACTION_GET && p.phrase.is_plural
                        ? SZ_ACTION_LIST
                        : p.phrase.action;
    return p.plan;
}
