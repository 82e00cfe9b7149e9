#include "mcp/listing.h"

#include "describe/describe.h"

#define UNCERTAIN_END ",\"authUncertain\":true}"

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

void sz_listing_write_definition(sz_buf *out, const sz_service *service,
                                 sz_hit hit, apr_pool_t *pool)
{
    sz_describe_definition(out, hit.tool,
                           service->budget - strlen(UNCERTAIN_END), pool);
    sz_buf_puts(out, hit.is_uncertain ? UNCERTAIN_END : "}");
}
