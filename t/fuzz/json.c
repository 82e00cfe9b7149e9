/* JSON spans against jansson: the same verdict, and the same values. */
#include <jansson.h>

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/json_write.h"
#include "support.h"

#define AS_LENIENT_AS_SPANS                                                    \
    (JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL)

static json_t *load(sz_str text, json_error_t *error)
{
    return json_loadb(text.ptr, text.len, AS_LENIENT_AS_SPANS, error);
}

/* jansson's value, built from nothing but spans. */
static json_t *rebuild(sz_json value, apr_pool_t *pool)
{
    sz_json_iter children = sz_json_children(value);
    sz_str text = sz_json_string(pool, value);
    json_t *built;
    sz_json key;
    sz_json child;

    switch (value.type) {
    case SZ_JSON_STRING:
        return json_stringn(text.ptr, text.len);
    case SZ_JSON_ARRAY:
        for (built = json_array(); sz_json_next(&children, NULL, &child);) {
            json_array_append_new(built, rebuild(child, pool));
        }
        return built;
    case SZ_JSON_OBJECT:
        for (built = json_object(); sz_json_next(&children, &key, &child);) {
            const char *name = sz_str_dup(pool, sz_json_string(pool, key));

            REQUIRE(sz_json_string_is(key, name));
            json_object_set_new(built, name, rebuild(child, pool));
        }
        return built;
    default:
        return load(value.text, NULL);
    }
}

static void require_same(json_t *ours, json_t *theirs)
{
    REQUIRE(json_equal(ours, theirs));
    json_decref(ours);
}

/* Valid JSON that jansson cannot hold. */
static int is_beyond_jansson(const json_error_t *error)
{
    return json_error_code(error) == json_error_numeric_overflow
           || json_error_code(error) == json_error_null_byte_in_key
           || strstr(error->text, "invalid Unicode");
}

/* Walking any bytes must stay within them. */
static void walk(sz_json value, int depth, apr_pool_t *pool)
{
    sz_json_iter children = sz_json_children(value);
    sz_json key;
    sz_json child;

    sz_json_string(pool, value);
    sz_json_integer(sz_json_whole(value));
    while (depth && sz_json_next(&children, &key, &child)) {
        sz_json_string_is(key, "name");
        walk(child, depth - 1, pool);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    apr_pool_t *pool = fuzz_pool();
    sz_str text = {(const char *)data, size};
    sz_json_error fault;
    json_error_t error;
    sz_json ours = sz_json_parse(pool, text, &fault);
    json_t *theirs = load(text, &error);

    if (ours.type && theirs) {
        require_same(rebuild(ours, pool), theirs);
        require_same(load(sz_json_compact(ours.text, pool), NULL), theirs);
    }
    else if (ours.type) {
        REQUIRE(is_beyond_jansson(&error));
    }
    else {
        REQUIRE(fault.offset <= size);
        /* jansson nests deeper, and skips a NUL after a number or a word. */
        REQUIRE(!theirs || strstr(fault.cause, "nesting")
                || sz_str_has(text, '\0'));
    }
    json_decref(theirs);
    walk(sz_json_trusted(text), 8, pool);

    sz_buf *written = sz_buf_make(pool, 0);
    sz_json_write_string(written, text);
    json_t *string = load(sz_buf_str(written), NULL);
    json_t *original = json_stringn(text.ptr, text.len);

    REQUIRE(string && (!original || json_equal(string, original)));
    json_decref(string);
    json_decref(original);
    apr_pool_destroy(pool);
    return 0;
}
