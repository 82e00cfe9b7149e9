#include "gateway/shown.h"

#include "apr_fnmatch.h"
#include <utf8proc.h>

#include "base/ascii.h"
#include "base/json_put.h"
#include "compose/alias.h"
#include "openapi/definition.h"
#include "schema/secret.h"

#define HIDDEN "[redacted]"
#define LONGEST_LOGGED_STRING 4096
#define LONGEST_LOGGED_NAME 256
#define DEEPEST_LOGGED 32

/* As sz_alias_skeleton() spells them. Few documents mark every password. */
static const char *const secret_words[] = {
    "password", "passwd",     "passphrase",    "secret",
    "apikey",   "privatekey", "authorization", "credential"};
static const char *const secret_names[] = {"pass", "pwd", "base64"};

typedef struct {
    sz_buf *out;
    const sz_showing *showing;
    sz_buf *scratch;
    sz_str names[SZ_JSON_MAX_DEPTH]; /* the way to the value in hand */
    apr_size_t name_count;
    int depth; /* counts arrays too */
} showing_walk;

static bool looks_secret(sz_str name, sz_buf *scratch)
{
    sz_alias_skeleton(name, scratch);

    const char *skeleton = sz_buf_cstr(scratch);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(secret_words); i++) {
        if (strstr(skeleton, secret_words[i])) {
            return true;
        }
    }
    return sz_ascii_ends(sz_buf_str(scratch), "token")
           || SZ_ASCII_IS_AMONG(sz_buf_str(scratch), secret_names);
}

/* A glob is for the member's name, or for the dotted way to it. */
static bool matches_glob(showing_walk *walk, sz_names globs)
{
    sz_buf *way = walk->scratch;

    way->len = 0;
    for (apr_size_t i = 0; i < walk->name_count; i++) {
        sz_buf_puts(way, i ? "." : "");
        sz_buf_add(way, walk->names[i]);
    }

    const char *path = sz_buf_cstr(way);
    const char *name = path + way->len - walk->names[walk->name_count - 1].len;
    for (apr_size_t i = 0; i < globs.count; i++) {
        if (apr_fnmatch(globs.items[i], name, APR_FNM_CASE_BLIND) == APR_SUCCESS
            || apr_fnmatch(globs.items[i], path, APR_FNM_CASE_BLIND)
                   == APR_SUCCESS) {
            return true;
        }
    }
    return false;
}

static bool has_secret_name(showing_walk *walk)
{
    sz_names globs = walk->showing->globs;

    return looks_secret(walk->names[walk->name_count - 1], walk->scratch)
           || (globs.count && matches_glob(walk, globs));
}

/* A refused call may have a member one level too deep, or too shallow. */
static bool is_secret_of(const sz_tool *tool, const showing_walk *walk)
{
    const sz_schema *schema = tool->definition->input.schema;
    const sz_str *last = &walk->names[walk->name_count - 1];

    return schema->reaches_secret
           && (sz_schema_is_secret_at(schema, walk->names, walk->name_count)
               || sz_schema_is_secret_at(schema, last, 1)
               || sz_schema_is_secret_at(
                   schema, (sz_str[]){sz_str_of("body"), *last}, 2));
}

static bool has_file_named(sz_arguments arguments, sz_str name)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if ((argument->is_file && sz_str_is(name, argument->name))
            || has_file_named(argument->fields, name)) {
            return true;
        }
    }
    return false;
}

/* A file is an argument, or a field of one. */
static bool is_in_file(const showing_walk *walk)
{
    const sz_showing *showing = walk->showing;

    for (apr_size_t at = 0; at < walk->name_count && at < 2; at++) {
        for (apr_size_t i = 0; i < showing->tool_count; i++) {
            if (has_file_named(showing->tools[i].arguments, walk->names[at])) {
                return true;
            }
        }
    }
    return false;
}

/* Whether the string in hand is in a file, and not a label of it. */
static bool is_file_content(const showing_walk *walk)
{
    if (!is_in_file(walk)) {
        return false;
    }

    sz_str last = walk->names[walk->name_count - 1];
    return walk->name_count == 1
           || !(sz_str_is(last, "name") || sz_str_is(last, "mediaType"));
}

static bool is_secret(showing_walk *walk)
{
    const sz_showing *showing = walk->showing;

    if (!showing->hides_secrets) {
        return false;
    }
    /* Its schema makes all of a file a secret, but the name is of use. */
    for (apr_size_t i = 0; i < showing->tool_count; i++) {
        if (is_secret_of(&showing->tools[i], walk)) {
            return !is_in_file(walk) || has_secret_name(walk);
        }
    }
    return has_secret_name(walk);
}

static const sz_argument *find_argument(const sz_showing *showing, sz_str name)
{
    for (apr_size_t i = 0; i < showing->tool_count; i++) {
        sz_arguments arguments = showing->tools[i].arguments;

        for (apr_size_t j = 0; j < arguments.count; j++) {
            const sz_argument *argument = &arguments.items[j];

            if (sz_str_is(name, argument->name)
                || (argument->former_name
                    && sz_str_is(name, argument->former_name))) {
                return argument;
            }
        }
    }
    return NULL;
}

/* An argument may have been renamed. Leaves it under the name that its schema
 * knows. */
static bool is_secret_argument(showing_walk *walk, const sz_argument *argument)
{
    const char *names[] = {argument->wire_name, argument->former_name,
                           argument->name};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(names); i++) {
        if (names[i] && !sz_str_is(walk->names[0], names[i])) {
            walk->names[0] = sz_str_of(names[i]);
            if (is_secret(walk)) {
                return true;
            }
        }
    }
    return false;
}

static void put_value(showing_walk *walk, sz_json value);

static void put_member(showing_walk *walk, sz_str name, sz_json value)
{
    const sz_argument *argument =
        walk->name_count ? NULL : find_argument(walk->showing, name);

    walk->names[walk->name_count++] = name;
    /* Else each member below would spell the name again for the globs. */
    if (walk->showing->hides_secrets && name.len > LONGEST_LOGGED_NAME) {
        sz_shown_put_size(walk->out, value.text.len);
    }
    else if (is_secret(walk)
             || (argument && is_secret_argument(walk, argument))) {
        sz_put_text(walk->out, NULL, HIDDEN);
    }
    else {
        put_value(walk, value);
    }
    walk->name_count--;
}

static void put_container(showing_walk *walk, sz_json container)
{
    bool is_object = container.type == SZ_JSON_OBJECT;
    sz_json name;
    sz_json value;

    (is_object ? sz_put_object : sz_put_array)(walk->out, NULL);
    walk->depth++;
    for (sz_json_iter at = sz_json_children(container);
         sz_json_next(&at, &name, &value);) {
        if (is_object) {
            sz_str text = sz_json_string(walk->out->pool, name);

            sz_put_name(walk->out, text);
            put_member(walk, text, value);
        }
        else {
            put_value(walk, value);
        }
    }
    walk->depth--;
    (is_object ? sz_end_object : sz_end_array)(walk->out);
}

void sz_shown_put_size(sz_buf *out, apr_size_t bytes)
{
    sz_put_text(out, NULL,
                apr_psprintf(out->pool, "[%" APR_SIZE_T_FMT " bytes]", bytes));
}

static void put_value(showing_walk *walk, sz_json value)
{
    bool hides_secrets = walk->showing->hides_secrets;

    if (value.type == SZ_JSON_STRING && is_file_content(walk)) {
        sz_shown_put_size(walk->out, value.text.len);
        return;
    }
    /* Some clients send an object as a string, secrets and all. */
    if (hides_secrets) {
        value = sz_json_unquote(walk->out->pool, value, SZ_JSON_CONTAINER);
    }

    bool is_container = value.type & SZ_JSON_CONTAINER;
    bool is_too_much = is_container ? walk->depth == DEEPEST_LOGGED
                                    : value.text.len > LONGEST_LOGGED_STRING;
    if (hides_secrets && is_too_much) {
        sz_shown_put_size(walk->out, value.text.len);
    }
    else if (is_container) {
        put_container(walk, value);
    }
    else {
        sz_put_raw(walk->out, NULL, value.text);
    }
}

/* Not by an initializer, which would clear all of `names`. */
static void start_walk(showing_walk *walk, sz_buf *out,
                       const sz_showing *showing)
{
    walk->out = out;
    walk->showing = showing;
    walk->scratch = sz_buf_make(out->pool, 0);
    walk->name_count = 0;
    walk->depth = 0;
}

void sz_shown_put(sz_buf *out, sz_json arguments, const sz_showing *showing)
{
    showing_walk walk;

    start_walk(&walk, out, showing);
    put_value(&walk, arguments);
}

void sz_shown_put_argument(sz_buf *out, sz_str name, sz_json value,
                           const sz_showing *showing)
{
    showing_walk walk;

    start_walk(&walk, out, showing);
    put_member(&walk, name, value);
}

static bool is_invisible(utf8proc_int32_t code)
{
    const utf8proc_property_t *property = utf8proc_get_property(code);

    return property->ignorable || property->category == UTF8PROC_CATEGORY_CC
           || property->category == UTF8PROC_CATEGORY_CF
           || property->category == UTF8PROC_CATEGORY_ZL
           || property->category == UTF8PROC_CATEGORY_ZP;
}

static void put_escape(sz_buf *out, utf8proc_int32_t code)
{
    char escape[sizeof("\\uffff")];

    if (code > 0xFFFF) {
        put_escape(out, 0xD800 + ((code - 0x10000) >> 10));
        put_escape(out, 0xDC00 + (code & 0x3FF));
        return;
    }
    apr_snprintf(escape, sizeof(escape), "\\u%04x", (unsigned)code);
    sz_buf_puts(out, escape);
}

static apr_size_t plain_len(sz_str text)
{
    apr_size_t len = 0;

    while (len < text.len
           && ((text.ptr[len] >= ' ' && text.ptr[len] <= '~')
               || text.ptr[len] == '\n')) {
        len++;
    }
    return len;
}

sz_str sz_shown_plainly(sz_str text, apr_pool_t *pool)
{
    if (plain_len(text) == text.len) {
        return text;
    }

    sz_buf *out = sz_buf_make(pool, text.len);
    while (text.len) {
        apr_size_t len = plain_len(text);
        utf8proc_int32_t code = ' ';

        if (!len) {
            utf8proc_ssize_t read =
                utf8proc_iterate((const utf8proc_uint8_t *)text.ptr,
                                 (utf8proc_ssize_t)text.len, &code);

            len = read > 0 ? (apr_size_t)read : 1;
        }
        if (code < 0 || is_invisible(code)) {
            put_escape(out, code < 0 ? 0xFFFD : code);
        }
        else {
            sz_buf_add(out, (sz_str){text.ptr, len});
        }
        text = sz_str_after(text, len);
    }
    return sz_buf_str(out);
}
