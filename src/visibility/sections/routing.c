#include "visibility/sections/routing.h"

#include "apr_fnmatch.h"
#include "apr_lib.h"
#include "http_request.h"

#include "httpd/hook.h"
#include "visibility/sections/section.h"
#include "visibility/sections/env.h"

#define MAX_WORDS 4

typedef struct {
    sz_reader *reader;
    const ap_directive_t *directive;
    sz_routing *routing;
    const char *path; /* of the section; NULL outside any */
    const char *words[MAX_WORDS];
    int count;
} line;

static const char *doubt_of(const line *in, const char *cause)
{
    return apr_psprintf(in->reader->pool, "%s:%d: %s: %s",
                        in->directive->filename, in->directive->line_num,
                        in->directive->directive, cause);
}

static bool is_match_form(const line *in)
{
    return ap_strcasestr(in->directive->directive, "Match") != NULL;
}

/* `from` is NULL for all that the section covers. */
static sz_mapping *add_mapping(const line *in, sz_mapping_kind kind,
                               bool is_own, const char *from, bool is_regex)
{
    apr_pool_t *pool = in->reader->pool;
    sz_mapping *mapping = apr_pcalloc(pool, sizeof(*mapping));

    mapping->line = doubt_of(in, "it leads where listing cannot follow");
    if (from) {
        mapping->pattern = sz_pattern_make(
            pool, is_regex ? SZ_PATTERN_REGEX : SZ_PATTERN_PATH, from);
    }
    if (is_own) {
        in->routing->own[kind] = mapping;
    }
    else {
        sz_list_add(&in->routing->mappings[kind], mapping, pool);
    }
    in->routing->diverts = true;
    in->routing->acts_first |= is_own;
    return mapping;
}

static void read_proxy(const line *in)
{
    bool has_tilde = strcmp(in->words[0], "~") == 0;
    const char *from = in->path ? in->path : in->words[has_tilde];
    const char *to = in->words[has_tilde + !in->path];
    bool is_regex = has_tilde || is_match_form(in)
                    || (in->path && apr_fnmatch_test(in->path));
    sz_mapping *mapping =
        add_mapping(in, SZ_MAP_PROXY, in->path != NULL, from, is_regex);
    const char *socket_end = ap_strchr_c(to, '|');

    if (!ap_strstr_c(to, "${")) {
        mapping->target =
            socket_end && sz_starts_with(to, "unix:") ? socket_end + 1 : to;
    }
}

static void read_proxy_inherit(const line *in)
{
    in->routing->keeps_own_proxies = ap_cstr_casecmp(in->words[0], "off") == 0;
}

static void read_alias(const line *in)
{
    bool is_own = in->count == 1;
    const char *to = in->words[!is_own];
    sz_mapping *mapping =
        add_mapping(in, SZ_MAP_ALIAS, is_own, is_own ? NULL : in->words[0],
                    is_match_form(in));

    if (!is_own || !strpbrk(to, "%$")) {
        mapping->target = to;
    }
}

static void read_redirect(const line *in)
{
    const char *first = in->words[0];
    bool is_gone = ap_cstr_casecmp(first, "gone") == 0;
    bool has_status = is_gone || apr_isdigit(*first)
                      || ap_cstr_casecmp(first, "permanent") == 0
                      || ap_cstr_casecmp(first, "temp") == 0
                      || ap_cstr_casecmp(first, "seeother") == 0;
    bool has_url = !is_gone && (!apr_isdigit(*first) || *first == '3');
    bool is_own = in->count == has_status + has_url;
    sz_mapping *mapping =
        add_mapping(in, SZ_MAP_REDIRECT, is_own,
                    is_own ? NULL : in->words[has_status], is_match_form(in));

    mapping->status = is_gone ? HTTP_GONE : (int)apr_atoi64(first);
}

static void read_handler(const line *in)
{
    in->routing->handler = in->words[0];
}

static void read_fallback(const line *in)
{
    in->routing->fallback = in->words[0];
    in->routing->diverts = true;
}

static void read_index(const line *in)
{
    const char *names = in->directive->args;

    while (*names) {
        sz_list_add(&in->routing->index_names,
                    ap_getword_conf(in->reader->pool, &names),
                    in->reader->pool);
    }
}

/* The walk takes these from httpd's own configuration of the section. */
static void read_options(const line *in)
{
    (void)in;
}

static void read_unknown_file(const line *in)
{
    if (ap_cstr_casecmp(in->words[0], "none") != 0
        && ap_cstr_casecmp(in->words[0], "off") != 0) {
        in->routing->unknown_file =
            doubt_of(in, "listing cannot tell which file a request leads to");
    }
}

static void read_unknown_url(const line *in)
{
    in->routing->unknown_url =
        doubt_of(in, "listing cannot tell where a request leads");
}

static void read_action(const line *in)
{
    in->routing->unknown_handler =
        doubt_of(in, "it may pass the request to a script with other rules");
}

static void read_user_dir(const line *in)
{
    if (!sz_starts_with(in->words[0], "disable") || in->count > 1) {
        add_mapping(in, SZ_MAP_ALIAS, false, "^/~", true);
    }
}

static void read_request_header(const line *in)
{
    sz_routing *routing = in->routing;
    char *name = apr_pstrdup(in->reader->pool, in->words[1]);

    name[strcspn(name, ":")] = '\0';
    routing->edits_authorization |= ap_cstr_casecmp(name, "Authorization") == 0;
    sz_list_add(ap_strcasestr(in->directive->args, " early")
                    ? &routing->early_headers
                    : &routing->late_headers,
                name, in->reader->pool);
}

static void read_fake_login(const line *in)
{
    in->routing->edits_authorization = true;
}

static void read_address_header(const line *in)
{
    sz_list_add(&in->routing->early_headers, in->words[0], in->reader->pool);
}

static const struct {
    const char *name;
    void (*read)(const line *in);
} known_lines[] = {
    {"ProxyPass", read_proxy},
    {"ProxyPassMatch", read_proxy},
    {"ProxyPassInherit", read_proxy_inherit},
    {"Alias", read_alias},
    {"AliasMatch", read_alias},
    {"ScriptAlias", read_alias},
    {"ScriptAliasMatch", read_alias},
    {"Redirect", read_redirect},
    {"RedirectMatch", read_redirect},
    {"RedirectPermanent", read_redirect},
    {"RedirectTemp", read_redirect},
    {"SetHandler", read_handler},
    {"FallbackResource", read_fallback},
    {"DirectoryIndex", read_index},
    {"Options", read_options},
    {"AllowOverride", read_options},
    {"AllowOverrideList", read_options},
    {"UserDir", read_user_dir},
    {"Action", read_action},
    {"Script", read_action},
    {"RequestHeader", read_request_header},
    {"AuthBasicFake", read_fake_login},
    {"RemoteIPHeader", read_address_header},
    {"RemoteIPProxiesHeader", read_address_header},
    {"AliasPreservePath", read_unknown_file},
    {"VirtualDocumentRoot", read_unknown_file},
    {"VirtualDocumentRootIP", read_unknown_file},
    {"VirtualScriptAlias", read_unknown_file},
    {"VirtualScriptAliasIP", read_unknown_file},
    {"ProxyExpressEnable", read_unknown_file},
    {"ServerPath", read_unknown_file},
    {"LuaHookMapToStorage", read_unknown_file},
    {"PerlMapToStorageHandler", read_unknown_file},
    {"LuaHookPreTranslate", read_unknown_url},
    {"LuaHookPreTranslateName", read_unknown_url},
    {"LuaHookTranslateName", read_unknown_url},
    {"PerlTransHandler", read_unknown_url},
};

/* Whether a module that is not understood here maps URLs to files. */
static bool maps_urls(const char *owner)
{
    static const char *const understood[] = {
        "core.c",      "http_core.c",    "mod_sezzlee",    "mod_proxy",
        "mod_alias",   "mod_perl",       "mod_lua",        "mod_log_debug",
        "mod_userdir", "mod_file_cache", "mod_vhost_alias"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(understood); i++) {
        if (sz_starts_with(owner, understood[i])) {
            return false;
        }
    }
    return sz_hook_of(ap_hook_get_translate_name(), owner) != NULL;
}

static void split(line *in)
{
    const char *args = in->directive->args;

    for (int i = 0; i < MAX_WORDS; i++) {
        in->count += *args != '\0';
        in->words[i] = *args ? ap_getword_conf(in->reader->pool, &args) : "";
    }
}

static void read_rewrite(const line *in)
{
    sz_routing *routing = in->routing;

    sz_rewrites_read(&routing->rewrites, in->directive, in->path,
                     in->reader->pool, in->reader->scratch_pool);
    routing->diverts |= routing->rewrites->rules->nelts > 0;
    routing->matters = true;
}

void sz_routing_read(sz_reader *reader, sz_section *section,
                     const ap_directive_t *directive)
{
    line in = {reader, directive, &section->routing, section->cmd.path, {0}, 0};

    if (ap_strstr_c(directive->args, "no-proxy")) {
        in.routing->matters = in.routing->may_skip_proxy = true;
    }
    if (sz_sets_variables(directive)) {
        sz_list_add(&in.routing->env_setters, directive, reader->pool);
    }
    if (sz_directive_starts(directive, "Rewrite")) {
        read_rewrite(&in);
        return;
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(known_lines); i++) {
        if (sz_directive_is(directive, known_lines[i].name)) {
            split(&in);
            known_lines[i].read(&in);
            in.routing->matters = true;
            return;
        }
    }
    if (maps_urls(sz_reader_owner(reader, directive))) {
        split(&in);
        read_unknown_file(&in);
        in.routing->matters = true;
    }
}
