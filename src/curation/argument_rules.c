#include "curation/argument_rules.h"

#include "base/utf8.h"
#include "curation/selection.h"

/* "body.tenant" is a member of a whole body, declared or not. */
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

    member.argument.explode = 1;
    member.argument.style = operation->tool.body_kind == SZ_BODY_FORM
                                ? SZ_STYLE_FORM
                                : SZ_STYLE_CONTENT;
    APR_ARRAY_PUSH(list, sz_input) = member;
    return sz_input_at(list, list->nelts - 1);
}

static sz_input *find_field(const sz_operation *operation, const char *name)
{
    sz_input *input = find(operation->inputs, name);

    return input && input->argument.place == SZ_IN_BODY_FIELD
               ? input
               : find(operation->members, name);
}

static sz_input *find_target(sz_operation *operation, const change *wanted)
{
    apr_array_header_t *members = operation->members;
    sz_input *input = find(operation->inputs, wanted->name);

    sz_document_spend(
        operation->api->document,
        (apr_size_t)(operation->inputs->nelts + (members ? members->nelts : 0))
            / 8);
    if (input || (input = find(members, wanted->name))
        || strncmp(wanted->name, MEMBER_PREFIX, strlen(MEMBER_PREFIX)) != 0) {
        return input;
    }
    const char *name = wanted->name + strlen(MEMBER_PREFIX);
    if ((input = find_field(operation, name)) || !*name
        || wanted->source == SZ_FROM_AGENT) {
        return input;
    }
    if (operation->tool.body_open && !find(operation->inputs, name)) {
        return add_member(operation, operation->inputs, name);
    }
    return members ? add_member(operation, members, name) : NULL;
}

static void hide(sz_input *input, const change *wanted)
{
    input->argument.source = wanted->source;
    input->argument.constant = wanted->constant;
    input->argument.fill = wanted->fill;
}

static void hide_namesakes(apr_array_header_t *inputs, const char *wire_name,
                           const change *wanted)
{
    for (int i = 0; inputs && i < inputs->nelts; i++) {
        sz_input *input = sz_input_at(inputs, i);
        sz_place place = input->argument.place;

        if (is_same(input, input->argument.wire_name, wire_name)
            && input->argument.source == SZ_FROM_AGENT && place != SZ_IN_BODY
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
        && strcmp(input->argument.name, input->first_name) == 0;

    hide(input, wanted);
    if (is_singled_out || input->argument.place == SZ_IN_BODY) {
        return;
    }
    hide_namesakes(operation->inputs, wire_name, wanted);
    hide_namesakes(members, wire_name, wanted);
}

/* Returns 0 when the operation has no such argument. */
static bool apply(sz_operation *operation, const change *wanted)
{
    sz_input *input = find_target(operation, wanted);

    if (!input) {
        return false;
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
    else if (sz_str_is(kind, "constant") && value) {
        sz_buf *json = sz_buf_make(operation->pool, 0);

        sz_node_write(json, value);

        wanted->source = SZ_FROM_CONSTANT;
        wanted->constant = sz_json_trusted(sz_text_str(
            sz_texts_add(operation->loader->texts, sz_buf_str(json))));
    }
    else {
        sz_operation_fail(operation,
                          "%s must be {kind: \"constant\", value} or "
                          "{kind: \"omit\"}",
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
    }
}

void sz_curate(sz_curator *curator, sz_operation *operation)
{
    const apr_array_header_t *records = operation->argument_records;

    for (int i = 0; i < records->nelts && !curator->loader->error; i++) {
        apply_extension(operation, APR_ARRAY_IDX(records, i, sz_node *));
    }
    for (int i = 0; i < curator->count && !operation->fault; i++) {
        const sz_argument_rule *rule = &curator->rules[i];
        const change wanted = {
            .origin = rule->origin,
            .name = rule->name,
            .new_name = rule->source == SZ_FROM_AGENT ? rule->new_name : NULL,
            .source = rule->source,
            .fill = rule->fill};

        if (sz_tool_is_named(&operation->tool, rule->tool_glob)) {
            curator->tallies[i].has_met_tool = true;
            curator->tallies[i].has_met_open_body |=
                operation->members || operation->tool.body_open;
            curator->tallies[i].has_met_argument |= apply(operation, &wanted);
        }
    }
    if (operation->is_curated) {
        check_names(operation, operation->inputs);
        check_names(operation, operation->members);
    }
}

void sz_curator_finish(const sz_curator *curator)
{
    for (int i = 0; i < curator->count; i++) {
        const sz_argument_rule *rule = &curator->rules[i];
        const tally *met = &curator->tallies[i];
        bool may_be_member =
            met->has_met_open_body && rule->source != SZ_FROM_AGENT;

        if (!met->has_met_tool) {
            sz_loader_stop(curator->loader,
                           "%s: SezzleeArgument %s matches no tool",
                           rule->origin, rule->tool_glob);
        }
        else if (!met->has_met_argument) {
            sz_loader_stop(curator->loader,
                           "%s: no tool that matches %s has an argument "
                           "\"%s\"%s%s",
                           rule->origin, rule->tool_glob, rule->name,
                           may_be_member
                               ? "; for a member of a free-form body, "
                                 "write " MEMBER_PREFIX
                               : "",
                           may_be_member ? rule->name : "");
        }
    }
}
