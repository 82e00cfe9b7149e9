#include "authz/authz.h"

#include "authz/guard.h"
#include "authz/policy.h"
#include "authz/visibility.h"

void *sz_authz_create_dir_config(apr_pool_t *pool, char *path)
{
    (void)path;
    return apr_pcalloc(pool, sizeof(void *));
}
void *sz_authz_merge_dir_config(apr_pool_t *pool, void *base, void *add)
{
    (void)pool;
    (void)base;
    return add;
}
const char *sz_section_note(cmd_parms *cmd, void *dir_config, const char *args)
{
    (void)cmd;
    (void)dir_config;
    (void)args;
    return NULL;
}
static int pre_config(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)plog;
    (void)ptemp;
    sz_policy_reset(pconf);
    sz_guard_reset(pconf);
    return OK;
}
void sz_authz_register_hooks(apr_pool_t *pool)
{
    sz_policy_register(pool);
    ap_hook_pre_config(pre_config, NULL, NULL, APR_HOOK_LAST);
}

/* No rule is read yet, so every tool is undecided. */
void sz_visibility_view(request_rec *r, const sz_endpoint *endpoint,
                        sz_view *view)
{
    static const unsigned char verdicts[] = {SZ_UNKNOWN};
    apr_size_t count = endpoint->service.catalog->count;

    *view = (sz_view){apr_pcalloc(r->pool, count * sizeof(apr_uint32_t)),
                      verdicts,
                      {[SZ_UNKNOWN] = count},
                      SZ_UNKNOWN};
}
sz_verdict sz_visibility_of(request_rec *r, const sz_endpoint *endpoint,
                            const sz_tool *tool)
{
    (void)r;
    (void)endpoint;
    (void)tool;
    return SZ_UNKNOWN;
}
sz_verdict sz_visibility_probe(request_rec *r, const sz_endpoint *endpoint,
                               const sz_tool *tool)
{
    return sz_visibility_of(r, endpoint, tool);
}
sz_explanation sz_visibility_explain(request_rec *r,
                                     const sz_endpoint *endpoint,
                                     const sz_tool *tool)
{
    return (sz_explanation){sz_visibility_of(r, endpoint, tool),
                            "its rules were not read",
                            {NULL, 0}};
}
int sz_visibility_is_guarded(request_rec *r)
{
    return r->user != NULL;
}
