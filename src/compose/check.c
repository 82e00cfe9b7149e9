#include "compose/check.h"

#include <stdlib.h>

#include "base/media.h"
#include "compose/allowed.h"
#include "compose/misfit.h"
#include "compose/revision.h"
#include "schema/properties.h"

#define SPELLED (SZ_JSON_BOOLEAN | SZ_JSON_INTEGER | SZ_JSON_NUMBER)

/* Alternatives within alternatives can take time without end. A value that
 * passes these limits is refused. */
#define MOST_NESTED_CHECKS 800
#define READS_OF_EACH_BYTE 32
#define FREE_BYTES ((apr_int64_t)32 << 20)
#define BYTES_PER_CHECK 8

/* More alternatives within each other, for one value, are a cycle. */
#define MOST_NESTED_CHOICES 16

#define MEMO_SLOTS 128
#define TRIAL_SLOTS 1021
#define MOST_QUOTINGS 3

typedef struct {
    const sz_schema *schema;
    sz_allowed allowed;
    apr_size_t last_branch; /* that fitted; the next value is often alike */
} memo_slot;

/* How a container fared under a schema's alternatives. Each branch further out
 * would try it again, which is exponential in the depth of a tree. */
typedef struct {
    const sz_schema *schema;
    const char *start;
    sz_json mended; /* absent when none fitted */
    apr_size_t passed;
} trial_slot;

typedef struct {
    sz_composer *composer;
    const sz_argument *argument;
    bool as_text;        /* the backend gets text, where 7 and "7" are one */
    bool is_merge_patch; /* null removes a member */
    bool is_partial;     /* any member may be left out */
    int trials;          /* while there is one, a misfit is not reported */
    int depth;
    int choices;         /* those under way for the value in hand */
    apr_int64_t budget;  /* bytes that may still be read */
    apr_size_t passed;   /* counts the values that fitted */
    memo_slot *memo;     /* made on entering a container */
    memo_slot only_slot; /* until then */
    trial_slot *tried;   /* made on first use */
} checker;

static bool check(checker *state, const sz_schema *schema, sz_json *value,
                  const sz_spot *at);

/* Refusals. Each returns false. */

static bool refuse_misfit(checker *state, const sz_schema *schema,
                          sz_json_type wrong_type, const sz_spot *at)
{
    if (!state->trials) {
        sz_refuse_misfit(state->composer, state->argument, at, schema,
                         wrong_type);
    }
    return false;
}

static bool refuse_absence(checker *state, const sz_spot *at)
{
    if (!state->trials) {
        sz_refuse_absence(state->composer, state->argument, at);
    }
    return false;
}

static bool refuse_effort(checker *state)
{
    state->budget = -1;
    sz_refuse_value(state->composer, state->argument, SZ_INVALID_VALUE,
                    "is too large or too deeply nested to be checked. Send "
                    "less in one call.");
    return false;
}

/* Scalars. */

/* Some clients write a value as a string of JSON, and some do so twice. */
static sz_json unquoted(checker *state, sz_json value, unsigned types)
{
    apr_pool_t *pool = state->composer->pool;
    sz_json inner = value;

    for (int i = 0; i < MOST_QUOTINGS && inner.type == SZ_JSON_STRING; i++) {
        state->budget -= (apr_int64_t)inner.text.len;
        inner = sz_json_parse(pool, sz_json_string(pool, inner), NULL);
    }
    return sz_json_whole(inner).type & types || inner.type & types ? inner
                                                                   : value;
}

/* As 1e3 is. */
static bool is_integer_with_exponent(const checker *state, sz_json number)
{
    const double most_exact = 9007199254740992.0;
    double value = strtod(sz_str_dup(state->composer->pool, number.text), NULL);

    return value > most_exact || value < -most_exact
           || value == (double)(apr_int64_t)value;
}

/* Whether `value` has one of `types`, or can be mended to have. */
static bool take_type(checker *state, unsigned types, sz_json *value)
{
    if (value->type & types) {
        return true;
    }
    *value = unquoted(state, *value, types);
    if (value->type == SZ_JSON_NUMBER && !(types & SZ_JSON_NUMBER)
        && (types & SZ_JSON_INTEGER)) {
        *value = sz_json_whole(*value);
    }
    if (value->type & types) {
        return true;
    }
    if (state->as_text) {
        return (value->type & SPELLED) && (types & SZ_JSON_STRING);
    }
    return value->type == SZ_JSON_NUMBER && (types & SZ_JSON_INTEGER)
           && is_integer_with_exponent(state, *value);
}

static void pay_for_constraints(checker *state, const sz_schema *schema)
{
    state->budget -= schema->constraints ? schema->constraints->len : 0;
}

static memo_slot *memo_of(checker *state, const sz_schema *schema)
{
    memo_slot *slot =
        state->memo
            ? &state->memo[(apr_uintptr_t)schema / sizeof(*schema) % MEMO_SLOTS]
            : &state->only_slot;

    if (slot->schema != schema) {
        pay_for_constraints(state, schema);
        *slot = (memo_slot){schema, sz_allowed_of(schema), 0};
    }
    return slot;
}

static bool is_allowed(checker *state, const sz_schema *schema, sz_json value)
{
    sz_allowed allowed = memo_of(state, schema)->allowed;

    if (!allowed.values.len || sz_allowed_spells(allowed, value)) {
        return true;
    }
    state->budget -= (apr_int64_t)allowed.values.len;
    return sz_allowed_has(allowed, value, state->as_text,
                          state->composer->pool);
}

static bool takes_empty(checker *state, const sz_schema *schema)
{
    pay_for_constraints(state, schema);
    return state->budget < 0 || sz_allowed_takes_empty(schema);
}

static bool try_check(checker *state, const sz_schema *schema, sz_json *value)
{
    state->trials++;
    bool fits = check(state, schema, value, NULL);
    state->trials--;
    return fits;
}

/* Whether this is what a client puts where the model gave nothing. */
static bool is_blank(checker *state, const sz_schema *schema, sz_json value)
{
    bool is_empty = value.type == SZ_JSON_STRING && value.text.len == 2;

    if (value.type == SZ_JSON_NULL) {
        return state->as_text
               || (!state->is_merge_patch && !try_check(state, schema, &value));
    }
    if (is_empty && !takes_empty(state, schema)) {
        return true;
    }
    return (is_empty || sz_str_is(value.text, "\"null\""))
           && (!try_check(state, schema, &value)
               || (state->as_text && value.type == SZ_JSON_NULL));
}

static sz_json implied_by(checker *state, const sz_schema *schema)
{
    sz_json value = sz_allowed_implied(schema);

    pay_for_constraints(state, schema);
    return value.type && try_check(state, schema, &value) ? value
                                                          : (sz_json){0};
}

/* Containers. */

static sz_json finish(checker *state, const sz_revision *copy)
{
    if (copy->out) {
        state->budget -= (apr_int64_t)copy->original.text.len;
    }
    return sz_revision_finish(copy);
}

static const sz_schema *schema_under(const sz_schema *schema,
                                     sz_keyword keyword)
{
    sz_edges edges = sz_schema_edges(schema, keyword);

    return edges.count ? edges.items->schema : NULL;
}

/* In a trial, a value that is filled in would make every alternative fit. */
static bool complete_members(checker *state, const sz_schema *schema,
                             sz_revision *copy, const sz_spot *at)
{
    sz_edges properties = sz_schema_edges(schema, SZ_KEY_PROPERTIES);
    sz_edges required = sz_schema_edges(schema, SZ_KEY_REQUIRED);

    for (apr_size_t i = 0; i < required.count; i++) {
        const sz_text *name = required.items[i].name;
        const sz_edge *property = sz_edges_find(properties, sz_text_str(name));

        state->budget -= (apr_int64_t)copy->original.text.len;
        if (state->budget < 0) {
            return refuse_effort(state);
        }
        if (sz_json_member(copy->original, name->bytes).type) {
            continue;
        }
        sz_json value = property && !state->trials
                            ? implied_by(state, property->schema)
                            : (sz_json){0};

        if (!value.type) {
            return refuse_absence(state, &(sz_spot){at, sz_text_str(name), 0});
        }
        sz_revision_add(copy, sz_text_str(name), value);
    }
    return true;
}

/* Leaves `value` absent when the member goes. */
static bool check_member(checker *state, const sz_edge *property,
                         sz_json *value, const sz_spot *at)
{
    if (value->type == SZ_JSON_NULL && state->is_merge_patch) {
        return true;
    }
    if (!property->is_required && is_blank(state, property->schema, *value)) {
        *value = (sz_json){0};
        return true;
    }
    return check(state, property->schema, value, at);
}

static bool check_members(checker *state, const sz_schema *schema,
                          sz_json *object, const sz_spot *at)
{
    sz_edges properties = sz_schema_edges(schema, SZ_KEY_PROPERTIES);
    sz_edges others = sz_schema_edges(schema, SZ_KEY_ADDITIONAL_PROPERTIES);
    bool checks_others =
        others.count && !schema_under(schema, SZ_KEY_PATTERN_PROPERTIES);
    sz_revision copy = sz_revision_of(*object, state->composer->pool);
    sz_json_iter members = sz_json_children(*object);
    apr_uint64_t required_seen = 0; /* two that share a bit count as one */
    sz_json key;
    sz_json was;

    while (sz_json_next(&members, &key, &was)) {
        sz_spot here = {at, sz_json_string(state->composer->pool, key), 0};
        const sz_edge *property = sz_edges_find(properties, here.name);
        sz_json now = was;

        state->budget -= (apr_int64_t)(key.text.len + was.text.len);
        if (property && property->is_required) {
            required_seen |= 1ULL << (property - properties.items) % 64;
        }
        property = !property && checks_others ? others.items : property;
        if (property && !check_member(state, property, &now, &here)) {
            return false;
        }
        sz_revision_keep(&copy, key, was, now);
    }
    if ((apr_size_t)__builtin_popcountll(required_seen)
            < sz_schema_edges(schema, SZ_KEY_REQUIRED).count
        && !state->is_partial && !complete_members(state, schema, &copy, at)) {
        return false;
    }
    *object = finish(state, &copy);
    return true;
}

static bool admits_all(const sz_schema *schema)
{
    return !schema->stated_types && !schema->constraints && !schema->edge_count;
}

static bool check_items(checker *state, const sz_schema *schema, sz_json *array,
                        const sz_spot *at)
{
    sz_edges prefix = sz_schema_edges(schema, SZ_KEY_PREFIX_ITEMS);
    const sz_schema *rest = schema_under(schema, SZ_KEY_ITEMS);
    sz_revision copy = sz_revision_of(*array, state->composer->pool);
    sz_json_iter items = sz_json_children(*array);
    sz_json was;

    if (!prefix.count && (!rest || admits_all(rest))) {
        return true;
    }
    for (sz_spot here = {.outer = at}; sz_json_next(&items, NULL, &was);
         here.index++) {
        const sz_schema *wanted =
            here.index < prefix.count ? prefix.items[here.index].schema : rest;
        sz_json now = was;

        state->budget -= (apr_int64_t)was.text.len;
        if (wanted && !check(state, wanted, &now, &here)) {
            return false;
        }
        sz_revision_keep(&copy, (sz_json){0}, was, now);
    }
    *array = finish(state, &copy);
    return true;
}

/* Alternatives. */

/* Whether a member has the only value that this branch allows it. */
static bool bears_tag_of(checker *state, const sz_schema *branch, sz_json value)
{
    sz_edges properties = sz_schema_edges(branch, SZ_KEY_PROPERTIES);
    sz_json_iter members = sz_json_children(value);
    sz_json key;
    sz_json member;

    while (sz_json_next(&members, &key, &member)) {
        const sz_edge *property = sz_edges_find(
            properties, sz_json_string(state->composer->pool, key));

        if (property
            && sz_str_equals(sz_allowed_of(property->schema).values,
                             member.text)) {
            return true;
        }
    }
    return false;
}

/* No branch fits as it is, so the nearest is checked in earnest: it may only
 * lack a member that can be filled in. */
static bool check_nearest(checker *state, const sz_schema *schema,
                          const sz_schema *furthest, sz_json *value,
                          const sz_spot *at)
{
    sz_edges branches = sz_schema_alternatives(schema);

    if (!(value->type & SZ_JSON_CONTAINER) || !furthest) {
        return refuse_misfit(state, schema, value->type & ~schema->types, at);
    }
    for (apr_size_t i = 0; i < branches.count; i++) {
        if (bears_tag_of(state, branches.items[i].schema, *value)) {
            return check(state, branches.items[i].schema, value, at);
        }
    }
    /* Nothing says that it is this branch, so nothing is filled in. */
    sz_json completed = *value;

    return check(state, furthest, &completed, at);
}

/* Any branch will do, for oneOf too. One that takes the value as it is comes
 * before one that would mend it. */
static bool check_alternatives(checker *state, const sz_schema *schema,
                               sz_json *value, const sz_spot *at)
{
    sz_edges branches = sz_schema_alternatives(schema);
    const sz_schema *furthest = NULL;
    apr_size_t most_passed = 0;
    sz_json mended = {0};
    apr_size_t first = memo_of(state, schema)->last_branch;

    for (apr_size_t i = 0; i < branches.count; i++) {
        apr_size_t index = (first + i) % branches.count;
        const sz_schema *branch = branches.items[index].schema;
        apr_size_t before = state->passed;
        sz_json tried = *value;

        if (try_check(state, branch, &tried)) {
            if (sz_is_same_span(tried, *value)) {
                memo_of(state, schema)->last_branch = index;
                return true;
            }
            mended = mended.type ? mended : tried;
        }
        else if ((branch->types & value->type)
                 && (!furthest || state->passed - before > most_passed)) {
            furthest = branch;
            most_passed = state->passed - before;
        }
    }
    if (mended.type) {
        *value = mended;
    }
    return !branches.count || mended.type
           || (!state->trials
               && check_nearest(state, schema, furthest, value, at));
}

static bool check_choices(checker *state, const sz_schema *schema,
                          sz_json *value, const sz_spot *at)
{
    sz_edges further = sz_schema_edges(schema, SZ_KEY_ALL_OF);

    if (state->choices == MOST_NESTED_CHOICES) {
        return true;
    }
    state->choices++;

    bool fits = check_alternatives(state, schema, value, at);
    for (apr_size_t i = 0; fits && i < further.count; i++) {
        fits = check(state, further.items[i].schema, value, at);
    }
    state->choices--;
    return fits;
}

static bool try_choices_once(checker *state, const sz_schema *schema,
                             sz_json *value)
{
    trial_slot trial = {schema, value->text.ptr, *value, state->passed};

    if (!state->tried) {
        state->tried = apr_pcalloc(state->composer->pool,
                                   TRIAL_SLOTS * sizeof(trial_slot));
    }

    trial_slot *slot =
        &state->tried[((apr_uintptr_t)schema + (apr_uintptr_t)trial.start)
                      % TRIAL_SLOTS];
    if (slot->schema == schema && slot->start == trial.start) {
        state->passed += slot->passed;
    }
    else {
        if (!check_choices(state, schema, &trial.mended, NULL)) {
            trial.mended = (sz_json){0};
        }
        trial.passed = state->passed - trial.passed;
        *slot = trial;
    }
    *value = slot->mended.type ? slot->mended : *value;
    return slot->mended.type != SZ_JSON_ABSENT;
}

/* The whole. */

static bool check_within(checker *state, const sz_schema *schema,
                         sz_json *value, const sz_spot *at)
{
    bool has_choices =
        schema->edges[schema->edge_count - 1].keyword >= SZ_KEY_ONE_OF;

    if (!(value->type & SZ_JSON_CONTAINER)) {
        return !has_choices || check_choices(state, schema, value, at);
    }
    if (!state->memo) {
        state->memo =
            apr_pcalloc(state->composer->pool, MEMO_SLOTS * sizeof(memo_slot));
    }

    int choices = state->choices;
    state->choices = 0;

    bool fits = value->type == SZ_JSON_OBJECT
                    ? check_members(state, schema, value, at)
                    : check_items(state, schema, value, at);
    state->choices = choices;
    if (!fits || !has_choices) {
        return fits;
    }
    return state->trials ? try_choices_once(state, schema, value)
                         : check_choices(state, schema, value, at);
}

/* All but its type. */
static bool check_content(checker *state, const sz_schema *schema,
                          sz_json *value, const sz_spot *at)
{
    bool fits = true;

    if (value->type == SZ_JSON_NULL && (schema->stated_types & SZ_JSON_NULL)) {
        return true;
    }
    if (schema->constraints && !is_allowed(state, schema, *value)) {
        return refuse_misfit(state, schema, SZ_JSON_ABSENT, at);
    }
    if (schema->edge_count) {
        state->depth++;
        fits = check_within(state, schema, value, at);
        state->depth--;
    }
    state->passed += fits;
    return fits;
}

static bool check(checker *state, const sz_schema *schema, sz_json *value,
                  const sz_spot *at)
{
    state->budget -= BYTES_PER_CHECK;
    if (state->budget < 0 || state->depth == MOST_NESTED_CHECKS) {
        return refuse_effort(state);
    }
    /* A type that is only implied, as by `properties`, rules nothing out. */
    if (!take_type(state, schema->types, value) && schema->stated_types) {
        return refuse_misfit(state, schema, value->type, at);
    }
    return check_content(state, schema, value, at);
}

static bool travels_as_text(const sz_tool *tool, const sz_argument *argument)
{
    if (argument->place >= SZ_IN_BODY_FIELD
        && (tool->body_kind == SZ_BODY_JSON
            || tool->body_kind == SZ_BODY_SEQUENCE)) {
        return false;
    }
    return argument->style != SZ_STYLE_CONTENT
           || sz_media_read(argument->media_type).kind != SZ_MEDIA_JSON;
}

static checker checker_for(sz_composer *composer, const sz_argument *argument,
                           apr_size_t len)
{
    const sz_tool *tool = composer->tool;

    return (checker){
        .composer = composer,
        .argument = argument,
        .as_text = travels_as_text(tool, argument),
        .is_merge_patch = argument->place >= SZ_IN_BODY_FIELD
                          && sz_is_merge_patch(tool->body_media_type),
        /* Documents reuse the whole resource's schema for a PATCH. */
        .is_partial = argument->place >= SZ_IN_BODY_FIELD
                      && !strcmp(tool->method, "PATCH"),
        .budget = FREE_BYTES + READS_OF_EACH_BYTE * (apr_int64_t)len};
}

sz_json sz_check_implied(sz_composer *composer, const sz_argument *argument)
{
    checker state = checker_for(composer, argument, 0);

    return argument->schema ? implied_by(&state, argument->schema)
                            : (sz_json){0};
}

sz_json sz_check_value(sz_composer *composer, const sz_argument *argument,
                       sz_json value)
{
    checker state = checker_for(composer, argument, value.text.len);
    unsigned types = argument->types ? argument->types : SZ_JSON_ANY;
    const sz_schema of_types = {.types = (unsigned char)types,
                                .stated_types = (unsigned char)types};
    const sz_schema *schema = argument->schema ? argument->schema : &of_types;
    bool is_field = argument->place == SZ_IN_BODY_FIELD;

    /* The steps of a JSON Patch are whole. */
    if (value.type == SZ_JSON_ARRAY && !is_field
        && (argument->takes_patch
            || sz_is_json_patch(composer->tool->body_media_type))) {
        state.is_partial = state.is_merge_patch = false;
    }
    if (is_blank(&state, schema, value)
        && (!argument->required || sz_check_implied(composer, argument).type)) {
        return (sz_json){0};
    }
    /* The writers know what to make of these, and say so when they cannot. */
    if (value.type == SZ_JSON_NULL
        && (state.as_text || (state.is_merge_patch && is_field))) {
        return value;
    }
    /* A whole JSON text of no stated type is not meant to be one string. */
    if (argument->is_file
        || (types == SZ_JSON_ANY && !state.as_text && !is_field)) {
        value = unquoted(&state, value, SZ_JSON_CONTAINER);
    }
    if (argument->is_file && state.as_text) {
        return value;
    }
    if (!take_type(&state, types, &value)) {
        refuse_misfit(&state, schema, value.type, NULL);
    }
    else {
        check_content(&state, schema, &value, NULL);
    }
    return value;
}
