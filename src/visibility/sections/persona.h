/* Callers for access review, who have no credential: SezzleePersona. Written
 * while the configuration is read, then safe from any thread. */
#ifndef SZ_PERSONA_H
#define SZ_PERSONA_H

#include <jansson.h>

#include "httpd/config.h"

typedef struct {
    const char *name;
    const char *user;     /* NULL for an anonymous caller */
    const char *address;  /* NULL for one that no rule names */
    const json_t *claims; /* of its token; or NULL */
    const sz_endpoint *endpoint;
} sz_persona;

/* Forget the previous configuration's personas. */
void sz_personas_reset(apr_pool_t *pconf);

/* Whether `text` is a numeric IP address. */
bool sz_persona_is_address(const char *text);

/* The directive. */
const char *sz_persona_declare(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[]);

/* Of const sz_persona *, in the order of their lines. */
apr_array_header_t *sz_personas_of(const sz_endpoint *endpoint,
                                   apr_pool_t *pool);

#endif
