#include "result/stored.h"

#include "base/ascii.h"
#include "base/characters.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "result/failure.h"
#include "result/pointer.h"
#include "result/select.h"

#define MAX_PATH_BYTES 1024

/* Room for a page's own members, but for its path. */
#define FRAME_BYTES 136

/* The most that one character takes in a JSON string. */
#define LONGEST_ESCAPE 6

typedef struct {
    sz_answer *answer;
    apr_pool_t *pool;
    apr_size_t budget;

    sz_str path;
    sz_sieve *selected; /* NULL keeps every member */
    apr_size_t offset;
    apr_size_t limit;

    sz_buf *value;
    apr_size_t room; /* for `value` */
    apr_size_t taken;

    sz_bookmark mark;
    bool is_counted; /* mark.total is known, and `select` is known to match */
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
    apr_int64_t offset = sz_json_integer(selection->offset);
    apr_int64_t limit = selection->limit.type
                            ? sz_json_integer(selection->limit)
                            : APR_INT32_MAX;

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
    if (!sz_select_check(selection->select, read->answer)) {
        return false;
    }
    read->selected = sz_select_sieve(selection->select, read->pool);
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

static bool refuse_size(page *read, apr_size_t size, const char *message)
{
    sz_failure_write_size(read->answer, message, size, read->budget);
    return false;
}

static bool refuse_child(page *read, sz_json key, apr_size_t size)
{
    const char *name =
        key.type ? sz_utf8_excerpt(read->pool, sz_json_string(read->pool, key))
                 : apr_psprintf(read->pool, "%" APR_SIZE_T_FMT, read->offset);
    sz_buf *token = sz_buf_make(read->pool, 64);

    sz_json_write_pointer_token(token, sz_str_of(name));
    return refuse_size(
        read, size,
        apr_psprintf(read->pool,
                     "'%s' alone is too large for one answer. Add %s to "
                     "'path' to read it in parts, or narrow it with 'select', "
                     "or pass it with offset %" APR_SIZE_T_FMT ".",
                     name, sz_buf_cstr(token), read->offset + 1));
}

/* Returns false, with the error in the answer, unless `select` fits the part.
 */
static bool check_fit(page *read)
{
    sz_sieve_fit fit = sz_sieve_fit_of(read->selected);

    if (fit == SZ_SIEVE_MET_NO_MEMBERS) {
        return refuse(read,
                      "'select' applies to objects and to arrays of them. "
                      "Leave it out for this path.");
    }
    if (fit != SZ_SIEVE_SOME_UNMATCHED) {
        return true;
    }
    sz_buf *members = sz_buf_make(read->pool, 256);

    sz_sieve_put_unmatched(read->selected, members, read->room / 2);
    sz_answer_error(read->answer,
                    &(sz_error){.outcome = SZ_INVALID_SELECTION,
                                .message = "The paths in 'unmatched' match "
                                           "nothing below 'path'.",
                                .members = sz_buf_str(members)});
    return false;
}

static sz_str select_from(const page *read, sz_str value, sz_buf *scratch)
{
    scratch->len = 0;
    sz_sieve_pass(read->selected, value, scratch);
    return sz_buf_str(scratch);
}

/* Start at the bookmark, if it is not past the page. Returns the offset there,
 * and its position in a part of `len` bytes. */
static apr_size_t resume(const page *read, apr_size_t len, apr_size_t *position)
{
    bool is_on_the_way = read->is_counted && read->mark.offset <= read->offset
                         && read->mark.position < len;

    *position = is_on_the_way ? read->mark.position : 0;
    return is_on_the_way ? read->mark.offset : 0;
}

/* Returns false when the page is too full for it. */
static bool take_child(page *read, sz_json key, sz_str text)
{
    if (read->value->len + key.text.len + text.len > read->room) {
        return false;
    }
    if (key.type) {
        sz_put_raw(read->value, NULL, key.text);
        sz_buf_putc(read->value, ':');
    }
    sz_put_raw(read->value, NULL, text);
    read->taken++;
    return true;
}

/* `sieves_items` is for an array under `select`. Any of its items may be the
 * one that has a name, so the first reading goes on until all were met. */
static bool take_children(page *read, sz_json container, bool sieves_items)
{
    sz_json_iter children = sz_json_children(container);
    const char *start = children.at;
    sz_buf *scratch = sz_buf_make(read->pool, 0);
    apr_size_t position;
    apr_size_t index =
        resume(read, (apr_size_t)(children.end - start), &position);
    bool seeks_names = sieves_items && !read->is_counted;
    sz_json key;
    sz_json child;

    children.at += position;
    sz_buf_putc(read->value, *container.text.ptr);
    for (; sz_pointer_next(&children, &key, &child); index++) {
        bool is_on_page = index >= read->offset && read->taken < read->limit;
        sz_str text = child.text;

        if (seeks_names || (sieves_items && is_on_page)) {
            text = select_from(read, text, scratch);
        }
        /* Asking at each item would cost as much as all the paths. */
        if (seeks_names && index % 64 == 0) {
            seeks_names =
                sz_sieve_fit_of(read->selected) != SZ_SIEVE_ALL_MATCHED;
        }
        if (is_on_page && take_child(read, key, text)) {
            read->mark.offset = index + 1;
            read->mark.position = (apr_size_t)(children.at - start);
        }
        else if (is_on_page && !read->taken) {
            return refuse_child(read, key, text.len);
        }
        else if (is_on_page) {
            read->limit = read->taken;
        }
        if (read->is_counted && read->taken == read->limit) {
            break;
        }
    }
    sz_buf_putc(read->value, container.type == SZ_JSON_ARRAY ? ']' : '}');
    if (read->is_counted) {
        return true;
    }
    read->mark.total = index;
    return !sieves_items || check_fit(read);
}

static void take_characters(page *read, sz_str text)
{
    apr_size_t position;
    apr_size_t skipped = resume(read, text.len, &position);
    sz_str rest = sz_str_after(text, position);

    rest = sz_str_after(rest,
                        sz_characters_first(rest, read->offset - skipped).len);
    sz_buf_putc(read->value, '"');
    /* Each step takes what would fit if all of it had to be escaped. */
    while (read->value->len < read->room) {
        sz_str step = sz_characters_first(
            sz_utf8_prefix(rest,
                           (read->room - read->value->len) / LONGEST_ESCAPE),
            read->limit - read->taken);

        if (!step.len) {
            break;
        }
        sz_json_write_escaped(read->value, step);
        read->taken += sz_characters_count(step);
        rest = sz_str_after(rest, step.len);
    }
    sz_buf_putc(read->value, '"');
    read->mark =
        (sz_bookmark){.total = read->is_counted ? read->mark.total
                                                : sz_characters_count(text),
                      .offset = read->offset + read->taken,
                      .position = text.len - rest.len};
}

/* Full pages are a multiple of three bytes, so that their base64 can be joined.
 */
static void take_bytes(page *read, sz_str bytes)
{
    sz_str rest = sz_str_after(bytes, read->offset < bytes.len ? read->offset
                                                               : bytes.len);
    apr_size_t fitting = read->room / 4 * 3;

    read->taken = read->limit < fitting ? read->limit : fitting;
    read->taken = read->taken < rest.len ? read->taken : rest.len;
    read->mark.total = bytes.len;
    sz_json_write_base64(read->value, (sz_str){rest.ptr, read->taken});
}

static bool has_next_page(const page *read)
{
    return read->offset + read->taken < read->mark.total;
}

static void write_page(const page *read, const char *kind, bool is_paged)
{
    sz_buf *out = sz_answer_start(read->answer);

    sz_put_object(out, NULL);
    sz_put_str(out, "path", read->path);
    sz_put_text(out, "kind", kind);
    if (is_paged) {
        sz_put_number(out, "total", read->mark.total);
        sz_put_number(out, "offset", read->offset);
        if (has_next_page(read)) {
            sz_put_number(out, "nextOffset", read->offset + read->taken);
        }
    }
    sz_put_raw(out, "value", sz_buf_str(read->value));
    sz_end_object(out);
}

static void read_json(page *read, sz_json value)
{
    const char *kind = sz_json_type_name(
        value.type == SZ_JSON_INTEGER ? SZ_JSON_NUMBER : value.type);
    bool sieves_items = read->selected && value.type == SZ_JSON_ARRAY;

    if (read->selected && !sieves_items) {
        value = sz_json_trusted(
            select_from(read, value.text, sz_buf_make(read->pool, 1024)));
        if (!check_fit(read)) {
            return;
        }
    }
    if (value.type & SZ_JSON_CONTAINER) {
        if (take_children(read, value, sieves_items)) {
            write_page(read, kind, true);
        }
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

static void read_part(page *read, const sz_stored *stored)
{
    if (stored->is_json) {
        sz_json value = follow_path(read, sz_json_trusted(stored->body));

        if (value.type) {
            read_json(read, value);
        }
    }
    else if (read->path.len || read->selected) {
        refuse(read,
               "This result is not JSON, so it has no 'path' or 'select'. "
               "Page it with 'offset' and 'limit'.");
    }
    else if (stored->is_binary) {
        take_bytes(read, stored->body);
        write_page(read, "bytes", true);
    }
    else {
        take_characters(read, stored->body);
        write_page(read, "text", true);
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
    sz_buf *name = sz_buf_make(pool, 64);

    if (!read_selection(&read, selection)) {
        return;
    }
    sz_put_str(name, NULL, read.path);
    if (name->len + 2 * FRAME_BYTES > budget) {
        refuse(&read, "'path' is too long for one answer. Give a shorter one.");
        return;
    }
    read.room = budget - name->len - FRAME_BYTES;

    sz_put_raw(name, NULL, selection->select.text);
    read.is_counted =
        stored->recall
        && stored->recall(stored->baton, sz_buf_str(name), &read.mark);
    read_part(&read, stored);
    if (stored->remember && answer->outcome == SZ_OK && has_next_page(&read)) {
        stored->remember(stored->baton, sz_buf_str(name), &read.mark);
    }
}
