#include "openapi/parameters.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "openapi/credential_slots.h"
#include "openapi/offer.h"
#include "openapi/operation_path.h"
#include "schema/example.h"

const char *const sz_place_names[] = {[SZ_IN_PATH] = "path",
                                      [SZ_IN_QUERY] = "query",
                                      [SZ_IN_QUERYSTRING] = "querystring",
                                      [SZ_IN_HEADER] = "header",
                                      [SZ_IN_COOKIE] = "cookie",
                                      [SZ_IN_BODY_FIELD] = "formData",
                                      [SZ_IN_BODY] = "body"};

/* Styles. */

#define IN(place) (1U << (place))
#define IN_FORMS (IN(SZ_IN_QUERY) | IN(SZ_IN_BODY_FIELD))

static const struct {
    const char *name;
    const char *collection_format;
    sz_style style;
    unsigned places;
} styles[] = {{"label", NULL, SZ_STYLE_LABEL, IN(SZ_IN_PATH)},
              {"matrix", NULL, SZ_STYLE_MATRIX, IN(SZ_IN_PATH)},
              {"spaceDelimited", "ssv", SZ_STYLE_SPACE_DELIMITED, IN_FORMS},
              {"pipeDelimited", "pipes", SZ_STYLE_PIPE_DELIMITED, IN_FORMS},
              {"tabDelimited", "tsv", SZ_STYLE_TAB_DELIMITED, IN_FORMS},
              {"deepObject", NULL, SZ_STYLE_DEEP_OBJECT, IN_FORMS},
              {"cookie", NULL, SZ_STYLE_COOKIE, IN(SZ_IN_COOKIE)}};

static sz_style usual_style(sz_place place)
{
    return place == SZ_IN_PATH || place == SZ_IN_HEADER ? SZ_STYLE_SIMPLE
                                                        : SZ_STYLE_FORM;
}

void sz_parameter_read_style(sz_argument *argument, sz_node *object)
{
    sz_str name = sz_node_str(sz_node_get(object, "style"));

    argument->style = usual_style(argument->place);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(styles); i++) {
        if (sz_str_is(name, styles[i].name)
            && (styles[i].places & IN(argument->place))) {
            argument->style = styles[i].style;
        }
    }
    argument->explode = sz_node_flag(
        sz_node_get(object, "explode"),
        (argument->style == SZ_STYLE_FORM && !sz_str_is(name, "simple"))
            || argument->style == SZ_STYLE_COOKIE
            || argument->style == SZ_STYLE_DEEP_OBJECT);
    argument->allow_reserved =
        sz_node_flag(sz_node_get(object, "allowReserved"), false);
}

static void read_collection_format(sz_argument *argument, sz_node *parameter)
{
    sz_str format = sz_node_str(sz_node_get(parameter, "collectionFormat"));

    argument->style = usual_style(argument->place);
    argument->explode =
        argument->style == SZ_STYLE_FORM
        && (!(argument->types & SZ_JSON_ARRAY) || sz_str_is(format, "multi"));
    for (apr_size_t i = 0; i < SZ_COUNT_OF(styles); i++) {
        if (styles[i].collection_format && (argument->types & SZ_JSON_ARRAY)
            && sz_str_is(format, styles[i].collection_format)) {
            argument->style = styles[i].style;
        }
    }
}

/* Parameters. */

static const char *name_of(const sz_operation *operation, sz_node *parameter)
{
    return sz_operation_text(operation, sz_node_get(parameter, "name"));
}

const char *sz_paragraphs_join(const char *first, const char *second,
                               apr_pool_t *pool)
{
    if (!*first || !*second) {
        return *first ? first : second;
    }
    /* A card runs the two together. */
    bool needs_stop = sz_ascii_is_alnum(first[strlen(first) - 1]);

    return apr_pstrcat(pool, first, needs_stop ? ".\n\n" : "\n\n", second,
                       NULL);
}

void sz_parameter_describe(const sz_operation *operation, sz_edge *edge,
                           sz_node *holder)
{
    const sz_text *own = sz_document_text(operation->api->document,
                                          sz_node_get(holder, "description"));
    const sz_text *inner = edge->description;

    if (!own || (inner && strstr(inner->bytes, own->bytes))) {
        return;
    }
    edge->description = own;
    if (inner && !strstr(own->bytes, inner->bytes)) {
        sz_document_spend(operation->api->document,
                          (own->len + inner->len) / SZ_BYTES_PER_STEP);
        edge->description = sz_operation_keep(
            operation,
            sz_paragraphs_join(own->bytes, inner->bytes, operation->pool));
    }
}

sz_input sz_parameter_input(sz_operation *operation, sz_node *parameter,
                            sz_place place)
{
    sz_offer media =
        sz_offer_choose(operation, sz_node_get(parameter, "content"));
    sz_node *holder =
        media.node ? sz_operation_follow(operation, media.node) : parameter;
    sz_node *schema = sz_node_get(holder, "schema");

    /* In Swagger 2.0, a parameter is its own schema. */
    sz_input input = sz_input_make(
        operation, name_of(operation, parameter), place,
        sz_operation_convert(operation, schema ? schema : holder));

    sz_parameter_describe(operation, &input.edge, parameter);
    sz_example_attach(operation->api->document, &input.edge, holder,
                      operation->pool);
    input.argument.required =
        place == SZ_IN_PATH
        || sz_node_flag(sz_node_get(parameter, "required"), false);
    if (media.node) {
        input.argument.style = SZ_STYLE_CONTENT;
        input.argument.media_type =
            media.type ? media.type : "application/json";
    }
    else if (place == SZ_IN_QUERYSTRING) {
        sz_operation_fail(operation, "%s has no content",
                          sz_node_location(parameter));
    }
    else if (operation->api->is_swagger) {
        read_collection_format(&input.argument, parameter);
    }
    else {
        sz_parameter_read_style(&input.argument, parameter);
    }
    return input;
}

typedef struct {
    sz_node *node;
    sz_place place;
    const char *name;
} declaration;

typedef struct {
    sz_operation *operation;
    apr_array_header_t *order; /* of declaration * */
    apr_hash_t *by_slot;
} declarations;

static const char *slot_of(const declarations *all, sz_place place, sz_str name)
{
    char *slot = apr_pstrcat(all->operation->pool, sz_place_names[place], " ",
                             sz_str_dup(all->operation->pool, name), NULL);

    return place == SZ_IN_HEADER ? sz_ascii_lower(slot) : slot;
}

static declaration *find(const declarations *all, sz_place place, sz_str name)
{
    return apr_hash_get(all->by_slot, slot_of(all, place, name),
                        APR_HASH_KEY_STRING);
}

/* A later declaration replaces an earlier one, in its place. */
static void declare(declarations *all, declaration new)
{
    declaration *known = find(all, new.place, sz_str_of(new.name));

    if (!known) {
        known = apr_palloc(all->operation->pool, sizeof(*known));
        apr_hash_set(all->by_slot, slot_of(all, new.place, sz_str_of(new.name)),
                     APR_HASH_KEY_STRING, known);
        APR_ARRAY_PUSH(all->order, declaration *) = known;
    }
    *known = new;
}

static void declare_list(declarations *all, sz_node *list)
{
    sz_operation *operation = all->operation;
    sz_nodes items = sz_node_items(list = sz_operation_follow(operation, list));

    if (list && !sz_node_is(list, SZ_JSON_ARRAY | SZ_JSON_NULL)) {
        sz_operation_fail(operation, "%s is not a list",
                          sz_node_location(list));
    }
    for (apr_size_t i = 0; i < items.count && !operation->fault; i++) {
        sz_node *node = sz_operation_follow(operation, &items.items[i]);
        const char *in = sz_operation_text(operation, sz_node_get(node, "in"));
        declaration new = {node, SZ_IN_PATH, name_of(operation, node)};

        while (new.place < SZ_IN_BODY
               && strcasecmp(in, sz_place_names[new.place]) != 0) {
            new.place++;
        }
        /* Exports from Postman have blank rows. */
        if (!*new.name &&new.place != SZ_IN_BODY && sz_node_get(node, "name")
            && !sz_node_flag(sz_node_get(node, "required"), false)) {
            continue;
        }
        if (strcasecmp(in, sz_place_names[new.place]) != 0
            || (!*new.name &&new.place != SZ_IN_BODY)) {
            sz_operation_fail(operation,
                              "the parameter needs a \"name\" and a valid "
                              "\"in\", at %s",
                              sz_node_location(&items.items[i]));
        }
        declare(all, new);
    }
}

static void declare_if_new(declarations *all, sz_place place, sz_str name)
{
    if (!find(all, place, name)) {
        declare(all,
                (declaration){
                    NULL, place,
                    sz_texts_add(all->operation->loader->texts, name)->bytes});
    }
}

/* A query in the path, "?acl&name={name}", has fixed pairs and parameters. */
static void read_query_in_path(declarations *all)
{
    sz_operation *operation = all->operation;
    char *rest = apr_pstrdup(operation->pool, operation->query);
    sz_buf *fixed = sz_buf_make(operation->pool, 0);

    while (rest) {
        const char *pair = strsep(&rest, "&");
        sz_str name = {pair, strcspn(pair, "=")};

        if (name.len && strchr(pair + name.len, '{')) {
            declare_if_new(all, SZ_IN_QUERY, name);
        }
        else if (*pair && (!pair[name.len] || !find(all, SZ_IN_QUERY, name))) {
            sz_buf_puts(fixed, fixed->len ? "&" : "");
            sz_buf_puts(fixed, sz_path_encode(pair, operation->pool));
        }
    }
    if (fixed->len) {
        operation->tool.fixed_query =
            sz_texts_add(operation->loader->texts, sz_buf_str(fixed))->bytes;
    }
}

/* Documents forget to declare a variable, or declare one that is not there. */
static apr_hash_t *declare_path_variables(declarations *all)
{
    apr_hash_t *variables = apr_hash_make(all->operation->pool);
    const char *path = all->operation->tool.own_path;
    sz_str name;

    while (sz_path_next_variable(&path, &name)) {
        apr_hash_set(variables, name.ptr, (apr_ssize_t)name.len, "");
        declare_if_new(all, SZ_IN_PATH, name);
    }
    return variables;
}

static sz_input undeclared_input(sz_operation *operation, const declaration *of)
{
    const sz_schema string = {.stated_types = SZ_JSON_STRING,
                              .types = SZ_JSON_STRING};
    sz_edge edge = {.schema =
                        sz_schema_make(&string, NULL, operation->loader->pool)};
    sz_input input = sz_input_make(operation, of->name, of->place, edge);

    input.argument.required = of->place == SZ_IN_PATH;
    sz_parameter_read_style(&input.argument, NULL);
    return input;
}

static void read_choices(sz_operation *operation, sz_input *input)
{
    const sz_schema *schema = input->edge.schema;
    sz_json_iter values =
        sz_json_children(sz_schema_constraint(schema, "enum"));
    apr_array_header_t *texts =
        apr_array_make(operation->pool, 0, sizeof(const char *));
    sz_json value = sz_schema_constraint(schema, "const");

    for (bool has_value = value.type || sz_json_next(&values, NULL, &value);
         has_value; has_value = sz_json_next(&values, NULL, &value)) {
        sz_str text = sz_json_text(operation->pool, value);

        if (value.type & SZ_JSON_CONTAINER) {
            return;
        }
        if (value.type != SZ_JSON_NULL) {
            APR_ARRAY_PUSH(texts, const char *) =
                sz_texts_add(operation->loader->texts, text)->bytes;
        }
    }
    if (!schema->has_open_enum) {
        input->argument.choices =
            sz_texts_keep_list(operation->loader->texts, texts);
    }
}

/* A document that lists a value allows what it holds. */
static unsigned allowances_of(sz_names choices, unsigned allows)
{
    for (apr_size_t i = 0; i < choices.count; i++) {
        if (strchr(choices.items[i], '/') && !(allows & SZ_ALLOW_SEGMENTS)) {
            allows |= SZ_ALLOW_ENCODED_SLASH;
        }
        allows |= strchr(choices.items[i], ';') ? SZ_ALLOW_SEMICOLON : 0;
        allows |= *choices.items[i] ? 0 : SZ_ALLOW_EMPTY;
    }
    return allows;
}

static void read_path_rules(sz_operation *operation, sz_input *input)
{
    sz_argument *argument = &input->argument;
    sz_path_variable variable =
        sz_path_variable_of(operation, sz_str_of(argument->wire_name));

    read_choices(operation, input);
    argument->allows = allowances_of(argument->choices, variable.allows);
    argument->allow_reserved = variable.is_verbatim;
    argument->shape = variable.shape;
    if (variable.shape && !argument->sample) {
        char *sample = apr_pstrdup(operation->pool, variable.shape);

        for (char *star; (star = strchr(sample, '*'));) {
            *star = '1';
        }
        argument->sample = sz_texts_keep(operation->loader->texts, sample);
    }
}

static void add_input(sz_operation *operation, const declaration *of)
{
    sz_slot_use use = sz_credential_slots_judge(operation, of->place, of->name);

    if (use == SZ_SLOT_RESERVED) {
        return;
    }
    if ((of->place == SZ_IN_HEADER || of->place == SZ_IN_COOKIE)
        && !sz_ascii_is_token(sz_str_of(of->name))) {
        sz_operation_fail(operation, "\"%s\" cannot be the name of a %s",
                          sz_utf8_excerpt(operation->pool, sz_str_of(of->name)),
                          sz_place_names[of->place]);
    }
    sz_input input = of->node
                         ? sz_parameter_input(operation, of->node, of->place)
                         : undeclared_input(operation, of);

    if (of->place == SZ_IN_PATH) {
        read_path_rules(operation, &input);
    }
    input.argument.says_who = use == SZ_SLOT_IDENTITY;
    APR_ARRAY_PUSH(operation->inputs, sz_input) = input;
}

apr_array_header_t *sz_parameters_read(sz_operation *operation)
{
    apr_pool_t *pool = operation->pool;
    declarations all = {operation,
                        apr_array_make(pool, 8, sizeof(declaration *)),
                        apr_hash_make(pool)};
    apr_array_header_t *in_body = apr_array_make(pool, 0, sizeof(sz_node *));

    declare_list(&all, sz_operation_shared(operation, "parameters"));
    declare_list(&all, sz_node_get(operation->node, "parameters"));
    apr_hash_t *variables = declare_path_variables(&all);
    read_query_in_path(&all);
    for (int i = 0; i < all.order->nelts && !operation->fault; i++) {
        const declaration *next = APR_ARRAY_IDX(all.order, i, declaration *);

        if (next->place >= SZ_IN_BODY_FIELD) {
            APR_ARRAY_PUSH(in_body, sz_node *) = next->node;
        }
        else if (next->place != SZ_IN_PATH
                 || apr_hash_get(variables, next->name, APR_HASH_KEY_STRING)) {
            add_input(operation, next);
        }
    }
    return in_body;
}
