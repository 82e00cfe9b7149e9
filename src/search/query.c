#include "search/query.h"

#include "base/characters.h"
#include "search/spelling.h"
#include "search/weights.h"

/* Shorter words are too near to too many others. */
#define MIN_CORRECTED 4

typedef struct {
    sz_scope scope;
    sz_phrase phrase;
    float trust[SZ_PHRASE_MAX_WORDS]; /* by token; below 1 once corrected */
    bool names_something;
} planner;

static const sz_term *find(const planner *p, sz_term_kind kind, sz_str text)
{
    return sz_terms_find(p->scope.terms, kind, text);
}

static bool is_visible(const planner *p, const sz_term *term)
{
    for (apr_uint32_t i = 0; term && i < term->count; i++) {
        if (sz_view_shows(p->scope.view, term->postings[i].tool)) {
            return true;
        }
    }
    return false;
}

static bool is_in_lexicon(const sz_term *term)
{
    return term && (term->roles || term->action || term->synonyms);
}

static bool is_understood(const planner *p, const sz_token *token)
{
    if (is_in_lexicon(token->term) || is_visible(p, token->term)) {
        return true;
    }
    sz_concept trial = sz_concept_open(&p->scope, false);

    sz_concept_add_stand_ins(&trial, &p->phrase, token);
    return sz_concept_discard(&trial);
}

/* A capital in the middle of a sentence. */
static bool is_proper_noun(const sz_phrase *phrase, const sz_token *token)
{
    const sz_word *word = &token->word;

    return token > phrase->tokens && word->is_capital && !word->starts_clause
           && !word->is_glued && !token[-1].word.is_capital;
}

typedef struct {
    const sz_view *view;
    const sz_term *term;
    apr_uint32_t use;
    int is_plural;
} correction;

/* The word in most use wins. */
static void consider(void *baton, const sz_term *term, int is_plural)
{
    correction *best = baton;
    sz_usage usage = sz_usage_of(best->view, term);
    apr_uint32_t use = usage.tools + 4 * usage.labels + is_in_lexicon(term);

    if (use > best->use && !(term->roles & SZ_ROLE_STOP)) {
        *best = (correction){best->view, term, use, is_plural};
    }
}

/* The word without an ending of a language other than English. */
static const sz_term *find_root(const planner *p, sz_str text)
{
    for (apr_size_t len = text.len - 1;
         len >= MIN_CORRECTED && 5 * len >= 3 * text.len; len--) {
        const sz_term *term = find(p, SZ_TERM_WORD, (sz_str){text.ptr, len});

        if (is_visible(p, term) && !(term->roles & SZ_ROLE_STOP)) {
            return term;
        }
    }
    return NULL;
}

/* Replace a word that means nothing to any visible tool. `source` is about to
 * read it again, as it was typed. */
static void correct(planner *p, apr_size_t at, sz_word_reader source)
{
    sz_token *token = &p->phrase.tokens[at];
    correction best = {.view = p->scope.view};
    sz_word typed;

    p->trust[at] = 1;
    if (token->word.is_syllable || sz_word_is_number(&token->word)
        || is_proper_noun(&p->phrase, token) || is_understood(p, token)
        || !sz_words_next(&source, &typed)
        || sz_characters_count(sz_word_str(&typed)) < MIN_CORRECTED) {
        return;
    }
    sz_spelling_visit(p->scope.terms, &typed, consider, &best);
    best.term = best.term ? best.term : find_root(p, sz_word_str(&typed));
    if (best.term) {
        p->trust[at] = sz_weights.typo;
        token->is_plural = best.is_plural;
        token->word.len = 0;
        sz_word_append(&token->word, best.term->text);
        sz_token_bind(token, best.term);
    }
}

static void read_phrase(planner *p, sz_str text)
{
    sz_phrase *phrase = &p->phrase;
    sz_word_reader sources[SZ_PHRASE_MAX_WORDS];
    sz_word_reader reader = sz_words_of(text);
    apr_size_t count = 0;

    for (; count < SZ_PHRASE_MAX_WORDS; count++) {
        sz_token *token = &phrase->tokens[count];

        sources[count] = reader;
        if (!sz_token_read(token, &reader)) {
            break;
        }
        sz_token_bind(token, find(p, SZ_TERM_WORD, sz_word_str(&token->word)));
    }
    phrase->count = count;
    for (apr_size_t i = 0; i < count; i++) {
        correct(p, i, sources[i]);
    }
    sz_phrase_parse(phrase, true);
}

static void add_term(planner *p, const sz_term *term, float weight, float cover)
{
    sz_concept concept = sz_concept_open(&p->scope, false);

    sz_concept_add(&concept, term, 1, cover);
    sz_concept_close(&concept, weight);
}

static void add_word(planner *p, apr_size_t at)
{
    const sz_token *token = &p->phrase.tokens[at];
    sz_concept concept = sz_concept_open(&p->scope, token->is_head);
    float weight = token->roles & SZ_ROLE_VAGUE  ? sz_weights.vague_word
                   : token->roles & SZ_ROLE_SELF ? sz_weights.self_word
                                                 : 1;

    sz_concept_add(&concept, token->term, 1, 1);
    p->names_something |= at > 0 && token->word.is_capital
                          && !token->word.starts_clause && !concept.in_label;
    if (!token->word.is_syllable) {
        sz_concept_add_stand_ins(&concept, &p->phrase, token);
    }
    sz_concept_close(&concept, weight * p->trust[at]);
}

static void add_pair(planner *p, const sz_token *first)
{
    sz_word pair = sz_word_join(&first[0].word, &first[1].word);
    const sz_term *term = find(p, SZ_TERM_PAIR, sz_word_str(&pair));

    if (first[0].roles & first[1].roles & SZ_ROLE_STOP) {
        /* Stop words may mean something together: "who am". */
        sz_concept concept = sz_concept_open(&p->scope, true);

        sz_concept_add_synonyms(&concept, term, 1);
        sz_concept_close(&concept, 1);
    }
    else if (first[0].word.is_syllable && first[1].word.is_syllable) {
        add_term(p, term, 1, 0.5F);
    }
    else if (!((first[0].roles | first[1].roles) & SZ_ROLE_STOP)) {
        add_term(p, term, sz_weights.phrase, 0);
    }
}

static bool continues_run(const sz_token *token)
{
    return token[-1].word.is_syllable && token->word.is_syllable
           && token->word.is_glued;
}

/* A generic verb counts through the plan's fit, and a syllable that has a
 * neighbour through their pair. */
static bool is_subject(const sz_phrase *phrase, apr_size_t at)
{
    const sz_token *token = &phrase->tokens[at];

    for (const sz_token *other = phrase->tokens; other < token; other++) {
        if (!other->is_verb
            && sz_str_equals(sz_word_str(&other->word),
                             sz_word_str(&token->word))) {
            return false;
        }
    }
    return !(token->roles & SZ_ROLE_STOP)
           && !(token->is_verb && token->roles & SZ_ROLE_GENERIC)
           && !(at > 0 && continues_run(token))
           && !(at + 1 < phrase->count && continues_run(token + 1));
}

static void add_words(planner *p)
{
    const sz_phrase *phrase = &p->phrase;
    bool has_subject = false;

    for (apr_size_t i = 0; i < phrase->count; i++) {
        const sz_token *token = &phrase->tokens[i];

        if (is_subject(phrase, i)) {
            has_subject = true;
            add_word(p, i);
        }
        else if (token->is_verb) {
            add_term(p, find(p, SZ_TERM_KEYWORD, sz_word_str(&token->word)), 1,
                     1);
        }
        if (i + 1 < phrase->count) {
            add_pair(p, token);
        }
    }
    /* The other words must do when there is nothing else. */
    if (!has_subject && !p->scope.matches->nelts) {
        for (apr_size_t i = 0; i < phrase->count; i++) {
            add_word(p, i);
        }
    }
}

static void choose_fit(sz_plan *plan, const sz_phrase *phrase)
{
    const sz_token *lead = phrase->lead;
    const float *fit = sz_weights.fit[phrase->action];
    float bonus = 0;

    if (phrase->is_plural && phrase->action == SZ_ACTION_GET) {
        fit = sz_weights.fit[SZ_ACTION_LIST];
    }
    else if (phrase->is_plural && phrase->action == SZ_ACTION_NONE) {
        fit = sz_weights.plural_fit;
    }
    if (lead && lead->term && !lead->is_plural) {
        plan->verb = lead->term;
        bonus = lead->roles & SZ_ROLE_GENERIC ? sz_weights.same_generic_verb
                                              : sz_weights.same_verb;
    }
    for (int action = 0; action < SZ_ACTION_COUNT; action++) {
        plan->fit[0][action] = fit[action];
        plan->fit[1][action] = fit[action] * (1 + bonus);
    }
}

sz_plan sz_query_plan(const sz_terms *terms, const sz_view *view, sz_str text,
                      apr_pool_t *pool)
{
    sz_plan plan = {.matches = apr_array_make(pool, 32, sizeof(sz_match))};
    planner p; /* too large to clear */

    p.scope = (sz_scope){terms, view, plan.matches};
    p.names_something = false;
    read_phrase(&p, text);
    add_words(&p);
    plan.has_words = p.phrase.count > 0;
    plan.first_implied = plan.matches->nelts;
    /* A thing that is called by its name has to be looked up first. */
    if (p.names_something && plan.matches->nelts) {
        add_term(&p, find(&p, SZ_TERM_WORD, sz_str_of("search")),
                 sz_weights.implied_search, 1);
    }
    choose_fit(&plan, &p.phrase);
    return plan;
}
