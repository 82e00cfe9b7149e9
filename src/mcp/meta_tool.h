/* What a meta-tool is, and the check of its own arguments. One thread at a
 * time. */

#ifndef SZ_META_TOOL_H
#define SZ_META_TOOL_H

#include "mcp/listing.h"
#include "call/call.h"

#define SZ_META_MAX_PARAMETERS 6

#define SZ_READS_ONLY_HINTS                                                    \
    "\"annotations\":{\"readOnlyHint\":true,\"destructiveHint\":false,"        \
    "\"idempotentHint\":true,\"openWorldHint\":false}"

/* One tools/call. */
typedef struct {
    const sz_service *service;
    const sz_lister *lister;
    const sz_invoker *invoker;
    apr_pool_t *pool;

    /* By parameter. Each is of its stated type, or absent. */
    sz_json arguments[SZ_META_MAX_PARAMETERS];

    sz_call call; /* its tool is NULL unless it calls an operation */
    sz_answer answer;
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

/* `object` is an object or absent. A refusal is left in meta->answer. */
bool sz_meta_read_arguments(sz_meta_call *meta, const sz_meta_tool_spec *spec,
                            sz_json object);

/* The answer for a tool that is hidden or does not exist. */
void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool);

#endif
