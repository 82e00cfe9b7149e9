/* httpd -t -D DUMP_SEZZLEE, and -D DUMP_SEZZLEE_ACCESS. Both are meant for
 * diff, so neither has a line number. For test_config: one thread. */
#ifndef SZ_DUMP_H
#define SZ_DUMP_H

#include "httpd.h"

/* A dump gives up root's rights for good. */
void sz_dump_if_asked(server_rec *server, apr_pool_t *pool);

#endif
