/* An operation's parameters as inputs. For start-up: one thread. */
#ifndef SZ_PARAMETERS_H
#define SZ_PARAMETERS_H

#include "openapi/operation.h"

/* By sz_place, as a document's "in" has them. */
extern const char *const sz_place_names[];

/* Returns the nodes (sz_node *) of those that Swagger 2.0 puts in the body. */
apr_array_header_t *sz_parameters_read(sz_operation *operation);

/* One parameter, under its wire name. */
sz_input sz_parameter_input(sz_operation *operation, sz_node *parameter,
                            sz_place place);

/* Take style, explode and allowReserved from a parameter or an encoding. */
void sz_parameter_read_style(sz_argument *argument, sz_node *object);

/* Two descriptions as one. Either may be empty. */
const char *sz_paragraphs_join(const char *first, const char *second,
                               apr_pool_t *pool);

/* Put the description of a parameter or a body before that of its schema. */
void sz_parameter_describe(const sz_operation *operation, sz_edge *edge,
                           sz_node *holder);

#endif
