#include "catalog/inline_tool.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "openapi/openapi.h"

typedef struct {
    sz_loader *loader;
    const sz_tool_source *source;
    sz_buf *path;       /* with its fixed query, and without types */
    sz_buf *parameters; /* JSON items */
    sz_buf *renames;    /* JSON items */
    apr_hash_t *names;
} reader;

static void refuse(const reader *in, const char *part, const char *cause)
{
    sz_loader_stop(in->loader, "%s: in the template of %s, \"%s\" %s",
                   in->source->origin, in->source->name, part, cause);
}

static const char *schema_of(const char *type)
{
    static const char *const schemas[][2] = {
        {"string", "{\"type\":\"string\"}"},
        {"integer", "{\"type\":\"integer\"}"},
        {"number", "{\"type\":\"number\"}"},
        {"boolean", "{\"type\":\"boolean\"}"},
        {"array", "{\"type\":\"array\",\"items\":{\"type\":\"string\"}}"},
        {"uuid", "{\"type\":\"string\",\"format\":\"uuid\"}"},
        {"date", "{\"type\":\"string\",\"format\":\"date\"}"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(schemas); i++) {
        if (strcmp(type, schemas[i][0]) == 0) {
            return schemas[i][1];
        }
    }
    return NULL;
}

/* `variable` is "name" or "name:type". `key` is NULL in the path. */
static const char *add_parameter(reader *in, char *variable, const char *key)
{
    const char *name = strsep(&variable, ":");
    const char *schema = schema_of(variable ? variable : "string");

    if (!*name || strpbrk(name, "{}/ ")) {
        refuse(in, name, "is not a name for an argument");
    }
    else if (key && strcasecmp(key, "_method") == 0) {
        refuse(in, key, "cannot be an argument, since it overrides the method");
    }
    else if (!schema) {
        refuse(in, variable,
               "is not one of the types string, integer, number, boolean, "
               "array, uuid and date");
    }
    else if (apr_hash_get(in->names, name, APR_HASH_KEY_STRING)
             || (key && apr_hash_get(in->names, key, APR_HASH_KEY_STRING))) {
        refuse(in, name, "repeats a name");
    }
    else {
        apr_hash_set(in->names, name, APR_HASH_KEY_STRING, "");
        sz_put_object(in->parameters, NULL);
        sz_put_text(in->parameters, "name", key ? key : name);
        sz_put_text(in->parameters, "in", key ? "query" : "path");
        sz_put_raw(in->parameters, "schema", sz_str_of(schema));
        sz_end_object(in->parameters);
    }
    return name;
}

static void read_path(reader *in, char *rest)
{
    if (*rest != '/') {
        refuse(in, rest, "does not start with a slash");
    }
    for (sz_buf_puts(in->path, strsep(&rest, "{")); rest;
         sz_buf_puts(in->path, strsep(&rest, "{"))) {
        char *variable = strsep(&rest, "}");

        if (!rest) {
            refuse(in, variable, "has no closing brace");
            return;
        }
        sz_buf_putc(in->path, '{');
        sz_buf_puts(in->path, add_parameter(in, variable, NULL));
        sz_buf_putc(in->path, '}');
    }
}

/* "key={name}" */
static void read_query_argument(reader *in, char *pair)
{
    char *equals = strchr(pair, '=');
    char *last = pair + strlen(pair) - 1;

    if (!equals || equals == pair || strpbrk(pair, "{}") != equals + 1
        || equals[1] != '{' || *last != '}') {
        refuse(in, pair, "is neither fixed text nor key={name}");
        return;
    }
    *equals = *last = '\0';
    const char *key = sz_percent_decode(pair, in->loader->scratch_pool);
    const char *name = add_parameter(in, equals + 2, key);

    if (strcmp(name, key) != 0) {
        apr_hash_set(in->names, key, APR_HASH_KEY_STRING, "");
        sz_put_object(in->renames, NULL);
        sz_put_text(in->renames, "name", key);
        sz_put_text(in->renames, "as", name);
        sz_end_object(in->renames);
    }
}

static void read_query(reader *in, char *rest)
{
    for (char separator = '?'; rest;) {
        char *pair = strsep(&rest, "&");

        if (strpbrk(pair, "{}")) {
            read_query_argument(in, pair);
        }
        else {
            sz_buf_putc(in->path, separator);
            sz_buf_puts(in->path, pair);
            separator = '&';
        }
    }
}

static void put_list(sz_buf *out, const char *key, const sz_buf *items)
{
    sz_put_array(out, key);
    sz_put_raw(out, NULL, sz_buf_str(items));
    sz_end_array(out);
}

static void put_operation(sz_buf *out, const reader *in, const char *method)
{
    static const char *const with_body[] = {"POST", "PUT", "PATCH", "QUERY"};
    static const char body[] =
        "{\"description\":\"The JSON body of the request\","
        "\"content\":{\"application/json\":{\"schema\":{\"type\":[\"object\","
        "\"array\"],\"additionalProperties\":true}}}}";

    sz_put_object(out, method);
    sz_put_text(out, "summary", in->source->description);
    put_list(out, "parameters", in->parameters);
    if (SZ_ASCII_IS_AMONG(sz_str_of(method), with_body)) {
        sz_put_raw(out, "requestBody", sz_str_of(body));
    }
    sz_put_object(out, "x-sezzlee");
    sz_put_text(out, "toolName", in->source->name);
    put_list(out, "arguments", in->renames);
    sz_end_object(out);
    sz_end_object(out);
}

static sz_str document_of(const reader *in)
{
    sz_buf *out = sz_buf_make(in->loader->scratch_pool, 0);
    char *method = apr_pstrdup(out->pool, in->source->method);

    for (char *at = method; *at; at++) {
        *at = (char)apr_toupper(*at);
    }
    sz_put_object(out, NULL);
    sz_put_text(out, "openapi", "3.2.0");
    sz_put_object(out, "paths");
    sz_put_name(out, sz_buf_str(in->path));
    sz_put_object(out, NULL);
    sz_put_object(out, "additionalOperations");
    put_operation(out, in, method);
    sz_end_object(out);
    sz_end_object(out);
    sz_end_object(out);
    sz_end_object(out);
    return sz_buf_str(out);
}

/* A list, so that a typo is caught. */
static bool is_known_method(const char *method)
{
    static const char *const known[] = {
        "GET",     "HEAD",  "POST",   "PUT",    "PATCH",    "DELETE",
        "OPTIONS", "QUERY", "SEARCH", "REPORT", "PROPFIND", "PROPPATCH",
        "MKCOL",   "COPY",  "MOVE",   "LOCK",   "UNLOCK",   "LINK",
        "UNLINK",  "MERGE", "PURGE"};

    return SZ_ASCII_IS_AMONG(sz_str_of(method), known);
}

sz_api *sz_inline_tool_open(sz_loader *loader, const sz_tool_source *source)
{
    apr_pool_t *pool = loader->scratch_pool;
    reader in = {loader,
                 source,
                 sz_buf_make(pool, 0),
                 sz_buf_make(pool, 0),
                 sz_buf_make(pool, 0),
                 apr_hash_make(pool)};
    char *query = apr_pstrdup(pool, source->template);

    if (!is_known_method(source->method)) {
        sz_loader_stop(loader,
                       "%s: \"%s\" is not a method that a tool can have",
                       source->origin, source->method);
    }
    if (strchr(query, '#') || !sz_utf8_is_valid(sz_str_of(query))) {
        refuse(&in, query, "has a # or is not UTF-8");
    }
    read_path(&in, strsep(&query, "?"));
    read_query(&in, query);
    if (loader->error) {
        return NULL;
    }
    return sz_openapi_open(
        sz_document_of(loader, source->origin, document_of(&in)), "",
        (sz_api_info){.is_template = true});
}
