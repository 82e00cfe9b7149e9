#include "mcp/listing.h"

#include "base/json_write.h"
#include "call/failure.h"
#include "catalog/describe.h"

#define UNCERTAIN_END ",\"authUncertain\":true}"
#define UNCERTAIN_END_ESCAPED ",\\\"authUncertain\\\":true}"

typedef struct {
    sz_view view;
    sz_hit hits[SZ_SEARCH_MAX_LIMIT];
    apr_size_t count;
} findings;

int sz_listing_settle(sz_hit *hit, sz_verdict verdict,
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

static int is_found(const findings *found, const sz_tool *tool)
{
    for (apr_size_t i = 0; i < found->count; i++) {
        if (found->hits[i].tool == tool) {
            return 1;
        }
    }
    return 0;
}

static void add_hits(findings *found, const sz_service *service,
                     const sz_lister *lister, const sz_query *query,
                     int probes_left, apr_pool_t *pool)
{
    /* Each probe may drop a hit, and the next in rank then takes its place. */
    sz_query wider = *query;
    wider.limit += (apr_size_t)probes_left;

    apr_uint32_t *ids = apr_palloc(pool, wider.limit * sizeof(*ids));
    apr_size_t count =
        sz_search(service->index, &found->view, &wider, ids, pool);
    int may_repeat = found->count > 0;

    for (apr_size_t i = 0; i < count && found->count < query->limit; i++) {
        sz_hit hit = {&service->catalog->tools[ids[i]], 0};

        if (!(may_repeat && is_found(found, hit.tool))
            && sz_listing_settle(&hit, sz_view_verdict(&found->view, ids[i]),
                                 service, lister, &probes_left)) {
            found->hits[found->count++] = hit;
        }
    }
}

static void find_tools(findings *found, const sz_service *service,
                       const sz_lister *lister, const sz_query *query,
                       apr_pool_t *pool)
{
    found->count = 0;
    lister->view(lister->baton, &found->view);

    /* Undecided tools are ranked even when they are hidden, if a probe may
     * yet clear them. */
    if (!service->hides_unknown || lister->probes_per_search) {
        add_hits(found, service, lister, query, lister->probes_per_search,
                 pool);
    }
    if (service->hides_unknown) {
        found->view.least_shown = SZ_ALLOW;
        add_hits(found, service, lister, query, 0, pool);
    }
}

static void write_definition(sz_buf *out, const sz_service *service, sz_hit hit,
                             apr_pool_t *pool)
{
    sz_describe_definition(out, hit.tool,
                           service->budget - strlen(UNCERTAIN_END), pool);
    sz_buf_puts(out, hit.is_uncertain ? UNCERTAIN_END : "}");
}

static sz_outcome read_query(sz_query *query,
                             const sz_meta_arguments *arguments,
                             sz_answer *answer, apr_pool_t *pool)
{
    apr_int64_t limit = arguments->limit.type
                            ? sz_json_integer(arguments->limit)
                            : SZ_SEARCH_DEFAULT_LIMIT;
    sz_json_iter items = sz_json_children(arguments->tags);
    sz_str *tags = arguments->tags.type
                       ? apr_palloc(pool, SZ_QUERY_MAX_TAGS * sizeof(*tags))
                       : NULL;
    sz_json tag;

    limit = limit > SZ_SEARCH_MAX_LIMIT ? SZ_SEARCH_MAX_LIMIT : limit;
    *query = (sz_query){.text = sz_json_string(pool, arguments->query),
                        .tags = tags,
                        .limit = limit < 1 ? 1 : (apr_size_t)limit};
    if (query->text.len > SZ_QUERY_MAX_BYTES) {
        return sz_answer_fail(answer, SZ_INVALID_TYPE,
                              "'query' is longer than %d bytes. Search with a "
                              "few keywords.",
                              SZ_QUERY_MAX_BYTES);
    }
    while (tags && sz_json_next(&items, NULL, &tag)) {
        if (query->tag_count == SZ_QUERY_MAX_TAGS
            || tag.text.len > SZ_QUERY_MAX_BYTES) {
            return sz_answer_fail(answer, SZ_INVALID_TYPE,
                                  "'tags' takes at most %d tags of %d bytes.",
                                  SZ_QUERY_MAX_TAGS, SZ_QUERY_MAX_BYTES);
        }
        tags[query->tag_count++] = sz_json_string(pool, tag);
    }
    if (arguments->detail.type && !sz_json_string_is(arguments->detail, "card")
        && !sz_json_string_is(arguments->detail, "schema")) {
        return sz_answer_fail(answer, SZ_INVALID_TYPE,
                              "'detail' must be \"card\" or \"schema\".");
    }
    return SZ_OK;
}

static void write_search_opening(sz_buf *out, const sz_service *service,
                                 const sz_view *view)
{
    sz_buf_puts(out, "{\"total\":");
    sz_buf_put_number(out, sz_view_total(view));

    apr_size_t without_tags = out->len;
    sz_buf_puts(out, ",\"tags\":");
    if (!sz_search_write_tags(out, service->index, view)) {
        out->len = without_tags;
    }
    sz_buf_puts(out, ",\"results\":[");
}

/* Cards are stored escaped, which saves most of a search's work. Returns the
 * card's length before escaping. */
static apr_size_t write_escaped_card(sz_buf *out, const sz_service *service,
                                     sz_hit hit)
{
    const sz_card *card = &service->cards[hit.tool->id];

    sz_buf_add(out, card->escaped);
    sz_buf_puts(out, hit.is_uncertain ? UNCERTAIN_END_ESCAPED : "}");
    return card->len + (hit.is_uncertain ? strlen(UNCERTAIN_END) : 1);
}

static void refuse_large_search(sz_answer *answer, apr_size_t bytes,
                                apr_size_t budget, apr_size_t fitting,
                                apr_pool_t *pool)
{
    sz_answer_open_error(
        answer, SZ_RESPONSE_TOO_LARGE, 0,
        fitting ? apr_psprintf(pool,
                               "These results do not fit in one answer. Search "
                               "again with limit %" APR_SIZE_T_FMT ".",
                               fitting)
                : "These results do not fit in one answer. Search for cards "
                  "with a lower limit, then use load_tool.");
    sz_failure_write_payload(answer->json, bytes, budget);
    sz_buf_putc(answer->json, '}');
}

void sz_listing_search(sz_answer *answer, const sz_service *service,
                       const sz_lister *lister,
                       const sz_meta_arguments *arguments, apr_pool_t *pool)
{
    int wants_schemas = sz_json_string_is(arguments->detail, "schema");
    sz_buf *out = answer->json;
    sz_query query;
    findings found;

    if (read_query(&query, arguments, answer, pool) != SZ_OK) {
        return;
    }
    find_tools(&found, service, lister, &query, pool);

    sz_buf *piece = sz_buf_make(pool, 1024);
    write_search_opening(piece, service, &found.view);
    sz_buf_reserve(out, piece->len + found.count * 400);
    sz_json_write_escaped(out, sz_buf_str(piece));

    apr_size_t bytes = piece->len + strlen("]}");
    apr_size_t fitting = 0;
    for (apr_size_t i = 0; i < found.count; i++) {
        if (i) {
            sz_buf_putc(out, ',');
            bytes++;
        }
        if (wants_schemas) {
            piece->len = 0;
            write_definition(piece, service, found.hits[i], pool);
            sz_json_write_escaped(out, sz_buf_str(piece));
            bytes += piece->len;
        }
        else {
            bytes += write_escaped_card(out, service, found.hits[i]);
        }
        fitting += bytes <= service->budget;
    }
    sz_buf_puts(out, "]}");
    answer->is_escaped = 1;
    if (bytes > service->budget) {
        refuse_large_search(answer, bytes, service->budget, fitting, pool);
    }
}

/* hit->tool is NULL for a tool that is hidden, as for one that is absent. */
static sz_hit look_up(const sz_service *service, const sz_lister *lister,
                      sz_str name)
{
    sz_hit hit = {sz_catalog_find(service->catalog, name), 0};
    int probes_left = lister->probes_per_search;

    if (hit.tool
        && !sz_listing_settle(&hit, lister->verdict(lister->baton, hit.tool),
                              service, lister, &probes_left)) {
        hit.tool = NULL;
    }
    return hit;
}

void sz_listing_load(sz_answer *answer, const sz_service *service,
                     const sz_lister *lister,
                     const sz_meta_arguments *arguments, apr_pool_t *pool)
{
    sz_str name = sz_json_string(pool, arguments->name);
    sz_hit hit = look_up(service, lister, name);

    if (hit.tool) {
        write_definition(answer->json, service, hit, pool);
    }
    else {
        sz_meta_unknown_tool(answer, name, pool);
    }
}

void sz_listing_read_result(sz_answer *answer, const sz_service *service,
                            const sz_lister *lister,
                            const sz_meta_arguments *arguments,
                            apr_pool_t *pool)
{
    const sz_stored *stored = lister->fetch(
        lister->baton, sz_json_string(pool, arguments->handle), pool);
    sz_selection selection = {.path = arguments->path,
                              .select = arguments->select,
                              .offset = arguments->offset,
                              .limit = arguments->limit};

    if (stored && look_up(service, lister, sz_str_of(stored->tool_name)).tool) {
        sz_stored_read(answer, stored, &selection, service->budget, pool);
    }
    else {
        sz_answer_fail(answer, SZ_RESULT_UNAVAILABLE,
                       "No stored result has this handle; it may have "
                       "expired. Call the operation again if that is safe.");
    }
}
