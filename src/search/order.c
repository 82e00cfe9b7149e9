#include "search/order.h"

/* So many of the best tools settle their near ties by kinship. */
#define VOTERS 16

sz_shortlist sz_shortlist_make(apr_size_t limit, apr_pool_t *pool)
{
    apr_size_t capacity = limit > VOTERS ? limit : VOTERS;

    return (sz_shortlist){.items =
                              apr_palloc(pool, capacity * sizeof(sz_scored)),
                          .capacity = capacity};
}

static bool comes_before(sz_scored a, sz_scored b)
{
    return a.score > b.score || (a.score >= b.score && a.tool < b.tool);
}

/* Put `moved` in its place among those before `at`, whose own place is free. */
static void insert(sz_scored *items, apr_size_t at, sz_scored moved)
{
    for (; at > 0 && comes_before(moved, items[at - 1]); at--) {
        items[at] = items[at - 1];
    }
    items[at] = moved;
}

void sz_shortlist_offer(sz_shortlist *list, sz_scored offered)
{
    apr_size_t last = list->capacity - 1;

    if (list->count <= last) {
        insert(list->items, list->count++, offered);
    }
    else if (comes_before(offered, list->items[last])) {
        insert(list->items, last, offered);
    }
    if (list->count > last) {
        list->floor = list->items[last].score;
    }
}

void sz_shortlist_favour_kin(sz_shortlist *list, const sz_traits *traits,
                             float kinship)
{
    apr_size_t count = list->count < VOTERS ? list->count : VOTERS;
    const sz_term *owners[VOTERS];

    for (apr_size_t i = 0; i < count; i++) {
        owners[i] = traits[list->items[i].tool].owner;
    }
    for (apr_size_t i = 0; i < count; i++) {
        sz_scored next = list->items[i];
        int kin = 0;

        for (apr_size_t j = 0; j < count; j++) {
            kin += owners[i] == owners[j];
        }
        next.score *= 1 + kinship * (float)kin / VOTERS;
        insert(list->items, i, next);
    }
}

void sz_shortlist_put_first(sz_shortlist *list, apr_uint32_t tool)
{
    apr_size_t at = 0;

    while (at < list->count && list->items[at].tool != tool) {
        at++;
    }
    if (at == list->capacity) {
        at--;
    }
    else if (at == list->count) {
        list->items[list->count++].score = 0;
    }
    memmove(list->items + 1, list->items, at * sizeof(*list->items));
    list->items[0].tool = tool;
}
