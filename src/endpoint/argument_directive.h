/* SezzleeArgument. For start-up: one thread. */

#ifndef SZ_ARGUMENT_DIRECTIVE_H
#define SZ_ARGUMENT_DIRECTIVE_H

#include "httpd/setting.h"

extern const command_rec sz_argument_directives[];

/* Keep the headers that other modules trust from being arguments. */
void sz_argument_register_hooks(void);

#endif
