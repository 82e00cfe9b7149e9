/* Who is calling, as fields for a digest. They come out the same on every node
 * that has the same configuration. `r` is a request that httpd has admitted to
 * an endpoint. Safe from any thread. */
#ifndef SZ_CALLER_KEY_H
#define SZ_CALLER_KEY_H

#include "httpd/config.h"

/* The endpoint itself, whichever virtual host inherits it. */
void sz_caller_key_add_endpoint(sz_buf *fields, const sz_endpoint *endpoint);

/* What the caller cannot change at will: the user whom httpd authenticated,
 * else a verified client certificate, else the caller's network. */
void sz_caller_key_add_proven(sz_buf *fields, request_rec *r);

/* All that a route of this virtual host could take for the caller's identity,
 * whether or not the endpoint has checked it. The fields hold credentials. */
void sz_caller_key_add_identity(sz_buf *fields, request_rec *r,
                                const sz_endpoint *endpoint);

/* The same as format 1 of the store has it, which knows fewer headers. */
void sz_caller_key_add_format_1(sz_buf *fields, request_rec *r);

#endif
