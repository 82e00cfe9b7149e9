/* What another module keeps for one request until it ends, lent to the requests
 * that run on its behalf. Each would otherwise wait for a second one while the
 * first is held, and enough of them at once would wait for ever. The requests
 * take turns on one thread, and have one virtual host. */
#ifndef SZ_LOAN_H
#define SZ_LOAN_H

#include "httpd.h"

void sz_loan_register_hooks(void);

/* Let `borrower` use the mod_dbd connection of `r`, if that has one. */
void sz_loan_lend(const request_rec *r, request_rec *borrower);

/* Let `r` use, and lend, a connection that `borrower` has opened. The pool of
 * `borrower` must last as long as that of `r`. */
void sz_loan_adopt(request_rec *r, const request_rec *borrower);

/* Keep the response of `r` from using what a running call has borrowed. */
void sz_loan_forgo(request_rec *r);

#endif
