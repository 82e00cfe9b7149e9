#include "result/outline.h"

#include "base/characters.h"
#include "base/json_write.h"
#include "result/pointer.h"

#define MAX_FIELDS 40
#define MAX_KEY_BYTES 128
#define SHORTEST_LISTED_STRING 1024

typedef struct {
    const char *parent; /* a JSON Pointer */
    sz_json key;        /* absent for the root */
    sz_json value;
    int depth;
} part;

/* The largest parts seen but not yet listed. */
typedef struct {
    part waiting[SZ_OUTLINE_MAX_ENTRIES];
    int count;
    apr_pool_t *pool;
} survey;

static void offer(survey *parts, part offered)
{
    sz_json value = offered.value;
    int at = parts->count;

    if (offered.depth > SZ_OUTLINE_MAX_DEPTH
        || offered.key.text.len > MAX_KEY_BYTES
        || !((value.type & SZ_JSON_CONTAINER)
             || (value.type == SZ_JSON_STRING
                 && value.text.len >= SHORTEST_LISTED_STRING))) {
        return;
    }
    for (; at && parts->waiting[at - 1].value.text.len < value.text.len; at--) {
        if (at < SZ_OUTLINE_MAX_ENTRIES) {
            parts->waiting[at] = parts->waiting[at - 1];
        }
    }
    if (at < SZ_OUTLINE_MAX_ENTRIES) {
        parts->waiting[at] = offered;
        parts->count += parts->count < SZ_OUTLINE_MAX_ENTRIES;
    }
}

static const char *pointer_to(const part *listed, apr_pool_t *pool)
{
    sz_buf *pointer = sz_buf_make(pool, 64);

    sz_buf_puts(pointer, listed->parent);
    if (listed->key.type) {
        sz_json_write_pointer_token(pointer, sz_json_string(pool, listed->key));
    }
    return sz_buf_cstr(pointer);
}

/* Write an object's first names and offer its members. Returns their count. */
static apr_size_t write_fields(sz_buf *out, survey *parts, part member,
                               sz_json object)
{
    sz_json_iter members = sz_json_children(object);
    apr_size_t count = 0;
    int listed = 0;

    sz_buf_puts(out, ",\"fields\":[");
    for (; sz_json_next(&members, &member.key, &member.value); count++) {
        if (listed < MAX_FIELDS && member.key.text.len <= MAX_KEY_BYTES) {
            sz_buf_puts(out, listed++ ? "," : "");
            sz_buf_add(out, member.key.text);
        }
        offer(parts, member);
    }
    sz_buf_putc(out, ']');
    return count;
}

/* The first item stands for all. Returns their count. */
static apr_size_t write_item_fields(sz_buf *out, survey *parts,
                                    const char *pointer, const part *array)
{
    sz_json_iter items = sz_json_children(array->value);
    part first = {.parent = apr_pstrcat(parts->pool, pointer, "/0", NULL),
                  .depth = array->depth + 1};
    apr_size_t count = (apr_size_t)sz_json_next(&items, NULL, &first.value);
    sz_json item;

    if (first.value.type == SZ_JSON_OBJECT) {
        first.depth++;
        write_fields(out, parts, first, first.value);
    }
    else {
        offer(parts, first);
    }
    while (sz_json_next(&items, NULL, &item)) {
        count++;
    }
    return count;
}

static void open_entry(sz_buf *out, const char *pointer, const char *kind,
                       apr_size_t count)
{
    sz_buf_puts(out, "{\"path\":");
    sz_json_write_string(out, sz_str_of(pointer));
    sz_buf_puts(out, ",\"kind\":");
    sz_json_write_string(out, sz_str_of(kind));
    sz_buf_puts(out, ",\"count\":");
    sz_buf_put_number(out, count);
}

/* Leaves out the fields, or the whole entry, rather than pass `max_len`. */
static void write_entry(sz_buf *out, survey *parts, const part *listed,
                        apr_size_t max_len)
{
    const char *pointer = pointer_to(listed, parts->pool);
    sz_buf *fields = sz_buf_make(parts->pool, 256);
    apr_size_t start = out->len;
    apr_size_t count;

    if (listed->value.type == SZ_JSON_OBJECT) {
        count =
            write_fields(fields, parts,
                         (part){.parent = pointer, .depth = listed->depth + 1},
                         listed->value);
    }
    else if (listed->value.type == SZ_JSON_ARRAY) {
        count = write_item_fields(fields, parts, pointer, listed);
    }
    else {
        count = sz_characters_count(sz_json_string(parts->pool, listed->value));
    }
    sz_buf_puts(out, out->data[start - 1] == '[' ? "" : ",");
    open_entry(out, pointer, sz_json_type_name(listed->value.type), count);
    if (out->len + fields->len < max_len) {
        sz_buf_add(out, sz_buf_str(fields));
    }
    sz_buf_putc(out, '}');
    out->len = out->len > max_len ? start : out->len;
}

void sz_outline_write(sz_buf *out, const sz_stored *stored, apr_size_t room,
                      apr_pool_t *pool)
{
    survey parts = {.pool = pool};

    sz_buf_putc(out, '[');

    apr_size_t max_len = out->len + room;
    if (stored->is_json) {
        offer(&parts,
              (part){.parent = "", .value = sz_json_trusted(stored->body)});
    }
    else {
        open_entry(out, "", "text", sz_characters_count(stored->body));
        sz_buf_putc(out, '}');
    }
    for (int i = 0; i < SZ_OUTLINE_MAX_ENTRIES && parts.count; i++) {
        part largest = parts.waiting[0];

        memmove(parts.waiting, parts.waiting + 1,
                (apr_size_t)--parts.count * sizeof(part));
        write_entry(out, &parts, &largest, max_len);
    }
    sz_buf_putc(out, ']');
}
