#include "search/phrase.h"

#include "search/inflect.h"

bool sz_token_read(sz_token *token, sz_word_reader *reader)
{
    if (!sz_words_next(reader, &token->word)) {
        return false;
    }
    token->is_plural = sz_inflect_singular(&token->word);
    token->is_verb = token->is_head = token->is_trailing = false;
    return true;
}

void sz_token_bind(sz_token *token, const sz_term *term)
{
    token->term = term;
    token->roles = term ? term->roles : 0;
    token->action = term ? term->action : SZ_ACTION_NONE;
}

static sz_token *end_of(sz_phrase *phrase)
{
    return phrase->tokens + phrase->count;
}

static bool is_followed_by(sz_phrase *phrase, const sz_token *token,
                           unsigned role)
{
    return token + 1 < end_of(phrase) && token[1].roles & role;
}

/* Whether a word is a verb, by the company that it keeps. */
static bool acts_as_verb(sz_phrase *phrase, const sz_token *token,
                         bool is_query)
{
    const sz_token *next = token + 1;

    if (is_query && token->is_plural) {
        return false;
    }
    if (is_followed_by(phrase, token, SZ_ROLE_ARTICLE)) {
        return true;
    }
    if (!is_query || !token->action || !(token->roles & SZ_ROLE_NOUN_TOO)) {
        return token->action != SZ_ACTION_NONE;
    }
    for (; next < end_of(phrase) && !(next->roles & SZ_ROLE_LINK); next++) {
        if (next->is_plural || next->roles & SZ_ROLE_DETAIL) {
            return false;
        }
    }
    return token + 1 < end_of(phrase);
}

/* A verb that is seldom a noun may come late: "issues list", "file upload". */
static sz_token *find_late_verb(sz_phrase *phrase, sz_token *first,
                                bool is_query)
{
    sz_token *generic = NULL;
    sz_token *specific = NULL;

    for (sz_token *token = first + 1;
         token < end_of(phrase) && !(token->roles & SZ_ROLE_LINK); token++) {
        if (token->is_plural || token->roles & SZ_ROLE_LEADS) {
            continue;
        }
        if (token->roles & SZ_ROLE_GENERIC
            && !(token->roles & SZ_ROLE_NOUN_TOO)) {
            /* The first of "mailing list delete" is a noun. */
            generic =
                !generic || generic->action == SZ_ACTION_LIST ? token : generic;
        }
        else if (is_query && !specific && token->action && !first->is_plural
                 && acts_as_verb(phrase, token, true)) {
            specific = token;
        }
    }
    return generic ? generic : specific;
}

/* Words that lead up to the point: "tool to", "can you help me". */
static bool is_opening(sz_phrase *phrase, const sz_token *token)
{
    const sz_token *next = token + 1;

    return token->roles & (SZ_ROLE_STOP | SZ_ROLE_SELF)
           || (token->roles & SZ_ROLE_OPENER && next + 1 < end_of(phrase)
               && (sz_token_is(next, "to") || sz_token_is(next, "me")));
}

/* The last noun of the first noun phrase from `start`. */
static sz_token *find_head(sz_phrase *phrase, sz_token *start)
{
    sz_token *head = NULL;
    bool is_trailing = false;

    for (sz_token *token = start; token < end_of(phrase); token++) {
        is_trailing |=
            head && (token->roles & SZ_ROLE_LINK || token->word.starts_clause);
        token->is_trailing = is_trailing;
        if (is_trailing || token->is_verb) {
            continue;
        }
        phrase->is_plural |= (token->roles & SZ_ROLE_MANY) != 0;
        if (!(token->roles & (SZ_ROLE_STOP | SZ_ROLE_VAGUE | SZ_ROLE_SELF))) {
            head = token;
            /* A plural seldom qualifies what follows: "issues assigned". */
            is_trailing =
                token->is_plural
                && !(token + 1 < end_of(phrase) && token[1].is_plural);
        }
    }
    return head;
}

/* Returns the first token after the opening, whose roles it collects. */
static sz_token *skip_opening(sz_phrase *phrase, bool is_query, unsigned *roles)
{
    sz_token *token = phrase->tokens;

    for (; token < end_of(phrase) && is_opening(phrase, token); token++) {
        *roles |= token->roles;
        if (is_query && *roles & SZ_ROLE_OPENER) {
            token->roles |= SZ_ROLE_STOP;
        }
    }
    return token;
}

static sz_token *find_verb(sz_phrase *phrase, sz_token *first, bool is_query)
{
    bool leads = acts_as_verb(phrase, first, is_query);

    if (leads
        && (!(first->roles & SZ_ROLE_NOUN_TOO)
            || is_followed_by(phrase, first, SZ_ROLE_ARTICLE))) {
        return first;
    }
    sz_token *late = find_late_verb(phrase, first, is_query);

    /* The verb of "tag delete" is the plainer one. */
    return leads && !(late && late->roles & SZ_ROLE_GENERIC) ? first : late;
}

void sz_phrase_parse(sz_phrase *phrase, bool is_query)
{
    unsigned opening = 0;
    sz_token *first = skip_opening(phrase, is_query, &opening);

    phrase->action = SZ_ACTION_NONE;
    phrase->lead = NULL;
    phrase->is_plural = false;
    if (first == end_of(phrase)) {
        return;
    }
    /* "Who wrote the review" asks to read, but "how to write one" does not. */
    bool is_question =
        opening & SZ_ROLE_QUESTION && first->action == SZ_ACTION_NONE;
    sz_token *verb = is_question ? NULL : find_verb(phrase, first, is_query);

    phrase->lead = verb ? verb : first;
    if (verb) {
        verb->is_verb = true;
        phrase->action = verb->action ? verb->action : SZ_ACTION_OTHER;
    }
    else if (is_question || end_of(phrase)[-1].roles & SZ_ROLE_DETAIL) {
        phrase->action = SZ_ACTION_GET;
    }
    /* "Show me orders" does not ask for my own. */
    if (is_query && verb && verb + 2 < end_of(phrase)
        && sz_token_is(verb + 1, "me")) {
        verb[1].roles |= SZ_ROLE_STOP;
    }
    sz_token *head = verb ? find_head(phrase, verb) : NULL;

    head = head ? head : find_head(phrase, phrase->tokens);
    if (head) {
        head->is_head = true;
        phrase->is_plural |= head->is_plural;
    }
}

static bool starts_a_change(const sz_token *token)
{
    return token->action && !sz_action_reads(token->action) && !token->is_plural
           && (token->word.starts_clause || sz_token_is(token - 1, "and")
               || sz_token_is(token - 1, "then"));
}

bool sz_phrase_only_reads(const sz_phrase *phrase)
{
    const sz_token *verb = phrase->lead;
    const sz_token *end = phrase->tokens + phrase->count;

    if (!sz_action_reads(phrase->action) || !verb->is_verb) {
        return false;
    }
    for (const sz_token *next = verb + 1; next < end; next++) {
        if (starts_a_change(next)) {
            return false;
        }
    }
    return !(verb->roles & SZ_ROLE_WRITES_TOO)
           || (verb + 1 < end && sz_token_is(verb + 1, "me"));
}
