#include "visibility/sections/routing.h"

#include "apr_fnmatch.h"
#include "apr_lib.h"
#include "http_request.h"

#include "httpd/hook.h"
#include "httpd/log.h"
#include "visibility/sections/env.h"
#include "visibility/sections/harmless.h"
#include "visibility/sections/section.h"

#define MAX_WORDS 4

typedef struct {
    sz_reader *reader;
    const ap_directive_t *directive;
    sz_routing *routing;
    const char *path; /* of the section; NULL outside any */
    const char *words[MAX_WORDS];
    int count;
} line;

/* Without its arguments, which may hold a secret. */
static const char *name_of(const line *in)
{
    return apr_psprintf(in->reader->pool, "%s:%d: %s", in->directive->filename,
                        in->directive->line_num, in->directive->directive);
}

static const char *doubt_of(const line *in, const char *cause)
{
    return apr_pstrcat(in->reader->pool, name_of(in), ": ", cause, NULL);
}

static bool says_off(const line *in)
{
    return ap_cstr_casecmp(in->words[0], "off") == 0
           || ap_cstr_casecmp(in->words[0], "none") == 0;
}

static bool is_match_form(const line *in)
{
    return ap_strcasestr(in->directive->directive, "Match") != NULL;
}

static sz_mapping *make_mapping(const line *in, sz_pattern_kind kind,
                                const char *from)
{
    apr_pool_t *pool = in->reader->pool;
    sz_mapping *mapping = apr_pcalloc(pool, sizeof(*mapping));
    char *text = apr_pstrdup(pool, from);

    mapping->line = name_of(in);
    mapping->doubt = doubt_of(in, "it leads where listing cannot follow");
    /* In alias_match(), any number of slashes match any other. */
    if (text && kind == SZ_PATTERN_PATH) {
        ap_no2slash(text);
    }
    mapping->pattern = text ? sz_pattern_make(pool, kind, text) : NULL;
    return mapping;
}

/* `from` is NULL for all that the section covers. */
static sz_mapping *add_mapping(const line *in, sz_mapping_kind kind,
                               bool is_own, const char *from, bool is_regex)
{
    apr_pool_t *pool = in->reader->pool;
    sz_mapping *mapping =
        make_mapping(in, is_regex ? SZ_PATTERN_REGEX : SZ_PATTERN_PATH, from);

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

static void read_proxy_option(const line *in, sz_mapping *mapping,
                              const char *word)
{
    if (ap_cstr_casecmp(word, "mapping=servlet") == 0
        || ap_cstr_casecmp(word, "mapping=encoded") == 0) {
        mapping->is_early = in->routing->maps_early = true;
    }
    else if (ap_cstr_casecmp(word, "nocanon") == 0) {
        mapping->keeps_query = true;
    }
    else if (!sz_is_harmless_proxy_option(word)) {
        mapping->is_unknown = true;
    }
}

/* add_pass() */
static void read_proxy(const line *in)
{
    apr_pool_t *pool = in->reader->pool;
    const char *args = in->directive->args;
    bool is_regex =
        is_match_form(in) || (in->path && apr_fnmatch_test(in->path));

    if (strcmp(in->words[0], "~") == 0) {
        is_regex = true;
        ap_getword_conf(pool, &args);
    }

    const char *from = in->path ? in->path : ap_getword_conf(pool, &args);
    const char *to = ap_getword_conf(pool, &args);
    const char *socket_end = ap_strchr_c(to, '|');
    const char *variable = is_regex ? NULL : ap_strstr_c(from, "${");

    /* Under `interpolate`, it may map any path that starts as it does. */
    if (variable) {
        from = ap_make_dirstr_parent(
            pool, apr_pstrmemdup(pool, from, (apr_size_t)(variable - from)));
    }

    sz_mapping *mapping =
        add_mapping(in, SZ_MAP_PROXY, in->path != NULL, from, is_regex);

    mapping->is_unknown = variable != NULL;
    if (!ap_strstr_c(to, "${")) {
        mapping->target =
            socket_end && sz_starts_with(to, "unix:") ? socket_end + 1 : to;
    }
    while (*args) {
        read_proxy_option(in, mapping, ap_getword_conf(pool, &args));
    }
}

static void read_proxy_inherit(const line *in)
{
    in->routing->keeps_own_proxies = says_off(in);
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
    mapping->sets_handler = sz_directive_starts(in->directive, "Script");
}

/* wsgi_hook_intercept() */
static void read_wsgi_alias(const line *in)
{
    sz_mapping *mapping = add_mapping(in, SZ_MAP_LATE_ALIAS, false,
                                      in->words[0], is_match_form(in));
    bool is_root = !is_match_form(in) && strcmp(in->words[0], "/") == 0;

    mapping->target =
        apr_pstrcat(in->reader->pool, in->words[1], is_root ? "/" : "", NULL);
    mapping->sets_handler = true;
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

static bool is_type_map(const char *handler)
{
    return ap_strcasestr(handler, "type-map") != NULL;
}

static void read_handler(const line *in)
{
    in->routing->handler = in->words[0];
    if (is_type_map(in->words[0])) {
        in->routing->unknown_handler =
            doubt_of(in, "a type map may lead to any file");
    }
}

static void read_added_handler(const line *in)
{
    apr_pool_t *pool = in->reader->pool;
    const char *args = in->directive->args;
    const char *handler = ap_getword_conf(pool, &args);

    while (*args) {
        const char *extension = ap_getword_conf(pool, &args);
        const char *quoted =
            sz_pattern_quote(pool, extension + (*extension == '.'));
        /* Any of a file's extensions counts. */
        sz_mapping *mapping =
            make_mapping(in, SZ_PATTERN_CASELESS_REGEX,
                         apr_psprintf(pool, "\\.%.*s(\\.|$)",
                                      (int)strlen(quoted) - 2, quoted + 1));

        mapping->is_unknown = is_type_map(handler);
        sz_list_add(&in->routing->added_handlers, mapping, pool);
    }
}

static void read_forced_type(const line *in)
{
    if (is_type_map(in->words[0])) {
        read_handler(in);
    }
}

static void read_added_type(const line *in)
{
    if (is_type_map(in->words[0])) {
        read_added_handler(in);
    }
}

static void read_fallback(const line *in)
{
    in->routing->fallback = in->words[0];
    in->routing->diverts = true;
}

/* add_index() */
static void read_index(const line *in)
{
    apr_array_header_t **names = &in->routing->index_names;
    apr_pool_t *pool = in->reader->pool;

    if (in->count == 1 && ap_cstr_casecmp(in->words[0], "disabled") == 0) {
        *names = apr_array_make(pool, 0, sizeof(char *));
        return;
    }
    for (const char *args = in->directive->args; *args;) {
        sz_list_add(names, ap_getword_conf(pool, &args), pool);
    }
}

static void read_index_option(const line *in)
{
    if (!says_off(in)) {
        in->routing->unknown_index =
            doubt_of(in, "listing cannot tell whether the index is served");
    }
}

/* The walk takes these from httpd's own configuration of the section. */
static void read_from_core(const line *in)
{
    (void)in;
}

static void read_unknown_file(const line *in)
{
    if (!says_off(in)) {
        in->routing->unknown_file =
            doubt_of(in, "listing cannot tell which file a request leads to");
    }
}

static void read_virtual_root(const line *in)
{
    in->routing->virtual_root = says_off(in) ? "none" : in->words[0];
    if (ap_strchr_c(in->words[0], '%')) {
        read_unknown_file(in);
    }
}

static void read_unknown_url(const line *in)
{
    in->routing->unknown_url =
        doubt_of(in, "listing cannot tell where a request leads");
    in->routing->acts_first = true;
}

static void read_action(const line *in)
{
    in->routing->unknown_handler =
        doubt_of(in, "it may pass the request to a script with other rules");
}

static void read_user_dir(const line *in)
{
    if (!sz_starts_with(in->words[0], "disable") || in->count > 1) {
        add_mapping(in, SZ_MAP_LATE_ALIAS, false, "^/~", true);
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

/* Outside any section, these hold for a stand-in request as for a call. */
static void read_host_names(const line *in)
{
    if (in->path) {
        sz_list_add(&in->routing->early_headers,
                    sz_directive_is(in->directive, "HostnameLookups")
                        ? SZ_REMOTE_HOST
                        : SZ_SERVER_NAME,
                    in->reader->pool);
    }
}

static void read_rewrite(const line *in)
{
    sz_routing *routing = in->routing;

    sz_rewrites_read(&routing->rewrites, in->directive, in->path,
                     in->reader->pool, in->reader->scratch_pool);
    routing->diverts |= routing->rewrites->rules->nelts > 0;
}

typedef void line_reader(const line *in);

static const struct {
    const char *name;
    line_reader *read;
} known_lines[] = {
    {"RewriteRule", read_rewrite},
    {"RewriteCond", read_rewrite},
    {"RewriteEngine", read_rewrite},
    {"RewriteOptions", read_rewrite},
    {"RewriteBase", read_rewrite},
    {"RewriteMap", read_rewrite},
    {"ProxyPass", read_proxy},
    {"ProxyPassMatch", read_proxy},
    {"ProxyPassInherit", read_proxy_inherit},
    {"Alias", read_alias},
    {"AliasMatch", read_alias},
    {"ScriptAlias", read_alias},
    {"ScriptAliasMatch", read_alias},
    {"WSGIScriptAlias", read_wsgi_alias},
    {"WSGIScriptAliasMatch", read_wsgi_alias},
    {"Redirect", read_redirect},
    {"RedirectMatch", read_redirect},
    {"RedirectPermanent", read_redirect},
    {"RedirectTemp", read_redirect},
    {"SetHandler", read_handler},
    {"AddHandler", read_added_handler},
    {"ForceType", read_forced_type},
    {"AddType", read_added_type},
    {"FallbackResource", read_fallback},
    {"DirectoryIndex", read_index},
    {"DirectoryCheckHandler", read_index_option},
    {"DirectoryIndexRedirect", read_index_option},
    {"HostnameLookups", read_host_names},
    {"UseCanonicalName", read_host_names},
    {"UseCanonicalPhysicalPort", read_host_names},
    {"Options", read_from_core},
    {"AllowOverride", read_from_core},
    {"AllowOverrideList", read_from_core},
    {"UserDir", read_user_dir},
    {"Action", read_action},
    {"Script", read_action},
    {"RequestHeader", read_request_header},
    {"AuthBasicFake", read_fake_login},
    {"RemoteIPHeader", read_address_header},
    {"RemoteIPProxiesHeader", read_address_header},
    {"AliasPreservePath", read_unknown_file},
    {"VirtualDocumentRoot", read_virtual_root},
    {"VirtualDocumentRootIP", read_unknown_file},
    {"VirtualScriptAlias", read_unknown_file},
    {"VirtualScriptAliasIP", read_unknown_file},
    {"ProxyExpressEnable", read_unknown_file},
    {"ServerPath", read_unknown_file},
    {"LuaHookMapToStorage", read_unknown_file},
    {"PerlMapToStorageHandler", read_unknown_file},
    {"ProxyBlock", read_unknown_url},
    {"LuaHookPreTranslate", read_unknown_url},
    {"LuaHookPreTranslateName", read_unknown_url},
    {"LuaHookTranslateName", read_unknown_url},
    {"PerlTransHandler", read_unknown_url},
};

static line_reader *reader_of(const char *name)
{
    for (apr_size_t i = 0; i < SZ_COUNT_OF(known_lines); i++) {
        if (ap_cstr_casecmp(name, known_lines[i].name) == 0) {
            return known_lines[i].read;
        }
    }
    return NULL;
}

static void read_unclassified(const line *in)
{
    in->routing->unknown_url = doubt_of(in, "listing does not understand it");
    in->routing->acts_first = true;
}

/* Whether a module that is not understood here maps URLs to files. */
static bool maps_urls(const char *owner)
{
    /* They do so only for lines that are read above. */
    static const char *const understood[] = {
        "http_core.c",    "mod_sezzlee",    "mod_proxy_",    "mod_perl",
        "mod_lua",        "mod_wsgi",       "mod_log_debug", "mod_userdir",
        "mod_file_cache", "mod_vhost_alias"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(understood); i++) {
        if (sz_starts_with(owner, understood[i])) {
            return false;
        }
    }
    return sz_hook_of(ap_hook_get_pre_translate_name(), owner)
           || sz_hook_of(ap_hook_get_translate_name(), owner);
}

/* For a line that is not among known_lines; NULL if it does not matter. */
static line_reader *reader_of_other(const char *owner, const char *name)
{
    if (sz_is_routing_module(owner)) {
        return sz_is_harmless_directive(name) ? NULL : read_unclassified;
    }
    return maps_urls(owner) ? read_unknown_file : NULL;
}

static void split(line *in)
{
    const char *args = in->directive->args;

    for (int i = 0; i < MAX_WORDS; i++) {
        in->count += *args != '\0';
        in->words[i] = *args ? ap_getword_conf(in->reader->pool, &args) : "";
    }
}

void sz_routing_read(sz_reader *reader, sz_section *section,
                     const ap_directive_t *directive)
{
    line in = {reader, directive, &section->routing, section->cmd.path, {0}, 0};
    line_reader *read = reader_of(directive->directive);

    if (ap_strstr_c(directive->args, "no-proxy")) {
        in.routing->matters = in.routing->may_skip_proxy = true;
    }
    if (sz_sets_variables(directive)) {
        sz_list_add(&in.routing->env_setters, directive, reader->pool);
    }
    if (!read) {
        read = reader_of_other(sz_reader_owner(reader, directive),
                               directive->directive);
    }
    if (read) {
        split(&in);
        read(&in);
        in.routing->matters = true;
    }
}

void sz_routing_log_unclassified(const server_rec *server)
{
    for (const module *at = ap_top_module; at; at = at->next) {
        if (!sz_is_routing_module(at->name)) {
            continue;
        }
        for (const command_rec *row = at->cmds; row->name; row++) {
            bool is_classified =
                reader_of(row->name) || sz_is_harmless_directive(row->name);

            ap_log_error(
                APLOG_MARK, is_classified ? APLOG_TRACE2 : APLOG_INFO, 0,
                server, SZ_LOGNO(0231) "%s of %s is %s", row->name, at->name,
                is_classified
                    ? "classified"
                    : "not classified: a route that meets it is authUncertain");
        }
    }
}
