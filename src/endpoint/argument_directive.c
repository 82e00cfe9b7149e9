#include "endpoint/argument_directive.h"

#include "ap_expr.h"

#include "base/ascii.h"
#include "curation/argument_rules.h"
#include "httpd/directive.h"
#include "httpd/log.h"

static const char *read_allowances(sz_argument_rule *rule, const char *words,
                                   apr_pool_t *pool)
{
    static const struct {
        const char *word;
        sz_allowance allowance;
    } known[] = {{"segments", SZ_ALLOW_SEGMENTS},
                 {"encoded-slash", SZ_ALLOW_ENCODED_SLASH},
                 {"semicolon", SZ_ALLOW_SEMICOLON},
                 {"empty", SZ_ALLOW_EMPTY},
                 {"identity", SZ_ALLOW_IDENTITY}};

    for (sz_str rest = sz_str_of(words); rest.len;) {
        sz_str word = sz_str_cut(&rest, ',');
        apr_size_t i = 0;

        while (i < SZ_COUNT_OF(known) && !sz_ascii_is(word, known[i].word)) {
            i++;
        }
        if (i == SZ_COUNT_OF(known)) {
            return apr_psprintf(pool,
                                "allow= takes segments, encoded-slash, "
                                "semicolon, empty or identity, not '%s'",
                                sz_str_dup(pool, word));
        }
        rule->allows |= known[i].allowance;
    }
    return (rule->allows & SZ_ALLOW_ANY_SLASH) == SZ_ALLOW_ANY_SLASH
               ? "allow= takes segments or encoded-slash, not both"
               : NULL;
}

static const char *add_argument_rule(sz_endpoint *endpoint, cmd_parms *cmd,
                                     char *const words[])
{
    sz_argument_rule rule = {.origin = sz_setting_origin(cmd),
                             .tool_glob = words[0],
                             .name = words[1]};
    const char *as = sz_setting_value_after("as=", words[2], cmd->pool);
    const char *fill = sz_setting_value_after("fill=", words[2], cmd->pool);
    const char *allow = sz_setting_value_after("allow=", words[2], cmd->pool);
    const char *error = NULL;

    if (as && *as) {
        rule.new_name = as;
    }
    else if (allow && *allow) {
        error = read_allowances(&rule, allow, cmd->pool);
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
        error = apr_psprintf(
            cmd->pool, "'%s' is not as=NEW, fill=EXPR, allow=WHAT or omit",
            words[2]);
    }
    APR_ARRAY_PUSH(endpoint->plan.rules, sz_argument_rule) = rule;
    return error;
}

const command_rec sz_argument_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeArgument", 3, 3, add_argument_rule,
                          "a tool glob, an argument's name, and as=NEW, "
                          "\"fill=EXPR\", allow=WHAT or omit"),
    {.name = NULL},
};

/* Other modules' lines that name a header which says who calls. */
static const struct {
    const char *directive;
    const char *key;    /* before the name; "" when it is the first word */
    const char *ending; /* "*" for a prefix of names */
} identity_lines[] = {
    {"RemoteIPHeader", "", ""},
    {"RemoteIPProxiesHeader", "", ""},
    {"RPAF_Header", "", ""},
    {"OIDCAuthNHeader", "", ""},
    {"OIDCClaimPrefix", "", "*"},
    {"OAuth2TargetPass", "authn_header=", ""},
    {"OAuth2TargetPass", "prefix=", "*"},
    {"CASAuthNHeader", "", ""},
    {"CASAttributePrefix", "", "*"},
};

static void note_identity_line(const ap_directive_t *line, apr_size_t row,
                               apr_array_header_t *rules)
{
    const char *key = identity_lines[row].key;
    const char *value = strstr(sz_directive_word(line, rules->pool), key);
    const char *name =
        value
            ? ap_getword(rules->pool, &(const char *){value + strlen(key)}, '&')
            : "";

    if (*name) {
        APR_ARRAY_PUSH(rules, sz_argument_rule) = (sz_argument_rule){
            .name = apr_pstrcat(rules->pool, name, identity_lines[row].ending,
                                NULL)};
    }
}

static void find_identity_lines(const ap_directive_t *line,
                                apr_array_header_t *rules)
{
    for (; line; line = line->next) {
        for (apr_size_t row = 0; row < SZ_COUNT_OF(identity_lines); row++) {
            if (sz_directive_is(line, identity_lines[row].directive)) {
                note_identity_line(line, row, rules);
            }
        }
        find_identity_lines(line->first_child, rules);
    }
}

/* Those of every virtual host count, since a call may be proxied to one. */
static int add_identity_rules(apr_pool_t *pconf, apr_pool_t *plog,
                              apr_pool_t *ptemp, server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();
    apr_array_header_t *rules =
        apr_array_make(pconf, 0, sizeof(sz_argument_rule));

    (void)plog;
    (void)ptemp;
    (void)server;
    find_identity_lines(endpoints->nelts ? ap_conftree : NULL, rules);
    for (int i = 0; i < endpoints->nelts; i++) {
        apr_array_cat(APR_ARRAY_IDX(endpoints, i, sz_endpoint *)->plan.rules,
                      rules);
    }
    return OK;
}

void sz_argument_register_hooks(void)
{
    /* Before the catalogs are built. */
    ap_hook_check_config(add_identity_rules, NULL, NULL, APR_HOOK_FIRST - 1);
}
