/* What a file is, when it is no OpenAPI document. Safe from any thread. */
#ifndef SZ_SNIFF_H
#define SZ_SNIFF_H

#include "document/node.h"

/* Each gives what the file is and what to do about it, or NULL. */

/* For a file that does not parse as an object. */
const char *sz_sniff_bytes(const char *path, sz_str bytes);

/* For one that does, but names no version of OpenAPI. */
const char *sz_sniff_members(sz_node *root);

#endif
