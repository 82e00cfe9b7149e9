#include "base/json_put.h"

#include "base/json_write.h"

/* No value ends in one of these bytes, so the writer needs no state. */
static bool needs_comma(const sz_buf *out)
{
    if (!out->len) {
        return false;
    }

    char last = out->data[out->len - 1];
    return last != '{' && last != '[' && last != ':' && last != ',';
}

void sz_put_key(sz_buf *out, const char *key)
{
    apr_size_t len = key ? strlen(key) : 0;
    bool has_comma = needs_comma(out);
    char *at = sz_buf_reserve(out, len + sizeof(",\"\":"));

    if (has_comma) {
        *at++ = ',';
    }
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, len);
        *at++ = '"';
        *at++ = ':';
    }
    out->len = (apr_size_t)(at - out->data);
}

void sz_put_name(sz_buf *out, sz_str name)
{
    sz_put_str(out, NULL, name);
    sz_buf_putc(out, ':');
}

void sz_put_object(sz_buf *out, const char *key)
{
    sz_put_key(out, key);
    sz_buf_putc(out, '{');
}

void sz_put_array(sz_buf *out, const char *key)
{
    sz_put_key(out, key);
    sz_buf_putc(out, '[');
}

void sz_put_text(sz_buf *out, const char *key, const char *text)
{
    if (text) {
        sz_put_str(out, key, sz_str_of(text));
    }
}

void sz_put_str(sz_buf *out, const char *key, sz_str text)
{
    sz_put_key(out, key);
    sz_json_write_string(out, text);
}

void sz_put_number(sz_buf *out, const char *key, apr_uint64_t number)
{
    sz_put_key(out, key);
    sz_buf_put_number(out, number);
}

void sz_put_bool(sz_buf *out, const char *key, bool is_true)
{
    sz_put_raw(out, key, sz_str_of(is_true ? "true" : "false"));
}

void sz_put_raw(sz_buf *out, const char *key, sz_str json)
{
    if (json.len) {
        sz_put_key(out, key);
        sz_buf_add(out, json);
    }
}
