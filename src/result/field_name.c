#include "result/field_name.h"

#include "compose/alias.h"

/* The argument that goes out as `name`. */
static const sz_argument *find_argument(sz_arguments arguments, sz_str name,
                                        apr_pool_t *pool)
{
    sz_str skeleton = sz_alias_skeleton(name, sz_buf_make(pool, 0));
    sz_buf *scratch = sz_buf_make(pool, 0);
    const sz_argument *similar = NULL;

    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];
        sz_str wire_name = sz_str_of(argument->wire_name);

        if (argument->place == SZ_IN_BODY) {
            continue;
        }
        if (sz_str_equals(name, wire_name)) {
            return argument;
        }
        if (sz_str_equals(skeleton, sz_alias_skeleton(wire_name, scratch))) {
            similar = argument;
        }
    }
    return similar;
}

static const sz_argument *translate_among(sz_arguments arguments,
                                          const char *prefix, sz_str *name,
                                          apr_pool_t *pool)
{
    const char *text = sz_str_dup(pool, *name);
    apr_size_t len = strlen(text);
    const sz_argument *argument =
        find_argument(arguments, (sz_str){text, len}, pool);

    if (!argument && strcspn(text, ".[") < len) {
        len = strcspn(text, ".[");
        argument = find_argument(arguments, (sz_str){text, len}, pool);
    }
    if (argument) {
        *name = sz_str_of(
            apr_pstrcat(pool, prefix, argument->name, text + len, NULL));
    }
    return argument;
}

const sz_argument *sz_field_name_translate(const sz_tool *tool, sz_str *name,
                                           apr_pool_t *pool)
{
    const sz_argument *found = NULL;

    /* A field of the body comes first: a path value is seldom refused so. */
    for (apr_size_t i = 0; !found && i < tool->arguments.count; i++) {
        const sz_argument *body = &tool->arguments.items[i];

        if (body->place == SZ_IN_BODY) {
            found = translate_among(body->fields,
                                    apr_pstrcat(pool, body->name, ".", NULL),
                                    name, pool);
        }
    }
    return found ? found : translate_among(tool->arguments, "", name, pool);
}
