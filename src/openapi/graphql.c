#include "openapi/graphql.h"

#include "base/ascii.h"

/* `text` is the inside of a JSON string, escapes and all. */
static bool is_graphql_document(sz_str text)
{
    static const char *const openings[] = {
        "{*", "query*", "mutation*", "subscription*", "fragment*", "#*"};

    text = sz_str_trim(text);
    while (sz_ascii_starts(text, "\\n") || sz_ascii_starts(text, "\\t")) {
        text = sz_str_trim(sz_str_after(text, 2));
    }
    return SZ_ASCII_IS_AMONG(text, openings) && sz_str_has(text, '{');
}

static bool has_constant_query(sz_arguments arguments)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (has_constant_query(argument->fields)
            || (argument->source == SZ_FROM_CONSTANT
                && argument->constant.type == SZ_JSON_STRING
                && strcmp(argument->wire_name, "query") == 0
                && is_graphql_document(
                    sz_str_after(argument->constant.text, 1)))) {
            return true;
        }
    }
    return false;
}

bool sz_is_graphql(const sz_tool *tool)
{
    static const char *const endings[] = {"/graphql", "/graphql/",
                                          "/graphql.json", "/gql"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(endings); i++) {
        if (sz_ascii_ends(sz_str_of(tool->path), endings[i])) {
            return true;
        }
    }
    return strstr(tool->accept, "graphql")
           || (tool->body_media_type
               && strstr(tool->body_media_type, "graphql"))
           || has_constant_query(tool->arguments);
}
