#include "base/media.h"

#include "base/ascii.h"

static const char *const text_types[] = {
    "text/*",
    "application/csv",
    "application/ecmascript",
    "application/graphql",
    "application/javascript",
    "application/json*",
    "application/jwt",
    "application/ndjson",
    "application/sql",
    "application/toml",
    "application/x-javascript",
    "application/x-ndjson",
    "application/x-pem-file",
    "application/x-sh",
    "application/x-yaml",
    "application/yaml",
};

static sz_media_kind kind_of(sz_str essence, sz_str charset)
{
    if (!essence.len) {
        return SZ_MEDIA_UNSTATED;
    }
    if (sz_ascii_ends(essence, "/json") || sz_ascii_ends(essence, "+json")
        || sz_ascii_starts(essence, "application/x-amz-json")) {
        return SZ_MEDIA_JSON;
    }
    if (sz_ascii_is(essence, "application/x-www-form-urlencoded")) {
        return SZ_MEDIA_FORM;
    }
    if (sz_ascii_starts(essence, "multipart/")) {
        return SZ_MEDIA_MULTIPART;
    }
    if (sz_ascii_is(essence, "text/html") || sz_ascii_ends(essence, "/xml")
        || sz_ascii_ends(essence, "+xml")) {
        return SZ_MEDIA_MARKUP;
    }
    if (sz_ascii_starts(essence, "image/")
        || sz_ascii_starts(essence, "audio/")) {
        return SZ_MEDIA_CLIP;
    }
    if (SZ_ASCII_IS_AMONG(essence, text_types)
        || sz_ascii_ends(essence, "+yaml")) {
        return SZ_MEDIA_TEXT;
    }
    /* Frameworks add a charset to anything, PDFs included. */
    return charset.len ? SZ_MEDIA_UNSTATED : SZ_MEDIA_BYTES;
}

sz_media sz_media_read(const char *content_type)
{
    sz_str rest = sz_str_of(content_type ? content_type : "");
    sz_media media = {.essence = sz_str_trim(sz_str_cut(&rest, ';'))};

    while (rest.len) {
        sz_str value = sz_str_cut(&rest, ';');

        if (sz_ascii_is(sz_str_trim(sz_str_cut(&value, '=')), "charset")) {
            value = sz_str_trim(value);
            if (sz_ascii_starts(value, "\"")) {
                value = sz_str_after(value, 1);
            }
            media.charset = sz_str_cut(&value, '"');
        }
    }
    media.kind = kind_of(media.essence, media.charset);
    return media;
}

bool sz_media_is_exact(const sz_media *media)
{
    sz_str subtype = media->essence;
    sz_str type = sz_str_cut(&subtype, '/');

    return sz_ascii_is_token(type) && sz_ascii_is_token(subtype)
           && !sz_str_has(media->essence, '*');
}
