#include "compose/target.h"

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/media.h"
#include "compose/form.h"
#include "base/percent.h"

#define NO_DOT_SEGMENT                                                         \
    "cannot be or contain the path segment '.' or '..'. Give the resource's "  \
    "own name."

static void refuse_segment(sz_wire *wire, const char *problem)
{
    sz_refuse_value(wire->composer, wire->argument, SZ_INVALID_PATH_TYPE,
                    problem);
}

static void put_segment(sz_wire *wire, sz_str text)
{
    if (!text.len) {
        refuse_segment(wire, "is part of the path and cannot be empty.");
    }
    else if (sz_percent_has_dot_segment(text)) {
        refuse_segment(wire, NO_DOT_SEGMENT);
    }
    else if (wire->composer->caller->decodes_slashes
             && !wire->argument->allow_reserved && sz_str_has(text, '/')) {
        refuse_segment(wire,
                       "cannot contain '/': under this server's "
                       "'AllowEncodedSlashes On' it would lead to another "
                       "route. The operator can set 'AllowEncodedSlashes "
                       "NoDecode'.");
    }
    sz_percent_encode(wire->out, text, "");
}

static void open_matrix_pair(sz_wire *wire, sz_str name)
{
    sz_buf_putc(wire->out, ';');
    put_segment(wire, name);
    sz_buf_putc(wire->out, '=');
}

static void write_path_value(sz_wire *wire, const sz_binding *binding,
                             sz_str name)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];
        sz_json value = binding->values[i];

        if (argument->place != SZ_IN_PATH
            || !sz_str_is(name, argument->wire_name)) {
            continue;
        }
        wire->argument = argument;
        if (!value.type || value.type == SZ_JSON_NULL) {
            sz_refuse_value(wire->composer, argument, SZ_MISSING_PATH_PARAMETER,
                            "is part of the path. Give it a value.");
            return;
        }
        /* However empty lists nest, they write no more than a label's dot. */
        apr_size_t empty_len =
            wire->out->len + (argument->style == SZ_STYLE_LABEL);
        sz_style_write(wire, argument, value);
        if (wire->out->len <= empty_len) {
            put_segment(wire, (sz_str){0});
        }
        return;
    }
    sz_refuse(wire->composer, SZ_INTERNAL_ERROR,
              "This operation's path has a part with no argument. Tell the "
              "server's operator.");
}

static void write_path(sz_buf *out, sz_composer *composer,
                       const sz_binding *binding)
{
    apr_size_t start = out->len;
    sz_wire wire = {.composer = composer,
                    .out = out,
                    .max_len = SZ_HEAD_MAX_BYTES,
                    .open = open_matrix_pair,
                    .put = put_segment};

    for (sz_str rest = sz_str_of(composer->tool->path); rest.len;) {
        sz_buf_add(out, sz_str_cut(&rest, '{'));
        if (rest.len) {
            write_path_value(&wire, binding, sz_str_cut(&rest, '}'));
        }
    }
    /* Harmless values can still spell one with the text around them. */
    if (wire.argument
        && sz_percent_has_dot_segment(sz_str_after(sz_buf_str(out), start))) {
        refuse_segment(&wire, NO_DOT_SEGMENT);
    }
}

static void write_querystring(sz_form *form, const sz_argument *argument,
                              sz_json value)
{
    sz_wire *wire = &form->wire;
    sz_media_kind kind = sz_media_read(argument->media_type).kind;

    if (kind == SZ_MEDIA_FORM) {
        sz_form_write_whole(form, argument, value);
        return;
    }
    sz_str text = kind == SZ_MEDIA_JSON
                      ? sz_json_compact(value.text, wire->composer->pool)
                      : sz_style_scalar(wire->composer, argument, value);

    sz_buf_puts(wire->out, wire->out->len > form->start ? "&" : "");
    sz_percent_encode(wire->out, text, "");
    wire->argument = argument;
    sz_wire_is_sound(wire);
}

static void write_query(sz_buf *out, sz_composer *composer,
                        const sz_binding *binding)
{
    sz_buf_putc(out, '?');

    sz_form form = sz_form_open(composer, out, SZ_HEAD_MAX_BYTES);
    if (composer->tool->fixed_query) {
        sz_buf_puts(out, composer->tool->fixed_query);
    }
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];
        sz_json value = binding->values[i];

        if (sz_style_is_unset(argument, value)) {
            continue;
        }
        if (argument->place == SZ_IN_QUERY) {
            sz_style_write(&form.wire, argument, value);
        }
        else if (argument->place == SZ_IN_QUERYSTRING) {
            write_querystring(&form, argument, value);
        }
    }
    out->len -= out->len == form.start;
}

void sz_target_write(sz_buf *out, sz_composer *composer,
                     const sz_binding *binding)
{
    write_path(out, composer, binding);
    write_query(out, composer, binding);
}
