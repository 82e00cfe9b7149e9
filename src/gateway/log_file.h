/* A file or a piped program that all children write whole lines to, of any
 * length, and that cannot hold a call up for long. Safe from any thread of a
 * child. */
#ifndef SZ_LOG_FILE_H
#define SZ_LOG_FILE_H

#include "httpd.h"

#include "base/str.h"

typedef struct sz_log_file sz_log_file;

/* For the parent. `name` is as for CustomLog. NULL, having logged why, on
 * failure. */
sz_log_file *sz_log_file_open(const char *name, server_rec *server,
                              apr_pool_t *pool);

/* `line` has its line feed. The first failure in a row is logged. */
apr_status_t sz_log_file_write(sz_log_file *file, request_rec *r, sz_str line);

#endif
