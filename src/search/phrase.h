/* The grammar of a short text, be it a tool's label or a query: its verb, and
 * the noun that the verb acts on. A phrase belongs to one thread. */
#ifndef SZ_PHRASE_H
#define SZ_PHRASE_H

#include "search/terms.h"

#define SZ_PHRASE_MAX_WORDS 96

typedef struct {
    sz_word word;        /* in the singular */
    const sz_term *term; /* NULL for a query's word that the index lacks */
    unsigned roles;
    sz_action action;
    bool is_plural : 1;
    bool is_verb : 1;
    bool is_head : 1;
    bool is_trailing : 1; /* after the first noun phrase */
} sz_token;

typedef struct {
    sz_token tokens[SZ_PHRASE_MAX_WORDS];
    apr_size_t count;
    sz_action action;     /* SZ_ACTION_NONE when it has no known verb */
    const sz_token *lead; /* the verb, else the first telling word; or NULL */
    bool is_plural;       /* it speaks of several things */
} sz_phrase;

static inline bool sz_token_is(const sz_token *token, const char *text)
{
    return sz_str_is(sz_word_str(&token->word), text);
}

/* Read the next word. Returns false at the end. */
bool sz_token_read(sz_token *token, sz_word_reader *reader);

/* Take the roles of `term`, which may be NULL. */
void sz_token_bind(sz_token *token, const sz_term *term);

/* Fill in the grammar of a phrase whose tokens are bound. A label may
 * open with "Lists"; in a query that is a noun. */
void sz_phrase_parse(sz_phrase *phrase, bool is_query);

/* Whether a query asks to read, and no later clause asks for a change. */
bool sz_phrase_only_reads(const sz_phrase *phrase);

#endif
