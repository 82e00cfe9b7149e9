/* An operation on its way to becoming a tool. First it is listed, which gives
 * what naming and selection need; only a selected one is then read in full.
 * For start-up: one thread. */
#ifndef SZ_OPERATION_H
#define SZ_OPERATION_H

#include "openapi/tool.h"
#include "schema/convert.h"

/* What the operations of one document share. */
typedef struct {
    sz_document *document;
    const sz_api_info *info;
    sz_converter *converter;
    const char *base_path; /* NULL takes the document's own */
    bool is_swagger;
} sz_api;

/* An argument and its schema. */
typedef struct {
    sz_argument argument;
    const char *first_name; /* before any rule renamed it */
    const char *renamed_at; /* the origin of that rule, or NULL */
    sz_edge edge;
    bool is_described;          /* by x-sezzlee */
    apr_array_header_t *fields; /* of sz_input, for a whole object body */
} sz_input;

typedef struct {
    const sz_api *api;
    sz_loader *loader;
    sz_node *node;
    sz_node *path_item;
    sz_node *path_target; /* where the path item's $ref leads, else itself */
    sz_tool tool;
    const char *query; /* what followed a "?" in its path, or NULL */
    bool has_written_name;
    const char *fault;     /* why it cannot become a tool */
    const char *exclusion; /* why the operator wants no tool of it */
    const apr_array_header_t *extensions; /* of sz_node *, the nearest first */
    /* Of sz_node *: the items of x-sezzlee's `arguments` that count. */
    const apr_array_header_t *argument_records;
    sz_node *request_body; /* its own, or its variant's; may be a $ref */

    /* While it is read. */
    apr_pool_t *pool;
    apr_array_header_t *inputs;  /* of sz_input */
    apr_array_header_t *members; /* the `fields` of a whole body, or NULL */
    sz_node *body_schema;        /* when the body's fields are the arguments */
    sz_edge output;
    bool is_curated;
} sz_operation;

/* The first fault stands. */
void sz_operation_fail(sz_operation *operation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Like sz_document_follow(); a bad reference is the operation's fault. */
sz_node *sz_operation_follow(sz_operation *operation, sz_node *node);

/* A member of its path item. */
sz_node *sz_operation_shared(const sz_operation *operation, const char *key);

/* Its own member, else that of the document. */
sz_node *sz_operation_inherited(const sz_operation *operation, const char *key);

/* A node's text, kept in the catalog; "" when there is none. */
const char *sz_operation_text(const sz_operation *operation,
                              const sz_node *node);

static inline sz_text *sz_operation_keep(const sz_operation *operation,
                                         const char *text)
{
    return sz_texts_add(operation->loader->texts, sz_str_of(text));
}

/* A list of texts, or one text, kept in the catalog. */
sz_names sz_operation_names(const sz_operation *operation, sz_node *list);

/* The schema of an input. An unreadable one is the operation's fault. */
sz_edge sz_operation_convert(sz_operation *operation, sz_node *schema);

/* An optional input for the agent, with the types that `edge` admits. */
sz_input sz_input_make(const sz_operation *operation, const char *wire_name,
                       sz_place place, sz_edge edge);

static inline sz_input *sz_input_at(const apr_array_header_t *inputs, int index)
{
    return &APR_ARRAY_IDX(inputs, index, sz_input);
}

/* Warn of the fault, or stop the loader for a SezzleeTool. */
void sz_operation_report(const sz_operation *operation);

#endif
