#include "runner/channel.h"

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

char *sz_channel_allocate(size_t size)
{
    char *memory = malloc(size);

    if (!memory) {
        abort();
    }
    return memory;
}

/* The socket blocks and no signal has a handler, so a write is never short. */
void sz_channel_send(sz_frame_kind kind, const char *bytes, size_t len)
{
    sz_frame_head head = {(char)kind, (uint32_t)len};
    struct iovec parts[] = {{&head, sizeof(head)}, {(char *)bytes, len}};

    if (writev(STDIN_FILENO, parts, 2) != (ssize_t)(sizeof(head) + len)) {
        _exit(EXIT_FAILURE);
    }
}

static void read_all(char *into, size_t len)
{
    while (len) {
        ssize_t got = read(STDIN_FILENO, into, len);

        if (got <= 0) {
            _exit(EXIT_FAILURE);
        }
        into += got;
        len -= (size_t)got;
    }
}

char *sz_channel_receive(sz_frame_kind *kind)
{
    sz_frame_head head;

    read_all((char *)&head, sizeof(head));

    char *bytes = sz_channel_allocate((size_t)head.len + 1);
    read_all(bytes, head.len);
    bytes[head.len] = '\0';
    *kind = (sz_frame_kind)head.kind;
    return bytes;
}
