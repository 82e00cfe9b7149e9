#include "catalog/identity.h"

#include "apr_fnmatch.h"
#include "apr_lib.h"

static const char *const reserved[] = {
    /* Who is calling. */
    "header authorization", "header cookie", "header proxy", "header proxy-*",
    /* Where the request came from, and goes. */
    "header host", "header forwarded", "header via", "header x-forwarded*",
    "header x-real-ip", "header x-client-ip", "header true-client-ip",
    "header cf-connecting-ip", "header x-original-url", "header x-original-uri",
    "header x-rewrite-url", "header sezzlee-*",
    /* Its method. */
    "header x-http-method", "header x-http-method-override",
    "header x-method-override", "query -method",
    /* Its framing. */
    "header content-length", "header content-encoding",
    "header transfer-encoding", "header connection", "header keep-alive",
    "header te", "header trailer", "header upgrade", "header http2-settings",
    "header expect", "header accept-encoding",
    /* OpenAPI has media types in their place. */
    "header accept", "header content-type"};

/* Backends often ignore case, and take "_" for "-". */
static const char *slot_of(const char *in, const char *name, apr_pool_t *pool)
{
    char *slot = apr_pstrcat(pool, in, " ", name, NULL);

    for (char *at = slot; *at; at++) {
        *at = (char)(*at == '_' ? '-' : apr_tolower(*at));
    }
    return slot;
}

apr_hash_t *sz_identity_slots(sz_document *document)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    apr_hash_t *slots = apr_hash_make(pool);
    sz_node *map = sz_node_get(document->root, "securityDefinitions");
    const char *fault = NULL;

    if (!map) {
        map = sz_node_get(
            sz_document_follow(
                document, sz_node_get(document->root, "components"), &fault),
            "securitySchemes");
    }
    sz_nodes schemes =
        sz_node_members(sz_document_follow(document, map, &fault));
    for (apr_size_t i = 0; i < schemes.count; i++) {
        sz_node *scheme =
            sz_document_follow(document, &schemes.items[i], &fault);

        apr_hash_set(slots,
                     slot_of(sz_node_text(sz_node_get(scheme, "in")),
                             sz_node_text(sz_node_get(scheme, "name")), pool),
                     APR_HASH_KEY_STRING, "");
    }
    if (fault) {
        sz_loader_warn(document->loader, "a security scheme is unreadable: %s",
                       fault);
    }
    return slots;
}

int sz_identity_owns(const sz_api *api, const char *in, const char *name,
                     apr_pool_t *pool)
{
    const char *slot = slot_of(in, name, pool);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(reserved); i++) {
        if (*reserved[i] == *slot
            && apr_fnmatch(reserved[i], slot, 0) == APR_SUCCESS) {
            return 1;
        }
    }
    return apr_hash_get(api->credential_slots, slot, APR_HASH_KEY_STRING)
           != NULL;
}
