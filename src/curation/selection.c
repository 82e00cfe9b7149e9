#include "curation/selection.h"

#include "apr_fnmatch.h"

#include "base/ascii.h"
#include "base/percent.h"

static bool fits(const char *glob, const char *text, int flags)
{
    return apr_fnmatch(glob, text, flags) == APR_SUCCESS;
}

static int name_fits(const char *glob, const sz_operation *operation)
{
    return fits(glob, operation->tool.name, 0);
}

static int method_fits(const char *glob, const sz_operation *operation)
{
    return fits(glob, operation->tool.method, APR_FNM_CASE_BLIND);
}

/* With or without the base path; encoded, or as the document has it. */
static int path_fits(const char *glob, const sz_operation *operation)
{
    const char *path = operation->tool.path;
    const char *decoded =
        sz_percent_decode(path, operation->loader->scratch_pool);

    return fits(glob, path, 0) || fits(glob, operation->own_path, 0)
           || (decoded != path
               && (fits(glob, decoded, 0)
                   || fits(glob,
                           sz_str_dup(operation->loader->scratch_pool,
                                      operation->path_item->key),
                           0)));
}

static int tag_fits(const char *glob, const sz_operation *operation)
{
    for (apr_size_t i = 0; i < operation->tool.tags.count; i++) {
        if (fits(glob, operation->tool.tags.items[i], APR_FNM_CASE_BLIND)) {
            return 1;
        }
    }
    return 0;
}

typedef struct {
    const char *prefix;
    int (*fits)(const char *glob, const sz_operation *operation);
} term_kind;

static const term_kind *kind_of(const char *term)
{
    static const term_kind kinds[] = {{"name=", name_fits},
                                      {"method=", method_fits},
                                      {"path=", path_fits},
                                      {"tag=", tag_fits}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(kinds); i++) {
        if (sz_ascii_starts(sz_str_of(term), kinds[i].prefix)) {
            return &kinds[i];
        }
    }
    return NULL;
}

static bool selects(const sz_selector *selector, const sz_operation *operation)
{
    for (apr_size_t i = 0; i < selector->terms.count; i++) {
        const char *term = selector->terms.items[i];
        const term_kind *kind = kind_of(term);

        if (!kind || !kind->fits(term + strlen(kind->prefix), operation)) {
            return false;
        }
    }
    return true;
}

static void report_no_match(sz_loader *loader, const sz_selector *selector)
{
    const char *line = selector->include ? "SezzleeInclude" : "SezzleeExclude";

    for (apr_size_t i = 0; i < selector->terms.count; i++) {
        const char *term = selector->terms.items[i];

        if (!kind_of(term)) {
            sz_loader_stop(loader,
                           "%s: the selector \"%s\" does not start with name=, "
                           "method=, path= or tag=",
                           selector->origin, term);
        }
        line = apr_pstrcat(loader->scratch_pool, line, " ", term, NULL);
    }
    sz_loader_stop(loader, "%s: %s matches no operation%s", selector->origin,
                   line,
                   selector->terms.count > 1
                       ? "; every selector of a line must match the same one"
                       : "");
}

void sz_selection_apply(sz_loader *loader, const apr_array_header_t *selectors,
                        apr_array_header_t *operations)
{
    if (apr_is_empty_array(selectors)) {
        return;
    }
    const sz_selector *lines = (const sz_selector *)selectors->elts;
    char *has_matched =
        apr_pcalloc(loader->scratch_pool, (apr_size_t)selectors->nelts);
    int kept = 0;

    for (int i = 0; i < operations->nelts; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);
        /* A first line that includes can only mean "nothing but these". */
        bool is_included = !lines[0].include;

        for (int line = 0; line < selectors->nelts; line++) {
            if (lines[line].terms.count && selects(&lines[line], operation)) {
                is_included = lines[line].include;
                has_matched[line] = 1;
            }
        }
        if (is_included) {
            APR_ARRAY_IDX(operations, kept++, sz_operation *) = operation;
        }
    }
    operations->nelts = kept;
    for (int line = 0; line < selectors->nelts; line++) {
        if (!has_matched[line]) {
            report_no_match(loader, &lines[line]);
        }
    }
}
