#include "mcp/tools_list.h"

#include "apr_escape.h"

#include "base/digest.h"
#include "base/json_put.h"
#include "mcp/meta_tools.h"

#define CURSOR_CHECK_BYTES 4

/* A cursor names the tool that its page starts with. A position would count
 * the hidden ones, and would shift when the catalog is reloaded. */
static const char *make_cursor(sz_str name, apr_pool_t *pool)
{
    sz_digest check = sz_digest_of(&sz_digest_public_key, name);

    return apr_pstrcat(
        pool, sz_str_dup(pool, name), ".",
        apr_pescape_hex(pool, check.bytes, CURSOR_CHECK_BYTES, 0), NULL);
}

/* The name in a cursor that make_cursor() wrote; else NULL. */
static const char *read_cursor(sz_json cursor, apr_pool_t *pool)
{
    sz_str text = sz_json_string(pool, cursor);
    const char *dot = memchr(text.ptr, '.', text.len);
    sz_str name = {text.ptr, dot ? (apr_size_t)(dot - text.ptr) : 0};

    return sz_str_is(text, make_cursor(name, pool)) ? sz_str_dup(pool, name)
                                                    : NULL;
}

/* Append operations from `first` on, until the page is full.
 * Returns the one that starts the next page, or NULL. */
static const sz_tool *write_page(sz_buf *out, const sz_service *service,
                                 const sz_lister *lister, const char *first,
                                 apr_pool_t *pool)
{
    const sz_catalog *catalog = service->catalog;
    const apr_size_t start = out->len;
    int probes_left = lister->probes_per_search;
    apr_pool_t *tool_pool;
    sz_view view;

    apr_pool_create(&tool_pool, pool);
    lister->view(lister->baton, &view);
    for (apr_uint32_t id = 0; id < catalog->count; id++) {
        sz_hit hit = {&catalog->tools[id], false};
        apr_size_t before = out->len;

        if (strcmp(hit.tool->name, first) < 0
            || !sz_listing_settle(&hit, sz_view_verdict(&view, id), service,
                                  lister, &probes_left)) {
            continue;
        }
        sz_listing_put_entry(out, hit, tool_pool);
        apr_pool_clear(tool_pool);
        if (out->len - start > SZ_LISTING_PAGE_BYTES) {
            out->len = before;
            return hit.tool;
        }
    }
    return NULL;
}

bool sz_tools_list_write(sz_buf *out, const sz_service *service,
                         const sz_lister *lister, sz_json cursor,
                         apr_pool_t *pool)
{
    bool has_cursor = cursor.type && cursor.type != SZ_JSON_NULL;
    const char *first = has_cursor ? read_cursor(cursor, pool) : "";
    const sz_tool *next = NULL;

    if (!first || (has_cursor && !service->lists_directly)) {
        return false;
    }
    sz_put_array(out, "tools");
    if (service->lists_directly) {
        next = write_page(out, service, lister, first, pool);
    }
    for (sz_meta_tool tool = 0; !next && tool < SZ_META_TOOL_COUNT; tool++) {
        if (sz_meta_tools[tool]->is_offered(service, lister)) {
            sz_put_raw(out, NULL, sz_str_of(sz_meta_tools[tool]->definition));
        }
    }
    sz_end_array(out);
    if (next) {
        sz_put_text(out, "nextCursor",
                    make_cursor(sz_str_of(next->name), pool));
    }
    return true;
}
