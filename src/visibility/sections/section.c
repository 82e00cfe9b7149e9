#include "visibility/sections/section.h"

#include "authz/policy.h"
#include "httpd/config.h"
#include "httpd/dir_config.h"
#include "httpd/directive_search.h"
#include "httpd/log.h"

/* The space keeps this name out of any configuration file. */
#define SECTION_MARK "sezzlee section mark"
/* A pool's hash of the sections made in it, by their opening line. */
#define SECTIONS_KEY "sezzlee-sections"

static apr_hash_t *aliases; /* <AuthzProviderAlias> sections, by alias */
static bool is_tree_marked;

bool sz_opens_if(const ap_directive_t *directive)
{
    return sz_directive_is(directive, "<If")
           || sz_directive_is(directive, "<ElseIf")
           || sz_directive_is(directive, "<Else");
}

bool sz_opens_path_section(const ap_directive_t *directive)
{
    return sz_directive_opens(directive, "<Location")
           || sz_directive_opens(directive, "<Directory")
           || sz_directive_opens(directive, "<Files")
           || sz_directive_opens(directive, "<Proxy");
}

static bool is_section(const ap_directive_t *directive)
{
    return sz_opens_if(directive) || sz_opens_path_section(directive)
           || sz_directive_is(directive, "<VirtualHost")
           || sz_directive_is(directive, "<SezzleePolicy")
           || sz_directive_is(directive, "<AuthzProviderAlias");
}

static void mark_all(ap_directive_t *first, apr_pool_t *pool)
{
    for (ap_directive_t *at = first; at; at = at->next) {
        if (at->directive[0] != '<'
            || !(is_section(at) || sz_directive_is_group(at))) {
            continue;
        }
        mark_all(at->first_child, pool);
        if (sz_directive_is_group(at)) {
            continue;
        }

        ap_directive_t **end = &at->first_child;

        while (*end) {
            end = &(*end)->next;
        }
        *end = apr_palloc(pool, sizeof(**end));
        **end = (ap_directive_t){.directive = SECTION_MARK,
                                 .args = "",
                                 .parent = at,
                                 .filename = at->filename,
                                 .line_num = at->line_num};
    }
}

static bool sets_own_handler(const ap_directive_t *line, apr_pool_t *pool)
{
    return sz_directive_is(line, "SetHandler")
           && sz_starts_with(sz_directive_word(line, pool),
                             SZ_ENDPOINT_HANDLER);
}

void sz_sections_mark(apr_pool_t *pconf)
{
    aliases = apr_hash_make(pconf);
    is_tree_marked =
        sz_directive_find(ap_conftree, sets_own_handler, pconf) != NULL;
    if (is_tree_marked) {
        mark_all(ap_conftree, pconf);
    }
}

static apr_hash_t *sections_in(apr_pool_t *pool)
{
    void *sections;

    apr_pool_userdata_get(&sections, SECTIONS_KEY, pool);
    if (!sections) {
        sections = apr_hash_make(pool);
        apr_pool_userdata_setn(sections, SECTIONS_KEY, NULL, pool);
    }
    return sections;
}

/* Listing runs checks on a section's own configuration, and some read the
 * core's part of it, as `Allow from` a host name does. A <Proxy> or a .htaccess
 * file may have none. It is added to a copy, which no real request meets. */
static ap_conf_vector_t *with_core(const cmd_parms *cmd,
                                   ap_conf_vector_t *vector)
{
    if (!ap_get_core_module_config(vector)) {
        vector = ap_merge_per_dir_configs(
            cmd->pool, ap_create_per_dir_config(cmd->pool), vector);
        ap_set_config_vectors(cmd->server, vector, cmd->path, &core_module,
                              cmd->pool);
    }
    return vector;
}

static sz_section *make_section(const cmd_parms *cmd, ap_conf_vector_t *vector,
                                const ap_directive_t *body)
{
    sz_section *section = apr_pcalloc(cmd->pool, sizeof(*section));

    section->body = body;
    section->vector = with_core(cmd, vector);
    section->cmd = *cmd;
    section->cmd.context = vector;
    section->in_htaccess = cmd->pool == cmd->temp_pool;
    return section;
}

static const char *note_section(cmd_parms *cmd, void *dir_config,
                                const char *args)
{
    sz_dir_config *config = dir_config;
    ap_directive_t *head = cmd->directive->parent;
    ap_directive_t **link = &head->first_child;

    /* The mark has done its work, and mod_info should not show it. */
    while (*link != cmd->directive) {
        link = &(*link)->next;
    }
    *link = cmd->directive->next;

    sz_section *section = make_section(cmd, cmd->context, head->first_child);

    section->head = head;
    section->is_root = sz_directive_is(head, "<VirtualHost");
    section->cmd.directive = head;
    apr_hash_set(sections_in(cmd->pool), &section->head, sizeof(void *),
                 section);
    config->section = section;
    if (!section->is_root) {
        config->login = sz_login_settings_read(head->first_child, cmd->pool);
    }
    if (sz_directive_is(head, "<AuthzProviderAlias")) {
        args = sz_container_args(head, cmd->temp_pool);
        ap_getword_conf(cmd->temp_pool, &args);
        apr_hash_set(aliases, ap_getword_conf(cmd->pool, &args),
                     APR_HASH_KEY_STRING, section);
    }
    return NULL;
}

/* A section that a module made itself, as mod_perl can, has no text. */
static sz_section *make_textless(sz_reader *reader, ap_conf_vector_t *vector,
                                 const char *name)
{
    sz_section *section = apr_pcalloc(reader->pool, sizeof(*section));

    section->vector = vector;
    section->is_read = true;
    section->line = apr_psprintf(reader->pool, "the section for %s", name);
    section->access = (sz_access){
        .matters = true,
        .flags = SZ_ACCESS_OVERRULES,
        .doubt = apr_pstrcat(reader->pool, section->line,
                             " does not come from a configuration file", NULL),
    };
    return section;
}

sz_section *sz_section_of(sz_reader *reader, ap_conf_vector_t *vector)
{
    const sz_dir_config *config = ap_get_module_config(vector, &sezzlee_module);

    if (config && config->section) {
        return config->section;
    }

    const core_dir_config *core = ap_get_core_module_config(vector);
    const char *path = core && core->d ? core->d : "";
    sz_section *section = make_textless(reader, vector, path);

    if (*path) {
        section->pattern =
            sz_section_core_pattern(core, SZ_PATTERN_PATH, reader->pool);
    }
    return section;
}

const sz_pattern *sz_section_core_pattern(const core_dir_config *core,
                                          sz_pattern_kind plain,
                                          apr_pool_t *pool)
{
    if (core->r) {
        return sz_pattern_make(pool, SZ_PATTERN_REGEX, core->d);
    }
    return sz_pattern_make(
        pool, core->d_is_fnmatch ? SZ_PATTERN_PATH_GLOB : plain, core->d);
}

sz_section *sz_section_at(sz_reader *reader, const ap_directive_t *head)
{
    return apr_hash_get(sections_in(reader->pool), &head, sizeof(void *));
}

sz_section *sz_section_of_textless_host(sz_reader *reader, server_rec *server)
{
    sz_section *root =
        make_textless(reader, server->lookup_defaults, "a virtual host");

    root->is_root = true;
    root->cmd.server = server;
    root->routing =
        (sz_routing){.matters = true, .unknown_url = root->access.doubt};
    return root;
}

sz_section *sz_section_of_main_server(sz_reader *reader, server_rec *server)
{
    if (!is_tree_marked) {
        return sz_section_of_textless_host(reader, server);
    }

    cmd_parms cmd = {.pool = reader->pool, .server = server};
    sz_section *root = make_section(&cmd, server->lookup_defaults, ap_conftree);

    root->is_root = true;
    return root;
}

sz_section *sz_section_of_htaccess(sz_reader *reader, cmd_parms *cmd)
{
    apr_pool_t *pool = reader->pool;
    ap_conf_vector_t *vector = ap_create_per_dir_config(pool);
    ap_directive_t *tree = NULL;

    /* One pool for both is how directives recognise a .htaccess file. */
    cmd->pool = cmd->temp_pool = pool;
    cmd->override_list = cmd->override_list
                             ? apr_table_copy(pool, cmd->override_list)
                             : apr_table_make(pool, 1);
    apr_table_setn(cmd->override_list, SECTION_MARK, "1");
    if (ap_build_config(cmd, pool, pool, &tree)) {
        return NULL;
    }
    mark_all(tree, pool);
    return ap_walk_config(tree, cmd, vector) ? NULL
                                             : make_section(cmd, vector, tree);
}

const sz_section *sz_section_of_alias(const char *name)
{
    return apr_hash_get(aliases, name, APR_HASH_KEY_STRING);
}

sz_reader sz_reader_make(apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    return (sz_reader){pool, scratch_pool, apr_hash_make(scratch_pool)};
}

const char *sz_reader_owner(sz_reader *reader, const ap_directive_t *directive)
{
    const char *name = directive->directive;
    const char *owner = apr_hash_get(reader->owners, name, APR_HASH_KEY_STRING);

    if (!owner) {
        module *found = ap_top_module;

        owner =
            ap_find_command_in_modules(name, &found) ? found->name : "core.c";
        apr_hash_set(reader->owners, name, APR_HASH_KEY_STRING, owner);
    }
    return owner;
}

bool sz_section_obeys(const sz_section *section,
                      const ap_directive_t *directive)
{
    const cmd_parms *cmd = &section->cmd;
    module *owner = ap_top_module;

    if (!(cmd->override & NONFATAL_ALL)) {
        return true;
    }

    const command_rec *command =
        ap_find_command_in_modules(directive->directive, &owner);

    return command
           && ((command->req_override & cmd->override)
               || (cmd->override_list
                   && apr_table_get(cmd->override_list, command->name)));
}

bool sz_section_guards(const sz_section *section)
{
    return section->access.matters || section->ifs;
}

bool sz_section_routes(const sz_section *section)
{
    return section->routing.matters || section->files;
}

void sz_section_add_condition(sz_section *section, const sz_expr *condition)
{
    sz_list_add(&section->conditions, condition, section->cmd.pool);
    if (condition->reads & SZ_READS_METHOD) {
        section->access.flags |= SZ_ACCESS_DEPENDS_ON_METHOD;
    }
}

const sz_section *sz_section_use(sz_reader *reader, sz_section *section,
                                 ap_conf_vector_t *vector)
{
    const sz_section *used = sz_section_of(reader, vector);

    sz_list_add(&section->used, used, reader->pool);
    return used;
}

void sz_section_use_guard(sz_reader *reader, sz_section *section,
                          const sz_guard *guard)
{
    for (int i = 0; i < guard->policies->nelts; i++) {
        const char *name = APR_ARRAY_IDX(guard->policies, i, const char *);

        sz_section_use(reader, section,
                       sz_policy_find(guard->as.server, name)->vector);
    }
}

const sz_section *sz_section_of_policy(const sz_guard *guard, int index)
{
    const sz_policy *policy = sz_policy_find(
        guard->as.server, APR_ARRAY_IDX(guard->policies, index, const char *));
    const sz_dir_config *config =
        ap_get_module_config(policy->vector, &sezzlee_module);

    return config->section;
}

const command_rec sz_section_directives[] = {
    AP_INIT_RAW_ARGS(SECTION_MARK, note_section, NULL,
                     RSRC_CONF | ACCESS_CONF | OR_ALL, "Internal"),
    {.name = NULL},
};
