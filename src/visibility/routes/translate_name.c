#include "visibility/routes/translate_name.h"

#include "apr_lib.h"
#include "httpd.h"
#include "http_main.h"

#include "visibility/routes/access_check.h"
#include "visibility/routes/apply_rewrite.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"

static const sz_pattern *pattern_of_mapping(const void *mapping)
{
    return ((const sz_mapping *)mapping)->pattern;
}

static const apr_array_header_t *mappings_for(sz_walk *walk,
                                              sz_mapping_kind kind)
{
    return sz_walk_narrow(walk, walk->builder->vhost->mappings[kind],
                          pattern_of_mapping, walk->pass.uri);
}

static bool takes(sz_walk *walk, const sz_mapping *mapping, bool is_early)
{
    if (!mapping || mapping->is_early != is_early
        || (mapping->pattern
            && !sz_walk_matches(walk, mapping->pattern, walk->pass.uri))) {
        return false;
    }
    sz_walk_trace(walk, "follows", mapping->line);
    return true;
}

static const sz_mapping *find_mapping(sz_walk *walk, const sz_routing *routing,
                                      sz_mapping_kind kind, bool is_early)
{
    if (takes(walk, routing->own[kind], is_early)) {
        return routing->own[kind];
    }

    const apr_array_header_t *mappings = mappings_for(walk, kind);

    for (int i = 0; i < sz_list_count(mappings); i++) {
        const sz_mapping *mapping = APR_ARRAY_IDX(mappings, i, sz_mapping *);

        if (takes(walk, mapping, is_early)) {
            return mapping;
        }
    }
    return NULL;
}

/* Where a mapping that matches sends the URI. */
static const char *map_uri(sz_walk *walk, const sz_mapping *mapping)
{
    const sz_pattern *pattern = mapping->pattern;
    const char *uri = walk->pass.uri;

    if (!mapping->target || !pattern) {
        return mapping->target ? mapping->target : SZ_ANY_TEXT;
    }
    if (!pattern->regex) {
        bool is_literal = pattern->prefix.len <= sz_template_head(uri).len;

        return apr_pstrcat(walk->pool, mapping->target,
                           is_literal ? uri + pattern->prefix.len : SZ_ANY_TEXT,
                           NULL);
    }

    sz_buf *mapped = sz_buf_make(walk->pool, 128);
    sz_captures captures;

    sz_pattern_capture(pattern, uri, &captures, walk->pool);
    for (const char *at = mapping->target; *at; at++) {
        if (at[0] == '$' && apr_isdigit(at[1])) {
            sz_buf_puts(mapped, captures.items[*++at - '0']);
        }
        else {
            at += at[0] == '\\' && at[1];
            sz_buf_putc(mapped, *at);
        }
    }
    return sz_buf_cstr(mapped);
}

/* An early mapping leaves the path encoded, and may drop its ";" parameters. */
static bool may_differ_early(const sz_walk *walk)
{
    for (apr_size_t i = 0; i < walk->tool->arguments.count; i++) {
        if (walk->tool->arguments.items[i].allows & SZ_ALLOW_SEMICOLON) {
            return true;
        }
    }
    /* The plus of a number's exponent is encoded too. */
    return strpbrk(walk->encoded_path, "%;")
           || sz_template_has(walk->pass.uri, SZ_HOLE_NUMBER);
}

/* proxy_trans() */
static bool map_to_proxy(sz_walk *walk, const sz_routing *routing,
                         bool is_early)
{
    const sz_mapping *proxy =
        find_mapping(walk, routing, SZ_MAP_PROXY, is_early);

    if (!proxy || (routing->may_skip_proxy && sz_walk_guess(walk, 2))) {
        return false;
    }
    if (proxy->is_unknown) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, proxy->doubt);
    }
    if (proxy->target && strcmp(proxy->target, "!") == 0) {
        return false;
    }

    const char *url = map_uri(walk, proxy);
    bool adds_uri = proxy->pattern->regex && proxy->target
                    && strcmp(url, proxy->target) == 0;

    walk->pass.filename =
        apr_pstrcat(walk->pool, "proxy:", url, adds_uri ? walk->pass.uri : "",
                    proxy->keeps_query ? walk->encoded_query : "", NULL);
    walk->pass.is_proxied = true;
    return true;
}

static void map_to_document(sz_walk *walk, const char *path)
{
    walk->pass.filename =
        apr_pstrcat(walk->pool, walk->pass.document_root, path, NULL);
}

static bool is_under(const char *path, const char *directory)
{
    return strncmp(path, directory, strlen(directory)) == 0;
}

/* A server's rule may name a file, or a path under the document root: as
 * prefix_stat() decides since 2.4.60. */
static void place_rewritten(sz_walk *walk, const sz_rewrite_rule *rule)
{
    const char *path = walk->pass.filename;
    const char *top =
        apr_pstrmemdup(walk->pool, path, 1 + strcspn(path + 1, "/"));

    if (is_under(path, walk->pass.document_root)) {
        return;
    }

    bool may_be_file = (rule->flags & SZ_REWRITE_ANY_FILE)
                       || (walk->builder->vhost->rewrites.options & SZ_ANY_FILE)
                       || is_under(rule->output, top);
    apr_filetype_e type =
        may_be_file ? sz_walk_entry(walk, top).type : APR_NOFILE;

    if (type == APR_NOFILE || (type == APR_UNKFILE && sz_walk_guess(walk, 2))) {
        map_to_document(walk, path);
    }
}

/* hook_uri2file(). Returns whether the server's rules have settled the file
 * name. */
static bool rewrite_uri(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const sz_rewrite_rule *rule;

    pass->filename = pass->is_proxied ? pass->filename : pass->uri;

    sz_rewrote rewrote =
        sz_walk_rewrite(walk, &walk->builder->vhost->rewrites, &rule);

    if (rewrote != SZ_REWROTE_NOTHING && pass->is_proxied) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
    }
    if (walk->has_ended) {
        return true;
    }
    switch (rewrote) {
    case SZ_REWROTE_PROXY:
        pass->is_proxied = true;
        return true;
    case SZ_REWROTE_PATH:
        if (sz_template_has(pass->filename, SZ_HOLE_ANY)) {
            pass->unknown_file = rule->doubt;
        }
        else {
            place_rewritten(walk, rule);
        }
        return true;
    case SZ_REWROTE_URI:
        pass->uri = pass->filename;
        if (sz_template_has(pass->uri, SZ_HOLE_ANY)) {
            sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
        }
        return walk->has_ended;
    default:
        return false;
    }
}

/* An <If> may turn the server's rules on or off before they run. */
static void leave_at_engine_switch(sz_walk *walk, const sz_section *section,
                                   bool is_on)
{
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);
        const sz_rewrites *rewrites = branch->routing.rewrites;

        if (rewrites && rewrites->engine && (rewrites->engine > 0) != is_on) {
            sz_walk_exit(walk,
                         branch->condition ? sz_walk_caller_test(
                             walk, &walk->pass, branch->condition)
                                           : NULL,
                         false, SZ_ENDS_UNKNOWN, branch->access.doubt);
        }
        leave_at_engine_switch(walk, branch, is_on);
    }
}

/* translate_alias_redir(), and the modules whose hooks follow it. */
static void map_to_file(sz_walk *walk, const sz_routing *routing)
{
    sz_pass *pass = &walk->pass;

    sz_walk_redirects(walk, routing->own[SZ_MAP_REDIRECT],
                      mappings_for(walk, SZ_MAP_REDIRECT));
    for (int kind = SZ_MAP_ALIAS; kind < SZ_MAP_KIND_COUNT && !pass->alias;
         kind++) {
        pass->alias = find_mapping(walk, routing, (sz_mapping_kind)kind, false);
    }
    if (!pass->alias) {
        if (routing->virtual_root && *routing->virtual_root == '/') {
            pass->document_root = routing->virtual_root;
        }
        map_to_document(walk, pass->uri);
        return;
    }
    pass->may_have_handler |= pass->alias->sets_handler;
    pass->filename = map_uri(walk, pass->alias);
    if (sz_template_has(pass->filename, SZ_HOLE_ANY)) {
        pass->unknown_file = pass->alias->doubt;
    }
    else if (*pass->filename != '/') {
        pass->filename =
            apr_pstrcat(walk->pool, ap_server_root, "/", pass->filename, NULL);
    }
}

/* In the order of the modules' translate_name hooks. */
void sz_walk_translate(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    sz_routing routing = sz_walk_routing(walk);

    if (walk->has_ended) {
        return;
    }
    if (walk->builder->vhost->rewrites.rules->nelts) {
        for (int i = 0; i < pass->steps->nelts; i++) {
            leave_at_engine_switch(
                walk, APR_ARRAY_IDX(pass->steps, i, sz_step).section,
                routing.engine_is_on);
        }
    }
    pass->unknown_file = routing.unknown_file;
    if (routing.maps_early && map_to_proxy(walk, &routing, true)
        && may_differ_early(walk)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "under ProxyPass mapping=, httpd's sections see this path "
                    "in another spelling");
    }
    if ((routing.engine_is_on && rewrite_uri(walk)) || pass->is_proxied
        || map_to_proxy(walk, &routing, false)) {
        return;
    }
    map_to_file(walk, &routing);
}
