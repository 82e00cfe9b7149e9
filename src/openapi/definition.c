#include "openapi/definition.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/list.h"
#include "openapi/argument_names.h"
#include "openapi/body_fields.h"
#include "openapi/parameters.h"
#include "schema/properties.h"

static sz_arguments keep_arguments(const sz_operation *operation,
                                   const apr_array_header_t *inputs)
{
    apr_size_t count = inputs ? (apr_size_t)inputs->nelts : 0;
    sz_argument *arguments =
        count ? apr_palloc(operation->loader->pool, count * sizeof(*arguments))
              : NULL;

    for (apr_size_t i = 0; i < count; i++) {
        const sz_input *input = sz_input_at(inputs, (int)i);

        arguments[i] = input->argument;
        arguments[i].fields = keep_arguments(operation, input->fields);
    }
    return (sz_arguments){arguments, count};
}

/* The schema of a body or a field, with its members as the agent has them. */

static void reshape_members(const sz_operation *operation, sz_edge *edge,
                            const sz_input *holder);

/* Returns false for an edge that goes. */
static bool change_member(const sz_operation *operation, sz_edge *edge,
                          const sz_input *member)
{
    edge->name = sz_operation_keep(operation, member->argument.name);
    if (edge->schema && member->argument.is_file) {
        edge->schema = member->edge.schema;
        edge->is_ref = false;
    }
    if (edge->schema && member->is_described) {
        edge->description = member->edge.description;
    }
    if (edge->schema) {
        reshape_members(operation, edge, member);
    }
    return member->argument.source == SZ_FROM_AGENT;
}

static void reshape(const sz_operation *operation, sz_edge *object,
                    apr_hash_t *changed, int depth)
{
    const sz_schema *schema = object->schema;
    apr_array_header_t *edges = apr_array_make(
        operation->pool, (int)schema->edge_count, sizeof(sz_edge));
    int property_count = 0;

    sz_document_spend(operation->api->document, 1 + schema->edge_count);
    /* Conditions are left out, since they may name a member that changed. */
    for (apr_uint32_t i = 0;
         i < schema->edge_count && schema->edges[i].keyword < SZ_KEY_CONTAINS;
         i++) {
        sz_edge edge = schema->edges[i];
        const sz_input *member =
            edge.keyword <= SZ_KEY_REQUIRED
                ? apr_hash_get(changed, edge.name->bytes, APR_HASH_KEY_STRING)
                : NULL;

        if (sz_fields_continue_in(schema, &edge) && depth < SZ_BODY_FIELD_DEPTH
            && !operation->loader->error) {
            reshape(operation, &edge, changed, depth + 1);
        }
        if (!member || change_member(operation, &edge, member)) {
            APR_ARRAY_PUSH(edges, sz_edge) = edge;
            property_count += edge.keyword == SZ_KEY_PROPERTIES;
        }
    }
    sz_edges_sort(edges, property_count);
    object->schema = sz_schema_make(schema, edges, operation->loader->pool);
    object->is_ref = false;
    object->example = NULL; /* it may show a hidden member */
}

/* By wire name; NULL when there is none. */
static apr_hash_t *changed_members(const sz_operation *operation,
                                   const sz_input *holder)
{
    apr_hash_t *changed = NULL;

    for (int i = 0; i < sz_list_count(holder->fields); i++) {
        const sz_input *member = sz_input_at(holder->fields, i);

        if (member->renamed_at || member->is_described || member->fields
            || member->argument.is_file
            || member->argument.source != SZ_FROM_AGENT) {
            changed = changed ? changed : apr_hash_make(operation->pool);
            apr_hash_set(changed, member->argument.wire_name,
                         APR_HASH_KEY_STRING, member);
        }
    }
    return changed;
}

static void reshape_members(const sz_operation *operation, sz_edge *edge,
                            const sz_input *holder)
{
    apr_hash_t *changed = changed_members(operation, holder);

    if (changed) {
        reshape(operation, edge, changed, 0);
    }
}

static bool has_supplied_member(const sz_input *holder)
{
    for (int i = 0; i < sz_list_count(holder->fields); i++) {
        const sz_input *member = sz_input_at(holder->fields, i);

        if (sz_is_supplied(&member->argument) || has_supplied_member(member)) {
            return true;
        }
    }
    return false;
}

static sz_edge edge_of(const sz_operation *operation, sz_input *input)
{
    sz_argument *argument = &input->argument;
    sz_edge edge = input->edge;

    /* The steps of a JSON Patch would get around a rule on a member. */
    if (argument->takes_patch && changed_members(operation, input)) {
        edge.schema = sz_schema_alternatives(edge.schema).items->schema;
        argument->types = SZ_JSON_OBJECT;
        argument->takes_patch = false;
    }
    reshape_members(operation, &edge, input);
    /* Only an object has a place for it. */
    if (argument->place == SZ_IN_BODY && has_supplied_member(input)) {
        argument->types = argument->types == SZ_JSON_ANY
                              ? SZ_JSON_OBJECT
                              : argument->types & SZ_JSON_CONTAINER;
        edge.schema->stated_types = edge.schema->types =
            (unsigned char)argument->types;
    }
    argument->schema = edge.schema;
    edge.name = sz_operation_keep(operation, argument->name);
    edge.is_required = argument->required;
    return edge;
}

/* What an optional body requires is not required of a call. */
static const sz_text *relax_optional_body(const sz_operation *operation)
{
    sz_buf *note = sz_buf_make(operation->pool, 0);

    for (int i = 0; i < operation->inputs->nelts; i++) {
        sz_argument *field = &sz_input_at(operation->inputs, i)->argument;

        if (operation->tool.body_required || field->place != SZ_IN_BODY_FIELD) {
            continue;
        }
        if (field->required && field->source == SZ_FROM_AGENT) {
            sz_buf_puts(note, note->len ? ", "
                                        : "The request body is optional. If "
                                          "any of it is given, it needs: ");
            sz_buf_puts(note, field->name);
        }
        field->needed_in_body = field->required;
        field->required = false;
    }
    return note->len ? sz_operation_keep(operation, sz_buf_cstr(note)) : NULL;
}

static const sz_text *constraints_of(const sz_operation *operation,
                                     bool has_arguments)
{
    sz_buf *json = sz_buf_make(operation->pool, 64);

    sz_put_object(json, NULL);
    /* Some clients refuse an object without properties. */
    if (!has_arguments) {
        sz_put_object(json, "properties");
        sz_end_object(json);
    }
    sz_put_bool(json, "additionalProperties", operation->tool.body_open);
    sz_end_object(json);
    return sz_operation_keep(operation, sz_buf_cstr(json));
}

static sz_edge input_schema(const sz_operation *operation)
{
    const sz_text *note = relax_optional_body(operation);
    apr_array_header_t *fields = apr_array_make(
        operation->pool, operation->inputs->nelts, sizeof(sz_edge));

    for (int i = 0; i < operation->inputs->nelts; i++) {
        sz_input *input = sz_input_at(operation->inputs, i);

        if (input->argument.source == SZ_FROM_AGENT) {
            sz_edge edge = edge_of(operation, input);

            APR_ARRAY_PUSH(fields, sz_edge) = edge;
        }
    }
    const sz_schema model = {.constraints =
                                 constraints_of(operation, fields->nelts > 0)};

    return (sz_edge){.schema = sz_schema_object(&model, fields,
                                                operation->loader->pool,
                                                operation->pool),
                     .description = note};
}

/* A body schema as its author wrote it. */

/* Whether `node` means the same outside its document, to any client. */
static bool stands_alone(sz_node *node, sz_node *definitions)
{
    static const char local[] = "#/$defs/";
    sz_nodes children = sz_node_children(node);
    sz_str ref = sz_node_str(node);

    if (sz_str_is(node->key, "$ref")) {
        apr_size_t skip = strlen(local);

        return ref.len > skip && memcmp(ref.ptr, local, skip) == 0
               && sz_node_find(definitions,
                               (sz_str){ref.ptr + skip, ref.len - skip});
    }
    for (apr_size_t i = 0; i < children.count; i++) {
        sz_node *child = &children.items[i];

        if (!stands_alone(child, definitions)
            || (sz_str_is(node->key, "properties")
                && !sz_node_is(child, SZ_JSON_OBJECT))) {
            return false;
        }
    }
    return !sz_str_is(node->key, "readOnly")
           && !sz_str_is(node->key, "nullable")
           && !sz_str_is(node->key, "x-mcp-header");
}

static const sz_text *input_as_written(sz_operation *operation)
{
    const apr_array_header_t *inputs = operation->inputs;
    sz_node *schema = operation->body_schema;

    if (!sz_node_get(schema, "$schema")) {
        schema = sz_operation_follow(operation, schema);
    }
    if (!sz_str_is(sz_node_str(sz_node_get(schema, "$schema")),
                   "https://json-schema.org/draft/2020-12/schema")
        || !sz_str_is(sz_node_str(sz_node_get(schema, "type")), "object")
        || !sz_node_get(schema, "properties") || operation->is_curated
        || operation->tool.body_kind != SZ_BODY_JSON || !inputs->nelts
        || sz_input_at(inputs, 0)->argument.place != SZ_IN_BODY_FIELD) {
        return NULL;
    }

    if (!stands_alone(schema, sz_node_get(schema, "$defs"))) {
        return NULL;
    }
    sz_buf *json = sz_buf_make(operation->pool, schema->json.text.len);
    sz_node_write(json, schema);
    return sz_texts_add(operation->loader->texts, sz_buf_str(json));
}

/* The definition. */

static const sz_text *description_of(const sz_operation *operation)
{
    const sz_tool *tool = &operation->tool;

    if (!*tool->summary && !*tool->description) {
        return sz_operation_keep(operation,
                                 apr_pstrcat(operation->pool, tool->method, " ",
                                             tool->own_path, NULL));
    }
    if (!strncmp(tool->description, tool->summary, strlen(tool->summary))) {
        return sz_operation_keep(operation, tool->description);
    }
    return sz_operation_keep(
        operation,
        sz_paragraphs_join(tool->summary, tool->description, operation->pool));
}

static apr_uint64_t mix_schema(apr_uint64_t digest, const sz_edge *edge)
{
    return sz_mix(sz_mix_text(digest, edge->description),
                  edge->schema ? edge->schema->digest : 0);
}

void sz_definition_make(sz_operation *operation)
{
    sz_tool *tool = &operation->tool;
    sz_definition *definition =
        apr_palloc(operation->loader->pool, sizeof(*definition));

    sz_argument_names_fit(operation);
    definition->description = description_of(operation);
    definition->input = input_schema(operation);
    definition->output = operation->output;
    definition->input_as_written = input_as_written(operation);

    apr_uint64_t digest =
        (apr_uint64_t)tool->deprecated << 3 | (apr_uint64_t)tool->read_only << 2
        | (apr_uint64_t)tool->destructive << 1 | tool->idempotent;
    digest = sz_mix_text(digest, sz_operation_keep(operation, tool->name));
    digest = sz_mix_text(digest, definition->description);
    digest =
        mix_schema(mix_schema(digest, &definition->input), &definition->output);
    apr_snprintf(definition->version, sizeof(definition->version),
                 "%016" APR_UINT64_T_HEX_FMT, digest);

    tool->arguments = keep_arguments(operation, operation->inputs);
    tool->definition = definition;
}
