#include "catalog/media.h"

#include "apr_fnmatch.h"
#include "apr_lib.h"

#define LONGEST_MEDIA_TYPE 255

int sz_is_token(sz_str text)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];

        if (byte <= ' ' || byte >= 0x7F
            || strchr("\"(),/:;<=>?@[\\]{}", byte)) {
            return 0;
        }
    }
    return text.len > 0;
}

static sz_media_kind kind_of(const char *essence)
{
    static const struct {
        const char *glob;
        sz_media_kind kind;
    } kinds[] = {{"application/json", SZ_MEDIA_PLAIN_JSON},
                 {"*[/+]json", SZ_MEDIA_JSON},
                 {"application/x-amz-json-*", SZ_MEDIA_JSON},
                 {"application/x-www-form-urlencoded", SZ_MEDIA_FORM},
                 {"multipart/*", SZ_MEDIA_MULTIPART},
                 {"[*]/*", SZ_MEDIA_ANY},
                 {"application/[*]", SZ_MEDIA_ANY},
                 {"text/*", SZ_MEDIA_TEXT},
                 {"application/xml", SZ_MEDIA_TEXT},
                 {"application/*+xml", SZ_MEDIA_TEXT}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(kinds); i++) {
        if (apr_fnmatch(kinds[i].glob, essence, APR_FNM_CASE_BLIND) == 0) {
            return kinds[i].kind;
        }
    }
    return SZ_MEDIA_OTHER;
}

sz_media sz_media_of(const sz_operation *operation, sz_str type)
{
    char text[LONGEST_MEDIA_TYPE + 1] = "";
    apr_size_t len = 0;

    /* Of a list such as "image/png, image/gif", the first. */
    while (len < type.len && len < LONGEST_MEDIA_TYPE && type.ptr[len] >= ' '
           && type.ptr[len] <= '~' && type.ptr[len] != ',') {
        text[len] = type.ptr[len];
        len++;
    }
    char *essence = apr_pstrndup(operation->pool, text, strcspn(text, "; "));
    const char *slash = strchr(essence, '/');

    if (!slash || (len < type.len && type.ptr[len] != ',')
        || !sz_is_token((sz_str){essence, (apr_size_t)(slash - essence)})
        || !sz_is_token(sz_str_of(slash + 1))) {
        return (sz_media){.kind = SZ_MEDIA_ANY};
    }
    sz_media media = {.kind = kind_of(essence)};
    if (!strchr(essence, '*')) {
        /* The boundary is ours to choose. */
        media.type =
            sz_texts_keep(operation->loader->texts,
                          media.kind == SZ_MEDIA_MULTIPART ? essence : text);
    }
    return media;
}

static int rank_of(sz_media media)
{
    int is_usual = media.type
                   && (media.kind != SZ_MEDIA_MULTIPART
                       || strcasecmp(media.type, "multipart/form-data") == 0);

    return 2 * (int)media.kind + !is_usual;
}

sz_media sz_media_choose(const sz_operation *operation, sz_node *offer)
{
    int is_list = sz_node_is(offer, SZ_JSON_ARRAY);
    sz_nodes types = is_list ? sz_node_items(offer) : sz_node_members(offer);
    sz_media best = {.kind = SZ_MEDIA_NONE};

    sz_document_spend(operation->api->document, 4 * types.count);
    for (apr_size_t i = 0; i < types.count; i++) {
        sz_node *node = &types.items[i];
        sz_media media =
            sz_media_of(operation, is_list ? sz_node_str(node) : node->key);

        if (rank_of(media) < rank_of(best)) {
            best = media;
            best.node = node;
        }
    }
    return best;
}
