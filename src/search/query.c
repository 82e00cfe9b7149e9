#include "search/query.h"

#include "search/weights.h"

/* A longer query has unknown words whatever it asks for. */
#define MOST_DOUBTED_WORDS 6

typedef struct {
    sz_scope scope;
    sz_wording wording;
    bool names_something;
    bool has_unknown_word;
} planner;

static void add_term(planner *p, const sz_term *term, sz_part_of_query part,
                     float weight, float cover)
{
    sz_concept concept = sz_concept_open(&p->scope, part);

    sz_concept_add(&concept, term, 1, cover);
    sz_concept_close(&concept, weight, false);
}

static sz_part_of_query part_of(const sz_token *token)
{
    if (token->is_verb) {
        return SZ_PART_VERB;
    }
    if (token->roles & (SZ_ROLE_VAGUE | SZ_ROLE_SELF)) {
        return SZ_PART_QUALIFIER;
    }
    return token->is_head ? SZ_PART_HEAD : SZ_PART_NOUN;
}

static float weight_of(const sz_scope *scope, const sz_token *token)
{
    bool is_incidental = sz_word_is_number(&token->word) || token->word.len == 1
                         || token->roles & (SZ_ROLE_GENERIC | SZ_ROLE_OPENER)
                         || sz_action_reads(token->action);

    if (token->roles & SZ_ROLE_VAGUE) {
        return sz_weights.vague_word;
    }
    if (token->roles & SZ_ROLE_SELF) {
        return sz_weights.self_word;
    }
    return is_incidental ? sz_scope_blend(scope, sz_weights.incidental_word)
                         : 1;
}

/* A word that no visible tool has, where it would name the subject. */
static bool is_unknown(const sz_concept *concept, const sz_token *token)
{
    return concept->scope->matches->nelts == concept->first
           && concept->part >= SZ_PART_NOUN && !token->is_trailing
           && !token->word.is_syllable && !sz_word_is_number(&token->word);
}

static void add_word(planner *p, apr_size_t at)
{
    const sz_token *token = &p->wording.phrase.tokens[at];
    sz_concept concept = sz_concept_open(&p->scope, part_of(token));

    sz_concept_add(&concept, token->term, 1, 1);
    p->names_something |= at > 0 && token->word.is_capital
                          && !token->word.starts_clause && !concept.in_label
                          && concept.part != SZ_PART_QUALIFIER;
    if (!token->word.is_syllable) {
        sz_concept_add_stand_ins(&concept, &p->wording.phrase, token);
    }
    p->has_unknown_word |= is_unknown(&concept, token);
    sz_concept_close(&concept,
                     weight_of(&p->scope, token) * p->wording.trust[at],
                     token->is_trailing);
}

static void add_pair(planner *p, const sz_token *first)
{
    sz_word pair = sz_word_join(&first[0].word, &first[1].word);
    const sz_term *term = sz_scope_find(&p->scope, SZ_TERM_PAIR, &pair);

    if (first[0].roles & first[1].roles & SZ_ROLE_STOP) {
        /* Stop words may mean something together: "who am". */
        sz_concept concept = sz_concept_open(&p->scope, SZ_PART_HEAD);

        sz_concept_add_synonyms(&concept, term, 1);
        sz_concept_close(&concept, 1, false);
    }
    else if (first[0].word.is_syllable && first[1].word.is_syllable) {
        add_term(p, term, SZ_PART_NOUN, 1, 0.5F);
    }
    else if (!((first[0].roles | first[1].roles) & SZ_ROLE_STOP)) {
        add_term(p, term, SZ_PART_QUALIFIER,
                 sz_scope_blend(&p->scope, sz_weights.phrase), 0);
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
    const sz_phrase *phrase = &p->wording.phrase;
    bool has_subject = false;
    bool has_noun = false;

    for (apr_size_t i = 0; i < phrase->count; i++) {
        const sz_token *token = &phrase->tokens[i];

        p->has_unknown_word |= p->wording.trust[i] < 1 && !token->is_trailing;
        if (is_subject(phrase, i)) {
            has_subject = true;
            has_noun |= !(token->roles & SZ_ROLE_VAGUE);
            add_word(p, i);
        }
        else if (token->is_verb) {
            add_term(p, sz_scope_find(&p->scope, SZ_TERM_KEYWORD, &token->word),
                     SZ_PART_NOUN, 1, 1);
        }
        if (i + 1 < phrase->count) {
            add_pair(p, token);
        }
    }
    /* An API's name alone finds all of its tools. */
    for (int i = 0; !has_noun && i < p->wording.api_word_count; i++) {
        add_term(p, p->wording.api_words[i].term, SZ_PART_NOUN, 1, 0);
    }
    /* The other words must do when there is nothing else. */
    if (!has_subject && !p->scope.matches->nelts) {
        for (apr_size_t i = 0; i < phrase->count; i++) {
            add_word(p, i);
        }
    }
}

static bool has_in_label(const sz_plan *plan, sz_part_of_query part,
                         apr_uint32_t tool)
{
    for (int i = 0; i < plan->matches->nelts; i++) {
        const sz_match *match = &APR_ARRAY_IDX(plan->matches, i, sz_match);
        const sz_posting *posting =
            match->part == part ? sz_term_posting(match->term, tool) : NULL;

        if (posting && posting->in_label) {
            return true;
        }
    }
    return false;
}

/* Whether a visible tool is called by both the verb and the head. */
static bool has_own_tool(const sz_plan *plan, const sz_view *view)
{
    for (int i = 0; i < plan->matches->nelts; i++) {
        const sz_match *match = &APR_ARRAY_IDX(plan->matches, i, sz_match);

        for (apr_uint32_t j = 0;
             match->part == SZ_PART_VERB && j < match->term->count; j++) {
            const sz_posting *posting = &match->term->postings[j];

            if (posting->in_label && sz_view_shows(view, posting->tool)
                && has_in_label(plan, SZ_PART_HEAD, posting->tool)) {
                return true;
            }
        }
    }
    return false;
}

static void choose_fit(sz_plan *plan, const planner *p, float grammar)
{
    const sz_phrase *phrase = &p->wording.phrase;
    const sz_token *lead = phrase->lead;
    const float *fit = sz_weights.fit[phrase->action];
    float bonus = 0;

    if (phrase->is_plural && phrase->action == SZ_ACTION_GET) {
        fit = sz_weights.fit[SZ_ACTION_LIST];
    }
    else if (phrase->is_plural && phrase->action == SZ_ACTION_NONE) {
        fit = sz_weights.plural_fit;
    }
    else if (phrase->action == SZ_ACTION_OTHER
             && !has_own_tool(plan, p->scope.view)) {
        /* With no tool to "close" an issue, that is a change of its state. */
        fit = sz_weights.change_fit;
    }
    if (lead && lead->term && !lead->is_plural) {
        plan->verb = lead->term;
        bonus = lead->roles & SZ_ROLE_GENERIC ? sz_weights.same_generic_verb
                                              : sz_weights.same_verb;
    }
    for (int action = 0; action < SZ_ACTION_COUNT; action++) {
        plan->fit[0][action] = 1 - (1 - fit[action]) * grammar;
        plan->fit[1][action] = plan->fit[0][action] * (1 + bonus);
    }
    plan->greatest_factor *= 1 + bonus;
}

static void favour_apis(sz_plan *plan, const planner *p, apr_pool_t *pool)
{
    apr_size_t tools = p->scope.index->catalog->count;
    float *factors = apr_palloc(pool, tools * sizeof(*factors));

    for (apr_size_t id = 0; id < tools; id++) {
        factors[id] = 1;
    }
    for (int i = 0; i < p->wording.api_word_count; i++) {
        const sz_api_word *word = &p->wording.api_words[i];
        float factor = word->is_exclusive ? sz_weights.named_api
                                          : sz_weights.mentioned_api;

        for (apr_uint32_t j = 0; j < word->term->count; j++) {
            factors[word->term->postings[j].tool] *= factor;
        }
        plan->greatest_factor *= factor;
    }
    plan->api_factors = factors;
}

static float measure_sentence(const sz_phrase *phrase)
{
    float extra = (float)phrase->count - sz_weights.keyword_words;

    return extra > 0 ? extra / (extra + sz_weights.half_sentence_words) : 0;
}

/* A thing that is called by its name has to be looked up first. Returns whether
 * a tool can do that. */
static bool imply_search(planner *p)
{
    int before = p->scope.matches->nelts;

    if (p->names_something && before) {
        add_term(p,
                 sz_terms_find(p->scope.index->terms, SZ_TERM_WORD,
                               sz_str_of("search")),
                 SZ_PART_QUALIFIER, sz_weights.implied_search, 1);
    }
    return p->scope.matches->nelts > before;
}

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool)
{
    sz_plan plan = {.matches = apr_array_make(pool, 32, sizeof(sz_match)),
                    .greatest_factor = 1};
    planner p; /* too large to clear */
    const sz_phrase *phrase = &p.wording.phrase;

    p.scope = (sz_scope){index, view, plan.matches, 0};
    p.names_something = p.has_unknown_word = false;
    sz_wording_read(&p.wording, &p.scope, text);
    p.scope.sentence = measure_sentence(phrase);
    add_words(&p);
    plan.first_implied = plan.matches->nelts;

    bool can_look_up = imply_search(&p);
    float grammar = sz_scope_blend(&p.scope, sz_weights.grammar);

    plan.is_doubtful = p.has_unknown_word && !can_look_up && phrase->count > 1
                       && phrase->count <= MOST_DOUBTED_WORDS;
    plan.creates = phrase->action == SZ_ACTION_CREATE;
    plan.only_reads = sz_phrase_only_reads(phrase);
    if (p.wording.api_word_count) {
        favour_apis(&plan, &p, pool);
    }
    for (int i = 0; i < SZ_SHARE_COUNT; i++) {
        plan.covered[i] = (unsigned)(sz_weights.covered[i] * grammar);
    }
    plan.best_covered = (unsigned)(sz_weights.best_covered * grammar);
    plan.kinship = sz_scope_blend(&p.scope, sz_weights.kinship);
    plan.close = sz_scope_blend(&p.scope, sz_weights.close);
    choose_fit(&plan, &p, grammar);
    return plan;
}
