#include "visibility/sections/section.h"

#include "apr_fnmatch.h"

#include "authz/policy.h"
#include "httpd/log.h"

/* The space keeps this name out of any configuration file. */
#define SECTION_MARK "sezzlee section mark"

/* The module's per-directory configuration. */
typedef struct {
    sz_section *section;
} dir_config;

static apr_hash_t *aliases; /* <AuthzProviderAlias> sections, by alias */

void *sz_section_create_dir_config(apr_pool_t *pool, char *path)
{
    (void)path;
    return apr_pcalloc(pool, sizeof(dir_config));
}

/* Only a section's own configuration is ever read. */
void *sz_section_merge_dir_config(apr_pool_t *pool, void *base, void *add)
{
    (void)pool;
    (void)base;
    return add;
}

static bool is_if(const ap_directive_t *directive)
{
    return sz_directive_is(directive, "<If")
           || sz_directive_is(directive, "<ElseIf")
           || sz_directive_is(directive, "<Else");
}

static bool covers_paths(const ap_directive_t *directive)
{
    return sz_directive_opens(directive, "<Location")
           || sz_directive_opens(directive, "<Directory")
           || sz_directive_opens(directive, "<Files")
           || sz_directive_opens(directive, "<Proxy");
}

static bool is_section(const ap_directive_t *directive)
{
    return is_if(directive) || covers_paths(directive)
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

void sz_sections_mark(apr_pool_t *pconf)
{
    aliases = apr_hash_make(pconf);
    mark_all(ap_conftree, pconf);
}

static sz_section *make_section(const cmd_parms *cmd, ap_conf_vector_t *vector,
                                const ap_directive_t *body)
{
    sz_section *section = apr_pcalloc(cmd->pool, sizeof(*section));

    section->body = body;
    section->vector = vector;
    section->cmd = *cmd;
    section->cmd.context = vector;
    section->in_htaccess = cmd->pool == cmd->temp_pool;
    return section;
}

static const char *note_section(cmd_parms *cmd, void *config, const char *args)
{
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
    head->data = section;
    ((dir_config *)config)->section = section;
    if (sz_directive_is(head, "<AuthzProviderAlias")) {
        args = sz_container_args(head, cmd->temp_pool);
        ap_getword_conf(cmd->temp_pool, &args);
        apr_hash_set(aliases, ap_getword_conf(cmd->pool, &args),
                     APR_HASH_KEY_STRING, section);
    }
    return NULL;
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
        section->access.flags |= SZ_DEPENDS_ON_METHOD;
    }
}

static void take_needs(sz_section *section, const sz_section *part)
{
    /* A guard may name the very policy that it stands in. */
    int count = part == section ? 0 : sz_list_count(part->conditions);

    for (int i = 0; i < count; i++) {
        sz_section_add_condition(section,
                                 APR_ARRAY_IDX(part->conditions, i, sz_expr *));
    }
    section->access.flags |= part->access.flags & SZ_NEEDS_OF_SECTION;
}

const sz_section *sz_section_use(sz_reader *reader, sz_section *section,
                                 ap_conf_vector_t *vector)
{
    const sz_section *used = sz_section_of(reader, vector);

    take_needs(section, used);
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
    const dir_config *config =
        ap_get_module_config(policy->vector, &sezzlee_module);

    return config->section;
}

/* Any line of mod_rewrite replaces the rules that were in force. A handler is
 * left out: stock configurations choose PHP's by whether the file exists. */
static bool changes_route(const sz_routing *routing)
{
    return routing->diverts || routing->rewrites || routing->index_names
           || routing->unknown_file || routing->unknown_url
           || routing->unknown_handler;
}

static void read_if(sz_reader *reader, sz_section *section,
                    const ap_directive_t *directive)
{
    sz_section *branch = sz_section_at(reader, directive);

    branch->is_else = !sz_directive_is(directive, "<If");
    if (!sz_directive_is(directive, "<Else")) {
        const char *args = sz_container_args(directive, reader->scratch_pool);

        branch->condition =
            sz_expr_parse(ap_getword_conf(reader->pool, &args), false,
                          reader->pool, reader->scratch_pool);
    }
    /* Routes are worked out before there is a caller to test. */
    if (changes_route(&branch->routing)) {
        branch->access.matters = true;
        branch->access.flags |=
            branch->routing.acts_first ? SZ_OVERRULES : SZ_MAY_DIVERT;
        branch->access.doubt = apr_pstrcat(
            reader->pool, branch->line, ": it sends requests elsewhere", NULL);
    }
    sz_list_add(&section->ifs, branch, reader->pool);
}

static void read_lines(sz_reader *reader, sz_section *section,
                       const ap_directive_t *first)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (!sz_section_obeys(section, at)) {
            continue;
        }
        if (!at->args) { /* what mod_lua leaves of an inline hook */
            section->access.matters = true;
            section->access.flags |= SZ_OVERRULES;
            section->access.doubt = "listing cannot run an inline Lua hook";
        }
        else if (at->directive[0] != '<' || sz_directive_is_group(at)) {
            sz_access_read(reader, section, at);
            sz_routing_read(reader, section, at);
            read_lines(reader, section, at->first_child);
        }
        else if (is_if(at)) {
            read_if(reader, section, at);
        }
        else if (sz_directive_opens(at, "<Files")) {
            sz_section *files = sz_section_at(reader, at);

            if (files->pattern) {
                sz_list_add(&section->files, files, reader->pool);
            }
        }
    }
}

static const sz_pattern *pattern_of(const sz_section *section, apr_pool_t *pool)
{
    const ap_directive_t *head = section->head;

    if (sz_directive_starts(head, "<Proxy")) {
        const char *url = section->cmd.path;

        if (sz_directive_is(head, "<ProxyMatch")) {
            return sz_pattern_make(pool, SZ_PATTERN_REGEX, url);
        }
        return sz_pattern_make(
            pool, apr_fnmatch_test(url) ? SZ_PATTERN_GLOB : SZ_PATTERN_PREFIX,
            url);
    }

    const core_dir_config *core = ap_get_core_module_config(section->vector);
    sz_pattern_kind kind = sz_directive_starts(head, "<Location")
                               ? SZ_PATTERN_PATH
                               : SZ_PATTERN_EXACT;

    if (core->r || core->d_is_fnmatch) {
        kind = core->r ? SZ_PATTERN_REGEX : SZ_PATTERN_PATH_GLOB;
    }
    return sz_pattern_make(pool, kind, core->d);
}

/* A branch is kept if it, or an <Else> that follows it, bears on access. */
static void drop_idle_ifs(sz_section *section)
{
    int count = sz_list_count(section->ifs);
    int first = count;
    bool is_needed = false;

    if (!count) {
        return;
    }

    sz_section **items = (sz_section **)section->ifs->elts;

    for (int i = count - 1; i >= 0; i--) {
        sz_section *branch = items[i];

        is_needed |= sz_section_guards(branch);
        if (is_needed) {
            items[--first] = branch;
        }
        is_needed &= branch->is_else;
    }
    memmove(items, items + first, (apr_size_t)(count - first) * sizeof(void *));
    section->ifs->nelts = count - first;
    section->ifs = first < count ? section->ifs : NULL;
}

static sz_section *read_section(sz_reader *reader, sz_section *section)
{
    if (section->is_read) {
        return section;
    }
    section->is_read = true;
    if (section->head) {
        section->line = sz_directive_line(section->head, reader->pool);
    }
    read_lines(reader, section, section->body);
    section->access.rules = sz_require_tree_read(reader, section);
    drop_idle_ifs(section);
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);

        take_needs(section, branch);
        if (branch->condition) {
            sz_section_add_condition(section, branch->condition);
        }
    }
    if (section->head && covers_paths(section->head)
        && (sz_section_guards(section) || sz_section_routes(section))) {
        section->pattern = pattern_of(section, reader->pool);
    }
    return section;
}

sz_section *sz_section_at(sz_reader *reader, const ap_directive_t *directive)
{
    return read_section(reader, directive->data);
}

/* A section that a module made itself, as mod_perl can, has no text. */
static sz_section *make_unread(sz_reader *reader, ap_conf_vector_t *vector,
                               const char *name)
{
    sz_section *section = apr_pcalloc(reader->pool, sizeof(*section));

    section->vector = vector;
    section->is_read = true;
    section->line = apr_psprintf(reader->pool, "the section for %s", name);
    section->access = (sz_access){
        .matters = true,
        .flags = SZ_OVERRULES,
        .doubt = apr_pstrcat(reader->pool, section->line,
                             " does not come from a configuration file", NULL),
    };
    return section;
}

static sz_section *make_unread_path(sz_reader *reader, ap_conf_vector_t *vector)
{
    const core_dir_config *core = ap_get_core_module_config(vector);
    sz_section *section = make_unread(reader, vector, core->d);
    sz_pattern_kind kind =
        core->d_is_fnmatch ? SZ_PATTERN_PATH_GLOB : SZ_PATTERN_PATH;

    section->pattern = sz_pattern_make(
        reader->pool, core->r ? SZ_PATTERN_REGEX : kind, core->d);
    return section;
}

sz_section *sz_section_of_unread_host(sz_reader *reader, server_rec *server)
{
    sz_section *root =
        make_unread(reader, server->lookup_defaults, "a virtual host");

    root->is_root = true;
    root->cmd.server = server;
    root->routing =
        (sz_routing){.matters = true, .unknown_url = root->access.doubt};
    return root;
}

sz_section *sz_section_of(sz_reader *reader, ap_conf_vector_t *vector)
{
    const dir_config *config = ap_get_module_config(vector, &sezzlee_module);

    return config && config->section ? read_section(reader, config->section)
                                     : make_unread_path(reader, vector);
}

sz_section *sz_section_of_main_server(sz_reader *reader, server_rec *server)
{
    cmd_parms cmd = {.pool = reader->pool, .server = server};
    sz_section *root = make_section(&cmd, server->lookup_defaults, ap_conftree);

    root->is_root = true;
    return read_section(reader, root);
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
    if (ap_walk_config(tree, cmd, vector)) {
        return NULL;
    }
    return read_section(reader, make_section(cmd, vector, tree));
}

const command_rec sz_section_directives[] = {
    AP_INIT_RAW_ARGS(SECTION_MARK, note_section, NULL,
                     RSRC_CONF | ACCESS_CONF | OR_ALL, "Internal"),
    {.name = NULL},
};
