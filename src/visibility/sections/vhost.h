/* The sections of one virtual host that bear on access or routing, in the
 * order in which httpd tries them. What it inherits is shared with the main
 * server. Made in check_config, then immutable. */
#ifndef SZ_VHOST_H
#define SZ_VHOST_H

#include "visibility/sections/section.h"

/* What the main server, or a <VirtualHost>, says itself. */
typedef struct {
    const sz_section *root; /* the lines outside any other section */
    const apr_array_header_t *locations; /* of sz_section * */
    const apr_array_header_t *proxies;   /* of sz_section * */
} sz_server_layer;

typedef struct {
    server_rec *server;
    const core_server_config *core;
    int layer_count;
    sz_server_layer layers[2]; /* the main server's first */

    /* Of both layers, merged. */
    const apr_array_header_t *directories; /* of sz_section * */
    const apr_array_header_t
        *mappings[SZ_MAP_KIND_COUNT]; /* of sz_mapping *, or NULL */
    sz_rewrites rewrites;
} sz_vhost;

/* Reads each server that has one of this module's locations. */
void sz_vhosts_read(server_rec *main_server, apr_pool_t *pconf,
                    apr_pool_t *ptemp);

const sz_vhost *sz_vhost_of(const server_rec *server);

#endif
