#include "result/redaction.h"

#include "curation/selection.h"

static bool covers_any(const sz_redaction *redaction, const sz_catalog *catalog)
{
    for (apr_size_t i = 0; i < catalog->count; i++) {
        if (sz_tool_is_named(&catalog->tools[i], redaction->tool_glob)) {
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

sz_sieve *sz_redactions_sieve(const apr_array_header_t *redactions,
                              const sz_tool *tool, sz_sieve_mode mode,
                              apr_pool_t *pool)
{
    sz_sieve *sieve = NULL;

    for (int i = 0; redactions && i < redactions->nelts; i++) {
        const sz_redaction *redaction =
            &APR_ARRAY_IDX(redactions, i, sz_redaction);

        if (!sz_tool_is_named(tool, redaction->tool_glob)) {
            continue;
        }
        sieve = sieve ? sieve : sz_sieve_make(mode, pool);
        for (apr_size_t n = 0; n < redaction->paths.count; n++) {
            sz_sieve_add(sieve, sz_str_of(redaction->paths.items[n]), true);
        }
    }
    return sieve;
}
