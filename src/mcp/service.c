#include "mcp/service.h"

#include "describe/describe.h"
#include "mcp/listing.h"

static const sz_str *make_cards(const sz_catalog *catalog, apr_pool_t *pool,
                                apr_pool_t *tool_pool)
{
    sz_str *cards = apr_palloc(pool, catalog->count * sizeof(*cards));

    for (apr_size_t id = 0; id < catalog->count; id++) {
        sz_buf *card = sz_buf_make(tool_pool, 1024);

        sz_put_card(card, &catalog->tools[id], tool_pool);
        cards[id] = (sz_str){sz_str_dup(pool, sz_buf_str(card)), card->len};
        apr_pool_clear(tool_pool);
    }
    return cards;
}

static bool fits_one_page(const sz_catalog *catalog, apr_pool_t *tool_pool)
{
    apr_size_t bytes = 0;

    for (apr_size_t id = 0;
         id < catalog->count && bytes <= SZ_LISTING_PAGE_BYTES; id++) {
        sz_buf *entry = sz_buf_make(tool_pool, 1024);

        sz_listing_put_entry(entry, (sz_hit){&catalog->tools[id], true},
                             tool_pool);
        bytes += entry->len + strlen(",");
        apr_pool_clear(tool_pool);
    }
    return bytes <= SZ_LISTING_PAGE_BYTES;
}

/* Those that a direct listing may hold. */
static bool is_meta_tool(const sz_service *service, const char *name)
{
    return strcmp(name, "read_result") == 0
           || (service->scripts && strcmp(name, "run_script") == 0);
}

static const char *name_listed_tools(sz_service *service, apr_pool_t *pool)
{
    for (apr_size_t id = 0; id < service->catalog->count; id++) {
        const sz_tool *tool = &service->catalog->tools[id];
        const char *name = sz_describe_listed_name(tool, pool);
        bool is_renamed = name != tool->name;

        if (is_meta_tool(service, name)
            || (is_renamed && sz_service_find(service, sz_str_of(name)))) {
            return apr_psprintf(
                pool,
                "%s: the name %s is taken under SezzleeListMode "
                "direct; rename or exclude this tool",
                tool->origin, name);
        }
        if (is_renamed) {
            apr_hash_set(service->by_listed_name, name, APR_HASH_KEY_STRING,
                         tool);
        }
    }
    return NULL;
}

const char *sz_service_prepare(sz_service *service, const sz_catalog *catalog,
                               apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    apr_pool_t *tool_pool;

    apr_pool_create(&tool_pool, scratch_pool);
    service->catalog = catalog;
    service->by_listed_name = apr_hash_make(pool);
    if (!service->lists_directly) {
        service->index = sz_index_build(catalog, pool, scratch_pool);
        service->cards = make_cards(catalog, pool, tool_pool);
        return NULL;
    }
    if (!fits_one_page(catalog, tool_pool)) {
        service->warning =
            "its tools/list takes several pages, and some clients read only "
            "the first. SezzleeListMode search suits this API better; or "
            "choose fewer tools with SezzleeInclude";
    }
    return name_listed_tools(service, pool);
}

void sz_service_share(sz_service *service, const sz_service *model)
{
    service->catalog = model->catalog;
    service->index = model->index;
    service->cards = model->cards;
    service->by_listed_name = model->by_listed_name;
    service->warning = model->warning;
}

const sz_tool *sz_service_find(const sz_service *service, sz_str name)
{
    const sz_tool *tool = sz_catalog_find(service->catalog, name);

    return tool ? tool
                : apr_hash_get(service->by_listed_name, name.ptr,
                               (apr_ssize_t)name.len);
}
