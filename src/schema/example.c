#include "schema/example.h"

/* Layout can make the text of a value this many times as long. */
#define MOST_PADDING 16

static const sz_text *keep(sz_document *document, sz_node *value)
{
    if (!sz_node_is(value, SZ_JSON_ANY & ~SZ_JSON_NULL)
        || value->json.text.len
               > (apr_size_t)MOST_PADDING * SZ_LONGEST_EXAMPLE) {
        return NULL;
    }
    sz_buf *json = document->staging;

    json->len = 0;
    sz_node_write(json, value);
    return json->len <= SZ_LONGEST_EXAMPLE
               ? sz_texts_add(document->loader->texts, sz_buf_str(json))
               : NULL;
}

/* An Example Object. One that cannot be read is not worth a warning. */
static const sz_text *keep_named(sz_document *document, sz_node *object)
{
    const char *fault = NULL;

    object = sz_document_follow(document, object, &fault);
    sz_node *value = sz_node_get(object, "dataValue");
    return keep(document, value ? value : sz_node_get(object, "value"));
}

const sz_text *sz_example_of(sz_document *document, sz_node *owner)
{
    sz_node *several = sz_node_get(owner, "examples");
    sz_nodes values = sz_node_items(several);
    sz_nodes named = sz_node_members(several);
    const sz_text *example = keep(document, sz_node_get(owner, "example"));

    for (apr_size_t i = 0; i < values.count && !example; i++) {
        example = keep(document, &values.items[i]);
    }
    for (apr_size_t i = 0; i < named.count && !example; i++) {
        example = keep_named(document, &named.items[i]);
    }
    return example ? example : keep(document, sz_node_get(owner, "x-example"));
}
