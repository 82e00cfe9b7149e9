#include "visibility/decide/scope_checks.h"

#include "ap_provider.h"

#include "authz/policy.h"
#include "httpd/log.h"
#include "httpd/setting.h"
#include "visibility/decide/scope_rule.h"
#include "visibility/sections/declared_scopes.h"
#include "visibility/sections/section.h"

/* A SezzleeSecurity line. */
typedef struct {
    const sz_endpoint *endpoint;
    const char *scheme;
    cmd_parms cmd;
    const char *rule;       /* the words after the scheme, as written */
    sz_scope_source source; /* its path is NULL unless the line has from= */
    bool is_used;
} scheme_line;

typedef struct {
    const server_rec *server;
    int level;
    const char *text;
} advice;

static apr_array_header_t *lines;   /* of scheme_line */
static apr_array_header_t *advices; /* kept until the error log is open */
static const sz_scope_rules **rules_by_endpoint;

void sz_scopes_reset(apr_pool_t *pconf)
{
    lines = apr_array_make(pconf, 2, sizeof(scheme_line));
    advices = apr_array_make(pconf, 2, sizeof(advice));
}

static void advise(const sz_endpoint *endpoint, int level, const char *text)
{
    APR_ARRAY_PUSH(advices, advice) = (advice){endpoint->server, level, text};
}

void sz_scopes_log_advice(int log_flags)
{
    for (int i = 0; i < advices->nelts; i++) {
        const advice *item = &APR_ARRAY_IDX(advices, i, advice);

        ap_log_error(APLOG_MARK, log_flags | item->level, 0, item->server, "%s",
                     item->text);
    }
}

static scheme_line *find_line(const sz_endpoint *endpoint, const char *scheme)
{
    for (int i = 0; i < lines->nelts; i++) {
        scheme_line *line = &APR_ARRAY_IDX(lines, i, scheme_line);

        if (line->endpoint == endpoint && strcmp(line->scheme, scheme) == 0) {
            return line;
        }
    }
    return NULL;
}

static const char *read_place(scheme_line *line, const char *place,
                              const char *next_word)
{
    apr_pool_t *pool = line->cmd.pool;
    const char *mark = ap_strchr_c(place, '#');

    if (next_word || *place != '/' || !mark || (mark[1] && mark[1] != '/')) {
        return "from= takes a local path and a JSON Pointer, and nothing "
               "after them: from=/api/me#/scopes";
    }
    line->source = (sz_scope_source){
        .line = sz_directive_line(line->cmd.directive, pool),
        .path = apr_pstrmemdup(pool, place, (apr_size_t)(mark - place)),
        .pointer = mark + 1};
    return NULL;
}

/* As httpd would check the Require line of some scope. */
static const char *check_rule(scheme_line *line)
{
    cmd_parms *cmd = &line->cmd;
    const char *args = sz_scope_rule(line->rule, "scope", cmd->pool);
    const char *name = ap_getword_conf(cmd->pool, &args);
    const authz_provider *provider =
        ap_lookup_provider(AUTHZ_PROVIDER_GROUP, name, AUTHZ_PROVIDER_VERSION);
    const void *parsed = NULL;

    if (!provider) {
        return apr_psprintf(
            cmd->pool, "Unknown Authz provider '%s': is its module loaded?",
            name);
    }
    /* Each scope then names a policy of its own. */
    if (strcmp(name, SZ_POLICY_PROVIDER) == 0
        && ap_strstr_c(line->rule, "%s")) {
        return NULL;
    }
    apr_pool_userdata_setn(name, AUTHZ_PROVIDER_NAME_NOTE, NULL,
                           cmd->temp_pool);
    return provider->parse_require_line
               ? provider->parse_require_line(cmd, args, &parsed)
               : NULL;
}

const char *sz_scopes_declare(sz_endpoint *endpoint, cmd_parms *cmd,
                              char *const words[])
{
    scheme_line line = {.endpoint = endpoint, .scheme = words[0], .cmd = *cmd};
    const char *place = sz_setting_value_after("from=", words[1], cmd->pool);
    const scheme_line *other = find_line(endpoint, words[0]);

    if (other) {
        return apr_psprintf(cmd->pool, "'%s' is already declared at %s",
                            words[0], sz_setting_origin(&other->cmd));
    }
    line.rule = cmd->directive->args;
    ap_getword_conf(cmd->temp_pool, &line.rule);

    const char *error =
        place ? read_place(&line, place, words[2]) : check_rule(&line);

    APR_ARRAY_PUSH(lines, scheme_line) = line;
    return error;
}

/* The making of one endpoint's rules. */
typedef struct {
    const sz_endpoint *endpoint;
    sz_scope_rules *rules;
    sz_reader reader;
    apr_hash_t *trees;    /* by sz_security_key() */
    apr_hash_t *sources;  /* by line and API */
    apr_table_t *missing; /* the schemes that have no line */
} making;

/* A line for "API/scheme" precedes one for the scheme of any API. */
static scheme_line *line_for(making *in, const sz_tool *tool,
                             const char *scheme)
{
    scheme_line *line = NULL;

    if (tool->api->name) {
        line = find_line(in->endpoint,
                         apr_pstrcat(in->reader.scratch_pool, tool->api->name,
                                     "/", scheme, NULL));
    }
    return line ? line : find_line(in->endpoint, scheme);
}

static sz_require_line *make_leaf(making *in, const char *origin,
                                  const char *scheme, const char *scope)
{
    sz_require_line *leaf = apr_pcalloc(in->reader.pool, sizeof(*leaf));

    leaf->kind = SZ_REQUIRE_UNCHECKED;
    leaf->args = scope;
    leaf->line =
        apr_psprintf(in->reader.pool, "%s: the scope \"%s\" of %s", origin,
                     ap_escape_logitem(in->reader.scratch_pool, scope),
                     ap_escape_logitem(in->reader.scratch_pool, scheme));
    return leaf;
}

static const sz_require_line *unchecked_scope(making *in, const sz_tool *tool,
                                              const char *scheme,
                                              const char *scope)
{
    apr_pool_t *pool = in->reader.pool;
    sz_require_line *leaf = make_leaf(in, tool->api->origin, scheme, scope);

    scheme = ap_escape_logitem(pool, scheme);
    leaf->doubt = apr_psprintf(
        pool, "the document lists scopes of %s, which nothing checks", scheme);
    leaf->fix = apr_psprintf(
        pool,
        "add \"SezzleeSecurity %s claim scope:%%s\" or \"SezzleeSecurity %s "
        "from=PATH#POINTER\"; or \"SezzleeSecurity %s all granted\" if the "
        "routes' own rules cover them",
        scheme, scheme, scheme);
    if (!apr_table_get(in->missing, scheme)) {
        apr_table_setn(in->missing, scheme, "");
        advise(in->endpoint, APLOG_NOTICE,
               apr_psprintf(pool,
                            SZ_LOGNO(0250) "%s: %s, so those tools stay "
                                           "authUncertain unless their routes "
                                           "have a SezzleeHandlerGuard; %s",
                            in->endpoint->path, leaf->doubt, leaf->fix));
    }
    return leaf;
}

/* Each API is asked with its own SezzleeCredential. */
static const sz_scope_source *source_for(making *in, const scheme_line *line,
                                         const sz_tool *tool)
{
    const char *key = apr_pstrcat(in->reader.scratch_pool, line->scheme, " ",
                                  tool->api->name, NULL);
    sz_scope_source *source =
        apr_hash_get(in->sources, key, APR_HASH_KEY_STRING);

    if (!source) {
        source = apr_pmemdup(in->reader.pool, &line->source, sizeof(*source));
        source->api = tool->api->name;
        apr_hash_set(in->sources, key, APR_HASH_KEY_STRING, source);
    }
    return source;
}

static const sz_require_line *checked_scope(making *in, const sz_tool *tool,
                                            const scheme_line *line,
                                            const char *scope)
{
    apr_pool_t *pool = in->reader.pool;
    const char *origin = sz_setting_origin(&line->cmd);

    if (line->source.path) {
        sz_require_line *leaf = make_leaf(in, origin, line->scheme, scope);

        leaf->kind = SZ_REQUIRE_SCOPE;
        leaf->source = source_for(in, line, tool);
        in->rules->reads_credentials = true;
        return leaf;
    }

    const char *args = sz_scope_rule(line->rule, scope, pool);

    if (!args) {
        sz_require_line *leaf = make_leaf(in, origin, line->scheme, scope);

        leaf->doubt = apr_pstrcat(pool, leaf->line,
                                  " cannot stand in a Require line", NULL);
        leaf->fix = "use from=PATH#POINTER, or rename it with an overlay";
        return leaf;
    }

    sz_section section = {.cmd = line->cmd};
    ap_directive_t written = *line->cmd.directive;

    written.args = apr_pstrcat(pool, line->scheme, " ", args, NULL);

    sz_require_line *leaf = apr_pmemdup(
        pool, sz_require_line_read(&in->reader, &section, &written, args),
        sizeof(*leaf));
    const sz_expr *test = leaf->condition;

    leaf->list_claim = sz_scope_rule_list_claim(line->rule, "oauth2_claim");
    /* The rule belongs to no route, so no path or tool is bound to it. */
    if (test
        && (test->tool_globs
            || (test->reads
                & (SZ_READS_PATH | SZ_READS_QUERY | SZ_READS_REQUEST_LINE)))) {
        leaf->kind = SZ_REQUIRE_UNDECIDED;
    }
    unsigned flags =
        section.access.flags | (leaf->scope ? leaf->scope->access.flags : 0);

    in->rules->reads_method |= (flags & SZ_ACCESS_DEPENDS_ON_METHOD) != 0;
    in->rules->reads_whole_caller |=
        leaf->scope || leaf->guard || (section.access.flags & SZ_ACCESS_NEEDS)
        || (test && (test->headers->nelts || test->tls_variables->nelts));
    return leaf;
}

static sz_require_tree *make_container(making *in, bool needs_all)
{
    sz_require_tree *container = sz_require_tree_of(NULL, in->reader.pool);

    container->needs_all = needs_all;
    return container;
}

static sz_require_tree *make_alternative(making *in, const sz_tool *tool,
                                         const sz_requirements *alternative)
{
    sz_require_tree *all = make_container(in, true);
    sz_require_tree **end = &all->first;

    for (apr_size_t i = 0; i < alternative->count; i++) {
        const sz_requirement *requirement = &alternative->items[i];
        const scheme_line *line = line_for(in, tool, requirement->scheme);

        for (apr_size_t j = 0; j < requirement->scopes.count; j++) {
            const char *scope = requirement->scopes.items[j];

            *end = sz_require_tree_of(
                line ? checked_scope(in, tool, line, scope)
                     : unchecked_scope(in, tool, requirement->scheme, scope),
                in->reader.pool);
            end = &(*end)->next;
        }
    }
    return all;
}

static const sz_require_tree *rules_for(making *in, const sz_tool *tool)
{
    const char *key = sz_security_key(tool, in->reader.scratch_pool);
    sz_require_tree *any = apr_hash_get(in->trees, key, APR_HASH_KEY_STRING);

    if (any || !*key) {
        return any;
    }
    any = make_container(in, false);

    sz_require_tree **end = &any->first;

    for (apr_size_t i = 0; i < tool->security.count; i++) {
        *end = make_alternative(in, tool, &tool->security.items[i]);
        end = &(*end)->next;
    }
    apr_hash_set(in->trees, key, APR_HASH_KEY_STRING, any);
    return any;
}

static void mark_used_lines(making *in, const sz_tool *tool)
{
    for (apr_size_t i = 0; i < tool->security.count; i++) {
        const sz_requirements *alternative = &tool->security.items[i];

        for (apr_size_t j = 0; j < alternative->count; j++) {
            scheme_line *line =
                line_for(in, tool, alternative->items[j].scheme);

            if (line) {
                line->is_used = true;
            }
        }
    }
}

static const sz_scope_rules *make_rules(const sz_endpoint *endpoint,
                                        apr_pool_t *pconf, apr_pool_t *ptemp)
{
    const sz_catalog *catalog = endpoint->service.catalog;
    const sz_require_tree **rules_of =
        apr_palloc(pconf, catalog->count * sizeof(void *));
    making in = {endpoint,
                 apr_pcalloc(pconf, sizeof(sz_scope_rules)),
                 sz_reader_make(pconf, ptemp),
                 apr_hash_make(ptemp),
                 apr_hash_make(ptemp),
                 apr_table_make(ptemp, 2)};

    for (apr_size_t i = 0; i < catalog->count; i++) {
        mark_used_lines(&in, &catalog->tools[i]);
        rules_of[i] = rules_for(&in, &catalog->tools[i]);
    }
    in.rules->rules_of = rules_of;
    return apr_hash_count(in.trees) ? in.rules : NULL;
}

void sz_scopes_read(apr_pool_t *pconf, apr_pool_t *ptemp)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    rules_by_endpoint =
        apr_palloc(pconf, (apr_size_t)endpoints->nelts * sizeof(void *));
    for (int i = 0; i < endpoints->nelts; i++) {
        rules_by_endpoint[i] = make_rules(
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *), pconf, ptemp);
    }
    for (int i = 0; i < lines->nelts; i++) {
        const scheme_line *line = &APR_ARRAY_IDX(lines, i, scheme_line);

        if (!line->is_used) {
            advise(line->endpoint, APLOG_WARNING,
                   apr_psprintf(pconf,
                                SZ_LOGNO(0251) "%s: SezzleeSecurity: no tool "
                                               "has the scheme '%s'",
                                sz_setting_origin(&line->cmd), line->scheme));
        }
    }
}

const sz_scope_rules *sz_scopes_rules_of(const sz_endpoint *endpoint)
{
    return rules_by_endpoint[endpoint->id];
}
