#include "openapi/security.h"

#include "openapi/extension.h"

static const char *text_of(sz_document *document, sz_node *scheme,
                           const char *key)
{
    const sz_text *text = sz_document_text(document, sz_node_get(scheme, key));

    return text ? text->bytes : "";
}

void sz_security_read_schemes(sz_api_info *info, sz_document *document)
{
    sz_loader *loader = document->loader;
    const char *fault = NULL;
    sz_node *map = sz_node_get(document->root, "securityDefinitions");

    if (!map) {
        sz_node *components = sz_document_follow(
            document, sz_node_get(document->root, "components"), &fault);

        map = sz_node_get(components, "securitySchemes");
    }
    sz_nodes members =
        sz_node_members(sz_document_follow(document, map, &fault));
    sz_security_scheme *schemes =
        apr_palloc(loader->pool, members.count * sizeof(*schemes));

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *node = sz_document_follow(document, &members.items[i], &fault);

        schemes[i] = (sz_security_scheme){
            .name = sz_texts_add(loader->texts, members.items[i].key)->bytes,
            .type = text_of(document, node, "type"),
            .in = text_of(document, node, "in"),
            .wire_name = text_of(document, node, "name")};
    }
    if (fault) {
        sz_loader_warn(loader, "a security scheme is unreadable: %s", fault);
    }
    info->schemes = schemes;
    info->scheme_count = members.count;
}

static sz_requirements read_requirements(const sz_operation *operation,
                                         sz_node *object)
{
    sz_loader *loader = operation->loader;
    sz_nodes members = sz_node_members(object);
    sz_requirement *items =
        apr_palloc(loader->pool, members.count * sizeof(*items));

    for (apr_size_t i = 0; i < members.count; i++) {
        items[i] = (sz_requirement){
            .scheme = sz_texts_add(loader->texts, members.items[i].key)->bytes,
            .scopes = sz_operation_names(operation, &members.items[i])};
    }
    return (sz_requirements){items, members.count};
}

/* Read once, since most operations inherit the document's list. */
static sz_security read_alternatives(const sz_operation *operation,
                                     sz_node *list)
{
    sz_nodes objects = sz_node_items(list);

    if (!objects.count) {
        return (sz_security){0};
    }
    if (!list->memo) {
        sz_requirements *items =
            apr_palloc(operation->loader->pool, objects.count * sizeof(*items));

        for (apr_size_t i = 0; i < objects.count; i++) {
            items[i] = read_requirements(operation, &objects.items[i]);
        }
        list->memo = items;
    }
    return (sz_security){list->memo, objects.count};
}

void sz_security_read(sz_operation *operation)
{
    sz_tool *tool = &operation->tool;
    sz_node *list = sz_operation_inherited(operation, "security");
    const sz_node *anonymous = sz_extension_get(operation, "anonymous");

    tool->security = read_alternatives(operation, list);
    if (!anonymous && !sz_node_is(list, SZ_JSON_ARRAY)) {
        tool->credentials = SZ_CREDENTIALS_UNSTATED;
        return;
    }
    bool is_optional = tool->security.count == 0;

    for (apr_size_t i = 0; i < tool->security.count; i++) {
        is_optional |= tool->security.items[i].count == 0;
    }
    tool->credentials = sz_node_flag(anonymous, is_optional)
                            ? SZ_CREDENTIALS_OPTIONAL
                            : SZ_CREDENTIALS_NEEDED;
}
