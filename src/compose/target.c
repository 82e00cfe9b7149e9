#include "compose/target.h"

#include "base/json_compact.h"
#include "base/media.h"
#include "base/percent.h"
#include "compose/form.h"
#include "compose/path.h"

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

/* A change without its filter would be a change to everything. */
static bool is_vital(const sz_tool *tool, const sz_argument *argument,
                     sz_json value)
{
    if (argument->source != SZ_FROM_AGENT || tool->read_only) {
        return false;
    }
    return argument->required
           || (value.type == SZ_JSON_ARRAY && !strcmp(tool->method, "DELETE"));
}

static void write_parameter(sz_form *form, const sz_argument *argument,
                            sz_json value)
{
    sz_composer *composer = form->wire.composer;
    apr_size_t start = form->wire.out->len;

    if (!sz_style_is_unset(argument, value)) {
        if (argument->place == SZ_IN_QUERY) {
            sz_style_write(&form->wire, argument, value);
        }
        else {
            write_querystring(form, argument, value);
        }
    }
    if (form->wire.out->len == start
        && is_vital(composer->tool, argument, value)) {
        sz_refuse_value(composer, argument, SZ_MISSING_ARGUMENT,
                        "is null or empty, so the call would go out without "
                        "it. Give it a value.");
    }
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

        if (argument->place == SZ_IN_QUERY
            || argument->place == SZ_IN_QUERYSTRING) {
            write_parameter(&form, argument, binding->values[i]);
        }
    }
    if (out->len == form.start) {
        out->len -= strlen("?");
    }
}

void sz_target_write(sz_buf *out, sz_composer *composer,
                     const sz_binding *binding)
{
    sz_path_write(out, composer, binding);
    write_query(out, composer, binding);
}
