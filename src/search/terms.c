#include "search/terms.h"

#include <stdlib.h>

#include "search/inflect.h"

struct sz_terms {
    apr_pool_t *pool;
    apr_hash_t *by_text[SZ_TERM_KIND_COUNT];
    apr_hash_t *by_stem;
    const sz_term **forwards;
    const sz_term **backwards;
    apr_size_t word_count;
};

const sz_term *sz_terms_find(const sz_terms *terms, sz_term_kind kind,
                             sz_str text)
{
    return apr_hash_get(terms->by_text[kind], text.ptr, (apr_ssize_t)text.len);
}

sz_term *sz_terms_add(sz_terms *terms, sz_term_kind kind, sz_str text)
{
    sz_term *term = (sz_term *)sz_terms_find(terms, kind, text);

    if (!term) {
        term = apr_pcalloc(terms->pool, sizeof(*term));
        term->text = (sz_str){sz_str_dup(terms->pool, text), text.len};
        apr_hash_set(terms->by_text[kind], term->text.ptr,
                     (apr_ssize_t)text.len, term);
    }
    return term;
}

static int tool_against_posting(const void *tool, const void *posting)
{
    apr_uint32_t wanted = *(const apr_uint32_t *)tool;
    apr_uint32_t found = ((const sz_posting *)posting)->tool;

    return (wanted > found) - (wanted < found);
}

const sz_posting *sz_term_posting(const sz_term *term, apr_uint32_t tool)
{
    return term->count ? bsearch(&tool, term->postings, term->count,
                                 sizeof(sz_posting), tool_against_posting)
                       : NULL;
}

/* The next word or phrase of a list in the lexicon, or NULL. */
static sz_term *next_entry(sz_terms *terms, sz_word_reader *list)
{
    sz_term_kind kind = SZ_TERM_WORD;
    sz_word word;
    sz_word second;

    if (!sz_words_next(list, &word)) {
        return NULL;
    }
    sz_inflect_singular(&word);
    if (*list->at == '-' && sz_words_next(list, &second)) {
        sz_inflect_singular(&second);
        sz_word_append(&word, sz_word_str(&second));
        kind = SZ_TERM_PAIR;
    }
    return sz_terms_add(terms, kind, sz_word_str(&word));
}

static void add_class(sz_terms *terms, const sz_word_class *class)
{
    sz_word_reader list = sz_words_of(sz_str_of(class->words));
    sz_term *term;

    while ((term = next_entry(terms, &list))) {
        term->roles |= class->roles;
        if (class->action != SZ_ACTION_NONE) {
            term->action = class->action;
        }
    }
}

static void add_synonyms(sz_terms *terms, sz_term *term, const char *words,
                         sz_likeness likeness)
{
    sz_word_reader list = sz_words_of(sz_str_of(words));
    const sz_term *other;

    while ((other = next_entry(terms, &list))) {
        if (other != term) {
            sz_synonym *synonym = apr_palloc(terms->pool, sizeof(*synonym));

            *synonym = (sz_synonym){other, likeness, term->synonyms};
            term->synonyms = synonym;
        }
    }
}

sz_terms *sz_terms_make(apr_pool_t *pool)
{
    sz_terms *terms = apr_pcalloc(pool, sizeof(*terms));

    terms->pool = pool;
    terms->by_stem = apr_hash_make(pool);
    for (int kind = 0; kind < SZ_TERM_KIND_COUNT; kind++) {
        terms->by_text[kind] = apr_hash_make(pool);
    }
    for (const sz_word_class *class = sz_word_classes; class->words; class ++) {
        add_class(terms, class);
    }
    for (const sz_synonyms *set = sz_thesaurus; set->words; set++) {
        sz_word_reader list = sz_words_of(sz_str_of(set->words));
        sz_term *term;

        while ((term = next_entry(terms, &list))) {
            add_synonyms(terms, term, set->words, set->likeness);
            add_synonyms(terms, term, set->also, set->likeness);
        }
    }
    return terms;
}

/* Each compares no more of `text` than the length of `key`. */
typedef int (*key_order)(sz_str text, sz_str key);

static int order_by_start(sz_str text, sz_str key)
{
    int order =
        memcmp(text.ptr, key.ptr, text.len < key.len ? text.len : key.len);

    return order ? order : -(text.len < key.len);
}

static int order_by_end(sz_str text, sz_str key)
{
    for (apr_size_t i = 1; i <= key.len; i++) {
        if (i > text.len) {
            return -1;
        }
        int order = (unsigned char)text.ptr[text.len - i]
                    - (unsigned char)key.ptr[key.len - i];

        if (order) {
            return order;
        }
    }
    return 0;
}

static int compare_terms(const void *a, const void *b, key_order order_by)
{
    sz_str first = (*(const sz_term *const *)a)->text;
    sz_str second = (*(const sz_term *const *)b)->text;
    int order = order_by(first, second);

    return order ? order : first.len > second.len;
}

static int compare_forwards(const void *a, const void *b)
{
    return compare_terms(a, b, order_by_start);
}

static int compare_backwards(const void *a, const void *b)
{
    return compare_terms(a, b, order_by_end);
}

static void join_family(sz_terms *terms, sz_term *term)
{
    sz_word stem = {.len = 0};

    sz_word_append(&stem, term->text);
    sz_inflect_stem(&stem);

    apr_ssize_t len = (apr_ssize_t)stem.len;
    bool is_prefix = !order_by_start(term->text, sz_word_str(&stem));

    term->next_in_family = apr_hash_get(terms->by_stem, stem.text, len);
    apr_hash_set(terms->by_stem,
                 is_prefix ? term->text.ptr
                           : sz_str_dup(terms->pool, sz_word_str(&stem)),
                 len, term);
}

void sz_terms_finish(sz_terms *terms)
{
    apr_hash_t *words = terms->by_text[SZ_TERM_WORD];
    apr_size_t size = apr_hash_count(words) * sizeof(sz_term *);
    apr_size_t count = 0;

    terms->forwards = apr_palloc(terms->pool, size);
    for (apr_hash_index_t *at = apr_hash_first(NULL, words); at;
         at = apr_hash_next(at)) {
        terms->forwards[count++] = apr_hash_this_val(at);
    }
    terms->word_count = count;
    terms->backwards = apr_pmemdup(terms->pool, terms->forwards, size);
    qsort(terms->forwards, count, sizeof(sz_term *), compare_forwards);
    qsort(terms->backwards, count, sizeof(sz_term *), compare_backwards);
    while (count--) {
        if (!(terms->forwards[count]->roles & SZ_ROLE_STOP)) {
            join_family(terms, (sz_term *)terms->forwards[count]);
        }
    }
}

const sz_term *sz_terms_family(const sz_terms *terms, const sz_word *word)
{
    sz_word stem = *word;

    sz_inflect_stem(&stem);
    return apr_hash_get(terms->by_stem, stem.text, (apr_ssize_t)stem.len);
}

/* How many of `range` have an order below `bound`. */
static apr_size_t count_below(sz_term_range range, sz_str key,
                              key_order order_by, int bound)
{
    apr_size_t low = 0;
    apr_size_t high = range.count;

    while (low < high) {
        apr_size_t middle = low + (high - low) / 2;

        if (order_by(range.items[middle]->text, key) < bound) {
            low = middle + 1;
        }
        else {
            high = middle;
        }
    }
    return low;
}

static sz_term_range narrow(sz_term_range all, sz_str key, key_order order_by)
{
    apr_size_t first = count_below(all, key, order_by, 0);

    return (sz_term_range){all.items + first,
                           count_below(all, key, order_by, 1) - first};
}

sz_term_range sz_terms_starting(const sz_terms *terms, sz_str prefix)
{
    return narrow((sz_term_range){terms->forwards, terms->word_count}, prefix,
                  order_by_start);
}

sz_term_range sz_terms_ending(const sz_terms *terms, sz_str suffix)
{
    return narrow((sz_term_range){terms->backwards, terms->word_count}, suffix,
                  order_by_end);
}
