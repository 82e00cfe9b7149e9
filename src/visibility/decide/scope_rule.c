#include "visibility/decide/scope_rule.h"

#include "apr_lib.h"
#include "httpd.h"

#include "base/ascii.h"
#include "base/buf.h"

/* They quote, escape or expand in any Require line. */
#define UNSAFE "\"'\\%$^"
#define UNSAFE_IN_NAME ",+=<>;#" /* a distinguished name of LDAP */
#define UNSAFE_IN_PATTERN UNSAFE_IN_NAME "*?|&!()[]{} "

/* These take the rest of their line as it stands, with any quotes. */
static bool takes_rest_of_line(const char *provider)
{
    return strcmp(provider, "ldap-group") == 0
           || strcmp(provider, "ldap-dn") == 0;
}

/* What else has a meaning in the arguments of this provider. */
static const char *syntax_of(const char *provider, const char *args)
{
    static const char *const with_patterns[] = {"expr", "claims_expr",
                                                "ldap-filter", "ldap-search"};

    if (strchr(args, '~')
        || SZ_ASCII_IS_AMONG(sz_str_of(provider), with_patterns)) {
        /* Slashes may be what encloses the pattern. */
        return strchr(args, '/') ? UNSAFE_IN_PATTERN "/" : UNSAFE_IN_PATTERN;
    }
    /* A scope that is all of the line is itself the whole name. */
    return takes_rest_of_line(provider) && strcmp(args, "%s") != 0
               ? UNSAFE_IN_NAME
               : "";
}

static bool is_plain(const char *scope, const char *syntax)
{
    for (const char *at = scope; *at; at++) {
        if (apr_iscntrl(*at) || strchr(UNSAFE, *at) || strchr(syntax, *at)) {
            return false;
        }
    }
    return *scope != '\0';
}

static void put_word(sz_buf *out, const char *word, const char *scope)
{
    for (const char *mark; (mark = strstr(word, "%s")); word = mark + 2) {
        sz_buf_add(out, (sz_str){word, (apr_size_t)(mark - word)});
        sz_buf_puts(out, scope);
    }
    sz_buf_puts(out, word);
}

const char *sz_scope_rule_list_claim(const char *rule, const char *provider)
{
    apr_size_t len = strlen(provider);

    if (strncmp(rule, provider, len) != 0 || !apr_isspace(rule[len])) {
        return NULL;
    }
    rule += len + strspn(rule + len, " \t");
    if (strcmp(rule, "scope:%s") == 0) {
        return "scope";
    }
    return strcmp(rule, "scp:%s") == 0 ? "scp" : NULL;
}

/* mod_auth_openidc can find the scope in such a list by a pattern. */
static void put_word_of_list(sz_buf *out, const char *claim, const char *scope)
{
    sz_buf_puts(out, " \"");
    sz_buf_puts(out, claim);
    sz_buf_puts(out, "~(^| )");
    for (const char *at = scope; *at; at++) {
        bool is_special = strchr(".*+?|()[]{}", *at) != NULL;

        sz_buf_puts(out, is_special ? "[" : "");
        sz_buf_putc(out, *at);
        sz_buf_puts(out, is_special ? "]" : "");
    }
    sz_buf_puts(out, "( |$)\"");
}

const char *sz_scope_rule(const char *rule, const char *scope, apr_pool_t *pool)
{
    if (!strstr(rule, "%s")) {
        return rule;
    }

    const char *list_claim = sz_scope_rule_list_claim(rule, "claim");
    const char *provider = ap_getword_white(pool, &rule);

    if (!is_plain(scope, syntax_of(provider, rule))) {
        return NULL;
    }

    sz_buf *out = sz_buf_make(pool, 128);
    bool needs_quotes = strchr(scope, ' ') && !takes_rest_of_line(provider);

    sz_buf_puts(out, provider);
    while (*rule) {
        const char *start = rule;

        /* A word as the provider will find it, with its quotes. */
        ap_getword_conf(pool, &rule);

        const char *word = sz_str_dup(
            pool, sz_str_trim((sz_str){start, (apr_size_t)(rule - start)}));
        bool is_quoted = *word == '"' || *word == '\'';
        const char *quote =
            needs_quotes && !is_quoted && strstr(word, "%s") ? "\"" : "";

        sz_buf_putc(out, ' ');
        sz_buf_puts(out, quote);
        put_word(out, word, scope);
        sz_buf_puts(out, quote);
    }
    if (list_claim) {
        put_word_of_list(out, list_claim, scope);
    }
    return sz_buf_cstr(out);
}
