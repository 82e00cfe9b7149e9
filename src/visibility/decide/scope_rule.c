#include "visibility/decide/scope_rule.h"

#include "apr_lib.h"
#include "httpd.h"

#include "base/buf.h"

/* They quote, escape or expand in a Require line. */
#define UNSAFE "\"'\\%$^"

static bool is_plain(const char *scope)
{
    for (const char *at = scope; *at; at++) {
        if (apr_iscntrl(*at) || strchr(UNSAFE, *at)) {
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
    if (!is_plain(scope)) {
        return NULL;
    }

    sz_buf *out = sz_buf_make(pool, 128);
    const char *list_claim = sz_scope_rule_list_claim(rule, "claim");
    const char *provider = ap_getword_white(pool, &rule);
    bool adds_quotes = strchr(scope, ' ') && !strpbrk(rule, "\"'");

    sz_buf_puts(out, provider);
    while (*rule) {
        const char *word = ap_getword_white(pool, &rule);
        const char *quote = adds_quotes && strstr(word, "%s") ? "\"" : "";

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
