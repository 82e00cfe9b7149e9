#include "visibility/routes/start.h"

#include "visibility/routes/choices.h"
#include "base/ascii.h"
#include "base/percent.h"
#include "httpd/config.h"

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

static void put_slash_or_not(sz_walk *walk, sz_buf *path, bool is_possible)
{
    sz_buf_puts(path, is_possible && sz_walk_choose(walk, 2) ? "/" : "");
}

static void put_text(sz_walk *walk, sz_buf *path, const sz_argument *argument,
                     unsigned index)
{
    bool starts_segment = sz_ascii_ends(sz_buf_str(path), "/");
    bool is_dotted = walk->has_odd_values || !starts_segment;
    sz_hole_kind kind = is_dotted ? SZ_HOLE_DOTTED_SEGMENT : SZ_HOLE_SEGMENT;

    /* Any other slash is refused by the call, or stays encoded. */
    if (!argument->allow_reserved
        || !sz_config_decodes_slashes(walk->builder->vhost->server)) {
        sz_buf_puts(path, sz_hole_make(walk->pool, kind, index));
    }
    else if (walk->has_odd_values && sz_walk_choose(walk, 2)) {
        sz_buf_putc(path, '/');
    }
    else {
        kind = is_dotted ? SZ_HOLE_DOTTED_SEGMENTS : SZ_HOLE_SEGMENTS;
        put_slash_or_not(walk, path, !starts_segment);
        sz_buf_puts(path, sz_hole_make(walk->pool, kind, index));
        put_slash_or_not(walk, path, walk->has_odd_values);
    }
    walk->takes_text = true;
}

/* A call checks an agent's value for its type alone: no enum, format or bound.
 * It does not check what the server fills in. */
static void put_value(sz_walk *walk, sz_buf *path, const sz_argument *argument,
                      unsigned index)
{
    bool is_matrix = argument->style == SZ_STYLE_MATRIX;
    unsigned types = argument->source == SZ_FROM_AGENT && !is_matrix
                         ? argument->types & ~SZ_JSON_NULL
                         : 0;
    sz_json constant = argument->constant;

    sz_buf_puts(path, argument->style == SZ_STYLE_LABEL ? "." : "");
    sz_buf_puts(path, is_matrix ? ";" : "");
    if (argument->source == SZ_FROM_CONSTANT && !is_matrix
        && argument->style != SZ_STYLE_CONTENT
        && (constant.type & (SZ_JSON_STRING | SZ_JSON_INTEGER))) {
        sz_percent_encode(path,
                          constant.type == SZ_JSON_STRING
                              ? sz_json_string(walk->pool, constant)
                              : constant.text,
                          "");
    }
    else if (types == SZ_JSON_BOOLEAN) {
        sz_buf_puts(path, sz_walk_choose(walk, 2) ? "true" : "false");
    }
    else if ((types & ~SZ_JSON_NUMBER) == SZ_JSON_INTEGER) {
        sz_buf_puts(path, sz_hole_make(walk->pool,
                                       types & SZ_JSON_NUMBER ? SZ_HOLE_NUMBER
                                                              : SZ_HOLE_INTEGER,
                                       index));
    }
    else {
        put_text(walk, path, argument, index);
    }
}

/* Percent-encoded, as the tool's own path is. */
static char *path_template(sz_walk *walk)
{
    sz_buf *path = sz_buf_make(walk->pool, strlen(walk->tool->path) + 64);
    unsigned holes = 0;

    for (sz_str rest = sz_str_of(walk->tool->path); rest.len;) {
        sz_buf_add(path, sz_str_cut(&rest, '{'));

        const sz_argument *argument =
            path_argument(walk->tool, sz_str_cut(&rest, '}'));

        if (argument) {
            put_value(walk, path, argument, ++holes);
        }
    }
    return sz_str_dup(walk->pool, sz_buf_str(path));
}

static const char *query_template(const sz_tool *tool)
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

void sz_walk_start_request(sz_walk *walk)
{
    const char *method = walk->tool->method;
    const char *query = query_template(walk->tool);
    char *path = path_template(walk);
    char *line = apr_pstrcat(walk->pool, method, " ", path,
                             *query && !sz_hole_find(query) ? "?" : "", query,
                             " HTTP/1.1", NULL);

    /* In the request line, the plus of an exponent is still encoded. */
    for (char *hole = line;
         (hole = ap_strstr(hole, SZ_HOLE_MARK "5")) != NULL;) {
        hole[sizeof(SZ_HOLE_MARK) - 1] = SZ_HOLE_SEGMENT;
    }
    walk->request_line = line;
    walk->pass.query = query;
    ap_unescape_url_keep2f(
        path, sz_config_decodes_slashes(walk->builder->vhost->server));
    sz_walk_start_pass(walk, method, path, false);
}
