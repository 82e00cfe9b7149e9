#include "curation/selection.h"

#include "apr_fnmatch.h"

#include "base/ascii.h"
#include "base/percent.h"

static bool fits(const char *glob, const char *text, int flags)
{
    return apr_fnmatch(glob, text, flags) == APR_SUCCESS;
}

static bool any_fits(const char *glob, sz_names texts, int flags)
{
    for (apr_size_t i = 0; i < texts.count; i++) {
        if (fits(glob, texts.items[i], flags)) {
            return true;
        }
    }
    return false;
}

bool sz_tool_is_named(const sz_tool *tool, const char *glob)
{
    return fits(glob, tool->name, 0) || any_fits(glob, tool->former_names, 0);
}

/* With or without the base path; encoded, or as the document has it. */
static bool path_fits(const char *glob, const sz_tool *tool, apr_pool_t *pool)
{
    const char *const spellings[] = {tool->path, tool->own_path,
                                     tool->written_path,
                                     sz_percent_decode(tool->path, pool)};

    return any_fits(glob, (sz_names){spellings, SZ_COUNT_OF(spellings)}, 0);
}

typedef enum {
    BY_NAME,
    BY_API,
    BY_METHOD,
    BY_PATH,
    BY_TAG,
    BY_NOTHING
} term_kind;

static term_kind kind_of(const char *term)
{
    static const char *const prefixes[BY_NOTHING] = {
        "name=", "api=", "method=", "path=", "tag="};
    term_kind kind = BY_NAME;

    while (kind < BY_NOTHING
           && !sz_ascii_starts(sz_str_of(term), prefixes[kind])) {
        kind++;
    }
    return kind;
}

static bool term_fits(const char *term, const sz_tool *tool, apr_pool_t *pool)
{
    const char *glob = term + strcspn(term, "=") + 1;

    switch (kind_of(term)) {
    case BY_NAME:
        return sz_tool_is_named(tool, glob);
    case BY_API:
        return tool->api->name && fits(glob, tool->api->name, 0);
    case BY_METHOD:
        return fits(glob, tool->method, APR_FNM_CASE_BLIND);
    case BY_PATH:
        return path_fits(glob, tool, pool);
    case BY_TAG:
        return any_fits(glob, tool->tags, APR_FNM_CASE_BLIND);
    default:
        return false;
    }
}

const char *sz_selector_check(sz_names terms, apr_pool_t *pool)
{
    for (apr_size_t i = 0; i < terms.count; i++) {
        if (kind_of(terms.items[i]) == BY_NOTHING) {
            return apr_psprintf(
                pool,
                "the selector \"%s\" does not start with name=, "
                "api=, method=, path= or tag=",
                terms.items[i]);
        }
    }
    return NULL;
}

bool sz_selector_matches(sz_names terms, const sz_tool *tool, apr_pool_t *pool)
{
    for (apr_size_t i = 0; i < terms.count; i++) {
        if (!term_fits(terms.items[i], tool, pool)) {
            return false;
        }
    }
    return terms.count > 0;
}

/* "file:line: SezzleeExclude tag=admin" */
static const char *quote(const sz_selector *selector, apr_pool_t *pool)
{
    sz_buf *line = sz_buf_make(pool, 0);

    sz_buf_puts(line, selector->origin);
    sz_buf_puts(line,
                selector->include ? ": SezzleeInclude" : ": SezzleeExclude");
    for (apr_size_t i = 0; i < selector->terms.count; i++) {
        sz_buf_putc(line, ' ');
        sz_buf_puts(line, selector->terms.items[i]);
    }
    return sz_buf_cstr(line);
}

static void apply_line(sz_loader *loader, const sz_selector *selector,
                       const apr_array_header_t *operations)
{
    apr_pool_t *pool = loader->scratch_pool;
    const char *line = quote(selector, pool);
    const char *fault = sz_selector_check(selector->terms, pool);
    bool has_matched = false;

    if (fault) {
        sz_loader_stop(loader, "%s: %s", selector->origin, fault);
    }
    for (int i = 0; i < operations->nelts; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);

        if (sz_selector_matches(selector->terms, &operation->tool, pool)) {
            operation->exclusion = selector->include ? NULL : line;
            has_matched = true;
        }
    }
    if (!has_matched) {
        sz_loader_stop(
            loader, "%s matches no operation%s", line,
            selector->terms.count > 1
                ? "; every selector of a line must match the same one"
                : "");
    }
}

void sz_selection_apply(sz_loader *loader, const apr_array_header_t *selectors,
                        const apr_array_header_t *operations)
{
    if (apr_is_empty_array(selectors)) {
        return;
    }
    const sz_selector *lines = (const sz_selector *)selectors->elts;

    /* A first line that includes can only mean "nothing but these". */
    for (int i = 0; i < operations->nelts && lines[0].include; i++) {
        APR_ARRAY_IDX(operations, i, sz_operation *)->exclusion =
            "no SezzleeInclude line matches it";
    }
    for (int i = 0; i < selectors->nelts; i++) {
        apply_line(loader, &lines[i], operations);
    }
}
