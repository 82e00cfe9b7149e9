#include "compose/binding.h"

#include "apr_hash.h"

#include "base/ascii.h"
#include "compose/check.h"
#include "compose/members.h"
#include "compose/revision.h"
#include "compose/supply.h"
#include "compose/unknown.h"
#include "schema/schema.h"

#define MOST_IGNORED 8

/* Only the tool's own names go in, so no caller can lengthen a chain. */
static apr_hash_t *index_names(sz_arguments arguments, apr_pool_t *pool)
{
    apr_hash_t *index = apr_hash_make(pool);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->source != SZ_FROM_AGENT) {
            continue;
        }
        apr_hash_set(index, argument->name, APR_HASH_KEY_STRING, argument);
        if (argument->former_name) {
            apr_hash_set(index, argument->former_name, APR_HASH_KEY_STRING,
                         argument);
        }
    }
    /* A renamed field must not come back under its old name as an extra. */
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->place == SZ_IN_BODY_FIELD
            && strcmp(argument->name, argument->wire_name) != 0
            && !apr_hash_get(index, argument->wire_name, APR_HASH_KEY_STRING)) {
            apr_hash_set(index, argument->wire_name, APR_HASH_KEY_STRING,
                         argument);
        }
    }
    return index;
}

static void add_extra(sz_binding *binding, sz_json key, sz_json value,
                      bool follows_extra)
{
    if (!follows_extra) {
        binding->extra_runs[binding->extra_run_count++].ptr = key.text.ptr;
    }
    sz_str *run = &binding->extra_runs[binding->extra_run_count - 1];
    run->len = (apr_size_t)(value.text.ptr + value.text.len - run->ptr);
}

static void add_value(sz_binding *binding, sz_composer *composer,
                      const sz_argument *argument, sz_json value)
{
    sz_json *slot = &binding->values[argument - binding->arguments.items];

    if (slot->type) {
        sz_refuse_value(composer, argument, SZ_INVALID_TYPE,
                        "is given twice. Give it once.");
    }
    *slot = value;
    if (argument->place != SZ_IN_BODY_FIELD
        || strcmp(argument->name, argument->wire_name) != 0) {
        binding->is_verbatim = false;
    }
}

static bool is_called(const sz_argument *argument, sz_str name)
{
    return argument->source == SZ_FROM_AGENT
           && (sz_str_is(name, argument->name)
               || (argument->former_name
                   && sz_str_is(name, argument->former_name)));
}

/* Gemini CLI and n8n add these to every call, and no model can stop them. */
static bool is_added_by_client(sz_json arguments, sz_str name)
{
    static const char *const of_n8n[] = {"toolCallId", "sessionId", "action",
                                         "chatInput", "tool"};

    return sz_str_is(name, "wait_for_previous")
           || (SZ_ASCII_IS_AMONG(name, of_n8n)
               && sz_json_member(arguments, "toolCallId").type);
}

/* What becomes of a name that is no argument. */
typedef struct {
    bool is_open;      /* it is one more field */
    bool is_json;      /* in a JSON body */
    bool is_outermost; /* a client may have added it */
} extras_policy;

/* Returns the first name that is not accepted, else one with a NULL `ptr`. */
static sz_str match_members(sz_binding *binding, sz_composer *composer,
                            extras_policy extras)
{
    sz_json_iter members = sz_json_children(binding->object);
    apr_hash_t *index = NULL;
    bool follows_extra = false;
    int ignored = 0;
    sz_json key;
    sz_json value;

    while (composer->outcome == SZ_OK && sz_json_next(&members, &key, &value)) {
        sz_str name = sz_json_string(composer->pool, key);

        index = index ? index : index_names(binding->arguments, composer->pool);
        const sz_argument *argument =
            apr_hash_get(index, name.ptr, (apr_ssize_t)name.len);
        bool is_extra = false;

        if (argument && is_called(argument, name)) {
            add_value(binding, composer, argument, value);
        }
        else if (extras.is_outermost && ignored < MOST_IGNORED
                 && is_added_by_client(binding->object, name)) {
            ignored++;
            binding->is_verbatim = false;
        }
        else if (argument || !extras.is_open
                 || sz_composer_closes(composer, name, extras.is_json)) {
            return name;
        }
        else {
            add_extra(binding, key, value, follows_extra);
            is_extra = true;
        }
        follows_extra = is_extra;
    }
    return (sz_str){0};
}

static void replace_value(sz_binding *binding, apr_size_t index, sz_json value)
{
    sz_json *slot = &binding->values[index];

    if (binding->arguments.items[index].place == SZ_IN_BODY_FIELD
        && !sz_is_same_span(value, *slot)) {
        binding->is_verbatim = false;
    }
    *slot = value;
}

static void apply_rules(sz_binding *binding, sz_composer *composer)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];

        if (argument->source != SZ_FROM_AGENT) {
            replace_value(binding, i, sz_supply_value(composer, argument));
        }
        else if (argument->place == SZ_IN_BODY_FIELD
                 && argument->fields.count) {
            replace_value(
                binding, i,
                sz_members_apply(composer, argument, binding->values[i]));
        }
    }
}

/* Required arguments. */

static bool has_cookie(const char *header, const char *name)
{
    for (sz_str rest = sz_str_of(header); rest.len;) {
        sz_str pair = sz_str_trim(sz_str_cut(&rest, ';'));

        if (sz_str_is(sz_str_cut(&pair, '='), name)) {
            return true;
        }
    }
    return false;
}

static bool is_sent_by_caller(const sz_composer *composer,
                              const sz_argument *argument)
{
    const apr_table_t *headers = composer->caller->headers;
    const char *cookies = argument->place == SZ_IN_COOKIE
                              ? apr_table_get(headers, "Cookie")
                              : NULL;

    return argument->place == SZ_IN_HEADER
               ? apr_table_get(headers, argument->wire_name) != NULL
               : cookies && has_cookie(cookies, argument->wire_name);
}

/* In a PATCH, a default that is filled in would overwrite what is there. */
static bool is_left_unchanged(const sz_tool *tool, const sz_argument *argument)
{
    return argument->place == SZ_IN_BODY_FIELD
           && (sz_is_merge_patch(tool->body_media_type)
               || (!strcmp(tool->method, "PATCH") && argument->schema
                   && sz_schema_constraint(argument->schema, "default").type));
}

/* What a required argument that is not given stands for; else absent. */
static sz_json stand_in_for(sz_composer *composer, const sz_argument *argument)
{
    if ((argument->types & SZ_JSON_OBJECT) && sz_members_supply_any(argument)) {
        return sz_check_value(composer, argument,
                              sz_json_trusted(sz_str_of("{}")));
    }
    return sz_check_implied(composer, argument);
}

static void require_values(sz_binding *binding, sz_composer *composer)
{
    bool has_body = sz_binding_has_fields(binding);
    sz_buf *missing = NULL;

    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];

        if (binding->values[i].type || argument->source != SZ_FROM_AGENT
            || !(argument->required || (argument->needed_in_body && has_body))
            || is_left_unchanged(composer->tool, argument)
            || is_sent_by_caller(composer, argument)) {
            continue;
        }
        replace_value(binding, i, stand_in_for(composer, argument));
        if (binding->values[i].type) {
            continue;
        }
        if (argument->place == SZ_IN_PATH) {
            sz_refuse_value(composer, argument, SZ_MISSING_PATH_PARAMETER,
                            "is part of the path. Give it a value.");
        }
        missing = missing ? missing : sz_buf_make(composer->pool, 64);
        sz_buf_puts(missing, missing->len ? ", " : "");
        sz_buf_puts(missing, argument->name);
    }
    if (missing) {
        sz_refuse(composer, SZ_MISSING_ARGUMENT,
                  "'%s' was not called, since it also requires: %s.",
                  composer->tool->name, sz_buf_cstr(missing));
    }
}

static void open_binding(sz_binding *binding, sz_arguments arguments,
                         sz_json object, apr_pool_t *pool)
{
    *binding = (sz_binding){
        .arguments = arguments,
        .values = apr_pcalloc(pool, arguments.count * sizeof(sz_json)),
        /* Only an argument or an ignored name ends a run. */
        .extra_runs = apr_palloc(pool, (arguments.count + MOST_IGNORED + 1)
                                           * sizeof(sz_str)),
        .object = object,
        .is_verbatim = object.type == SZ_JSON_OBJECT,
    };
}

void sz_bind_arguments(sz_binding *binding, sz_composer *composer,
                       sz_json arguments)
{
    const sz_tool *tool = composer->tool;

    open_binding(binding, tool->arguments, arguments, composer->pool);

    sz_str unknown = match_members(
        binding, composer,
        (extras_policy){.is_open = tool->body_open,
                        .is_json = tool->body_kind == SZ_BODY_JSON,
                        .is_outermost = true});
    if (unknown.ptr) {
        sz_refuse_unknown(composer, unknown);
    }
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        if (binding->values[i].type && composer->outcome == SZ_OK) {
            replace_value(binding, i,
                          sz_check_value(composer, &tool->arguments.items[i],
                                         binding->values[i]));
        }
    }
    require_values(binding, composer);
    apply_rules(binding, composer);
}

void sz_bind_fields(sz_binding *binding, sz_composer *composer,
                    const sz_argument *body, sz_json object)
{
    sz_body_kind kind = composer->tool->body_kind;
    bool is_json = body->place == SZ_IN_BODY
                   && (kind == SZ_BODY_JSON || kind == SZ_BODY_RAW);

    open_binding(binding, body->fields, object, composer->pool);

    sz_str unknown =
        match_members(binding, composer,
                      (extras_policy){.is_open = true, .is_json = is_json});
    if (unknown.ptr) {
        sz_refuse_member(composer, body, unknown);
    }
    apply_rules(binding, composer);
}

bool sz_binding_has_fields(const sz_binding *binding)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        if (binding->arguments.items[i].place == SZ_IN_BODY_FIELD
            && binding->values[i].type) {
            return true;
        }
    }
    return binding->extra_run_count > 0;
}

sz_json_iter sz_binding_extras(const sz_binding *binding, apr_size_t run)
{
    sz_str text = binding->extra_runs[run];

    return (sz_json_iter){.at = text.ptr,
                          .end = text.ptr + text.len,
                          .landmarks = binding->object.landmarks,
                          .in_object = true};
}
