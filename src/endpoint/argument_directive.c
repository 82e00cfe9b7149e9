#include "endpoint/argument_directive.h"

#include "ap_expr.h"
#include "curation/argument_rules.h"
#include "httpd/log.h"

static const char *add_argument_rule(sz_endpoint *endpoint, cmd_parms *cmd,
                                     char *const words[])
{
    sz_argument_rule rule = {
        .origin = sz_setting_origin(cmd),
        .tool_glob = words[0],
        .name = words[1],
        .new_name = sz_setting_value_after("as=", words[2], cmd->pool),
    };
    const char *fill = sz_setting_value_after("fill=", words[2], cmd->pool);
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

const command_rec sz_argument_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeArgument", 3, 3, add_argument_rule,
                          "a tool glob, an argument's name, and as=NEW, "
                          "\"fill=EXPR\" or omit"),
    {.name = NULL},
};
