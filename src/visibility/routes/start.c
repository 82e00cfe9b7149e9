#include "visibility/routes/start.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "httpd/config.h"
#include "visibility/routes/choices.h"

/* Of the values of a path's enums. Past it, an enum stands for any text. */
#define MAX_COMBINATIONS 64
#define TEXT_SAMPLE "sample"

typedef struct {
    sz_walk *walk;
    sz_buf *text; /* percent-encoded, as the tool's own path is */
    apr_size_t combinations;
    bool has_mark; /* its own text could be taken for a hole */
} path_writer;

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

/* NULL unless the argument is a constant with one spelling. */
static const char *constant_of(const sz_argument *argument, apr_pool_t *pool)
{
    sz_json constant = argument->constant;

    if (argument->source != SZ_FROM_CONSTANT
        || argument->style == SZ_STYLE_CONTENT
        || !(constant.type & (SZ_JSON_STRING | SZ_JSON_INTEGER))) {
        return NULL;
    }
    return sz_str_dup(pool, sz_json_text(pool, constant));
}

static void put_known(path_writer *path, const sz_argument *argument,
                      const char *value)
{
    path->has_mark |= sz_hole_find(value) != NULL;
    sz_percent_encode(path->text, sz_str_of(value),
                      argument->allows & SZ_ALLOW_SEGMENTS ? "/" : "");
}

static void put_hole(path_writer *path, sz_hole_kind kind, const char *first,
                     const char *second)
{
    sz_buf_puts(path->text, sz_walk_hole(path->walk, kind, first, second));
}

static void put_slash_or_not(path_writer *path, bool is_possible)
{
    sz_buf_puts(path->text,
                is_possible && sz_walk_choose(path->walk, 2) ? "/" : "");
}

static void put_text(path_writer *path, unsigned allows, const char *sample)
{
    sz_walk *walk = path->walk;
    bool is_odd = walk->takes_odd_values;
    bool starts_segment = sz_ascii_ends(sz_buf_str(path->text), "/");
    bool is_dotted = is_odd || !starts_segment;
    /* Where both are allowed, a call encodes the slash. */
    bool is_encoded = (allows & SZ_ALLOW_ENCODED_SLASH) != 0;
    bool decodes_slashes =
        is_encoded && sz_config_decodes_slashes(walk->builder->vhost->server);

    walk->skipped_odd_values = true;
    if (is_odd && (allows & SZ_ALLOW_EMPTY) && sz_walk_choose(walk, 2)) {
        return;
    }
    if (is_encoded ? !decodes_slashes : !(allows & SZ_ALLOW_SEGMENTS)) {
        put_hole(path, is_dotted ? SZ_HOLE_DOTTED_SEGMENT : SZ_HOLE_SEGMENT,
                 sample, "42");
    }
    else if (is_odd && decodes_slashes && sz_walk_choose(walk, 2)) {
        sz_buf_putc(path->text, '/');
    }
    else {
        put_slash_or_not(path, decodes_slashes && !starts_segment);
        put_hole(path, is_dotted ? SZ_HOLE_DOTTED_SEGMENTS : SZ_HOLE_SEGMENTS,
                 sample, "42/sample");
        put_slash_or_not(path, decodes_slashes && is_odd);
    }
}

/* As in a gRPC template, a star is a segment, and two are the rest, if any. */
static void put_shape(path_writer *path, const sz_argument *argument)
{
    const char *slash = "";

    for (sz_str rest = sz_str_of(argument->shape); rest.len; slash = "/") {
        sz_str segment = sz_str_cut(&rest, '/');
        bool is_rest = sz_str_is(segment, "**");

        if (is_rest && *slash && !rest.len && sz_walk_choose(path->walk, 2)) {
            return;
        }
        sz_buf_puts(path->text, slash);
        if (sz_str_has(segment, '*')) {
            put_text(path, is_rest ? SZ_ALLOW_SEGMENTS : 0, TEXT_SAMPLE);
        }
        else {
            put_known(path, argument, sz_str_dup(path->walk->pool, segment));
        }
        rest.len = is_rest ? 0 : rest.len;
    }
}

static sz_names choices_of(const sz_argument *argument, unsigned types)
{
    static const char *const booleans[] = {"false", "true"};

    if (types && argument->choices.count) {
        return argument->choices;
    }
    return (sz_names){booleans, types == SZ_JSON_BOOLEAN ? 2 : 0};
}

/* A call checks an agent's value for its type and enum, but not its format or
 * bounds. It does not check what the server fills in. */
static void put_value(path_writer *path, const sz_argument *argument)
{
    bool is_matrix = argument->style == SZ_STYLE_MATRIX;
    bool is_checked = argument->source == SZ_FROM_AGENT && !is_matrix
                      && argument->style != SZ_STYLE_CONTENT;
    unsigned types = is_checked ? argument->types & ~SZ_JSON_NULL : 0;
    const char *constant =
        is_matrix ? NULL : constant_of(argument, path->walk->pool);
    sz_names choices = choices_of(argument, types);

    sz_buf_puts(path->text, argument->style == SZ_STYLE_LABEL ? "." : "");
    sz_buf_puts(path->text, is_matrix ? ";" : "");
    if (constant) {
        put_known(path, argument, constant);
    }
    else if (choices.count
             && path->combinations * choices.count <= MAX_COMBINATIONS) {
        path->combinations *= choices.count;
        put_known(
            path, argument,
            choices.items[sz_walk_choose(path->walk, (int)choices.count)]);
    }
    else if (is_checked && argument->shape) {
        put_shape(path, argument);
    }
    else if ((types & ~SZ_JSON_NUMBER) == SZ_JSON_INTEGER) {
        put_hole(path,
                 types & SZ_JSON_NUMBER ? SZ_HOLE_NUMBER : SZ_HOLE_INTEGER, "1",
                 "42");
    }
    else {
        put_text(path, argument->allows,
                 argument->sample ? argument->sample : TEXT_SAMPLE);
    }
}

static char *path_template(sz_walk *walk)
{
    const sz_tool *tool = walk->tool;
    path_writer path = {walk, sz_buf_make(walk->pool, strlen(tool->path) + 64),
                        1, sz_hole_find(tool->path) != NULL};

    for (sz_str rest = sz_str_of(tool->path); rest.len;) {
        sz_buf_add(path.text, sz_str_cut(&rest, '{'));

        const sz_argument *argument =
            path_argument(tool, sz_str_cut(&rest, '}'));

        if (argument) {
            put_value(&path, argument);
        }
    }
    if (path.has_mark) {
        sz_walk_end(walk, SZ_ENDS_UNKNOWN,
                    "the path has the digits " SZ_HOLE_MARK
                    ", with which listing marks a parameter");
    }
    return sz_str_dup(walk->pool, sz_buf_str(path.text));
}

static bool is_in_query(const sz_argument *argument)
{
    return (argument->place == SZ_IN_QUERY
            || argument->place == SZ_IN_QUERYSTRING)
           && argument->source != SZ_FROM_NOWHERE;
}

/* The query of a call with every argument, or with no more than it must have.
 * It starts with "?" unless it is empty. */
static const char *sample_query(const sz_tool *tool, bool is_full,
                                apr_pool_t *pool)
{
    sz_buf *query = sz_buf_make(pool, 128);

    if (tool->fixed_query) {
        sz_buf_putc(query, '?');
        sz_buf_puts(query, tool->fixed_query);
    }
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (is_in_query(argument)
            && (is_full || argument->required
                || argument->source != SZ_FROM_AGENT)) {
            const char *constant = constant_of(argument, pool);
            const char *sample = argument->sample ? argument->sample : "1";

            sz_buf_putc(query, query->len ? '&' : '?');
            sz_percent_encode(query, sz_str_of(argument->wire_name), "");
            sz_buf_putc(query, '=');
            sz_percent_encode(query, sz_str_of(constant ? constant : sample),
                              "");
        }
    }
    return sz_buf_cstr(query);
}

/* Sets pass.query, and returns the query as the request line has it. */
static const char *start_query(sz_walk *walk)
{
    const char *least = sample_query(walk->tool, false, walk->pool);
    bool varies = false;

    for (apr_size_t i = 0; i < walk->tool->arguments.count; i++) {
        varies |= is_in_query(&walk->tool->arguments.items[i]);
    }
    if (!varies) {
        walk->pass.query = least + (*least == '?');
        return least;
    }

    const char *full = sample_query(walk->tool, true, walk->pool);

    walk->pass.query =
        sz_walk_hole(walk, SZ_HOLE_ANY, least + (*least == '?'), full + 1);
    return sz_walk_hole(walk, SZ_HOLE_ANY, least, full);
}

void sz_walk_start_request(sz_walk *walk)
{
    const char *method = walk->tool->method;
    char *path = path_template(walk);
    char *encoded = apr_pstrdup(walk->pool, path);

    /* Until the path is decoded, the plus of an exponent is "%2B". */
    for (char *hole = encoded; (hole = ap_strstr(hole, SZ_HOLE_MARK "5"));) {
        hole[sizeof(SZ_HOLE_MARK) - 1] = SZ_HOLE_SEGMENT;
    }
    walk->encoded_path = encoded;
    walk->encoded_query = start_query(walk);
    walk->pass.request_line =
        apr_pstrcat(walk->pool, method, " ", encoded, walk->encoded_query,
                    " HTTP/1.1", NULL);
    APR_ARRAY_PUSH(walk->uris, const char *) = encoded;
    ap_unescape_url_keep2f(
        path, sz_config_decodes_slashes(walk->builder->vhost->server));
    sz_walk_start_pass(walk, method, path, false);
}
