#include "visibility/decide/stand_in.h"

#include "http_protocol.h"
#include "http_request.h"
#include "http_ssl.h"

#include "httpd/hook.h"
#include "dispatch/caller.h"
#include "dispatch/dispatch.h"

static ap_filter_rec_t *sink_filter;
static ap_filter_rec_t *drought_filter;

/* A module that answers a stand-in request must not reach the client. */
static apr_status_t discard_output(ap_filter_t *filter,
                                   apr_bucket_brigade *brigade)
{
    (void)filter;
    return apr_brigade_cleanup(brigade);
}

static apr_status_t end_input(ap_filter_t *filter, apr_bucket_brigade *brigade,
                              ap_input_mode_t mode, apr_read_type_e block,
                              apr_off_t bytes)
{
    apr_bucket *end = apr_bucket_eos_create(filter->c->bucket_alloc);

    (void)mode;
    (void)block;
    (void)bytes;
    APR_BRIGADE_INSERT_TAIL(brigade, end);
    return APR_SUCCESS;
}

void sz_viewer_register_filters(void)
{
    sink_filter = ap_register_output_filter("SEZZLEE_SINK", discard_output,
                                            NULL, AP_FTYPE_NETWORK);
    drought_filter = ap_register_input_filter("SEZZLEE_NO_INPUT", end_input,
                                              NULL, AP_FTYPE_NETWORK);
}

sz_viewer *sz_viewer_make(request_rec *r, const sz_gates *gates,
                          apr_pool_t *pool)
{
    sz_viewer *viewer = apr_pcalloc(pool, sizeof(*viewer));

    viewer->r = r;
    viewer->gates = gates;
    viewer->pool = pool;
    viewer->somebody.state = SZ_AUTHN_UNKNOWN;
    if (r) {
        const sz_caller *caller = sz_caller_of(r);

        viewer->headers = caller ? caller->headers : r->headers_in;
        viewer->has_host = apr_table_get(viewer->headers, "Host") != NULL;
    }
    return viewer;
}

conn_rec *sz_viewer_connection(sz_viewer *viewer)
{
    if (!viewer->connection) {
        conn_rec *c = sz_dispatch_make_connection(viewer->r, viewer->pool);

        c->log = sz_silent_log();
        ap_add_output_filter_handle(sink_filter, NULL, NULL, c);
        ap_add_input_filter_handle(drought_filter, NULL, NULL, c);
        viewer->connection = c;
    }
    return viewer->connection;
}

static void aim(request_rec *stand_in, const sz_viewer *viewer,
                const sz_access_check *check)
{
    /* As a call has it, whatever the caller speaks. */
    stand_in->protocol = viewer->has_host ? "HTTP/1.1" : "HTTP/1.0";
    stand_in->proto_num = HTTP_VERSION(1, viewer->has_host);
    stand_in->method = check->method;
    stand_in->method_number = check->method_number;
    stand_in->uri = apr_pstrdup(stand_in->pool, check->uri);
    stand_in->unparsed_uri = stand_in->parsed_uri.path = stand_in->uri;
    stand_in->args = stand_in->parsed_uri.query = NULL;
}

/* Its `main` stays NULL: the token modules would take the user from there. */
request_rec *sz_viewer_new_request(sz_viewer *viewer,
                                   const sz_access_check *check)
{
    const request_rec *r = viewer->r;
    request_rec *stand_in = ap_create_request(sz_viewer_connection(viewer));

    stand_in->server = viewer->gates->vhost->server;
    stand_in->per_dir_config = stand_in->server->lookup_defaults;
    stand_in->log = sz_silent_log();
    stand_in->headers_in = apr_table_copy(stand_in->pool, viewer->headers);
    stand_in->hostname = r->hostname;
    stand_in->parsed_uri.port = r->parsed_uri.port;
    stand_in->parsed_uri.port_str = r->parsed_uri.port_str;
    stand_in->useragent_addr = r->useragent_addr;
    stand_in->useragent_ip = r->useragent_ip;
    stand_in->request_time = r->request_time;
    aim(stand_in, viewer, check);
    stand_in->the_request =
        apr_pstrcat(stand_in->pool, check->method, " ", check->uri, " ",
                    stand_in->protocol, NULL);
    return stand_in;
}

request_rec *sz_viewer_request(sz_viewer *viewer, sz_authn *authn,
                               const sz_access_check *check)
{
    if (!authn->request) {
        authn->request = sz_viewer_new_request(viewer, check);
    }
    aim(authn->request, viewer, check);
    authn->request->user = authn->user;
    return authn->request;
}

bool sz_viewer_misses_env(const sz_viewer *viewer, const sz_access_check *check,
                          const char *names)
{
    return !sz_env_are_known(&viewer->gates->variables, names,
                             check->changed_headers, viewer->pool);
}

apr_table_t *sz_viewer_edited_headers(request_rec *stand_in)
{
    sz_request_hook *edit =
        sz_hook_of(ap_hook_get_post_read_request(), "mod_headers.c");
    request_rec copy = *stand_in;

    if (edit) {
        copy.per_dir_config = copy.server->lookup_defaults;
        copy.headers_in = apr_table_copy(copy.pool, copy.headers_in);
        edit(&copy);
    }
    return copy.headers_in;
}

static request_rec *make_env_request(sz_viewer *viewer,
                                     const sz_access_check *check,
                                     const sz_merged_config *merged)
{
    request_rec *stand_in = sz_viewer_new_request(viewer, check);
    sz_request_hook *of_server =
        sz_hook_of(ap_hook_get_post_read_request(), "mod_setenvif.c");
    sz_request_hook *of_sections =
        sz_hook_of(ap_hook_get_header_parser(), "mod_setenvif.c");

    if (of_server && of_sections) {
        of_server(stand_in);
        stand_in->per_dir_config = sz_viewer_vector(viewer, merged);
        of_sections(stand_in);
    }
    return stand_in;
}

request_rec *sz_viewer_env_request(sz_viewer *viewer,
                                   const sz_access_check *check,
                                   const sz_merged_config *merged)
{
    sz_memo_key key = {.kind = SZ_MEMO_ENV,
                       .method = check->method_number,
                       .settings = merged->settings[SZ_SETTING_OTHER]};
    void **request = &sz_viewer_memo(viewer, key)->object;

    if (!*request) {
        *request = make_env_request(viewer, check, merged);
    }
    return *request;
}

/* Most of a key is a secret digest or an address. */
static unsigned
hash_key(const char *bytes,
         apr_ssize_t *len) /* NOLINT(readability-non-const-parameter) */
{
    const sz_memo_key *key = (const sz_memo_key *)bytes;
    apr_uint64_t mixed = (key->leaf ^ key->settings) + (apr_uintptr_t)key->authn
                         + (apr_uintptr_t)key->condition
                         + (unsigned)key->method;

    (void)len;
    return (unsigned)((mixed * SZ_GOLDEN_RATIO) >> 32);
}

sz_memo *sz_viewer_memo(sz_viewer *viewer, sz_memo_key key)
{
    struct {
        sz_memo_key key;
        sz_memo memo;
    } * entry;

    if (!viewer->memo) {
        viewer->memo = apr_hash_make_custom(viewer->pool, hash_key);
    }
    entry = apr_hash_get(viewer->memo, &key, sizeof(key));
    if (!entry) {
        entry = apr_pcalloc(viewer->pool, sizeof(*entry));
        entry->key = key;
        apr_hash_set(viewer->memo, &entry->key, sizeof(key), entry);
    }
    return &entry->memo;
}

static ap_conf_vector_t *merge_trail(sz_viewer *viewer, const sz_trail *trail)
{
    if (!trail) {
        return viewer->gates->vhost->server->lookup_defaults;
    }

    const sz_section *section = trail->section;
    ap_conf_vector_t *before = merge_trail(viewer, trail->before);

    /* What stands outside any section is in the defaults already. */
    return section->is_root ? before
                            : ap_merge_per_dir_configs(viewer->pool, before,
                                                       section->vector);
}

ap_conf_vector_t *sz_viewer_vector(sz_viewer *viewer,
                                   const sz_merged_config *merged)
{
    apr_uint64_t digest = sz_merged_config_digest(merged, SZ_SETTING_COUNT);
    sz_memo_key key = {.kind = SZ_MEMO_VECTOR, .settings = digest};
    void **vector = &sz_viewer_memo(viewer, key)->object;

    if (!*vector) {
        const sz_merged_config *own =
            viewer->may_reuse_login ? sz_viewer_own_merged(viewer) : NULL;

        *vector =
            own && sz_merged_config_digest(own, SZ_SETTING_COUNT) == digest
                ? viewer->r->per_dir_config
                : merge_trail(viewer, merged->configured);
    }
    return *vector;
}

sz_coverage sz_viewer_test(sz_viewer *viewer, const sz_access_check *check,
                           const sz_expr *condition)
{
    condition = sz_access_check_bind(check, condition);
    if (condition->reads & SZ_READS_UNKNOWN) {
        return SZ_MAYBE;
    }
    if (!viewer->r) {
        if (condition->constant != SZ_MAYBE) {
            return condition->constant;
        }
        return viewer->pretence == SZ_PRETEND_ANY ? SZ_MAYBE : SZ_NEVER;
    }

    sz_memo_key key = {
        .kind = SZ_MEMO_TEST,
        .method = condition->reads & SZ_READS_METHOD ? check->method_number : 0,
        .condition = condition};
    sz_memo *memo = sz_viewer_memo(viewer, key);

    if (!memo->has_answer) {
        request_rec *stand_in =
            sz_viewer_request(viewer, &viewer->nobody, check);

        stand_in->per_dir_config = stand_in->server->lookup_defaults;
        memo->answer = sz_expr_test(condition, stand_in) > 0;
        memo->has_answer = true;
    }
    return memo->answer ? SZ_ALWAYS : SZ_NEVER;
}

static bool is_plain_header(const char *name)
{
    static const char *const prefixes[] = {"Host",
                                           "User-Agent",
                                           "Accept",
                                           "Cache-Control",
                                           "Pragma",
                                           "Origin",
                                           "Referer",
                                           "Sec-",
                                           "Via",
                                           "Forwarded",
                                           "X-Real-IP",
                                           "X-Request-Id",
                                           "X-Forwarded-For",
                                           "X-Forwarded-Proto",
                                           "X-Forwarded-Host",
                                           "X-Forwarded-Port",
                                           "X-Forwarded-Server",
                                           "Traceparent",
                                           "Tracestate",
                                           "Baggage",
                                           "Priority",
                                           "DNT"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(prefixes); i++) {
        if (sz_starts_with(name, prefixes[i])) {
            return true;
        }
    }
    return false;
}

bool sz_viewer_may_have_credentials(const sz_viewer *viewer)
{
    request_rec *r = viewer->r;
    const apr_array_header_t *headers = apr_table_elts(viewer->headers);

    for (int i = 0; i < headers->nelts; i++) {
        if (!is_plain_header(
                APR_ARRAY_IDX(headers, i, apr_table_entry_t).key)) {
            return true;
        }
    }

    const char *serial = ap_ssl_var_lookup(r->pool, r->server, r->connection, r,
                                           "SSL_CLIENT_M_SERIAL");

    return serial && *serial;
}
