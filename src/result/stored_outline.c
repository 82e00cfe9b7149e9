#include "result/stored_outline.h"

#include "base/characters.h"
#include "base/json_put.h"
#include "base/json_write.h"

#define MAX_FIELDS 40
#define MAX_KEY_BYTES 128
#define SHORTEST_LISTED_STRING 1024
#define LONGEST_FIRST_ITEM 8192
#define LONGEST_FIRST_LINE 512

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

    apr_size_t first_room; /* 0 once an array has been listed */
    sz_str first;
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

/* Put an object's first names, and offer its members unless `parts` is NULL.
 * Returns their count. */
static apr_size_t put_fields(sz_buf *out, survey *parts, part member,
                             sz_json object)
{
    sz_json_iter members = sz_json_children(object);
    apr_size_t count = 0;
    int listed = 0;

    sz_put_array(out, "fields");
    for (; sz_json_next(&members, &member.key, &member.value); count++) {
        if (listed < MAX_FIELDS && member.key.text.len <= MAX_KEY_BYTES) {
            sz_put_raw(out, NULL, member.key.text);
            listed++;
        }
        if (parts) {
            offer(parts, member);
        }
    }
    sz_end_array(out);
    return count;
}

/* The first item stands for all. Returns their count. */
static apr_size_t put_item_fields(sz_buf *out, survey *parts,
                                  const char *pointer, const part *array)
{
    sz_json_iter items = sz_json_children(array->value);
    part first = {.parent = apr_pstrcat(parts->pool, pointer, "/0", NULL),
                  .depth = array->depth + 1};
    sz_json item;
    apr_size_t count = 1;

    if (!sz_json_next(&items, NULL, &first.value)) {
        return 0;
    }
    /* What is shown whole needs no outline. */
    bool is_shown = first.value.text.len <= parts->first_room;

    if (is_shown) {
        parts->first = first.value.text;
    }
    parts->first_room = 0;
    if (first.value.type == SZ_JSON_OBJECT) {
        first.depth++;
        put_fields(out, is_shown ? NULL : parts, first, first.value);
    }
    else if (!is_shown) {
        offer(parts, first);
    }
    while (sz_json_next(&items, NULL, &item)) {
        count++;
    }
    return count;
}

static void put_entry(sz_buf *out, const char *pointer, const char *kind,
                      apr_size_t count, sz_str fields)
{
    sz_put_object(out, NULL);
    sz_put_text(out, "path", pointer);
    sz_put_text(out, "kind", kind);
    sz_put_number(out, "count", count);
    sz_put_raw(out, NULL, fields);
    sz_end_object(out);
}

/* Leaves out the fields, or the whole entry, rather than pass `max_len`. */
static void put_part(sz_buf *out, survey *parts, const part *listed,
                     apr_size_t max_len)
{
    const char *pointer = pointer_to(listed, parts->pool);
    const char *kind = sz_json_type_name(listed->value.type);
    sz_buf *fields = sz_buf_make(parts->pool, 256);
    apr_size_t start = out->len;
    apr_size_t count;

    if (listed->value.type == SZ_JSON_OBJECT) {
        count =
            put_fields(fields, parts,
                       (part){.parent = pointer, .depth = listed->depth + 1},
                       listed->value);
    }
    else if (listed->value.type == SZ_JSON_ARRAY) {
        count = put_item_fields(fields, parts, pointer, listed);
    }
    else {
        count = sz_characters_count(sz_json_string(parts->pool, listed->value));
    }
    put_entry(out, pointer, kind, count, sz_buf_str(fields));
    if (out->len + parts->first.len > max_len) {
        out->len = start;
        put_entry(out, pointer, kind, count, (sz_str){0});
    }
    if (out->len + parts->first.len > max_len) {
        out->len = start;
    }
}

/* Returns the first item, if it is to be shown. */
static sz_str put_parts(sz_buf *out, sz_str json, apr_size_t room,
                        apr_pool_t *pool)
{
    apr_size_t max_len = out->len + room;
    survey parts = {.pool = pool,
                    .first_room = room / 2 < LONGEST_FIRST_ITEM
                                      ? room / 2
                                      : LONGEST_FIRST_ITEM};

    offer(&parts, (part){.parent = "", .value = sz_json_trusted(json)});
    for (int i = 0; i < SZ_OUTLINE_MAX_ENTRIES && parts.count; i++) {
        part largest = parts.waiting[0];

        parts.count--;
        memmove(parts.waiting, parts.waiting + 1,
                (apr_size_t)parts.count * sizeof(part));
        put_part(out, &parts, &largest, max_len);
    }
    return out->len + parts.first.len <= max_len ? parts.first : (sz_str){0};
}

static sz_str first_line(sz_str text, apr_size_t room, apr_pool_t *pool)
{
    sz_str line = sz_str_trim(sz_str_cut(&text, '\n'));
    sz_buf *string = sz_buf_make(pool, 0);

    if (line.len && line.len <= LONGEST_FIRST_LINE) {
        sz_put_str(string, NULL, line);
    }
    return string->len <= room / 2 ? sz_buf_str(string) : (sz_str){0};
}

void sz_stored_outline_put(sz_buf *out, const sz_stored *stored,
                           apr_size_t room, apr_pool_t *pool)
{
    sz_str first = {0};

    sz_put_array(out, "outline");
    if (stored->is_json) {
        first = put_parts(out, stored->body, room, pool);
    }
    else if (stored->is_binary) {
        put_entry(out, "", "bytes", stored->body.len, (sz_str){0});
    }
    else {
        put_entry(out, "", "text", sz_characters_count(stored->body),
                  (sz_str){0});
        first = first_line(stored->body, room, pool);
    }
    sz_end_array(out);
    sz_put_raw(out, "first", first);
}
