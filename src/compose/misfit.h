/* The refusal of a value that does not fit its schema, with its place and what
 * is allowed there. One thread at a time. */
#ifndef SZ_MISFIT_H
#define SZ_MISFIT_H

#include "compose/composer.h"
#include "schema/schema.h"

/* Where a value is within its argument. NULL is the argument itself. */
typedef struct sz_spot {
    const struct sz_spot *outer;
    sz_str name; /* of a member; an item's has a NULL `ptr` */
    apr_size_t index;
} sz_spot;

/* `wrong_type` is absent when only an enum is against the value. */
void sz_refuse_misfit(sz_composer *composer, const sz_argument *argument,
                      const sz_spot *at, const sz_schema *schema,
                      sz_json_type wrong_type);

void sz_refuse_absence(sz_composer *composer, const sz_argument *argument,
                       const sz_spot *at);

#endif
