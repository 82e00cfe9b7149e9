#include "visibility/routes/fixups.h"

#include "visibility/routes/apply_rewrite.h"
#include "visibility/routes/choices.h"
#include "visibility/routes/directory_walk.h"
#include "visibility/routes/translate_name.h"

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

/* The rules of the sections. Returns the URI of an internal redirect, if they
 * make one. */
static const char *rewrite_path(sz_walk *walk, int engine)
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
    if (engine <= 0 || !rewrites.directory || walk->rewriting_ended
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
    return uri_of_rewritten(walk, &rewrites);
}

static const char *beside(sz_walk *walk, const char *path, const char *name)
{
    return *name == '/' ? name
                        : apr_pstrcat(walk->pool,
                                      ap_make_dirstr_parent(walk->pool, path),
                                      name, NULL);
}

static const char *index_name(const apr_array_header_t *names, int index)
{
    return names ? APR_ARRAY_IDX(names, index, const char *) : AP_DEFAULT_INDEX;
}

/* When none of the names exists, a refusal of any of them is the answer. */
static const char *find_index(sz_walk *walk, const apr_array_header_t *names)
{
    const sz_pass *pass = &walk->pass;
    int count = names ? names->nelts : 1;

    if (count == 1 && ap_cstr_casecmp(index_name(names, 0), "disabled") == 0) {
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        const char *name = index_name(names, i);

        if (*name == '/'
            || sz_walk_entry(walk, beside(walk, pass->filename, name)).type
                   == APR_REG) {
            return beside(walk, pass->uri, name);
        }
    }
    return beside(walk, pass->uri,
                  index_name(names, sz_walk_choose(walk, count)));
}

static bool has_final_slash(const sz_pass *pass)
{
    return pass->uri[strlen(pass->uri) - 1] == '/';
}

/* The URI that mod_dir looks up instead, if any. */
static const char *find_stand_in(sz_walk *walk, const sz_routing *routing)
{
    const sz_pass *pass = &walk->pass;

    if (pass->file_type == APR_DIR) {
        return has_final_slash(pass) && ap_find_linked_module("mod_dir.c")
                   ? find_index(walk, routing->index_names)
                   : NULL;
    }
    if (pass->file_type != APR_NOFILE || !routing->fallback
        || ap_cstr_casecmp(routing->fallback, "disabled") == 0
        || (routing->handler && ap_cstr_casecmp(routing->handler, "none"))) {
        return NULL;
    }
    return beside(walk, pass->uri, routing->fallback);
}

/* Whether a <Files> section could guard a variant of the file. */
static bool has_file_rules(sz_walk *walk)
{
    const sz_pass *pass = &walk->pass;
    const char *variant =
        apr_pstrcat(walk->pool, ap_strrchr_c(walk->pass.variant_of, '/') + 1,
                    "." SZ_ANY_TEXT, NULL);

    for (int i = 0; i < pass->routers->nelts; i++) {
        const apr_array_header_t *files =
            APR_ARRAY_IDX(pass->routers, i, sz_section *)->files;

        for (int j = 0; j < sz_list_count(files); j++) {
            const sz_section *section = APR_ARRAY_IDX(files, j, sz_section *);

            if (sz_section_guards(section)
                && sz_walk_match(walk, section->pattern, variant) != SZ_NEVER) {
                return true;
            }
        }
    }
    return false;
}

void sz_walk_fix_up(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    int engine = 0;
    sz_routing routing = sz_pass_routing(pass, &engine);
    const char *uri = rewrite_path(walk, engine);

    walk->edits_authorization |= routing.edits_authorization;

    sz_walk_redirect(walk, routing.own[SZ_MAP_REDIRECT]);
    for (int i = pass->routers->nelts - 1; i >= 0; i--) {
        const sz_section *section =
            APR_ARRAY_IDX(pass->routers, i, sz_section *);

        if (section->cmd.path) {
            sz_walk_redirect(
                walk, sz_walk_find_mapping(
                          walk, section->routing.mappings[SZ_MAP_REDIRECT]));
        }
    }
    /* DirectorySlash, if it is on, has the last word. */
    if (uri && pass->file_type == APR_DIR && !has_final_slash(pass)
        && sz_walk_choose(walk, 2)) {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
    if (walk->has_ended) {
        return;
    }
    if (pass->variant_of && has_file_rules(walk)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "MultiViews may choose a file that has rules of its own");
    }
    else if (uri) {
        sz_walk_start_pass(walk, pass->method, uri, false);
    }
    else if (!pass->is_proxied && routing.unknown_handler) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, routing.unknown_handler);
    }
    else if (!pass->is_proxied && !pass->unknown_file
             && (uri = find_stand_in(walk, &routing))) {
        sz_walk_start_pass(walk, "GET", uri, true);
    }
    else {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
}
