#include "visibility/routes/gate.h"

#include "base/buf.h"
#include "httpd/log.h"
#include "visibility/routes/access_check.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/walk.h"
#include "visibility/sections/declared_scopes.h"

#define MAX_WALKS 2048 /* for a tool's usual values, and for its odd ones */

/* The budget of a build. It counts steps and not time, so that all children
 * come to the same decisions. */
#define BASE_STEPS 16000000
#define STEPS_PER_TOOL 2000
#define MOST_SHARES 8 /* of what is left, for the usual values of one tool */

typedef struct {
    sz_builder builder;
    apr_pool_t *walk_pool;
    apr_hash_t *branches;
    apr_hash_t *gate_numbers;
    apr_array_header_t *gates; /* of sz_gate */
    apr_size_t walked_tools;
    apr_size_t given_up; /* tools */

    /* Of the tool in hand. */
    apr_int64_t last_step;
    apr_array_header_t *walked; /* of walked_branch */
    apr_array_header_t *kept;   /* of sz_branch * */
} grouping;

typedef struct {
    const sz_branch *branch;
    bool has_guessed;
    bool is_stopped;
} walked_branch;

static const sz_branch given_up = {
    .ending = SZ_ENDS_UNKNOWN,
    .reason = "the route has too many rules or branches to be followed",
};

static void add_bytes(sz_buf *key, const void *bytes, apr_size_t len)
{
    sz_buf_add(key, (sz_str){bytes, len});
}

static apr_size_t size_of(const apr_array_header_t *array)
{
    return (apr_size_t)array->nelts * (apr_size_t)array->elt_size;
}

static void add_array(sz_buf *key, const apr_array_header_t *array)
{
    add_bytes(key, &array->nelts, sizeof(array->nelts));
    add_bytes(key, array->elts, size_of(array));
}

static void remember(grouping *group, apr_hash_t *hash, const sz_buf *key,
                     const void *value)
{
    apr_hash_set(
        hash,
        apr_pmemdup(group->builder.reader.scratch_pool, key->data, key->len),
        (apr_ssize_t)key->len, value);
}

static const sz_branch *branch_of(grouping *group, const sz_walk *walk)
{
    apr_pool_t *pool = group->builder.reader.pool;
    sz_buf *key = sz_buf_make(walk->pool, 128 + size_of(walk->exits));

    add_bytes(key, &walk->ending, sizeof(walk->ending));
    add_bytes(key, &walk->reason, sizeof(walk->reason));
    add_array(key, walk->checks);
    add_array(key, walk->premises);
    add_array(key, walk->exits);

    sz_branch *branch =
        apr_hash_get(group->branches, key->data, (apr_ssize_t)key->len);

    if (!branch) {
        branch = apr_palloc(pool, sizeof(*branch));
        *branch = (sz_branch){
            .premise_count = walk->premises->nelts,
            .check_count = walk->checks->nelts,
            .exit_count = walk->exits->nelts,
            .premises = apr_pmemdup(pool, walk->premises->elts,
                                    size_of(walk->premises)),
            .checks =
                apr_pmemdup(pool, walk->checks->elts, size_of(walk->checks)),
            .exits = apr_pmemdup(pool, walk->exits->elts, size_of(walk->exits)),
            .ending = walk->ending,
            .reason = walk->reason,
        };
        remember(group, group->branches, key, branch);
    }
    return branch;
}

/* Whether `longer` is open to all callers of `branch`, and meets the same
 * access rules as far as that goes. */
static bool continues(const sz_branch *longer, const sz_branch *branch)
{
    return longer->premise_count <= branch->premise_count
           && memcmp(longer->premises, branch->premises,
                     (apr_size_t)longer->premise_count * sizeof(sz_premise))
                  == 0
           && branch->check_count <= longer->check_count
           && memcmp(branch->checks, longer->checks,
                     (apr_size_t)branch->check_count * sizeof(void *))
                  == 0;
}

/* A line that stops one of an enum's values, or one of a directory's files, is
 * as much a filter on values as one that stops some texts. */
static bool is_filtered(const apr_array_header_t *walked,
                        const walked_branch *stopped)
{
    for (int i = 0;
         stopped->is_stopped && !stopped->has_guessed && i < walked->nelts;
         i++) {
        const walked_branch *other = &APR_ARRAY_IDX(walked, i, walked_branch);

        if (!other->is_stopped && !other->has_guessed
            && continues(other->branch, stopped->branch)) {
            return true;
        }
    }
    return false;
}

static void keep_once(apr_array_header_t *kept, const sz_branch *branch)
{
    for (int i = 0; i < kept->nelts; i++) {
        if (APR_ARRAY_IDX(kept, i, const sz_branch *) == branch) {
            return;
        }
    }
    APR_ARRAY_PUSH(kept, const sz_branch *) = branch;
}

/* Adds to group->kept. Returns whether odd values may take further branches. */
static bool find_branches(grouping *group, const sz_tool *tool,
                          bool takes_odd_values)
{
    apr_array_header_t *walked = group->walked;
    int first = walked->nelts;
    bool skipped_odd_values = false;
    sz_choices choices;

    choices.count = choices.next = 0;
    do {
        sz_walk walk = {.builder = &group->builder,
                        .tool = tool,
                        .choices = &choices,
                        .pool = group->walk_pool,
                        .takes_odd_values = takes_odd_values};

        if (walked->nelts - first == MAX_WALKS
            || group->builder.steps_left <= group->last_step
            || group->builder.steps_left <= 0) {
            group->given_up++;
            keep_once(group->kept, &given_up);
            return false;
        }
        apr_pool_clear(walk.pool);
        sz_walk_run(&walk);
        skipped_odd_values |= walk.skipped_odd_values;
        APR_ARRAY_PUSH(walked, walked_branch) = (walked_branch){
            branch_of(group, &walk), walk.has_guessed, walk.is_stopped};
    } while (sz_choices_advance(&choices));

    for (int i = first; i < walked->nelts; i++) {
        const walked_branch *found = &APR_ARRAY_IDX(walked, i, walked_branch);

        if (!is_filtered(walked, found)) {
            keep_once(group->kept, found->branch);
        }
    }
    return skipped_odd_values;
}

/* Its branches last until the next tool is walked. */
static sz_gate walk_tool(grouping *group, const sz_tool *tool,
                         apr_size_t tools_left)
{
    sz_builder *builder = &group->builder;
    apr_array_header_t *kept = group->kept;
    apr_int64_t at_start = builder->steps_left;
    apr_int64_t share = at_start / (apr_int64_t)tools_left;

    group->last_step = at_start - MOST_SHARES * share;
    builder->gates->stat_cache.tool_id = (apr_uint32_t)tool->id;
    group->walked_tools++;
    apr_array_clear(group->walked);
    apr_array_clear(kept);

    bool has_odd_values = find_branches(group, tool, false);
    int usual_count = kept->nelts;

    /* A costly tool's odd values must not use up what later tools need. */
    apr_int64_t spent = at_start - builder->steps_left;

    group->last_step =
        builder->steps_left - (2 * spent > share ? 2 * spent : share);
    if (has_odd_values) {
        find_branches(group, tool, true);
    }
    return (sz_gate){.branches = (const sz_branch *const *)kept->elts,
                     .branch_count = usual_count,
                     .odd_count = kept->nelts - usual_count,
                     .needs_credentials =
                         tool->credentials == SZ_CREDENTIALS_NEEDED};
}

/* The number of the one gate that equals `gate`, which now has `tool`. */
static apr_uint32_t add_tool(grouping *group, const sz_tool *tool, sz_gate gate)
{
    apr_size_t bytes =
        (apr_size_t)(gate.branch_count + gate.odd_count) * sizeof(void *);
    sz_buf *key = sz_buf_make(group->walk_pool, bytes + 8);

    sz_buf_putc(key, (char)gate.needs_credentials);
    sz_buf_puts(key, sz_security_key(tool, group->walk_pool));
    sz_buf_putc(key, '\0');
    add_bytes(key, &gate.odd_count, sizeof(gate.odd_count));
    add_bytes(key, gate.branches, bytes);

    apr_uint32_t *number =
        apr_hash_get(group->gate_numbers, key->data, (apr_ssize_t)key->len);

    if (!number) {
        sz_reader *reader = &group->builder.reader;

        number = apr_palloc(reader->scratch_pool, sizeof(*number));
        *number = (apr_uint32_t)group->gates->nelts;
        gate.branches = apr_pmemdup(reader->pool, gate.branches, bytes);
        gate.tool = tool;
        gate.tool_count = 0;
        APR_ARRAY_PUSH(group->gates, sz_gate) = gate;
        remember(group, group->gate_numbers, key, number);
    }
    APR_ARRAY_IDX(group->gates, *number, sz_gate).tool_count++;
    apr_pool_clear(group->walk_pool);
    return *number;
}

static void start_grouping(grouping *group, const sz_gate_plan *plan,
                           sz_gates *gates, apr_pool_t *pool,
                           apr_pool_t *scratch)
{
    *group = (grouping){
        .builder = {.plan = plan,
                    .vhost = plan->vhost,
                    .gates = gates,
                    .reader = sz_reader_make(pool, scratch),
                    .binder = {pool, sz_matcher_make(scratch),
                               apr_hash_make(scratch), apr_hash_make(scratch)},
                    .checks = apr_hash_make(scratch),
                    .htaccess = apr_hash_make(scratch),
                    .candidates = apr_hash_make(scratch),
                    .caller_tests = apr_hash_make(scratch),
                    .edited_headers = {apr_table_make(scratch, 2),
                                       apr_table_make(scratch, 2)}},
        .branches = apr_hash_make(scratch),
        .gate_numbers = apr_hash_make(scratch),
        .gates = apr_array_make(scratch, 64, sizeof(sz_gate)),
        .walked = apr_array_make(scratch, 16, sizeof(walked_branch)),
        .kept = apr_array_make(scratch, 16, sizeof(void *)),
    };
    apr_pool_create(&group->walk_pool, scratch);
    sz_builder_note_vhost_edits(&group->builder);
}

/* What the gates that are kept read of a caller, and what their files set. */
static void take_over(sz_builder *builder, const sz_gates *base)
{
    sz_gates *gates = builder->gates;

    gates->needs = base->needs;
    gates->has_handler_guard = base->has_handler_guard;
    gates->headers = apr_table_clone(builder->reader.pool, base->headers);
    gates->tls_variables =
        apr_table_clone(builder->reader.pool, base->tls_variables);
    for (int i = 0; i < base->htaccess_files->nelts; i++) {
        const sz_section *file =
            APR_ARRAY_IDX(base->htaccess_files, i, sz_section *);

        if (!sz_stat_cache_is_stale(&base->stat_cache, file->line)) {
            sz_builder_note_edits(builder, file);
        }
    }
}

static void group_tools(grouping *group, const sz_gates *base,
                        const bool *is_stale)
{
    sz_builder *builder = &group->builder;
    const sz_catalog *catalog = builder->plan->catalog;
    sz_gates *gates = builder->gates;
    apr_uint32_t *gate_of =
        apr_palloc(builder->reader.pool, catalog->count * sizeof(*gate_of));

    builder->steps_left =
        BASE_STEPS + STEPS_PER_TOOL * (apr_int64_t)catalog->count;
    for (apr_size_t i = 0; i < catalog->count; i++) {
        const sz_tool *tool = &catalog->tools[i];

        gate_of[i] = add_tool(group, tool,
                              base && !is_stale[i]
                                  ? base->items[base->gate_of[i]]
                                  : walk_tool(group, tool, catalog->count - i));
    }
    gates->gate_of = gate_of;
    gates->count = (apr_size_t)group->gates->nelts;
    gates->items = apr_pmemdup(builder->reader.pool, group->gates->elts,
                               size_of(group->gates));
    ap_log_error(APLOG_MARK, APLOG_DEBUG, 0, builder->vhost->server,
                 "%s: walked %" APR_SIZE_T_FMT " of %" APR_SIZE_T_FMT " tools",
                 builder->plan->own_path, group->walked_tools, catalog->count);
    if (group->given_up) {
        ap_log_error(
            APLOG_MARK, APLOG_WARNING, 0, builder->vhost->server,
            SZ_LOGNO(0230) "%s: the routes of %" APR_SIZE_T_FMT
                           " tools have too many rules or branches to be "
                           "followed, so they may be authUncertain. \"httpd -t "
                           "-D DUMP_SEZZLEE\" lists them",
            builder->plan->own_path, group->given_up);
    }
}

sz_gates *sz_gates_rebuild(const sz_gate_plan *plan, const sz_gates *base,
                           const bool *is_stale, apr_pool_t *pool)
{
    sz_gates *gates = apr_palloc(pool, sizeof(*gates));
    sz_choices none = {.count = 0};
    apr_pool_t *scratch;
    grouping group;

    *gates = (sz_gates){
        .vhost = plan->vhost,
        .headers = apr_table_make(pool, 2),
        .tls_variables = apr_table_make(pool, 2),
        .variables = sz_env_make(pool),
        .htaccess_files = apr_array_make(pool, 0, sizeof(void *)),
        .stat_cache = sz_stat_cache_make(pool),
    };
    apr_table_setn(gates->headers, "Host", "");
    apr_table_setn(gates->headers, "Authorization", "");
    /* With an allocator of its own, so that its memory is really given back. */
    apr_pool_create_unmanaged_ex(&scratch, apr_pool_abort_get(pool), NULL);
    apr_pool_tag(scratch, "sezzlee_gate_builder");
    start_grouping(&group, plan, gates, pool, scratch);
    if (base) {
        take_over(&group.builder, base);
    }
    gates->own_check = sz_walk_own_path(&(sz_walk){
        .builder = &group.builder, .choices = &none, .pool = group.walk_pool});
    if (plan->catalog) {
        group_tools(&group, base, is_stale);
    }
    apr_pool_destroy(scratch);
    return gates;
}

sz_gates *sz_gates_build(const sz_gate_plan *plan, apr_pool_t *pool)
{
    return sz_gates_rebuild(plan, NULL, NULL, pool);
}
