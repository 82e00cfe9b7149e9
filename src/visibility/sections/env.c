#include "visibility/sections/env.h"

#include "apr_strings.h"

#include "httpd/directive.h"
#include "base/ascii.h"
#include "compose/headers.h"

#define PATH_SOURCE "Request_URI"
#define MAX_LOOKUPS 64

sz_env sz_env_make(apr_pool_t *pool)
{
    return (sz_env){pool, apr_hash_make(pool), apr_table_make(pool, 2),
                    apr_array_make(pool, 0, sizeof(const char *)),
                    apr_array_make(pool, 0, sizeof(sz_env_path_test))};
}

bool sz_sets_variables(const ap_directive_t *directive)
{
    if (sz_directive_is(directive, "RewriteRule")) {
        return ap_strcasestr(directive->args, "E=")
               || ap_strcasestr(directive->args, "env=");
    }
    return sz_directive_starts(directive, "SetEnvIf")
           || sz_directive_starts(directive, "BrowserMatch");
}

static void note_source(sz_env *variables, char *assignment, const char *source)
{
    char *name = assignment + (*assignment == '!');

    name[strcspn(name, "=")] = '\0';
    ap_str_tolower(name);

    apr_table_t *sources =
        apr_hash_get(variables->sources_of, name, APR_HASH_KEY_STRING);

    if (!sources) {
        sources = apr_table_make(variables->pool, 1);
        apr_hash_set(variables->sources_of, name, APR_HASH_KEY_STRING, sources);
    }
    apr_table_setn(sources, source, "");
    apr_table_setn(variables->sources, source, "");
}

void sz_env_note(sz_env *variables, const ap_directive_t *directive)
{
    apr_pool_t *pool = variables->pool;
    const char *args = directive->args;
    const char *source = "User-Agent";

    if (sz_directive_is(directive, "RewriteRule")) {
        APR_ARRAY_PUSH(variables->rewrites, const char *) = args;
        return;
    }
    if (sz_directive_is(directive, "SetEnvIfExpr")) {
        source = "an expression"; /* which is no name, and so never known */
    }
    else if (sz_directive_starts(directive, "SetEnvIf")) {
        source = ap_getword_conf(pool, &args);
    }

    const char *test = ap_getword_conf(pool, &args);

    if (ap_cstr_casecmp(source, PATH_SOURCE) == 0) {
        bool ignores_case = sz_directive_is(directive, "SetEnvIfNoCase");

        source = apr_psprintf(pool, PATH_SOURCE " %s:%d", directive->filename,
                              directive->line_num);
        APR_ARRAY_PUSH(variables->path_tests, sz_env_path_test) =
            (sz_env_path_test){
                source, sz_pattern_make(pool,
                                        ignores_case ? SZ_PATTERN_CASELESS_REGEX
                                                     : SZ_PATTERN_REGEX,
                                        test)};
    }
    while (*args) {
        note_source(variables, ap_getword_conf(pool, &args), source);
    }
}

typedef struct {
    const sz_env *variables;
    const apr_table_t *changed;
    apr_pool_t *pool;
    int lookups_left; /* variables may be set from each other */
} inquiry;

static bool is_known(inquiry *in, const char *name, bool may_be_header);

/* SetEnvIf takes any other attribute for a pattern of header names. */
static bool is_plain_name(const char *name)
{
    return sz_ascii_is_made_of(sz_str_of(name), "-_");
}

static bool is_changed(const inquiry *in, const char *source)
{
    return in->changed && apr_table_get(in->changed, source);
}

static bool is_path_test(const char *source)
{
    return sz_starts_with(source, PATH_SOURCE " ");
}

static bool is_known_source(inquiry *in, const char *source)
{
    static const char *const of_caller[] = {"Remote_Addr", "Remote_Host",
                                            "Server_Addr", "Request_Method",
                                            "Request_Protocol"};

    if (is_changed(in, source)) {
        return false;
    }
    if (is_path_test(source)
        || SZ_ASCII_IS_AMONG(sz_str_of(source), of_caller)) {
        return true;
    }
    /* A name with an underscore, such as MM_COUNTRY_CODE, is no header's. */
    return is_plain_name(source) && sz_header_is_forwarded(source)
           && is_known(in, source, !ap_strchr_c(source, '_'));
}

/* A stand-in request has no redirect behind it, so all that can be known of a
 * renamed variable is that it was not set. */
static bool was_unset(const inquiry *in, const char *source)
{
    return is_path_test(source)
           && !is_changed(
               in, apr_pstrcat(in->pool, SZ_REDIRECT_PREFIX, source, NULL));
}

static bool is_set_by_rewrite(const sz_env *variables, const char *name)
{
    for (int i = 0; i < variables->rewrites->nelts; i++) {
        const char *args = APR_ARRAY_IDX(variables->rewrites, i, const char *);

        for (const char *at = ap_strcasestr(args, name); at;
             at = ap_strcasestr(at + 1, name)) {
            if (at > args && (at[-1] == '=' || at[-1] == '!')) {
                return true;
            }
        }
    }
    return false;
}

bool sz_env_may_be_set(const sz_env *variables, const char *name)
{
    return apr_hash_get(variables->sources_of, name, APR_HASH_KEY_STRING)
           || is_set_by_rewrite(variables, name);
}

/* A variable that no line sets can only be another module's. */
static bool is_known(inquiry *in, const char *name, bool may_be_header)
{
    char *key = apr_pstrdup(in->pool, name);

    ap_str_tolower(key);

    bool is_renamed = sz_starts_with(key, SZ_REDIRECT_PREFIX)
                      && !sz_env_may_be_set(in->variables, key);

    key += is_renamed ? strlen(SZ_REDIRECT_PREFIX) : 0;
    if (!*key || --in->lookups_left < 0
        || is_set_by_rewrite(in->variables, key)) {
        return false;
    }

    const apr_table_t *sources =
        apr_hash_get(in->variables->sources_of, key, APR_HASH_KEY_STRING);

    if (!sources) {
        return may_be_header;
    }

    const apr_array_header_t *all = apr_table_elts(sources);

    for (int i = 0; i < all->nelts; i++) {
        const char *source = APR_ARRAY_IDX(all, i, apr_table_entry_t).key;

        if (is_renamed ? !was_unset(in, source)
                       : !is_known_source(in, source)) {
            return false;
        }
    }
    return true;
}

bool sz_env_are_known(const sz_env *variables, const char *names,
                      const apr_table_t *changed, apr_pool_t *pool)
{
    while (*names) {
        inquiry in = {variables, changed, pool, MAX_LOOKUPS};

        if (!is_known(&in, ap_getword_conf(pool, &names), false)) {
            return false;
        }
    }
    return true;
}
