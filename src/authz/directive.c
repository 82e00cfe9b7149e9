#include "authz/directive.h"

#include "apr_general.h"

#include "server/config.h"

static sz_digest_key secret_key;

const char *sz_container_args(const ap_directive_t *container, apr_pool_t *pool)
{
    const char *end = ap_strrchr_c(container->args, '>');

    return end ? apr_pstrmemdup(pool, container->args,
                                (apr_size_t)(end - container->args))
               : container->args;
}

const char *sz_directive_word(const ap_directive_t *directive, apr_pool_t *pool)
{
    const char *args = directive->args;

    return ap_getword_conf(pool, &args);
}

const char *sz_directive_line(const ap_directive_t *directive, apr_pool_t *pool)
{
    const char *args = directive->args;

    return apr_pstrcat(pool, sz_config_origin(directive, pool), ": ",
                       directive->directive, *args && *args != '>' ? " " : "",
                       args, NULL);
}

void sz_list_add(apr_array_header_t **array, const void *item, apr_pool_t *pool)
{
    if (!*array) {
        *array = apr_array_make(pool, 2, sizeof(void *));
    }
    APR_ARRAY_PUSH(*array, const void *) = item;
}

const void *sz_list_find_declared(const apr_array_header_t *list,
                                  const server_rec *server, const char *name)
{
    const sz_declared *inherited = NULL;

    for (int i = 0; i < list->nelts; i++) {
        const sz_declared *item = APR_ARRAY_IDX(list, i, sz_declared *);

        if (!item->name || strcmp(item->name, name) != 0) {
            continue;
        }
        if (item->server == server) {
            return item;
        }
        if (!item->server->is_virtual) {
            inherited = item;
        }
    }
    return inherited;
}

apr_status_t sz_digest_rekey(void)
{
    return apr_generate_random_bytes(secret_key.bytes,
                                     sizeof(secret_key.bytes));
}

sz_digest sz_digest_secret(sz_str bytes)
{
    return sz_digest_of(&secret_key, bytes);
}

static apr_uint64_t shorten(sz_str bytes)
{
    sz_digest digest = sz_digest_secret(bytes);
    apr_uint64_t word;

    memcpy(&word, digest.bytes, sizeof(word));
    return word | 1;
}

apr_uint64_t sz_digest_pair(apr_uint64_t first, apr_uint64_t second)
{
    apr_uint64_t pair[] = {first, second};

    return shorten((sz_str){(const char *)pair, sizeof(pair)});
}

apr_uint64_t sz_digest_text(apr_uint64_t before, const char *text)
{
    return sz_digest_pair(before, shorten(sz_str_of(text)));
}
