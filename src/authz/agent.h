/* `Require sezzlee-agent`: whether a request is the call of a tool. Written
 * while the configuration is read, then safe from any thread. */
#ifndef SZ_AGENT_H
#define SZ_AGENT_H

#include "httpd/config.h"

#define SZ_AGENT_PROVIDER "sezzlee-agent"

/* What the provider makes of its arguments. */
typedef struct {
    apr_array_header_t *globs; /* of const char * */
    const char *origin;
    bool is_checked;
    const char *unmatched; /* once checked: a glob that names no tool */
} sz_agent_rule;

void sz_agent_register_hooks(apr_pool_t *pool);

/* Whether the globs of a rule cover a tool. */
bool sz_agent_covers_tool(const apr_array_header_t *globs, const sz_tool *tool);

/* The first of its globs that names no tool; else NULL. Such a rule refuses
 * every call that meets it, since it may have been meant for that very tool. */
const char *sz_agent_unmatched_glob(const sz_agent_rule *rule);

#endif
