#include "visibility/sections/persona.h"

#include <arpa/inet.h>

#include "base/ascii.h"
#include "base/pooled_json.h"
#include "httpd/setting.h"

static apr_array_header_t *personas; /* of sz_persona * */

void sz_personas_reset(apr_pool_t *pconf)
{
    personas = apr_array_make(pconf, 4, sizeof(sz_persona *));
}

apr_array_header_t *sz_personas_of(const sz_endpoint *endpoint,
                                   apr_pool_t *pool)
{
    apr_array_header_t *found = apr_array_make(pool, 4, sizeof(sz_persona *));

    for (int i = 0; i < personas->nelts; i++) {
        const sz_persona *persona = APR_ARRAY_IDX(personas, i, sz_persona *);

        if (persona->endpoint == endpoint) {
            APR_ARRAY_PUSH(found, const sz_persona *) = persona;
        }
    }
    return found;
}

static bool is_declared(const sz_endpoint *endpoint, const char *name)
{
    for (int i = 0; i < personas->nelts; i++) {
        const sz_persona *other = APR_ARRAY_IDX(personas, i, sz_persona *);

        if (other->endpoint == endpoint && strcmp(other->name, name) == 0) {
            return true;
        }
    }
    return false;
}

bool sz_persona_is_address(const char *text)
{
    struct in6_addr bytes;

    return inet_pton(AF_INET, text, &bytes) == 1
           || inet_pton(AF_INET6, text, &bytes) == 1;
}

static const char *read_claims(sz_persona *persona, const char *file,
                               apr_pool_t *pool)
{
    const char *path = ap_server_root_relative(pool, file);
    json_error_t error;

    persona->claims =
        sz_pooled_json(json_load_file(path ? path : file, 0, &error), pool);
    if (json_is_object(persona->claims)) {
        return NULL;
    }
    return apr_psprintf(pool, "%s must hold a JSON object of claims: %s", file,
                        persona->claims ? "it holds an array" : error.text);
}

static const char *read_option(sz_persona *persona, const char *word,
                               apr_pool_t *pool)
{
    const char *user = sz_setting_value_after("user=", word, pool);
    const char *address = sz_setting_value_after("ip=", word, pool);
    const char *file = sz_setting_value_after("claims=", word, pool);

    if (user && *user && !persona->user) {
        persona->user = user;
        return NULL;
    }
    if (address && !persona->address) {
        persona->address = address;
        return sz_persona_is_address(address)
                   ? NULL
                   : apr_psprintf(pool, "'%s' is not an IP address", address);
    }
    if (file && !persona->claims) {
        return read_claims(persona, file, pool);
    }
    return apr_psprintf(pool,
                        "'%s' is not understood: give each of user=NAME, "
                        "ip=ADDRESS and claims=FILE at most once",
                        word);
}

const char *sz_persona_declare(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[])
{
    sz_persona *persona = apr_palloc(cmd->pool, sizeof(*persona));

    *persona = (sz_persona){.name = words[0], .endpoint = endpoint};
    if (!*words[0] || !sz_ascii_is_made_of(sz_str_of(words[0]), "-_.@")) {
        return "the name comes first, and is made of letters, digits and -_.@";
    }
    if (is_declared(endpoint, words[0])) {
        return apr_psprintf(cmd->pool, "'%s' is already declared", words[0]);
    }
    for (char *const *word = words + 1; *word; word++) {
        const char *error = read_option(persona, *word, cmd->pool);

        if (error) {
            return error;
        }
    }
    /* Both token modules name the user by this claim, unless told otherwise. */
    if (persona->claims && !persona->user) {
        persona->user =
            json_string_value(json_object_get(persona->claims, "sub"));
        if (!persona->user) {
            return "the claims have no \"sub\"; name the user with user=";
        }
    }
    APR_ARRAY_PUSH(personas, sz_persona *) = persona;
    return NULL;
}
