#include "mcp/search_tools.h"

#include "base/json_put.h"

#define MOST_HITS 50

/* Without a `limit`. Hits that get no card or schema are named in `more`. */
#define DEFAULT_HITS 20
#define DEFAULT_CARDS 8
#define DEFAULT_SCHEMAS 3
/* Long cards end the default answer early, near 400 tokens with `more`. */
#define DEFAULT_CARD_BYTES 1550
#define FEWEST_CARDS 3

/* Enough for the end of `results`, and for `more` without any name. */
#define CLOSING_BYTES 16

enum {
    QUERY,
    LIMIT,
    TAGS,
    DETAIL
};

typedef struct {
    sz_view view;
    sz_hit hits[MOST_HITS];
    apr_size_t count;
    apr_size_t close_count; /* as in sz_found */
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
    sz_found ranked =
        sz_search(service->index, &found->view, &wider, ids, pool);
    bool may_repeat = found->count > 0;

    for (apr_size_t i = 0; i < ranked.count && found->count < query->limit;
         i++) {
        sz_hit hit = {&service->catalog->tools[ids[i]], false};

        if (!(may_repeat && is_found(found, hit.tool))
            && sz_listing_settle(&hit, sz_view_verdict(&found->view, ids[i]),
                                 service, lister, &probes_left)) {
            found->hits[found->count++] = hit;
            found->close_count += i < ranked.close_count;
        }
    }
}

static void find_tools(findings *found, const sz_service *service,
                       const sz_lister *lister, const sz_query *query,
                       apr_pool_t *pool)
{
    found->count = found->close_count = 0;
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
                            : DEFAULT_HITS;
    sz_json_iter items = sz_json_children(arguments[TAGS]);
    sz_str *tags = arguments[TAGS].type
                       ? apr_palloc(pool, SZ_QUERY_MAX_TAGS * sizeof(*tags))
                       : NULL;
    sz_json tag;

    limit = limit > MOST_HITS ? MOST_HITS : limit;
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

/* What a card calls the tool's API, or "". */
static const char *label_of(const sz_tool *tool)
{
    return tool->api->name ? tool->api->name : tool->api->title;
}

/* Hidden tools have no say, or a card would tell that they exist. */
static bool sees_several_apis(const sz_catalog *catalog, const sz_view *view)
{
    const char *first = NULL;

    for (apr_uint32_t id = 0; catalog->api_count > 1 && id < catalog->count;
         id++) {
        const char *label = label_of(&catalog->tools[id]);

        if (label == first || !sz_view_shows(view, id) || !*label) {
            continue;
        }
        if (first && strcmp(first, label) != 0) {
            return true;
        }
        first = label;
    }
    return false;
}

/* Without a `limit`, a long list keeps its cards for the likely tools. */
static apr_size_t most_cards(const findings *found)
{
    if (found->count <= DEFAULT_CARDS) {
        return found->count;
    }
    if (found->close_count < FEWEST_CARDS) {
        return FEWEST_CARDS;
    }
    return found->close_count < DEFAULT_CARDS ? found->close_count
                                              : DEFAULT_CARDS;
}

/* Returns how many of the hits got a card before `end`. */
static apr_size_t put_cards(sz_meta_call *meta, const findings *found,
                            apr_size_t end)
{
    const sz_service *service = meta->service;
    sz_buf *out = meta->answer.json;
    const apr_size_t start = out->len;
    bool has_limit = meta->arguments[LIMIT].type;
    apr_size_t most = has_limit ? found->count : most_cards(found);
    bool has_several_apis = sees_several_apis(service->catalog, &found->view);
    apr_size_t count = 0;

    for (; count < most; count++) {
        sz_hit hit = found->hits[count];
        apr_size_t before = out->len;

        sz_put_object(out, NULL);
        sz_put_raw(out, NULL, service->cards[hit.tool->id]);
        if (hit.tool->api->name || (has_several_apis && *label_of(hit.tool))) {
            sz_put_text(out, "api", label_of(hit.tool));
        }
        sz_listing_put_doubt(out, hit);
        sz_end_object(out);
        if (out->len > end
            || (!has_limit && count >= FEWEST_CARDS
                && out->len - start > DEFAULT_CARD_BYTES)) {
            out->len = before;
            break;
        }
    }
    return count;
}

/* The same for definitions. The first is shortened if it must be. */
static apr_size_t put_schemas(sz_meta_call *meta, const findings *found,
                              apr_size_t end)
{
    sz_buf *out = meta->answer.json;
    const apr_size_t room = end - out->len;
    apr_size_t most = meta->arguments[LIMIT].type ? MOST_HITS : DEFAULT_SCHEMAS;
    apr_size_t count = 0;

    for (; count < found->count && count < most; count++) {
        apr_size_t before = out->len;

        sz_listing_put_definition(out, found->hits[count], false, room,
                                  meta->pool);
        if (out->len > end) {
            out->len = before;
            break;
        }
    }
    return count;
}

static apr_size_t length_of_name(sz_hit hit)
{
    return strlen(hit.tool->name) + strlen("\"\",");
}

/* What `more` may need, up to a quarter of the budget. */
static apr_size_t room_for_more(const findings *found, apr_size_t budget)
{
    apr_size_t bytes = CLOSING_BYTES;

    for (apr_size_t i = 1; i < found->count; i++) {
        bytes += length_of_name(found->hits[i]);
    }
    return bytes < budget / 4 ? bytes : budget / 4;
}

static void put_more(sz_buf *out, const findings *found, apr_size_t first,
                     apr_size_t budget)
{
    sz_put_array(out, "more");
    for (apr_size_t i = first;
         i < found->count
         && out->len + length_of_name(found->hits[i]) + strlen("]}") <= budget;
         i++) {
        sz_put_text(out, NULL, found->hits[i].tool->name);
    }
    sz_end_array(out);
}

/* A list that would crowd out the results is left out. */
static void put_tags(sz_buf *out, const sz_service *service,
                     const sz_view *view)
{
    apr_size_t before = out->len;

    sz_search_put_tags(out, service->index, view);
    if (out->len - before > service->budget / 4) {
        out->len = before;
    }
}

static void search(sz_meta_call *meta)
{
    const sz_service *service = meta->service;
    sz_buf *out = meta->answer.json;
    sz_query query;
    findings found;

    if (read_query(&query, meta->arguments, &meta->answer, meta->pool)
        != SZ_OK) {
        return;
    }
    find_tools(&found, service, meta->lister, &query, meta->pool);
    sz_buf_reserve(out, 2 * (apr_size_t)DEFAULT_CARD_BYTES);
    sz_put_object(out, NULL);
    sz_put_number(out, "total", sz_view_total(&found.view));
    if (sz_query_is_blank(query.text)) {
        put_tags(out, service, &found.view);
    }
    sz_put_array(out, "results");

    apr_size_t end = service->budget - room_for_more(&found, service->budget);
    apr_size_t described = sz_json_string_is(meta->arguments[DETAIL], "schema")
                               ? put_schemas(meta, &found, end)
                               : put_cards(meta, &found, end);

    sz_end_array(out);
    if (described < found.count) {
        put_more(out, &found, described, service->budget);
    }
    sz_end_object(out);
}

const sz_meta_tool_spec sz_search_tools = {
    .name = "search_tools",
    .definition =
        "{\"name\":\"search_tools\","
        "\"description\":\"Start here: find API operations by keywords, such "
        "as 'create order'. A card is often enough for a call; untyped "
        "parameters are strings. authUncertain: may be refused.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"query\":{\"type\":\"string\",\"description\":"
        "\"Empty lists operations and tags\"},"
        "\"limit\":{\"type\":\"integer\",\"description\":\"Up to 50\"},"
        "\"tags\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
        "\"detail\":{\"type\":\"string\",\"enum\":[\"card\",\"schema\"]}}}"
        "," SZ_READS_ONLY_HINTS "}",
    .parameters = {[QUERY] = {"query", SZ_JSON_STRING, false},
                   [LIMIT] = {"limit", SZ_JSON_INTEGER, false},
                   [TAGS] = {"tags", SZ_JSON_ARRAY, false},
                   [DETAIL] = {"detail", SZ_JSON_STRING, false}},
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

    sz_put_text(quoted, NULL, query);
    meta.arguments[QUERY] = sz_json_trusted(sz_buf_str(quoted));
    search(&meta);
    return sz_buf_str(meta.answer.json);
}
