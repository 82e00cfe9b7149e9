#include "openapi/request_body.h"

#include "base/ascii.h"
#include "base/json_write.h"
#include "openapi/offer.h"
#include "openapi/parameters.h"

#define FORM "application/x-www-form-urlencoded"
#define MULTIPART "multipart/form-data"

/* A body as any dialect declares it. */
typedef struct {
    sz_operation *operation;
    sz_offer media;
    sz_node *schema;
    sz_node *encoding;
    sz_edge edge;
    apr_array_header_t *fields; /* of sz_input */
    apr_hash_t *positions;      /* wire name -> int, in `fields` */
    bool has_fields_in_choices;
} body;

static sz_schema *settled(const sz_operation *operation, sz_schema model,
                          const sz_edge *edge)
{
    apr_array_header_t *edges =
        apr_array_make(operation->pool, 1, sizeof(sz_edge));

    if (edge) {
        APR_ARRAY_PUSH(edges, sz_edge) = *edge;
    }
    model.types = model.stated_types;
    sz_schema *schema = sz_schema_make(&model, edges, operation->loader->pool);
    sz_schema_settle(schema, operation->pool);
    return schema;
}

/* Files. */

static sz_schema *file_schema(const sz_operation *operation)
{
    static const char constraints[] =
        "{\"properties\":{\"text\":{\"type\":\"string\",\"description\":\"The "
        "content, if it is text\"},\"base64\":{\"type\":\"string\","
        "\"description\":\"The content in base64, in place of text\"},\"name\":"
        "{\"type\":\"string\",\"description\":\"The file's name\"},"
        "\"mediaType\":{\"type\":\"string\"}},\"additionalProperties\":false}";

    return settled(
        operation,
        (sz_schema){.constraints = sz_operation_keep(operation, constraints),
                    .stated_types = SZ_JSON_OBJECT},
        NULL);
}

static void make_file(const sz_operation *operation, sz_input *input,
                      bool is_list)
{
    sz_edge file = {.schema = file_schema(operation), .keyword = SZ_KEY_ITEMS};

    input->edge.schema =
        is_list ? settled(operation, (sz_schema){.stated_types = SZ_JSON_ARRAY},
                          &file)
                : file.schema;
    input->edge.is_ref = 0;
    input->argument.types = input->edge.schema->types;
    input->argument.item_types = SZ_JSON_OBJECT;
    input->argument.is_file = 1;
}

/* Fields. */

static bool is_bytes(const sz_schema *schema, sz_offer part)
{
    return schema
           && (schema->is_binary
               || (schema->types == SZ_JSON_ANY
                   && part.kind == SZ_OFFER_OTHER));
}

static void encode_part(const body *of, sz_input *field, sz_offer part)
{
    const sz_schema *schema = field->edge.schema;

    field->argument.media_type = part.type;
    if (is_bytes(schema, part) || is_bytes(sz_schema_items(schema), part)) {
        make_file(of->operation, field, !is_bytes(schema, part));
        field->argument.style = SZ_STYLE_CONTENT;
    }
}

static bool is_nested(const sz_argument *field)
{
    bool has_known_items =
        (field->types & SZ_JSON_ARRAY) && field->item_types != SZ_JSON_ANY;

    return (field->types != SZ_JSON_ANY && (field->types & SZ_JSON_OBJECT))
           || (has_known_items && (field->item_types & SZ_JSON_CONTAINER));
}

static void encode_field(const body *of, sz_input *field)
{
    sz_argument *argument = &field->argument;
    sz_node *encoding = sz_node_get(of->encoding, argument->wire_name);
    const sz_node *type = sz_node_get(encoding, "contentType");
    sz_offer part = type ? sz_offer_of(of->operation, sz_node_str(type))
                         : (sz_offer){.kind = SZ_OFFER_NONE};
    bool has_style = sz_node_get(encoding, "style")
                     || sz_node_get(encoding, "explode")
                     || sz_node_get(encoding, "allowReserved");

    sz_parameter_read_style(argument, encoding);
    if (of->media.kind == SZ_OFFER_MULTIPART) {
        argument->style = has_style ? argument->style : SZ_STYLE_CONTENT;
        encode_part(of, field, part);
    }
    else if (!has_style && part.type && part.kind == SZ_OFFER_JSON) {
        argument->style = SZ_STYLE_CONTENT;
        argument->media_type = part.type;
    }
    else if (!has_style && is_nested(argument)) {
        argument->style = SZ_STYLE_DEEP_OBJECT;
    }
}

static void add_field(body *of, const sz_edge *property, bool is_in_choice)
{
    const char *name = property->name->bytes;
    const int *known = apr_hash_get(of->positions, name, APR_HASH_KEY_STRING);
    sz_input field =
        sz_input_make(of->operation, name, SZ_IN_BODY_FIELD, *property);

    field.argument.required = property->is_required && !is_in_choice;
    if (of->media.kind != SZ_OFFER_JSON) {
        encode_field(of, &field);
    }
    if (known) {
        sz_argument *first = &sz_input_at(of->fields, *known)->argument;

        first->types |= first->is_file ? 0 : field.argument.types;
        first->item_types |= first->is_file ? 0 : field.argument.item_types;
        return;
    }
    apr_hash_set(
        of->positions, name, APR_HASH_KEY_STRING,
        apr_pmemdup(of->operation->pool, &of->fields->nelts, sizeof(int)));
    APR_ARRAY_PUSH(of->fields, sz_input) = field;
    of->has_fields_in_choices |= is_in_choice;
}

/* The required ones first, as a card may show only some. */
static void add_fields(body *of, const sz_schema *schema, int depth)
{
    sz_edges properties = sz_schema_edges(schema, SZ_KEY_PROPERTIES);

    sz_document_spend(of->operation->api->document, 1 + schema->edge_count);
    for (int is_required = 1; is_required >= 0; is_required--) {
        for (apr_size_t i = 0; i < properties.count; i++) {
            if (properties.items[i].is_required == is_required) {
                add_field(of, &properties.items[i], depth > 0);
            }
        }
    }
    for (apr_uint32_t i = 0; i < schema->edge_count; i++) {
        if (sz_is_choice(&schema->edges[i]) && depth < SZ_BODY_CHOICE_DEPTH
            && !of->operation->loader->error) {
            add_fields(of, schema->edges[i].schema, depth + 1);
        }
    }
}

/* A name in `required` is a field even with no schema of its own. */
static void add_fields_only_required(body *of)
{
    sz_edges names = sz_schema_edges(of->edge.schema, SZ_KEY_REQUIRED);

    for (apr_size_t i = 0; i < names.count; i++) {
        if (!apr_hash_get(of->positions, names.items[i].name->bytes,
                          APR_HASH_KEY_STRING)) {
            sz_edge property = sz_operation_convert(of->operation, NULL);

            property.name = names.items[i].name;
            property.is_required = 1;
            add_field(of, &property, false);
        }
    }
}

/* The body as inputs. */

static bool clashes_with_parameter(const body *of)
{
    const apr_array_header_t *inputs = of->operation->inputs;

    for (int i = 0; i < inputs->nelts; i++) {
        if (apr_hash_get(of->positions, sz_input_at(inputs, i)->first_name,
                         APR_HASH_KEY_STRING)) {
            return true;
        }
    }
    return false;
}

static bool is_flat(const body *of)
{
    const sz_schema *schema = of->edge.schema;

    return (schema->types & ~SZ_JSON_NULL) == SZ_JSON_OBJECT
           && (sz_schema_edges(schema, SZ_KEY_PROPERTIES).count
               || schema->is_closed)
           && !of->has_fields_in_choices && !clashes_with_parameter(of);
}

static void add_as_fields(const body *of)
{
    sz_operation *operation = of->operation;

    operation->tool.body_open = of->edge.schema->is_open;
    operation->body_schema = of->schema;
    apr_array_cat(operation->inputs, of->fields);
}

static sz_input whole_input(const body *of)
{
    sz_input input = sz_input_make(of->operation, "body", SZ_IN_BODY, of->edge);

    input.argument.style = SZ_STYLE_CONTENT;
    input.argument.required = of->operation->tool.body_required;
    return input;
}

/* "An object or null" is how some generators say that a body is optional. */
static void take_only_choice(body *of)
{
    const sz_schema *schema = of->edge.schema;
    sz_edges branches = sz_schema_alternatives(schema);
    const sz_edge *only = NULL;

    for (apr_size_t i = 0; i < branches.count; i++) {
        if (branches.items[i].schema->types != SZ_JSON_NULL) {
            if (only) {
                return;
            }
            only = &branches.items[i];
        }
    }
    if (only && branches.count == schema->edge_count
        && only->schema->types == SZ_JSON_OBJECT) {
        of->edge.schema = only->schema;
        of->edge.is_ref = only->is_ref;
    }
}

static void add_structured(body *of)
{
    sz_operation *operation = of->operation;

    take_only_choice(of);

    if (of->media.kind != SZ_OFFER_JSON
        && (of->edge.schema->types == SZ_JSON_ANY
            || !(of->edge.schema->types & SZ_JSON_OBJECT))) {
        of->edge.schema = settled(
            operation, (sz_schema){.stated_types = SZ_JSON_OBJECT}, NULL);
    }
    if (!of->fields->nelts) {
        add_fields(of, of->edge.schema, 0);
        add_fields_only_required(of);
    }
    if (is_flat(of)) {
        add_as_fields(of);
        return;
    }
    sz_input input = whole_input(of);
    if (input.argument.types & SZ_JSON_OBJECT) {
        input.fields = operation->members = of->fields;
    }
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

/* A structure, as of XML, stays to show what the text must hold. */
static void add_text(body *of)
{
    sz_operation *operation = of->operation;
    sz_edge content = {.schema = of->edge.schema,
                       .keyword = SZ_KEY_CONTENT_SCHEMA};
    sz_buf *constraints = sz_buf_make(operation->pool, 64);

    if ((content.schema->types & ~SZ_JSON_NULL) != SZ_JSON_STRING) {
        sz_buf_puts(constraints, "{\"contentMediaType\":");
        sz_json_write_string(constraints,
                             sz_str_of(operation->tool.body_media_type));
        sz_buf_putc(constraints, '}');
        of->edge.schema =
            settled(operation,
                    (sz_schema){.constraints = sz_operation_keep(
                                    operation, sz_buf_cstr(constraints)),
                                .stated_types = SZ_JSON_STRING},
                    content.schema->edge_count ? &content : NULL);
        of->edge.is_ref = 0;
    }
    sz_input input = whole_input(of);
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

static void add_raw(const body *of)
{
    sz_input input = whole_input(of);

    make_file(of->operation, &input, false);
    APR_ARRAY_PUSH(of->operation->inputs, sz_input) = input;
}

static sz_body_kind kind_of(const body *of)
{
    const sz_schema *schema = of->edge.schema;
    bool is_opaque = schema->is_binary || !of->schema;

    switch (of->media.kind) {
    case SZ_OFFER_FORM:
        return schema->types == SZ_JSON_STRING ? SZ_BODY_TEXT : SZ_BODY_FORM;
    case SZ_OFFER_MULTIPART:
        return SZ_BODY_MULTIPART;
    case SZ_OFFER_TEXT:
        return schema->is_binary ? SZ_BODY_RAW : SZ_BODY_TEXT;
    case SZ_OFFER_OTHER:
        /* A structure in a notation that is not known here is written out. */
        return !is_opaque && of->media.type
                       && sz_ascii_starts(sz_str_of(of->media.type),
                                          "application/")
                       && !strstr(of->media.type, "octet-stream")
                       && schema->edge_count
                   ? SZ_BODY_TEXT
                   : SZ_BODY_RAW;
    case SZ_OFFER_ANY:
    case SZ_OFFER_NONE:
        return is_opaque ? SZ_BODY_RAW : SZ_BODY_JSON;
    default:
        return SZ_BODY_JSON;
    }
}

static void add_body(body *of)
{
    static const char *const usual_types[] = {
        [SZ_BODY_JSON] = "application/json",
        [SZ_BODY_FORM] = FORM,
        [SZ_BODY_MULTIPART] = MULTIPART,
        [SZ_BODY_TEXT] = "text/plain",
        [SZ_BODY_RAW] = "application/octet-stream"};
    sz_tool *tool = &of->operation->tool;

    tool->body_kind = kind_of(of);
    tool->body_media_type =
        of->media.type ? of->media.type : usual_types[tool->body_kind];
    if (tool->body_kind == SZ_BODY_JSON) {
        of->media.kind = SZ_OFFER_JSON;
    }
    if (tool->body_kind == SZ_BODY_TEXT) {
        add_text(of);
    }
    else if (tool->body_kind == SZ_BODY_RAW) {
        add_raw(of);
    }
    else {
        add_structured(of);
    }
}

/* Dialects. */

/* `holder` is a request body, or Swagger's body parameter. */
static void read_declared(body *of, sz_node *holder)
{
    sz_operation *operation = of->operation;
    const sz_text *description = sz_document_text(
        operation->api->document, sz_node_get(holder, "description"));

    of->edge = sz_operation_convert(operation, of->schema);
    of->edge.description = description ? description : of->edge.description;
    operation->tool.body_required =
        sz_node_flag(sz_node_get(holder, "required"), 0);
    if (!operation->fault) {
        add_body(of);
    }
}

static void read_request_body(body *of, sz_node *request_body)
{
    sz_operation *operation = of->operation;

    of->media =
        sz_offer_choose(operation, sz_node_get(request_body, "content"));
    if (of->media.node) {
        sz_node *content = sz_operation_follow(operation, of->media.node);

        of->schema = sz_node_get(content, "schema");
        of->encoding = sz_node_get(content, "encoding");
        read_declared(of, request_body);
    }
}

static void read_form_data(body *of, const apr_array_header_t *parameters)
{
    sz_operation *operation = of->operation;
    apr_array_header_t *edges =
        apr_array_make(operation->pool, parameters->nelts, sizeof(sz_edge));
    bool is_multipart = of->media.kind == SZ_OFFER_MULTIPART;

    for (int i = 0; i < parameters->nelts; i++) {
        sz_input field = sz_parameter_input(
            operation, APR_ARRAY_IDX(parameters, i, sz_node *),
            SZ_IN_BODY_FIELD);

        encode_part(of, &field, (sz_offer){.kind = SZ_OFFER_NONE});
        is_multipart |= field.argument.is_file;
        operation->tool.body_required |= field.argument.required;
        field.edge.name =
            sz_texts_add(operation->loader->texts, sz_str_of(field.first_name));
        field.edge.is_required = field.argument.required;
        apr_hash_set(of->positions, field.first_name, APR_HASH_KEY_STRING, "");
        APR_ARRAY_PUSH(edges, sz_edge) = field.edge;
        APR_ARRAY_PUSH(of->fields, sz_input) = field;
    }
    of->media =
        sz_offer_of(operation, sz_str_of(is_multipart ? MULTIPART : FORM));
    of->edge.schema = sz_schema_object(
        &(sz_schema){0}, edges, operation->loader->pool, operation->pool);
    add_body(of);
}

static void read_swagger_body(body *of, const apr_array_header_t *parameters)
{
    sz_operation *operation = of->operation;

    of->media = sz_offer_choose(operation,
                                sz_operation_inherited(operation, "consumes"));
    for (int i = parameters->nelts; i--;) {
        sz_node *parameter = APR_ARRAY_IDX(parameters, i, sz_node *);

        if (!strcasecmp(sz_node_text(sz_node_get(parameter, "in")), "body")) {
            of->schema = sz_node_get(parameter, "schema");
            read_declared(of, parameter);
            return;
        }
    }
    read_form_data(of, parameters);
}

void sz_request_body_read(sz_operation *operation,
                          const apr_array_header_t *parameters)
{
    body of = {.operation = operation,
               .fields = apr_array_make(operation->pool, 8, sizeof(sz_input)),
               .positions = apr_hash_make(operation->pool)};
    sz_node *request_body =
        sz_operation_follow(operation, operation->request_body);

    if (operation->fault) {
        return;
    }
    if (request_body
        && !sz_node_is(request_body, SZ_JSON_OBJECT | SZ_JSON_NULL)) {
        sz_operation_fail(operation, "its requestBody is not an object");
    }
    else if (request_body) {
        read_request_body(&of, request_body);
    }
    else if (parameters->nelts) {
        read_swagger_body(&of, parameters);
    }
    sz_parameters_name(operation);
}
