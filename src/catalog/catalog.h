/* The tools of one endpoint. Built once at start-up, then immutable and shared
 * by every thread and child. */
#ifndef SZ_CATALOG_H
#define SZ_CATALOG_H

#include "apr_tables.h"

#include "document/document.h"
#include "openapi/tool.h"

/* An operation that is no tool. */
typedef struct {
    const char *name; /* that the tool would have had */
    const char *method;
    const char *path;
    const char *origin;
    const char *cause;
    bool is_faulty; /* else the operator excluded it */
} sz_left_out;

typedef struct {
    const sz_tool *tools; /* sorted by name */
    apr_size_t count;
    const sz_left_out *left_out;
    apr_size_t left_out_count;
    const sz_api_info *const *apis; /* documents first, in their order */
    apr_size_t api_count;
    sz_names credential_headers; /* that security schemes name, in lower case */
    sz_names files;    /* the real path of each that it was read from */
    sz_names warnings; /* each is one line, free of control characters */
} sz_catalog;

/* A SezzleeTool line. */
typedef struct {
    const char *origin;
    const char *name;
    const char *method;
    const char *template;
    const char *description;
} sz_tool_source;

typedef struct {
    apr_array_header_t *documents; /* of sz_document_source */
    apr_array_header_t *tools;     /* of sz_tool_source */
    apr_array_header_t *selectors; /* of sz_selector, in order */
    apr_array_header_t *rules;     /* of sz_argument_rule, in order */
} sz_catalog_plan;

/* Returns NULL, or a message with the origin and cause that must stop
 * start-up. The catalog and the message live in `pool`; nothing of
 * `scratch_pool` is kept. */
const char *sz_catalog_build(const sz_catalog **catalog,
                             const sz_catalog_plan *plan, apr_pool_t *pool,
                             apr_pool_t *scratch_pool);

/* Lets the catalogs that are built one after another from the same documents
 * share the work, the schemas and the texts. It lives in `scratch_pool`, and
 * they in `pool`. */
typedef struct sz_shelf sz_shelf;

sz_shelf *sz_shelf_make(apr_pool_t *pool, apr_pool_t *scratch_pool);

/* Like sz_catalog_build(). */
const char *sz_shelf_build(sz_shelf *shelf, const sz_catalog **catalog,
                           const sz_catalog_plan *plan);

/* NULL when there is no such tool. */
const sz_tool *sz_catalog_find(const sz_catalog *catalog, sz_str name);

#endif
