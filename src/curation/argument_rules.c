#include "curation/argument_rules.h"

#include "base/header_role.h"
#include "base/list.h"
#include "base/utf8.h"
#include "curation/selection.h"
#include "openapi/body_fields.h"
#include "openapi/parameters.h"

/* "body.tenant" is a member of the body, declared or not, and
 * "body.owner.id" a deeper one. */
#define MEMBER_PREFIX "body."

typedef struct {
    bool has_met_tool;
    bool has_met_open_body;
    bool has_met_argument;
} tally;

struct sz_curator {
    sz_loader *loader;
    const sz_argument_rule *rules;
    tally *tallies;
    int count;
};

/* What a rule of either kind does. */
typedef struct {
    const char *origin;
    const char *name;
    const char *new_name; /* or NULL */
    const sz_text *description;
    sz_source source; /* SZ_FROM_AGENT leaves it as it is */
    sz_json constant;
    const void *fill;
    unsigned allows;
} change;

sz_curator *sz_curator_make(sz_loader *loader, const apr_array_header_t *rules)
{
    sz_curator *curator = apr_pcalloc(loader->scratch_pool, sizeof(*curator));

    curator->loader = loader;
    if (rules) {
        curator->rules = (const sz_argument_rule *)rules->elts;
        curator->count = rules->nelts;
        curator->tallies = apr_pcalloc(
            loader->scratch_pool, (apr_size_t)rules->nelts * sizeof(tally));
    }
    return curator;
}

static bool is_same(const sz_input *input, const char *own, const char *name)
{
    return (input->argument.place == SZ_IN_HEADER ? strcasecmp(own, name)
                                                  : strcmp(own, name))
           == 0;
}

/* By the name that the document gives it, else by one that a rule gave. */
static sz_input *find(const apr_array_header_t *inputs, const char *name)
{
    sz_input *renamed = NULL;

    for (int i = 0; inputs && i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);

        if (is_same(input, input->first_name, name)) {
            return input;
        }
        renamed = strcmp(input->argument.name, name) == 0 ? input : renamed;
    }
    return renamed;
}

/* One that the document does not declare, but that the body has room for. */
static sz_input *add_member(sz_operation *operation, apr_array_header_t *list,
                            const char *name)
{
    sz_input member =
        sz_input_make(operation, sz_texts_keep(operation->loader->texts, name),
                      SZ_IN_BODY_FIELD, sz_operation_convert(operation, NULL));

    member.argument.explode = true;
    member.argument.style = operation->tool.body_kind == SZ_BODY_FORM
                                ? SZ_STYLE_FORM
                                : SZ_STYLE_CONTENT;
    APR_ARRAY_PUSH(list, sz_input) = member;
    return sz_input_at(list, list->nelts - 1);
}

/* A declared member, else a new one if `may_add`. */
static sz_input *take_member(sz_operation *operation, apr_array_header_t *list,
                             const char *name, bool may_add)
{
    sz_input *member = find(list, name);

    sz_document_spend(operation->api->document, (apr_size_t)list->nelts / 8);
    if (member) {
        return member->argument.place == SZ_IN_BODY_FIELD ? member : NULL;
    }
    return may_add && *name ? add_member(operation, list, name) : NULL;
}

/* The members of a field; NULL when it cannot hold an object. */
static apr_array_header_t *open_field(sz_operation *operation, sz_input *field,
                                      const change *wanted)
{
    sz_argument *argument = &field->argument;

    if (field->fields || argument->is_file
        || !sz_fields_fit_in(field->edge.schema)) {
        return field->fields;
    }
    if (argument->style != SZ_STYLE_CONTENT && argument->types == SZ_JSON_ANY) {
        argument->style = SZ_STYLE_DEEP_OBJECT;
    }
    if (argument->style != SZ_STYLE_CONTENT
        && argument->style != SZ_STYLE_DEEP_OBJECT) {
        sz_loader_stop(operation->loader,
                       "%s: in %s, the style of %s does not keep its members "
                       "apart from other fields, so no rule can reach them",
                       wanted->origin, operation->tool.name, argument->name);
    }
    sz_fields fields = sz_fields_make(operation, SZ_OFFER_JSON, NULL);

    sz_fields_collect(&fields, field->edge.schema);
    return field->fields = fields.list;
}

/* A name that is declared with its dots comes before a deeper member. */
static sz_input *find_member(sz_operation *operation, const char *path,
                             const change *wanted)
{
    apr_array_header_t *list =
        operation->members ? operation->members : operation->inputs;
    bool hides = wanted->source != SZ_FROM_AGENT;
    bool may_add = hides && (operation->members || operation->tool.body_open);

    for (const char *dot; (dot = strchr(path, '.')) && !find(list, path);
         path = dot + 1) {
        sz_input *holder = take_member(
            operation, list,
            apr_pstrmemdup(operation->pool, path, (apr_size_t)(dot - path)),
            may_add);

        if (!holder || !(list = open_field(operation, holder, wanted))) {
            return NULL;
        }
        may_add = hides;
    }
    return take_member(operation, list, path, may_add);
}

static bool names_member(const char *name)
{
    return strncmp(name, MEMBER_PREFIX, strlen(MEMBER_PREFIX)) == 0;
}

static sz_input *find_target(sz_operation *operation, const change *wanted)
{
    sz_input *input = find(operation->inputs, wanted->name);

    sz_document_spend(operation->api->document,
                      (apr_size_t)(operation->inputs->nelts
                                   + sz_list_count(operation->members))
                          / 8);
    input = input ? input : find(operation->members, wanted->name);
    return !input && names_member(wanted->name) ? find_member(
               operation, wanted->name + strlen(MEMBER_PREFIX), wanted)
                                                : input;
}

/* Returns whether any of it means something in the argument's place. */
static bool allow(sz_argument *argument, unsigned allows)
{
    if (argument->place == SZ_IN_PATH) {
        allows &= ~SZ_ALLOW_IDENTITY;
    }
    else if (argument->place == SZ_IN_HEADER
             || argument->place == SZ_IN_COOKIE) {
        allows &= SZ_ALLOW_IDENTITY;
    }
    else {
        return false;
    }
    /* The operator's word on slashes replaces the document's. */
    if (allows & SZ_ALLOW_ANY_SLASH) {
        argument->allows &= ~SZ_ALLOW_ANY_SLASH;
        argument->shape = NULL;
    }
    argument->allows |= allows;
    return allows != 0;
}

static void hide(sz_input *input, const change *wanted)
{
    input->argument.source = wanted->source;
    input->argument.constant = wanted->constant;
    input->argument.fill = wanted->fill;
}

/* The document has hidden it, and leaves its value to a rule. */
static bool is_deferred(const sz_argument *argument)
{
    return argument->source == SZ_FROM_FILL && !argument->fill;
}

static void hide_namesakes(apr_array_header_t *inputs, const char *wire_name,
                           const change *wanted)
{
    for (int i = 0; inputs && i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);
        sz_place place = input->argument.place;

        if (is_same(input, input->argument.wire_name, wire_name)
            && (input->argument.source == SZ_FROM_AGENT
                || is_deferred(&input->argument))
            && place != SZ_IN_BODY
            && (place != SZ_IN_PATH || wanted->source != SZ_FROM_NOWHERE)) {
            hide(input, wanted);
        }
    }
}

/* Backends merge query, headers and body, so a name that is taken from the
 * agent in one place must not be left to it in another. */
static void hide_everywhere(sz_operation *operation, sz_input *input,
                            const change *wanted)
{
    apr_array_header_t *members = operation->members;
    const char *wire_name = input->argument.wire_name;
    bool is_singled_out =
        !is_same(input, wire_name, wanted->name)
        && (names_member(wanted->name)
            || strcmp(input->argument.name, input->first_name) == 0);

    hide(input, wanted);
    if (is_singled_out || input->argument.place == SZ_IN_BODY) {
        return;
    }
    hide_namesakes(operation->inputs, wire_name, wanted);
    hide_namesakes(members, wire_name, wanted);
}

/* Returns false when the operation has no such argument. */
static bool apply(sz_operation *operation, const change *wanted)
{
    sz_input *input = find_target(operation, wanted);

    if (!input) {
        return false;
    }
    if (wanted->allows) {
        return allow(&input->argument, wanted->allows);
    }
    operation->is_curated = true;
    if (wanted->new_name
        && (!*wanted->new_name
            || !sz_utf8_is_valid(sz_str_of(wanted->new_name)))) {
        sz_loader_stop(operation->loader,
                       "%s: the new name of %s is empty or not UTF-8",
                       wanted->origin, wanted->name);
    }
    if (wanted->source == SZ_FROM_NOWHERE
        && input->argument.place == SZ_IN_PATH) {
        sz_loader_stop(operation->loader,
                       "%s: %s is in the path of %s, so it cannot be omitted; "
                       "give it a value",
                       wanted->origin, wanted->name, operation->tool.name);
    }
    if (wanted->description) {
        input->edge.description = wanted->description;
        input->is_described = true;
    }
    if (wanted->new_name) {
        input->argument.name =
            sz_texts_keep(operation->loader->texts, wanted->new_name);
        input->renamed_at = wanted->origin;
    }
    if (wanted->source != SZ_FROM_AGENT) {
        hide_everywhere(operation, input, wanted);
    }
    return true;
}

static void read_hidden(sz_operation *operation, sz_node *hidden,
                        change *wanted)
{
    sz_str kind = sz_node_str(sz_node_get(hidden, "kind"));
    sz_node *value = sz_node_get(hidden, "value");

    if (sz_str_is(kind, "omit")) {
        wanted->source = SZ_FROM_NOWHERE;
    }
    else if (sz_str_is(kind, "deferred")) {
        wanted->source = SZ_FROM_FILL;
    }
    else if (sz_str_is(kind, "constant") && value) {
        sz_buf *json = sz_buf_make(operation->pool, 0);

        sz_node_write(json, value);

        wanted->source = SZ_FROM_CONSTANT;
        wanted->constant = sz_json_trusted(sz_text_str(
            sz_texts_add(operation->loader->texts, sz_buf_str(json))));
    }
    else {
        sz_operation_fail(operation,
                          "%s must be {kind: \"constant\", value}, "
                          "{kind: \"omit\"} or {kind: \"deferred\"}",
                          sz_node_location(hidden));
    }
}

static void apply_extension(sz_operation *operation, sz_node *entry)
{
    const sz_node *as = sz_node_get(entry, "as");
    change wanted = {
        .origin = operation->api->info->is_template ? operation->tool.origin
                                                    : sz_node_location(entry),
        .name = sz_operation_text(operation, sz_node_get(entry, "name")),
        .new_name = as ? sz_operation_text(operation, as) : NULL,
        .description = sz_document_text(operation->api->document,
                                        sz_node_get(entry, "description"))};

    if (sz_node_get(entry, "hidden")) {
        read_hidden(operation, sz_node_get(entry, "hidden"), &wanted);
    }
    if (!operation->fault && !apply(operation, &wanted)) {
        sz_loader_stop(operation->loader, "%s: %s has no argument \"%s\"",
                       wanted.origin, operation->tool.name, wanted.name);
    }
}

static void check_names(const sz_operation *operation,
                        const apr_array_header_t *inputs)
{
    apr_hash_t *owners = apr_hash_make(operation->pool);

    for (int i = 0; inputs && i < inputs->nelts; i++) {
        const sz_input *input = sz_input_at(inputs, i);
        const char *name = input->argument.name;
        const sz_input *owner = apr_hash_get(owners, name, APR_HASH_KEY_STRING);

        if (owner && (owner->renamed_at || input->renamed_at)) {
            sz_loader_stop(
                operation->loader, "%s: %s would have two arguments named %s",
                input->renamed_at ? input->renamed_at : owner->renamed_at,
                operation->tool.name, name);
        }
        apr_hash_set(owners, name, APR_HASH_KEY_STRING, input);
        if (input->fields) {
            check_names(operation, input->fields);
        }
    }
}

static void check_deferred(sz_operation *operation,
                           const apr_array_header_t *inputs)
{
    for (int i = 0; i < sz_list_count(inputs); i++) {
        const sz_input *input = sz_input_at(inputs, i);

        if (is_deferred(&input->argument)) {
            sz_operation_fail(operation,
                              "its argument %s is deferred, and no "
                              "SezzleeArgument line fills it",
                              input->first_name);
        }
        check_deferred(operation, input->fields);
    }
}

static void mark_identity(sz_operation *operation, const char *pattern)
{
    for (int i = 0; i < operation->inputs->nelts; i++) {
        sz_argument *argument = &sz_input_at(operation->inputs, i)->argument;

        if (argument->place == SZ_IN_HEADER
            && sz_header_fits(argument->wire_name, pattern)) {
            argument->says_who = true;
        }
    }
}

/* The caller's own header or cookie still goes with the call. */
static void close_identity(sz_operation *operation)
{
    for (int i = 0; i < operation->inputs->nelts; i++) {
        sz_argument *argument = &sz_input_at(operation->inputs, i)->argument;

        if (argument->says_who && argument->source == SZ_FROM_AGENT
            && !(argument->allows & SZ_ALLOW_IDENTITY)) {
            argument->source = SZ_FROM_NOWHERE;
            argument->is_credential = true;
            sz_loader_warn(
                operation->loader,
                "%s: the %s %s says who calls, so it is no argument. To make "
                "it one, add: SezzleeArgument * %s allow=identity; to keep it "
                "so: SezzleeArgument * %s omit",
                operation->api->info->origin, sz_place_names[argument->place],
                argument->wire_name, argument->name, argument->name);
        }
    }
}

static void apply_rule(sz_operation *operation, const sz_argument_rule *rule,
                       tally *met)
{
    const change wanted = {.origin = rule->origin,
                           .name = rule->name,
                           .new_name = rule->new_name,
                           .source = rule->source,
                           .fill = rule->fill,
                           .allows = rule->allows};

    if (!rule->tool_glob) {
        mark_identity(operation, rule->name);
    }
    else if (sz_tool_is_named(&operation->tool, rule->tool_glob)) {
        met->has_met_tool = true;
        met->has_met_open_body |=
            operation->members || operation->tool.body_open;
        met->has_met_argument |= apply(operation, &wanted);
    }
}

void sz_curate(sz_curator *curator, sz_operation *operation)
{
    const apr_array_header_t *records = operation->argument_records;

    for (int i = 0; i < records->nelts && !curator->loader->error; i++) {
        apply_extension(operation, APR_ARRAY_IDX(records, i, sz_node *));
    }
    for (int i = 0; i < curator->count && !operation->fault; i++) {
        apply_rule(operation, &curator->rules[i], &curator->tallies[i]);
    }
    close_identity(operation);
    if (operation->is_curated) {
        check_names(operation, operation->inputs);
        check_deferred(operation, operation->inputs);
    }
}

static const char *advice_for(const sz_argument_rule *rule, const tally *met,
                              apr_pool_t *pool)
{
    if (rule->allows) {
        return rule->allows == SZ_ALLOW_IDENTITY ? " in a header or cookie"
                                                 : " in its path";
    }
    if (met->has_met_open_body && rule->source != SZ_FROM_AGENT) {
        return apr_pstrcat(pool,
                           "; for a member of a free-form body, "
                           "write " MEMBER_PREFIX,
                           rule->name, NULL);
    }
    return "";
}

void sz_curator_finish(const sz_curator *curator)
{
    for (int i = 0; i < curator->count; i++) {
        const sz_argument_rule *rule = &curator->rules[i];
        const tally *met = &curator->tallies[i];

        if (!rule->tool_glob) {
            continue;
        }
        if (!met->has_met_tool) {
            sz_loader_stop(curator->loader,
                           "%s: SezzleeArgument %s matches no tool",
                           rule->origin, rule->tool_glob);
        }
        else if (!met->has_met_argument) {
            sz_loader_stop(
                curator->loader,
                "%s: no tool that matches %s has an argument "
                "\"%s\"%s",
                rule->origin, rule->tool_glob, rule->name,
                advice_for(rule, met, curator->loader->scratch_pool));
        }
    }
}
