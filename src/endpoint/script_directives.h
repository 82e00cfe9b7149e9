/* SezzleeScript and SezzleeScriptRunner. Written while the configuration is
 * read, then safe from any thread. */

#ifndef SZ_SCRIPT_DIRECTIVES_H
#define SZ_SCRIPT_DIRECTIVES_H

#include "httpd/setting.h"

extern const command_rec sz_script_directives[];

void sz_script_directives_register_hooks(void);

/* The path of the runner. */
const char *sz_script_runner(void);

#endif
