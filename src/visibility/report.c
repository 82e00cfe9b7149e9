#include "visibility/report.h"

#include "httpd.h"
#include "mod_unixd.h"

#include "visibility/decide/decide.h"
#include "visibility/gate_cache.h"
#include "httpd/log.h"

/* Of the virtual hosts that inherit an endpoint, start-up looks at this many.
 */
#define MAX_HOSTS_COUNTED 4

static void add_once(apr_array_header_t *lines, const char *line)
{
    for (int i = 0; line && i < lines->nelts; i++) {
        if (strcmp(APR_ARRAY_IDX(lines, i, const char *), line) == 0) {
            return;
        }
    }
    if (line) {
        APR_ARRAY_PUSH(lines, const char *) = line;
    }
}

static void add_rule(const sz_gate_report *report, const sz_access_check *check,
                     const sz_require_tree *rule, int depth)
{
    const sz_require_line *leaf = rule->leaf;

    if (!sz_access_check_is_among(check, rule->methods)
        || depth > SZ_MAX_POLICY_DEPTH) {
        return;
    }
    for (const sz_require_tree *at = rule->first; at; at = at->next) {
        add_rule(report, check, at, depth);
    }
    if (!leaf) {
        return;
    }
    add_once(report->rules, leaf->line);
    if (leaf->kind == SZ_REQUIRE_POLICY) {
        add_rule(report, check, leaf->scope->access.rules, depth + 1);
    }
    else if (leaf->kind == SZ_REQUIRE_UNDECIDED
             || (leaf->condition
                 && (sz_access_check_bind(check, leaf->condition)->reads
                     & SZ_READS_UNKNOWN))) {
        add_once(report->doubts, leaf->doubt);
    }
}

static void add_merged(const sz_gate_report *report,
                       const sz_access_check *check,
                       const sz_merged_config *merged)
{
    if (merged->methods) {
        add_once(report->rules, merged->methods->access.methods_line);
    }
    if (merged->compat) {
        add_once(report->rules, merged->compat->access.compat_line);
    }
    if (merged->authz.rules) {
        add_rule(report, check, merged->authz.rules, 0);
    }
    for (const sz_trail *at = merged->guarded; at; at = at->before) {
        const apr_array_header_t *guards = at->section->access.handler_guards;

        for (int i = 0; i < guards->nelts; i++) {
            const sz_guard *guard = APR_ARRAY_IDX(guards, i, sz_guard *);

            if (!sz_access_check_is_among(check, guard->methods)) {
                continue;
            }
            add_once(report->rules, guard->line);
            add_once(report->doubts,
                     guard->kind == SZ_GUARD_UNDECLARED ? guard->doubt : NULL);
        }
    }
    add_once(report->doubts, merged->doubt);
}

static void add_partial(const sz_gate_report *report, const sz_section *section)
{
    add_once(report->doubts,
             apr_pstrcat(report->doubts->pool, section->line,
                         " covers only some of its requests", NULL));
}

static void add_partial_ifs(const sz_gate_report *report,
                            const sz_access_check *check,
                            const sz_section *section)
{
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);

        if (branch->condition
            && (sz_access_check_bind(check, branch->condition)->reads
                & SZ_READS_UNKNOWN)) {
            add_partial(report, branch);
        }
        add_partial_ifs(report, check, branch);
    }
}

static void add_check(const sz_gate_report *report, sz_viewer *viewer,
                      const sz_access_check *check)
{
    sz_merged_configs configs;

    sz_merged_configs_find(&configs, viewer, check);
    for (int i = 0; i < configs.count; i++) {
        add_merged(report, check, &configs.items[i]);
    }
    for (int i = 0; i < check->step_count; i++) {
        if (check->steps[i].flags & SZ_STEP_MAYBE) {
            add_partial(report, check->steps[i].section);
        }
        add_partial_ifs(report, check, check->steps[i].section);
    }
}

sz_gate_report sz_report_gate(sz_viewer *viewer, const sz_gate *gate)
{
    sz_gate_report report = {apr_array_make(viewer->pool, 4, sizeof(char *)),
                             apr_array_make(viewer->pool, 2, sizeof(char *))};

    for (int i = 0; i < gate->branch_count; i++) {
        const sz_branch *branch = gate->branches[i];

        if (!sz_branch_is_open(viewer, branch)) {
            continue;
        }
        for (int j = 0; j < branch->check_count; j++) {
            add_check(&report, viewer, branch->checks[j]);
        }
        add_once(branch->ending == SZ_ENDS_REFUSED ? report.rules
                                                   : report.doubts,
                 branch->reason);
    }
    return report;
}

static sz_viewer *pretend(sz_pretence pretence, const sz_gates *gates,
                          apr_pool_t *pool)
{
    sz_viewer *viewer = sz_viewer_make(NULL, gates, pool);

    viewer->pretence = pretence;
    return viewer;
}

/* Why not even the best caller gets a decision; else NULL. */
static const char *undecidable_because(sz_viewer *best, const sz_gate *gate)
{
    sz_possibilities possibilities = sz_decide(best, gate);

    return sz_verdict_of(possibilities) == SZ_UNKNOWN
               ? sz_decision_reason(best, possibilities)
               : NULL;
}

static void print_lines(apr_file_t *out, const char *label,
                        const apr_array_header_t *lines)
{
    for (int i = 0; i < lines->nelts; i++) {
        apr_file_printf(out, "    %s: %s\n", label,
                        APR_ARRAY_IDX(lines, i, const char *));
    }
}

static void dump_gate_cache(apr_file_t *out, const sz_gate_cache *gate_cache,
                            apr_pool_t *pool)
{
    const sz_catalog *catalog = gate_cache->plan.catalog;
    const sz_gates *gates = sz_gates_build(&gate_cache->plan, pool);
    sz_gate_report *reports = apr_palloc(pool, gates->count * sizeof(*reports));
    sz_viewer *anyone = pretend(SZ_PRETEND_ANY, gates, pool);
    sz_viewer *best = pretend(SZ_PRETEND_BEST, gates, pool);
    const server_rec *server = gate_cache->server;

    for (apr_size_t i = 0; i < gates->count; i++) {
        reports[i] = sz_report_gate(anyone, &gates->items[i]);
        add_once(reports[i].doubts,
                 undecidable_because(best, &gates->items[i]));
    }
    apr_file_printf(
        out, "MCP endpoint %s (%s) on %s%s: %" APR_SIZE_T_FMT " tools\n",
        gate_cache->plan.own_path, gate_cache->endpoint->origin,
        server->is_virtual ? "the virtual host at " : "the main server",
        server->is_virtual ? apr_psprintf(pool, "%s:%u", server->defn_name,
                                          server->defn_line_number)
                           : "",
        catalog->count);
    for (apr_size_t i = 0; i < catalog->count; i++) {
        const sz_tool *tool = &catalog->tools[i];
        const sz_gate_report *report = &reports[gates->gate_of[i]];

        apr_file_printf(out, "  %s %s %s\n", tool->name, tool->method,
                        tool->path);
        print_lines(out, "rule", report->rules);
        print_lines(out, "unknown", report->doubts);
    }
}

/* Files are read as a child would read them: root would see more, and must not
 * run the directives of a .htaccess file. httpd exits after the dump. */
void sz_report_dump(apr_pool_t *pool)
{
    const apr_array_header_t *gate_caches = sz_gate_caches();
    bool reads_htaccess = ap_unixd_setup_child() == 0;
    apr_file_t *out;

    apr_file_open_stdout(&out, pool);
    for (int i = 0; i < gate_caches->nelts; i++) {
        sz_gate_cache gate_cache =
            *APR_ARRAY_IDX(gate_caches, i, sz_gate_cache *);
        apr_pool_t *scratch;

        gate_cache.plan.reads_htaccess = reads_htaccess;
        apr_pool_create(&scratch, pool);
        dump_gate_cache(out, &gate_cache, scratch);
        apr_pool_destroy(scratch);
    }
}

static bool rests_on_htaccess(const sz_gate *gate)
{
    for (int i = 0; i < gate->branch_count + gate->odd_count; i++) {
        if (gate->branches[i]->ending == SZ_ENDS_UNREAD) {
            return true;
        }
    }
    return false;
}

typedef struct {
    int hosts;
    apr_size_t count;
    const char *reason; /* of the gate with the most tools */
} census;

/* The parent may be root, so it reads no .htaccess file. */
static void take_census(census *least, const sz_gate_cache *gate_cache,
                        apr_pool_t *pool)
{
    sz_gate_plan plan = gate_cache->plan;
    census found = {least->hosts + 1, 0, NULL};
    apr_size_t most = 0;

    plan.reads_htaccess = false;

    const sz_gates *gates = sz_gates_build(&plan, pool);
    sz_viewer *best = pretend(SZ_PRETEND_BEST, gates, pool);

    for (apr_size_t i = 0; i < gates->count; i++) {
        const sz_gate *gate = &gates->items[i];
        const char *reason =
            rests_on_htaccess(gate) ? NULL : undecidable_because(best, gate);

        found.count += reason ? gate->tool_count : 0;
        if (reason && gate->tool_count > most) {
            most = gate->tool_count;
            found.reason = reason;
        }
    }
    if (!least->hosts++ || found.count < least->count) {
        *least = found;
    }
}

static void report_endpoint(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    const apr_array_header_t *gate_caches = sz_gate_caches();
    census least = {0, 0, NULL};

    /* Last first, which is where httpd keeps the first virtual host. */
    for (int i = gate_caches->nelts - 1; i >= 0; i--) {
        const sz_gate_cache *gate_cache =
            APR_ARRAY_IDX(gate_caches, i, sz_gate_cache *);

        if (gate_cache->endpoint == endpoint && least.hosts < MAX_HOSTS_COUNTED
            && (least.count || !least.hosts)) {
            take_census(&least, gate_cache, pool);
        }
    }
    if (least.count) {
        ap_log_error(
            APLOG_MARK, APLOG_NOTICE, 0, endpoint->server,
            SZ_LOGNO(0202) "%s: %" APR_SIZE_T_FMT " of %" APR_SIZE_T_FMT
                           " tools can never be decided, and stay "
                           "authUncertain for callers who are not "
                           "refused. The commonest cause: %s. "
                           "\"httpd -t -D DUMP_SEZZLEE\" lists them all",
            endpoint->path, least.count, endpoint->service.catalog->count,
            least.reason);
    }
}

void sz_report_undecidable(apr_pool_t *scratch_pool)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    for (int i = 0; i < endpoints->nelts; i++) {
        apr_pool_t *pool;

        apr_pool_create(&pool, scratch_pool);
        report_endpoint(APR_ARRAY_IDX(endpoints, i, sz_endpoint *), pool);
        apr_pool_destroy(pool);
    }
}
