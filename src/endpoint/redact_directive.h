/* SezzleeRedact. For start-up: one thread. */
#ifndef SZ_REDACT_DIRECTIVE_H
#define SZ_REDACT_DIRECTIVE_H

#include "httpd/setting.h"

extern const command_rec sz_redact_directives[];

#endif
