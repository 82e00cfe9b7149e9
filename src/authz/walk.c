#include "authz/walk.h"

#include "apr_lib.h"
#include "http_main.h"

#include "base/buf.h"

/* httpd's default LimitInternalRecursion. */
#define MAX_HOPS 10

int sz_choices_advance(sz_choices *choices)
{
    choices->next = 0;
    for (; choices->count; choices->count--) {
        int last = choices->count - 1;

        if (++choices->items[last].taken < choices->items[last].count) {
            return 1;
        }
    }
    return 0;
}

int sz_walk_choose(sz_walk *walk, int count)
{
    sz_choices *choices = walk->choices;

    if (count == 1 || walk->has_ended) {
        return 0;
    }
    if (choices->next == SZ_MAX_CHOICES) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, "the route branches too often");
        return 0;
    }
    if (choices->next == choices->count) {
        choices->items[choices->count].taken = 0;
        choices->items[choices->count++].count = count;
    }
    return choices->items[choices->next++].taken;
}

void sz_walk_end(sz_walk *walk, sz_ending ending, const char *reason)
{
    if (!walk->has_ended) {
        walk->has_ended = 1;
        walk->ending = ending;
        walk->reason = reason;
    }
}

static sz_match match_of(sz_walk *walk, const sz_pattern *pattern,
                         const char *template)
{
    return sz_pattern_match(&walk->builder->pinner.matcher, pattern, template);
}

static int settle(sz_walk *walk, sz_match match)
{
    return match == SZ_MAYBE ? sz_walk_choose(walk, 2) : match == SZ_ALWAYS;
}

int sz_walk_matches(sz_walk *walk, const sz_pattern *pattern,
                    const char *template)
{
    return settle(walk, match_of(walk, pattern, template));
}

int sz_walk_meets(sz_walk *walk, const sz_condition *condition)
{
    sz_request_shape shape = sz_walk_shape(walk);

    if (sz_condition_varies(condition)) {
        condition = sz_condition_pin(&walk->builder->pinner, condition, &shape,
                                     walk->pool);
    }
    if (condition->reads
        & (SZ_READS_UNKNOWN | SZ_READS_USER | SZ_READS_METHOD)) {
        return sz_walk_choose(walk, 2);
    }
    for (int i = 0; i < walk->premises->nelts; i++) {
        sz_premise *earlier = &APR_ARRAY_IDX(walk->premises, i, sz_premise);

        if (earlier->condition == condition) {
            return (int)earlier->is_met;
        }
    }

    int is_met = sz_walk_choose(walk, 2);

    if (!walk->has_ended) {
        APR_ARRAY_PUSH(walk->premises, sz_premise) =
            (sz_premise){condition, (apr_size_t)is_met};
        sz_builder_note_condition(walk->builder, condition);
    }
    return is_met;
}

static void add_step(sz_pass *pass, const sz_section *section, apr_size_t flags)
{
    if (sz_section_guards(section)) {
        APR_ARRAY_PUSH(pass->steps, sz_step) = (sz_step){
            section, flags | (pass->starts_group ? SZ_STEP_STARTS_GROUP : 0)};
        pass->starts_group = 0;
    }
}

int sz_walk_enter(sz_walk *walk, const sz_section *section)
{
    add_step(&walk->pass, section, 0);
    if (sz_section_routes(section)) {
        APR_ARRAY_PUSH(walk->pass.routers, const sz_section *) = section;
    }
    return 1;
}

int sz_walk_try(sz_walk *walk, const sz_section *section, const char *template)
{
    sz_match match = match_of(walk, section->pattern, template);

    /* Cheaper than a choice: many such sections need not multiply. */
    if (match == SZ_MAYBE && !sz_section_routes(section)) {
        add_step(&walk->pass, section, SZ_STEP_MAYBE);
        return 0;
    }
    return settle(walk, match) && sz_walk_enter(walk, section);
}

typedef const sz_pattern *pattern_getter(const void *item);

static const sz_pattern *pattern_of_section(const void *section)
{
    return ((const sz_section *)section)->pattern;
}

static const sz_pattern *pattern_of_mapping(const void *mapping)
{
    return ((const sz_mapping *)mapping)->pattern;
}

/* A template that covers this one and its neighbours: it is open from the
 * second segment after the first hole. */
static const char *family_of(const char *template, apr_pool_t *pool)
{
    const char *end = sz_hole_find(template);

    for (int i = 0; i < 2 && end; i++) {
        end = ap_strchr_c(end + 1, '/');
    }
    return end ? apr_psprintf(pool, "%.*s" SZ_ANY_TEXT,
                              (int)(end + 1 - template), template)
               : template;
}

/* Those of a site's long list that might match. */
static const apr_array_header_t *narrow(sz_walk *walk,
                                        const apr_array_header_t *all,
                                        pattern_getter *pattern_of,
                                        const char *template)
{
    if (all->nelts < 8) {
        return all;
    }

    sz_builder *builder = walk->builder;
    apr_pool_t *pool = builder->reader.scratch_pool;
    const char *family = family_of(template, walk->pool);
    const char *key = apr_psprintf(walk->pool, "%pp%s", all, family);
    apr_array_header_t *some =
        apr_hash_get(builder->candidates, key, APR_HASH_KEY_STRING);

    if (some) {
        return some;
    }

    sz_str head = sz_template_head(family);

    some = apr_array_make(pool, 2, sizeof(void *));
    for (int i = 0; i < all->nelts; i++) {
        const void *item = APR_ARRAY_IDX(all, i, const void *);
        const sz_pattern *pattern = pattern_of(item);

        if (sz_pattern_may_follow(pattern, head)
            && match_of(walk, pattern, family) != SZ_NEVER) {
            APR_ARRAY_PUSH(some, const void *) = item;
        }
    }
    apr_hash_set(builder->candidates, apr_pstrdup(pool, key),
                 APR_HASH_KEY_STRING, some);
    return some;
}

static void start_sections(sz_walk *walk)
{
    const apr_array_header_t *roots = walk->builder->site->roots;

    walk->pass.steps = apr_array_make(walk->pool, 8, sizeof(sz_step));
    walk->pass.routers = apr_array_make(walk->pool, 8, sizeof(sz_section *));
    for (int i = 0; i < roots->nelts; i++) {
        sz_walk_enter(walk, APR_ARRAY_IDX(roots, i, sz_section *));
    }
}

/* httpd walks the <Location>s both before and after it translates the URL. The
 * first walk's result is kept here, so that its choices hold for both. */
typedef struct {
    const char *uri;
    apr_array_header_t *steps;
    apr_array_header_t *routers;
} locations;

static locations match_locations(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const apr_array_header_t *sections = narrow(
        walk, walk->builder->site->locations, pattern_of_section, pass->uri);
    sz_pass before = *pass;

    pass->steps = apr_array_make(walk->pool, 4, sizeof(sz_step));
    pass->routers = apr_array_make(walk->pool, 2, sizeof(sz_section *));
    pass->starts_group = 1;
    for (int i = 0; i < sections->nelts; i++) {
        sz_walk_try(walk, APR_ARRAY_IDX(sections, i, sz_section *), pass->uri);
    }

    locations found = {pass->uri, pass->steps, pass->routers};

    *pass = before;
    return found;
}

static void enter_locations(sz_pass *pass, const locations *found)
{
    apr_array_cat(pass->steps, found->steps);
    apr_array_cat(pass->routers, found->routers);
}

/* What the routing sections of the pass come to. Lists are not merged. */
static sz_routing merge_routing(const sz_pass *pass, int *engine)
{
    sz_routing merged = {0};

    for (int i = 0; i < pass->routers->nelts; i++) {
        const sz_routing *add =
            &APR_ARRAY_IDX(pass->routers, i, sz_section *)->routing;

        for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
            merged.own[kind] =
                add->own[kind] ? add->own[kind] : merged.own[kind];
        }
        merged.may_skip_proxy |= add->may_skip_proxy;
#define TAKE(field) merged.field = add->field ? add->field : merged.field
        TAKE(handler);
        TAKE(fallback);
        TAKE(index_names);
        TAKE(unknown_file);
        TAKE(unknown_url);
        TAKE(unknown_handler);
#undef TAKE
        if (add->rewrites && add->rewrites->engine) {
            *engine = add->rewrites->engine;
        }
    }
    return merged;
}

static const sz_mapping *first_match(sz_walk *walk,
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
    return first_match(walk, narrow(walk, walk->builder->site->mappings[kind],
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
        int is_literal = pattern->prefix.len <= sz_template_head(uri).len;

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

static void follow_redirect(sz_walk *walk, const sz_mapping *redirect)
{
    if (redirect) {
        sz_walk_end(walk, redirect->refuses ? SZ_ENDS_REFUSED : SZ_ENDS_UNKNOWN,
                    redirect->line);
    }
}

static int map_to_proxy(sz_walk *walk, const sz_routing *routing)
{
    const sz_mapping *proxy = find_mapping(walk, routing, SZ_MAP_PROXY);

    if (!proxy || (proxy->target && strcmp(proxy->target, "!") == 0)
        || (routing->may_skip_proxy && sz_walk_choose(walk, 2))) {
        return 0;
    }

    const char *url = map_uri(walk, proxy);
    int adds_uri = proxy->pattern->regex && proxy->target
                   && strcmp(url, proxy->target) == 0;

    walk->pass.filename = apr_pstrcat(walk->pool, "proxy:", url,
                                      adds_uri ? walk->pass.uri : "", NULL);
    walk->pass.is_proxied = 1;
    return 1;
}

const char *sz_walk_document_root(const sz_walk *walk)
{
    const core_server_config *core =
        ap_get_core_module_config(walk->builder->site->server->module_config);

    return core->ap_document_root;
}

static void map_to_document(sz_walk *walk, const char *path)
{
    walk->pass.filename =
        apr_pstrcat(walk->pool, sz_walk_document_root(walk), path, NULL);
}

static int is_under(const char *path, const char *directory)
{
    return strncmp(path, directory, strlen(directory)) == 0;
}

/* A server's rule may name a file, or a path under the document root. */
static void place_rewritten(sz_walk *walk, const sz_rewrite_rule *rule)
{
    const char *path = walk->pass.filename;
    const char *top =
        apr_pstrmemdup(walk->pool, path, 1 + strcspn(path + 1, "/"));

    if (is_under(path, sz_walk_document_root(walk))) {
        return;
    }
    if (!((rule->flags & SZ_REWRITE_ANY_FILE) || is_under(rule->output, top))
        || sz_walk_entry(walk, top).type == APR_NOFILE) {
        map_to_document(walk, path);
    }
}

/* Returns whether the server's rules have settled the file name. */
static int rewrite_uri(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    const sz_rewrite_rule *rule;

    pass->filename = pass->uri;
    switch (sz_walk_rewrite(walk, &walk->builder->site->rewrites, &rule)) {
    case SZ_REWROTE_PROXY:
        pass->is_proxied = 1;
        return 1;
    case SZ_REWROTE_PATH:
        if (sz_template_has(pass->filename, SZ_HOLE_ANY)) {
            pass->unknown_file = rule->doubt;
        }
        else {
            place_rewritten(walk, rule);
        }
        return 1;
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

/* In the order of the modules' translate_name hooks. */
static void translate(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    int engine = 0;
    sz_routing routing = merge_routing(pass, &engine);

    if (routing.unknown_url) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, routing.unknown_url);
        return;
    }
    pass->unknown_file = routing.unknown_file;
    if ((engine > 0 && rewrite_uri(walk)) || map_to_proxy(walk, &routing)) {
        return;
    }
    follow_redirect(walk, find_mapping(walk, &routing, SZ_MAP_REDIRECT));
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

static void enter_proxies(sz_walk *walk)
{
    const apr_array_header_t *proxies = walk->builder->site->proxies;

    for (int i = 0; i < proxies->nelts; i++) {
        walk->pass.starts_group = 1;
        sz_walk_try(walk, APR_ARRAY_IDX(proxies, i, sz_section *),
                    walk->pass.filename + strlen("proxy:"));
    }
}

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
            : replace_prefix(walk->pool, path, sz_walk_document_root(walk), "");

    if (uri == path && alias && alias->pattern && !alias->pattern->regex) {
        uri = replace_prefix(walk->pool, path, alias->target,
                             alias->pattern->text);
    }
    return uri;
}

static int is_rewritten_directory(const sz_pass *pass,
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
    if (!(pass->options & (OPT_SYM_LINKS | OPT_SYM_OWNER))) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "mod_rewrite needs Options FollowSymLinks here");
        return NULL;
    }

    sz_rewrote rewrote = sz_walk_rewrite(walk, &rewrites, &rule);

    if (rewrote == SZ_REWROTE_PROXY) {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
    if (walk->has_ended || rewrote == SZ_REWROTE_NOTHING
        || strcmp(pass->filename, before) == 0) {
        return NULL;
    }
    if (pass->is_subrequest || sz_template_has(pass->filename, SZ_HOLE_ANY)) {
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

static const char *find_index(sz_walk *walk, const apr_array_header_t *names)
{
    const sz_pass *pass = &walk->pass;

    for (int i = 0; i < (names ? names->nelts : 1); i++) {
        const char *name =
            names ? APR_ARRAY_IDX(names, i, const char *) : AP_DEFAULT_INDEX;

        if (*name == '/'
            || sz_walk_entry(walk, beside(walk, pass->filename, name)).type
                   == APR_REG) {
            return beside(walk, pass->uri, name);
        }
    }
    return NULL;
}

/* The URI that mod_dir looks up instead, if any. */
static const char *find_stand_in(sz_walk *walk, const sz_routing *routing)
{
    const sz_pass *pass = &walk->pass;

    if (pass->file_type == APR_DIR) {
        return pass->uri[strlen(pass->uri) - 1] == '/'
                       && ap_find_linked_module("mod_dir.c")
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

static void start_pass(sz_walk *walk, const char *method, const char *uri,
                       int is_subrequest)
{
    char *normal = apr_pstrdup(walk->pool, uri);
    const core_dir_config *core =
        ap_get_core_module_config(walk->builder->site->server->lookup_defaults);

    walk->pass = (sz_pass){
        .method = method,
        .uri = normal,
        .query = walk->pass.query,
        .is_subrequest = is_subrequest,
        .path_info = "",
        .options = core->opts,
    };
    if (!ap_normalize_path(normal, AP_NORMALIZE_NOT_ABOVE_ROOT
                                       | AP_NORMALIZE_MERGE_SLASHES)
        || walk->pass_count == MAX_HOPS) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "the route loops, or is not a valid path");
    }
}

/* Whether a <Files> section could guard a variant of the file. */
static int has_file_rules(sz_walk *walk)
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
                && match_of(walk, section->pattern, variant) != SZ_NEVER) {
                return 1;
            }
        }
    }
    return 0;
}

/* What follows the access checks: either the next pass, or the end. */
static void fix_up(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    int engine = 0;
    sz_routing routing = merge_routing(pass, &engine);
    const char *uri = rewrite_path(walk, engine);

    follow_redirect(walk, routing.own[SZ_MAP_REDIRECT]);
    for (int i = pass->routers->nelts - 1; i >= 0; i--) {
        const sz_section *section =
            APR_ARRAY_IDX(pass->routers, i, sz_section *);

        if (section->cmd.path) {
            follow_redirect(
                walk,
                first_match(walk, section->routing.mappings[SZ_MAP_REDIRECT]));
        }
    }
    if (walk->has_ended) {
        return;
    }
    if (pass->variant_of && has_file_rules(walk)) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "MultiViews may choose a file that has rules of its own");
    }
    else if (uri) {
        start_pass(walk, pass->method, uri, 0);
    }
    else if (!pass->is_proxied && routing.unknown_handler) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN, routing.unknown_handler);
    }
    else if (!pass->is_proxied && !pass->is_subrequest && !pass->unknown_file
             && (uri = find_stand_in(walk, &routing))) {
        start_pass(walk, "GET", uri, 1);
    }
    else {
        sz_walk_end(walk, SZ_ENDS_SERVED, NULL);
    }
}

static void add_hop(sz_walk *walk)
{
    const sz_hop *hop = sz_hop_of_pass(walk);
    int count = walk->hops->nelts;

    if (!count || hop != APR_ARRAY_IDX(walk->hops, count - 1, sz_hop *)) {
        APR_ARRAY_PUSH(walk->hops, const sz_hop *) = hop;
    }
}

static void make_pass(sz_walk *walk)
{
    sz_pass *pass = &walk->pass;
    locations found = match_locations(walk);

    start_sections(walk);
    enter_locations(pass, &found);
    translate(walk);
    if (walk->has_ended) {
        return;
    }
    start_sections(walk);
    if (pass->is_proxied) {
        enter_proxies(walk);
    }
    else {
        sz_walk_files(walk);
    }
    if (pass->uri != found.uri) {
        found = match_locations(walk);
    }
    enter_locations(pass, &found);
    for (int i = 0; i < found.routers->nelts; i++) {
        sz_walk_merge_options(&pass->options,
                              APR_ARRAY_IDX(found.routers, i, sz_section *));
    }
    if (!walk->has_ended) {
        add_hop(walk);
        fix_up(walk);
    }
}

static const sz_argument *path_argument(const sz_tool *tool, sz_str name)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && sz_str_is(name, argument->wire_name)) {
            return argument;
        }
    }
    return NULL;
}

static void put_hole(sz_buf *path, const sz_argument *argument, unsigned index)
{
    /* A call refuses any other slash that httpd would take for one. */
    sz_hole_kind kind = argument && argument->allow_reserved ? SZ_HOLE_SEGMENTS
                                                             : SZ_HOLE_SEGMENT;

    if (argument && argument->style == SZ_STYLE_LABEL) {
        sz_buf_putc(path, '.');
    }
    if (argument && argument->style == SZ_STYLE_MATRIX) {
        sz_buf_putc(path, ';');
    }
    else if (argument && (argument->types & ~SZ_JSON_NULL) == SZ_JSON_INTEGER) {
        kind = SZ_HOLE_INTEGER;
    }
    sz_buf_puts(path, sz_hole_make(path->pool, kind, index));
}

static const char *path_template(const sz_tool *tool, apr_pool_t *pool)
{
    sz_buf *path = sz_buf_make(pool, strlen(tool->path) + 64);
    unsigned holes = 0;

    for (const char *at = tool->path; *at; at++) {
        const char *end = *at == '{' ? ap_strchr_c(at, '}') : NULL;

        if (end) {
            sz_str name = {at + 1, (apr_size_t)(end - at - 1)};

            put_hole(path, path_argument(tool, name), ++holes);
            at = end;
        }
        else {
            sz_buf_putc(path, *at);
        }
    }
    return sz_buf_cstr(path);
}

static const char *query_template(const sz_tool *tool)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if ((argument->place == SZ_IN_QUERY
             || argument->place == SZ_IN_QUERYSTRING)
            && argument->source != SZ_FROM_NOWHERE) {
            return SZ_ANY_TEXT;
        }
    }
    return tool->fixed_query ? tool->fixed_query : "";
}

static void start_walk(sz_walk *walk)
{
    walk->premises = apr_array_make(walk->pool, 2, sizeof(sz_premise));
    walk->hops = apr_array_make(walk->pool, 2, sizeof(sz_hop *));
    walk->env = apr_table_make(walk->pool, 1);
}

void sz_walk_run(sz_walk *walk)
{
    const sz_tool *tool = walk->tool;
    const core_dir_config *core =
        ap_get_core_module_config(walk->builder->site->server->lookup_defaults);
    int decodes = core->allow_encoded_slashes && core->decode_encoded_slashes;
    const char *target = path_template(tool, walk->pool);
    const char *query = query_template(tool);
    char *uri = apr_pstrdup(walk->pool, target);

    start_walk(walk);
    walk->pass.query = query;
    walk->request_line = apr_pstrcat(walk->pool, tool->method, " ", target,
                                     *query && !sz_hole_find(query) ? "?" : "",
                                     query, " HTTP/1.1", NULL);
    ap_unescape_url_keep2f(uri, decodes);
    start_pass(walk, tool->method, uri, 0);
    for (; !walk->has_ended; walk->pass_count++) {
        make_pass(walk);
    }
}

const sz_hop *sz_walk_own_path(sz_walk *walk)
{
    const sz_gate_plan *plan = walk->builder->plan;

    start_walk(walk);
    walk->pass.query = SZ_ANY_TEXT;
    start_pass(walk, plan->own_method, plan->own_path, 0);

    locations found = match_locations(walk);

    start_sections(walk);
    enter_locations(&walk->pass, &found);
    return sz_hop_of_pass(walk);
}
