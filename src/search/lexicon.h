/* What search knows of English and of the way software is talked about. Nothing
 * here belongs to one API. Constant tables; each string is a list of words. */
#ifndef SZ_LEXICON_H
#define SZ_LEXICON_H

#include "base/str.h"

/* What a tool does, or what a query wants done. */
typedef enum {
    SZ_ACTION_NONE,
    SZ_ACTION_GET,
    SZ_ACTION_LIST,
    SZ_ACTION_SEARCH,
    SZ_ACTION_CREATE,
    SZ_ACTION_UPDATE,
    SZ_ACTION_DELETE,
    SZ_ACTION_OTHER, /* a change with a verb of its own, such as "merge" */
    SZ_ACTION_COUNT
} sz_action;

static inline bool sz_action_reads(sz_action action)
{
    return action >= SZ_ACTION_GET && action <= SZ_ACTION_SEARCH;
}

/* Bits. */
typedef enum {
    SZ_ROLE_STOP = 1 << 0,     /* says nothing of the subject */
    SZ_ROLE_LINK = 1 << 1,     /* ends a noun phrase: "of", "for" */
    SZ_ROLE_QUESTION = 1 << 2, /* asks to read */
    SZ_ROLE_MANY = 1 << 3,     /* asks for a list: "all" */
    SZ_ROLE_GENERIC = 1 << 4,  /* a verb that says no more than its action */
    SZ_ROLE_VAGUE = 1 << 5,    /* names a subject only as a last resort */
    SZ_ROLE_SELF = 1 << 6,     /* "my" */
    SZ_ROLE_ARTICLE =
        1 << 7, /* makes a verb of a first word: "label an issue" */
    SZ_ROLE_NOUN_TOO =
        1 << 8,               /* no verb in "refund policies" or "new orders" */
    SZ_ROLE_OPENER = 1 << 9,  /* says nothing in "tool to" or "help me" */
    SZ_ROLE_LEADS = 1 << 10,  /* a verb only at the front: not "rule set" */
    SZ_ROLE_DETAIL = 1 << 11, /* asks to read one thing */
    SZ_ROLE_WRITES_TOO = 1 << 12 /* a reading verb, but not in "give access" */
} sz_role;

typedef struct {
    unsigned roles;
    sz_action action;
    const char *words;
} sz_word_class;

typedef enum {
    SZ_SAME, /* a spelling or an abbreviation */
    SZ_NEAR
} sz_likeness;

/* Each of `words` may stand for the others, and for each of `also`. Words
 * joined by "-" are a phrase of two. */
typedef struct {
    sz_likeness likeness;
    const char *words;
    const char *also;
} sz_synonyms;

/* Each ends with an entry whose `words` is NULL. */
extern const sz_word_class sz_word_classes[];
extern const sz_synonyms sz_thesaurus[];

#endif
