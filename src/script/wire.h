/* What the module and the runner say to each other over their one socket. A
 * frame is a byte for its kind, its length in this machine's byte order, and
 * that many bytes. They take turns, and the module starts. */

#ifndef SZ_WIRE_H
#define SZ_WIRE_H

#include <stdint.h>

#define SZ_SCRIPT_CPU_SECONDS 2
#define SZ_SCRIPT_MEMORY_MB 128

typedef enum {
    /* From the module. */
    SZ_FRAME_CODE = 'c',   /* the script's text */
    SZ_FRAME_RETURN = 'r', /* JSON: what the script asked for */
    SZ_FRAME_THROW = 't',  /* JSON: the error object in its place */

    /* From the runner. All are JSON. */
    SZ_FRAME_CALL = 'C',       /* {name, arguments?, line} */
    SZ_FRAME_STORED = 'S',     /* {handle, line} */
    SZ_FRAME_VALUE = 'V',      /* what the script returned */
    SZ_FRAME_FAILURE = 'F',    /* {message, line?, thrown?} */
    SZ_FRAME_NO_SANDBOX = 'N', /* {message}: nothing was run */
} sz_frame_kind;

typedef struct __attribute__((packed)) {
    char kind;
    uint32_t len;
} sz_frame_head;

#endif
