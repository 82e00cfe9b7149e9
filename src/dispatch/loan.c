#include "dispatch/loan.h"

#include "util_filter.h"

#include "dispatch/transfer.h"
#include "httpd/hook.h"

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

/* A local fetch may be sent by a call, which has a sender of its own. */
static bool is_set_for_a_sender(const sz_transfer *transfer,
                                const char *variable)
{
    for (; transfer; transfer = sz_transfer_of(transfer->sender->connection)) {
        if (apr_table_get(sz_initial_request(transfer->sender)->subprocess_env,
                          variable)) {
            return true;
        }
    }
    return false;
}

/* The sender holds the lock of mod_qos that each of these asks for. */
static int lend_turn(request_rec *r)
{
    static const char *const variables[] = {"QS_Serialize", "QS_SrvSerialize"};
    const sz_transfer *transfer = sz_transfer_of(r->connection);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(variables); i++) {
        if (is_set_for_a_sender(transfer, variables[i])) {
            apr_table_unset(r->subprocess_env, variables[i]);
        }
    }
    return DECLINED;
}

static void register_qos_hook(void)
{
    static const char *const after[] = {"mod_setenvif.c", "mod_setenvifplus.c",
                                        NULL};

    ap_hook_header_parser(lend_turn, after, NULL, APR_HOOK_MIDDLE - 1);
}

/* Every module has been loaded by now. */
static int find_modules(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)plog;
    (void)ptemp;
    dbd = ap_find_linked_module("mod_dbd.c");
    if (ap_find_linked_module("mod_qos.c")) {
        sz_hooks_add(register_qos_hook, pconf);
    }
    return OK;
}

void sz_loan_register_hooks(void)
{
    ap_hook_pre_config(find_modules, NULL, NULL, APR_HOOK_MIDDLE);
}
