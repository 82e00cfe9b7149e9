/* An overlay in YAML, applied to itself. */
#include "support.h"

#include "document/overlay.h"
#include "document/yaml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    apr_pool_t *pool = fuzz_pool();
    sz_loader *loader = sz_loader_make(pool, pool);
    sz_buf *text = sz_buf_make(pool, 0);
    sz_json json = {0};
    apr_size_t line;

    if (!sz_yaml_to_json(text, (sz_str){(const char *)data, size}, &line,
                         pool)) {
        REQUIRE(text->data[0] != '{' || fuzz_is_object(sz_buf_str(text), pool));
        json = sz_json_parse(pool, sz_buf_str(text), NULL);
    }
    if (json.type) {
        sz_json result = sz_overlay_apply(
            loader, "fuzz", json, sz_tree_make(pool, "overlay", json)->root);

        REQUIRE(loader->error || result.type == SZ_JSON_OBJECT);
    }
    apr_pool_destroy(pool);
    return 0;
}
