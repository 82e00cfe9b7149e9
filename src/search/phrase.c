#include "search/phrase.h"

#include "search/inflect.h"

int sz_token_read(sz_token *token, sz_word_reader *reader)
{
    if (!sz_words_next(reader, &token->word)) {
        return 0;
    }
    token->is_plural = sz_inflect_singular(&token->word);
    token->is_verb = token->is_head = token->is_trailing = 0;
    return 1;
}

void sz_token_bind(sz_token *token, const sz_term *term)
{
    token->term = term;
    token->roles = term ? term->roles : 0;
    token->action = term ? (sz_action)term->action : SZ_ACTION_NONE;
}

static sz_token *first_content(sz_phrase *phrase, int *is_question)
{
    for (apr_size_t i = 0; i < phrase->count; i++) {
        sz_token *token = &phrase->tokens[i];

        if (!(token->roles & SZ_ROLE_STOP)) {
            return token;
        }
        *is_question |= (token->roles & SZ_ROLE_QUESTION) != 0;
    }
    return NULL;
}

/* A verb comes first, or else it is one that is seldom a noun: "issues list".
 */
static sz_token *find_verb(sz_phrase *phrase, sz_token *first)
{
    if (first->action != SZ_ACTION_NONE) {
        return first;
    }
    for (sz_token *token = first + 1; token < phrase->tokens + phrase->count;
         token++) {
        if (token->roles & SZ_ROLE_LINK) {
            break;
        }
        if (token->roles & SZ_ROLE_GENERIC && !token->is_plural) {
            return token;
        }
    }
    return NULL;
}

/* The last noun of the first noun phrase from `start`. */
static sz_token *find_head(sz_phrase *phrase, sz_token *start)
{
    sz_token *head = NULL;
    int is_trailing = 0;

    for (sz_token *token = start; token < phrase->tokens + phrase->count;
         token++) {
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
            is_trailing = token->is_plural;
        }
    }
    return head;
}

void sz_phrase_parse(sz_phrase *phrase)
{
    int is_question = 0;
    sz_token *first = first_content(phrase, &is_question);

    phrase->action = SZ_ACTION_NONE;
    phrase->is_plural = 0;
    if (!first) {
        return;
    }
    sz_token *verb = find_verb(phrase, first);

    if (verb) {
        verb->is_verb = 1;
        phrase->action = verb->action;
    }
    else if (is_question) {
        phrase->action = SZ_ACTION_GET;
    }
    sz_token *head = verb ? find_head(phrase, verb) : NULL;

    head = head ? head : find_head(phrase, phrase->tokens);
    if (head) {
        head->is_head = 1;
        phrase->is_plural |= head->is_plural;
    }
}
