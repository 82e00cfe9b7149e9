/* The fields of an object in a request body, and the files among them. For
 * start-up: one thread. */
#ifndef SZ_BODY_FIELDS_H
#define SZ_BODY_FIELDS_H

#include "openapi/offer.h"

/* How far into nested oneOf, anyOf, allOf and items the fields are known. */
#define SZ_BODY_FIELD_DEPTH 8

typedef struct {
    sz_operation *operation;
    sz_offer_kind kind;
    sz_node *encoding;
    apr_array_header_t *list; /* of sz_input */
    apr_hash_t *positions;    /* wire name -> int, in `list` */
    bool has_some_in_choices;
} sz_fields;

sz_fields sz_fields_make(sz_operation *operation, sz_offer_kind kind,
                         sz_node *encoding);

/* Add what `schema` declares for its object, or for those in its array. */
void sz_fields_collect(sz_fields *fields, const sz_schema *schema);

void sz_fields_add(sz_fields *fields, sz_input field);

sz_input *sz_fields_find(const sz_fields *fields, const char *wire_name);

/* Whether an edge leads to more fields of the same object, or of its items. */
bool sz_fields_continue_in(const sz_schema *schema, const sz_edge *edge);

/* Whether a value of `schema` may be an object, or an array of objects. */
bool sz_fields_fit_in(const sz_schema *schema);

/* Make a file of it. */
void sz_input_make_file(const sz_operation *operation, sz_input *input,
                        bool is_list);

/* Give a multipart body's field the media type that `encoding` states, and
 * make a file of it if it holds bytes. */
void sz_input_encode_part(const sz_operation *operation, sz_input *field,
                          sz_node *encoding);

/* A schema that no document has. `edges` is of sz_edge, and may be NULL. */
sz_schema *sz_operation_schema(const sz_operation *operation, sz_schema model,
                               const apr_array_header_t *edges);

/* The same with one edge. */
sz_schema *sz_operation_wrap(const sz_operation *operation, sz_schema model,
                             sz_edge edge, sz_keyword keyword);

/* Let an input also be what `other` describes. */
void sz_input_widen(const sz_operation *operation, sz_input *input,
                    sz_edge other);

#endif
