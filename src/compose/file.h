/* A file argument: {text or base64, name?, mediaType?}. One thread at a
 * time. */
#ifndef SZ_FILE_H
#define SZ_FILE_H

#include "compose/composer.h"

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

/* Whether `value` is meant as a file, or as an array of them. */
bool sz_file_is_given(sz_json value);

/* The type that its name or its first bytes tell, if `types` takes that; else
 * NULL. `types` is as an argument's `file_types`. */
const char *sz_file_guess_type(const sz_composer *composer, const sz_file *file,
                               const char *types);

#endif
