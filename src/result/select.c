#include "result/select.h"

#include "apr_hash.h"
#include "apr_tables.h"

#include "base/ascii.h"
#include "base/json_put.h"
#include "base/json_write.h"

#define MAX_AVAILABLE 100
#define MAX_QUOTED_BYTES 256
#define MAX_KNOWN_KEYS 64
#define FIRST_ROOM_BYTES ((apr_size_t)128 << 10)

/* The rows of a list have the same keys in the same order. A key that is known
 * from the last row is neither validated nor looked up again. */
typedef struct {
    sz_str text;       /* with quotes */
    struct step *next; /* NULL when no path has it */
} known_key;

/* One name in the tree of all paths. */
typedef struct step {
    struct step *parent;
    sz_str path;           /* up to and with this name */
    apr_hash_t *children;  /* by name; NULL when no path goes on */
    apr_uint64_t initials; /* of the children's names, to spare most look-ups */
    bool is_end;           /* of a path */
    bool was_met;
    sz_str sample;   /* the longest object that was met here */
    known_key *keys; /* by their place in the last one; made on first use */
} step;

struct sz_sieve {
    apr_pool_t *pool;
    sz_sieve_mode mode;
    step root;
    apr_array_header_t *wanted; /* of step *: the ends that must match */
    bool met_scalar;            /* where the root's members should be */
    apr_size_t left_out;        /* counts members */

    /* Of the pass under way. */
    const char *end;
    sz_buf *out;
    bool is_in_string;
};

sz_sieve *sz_sieve_make(sz_sieve_mode mode, apr_pool_t *pool)
{
    sz_sieve *sieve = apr_palloc(pool, sizeof(*sieve));

    *sieve = (sz_sieve){.pool = pool,
                        .mode = mode,
                        .root.was_met = true,
                        .wanted = apr_array_make(pool, 8, sizeof(step *))};
    return sieve;
}

static apr_uint64_t initial_of(sz_str name)
{
    unsigned char initial = name.len ? (unsigned char)*name.ptr : '.';

    return APR_UINT64_C(1) << (initial | 0x20) % 64;
}

static step *child_of(const step *parent, sz_str name)
{
    return parent->children
               ? apr_hash_get(parent->children, name.ptr, (apr_ssize_t)name.len)
               : NULL;
}

/* Take one name off a dotted path. Returns whether another follows. */
static bool cut_name(sz_str *rest, sz_str *name)
{
    apr_size_t len = rest->len;

    *name = sz_str_cut(rest, '.');
    return name->len < len;
}

static sz_str last_name(sz_str path)
{
    sz_str name;

    while (cut_name(&path, &name)) {
    }
    return name;
}

static step *add_child(sz_sieve *sieve, step *parent, sz_str name, sz_str path)
{
    step *child = apr_palloc(sieve->pool, sizeof(*child));

    path.len = (apr_size_t)(name.ptr + name.len - path.ptr);
    *child = (step){.parent = parent, .path = path};
    if (!parent->children) {
        parent->children = apr_hash_make(sieve->pool);
    }
    apr_hash_set(parent->children, name.ptr, (apr_ssize_t)name.len, child);
    parent->initials |= initial_of(name);
    return child;
}

/* Many APIs spell a member as the agent's own list of fields does, so a sieve
 * that drops ignores letter case. */
static sz_str as_compared(const sz_sieve *sieve, sz_str name)
{
    if (sieve->mode != SZ_SIEVE_KEEPS) {
        name.ptr = sz_ascii_lower(sz_str_dup(sieve->pool, name));
    }
    return name;
}

void sz_sieve_add(sz_sieve *sieve, sz_str path, bool is_optional)
{
    path = as_compared(sieve, path);

    sz_str rest =
        sieve->mode == SZ_SIEVE_DROPS_ANYWHERE ? last_name(path) : path;
    step *at = &sieve->root;

    for (bool has_more = true; has_more;) {
        sz_str name;

        has_more = cut_name(&rest, &name);

        step *child = child_of(at, name);
        at = child ? child : add_child(sieve, at, name, path);
    }
    if (!at->is_end && !is_optional) {
        APR_ARRAY_PUSH(sieve->wanted, step *) = at;
    }
    at->is_end = true;
}

/* A key with dots in it, such as "@odata.count", takes a step for each part. */
static step *follow_key(sz_sieve *sieve, step *at, sz_str key)
{
    sz_str rest = {key.ptr + 1, key.len - 2};

    if (sieve->mode != SZ_SIEVE_DROPS_ANYWHERE && *rest.ptr != '\\'
        && !(at->initials & initial_of(rest))) {
        return NULL;
    }
    rest = sz_json_string(sieve->pool, (sz_json){SZ_JSON_STRING, key, NULL});
    rest = as_compared(sieve, rest);
    if (sieve->mode == SZ_SIEVE_DROPS_ANYWHERE) {
        step *named = child_of(at, last_name(rest));

        return named ? named : at;
    }
    for (bool has_more = true; at && has_more;) {
        sz_str name;

        has_more = cut_name(&rest, &name);
        at = child_of(at, name);
    }
    return at;
}

/* Each of these returns the end of what it read, or NULL for invalid JSON. */

static const char *copy_value(sz_sieve *sieve, const char *at, int depth)
{
    const char *after = sz_json_scan(at, sieve->end, depth);

    if (after) {
        sz_buf_add(sieve->out, (sz_str){at, (apr_size_t)(after - at)});
    }
    return after;
}

static bool is_at(const sz_sieve *sieve, const char *at, char byte)
{
    return at < sieve->end && *at == byte;
}

static bool opens_container(const sz_sieve *sieve, const char *at)
{
    return is_at(sieve, at, '{') || is_at(sieve, at, '[');
}

static const char *pass_value(sz_sieve *sieve, step *here, const char *at,
                              int depth);

/* `key` holds the last one in this place, if any, and is left with this one. */
static const char *read_key(sz_sieve *sieve, step *here, const char *at,
                            known_key *key)
{
    apr_size_t len = key->text.len;
    sz_str text;

    if (len && len < (apr_size_t)(sieve->end - at) && at[len] == ':'
        && memcmp(at, key->text.ptr, len) == 0) {
        return sz_json_skip_space(at + len + 1, sieve->end);
    }
    if ((at = sz_json_scan_key(at, sieve->end, &text))) {
        *key = (known_key){text, follow_key(sieve, here, text)};
    }
    return at;
}

static const char *pass_member(sz_sieve *sieve, step *here, apr_size_t index,
                               const char *at, int depth)
{
    known_key *key = &here->keys[index % MAX_KNOWN_KEYS];

    if (!(at = read_key(sieve, here, at, key))) {
        return NULL;
    }
    step *next = key->next;
    bool goes_on = next && !next->is_end;
    bool is_kept = (next != NULL) == (sieve->mode == SZ_SIEVE_KEEPS);

    if (next) {
        next->was_met = true;
    }
    /* A null says why the rest of a path is missing; another scalar does not.
     */
    if (goes_on) {
        is_kept = sieve->mode != SZ_SIEVE_KEEPS || opens_container(sieve, at)
                  || is_at(sieve, at, 'n');
    }
    if (!is_kept) {
        sieve->left_out++;
        return sz_json_scan(at, sieve->end, depth);
    }
    sz_put_raw(sieve->out, NULL, key->text);
    sz_buf_putc(sieve->out, ':');
    return goes_on ? pass_value(sieve, next, at, depth)
                   : copy_value(sieve, at, depth);
}

static const char *pass_container(sz_sieve *sieve, step *here,
                                  const char *start, int depth)
{
    bool is_object = *start == '{';
    char closer = is_object ? '}' : ']';
    const char *at = sz_json_skip_space(start + 1, sieve->end);
    bool is_empty = is_at(sieve, at, closer);
    apr_size_t index = 0;

    if (!here->keys) {
        here->keys =
            apr_pcalloc(sieve->pool, MAX_KNOWN_KEYS * sizeof(known_key));
    }
    sz_buf_putc(sieve->out, *start);
    for (bool has_more = !is_empty; has_more; index++) {
        at = is_object ? pass_member(sieve, here, index, at, depth + 1)
                       : pass_value(sieve, here, at, depth + 1);
        if (!at) {
            return NULL;
        }
        at = sz_json_skip_space(at, sieve->end);
        has_more = is_at(sieve, at, ',');
        if (has_more) {
            at = sz_json_skip_space(at + 1, sieve->end);
        }
        if (has_more && !is_object) {
            sz_buf_putc(sieve->out, ',');
        }
    }
    if (!is_at(sieve, at++, closer)) {
        return NULL;
    }
    sz_buf_putc(sieve->out, closer);
    if (is_object && !is_empty && (apr_size_t)(at - start) > here->sample.len) {
        here->sample = (sz_str){start, (apr_size_t)(at - start)};
    }
    return at;
}

/* Where a path goes on, a string may hold the object, encoded once more. It
 * keeps its bytes unless a member must go. */
static const char *pass_string(sz_sieve *sieve, step *here, const char *at,
                               int depth)
{
    const char *after = sz_json_scan(at, sieve->end, depth);

    if (!after) {
        return NULL;
    }
    sz_json string = {SZ_JSON_STRING, {at, (apr_size_t)(after - at)}, NULL};
    sz_json inner = sz_json_unquote(sieve->pool, string, SZ_JSON_CONTAINER);

    if (inner.type != SZ_JSON_STRING) {
        sz_sieve within = *sieve;

        within.end = inner.text.ptr + inner.text.len;
        within.out = sz_buf_make(sieve->pool, 0);
        within.is_in_string = true;
        /* Each further layer would be another copy, so it is not examined. */
        if (sieve->is_in_string
            || !pass_value(&within, here, inner.text.ptr, depth)) {
            return NULL;
        }
        if (within.left_out > sieve->left_out) {
            sieve->left_out = within.left_out;
            sz_json_write_string(sieve->out, sz_buf_str(within.out));
            return after;
        }
    }
    sz_buf_add(sieve->out, string.text);
    return after;
}

static const char *pass_value(sz_sieve *sieve, step *here, const char *at,
                              int depth)
{
    if (opens_container(sieve, at)) {
        return depth < SZ_JSON_MAX_DEPTH
                   ? pass_container(sieve, here, at, depth)
                   : NULL;
    }
    if (here == &sieve->root && !is_at(sieve, at, 'n')) {
        sieve->met_scalar = true;
    }
    return sieve->mode != SZ_SIEVE_KEEPS && is_at(sieve, at, '"')
               ? pass_string(sieve, here, at, depth)
               : copy_value(sieve, at, depth);
}

apr_size_t sz_sieve_pass(sz_sieve *sieve, sz_str text, sz_buf *out)
{
    sieve->end = text.ptr + text.len;
    sieve->out = out;

    const char *after = pass_value(sieve, &sieve->root, text.ptr, 0);
    return after ? (apr_size_t)(after - text.ptr) : 0;
}

sz_json sz_sieve_pass_all(sz_sieve *sieve, sz_str text)
{
    sz_buf *out = sz_buf_make(
        sieve->pool, text.len < FIRST_ROOM_BYTES ? text.len : FIRST_ROOM_BYTES);

    text = sz_str_trim(text);
    return text.len && sz_sieve_pass(sieve, text, out) == text.len
               ? sz_json_trusted(sz_buf_str(out))
               : (sz_json){0};
}

/* A path is also served by a shorter one that kept all of its parent. */
static bool is_matched(const step *end)
{
    for (const step *at = end; at; at = at->parent) {
        if (at->is_end && at->was_met) {
            return true;
        }
    }
    return false;
}

sz_sieve_fit sz_sieve_fit_of(const sz_sieve *sieve)
{
    if (!sieve->root.sample.len) {
        return sieve->met_scalar ? SZ_SIEVE_MET_NO_MEMBERS
                                 : SZ_SIEVE_MET_NOTHING;
    }
    for (int i = 0; i < sieve->wanted->nelts; i++) {
        if (!is_matched(APR_ARRAY_IDX(sieve->wanted, i, step *))) {
            return SZ_SIEVE_SOME_UNMATCHED;
        }
    }
    return SZ_SIEVE_ALL_MATCHED;
}

static void put_within(sz_buf *out, sz_str text, apr_size_t max_len)
{
    apr_size_t start = out->len;

    text.len = text.len < MAX_QUOTED_BYTES ? text.len : MAX_QUOTED_BYTES;
    sz_put_str(out, NULL, text);
    if (out->len > max_len) {
        out->len = start;
    }
}

/* The deepest step on the way to `end` whose members are known. */
static const step *last_known(const step *end)
{
    const step *at = end->parent;

    while (at->parent && !at->was_met) {
        at = at->parent;
    }
    return at;
}

static void put_names(const step *at, sz_buf *out, apr_size_t max_len,
                      int *names_left)
{
    sz_json_iter members = sz_json_children(sz_json_trusted(at->sample));
    sz_buf *path = sz_buf_make(out->pool, 64);
    sz_json key;
    sz_json value;

    for (; *names_left && sz_json_next(&members, &key, &value); --*names_left) {
        path->len = 0;
        sz_buf_add(path, at->path);
        sz_buf_puts(path, at->parent ? "." : "");
        sz_buf_add(path, sz_json_string(out->pool, key));
        put_within(out, sz_buf_str(path), max_len);
    }
}

void sz_sieve_put_unmatched(const sz_sieve *sieve, sz_buf *out, apr_size_t room)
{
    apr_array_header_t *places = apr_array_make(sieve->pool, 4, sizeof(step *));
    apr_size_t start = out->len;
    int names_left = MAX_AVAILABLE;

    sz_put_array(out, "unmatched");
    for (int i = 0; i < sieve->wanted->nelts; i++) {
        const step *end = APR_ARRAY_IDX(sieve->wanted, i, step *);

        if (!is_matched(end)) {
            put_within(out, end->path, start + room / 2);
            APR_ARRAY_PUSH(places, const step *) = last_known(end);
        }
    }
    sz_end_array(out);

    sz_put_array(out, "available");
    for (int i = 0; i < places->nelts; i++) {
        const step *place = APR_ARRAY_IDX(places, i, step *);
        int first = 0;

        while (APR_ARRAY_IDX(places, first, step *) != place) {
            first++;
        }
        if (first == i) {
            put_names(place, out, start + room, &names_left);
        }
    }
    sz_end_array(out);
}

bool sz_select_check(sz_json select, sz_answer *answer)
{
    sz_json_iter paths = sz_json_children(select);
    sz_json path;

    for (int count = 1; sz_json_next(&paths, NULL, &path); count++) {
        sz_str rest = sz_json_string(answer->json->pool, path);
        sz_str name;
        int steps = 1;

        while (cut_name(&rest, &name)) {
            steps++;
        }
        if (count > SZ_SELECT_MAX_PATHS || steps > SZ_SELECT_MAX_STEPS) {
            sz_answer_fail(answer, SZ_INVALID_SELECTION,
                           "'select' takes at most %d paths of %d names each.",
                           SZ_SELECT_MAX_PATHS, SZ_SELECT_MAX_STEPS);
            return false;
        }
    }
    return true;
}

sz_sieve *sz_select_sieve(sz_json select, apr_pool_t *pool)
{
    sz_json_iter paths = sz_json_children(select);
    sz_sieve *sieve = NULL;
    sz_json path;

    while (sz_json_next(&paths, NULL, &path)) {
        sz_str text = sz_json_string(pool, path);

        /* Some clients fill every optional value with an empty one. */
        if (text.len) {
            sieve = sieve ? sieve : sz_sieve_make(SZ_SIEVE_KEEPS, pool);
            sz_sieve_add(sieve, text, false);
        }
    }
    return sieve;
}
