#include "catalog/siblings.h"

#include <stdlib.h>

#include "apr_lib.h"
#include <utf8proc.h>

#include "base/ascii.h"
#include "base/percent.h"
#include "openapi/operation_path.h"

/* A route is a method and a path as routers compare them, with these bytes for
 * variables. They sort before any text. */
#define ONE_SEGMENT '\1'
#define ANY_SEGMENTS '\2'
#define ORDINARY '\3' /* in place of a control character */

/* Where routers differ. */
enum {
    DROPS_PARAMETERS = 1 << 0,    /* from ';' on, as servlet containers do */
    SPLITS_AT_BACKSLASH = 1 << 1, /* as IIS does */
};

struct sz_siblings {
    sz_names routes; /* of the whole catalog: sorted, and each once */
    const char *own;
};

/* Routes. */

static sz_str fold_beyond_ascii(sz_str text, apr_pool_t *pool)
{
    sz_buf *folded = sz_buf_make(pool, text.len);

    while (text.len) {
        utf8proc_int32_t code;
        utf8proc_ssize_t len =
            utf8proc_iterate((const utf8proc_uint8_t *)text.ptr,
                             (utf8proc_ssize_t)text.len, &code);
        char *to = sz_buf_reserve(folded, sizeof(code));

        code = len > 0 ? utf8proc_tolower(utf8proc_toupper(code)) : ORDINARY;
        folded->len +=
            (apr_size_t)utf8proc_encode_char(code, (utf8proc_uint8_t *)to);
        text = sz_str_after(text, len > 0 ? (apr_size_t)len : 1);
    }
    return sz_buf_str(folded);
}

/* Bytes that are written only if text follows them, in this order. */
typedef struct {
    bool value_end;
    bool slash;
    bool value_start;
} separators;

static void put_after(sz_buf *route, separators *owed, char byte)
{
    if (owed->value_end) {
        sz_buf_putc(route, SZ_SIBLINGS_VALUE_END);
    }
    if (owed->slash) {
        sz_buf_putc(route, '/');
    }
    if (owed->value_start) {
        sz_buf_putc(route, SZ_SIBLINGS_VALUE_START);
    }
    *owed = (separators){0};
    sz_buf_putc(route, byte);
}

/* Decoded, in lower case, and with no doubled or trailing slash. The control
 * characters that `path` has unencoded are marks, and stay. */
static sz_str route_of(const char *method, sz_str path, unsigned reading,
                       apr_pool_t *pool)
{
    sz_buf *route = sz_buf_make(pool, strlen(method) + path.len);
    separators owed = {0};
    bool is_dropped = false;
    bool is_ascii = true;

    sz_buf_puts(route, method);
    for (apr_size_t at = 0; at < path.len; at++) {
        char written = path.ptr[at];
        int byte = written == '%' ? sz_percent_take_decoded(path, &at)
                                  : (unsigned char)written;

        is_ascii &= apr_isascii(byte);
        is_dropped |= (reading & DROPS_PARAMETERS) && byte == ';';
        if (written == SZ_SIBLINGS_VALUE_START) {
            owed.value_start = true;
        }
        else if (written == SZ_SIBLINGS_VALUE_END) {
            owed.value_end = true;
        }
        else if (byte == '/'
                 || (byte == '\\' && (reading & SPLITS_AT_BACKSLASH))) {
            owed.slash = true;
            is_dropped = false;
        }
        else if (!is_dropped) {
            put_after(route, &owed,
                      (char)(byte < ' ' && written == '%' ? ORDINARY : byte));
        }
    }
    sz_buf_cstr(route);
    sz_ascii_lower(route->data);
    return is_ascii ? sz_buf_str(route)
                    : fold_beyond_ascii(sz_buf_str(route), pool);
}

static void write_variable(sz_buf *out, sz_path_variable variable)
{
    const char *any = variable.allows & SZ_ALLOW_SEGMENTS ? "**" : "*";

    for (const char *at = variable.shape ? variable.shape : any; *at; at++) {
        /* Adjacent variables read as one. */
        if (*at == '*' && out->len && out->data[out->len - 1] == ANY_SEGMENTS) {
            continue;
        }
        if (*at == '*' && out->len && out->data[out->len - 1] == ONE_SEGMENT) {
            out->len--;
        }
        if (at[0] == '*' && at[1] == '*') {
            sz_buf_putc(out, ANY_SEGMENTS);
            at++;
        }
        else {
            sz_buf_putc(out, (char)(*at == '*' ? ONE_SEGMENT : *at));
        }
    }
}

static const char *keep_route(sz_operation *operation)
{
    sz_buf *path = sz_buf_make(operation->pool, 128);

    for (sz_str rest = sz_str_of(operation->tool.path); rest.len;) {
        sz_buf_add(path, sz_str_cut(&rest, '{'));
        if (rest.len) {
            write_variable(
                path, sz_path_variable_of(operation, sz_str_cut(&rest, '}')));
        }
    }
    return sz_texts_add(operation->loader->texts,
                        route_of(operation->tool.method, sz_buf_str(path), 0,
                                 operation->pool))
        ->bytes;
}

static sz_names sorted_set(const char *const *routes, apr_size_t count,
                           apr_pool_t *pool)
{
    const char **set = apr_pmemdup(pool, routes, count * sizeof(*set));
    apr_size_t distinct = 0;

    qsort(set, count, sizeof(*set), sz_compare_texts);
    for (apr_size_t i = 0; i < count; i++) {
        if (!distinct || set[i] != set[distinct - 1]) {
            set[distinct++] = set[i];
        }
    }
    return (sz_names){set, distinct};
}

void sz_siblings_find(sz_loader *loader, const apr_array_header_t *operations)
{
    apr_size_t count = (apr_size_t)operations->nelts;
    apr_pool_t *pool;

    if (loader->error || count < 2) {
        return;
    }
    const char **own = apr_palloc(loader->scratch_pool, count * sizeof(*own));

    apr_pool_create(&pool, loader->scratch_pool);
    for (apr_size_t i = 0; i < count; i++) {
        sz_operation *operation = APR_ARRAY_IDX(operations, i, sz_operation *);

        operation->pool = pool;
        own[i] = keep_route(operation);
        apr_pool_clear(pool);
    }
    struct sz_siblings siblings = {sorted_set(own, count, loader->pool), NULL};

    for (apr_size_t i = 0; i < count; i++) {
        sz_tool *tool = &APR_ARRAY_IDX(operations, i, sz_operation *)->tool;

        if (strchr(tool->path, '{')) {
            siblings.own = own[i];
            tool->siblings =
                apr_pmemdup(loader->pool, &siblings, sizeof(siblings));
        }
    }
}

/* Matching. Sorted routes are a tree of prefixes, which is walked along all of
 * its matching branches at once. */

/* The routes from `first` up to `end` share their first `depth` bytes. */
typedef struct {
    const char *const *first;
    const char *const *end;
    apr_size_t depth;
    bool takes_slashes; /* the last of those is a variable that does */
} branch;

/* Its first route whose next byte is `byte` or above. */
static const char *const *first_from(branch within, unsigned byte)
{
    while (within.first < within.end) {
        const char *const *middle =
            within.first + (within.end - within.first) / 2;

        if ((unsigned char)(*middle)[within.depth] < byte) {
            within.first = middle + 1;
        }
        else {
            within.end = middle;
        }
    }
    return within.first;
}

static void add_branch(apr_array_header_t *branches, branch added)
{
    for (int i = 0; i < branches->nelts; i++) {
        branch *known = &APR_ARRAY_IDX(branches, i, branch);

        if (known->first == added.first && known->depth == added.depth) {
            known->takes_slashes |= added.takes_slashes;
            return;
        }
    }
    APR_ARRAY_PUSH(branches, branch) = added;
}

static void descend(apr_array_header_t *next, branch from, unsigned char byte,
                    bool takes_slashes)
{
    unsigned char least = (unsigned char)from.first[0][from.depth];
    unsigned char most = (unsigned char)from.end[-1][from.depth];

    if (byte < least || byte > most) {
        return;
    }
    branch to = {byte == least ? from.first : first_from(from, byte),
                 byte == most ? from.end : first_from(from, byte + 1U),
                 from.depth + 1, takes_slashes};

    if (to.first < to.end) {
        add_branch(next, to);
    }
}

static char last_byte(const branch *of)
{
    return of->depth ? (*of->first)[of->depth - 1] : '\0';
}

static bool is_in_variable(const branch *of)
{
    return last_byte(of) == ONE_SEGMENT || last_byte(of) == ANY_SEGMENTS;
}

static void advance(apr_array_header_t *next, branch from, char byte,
                    bool starts_value)
{
    if (byte == SZ_SIBLINGS_VALUE_END) {
        from.takes_slashes = last_byte(&from) == ANY_SEGMENTS;
        add_branch(next, from);
        return;
    }
    if (is_in_variable(&from) && (byte != '/' || from.takes_slashes)) {
        add_branch(next, from);
    }
    if (byte != '/') {
        descend(next, from, ONE_SEGMENT, starts_value);
    }
    descend(next, from, ANY_SEGMENTS, true);
    descend(next, from, (unsigned char)byte, byte == ANY_SEGMENTS);
}

/* Mostly there is one branch, and a byte can go only one way: on in a variable
 * or along the text that its routes share. Returns how many bytes did. */
static apr_size_t pass_plain_bytes(branch *only, sz_str text)
{
    apr_size_t at = 0;

    for (; at < text.len; at++) {
        unsigned char byte = (unsigned char)text.ptr[at];
        unsigned char least = (unsigned char)only->first[0][only->depth];
        unsigned char most = (unsigned char)only->end[-1][only->depth];

        if (is_in_variable(only)) {
            if (byte <= '/' || byte <= most) {
                break;
            }
        }
        else if (byte > SZ_SIBLINGS_VALUE_END && byte == least
                 && byte == most) {
            only->depth++;
        }
        else {
            break;
        }
    }
    return at;
}

/* The branches in which `route` ends. */
static apr_array_header_t *follow(sz_names routes, sz_str route,
                                  apr_pool_t *pool)
{
    apr_array_header_t *branches = apr_array_make(pool, 4, sizeof(branch));
    apr_array_header_t *next = apr_array_make(pool, 4, sizeof(branch));

    add_branch(branches,
               (branch){routes.items, routes.items + routes.count, 0, false});
    for (apr_size_t at = 0; at < route.len && branches->nelts; at++) {
        apr_array_header_t *last = branches;

        if (last->nelts == 1) {
            at += pass_plain_bytes(&APR_ARRAY_IDX(last, 0, branch),
                                   sz_str_after(route, at));
        }
        if (at == route.len || route.ptr[at] == SZ_SIBLINGS_VALUE_START) {
            continue;
        }
        for (int i = 0; i < last->nelts; i++) {
            advance(next, APR_ARRAY_IDX(last, i, branch), route.ptr[at],
                    at && route.ptr[at - 1] == SZ_SIBLINGS_VALUE_START);
        }
        branches = next;
        next = last;
        apr_array_clear(next);
    }
    return branches;
}

/* The route that ends with this branch, or NULL. */
static const char *route_at(const apr_array_header_t *branches, int index)
{
    const branch *reached = &APR_ARRAY_IDX(branches, index, branch);

    return (*reached->first)[reached->depth] ? NULL : *reached->first;
}

/* Whether `wider` matches all that `route` does. */
static bool covers(const char *wider, const char *route, apr_pool_t *pool)
{
    const apr_array_header_t *branches =
        follow((sz_names){&wider, 1}, sz_str_of(route), pool);

    for (int i = 0; i < branches->nelts; i++) {
        if (route_at(branches, i)) {
            return true;
        }
    }
    return false;
}

static bool is_claimed(const struct sz_siblings *siblings, sz_str route,
                       apr_pool_t *pool)
{
    const apr_array_header_t *branches = follow(siblings->routes, route, pool);

    for (int i = 0; i < branches->nelts; i++) {
        const char *other = route_at(branches, i);

        if (other && other != siblings->own
            && !covers(other, siblings->own, pool)) {
            return true;
        }
    }
    return false;
}

/* Rails and older Spring take a format off the path. */
static bool is_claimed_without_format(const struct sz_siblings *siblings,
                                      sz_str route, apr_pool_t *pool)
{
    static const char *const formats[] = {".json", ".xml", ".csv", ".html"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(formats); i++) {
        if (sz_ascii_ends(route, formats[i])
            && !sz_ascii_ends(sz_str_of(siblings->own), formats[i])) {
            route.len -= strlen(formats[i]);
            return is_claimed(siblings, route, pool);
        }
    }
    return false;
}

bool sz_siblings_claim(const sz_tool *tool, sz_str path, bool has_semicolon,
                       apr_pool_t *pool)
{
    unsigned doubts =
        (has_semicolon ? DROPS_PARAMETERS : 0)
        | (sz_percent_has_decoded(path, '\\') ? SPLITS_AT_BACKSLASH : 0);

    for (unsigned reading = 0; reading <= doubts; reading++) {
        if (reading & ~doubts) {
            continue;
        }
        sz_str route = route_of(tool->method, path, reading, pool);

        if (is_claimed(tool->siblings, route, pool)
            || is_claimed_without_format(tool->siblings, route, pool)) {
            return true;
        }
    }
    return false;
}
