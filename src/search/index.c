#include "search/index.h"

#include "search/profile.h"

/* Give each term its postings, side by side and in the order of the tools. */
static void file_postings(const sz_buf *found, apr_pool_t *pool)
{
    const sz_occurrence *occurrences = (const void *)found->data;
    apr_size_t count = found->len / sizeof(*occurrences);
    sz_posting *unused = apr_palloc(pool, count * sizeof(*unused));

    for (apr_size_t i = 0; i < count; i++) {
        occurrences[i].term->slot++;
    }
    for (apr_size_t i = 0; i < count; i++) {
        sz_term *term = occurrences[i].term;

        if (!term->postings) {
            term->postings = unused;
            unused += term->slot;
        }
        term->postings[term->count++] = occurrences[i].posting;
    }
}

const sz_index *sz_index_build(const sz_catalog *catalog, apr_pool_t *pool,
                               apr_pool_t *scratch_pool)
{
    sz_index *index = apr_palloc(pool, sizeof(*index));
    sz_terms *terms = sz_terms_make(pool);
    sz_traits *traits = apr_palloc(pool, catalog->count * sizeof(*traits));
    sz_profiler *profiler = sz_profiler_make(terms, scratch_pool);
    sz_buf *occurrences = sz_buf_make(scratch_pool, 0);

    *index = (sz_index){.catalog = catalog,
                        .terms = terms,
                        .tags = sz_tags_build(catalog, pool, scratch_pool),
                        .traits = traits,
                        .by_name = apr_hash_make(pool)};
    for (apr_size_t id = 0; id < catalog->count; id++) {
        const sz_tool *tool = &catalog->tools[id];

        traits[id] = sz_profile(profiler, tool, occurrences);
        apr_hash_set(index->by_name, tool->name, APR_HASH_KEY_STRING, tool);
    }
    file_postings(occurrences, pool);
    sz_terms_finish(terms);
    return index;
}
