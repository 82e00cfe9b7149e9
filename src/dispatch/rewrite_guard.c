#include "dispatch/rewrite_guard.h"

#include "http_protocol.h"
#include "http_request.h"

#include "dispatch/dispatch.h"
#include "httpd/log.h"

static bool has_copied_value(const request_rec *r, const sz_request *request)
{
    const char *composed = strchr(request->target, '?');

    if (composed && !strcmp(r->args, composed + 1)) {
        return false;
    }
    for (int i = 0; i < request->query_breakers->nelts; i++) {
        if (ap_strcasestr(r->args, APR_ARRAY_IDX(request->query_breakers, i,
                                                 const char *))) {
            return true;
        }
    }
    return false;
}

/* As an API would, since httpd's own error pages do not reach the agent. */
static int refuse(request_rec *r)
{
    r->status = HTTP_BAD_REQUEST;
    ap_set_content_type(r, "application/json");
    ap_rputs("{\"message\":\"On this server a path value cannot hold '&' or "
             "'#'. The operator can allow them with the B flag of "
             "RewriteRule.\"}",
             r);
    return DONE;
}

static int check_query(request_rec *r)
{
    const sz_delivery *call = r->args ? sz_delivery_of(r->connection) : NULL;

    if (!call || !call->request->query_breakers
        || !has_copied_value(r, call->request)) {
        return DECLINED;
    }
    ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, r,
                  SZ_LOGNO(0190) "a rewrite copied a path value of %s into the "
                                 "query unescaped, so the call was refused; "
                                 "give that RewriteRule the B flag",
                  call->request->tool->name);
    return r->main ? HTTP_BAD_REQUEST : refuse(r);
}

void sz_rewrite_guard_register_hooks(void)
{
    ap_hook_fixups(check_query, NULL, NULL, APR_HOOK_REALLY_LAST);
}
