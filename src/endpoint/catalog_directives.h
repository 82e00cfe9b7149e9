/* The directives that give an endpoint its tools. The catalog checks what they
 * say when it is built. For start-up: one thread. */

#ifndef SZ_CATALOG_DIRECTIVES_H
#define SZ_CATALOG_DIRECTIVES_H

#include "httpd/setting.h"

extern const command_rec sz_catalog_directives[];

#endif
