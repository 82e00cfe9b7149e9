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
    *fault = NULL;
    if (strpbrk(path, "{}")) {
        *fault = "has a variable with no value";
    }
    else if (sz_percent_has_dot_segment(sz_buf_str(out))) {
        *fault = "has a . or .. segment";
    }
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
        const char *kept_end = value ? name.ptr - strlen("{") : rest;

        sz_buf_add(url, (sz_str){from, (apr_size_t)(kept_end - from)});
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
    bool has_sign_of_host = url + strcspn(url, ".:{/") < slash;
    bool is_version = url[0] == 'v' && apr_isdigit(url[1]);
    sz_str first = {url, (apr_size_t)(slash - url)};

    if ((has_sign_of_host && !is_version) || sz_str_is(first, "localhost")) {
        return slash;
    }
    return url;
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

/* A variable as the document writes it. */
typedef struct {
    sz_str name;
    sz_str shape;   /* of gRPC's {name=shape} */
    sz_str pattern; /* of {name:pattern} */
    bool is_greedy; /* {name+}, {+name}, {name*} or {*name} */
} spelling;

/* The operation's own declaration of a path parameter, else its path's. */
static sz_node *declaration_of(const sz_operation *operation, sz_str name)
{
    sz_document *document = operation->api->document;
    sz_node *const lists[] = {sz_node_get(operation->node, "parameters"),
                              sz_operation_shared(operation, "parameters")};
    const char *fault = NULL;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(lists); i++) {
        sz_nodes items =
            sz_node_items(sz_document_follow(document, lists[i], &fault));

        sz_document_spend(document, items.count);
        for (apr_size_t j = items.count; j-- && !document->loader->error;) {
            sz_node *node =
                sz_document_follow(document, &items.items[j], &fault);

            if (sz_ascii_is(sz_node_str(sz_node_get(node, "in")), "path")
                && sz_str_equals(sz_node_str(sz_node_get(node, "name")),
                                 name)) {
                return node;
            }
        }
    }
    return NULL;
}

static bool is_greed(char byte)
{
    return byte == '+' || byte == '*';
}

static spelling read_spelling(const sz_operation *operation, sz_str variable)
{
    spelling read = {.pattern = variable, .shape = variable};

    /* People copy {id:int} or {id:[0-9]+} from a router, and declare "id". */
    read.name = sz_str_cut(&read.pattern, ':');
    if (read.pattern.len && declaration_of(operation, read.name)) {
        return (spelling){.name = read.name, .pattern = read.pattern};
    }
    read.name = sz_str_cut(&read.shape, '=');
    if (read.name.len && read.shape.len) {
        return (spelling){.name = read.name, .shape = read.shape};
    }
    sz_str name = variable;

    while (name.len > 1 && is_greed(*name.ptr)) {
        name = sz_str_after(name, 1);
    }
    if (name.len > 1 && is_greed(name.ptr[name.len - 1])) {
        name.len--;
    }
    return (spelling){.name = name, .is_greedy = name.len < variable.len};
}

static spelling spelling_of(const sz_operation *operation, sz_str name)
{
    const char *rest = sz_str_dup(operation->pool, operation->path_item->key);
    sz_str variable;

    sz_document_spend(operation->api->document,
                      operation->path_item->key.len / 4);
    while (!operation->loader->error
           && sz_path_next_variable(&rest, &variable)) {
        spelling read = read_spelling(operation, variable);

        if (sz_str_equals(read.name, name)) {
            return read;
        }
    }
    return (spelling){.name = name};
}

/* Whether a pattern has `byte` among what it matches, not what it rules out. */
static bool invites(sz_str pattern, char byte)
{
    bool is_ruled_out = false;

    if (sz_ascii_contains(pattern, sz_str_of("(?!"))) {
        return false;
    }
    for (; pattern.len; pattern = sz_str_after(pattern, 1)) {
        if (*pattern.ptr == '\\' && pattern.len > 1) {
            pattern = sz_str_after(pattern, 1);
        }
        else if (*pattern.ptr == ']' || sz_ascii_starts(pattern, "[^")) {
            is_ruled_out = *pattern.ptr == '[';
        }
        if (*pattern.ptr == byte && !is_ruled_out) {
            return true;
        }
    }
    return false;
}

/* The shape from which a gRPC gateway would have made this pattern; else
 * empty. */
static sz_str shape_of(sz_str pattern, apr_pool_t *pool)
{
    static const char *const wildcards[][2] = {
        {"[^/]+", "*"}, {"[^/]*", "*"}, {"[^\\/]+", "*"}, {".+", "**"},
        {".*", "**"},   {"\\/", "/"},   {"^", ""},        {"$", ""}};
    sz_buf *shape = sz_buf_make(pool, pattern.len);

    while (pattern.len) {
        apr_size_t i = 0;

        while (i < SZ_COUNT_OF(wildcards)
               && !sz_ascii_starts(pattern, wildcards[i][0])) {
            i++;
        }
        if (i < SZ_COUNT_OF(wildcards)) {
            sz_buf_puts(shape, wildcards[i][1]);
            pattern = sz_str_after(pattern, strlen(wildcards[i][0]));
        }
        else if (sz_ascii_is_made_of((sz_str){pattern.ptr, 1}, "/-_")) {
            sz_buf_putc(shape, *pattern.ptr);
            pattern = sz_str_after(pattern, 1);
        }
        else {
            return (sz_str){0};
        }
    }
    return sz_buf_str(shape);
}

/* Whether each segment is a word, or wholly a wildcard. */
static bool is_shape(sz_str shape)
{
    for (sz_str rest = shape; rest.len;) {
        sz_str segment = sz_str_cut(&rest, '/');

        if (!sz_str_is(segment, "*") && !sz_str_is(segment, "**")
            && !(segment.len && sz_ascii_is_made_of(segment, "-_."))) {
            return false;
        }
    }
    return sz_str_has(shape, '/') && sz_str_has(shape, '*')
           && !sz_ascii_ends(shape, "/");
}

static sz_str pattern_of(const sz_operation *operation, sz_node *parameter)
{
    const char *fault = NULL;
    sz_node *schema = sz_document_follow(
        operation->api->document, sz_node_get(parameter, "schema"), &fault);

    return sz_node_str(sz_node_get(schema ? schema : parameter, "pattern"));
}

sz_path_variable sz_path_variable_of(const sz_operation *operation, sz_str name)
{
    sz_node *parameter = declaration_of(operation, name);
    spelling read = spelling_of(operation, name);
    sz_str pattern =
        read.pattern.len ? read.pattern : pattern_of(operation, parameter);
    sz_str shape =
        read.shape.len ? read.shape : shape_of(pattern, operation->pool);
    bool allows_reserved =
        sz_node_flag(sz_node_get(parameter, "allowReserved"), false);
    sz_path_variable variable = {
        .is_verbatim =
            allows_reserved
            || sz_node_flag(sz_node_get(parameter, "x-ms-skip-url-encoding"),
                            false)};

    sz_document_spend(operation->api->document, pattern.len / 4);
    /* {name:path} is Starlette's. */
    if (read.is_greedy || variable.is_verbatim || sz_str_has(shape, '/')
        || sz_str_is(shape, "**") || sz_str_is(read.pattern, "path")
        || invites(pattern, '/')
        || sz_node_flag(sz_node_get(parameter, "x-multi-segment"), false)) {
        variable.allows |= SZ_ALLOW_SEGMENTS;
    }
    if (allows_reserved || invites(pattern, ';')) {
        variable.allows |= SZ_ALLOW_SEMICOLON;
    }
    if (is_shape(shape)) {
        variable.shape = sz_texts_add(operation->loader->texts, shape)->bytes;
    }
    return variable;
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
        /* A slash can only be in a shape or a pattern. */
        len = 1 + strcspn(rest + 1, "{}/=:");
        if (rest[len] != '/') {
            len += strcspn(rest + len, "{}");
        }
        if (*rest != '{' || rest[len] != '}' || len == 1) {
            sz_operation_fail(operation, "its path has a brace that does not "
                                         "enclose a name");
            return;
        }
        sz_buf_putc(out, '{');
        sz_buf_add(out,
                   read_spelling(operation, (sz_str){rest + 1, len - 1}).name);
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
    operation->tool.own_path = operation->tool.path + base_len;
    operation->query = apr_pstrdup(operation->loader->scratch_pool, query);
}
