/* What the sections of one status page share. It belongs to one request. */
#ifndef SZ_STATUS_HTML_H
#define SZ_STATUS_HTML_H

#include "httpd/config.h"

#include "http_protocol.h"

#include "mcp/listing.h"

/* What the caller of `r` may see of `endpoint`, as an agent would be told. */
typedef sz_lister sz_lister_maker(request_rec *r, const sz_endpoint *endpoint);

typedef struct {
    request_rec *r;
    const sz_endpoint *endpoint;
    const apr_table_t *query;
    sz_lister_maker *make_lister;
} sz_page;

/* The rows from `first` up to `end` of a list of `total`. */
typedef struct {
    const char *id; /* of its section, and of its parameter in the query */
    apr_size_t rows;
    apr_size_t total;
    apr_size_t first;
    apr_size_t end;
} sz_slice;

extern const char sz_page_style[];

/* Any text, made fit for an element or an attribute in double quotes. */
const char *sz_page_text(const sz_page *page, const char *text);

/* The same for a text that names files, shortened by leaving out ServerRoot. */
const char *sz_page_diagnosis(const sz_page *page, const char *text);

/* With thousands separated. */
const char *sz_page_number(const sz_page *page, apr_uint64_t number);

/* A parameter of the query; "" when it is absent. */
const char *sz_page_parameter(const sz_page *page, const char *name);

/* Open a GET form that keeps to the page's endpoint. */
void sz_page_open_form(const sz_page *page, const char *section);

/* The part of a long list that the query asks for. */
sz_slice sz_page_slice(const sz_page *page, const char *id, apr_size_t total,
                       apr_size_t rows);

/* Links to the parts before and after, if there are any. */
void sz_page_write_pager(const sz_page *page, const sz_slice *slice);

#endif
