#include "visibility/routes/translate_name.h"

#include "apr_lib.h"
#include "httpd.h"
#include "http_main.h"

#include "visibility/routes/apply_rewrite.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"

static const sz_pattern *pattern_of_mapping(const void *mapping)
{
    return ((const sz_mapping *)mapping)->pattern;
}

const sz_mapping *sz_walk_find_mapping(sz_walk *walk,
                                       const apr_array_header_t *mappings)
{
    for (int i = 0; i < sz_list_count(mappings); i++) {
        const sz_mapping *mapping = APR_ARRAY_IDX(mappings, i, sz_mapping *);

        if (sz_walk_matches(walk, mapping->pattern, walk->pass.uri)) {
            return mapping;
        }
    }
    return NULL;
}

static const sz_mapping *find_mapping(sz_walk *walk, const sz_routing *routing,
                                      sz_mapping_kind kind)
{
    const sz_mapping *own = routing->own[kind];
    const char *uri = walk->pass.uri;

    if (own && (!own->pattern || sz_walk_matches(walk, own->pattern, uri))) {
        return own;
    }
    return sz_walk_find_mapping(
        walk, sz_walk_narrow(walk, walk->builder->vhost->mappings[kind],
                             pattern_of_mapping, uri));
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

void sz_walk_redirect(sz_walk *walk, const sz_mapping *redirect)
{
    if (redirect) {
        sz_walk_end(walk, sz_walk_ending_of(walk, redirect->status),
                    redirect->line);
    }
}

static bool map_to_proxy(sz_walk *walk, const sz_routing *routing)
{
    const sz_mapping *proxy = find_mapping(walk, routing, SZ_MAP_PROXY);

    if (!proxy || (proxy->target && strcmp(proxy->target, "!") == 0)
        || (routing->may_skip_proxy && sz_walk_choose(walk, 2))) {
        return false;
    }

    const char *url = map_uri(walk, proxy);
    bool adds_uri = proxy->pattern->regex && proxy->target
                    && strcmp(url, proxy->target) == 0;

    walk->pass.filename = apr_pstrcat(walk->pool, "proxy:", url,
                                      adds_uri ? walk->pass.uri : "", NULL);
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

/* A server's rule may name a file, or a path under the document root. */
static void place_rewritten(sz_walk *walk, const sz_rewrite_rule *rule)
{
    const char *path = walk->pass.filename;
    const char *top =
        apr_pstrmemdup(walk->pool, path, 1 + strcspn(path + 1, "/"));

    if (is_under(path, walk->pass.document_root)) {
        return;
    }
    if (!((rule->flags & SZ_REWRITE_ANY_FILE) || is_under(rule->output, top))
        || sz_walk_entry(walk, top).type == APR_NOFILE) {
        map_to_document(walk, path);
    }
}

/* Returns whether the server's rules have settled the file name. */
static bool rewrite_uri(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const sz_rewrite_rule *rule;

    pass->filename = pass->uri;
    switch (sz_walk_rewrite(walk, &walk->builder->vhost->rewrites, &rule)) {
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
        return walk->has_ended;
    }
}

/* An <If> may turn the server's rules on or off before they run. */
static void leave_at_engine_switch(sz_walk *walk, const sz_section *section,
                                   int engine)
{
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);
        const sz_rewrites *rewrites = branch->routing.rewrites;

        if (rewrites && rewrites->engine
            && (rewrites->engine > 0) != (engine > 0)) {
            sz_walk_exit(walk, SZ_MAYBE, branch->condition, SZ_ENDS_UNKNOWN,
                         branch->access.doubt);
        }
        leave_at_engine_switch(walk, branch, engine);
    }
}

/* In the order of the modules' translate_name hooks. */
void sz_walk_translate(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    int engine = 0;
    sz_routing routing = sz_pass_routing(pass, &engine);

    if (routing.unknown_url) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, routing.unknown_url);
        return;
    }
    if (walk->builder->vhost->rewrites.rules->nelts) {
        for (int i = 0; i < pass->steps->nelts; i++) {
            leave_at_engine_switch(
                walk, APR_ARRAY_IDX(pass->steps, i, sz_step).section, engine);
        }
    }
    pass->unknown_file = routing.unknown_file;
    if ((engine > 0 && rewrite_uri(walk)) || map_to_proxy(walk, &routing)) {
        return;
    }
    sz_walk_redirect(walk, find_mapping(walk, &routing, SZ_MAP_REDIRECT));
    pass->alias = find_mapping(walk, &routing, SZ_MAP_ALIAS);
    if (!pass->alias) {
        map_to_document(walk, pass->uri);
        return;
    }
    pass->filename = map_uri(walk, pass->alias);
    if (sz_template_has(pass->filename, SZ_HOLE_ANY)) {
        pass->unknown_file = pass->alias->line;
    }
    else if (*pass->filename != '/') {
        pass->filename =
            apr_pstrcat(walk->pool, ap_server_root, "/", pass->filename, NULL);
    }
}
