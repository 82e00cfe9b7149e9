/* The directives of an endpoint's <Location>. */
#ifndef SZ_SERVER_DIRECTIVES_H
#define SZ_SERVER_DIRECTIVES_H

#include <limits.h>

#include "server/config.h"

#define SZ_ANY_NUMBER INT_MAX

/* The cmd->info of each such directive. */
typedef struct {
    int least_words;
    int most_words;
    /* Returns NULL, or what is wrong with the words, which end with NULL. */
    const char *(*apply)(sz_endpoint *endpoint, cmd_parms *cmd,
                         char *const words[]);
} sz_directive;

/* The TAKE_ARGV handler of them all. */
const char *sz_directive_apply(cmd_parms *cmd, void *dir_config, int count,
                               char *const words[]);

extern const sz_directive sz_directive_openapi;
extern const sz_directive sz_directive_tool;
extern const sz_directive sz_directive_include;
extern const sz_directive sz_directive_exclude;
extern const sz_directive sz_directive_argument;
extern const sz_directive sz_directive_list_mode;
extern const sz_directive sz_directive_instructions;
extern const sz_directive sz_directive_on_unknown;
extern const sz_directive sz_directive_visibility_tier;
extern const sz_directive sz_directive_probe_top_k;
extern const sz_directive sz_directive_probe_concurrency;
extern const sz_directive sz_directive_probe_value;
extern const sz_directive sz_directive_visibility_cache;
extern const sz_directive sz_directive_timeout;
extern const sz_directive sz_directive_max_response_bytes;
extern const sz_directive sz_directive_max_request_bytes;
extern const sz_directive sz_directive_rate_limit;
extern const sz_directive sz_directive_allow_origin;
extern const sz_directive sz_directive_resource;
extern const sz_directive sz_directive_scopes;

#endif
