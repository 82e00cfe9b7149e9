#include "visibility/sections/vhost.h"

#include "httpd/config.h"

static apr_hash_t *vhosts; /* by server */

static apr_array_header_t *make_list(apr_pool_t *pool)
{
    return apr_array_make(pool, 2, sizeof(void *));
}

static apr_array_header_t *read_vectors(sz_reader *reader,
                                        const apr_array_header_t *vectors)
{
    apr_array_header_t *sections = make_list(reader->pool);

    for (int i = 0; i < vectors->nelts; i++) {
        sz_section *section = sz_section_of(
            reader, APR_ARRAY_IDX(vectors, i, ap_conf_vector_t *));

        if (section->pattern) {
            APR_ARRAY_PUSH(sections, sz_section *) = section;
        }
    }
    return sections;
}

static void add_proxies(sz_reader *reader, sz_vhost *vhost,
                        const sz_section *root)
{
    for (const ap_directive_t *at = root->body; at; at = at->next) {
        sz_section *section =
            sz_directive_opens(at, "<Proxy") ? sz_section_at(reader, at) : NULL;

        if (section && section->pattern) {
            APR_ARRAY_PUSH(vhost->proxies, sz_section *) = section;
        }
    }
}

/* A virtual host's aliases and redirects precede the main server's, but its
 * proxies follow them. */
static void add_mappings(sz_vhost *vhost, const sz_routing *routing,
                         apr_pool_t *pool)
{
    if (routing->keeps_own_proxies && vhost->roots->nelts > 1) {
        vhost->mappings[SZ_MAP_PROXY] = make_list(pool);
    }
    for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
        const apr_array_header_t *added = routing->mappings[kind];
        const apr_array_header_t *earlier = vhost->mappings[kind];

        if (added) {
            vhost->mappings[kind] =
                kind == SZ_MAP_PROXY ? apr_array_append(pool, earlier, added)
                                     : apr_array_append(pool, added, earlier);
        }
    }
}

static void add_root(sz_reader *reader, sz_vhost *vhost, sz_section *root)
{
    apr_pool_t *pool = reader->pool;
    sz_rewrites none = {.rules =
                            apr_array_make(pool, 0, sizeof(sz_rewrite_rule))};

    APR_ARRAY_PUSH(vhost->roots, sz_section *) = root;
    add_proxies(reader, vhost, root);
    add_mappings(vhost, &root->routing, pool);
    sz_rewrites_merge(&vhost->rewrites,
                      root->routing.rewrites ? root->routing.rewrites : &none,
                      pool);
}

/* `host` is NULL for the main server. */
static void add_vhost(sz_reader *reader, sz_section *main_root,
                      sz_section *host)
{
    apr_pool_t *pool = reader->pool;
    sz_vhost *vhost = apr_pcalloc(pool, sizeof(*vhost));

    vhost->server = (host ? host : main_root)->cmd.server;

    const core_server_config *core =
        ap_get_core_module_config(vhost->server->module_config);

    vhost->roots = make_list(pool);
    vhost->proxies = make_list(pool);
    vhost->locations = read_vectors(reader, core->sec_url);
    vhost->directories = read_vectors(reader, core->sec_dir);
    for (int kind = 0; kind < SZ_MAP_KIND_COUNT; kind++) {
        vhost->mappings[kind] = make_list(pool);
    }
    add_root(reader, vhost, main_root);
    if (host) {
        if (main_root->routing.keeps_own_proxies) {
            vhost->mappings[SZ_MAP_PROXY] = make_list(pool);
        }
        add_root(reader, vhost, host);
    }
    apr_hash_set(vhosts, &vhost->server, sizeof(void *), vhost);
}

/* Policies and aliases must all be read now: a .htaccess file may name any of
 * them later, from any thread. */
static void read_named(sz_reader *reader, const ap_directive_t *first)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (sz_directive_is(at, "<SezzleePolicy")
            || sz_directive_is(at, "<AuthzProviderAlias")) {
            sz_section_at(reader, at);
        }
        else if (sz_directive_is(at, "<VirtualHost")) {
            read_named(reader, at->first_child);
        }
    }
}

void sz_vhosts_read(server_rec *main_server, apr_pool_t *pconf,
                    apr_pool_t *ptemp)
{
    sz_reader reader = sz_reader_make(pconf, ptemp);
    const server_rec *used = main_server;

    vhosts = apr_hash_make(pconf);
    while (used && !sz_config_locations(used)->nelts) {
        used = used->next;
    }
    if (!used) {
        return;
    }
    read_named(&reader, ap_conftree);

    sz_section *main_root = sz_section_of_main_server(&reader, main_server);

    add_vhost(&reader, main_root, NULL);
    for (const ap_directive_t *at = ap_conftree; at; at = at->next) {
        const sz_section *host =
            sz_directive_is(at, "<VirtualHost") ? at->data : NULL;

        if (host && sz_config_locations(host->cmd.server)->nelts) {
            add_vhost(&reader, main_root, sz_section_at(&reader, at));
        }
    }
    for (server_rec *host = main_server->next; host; host = host->next) {
        if (sz_config_locations(host)->nelts && !sz_vhost_of(host)) {
            add_vhost(&reader, main_root,
                      sz_section_of_unread_host(&reader, host));
        }
    }
}

const sz_vhost *sz_vhost_of(const server_rec *server)
{
    return apr_hash_get(vhosts, &server, sizeof(void *));
}
