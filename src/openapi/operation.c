#include "openapi/operation.h"

void sz_operation_fail(sz_operation *operation, const char *format, ...)
{
    va_list arguments;

    if (!operation->fault) {
        va_start(arguments, format);
        operation->fault =
            apr_pvsprintf(operation->loader->scratch_pool, format, arguments);
        va_end(arguments);
    }
}

sz_node *sz_operation_follow(sz_operation *operation, sz_node *node)
{
    const char *fault = NULL;

    node = sz_document_follow(operation->api->document, node, &fault);
    if (fault) {
        sz_operation_fail(operation, "%s", fault);
    }
    return node;
}

sz_node *sz_operation_shared(const sz_operation *operation, const char *key)
{
    sz_node *own = sz_node_get(operation->path_item, key);

    return own ? own : sz_node_get(operation->path_target, key);
}

sz_node *sz_operation_inherited(const sz_operation *operation, const char *key)
{
    sz_node *own = sz_node_get(operation->node, key);

    return own ? own : sz_node_get(operation->api->document->root, key);
}

const char *sz_operation_text(const sz_operation *operation,
                              const sz_node *node)
{
    const sz_text *text = sz_document_text(operation->api->document, node);

    return text ? text->bytes : "";
}

sz_names sz_operation_names(const sz_operation *operation, sz_node *list)
{
    sz_nodes items = sz_node_is(list, SZ_JSON_STRING) ? (sz_nodes){list, 1}
                                                      : sz_node_items(list);
    const char **names =
        apr_palloc(operation->loader->pool, items.count * sizeof(*names));
    apr_size_t count = 0;

    for (apr_size_t i = 0; i < items.count; i++) {
        const char *name = sz_operation_text(operation, &items.items[i]);

        if (*name) {
            names[count++] = name;
        }
    }
    return (sz_names){names, count};
}

sz_edge sz_operation_convert(sz_operation *operation, sz_node *schema)
{
    sz_edge edge =
        sz_convert_input(operation->api->converter, schema, operation->pool);

    if (edge.schema->fault) {
        sz_operation_fail(operation, "%s", edge.schema->fault);
    }
    return edge;
}

/* Its const, else the first value of its enum that is not null. */
static sz_json first_allowed(const sz_schema *schema)
{
    sz_json_iter values =
        sz_json_children(sz_schema_constraint(schema, "enum"));

    for (sz_json value; sz_json_next(&values, NULL, &value);) {
        if (value.type != SZ_JSON_NULL) {
            return value;
        }
    }
    return sz_schema_constraint(schema, "const");
}

static const char *sample_of(const sz_operation *operation,
                             const sz_schema *schema)
{
    static const char *const by_format[][2] = {
        {"uuid", "00000000-0000-0000-0000-000000000000"},
        {"date", "2000-01-01"},
        {"date-time", "2000-01-01T00:00:00Z"}};
    sz_json format = sz_schema_constraint(schema, "format");
    sz_json value = first_allowed(schema);

    if (value.type & ~(SZ_JSON_NULL | SZ_JSON_CONTAINER)) {
        return sz_texts_add(operation->loader->texts,
                            sz_json_text(operation->pool, value))
            ->bytes;
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(by_format); i++) {
        if (sz_json_string_is(format, by_format[i][0])) {
            return by_format[i][1];
        }
    }
    return NULL;
}

sz_input sz_input_make(const sz_operation *operation, const char *wire_name,
                       sz_place place, sz_edge edge)
{
    const sz_schema *schema = edge.schema;
    const sz_schema *items = sz_schema_items(schema);
    sz_input input = {
        .argument = {.name = wire_name,
                     .wire_name = wire_name,
                     .place = place,
                     .types = schema->types,
                     .item_types = items ? items->types : SZ_JSON_ANY},
        .first_name = wire_name,
        .edge = edge};

    sz_document_spend(operation->api->document,
                      4 + sz_schema_alternatives(schema).count);
    if (place == SZ_IN_PATH && schema->constraints) {
        sz_document_spend(operation->api->document,
                          schema->constraints->len / SZ_BYTES_PER_STEP);
        input.argument.sample = sample_of(operation, schema);
    }
    return input;
}

void sz_operation_report(const sz_operation *operation)
{
    if (operation->api->info->is_template) {
        sz_loader_stop(operation->loader, "%s: %s", operation->tool.origin,
                       operation->fault);
    }
    else {
        sz_loader_warn(operation->loader, "%s: the operation is left out: %s",
                       operation->tool.origin, operation->fault);
    }
}
