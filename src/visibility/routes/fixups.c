#include "visibility/routes/fixups.h"

#include "visibility/routes/apply_rewrite.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"

static const char *replace_prefix(apr_pool_t *pool, const char *path,
                                  const char *prefix, const char *replacement)
{
    apr_size_t len = strlen(prefix);

    len -= len && prefix[len - 1] == '/';
    if (strncmp(path, prefix, len) != 0 || path[len] != '/') {
        return path;
    }
    return apr_pstrcat(pool, replacement, path + len, NULL);
}

/* The URI to which a section's rules redirect, from the path that they made. */
static const char *uri_of_rewritten(sz_walk *walk, const sz_rewrites *rewrites)
{
    const sz_mapping *alias = walk->pass.alias;
    const char *path = walk->pass.filename;
    const char *uri =
        rewrites->base
            ? replace_prefix(walk->pool, path, rewrites->directory,
                             rewrites->base)
            : replace_prefix(walk->pool, path, walk->pass.document_root, "");

    if (uri == path && alias && alias->pattern && !alias->pattern->regex) {
        uri = replace_prefix(walk->pool, path, alias->target,
                             alias->pattern->text);
    }
    return uri;
}

static bool is_rewritten_directory(const sz_pass *pass,
                                   const sz_rewrites *rewrites)
{
    apr_size_t len = strlen(pass->filename);

    return !(rewrites->options & SZ_ALLOW_NO_SLASH)
           && strlen(rewrites->directory) == len + 1
           && strncmp(pass->filename, rewrites->directory, len) == 0;
}

/* hook_fixup(): the rules of the sections. Returns the URI of an internal
 * redirect, if they make one. */
static const char *rewrite_path(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const char *before = pass->filename;
    sz_rewrites rewrites = {0};
    const sz_rewrite_rule *rule;

    for (int i = 0; i < pass->routers->nelts; i++) {
        const sz_section *section =
            APR_ARRAY_IDX(pass->routers, i, sz_section *);

        if (section->cmd.path) {
            sz_rewrites_merge(&rewrites, section->routing.rewrites, walk->pool);
        }
    }
    if (!rewrites.directory || walk->rewriting_ended
        || is_rewritten_directory(pass, &rewrites)) {
        return NULL;
    }
    if (pass->unknown_file && !pass->is_proxied && rewrites.rules->nelts) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, pass->unknown_file);
        return NULL;
    }
    if (!(pass->options & (OPT_SYM_LINKS | OPT_SYM_OWNER))) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "mod_rewrite needs Options FollowSymLinks here");
        return NULL;
    }

    sz_rewrote rewrote = sz_walk_rewrite(walk, &rewrites, &rule);

    /* mod_dir drops a look-up that found no file, wherever it was to lead. */
    if (rewrote == SZ_REWROTE_PROXY
        || (rewrote && pass->is_subrequest && pass->file_type == APR_NOFILE)) {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
    if (walk->has_ended || rewrote == SZ_REWROTE_NOTHING
        || strcmp(pass->filename, before) == 0) {
        return NULL;
    }
    if (pass->is_subrequest || pass->is_proxied
        || sz_template_has(pass->filename, SZ_HOLE_ANY)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, rule->doubt);
        return NULL;
    }
    /* hook_mimetype() replaces the handler that would redirect. */
    if (pass->has_forced_handler) {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
        return NULL;
    }
    return uri_of_rewritten(walk, &rewrites);
}

static const char *beside(sz_walk *walk, const char *path, const char *name)
{
    return *name == '/' ? name
                        : apr_pstrcat(walk->pool,
                                      ap_make_dirstr_parent(walk->pool, path),
                                      name, NULL);
}

/* fixup_dir() goes on past an index that is missing or refused. When none
 * exists, a refusal of any of them is the answer. */
static const char *find_index(sz_walk *walk, const apr_array_header_t *names)
{
    const sz_pass *pass = &walk->pass;
    apr_array_header_t *existing =
        apr_array_make(walk->pool, 2, sizeof(char *));

    if (!names) {
        return beside(walk, pass->uri, AP_DEFAULT_INDEX);
    }
    for (int i = 0; i < names->nelts; i++) {
        const char *name = APR_ARRAY_IDX(names, i, const char *);

        if (*name == '/'
            || sz_walk_entry(walk, beside(walk, pass->filename, name)).type
                   != APR_NOFILE) {
            APR_ARRAY_PUSH(existing, const char *) = name;
        }
    }
    names = existing->nelts ? existing : names;
    if (!names->nelts) {
        return NULL;
    }
    return beside(
        walk, pass->uri,
        APR_ARRAY_IDX(names, sz_walk_guess(walk, names->nelts), const char *));
}

/* An AddHandler, perhaps of a type map, that covers the file at `least` so far.
 */
static const sz_mapping *find_added_handler(sz_walk *walk, sz_coverage least,
                                            bool is_type_map)
{
    const sz_pass *pass = &walk->pass;
    const char *name = ap_strrchr_c(pass->walked_file, '/') + 1;

    for (int i = 0; i < pass->routers->nelts; i++) {
        const apr_array_header_t *added =
            APR_ARRAY_IDX(pass->routers, i, sz_section *)
                ->routing.added_handlers;

        for (int j = 0; j < sz_list_count(added); j++) {
            const sz_mapping *handler = APR_ARRAY_IDX(added, j, sz_mapping *);

            if ((handler->is_unknown || !is_type_map)
                && sz_walk_match(walk, handler->pattern, name) >= least) {
                return handler;
            }
        }
    }
    return NULL;
}

/* dir_fixups() leaves a missing file alone if it has a handler. */
static bool has_handler(sz_walk *walk, const sz_routing *routing)
{
    if (routing->handler && ap_cstr_casecmp(routing->handler, "none") != 0) {
        return true;
    }

    bool may_have =
        routing->may_set_handler || walk->pass.may_have_handler
        || find_added_handler(
            walk, walk->takes_odd_values ? SZ_MAYBE : SZ_ALWAYS, false);

    return may_have && sz_walk_guess(walk, 2);
}

static bool has_final_slash(const sz_pass *pass)
{
    return pass->uri[strlen(pass->uri) - 1] == '/';
}

/* The URI that mod_dir looks up instead, if any. */
static const char *find_replacement(sz_walk *walk, const sz_routing *routing)
{
    const sz_pass *pass = &walk->pass;

    if (pass->file_type == APR_DIR) {
        if (!has_final_slash(pass) || !ap_find_linked_module("mod_dir.c")) {
            return NULL;
        }
        if (routing->unknown_index) {
            sz_walk_end(walk, SZ_ENDS_UNKNOWN, routing->unknown_index);
        }
        return find_index(walk, routing->index_names);
    }
    if (pass->file_type != APR_NOFILE || !routing->fallback
        || ap_cstr_casecmp(routing->fallback, "disabled") == 0
        || has_handler(walk, routing)) {
        return NULL;
    }
    return beside(walk, pass->uri, routing->fallback);
}

/* handle_multi() looks the variant up by its file name, with no translation. */
static void look_up_variant(sz_walk *walk)
{
    sz_pass missing = walk->pass;
    apr_size_t uri_len = strlen(missing.uri);
    apr_size_t tail_len = strlen(missing.path_info);
    const char *name =
        apr_pstrcat(walk->pool, missing.variant, missing.path_info, NULL);
    const char *script =
        apr_pstrmemdup(walk->pool, missing.uri,
                       uri_len > tail_len ? uri_len - tail_len : uri_len);

    sz_walk_start_pass(walk, "GET", beside(walk, script, name), true);
    walk->pass.is_variant = true;
    walk->pass.filename = beside(walk, missing.filename, name);
}

/* fixup_redir() */
static void try_redirects(sz_walk *walk, const sz_routing *routing)
{
    const apr_array_header_t *routers = walk->pass.routers;

    sz_walk_redirects(walk, routing->own[SZ_MAP_REDIRECT], NULL);
    for (int i = routers->nelts - 1; i >= 0; i--) {
        const sz_section *section = APR_ARRAY_IDX(routers, i, sz_section *);

        if (section->cmd.path && section->routing.mappings[SZ_MAP_REDIRECT]) {
            sz_walk_redirects(walk, NULL,
                              section->routing.mappings[SZ_MAP_REDIRECT]);
        }
    }
}

/* For a request that no rule has sent elsewhere. */
static void serve(sz_walk *walk, const sz_routing *routing)
{
    const sz_pass *pass = &walk->pass;
    const sz_mapping *type_map = pass->walked_file && pass->file_type == APR_REG
                                     ? find_added_handler(walk, SZ_ALWAYS, true)
                                     : NULL;

    if (type_map || (routing->unknown_handler && !pass->is_proxied)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    type_map ? type_map->doubt : routing->unknown_handler);
        return;
    }

    const char *uri =
        pass->walked_file ? find_replacement(walk, routing) : NULL;

    if (uri) {
        sz_walk_start_pass(walk, "GET", uri, true);
    }
    else {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
}

void sz_walk_fix_up(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    sz_routing routing = sz_walk_routing(walk);

    if (walk->has_ended) {
        return;
    }
    if (pass->variant) {
        look_up_variant(walk);
        return;
    }

    const char *uri = routing.engine_is_on ? rewrite_path(walk) : NULL;

    walk->edits_authorization |= routing.edits_authorization;
    try_redirects(walk, &routing);
    /* DirectorySlash, if it is on, has the last word. */
    if (uri && pass->file_type == APR_DIR && !has_final_slash(pass)
        && sz_walk_guess(walk, 2)) {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
    if (walk->has_ended) {
        return;
    }
    if (uri) {
        sz_walk_start_pass(walk, pass->method, uri, false);
    }
    else {
        serve(walk, &routing);
    }
}
