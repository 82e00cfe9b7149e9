/* Tells a token that is not meant for an endpoint (401) from one that lacks a
 * scope (403). httpd gives both one status, and admits the first unless a rule
 * asks for its audience. Safe from any thread. */
#ifndef SZ_AUDIENCE_H
#define SZ_AUDIENCE_H

void sz_audience_register_hooks(void);

#endif
