/* Takes requests for this module's locations to their handlers, past a
 * catch-all ProxyPass or rewrite, and refuses what must be refused before
 * authentication. */
#ifndef SZ_CLAIM_H
#define SZ_CLAIM_H

void sz_claim_register_hooks(void);

#endif
