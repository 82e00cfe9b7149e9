/* A file argument: {text or base64, name?, mediaType?}. One thread at a
 * time. */
#ifndef SZ_FILE_H
#define SZ_FILE_H

#include "compose/style.h"

#define SZ_FILE_MAX_BYTES ((apr_size_t)64 << 20)

typedef struct {
    sz_str bytes;
    sz_str name;            /* free of control characters; may be empty */
    const char *media_type; /* fit for a header; or NULL */
    bool is_text;
} sz_file;

/* Anything but a file is a refusal. */
sz_file sz_file_read(sz_composer *composer, const sz_argument *argument,
                     sz_json value);

/* Pass a file to `write`, or each of an array of files. */
void sz_file_write_each(sz_wire *wire, const sz_argument *argument,
                        sz_json value,
                        void (*write)(sz_wire *wire,
                                      const sz_argument *argument,
                                      const sz_file *file));

#endif
