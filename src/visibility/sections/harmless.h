/* What listing may pass over in the modules whose routing it follows. Any other
 * directive or option of theirs, a future one too, gives `unknown`. Safe from
 * any thread. */
#ifndef SZ_HARMLESS_H
#define SZ_HARMLESS_H

#include <stdbool.h>

/* `name` is that of its source: "mod_alias.c". */
bool sz_is_routing_module(const char *name);

bool sz_is_harmless_directive(const char *name);

/* `word` follows the URL of a ProxyPass: "timeout=5". */
bool sz_is_harmless_proxy_option(const char *word);

#endif
