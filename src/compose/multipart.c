#include "compose/multipart.h"

#include "apr_escape.h"
#include "apr_general.h"

#include "base/ascii.h"
#include "base/media.h"
#include "base/percent.h"
#include "compose/file.h"
#include "compose/form.h"

#define BOUNDARY_BYTES 16
#define BYTES "application/octet-stream"

/* Parsers disagree on these inside quotes, and some find a second name. */
#define AMBIGUOUS "\"\\;"

typedef struct {
    sz_wire wire;
    const char *boundary;
} multipart;

static void put_boundary(sz_wire *wire)
{
    sz_buf_puts(wire->out, wire->out->len ? "\r\n--" : "--");
    sz_buf_puts(wire->out, ((multipart *)wire)->boundary);
}

static bool is_plain_name(sz_str name)
{
    for (const char *byte = AMBIGUOUS "="; *byte; byte++) {
        if (sz_str_has(name, *byte)) {
            return false;
        }
    }
    return !sz_ascii_has_control(name);
}

static void put_file_name(sz_buf *out, sz_str name)
{
    sz_buf_puts(out, "; filename=\"");
    for (apr_size_t i = 0; i < name.len; i++) {
        if (strchr(AMBIGUOUS, name.ptr[i])) {
            sz_percent_encode(out, (sz_str){name.ptr + i, 1}, "");
        }
        else {
            sz_buf_putc(out, name.ptr[i]);
        }
    }
    sz_buf_putc(out, '"');
}

static void put_disposition(sz_wire *wire, sz_str name, sz_str file_name)
{
    if (!is_plain_name(name)) {
        sz_refuse_value(wire->composer, wire->argument, SZ_UNKNOWN_ARGUMENT,
                        "needs a part name with a quote, backslash, semicolon, "
                        "equals sign or control character. Rename it.");
    }
    sz_buf_puts(wire->out, "\r\nContent-Disposition: form-data; name=\"");
    sz_buf_add(wire->out, name);
    sz_buf_putc(wire->out, '"');
    if (file_name.len) {
        put_file_name(wire->out, file_name);
    }
}

/* `file_name` may be empty, and `media_type` NULL. */
static void open_part(sz_wire *wire, sz_str name, sz_str file_name,
                      const char *media_type)
{
    put_boundary(wire);
    /* The parts of a sequence have no names. */
    if (wire->composer->body_kind != SZ_BODY_SEQUENCE) {
        put_disposition(wire, name, file_name);
    }
    if (media_type) {
        sz_buf_puts(wire->out, "\r\nContent-Type: ");
        sz_buf_puts(wire->out, media_type);
    }
    sz_buf_puts(wire->out, "\r\n\r\n");
}

static void open_text_part(sz_wire *wire, sz_str name)
{
    open_part(wire, name, (sz_str){0}, NULL);
}

static void put_bytes(sz_wire *wire, sz_str bytes)
{
    sz_buf_add(wire->out, bytes);
}

static const char *type_of_file(const sz_wire *wire, const sz_file *file)
{
    const sz_argument *field = wire->argument;
    /* For a part, this is only what OpenAPI assumes of all bytes. */
    bool takes_any = field->media_type && !strcasecmp(field->media_type, BYTES);
    const char *type = file->media_type;

    if (!type) {
        type = sz_file_guess_type(wire->composer, file,
                                  takes_any ? NULL : field->file_types);
    }
    if (!type) {
        type = field->media_type;
    }
    if (!type) {
        type = file->is_text ? "text/plain; charset=utf-8" : BYTES;
    }
    return type;
}

static void write_file(sz_wire *wire, sz_json value)
{
    sz_file file = sz_file_read(wire->composer, wire->argument, value);
    sz_str name = sz_str_of(wire->argument->wire_name);

    /* Without a file name, backends take the part for an ordinary field. */
    open_part(wire, name, file.name.len ? file.name : name,
              type_of_file(wire, &file));
    put_bytes(wire, file.bytes);
}

static void write_value(sz_wire *wire, sz_json value)
{
    const sz_argument *field = wire->argument;
    const char *media_type = field->media_type;
    bool is_json = sz_media_read(media_type).kind == SZ_MEDIA_JSON;

    if (!is_json && (value.type & SZ_JSON_CONTAINER)) {
        media_type = "application/json";
        is_json = true;
    }
    open_part(wire, sz_str_of(field->wire_name), (sz_str){0}, media_type);
    put_bytes(wire, is_json ? value.text
                            : sz_style_scalar(wire->composer, field, value));
}

static void write_part(sz_wire *wire, sz_json value)
{
    if (wire->argument->is_file) {
        write_file(wire, value);
    }
    else {
        write_value(wire, value);
    }
}

static bool has_part_for_each(const sz_argument *field, sz_json value)
{
    if (value.type != SZ_JSON_ARRAY) {
        return false;
    }
    return field->is_file
               ? (field->types & SZ_JSON_ARRAY) != 0
               : sz_media_read(field->media_type).kind != SZ_MEDIA_JSON;
}

static void write_field(sz_wire *wire, const sz_argument *field, sz_json value)
{
    sz_json_iter items = sz_json_children(value);

    wire->argument = field;
    if (field->style != SZ_STYLE_CONTENT && !field->is_file) {
        sz_style_write(wire, field, value);
    }
    else if (has_part_for_each(field, value)) {
        while (sz_wire_is_sound(wire) && sz_json_next(&items, NULL, &value)) {
            write_part(wire, value);
        }
    }
    else {
        write_part(wire, value);
    }
    sz_wire_is_sound(wire);
}

static multipart open_body(sz_composer *composer, sz_json given)
{
    unsigned char secret[BOUNDARY_BYTES] = {0};

    /* No value can end its part early, since nobody can guess the boundary. */
    if (apr_generate_random_bytes(secret, sizeof(secret)) != APR_SUCCESS) {
        sz_refuse(composer, SZ_INTERNAL_ERROR,
                  "The server has no random numbers, so the call was not "
                  "sent. Tell its operator.");
    }
    return (multipart){
        .wire = {.composer = composer,
                 .out = sz_buf_make(composer->pool, given.text.len + 512),
                 .max_len = sz_body_limit(given),
                 .open = open_text_part,
                 .put = put_bytes},
        .boundary = apr_pescape_hex(composer->pool, secret, sizeof(secret), 0),
    };
}

static sz_body close_body(multipart *body, const char *media_type)
{
    put_boundary(&body->wire);
    sz_buf_puts(body->wire.out, "--\r\n");
    return (sz_body){.content_type =
                         apr_pstrcat(body->wire.composer->pool, media_type,
                                     "; boundary=", body->boundary, NULL),
                     .bytes = sz_buf_str(body->wire.out),
                     .boundary = body->boundary};
}

sz_body sz_multipart_write(sz_composer *composer, const sz_binding *binding)
{
    const sz_tool *tool = composer->tool;
    multipart body = open_body(composer, binding->object);

    sz_form_write_fields(&body.wire, binding, write_field);
    return close_body(&body, tool->body_kind == SZ_BODY_MULTIPART
                                 ? tool->body_media_type
                                 : "multipart/form-data");
}

sz_body sz_multipart_write_items(sz_composer *composer,
                                 const sz_argument *argument, sz_json array)
{
    multipart body = open_body(composer, array);
    sz_json_iter items = sz_json_children(array);
    const sz_argument *last = &argument->parts.items[argument->parts.count - 1];
    sz_json item;

    body.wire.argument = argument->parts.items;
    while (sz_wire_is_sound(&body.wire) && sz_json_next(&items, NULL, &item)) {
        write_part(&body.wire, item);
        if (body.wire.argument < last) {
            body.wire.argument++;
        }
    }
    return close_body(&body, composer->tool->body_media_type);
}
