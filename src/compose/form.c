#include "compose/form.h"

#include "base/ascii.h"
#include "base/percent.h"

/* allowReserved, less what would end the value, the pair or the query. */
#define RESERVED_IN_VALUE ":/?@!$'()*,%"

static void open_pair(sz_wire *wire, sz_str name)
{
    const sz_form *form = (const sz_form *)wire;

    if (wire->out->len > form->start) {
        sz_buf_putc(wire->out, '&');
    }
    /* OData servers want the '$' of $filter as it is. */
    sz_percent_encode(wire->out, name, "$");
    sz_buf_putc(wire->out, '=');
}

static void put_encoded(sz_wire *wire, sz_str text)
{
    sz_percent_encode(wire->out, text,
                      wire->argument->allow_reserved ? RESERVED_IN_VALUE : "");
}

sz_form sz_form_open(sz_composer *composer, sz_buf *out, apr_size_t max_len)
{
    return (sz_form){.wire = {.composer = composer,
                              .out = out,
                              .max_len = max_len,
                              .open = open_pair,
                              .put = put_encoded},
                     .start = out->len};
}

static void write_extra(sz_wire *wire, sz_json key, sz_json value,
                        sz_field_writer *write)
{
    sz_composer *composer = wire->composer;
    sz_str name = sz_json_string(composer->pool, key);
    sz_argument field = {.place = SZ_IN_BODY_FIELD, .explode = true};

    field.name = field.wire_name = sz_str_dup(composer->pool, name);
    if (composer->body_kind == SZ_BODY_MULTIPART) {
        field.style = SZ_STYLE_CONTENT;
    }
    else {
        field.style =
            value.type == SZ_JSON_OBJECT ? SZ_STYLE_DEEP_OBJECT : SZ_STYLE_FORM;
    }
    if (sz_str_has(name, '\0')) {
        sz_refuse_value(composer, &field, SZ_UNKNOWN_ARGUMENT,
                        "has a NUL in its name. Leave it out.");
    }
    /* It was bound as JSON if a file has made the body multipart. */
    sz_composer_check_member(composer, &field, name);
    if (value.type != SZ_JSON_NULL) {
        write(wire, &field, value);
    }
    wire->argument = NULL;
}

static void write_declared(sz_wire *wire, const sz_binding *binding, bool files,
                           sz_field_writer *write)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *field = &binding->arguments.items[i];
        sz_json value = binding->values[i];

        if (field->place == SZ_IN_BODY_FIELD && field->is_file == files
            && !sz_style_is_unset(field, value)) {
            write(wire, field, value);
        }
    }
}

void sz_form_write_fields(sz_wire *wire, const sz_binding *binding,
                          sz_field_writer *write)
{
    write_declared(wire, binding, false, write);
    for (apr_size_t run = 0; run < binding->extra_run_count; run++) {
        sz_json_iter extras = sz_binding_extras(binding, run);
        sz_json key;
        sz_json value;

        while (wire->composer->outcome == SZ_OK
               && sz_json_next(&extras, &key, &value)) {
            write_extra(wire, key, value, write);
        }
    }
    /* A backend that streams an upload sees only the fields before it. */
    write_declared(wire, binding, true, write);
}

/* Decoded and encoded again, so that the backend sees the checked names. */
static void write_text(sz_wire *wire, const sz_argument *argument, sz_str text)
{
    apr_pool_t *pool = wire->composer->pool;

    wire->argument = argument;
    while (text.len && sz_wire_is_sound(wire)) {
        sz_str value = sz_str_cut(&text, '&');
        sz_str name = sz_percent_decode_form(sz_str_cut(&value, '='), pool);

        if (name.len || value.len) {
            sz_composer_check_member(wire->composer, argument, name);
            open_pair(wire, name);
            sz_percent_encode(wire->out, sz_percent_decode_form(value, pool),
                              "");
        }
    }
}

void sz_form_write_whole(sz_form *form, const sz_argument *argument,
                         sz_json value)
{
    sz_composer *composer = form->wire.composer;
    sz_binding fields;

    if (value.type == SZ_JSON_OBJECT) {
        sz_bind_fields(&fields, composer, argument, value);
        sz_form_write_fields(&form->wire, &fields, sz_style_write);
    }
    else {
        write_text(&form->wire, argument,
                   sz_style_scalar(composer, argument, value));
    }
}
