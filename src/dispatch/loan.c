#include "dispatch/loan.h"

#include "util_filter.h"

#include "httpd/arrival.h"

static const module *dbd;

/* ap_dbd_acquire() keeps the connection in the initial request's slot, and
 * gives it back when the pool of the request that opened it ends. */
static void *connection_of(const request_rec *r)
{
    return dbd ? ap_get_module_config(sz_initial_request(r)->request_config,
                                      dbd)
               : NULL;
}

void sz_loan_lend(const request_rec *r, request_rec *borrower)
{
    void *connection = connection_of(r);

    if (connection && !connection_of(borrower)) {
        ap_set_module_config(sz_initial_request(borrower)->request_config, dbd,
                             connection);
    }
}

void sz_loan_adopt(request_rec *r, const request_rec *borrower)
{
    sz_loan_lend(borrower, r);
}

/* mod_session_dbd saves the session as the response leaves. */
void sz_loan_forgo(request_rec *r)
{
    if (connection_of(r)) {
        ap_remove_output_filter_byhandle(r->output_filters, "MOD_SESSION_OUT");
    }
}

static void find_modules(apr_pool_t *pchild, server_rec *server)
{
    (void)pchild;
    (void)server;
    dbd = ap_find_linked_module("mod_dbd.c");
}

void sz_loan_register_hooks(void)
{
    ap_hook_child_init(find_modules, NULL, NULL, APR_HOOK_MIDDLE);
}
