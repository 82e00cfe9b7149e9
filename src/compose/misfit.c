#include "compose/misfit.h"

#include "base/utf8.h"
#include "compose/allowed.h"

/* "lines[2].size" */
static void write_spot(sz_buf *out, const sz_argument *argument,
                       const sz_spot *at)
{
    if (!at) {
        sz_buf_puts(out, argument->name);
        return;
    }
    write_spot(out, argument, at->outer);
    if (at->name.ptr) {
        sz_buf_putc(out, '.');
        sz_buf_puts(out, sz_utf8_excerpt(out->pool, at->name));
    }
    else {
        sz_buf_putc(out, '[');
        sz_buf_put_number(out, at->index);
        sz_buf_putc(out, ']');
    }
}

static sz_buf *open_message(const sz_argument *argument, const sz_spot *at,
                            apr_pool_t *pool)
{
    sz_buf *message = sz_buf_make(pool, 128);

    sz_buf_puts(message, "Argument '");
    write_spot(message, argument, at);
    sz_buf_puts(message, "' ");
    return message;
}

void sz_refuse_misfit(sz_composer *composer, const sz_argument *argument,
                      const sz_spot *at, const sz_schema *schema,
                      sz_json_type wrong_type)
{
    sz_buf *message = open_message(argument, at, composer->pool);
    sz_outcome outcome = SZ_INVALID_VALUE;

    sz_buf_puts(message, "must be ");
    sz_allowed_describe(message, schema);
    if (wrong_type) {
        sz_buf_puts(message, ", not ");
        sz_buf_puts(message, sz_json_type_name(wrong_type));
    }
    if (wrong_type && !at) {
        outcome = sz_type_outcome(argument);
    }
    sz_refuse(composer, outcome, "%s. Correct it and call again.",
              sz_buf_cstr(message));
}

void sz_refuse_absence(sz_composer *composer, const sz_argument *argument,
                       const sz_spot *at)
{
    sz_refuse(composer, SZ_MISSING_ARGUMENT,
              "%sis required. Give it and call again.",
              sz_buf_cstr(open_message(argument, at, composer->pool)));
}
