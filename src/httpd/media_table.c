#include "httpd/media_table.h"

#include "apr_strings.h"

#include "httpd/hook.h"

#include "http_request.h"

/* mod_mime keeps its table to itself, and tells a type only to a request. */
const char *sz_media_table_find(void *request, const char *extension)
{
    const request_rec *r = request;
    sz_request_hook *find_type =
        sz_hook_of(ap_hook_get_type_checker(), "mod_mime.c");
    conn_rec connection = *r->connection;
    request_rec file = *r;

    if (!find_type) {
        return NULL;
    }
    /* Whatever else the extension brings about stays with these copies. */
    connection.input_filters = connection.output_filters = NULL;
    file.connection = &connection;
    file.input_filters = file.proto_input_filters = NULL;
    file.output_filters = file.proto_output_filters = NULL;
    file.notes = apr_table_make(r->pool, 1);
    file.request_config = ap_create_request_config(r->pool);
    file.content_languages = NULL;
    file.content_type = file.content_encoding = NULL;
    file.finfo.filetype = APR_REG;
    file.filename = apr_pstrcat(r->pool, "/file.", extension, NULL);
    file.path_info = "";

    find_type(&file);
    return file.content_type;
}
