#include "compose/revision.h"

#include "base/json_put.h"

static sz_buf *start_changes(sz_revision *copy)
{
    sz_str text = copy->original.text;

    if (!copy->out) {
        copy->out = sz_buf_make(copy->pool, text.len);
        sz_buf_add(copy->out,
                   (sz_str){text.ptr, (apr_size_t)(copy->kept_end - text.ptr)});
    }
    return copy->out;
}

void sz_revision_put(sz_revision *copy, sz_json key, sz_json now)
{
    sz_buf *out = start_changes(copy);

    if (key.type && now.type) {
        sz_put_raw(out, NULL, key.text);
        sz_buf_putc(out, ':');
    }
    sz_put_raw(out, NULL, now.text);
}

void sz_revision_add(sz_revision *copy, sz_str name, sz_json value)
{
    sz_put_name(start_changes(copy), name);
    sz_put_raw(copy->out, NULL, value.text);
}

sz_json sz_revision_finish(const sz_revision *copy)
{
    sz_str text = copy->original.text;

    if (!copy->out) {
        return copy->original;
    }
    sz_buf_putc(copy->out, text.ptr[text.len - 1]);
    return sz_json_trusted(sz_buf_str(copy->out));
}
