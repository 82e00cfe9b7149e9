#include "result/redaction.h"

#include "apr_fnmatch.h"

static bool covers(const sz_redaction *redaction, const char *tool_name)
{
    return apr_fnmatch(redaction->tool_glob, tool_name, 0) == APR_SUCCESS;
}

static bool covers_any(const sz_redaction *redaction, const sz_catalog *catalog)
{
    for (apr_size_t i = 0; i < catalog->count; i++) {
        if (covers(redaction, catalog->tools[i].name)) {
            return true;
        }
    }
    return false;
}

const char *sz_redactions_check(const apr_array_header_t *redactions,
                                const sz_catalog *catalog, apr_pool_t *pool)
{
    for (int i = 0; redactions && i < redactions->nelts; i++) {
        const sz_redaction *redaction =
            &APR_ARRAY_IDX(redactions, i, sz_redaction);

        if (!covers_any(redaction, catalog)) {
            return apr_psprintf(pool, "%s: SezzleeRedact: '%s' matches no tool",
                                redaction->origin, redaction->tool_glob);
        }
    }
    return NULL;
}
