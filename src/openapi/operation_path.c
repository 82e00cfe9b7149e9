#include "openapi/operation_path.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "base/utf8.h"

/* An escape that is there already stays. */
static void write_encoded(sz_buf *out, sz_str text)
{
    sz_percent_encode(out, text, "!$&'()*+,;=:@/%");
}

const char *sz_path_encode(const char *text, apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, strlen(text) + 1);

    write_encoded(out, sz_str_of(text));
    return sz_buf_cstr(out);
}

const char *sz_path_base(const char *path, const char **fault, apr_pool_t *pool)
{
    sz_buf *out = sz_buf_make(pool, 0);

    sz_buf_putc(out, '/');
    write_encoded(out, sz_str_of(path + strspn(path, "/")));
    while (out->len && out->data[out->len - 1] == '/') {
        out->len--;
    }
    *fault = strpbrk(path, "{}") ? "has a variable with no value"
             : sz_percent_has_dot_segment(sz_buf_str(out))
                 ? "has a . or .. segment"
                 : NULL;
    return *fault ? NULL : sz_buf_cstr(out);
}

bool sz_path_next_variable(const char **path, sz_str *name)
{
    const char *open = strchr(*path, '{');
    const char *close = open ? strchr(open, '}') : NULL;

    if (close) {
        *name = (sz_str){open + 1, (apr_size_t)(close - open - 1)};
        *path = close + 1;
    }
    return close != NULL;
}

/* Servers. */

static sz_node *first_server(const sz_operation *operation)
{
    sz_node *const lists[] = {
        sz_node_get(operation->node, "servers"),
        sz_operation_shared(operation, "servers"),
        sz_node_get(operation->api->document->root, "servers")};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(lists); i++) {
        if (sz_node_items(lists[i]).count) {
            return sz_node_items(lists[i]).items;
        }
    }
    return NULL;
}

/* A variable with no value stays as it is, which does no harm in the host. */
static char *server_url(sz_document *document, sz_node *server,
                        apr_pool_t *pool)
{
    const char *rest =
        sz_str_dup(pool, sz_node_str(sz_node_get(server, "url")));
    sz_buf *url = sz_buf_make(pool, 0);
    sz_str name;

    for (const char *from = rest;
         !document->loader->error && sz_path_next_variable(&rest, &name);
         from = rest) {
        sz_node *variable =
            sz_node_find(sz_node_get(server, "variables"), name);
        sz_node *value = sz_node_get(variable, "default");
        sz_nodes choices = sz_node_items(sz_node_get(variable, "enum"));

        if (!value && choices.count) {
            value = choices.items;
        }
        sz_buf_add(
            url,
            (sz_str){from, (apr_size_t)((value ? name.ptr - 1 : rest) - from)});
        sz_buf_add(url, sz_node_str(value));
        sz_document_spend(document, 1);
    }
    sz_buf_puts(url, rest);
    return sz_str_dup(pool, sz_buf_str(url));
}

static const char *path_of_url(char *url)
{
    url[strcspn(url, "?#")] = '\0';
    url += strspn(url, " ");
    if (url[0] == '.' && (url[1] == '/' || !url[1])) {
        return url + 1;
    }
    char *slash = url + strcspn(url, "/");

    if (slash[0] == '/' && slash[1] == '/') {
        return slash + 2 + strcspn(slash + 2, "/");
    }
    /* People leave out the scheme: "api.example.com/v1", "{host}/v1". */
    const char *sign = url + strcspn(url, ".:{/");
    bool starts_with_host =
        sign < slash && !(url[0] == 'v' && apr_isdigit(url[1]));

    return starts_with_host
                   || sz_str_is((sz_str){url, (apr_size_t)(slash - url)},
                                "localhost")
               ? slash
               : url;
}

static const char *base_of(sz_operation *operation, apr_pool_t *pool)
{
    sz_document *document = operation->api->document;
    const char *fault;

    if (operation->api->base_path) {
        return operation->api->base_path;
    }
    const char *path =
        operation->api->is_swagger
            ? sz_operation_text(operation,
                                sz_node_get(document->root, "basePath"))
            : path_of_url(server_url(document, first_server(operation), pool));
    const char *base = sz_path_base(path, &fault, pool);

    if (!base) {
        sz_operation_fail(operation,
                          "its server's path \"%s\" %s; give SezzleeOpenAPI a "
                          "base path",
                          sz_utf8_excerpt(pool, sz_str_of(path)), fault);
    }
    return base ? base : "";
}

/* Path templates. */

/* Gateways write {name+} or {+name} for a value that may hold slashes. */
static sz_str without_greed(sz_str name)
{
    if (name.len > 1 && (*name.ptr == '+' || name.ptr[name.len - 1] == '+')) {
        return (sz_str){name.ptr + (*name.ptr == '+'), name.len - 1};
    }
    return name;
}

bool sz_path_is_greedy(const sz_operation *operation, const char *variable)
{
    const char *rest = sz_str_dup(operation->pool, operation->path_item->key);
    sz_str name;

    sz_document_spend(operation->api->document,
                      operation->path_item->key.len / 4);
    while (sz_path_next_variable(&rest, &name)) {
        if (sz_str_is(without_greed(name), variable)) {
            return !sz_str_is(name, variable);
        }
    }
    return false;
}

static bool declares(sz_operation *operation, sz_node *list, sz_str name)
{
    sz_nodes items = sz_node_items(sz_operation_follow(operation, list));

    sz_document_spend(operation->api->document, items.count);
    for (apr_size_t i = 0; i < items.count; i++) {
        sz_node *parameter = sz_operation_follow(operation, &items.items[i]);

        if (sz_str_is(sz_node_str(sz_node_get(parameter, "in")), "path")
            && sz_str_equals(sz_node_str(sz_node_get(parameter, "name")),
                             name)) {
            return true;
        }
    }
    return false;
}

/* People copy {id:int} or {id:[0-9]+} from their router, and declare "id". */
static sz_str name_in(sz_operation *operation, sz_str variable)
{
    sz_str pattern = variable;
    sz_str name = sz_str_cut(&pattern, ':');

    return pattern.len && !operation->api->document->loader->error
                   && (declares(operation,
                                sz_node_get(operation->node, "parameters"),
                                name)
                       || declares(operation,
                                   sz_operation_shared(operation, "parameters"),
                                   name))
               ? name
               : without_greed(variable);
}

static void write_template(sz_operation *operation, sz_buf *out,
                           const char *rest)
{
    sz_buf_puts(out, *rest == '/' ? "" : "/");
    for (;;) {
        apr_size_t len = strcspn(rest, "{}");

        write_encoded(out, (sz_str){rest, len});
        rest += len;
        if (!*rest) {
            return;
        }
        len = 1 + strcspn(rest + 1, "{}/");
        if (*rest != '{' || rest[len] != '}' || len == 1) {
            sz_operation_fail(operation, "its path has a brace that does not "
                                         "enclose a name");
            return;
        }
        sz_buf_putc(out, '{');
        sz_buf_add(out, name_in(operation, (sz_str){rest + 1, len - 1}));
        sz_buf_putc(out, '}');
        rest += len + 1;
    }
}

void sz_path_read(sz_operation *operation)
{
    apr_pool_t *pool = operation->pool;
    char *query = sz_str_dup(pool, operation->path_item->key);
    sz_buf *path = sz_buf_make(pool, 128);

    /* A fragment only tells apart operations that share a path. */
    query[strcspn(query, "#")] = '\0';
    /* Springfox repeats the query's parameters as {?tags,limit}. */
    char *repeated = strstr(query, "{?");
    if (repeated) {
        *repeated = '\0';
    }
    const char *template = strsep(&query, "?");

    sz_buf_puts(path, base_of(operation, pool));
    apr_size_t base_len = path->len;
    write_template(operation, path, template);
    if (sz_percent_has_dot_segment(sz_buf_str(path))) {
        sz_operation_fail(operation, "its path has a . or .. segment");
    }
    sz_document_spend(operation->api->document, path->len / SZ_BYTES_PER_STEP);
    operation->tool.path =
        sz_texts_add(operation->loader->texts, sz_buf_str(path))->bytes;
    operation->own_path = operation->tool.own_path =
        operation->tool.path + base_len;
    operation->query = apr_pstrdup(operation->loader->scratch_pool, query);
}
