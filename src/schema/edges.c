/* The edges of a schema, and the jobs that make what they lead to. */
#include "schema/converter.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "schema/example.h"

#define LONGEST_NAME 80

/* What some nodes were converted to, by direction and by nullable. */
typedef struct {
    sz_schema *schemas[2][2];
} variants;

/* Its key, or the name of its file. */
static const sz_text *name_for(sz_converter *converter, const sz_node *node)
{
    char name[LONGEST_NAME];

    while (node->parent && !node->key.len) {
        node = node->parent;
    }
    const char *file = apr_filepath_name_get(node->tree->path);
    sz_str key = node->parent ? node->key : (sz_str){file, strcspn(file, ".")};
    apr_size_t len = key.len < sizeof(name) ? key.len : sizeof(name);

    for (apr_size_t i = 0; i < len; i++) {
        char byte = key.ptr[i];

        name[i] =
            (char)(sz_ascii_is_alnum(byte) || byte == '.' || byte == '-' ? byte
                                                                         : '_');
    }
    return sz_texts_add(converter->texts,
                        len ? (sz_str){name, len} : sz_str_of("_"));
}

static variants *variants_of(sz_converter *converter, sz_job *task)
{
    apr_pool_t *pool = converter->document->loader->scratch_pool;

    /* Only an object's memo holds variants, and the rest are few. */
    if (task->count == 1 && !task->tag && !task->base
        && sz_node_is(task->node, SZ_JSON_OBJECT)) {
        if (!task->node->memo) {
            task->node->memo = apr_pcalloc(pool, sizeof(variants));
        }
        return task->node->memo;
    }
    apr_size_t count = (apr_size_t)task->count;
    apr_size_t size = (count + 2) * sizeof(sz_node *);
    sz_node **key = apr_palloc(pool, size);

    memcpy(key, count == 1 ? &task->node : task->nodes,
           count * sizeof(sz_node *));
    key[count] = task->tag;
    key[count + 1] = task->base;
    task->nodes = key;

    variants *known =
        apr_hash_get(converter->combinations, key, (apr_ssize_t)size);
    if (!known) {
        known = apr_pcalloc(pool, sizeof(*known));
        apr_hash_set(converter->combinations, key, (apr_ssize_t)size, known);
    }
    return known;
}

/* It is empty until its job has run. */
static sz_schema *schema_for(sz_converter *converter, sz_job task)
{
    sz_schema **schema = &variants_of(converter, &task)
                              ->schemas[converter->direction][task.is_nullable];

    if (!*schema) {
        *schema = task.schema =
            apr_pcalloc(converter->texts->pool, sizeof(sz_schema));
        (*schema)->name = name_for(converter, task.node);
        APR_ARRAY_PUSH(converter->jobs, sz_job) = task;
    }
    return *schema;
}

static bool is_secret(const sz_parts *parts)
{
    static const char *const formats[] = {"password", "byte", "binary",
                                          "base64*"};
    sz_str format =
        sz_node_str(sz_parts_first(parts, SZ_KEY_FORMAT, SZ_JSON_STRING));

    return sz_parts_say(parts, SZ_KEY_WRITE_ONLY)
           || SZ_ASCII_IS_AMONG(format, formats)
           || sz_parts_first(parts, SZ_KEY_CONTENT_ENCODING, SZ_JSON_STRING);
}

sz_node *sz_converter_example(const sz_converter *converter,
                              const sz_parts *parts)
{
    sz_node *example = NULL;

    for (int i = 0; i < parts->list->nelts && !example
                    && converter->direction == SZ_FOR_REQUEST;
         i++) {
        const sz_part *part = &APR_ARRAY_IDX(parts->list, i, sz_part);

        if (part->values[SZ_KEY_EXAMPLE] || part->values[SZ_KEY_EXAMPLES]) {
            example = sz_example_find(converter->document, part->node);
        }
    }
    return example;
}

/* An edge to the schema of `task`, with what `linked_parts` say of this use. */
static sz_edge edge_to(sz_converter *converter, sz_job task, bool is_ref)
{
    const sz_parts *parts = &converter->linked_parts;

    task.is_nullable = sz_parts_are_nullable(parts);
    return (sz_edge){
        .schema = schema_for(converter, task),
        .description = sz_document_text(
            converter->document,
            sz_parts_first(parts, SZ_KEY_DESCRIPTION, SZ_JSON_STRING)),
        .example = sz_example_keep(converter->document,
                                   sz_converter_example(converter, parts)),
        .is_ref = is_ref,
        .is_secret = is_secret(parts)};
}

sz_edge sz_link_gathered(sz_converter *converter, sz_node *const *nodes,
                         int count)
{
    const sz_parts *parts = &converter->linked_parts;
    sz_job task = {.node = count == 1 ? sz_parts_core(parts, *nodes) : *nodes,
                   .nodes = nodes,
                   .count = count};

    return edge_to(converter, task, parts->follows_ref && task.node != *nodes);
}

sz_edge sz_link_to(sz_converter *converter, sz_keyword keyword,
                   sz_node *const *nodes, int count)
{
    sz_parts_gather(&converter->linked_parts, nodes, count);
    sz_edge edge = sz_link_gathered(converter, nodes, count);

    edge.keyword = (unsigned char)keyword;
    return edge;
}

sz_edge sz_link_to_subtype(sz_converter *converter, sz_keyword keyword,
                           sz_subtype subtype, sz_node *base)
{
    sz_job task = {.node = subtype.node ? subtype.node : subtype.tag,
                   .count = 1,
                   .tag = subtype.tag,
                   .base = base};

    sz_parts_gather_beyond(&converter->linked_parts, task.node, base);
    sz_edge edge = edge_to(converter, task, subtype.node != NULL);

    edge.keyword = (unsigned char)keyword;
    return edge;
}
