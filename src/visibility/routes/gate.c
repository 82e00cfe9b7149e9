#include "visibility/routes/gate.h"

#include "visibility/routes/access_check.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/walk.h"
#include "visibility/sections/security.h"
#include "base/buf.h"

#define MAX_WALKS_PER_TOOL 2048
#define MAX_BRANCHES 2048

typedef struct {
    sz_builder builder;
    apr_pool_t *walk_pool;
    apr_hash_t *branches;
    apr_hash_t *gate_numbers;
    apr_array_header_t *gates; /* of sz_gate */
} grouping;

static const sz_branch too_many_branches = {
    .ending = SZ_ENDS_UNKNOWN,
    .reason = "the route can take too many courses",
};

static void add_bytes(sz_buf *key, const void *bytes, apr_size_t len)
{
    sz_buf_add(key, (sz_str){bytes, len});
}

static void remember(grouping *group, apr_hash_t *hash, const sz_buf *key,
                     const void *value)
{
    apr_hash_set(
        hash,
        apr_pmemdup(group->builder.reader.scratch_pool, key->data, key->len),
        (apr_ssize_t)key->len, value);
}

static const sz_branch *branch_of(grouping *group, const sz_walk *walk,
                                  const sz_way_out *end)
{
    apr_pool_t *pool = group->builder.reader.pool;
    apr_size_t check_bytes = (apr_size_t)end->check_count * sizeof(void *);
    sz_buf *key = sz_buf_make(walk->pool, 128);

    add_bytes(key, &end->ending, sizeof(end->ending));
    add_bytes(key, &end->reason, sizeof(end->reason));
    add_bytes(key, &check_bytes, sizeof(check_bytes));
    add_bytes(key, walk->checks->elts, check_bytes);

    apr_size_t premises_at = key->len;

    add_bytes(key, walk->premises->elts,
              (apr_size_t)end->premise_count * sizeof(sz_premise));
    if (end->met) {
        add_bytes(key, &(sz_premise){end->met, 1}, sizeof(sz_premise));
    }

    sz_branch *branch =
        apr_hash_get(group->branches, key->data, (apr_ssize_t)key->len);

    if (!branch) {
        branch = apr_palloc(pool, sizeof(*branch));
        *branch = (sz_branch){
            .premise_count = end->premise_count + (end->met != NULL),
            .check_count = end->check_count,
            .premises = apr_pmemdup(pool, key->data + premises_at,
                                    key->len - premises_at),
            .checks = apr_pmemdup(pool, walk->checks->elts, check_bytes),
            .ending = end->ending,
            .reason = end->reason,
        };
        remember(group, group->branches, key, branch);
    }
    return branch;
}

typedef struct {
    const sz_branch *items[MAX_BRANCHES];
    int count;
} branch_list;

static void add_branches(grouping *group, sz_walk *walk, branch_list *list)
{
    APR_ARRAY_PUSH(walk->exits, sz_way_out) =
        (sz_way_out){walk->premises->nelts, walk->checks->nelts, NULL,
                     walk->ending, walk->reason};
    for (int i = 0; i < walk->exits->nelts && list->count < MAX_BRANCHES; i++) {
        const sz_way_out *end = &APR_ARRAY_IDX(walk->exits, i, sz_way_out);
        int same = 0;

        if (walk->has_odd_values && end->ending == SZ_ENDS_REFUSED) {
            continue;
        }
        list->items[list->count] = branch_of(group, walk, end);
        while (list->items[same] != list->items[list->count]) {
            same++;
        }
        list->count += same == list->count;
    }
}

/* Adds those that the list lacks. Returns whether odd values may take more. */
static bool find_branches(grouping *group, const sz_tool *tool,
                          bool has_odd_values, branch_list *list)
{
    sz_choices choices;
    sz_walk walk;
    int first = list->count;
    int walks = 0;

    choices.count = choices.next = 0;
    do {
        walk = (sz_walk){.builder = &group->builder,
                         .tool = tool,
                         .choices = &choices,
                         .pool = group->walk_pool,
                         .has_odd_values = has_odd_values};
        apr_pool_clear(walk.pool);
        sz_walk_run(&walk);
        add_branches(group, &walk, list);
        if (++walks == MAX_WALKS_PER_TOOL || list->count == MAX_BRANCHES) {
            list->items[first] = &too_many_branches;
            list->count = first + 1;
            return false;
        }
    } while (sz_choices_advance(&choices));
    return walk.takes_text;
}

static apr_uint32_t gate_number_of(grouping *group, const sz_tool *tool)
{
    branch_list list;

    list.count = 0;

    bool takes_text = find_branches(group, tool, false, &list);
    sz_gate gate = {
        .branch_count = list.count,
        .tool = tool,
        .needs_credentials = tool->credentials == SZ_CREDENTIALS_NEEDED,
    };

    if (takes_text) {
        find_branches(group, tool, true, &list);
        gate.odd_count = list.count - gate.branch_count;
    }

    apr_size_t bytes = (apr_size_t)list.count * sizeof(void *);
    sz_buf *key = sz_buf_make(group->walk_pool, bytes + 8);

    sz_buf_putc(key, (char)gate.needs_credentials);
    sz_buf_puts(key, sz_security_key(tool, group->walk_pool));
    sz_buf_putc(key, '\0');
    add_bytes(key, &gate.odd_count, sizeof(gate.odd_count));
    add_bytes(key, list.items, bytes);

    apr_uint32_t *number =
        apr_hash_get(group->gate_numbers, key->data, (apr_ssize_t)key->len);

    if (!number) {
        sz_reader *reader = &group->builder.reader;

        number = apr_palloc(reader->scratch_pool, sizeof(*number));
        *number = (apr_uint32_t)group->gates->nelts;
        gate.branches = apr_pmemdup(reader->pool, list.items, bytes);
        APR_ARRAY_PUSH(group->gates, sz_gate) = gate;
        remember(group, group->gate_numbers, key, number);
    }
    APR_ARRAY_IDX(group->gates, *number, sz_gate).tool_count++;
    return *number;
}

static void start_grouping(grouping *group, const sz_gate_plan *plan,
                           sz_gates *gates, apr_pool_t *scratch)
{
    apr_pool_t *pool = gates->stat_cache.pool;

    *group = (grouping){
        .builder = {.plan = plan,
                    .vhost = plan->vhost,
                    .gates = gates,
                    .reader = sz_reader_make(pool, scratch),
                    .binder = {pool,
                               {scratch, apr_hash_make(scratch)},
                               apr_hash_make(scratch),
                               apr_hash_make(scratch)},
                    .checks = apr_hash_make(scratch),
                    .htaccess = apr_hash_make(scratch),
                    .candidates = apr_hash_make(scratch),
                    .edited_headers = {apr_table_make(scratch, 2),
                                       apr_table_make(scratch, 2)}},
        .branches = apr_hash_make(scratch),
        .gate_numbers = apr_hash_make(scratch),
        .gates = apr_array_make(scratch, 64, sizeof(sz_gate)),
    };
    apr_pool_create(&group->walk_pool, scratch);
    sz_builder_note_vhost_edits(&group->builder);
}

static void group_tools(grouping *group, sz_gates *gates,
                        const sz_catalog *catalog)
{
    apr_pool_t *pool = gates->stat_cache.pool;
    apr_uint32_t *gate_of = apr_palloc(pool, catalog->count * sizeof(*gate_of));

    for (apr_size_t i = 0; i < catalog->count; i++) {
        gate_of[i] = gate_number_of(group, &catalog->tools[i]);
    }
    gates->gate_of = gate_of;
    gates->count = (apr_size_t)group->gates->nelts;
    gates->items =
        apr_pmemdup(pool, group->gates->elts, gates->count * sizeof(sz_gate));
}

sz_gates *sz_gates_build(const sz_gate_plan *plan, apr_pool_t *pool)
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
        .stat_cache = sz_stat_cache_make(pool),
    };
    apr_table_setn(gates->headers, "Host", "");
    apr_table_setn(gates->headers, "Authorization", "");
    /* With an allocator of its own, so that its memory is really given back. */
    apr_pool_create_unmanaged(&scratch);
    apr_pool_tag(scratch, "sezzlee_gate_builder");
    start_grouping(&group, plan, gates, scratch);
    gates->own_check = sz_walk_own_path(&(sz_walk){
        .builder = &group.builder, .choices = &none, .pool = group.walk_pool});
    if (plan->catalog) {
        group_tools(&group, gates, plan->catalog);
    }
    apr_pool_destroy(scratch);
    return gates;
}
