#include "compose/body.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/json_put.h"
#include "base/media.h"
#include "compose/file.h"
#include "compose/form.h"
#include "compose/members.h"
#include "compose/multipart.h"

static void write_json_fields(sz_buf *out, const sz_binding *binding)
{
    sz_put_object(out, NULL);
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *field = &binding->arguments.items[i];

        if (field->place == SZ_IN_BODY_FIELD && binding->values[i].type) {
            sz_put_name(out, sz_str_of(field->wire_name));
            sz_put_raw(out, NULL, binding->values[i].text);
        }
    }
    for (apr_size_t run = 0; run < binding->extra_run_count; run++) {
        sz_put_raw(out, NULL, binding->extra_runs[run]);
    }
    sz_end_object(out);
}

static bool has_file(const sz_binding *binding)
{
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        if (binding->arguments.items[i].is_file
            && sz_file_is_given(binding->values[i])) {
            return true;
        }
    }
    return false;
}

static sz_body write_fields(sz_composer *composer, const sz_binding *binding)
{
    sz_body body = {.content_type = composer->tool->body_media_type,
                    .bytes = binding->object.text};

    if (composer->body_kind == SZ_BODY_MULTIPART || has_file(binding)) {
        composer->body_kind = SZ_BODY_MULTIPART;
        return sz_multipart_write(composer, binding);
    }
    if (composer->body_kind == SZ_BODY_JSON && binding->is_verbatim) {
        return body;
    }
    sz_buf *out = sz_buf_make(composer->pool, binding->object.text.len + 512);

    if (composer->body_kind == SZ_BODY_FORM) {
        sz_form form =
            sz_form_open(composer, out, sz_body_limit(binding->object));

        sz_form_write_fields(&form.wire, binding, sz_style_write);
    }
    else {
        write_json_fields(out, binding);
    }
    body.bytes = sz_buf_str(out);
    return body;
}

static sz_body write_text(sz_composer *composer, const sz_argument *argument,
                          sz_json value)
{
    sz_body body = {.content_type = composer->tool->body_media_type,
                    .bytes = sz_style_scalar(composer, argument, value)};

    for (apr_size_t i = 0; i < body.bytes.len; i++) {
        if (!apr_isascii(body.bytes.ptr[i])) {
            body.content_type = apr_pstrcat(
                composer->pool,
                sz_str_dup(composer->pool,
                           sz_media_read(body.content_type).essence),
                "; charset=utf-8", NULL);
            break;
        }
    }
    return body;
}

/* A backend reads fields from a body that is labelled as a form or as JSON,
 * whatever the document says. Some look for the words anywhere in the label. */
static void check_label(sz_composer *composer, const sz_argument *argument,
                        const sz_file *file)
{
    sz_str label = sz_str_of(file->media_type);
    bool is_opaque = !sz_ascii_contains(label, sz_str_of("urlencoded"))
                     && !sz_ascii_contains(label, sz_str_of("multipart"));

    if (sz_ascii_contains(label, sz_str_of("json"))) {
        sz_json json = sz_json_parse(composer->pool, file->bytes, NULL);
        sz_binding fields;

        if (json.type == SZ_JSON_OBJECT) {
            sz_bind_fields(&fields, composer, argument, json);
        }
        is_opaque &= json.type || !sz_composer_closes_any(composer);
    }
    if (!is_opaque) {
        sz_refuse_value(composer, argument, SZ_INVALID_FILE_ARGUMENT,
                        "cannot have this \"mediaType\" here. Leave it out.");
    }
}

static sz_body write_raw(sz_composer *composer, const sz_argument *argument,
                         sz_json value)
{
    sz_file file = sz_file_read(composer, argument, value);

    if (!file.media_type) {
        file.media_type =
            sz_file_guess_type(composer, &file, argument->file_types);
    }
    if (!file.media_type) {
        return (sz_body){.content_type = composer->tool->body_media_type,
                         .bytes = file.bytes};
    }
    check_label(composer, argument, &file);
    return (sz_body){.content_type = file.media_type, .bytes = file.bytes};
}

static sz_body write_lines(sz_composer *composer, sz_json array)
{
    const char *media_type = composer->tool->body_media_type;
    /* RFC 7464 starts each text with a record separator. */
    const char *start = strstr(media_type, "json-seq") ? "\x1E" : "";
    sz_buf *out = sz_buf_make(composer->pool, array.text.len);
    sz_json_iter items = sz_json_children(array);
    sz_json item;

    while (sz_json_next(&items, NULL, &item)) {
        sz_buf_puts(out, start);
        sz_buf_add(out, sz_json_compact(item.text, composer->pool));
        sz_buf_putc(out, '\n');
    }
    return (sz_body){.content_type = media_type, .bytes = sz_buf_str(out)};
}

static sz_body write_array(sz_composer *composer, const sz_argument *argument,
                           sz_json array)
{
    if (argument->takes_patch) {
        return (sz_body){.content_type = SZ_JSON_PATCH, .bytes = array.text};
    }
    if (argument->parts.count) {
        return sz_multipart_write_items(composer, argument, array);
    }
    array = sz_members_apply(composer, argument, array);
    return composer->body_kind == SZ_BODY_SEQUENCE
               ? write_lines(composer, array)
               : (sz_body){.content_type = composer->tool->body_media_type,
                           .bytes = array.text};
}

/* A whole body that is not made of fields. */
static sz_body write_value(sz_composer *composer, const sz_argument *argument,
                           sz_json value)
{
    const sz_tool *tool = composer->tool;

    if (sz_members_close_any(argument)
        || tool->body_kind == SZ_BODY_MULTIPART) {
        sz_refuse_value(composer, argument, SZ_INVALID_TYPE,
                        "must be an object of fields.");
    }
    if (tool->body_kind == SZ_BODY_JSON) {
        return (sz_body){.content_type = tool->body_media_type,
                         .bytes = value.text};
    }
    if (tool->body_kind == SZ_BODY_FORM) {
        sz_form form = sz_form_open(composer, sz_buf_make(composer->pool, 256),
                                    sz_body_limit(value));

        sz_form_write_whole(&form, argument, value);
        return (sz_body){.content_type = tool->body_media_type,
                         .bytes = sz_buf_str(form.wire.out)};
    }
    return argument->is_file ? write_raw(composer, argument, value)
                             : write_text(composer, argument, value);
}

static sz_body write_whole(sz_composer *composer, const sz_argument *argument,
                           sz_json value)
{
    sz_body_kind kind = composer->tool->body_kind;
    sz_binding fields;

    if (kind != SZ_BODY_JSON && sz_style_is_unset(argument, value)) {
        value = (sz_json){0};
    }
    if (value.type == SZ_JSON_ARRAY
        && (kind == SZ_BODY_JSON || kind == SZ_BODY_SEQUENCE)) {
        return write_array(composer, argument, value);
    }
    /* With no array, there is no item to fill. */
    if (!value.type && argument->types && !(argument->types & SZ_JSON_OBJECT)) {
        return (sz_body){0};
    }
    if (kind == SZ_BODY_TEXT || kind == SZ_BODY_RAW
        || (value.type && value.type != SZ_JSON_OBJECT)) {
        return value.type ? write_value(composer, argument, value)
                          : (sz_body){0};
    }
    sz_bind_fields(&fields, composer, argument, value);
    return value.type || sz_binding_has_fields(&fields)
               ? write_fields(composer, &fields)
               : (sz_body){0};
}

sz_body sz_body_write(sz_composer *composer, const sz_binding *binding)
{
    const sz_tool *tool = composer->tool;

    if (tool->body_kind == SZ_BODY_NONE) {
        return (sz_body){0};
    }
    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        if (binding->arguments.items[i].place == SZ_IN_BODY) {
            return write_whole(composer, &binding->arguments.items[i],
                               binding->values[i]);
        }
    }
    return tool->body_required || sz_binding_has_fields(binding)
               ? write_fields(composer, binding)
               : (sz_body){0};
}
