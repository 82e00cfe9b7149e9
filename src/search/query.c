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

/* One word of the query while its matches are gathered. Until it is closed,
 * a match's gain is its term's rarity. */
typedef struct {
    int first;    /* match */
    float rarity; /* of the word, under its commonest spelling */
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

static concept open_concept(const planner *p)
{
    return (concept){.first = p->plan.matches->nelts, .rarity = HUGE_VALF};
}

/* No stand-in counts as rarer than the word itself. */
static void close_concept(planner *p, const concept *c, float weight)
{
    for (int i = c->first; i < p->plan.matches->nelts; i++) {
        sz_match *match = &APR_ARRAY_IDX(p->plan.matches, i, sz_match);

        match->gain = weight * match->likeness * fminf(match->gain, c->rarity);
    }
}

static void add_used(planner *p, concept *c, const sz_term *term, usage found,
                     float likeness, float cover)
{
    if (!found.tools) {
        return;
    }
    float rarity = rarity_of(p, found);

    APR_ARRAY_PUSH(p->plan.matches, sz_match) =
        (sz_match){term,   (apr_uint32_t)c->first + 1, likeness,
                   rarity, likeness * cover,           c->is_head};
    if (likeness >= sz_weights.same_word) {
        c->rarity = fminf(c->rarity, rarity);
    }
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

static int has_vowel(const sz_word *word)
{
    for (apr_size_t i = 0; i < word->len; i++) {
        if (strchr("aeiouy", word->text[i])) {
            return 1;
        }
    }
    return 0;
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
    if ((!c->in_label && !token->action) || !has_vowel(&token->word)) {
        add(p, c, find(p, SZ_TERM_INITIALS, &token->word), sz_weights.initials);
    }
}

static float weight_of(const sz_token *token)
{

    return token->roles & SZ_ROLE_VAGUE  ? sz_weights.vague_word
           : token->roles & SZ_ROLE_SELF ? sz_weights.self_word

                                         : 1;
}

/* Whether a syllable has a neighbour, so that pairs stand for it. */
static int is_in_run(const sz_phrase *phrase, const sz_token *token)
{
    return token->word.is_syllable
           && ((token > phrase->tokens && token[-1].word.is_syllable
                && token->word.is_glued)
               || (token + 1 < phrase->tokens + phrase->count
                   && token[1].word.is_syllable && token[1].word.is_glued));
}

static void add_word(planner *p, apr_size_t at)
{
    const sz_token *token = &p->phrase.tokens[at];
    concept c = open_concept(p);
    usage found = usage_of(p, token->term);

    c.is_head = token->is_head;

    add_used(p, &c, token->term, found, 1, 1);
    if (!token->word.is_syllable) {
        add_stand_ins(p, &c, at);
    }

    close_concept(p, &c, weight_of(token) * p->trust[at]);
    p->names_something |= at > 0 && token->word.is_capital
                          && !token->word.starts_clause && !found.labels;
}

static void add_phrase(planner *p, const sz_token *first)
{
    sz_word pair = joined(first);
    const sz_term *term = find(p, SZ_TERM_PAIR, &pair);
    concept c = open_concept(p);

    add_used(p, &c, term, usage_of(p, term), 1,
             first->word.is_syllable ? 0.5F : 0);
    close_concept(p, &c, first->word.is_syllable ? 1 : sz_weights.phrase);
}

/* Stop words that mean something together: "who am". */
static void add_idiom(planner *p, const sz_token *first)
{
    sz_word pair = joined(first);
    concept c = open_concept(p);

    c.is_head = 1;
    add_synonyms(p, &c, find(p, SZ_TERM_PAIR, &pair), 1);
    close_concept(p, &c, 1);
}

static void add_term(planner *p, sz_term_kind kind, sz_str text, float weight)
{
    concept c = open_concept(p);

    add(p, &c, sz_terms_find(p->index->terms, kind, text), 1);
    close_concept(p, &c, weight);
}

typedef struct {
    const planner *planner;
    const sz_term *best;
    apr_uint32_t best_use;
    int is_plural;
} correction;

static void consider(void *baton, const sz_term *term, int is_plural)
{
    correction *c = baton;
    usage found = usage_of(c->planner, term);
    apr_uint32_t use =
        found.tools + 4 * found.labels + (term->action || term->synonyms);

    if (use > c->best_use && !(term->roles & SZ_ROLE_STOP)) {
        c->best = term;
        c->best_use = use;
        c->is_plural = is_plural;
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
    concept trial = open_concept(p);

    add_stand_ins(p, &trial, at);
    int added = p->plan.matches->nelts - before;

    p->plan.matches->nelts = before;
    return added > 0;
}

/* A capital in the middle of a sentence. */
static int is_proper_noun(const sz_phrase *phrase, const sz_token *token)
{
    const sz_word *word = &token->word;

    return token > phrase->tokens && word->is_capital && !word->starts_clause
           && !word->is_glued && !token[-1].word.is_capital;
}

/* `source` is about to read the token again, as it was typed. */
static void correct_typo(planner *p, apr_size_t at, sz_word_reader source)
{
    sz_token *token = &p->phrase.tokens[at];
    correction found = {.planner = p};
    sz_word typed;

    p->trust[at] = 1;
    if (token->word.is_syllable || is_number(&token->word)
        || is_proper_noun(&p->phrase, token) || is_understood(p, at)
        || !sz_words_next(&source, &typed) || typed.len < MIN_TYPO) {
        return;
    }
    sz_spelling_visit(p->index->terms, &typed, consider, &found);
    if (found.best) {
        p->trust[at] = sz_weights.typo;
        token->is_plural = found.is_plural;
        token->word.len = 0;
        sz_word_append(&token->word, found.best->text);
        sz_token_bind(token, found.best);
    }
}

static void read_phrase(planner *p, sz_str text)
{
    sz_phrase *phrase = &p->phrase;
    sz_word_reader sources[SZ_PHRASE_MAX_WORDS];
    sz_word_reader reader = sz_words_of(text);

    for (phrase->count = 0; phrase->count < SZ_PHRASE_MAX_WORDS;
         phrase->count++) {
        sz_token *token = &phrase->tokens[phrase->count];

        sources[phrase->count] = reader;
        if (!sz_token_read(token, &reader)) {
            break;
        }
        sz_token_bind(token, find(p, SZ_TERM_WORD, &token->word));
    }
    for (apr_size_t i = 0; i < phrase->count; i++) {
        correct_typo(p, i, sources[i]);
    }
    sz_phrase_parse(phrase, 1);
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

/* A generic verb counts through the plan's action, and a syllable through its
 * pairs. */
static int is_subject(const sz_phrase *phrase, const sz_token *token)
{
    return !(token->roles & SZ_ROLE_STOP)
           && !(token->is_verb && token->roles & SZ_ROLE_GENERIC)
           && !is_in_run(phrase, token);
}

static void add_words(planner *p)
{
    const sz_phrase *phrase = &p->phrase;
    int has_subject = 0;

    for (apr_size_t i = 0; i < phrase->count; i++) {
        const sz_token *token = &phrase->tokens[i];

        if (is_subject(phrase, token) && !is_repeated(phrase, token)) {
            has_subject = 1;
            add_word(p, i);
        }
        else if (token->is_verb) {
            add_term(p, SZ_TERM_KEYWORD, sz_word_str(&token->word), 1);
        }
        if (i + 1 == phrase->count) {
            break;
        }
        if (token[0].roles & token[1].roles & SZ_ROLE_STOP) {
            add_idiom(p, token);
        }
        else if (!((token[0].roles | token[1].roles) & SZ_ROLE_STOP)) {
            add_phrase(p, token);
        }
    }
    /* The other words must do when there is nothing else. */
    if (!has_subject && !p->plan.matches->nelts) {
        for (apr_size_t i = 0; i < phrase->count; i++) {
            add_word(p, i);
        }
    }
}

static void choose_action(sz_plan *plan, const sz_phrase *phrase)
{
    sz_action action = phrase->action;
    const sz_token *lead = phrase->lead;

    if (action == SZ_ACTION_GET && phrase->is_plural) {
        action = SZ_ACTION_LIST;
    }
    memcpy(plan->fit,
           !action && phrase->is_plural ? sz_weights.plural_fit
                                        : sz_weights.fit[action],
           sizeof(plan->fit));
    plan->verb = lead && !lead->is_plural ? lead->term : NULL;
    plan->same_verb =
        1
        + (!plan->verb                     ? 0
           : lead->roles & SZ_ROLE_GENERIC ? sz_weights.same_generic_verb
                                           : sz_weights.same_verb);
}

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool)
{
    planner p; /* too large to clear */

    p.index = index;
    p.view = view;
    p.visible = sz_view_total(view);
    p.names_something = 0;
    p.plan = (sz_plan){.matches = apr_array_make(pool, 32, sizeof(sz_match))};
    read_phrase(&p, text);
    add_words(&p);
    p.plan.first_implied = p.plan.matches->nelts;
    /* A thing that is called by its name has to be looked up first. */
    if (p.names_something && p.plan.matches->nelts) {
        add_term(&p, SZ_TERM_WORD, sz_str_of("search"),
                 sz_weights.implied_search);
    }
    choose_action(&p.plan, &p.phrase);
    p.plan.has_words = p.phrase.count > 0;
    return p.plan;
}
