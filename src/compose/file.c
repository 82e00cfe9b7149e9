#include "compose/file.h"

#include "apr_encode.h"

#include "base/ascii.h"
#include "base/media.h"

#define MAX_LABEL_BYTES 255

enum {
    TEXT,
    BASE64,
    NAME,
    MEDIA_TYPE,
    MEMBER_COUNT
};

static const char *const member_names[MEMBER_COUNT] = {"text", "base64", "name",
                                                       "mediaType"};

/* Returns false unless `value` is an object of known string members. Clients
 * that send every member make the unused ones null. */
static bool read_members(sz_json value, sz_json *members)
{
    sz_json_iter children = sz_json_children(value);
    sz_json key;
    sz_json child;

    while (sz_json_next(&children, &key, &child)) {
        int i = 0;

        while (i < MEMBER_COUNT && !sz_json_string_is(key, member_names[i])) {
            i++;
        }
        if (i == MEMBER_COUNT || members[i].type
            || !(child.type & (SZ_JSON_STRING | SZ_JSON_NULL))) {
            return false;
        }
        members[i] = child.type == SZ_JSON_STRING ? child : (sz_json){0};
    }
    return value.type == SZ_JSON_OBJECT;
}

/* Takes both alphabets, with or without padding and line breaks. */
static bool decode_base64(sz_str *bytes, apr_pool_t *pool)
{
    sz_str text = *bytes;

    if (sz_str_has(text, '\n')) {
        sz_buf *joined = sz_buf_make(pool, text.len);

        while (text.len) {
            sz_buf_add(joined, sz_str_trim(sz_str_cut(&text, '\n')));
        }
        text = sz_buf_str(joined);
    }
    char *decoded = sz_buf_make(pool, text.len / 4 * 3 + 4)->data;

    *bytes = (sz_str){decoded, 0};
    return apr_decode_base64_binary((unsigned char *)decoded, text.ptr,
                                    (apr_ssize_t)text.len, APR_ENCODE_NONE,
                                    &bytes->len)
           == APR_SUCCESS;
}

static bool is_media_type(sz_str text, apr_pool_t *pool)
{
    sz_media media = sz_media_read(sz_str_dup(pool, text));

    return text.len <= MAX_LABEL_BYTES
           && sz_ascii_is_made_of(text, "/+-._;=\" ")
           && sz_media_is_exact(&media);
}

/* Returns NULL, or what is wrong with the file. */
static const char *read_file(sz_file *file, sz_json value, apr_pool_t *pool)
{
    sz_json members[MEMBER_COUNT] = {0};

    if (!read_members(value, members)
        || !members[TEXT].type == !members[BASE64].type) {
        return "must be a file: an object with either \"text\" or \"base64\", "
               "and optionally \"name\" and \"mediaType\", all strings.";
    }
    file->is_text = members[TEXT].type != SZ_JSON_ABSENT;
    file->bytes = sz_json_string(pool, members[file->is_text ? TEXT : BASE64]);
    if (!file->is_text && !decode_base64(&file->bytes, pool)) {
        return "has a \"base64\" that is not base64. Encode the file again, "
               "with no prefix.";
    }

    file->name = sz_json_string(pool, members[NAME]);
    if (file->name.len > MAX_LABEL_BYTES || sz_ascii_has_control(file->name)) {
        return "has a \"name\" that is too long or holds a control character.";
    }

    sz_str media_type = sz_json_string(pool, members[MEDIA_TYPE]);
    if (media_type.len && !is_media_type(media_type, pool)) {
        return "has a \"mediaType\" that is not one like image/png.";
    }
    file->media_type = media_type.len ? sz_str_dup(pool, media_type) : NULL;
    return NULL;
}

static bool is_listed(const char *types, sz_str type)
{
    for (sz_str rest = sz_str_of(types); rest.len;) {
        sz_str listed = sz_str_cut(&rest, ',');
        sz_str range = sz_str_trim(sz_str_cut(&listed, ';'));
        bool is_range = sz_str_has(range, '*');
        sz_str start = sz_str_cut(&range, '*');

        if ((is_range ? type.len >= start.len : type.len == start.len)
            && !strncasecmp(type.ptr, start.ptr, start.len)) {
            return true;
        }
    }
    return false;
}

static const char *type_by_name(const sz_composer *composer, sz_str name)
{
    const sz_caller *caller = composer->caller;
    const char *dot = name.len ? memrchr(name.ptr, '.', name.len) : NULL;
    sz_str extension =
        dot ? sz_str_after(name, (apr_size_t)(dot + 1 - name.ptr)) : name;

    if (!dot || !caller->media_type_for
        || !sz_ascii_is_made_of(extension, "")) {
        return NULL;
    }
    return caller->media_type_for(caller->baton,
                                  sz_str_dup(composer->pool, extension));
}

/* For the usual uploads that come with no name that tells. */
static const char *type_by_signature(sz_str bytes)
{
    static const char *const signatures[][2] = {{"\x89PNG\r\n", "image/png"},
                                                {"\xFF\xD8\xFF", "image/jpeg"},
                                                {"GIF89a", "image/gif"},
                                                {"%PDF-", "application/pdf"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(signatures); i++) {
        if (sz_ascii_starts(bytes, signatures[i][0])) {
            return signatures[i][1];
        }
    }
    return NULL;
}

const char *sz_file_guess_type(const sz_composer *composer, const sz_file *file,
                               const char *types)
{
    const char *type = type_by_name(composer, file->name);

    type = type ? type : type_by_signature(file->bytes);
    if (!type || !is_media_type(sz_str_of(type), composer->pool)) {
        return NULL;
    }
    sz_media media = sz_media_read(type);

    if (types && *types && !is_listed(types, media.essence)) {
        return NULL;
    }
    return file->is_text && !media.charset.len
                   && sz_ascii_starts(media.essence, "text/")
               ? apr_pstrcat(composer->pool, type, "; charset=utf-8", NULL)
               : type;
}

bool sz_file_is_given(sz_json value)
{
    sz_json_iter items = sz_json_children(value);

    if (value.type == SZ_JSON_ARRAY) {
        sz_json_next(&items, NULL, &value);
    }
    return sz_json_member(value, member_names[TEXT]).type
           || sz_json_member(value, member_names[BASE64]).type;
}

sz_file sz_file_read(sz_composer *composer, const sz_argument *argument,
                     sz_json value)
{
    sz_file file = {0};
    const char *problem = read_file(&file, value, composer->pool);

    if (problem) {
        sz_refuse_value(composer, argument, SZ_INVALID_FILE_ARGUMENT, problem);
    }
    else if (file.bytes.len > SZ_FILE_MAX_BYTES) {
        sz_refuse_value(composer, argument, SZ_FILE_TOO_LARGE,
                        apr_psprintf(composer->pool,
                                     "is a file of over %" APR_SIZE_T_FMT
                                     " bytes. Send a smaller one.",
                                     SZ_FILE_MAX_BYTES));
    }
    return composer->outcome == SZ_OK ? file : (sz_file){0};
}
