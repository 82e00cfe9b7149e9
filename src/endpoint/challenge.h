/* Merges the metadata's URL and the scopes into the WWW-Authenticate header
 * with which another module refuses a request for an endpoint. */
#ifndef SZ_CHALLENGE_H
#define SZ_CHALLENGE_H

void sz_challenge_register_hooks(void);

#endif
