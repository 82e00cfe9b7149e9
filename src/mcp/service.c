#include "mcp/service.h"

#include "base/json_write.h"
#include "describe/describe.h"
#include "search/search.h"

static const sz_card *make_cards(const sz_catalog *catalog, apr_pool_t *pool,
                                 apr_pool_t *scratch_pool)
{
    sz_card *cards = apr_palloc(pool, catalog->count * sizeof(*cards));
    sz_buf *plain = sz_buf_make(scratch_pool, 0);
    sz_buf *escaped = sz_buf_make(scratch_pool, 0);

    for (apr_size_t id = 0; id < catalog->count; id++) {
        plain->len = escaped->len = 0;
        sz_describe_card(plain, &catalog->tools[id]);
        sz_json_write_escaped(escaped, sz_buf_str(plain));
        cards[id] = (sz_card){
            {sz_str_dup(pool, sz_buf_str(escaped)), escaped->len}, plain->len};
    }
    return cards;
}

const char *sz_service_prepare(sz_service *service, const sz_catalog *catalog,
                               apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    const sz_tool *clash = sz_catalog_find(catalog, sz_str_of("read_result"));

    if (clash && service->lists_directly) {
        return apr_psprintf(pool,
                            "%s: the name %s is taken under SezzleeListMode "
                            "direct; rename or exclude this tool",
                            clash->origin, clash->name);
    }
    service->catalog = catalog;
    service->index = sz_index_build(catalog, pool, scratch_pool);
    service->cards = make_cards(catalog, pool, scratch_pool);
    return NULL;
}
