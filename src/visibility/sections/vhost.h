/* The sections of one virtual host that bear on access or routing, in the
 * order in which httpd tries them. Made in check_config, then immutable. */
#ifndef SZ_VHOST_H
#define SZ_VHOST_H

#include "visibility/sections/section.h"

typedef struct {
    server_rec *server;
    /* Of sz_section *. The roots hold what is outside any other section. */
    apr_array_header_t *roots;
    apr_array_header_t *locations;
    apr_array_header_t *directories;
    apr_array_header_t *proxies;

    apr_array_header_t *mappings[SZ_MAP_KIND_COUNT]; /* of sz_mapping * */
    sz_rewrites rewrites;
} sz_vhost;

/* Read the virtual host of each server that has one of this module's locations.
 */
void sz_vhosts_read(server_rec *main_server, apr_pool_t *pconf,
                    apr_pool_t *ptemp);

const sz_vhost *sz_vhost_of(const server_rec *server);

#endif
