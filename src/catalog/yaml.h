/* YAML as JSON text, typed by YAML 1.2's core schema, with aliases and merge
 * keys expanded. For start-up: one thread. */
#ifndef SZ_CATALOG_YAML_H
#define SZ_CATALOG_YAML_H

#include "base/buf.h"

/* Append `yaml` to `json`. Returns NULL, or the cause and its `line`. */
const char *sz_yaml_to_json(sz_buf *json, sz_str yaml, apr_size_t *line,
                            apr_pool_t *pool);

/* The line, from 1, that holds the byte at `offset`. */
apr_size_t sz_line_at(sz_str text, apr_size_t offset);

#endif
