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

/* Within a kind: the usual type, then any other, then a wildcard. */
static int rank_of(sz_offer offer)
{
    static const char *const usual[] = {
        "application/json", "application/json;*", "multipart/form-data",
        "text/plain", "text/plain;*"};

    return 3 * (int)offer.kind
           + (offer.type ? !SZ_ASCII_IS_AMONG(sz_str_of(offer.type), usual)
                         : 2);
}

sz_offer sz_offer_choose(const sz_operation *operation, sz_node *offers)
{
    bool is_list = sz_node_is(offers, SZ_JSON_ARRAY);
    sz_nodes types = is_list ? sz_node_items(offers) : sz_node_members(offers);
    sz_offer best = {.kind = SZ_OFFER_NONE};

    sz_document_spend(operation->api->document, 4 * types.count);
    for (apr_size_t i = 0; i < types.count; i++) {
        sz_node *node = &types.items[i];
        sz_offer offer =
            sz_offer_of(operation, is_list ? sz_node_str(node) : node->key);

        if (rank_of(offer) < rank_of(best)) {
            best = offer;
            best.node = node;
        }
    }
    return best;
}
