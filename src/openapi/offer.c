#include "openapi/offer.h"

#include "base/ascii.h"
#include "base/media.h"

#define LONGEST_MEDIA_TYPE 255

static sz_offer_kind kind_of(const sz_media *media)
{
    switch (media->kind) {
    case SZ_MEDIA_JSON:
        return SZ_OFFER_JSON;
    case SZ_MEDIA_FORM:
        return SZ_OFFER_FORM;
    case SZ_MEDIA_MULTIPART:
        return SZ_OFFER_MULTIPART;
    case SZ_MEDIA_MARKUP:
    case SZ_MEDIA_TEXT:
        return SZ_OFFER_TEXT;
    default:
        return sz_media_is_exact(media)
                       || (sz_ascii_ends(media->essence, "/*")
                           && !sz_ascii_starts(media->essence, "*")
                           && !sz_ascii_starts(media->essence, "application/"))
                   ? SZ_OFFER_OTHER
                   : SZ_OFFER_ANY;
    }
}

sz_offer sz_offer_of(const sz_operation *operation, sz_str type)
{
    /* Of a list such as "image/png, image/gif", the first. */
    sz_str first = sz_str_trim(sz_str_cut(&type, ','));

    if (first.len > LONGEST_MEDIA_TYPE || sz_ascii_has_control(first)) {
        return (sz_offer){.kind = SZ_OFFER_ANY};
    }
    sz_media media = sz_media_read(sz_str_dup(operation->pool, first));
    sz_offer offer = {.kind = kind_of(&media)};

    if (sz_media_is_exact(&media)) {
        /* The boundary is ours to choose. */
        offer.type =
            sz_texts_add(operation->loader->texts,
                         offer.kind == SZ_OFFER_MULTIPART ? media.essence
                                                          : first)
                ->bytes;
    }
    return offer;
}

static bool is_of_type(sz_offer offer, const char *type)
{
    return offer.type && sz_ascii_is(sz_media_read(offer.type).essence, type);
}

/* The better, the lower. */
enum {
    USUAL_TYPE,
    MERGE_PATCH, /* Kubernetes lists it among other kinds of patch */
    OTHER_TYPE,
    JSON_PATCH,
    WILDCARD,
    RANKS_IN_KIND
};

static int rank_in_kind(sz_offer offer)
{
    if (is_of_type(offer, "application/json") || is_of_type(offer, "text/plain")
        || is_of_type(offer, "multipart/form-data")) {
        return USUAL_TYPE;
    }
    if (is_of_type(offer, "application/merge-patch+json")) {
        return MERGE_PATCH;
    }
    if (is_of_type(offer, SZ_JSON_PATCH)) {
        return JSON_PATCH;
    }
    return offer.type ? OTHER_TYPE : WILDCARD;
}

static int rank_of(sz_offer offer)
{
    return RANKS_IN_KIND * (int)offer.kind + rank_in_kind(offer);
}

static sz_str type_in(const sz_node *offer)
{
    return sz_node_is(offer->parent, SZ_JSON_ARRAY) ? sz_node_str(offer)
                                                    : offer->key;
}

sz_offer sz_offer_choose(const sz_operation *operation, sz_node *offers)
{
    sz_nodes types = sz_node_children(offers);
    sz_offer best = {.kind = SZ_OFFER_NONE};

    sz_document_spend(operation->api->document, 4 * types.count);
    for (apr_size_t i = 0; i < types.count; i++) {
        sz_node *node = &types.items[i];
        sz_offer offer = sz_offer_of(operation, type_in(node));

        if (rank_of(offer) < rank_of(best)) {
            best = offer;
            best.node = node;
        }
    }
    return best;
}

sz_offer sz_offer_find(const sz_operation *operation, sz_node *offers,
                       const char *type)
{
    sz_nodes types = sz_node_children(offers);

    for (apr_size_t i = 0; i < types.count; i++) {
        if (sz_ascii_starts(type_in(&types.items[i]), type)) {
            sz_offer offer = sz_offer_of(operation, type_in(&types.items[i]));

            offer.node = &types.items[i];
            return offer;
        }
    }
    return (sz_offer){.kind = SZ_OFFER_NONE};
}

const char *sz_offer_list(const sz_operation *operation, sz_node *offers)
{
    sz_nodes types = sz_node_children(offers);
    sz_buf *list = sz_buf_make(operation->pool, 64);

    for (apr_size_t i = 0; i < types.count; i++) {
        sz_buf_puts(list, i ? "," : "");
        sz_buf_add(list, type_in(&types.items[i]));
    }
    return sz_texts_add(operation->loader->texts, sz_buf_str(list))->bytes;
}

bool sz_offer_is_json_lines(sz_offer offer)
{
    static const char *const endings[] = {"jsonl", "jsonlines", "ndjson",
                                          "json-seq"};
    sz_str essence = sz_media_read(offer.type).essence;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(endings); i++) {
        if (sz_ascii_ends(essence, endings[i])) {
            return true;
        }
    }
    return false;
}
