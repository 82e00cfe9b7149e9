#include "document/yaml_mask.h"

#include "apr_siphash.h"

#include "base/ascii.h"
#include "base/digest.h"
#include "base/json_write.h"
#include "base/utf8.h"

#define ESCAPE_LEN 6 /* \ud83d */

typedef struct {
    sz_str yaml;
    sz_buf *out;
    apr_size_t copied;
    const char *marker;
    apr_pool_t *pool;
} masker;

/* A digest of the text is nowhere in it. */
static const char *marker_for(sz_str yaml, apr_pool_t *pool)
{
    return apr_psprintf(
        pool, "m%016" APR_UINT64_T_HEX_FMT,
        apr_siphash24(yaml.ptr, yaml.len, sz_digest_public_key.bytes));
}

static void mask(masker *in, apr_size_t start, apr_size_t len)
{
    if (!in->out) {
        in->marker = marker_for(in->yaml, in->pool);
        in->out = sz_buf_make(in->pool, in->yaml.len);
    }
    for (apr_size_t at = start; at < start + len; at++) {
        char hex[3];

        if (at < in->copied) {
            continue;
        }
        apr_snprintf(hex, sizeof(hex), "%02x", (unsigned char)in->yaml.ptr[at]);
        sz_buf_add(in->out,
                   (sz_str){in->yaml.ptr + in->copied, at - in->copied});
        sz_buf_puts(in->out, in->marker);
        sz_buf_puts(in->out, hex);
        in->copied = at + 1;
    }
}

/* The length of DEL, a C1 control, U+2028 or U+2029 at the start; else 0. In
 * YAML 1.1 three of them end a line, and the rest are forbidden. */
static apr_size_t odd_character_len(sz_str text)
{
    const unsigned char *bytes = (const unsigned char *)text.ptr;

    if (bytes[0] == 0xC2 && text.len > 1 && bytes[1] >= 0x80
        && bytes[1] < 0xA0) {
        return 2;
    }
    if (bytes[0] == 0xE2 && text.len > 2 && bytes[1] == 0x80
        && (bytes[2] == 0xA8 || bytes[2] == 0xA9)) {
        return 3;
    }
    return bytes[0] == 0x7F;
}

/* \ud800 to \udfff, as JSON has them. */
static bool is_surrogate_escape(sz_str text)
{
    return text.len >= ESCAPE_LEN && text.ptr[0] == '\\' && text.ptr[1] == 'u'
           && sz_ascii_hex_value(text.ptr[2]) == 0xD
           && sz_ascii_hex_value(text.ptr[3]) >= 8
           && sz_ascii_hex_value(text.ptr[4]) >= 0
           && sz_ascii_hex_value(text.ptr[5]) >= 0;
}

/* Whether `line` ends in the header of a block scalar, such as ": |-". */
static bool opens_block(sz_str line)
{
    apr_size_t len = line.len;

    if (len && strchr("+-", line.ptr[len - 1])) {
        len--;
    }
    return len > 2 && strchr("|>", line.ptr[len - 1])
           && line.ptr[len - 2] == ' ' && strchr(":-", line.ptr[len - 3]);
}

static void mask_line(masker *in, sz_str line)
{
    apr_size_t start = (apr_size_t)(line.ptr - in->yaml.ptr);
    bool is_in_name = false; /* of an anchor or alias */

    for (apr_size_t i = 0; i < line.len; i++) {
        sz_str rest = sz_str_after(line, i);
        char byte = line.ptr[i];

        if (odd_character_len(rest)) {
            mask(in, start + i, odd_character_len(rest));
        }
        else if (is_surrogate_escape(rest)
                 || (is_in_name
                     && (strchr("./$+@=~", byte) || (byte & 0x80)))) {
            mask(in, start + i, 1);
        }
        else if (byte == '&' || byte == '*') {
            is_in_name = !i || strchr(" \t[{,", line.ptr[i - 1]);
        }
        else if (!sz_ascii_is_alnum(byte) && byte != '_' && byte != '-') {
            is_in_name = false;
            i += byte == '\\' && rest.len > 1 && rest.ptr[1] == '\\';
        }
    }
}

sz_masked_yaml sz_yaml_mask(sz_str yaml, apr_pool_t *pool)
{
    masker in = {.yaml = yaml, .pool = pool};
    bool is_first_of_block = false;

    /* libyaml decodes UTF-16, and names the place of any other such byte. */
    if (sz_str_has(yaml, '\0') || !sz_utf8_is_valid(yaml)) {
        return (sz_masked_yaml){yaml, NULL};
    }
    for (sz_str rest = yaml; rest.len;) {
        sz_str line = sz_str_cut(&rest, '\n');
        sz_str content = sz_str_trim(line);
        apr_size_t indent = 0;

        while (indent < line.len && line.ptr[indent] == ' ') {
            indent++;
        }
        /* libyaml takes this tab for indentation. */
        if (is_first_of_block && indent && indent < line.len
            && line.ptr[indent] == '\t') {
            mask(&in, (apr_size_t)(line.ptr - yaml.ptr) + indent, 1);
            is_first_of_block = false;
        }
        mask_line(&in, line);
        if (content.len) {
            is_first_of_block = opens_block(content);
        }
    }
    if (!in.out) {
        return (sz_masked_yaml){yaml, NULL};
    }
    sz_buf_add(in.out, sz_str_after(yaml, in.copied));
    return (sz_masked_yaml){sz_buf_str(in.out), in.marker};
}

void sz_yaml_write_string(sz_buf *out, const sz_masked_yaml *masked,
                          sz_str scalar, bool is_double_quoted)
{
    apr_size_t start = out->len;

    sz_json_write_string(out, scalar);
    if (!masked->marker) {
        return;
    }
    apr_size_t marker_len = strlen(masked->marker);
    const char *from = sz_buf_cstr(out) + start;
    char *to = out->data + start;

    for (const char *found; (found = strstr(from, masked->marker));
         from = found + marker_len + 2) {
        char byte = (char)(16 * sz_ascii_hex_value(found[marker_len])
                           + sz_ascii_hex_value(found[marker_len + 1]));

        memmove(to, from, (apr_size_t)(found - from));
        to += found - from;
        /* Between double quotes, the backslash opens an escape of JSON too. */
        if (byte == '\t' || (byte == '\\' && !is_double_quoted)) {
            *to++ = '\\';
        }
        *to++ = (char)(byte == '\t' ? 't' : byte);
    }
    apr_size_t left = strlen(from);
    memmove(to, from, left + 1);
    out->len = (apr_size_t)(to + left - out->data);
}
