#include "result/complaint.h"

#include "base/ascii.h"
#include "base/characters.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "compose/alias.h"
#include "result/leak.h"

#define MAX_BODY_BYTES ((apr_size_t)1 << 20)
#define MAX_DEPTH 8
#define MAX_NAME_BYTES 256

typedef struct {
    const sz_request *request;
    apr_pool_t *pool;
    apr_size_t room;
    sz_buf *fields;
    int count;
    sz_buf *path; /* the backend's name for the field at hand */
    sz_buf *skeletons[2];
} reader;

static const char *const message_keys[] = {
    "detail",       "message",        "msg",         "error_description",
    "errorMessage", "defaultMessage", "description", "reason",
    "error",        "title",          "code"};

static const char *const name_keys[] = {
    "loc",  "field", "propertyPath", "property", "pointer", "instancePath",
    "path", "param", "parameter",    "name",     "source"};

static const char *const list_keys[] = {
    "errors",     "invalid-params", "invalid_params", "invalidParams",
    "violations", "fieldErrors",    "detail",         "message"};

/* Names under which frameworks list what concerns no one field. */
static const char *const no_field[] = {"non_field_errors", "__all__", "base"};

static sz_json first_member(sz_json object, const char *const *keys,
                            apr_size_t count, unsigned types)
{
    sz_json_iter members = sz_json_children(object);
    sz_json best = {0};
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        /* Two bytes are an empty string, array or object. */
        bool is_usable = (value.type & types) && value.text.len > 2;

        for (apr_size_t i = 0; is_usable && i < count; i++) {
            if (sz_ascii_is((sz_str){key.text.ptr + 1, key.text.len - 2},
                            keys[i])) {
                best = value;
                count = i;
            }
        }
    }
    return best;
}

#define FIRST_MEMBER(object, keys, types)                                      \
    (((object).type == SZ_JSON_OBJECT)                                         \
         ? first_member((object), (keys), SZ_COUNT_OF(keys), (types))          \
         : (sz_json){0})

static bool may_pass(const reader *read, sz_str text)
{
    return text.len && *text.ptr != '<' && !sz_str_has(text, '\0')
           && sz_characters_count(text) <= SZ_COMPLAINT_MAX_CHARACTERS
           && !sz_leak_is_in(text, read->request->caller_headers);
}

bool sz_complaint_add_field(sz_buf *fields, sz_str name, sz_str message,
                            apr_size_t room)
{
    apr_size_t start = fields->len;

    sz_buf_puts(fields, start ? ",{" : "{");
    if (name.len) {
        sz_buf_puts(fields, "\"name\":");
        sz_json_write_string(fields, name);
        sz_buf_putc(fields, ',');
    }
    sz_buf_puts(fields, "\"message\":");
    sz_json_write_string(fields, message);
    sz_buf_putc(fields, '}');
    fields->len = fields->len > room ? start : fields->len;
    return fields->len > start;
}

/* The argument that goes out as `name`, in the backend's spelling. */
static const sz_argument *find_argument(reader *read, sz_arguments arguments,
                                        sz_str name)
{
    sz_str skeleton = sz_alias_skeleton(name, read->skeletons[0]);
    const sz_argument *similar = NULL;

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];
        sz_str wire_name = sz_str_of(argument->wire_name);

        if (argument->place == SZ_IN_BODY) {
            continue;
        }
        if (sz_str_equals(name, wire_name)) {
            return argument;
        }
        if (sz_str_equals(skeleton,
                          sz_alias_skeleton(wire_name, read->skeletons[1]))) {
            similar = argument;
        }
    }
    return similar;
}

static const sz_argument *whole_body(const sz_tool *tool)
{
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        if (tool->arguments.items[i].place == SZ_IN_BODY) {
            return &tool->arguments.items[i];
        }
    }
    return NULL;
}

/* Put the agent's name in place of the backend's. Returns the argument, or
 * NULL for a name that is none of the tool's. */
static const sz_argument *translate(reader *read, sz_str *name)
{
    const sz_tool *tool = read->request->tool;
    const sz_argument *body = whole_body(tool);
    const char *text = sz_str_dup(read->pool, *name);
    apr_size_t lens[] = {name->len, strcspn(text, ".[")};

    /* A field of the body comes first: a path value is seldom refused so. */
    for (int in_body = body != NULL; in_body >= 0; in_body--) {
        for (apr_size_t i = 0; i < SZ_COUNT_OF(lens); i++) {
            const sz_argument *argument =
                find_argument(read, in_body ? body->fields : tool->arguments,
                              (sz_str){text, lens[i]});

            if (argument) {
                *name = sz_str_of(apr_pstrcat(
                    read->pool, in_body ? body->name : "", in_body ? "." : "",
                    argument->name, text + lens[i], NULL));
                return argument;
            }
        }
    }
    return NULL;
}

static void add_field(reader *read, sz_json text)
{
    sz_str message = sz_str_trim(sz_json_string(read->pool, text));
    sz_str name = sz_buf_str(read->path);
    sz_str words = message;
    /* NestJS names the field in the first word of its message. */
    bool is_guess = !name.len;

    name = is_guess ? sz_str_cut(&words, ' ') : name;
    if (name.len > MAX_NAME_BYTES || SZ_ASCII_IS_AMONG(name, no_field)
        || !may_pass(read, name)) {
        name.len = 0;
    }
    const sz_argument *argument = name.len ? translate(read, &name) : NULL;

    if (argument && argument->source != SZ_FROM_AGENT) {
        name.len = 0;
        message = sz_str_of("A value that the server supplies was refused.");
    }
    else if (!may_pass(read, message)) {
        message = sz_str_of("This value was refused.");
    }
    name.len = is_guess && !argument ? 0 : name.len;
    sz_complaint_add_field(read->fields, name, message, read->room);
    read->count++;
}

/* Extend the path by a name, "$.a.b", "#/a/b", an index, or a list of them. */
static void add_step(reader *read, sz_json step)
{
    static const char *const places[] = {"body", "query", "path", "header",
                                         "cookie"};
    sz_json_iter steps = sz_json_children(step);
    sz_str text = step.type == SZ_JSON_STRING ? sz_json_string(read->pool, step)
                                              : step.text;

    if (step.type & SZ_JSON_CONTAINER) {
        for (int i = 0; i < MAX_DEPTH && sz_json_next(&steps, NULL, &step);
             i++) {
            /* FastAPI starts with the place. */
            if ((step.type & (SZ_JSON_STRING | SZ_JSON_INTEGER))
                && (i
                    || !SZ_ASCII_IS_AMONG(sz_json_string(read->pool, step),
                                          places))) {
                add_step(read, step);
            }
        }
        return;
    }
    bool is_pointer = sz_ascii_starts(text, "/") || sz_ascii_starts(text, "#");

    if (sz_ascii_starts(text, "#") || sz_ascii_starts(text, "$.")
        || sz_str_is(text, "$")) {
        text = sz_str_after(text, text.len > 1 ? 2 : 1);
    }
    for (text = sz_utf8_prefix(text, MAX_NAME_BYTES + 1); text.len;) {
        sz_buf_puts(read->path, read->path->len ? "." : "");
        sz_buf_add(read->path, sz_str_cut(&text, is_pointer ? '/' : '\0'));
    }
}

static void collect(reader *read, sz_json value, int depth);

/* {field, message} and its like. Returns 0 for any other value. */
static bool collect_entry(reader *read, sz_json entry)
{
    sz_json message = FIRST_MEMBER(entry, message_keys, SZ_JSON_STRING);

    if (message.type) {
        sz_json name =
            FIRST_MEMBER(entry, name_keys, SZ_JSON_STRING | SZ_JSON_CONTAINER);

        if (name.type) {
            add_step(read, name);
        }
        add_field(read, message);
    }
    return message.type != SZ_JSON_ABSENT;
}

static void collect_item(reader *read, sz_json item, apr_size_t index,
                         int depth)
{
    if (collect_entry(read, item)) {
        return;
    }
    /* Django REST has one object for each item of a list in the request. */
    if (item.type == SZ_JSON_OBJECT) {
        sz_buf_puts(read->path, read->path->len ? "." : "");
        sz_buf_put_number(read->path, index);
    }
    collect(read, item, depth);
}

static void collect(reader *read, sz_json value, int depth)
{
    sz_json_iter children = sz_json_children(value);
    apr_size_t path_len = read->path->len;
    sz_json key;
    sz_json child;

    if (value.type == SZ_JSON_STRING) {
        add_field(read, value);
    }
    for (apr_size_t index = 0;
         depth < MAX_DEPTH && read->count < SZ_COMPLAINT_MAX_FIELDS
         && sz_json_next(&children, &key, &child);
         index++) {
        if (key.type) {
            add_step(read, key);
            collect(read, child, depth + 1);
        }
        else {
            collect_item(read, child, index, depth + 1);
        }
        read->path->len = path_len;
    }
}

/* Django REST's body is nothing but fields, each with a list at its end. */
static bool is_all_fields(sz_json value, int depth)
{
    sz_json_iter members = sz_json_children(value);
    sz_json member;

    if (value.type != SZ_JSON_OBJECT || depth == MAX_DEPTH) {
        return value.type == SZ_JSON_ARRAY;
    }
    while (sz_json_next(&members, NULL, &member)) {
        if (!is_all_fields(member, depth + 1)) {
            return false;
        }
    }
    return true;
}

/* From a view, Django REST also sends {"name": "taken"}, with no list. Only the
 * names tell that from any other object. */
static bool is_all_arguments(reader *read, sz_json body)
{
    sz_json_iter members = sz_json_children(body);
    sz_json key;
    sz_json value;

    for (int i = 0;
         i < SZ_COMPLAINT_MAX_FIELDS && sz_json_next(&members, &key, &value);
         i++) {
        sz_str name = sz_json_string(read->pool, key);

        if (!translate(read, &name)) {
            return false;
        }
    }
    return body.type == SZ_JSON_OBJECT
           && !FIRST_MEMBER(body, message_keys, SZ_JSON_STRING).type;
}

static void collect_fields(reader *read, sz_json body)
{
    sz_json list = FIRST_MEMBER(body, list_keys, SZ_JSON_CONTAINER);
    sz_json errors = sz_json_member(body, "errors");
    sz_json_iter items = sz_json_children(list);
    sz_json first = {0};

    sz_json_next(&items, NULL, &first);
    /* There a field may be called "message" or "detail" itself. */
    if (!errors.type && first.type != SZ_JSON_OBJECT
        && (is_all_fields(body, 0) || is_all_arguments(read, body))) {
        collect(read, body, 0);
    }
    else if (list.type == SZ_JSON_ARRAY || list.text.ptr == errors.text.ptr
             || is_all_fields(list, 0)) {
        collect(read, list, 0);
    }
}

/* Also looks into {error: {message}} and {errors: [{detail}]}. */
static sz_json find_message(sz_json value, int depth)
{
    static const char *const inner_keys[] = {"error", "errors", "detail",
                                             "message"};
    sz_json_iter items = sz_json_children(value);
    sz_json inner = FIRST_MEMBER(value, message_keys, SZ_JSON_STRING);

    if (value.type == SZ_JSON_STRING || inner.type) {
        return inner.type ? inner : value;
    }
    if (value.type == SZ_JSON_ARRAY) {
        sz_json_next(&items, NULL, &inner);
    }
    else {
        inner = FIRST_MEMBER(value, inner_keys, SZ_JSON_CONTAINER);
    }
    return inner.type && depth ? find_message(inner, depth - 1) : (sz_json){0};
}

static sz_str readable_text(const sz_content *content)
{
    bool is_text = content->kind == SZ_CONTENT_JSON
                   || (content->kind == SZ_CONTENT_TEXT
                       && content->media.kind != SZ_MEDIA_MARKUP);

    return is_text && content->bytes.len <= MAX_BODY_BYTES
               ? sz_str_trim(content->bytes)
               : (sz_str){0};
}

sz_complaint sz_complaint_read(const sz_content *content,
                               const sz_request *request, bool wants_fields,
                               apr_size_t room, apr_pool_t *pool)
{
    reader read = {.request = request,
                   .pool = pool,
                   .room = room,
                   .fields = sz_buf_make(pool, 256),
                   .path = sz_buf_make(pool, 64),
                   .skeletons = {sz_buf_make(pool, 64), sz_buf_make(pool, 64)}};
    sz_str message = readable_text(content);

    /* JSON also comes labelled as text, where its escapes would hide a leak. */
    if (content->kind == SZ_CONTENT_JSON || sz_ascii_starts(message, "{")
        || sz_ascii_starts(message, "[")) {
        sz_json body = sz_json_parse(pool, message, NULL);

        if (wants_fields) {
            collect_fields(&read, body);
        }
        /* Beside fields, a backend's summary repeats one or says nothing. */
        message =
            read.count
                ? (sz_str){0}
                : sz_str_trim(sz_json_string(pool, find_message(body, 2)));
    }

    sz_complaint complaint = {.fields = sz_buf_str(read.fields)};
    if (may_pass(&read, message)) {
        sz_json_write_string(read.path, message);
        complaint.message =
            read.path->len <= room ? sz_str_dup(pool, message) : NULL;
    }
    return complaint;
}
