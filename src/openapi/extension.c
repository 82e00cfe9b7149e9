#include "openapi/extension.h"

#define EXTENSION "x-sezzlee"
#define TEXT (SZ_JSON_STRING | SZ_JSON_INTEGER | SZ_JSON_NUMBER)
#define FLAG SZ_JSON_BOOLEAN

typedef struct member member;

struct member {
    const char *key; /* NULL ends a list of members */
    unsigned types;
    const member *inside; /* the members of it, or of its items */
};

static const member hints[] = {{"readOnlyHint", FLAG, NULL},
                               {"destructiveHint", FLAG, NULL},
                               {"idempotentHint", FLAG, NULL},
                               {"readOnly", FLAG, NULL},
                               {"destructive", FLAG, NULL},
                               {"idempotent", FLAG, NULL},
                               {0}};

static const member hidden[] = {
    {"kind", TEXT, NULL}, {"value", SZ_JSON_ANY, NULL}, {0}};

static const member argument[] = {{"name", TEXT, NULL},
                                  {"as", TEXT, NULL},
                                  {"description", TEXT, NULL},
                                  {"hidden", SZ_JSON_OBJECT, hidden},
                                  {0}};

static const member of_operation[] = {
    {"tool", FLAG, NULL},
    {"toolName", TEXT, NULL},
    {"description", TEXT, NULL},
    {"tags", SZ_JSON_ARRAY | SZ_JSON_STRING, NULL},
    {"searchTerms", SZ_JSON_ARRAY | SZ_JSON_STRING, NULL},
    {"annotations", SZ_JSON_OBJECT, hints},
    {"anonymous", FLAG, NULL},
    {"arguments", SZ_JSON_ARRAY, argument},
    {0}};

static const member of_path_or_document[] = {{"tool", FLAG, NULL}, {0}};

static void fail_type(sz_operation *operation, const sz_node *node,
                      unsigned types)
{
    sz_operation_fail(operation, "%s must be %s", sz_node_location(node),
                      types == FLAG             ? "true or false"
                      : types == TEXT           ? "a string"
                      : types == SZ_JSON_OBJECT ? "an object"
                                                : "a list");
}

static void check_object(sz_operation *operation, sz_node *object,
                         const member *known);

static void check_value(sz_operation *operation, sz_node *value,
                        const member *rule)
{
    sz_nodes items = sz_node_items(value);

    if (rule->types == FLAG ? !sz_node_is_flag(value)
                            : !sz_node_is(value, rule->types)) {
        fail_type(operation, value, rule->types);
    }
    else if (rule->inside && rule->types == SZ_JSON_OBJECT) {
        check_object(operation, value, rule->inside);
    }
    else if (rule->inside) {
        for (apr_size_t i = 0; i < items.count; i++) {
            check_object(operation, &items.items[i], rule->inside);
        }
    }
}

static void check_object(sz_operation *operation, sz_node *object,
                         const member *known)
{
    sz_nodes members = sz_node_members(object);

    if (object && !sz_node_is(object, SZ_JSON_OBJECT)) {
        fail_type(operation, object, SZ_JSON_OBJECT);
    }

    for (apr_size_t i = 0; i < members.count; i++) {
        sz_node *value = &members.items[i];
        const member *rule = known;

        while (rule->key && !sz_str_is(value->key, rule->key)) {
            rule++;
        }
        if (rule->key) {
            check_value(operation, value, rule);
        }
        else if (!value->mark) {
            value->mark = 1;
            sz_loader_warn(operation->loader,
                           "%s: " EXTENSION " has no such member here; it is "
                           "ignored",
                           sz_node_location(value));
        }
    }
}

bool sz_extension_check(sz_operation *operation)
{
    sz_node *const levels[] = {
        sz_node_get(operation->api->document->root, EXTENSION),
        sz_operation_shared(operation, EXTENSION),
        sz_node_get(operation->node, EXTENSION)};
    bool is_tool = true;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(levels); i++) {
        check_object(operation, levels[i],
                     i + 1 < SZ_COUNT_OF(levels) ? of_path_or_document
                                                 : of_operation);
        is_tool = sz_node_flag(sz_node_get(levels[i], "tool"), is_tool);
    }
    return is_tool;
}

sz_node *sz_extension_get(const sz_operation *operation, const char *key)
{
    return sz_node_get(sz_node_get(operation->node, EXTENSION), key);
}
