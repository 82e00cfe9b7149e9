#include "server/directives.h"

#include "ap_expr.h"
#include "apr_lib.h"

#include "server/log.h"
#include "server/oauth.h"
#include "server/origin.h"

#define LEAST_BYTES 4096
#define MOST_BYTES (1 << 30)
#define MOST_PROBES 1000
#define DAY_SECONDS 86400

const char *sz_directive_apply(cmd_parms *cmd, void *dir_config, int count,
                               char *const words[])
{
    const sz_directive *directive = cmd->info;
    sz_endpoint *endpoint;
    const char *error = sz_config_endpoint_of(cmd, &endpoint);

    (void)dir_config;
    if (error) {
        return error;
    }
    if (count < directive->least_words || count > directive->most_words) {
        return apr_psprintf(cmd->pool, "%s takes %s", cmd->cmd->name,
                            cmd->cmd->errmsg);
    }

    char **list = apr_pcalloc(cmd->pool, sizeof(*list) * (count + 1U));
    memcpy(list, words, sizeof(*list) * (apr_size_t)count);
    error = directive->apply(endpoint, cmd, list);
    return error ? apr_psprintf(cmd->pool, "%s: %s", cmd->cmd->name, error)
                 : NULL;
}

static const char *origin_of(const cmd_parms *cmd)
{
    return sz_config_origin(cmd->directive, cmd->pool);
}

static const char *read_number(int *number, const cmd_parms *cmd,
                               const char *word, int least, int most)
{
    apr_off_t value;

    if (!ap_parse_strict_length(&value, word) || value < least
        || value > most) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not a whole number from %d to %d", word,
                            least, most);
    }
    *number = (int)value;
    return NULL;
}

static const char *read_bytes(apr_size_t *bytes, const cmd_parms *cmd,
                              const char *word)
{
    int number = 0;
    const char *error =
        read_number(&number, cmd, word, LEAST_BYTES, MOST_BYTES);

    *bytes = (apr_size_t)number;
    return error;
}

/* Sets *is_second from a word that must be one of two. */
static const char *read_choice(int *is_second, const cmd_parms *cmd,
                               const char *word, const char *first,
                               const char *second)
{
    *is_second = !ap_cstr_casecmp(word, second);
    return *is_second || !ap_cstr_casecmp(word, first)
               ? NULL
               : apr_psprintf(cmd->pool, "'%s' is neither %s nor %s", word,
                              first, second);
}

static const char *read_time(apr_interval_time_t *time, const cmd_parms *cmd,
                             const char *word, apr_interval_time_t least)
{
    if (!apr_isdigit(*word) || ap_timeout_parameter_parse(word, time, "s")
        || *time < least || *time > apr_time_from_sec(DAY_SECONDS)) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not a time %s a day, such as 30 "
                            "(seconds), 500ms or 2mi",
                            word, least ? "from 1ms to" : "of at most");
    }
    return NULL;
}

static void push_words(apr_array_header_t *list, char *const words[])
{
    for (; *words; words++) {
        APR_ARRAY_PUSH(list, const char *) = *words;
    }
}

/* The catalog. It checks what these directives say when it is built. */

static const char *add_document(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    const char *file = ap_server_root_relative(cmd->pool, words[0]);

    if (ap_is_url(words[0]) && ap_strstr_c(words[0], "://")) {
        return "no URL is fetched; save the document and name the file";
    }
    if (!file) {
        return apr_psprintf(cmd->pool, "'%s' is not a valid path", words[0]);
    }
    APR_ARRAY_PUSH(endpoint->plan.documents, sz_document_source) =
        (sz_document_source){
            .origin = origin_of(cmd), .file = file, .base_path = words[1]};
    return NULL;
}

static const char *add_tool(sz_endpoint *endpoint, cmd_parms *cmd,
                            char *const words[])
{
    APR_ARRAY_PUSH(endpoint->plan.tools, sz_tool_source) =
        (sz_tool_source){.origin = origin_of(cmd),
                         .name = words[0],
                         .method = words[1],
                         .template = words[2],
                         .description = words[3]};
    return NULL;
}

static const char *add_selector(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    sz_selector selector = {.origin = origin_of(cmd),
                            .include = cmd->info == &sz_directive_include,
                            .terms = {(const char *const *)words, 0}};

    while (words[selector.terms.count]) {
        selector.terms.count++;
    }
    APR_ARRAY_PUSH(endpoint->plan.selectors, sz_selector) = selector;
    return NULL;
}

/* What follows `key` in `word`, else NULL. httpd removes quotes only around a
 * whole word, but key="value" is as natural to type. */
static const char *value_after(const char *key, const char *word,
                               apr_pool_t *pool)
{
    if (ap_cstr_casecmpn(word, key, strlen(key)) != 0) {
        return NULL;
    }
    word += strlen(key);
    return *word == '"' || *word == '\'' ? ap_getword_conf(pool, &word) : word;
}

static const char *add_argument_rule(sz_endpoint *endpoint, cmd_parms *cmd,
                                     char *const words[])
{
    sz_argument_rule rule = {
        .origin = origin_of(cmd),
        .tool_glob = words[0],
        .name = words[1],
        .new_name = value_after("as=", words[2], cmd->pool),
    };
    const char *fill = value_after("fill=", words[2], cmd->pool);
    const char *error = NULL;

    if (rule.new_name && *rule.new_name) {
        rule.source = SZ_FROM_AGENT;
    }
    else if (fill && *fill) {
        rule.source = SZ_FROM_FILL;
        rule.fill = ap_expr_parse_cmd(
            cmd, fill, AP_EXPR_FLAG_STRING_RESULT | AP_EXPR_FLAG_DONT_VARY,
            &error, NULL);
    }
    else if (!ap_cstr_casecmp(words[2], "omit")) {
        rule.source = SZ_FROM_NOWHERE;
    }
    else {
        error = apr_psprintf(cmd->pool, "'%s' is not as=NEW, fill=EXPR or omit",
                             words[2]);
    }
    APR_ARRAY_PUSH(endpoint->plan.rules, sz_argument_rule) = rule;
    return error;
}

/* Listing. */

static const char *set_list_mode(sz_endpoint *endpoint, cmd_parms *cmd,
                                 char *const words[])
{
    return read_choice(&endpoint->service.lists_directly, cmd, words[0],
                       "search", "direct");
}

static const char *set_instructions(sz_endpoint *endpoint, cmd_parms *cmd,
                                    char *const words[])
{
    (void)cmd;
    endpoint->service.instructions = words[0];
    return NULL;
}

static const char *set_on_unknown(sz_endpoint *endpoint, cmd_parms *cmd,
                                  char *const words[])
{
    return read_choice(&endpoint->service.hides_unknown, cmd, words[0], "show",
                       "hide");
}

static const char *set_visibility_tier(sz_endpoint *endpoint, cmd_parms *cmd,
                                       char *const words[])
{
    return read_choice(&endpoint->probes, cmd, words[0], "declared", "probe");
}

static const char *set_probe_top_k(sz_endpoint *endpoint, cmd_parms *cmd,
                                   char *const words[])
{
    return read_number(&endpoint->probe_top_k, cmd, words[0], 0, MOST_PROBES);
}

static const char *set_probe_concurrency(sz_endpoint *endpoint, cmd_parms *cmd,
                                         char *const words[])
{
    return read_number(&endpoint->probe_concurrency, cmd, words[0], 1,
                       MOST_PROBES);
}

static const char *set_probe_value(sz_endpoint *endpoint, cmd_parms *cmd,
                                   char *const words[])
{
    (void)cmd;
    apr_table_setn(endpoint->probe_values, words[0], words[1]);
    return *words[1] ? NULL : "a path value cannot be empty";
}

static const char *set_visibility_cache(sz_endpoint *endpoint, cmd_parms *cmd,
                                        char *const words[])
{
    return read_time(&endpoint->visibility_ttl, cmd, words[0], 0);
}

/* Limits and access. */

static const char *set_timeout(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[])
{
    return read_time(&endpoint->timeout, cmd, words[0], apr_time_from_msec(1));
}

static const char *set_max_response_bytes(sz_endpoint *endpoint, cmd_parms *cmd,
                                          char *const words[])
{
    return read_bytes(&endpoint->service.budget, cmd, words[0]);
}

static const char *set_max_request_bytes(sz_endpoint *endpoint, cmd_parms *cmd,
                                         char *const words[])
{
    return read_bytes(&endpoint->max_request_bytes, cmd, words[0]);
}

static const char *set_rate_limit(sz_endpoint *endpoint, cmd_parms *cmd,
                                  char *const words[])
{
    const char *error =
        read_number(&endpoint->rate_calls, cmd, words[0], 1, INT_MAX);

    return error ? error
                 : read_number(&endpoint->rate_seconds, cmd, words[1], 1,
                               DAY_SECONDS);
}

static const char *add_origins(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[])
{
    for (; *words; words++) {
        const char *origin = sz_origin_normalize(*words, cmd->pool);

        if (!origin) {
            return apr_psprintf(cmd->pool,
                                "'%s' is not an origin such as "
                                "https://app.example.com",
                                *words);
        }
        APR_ARRAY_PUSH(endpoint->allowed_origins, const char *) = origin;
    }
    return NULL;
}

static const char *set_resource(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    endpoint->resource = words[0];
    apr_array_clear(endpoint->issuers);
    push_words(endpoint->issuers, words + 1);
    return sz_oauth_check(endpoint, cmd->pool);
}

static const char *add_scopes(sz_endpoint *endpoint, cmd_parms *cmd,
                              char *const words[])
{
    push_words(endpoint->scopes, words);
    return sz_oauth_check(endpoint, cmd->pool);
}

const sz_directive sz_directive_openapi = {1, 2, add_document};
const sz_directive sz_directive_tool = {4, 4, add_tool};
const sz_directive sz_directive_include = {1, SZ_ANY_NUMBER, add_selector};
const sz_directive sz_directive_exclude = {1, SZ_ANY_NUMBER, add_selector};
const sz_directive sz_directive_argument = {3, 3, add_argument_rule};
const sz_directive sz_directive_list_mode = {1, 1, set_list_mode};
const sz_directive sz_directive_instructions = {1, 1, set_instructions};
const sz_directive sz_directive_on_unknown = {1, 1, set_on_unknown};
const sz_directive sz_directive_visibility_tier = {1, 1, set_visibility_tier};
const sz_directive sz_directive_probe_top_k = {1, 1, set_probe_top_k};
const sz_directive sz_directive_probe_concurrency = {1, 1,
                                                     set_probe_concurrency};
const sz_directive sz_directive_probe_value = {2, 2, set_probe_value};
const sz_directive sz_directive_visibility_cache = {1, 1, set_visibility_cache};
const sz_directive sz_directive_timeout = {1, 1, set_timeout};
const sz_directive sz_directive_max_response_bytes = {1, 1,
                                                      set_max_response_bytes};
const sz_directive sz_directive_max_request_bytes = {1, 1,
                                                     set_max_request_bytes};
const sz_directive sz_directive_rate_limit = {2, 2, set_rate_limit};
const sz_directive sz_directive_allow_origin = {1, SZ_ANY_NUMBER, add_origins};
const sz_directive sz_directive_resource = {2, SZ_ANY_NUMBER, set_resource};
const sz_directive sz_directive_scopes = {1, SZ_ANY_NUMBER, add_scopes};
