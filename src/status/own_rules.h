/* The status page reveals access rules, so it opens only to the Require lines
 * of its own <Location>: never to those that it inherits, or that a later
 * section puts in their place. Safe from any thread. */
#ifndef SZ_OWN_RULES_H
#define SZ_OWN_RULES_H

#include <stdbool.h>

#include "httpd.h"

/* Whether it has such lines, they could refuse somebody, and they admit `r`. */
bool sz_own_rules_admit(request_rec *r);

#endif
