#include "compose/multipart.h"

#include "apr_escape.h"
#include "apr_general.h"

#include "base/ascii.h"
#include "base/media.h"
#include "compose/file.h"
#include "compose/form.h"
#include "base/percent.h"

#define BOUNDARY_BYTES 16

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

/* `file_name` may be empty, and `media_type` NULL. */
static void open_part(sz_wire *wire, sz_str name, sz_str file_name,
                      const char *media_type)
{
    if (!is_plain_name(name)) {
        sz_refuse_value(wire->composer, wire->argument, SZ_UNKNOWN_ARGUMENT,
                        "needs a part name with a quote, backslash, semicolon, "
                        "equals sign or control character. Rename it.");
    }
    put_boundary(wire);
    sz_buf_puts(wire->out, "\r\nContent-Disposition: form-data; name=\"");
    sz_buf_add(wire->out, name);
    sz_buf_putc(wire->out, '"');
    if (file_name.len) {
        put_file_name(wire->out, file_name);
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

/* The first type that the document lists for a part, unless it is a range. */
static const char *declared_type(const sz_argument *field, apr_pool_t *pool)
{
    if (!field->media_type) {
        return NULL;
    }
    sz_str list = sz_str_of(field->media_type);
    sz_str first = sz_str_trim(sz_str_cut(&list, ','));
    const char *media_type = sz_str_dup(pool, first);
    sz_media media = sz_media_read(media_type);

    return sz_media_is_exact(&media) && !sz_ascii_has_control(first)
               ? media_type
               : NULL;
}

static void write_file(sz_wire *wire, const sz_argument *field,
                       const sz_file *file)
{
    sz_str name = sz_str_of(field->wire_name);
    const char *media_type = file->media_type
                                 ? file->media_type
                                 : declared_type(field, wire->composer->pool);

    if (!media_type) {
        media_type = file->is_text ? "text/plain; charset=utf-8"
                                   : "application/octet-stream";
    }
    /* Without a file name, backends take the part for an ordinary field. */
    open_part(wire, name, file->name.len ? file->name : name, media_type);
    put_bytes(wire, file->bytes);
}

static void write_value(sz_wire *wire, sz_json value, const char *media_type)
{
    const sz_argument *field = wire->argument;
    bool is_json = sz_media_read(media_type).kind == SZ_MEDIA_JSON;

    if (!is_json && (value.type & SZ_JSON_CONTAINER)) {
        media_type = "application/json";
        is_json = true;
    }
    open_part(wire, sz_str_of(field->wire_name), (sz_str){0}, media_type);
    put_bytes(wire, is_json ? value.text
                            : sz_style_scalar(wire->composer, field, value));
}

static void write_field(sz_wire *wire, const sz_argument *field, sz_json value)
{
    if (field->is_file) {
        sz_file_write_each(wire, field, value, write_file);
        return;
    }
    if (field->style != SZ_STYLE_CONTENT) {
        sz_style_write(wire, field, value);
        return;
    }
    const char *media_type = declared_type(field, wire->composer->pool);

    wire->argument = field;
    if (value.type == SZ_JSON_ARRAY
        && sz_media_read(media_type).kind != SZ_MEDIA_JSON) {
        sz_json_iter items = sz_json_children(value);

        while (sz_wire_is_sound(wire) && sz_json_next(&items, NULL, &value)) {
            write_value(wire, value, media_type);
        }
    }
    else {
        write_value(wire, value, media_type);
    }
    sz_wire_is_sound(wire);
}

const char *sz_multipart_write(sz_composer *composer, const sz_binding *binding,
                               sz_buf *out, apr_size_t max_len)
{
    unsigned char secret[BOUNDARY_BYTES] = {0};

    /* No value can end its part early, since nobody can guess the boundary. */
    if (apr_generate_random_bytes(secret, sizeof(secret)) != APR_SUCCESS) {
        sz_refuse(composer, SZ_INTERNAL_ERROR,
                  "The server has no random numbers, so the call was not "
                  "sent. Tell its operator.");
    }
    multipart body = {
        .wire = {.composer = composer,
                 .out = out,
                 .max_len = max_len,
                 .open = open_text_part,
                 .put = put_bytes},
        .boundary = apr_pescape_hex(composer->pool, secret, sizeof(secret), 0),
    };

    sz_form_write_fields(&body.wire, binding, write_field);
    put_boundary(&body.wire);
    sz_buf_puts(out, "--\r\n");
    return body.boundary;
}
