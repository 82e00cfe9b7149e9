#include "openapi/body_fields.h"

#include "openapi/parameters.h"

/* Schemas. */

sz_schema *sz_operation_schema(const sz_operation *operation, sz_schema model,
                               const apr_array_header_t *edges)
{
    model.types = model.stated_types ? model.stated_types : SZ_JSON_ANY;
    sz_schema *schema = sz_schema_make(&model, edges, operation->loader->pool);

    sz_schema_settle(schema, operation->pool);
    return schema;
}

static void add_edge(apr_array_header_t *edges, sz_edge edge,
                     sz_keyword keyword)
{
    APR_ARRAY_PUSH(edges, sz_edge) =
        (sz_edge){.schema = edge.schema,
                  .keyword = (unsigned char)keyword,
                  .is_ref = edge.is_ref};
}

sz_schema *sz_operation_wrap(const sz_operation *operation, sz_schema model,
                             sz_edge edge, sz_keyword keyword)
{
    apr_array_header_t *edges =
        apr_array_make(operation->pool, 1, sizeof(sz_edge));

    add_edge(edges, edge, keyword);
    return sz_operation_schema(operation, model, edges);
}

static void set_schema(sz_input *input, sz_schema *schema)
{
    input->edge.schema = schema;
    input->edge.is_ref = false;
    input->argument.types = schema->types;
}

void sz_input_widen(const sz_operation *operation, sz_input *input,
                    sz_edge other)
{
    apr_array_header_t *edges =
        apr_array_make(operation->pool, 2, sizeof(sz_edge));

    add_edge(edges, input->edge, SZ_KEY_ANY_OF);
    add_edge(edges, other, SZ_KEY_ANY_OF);
    set_schema(input, sz_operation_schema(operation, (sz_schema){0}, edges));
}

/* Files. */

void sz_input_make_file(const sz_operation *operation, sz_input *input,
                        bool is_list)
{
    static const char constraints[] =
        "{\"properties\":{\"text\":{\"type\":\"string\",\"description\":\"The "
        "content, if it is text\"},\"base64\":{\"type\":\"string\","
        "\"description\":\"The content in base64, in place of text\"},\"name\":"
        "{\"type\":\"string\",\"description\":\"The file's name\"},"
        "\"mediaType\":{\"type\":\"string\"}},\"additionalProperties\":false}";
    sz_schema *schema = sz_operation_schema(
        operation,
        (sz_schema){.constraints = sz_operation_keep(operation, constraints),
                    .stated_types = SZ_JSON_OBJECT},
        NULL);

    if (is_list) {
        schema = sz_operation_wrap(operation,
                                   (sz_schema){.stated_types = SZ_JSON_ARRAY},
                                   (sz_edge){.schema = schema}, SZ_KEY_ITEMS);
    }
    set_schema(input, schema);
    input->edge.example = NULL;
    input->argument.item_types = SZ_JSON_OBJECT;
    input->argument.is_file = true;
}

static bool is_bytes(const sz_schema *schema, sz_offer part)
{
    return schema
           && (schema->is_binary
               || (schema->types == SZ_JSON_ANY
                   && part.kind == SZ_OFFER_OTHER));
}

static sz_offer offer_in(const sz_operation *operation, sz_node *encoding)
{
    const sz_node *type = sz_node_get(encoding, "contentType");

    return type ? sz_offer_of(operation, sz_node_str(type))
                : (sz_offer){.kind = SZ_OFFER_NONE};
}

void sz_input_encode_part(const sz_operation *operation, sz_input *field,
                          sz_node *encoding)
{
    const sz_schema *schema = field->edge.schema;
    sz_offer part = offer_in(operation, encoding);

    field->argument.media_type = part.type;
    if (is_bytes(schema, part) || is_bytes(sz_schema_items(schema), part)) {
        sz_input_make_file(operation, field, !is_bytes(schema, part));
        field->argument.style = SZ_STYLE_CONTENT;
        field->argument.file_types =
            sz_operation_text(operation, sz_node_get(encoding, "contentType"));
    }
}

/* Fields. */

static bool is_nested(const sz_argument *field)
{
    bool has_known_items =
        (field->types & SZ_JSON_ARRAY) && field->item_types != SZ_JSON_ANY;

    return (field->types != SZ_JSON_ANY && (field->types & SZ_JSON_OBJECT))
           || (has_known_items && (field->item_types & SZ_JSON_CONTAINER));
}

static void encode_field(const sz_fields *fields, sz_input *field)
{
    sz_argument *argument = &field->argument;
    sz_node *encoding = sz_node_get(fields->encoding, argument->wire_name);
    sz_offer part = offer_in(fields->operation, encoding);
    bool has_style = sz_node_get(encoding, "style")
                     || sz_node_get(encoding, "explode")
                     || sz_node_get(encoding, "allowReserved");

    sz_parameter_read_style(argument, encoding);
    if (fields->kind == SZ_OFFER_MULTIPART) {
        argument->style = has_style ? argument->style : SZ_STYLE_CONTENT;
        sz_input_encode_part(fields->operation, field, encoding);
    }
    else if (!has_style && part.type && part.kind == SZ_OFFER_JSON) {
        argument->style = SZ_STYLE_CONTENT;
        argument->media_type = part.type;
    }
    else if (!has_style && is_nested(argument)) {
        argument->style = SZ_STYLE_DEEP_OBJECT;
    }
}

sz_fields sz_fields_make(sz_operation *operation, sz_offer_kind kind,
                         sz_node *encoding)
{
    return (sz_fields){.operation = operation,
                       .kind = kind,
                       .encoding = encoding,
                       .list =
                           apr_array_make(operation->pool, 8, sizeof(sz_input)),
                       .positions = apr_hash_make(operation->pool)};
}

sz_input *sz_fields_find(const sz_fields *fields, const char *wire_name)
{
    const int *position =
        apr_hash_get(fields->positions, wire_name, APR_HASH_KEY_STRING);

    return position ? sz_input_at(fields->list, *position) : NULL;
}

void sz_fields_add(sz_fields *fields, sz_input field)
{
    apr_hash_set(
        fields->positions, field.argument.wire_name, APR_HASH_KEY_STRING,
        apr_pmemdup(fields->list->pool, &fields->list->nelts, sizeof(int)));
    APR_ARRAY_PUSH(fields->list, sz_input) = field;
}

static void add_property(sz_fields *fields, const sz_edge *property,
                         bool is_in_choice)
{
    sz_input *known = sz_fields_find(fields, property->name->bytes);
    sz_input field = sz_input_make(fields->operation, property->name->bytes,
                                   SZ_IN_BODY_FIELD, *property);

    field.argument.required = property->is_required && !is_in_choice;
    field.argument.style = SZ_STYLE_CONTENT;
    if (fields->kind != SZ_OFFER_JSON) {
        encode_field(fields, &field);
    }
    if (!known) {
        sz_fields_add(fields, field);
        fields->has_some_in_choices |= is_in_choice;
    }
    else if (!known->argument.is_file) {
        known->argument.types |= field.argument.types;
        known->argument.item_types |= field.argument.item_types;
    }
}

bool sz_fields_continue_in(const sz_schema *schema, const sz_edge *edge)
{
    if (edge->keyword == SZ_KEY_ITEMS || edge->keyword == SZ_KEY_PREFIX_ITEMS) {
        return schema->types & SZ_JSON_ARRAY;
    }
    return edge->keyword >= SZ_KEY_ONE_OF && edge->keyword <= SZ_KEY_ALL_OF;
}

bool sz_fields_fit_in(const sz_schema *schema)
{
    const sz_schema *items = sz_schema_items(schema);

    return (schema->types & SZ_JSON_OBJECT)
           || ((schema->types & SZ_JSON_ARRAY)
               && (!items || (items->types & SZ_JSON_CONTAINER)));
}

/* The required ones first, as a card may show only some. */
static void add_properties(sz_fields *fields, const sz_schema *schema,
                           int depth)
{
    sz_edges properties = sz_schema_edges(schema, SZ_KEY_PROPERTIES);

    sz_document_spend(fields->operation->api->document, 1 + schema->edge_count);
    for (int is_required = 1; is_required >= 0; is_required--) {
        for (apr_size_t i = 0; i < properties.count; i++) {
            if (properties.items[i].is_required == is_required) {
                add_property(fields, &properties.items[i], depth > 0);
            }
        }
    }
    for (apr_uint32_t i = 0; i < schema->edge_count; i++) {
        if (sz_fields_continue_in(schema, &schema->edges[i])
            && depth < SZ_BODY_FIELD_DEPTH
            && !fields->operation->loader->error) {
            add_properties(fields, schema->edges[i].schema, depth + 1);
        }
    }
}

void sz_fields_collect(sz_fields *fields, const sz_schema *schema)
{
    sz_edges names = sz_schema_edges(schema, SZ_KEY_REQUIRED);

    add_properties(fields, schema, 0);
    /* A name in `required` is a field even with no schema of its own. */
    for (apr_size_t i = 0; i < names.count; i++) {
        if (!sz_fields_find(fields, names.items[i].name->bytes)) {
            sz_edge property = sz_operation_convert(fields->operation, NULL);

            property.name = names.items[i].name;
            property.is_required = true;
            add_property(fields, &property, false);
        }
    }
}
