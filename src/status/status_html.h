/* What the views of the status page share, and the one way in which they write
 * HTML. It belongs to one request. */
#ifndef SZ_STATUS_HTML_H
#define SZ_STATUS_HTML_H

#include "visibility/review.h"
#include "visibility/sections/persona.h"

typedef struct {
    request_rec *r;
    apr_pool_t *pool;
    const apr_table_t *query;
    const sz_endpoint *endpoint;
    const sz_catalog *catalog;
    const apr_array_header_t *personas; /* of const sz_persona * */
    const sz_persona *persona;          /* whom it shows; NULL for its viewer */
    sz_review *review;                  /* of that caller */
} sz_page;

/* Write `markup`, a literal, with each %s replaced by a text that is escaped
 * for an element or an attribute in double quotes. It knows no other format. */
void sz_page_put(const sz_page *page, const char *markup, ...)
    __attribute__((format(printf, 2, 3)));

/* A text that names files, shortened by leaving out ServerRoot. */
const char *sz_page_shorten(const sz_page *page, const char *text);

/* With thousands separated. */
const char *sz_page_number(const sz_page *page, apr_uint64_t number);

/* A parameter of the query; "" when it is absent. */
const char *sz_page_parameter(const sz_page *page, const char *name);

/* The page's URL with changes: pairs of a parameter and its value, where ""
 * takes it out. Each list starts again at its first row. */
const char *sz_page_link(const sz_page *page, ...) __attribute__((sentinel));

/* The fields with which a form keeps the page's parameters, but those named. */
void sz_page_put_state(const sz_page *page, ...) __attribute__((sentinel));

/* One of a row of links. */
void sz_page_put_choice(const sz_page *page, const char *label,
                        const char *link, bool is_current);

/* A tool's name, which opens the tool. */
void sz_page_put_tool(const sz_page *page, const char *name);

void sz_page_put_route(const sz_page *page, const char *method,
                       const char *path);

/* The rows from `first` up to `end` of a list of `total`. */
typedef struct {
    const char *id; /* of its section, and of its parameter in the query */
    int total;
    int first;
    int end;
} sz_slice;

/* The part of a long list that the query asks for. */
sz_slice sz_page_slice(const sz_page *page, const char *id, int total);

/* Links to the parts before and after, if there are any. */
void sz_page_put_pager(const sz_page *page, const sz_slice *slice);

#endif
