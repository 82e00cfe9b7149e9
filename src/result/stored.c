#include "result/stored.h"

#include "apr_hash.h"

#include "base/ascii.h"
#include "base/characters.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "result/failure.h"
#include "result/pointer.h"

#define MAX_PATH_BYTES 1024
#define MAX_SELECTED 256

/* Room for a page's own members, but for its path. */
#define FRAME_BYTES 128

/* The most that one character takes in a JSON string. */
#define LONGEST_ESCAPE 6

typedef struct {
    sz_answer *answer;
    apr_pool_t *pool;
    apr_size_t budget;

    sz_str path;
    apr_hash_t *selected; /* NULL keeps every member */
    apr_size_t offset;
    apr_size_t limit;

    sz_buf *value;
    apr_size_t room; /* for `value` */
    apr_size_t taken;
    apr_size_t total;
} page;

static bool refuse(page *read, const char *message)
{
    sz_answer_fail(read->answer, SZ_INVALID_SELECTION, "%s", message);
    return false;
}

static apr_size_t size_of(apr_int64_t number)
{
    return number < APR_INT32_MAX ? (apr_size_t)number : APR_INT32_MAX;
}

static bool read_selection(page *read, const sz_selection *selection)
{
    sz_json_iter names = sz_json_children(selection->select);
    apr_int64_t offset = sz_json_integer(selection->offset);
    apr_int64_t limit = selection->limit.type
                            ? sz_json_integer(selection->limit)
                            : APR_INT32_MAX;
    sz_json name;

    read->path = sz_json_string(read->pool, selection->path);
    if (offset < 0 || limit < 1) {
        return refuse(read,
                      "'offset' must be 0 or more, and 'limit' 1 or more.");
    }
    if (read->path.len > MAX_PATH_BYTES
        || (read->path.len && *read->path.ptr != '/')) {
        return refuse(read, "'path' must be a JSON Pointer such as /items/0, "
                            "as in the outline. Leave it out for the whole "
                            "result.");
    }
    read->offset = size_of(offset);
    read->limit = size_of(limit);
    for (int count = 0; sz_json_next(&names, NULL, &name); count++) {
        sz_str text = sz_json_string(read->pool, name);

        if (count == MAX_SELECTED) {
            return refuse(read, "'select' takes at most " APR_STRINGIFY(
                                    MAX_SELECTED) " names. Give fewer.");
        }
        read->selected = count ? read->selected : apr_hash_make(read->pool);
        apr_hash_set(read->selected, text.ptr, (apr_ssize_t)text.len, read);
    }
    return true;
}

/* Absent, with the error in the answer, when the path leads nowhere. */
static sz_json follow_path(page *read, sz_json value)
{
    for (apr_size_t at = 0; value.type && at < read->path.len;) {
        sz_str rest = sz_str_after(read->path, at + 1);
        sz_str token = sz_str_cut(&rest, '/');
        sz_json child = sz_pointer_child(value, token, read->pool);

        if (!child.type) {
            sz_answer_fail(
                read->answer, SZ_INVALID_SELECTION,
                "The %s at '%s' has no '%s'. Use a path from the outline.",
                sz_json_type_name(value.type),
                sz_utf8_excerpt(read->pool, (sz_str){read->path.ptr, at}),
                sz_utf8_excerpt(read->pool, token));
        }
        value = child;
        at += token.len + 1;
    }
    return value;
}

static bool is_selected(const page *read, sz_json key)
{
    if (!read->selected || !key.type) {
        return true;
    }
    sz_str name = sz_json_string(read->pool, key);

    return apr_hash_get(read->selected, name.ptr, (apr_ssize_t)name.len)
           != NULL;
}

/* One more item, or member when there is a `key`. */
static void put_child(sz_buf *out, sz_json key, sz_str text, bool is_first)
{
    sz_buf_puts(out, is_first ? "" : ",");
    if (key.type) {
        sz_buf_add(out, key.text);
        sz_buf_putc(out, ':');
    }
    sz_buf_add(out, text);
}

static sz_str select_members(const page *read, sz_json object, sz_buf *scratch)
{
    sz_json_iter members = sz_json_children(object);
    sz_json key;
    sz_json member;

    scratch->len = 0;
    sz_buf_putc(scratch, '{');
    while (sz_json_next(&members, &key, &member)) {
        if (is_selected(read, key)) {
            put_child(scratch, key, member.text, scratch->len == 1);
        }
    }
    sz_buf_putc(scratch, '}');
    return sz_buf_str(scratch);
}

static bool refuse_size(page *read, apr_size_t size, const char *message)
{
    sz_answer_open_error(read->answer, SZ_RESPONSE_TOO_LARGE, 0, message);
    sz_failure_write_payload(read->answer->json, size, read->budget);
    sz_buf_putc(read->answer->json, '}');
    return false;
}

static bool refuse_child(page *read, sz_json key, apr_size_t size)
{
    const char *name =
        key.type ? sz_utf8_excerpt(read->pool, sz_json_string(read->pool, key))
                 : apr_psprintf(read->pool, "%" APR_SIZE_T_FMT, read->offset);

    return refuse_size(
        read, size,
        apr_psprintf(read->pool,
                     "'%s' alone is too large for one answer. Add /%s to "
                     "'path' to read it in parts, or narrow it with 'select', "
                     "or pass it with offset %" APR_SIZE_T_FMT ".",
                     name, name, read->offset + 1));
}

static bool take_children(page *read, sz_json container)
{
    sz_json_iter children = sz_json_children(container);
    sz_buf *scratch = sz_buf_make(read->pool, 0);
    bool is_array = container.type == SZ_JSON_ARRAY;
    sz_json key;
    sz_json child;

    sz_buf_putc(read->value, is_array ? '[' : '{');
    while (sz_pointer_next(&children, &key, &child)) {
        if (!is_selected(read, key) || read->total++ < read->offset
            || read->taken == read->limit) {
            continue;
        }
        sz_str text = is_array && read->selected && child.type == SZ_JSON_OBJECT
                          ? select_members(read, child, scratch)
                          : child.text;

        if (read->value->len + key.text.len + text.len <= read->room) {
            put_child(read->value, key, text, read->taken++ == 0);
        }
        else if (read->taken) {
            read->limit = read->taken;
        }
        else {
            return refuse_child(read, key, text.len);
        }
    }
    sz_buf_putc(read->value, is_array ? ']' : '}');
    return true;
}

static void take_characters(page *read, sz_str text)
{
    sz_str rest =
        sz_str_after(text, sz_characters_first(text, read->offset).len);

    rest = sz_characters_first(rest, read->limit);
    sz_buf_putc(read->value, '"');
    /* Each step takes what would fit if all of it had to be escaped. */
    while (rest.len && read->value->len < read->room) {
        sz_str step = sz_utf8_prefix(rest, (read->room - read->value->len)
                                               / LONGEST_ESCAPE);

        if (!step.len) {
            break;
        }
        sz_json_write_escaped(read->value, step);
        read->taken += sz_characters_count(step);
        rest = sz_str_after(rest, step.len);
    }
    sz_buf_putc(read->value, '"');
    read->total = sz_characters_count(text);
}

static void write_page(const page *read, const char *kind, bool is_paged)
{
    sz_buf *out = read->answer->json;

    sz_buf_puts(out, ",\"kind\":");
    sz_json_write_string(out, sz_str_of(kind));
    if (is_paged) {
        sz_buf_puts(out, ",\"total\":");
        sz_buf_put_number(out, read->total);
        sz_buf_puts(out, ",\"offset\":");
        sz_buf_put_number(out, read->offset);
        if (read->offset + read->taken < read->total) {
            sz_buf_puts(out, ",\"nextOffset\":");
            sz_buf_put_number(out, read->offset + read->taken);
        }
    }
    sz_buf_puts(out, ",\"value\":");
    sz_buf_add(out, sz_buf_str(read->value));
    sz_buf_putc(out, '}');
}

static void read_json(page *read, sz_json value)
{
    const char *kind = sz_json_type_name(
        value.type == SZ_JSON_INTEGER ? SZ_JSON_NUMBER : value.type);

    if (value.type & SZ_JSON_CONTAINER) {
        if (take_children(read, value)) {
            write_page(read, kind, true);
        }
    }
    else if (read->selected) {
        refuse(read, "'select' applies to objects and to arrays of them. Leave "
                     "it out for this path.");
    }
    else if (value.type == SZ_JSON_STRING) {
        take_characters(read, sz_json_string(read->pool, value));
        write_page(read, kind, true);
    }
    else if (value.text.len <= read->room) {
        sz_buf_add(read->value, value.text);
        write_page(read, kind, false);
    }
    else {
        refuse_size(read, value.text.len,
                    "This number is too long for one answer.");
    }
}

void sz_stored_read(sz_answer *answer, const sz_stored *stored,
                    const sz_selection *selection, apr_size_t budget,
                    apr_pool_t *pool)
{
    page read = {.answer = answer,
                 .pool = pool,
                 .budget = budget,
                 .value = sz_buf_make(pool, 1024)};
    sz_buf *out = answer->json;

    if (!read_selection(&read, selection)) {
        return;
    }
    *answer = (sz_answer){.outcome = SZ_OK, .json = out};
    out->len = 0;
    sz_buf_puts(out, "{\"path\":");
    sz_json_write_string(out, read.path);
    if (out->len + 2 * FRAME_BYTES > budget) {
        refuse(&read, "'path' is too long for one answer. Give a shorter one.");
        return;
    }
    read.room = budget - out->len - FRAME_BYTES;

    if (stored->is_json) {
        sz_json value = follow_path(&read, sz_json_trusted(stored->body));

        if (value.type) {
            read_json(&read, value);
        }
    }
    else if (read.path.len || read.selected) {
        refuse(&read, "This result is text, which has no 'path' or 'select'. "
                      "Page it with 'offset' and 'limit', in characters.");
    }
    else {
        take_characters(&read, stored->body);
        write_page(&read, "text", true);
    }
}
