#include "search/tags.h"

#include <stdlib.h>

#include "apr_hash.h"

#include "base/json_put.h"
#include "search/words.h"

#define MAX_LISTED 200

typedef struct {
    apr_uint32_t tool;
    sz_str json; /* as this tool spells the tag */
} carrier;

typedef struct {
    const char *folded;
    apr_array_header_t *carriers; /* by tool id */
} tag;

struct sz_tags {
    apr_hash_t *by_folded;
    apr_array_header_t *sorted; /* of tag pointers */
    apr_size_t tool_count;
};

static tag *find(const sz_tags *tags, sz_str name, sz_buf *folded)
{
    folded->len = 0;
    sz_words_fold(folded, name);
    return apr_hash_get(tags->by_folded, folded->data,
                        (apr_ssize_t)folded->len);
}

static void add(sz_tags *tags, apr_uint32_t tool, sz_str name, sz_buf *scratch)
{
    apr_pool_t *pool = tags->sorted->pool;
    tag *found = find(tags, name, scratch);
    carrier last = {0};

    if (found) {
        last =
            APR_ARRAY_IDX(found->carriers, found->carriers->nelts - 1, carrier);
        if (last.tool == tool) {
            return;
        }
    }
    else {
        found = apr_palloc(pool, sizeof(*found));
        *found = (tag){sz_str_dup(pool, sz_buf_str(scratch)),
                       apr_array_make(pool, 2, sizeof(carrier))};
        apr_hash_set(tags->by_folded, found->folded, APR_HASH_KEY_STRING,
                     found);
        APR_ARRAY_PUSH(tags->sorted, tag *) = found;
    }
    scratch->len = 0;
    sz_put_str(scratch, NULL, name);
    if (!sz_str_equals(last.json, sz_buf_str(scratch))) {
        last.json = sz_str_of(sz_str_dup(pool, sz_buf_str(scratch)));
    }
    APR_ARRAY_PUSH(found->carriers, carrier) = (carrier){tool, last.json};
}

static int compare_tags(const void *a, const void *b)
{
    return strcmp((*(tag *const *)a)->folded, (*(tag *const *)b)->folded);
}

const sz_tags *sz_tags_build(const sz_catalog *catalog, apr_pool_t *pool,
                             apr_pool_t *scratch_pool)
{
    sz_tags *tags = apr_palloc(pool, sizeof(*tags));
    sz_buf *scratch = sz_buf_make(scratch_pool, 0);

    *tags = (sz_tags){apr_hash_make(pool),
                      apr_array_make(pool, 16, sizeof(tag *)), catalog->count};
    for (apr_size_t id = 0; id < catalog->count; id++) {
        const sz_tool *tool = &catalog->tools[id];

        for (apr_size_t i = 0; i < tool->tags.count; i++) {
            add(tags, tool->id, sz_str_of(tool->tags.items[i]), scratch);
        }
    }
    qsort(tags->sorted->elts, (apr_size_t)tags->sorted->nelts, sizeof(tag *),
          compare_tags);
    return tags;
}

const unsigned char *sz_tags_select(const sz_tags *tags, const sz_query *query,
                                    apr_pool_t *pool)
{
    if (!query->tag_count) {
        return NULL;
    }
    unsigned char *selected = apr_pcalloc(pool, tags->tool_count + 1);
    apr_size_t *carried =
        apr_pcalloc(pool, (tags->tool_count + 1) * sizeof(*carried));
    sz_buf *folded = sz_buf_make(pool, 0);

    for (apr_size_t i = 0; i < query->tag_count; i++) {
        const tag *found = find(tags, query->tags[i], folded);

        for (int j = 0; found && j < found->carriers->nelts; j++) {
            apr_uint32_t id = APR_ARRAY_IDX(found->carriers, j, carrier).tool;

            selected[id] = ++carried[id] == query->tag_count;
        }
    }
    return selected;
}

/* The spelling must come from a visible tool too. */
static const carrier *first_visible(const tag *listed, const sz_view *view)
{
    for (int i = 0; i < listed->carriers->nelts; i++) {
        const carrier *next = &APR_ARRAY_IDX(listed->carriers, i, carrier);

        if (sz_view_shows(view, next->tool)) {
            return next;
        }
    }
    return NULL;
}

void sz_tags_put(sz_buf *out, const sz_tags *tags, const sz_view *view)
{
    const carrier *listed[MAX_LISTED];
    apr_size_t count = 0;

    for (int i = 0; i < tags->sorted->nelts; i++) {
        const carrier *found =
            first_visible(APR_ARRAY_IDX(tags->sorted, i, tag *), view);

        if (found && count == MAX_LISTED) {
            return;
        }
        if (found) {
            listed[count++] = found;
        }
    }
    if (!count) {
        return;
    }
    sz_put_array(out, "tags");
    for (apr_size_t i = 0; i < count; i++) {
        sz_put_raw(out, NULL, listed[i]->json);
    }
    sz_end_array(out);
}
