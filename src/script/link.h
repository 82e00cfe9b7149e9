/* The module's end of the socket to one runner. All that arrives is untrusted.
 * One thread at a time. */

#ifndef SZ_LINK_H
#define SZ_LINK_H

#include "base/json.h"
#include "script/wire.h"

/* The longest frame that a runner may send. */
#define SZ_LINK_MAX_FRAME_MB 16

typedef enum {
    SZ_LINK_OK,
    SZ_LINK_BUSY,        /* too many scripts are running */
    SZ_LINK_UNAVAILABLE, /* the runner could not be started */
    SZ_LINK_OUT_OF_TIME, /* or the client has gone */
    SZ_LINK_OUT_OF_CPU,
    SZ_LINK_OUT_OF_MEMORY,
    SZ_LINK_ENDED, /* the runner has, in some other way */
    SZ_LINK_TOO_LONG,
    SZ_LINK_NO_ROOM,
    SZ_LINK_GARBLED
} sz_link_state;

/* The server's means to run a script. */
typedef struct {
    void *baton;
    sz_link_state (*open)(void *baton);
    sz_link_state (*write)(void *baton, sz_str head, sz_str body);
    sz_link_state (*read)(void *baton, char *into, apr_size_t len);
    /* Whether the server may hold so many bytes until `pool` is cleared. */
    bool (*make_room)(void *baton, apr_size_t len, apr_pool_t *pool);
    /* Ends the runner, unless it has been ended. */
    void (*close)(void *baton);
    /* Tell the operator why no script can run. */
    void (*report)(void *baton, const char *cause);
} sz_link;

typedef struct {
    sz_frame_kind kind;
    sz_json value;
} sz_frame;

sz_link_state sz_link_send(const sz_link *link, sz_frame_kind kind,
                           sz_str bytes);

/* A frame of a kind that runners send, with valid JSON. It lives in `pool`. */
sz_link_state sz_link_receive(const sz_link *link, sz_frame *frame,
                              apr_pool_t *pool);

/* For the agent. */
const char *sz_link_state_cause(sz_link_state state);

#endif
