/* Takes a caller's credentials off a request that httpd has admitted. For the
 * thread that has `r`. */
#ifndef SZ_STRIP_H
#define SZ_STRIP_H

#include "httpd/config.h"

/* Give `r` new headers, without the credentials and cookies in `sent` and
 * without what authentication modules made of them. Variables, which a CGI or
 * FastCGI backend would get, lose those credentials too. The old table of
 * headers is left as it was. */
void sz_strip_caller(request_rec *r, const apr_table_t *sent,
                     const sz_endpoint *endpoint);

#endif
