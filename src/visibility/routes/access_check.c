#include "visibility/routes/access_check.h"

#include "http_protocol.h"

#include "base/buf.h"

static void add_names(apr_table_t *set, const apr_array_header_t *names)
{
    for (int i = 0; i < sz_list_count(names); i++) {
        apr_table_setn(set, APR_ARRAY_IDX(names, i, const char *), "");
    }
}

void sz_builder_note_condition(sz_builder *builder, const sz_expr *condition)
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
        sz_env_note(&builder->gates->variables,
                    APR_ARRAY_IDX(section->routing.env_setters, i,
                                  const ap_directive_t *));
    }
    note_edits_of_all(builder, section->files);
    note_edits_of_all(builder, section->ifs);
}

void sz_builder_note_vhost_edits(sz_builder *builder)
{
    const sz_vhost *vhost = builder->vhost;

    for (int i = 0; i < vhost->layer_count; i++) {
        sz_builder_note_edits(builder, vhost->layers[i].root);
        note_edits_of_all(builder, vhost->layers[i].locations);
        note_edits_of_all(builder, vhost->layers[i].proxies);
    }
    note_edits_of_all(builder, vhost->directories);
}

sz_request_shape sz_walk_shape(const sz_walk *walk)
{
    return (sz_request_shape){
        walk->tool, walk->pass.uri, walk->pass.query,
        walk->builder->edited_headers[walk->pass_count > 0],
        walk->pass.is_subrequest};
}

static void bind_conditions(sz_walk *walk, const sz_section *section,
                            apr_array_header_t *binds)
{
    sz_request_shape shape = sz_walk_shape(walk);

    for (int i = 0; i < sz_list_count(section->conditions); i++) {
        sz_bound_expr bind = {APR_ARRAY_IDX(section->conditions, i, sz_expr *),
                              NULL};

        if (sz_expr_varies(bind.written)) {
            bind.bound = sz_expr_bind(&walk->builder->binder, bind.written,
                                      &shape, walk->pool);
        }
        if (bind.bound && bind.bound != bind.written) {
            APR_ARRAY_PUSH(binds, sz_bound_expr) = bind;
        }
    }
}

static void note_needs(sz_builder *builder, const sz_section *section)
{
    sz_gates *gates = builder->gates;

    gates->needs |= section->access.flags & SZ_ACCESS_NEEDS;
    gates->has_handler_guard |= section->access.handler_guards != NULL;
    if (section->access.tls_user) {
        apr_table_setn(gates->tls_variables, section->access.tls_user, "");
    }
    for (int i = 0; i < sz_list_count(section->conditions); i++) {
        sz_builder_note_condition(
            builder, APR_ARRAY_IDX(section->conditions, i, sz_expr *));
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

/* Each is added to the access check's key as well. */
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

static bool counts_as_subrequest(const sz_walk *walk)
{
    return walk->pass.is_subrequest && ap_find_linked_module("mod_oauth2.c");
}

static const sz_access_check *make_check(sz_walk *walk, const char *method,
                                         const apr_array_header_t *binds,
                                         const apr_table_t *changed)
{
    apr_pool_t *pool = walk->builder->reader.pool;
    const apr_array_header_t *steps = walk->pass.steps;
    sz_access_check *check = apr_palloc(pool, sizeof(*check));

    *check = (sz_access_check){
        .method = method,
        .method_number = ap_method_number_of(method),
        .edits_authorization = walk->edits_authorization,
        .is_subrequest = counts_as_subrequest(walk),
        .step_count = steps->nelts,
        .bind_count = binds->nelts,
        .steps = copy_of(steps, pool),
        .binds = copy_of(binds, pool),
        .changed_headers = changed ? apr_table_clone(pool, changed) : NULL,
        .uri = apr_pstrdup(pool, walk->pass.uri),
    };
    for (int i = 0; i < check->step_count; i++) {
        note_needs(walk->builder, check->steps[i].section);
    }
    return check;
}

const sz_access_check *sz_access_check_of_pass(sz_walk *walk)
{
    sz_builder *builder = walk->builder;
    const apr_array_header_t *steps = walk->pass.steps;
    apr_array_header_t *binds =
        apr_array_make(walk->pool, 1, sizeof(sz_bound_expr));
    /* Tools share a gate across methods unless a rule tells them apart.
     * mod_auth_openidc admits OPTIONS without a token. */
    const char *method =
        strcmp(walk->pass.method, "OPTIONS") ? "GET" : "OPTIONS";
    unsigned flags = 0;

    for (int i = 0; i < steps->nelts; i++) {
        const sz_section *section = APR_ARRAY_IDX(steps, i, sz_step).section;

        bind_conditions(walk, section, binds);
        flags |= section->access.flags;
    }
    if (flags & SZ_ACCESS_DEPENDS_ON_METHOD) {
        method = walk->pass.method;
    }

    sz_buf *key = sz_buf_make(walk->pool, 256);
    const apr_table_t *changed = flags & SZ_ACCESS_READS_WHOLE_CALLER
                                     ? changed_sources(walk, key)
                                     : NULL;

    sz_buf_puts(key, method);
    sz_buf_putc(key, walk->edits_authorization ? '\t' : ' ');
    sz_buf_putc(key, counts_as_subrequest(walk) ? '\t' : ' ');
    sz_buf_put_number(key, (apr_uint64_t)steps->nelts);
    sz_buf_putc(key, ' ');
    sz_buf_add(key, bytes_of(steps));
    sz_buf_add(key, bytes_of(binds));

    const sz_access_check *check =
        apr_hash_get(builder->checks, key->data, (apr_ssize_t)key->len);

    if (!check) {
        check = make_check(walk, method, binds, changed);
        apr_hash_set(
            builder->checks,
            apr_pmemdup(builder->reader.scratch_pool, key->data, key->len),
            (apr_ssize_t)key->len, check);
    }
    return check;
}
