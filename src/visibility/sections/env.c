#include "visibility/sections/env.h"

#include "apr_strings.h"

#include "httpd/directive.h"
#include "base/ascii.h"
#include "compose/headers.h"

/* Stands for an expression, which may read as much. */
#define PATH_SOURCE "Request_URI"
#define MAX_LOOKUPS 64

sz_env sz_env_make(apr_pool_t *pool)
{
    return (sz_env){pool, apr_hash_make(pool), apr_table_make(pool, 2),
                    apr_array_make(pool, 0, sizeof(const char *))};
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
        source = PATH_SOURCE;
    }
    else if (sz_directive_starts(directive, "SetEnvIf")) {
        source = ap_getword_conf(pool, &args);
    }
    ap_getword_conf(pool, &args); /* the test */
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

static bool is_known_source(inquiry *in, const char *source)
{
    static const char *const of_caller[] = {"Remote_Addr", "Remote_Host",
                                            "Server_Addr", "Request_Method",
                                            "Request_Protocol"};

    if (SZ_ASCII_IS_AMONG(sz_str_of(source), of_caller)) {
        return true;
    }
    /* A name with an underscore, such as MM_COUNTRY_CODE, is no header's. */
    return is_plain_name(source) && sz_header_is_forwarded(source)
           && !(in->changed && apr_table_get(in->changed, source))
           && is_known(in, source, !ap_strchr_c(source, '_'));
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
    if (!*name || --in->lookups_left < 0
        || is_set_by_rewrite(in->variables, name)) {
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

        if (!is_known_source(in, source)) {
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
