/* The directives that say how an endpoint decides what to list. For start-up:
 * one thread. */

#ifndef SZ_LISTING_DIRECTIVES_H
#define SZ_LISTING_DIRECTIVES_H

#include "httpd/setting.h"

extern const command_rec sz_listing_directives[];

#endif
