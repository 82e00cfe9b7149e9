/* Gets the answer of one Require line that reads only the caller. One thread at
 * a time for each viewer. */
#ifndef SZ_REQUIRE_ASK_H
#define SZ_REQUIRE_ASK_H

#include "visibility/decide/ruling.h"

/* `condition` is the line's, as it is bound. The answer is
 * AUTHZ_GENERAL_ERROR when there is none. */
authz_status sz_require_ask(const sz_require_eval *eval,
                            const sz_require_line *leaf,
                            const sz_expr *condition);

/* Why a `Require group` line admits nobody at all; else NULL. */
const char *sz_require_group_fault(const sz_require_eval *eval,
                                   const sz_require_line *leaf);

#endif
