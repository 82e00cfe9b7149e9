#include "openapi/credential_slots.h"

#include "apr_lib.h"

#include "base/ascii.h"

struct sz_slots {
    apr_hash_t *all;            /* keyed by slot_of() */
    apr_array_header_t *closed; /* of sz_argument */
};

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

static void add_slot(struct sz_slots *slots, sz_document *document,
                     sz_node *scheme)
{
    const char *in = sz_node_text(sz_node_get(scheme, "in"));
    const sz_text *name =
        sz_document_text(document, sz_node_get(scheme, "name"));

    if (!name) {
        return;
    }
    const char *slot = slot_of(in, name->bytes, slots->closed->pool);
    bool is_query = strcasecmp(in, "query") == 0;

    if (!apr_hash_get(slots->all, slot, APR_HASH_KEY_STRING)
        && (is_query || strcasecmp(in, "cookie") == 0)) {
        APR_ARRAY_PUSH(slots->closed, sz_argument) =
            (sz_argument){.name = name->bytes,
                          .wire_name = name->bytes,
                          .place = is_query ? SZ_IN_QUERY : SZ_IN_COOKIE,
                          .style = SZ_STYLE_FORM,
                          .types = SZ_JSON_STRING,
                          .explode = 1,
                          .is_credential = 1,
                          .source = SZ_FROM_NOWHERE};
    }
    apr_hash_set(slots->all, slot, APR_HASH_KEY_STRING, "");
}

const struct sz_slots *sz_credential_slots_read(sz_document *document)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    struct sz_slots *slots = apr_palloc(pool, sizeof(*slots));
    sz_node *map = sz_node_get(document->root, "securityDefinitions");
    const char *fault = NULL;

    *slots = (struct sz_slots){apr_hash_make(pool),
                               apr_array_make(pool, 0, sizeof(sz_argument))};
    if (!map) {
        map = sz_node_get(
            sz_document_follow(
                document, sz_node_get(document->root, "components"), &fault),
            "securitySchemes");
    }
    sz_nodes schemes =
        sz_node_members(sz_document_follow(document, map, &fault));
    for (apr_size_t i = 0; i < schemes.count; i++) {
        add_slot(slots, document,
                 sz_document_follow(document, &schemes.items[i], &fault));
    }
    if (fault) {
        sz_loader_warn(document->loader, "a security scheme is unreadable: %s",
                       fault);
    }
    return slots;
}

bool sz_credential_slots_own(const sz_api *api, const char *in,
                             const char *name, apr_pool_t *pool)
{
    const char *slot = slot_of(in, name, pool);

    return SZ_ASCII_IS_AMONG(sz_str_of(slot), reserved)
           || apr_hash_get(api->credential_slots->all, slot,
                           APR_HASH_KEY_STRING);
}

void sz_credential_slots_close(sz_operation *operation)
{
    const apr_array_header_t *closed = operation->api->credential_slots->closed;
    const apr_array_header_t *fields =
        operation->members ? operation->members : operation->inputs;

    for (int i = 0; i < fields->nelts; i++) {
        sz_argument *field = &sz_input_at(fields, i)->argument;

        if (field->place == SZ_IN_BODY_FIELD
            && strcasecmp(field->wire_name, "_method") == 0) {
            field->source = SZ_FROM_NOWHERE;
        }
    }
    sz_document_spend(operation->api->document, 4 * (apr_size_t)closed->nelts);
    for (int i = 0; i < closed->nelts; i++) {
        const sz_argument *slot = &APR_ARRAY_IDX(closed, i, sz_argument);

        APR_ARRAY_PUSH(operation->inputs, sz_input) =
            (sz_input){.argument = *slot, .first_name = slot->name};
    }
}
