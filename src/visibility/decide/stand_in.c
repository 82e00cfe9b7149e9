#include "visibility/decide/stand_in.h"

#include "http_protocol.h"
#include "http_request.h"

#include "httpd/hook.h"
#include "dispatch/dispatch.h"

static ap_filter_rec_t *sink_filter;
static ap_filter_rec_t *no_input_filter;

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

void sz_stand_in_register_filters(void)
{
    sink_filter = ap_register_output_filter("SEZZLEE_SINK", discard_output,
                                            NULL, AP_FTYPE_NETWORK);
    no_input_filter = ap_register_input_filter("SEZZLEE_NO_INPUT", end_input,
                                               NULL, AP_FTYPE_NETWORK);
}

conn_rec *sz_stand_in_connection(sz_viewer *viewer)
{
    if (!viewer->connection) {
        conn_rec *c = sz_dispatch_make_connection(viewer->r, viewer->pool);

        c->log = sz_silent_log();
        ap_add_output_filter_handle(sink_filter, NULL, NULL, c);
        ap_add_input_filter_handle(no_input_filter, NULL, NULL, c);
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
request_rec *sz_stand_in_make(sz_viewer *viewer, const sz_access_check *check)
{
    const request_rec *r = viewer->r;
    request_rec *stand_in = ap_create_request(sz_stand_in_connection(viewer));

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

request_rec *sz_stand_in_of(sz_viewer *viewer, sz_authn *authn,
                            const sz_access_check *check)
{
    if (!authn->request) {
        authn->request = sz_stand_in_make(viewer, check);
    }
    aim(authn->request, viewer, check);
    authn->request->user = authn->user;
    return authn->request;
}

apr_table_t *sz_stand_in_edited_headers(request_rec *stand_in)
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

sz_coverage sz_stand_in_test(sz_viewer *viewer, const sz_access_check *check,
                             const sz_expr *condition)
{
    condition = sz_access_check_bind(check, condition);
    if (condition->reads & SZ_READS_UNKNOWN) {
        return SZ_MAYBE;
    }
    if (!viewer->r) {
        return condition->constant == SZ_ALWAYS ? SZ_ALWAYS : SZ_NEVER;
    }

    sz_memo_key key = {
        .kind = SZ_MEMO_TEST,
        .method = condition->reads & SZ_READS_METHOD ? check->method_number : 0,
        .subject = condition};
    sz_memo *memo = sz_viewer_memo(viewer, key);

    if (!memo->has_answer) {
        request_rec *stand_in = sz_stand_in_of(viewer, &viewer->nobody, check);

        stand_in->per_dir_config = stand_in->server->lookup_defaults;
        memo->answer = sz_expr_test(condition, stand_in) > 0;
        memo->has_answer = true;
    }
    return memo->answer ? SZ_ALWAYS : SZ_NEVER;
}
