/* The directives that set an endpoint's mode, texts and limits. For start-up:
 * one thread. */

#ifndef SZ_SERVICE_DIRECTIVES_H
#define SZ_SERVICE_DIRECTIVES_H

#include "httpd/setting.h"

extern const command_rec sz_service_directives[];

#endif
