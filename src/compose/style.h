/* OpenAPI's parameter styles, written once for every place that has them. One
 * thread at a time. */
#ifndef SZ_STYLE_H
#define SZ_STYLE_H

#include "compose/composer.h"

/* The most that arguments may add to the request line, or to the headers. */
#define SZ_HEAD_MAX_BYTES ((apr_size_t)256 << 10)

/* Levels of a[b][c]. */
#define SZ_STYLE_MAX_DEPTH 16

typedef struct sz_wire sz_wire;

/* How one place spells names and values. */
struct sz_wire {
    sz_composer *composer;
    const sz_argument *argument; /* the one being written */
    sz_buf *out;
    apr_size_t max_len; /* of `out` */

    /* Start a name=value pair. */
    void (*open)(sz_wire *wire, sz_str name);
    /* Add text to a value, encoded or refused as the place demands. */
    void (*put)(sz_wire *wire, sz_str text);
};

/* The text of a string, number or boolean of `argument`; else a refusal. */
sz_str sz_style_scalar(sz_composer *composer, const sz_argument *argument,
                       sz_json value);

/* Whether `value` is absent, or a null that the schema allows in its place. */
bool sz_style_is_unset(const sz_argument *argument, sz_json value);

/* Whether all is well so far, which includes staying within `max_len`. */
bool sz_wire_is_sound(sz_wire *wire);

void sz_style_write(sz_wire *wire, const sz_argument *argument, sz_json value);

#endif
