#include "visibility/sections/vhost.h"

#include "httpd/config.h"
#include "visibility/sections/read_section.h"

static apr_hash_t *vhosts; /* by server */

static void add_if_it_matters(sz_reader *reader, apr_array_header_t *sections,
                              sz_section *section)
{
    if (section && sz_section_read(reader, section)->pattern) {
        APR_ARRAY_PUSH(sections, sz_section *) = section;
    }
}

static apr_array_header_t *
read_vectors(sz_reader *reader, const apr_array_header_t *vectors, int first)
{
    apr_array_header_t *sections =
        apr_array_make(reader->pool, vectors->nelts - first, sizeof(void *));

    for (int i = first; i < vectors->nelts; i++) {
        add_if_it_matters(
            reader, sections,
            sz_section_of(reader,
                          APR_ARRAY_IDX(vectors, i, ap_conf_vector_t *)));
    }
    return sections;
}

static apr_array_header_t *read_proxies(sz_reader *reader,
                                        const sz_section *root)
{
    apr_array_header_t *sections =
        apr_array_make(reader->pool, 0, sizeof(void *));

    for (const ap_directive_t *at = root->body; at; at = at->next) {
        if (sz_directive_opens(at, "<Proxy")) {
            add_if_it_matters(reader, sections, sz_section_at(reader, at));
        }
    }
    return sections;
}

static const apr_array_header_t *join(const apr_array_header_t *first,
                                      const apr_array_header_t *second,
                                      apr_pool_t *pool)
{
    if (first && second) {
        return apr_array_append(pool, first, second);
    }
    return first ? first : second;
}

/* As in merge_alias_config() and merge_proxy_config(): a virtual host's aliases
 * and redirects precede the main server's, but its proxies follow them. */
static void add_mappings(sz_vhost *vhost, const sz_routing *routing,
                         apr_pool_t *pool)
{
    bool keeps_own_proxies =
        routing->keeps_own_proxies
        || vhost->layers[0].root->routing.keeps_own_proxies;

    for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
        const apr_array_header_t *own = routing->mappings[kind];
        const apr_array_header_t *inherited = vhost->mappings[kind];

        vhost->mappings[kind] =
            kind == SZ_MAP_PROXY
                ? join(keeps_own_proxies ? NULL : inherited, own, pool)
                : join(own, inherited, pool);
    }
}

/* `inherited` is NULL for the main server. */
static const sz_vhost *add_vhost(sz_reader *reader, const sz_vhost *inherited,
                                 sz_section *root)
{
    apr_pool_t *pool = reader->pool;
    sz_vhost *vhost = apr_palloc(pool, sizeof(*vhost));
    const core_server_config *core =
        ap_get_core_module_config(root->cmd.server->module_config);
    const sz_routing *routing = &sz_section_read(reader, root)->routing;
    sz_rewrites no_rules = {
        .rules = apr_array_make(pool, 0, sizeof(sz_rewrite_rule))};

    *vhost = inherited ? *inherited : (sz_vhost){0};
    vhost->server = root->cmd.server;
    vhost->core = core;
    vhost->layers[vhost->layer_count++] = (sz_server_layer){
        .root = root,
        .locations =
            read_vectors(reader, core->sec_url,
                         inherited ? inherited->core->sec_url->nelts : 0),
        .proxies = read_proxies(reader, root),
    };
    /* httpd sorts a host's own <Directory>s in among those that it inherits. */
    if (!inherited || core->sec_dir->nelts > inherited->core->sec_dir->nelts) {
        vhost->directories = read_vectors(reader, core->sec_dir, 0);
    }
    add_mappings(vhost, routing, pool);
    sz_rewrites_merge(&vhost->rewrites,
                      routing->rewrites ? routing->rewrites : &no_rules, pool);
    apr_hash_set(vhosts, &vhost->server, sizeof(void *), vhost);
    return vhost;
}

/* Policies and aliases must all be read now: a .htaccess file may name any of
 * them later, from any thread. */
static void read_named(sz_reader *reader, const ap_directive_t *first)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        sz_section *section = sz_section_at(reader, at);

        if (section && section->is_root) {
            read_named(reader, at->first_child);
        }
        else if (section && !sz_opens_if(at) && !sz_opens_path_section(at)) {
            sz_section_read(reader, section);
        }
    }
}

static bool has_locations(const server_rec *server)
{
    return sz_config_locations(server)->nelts > 0;
}

void sz_vhosts_read(server_rec *main_server, apr_pool_t *pconf,
                    apr_pool_t *ptemp)
{
    sz_reader reader = sz_reader_make(pconf, ptemp);
    const server_rec *used = main_server;

    vhosts = apr_hash_make(pconf);
    while (used && !has_locations(used)) {
        used = used->next;
    }
    if (!used) {
        return;
    }
    sz_routing_log_unclassified(main_server);
    read_named(&reader, ap_conftree);

    const sz_vhost *inherited = add_vhost(
        &reader, NULL, sz_section_of_main_server(&reader, main_server));

    for (const ap_directive_t *at = ap_conftree; at; at = at->next) {
        sz_section *host = sz_section_at(&reader, at);

        if (host && host->is_root && has_locations(host->cmd.server)) {
            add_vhost(&reader, inherited, host);
        }
    }
    for (server_rec *host = main_server->next; host; host = host->next) {
        if (has_locations(host) && !sz_vhost_of(host)) {
            add_vhost(&reader, inherited,
                      sz_section_of_textless_host(&reader, host));
        }
    }
}

const sz_vhost *sz_vhost_of(const server_rec *server)
{
    return apr_hash_get(vhosts, &server, sizeof(void *));
}
