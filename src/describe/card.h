/* A tool in one line, for a search's answer. Safe from any thread. */
#ifndef SZ_CARD_H
#define SZ_CARD_H

#include "base/buf.h"
#include "openapi/tool.h"

/* The members name, description, parameters and deprecated. */
void sz_put_card(sz_buf *out, const sz_tool *tool, apr_pool_t *scratch_pool);

#endif
