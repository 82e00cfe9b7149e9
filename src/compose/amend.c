#include "compose/amend.h"

#include "base/ascii.h"
#include "base/header_role.h"

#define EMPTY_LINE "\r\n"

/* The request line is never one: it has a space before any colon. */
static bool is_line_of(sz_str line, const char *name)
{
    return sz_header_names_match(sz_str_cut(&line, ':'), sz_str_of(name));
}

bool sz_request_has_header(const sz_request *request, const char *name)
{
    for (sz_str rest = request->head; rest.len;) {
        if (is_line_of(sz_str_cut(&rest, '\n'), name)) {
            return true;
        }
    }
    return false;
}

bool sz_request_set_header(sz_request *request, const char *name,
                           const char *value, apr_pool_t *pool)
{
    if (!sz_ascii_is_token(sz_str_of(name))
        || sz_ascii_has_control(sz_str_of(value))) {
        return false;
    }
    sz_str rest = {request->head.ptr, request->head.len - strlen(EMPTY_LINE)};
    sz_buf *head = sz_buf_make(pool, request->head.len + strlen(name)
                                         + strlen(value) + strlen(": \r\n"));

    while (rest.len) {
        sz_str line = sz_str_cut(&rest, '\n');

        if (!is_line_of(line, name)) {
            sz_buf_add(head, line);
            sz_buf_putc(head, '\n');
        }
    }
    sz_buf_puts(head, name);
    sz_buf_puts(head, ": ");
    sz_buf_puts(head, value);
    sz_buf_puts(head, "\r\n" EMPTY_LINE);
    request->head = sz_buf_str(head);
    return true;
}
