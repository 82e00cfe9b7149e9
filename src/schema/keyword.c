#include "schema/keyword.h"

#define NAME(literal)                                                          \
    {                                                                          \
        literal, sizeof(literal) - 1                                           \
    }

const sz_keyword_info sz_keywords[SZ_KEY_COUNT] = {
    [SZ_KEY_DESCRIPTION] = {NAME("description"), SZ_HOLDS_OTHER},
    [SZ_KEY_NULLABLE] = {NAME("nullable"), SZ_HOLDS_OTHER},
    [SZ_KEY_X_NULLABLE] = {NAME("x-nullable"), SZ_HOLDS_OTHER},
    [SZ_KEY_READ_ONLY] = {NAME("readOnly"), SZ_HOLDS_OTHER},
    [SZ_KEY_WRITE_ONLY] = {NAME("writeOnly"), SZ_HOLDS_OTHER},
    [SZ_KEY_EXAMPLE] = {NAME("example"), SZ_HOLDS_OTHER},
    [SZ_KEY_EXAMPLES] = {NAME("examples"), SZ_HOLDS_OTHER},
    [SZ_KEY_TITLE] = {NAME("title"), SZ_HOLDS_TEXT},
    [SZ_KEY_TYPE] = {NAME("type"), SZ_HOLDS_OTHER},
    [SZ_KEY_FORMAT] = {NAME("format"), SZ_HOLDS_TEXT},
    [SZ_KEY_ENUM] = {NAME("enum"), SZ_HOLDS_OTHER},
    [SZ_KEY_CONST] = {NAME("const"), SZ_HOLDS_OTHER},
    [SZ_KEY_DEFAULT] = {NAME("default"), SZ_HOLDS_OTHER},
    [SZ_KEY_DEPRECATED] = {NAME("deprecated"), SZ_HOLDS_FLAG},
    [SZ_KEY_MINIMUM] = {NAME("minimum"), SZ_HOLDS_OTHER},
    [SZ_KEY_EXCLUSIVE_MINIMUM] = {NAME("exclusiveMinimum"), SZ_HOLDS_OTHER},
    [SZ_KEY_MAXIMUM] = {NAME("maximum"), SZ_HOLDS_OTHER},
    [SZ_KEY_EXCLUSIVE_MAXIMUM] = {NAME("exclusiveMaximum"), SZ_HOLDS_OTHER},
    [SZ_KEY_MULTIPLE_OF] = {NAME("multipleOf"), SZ_HOLDS_OTHER},
    [SZ_KEY_MIN_LENGTH] = {NAME("minLength"), SZ_HOLDS_LEAST_COUNT},
    [SZ_KEY_MAX_LENGTH] = {NAME("maxLength"), SZ_HOLDS_MOST_COUNT},
    [SZ_KEY_PATTERN] = {NAME("pattern"), SZ_HOLDS_OTHER},
    [SZ_KEY_CONTENT_MEDIA_TYPE] = {NAME("contentMediaType"), SZ_HOLDS_TEXT},
    [SZ_KEY_CONTENT_ENCODING] = {NAME("contentEncoding"), SZ_HOLDS_TEXT},
    [SZ_KEY_MIN_ITEMS] = {NAME("minItems"), SZ_HOLDS_LEAST_COUNT},
    [SZ_KEY_MAX_ITEMS] = {NAME("maxItems"), SZ_HOLDS_MOST_COUNT},
    [SZ_KEY_UNIQUE_ITEMS] = {NAME("uniqueItems"), SZ_HOLDS_FLAG},
    [SZ_KEY_MIN_CONTAINS] = {NAME("minContains"), SZ_HOLDS_LEAST_COUNT},
    [SZ_KEY_MAX_CONTAINS] = {NAME("maxContains"), SZ_HOLDS_MOST_COUNT},
    [SZ_KEY_MIN_PROPERTIES] = {NAME("minProperties"), SZ_HOLDS_LEAST_COUNT},
    [SZ_KEY_MAX_PROPERTIES] = {NAME("maxProperties"), SZ_HOLDS_MOST_COUNT},
    [SZ_KEY_DEPENDENT_REQUIRED] = {NAME("dependentRequired"), SZ_HOLDS_OTHER},
    [SZ_KEY_X_MS_ENUM] = {NAME("x-ms-enum"), SZ_HOLDS_OTHER},
    [SZ_KEY_DISCRIMINATOR] = {NAME("discriminator"), SZ_HOLDS_OTHER},
    [SZ_KEY_PROPERTIES] = {NAME("properties"), SZ_HOLDS_SCHEMA_MAP},
    [SZ_KEY_REQUIRED] = {NAME("required"), SZ_HOLDS_NAMES},
    [SZ_KEY_PATTERN_PROPERTIES] = {NAME("patternProperties"),
                                   SZ_HOLDS_SCHEMA_MAP},
    [SZ_KEY_ADDITIONAL_PROPERTIES] = {NAME("additionalProperties"),
                                      SZ_HOLDS_SCHEMA},
    [SZ_KEY_PROPERTY_NAMES] = {NAME("propertyNames"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_PREFIX_ITEMS] = {NAME("prefixItems"), SZ_HOLDS_SCHEMA_LIST},
    [SZ_KEY_ITEMS] = {NAME("items"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_CONTENT_SCHEMA] = {NAME("contentSchema"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_ONE_OF] = {NAME("oneOf"), SZ_HOLDS_SCHEMA_LIST},
    [SZ_KEY_ANY_OF] = {NAME("anyOf"), SZ_HOLDS_SCHEMA_LIST},
    [SZ_KEY_ALL_OF] = {NAME("allOf"), SZ_HOLDS_SCHEMA_LIST},
    [SZ_KEY_CONTAINS] = {NAME("contains"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_DEPENDENT_SCHEMAS] = {NAME("dependentSchemas"),
                                  SZ_HOLDS_SCHEMA_MAP},
    [SZ_KEY_NOT] = {NAME("not"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_IF] = {NAME("if"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_THEN] = {NAME("then"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_ELSE] = {NAME("else"), SZ_HOLDS_SCHEMA},
    [SZ_KEY_REF] = {NAME("$ref"), SZ_HOLDS_OTHER},
};

sz_keyword sz_keyword_named(sz_str name)
{
    sz_keyword keyword = 0;

    while (keyword < SZ_KEY_COUNT
           && (sz_keywords[keyword].name.len != name.len
               || *sz_keywords[keyword].name.ptr != *name.ptr
               || !sz_str_equals(sz_keywords[keyword].name, name))) {
        keyword++;
    }
    return keyword;
}
