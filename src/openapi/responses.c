#include "openapi/responses.h"

#include "base/ascii.h"
#include "openapi/offer.h"

static void warn(const sz_operation *operation, const char *fault)
{
    if (fault) {
        sz_loader_warn(operation->loader, "a response is described in part: %s",
                       fault);
    }
}

static sz_node *follow(const sz_operation *operation, sz_node *node)
{
    const char *fault = NULL;

    node = sz_document_follow(operation->api->document, node, &fault);
    warn(operation, fault);
    return node;
}

static void add_headers(const sz_operation *operation, sz_node *response,
                        apr_array_header_t *names, apr_uint32_t mark)
{
    sz_nodes headers = sz_node_members(sz_node_get(response, "headers"));

    for (apr_size_t i = 0; i < headers.count; i++) {
        sz_str key = headers.items[i].key;
        sz_text *name = sz_texts_add(operation->loader->texts, key);

        if (name->mark != mark && sz_ascii_is_token(key)) {
            name->mark = mark;
            APR_ARRAY_PUSH(names, const char *) = name->bytes;
        }
    }
}

static void read_success(sz_operation *operation, sz_node *response)
{
    bool is_swagger = operation->api->is_swagger;
    sz_offer media = sz_offer_choose(
        operation, is_swagger ? sz_operation_inherited(operation, "produces")
                              : sz_node_get(response, "content"));
    sz_node *schema = sz_node_get(
        is_swagger ? response : follow(operation, media.node), "schema");
    bool is_json = media.kind == SZ_OFFER_JSON || media.kind == SZ_OFFER_ANY
                   || media.kind == SZ_OFFER_NONE;

    if (media.type && media.kind == SZ_OFFER_JSON) {
        operation->tool.accept = media.type;
    }
    else if (!is_json) {
        /* An error may come in another type. */
        const char *accept =
            media.type
                ? apr_pstrcat(operation->pool, media.type, ", */*;q=0.8", NULL)
                : "*/*";

        operation->tool.accept =
            sz_texts_keep(operation->loader->texts, accept);
    }
    if (!schema) {
        return;
    }
    sz_edge output = sz_convert(operation->api->converter, schema,
                                SZ_FOR_RESPONSE, operation->pool);
    if (!output.schema->is_binary
        && (is_json || output.schema->types == SZ_JSON_STRING)) {
        warn(operation, output.schema->fault);
        operation->output = output;
    }
}

void sz_responses_read(sz_operation *operation)
{
    sz_nodes responses = sz_node_members(
        follow(operation, sz_node_get(operation->node, "responses")));
    apr_array_header_t *headers =
        apr_array_make(operation->pool, 4, sizeof(const char *));
    apr_uint32_t mark = sz_texts_new_mark(operation->loader->texts);
    sz_node *success = NULL;

    /* Sorted by key, so 200 comes before 201 and 2XX. */
    for (apr_size_t i = 0; i < responses.count; i++) {
        sz_str status = responses.items[i].key;
        int class = status.len == 3 ? *status.ptr : 0;

        if (class == '2' || class == '3' || sz_str_is(status, "default")) {
            sz_node *response = follow(operation, &responses.items[i]);

            add_headers(operation, response, headers, mark);
            if (!success && class == '2') {
                success = response;
            }
        }
    }
    operation->tool.response_headers =
        sz_texts_keep_list(operation->loader->texts, headers);
    operation->tool.accept = "application/json, */*;q=0.8";
    read_success(operation, success);
}
