/* What a meta-tool is, and the check of its own arguments. One thread at a
 * time. */

#ifndef SZ_META_TOOL_H
#define SZ_META_TOOL_H

#include "mcp/server.h"

#define SZ_META_MAX_PARAMETERS 6

/* `open_world` is "true" or "false". */
#define SZ_READING_HINTS(open_world)                                           \
    "\"annotations\":{\"readOnlyHint\":true,\"destructiveHint\":false,"        \
    "\"idempotentHint\":true,\"openWorldHint\":" open_world "}"
#define SZ_READS_ONLY_HINTS SZ_READING_HINTS("false")

#define SZ_WORST_CASE_HINTS                                                    \
    "\"annotations\":{\"readOnlyHint\":false,\"destructiveHint\":true,"        \
    "\"idempotentHint\":false,\"openWorldHint\":true}"

/* One tools/call. */
typedef struct {
    const sz_service *service;
    const sz_lister *lister;
    const sz_host *host;
    apr_pool_t *pool;
    sz_json id; /* of the JSON-RPC request */

    /* By parameter. Each is of its stated type, or absent. */
    sz_json arguments[SZ_META_MAX_PARAMETERS];

    sz_json given; /* the same as they came, with any that the client added */

    sz_call call; /* its tool is NULL unless it calls an operation */
    sz_answer answer;

    /* Unless NULL, this writes the answer when a call is past the deadline. */
    void (*time_out)(void *baton);
    void *time_out_baton;
} sz_meta_call;

typedef struct {
    const char *name;
    sz_json_type type; /* an array is one of strings */
    bool is_required;
} sz_meta_parameter;

typedef struct {
    const char *name;
    const char *definition; /* its entry in tools/list */
    sz_meta_parameter parameters[SZ_META_MAX_PARAMETERS + 1];
    bool (*is_offered)(const sz_service *service, const sz_lister *lister);
    void (*run)(sz_meta_call *meta);
} sz_meta_tool_spec;

/* The `is_offered` of a tool that SezzleeListMode direct does without. */
bool sz_meta_is_in_search_mode(const sz_service *service,
                               const sz_lister *lister);

/* Fill meta->arguments from meta->given. Members that `spec` does not name are
 * left alone, since some clients add their own to every call. A refusal is left
 * in meta->answer. */
bool sz_meta_read_arguments(sz_meta_call *meta, const sz_meta_tool_spec *spec);

/* The index of the parameter that `key` names, else -1. */
int sz_meta_find_parameter(const sz_meta_tool_spec *spec, sz_json key);

/* Count it against the rate limit. A refusal is left in meta->answer. */
bool sz_meta_charge(sz_meta_call *meta);

/* The answer for a tool that is hidden or does not exist. */
void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool);

#endif
