#include "result/complaint.h"

#include "base/ascii.h"
#include "base/characters.h"
#include "base/header_role.h"
#include "base/json_put.h"
#include "base/utf8.h"
#include "result/field_name.h"
#include "result/leak.h"

#define MAX_BODY_BYTES ((apr_size_t)1 << 20)
#define MAX_VALUES 1000
#define MAX_DEPTH 10
#define MAX_NAME_BYTES 256

/* Keys whose text says what is wrong, the likeliest first. */
static const char *const message_keys[] = {
    "detail", "message", "msg",  "description", "reason",
    "error",  "title",   "text", "value",       "code"};

/* Keys that say which field that is about, the likeliest first. */
static const char *const name_keys[] = {
    "loc",  "field", "propertyPath", "property", "pointer", "instancePath",
    "path", "param", "parameter",    "name",     "source"};

/* A key with one of these in it holds complaints, and names no field. */
static const char *const complaint_words[] = {
    "error",   "violation", "invalid", "detail",   "message",
    "problem", "issues",    "failure", "faultstr", "description"};

/* These hold a server's insides, or an echo of the request, which may have
 * values that the agent is not to know. */
static const char *const private_keys[] = {
    "attempted*", "backtrace",   "class",    "config",    "debug*",
    "env",        "environment", "file",     "headers",   "innerException",
    "input",      "line",        "received", "rejected*", "request",
    "sql*",       "stack*",      "trace*"};

/* These tell the agent nothing new. */
static const char *const idle_keys[] = {
    "column",      "correlation*", "doc*",     "href",   "http*",
    "instance",    "lang",         "locale",   "method", "more_info",
    "ok",          "path",         "request*", "status", "statuscode",
    "status_code", "time*",        "uri",      "url",    "@type"};

typedef struct {
    sz_str path;
    sz_str text;
    int rank; /* the lowest is the message */
} remark;

/* Where a value stands in the body. */
typedef struct {
    const char *path;   /* all the keys above it */
    const char *field;  /* those after the last that holds complaints */
    sz_str key;         /* the nearest */
    bool is_item;       /* of an array */
    bool in_complaints; /* below a key that holds them */
    int depth;
} place;

typedef struct {
    const sz_tool *tool;
    const apr_array_header_t *secrets;
    bool wants_fields;
    apr_size_t room;
    apr_pool_t *pool;

    int values_left;
    sz_buf *fields;
    int field_count;
    apr_array_header_t *field_texts; /* of sz_str */
    apr_array_header_t *remarks;
    bool names_hidden_argument;
} reader;

static int index_among(sz_str key, const char *const *keys, int count)
{
    int index = 0;

    while (index < count && !sz_ascii_is(key, keys[index])) {
        index++;
    }
    return index;
}

static bool holds_complaints(sz_str key)
{
    for (apr_size_t i = 0; i < SZ_COUNT_OF(complaint_words); i++) {
        if (sz_ascii_contains(key, sz_str_of(complaint_words[i]))) {
            return true;
        }
    }
    return false;
}

#define NO_RANK (2 * (int)SZ_COUNT_OF(message_keys))

/* "errorMessage" comes just after "message", and so on. */
static int message_rank(sz_str key)
{
    for (int i = 0; i < (int)SZ_COUNT_OF(message_keys); i++) {
        if (sz_ascii_ends(key, message_keys[i])) {
            return 2 * i + !sz_ascii_is(key, message_keys[i]);
        }
    }
    return NO_RANK;
}

static bool may_pass(const reader *read, sz_str text)
{
    return text.len && *text.ptr != '<' && !sz_str_has(text, '\0')
           && sz_characters_count(text) <= SZ_COMPLAINT_MAX_CHARACTERS
           && !sz_leak_is_in(text, read->secrets);
}

static sz_str text_of(const reader *read, sz_json value)
{
    return value.type == SZ_JSON_STRING
               ? sz_str_trim(sz_json_string(read->pool, value))
               : value.text;
}

static const char *join(const reader *read, const char *path, sz_str name)
{
    name = sz_utf8_prefix(name, MAX_NAME_BYTES + 1);
    return apr_pstrcat(read->pool, path, *path && name.len ? "." : "",
                       sz_str_dup(read->pool, name), NULL);
}

/* Extend a field by a name, "$.a.b", "#/a/b", an index, or a list of them. */
static const char *extend(const reader *read, const char *field, sz_json name)
{
    static const char *const places[] = {"body", "query", "path", "header",
                                         "cookie"};
    sz_json_iter steps = sz_json_children(name);
    sz_json step;

    if (name.type & SZ_JSON_CONTAINER) {
        for (int i = 0; i < MAX_DEPTH && sz_json_next(&steps, NULL, &step);
             i++) {
            bool is_place =
                i == 0 && SZ_ASCII_IS_AMONG(text_of(read, step), places);

            if ((step.type & (SZ_JSON_STRING | SZ_JSON_INTEGER)) && !is_place) {
                field = extend(read, field, step);
            }
        }
        return field;
    }
    sz_str text = sz_utf8_prefix(text_of(read, name), MAX_NAME_BYTES + 1);
    bool is_pointer = sz_ascii_starts(text, "/") || sz_ascii_starts(text, "#");

    if (sz_ascii_starts(text, "#") || sz_ascii_starts(text, "$.")
        || sz_str_is(text, "$")) {
        text = sz_str_after(text, text.len > 1 ? 2 : 1);
    }
    char *dotted = sz_str_dup(read->pool, text);
    for (char *slash = dotted; is_pointer && (slash = strchr(slash, '/'));) {
        *slash = '.';
    }
    return join(read, field,
                sz_str_of(dotted + (is_pointer && *dotted == '.')));
}

static const sz_argument *argument_called(const reader *read, sz_str name)
{
    return name.len ? sz_field_name_translate(read->tool, &name, read->pool)
                    : NULL;
}

bool sz_complaint_add_field(sz_buf *fields, sz_str name, sz_str message,
                            apr_size_t room)
{
    apr_size_t start = fields->len;

    sz_put_object(fields, NULL);
    if (name.len) {
        sz_put_str(fields, "name", name);
    }
    sz_put_str(fields, "message", message);
    sz_end_object(fields);
    if (fields->len > room) {
        fields->len = start;
    }
    return fields->len > start;
}

static void add_remark(reader *read, const char *path, sz_str text, int rank)
{
    if (text.len) {
        APR_ARRAY_PUSH(read->remarks, remark) =
            (remark){sz_str_of(path), text, rank};
    }
}

static void add_field(reader *read, const char *path, const char *field,
                      sz_str message)
{
    sz_str words = message;
    /* A message that stands alone often starts with its field's name. */
    sz_str name = *field ? sz_str_of(field) : sz_str_cut(&words, ' ');
    bool is_fit = name.len <= MAX_NAME_BYTES && may_pass(read, name);
    const sz_argument *argument =
        is_fit ? sz_field_name_translate(read->tool, &name, read->pool) : NULL;

    if (!is_fit || (!*field && !argument)) {
        name.len = 0;
    }
    if (argument && argument->source != SZ_FROM_AGENT) {
        read->names_hidden_argument = true;
        name.len = 0;
        message = sz_str_of("A value that the server supplies was refused.");
    }
    if (!read->wants_fields) {
        if (*field && name.len) {
            message = sz_str_of(
                apr_pstrcat(read->pool, sz_str_dup(read->pool, name), ": ",
                            sz_str_dup(read->pool, message), NULL));
        }
        add_remark(read, path, message, message_rank(sz_str_of("msg")));
    }
    else if (read->field_count++ < SZ_COMPLAINT_MAX_FIELDS) {
        APR_ARRAY_PUSH(read->field_texts, sz_str) = message;
        if (!may_pass(read, message)) {
            message = sz_str_of("This value was refused.");
        }
        sz_complaint_add_field(read->fields, name, message, read->room);
    }
}

/* `has_message` says that its object is one complaint, not a map of fields. */
static void read_scalar(reader *read, sz_json value, const place *at,
                        bool has_message)
{
    sz_str text = text_of(read, value);
    const sz_argument *argument = argument_called(read, sz_str_of(at->field));
    bool is_listed = at->is_item && (at->in_complaints || at->depth <= 2);
    bool is_mapped = at->in_complaints && *at->field;
    bool is_about_field =
        value.type == SZ_JSON_STRING && text.len
        && (is_listed ? at->in_complaints || argument || !has_message
                      : !has_message && (argument || is_mapped));

    if (is_about_field) {
        add_field(read, at->path, at->field, text);
        return;
    }
    const sz_argument *echoed = argument_called(read, at->key);
    bool is_secret =
        (echoed && echoed->source != SZ_FROM_AGENT)
        || (message_rank(at->key) == NO_RANK && !holds_complaints(at->key)
            && sz_header_role_of(sz_str_dup(read->pool, at->key), (sz_names){0})
                   == SZ_ROLE_CREDENTIAL);

    if (!is_secret && !SZ_ASCII_IS_AMONG(at->key, idle_keys)) {
        add_remark(read, at->path, text,
                   value.type == SZ_JSON_STRING ? message_rank(at->key)
                                                : NO_RANK + 1);
    }
}

/* The members of an object that make it one complaint. */
typedef struct {
    sz_json message;
    sz_json name;
} entry;

static entry find_entry(const reader *read, sz_json object, bool is_item)
{
    sz_json_iter members = sz_json_children(object);
    int best_message = NO_RANK;
    int best_name = (int)SZ_COUNT_OF(name_keys);
    entry found = {0};
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        sz_str name = sz_json_string(read->pool, key);
        int rank = message_rank(name);
        int name_rank = index_among(name, name_keys, best_name);
        /* Outside a list, "postal_code" is more likely a field. */
        bool is_plain = is_item || rank % 2 == 0 || holds_complaints(name);

        /* Two bytes are an empty string, array or object. */
        if (value.text.len <= 2) {
            continue;
        }
        if (value.type == SZ_JSON_STRING && rank < best_message && is_plain) {
            found.message = value;
            best_message = rank;
        }
        if ((value.type & (SZ_JSON_STRING | SZ_JSON_CONTAINER))
            && name_rank < best_name) {
            found.name = value;
            best_name = name_rank;
        }
    }
    return found;
}

static void read_value(reader *read, sz_json value, const place *at,
                       bool has_message);

static place place_of_member(const reader *read, const place *at, sz_json key,
                             sz_json value)
{
    sz_str name = sz_json_string(read->pool, key);
    place inner = {.path = join(read, at->path, name),
                   .field = extend(read, at->field, key),
                   .key = name,
                   .in_complaints = at->in_complaints,
                   .depth = at->depth + 1};
    sz_json_iter items = sz_json_children(value);
    sz_json first = {0};

    if (value.type == SZ_JSON_ARRAY) {
        sz_json_next(&items, NULL, &first);
    }
    /* {"message": ["too long"]} is about an argument, if there is such a one.
     */
    bool is_argument = argument_called(read, name) != NULL;
    if (holds_complaints(name)
        && !(is_argument && first.type == SZ_JSON_STRING)) {
        inner.field = "";
        inner.in_complaints = true;
    }
    else if (is_argument && !argument_called(read, sz_str_of(at->field))) {
        inner.field = extend(read, "", key);
    }
    return inner;
}

static bool is_private(const reader *read, const place *at, bool has_message)
{
    return SZ_ASCII_IS_AMONG(at->key, private_keys)
           && (has_message || !argument_called(read, at->key));
}

static void add_entry(reader *read, entry found, const place *at)
{
    const char *field = at->field;

    if (found.name.type) {
        bool is_argument = argument_called(read, sz_str_of(field)) != NULL;

        field = extend(read, is_argument ? field : "", found.name);
    }
    add_field(read, at->path, field, text_of(read, found.message));
}

/* Of an entry's other members, only sentences and more complaints are read. */
static bool adds_to_entry(entry found, sz_str key, sz_json value)
{
    if (value.type & SZ_JSON_CONTAINER) {
        return holds_complaints(key);
    }
    return sz_str_has(value.text, ' ')
           && value.text.ptr != found.message.text.ptr
           && value.text.ptr != found.name.text.ptr;
}

static void read_object(reader *read, sz_json object, const place *at)
{
    sz_json_iter members = sz_json_children(object);
    entry found = find_entry(read, object, at->is_item);
    bool is_entry =
        found.message.type
        && (at->is_item || argument_called(read, sz_str_of(at->field)));
    /* Details go with a message that stands further out. */
    bool has_message = found.message.type || sz_ascii_is(at->key, "details");
    sz_json key;
    sz_json value;

    if (is_entry) {
        add_entry(read, found, at);
    }
    while (read->values_left > 0 && sz_json_next(&members, &key, &value)) {
        place inner = place_of_member(read, at, key, value);

        read->values_left--;
        if ((!is_entry || adds_to_entry(found, inner.key, value))
            && !is_private(read, &inner, has_message)) {
            read_value(read, value, &inner, has_message);
        }
    }
}

static void read_array(reader *read, sz_json array, const place *at,
                       bool has_message)
{
    sz_json_iter items = sz_json_children(array);
    bool is_argument = argument_called(read, sz_str_of(at->field)) != NULL;
    sz_json item;

    for (int i = 0; read->values_left > 0 && sz_json_next(&items, NULL, &item);
         i++) {
        sz_str index = sz_str_of(apr_itoa(read->pool, i));
        place inner = *at;

        inner.path = join(read, at->path, index);
        inner.is_item = true;
        inner.depth++;
        /* One object of complaints for each item of a list in the request. */
        if (is_argument && item.type == SZ_JSON_OBJECT
            && !find_entry(read, item, false).message.type) {
            inner.field = join(read, at->field, index);
            inner.is_item = false;
            inner.in_complaints = true;
        }
        read->values_left--;
        read_value(read, item, &inner, has_message);
    }
}

static void read_value(reader *read, sz_json value, const place *at,
                       bool has_message)
{
    if (at->depth > MAX_DEPTH) {
        return;
    }
    if (value.type == SZ_JSON_OBJECT) {
        read_object(read, value, at);
    }
    else if (value.type == SZ_JSON_ARRAY) {
        read_array(read, value, at, has_message);
    }
    else if (value.type & (SZ_JSON_STRING | SZ_JSON_INTEGER | SZ_JSON_NUMBER)) {
        read_scalar(read, value, at, has_message);
    }
}

/* Where no key tells, the longest text is the likeliest. */
static const remark *likeliest(const reader *read)
{
    const remark *best = NULL;

    for (int i = 0; i < read->remarks->nelts; i++) {
        const remark *next = &APR_ARRAY_IDX(read->remarks, i, remark);

        if (!best || next->rank < best->rank
            || (next->rank == NO_RANK && best->rank == NO_RANK
                && next->text.len > best->text.len)) {
            best = next;
        }
    }
    return best && best->rank <= NO_RANK ? best : NULL;
}

static bool repeats_a_field(const reader *read, sz_str text)
{
    for (int i = 0; i < read->field_texts->nelts; i++) {
        if (sz_ascii_contains(text,
                              APR_ARRAY_IDX(read->field_texts, i, sz_str))) {
            return true;
        }
    }
    return false;
}

static sz_str write_details(const reader *read, const remark *message,
                            apr_size_t room)
{
    sz_buf *out = sz_buf_make(read->pool, 256);
    int count = 0;

    sz_put_object(out, NULL);
    for (int i = 0;
         i < read->remarks->nelts && count < SZ_COMPLAINT_MAX_DETAILS; i++) {
        const remark *next = &APR_ARRAY_IDX(read->remarks, i, remark);
        apr_size_t start = out->len;

        if ((message && sz_str_equals(next->text, message->text))
            || !may_pass(read, next->text) || !may_pass(read, next->path)
            || repeats_a_field(read, next->text)) {
            continue;
        }
        sz_put_name(out, next->path);
        sz_put_str(out, NULL, next->text);
        if (out->len >= room) {
            out->len = start;
        }
        count += out->len > start;
    }
    sz_end_object(out);
    return count ? sz_buf_str(out) : (sz_str){0};
}

static sz_complaint conclude(reader *read)
{
    /* Beside fields, the module's own message says what to do. */
    const remark *message = read->field_count ? NULL : likeliest(read);
    sz_complaint complaint = {0};
    sz_buf *as_json = sz_buf_make(read->pool, 0);

    sz_end_array(read->fields);
    if (read->fields->len > strlen("[]")) {
        complaint.fields = sz_buf_str(read->fields);
    }
    /* A summary would repeat what is said of the hidden argument. */
    if (read->names_hidden_argument) {
        return complaint;
    }
    if (message && may_pass(read, message->text)) {
        sz_put_str(as_json, NULL, message->text);
        if (as_json->len <= read->room) {
            complaint.message = sz_str_dup(read->pool, message->text);
        }
    }
    apr_size_t used = as_json->len + complaint.fields.len;
    if (used < read->room) {
        complaint.details = write_details(read, message, read->room - used);
    }
    return complaint;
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
    sz_str text = readable_text(content);

    if (!text.len) {
        return (sz_complaint){0};
    }
    reader read = {.tool = request->tool,
                   .secrets = sz_leak_secrets_of(request, pool),
                   .wants_fields = wants_fields,
                   .room = room,
                   .pool = pool,
                   .values_left = MAX_VALUES,
                   .fields = sz_buf_make(pool, 256),
                   .field_texts = apr_array_make(pool, 8, sizeof(sz_str)),
                   .remarks = apr_array_make(pool, 8, sizeof(remark))};

    sz_put_array(read.fields, NULL);
    /* JSON also comes labelled as text, where its escapes would hide a leak. */
    if (content->kind == SZ_CONTENT_JSON || *text.ptr == '{'
        || *text.ptr == '[') {
        read_value(&read, sz_json_parse(pool, text, NULL),
                   &(place){.path = "", .field = "", .key = sz_str_of("")},
                   false);
    }
    else {
        add_remark(&read, "", text, 0);
    }
    return conclude(&read);
}
