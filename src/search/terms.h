/* The dictionary of an index: each term with its postings and its relatives.
 * Immutable after sz_terms_finish(), and then shared by every thread.
 *
 * A term may be here only because of a hidden tool, so a query must treat one
 * with no visible posting exactly like one that is absent. */
#ifndef SZ_TERMS_H
#define SZ_TERMS_H

#include "apr_hash.h"
#include "apr_tables.h"

#include "search/lexicon.h"
#include "search/words.h"

/* The short texts that say what a tool is. */
typedef enum {
    SZ_LABEL_SUMMARY,
    SZ_LABEL_NAME,
    SZ_LABEL_ROUTE,
    SZ_LABEL_COUNT
} sz_label;

#define SZ_WHOLE 255 /* the scale of a posting's bytes */

/* How much a term is of each label and, last, of the noun that the tool acts
 * on. */
#define SZ_SHARE_HEAD SZ_LABEL_COUNT
#define SZ_SHARE_COUNT (SZ_LABEL_COUNT + 1)
typedef unsigned char sz_shares __attribute__((vector_size(SZ_SHARE_COUNT)));

/* A query is somewhere between these two. */
typedef enum {
    SZ_KEYWORDS, /* says what a tool is called: "list issues" */
    SZ_SENTENCE, /* tells of a need, with the values that it involves */
    SZ_QUERY_STYLE_COUNT
} sz_query_style;

/* One term in one tool. Nothing in it depends on any other tool. */
typedef struct {
    apr_uint32_t tool;
    unsigned char weights[SZ_QUERY_STYLE_COUNT];
    bool in_label;
    sz_shares shares;
} sz_posting;

typedef enum {
    SZ_TERM_WORD,
    SZ_TERM_PAIR,     /* two neighbours written as one: "webhook" */
    SZ_TERM_INITIALS, /* of two to four neighbours */
    SZ_TERM_KEYWORD, /* a search term that would otherwise not count: "erase" */
    SZ_TERM_API,     /* a word of the name, title or base path of its API */
    SZ_TERM_KIND_COUNT
} sz_term_kind;

typedef struct sz_term sz_term;

typedef struct sz_synonym {
    const sz_term *term;
    sz_likeness likeness;
    const struct sz_synonym *next;
} sz_synonym;

struct sz_term {
    sz_str text;
    sz_posting *postings; /* by tool id */
    apr_uint32_t count;
    apr_uint32_t slot; /* for the builder of the index */

    /* From the lexicon. */
    unsigned roles;
    sz_action action;
    const sz_synonym *synonyms;

    const sz_term *next_in_family; /* in the order of their text */
};

typedef struct {
    const sz_term *const *items;
    apr_size_t count;
} sz_term_range;

typedef struct sz_terms sz_terms;

/* A dictionary that holds the lexicon. */
sz_terms *sz_terms_make(apr_pool_t *pool);

sz_term *sz_terms_add(sz_terms *terms, sz_term_kind kind, sz_str text);

void sz_terms_finish(sz_terms *terms);

/* NULL when absent. */
const sz_term *sz_terms_find(const sz_terms *terms, sz_term_kind kind,
                             sz_str text);

/* NULL when the tool lacks the term. */
const sz_posting *sz_term_posting(const sz_term *term, apr_uint32_t tool);

/* The first word with the same stem, or NULL. */
const sz_term *sz_terms_family(const sz_terms *terms, const sz_word *word);

/* Words in the order of their text. */
sz_term_range sz_terms_starting(const sz_terms *terms, sz_str prefix);

/* Words in the order of their reversed text. */
sz_term_range sz_terms_ending(const sz_terms *terms, sz_str suffix);

#endif
