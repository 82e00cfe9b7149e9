#include "visibility/routes/access_check.h"

#include "http_protocol.h"

#include "base/buf.h"
#include "visibility/routes/choices.h"

#define STEPS_OF_BIND 6

static void add_names(apr_table_t *set, const apr_array_header_t *names)
{
    for (int i = 0; i < sz_list_count(names); i++) {
        apr_table_setn(set, APR_ARRAY_IDX(names, i, const char *), "");
    }
}

static void note_condition(sz_builder *builder, const sz_expr *condition)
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

static sz_request_shape shape_of(const sz_walk *walk, const sz_pass *pass)
{
    return (sz_request_shape){
        walk->tool,
        pass->uri,
        pass->query,
        pass->request_line,
        walk->builder->edited_headers[walk->pass_count > 0],
        pass->is_subrequest};
}

const sz_expr *sz_walk_caller_test(sz_walk *walk, const sz_pass *pass,
                                   const sz_expr *condition)
{
    sz_builder *builder = walk->builder;
    sz_request_shape shape = shape_of(walk, pass);

    builder->steps_left--;
    if (sz_expr_varies(condition)) {
        condition =
            sz_expr_bind(&builder->binder, condition, &shape, walk->pool);
    }
    if (condition->reads
        & (SZ_READS_UNKNOWN | SZ_READS_USER | SZ_READS_AUTH_TYPE
           | SZ_READS_METHOD)) {
        return NULL;
    }
    note_condition(builder, condition);
    return condition;
}

static void bind_conditions(sz_walk *walk, const sz_section *section,
                            apr_array_header_t *binds)
{
    sz_request_shape shape = shape_of(walk, &walk->pass);

    for (int i = 0; i < sz_list_count(section->conditions); i++) {
        sz_bound_expr bind = {APR_ARRAY_IDX(section->conditions, i, sz_expr *),
                              NULL};

        if (sz_expr_varies(bind.written)) {
            walk->builder->steps_left -= STEPS_OF_BIND;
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
        note_condition(builder,
                       APR_ARRAY_IDX(section->conditions, i, sz_expr *));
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

/* Over every URI that the walk has had. mod_setenvif reads the path both as it
 * arrives and after translate_name, and httpd may skip the check that follows
 * an internal redirect. */
static sz_coverage match_uris(sz_walk *walk, const sz_pattern *pattern)
{
    sz_coverage all = SZ_MAYBE;

    for (int i = 0; i < walk->uris->nelts; i++) {
        sz_coverage match = sz_walk_match(
            walk, pattern, APR_ARRAY_IDX(walk->uris, i, const char *));

        all = i == 0 || match == all ? match : SZ_MAYBE;
    }
    return all;
}

static void add_path_tests(sz_walk *walk, apr_table_t *changed, sz_buf *key)
{
    const apr_array_header_t *tests =
        walk->builder->gates->variables.path_tests;

    for (int i = 0; i < tests->nelts; i++) {
        const sz_env_path_test *test =
            &APR_ARRAY_IDX(tests, i, sz_env_path_test);
        sz_coverage match = match_uris(walk, test->pattern);
        bool is_renamed = walk->pass_count > 0;

        if (match == SZ_NEVER) {
            continue;
        }
        if (match == SZ_MAYBE) {
            apr_table_setn(changed, test->source, "");
        }
        if (is_renamed) {
            apr_table_setn(
                changed,
                apr_pstrcat(walk->pool, SZ_REDIRECT_PREFIX, test->source, NULL),
                "");
        }
        sz_buf_puts(
            key, apr_psprintf(walk->pool, "%d %d %d:", i, match, is_renamed));
    }
}

/* The sources of variables that do not follow from the caller. They go into the
 * access check's key as well. */
static apr_table_t *changed_sources(sz_walk *walk, sz_buf *key)
{
    const apr_array_header_t *sources =
        apr_table_elts(walk->builder->gates->variables.sources);
    sz_request_shape shape = shape_of(walk, &walk->pass);
    apr_table_t *changed = apr_table_make(walk->pool, 1);

    for (int i = 0; i < sources->nelts; i++) {
        const char *name = APR_ARRAY_IDX(sources, i, apr_table_entry_t).key;

        if (sz_shape_changes_header(&shape, name)) {
            apr_table_setn(changed, name, "");
            sz_buf_puts(key, name);
            sz_buf_putc(key, ':');
        }
    }
    add_path_tests(walk, changed, key);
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
    if ((flags & SZ_ACCESS_DEPENDS_ON_METHOD)
        || builder->plan->scopes_read_method) {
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
