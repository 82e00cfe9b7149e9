/* Turns the pass of a walk into a hop that other tools can share. */
#include "http_protocol.h"

#include "authz/walk.h"
#include "base/buf.h"

static void add_names(apr_table_t *set, const apr_array_header_t *names)
{
    for (int i = 0; i < sz_list_count(names); i++) {
        apr_table_setn(set, APR_ARRAY_IDX(names, i, const char *), "");
    }
}

void sz_builder_note_condition(sz_builder *builder,
                               const sz_condition *condition)
{
    add_names(builder->gates->headers, condition->headers);
    add_names(builder->gates->tls_variables, condition->tls_variables);
}

static void note_edits_of_all(sz_builder *builder,
                              const apr_array_header_t *sections)
{
    for (int i = 0; i < sz_list_count(sections); i++) {
        sz_builder_note_edits(builder,
                              APR_ARRAY_IDX(sections, i, sz_section *));
    }
}

void sz_builder_note_edits(sz_builder *builder, const sz_section *section)
{
    add_names(builder->edited_headers[0], section->routing.early_headers);
    add_names(builder->edited_headers[1], section->routing.early_headers);
    add_names(builder->edited_headers[1], section->routing.late_headers);
    builder->gates->has_action |= section->routing.unknown_handler != NULL;
    for (int i = 0; i < sz_list_count(section->routing.env_setters); i++) {
        sz_variables_note(&builder->gates->variables,
                          APR_ARRAY_IDX(section->routing.env_setters, i,
                                        const ap_directive_t *));
    }
    note_edits_of_all(builder, section->files);
    note_edits_of_all(builder, section->ifs);
}

sz_request_shape sz_walk_shape(const sz_walk *walk)
{
    return (sz_request_shape){
        walk->tool, walk->pass.uri, walk->pass.query,
        walk->builder->edited_headers[walk->pass_count > 0],
        walk->pass.is_subrequest};
}

static void pin_conditions(sz_walk *walk, const sz_section *section,
                           apr_array_header_t *pins)
{
    sz_request_shape shape = sz_walk_shape(walk);

    for (int i = 0; i < sz_list_count(section->conditions); i++) {
        sz_pin pin = {APR_ARRAY_IDX(section->conditions, i, sz_condition *),
                      NULL};

        if (sz_condition_varies(pin.written)) {
            pin.pinned = sz_condition_pin(&walk->builder->pinner, pin.written,
                                          &shape, walk->pool);
        }
        if (pin.pinned && pin.pinned != pin.written) {
            APR_ARRAY_PUSH(pins, sz_pin) = pin;
        }
    }
}

static void note_needs(sz_builder *builder, const sz_section *section)
{
    sz_gates *gates = builder->gates;

    gates->needs |= section->access.flags & SZ_NEEDS_OF_SECTION;
    gates->has_handler_guard |= section->access.handler_guards != NULL;
    if (section->access.tls_user) {
        apr_table_setn(gates->tls_variables, section->access.tls_user, "");
    }
    for (int i = 0; i < sz_list_count(section->conditions); i++) {
        sz_builder_note_condition(
            builder, APR_ARRAY_IDX(section->conditions, i, sz_condition *));
    }
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        note_needs(builder, APR_ARRAY_IDX(section->ifs, i, sz_section *));
    }
}

static sz_str bytes_of(const apr_array_header_t *array)
{
    return (sz_str){array->elts,
                    (apr_size_t)array->nelts * (apr_size_t)array->elt_size};
}

static const void *copy_of(const apr_array_header_t *array, apr_pool_t *pool)
{
    return apr_pmemdup(pool, array->elts, bytes_of(array).len);
}

/* Each is added to the hop's key as well. */
static apr_table_t *changed_sources(const sz_walk *walk, sz_buf *key)
{
    const apr_array_header_t *sources =
        apr_table_elts(walk->builder->gates->variables.sources);
    sz_request_shape shape = sz_walk_shape(walk);
    apr_table_t *changed = apr_table_make(walk->pool, 1);

    for (int i = 0; i < sources->nelts; i++) {
        const char *name = APR_ARRAY_IDX(sources, i, apr_table_entry_t).key;

        if (sz_shape_changes_header(&shape, name)) {
            apr_table_setn(changed, name, "");
            sz_buf_puts(key, name);
            sz_buf_putc(key, ':');
        }
    }
    return changed;
}

static int counts_as_subrequest(const sz_walk *walk)
{
    return walk->pass.is_subrequest && ap_find_linked_module("mod_oauth2.c");
}

static const sz_hop *make_hop(sz_walk *walk, const char *method,
                              const apr_array_header_t *pins,
                              const apr_table_t *changed)
{
    apr_pool_t *pool = walk->builder->reader.pool;
    const apr_array_header_t *steps = walk->pass.steps;
    sz_hop *hop = apr_palloc(pool, sizeof(*hop));

    *hop = (sz_hop){
        .method = method,
        .method_number = ap_method_number_of(method),
        .edits_authorization = walk->edits_authorization,
        .is_subrequest = counts_as_subrequest(walk),
        .step_count = steps->nelts,
        .pin_count = pins->nelts,
        .steps = copy_of(steps, pool),
        .pins = copy_of(pins, pool),
        .changed_headers = changed ? apr_table_clone(pool, changed) : NULL,
        .uri = apr_pstrdup(pool, walk->pass.uri),
    };
    for (int i = 0; i < hop->step_count; i++) {
        note_needs(walk->builder, hop->steps[i].section);
    }
    return hop;
}

const sz_hop *sz_hop_of_pass(sz_walk *walk)
{
    sz_builder *builder = walk->builder;
    const apr_array_header_t *steps = walk->pass.steps;
    apr_array_header_t *pins = apr_array_make(walk->pool, 1, sizeof(sz_pin));
    /* Tools share a gate across methods unless a rule tells them apart.
     * mod_auth_openidc admits OPTIONS without a token. */
    const char *method =
        strcmp(walk->pass.method, "OPTIONS") ? "GET" : "OPTIONS";
    unsigned flags = 0;

    for (int i = 0; i < steps->nelts; i++) {
        const sz_section *section = APR_ARRAY_IDX(steps, i, sz_step).section;

        pin_conditions(walk, section, pins);
        flags |= section->access.flags;
    }
    if (flags & SZ_DEPENDS_ON_METHOD) {
        method = walk->pass.method;
    }

    sz_buf *key = sz_buf_make(walk->pool, 256);
    const apr_table_t *changed =
        flags & SZ_READS_WHOLE_CALLER ? changed_sources(walk, key) : NULL;

    sz_buf_puts(key, method);
    sz_buf_putc(key, walk->edits_authorization ? '\t' : ' ');
    sz_buf_putc(key, counts_as_subrequest(walk) ? '\t' : ' ');
    sz_buf_put_number(key, (apr_uint64_t)steps->nelts);
    sz_buf_putc(key, ' ');
    sz_buf_add(key, bytes_of(steps));
    sz_buf_add(key, bytes_of(pins));

    const sz_hop *hop =
        apr_hash_get(builder->hops, key->data, (apr_ssize_t)key->len);

    if (!hop) {
        hop = make_hop(walk, method, pins, changed);
        apr_hash_set(
            builder->hops,
            apr_pmemdup(builder->reader.scratch_pool, key->data, key->len),
            (apr_ssize_t)key->len, hop);
    }
    return hop;
}
