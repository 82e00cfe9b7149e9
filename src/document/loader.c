#include "document/loader.h"

#include "base/ascii.h"
#include "base/utf8.h"

#define LONGEST_MESSAGE 2000

sz_loader *sz_loader_make(apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    sz_loader *loader = apr_palloc(scratch_pool, sizeof(*loader));

    *loader = (sz_loader){
        .pool = pool,
        .scratch_pool = scratch_pool,
        .texts = sz_texts_make(pool, scratch_pool),
        .warnings = apr_array_make(scratch_pool, 0, sizeof(const char *)),
        .documents = apr_hash_make(scratch_pool),
        .warned = apr_hash_make(scratch_pool)};
    return loader;
}

void sz_loader_start_catalog(sz_loader *loader)
{
    apr_array_clear(loader->warnings);
    apr_hash_clear(loader->warned);
}

__attribute__((format(printf, 2, 0))) static const char *
one_line(sz_loader *loader, const char *format, va_list arguments)
{
    char *line = apr_pvsprintf(loader->scratch_pool, format, arguments);
    sz_str kept = sz_utf8_prefix(sz_str_of(line), LONGEST_MESSAGE);

    sz_ascii_mask_controls(line, kept.len);
    return sz_texts_add(loader->texts, kept)->bytes;
}

void sz_loader_warn(sz_loader *loader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *line = one_line(loader, format, arguments);
    va_end(arguments);
    if (!apr_hash_get(loader->warned, line, APR_HASH_KEY_STRING)) {
        apr_hash_set(loader->warned, line, APR_HASH_KEY_STRING, line);
        APR_ARRAY_PUSH(loader->warnings, const char *) = line;
    }
}

void sz_loader_keep_warnings(sz_loader *loader, int count)
{
    while (loader->warnings->nelts > count) {
        apr_hash_set(loader->warned,
                     *(const char **)apr_array_pop(loader->warnings),
                     APR_HASH_KEY_STRING, NULL);
    }
}

void sz_loader_stop(sz_loader *loader, const char *format, ...)
{
    va_list arguments;

    if (!loader->error) {
        va_start(arguments, format);
        loader->error = one_line(loader, format, arguments);
        va_end(arguments);
    }
}
