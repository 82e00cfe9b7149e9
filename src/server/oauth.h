/* OAuth discovery: RFC 9728 metadata, and the challenge that points to it. */
#ifndef SZ_SERVER_OAUTH_H
#define SZ_SERVER_OAUTH_H

void sz_oauth_register_hooks(void);

#endif
