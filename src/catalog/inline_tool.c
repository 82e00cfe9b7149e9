#include "catalog/inline_tool.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/json_write.h"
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

static void open_item(sz_buf *list, const char *name)
{
    sz_buf_puts(list, list->len ? ",{\"name\":" : "{\"name\":");
    sz_json_write_string(list, sz_str_of(name));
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
        open_item(in->parameters, key ? key : name);
        sz_buf_puts(in->parameters, key ? ",\"in\":\"query\",\"schema\":"
                                        : ",\"in\":\"path\",\"schema\":");
        sz_buf_puts(in->parameters, schema);
        sz_buf_putc(in->parameters, '}');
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
        open_item(in->renames, key);
        sz_buf_puts(in->renames, ",\"as\":");
        sz_json_write_string(in->renames, sz_str_of(name));
        sz_buf_putc(in->renames, '}');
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

static const char *quote(apr_pool_t *pool, const char *text)
{
    sz_buf *json = sz_buf_make(pool, 0);

    sz_json_write_string(json, sz_str_of(text));
    return sz_buf_cstr(json);
}

static const char *document_of(const reader *in)
{
    static const char body[] =
        "\"requestBody\":{\"description\":\"The JSON body of the request\","
        "\"content\":{\"application/json\":{\"schema\":{\"type\":[\"object\","
        "\"array\"],\"additionalProperties\":true}}}},";
    apr_pool_t *pool = in->loader->scratch_pool;
    char *method = apr_pstrdup(pool, in->source->method);

    for (char *at = method; *at; at++) {
        *at = (char)apr_toupper(*at);
    }
    bool has_body = !strcmp(method, "POST") || !strcmp(method, "PUT")
                    || !strcmp(method, "PATCH") || !strcmp(method, "QUERY");

    return apr_psprintf(
        pool,
        "{\"openapi\":\"3.2.0\",\"paths\":{%s:{\"additionalOperations\":{%s:{%s"
        "\"summary\":%s,\"parameters\":[%s],\"x-sezzlee\":{\"toolName\":%s,"
        "\"arguments\":[%s]}}}}}}",
        quote(pool, sz_buf_cstr(in->path)), quote(pool, method),
        has_body ? body : "", quote(pool, in->source->description),
        sz_buf_cstr(in->parameters), quote(pool, in->source->name),
        sz_buf_cstr(in->renames));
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
        sz_document_of(loader, source->origin, sz_str_of(document_of(&in))), "",
        (sz_api_info){.is_template = true});
}
