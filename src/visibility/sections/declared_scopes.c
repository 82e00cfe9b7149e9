#include "visibility/sections/declared_scopes.h"

#include "base/buf.h"

static bool lists_scopes(const sz_requirements *alternative)
{
    for (apr_size_t i = 0; i < alternative->count; i++) {
        if (alternative->items[i].scopes.count) {
            return true;
        }
    }
    return false;
}

/* One alternative that lists none is enough to need none. */
static bool needs_scopes(const sz_tool *tool)
{
    for (apr_size_t i = 0; i < tool->security.count; i++) {
        if (!lists_scopes(&tool->security.items[i])) {
            return false;
        }
    }
    return tool->security.count > 0;
}

/* With its length, so that no text can pass for the structure around it. */
static void put_name(sz_buf *key, char mark, const char *name)
{
    sz_buf_putc(key, mark);
    sz_buf_put_number(key, strlen(name));
    sz_buf_putc(key, ':');
    sz_buf_puts(key, name);
}

const char *sz_security_key(const sz_tool *tool, apr_pool_t *pool)
{
    if (!needs_scopes(tool)) {
        return "";
    }

    sz_buf *key = sz_buf_make(pool, 128);

    put_name(key, '@', tool->api->name ? tool->api->name : "");
    for (apr_size_t i = 0; i < tool->security.count; i++) {
        const sz_requirements *alternative = &tool->security.items[i];

        sz_buf_putc(key, '|');
        for (apr_size_t j = 0; j < alternative->count; j++) {
            const sz_requirement *requirement = &alternative->items[j];

            put_name(key, '&', requirement->scheme);
            for (apr_size_t k = 0; k < requirement->scopes.count; k++) {
                put_name(key, ' ', requirement->scopes.items[k]);
            }
        }
    }
    return sz_buf_cstr(key);
}
