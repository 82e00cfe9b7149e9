#include "visibility/decide/granted_scopes.h"

#include "apr_cstr.h"

#include "base/json_write.h"
#include "base/pooled_json.h"
#include "dispatch/fetch.h"
#include "gateway/credential.h"
#include "result/pointer.h"

#define MAX_BODY ((apr_size_t)1024 * 1024)
/* JupyterHub grants a scope for some resources as "read:users!user=alice". */
#define FILTER_MARK '!'

typedef struct {
    apr_hash_t *whole;
    apr_hash_t *filtered;
    sz_doubt doubt; /* when the scopes are not known */
} granted;

static void add_scope(granted *scopes, const char *scope)
{
    const char *mark = strchr(scope, FILTER_MARK);

    apr_hash_set(scopes->whole, scope, APR_HASH_KEY_STRING, scope);
    if (mark) {
        apr_hash_set(scopes->filtered, scope, mark - scope, scope);
    }
}

/* An array of strings, or one string with spaces between the scopes. */
static bool add_scopes(granted *scopes, sz_json list, apr_pool_t *pool)
{
    if (list.type == SZ_JSON_STRING) {
        const apr_array_header_t *words = apr_cstr_split(
            sz_str_dup(pool, sz_json_string(pool, list)), " ", true, pool);

        for (int i = 0; i < words->nelts; i++) {
            add_scope(scopes, APR_ARRAY_IDX(words, i, const char *));
        }
        return true;
    }
    if (list.type != SZ_JSON_ARRAY) {
        return false;
    }

    sz_json_iter items = sz_json_children(list);
    sz_json item;

    while (sz_pointer_next(&items, NULL, &item)) {
        if (item.type != SZ_JSON_STRING) {
            return false;
        }
        add_scope(scopes, sz_str_dup(pool, sz_json_string(pool, item)));
    }
    return true;
}

static bool read_scopes(granted *scopes, sz_str text, const char *pointer,
                        apr_pool_t *pool)
{
    sz_json value = sz_json_parse(pool, text, NULL);

    while (*pointer == '/' && value.type) {
        sz_str token = {pointer + 1, strcspn(pointer + 1, "/")};

        value = sz_pointer_child(value, token, pool);
        pointer = token.ptr + token.len;
    }
    return add_scopes(scopes, value, pool);
}

/* Returns NULL, or what went wrong. */
static const char *ask_backend(granted *scopes, sz_viewer *viewer,
                               const sz_scope_source *source)
{
    apr_pool_t *pool = viewer->pool;
    apr_table_t *headers = apr_table_make(pool, 1);
    sz_fetch fetch = {.method = "GET",
                      .target = source->path,
                      .headers = headers,
                      .is_as_caller = true};
    sz_request request;

    apr_table_setn(headers, "Accept", "application/json");
    if (!sz_fetch_compose(&request, viewer->r, &fetch, pool)) {
        return "the path is malformed";
    }
    sz_credential_attach(&request, viewer->r, viewer->endpoint, source->api,
                         pool);

    const sz_response *response =
        sz_fetch_send(viewer->r, &request, MAX_BODY, pool);

    /* What the deadline has cut short must not be kept. */
    if (!sz_viewer_has_time(viewer) && response->state != SZ_RESPONSE_WHOLE) {
        return sz_out_of_time.cause;
    }
    if (response->state != SZ_RESPONSE_WHOLE) {
        return "the answer is broken, or longer than 1 MiB";
    }
    if (response->status != HTTP_OK) {
        return apr_psprintf(pool, "the path answered %d", response->status);
    }
    return read_scopes(scopes, response->body, source->pointer, pool)
               ? NULL
               : "the answer has no list of scopes at that pointer";
}

/* A persona sends nothing. Its claims stand for the backend's answer. */
static const char *ask_persona(granted *scopes, const sz_viewer *viewer,
                               const sz_scope_source *source)
{
    const json_t *claims = viewer->persona->claims;
    apr_pool_t *pool = viewer->pool;

    return claims
                   && read_scopes(scopes,
                                  sz_str_of(sz_pooled_json_dump(
                                      claims, JSON_COMPACT, pool)),
                                  source->pointer, pool)
               ? NULL
               : "the persona's claims have no list of scopes at that pointer";
}

static granted *find_scopes(sz_viewer *viewer, const sz_scope_source *source)
{
    apr_pool_t *pool = viewer->pool;
    granted *scopes = apr_palloc(pool, sizeof(*scopes));

    *scopes = (granted){.whole = apr_hash_make(pool),
                        .filtered = apr_hash_make(pool)};
    if (!sz_viewer_has_time(viewer)) {
        scopes->doubt = sz_out_of_time;
        return scopes;
    }

    const char *fault = viewer->persona ? ask_persona(scopes, viewer, source)
                                        : ask_backend(scopes, viewer, source);

    if (fault) {
        scopes->doubt = (sz_doubt){
            apr_pstrcat(pool, source->line, ": ", fault, NULL),
            viewer->persona ? "put them in its claims= file"
                            : "request that path as this caller, and "
                              "compare the answer with the pointer"};
    }
    return scopes;
}

sz_ruling sz_granted_scopes_ask(sz_viewer *viewer, const sz_require_line *leaf)
{
    static const sz_ruling has_it = {.answers = SZ_GRANTED, .is_proven = true};

    if (!viewer->r) {
        return has_it;
    }

    sz_memo_key key = {.kind = SZ_MEMO_SCOPES, .subject = leaf->source};
    sz_memo *memo = sz_viewer_memo(viewer, key);

    if (!memo->object) {
        memo->object = find_scopes(viewer, leaf->source);
    }

    const granted *scopes = memo->object;

    if (scopes->doubt.cause) {
        return (sz_ruling){.answers = SZ_GRANTED | SZ_DENIED,
                           .doubt = scopes->doubt};
    }
    if (apr_hash_get(scopes->whole, leaf->args, APR_HASH_KEY_STRING)) {
        return has_it;
    }
    if (apr_hash_get(scopes->filtered, leaf->args, APR_HASH_KEY_STRING)) {
        return (sz_ruling){
            .answers = SZ_GRANTED | SZ_DENIED,
            .doubt.cause = "the caller has a scope for only some resources"};
    }
    return (sz_ruling){.answers = SZ_DENIED};
}
