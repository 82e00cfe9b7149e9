/* Whether a tool answers a short query that has a word unknown to the visible
 * tools. That word is a value in "list acme issues", and shows that the query
 * is meant for another API in "send gmail email". Safe from any thread. */
#ifndef SZ_ANSWERABLE_H
#define SZ_ANSWERABLE_H

#include "search/query.h"

bool sz_is_answered_by(const sz_plan *plan, const sz_index *index,
                       apr_uint32_t tool);

#endif
