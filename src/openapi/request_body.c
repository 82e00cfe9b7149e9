#include "openapi/request_body.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "openapi/argument_names.h"
#include "openapi/body_fields.h"
#include "openapi/parameters.h"
#include "schema/example.h"
#include "schema/properties.h"

#define FORM "application/x-www-form-urlencoded"
#define MULTIPART "multipart/form-data"

/* A body as any dialect declares it. */
typedef struct {
    sz_operation *operation;
    sz_node *offers; /* its `content`, or Swagger's `consumes` */
    sz_offer media;
    sz_node *content; /* the media type's object; NULL in Swagger */
    sz_node *schema;
    sz_edge edge;
    sz_fields fields;
} body;

static sz_node *content_of(const body *of, sz_offer offer)
{
    return sz_node_is(of->offers, SZ_JSON_OBJECT)
               ? sz_operation_follow(of->operation, offer.node)
               : NULL;
}

static void replace_schema(body *of, sz_schema *schema)
{
    of->edge.schema = schema;
    of->edge.is_ref = false;
}

static sz_input whole_input(const body *of)
{
    sz_input input = sz_input_make(of->operation, "body", SZ_IN_BODY, of->edge);

    input.argument.style = SZ_STYLE_CONTENT;
    input.argument.required = of->operation->tool.body_required;
    return input;
}

/* Second media types. */

/* The schema of a JSON Patch that is offered beside an object; else one with a
 * NULL `schema`. */
static sz_edge patch_beside(const body *of)
{
    static const char operations[] =
        "{\"description\":\"A JSON Patch\",\"items\":{\"type\":\"object\","
        "\"properties\":{\"op\":{\"type\":\"string\",\"enum\":[\"add\","
        "\"remove\",\"replace\",\"move\",\"copy\",\"test\"]},\"path\":{"
        "\"type\":\"string\"},\"from\":{\"type\":\"string\"},\"value\":{}},"
        "\"required\":[\"op\",\"path\"]},\"type\":\"array\"}";
    sz_operation *operation = of->operation;
    sz_offer offer = sz_offer_find(operation, of->offers, SZ_JSON_PATCH);

    if (!offer.node || strcmp(operation->tool.method, "PATCH") != 0
        || sz_is_json_patch(operation->tool.body_media_type)
        || !(of->edge.schema->types & SZ_JSON_OBJECT)) {
        return (sz_edge){0};
    }
    sz_edge own = sz_operation_convert(
        operation, sz_node_get(content_of(of, offer), "schema"));

    if (own.schema->types == SZ_JSON_ARRAY) {
        return own;
    }
    sz_tree *tree = sz_tree_make(operation->loader->scratch_pool, "",
                                 sz_json_trusted(sz_str_of(operations)));
    return sz_operation_convert(operation, tree->root);
}

/* ASP.NET lists plain JSON too for a body that it reads only as a patch. */
static bool takes_only_steps(const body *of)
{
    const sz_schema *items = sz_schema_items(of->edge.schema);
    sz_edges members =
        items ? sz_schema_edges(items, SZ_KEY_PROPERTIES) : (sz_edges){0};

    return sz_edges_find(members, sz_str_of("op"))
           && sz_offer_find(of->operation, of->offers, SZ_JSON_PATCH).node;
}

static void merge_part(body *of, sz_input part, bool may_add)
{
    sz_input *field = sz_fields_find(&of->fields, part.argument.wire_name);

    if (!field && may_add) {
        part.argument.required = false;
        sz_fields_add(&of->fields, part);
    }
    else if (field && part.argument.is_file) {
        sz_input other = *field;
        const sz_schema *items = sz_schema_items(other.edge.schema);

        *field = part;
        field->argument.required = other.argument.required;
        if (!other.edge.schema->is_binary && !(items && items->is_binary)) {
            sz_input_widen(of->operation, field, other.edge);
        }
        field->argument.types |= other.argument.types;
    }
}

/* Where multipart is offered too, its files are fields. A call that gives one
 * is sent that way. */
static void add_files(body *of, bool may_add)
{
    sz_operation *operation = of->operation;
    sz_node *content =
        content_of(of, sz_offer_find(operation, of->offers, MULTIPART));
    bool has_file = false;

    if (!content || content == of->content) {
        return;
    }
    sz_fields parts = sz_fields_make(operation, SZ_OFFER_MULTIPART,
                                     sz_node_get(content, "encoding"));

    sz_fields_collect(
        &parts,
        sz_operation_convert(operation, sz_node_get(content, "schema")).schema);
    for (int i = 0; i < parts.list->nelts; i++) {
        has_file |= sz_input_at(parts.list, i)->argument.is_file;
    }
    for (int i = 0; has_file && i < of->fields.list->nelts; i++) {
        sz_argument *field = &sz_input_at(of->fields.list, i)->argument;
        const sz_input *part = sz_fields_find(&parts, field->wire_name);

        field->required = field->required && part && part->argument.required;
    }
    for (int i = 0; has_file && i < parts.list->nelts; i++) {
        merge_part(of, *sz_input_at(parts.list, i), may_add);
    }
}

/* Objects, and other JSON. */

static bool clashes_with_parameter(const body *of)
{
    const apr_array_header_t *inputs = of->operation->inputs;

    for (int i = 0; i < inputs->nelts; i++) {
        if (sz_fields_find(&of->fields, sz_input_at(inputs, i)->first_name)) {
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
           && !of->fields.has_some_in_choices && !clashes_with_parameter(of);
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

/* A rule on a member would mean nothing to the steps of a JSON Patch. */
static sz_input whole_with_members(const body *of)
{
    sz_input input = whole_input(of);

    if (sz_fields_fit_in(of->edge.schema)
        && !(sz_is_json_patch(of->operation->tool.body_media_type)
             && !(input.argument.types & SZ_JSON_OBJECT))) {
        input.fields = of->operation->members = of->fields.list;
    }
    return input;
}

static void add_structured(body *of)
{
    sz_operation *operation = of->operation;
    sz_tool *tool = &operation->tool;

    take_only_choice(of);
    if (tool->body_kind != SZ_BODY_JSON
        && (of->edge.schema->types == SZ_JSON_ANY
            || !(of->edge.schema->types & SZ_JSON_OBJECT))) {
        replace_schema(
            of, sz_operation_schema(operation,
                                    (sz_schema){.stated_types = SZ_JSON_OBJECT},
                                    NULL));
    }
    if (!of->fields.list->nelts) {
        sz_fields_collect(&of->fields, of->edge.schema);
    }
    /* Beside plain JSON, a patch type is mostly what ASP.NET lists for all. */
    sz_edge patch = sz_is_merge_patch(tool->body_media_type) || !is_flat(of)
                        ? patch_beside(of)
                        : (sz_edge){0};

    if (is_flat(of) && !patch.schema) {
        add_files(of, true);
        tool->body_open = of->edge.schema->is_open;
        operation->body_schema = of->schema;
        apr_array_cat(operation->inputs, of->fields.list);
        return;
    }
    add_files(of, false);
    sz_input input = whole_with_members(of);

    if (patch.schema) {
        sz_input_widen(operation, &input, patch);
        input.argument.takes_patch = true;
    }
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

/* Sequences. */

static bool is_sequence(const body *of)
{
    bool has_items = of->edge.schema->types == SZ_JSON_ARRAY
                     || sz_node_get(of->content, "itemSchema");

    return has_items && of->media.type
           && (sz_offer_is_json_lines(of->media)
               || (of->media.kind == SZ_OFFER_MULTIPART
                   && !sz_ascii_is(sz_str_of(of->media.type), MULTIPART)));
}

/* Each item of the array gets the schema and the encoding of its position. */
static void add_unnamed_parts(body *of, sz_input *whole)
{
    sz_operation *operation = of->operation;
    sz_edges prefix = sz_schema_edges(of->edge.schema, SZ_KEY_PREFIX_ITEMS);
    sz_edges rest = sz_schema_edges(of->edge.schema, SZ_KEY_ITEMS);
    sz_nodes encodings =
        sz_node_items(sz_node_get(of->content, "prefixEncoding"));
    apr_size_t last =
        prefix.count > encodings.count ? prefix.count : encodings.count;
    sz_argument *parts =
        apr_palloc(operation->loader->pool, (last + 1) * sizeof(*parts));
    apr_array_header_t *edges =
        apr_array_make(operation->pool, 2, sizeof(sz_edge));

    for (apr_size_t i = 0; i <= last; i++) {
        sz_edge edge = i < prefix.count ? prefix.items[i]
                       : rest.count     ? rest.items[0]
                                        : sz_operation_convert(operation, NULL);
        sz_input part = sz_input_make(operation, "body", SZ_IN_BODY, edge);

        sz_input_encode_part(operation, &part,
                             i < encodings.count
                                 ? &encodings.items[i]
                                 : sz_node_get(of->content, "itemEncoding"));
        parts[i] = part.argument;
        part.edge.keyword = i < last ? SZ_KEY_PREFIX_ITEMS : SZ_KEY_ITEMS;
        APR_ARRAY_PUSH(edges, sz_edge) = part.edge;
    }
    replace_schema(of, sz_operation_schema(operation, *of->edge.schema, edges));
    *whole = whole_input(of);
    whole->argument.parts = (sz_arguments){parts, last + 1};
}

static void add_sequence(body *of)
{
    sz_operation *operation = of->operation;
    sz_node *item = sz_node_get(of->content, "itemSchema");
    sz_input input;

    if (item) {
        replace_schema(
            of, sz_operation_wrap(
                    operation, (sz_schema){.stated_types = SZ_JSON_ARRAY},
                    sz_operation_convert(operation, item), SZ_KEY_ITEMS));
    }
    if (of->media.kind == SZ_OFFER_MULTIPART) {
        add_unnamed_parts(of, &input);
    }
    else {
        sz_fields_collect(&of->fields, of->edge.schema);
        input = whole_with_members(of);
        /* The lines may also come written out. */
        input.argument.types |= SZ_JSON_STRING;
    }
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

/* Text and bytes. */

/* A structure, as of XML, stays to show what the text must hold. */
static void add_text(body *of)
{
    sz_operation *operation = of->operation;

    if ((of->edge.schema->types & ~SZ_JSON_NULL) != SZ_JSON_STRING) {
        sz_buf *constraints = sz_buf_make(operation->pool, 64);

        sz_put_object(constraints, NULL);
        sz_put_text(constraints, "contentMediaType",
                    operation->tool.body_media_type);
        sz_end_object(constraints);

        sz_schema text = {.constraints = sz_operation_keep(
                              operation, sz_buf_cstr(constraints)),
                          .stated_types = SZ_JSON_STRING};

        replace_schema(of, of->edge.schema->edge_count
                               ? sz_operation_wrap(operation, text, of->edge,
                                                   SZ_KEY_CONTENT_SCHEMA)
                               : sz_operation_schema(operation, text, NULL));
    }
    sz_input input = whole_input(of);
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

static void add_raw(const body *of)
{
    sz_input input = whole_input(of);

    sz_input_make_file(of->operation, &input, false);
    input.argument.file_types = sz_offer_list(of->operation, of->offers);
    APR_ARRAY_PUSH(of->operation->inputs, sz_input) = input;
}

/* Kinds. */

/* A structure in a notation that is not known here, such as YAML. */
static bool is_written_out(const body *of)
{
    return of->media.type
           && sz_ascii_starts(sz_str_of(of->media.type), "application/")
           && !strstr(of->media.type, "octet-stream")
           && of->edge.schema->edge_count;
}

static sz_body_kind kind_of(const body *of)
{
    const sz_schema *schema = of->edge.schema;
    bool is_opaque = schema->is_binary || !of->schema;

    if (is_sequence(of)) {
        return SZ_BODY_SEQUENCE;
    }
    switch (of->media.kind) {
    case SZ_OFFER_FORM:
        return schema->types == SZ_JSON_STRING ? SZ_BODY_TEXT : SZ_BODY_FORM;
    case SZ_OFFER_MULTIPART:
        return SZ_BODY_MULTIPART;
    case SZ_OFFER_TEXT:
        return schema->is_binary ? SZ_BODY_RAW : SZ_BODY_TEXT;
    case SZ_OFFER_OTHER:
        return !is_opaque && is_written_out(of) ? SZ_BODY_TEXT : SZ_BODY_RAW;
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
        [SZ_BODY_RAW] = "application/octet-stream",
        [SZ_BODY_SEQUENCE] = "application/jsonl"};
    sz_tool *tool = &of->operation->tool;

    tool->body_kind = kind_of(of);
    tool->body_media_type =
        of->media.type ? of->media.type : usual_types[tool->body_kind];
    switch (tool->body_kind) {
    case SZ_BODY_TEXT:
        add_text(of);
        break;
    case SZ_BODY_RAW:
        add_raw(of);
        break;
    case SZ_BODY_SEQUENCE:
        add_sequence(of);
        break;
    default:
        of->fields.kind =
            tool->body_kind == SZ_BODY_JSON ? SZ_OFFER_JSON : of->media.kind;
        add_structured(of);
    }
}

/* Dialects. */

/* `holder` is a request body, or Swagger's body parameter. */
static void read_declared(body *of, sz_node *holder)
{
    sz_operation *operation = of->operation;
    sz_node *owner = of->content ? of->content : holder;

    of->schema = sz_node_get(owner, "schema");
    of->edge = sz_operation_convert(operation, of->schema);
    if (takes_only_steps(of)) {
        of->media.type = SZ_JSON_PATCH;
    }
    sz_parameter_describe(operation, &of->edge, holder);
    sz_example_attach(operation->api->document, &of->edge, owner,
                      operation->pool);
    operation->tool.body_required =
        sz_node_flag(sz_node_get(holder, "required"), false);
    if (!operation->fault) {
        add_body(of);
    }
}

static void read_request_body(body *of, sz_node *request_body)
{
    of->offers = sz_node_get(request_body, "content");
    of->media = sz_offer_choose(of->operation, of->offers);
    if (of->media.node) {
        of->content = sz_operation_follow(of->operation, of->media.node);
        of->fields.encoding = sz_node_get(of->content, "encoding");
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

        sz_input_encode_part(operation, &field, NULL);
        is_multipart |= field.argument.is_file;
        operation->tool.body_required |= field.argument.required;
        field.edge.name = sz_operation_keep(operation, field.first_name);
        field.edge.is_required = field.argument.required;
        APR_ARRAY_PUSH(edges, sz_edge) = field.edge;
        sz_fields_add(&of->fields, field);
    }
    sz_edges_sort(edges, edges->nelts);
    of->media =
        sz_offer_of(operation, sz_str_of(is_multipart ? MULTIPART : FORM));
    of->edge.schema = sz_schema_object(
        &(sz_schema){0}, edges, operation->loader->pool, operation->pool);
    add_body(of);
}

static void read_swagger_body(body *of, const apr_array_header_t *parameters)
{
    of->offers = sz_operation_inherited(of->operation, "consumes");
    of->media = sz_offer_choose(of->operation, of->offers);
    for (int i = parameters->nelts; i--;) {
        sz_node *parameter = APR_ARRAY_IDX(parameters, i, sz_node *);

        if (!strcasecmp(sz_node_text(sz_node_get(parameter, "in")), "body")) {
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
               .fields = sz_fields_make(operation, SZ_OFFER_JSON, NULL)};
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
    sz_argument_names_separate(operation);
}
