#include "gateway/audit.h"

#include "apr_cstr.h"
#include "apr_hash.h"
#include "http_core.h"
#include "util_time.h"

#include "base/json_put.h"
#include "base/utf8.h"
#include "gateway/log_file.h"
#include "gateway/plain_text.h"
#include "gateway/settings.h"
#include "gateway/shown.h"
#include "gateway/trace.h"
#include "httpd/log.h"
#include "httpd/setting.h"
#include "httpd/shared.h"
#include "store/counters.h"

#define LONGEST_NAME 256
/* Each member of an unknown operation is checked against every tool. */
#define LONGEST_UNKNOWN_ARGUMENTS 4096

typedef struct sz_audit {
    const char *name;
    sz_names globs;
    sz_log_file *file;
} sz_audit;

/* What was asked for, whether or not the call got as far as finding it. */
typedef struct {
    sz_str operation; /* NULL for a meta-tool that calls none */
    sz_json arguments;
    const sz_tool *tool;
} audited_call;

static audited_call read_call(const sz_call_record *record,
                              const sz_catalog *catalog, apr_pool_t *pool)
{
    const sz_call *call = record->call;
    audited_call asked = {.arguments = record->arguments};
    sz_json name = record->name;

    if (call->tool) {
        return (audited_call){sz_str_of(call->tool->name), call->arguments,
                              call->tool};
    }
    if (call->is_scripted || sz_json_string_is(name, "invoke_tool")
        || sz_json_string_is(name, "invoke_readonly")) {
        name = sz_json_member(record->arguments, "name");
        asked.arguments = sz_json_member(record->arguments, "arguments");
    }
    else if (record->meta_tool != SZ_INVOKE_TOOL
             && record->meta_tool < SZ_META_TOOL_COUNT) {
        return asked;
    }
    asked.operation = sz_json_string(pool, name);
    asked.tool = sz_catalog_find(catalog, asked.operation);
    return asked;
}

static void put_arguments(sz_buf *line, const audited_call *asked,
                          const sz_call_record *record,
                          const sz_endpoint *endpoint)
{
    const sz_catalog *catalog = endpoint->service.catalog;
    sz_showing showing = {.tools = asked->tool,
                          .tool_count = asked->tool != NULL,
                          .hides_secrets = true,
                          .globs = endpoint->gateway->audit->globs,
                          .has_unknown_argument =
                              record->outcome == SZ_UNKNOWN_ARGUMENT};
    bool is_unknown = asked->operation.ptr && !asked->tool;
    /* A script's text may hold passwords. Each of its calls has a record. */
    bool is_script = !record->call->is_scripted && !asked->tool
                     && sz_json_string_is(record->name, "run_script");

    if (is_unknown) {
        showing.tools = catalog->tools;
        showing.tool_count = catalog->count;
    }
    sz_put_key(line, "arguments");
    if (!asked->arguments.type) {
        sz_put_raw(line, NULL, sz_str_of("{}"));
    }
    else if (is_script
             || (is_unknown
                 && asked->arguments.text.len > LONGEST_UNKNOWN_ARGUMENTS)) {
        sz_shown_put_size(line, asked->arguments.text.len);
    }
    else {
        sz_shown_put(line, asked->arguments, &showing);
    }
}

static void put_null(sz_buf *line, const char *key)
{
    sz_put_raw(line, key, sz_str_of("null"));
}

static void put_name(sz_buf *line, const char *key, sz_str name)
{
    if (name.ptr) {
        sz_put_str(line, key, sz_utf8_prefix(name, LONGEST_NAME));
    }
    else {
        put_null(line, key);
    }
}

static void put_optional(sz_buf *line, const char *key, const char *text)
{
    put_name(line, key, text && *text ? sz_str_of(text) : (sz_str){0});
}

static void put_time(sz_buf *line, apr_time_t time)
{
    char text[sizeof("1970-01-01T00:00:00.000Z")];
    apr_time_exp_t at;

    ap_explode_recent_gmt(&at, time);
    apr_snprintf(text, sizeof(text), "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ",
                 at.tm_year + 1900, at.tm_mon + 1, at.tm_mday, at.tm_hour,
                 at.tm_min, at.tm_sec, at.tm_usec / 1000);
    sz_put_text(line, "time", text);
}

/* The id that %L shows in the access log and the error log. */
static const char *log_id_of(request_rec *r)
{
    if (!r->log_id) {
        ap_run_generate_log_id(r->connection, r, &r->log_id);
    }
    return r->log_id;
}

static sz_str write_record(request_rec *r, const sz_endpoint *endpoint,
                           const sz_call_record *record, apr_pool_t *pool)
{
    const sz_response *response = record->call->response;
    audited_call asked = read_call(record, endpoint->service.catalog, pool);
    sz_buf *line = sz_buf_make(pool, 1024);

    sz_put_object(line, NULL);
    put_time(line, apr_time_now());
    put_optional(line, "user", r->user);
    sz_put_text(line, "address", r->useragent_ip);
    sz_put_text(line, "endpoint", *endpoint->path ? endpoint->path : "/");
    put_name(line, "tool",
             record->name.type == SZ_JSON_STRING
                 ? sz_json_string(pool, record->name)
                 : (sz_str){0});
    put_name(line, "operation", asked.operation);
    put_arguments(line, &asked, record, endpoint);
    sz_put_text(line, "outcome", sz_outcome_name(record->outcome));
    if (response && response->status) {
        sz_put_number(line, "status", (apr_uint64_t)response->status);
    }
    else {
        put_null(line, "status");
    }
    sz_put_number(line, "ms",
                  (apr_uint64_t)apr_time_as_msec(
                      record->elapsed > 0 ? record->elapsed : 0));
    put_optional(line, "trace",
                 sz_trace_id(apr_table_get(r->headers_in, "traceparent"),
                             record->call->params, pool));
    put_optional(line, "id", log_id_of(r));
    sz_end_object(line);
    sz_buf_putc(line, '\n');
    return sz_plain_text(sz_buf_str(line), pool);
}

void sz_audit_record(request_rec *r, const sz_endpoint *endpoint,
                     const sz_call_record *record)
{
    apr_pool_t *pool;

    /* A script or a batch makes many records in one request. */
    apr_pool_create(&pool, r->pool);
    if (sz_log_file_write(endpoint->gateway->audit->file, r,
                          write_record(r, endpoint, record, pool))
        != APR_SUCCESS) {
        sz_counter_add(endpoint, SZ_COUNT_AUDIT_FAILURES);
    }
    apr_pool_destroy(pool);
}

/* Endpoints that name one log share it, so that a program runs once. */
static int open_logs(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                     server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();
    apr_hash_t *opened = apr_hash_make(ptemp);

    (void)pconf;
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_gateway *gateway =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *)->gateway;
        sz_audit *audit = gateway ? gateway->audit : NULL;

        if (!audit) {
            continue;
        }
        audit->file = apr_hash_get(opened, audit->name, APR_HASH_KEY_STRING);
        if (!audit->file
            && !(audit->file = sz_log_file_open(audit->name, server, plog))) {
            return HTTP_INTERNAL_SERVER_ERROR;
        }
        apr_hash_set(opened, audit->name, APR_HASH_KEY_STRING, audit->file);
    }
    return !apr_hash_count(opened) || sz_shared_is_rehearsal()
                   || sz_shared_make_lock(SZ_LOCK_AUDIT, server) == APR_SUCCESS
               ? OK
               : HTTP_INTERNAL_SERVER_ERROR;
}

void sz_audit_register_hooks(void)
{
    ap_hook_open_logs(open_logs, NULL, NULL, APR_HOOK_MIDDLE);
}

static const char *set_log(sz_endpoint *endpoint, cmd_parms *cmd,
                           char *const words[])
{
    sz_audit *audit = apr_pcalloc(cmd->pool, sizeof(*audit));
    const char *list =
        words[1] ? sz_setting_value_after("redact=", words[1], cmd->pool) : "";

    if (!list) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not redact=glob,...; put quotes around a "
                            "program with arguments",
                            words[1]);
    }

    const apr_array_header_t *globs =
        apr_cstr_split(list, ",", true, cmd->pool);
    audit->name = words[0];
    audit->globs =
        (sz_names){(const char *const *)globs->elts, (apr_size_t)globs->nelts};
    sz_gateway_open(endpoint, cmd->pool)->audit = audit;
    return NULL;
}

const command_rec sz_audit_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeAuditLog", 1, 2, set_log,
                          "a file or \"|program\", and optionally "
                          "redact=glob,..."),
    {.name = NULL},
};
