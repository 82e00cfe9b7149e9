/* The templates with which a tool's walk begins. */
#include "authz/walk.h"

static const sz_argument *path_argument(const sz_tool *tool, sz_str name)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && sz_str_is(name, argument->wire_name)) {
            return argument;
        }
    }
    return NULL;
}

static void put_hole(sz_buf *path, const sz_argument *argument, unsigned index)
{
    /* A call refuses any other slash that httpd would take for one. */
    sz_hole_kind kind = argument && argument->allow_reserved ? SZ_HOLE_SEGMENTS
                                                             : SZ_HOLE_SEGMENT;

    if (argument && argument->style == SZ_STYLE_LABEL) {
        sz_buf_putc(path, '.');
    }
    if (argument && argument->style == SZ_STYLE_MATRIX) {
        sz_buf_putc(path, ';');
    }
    else if (argument && (argument->types & ~SZ_JSON_NULL) == SZ_JSON_INTEGER) {
        kind = SZ_HOLE_INTEGER;
    }
    sz_buf_puts(path, sz_hole_make(path->pool, kind, index));
}

const char *sz_path_template(const sz_tool *tool, apr_pool_t *pool)
{
    sz_buf *path = sz_buf_make(pool, strlen(tool->path) + 64);
    unsigned holes = 0;

    for (const char *at = tool->path; *at; at++) {
        const char *end = *at == '{' ? ap_strchr_c(at, '}') : NULL;

        if (end) {
            sz_str name = {at + 1, (apr_size_t)(end - at - 1)};

            put_hole(path, path_argument(tool, name), ++holes);
            at = end;
        }
        else {
            sz_buf_putc(path, *at);
        }
    }
    return sz_buf_cstr(path);
}

const char *sz_query_template(const sz_tool *tool)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if ((argument->place == SZ_IN_QUERY
             || argument->place == SZ_IN_QUERYSTRING)
            && argument->source != SZ_FROM_NOWHERE) {
            return SZ_ANY_TEXT;
        }
    }
    return tool->fixed_query ? tool->fixed_query : "";
}
