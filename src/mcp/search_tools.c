#include "mcp/search_tools.h"

#include "base/json_write.h"
#include "result/failure.h"

#define UNCERTAIN_END ",\"authUncertain\":true}"
#define UNCERTAIN_END_ESCAPED ",\\\"authUncertain\\\":true}"

#define SZ_SEARCH_DEFAULT_LIMIT 20
#define SZ_SEARCH_MAX_LIMIT 50

enum {
    QUERY,
    LIMIT,
    TAGS,
    DETAIL
};

typedef struct {
    sz_view view;
    sz_hit hits[SZ_SEARCH_MAX_LIMIT];
    apr_size_t count;
} findings;

static bool is_found(const findings *found, const sz_tool *tool)
{
    for (apr_size_t i = 0; i < found->count; i++) {
        if (found->hits[i].tool == tool) {
            return true;
        }
    }
    return false;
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
    bool may_repeat = found->count > 0;

    for (apr_size_t i = 0; i < count && found->count < query->limit; i++) {
        sz_hit hit = {&service->catalog->tools[ids[i]], false};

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

static sz_outcome read_query(sz_query *query, const sz_json *arguments,
                             sz_answer *answer, apr_pool_t *pool)
{
    apr_int64_t limit = arguments[LIMIT].type
                            ? sz_json_integer(arguments[LIMIT])
                            : SZ_SEARCH_DEFAULT_LIMIT;
    sz_json_iter items = sz_json_children(arguments[TAGS]);
    sz_str *tags = arguments[TAGS].type
                       ? apr_palloc(pool, SZ_QUERY_MAX_TAGS * sizeof(*tags))
                       : NULL;
    sz_json tag;

    limit = limit > SZ_SEARCH_MAX_LIMIT ? SZ_SEARCH_MAX_LIMIT : limit;
    *query = (sz_query){.text = sz_json_string(pool, arguments[QUERY]),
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
    if (arguments[DETAIL].type && !sz_json_string_is(arguments[DETAIL], "card")
        && !sz_json_string_is(arguments[DETAIL], "schema")) {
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

static void search(sz_meta_call *meta)
{
    const sz_service *service = meta->service;
    const sz_json *arguments = meta->arguments;
    sz_answer *answer = &meta->answer;
    apr_pool_t *pool = meta->pool;
    bool wants_schemas = sz_json_string_is(arguments[DETAIL], "schema");
    sz_buf *out = answer->json;
    sz_query query;
    findings found;

    if (read_query(&query, arguments, answer, pool) != SZ_OK) {
        return;
    }
    find_tools(&found, service, meta->lister, &query, pool);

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
            sz_listing_write_definition(piece, service, found.hits[i], pool);
            sz_json_write_escaped(out, sz_buf_str(piece));
            bytes += piece->len;
        }
        else {
            bytes += write_escaped_card(out, service, found.hits[i]);
        }
        fitting += bytes <= service->budget;
    }
    sz_buf_puts(out, "]}");
    answer->is_escaped = true;
    if (bytes > service->budget) {
        refuse_large_search(answer, bytes, service->budget, fitting, pool);
    }
}

const sz_meta_tool_spec sz_search_tools = {
    .name = "search_tools",
    .definition =
        "{\"name\":\"search_tools\","
        "\"description\":\"Find the API operations that you may use. Start "
        "here: search with a few keywords, such as 'create order'. total is "
        "how many operations you can see in all. A result marked "
        "authUncertain may be refused when you call it.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"query\":{\"type\":\"string\",\"description\":"
        "\"Keywords. Leave out to list operations by name.\"},"
        "\"limit\":{\"type\":\"integer\",\"description\":"
        "\"How many results, from 1 to 50 (default 20).\"},"
        "\"tags\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"Only operations that carry all of these tags.\"},"
        "\"detail\":{\"type\":\"string\",\"enum\":[\"card\",\"schema\"],"
        "\"description\":\"card (default) gives short summaries; schema gives "
        "what load_tool would.\"}}}," SZ_READS_ONLY_HINTS "}",
    .parameters = {[QUERY] = {"query", SZ_JSON_STRING},
                   [LIMIT] = {"limit", SZ_JSON_INTEGER},
                   [TAGS] = {"tags", SZ_JSON_ARRAY},
                   [DETAIL] = {"detail", SZ_JSON_STRING}},
    .is_offered = sz_meta_is_in_search_mode,
    .run = search,
};

sz_str sz_search_tools_ask(const sz_service *service, const sz_lister *lister,
                           const char *query, apr_pool_t *pool)
{
    sz_meta_call meta = {.service = service,
                         .lister = lister,
                         .pool = pool,
                         .answer = {.json = sz_buf_make(pool, 0)}};
    sz_buf *quoted = sz_buf_make(pool, 0);

    sz_json_write_string(quoted, sz_str_of(query));
    meta.arguments[QUERY] = sz_json_trusted(sz_buf_str(quoted));
    search(&meta);
    if (!meta.answer.is_escaped) {
        return sz_buf_str(meta.answer.json);
    }

    const char *string =
        apr_pstrcat(pool, "\"", sz_buf_cstr(meta.answer.json), "\"", NULL);
    return sz_json_string(pool, sz_json_trusted(sz_str_of(string)));
}
