#include "visibility/dump.h"

#include "apr_lib.h"
#include "httpd.h"
#include "http_config.h"
#include "mod_unixd.h"

#include "base/buf.h"
#include "visibility/decide/decide.h"
#include "visibility/decide/persona_caller.h"
#include "visibility/review.h"
#include "visibility/visit.h"

#define INDENT "    "

/* Leaves the number out of each "file:12:". A control character would make a
 * line of its own. */
static void put_text(sz_buf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        apr_size_t digits = *at == ':' ? strspn(at + 1, "0123456789") : 0;

        if (digits && strncmp(at + 1 + digits, ": ", 2) == 0) {
            at += digits;
        }
        else {
            sz_buf_putc(out, apr_iscntrl(*at) ? '?' : *at);
        }
    }
}

static void put_line(sz_buf *out, int depth, const char *label,
                     const char *text)
{
    for (int i = 0; i < depth; i++) {
        sz_buf_puts(out, INDENT);
    }
    sz_buf_puts(out, label);
    put_text(out, text);
    sz_buf_putc(out, '\n');
}

static void put_outline(sz_buf *out, const apr_array_header_t *lines)
{
    for (int i = 0; i < lines->nelts; i++) {
        const sz_outline_line *line = &APR_ARRAY_IDX(lines, i, sz_outline_line);

        put_line(out, line->depth + 1, "", line->text);
        if (line->answer == SZ_LINE_UNDECIDED && line->note) {
            put_line(out, line->depth + 2, "unknown: ", line->note);
        }
    }
    if (!lines->nelts) {
        put_line(out, 1, "", "no rule");
    }
}

static const char *describe_gate(sz_viewer *best, const sz_gate *gate)
{
    sz_buf *out = sz_buf_make(best->pool, 256);
    sz_decision decision = sz_decide(best, gate);

    put_outline(out, sz_outline_rules(best, gate));
    if (sz_verdict_of(decision.outcomes) == SZ_UNKNOWN) {
        sz_buf *line = sz_buf_make(best->pool, 256);

        put_line(line, 1, "unknown: ",
                 sz_doubt_text(sz_decision_reason(&decision, best->pool),
                               best->pool));
        if (!strstr(sz_buf_cstr(out), sz_buf_cstr(line))) {
            sz_buf_add(out, sz_buf_str(line));
        }
    }
    return sz_buf_cstr(out);
}

/* The tools whose rules read the same. */
typedef struct {
    const char *rules;
    sz_buf *tools;
} group;

static group *group_of(apr_hash_t *by_rules, apr_array_header_t *groups,
                       const char *rules)
{
    group *found = apr_hash_get(by_rules, rules, APR_HASH_KEY_STRING);

    if (!found) {
        found = apr_palloc(groups->pool, sizeof(*found));
        *found = (group){rules, sz_buf_make(groups->pool, 128)};
        apr_hash_set(by_rules, rules, APR_HASH_KEY_STRING, found);
        APR_ARRAY_PUSH(groups, group *) = found;
    }
    return found;
}

static const char *describe_endpoint(const sz_endpoint *endpoint,
                                     const sz_premerged *premerged,
                                     apr_pool_t *pool)
{
    const sz_catalog *catalog = endpoint->service.catalog;
    const sz_gates *gates = premerged->gates;
    sz_viewer *best = sz_viewer_make(NULL, endpoint, premerged, pool);
    group **of_gate = apr_pcalloc(pool, gates->count * sizeof(void *));
    apr_array_header_t *groups = apr_array_make(pool, 16, sizeof(group *));
    apr_hash_t *by_rules = apr_hash_make(pool);
    sz_buf *out = sz_buf_make(pool, 4096);

    for (apr_size_t i = 0; i < catalog->count; i++) {
        const sz_tool *tool = &catalog->tools[i];
        group **own = &of_gate[gates->gate_of[i]];

        if (!*own) {
            *own = group_of(by_rules, groups,
                            describe_gate(best, sz_gate_of_tool(gates, tool)));
        }
        put_line((*own)->tools, 0, "  ",
                 apr_pstrcat(pool, tool->name, " ", tool->method, " ",
                             tool->path, NULL));
    }
    sz_buf_puts(out, "  the endpoint itself\n");
    put_outline(out, sz_outline_endpoint(best));
    for (int i = 0; i < groups->nelts; i++) {
        const group *item = APR_ARRAY_IDX(groups, i, group *);

        sz_buf_putc(out, '\n');
        sz_buf_add(out, sz_buf_str(item->tools));
        sz_buf_puts(out, item->rules);
    }
    return sz_buf_cstr(out);
}

static const char *name_of_host(const server_rec *server, apr_pool_t *pool)
{
    const char *name = server->server_hostname ? server->server_hostname : "*";
    apr_port_t port = server->addrs->host_port;

    return port ? apr_psprintf(pool, "%s:%u", name, port) : name;
}

typedef struct {
    apr_file_t *out;
    apr_pool_t *pool;
    apr_hash_t *first_hosts;  /* by the description of their endpoint */
    apr_array_header_t *rows; /* of const char *: the access review */
} dump;

static void dump_rules(dump *to, const sz_gate_cache *gate_cache,
                       const sz_premerged *premerged, apr_pool_t *pool)
{
    const server_rec *server = gate_cache->server;
    const char *text = describe_endpoint(gate_cache->endpoint, premerged, pool);
    const char *first =
        apr_hash_get(to->first_hosts, text, APR_HASH_KEY_STRING);
    const char *place = apr_pstrcat(
        to->pool, gate_cache->plan.own_path, " on ",
        server->is_virtual ? "the virtual host " : "the main server",
        server->is_virtual ? name_of_host(server, pool) : "", NULL);

    apr_file_printf(to->out, "MCP endpoint %s: %" APR_SIZE_T_FMT " tools\n",
                    place, gate_cache->plan.catalog->count);
    if (first) {
        apr_file_printf(to->out, "  the same as %s\n", first);
        return;
    }
    apr_hash_set(to->first_hosts, apr_pstrdup(to->pool, text),
                 APR_HASH_KEY_STRING, place);
    apr_file_write_full(to->out, text, strlen(text), NULL);
}

/* The path alone, unless that leaves the virtual host in doubt. */
static const char *name_of_endpoint(const sz_gate_cache *gate_cache,
                                    apr_pool_t *pool)
{
    const apr_array_header_t *all = sz_gate_caches();
    const char *path = gate_cache->plan.own_path;

    for (int i = 0; gate_cache->server->is_virtual && i < all->nelts; i++) {
        const sz_gate_cache *other = APR_ARRAY_IDX(all, i, sz_gate_cache *);

        if (other != gate_cache && strcmp(other->plan.own_path, path) == 0) {
            return apr_pstrcat(pool, name_of_host(gate_cache->server, pool),
                               path, NULL);
        }
    }
    return path;
}

static void add_rows(dump *to, const sz_gate_cache *gate_cache,
                     const sz_persona *persona, const sz_premerged *premerged,
                     apr_pool_t *pool)
{
    const sz_catalog *catalog = gate_cache->plan.catalog;
    const char *endpoint = name_of_endpoint(gate_cache, pool);
    sz_review *review =
        sz_review_make(sz_persona_viewer(persona, premerged, pool));

    for (apr_size_t i = 0; i < catalog->count; i++) {
        const sz_tool *tool = &catalog->tools[i];

        APR_ARRAY_PUSH(to->rows, const char *) = apr_pstrcat(
            to->pool, endpoint, "\t", tool->name, "\t", persona->name, "\t",
            sz_verdict_name(sz_review_tool(review, tool).verdict), "\n", NULL);
    }
}

static void dump_endpoint(dump *to, const sz_gate_cache *gate_cache,
                          bool reads_htaccess, apr_pool_t *pool)
{
    const apr_array_header_t *personas =
        sz_personas_of(gate_cache->endpoint, pool);
    sz_gate_plan plan = gate_cache->plan;

    plan.reads_htaccess = reads_htaccess;

    const sz_premerged *premerged =
        sz_premerge(sz_gates_build(&plan, pool), pool);

    if (to->first_hosts) {
        dump_rules(to, gate_cache, premerged, pool);
    }
    for (int i = 0; to->rows && i < personas->nelts; i++) {
        add_rows(to, gate_cache, APR_ARRAY_IDX(personas, i, sz_persona *),
                 premerged, pool);
    }
}

static void write_rows(const dump *to)
{
    qsort(to->rows->elts, (apr_size_t)to->rows->nelts, sizeof(char *),
          sz_compare_texts);
    for (int i = 0; i < to->rows->nelts; i++) {
        apr_file_puts(APR_ARRAY_IDX(to->rows, i, const char *), to->out);
    }
}

/* httpd ties modules to each other's functions only for a server that runs.
 * Until then ap_satisfies() and ap_auth_name() know nothing. */
static void tie_modules(server_rec *server, apr_pool_t *pool)
{
    const apr_array_header_t *hooks = ap_hook_get_post_config();

    for (int i = 0; i < hooks->nelts; i++) {
        const ap_LINK_post_config_t *link =
            &APR_ARRAY_IDX(hooks, i, ap_LINK_post_config_t);

        if (strcmp(link->szName, "core.c") == 0) {
            link->pFunc(pool, pool, pool, server);
        }
    }
    ap_run_optional_fn_retrieve();
}

void sz_dump_if_asked(server_rec *server, apr_pool_t *pool)
{
    const apr_array_header_t *gate_caches = sz_gate_caches();
    dump to = {.pool = pool};

    if (ap_exists_config_define("DUMP_SEZZLEE")) {
        to.first_hosts = apr_hash_make(pool);
    }
    if (ap_exists_config_define("DUMP_SEZZLEE_ACCESS")) {
        to.rows = apr_array_make(pool, 256, sizeof(char *));
    }
    if (!to.first_hosts && !to.rows) {
        return;
    }
    tie_modules(server, pool);

    /* Files are read as a child would read them: root would see more, and must
     * not run the directives of a .htaccess file. */
    bool reads_htaccess = ap_unixd_setup_child() == 0;

    apr_file_open_stdout(&to.out, pool);
    for (int i = 0; i < gate_caches->nelts; i++) {
        apr_pool_t *scratch;

        apr_pool_create(&scratch, pool);
        dump_endpoint(&to, APR_ARRAY_IDX(gate_caches, i, sz_gate_cache *),
                      reads_htaccess, scratch);
        apr_pool_destroy(scratch);
    }
    if (to.rows) {
        write_rows(&to);
    }
}
