/* The runner's end of the socket. The process ends when the module has gone. */

#ifndef SZ_CHANNEL_H
#define SZ_CHANNEL_H

#include <stddef.h>

#include "script/wire.h"

void sz_channel_send(sz_frame_kind kind, const char *bytes, size_t len);

/* The next frame's bytes, ended by NUL, for the caller to free. */
char *sz_channel_receive(sz_frame_kind *kind);

/* Like malloc(), but the process ends where that would fail. */
char *sz_channel_allocate(size_t size);

#endif
