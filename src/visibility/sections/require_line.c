/* What listing knows of each authorization provider. */
#include "ap_provider.h"

#include "authz/agent.h"
#include "authz/policy.h"
#include "visibility/sections/section.h"

#define BY_USER (SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_TAKES_STRING)
#define LOOKS_UP (SZ_PROVIDER_NEEDS_SETTINGS | SZ_PROVIDER_IS_COSTLY)
#define BY_LOOKUP (BY_USER | LOOKS_UP)
#define BY_SERVICE (BY_LOOKUP | SZ_PROVIDER_NEEDS_GUARD)
#define BY_NAME_SERVER (SZ_PROVIDER_TAKES_STRING | SZ_PROVIDER_IS_COSTLY)
#define BY_CLAIM (SZ_PROVIDER_NEEDS_USER | LOOKS_UP | SZ_PROVIDER_READS_CLAIMS)
#define BY_RESOURCE (SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_READS_RESOURCE)
#define BY_REQUEST                                                             \
    (LOOKS_UP | SZ_PROVIDER_NEEDS_GUARD | SZ_PROVIDER_MAY_READ_METHOD)

static unsigned traits_of(const char *name)
{
    static const struct {
        const char *name;
        unsigned traits;
    } known[] = {
        {"all", SZ_PROVIDER_IGNORES_CALLER},
        {"method", SZ_PROVIDER_IGNORES_CALLER},
        {"ip", 0},
        {"local", 0},
        {"ssl", 0},
        {"ssl-verify-client", SZ_PROVIDER_PROVES_IDENTITY},
        {"host", BY_NAME_SERVER},
        {"forward-dns", BY_NAME_SERVER},
        {"valid-user", SZ_PROVIDER_NEEDS_USER},
        {"user", BY_USER},
        {"group", BY_USER},
        {"dbm-group", BY_LOOKUP | SZ_PROVIDER_READS_REALM},
        {"claim",
         BY_CLAIM | SZ_PROVIDER_TAKES_STRING | SZ_PROVIDER_NEEDS_BEARER},
        {"claims_expr",
         BY_CLAIM | SZ_PROVIDER_NEEDS_BEARER | SZ_PROVIDER_NEEDS_GUARD},
        {"oauth2_claim", BY_CLAIM | SZ_PROVIDER_KEEPS_REQUEST},
        {"ldap-user", BY_SERVICE},
        {"ldap-group", BY_SERVICE},
        {"ldap-dn", BY_SERVICE},
        {"ldap-attribute", BY_SERVICE},
        {"ldap-filter", BY_SERVICE},
        {"ldap-search", BY_SERVICE & ~SZ_PROVIDER_NEEDS_USER},
        {"dbd-group", BY_SERVICE | SZ_PROVIDER_NEEDS_SERVER},
        {"dbd-login", SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_NEEDS_GUARD},
        {"dbd-logout", SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_NEEDS_GUARD},
        {"env", BY_REQUEST | SZ_PROVIDER_NEEDS_ENV},
        {"file-owner", BY_RESOURCE},
        {"file-group", BY_RESOURCE},
        {"dbm-file-group", BY_RESOURCE},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(known); i++) {
        if (strcmp(name, known[i].name) == 0) {
            return known[i].traits;
        }
    }
    return BY_REQUEST | SZ_PROVIDER_READS_REALM;
}

static void set_condition(sz_section *section, sz_require_line *leaf,
                          const sz_expr *condition)
{
    leaf->condition = condition;
    sz_section_add_condition(section, condition);
}

static void read_expression(sz_reader *reader, sz_section *section,
                            sz_require_line *leaf)
{
    const char *text = leaf->args;
    apr_size_t len = strlen(text);

    if (len > 1 && text[0] == '"' && text[len - 1] == '"') {
        text = apr_pstrmemdup(reader->pool, text + 1, len - 2);
    }
    leaf->kind = SZ_REQUIRE_CONDITION;
    set_condition(
        section, leaf,
        sz_expr_parse(text, false, reader->pool, reader->scratch_pool));
    if (ap_strstr_c(text, "SSL_CLIENT_")) {
        leaf->traits |= SZ_PROVIDER_PROVES_IDENTITY;
    }
}

static bool parse_args(sz_reader *reader, const sz_section *section,
                       sz_require_line *leaf)
{
    cmd_parms cmd = section->cmd;

    leaf->provider = ap_lookup_provider(AUTHZ_PROVIDER_GROUP, leaf->name,
                                        AUTHZ_PROVIDER_VERSION);
    if (!leaf->provider || !leaf->provider->parse_require_line) {
        return leaf->provider != NULL;
    }
    /* One pool for both is how directives recognise a .htaccess file. */
    cmd.temp_pool = section->in_htaccess ? cmd.pool : reader->scratch_pool;
    apr_pool_userdata_setn(leaf->name, AUTHZ_PROVIDER_NAME_NOTE, NULL,
                           cmd.temp_pool);
    return !leaf->provider->parse_require_line(&cmd, leaf->args,
                                               &leaf->parsed_args);
}

static void read_policy(sz_reader *reader, sz_section *section,
                        sz_require_line *leaf)
{
    if (parse_args(reader, section, leaf)) {
        const sz_policy *policy = leaf->parsed_args;

        leaf->kind = SZ_REQUIRE_POLICY;
        leaf->scope = sz_section_use(reader, section, policy->vector);
    }
}

/* It is a condition that is bound to true or false for each tool. */
static void read_agent(sz_reader *reader, sz_section *section,
                       sz_require_line *leaf)
{
    if (!parse_args(reader, section, leaf)
        || sz_agent_unmatched_glob(leaf->parsed_args)) {
        return;
    }

    const sz_agent_rule *rule = leaf->parsed_args;
    sz_expr *condition =
        sz_expr_parse("false", false, reader->pool, reader->scratch_pool);

    condition->tool_globs = rule->globs;
    leaf->kind = SZ_REQUIRE_CONDITION;
    leaf->traits = SZ_PROVIDER_IGNORES_CALLER;
    set_condition(section, leaf, condition);
}

static void read_runnable(sz_reader *reader, sz_section *section,
                          sz_require_line *leaf)
{
    bool is_group = strcmp(leaf->name, "group") == 0;

    if (!parse_args(reader, section, leaf)) {
        return;
    }
    leaf->kind = is_group ? SZ_REQUIRE_GROUP : SZ_REQUIRE_RUN;
    if (is_group
        || ((leaf->traits & SZ_PROVIDER_TAKES_STRING)
            && ap_strchr_c(leaf->args, '%'))) {
        set_condition(section, leaf,
                      sz_expr_parse(leaf->args, true, reader->pool,
                                    reader->scratch_pool));
    }
    if (leaf->traits & SZ_PROVIDER_MAY_READ_METHOD) {
        section->access.flags |=
            SZ_ACCESS_READS_WHOLE_CALLER | SZ_ACCESS_DEPENDS_ON_METHOD;
    }
    if (leaf->traits & SZ_PROVIDER_PROVES_IDENTITY) {
        section->access.flags |= SZ_ACCESS_READS_CERTIFICATE;
    }
    if (strcmp(leaf->name, "method") == 0) {
        section->access.flags |= SZ_ACCESS_DEPENDS_ON_METHOD;
    }
}

static void explain_doubt(sz_require_line *leaf, apr_pool_t *pool)
{
    const char *cause = "it reads more than the caller, or it failed";

    leaf->fix = "use SezzleeVisibilityTier probe, unless the answer does "
                "depend on the arguments";
    if (leaf->kind == SZ_REQUIRE_DECLARED) {
        cause = "its SezzleeGuard does not say what an anonymous caller gets";
        leaf->fix = "add anonymous=yes or anonymous=no";
    }
    else if (leaf->traits & SZ_PROVIDER_READS_RESOURCE) {
        cause = "it depends on the file";
        leaf->fix = NULL;
    }
    else if (strcmp(leaf->name, SZ_POLICY_PROVIDER) == 0) {
        cause = "there is no such policy";
        leaf->fix = "define it with <SezzleePolicy>";
    }
    else if (strcmp(leaf->name, SZ_AGENT_PROVIDER) == 0) {
        cause =
            "a glob matches no tool, so every call that meets it is refused";
        leaf->fix = "mend the glob";
    }
    else if (leaf->kind == SZ_REQUIRE_UNDECIDED) {
        cause = "the provider is undeclared";
        leaf->fix = apr_pstrcat(pool, "declare it with SezzleeGuard ",
                                leaf->name, NULL);
    }
    else if (leaf->traits & SZ_PROVIDER_NEEDS_BEARER) {
        cause = "it reads more than the caller, or AuthType is not oauth20";
    }
    leaf->doubt = apr_pstrcat(pool, leaf->line, ": ", cause, NULL);
}

static void resolve_alias(sz_reader *reader, sz_section *section,
                          sz_require_line *leaf)
{
    const sz_section *alias = sz_section_of_alias(leaf->name);

    if (alias) {
        const char *args = sz_container_args(alias->head, reader->scratch_pool);

        leaf->scope = sz_section_use(reader, section, alias->vector);
        leaf->name = ap_getword_conf(reader->pool, &args);
        ap_getword_conf(reader->scratch_pool, &args);
        leaf->args = ap_getword_conf(reader->pool, &args);
        if (!leaf->guard) {
            leaf->guard = sz_guard_find(section->cmd.server, leaf->name);
        }
    }
}

static void classify(sz_reader *reader, sz_section *section,
                     sz_require_line *leaf)
{
    const sz_guard *guard = leaf->guard;

    if (guard && guard->kind == SZ_GUARD_DECLARED) {
        leaf->kind = SZ_REQUIRE_DECLARED;
        sz_section_use_guard(reader, section, guard);
    }
    else if (strcmp(leaf->name, "expr") == 0) {
        read_expression(reader, section, leaf);
    }
    else if (strcmp(leaf->name, SZ_POLICY_PROVIDER) == 0) {
        read_policy(reader, section, leaf);
    }
    else if (strcmp(leaf->name, SZ_AGENT_PROVIDER) == 0) {
        read_agent(reader, section, leaf);
    }
    else {
        leaf->traits = traits_of(leaf->name);
        if (!(leaf->traits & SZ_PROVIDER_READS_RESOURCE)
            && !sz_provider_has_side_effect(leaf->name)
            && (guard || !(leaf->traits & SZ_PROVIDER_NEEDS_GUARD))) {
            read_runnable(reader, section, leaf);
        }
    }
}

const sz_require_line *sz_require_line_read(sz_reader *reader,
                                            sz_section *section,
                                            const ap_directive_t *directive,
                                            const char *args)
{
    sz_require_line *leaf = apr_pcalloc(reader->pool, sizeof(*leaf));

    leaf->line = sz_directive_line(directive, reader->pool);
    leaf->digest = sz_digest_text(0, args);
    leaf->name = ap_getword_conf(reader->pool, &args);
    leaf->args = args;
    leaf->guard = sz_guard_find(section->cmd.server, leaf->name);
    resolve_alias(reader, section, leaf);
    classify(reader, section, leaf);
    explain_doubt(leaf, reader->pool);
    return leaf;
}
