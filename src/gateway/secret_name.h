/* Few documents mark every password, so names must tell. Safe from any thread.
 */
#ifndef SZ_SECRET_NAME_H
#define SZ_SECRET_NAME_H

#include "base/buf.h"

/* For an argument or a member, in any spelling. It overwrites `scratch`. */
bool sz_name_looks_secret(sz_str name, sz_buf *scratch);

#endif
