#include "mcp/listing.h"

#include "base/json_put.h"
#include "describe/describe.h"

/* Enough for the braces and the mark of a doubt. */
#define WRAPPING_BYTES 32

bool sz_listing_settle(sz_hit *hit, sz_verdict verdict,
                       const sz_service *service, const sz_lister *lister,
                       int *probes_left)
{
    if (verdict == SZ_UNKNOWN && *probes_left > 0) {
        --*probes_left;
        verdict = lister->probe(lister->baton, hit->tool);
    }
    hit->is_uncertain = verdict == SZ_UNKNOWN;
    return verdict == SZ_ALLOW
           || (hit->is_uncertain && !service->hides_unknown);
}

sz_hit sz_listing_look_up(const sz_service *service, const sz_lister *lister,
                          sz_str name)
{
    sz_hit hit = {sz_catalog_find(service->catalog, name), false};
    int probes_left = lister->probes_per_search;

    if (hit.tool
        && !sz_listing_settle(&hit, lister->verdict(lister->baton, hit.tool),
                              service, lister, &probes_left)) {
        hit.tool = NULL;
    }
    return hit;
}

void sz_listing_put_doubt(sz_buf *out, sz_hit hit)
{
    if (hit.is_uncertain) {
        sz_put_bool(out, "authUncertain", true);
    }
}

void sz_listing_put_definition(sz_buf *out, sz_hit hit, bool is_full,
                               apr_size_t budget, apr_pool_t *pool)
{
    sz_put_object(out, NULL);
    if (is_full) {
        sz_put_full_definition(out, hit.tool, budget - WRAPPING_BYTES, pool);
    }
    else {
        sz_put_definition(out, hit.tool, budget - WRAPPING_BYTES, pool);
    }
    sz_listing_put_doubt(out, hit);
    sz_end_object(out);
}

void sz_listing_put_entry(sz_buf *out, sz_hit hit, apr_pool_t *pool)
{
    sz_put_object(out, NULL);
    sz_put_mcp_tool(out, hit.tool, SZ_LISTED_TOOL_BYTES, pool);
    if (hit.is_uncertain) {
        sz_put_object(out, "_meta");
        sz_listing_put_doubt(out, hit);
        sz_end_object(out);
    }
    sz_end_object(out);
}
