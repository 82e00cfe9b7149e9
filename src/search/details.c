#include "search/details.h"

#include "base/utf8.h"
#include "describe/returns.h"
#include "openapi/definition.h"

#define MOST_ARGUMENTS 128
#define MOST_RESULT_FIELDS 64
#define MOST_VALUES 32
#define LONGEST_DESCRIPTION 300

typedef struct {
    sz_detail_visitor *visit;
    void *baton;
    apr_pool_t *pool;
} visitor;

static void visit_values(const visitor *to, const sz_schema *schema)
{
    sz_json_iter values =
        sz_json_children(sz_schema_constraint(schema, "enum"));
    sz_json value;

    for (int i = 0; i < MOST_VALUES && sz_json_next(&values, NULL, &value);
         i++) {
        if (value.type == SZ_JSON_STRING) {
            to->visit(to->baton, SZ_FIELD_VALUES,
                      sz_json_string(to->pool, value));
        }
    }
}

static void visit_argument(const visitor *to, const sz_edge *argument,
                           bool is_described)
{
    const sz_schema *items = sz_schema_items(argument->schema);

    to->visit(to->baton, SZ_FIELD_ARGUMENTS, sz_text_str(argument->name));
    visit_values(to, sz_schema_without_null(items ? items : argument->schema));
    if (is_described && argument->description) {
        to->visit(to->baton, SZ_FIELD_ARGUMENT_TEXT,
                  sz_utf8_prefix(sz_text_str(argument->description),
                                 LONGEST_DESCRIPTION));
    }
}

/* Every tool of a resource describes its path values in the same words. */
static bool is_in_path(const sz_tool *tool, const sz_text *name)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && strcmp(argument->name, name->bytes) == 0) {
            return true;
        }
    }
    return false;
}

/* The fields of `schema`, then theirs if there are at most `most_opened`. */
static apr_array_header_t *list_fields(const sz_schema *schema, int limit,
                                       int most_opened, apr_pool_t *pool)
{
    apr_array_header_t *fields = sz_shape_of(schema, limit, pool).fields;
    int opened = fields->nelts <= most_opened ? fields->nelts : 0;

    for (int i = 0; i < opened && fields->nelts < limit; i++) {
        const sz_edge *field = APR_ARRAY_IDX(fields, i, const sz_edge *);

        apr_array_cat(
            fields,
            sz_shape_of(field->schema, limit - fields->nelts, pool).fields);
    }
    return fields;
}

void sz_details_visit(const sz_tool *tool, sz_detail_visitor *visit,
                      void *baton, apr_pool_t *scratch_pool)
{
    const visitor to = {visit, baton, scratch_pool};
    const sz_definition *definition = tool->definition;
    const apr_array_header_t *fields = list_fields(
        definition->input.schema, MOST_ARGUMENTS, MOST_ARGUMENTS, scratch_pool);

    for (int i = 0; i < fields->nelts; i++) {
        const sz_edge *field = APR_ARRAY_IDX(fields, i, const sz_edge *);

        visit_argument(&to, field, !is_in_path(tool, field->name));
    }
    if (!definition->output.schema) {
        return;
    }
    fields = list_fields(definition->output.schema, MOST_RESULT_FIELDS,
                         SZ_MOST_WRAPPER_FIELDS, scratch_pool);
    for (int i = 0; i < fields->nelts; i++) {
        visit(baton, SZ_FIELD_RESPONSE,
              sz_text_str(APR_ARRAY_IDX(fields, i, const sz_edge *)->name));
    }
}
