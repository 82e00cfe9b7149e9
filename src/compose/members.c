#include "compose/members.h"

#include "base/json_put.h"
#include "compose/alias.h"
#include "compose/supply.h"

/* A holder or one of its fields, with what every item needs of it. */
typedef struct rule {
    const sz_argument *field;
    sz_str name;
    sz_json supplied;
    sz_str skeleton; /* of its wire name; empty when the agent may use that */
    struct rule *members;
    apr_array_header_t *added; /* of rule *: members that the server adds */
    bool has_rules;            /* one of its members has a skeleton */
    bool is_made; /* when it is left out, or its fill could be evaded */
} rule;

typedef struct {
    sz_composer *composer;
    const sz_argument *argument; /* the outermost holder */
    sz_buf *out;
    apr_size_t max_len;
    sz_buf *scratch;
} rewriter;

static bool has_member(const sz_argument *holder, bool counts_omitted)
{
    for (apr_size_t i = 0; i < holder->fields.count; i++) {
        const sz_argument *field = &holder->fields.items[i];

        if (field->source == SZ_FROM_AGENT
                ? has_member(field, counts_omitted)
                : counts_omitted || sz_is_supplied(field)) {
            return true;
        }
    }
    return false;
}

bool sz_members_supply_any(const sz_argument *holder)
{
    return has_member(holder, false);
}

bool sz_members_close_any(const sz_argument *holder)
{
    return has_member(holder, true);
}

static void make_rule(rule *made, sz_composer *composer,
                      const sz_argument *field)
{
    apr_pool_t *pool = composer->pool;

    *made =
        (rule){.field = field,
               .name = sz_str_of(field->name),
               .supplied = sz_supply_value(composer, field),
               .is_made = field->source == SZ_FROM_AGENT
                          && (field->types & SZ_JSON_OBJECT)
                          && sz_members_supply_any(field),
               .added = apr_array_make(pool, 0, sizeof(rule *)),
               .members = apr_palloc(pool, field->fields.count * sizeof(rule))};
    if (field->source != SZ_FROM_AGENT || field->fields.count
        || strcmp(field->name, field->wire_name) != 0) {
        made->skeleton = sz_alias_skeleton(sz_str_of(field->wire_name),
                                           sz_buf_make(pool, made->name.len));
    }
    for (apr_size_t i = 0; i < field->fields.count; i++) {
        rule *member = &made->members[i];

        make_rule(member, composer, &field->fields.items[i]);
        made->has_rules |= member->skeleton.len > 0;
        if (member->supplied.type || member->is_made) {
            APR_ARRAY_PUSH(made->added, rule *) = member;
        }
    }
}

static const rule *member_named(const rule *holder, sz_str name)
{
    for (apr_size_t i = 0; i < holder->field->fields.count; i++) {
        if (sz_str_equals(holder->members[i].name, name)) {
            return &holder->members[i];
        }
    }
    return NULL;
}

/* Whether a backend could take an undeclared name for one that has a rule. */
static bool is_closed(rewriter *to, const rule *holder, sz_str name)
{
    sz_str skeleton = sz_alias_skeleton(name, to->scratch);

    for (apr_size_t i = 0; i < holder->field->fields.count; i++) {
        if (holder->members[i].skeleton.len
            && sz_alias_overlaps(skeleton, holder->members[i].skeleton)) {
            return true;
        }
    }
    return holder->field->place == SZ_IN_BODY
           && sz_composer_closes(to->composer, name, true);
}

static void write_holder(rewriter *to, const rule *holder, sz_json value);

static void write_member(rewriter *to, const rule *member, sz_json value)
{
    sz_put_name(to->out, sz_str_of(member->field->wire_name));
    if (member->field->fields.count) {
        write_holder(to, member, value);
    }
    else {
        sz_put_raw(to->out, NULL, value.text);
    }
}

static void write_object(rewriter *to, const rule *holder, sz_json object)
{
    sz_json_iter members = sz_json_children(object);
    sz_json key;
    sz_json value;

    sz_put_object(to->out, NULL);
    while (to->composer->outcome == SZ_OK
           && sz_json_next(&members, &key, &value)) {
        sz_str name = sz_json_string(to->composer->pool, key);
        const rule *member = member_named(holder, name);

        if (member && member->field->source == SZ_FROM_AGENT) {
            write_member(to, member, value);
        }
        else if (member || is_closed(to, holder, name)) {
            sz_refuse_member(to->composer, to->argument, name);
        }
        else {
            sz_put_raw(to->out, NULL, key.text);
            sz_buf_putc(to->out, ':');
            sz_put_raw(to->out, NULL, value.text);
        }
    }
    for (int i = 0; i < holder->added->nelts; i++) {
        const rule *member = APR_ARRAY_IDX(holder->added, i, rule *);

        if (!member->is_made
            || !sz_json_member(object, member->field->name).type) {
            write_member(to, member, member->supplied);
        }
    }
    sz_end_object(to->out);
}

static void write_value(rewriter *to, const rule *holder, sz_json value)
{
    if (value.type == SZ_JSON_ARRAY) {
        sz_json_iter items = sz_json_children(value);

        sz_put_array(to->out, NULL);
        while (sz_composer_is_within(to->composer, to->argument, to->out->len,
                                     to->max_len)
               && sz_json_next(&items, NULL, &value)) {
            write_value(to, holder, value);
        }
        sz_end_array(to->out);
    }
    else if (value.type == SZ_JSON_OBJECT) {
        write_object(to, holder, value);
    }
    else if (!sz_members_close_any(holder->field)) {
        sz_put_raw(to->out, NULL, value.text);
    }
    else {
        sz_refuse_value(to->composer, to->argument, SZ_INVALID_TYPE,
                        "has another value where an object is "
                        "due. Give the object.");
    }
}

static void write_holder(rewriter *to, const rule *holder, sz_json value)
{
    if (value.type & ~SZ_JSON_NULL) {
        write_value(to, holder, value);
    }
    else if (holder->is_made) {
        write_object(to, holder, value);
    }
    else {
        sz_put_raw(to->out, NULL, value.text);
    }
}

sz_json sz_members_apply(sz_composer *composer, const sz_argument *holder,
                         sz_json value)
{
    rule outermost;

    make_rule(&outermost, composer, holder);
    if (!outermost.has_rules && !sz_composer_closes_any(composer)) {
        return value;
    }

    rewriter to = {composer, holder,
                   sz_buf_make(composer->pool, value.text.len + 64),
                   sz_body_limit(value), sz_buf_make(composer->pool, 64)};

    write_holder(&to, &outermost, value);
    return composer->outcome == SZ_OK ? sz_json_trusted(sz_buf_str(to.out))
                                      : (sz_json){0};
}
