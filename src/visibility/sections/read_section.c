#include "visibility/sections/read_section.h"

#include "apr_fnmatch.h"

static void take_needs(sz_section *section, const sz_section *part)
{
    /* A guard may name the very policy that it stands in. */
    int count = part == section ? 0 : sz_list_count(part->conditions);

    for (int i = 0; i < count; i++) {
        sz_section_add_condition(section,
                                 APR_ARRAY_IDX(part->conditions, i, sz_expr *));
    }
    section->access.flags |= part->access.flags & SZ_ACCESS_NEEDS;
}

/* Any line of mod_rewrite replaces the rules that were in force. A handler is
 * left out: stock configurations choose PHP's by whether the file exists. */
static bool changes_route(const sz_routing *routing)
{
    return routing->diverts || routing->rewrites || routing->index_names
           || routing->unknown_file || routing->unknown_url
           || routing->unknown_handler || routing->unknown_index;
}

static void read_if(sz_reader *reader, sz_section *section, sz_section *branch)
{
    const ap_directive_t *directive = branch->head;

    sz_section_read(reader, branch);
    branch->is_else = !sz_directive_is(directive, "<If");
    if (!sz_directive_is(directive, "<Else")) {
        const char *args = sz_container_args(directive, reader->scratch_pool);

        branch->condition =
            sz_expr_parse(ap_getword_conf(reader->pool, &args), false,
                          reader->pool, reader->scratch_pool);
    }
    if (branch->routing.handler || branch->routing.added_handlers
        || branch->routing.may_set_handler) {
        section->routing.matters = section->routing.may_set_handler = true;
    }
    /* Routes are worked out before there is a caller to test. */
    if (changes_route(&branch->routing)) {
        branch->access.matters = true;
        branch->access.flags |= branch->routing.acts_first
                                    ? SZ_ACCESS_OVERRULES
                                    : SZ_ACCESS_MAY_DIVERT;
        branch->access.doubt = apr_pstrcat(
            reader->pool, branch->line, ": it sends requests elsewhere", NULL);
    }
    sz_list_add(&section->ifs, branch, reader->pool);
}

static void read_inner_section(sz_reader *reader, sz_section *section,
                               const ap_directive_t *head)
{
    sz_section *inner = sz_section_at(reader, head);

    if (!inner) {
        sz_routing_read(reader, section, head);
    }
    else if (sz_opens_if(head)) {
        read_if(reader, section, inner);
    }
    else if (sz_directive_opens(head, "<Files")
             && sz_section_read(reader, inner)->pattern) {
        sz_list_add(&section->files, inner, reader->pool);
    }
}

/* ap_walk_config_sub() gives a line's module a fresh configuration before it
 * skips the line. With no merge function, that replaces the inherited one. */
static void read_skipped(sz_reader *reader, sz_section *section,
                         const ap_directive_t *line)
{
    module *owner = ap_top_module;

    if (ap_find_command_in_modules(line->directive, &owner)
        && owner->create_dir_config && !owner->merge_dir_config) {
        section->access.matters = true;
        section->access.flags |= SZ_ACCESS_OVERRULES;
        section->access.doubt = apr_psprintf(
            reader->pool,
            "%s:%d: AllowOverride forbids %s, which still resets %s",
            line->filename, line->line_num, line->directive, owner->name);
    }
}

static void read_lines(sz_reader *reader, sz_section *section,
                       const ap_directive_t *first)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (!sz_section_obeys(section, at)) {
            read_skipped(reader, section, at);
        }
        else if (!at->args) { /* what mod_lua leaves of an inline hook */
            section->access.matters = true;
            section->access.flags |= SZ_ACCESS_OVERRULES;
            section->access.doubt = "listing cannot run an inline Lua hook";
        }
        else if (at->directive[0] != '<' || sz_directive_is_group(at)) {
            sz_access_read(reader, section, at);
            sz_routing_read(reader, section, at);
            read_lines(reader, section, at->first_child);
        }
        else {
            read_inner_section(reader, section, at);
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

    return sz_section_core_pattern(ap_get_core_module_config(section->vector),
                                   sz_directive_starts(head, "<Location")
                                       ? SZ_PATTERN_PATH
                                       : SZ_PATTERN_EXACT,
                                   pool);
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

sz_section *sz_section_read(sz_reader *reader, sz_section *section)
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
    for (int i = 0; i < sz_list_count(section->used); i++) {
        take_needs(section,
                   sz_section_read(
                       reader, APR_ARRAY_IDX(section->used, i, sz_section *)));
    }
    drop_idle_ifs(section);
    for (int i = 0; i < sz_list_count(section->ifs); i++) {
        const sz_section *branch = APR_ARRAY_IDX(section->ifs, i, sz_section *);

        take_needs(section, branch);
        if (branch->condition) {
            sz_section_add_condition(section, branch->condition);
        }
    }
    if (section->head && sz_opens_path_section(section->head)
        && (sz_section_guards(section) || sz_section_routes(section))) {
        section->pattern = pattern_of(section, reader->pool);
    }
    return section;
}
