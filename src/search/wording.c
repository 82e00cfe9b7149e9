#include "search/wording.h"

#include "apr_lib.h"

#include "base/characters.h"
#include "search/spelling.h"
#include "search/weights.h"

/* Shorter words are too near to too many others. */
#define MIN_CORRECTED 4

static bool is_visible(const sz_scope *scope, const sz_term *term)
{
    for (apr_uint32_t i = 0; term && i < term->count; i++) {
        if (sz_view_shows(scope->view, term->postings[i].tool)) {
            return true;
        }
    }
    return false;
}

static bool is_in_lexicon(const sz_term *term)
{
    return term && (term->roles || term->action || term->synonyms);
}

static bool is_understood(const sz_scope *scope, const sz_phrase *phrase,
                          const sz_token *token)
{
    if (token->roles || is_in_lexicon(token->term)
        || is_visible(scope, token->term)) {
        return true;
    }
    sz_concept trial = sz_concept_open(scope, SZ_PART_NOUN);

    sz_concept_add_stand_ins(&trial, phrase, token);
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
    bool is_plural;
} correction;

/* The word in most use wins. */
static void consider(void *baton, const sz_term *term, bool is_plural)
{
    correction *best = baton;
    sz_usage usage = sz_usage_of(best->view, term);
    apr_uint32_t use = usage.tools + 4 * usage.labels + is_in_lexicon(term);

    if (use > best->use && !(term->roles & SZ_ROLE_STOP)) {
        *best = (correction){best->view, term, use, is_plural};
    }
}

/* The word without an ending of a language other than English. */
static const sz_term *find_root(const sz_scope *scope, sz_str text)
{
    for (apr_size_t len = text.len - 1;
         len >= MIN_CORRECTED && 5 * len >= 3 * text.len; len--) {
        const sz_term *term = sz_terms_find(scope->index->terms, SZ_TERM_WORD,
                                            (sz_str){text.ptr, len});

        if (is_visible(scope, term) && !(term->roles & SZ_ROLE_STOP)) {
            return term;
        }
    }
    return NULL;
}

/* Replace a word that means nothing to any visible tool. `source` is about to
 * read it again, as it was typed. */
static void correct(sz_wording *wording, const sz_scope *scope, apr_size_t at,
                    sz_word_reader source)
{
    sz_token *token = &wording->phrase.tokens[at];
    correction best = {.view = scope->view};
    sz_word typed;

    wording->trust[at] = 1;
    if (token->word.is_syllable || sz_word_is_number(&token->word)
        || is_proper_noun(&wording->phrase, token)
        || is_understood(scope, &wording->phrase, token)
        || !sz_words_next(&source, &typed)
        || sz_characters_count(sz_word_str(&typed)) < MIN_CORRECTED) {
        return;
    }
    sz_spelling_visit(scope->index->terms, &typed, consider, &best);
    best.term = best.term ? best.term : find_root(scope, sz_word_str(&typed));
    if (best.term) {
        wording->trust[at] = sz_weights.typo;
        token->is_plural = best.is_plural;
        token->word.len = 0;
        sz_word_append(&token->word, best.term->text);
        sz_token_bind(token, best.term);
    }
}

/* "WordPress" is one word where an API is called "wordpress". */
static void take_rest_of_api_word(const sz_scope *scope, sz_token *token,
                                  sz_word_reader *reader)
{
    sz_word_reader ahead = *reader;
    sz_token rest;

    if (ahead.at == ahead.end || !apr_isupper(*ahead.at)
        || !sz_token_read(&rest, &ahead)) {
        return;
    }
    sz_word whole = sz_word_join(&token->word, &rest.word);

    if (is_visible(scope, sz_scope_find(scope, SZ_TERM_API, &whole))) {
        token->word = whole;
        *reader = ahead;
    }
}

/* A word of an API's name says only where to look, unless a route has it too,
 * as in "Orders API". */
static void note_api_word(sz_wording *wording, const sz_scope *scope,
                          sz_token *token)
{
    const sz_term *api = sz_scope_find(scope, SZ_TERM_API, &token->word);
    const sz_term *word = token->term;
    bool is_exclusive = !token->action;
    bool is_in_route = false;

    if (wording->api_word_count == SZ_MAX_API_WORDS
        || !is_visible(scope, api)) {
        return;
    }
    for (apr_uint32_t i = 0; word && i < word->count; i++) {
        const sz_posting *posting = &word->postings[i];

        if (posting->in_label && sz_view_shows(scope->view, posting->tool)) {
            is_exclusive &= sz_term_posting(api, posting->tool) != NULL;
            is_in_route |= posting->shares[SZ_LABEL_ROUTE] > 0;
        }
    }
    if (is_exclusive && !is_in_route) {
        token->roles |= SZ_ROLE_VAGUE;
    }
    wording->api_words[wording->api_word_count++] =
        (sz_api_word){api, is_exclusive};
}

static bool may_be_noun_or_verb(const sz_token *token)
{
    return token->roles & SZ_ROLE_NOUN_TOO && !(token->roles & SZ_ROLE_GENERIC);
}

/* Whether several summaries have the two words, and none as its verb. */
static bool is_compound_noun(const sz_scope *scope, const sz_token *first)
{
    sz_word pair = sz_word_join(&first[0].word, &first[1].word);
    const sz_term *term = sz_scope_find(scope, SZ_TERM_PAIR, &pair);
    int uses = 0;

    for (apr_uint32_t i = 0; term && i < term->count; i++) {
        const sz_posting *posting = &term->postings[i];

        if (!posting->shares[SZ_LABEL_SUMMARY]
            || !sz_view_shows(scope->view, posting->tool)) {
            continue;
        }
        if (scope->index->traits[posting->tool].verb == first->term) {
            return false;
        }
        uses++;
    }
    return uses > 1;
}

/* "pull request diff" neither pulls nor requests. */
static void note_compound_noun(const sz_scope *scope, sz_token *first)
{
    if (!may_be_noun_or_verb(first) || first[1].roles & SZ_ROLE_STOP
        || !is_compound_noun(scope, first)) {
        return;
    }
    for (sz_token *token = first; token < first + 2; token++) {
        if (may_be_noun_or_verb(token)) {
            token->action = SZ_ACTION_NONE;
        }
    }
}

void sz_wording_read(sz_wording *wording, const sz_scope *scope, sz_str text)
{
    sz_phrase *phrase = &wording->phrase;
    sz_word_reader sources[SZ_PHRASE_MAX_WORDS];
    sz_word_reader reader = sz_words_of(text);
    apr_size_t count = 0;

    for (; count < SZ_PHRASE_MAX_WORDS; count++) {
        sz_token *token = &phrase->tokens[count];

        sources[count] = reader;
        if (!sz_token_read(token, &reader)) {
            break;
        }
        take_rest_of_api_word(scope, token, &reader);
        sz_token_bind(token, sz_scope_find(scope, SZ_TERM_WORD, &token->word));
    }
    phrase->count = count;
    wording->api_word_count = 0;
    for (apr_size_t i = 0; i < count; i++) {
        note_api_word(wording, scope, &phrase->tokens[i]);
        correct(wording, scope, i, sources[i]);
    }
    for (apr_size_t i = 0; i + 1 < count; i++) {
        note_compound_noun(scope, &phrase->tokens[i]);
    }
    sz_phrase_parse(phrase, true);
}
