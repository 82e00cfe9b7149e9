#include "visibility/match/path_template.h"

#include "apr_lib.h"

#define INDEX_AT (SZ_HOLE_LEN - 3)

const char *sz_hole_make(apr_pool_t *pool, sz_hole_kind kind, unsigned index)
{
    return apr_psprintf(pool, SZ_HOLE_MARK "%c%03u", kind, index % 1000);
}

static bool is_hole(const char *mark)
{
    return strspn(mark, "0123456789") >= SZ_HOLE_LEN
           && sz_hole_kind_of(mark) >= SZ_HOLE_SEGMENT
           && sz_hole_kind_of(mark) < SZ_HOLE_SEGMENT + SZ_HOLE_KIND_COUNT;
}

const char *sz_hole_find(const char *template)
{
    const char *mark = strstr(template, SZ_HOLE_MARK);

    while (mark && !is_hole(mark)) {
        mark = strstr(mark + 1, SZ_HOLE_MARK);
    }
    return mark;
}

sz_str sz_template_head(const char *template)
{
    const char *hole = sz_hole_find(template);

    return hole ? (sz_str){template, (apr_size_t)(hole - template)}
                : sz_str_of(template);
}

const char *sz_template_fill(apr_pool_t *pool, const char *template,
                             sz_names values)
{
    const char *hole = sz_hole_find(template);
    apr_size_t index = 0;

    if (!hole) {
        return template;
    }
    for (apr_size_t i = INDEX_AT; i < SZ_HOLE_LEN; i++) {
        index = 10 * index + (apr_size_t)(hole[i] - '0');
    }
    return apr_pstrcat(
        pool, apr_pstrmemdup(pool, template, (apr_size_t)(hole - template)),
        index && index <= values.count ? values.items[index - 1] : SZ_ANY_TEXT,
        sz_template_fill(pool, hole + SZ_HOLE_LEN, values), NULL);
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
