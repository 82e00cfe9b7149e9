#include "visibility/routes/directory_walk.h"

#include "authz/oauth2_cache.h"
#include "visibility/routes/access_check.h"
#include "visibility/routes/choices.h"
#include "visibility/sections/read_section.h"

#define MAX_TRIED_DIRECTORIES 16

/* Stands for a .htaccess file that httpd would refuse. */
static const sz_section broken_htaccess;

typedef struct {
    sz_walk *walk;
    overrides_t override;
    overrides_t override_options;
    apr_table_t *override_list;
    int next_section;
    bool is_unseen; /* a hole has left the path so far unknown */
} descent;

void sz_walk_merge_options(allow_options_t *options, const sz_section *section)
{
    const core_dir_config *core = ap_get_core_module_config(section->vector);

    if (core) {
        *options = core->opts & OPT_UNSET
                       ? (*options & ~core->opts_remove) | core->opts_add
                       : core->opts;
    }
}

static void take_overrides(descent *down, const core_dir_config *core)
{
    if (!(core->override & OR_UNSET)) {
        down->override = core->override;
        down->override_options = core->override_opts;
    }
    if (core->override_list) {
        down->override_list = core->override_list;
    }
}

static void take_options(descent *down, const sz_section *section)
{
    sz_walk_merge_options(&down->walk->pass.options, section);
    take_overrides(down, ap_get_core_module_config(section->vector));
}

static bool allows_htaccess(const descent *down)
{
    return down->override || !apr_is_empty_table(down->override_list);
}

/* The sections for `directory`, which ends in a slash. httpd has sorted them by
 * depth, with the regular expressions last. */
static void enter_directory_sections(descent *down, const char *directory)
{
    const apr_array_header_t *sections =
        down->walk->builder->vhost->directories;
    unsigned depth = (unsigned)ap_count_dirs(directory);

    for (; down->next_section < sections->nelts; down->next_section++) {
        const sz_section *section =
            APR_ARRAY_IDX(sections, down->next_section, sz_section *);
        const core_dir_config *core =
            ap_get_core_module_config(section->vector);

        if (core->r || core->d_components > depth) {
            return;
        }
        /* A path that is not absolute covers every directory. */
        if (!core->d_components) {
            sz_walk_enter(down->walk, section);
        }
        if (!core->d_components
            || sz_walk_try(down->walk, section, directory)) {
            take_options(down, section);
        }
    }
}

static void enter_directory_patterns(descent *down)
{
    sz_walk *walk = down->walk;
    const apr_array_header_t *sections = walk->builder->vhost->directories;

    for (int i = down->next_section; i < sections->nelts; i++) {
        const sz_section *section = APR_ARRAY_IDX(sections, i, sz_section *);

        if (section->pattern->regex
            && sz_walk_try(walk, section, walk->directory_walk.filename)) {
            take_options(down, section);
        }
    }
}

static const sz_section *parse_htaccess(const descent *down,
                                        const char *directory, const char *path)
{
    sz_builder *builder = down->walk->builder;
    apr_pool_t *pool = builder->reader.pool;
    cmd_parms cmd = {
        .override = down->override,
        .override_opts = down->override_options,
        .override_list = down->override_list,
        .limited = -1,
        .server = builder->vhost->server,
        .path = apr_pstrdup(pool, directory),
    };

    if (ap_pcfg_openfile(&cmd.config_file, pool, path) != APR_SUCCESS) {
        return &broken_htaccess;
    }

    ap_configfile_t *file = cmd.config_file;
    sz_section *section = sz_section_of_htaccess(&builder->reader, &cmd);

    ap_cfg_closefile(file);
    if (!section
        || !sz_oauth2_cache_admits(section->body, builder->vhost->server,
                                   down->walk->pool)) {
        return &broken_htaccess;
    }
    section->line = apr_pstrdup(pool, path);
    sz_builder_note_edits(builder, sz_section_read(&builder->reader, section));
    APR_ARRAY_PUSH(builder->gates->htaccess_files, const sz_section *) =
        section;
    return section;
}

static const sz_section *htaccess_at(const descent *down, const char *directory,
                                     const char *path)
{
    sz_builder *builder = down->walk->builder;
    const char *key =
        apr_psprintf(down->walk->pool, "%d %d %pp %s", down->override,
                     down->override_options, down->override_list, path);
    const sz_section *section =
        apr_hash_get(builder->htaccess, key, APR_HASH_KEY_STRING);

    if (!section) {
        section = parse_htaccess(down, directory, path);
        apr_hash_set(builder->htaccess,
                     apr_pstrdup(builder->reader.scratch_pool, key),
                     APR_HASH_KEY_STRING, section);
    }
    return section;
}

static void enter_htaccess(descent *down, const char *directory)
{
    sz_walk *walk = down->walk;
    sz_builder *builder = walk->builder;

    for (const char *names = builder->vhost->core->access_name; *names;) {
        const char *path = apr_pstrcat(
            walk->pool, directory, ap_getword_conf(walk->pool, &names), NULL);

        if (sz_stat_cache_watch(&builder->gates->stat_cache, path).type
            == APR_NOFILE) {
            continue;
        }
        if (!builder->plan->reads_htaccess) {
            sz_walk_end(walk, SZ_ENDS_UNREAD, "a .htaccess file was not read");
            return;
        }

        const sz_section *section = htaccess_at(down, directory, path);

        if (section == &broken_htaccess) {
            sz_walk_end(
                walk, SZ_ENDS_UNKNOWN,
                "a .htaccess file on the way is unreadable or at fault");
            return;
        }
        sz_walk_enter(walk, section);
        take_options(down, section);
        return;
    }
}

static void add_admitted(apr_array_header_t *names,
                         const apr_array_header_t *listed, const char *segment)
{
    for (int i = 0; i < sz_list_count(listed); i++) {
        const char *name = APR_ARRAY_IDX(listed, i, const char *);

        if (sz_template_admits(segment, name)) {
            APR_ARRAY_PUSH(names, const char *) = name;
        }
    }
}

/* Once a value is known to be a file's name, it is that in the URI too. */
static void fill_in_uri(sz_walk *walk, const char *segment, const char *name)
{
    const char *uri = walk->pass.uri;
    const char *at = ap_strstr_c(uri, segment);

    if (at) {
        walk->pass.uri = apr_psprintf(walk->pool, "%.*s%s%s", (int)(at - uri),
                                      uri, name, at + strlen(segment));
    }
}

/* A segment with a hole names one of the directory's entries, or nothing. The
 * entries are tried one by one unless they are many. Returns true when it has
 * replaced `*segment`; else the choice is in `*type`. */
static bool choose_entry(descent *down, const char *directory,
                         const char **segment, apr_filetype_e *type)
{
    sz_walk *walk = down->walk;
    sz_dir_listing listing = sz_stat_cache_list(
        &walk->builder->gates->stat_cache, directory, walk->pool);
    apr_array_header_t *names = apr_array_make(walk->pool, 8, sizeof(char *));
    apr_filetype_e unnamed[3] = {APR_NOFILE};
    int count = 1;

    add_admitted(names, listing.directories, *segment);
    if (!listing.directories
        || (names->nelts > MAX_TRIED_DIRECTORIES && !allows_htaccess(down))) {
        apr_array_clear(names);
        unnamed[count++] = APR_DIR;
    }
    if ((sz_template_has(*segment, SZ_HOLE_SEGMENTS)
         || sz_template_has(*segment, SZ_HOLE_DOTTED_SEGMENTS))
        && (names->nelts || count > 1) && sz_walk_choose(walk, 2)) {
        walk->pass.unknown_file =
            "a value with slashes may lead into any directory";
        return false;
    }
    add_admitted(names, listing.files, *segment);
    if (!listing.files) {
        unnamed[count++] = APR_REG;
    }

    int choice = sz_walk_choose(walk, count + names->nelts);

    if (choice < count) {
        *type = unnamed[choice];
        return false;
    }

    const char *name = APR_ARRAY_IDX(names, choice - count, const char *);

    fill_in_uri(walk, *segment, name);
    *segment = name;
    return true;
}

static apr_filetype_e choose_type(sz_walk *walk)
{
    static const apr_filetype_e types[] = {APR_NOFILE, APR_REG, APR_DIR};

    return types[sz_walk_choose(walk, SZ_COUNT_OF(types))];
}

static apr_filetype_e look_up(descent *down, const char *directory,
                              const char **segment)
{
    sz_walk *walk = down->walk;
    allow_options_t options = walk->pass.options;
    apr_filetype_e type = APR_NOFILE;

    if (down->is_unseen) {
        return choose_type(walk);
    }
    if (sz_hole_find(*segment)
        && !choose_entry(down, directory, segment, &type)) {
        down->is_unseen = true;
        return type;
    }

    sz_file_entry entry =
        sz_stat_cache_entry(&walk->builder->gates->stat_cache,
                            apr_pstrcat(walk->pool, directory, *segment, NULL));
    int follows =
        options & OPT_SYM_OWNER ? entry.same_owner : options & OPT_SYM_LINKS;

    if ((entry.is_link && !follows)
        || (entry.type != APR_NOFILE && entry.type != APR_REG
            && entry.type != APR_DIR)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "httpd may not open a file or link on the way");
    }
    return entry.type;
}

static void enter_directory(descent *down, const char *directory)
{
    enter_directory_sections(down, directory);
    if (!allows_htaccess(down)) {
        return;
    }
    if (down->is_unseen) {
        down->walk->pass.unknown_file =
            "a value may name any of many directories, each with its .htaccess";
    }
    else {
        enter_htaccess(down, directory);
    }
}

/* ap_directory_walk(): splits pass.filename where the file system ends. */
static void descend(descent *down)
{
    sz_walk *walk = down->walk;
    sz_pass *pass = &walk->pass;
    char *rest = apr_pstrdup(walk->pool, pass->filename);

    ap_normalize_path(rest, AP_NORMALIZE_MERGE_SLASHES);
    pass->filename = "";
    pass->file_type = APR_DIR;
    while (pass->file_type == APR_DIR && !walk->has_ended
           && !pass->unknown_file) {
        const char *directory =
            apr_pstrcat(walk->pool, pass->filename, "/", NULL);

        enter_directory(down, directory);
        if (!rest[0] || !rest[1]) {
            pass->filename = rest[0] ? directory : pass->filename;
            return;
        }

        apr_size_t len = strcspn(rest + 1, "/");
        const char *segment = apr_pstrmemdup(walk->pool, rest + 1, len);

        pass->file_type = look_up(down, directory, &segment);
        pass->filename = apr_pstrcat(walk->pool, directory, segment, NULL);
        rest += 1 + len;
    }
    pass->path_info = rest;
}

/* With no link to check, ap_directory_walk() takes each segment of a path that
 * exists for a directory, the file's own name included. */
static void note_directory_walk(sz_walk *walk)
{
    const sz_pass *pass = &walk->pass;
    const char *last = walk->directory_walk.directory;
    bool is_file = pass->file_type == APR_REG && !*pass->path_info;
    bool is_directory = pass->file_type == APR_DIR;
    const char *directory =
        is_directory ? pass->filename
                     : ap_make_dirstr_parent(walk->pool, pass->filename);

    if (!last || !(is_file || is_directory) || strcmp(directory, last) != 0) {
        walk->directory_walk = (sz_directory_walk){
            directory, pass->filename,
            is_file
                && (pass->options & (OPT_SYM_LINKS | OPT_SYM_OWNER))
                       == OPT_SYM_LINKS};
    }
}

/* ap_file_walk() */
static void enter_files(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const char *name = ap_strrchr_c(pass->filename, '/') + 1;
    int count = pass->routers->nelts;

    pass->starts_group = true;
    for (int i = 0; i < count; i++) {
        const apr_array_header_t *files =
            APR_ARRAY_IDX(pass->routers, i, sz_section *)->files;

        for (int j = 0; j < sz_list_count(files); j++) {
            const sz_section *section = APR_ARRAY_IDX(files, j, sz_section *);

            if (sz_walk_try(walk, section, name)) {
                sz_walk_merge_options(&pass->options, section);
            }
        }
    }
}

/* Whether a section, or one within it, says more about access than Require. */
static bool does_more_than_require(const sz_section *section)
{
    const core_dir_config *core = ap_get_core_module_config(section->vector);
    unsigned harmless =
        SZ_ACCESS_HAS_AUTHZ | SZ_ACCESS_NEEDS | SZ_ACCESS_HAS_SETTINGS;
    const sz_access *access = &section->access;

    for (int i = 0; i < sz_list_count(section->files); i++) {
        if (does_more_than_require(
                APR_ARRAY_IDX(section->files, i, sz_section *))) {
            return true;
        }
    }
    for (int i = 0; i < SZ_SETTING_OTHER && !section->is_root; i++) {
        if (access->settings[i]) {
            return true;
        }
    }
    return !section->is_root
           && ((access->flags & ~harmless) || access->handler_guards
               || section->ifs || section->routing.diverts
               || (core->override & ~OR_UNSET) || core->override_list);
}

static bool any_does_more_than_require(const apr_array_header_t *sections)
{
    for (int i = 0; i < sections->nelts; i++) {
        if (does_more_than_require(APR_ARRAY_IDX(sections, i, sz_section *))) {
            return true;
        }
    }
    return false;
}

/* A section that stands for whichever would apply to an unknown file. Where
 * those hold only Require lines, a <Location>'s replace them as usual. */
static void enter_unknown(sz_walk *walk)
{
    sz_builder *builder = walk->builder;
    const char *reason = walk->pass.unknown_file;
    sz_section *section =
        apr_hash_get(builder->htaccess, reason, APR_HASH_KEY_STRING);

    if (!section) {
        apr_pool_t *pool = builder->reader.pool;
        bool overrules =
            any_does_more_than_require(builder->vhost->directories)
            || does_more_than_require(builder->vhost->layers[0].root)
            || does_more_than_require(
                builder->vhost->layers[builder->vhost->layer_count - 1].root);
        sz_require_line leaf = {.line = reason,
                                .doubt = reason,
                                .fix = "put the rules in a <Location>, or use "
                                       "SezzleeVisibilityTier probe"};

        section = apr_pcalloc(pool, sizeof(*section));
        section->line = reason;
        section->access = (sz_access){
            .matters = true,
            .flags =
                SZ_ACCESS_HAS_AUTHZ | (overrules ? SZ_ACCESS_OVERRULES : 0),
            .doubt = overrules ? reason : NULL,
            .rules = sz_require_tree_of(apr_pmemdup(pool, &leaf, sizeof(leaf)),
                                        pool),
        };
        apr_hash_set(builder->htaccess, reason, APR_HASH_KEY_STRING, section);
    }
    walk->pass.starts_group = true;
    sz_walk_enter(walk, section);
}

/* With MultiViews, "name" may lead to "name.php", which has its own rules. */
static void choose_variant(sz_walk *walk)
{
    const char *path = walk->pass.filename;
    const char *directory = ap_make_dirstr_parent(walk->pool, path);
    const char *any_variant = apr_pstrcat(
        walk->pool, path + strlen(directory), ".",
        sz_walk_hole(walk, SZ_HOLE_DOTTED_SEGMENT, "html", "json"), NULL);
    apr_array_header_t *names = apr_array_make(walk->pool, 2, sizeof(char *));
    const apr_array_header_t *files =
        sz_hole_find(directory)
            ? NULL
            : sz_stat_cache_list(&walk->builder->gates->stat_cache, directory,
                                 walk->pool)
                  .files;

    APR_ARRAY_PUSH(names, const char *) = NULL;
    if (!files) {
        APR_ARRAY_PUSH(names, const char *) = any_variant;
    }
    add_admitted(names, files, any_variant);
    walk->pass.variant =
        APR_ARRAY_IDX(names, sz_walk_guess(walk, names->nelts), const char *);
}

void sz_walk_files(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    descent down = {.walk = walk};

    take_overrides(&down, ap_get_core_module_config(
                              walk->builder->vhost->server->lookup_defaults));
    pass->starts_group = true;
    if (!pass->unknown_file) {
        descend(&down);
    }
    if (walk->has_ended) {
        return;
    }
    if (pass->unknown_file) {
        walk->directory_walk.directory = NULL;
        enter_unknown(walk);
        return;
    }
    pass->walked_file = pass->filename;
    note_directory_walk(walk);
    if (walk->directory_walk.enters_file) {
        enter_directory_sections(
            &down,
            apr_pstrcat(walk->pool, walk->directory_walk.filename, "/", NULL));
    }
    enter_directory_patterns(&down);
    enter_files(walk);
    if ((pass->options & OPT_MULTI) && pass->file_type == APR_NOFILE
        && !pass->is_variant) {
        choose_variant(walk);
    }
}

sz_file_entry sz_walk_entry(sz_walk *walk, const char *path)
{
    sz_stat_cache *stat_cache = &walk->builder->gates->stat_cache;
    sz_str head = sz_template_head(path);

    if (!path[head.len]) {
        return sz_stat_cache_entry(stat_cache, path);
    }

    const char *directory =
        ap_make_dirstr_parent(walk->pool, sz_str_dup(walk->pool, head));
    bool may_exist =
        !*directory
        || sz_stat_cache_entry(stat_cache, directory).type == APR_DIR;

    return (sz_file_entry){.type = may_exist ? APR_UNKFILE : APR_NOFILE};
}
