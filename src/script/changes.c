#include "script/changes.h"

#include "base/json_put.h"
#include "base/utf8.h"

/* Of one change beside its name and arguments. */
#define FRAME_BYTES 64
#define LEAST_EXCERPT_BYTES 32
#define MOST_ARGUMENT_BYTES 2048

typedef struct {
    const char *name;
    sz_str arguments; /* their start, if they are cut */
    bool is_cut;
    bool is_uncertain;
    int status;
} change;

sz_changes sz_changes_make(apr_size_t room, apr_pool_t *pool)
{
    return (sz_changes){apr_array_make(pool, 4, sizeof(change)), room};
}

static bool was_turned_down(int status, sz_outcome outcome)
{
    return (status >= 400 && status < 500) || outcome == SZ_REDIRECTED
           || outcome == SZ_BUSY || outcome == SZ_ACCOUNT_NOT_LINKED;
}

void sz_changes_note(sz_changes *changes, const sz_call *call,
                     sz_outcome outcome)
{
    int status = call->response ? call->response->status : 0;

    if (call->tool->read_only || was_turned_down(status, outcome)) {
        return;
    }

    sz_str kept = sz_utf8_prefix(call->arguments.text, MOST_ARGUMENT_BYTES);
    APR_ARRAY_PUSH(changes->items, change) = (change){
        .name = call->tool->name,
        .arguments = {sz_str_dup(changes->items->pool, kept), kept.len},
        .is_cut = kept.len < call->arguments.text.len,
        .is_uncertain = outcome != SZ_OK && outcome != SZ_RESPONSE_TOO_LARGE,
        .status = status,
    };
}

static void put_change(sz_buf *out, const change *made, apr_size_t share)
{
    sz_put_object(out, NULL);
    sz_put_text(out, "name", made->name);
    if (made->is_cut || made->arguments.len > share) {
        /* Its quotes may double it. */
        sz_put_str(out, "argumentsStart",
                   sz_utf8_prefix(made->arguments, share / 2));
    }
    else {
        sz_put_raw(out, "arguments", made->arguments);
    }
    if (made->status) {
        sz_put_number(out, "status", (apr_uint64_t)made->status);
    }
    if (made->is_uncertain) {
        sz_put_bool(out, "uncertain", true);
    }
    sz_end_object(out);
}

void sz_changes_put(sz_buf *out, const sz_changes *changes)
{
    int count = changes->items->nelts;
    apr_size_t limit = out->len + changes->room;
    int written = 0;

    sz_put_array(out, "changes");
    for (; written < count; written++) {
        const change *made = &APR_ARRAY_IDX(changes->items, written, change);
        apr_size_t before = out->len;
        apr_size_t share = changes->room / (apr_size_t)count;
        apr_size_t frame = FRAME_BYTES + strlen(made->name);

        put_change(out, made,
                   share > frame + LEAST_EXCERPT_BYTES ? share - frame
                                                       : LEAST_EXCERPT_BYTES);
        if (out->len > limit) {
            out->len = before;
            break;
        }
    }
    sz_end_array(out);
    if (written < count) {
        sz_put_number(out, "moreChanges", (apr_uint64_t)(count - written));
    }
}
