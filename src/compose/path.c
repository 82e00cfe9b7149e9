#include "compose/path.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "compose/style.h"
#include "catalog/siblings.h"

/* allowReserved, less what a path cannot hold. */
#define RESERVED_IN_PATH ":@!$&'()*+,;=%"

#define NO_DOT_SEGMENT                                                         \
    "cannot be or contain the path segment '.' or '..'. Give the resource's "  \
    "own name."

typedef struct {
    sz_wire wire;
    sz_buf *marked; /* the path for sz_siblings_claim() */
    bool has_semicolon;
    bool is_constant; /* the document chose every value */
} path_writer;

static void refuse_segment(sz_wire *wire, const char *problem)
{
    sz_refuse_value(wire->composer, wire->argument, SZ_INVALID_PATH_TYPE,
                    problem);
}

static void refuse_unless_allowed(sz_wire *wire, unsigned allowance,
                                  const char *problem, const char *words)
{
    const sz_argument *argument = wire->argument;
    const char *name =
        argument->former_name ? argument->former_name : argument->name;
    apr_pool_t *pool = wire->composer->pool;

    if (!(argument->allows & allowance) && wire->composer->outcome == SZ_OK) {
        refuse_segment(
            wire, apr_psprintf(pool,
                               "is part of the path and cannot %s, which could "
                               "lead to another route. If the API takes such "
                               "values, the operator can add: SezzleeArgument "
                               "%s %s allow=%s",
                               problem, wire->composer->tool->name,
                               sz_utf8_excerpt(pool, sz_str_of(name)), words));
    }
}

static void refuse_empty(sz_wire *wire)
{
    refuse_unless_allowed(wire, SZ_ALLOW_EMPTY, "be or have an empty segment",
                          "empty");
}

static bool has_shape(sz_str text, sz_str shape)
{
    while (text.len && shape.len) {
        sz_str wanted = sz_str_cut(&shape, '/');
        sz_str segment = sz_str_cut(&text, '/');

        if (sz_str_is(wanted, "**")) {
            return true;
        }
        if (sz_str_is(wanted, "*") ? sz_percent_has_decoded(segment, '/')
                                   : !sz_str_equals(segment, wanted)) {
            return false;
        }
    }
    return !text.len && (!shape.len || sz_str_is(shape, "**"));
}

static void put_segment(sz_wire *wire, sz_str text)
{
    /* A servlet container drops all from the ';' on. */
    if (!text.len || *text.ptr == ';') {
        refuse_empty(wire);
    }
    sz_percent_encode(wire->out, text,
                      wire->argument->allow_reserved ? RESERVED_IN_PATH : "");
}

static void put_segments(sz_wire *wire, sz_str text)
{
    const char *shape = wire->argument->shape;

    /* Azure's ids start with the slash that its templates have too. */
    if (sz_ascii_starts(text, "/")) {
        text = sz_str_after(text, 1);
    }
    if (shape && !has_shape(text, sz_str_of(shape))) {
        refuse_segment(wire, apr_psprintf(wire->composer->pool,
                                          "must have the form %s.", shape));
    }
    while (sz_str_has(text, '/')) {
        put_segment(wire, sz_str_cut(&text, '/'));
        sz_buf_putc(wire->out, '/');
    }
    put_segment(wire, text);
}

static void put_text(sz_wire *wire, sz_str text)
{
    unsigned allows = wire->argument->allows;

    if (sz_percent_has_dot_segment(text)) {
        refuse_segment(wire, NO_DOT_SEGMENT);
    }
    if (sz_percent_has_decoded(text, '/')) {
        refuse_unless_allowed(wire, SZ_ALLOW_ANY_SLASH, "contain '/'",
                              "segments (or allow=encoded-slash, for %2F)");
    }
    if (sz_percent_has_decoded(text, ';')) {
        refuse_unless_allowed(wire, SZ_ALLOW_SEMICOLON, "contain ';'",
                              "semicolon");
        ((path_writer *)wire)->has_semicolon = true;
    }
    if ((allows & SZ_ALLOW_ANY_SLASH) == SZ_ALLOW_SEGMENTS) {
        put_segments(wire, text);
    }
    else {
        put_segment(wire, text);
    }
}

static void open_matrix_pair(sz_wire *wire, sz_str name)
{
    sz_buf_putc(wire->out, ';');
    put_text(wire, name);
    sz_buf_putc(wire->out, '=');
}

static void mark_value(path_writer *path, sz_str written)
{
    const sz_argument *argument = path->wire.argument;
    bool spans = !argument->shape && (argument->allows & SZ_ALLOW_ANY_SLASH)
                 && sz_percent_has_decoded(written, '/');

    if (spans) {
        sz_buf_putc(path->marked, SZ_SIBLINGS_VALUE_START);
    }
    sz_buf_add(path->marked, written);
    if (spans) {
        sz_buf_putc(path->marked, SZ_SIBLINGS_VALUE_END);
    }
    path->is_constant &= argument->source == SZ_FROM_CONSTANT;
}

/* httpd decodes a path before a rewrite rule may copy it into the query. */
static void check_as_query(sz_wire *wire, sz_str written)
{
    sz_composer *composer = wire->composer;

    if (sz_ascii_is_made_of(written, "-._~/")) {
        return;
    }
    const char *text =
        sz_percent_decode(sz_str_dup(composer->pool, written), composer->pool);

    sz_composer_check_copy(composer, wire->argument, sz_str_of(text));
    /* The rule may copy only one of its segments. */
    for (sz_str rest = sz_str_of(text); rest.len;) {
        sz_str segment = sz_str_cut(&rest, '/');

        if (sz_str_has(segment, '&') || sz_str_has(segment, '#')) {
            sz_list_add(&composer->query_breakers,
                        sz_str_dup(composer->pool, segment), composer->pool);
        }
    }
}

static void write_value(path_writer *path, const sz_argument *argument,
                        sz_json value)
{
    sz_wire *wire = &path->wire;
    apr_size_t start = wire->out->len;

    wire->argument = argument;
    if (!(value.type & ~SZ_JSON_NULL)) {
        sz_refuse_value(wire->composer, argument, SZ_MISSING_PATH_PARAMETER,
                        "is part of the path. Give it a value.");
        return;
    }
    sz_style_write(wire, argument, value);
    /* However empty lists nest, they write no more than a label's dot. */
    if (wire->out->len <= start + (argument->style == SZ_STYLE_LABEL)) {
        refuse_empty(wire);
    }
    sz_str written = sz_str_after(sz_buf_str(wire->out), start);

    mark_value(path, written);
    check_as_query(wire, written);
}

static void write_variable(path_writer *path, const sz_binding *binding,
                           sz_str name)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && sz_str_is(name, argument->wire_name)) {
            write_value(path, argument, binding->values[i]);
            return;
        }
    }
    sz_refuse(path->wire.composer, SZ_INTERNAL_ERROR,
              "This operation's path has a part with no argument. Tell the "
              "server's operator.");
}

/* The message names no operation, since that one may be hidden. */
static void refuse_sibling(sz_wire *wire, sz_arguments arguments)
{
    apr_pool_t *pool = wire->composer->pool;
    sz_buf *names = sz_buf_make(pool, 64);

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->place == SZ_IN_PATH
            && argument->source == SZ_FROM_AGENT) {
            sz_buf_puts(names, names->len ? "' or '" : "");
            sz_buf_puts(names, argument->name);
        }
    }
    if (!names->len) {
        refuse_segment(wire, "");
    }
    sz_refuse(wire->composer, SZ_INVALID_PATH_TYPE,
              "This value of '%s' would make the path that of another "
              "operation, so the call was not sent. Give the resource's own "
              "name.",
              sz_buf_cstr(names));
}

void sz_path_write(sz_buf *out, sz_composer *composer,
                   const sz_binding *binding)
{
    const sz_tool *tool = composer->tool;
    apr_size_t start = out->len;

    if (!strchr(tool->path, '{')) {
        sz_buf_puts(out, tool->path);
        return;
    }
    path_writer path = {.wire = {.composer = composer,
                                 .out = out,
                                 .max_len = SZ_HEAD_MAX_BYTES,
                                 .open = open_matrix_pair,
                                 .put = put_text},
                        .marked = sz_buf_make(composer->pool, 128),
                        .is_constant = true};

    for (sz_str rest = sz_str_of(tool->path); rest.len;) {
        sz_str text = sz_str_cut(&rest, '{');

        sz_buf_add(out, text);
        sz_buf_add(path.marked, text);
        if (rest.len) {
            write_variable(&path, binding, sz_str_cut(&rest, '}'));
        }
    }
    if (composer->outcome != SZ_OK) {
        return;
    }
    /* Harmless values can still spell one with the text around them. */
    if (sz_percent_has_dot_segment(sz_str_after(sz_buf_str(out), start))) {
        refuse_segment(&path.wire, NO_DOT_SEGMENT);
    }
    else if (tool->siblings && !path.is_constant
             && sz_siblings_claim(tool, sz_buf_str(path.marked),
                                  path.has_semicolon, composer->pool)) {
        refuse_sibling(&path.wire, binding->arguments);
    }
}
