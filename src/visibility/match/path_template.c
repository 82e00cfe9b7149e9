#include "visibility/match/path_template.h"

#include "apr_lib.h"

const char *sz_hole_make(apr_pool_t *pool, sz_hole_kind kind, unsigned index)
{
    return apr_psprintf(pool, SZ_HOLE_MARK "%c%03u", kind, index % 1000);
}

const char *sz_hole_find(const char *template)
{
    const char *hole = strstr(template, SZ_HOLE_MARK);

    return hole && strnlen(hole, SZ_HOLE_LEN) == SZ_HOLE_LEN ? hole : NULL;
}

bool sz_template_has(const char *template, sz_hole_kind kind)
{
    for (const char *hole = sz_hole_find(template); hole;
         hole = sz_hole_find(hole + SZ_HOLE_LEN)) {
        if (sz_hole_kind_of(hole) == kind) {
            return true;
        }
    }
    return false;
}

const char *sz_template_part(apr_pool_t *pool, const char *template,
                             apr_size_t start, apr_size_t end)
{
    for (const char *hole = sz_hole_find(template); hole;
         hole = sz_hole_find(hole + SZ_HOLE_LEN)) {
        apr_size_t from = (apr_size_t)(hole - template);
        apr_size_t to = from + SZ_HOLE_LEN;

        if ((start > from && start < to) || (end > from && end < to)) {
            return SZ_ANY_TEXT;
        }
    }
    return apr_pstrmemdup(pool, template + start, end - start);
}

bool sz_template_admits(const char *segment, const char *name)
{
    const char *first = sz_hole_find(segment);
    const char *tail = segment;

    if (!first) {
        return strcmp(segment, name) == 0;
    }
    for (const char *hole = first; hole; hole = sz_hole_find(tail)) {
        tail = hole + SZ_HOLE_LEN;
    }

    apr_size_t head_len = (apr_size_t)(first - segment);
    apr_size_t len = strlen(name);

    if (len <= head_len + strlen(tail) || strncmp(name, segment, head_len) != 0
        || strcmp(name + len - strlen(tail), tail) != 0) {
        return false;
    }
    if (sz_hole_is_numeric(sz_hole_kind_of(first))) {
        return apr_isdigit(name[head_len]) || name[head_len] == '-';
    }
    return name[head_len] != '.' || !sz_hole_bars_dot(sz_hole_kind_of(first));
}
