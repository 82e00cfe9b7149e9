#include "openapi/names.h"

#include <stdlib.h>

#include <utf8proc.h>

#include "base/ascii.h"
#include "base/utf8.h"
#include "openapi/operation_path.h"

#define LONGEST_NAME 64
#define SUFFIX_LEN 9 /* "_" and eight hex digits */

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

/* readXMLFeed has three words, and listURLs two. */
static bool starts_word(const char *at)
{
    bool is_plural = at[1] == 's' && !is_lower(at[2]);

    return is_upper(at[0])
           && (!is_upper(at[-1]) || (is_lower(at[1]) && !is_plural));
}

static void write_ascii_words(sz_buf *out, const char *text)
{
    bool is_in_word = false;

    for (const char *at = text; *at; at++) {
        if (!sz_ascii_is_alnum(*at)) {
            is_in_word = false;
            continue;
        }
        if (out->len && (!is_in_word || starts_word(at))) {
            sz_buf_putc(out, '_');
        }
        sz_buf_putc(out, (char)(*at | 0x20));
        is_in_word = true;
    }
}

/* Append the words of `text` in snake case, without their accents. */
static void write_words(sz_buf *out, sz_str text)
{
    utf8proc_uint8_t *bare = NULL;

    if (text.len
        && utf8proc_map(
               (const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len,
               &bare, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK)
               >= 0) {
        write_ascii_words(out, (const char *)bare);
    }
    free(bare);
}

/* PUT /carts/{cartId}/lines is put_carts_lines_by_cart_id. */
static void write_route(sz_buf *out, const sz_operation *operation)
{
    const char *rest = sz_str_dup(operation->pool, operation->path_item->key);
    const char *path = rest;
    const char *link = "_by";
    sz_str name;

    write_words(out, sz_str_of(operation->tool.method));
    for (const char *from = rest; sz_path_next_variable(&rest, &name);
         from = rest) {
        write_words(out, (sz_str){from, (apr_size_t)(name.ptr - from)});
    }
    write_words(out, sz_str_of(rest));
    for (; sz_path_next_variable(&path, &name); link = "_and") {
        sz_buf_puts(out, link);
        write_words(out, name);
    }
}

static void change_name(sz_operation *operation, const char *name)
{
    sz_tool *tool = &operation->tool;
    apr_size_t count = tool->former_names.count;
    const char **former =
        apr_palloc(operation->loader->pool, (count + 1) * sizeof(*former));

    for (apr_size_t i = 0; i < count; i++) {
        former[i] = tool->former_names.items[i];
    }
    former[count] = tool->name;
    tool->former_names = (sz_names){former, count + 1};
    tool->name = sz_texts_keep(operation->loader->texts, name);
}

static void add_suffix(sz_operation *operation, apr_uint64_t digest)
{
    const char *name = operation->tool.name;
    char suffixed[LONGEST_NAME + 1];
    int len = (int)strnlen(name, LONGEST_NAME - SUFFIX_LEN);

    apr_snprintf(suffixed, sizeof(suffixed), "%.*s_%08x",
                 len - (name[len - 1] == '_'), name, (unsigned)(digest >> 32));
    change_name(operation, suffixed);
}

static bool has_letter(const char *name)
{
    return name[strspn(name, "_0123456789")] != '\0';
}

bool sz_name_is_plain(const char *name)
{
    return *name
           && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static const char *derived_name(const sz_operation *operation)
{
    sz_buf *words = sz_buf_make(operation->pool, LONGEST_NAME);

    write_words(words,
                sz_node_str(sz_node_get(operation->node, "operationId")));
    if (!has_letter(sz_buf_cstr(words))) {
        words->len = 0;
        write_route(words, operation);
    }
    return sz_buf_cstr(words);
}

void sz_names_choose(sz_operation *operation, const char *written)
{
    const char *api = operation->tool.api->name;
    const char *own = written ? written : derived_name(operation);
    const sz_text *name = sz_operation_keep(
        operation,
        api ? apr_pstrcat(operation->pool, api, "_", own, NULL) : own);

    operation->tool.name = name->bytes;
    operation->tool.former_names = (sz_names){0};
    operation->has_written_name = written != NULL;
    if (written
        && (!sz_name_is_plain(written) || strlen(written) > LONGEST_NAME)) {
        sz_operation_fail(
            operation,
            "the tool name \"%s\" is not 1 to %d characters of a-z, 0-9 and _",
            sz_utf8_excerpt(operation->pool, sz_str_of(written)), LONGEST_NAME);
    }
    else if (name->len > LONGEST_NAME) {
        add_suffix(operation, name->digest);
    }
}

static int by_name(const void *a, const void *b)
{
    const sz_tool *first = &(*(sz_operation *const *)a)->tool;
    const sz_tool *second = &(*(sz_operation *const *)b)->tool;
    int order = strcmp(first->name, second->name);

    return order ? order : strcmp(first->origin, second->origin);
}

static void tell_apart(sz_operation *operation)
{
    sz_texts *texts = operation->loader->texts;
    const sz_tool *tool = &operation->tool;
    const sz_str facts[] = {
        sz_str_of(tool->method), sz_str_of(tool->path),
        operation->path_item->key,
        sz_node_str(sz_node_get(operation->node, "operationId"))};
    apr_uint64_t digest = 0;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(facts); i++) {
        digest = sz_mix_text(digest, sz_texts_add(texts, facts[i]));
    }
    add_suffix(operation, digest);
}

/* `all` have one name. */
static void settle_clash(sz_loader *loader, sz_operation **all,
                         apr_size_t count)
{
    const char *name = all[0]->tool.name;

    for (apr_size_t i = 0; i < count; i++) {
        if (all[i]->has_written_name) {
            continue;
        }
        tell_apart(all[i]);
        sz_loader_warn(
            loader,
            "%s: the tool name %s is also that of %s, so this one is "
            "%s; rules that match either name apply to it. To choose "
            "its name, use name= or x-sezzlee.toolName",
            all[i]->tool.origin, name, all[i ? 0 : 1]->tool.origin,
            all[i]->tool.name);
    }
}

void sz_names_make_unique(sz_loader *loader, apr_array_header_t *operations)
{
    sz_operation **all = (sz_operation **)operations->elts;
    apr_size_t count = (apr_size_t)operations->nelts;

    qsort(all, count, sizeof(sz_operation *), by_name);
    for (apr_size_t first = 0, end = 0; first < count; first = end) {
        /* Equal names are one kept text. */
        while (end < count && all[end]->tool.name == all[first]->tool.name) {
            end++;
        }
        if (end - first > 1) {
            settle_clash(loader, all + first, end - first);
        }
    }
    qsort(all, count, sizeof(sz_operation *), by_name);
    for (apr_size_t i = 1; i < count; i++) {
        if (all[i]->tool.name == all[i - 1]->tool.name) {
            sz_loader_stop(loader, "%s: the tool name %s is taken by %s%s",
                           all[i]->tool.origin, all[i]->tool.name,
                           all[i - 1]->tool.origin,
                           all[i]->has_written_name
                               ? ""
                               : "; is the operation loaded twice under one "
                                 "base path?");
        }
    }
}
