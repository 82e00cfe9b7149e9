/* YAML as JSON text, typed by YAML 1.2's core schema, with aliases and merge
 * keys expanded. A whole number such as 007, +44 or 0x1F stays text. For
 * start-up: one thread. */
#ifndef SZ_YAML_H
#define SZ_YAML_H

#include "base/buf.h"

/* Append `yaml` to `json`. Returns NULL, or the cause and its `line`. */
const char *sz_yaml_to_json(sz_buf *json, sz_str yaml, apr_size_t *line,
                            apr_pool_t *pool);

/* Append the null, boolean or number that the core schema makes of `text`.
 * Returns false for what is a string. */
bool sz_yaml_write_typed(sz_buf *out, const char *text);

/* The line, from 1, that holds the byte at `offset`. */
apr_size_t sz_line_at(sz_str text, apr_size_t offset);

#endif
