#include "document/sniff.h"

#include "base/ascii.h"

#define UNPACK "; unpack it"
#define CONVERT "; convert it to OpenAPI"
#define SAVE_AS_TEXT "; save the document as plain text in UTF-8"
#define HTML                                                                   \
    "it is an HTML page; save the JSON or YAML file that the page shows or "   \
    "links to, such as /openapi.json"

static const char *by_opening(sz_str bytes)
{
    static const char *const openings[][2] = {
        {"\x1F\x8B", "it is compressed with gzip" UNPACK},
        {"\x28\xB5\x2F\xFD", "it is compressed with zstd" UNPACK},
        {"\xFD\x37zXZ", "it is compressed with xz" UNPACK},
        {"BZh9", "it is compressed with bzip2" UNPACK},
        {"PK\x03\x04", "it is a ZIP archive or an Office file" UNPACK},
        {"%PDF-", "it is a PDF file" SAVE_AS_TEXT},
        {"{\\rtf", "it is an RTF file" SAVE_AS_TEXT},
        {"version https://git-lfs",
         "it is a Git LFS pointer; run git lfs pull"},
        {"HTTP/", "it starts with HTTP headers; save the body alone"},
        {"#%RAML", "it is RAML" CONVERT},
        {"FORMAT: 1A", "it is an API Blueprint" CONVERT},
        {"syntax = \"proto", "it is a Protocol Buffers file" CONVERT},
        {"window.onload", "it is a script of Swagger UI; save the JSON or YAML "
                          "file that it shows"},
        {"<!doctype html", HTML},
        {"<html", HTML},
        {"<?php", "it is PHP; save what it prints"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(openings); i++) {
        if (sz_ascii_starts(bytes, openings[i][0])) {
            return openings[i][1];
        }
    }
    return NULL;
}

static bool has(sz_str bytes, const char *text)
{
    return sz_ascii_contains(bytes, sz_str_of(text));
}

const char *sz_sniff_bytes(const char *path, sz_str bytes)
{
    bool is_utf16 = sz_ascii_starts(bytes, "\xFF\xFE")
                    || sz_ascii_starts(bytes, "\xFE\xFF");
    bool is_utf32 = is_utf16 && bytes.len > 3 && !bytes.ptr[2] && !bytes.ptr[3];
    const char *known = by_opening(sz_str_trim(bytes));

    if (known) {
        return known;
    }
    if (is_utf32 || (!is_utf16 && sz_str_has(bytes, '\0'))) {
        return "it is binary, UTF-32, or UTF-16 with no byte order "
               "mark" SAVE_AS_TEXT;
    }
    if (sz_ascii_starts(sz_str_trim(bytes), "<")) {
        return has(bytes, "<html") || has(bytes, "<script")
                       || has(bytes, "<div")
                   ? HTML
                   : "it is XML" CONVERT;
    }
    if (sz_ascii_ends(sz_str_of(path), ".md") || sz_ascii_starts(bytes, "```")
        || has(bytes, "\n```")) {
        return "it is Markdown; save the JSON or YAML alone, without the text "
               "and the ``` lines around it";
    }
    if (has(bytes, "type Query {")) {
        return "it is a GraphQL schema; describe the route in OpenAPI, with a "
               "variant for each query";
    }
    return NULL;
}

const char *sz_sniff_members(sz_node *root)
{
    static const char *const members[][2] = {
        {"overlay",
         "it is an overlay; name it with overlay= after its document"},
        {"asyncapi",
         "it is AsyncAPI, which describes messages and not requests"},
        {"openrpc",
         "it is OpenRPC; describe the route in OpenAPI, with a family"},
        {"swaggerVersion", "it is Swagger 1" CONVERT},
        {"discoveryVersion", "it is a Google Discovery document" CONVERT},
        {"item", "it is a Postman collection" CONVERT},
        {"__export_format", "it is an Insomnia export" CONVERT},
        {"namespaces", "it is the index of a WordPress site" CONVERT},
        {"$schema", "it is a JSON Schema, which has no operations"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(members); i++) {
        if (sz_node_get(root, members[i][0])) {
            return members[i][1];
        }
    }
    return NULL;
}
