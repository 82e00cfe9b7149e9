#include "openapi/credential_slots.h"

#include "base/header_role.h"
#include "openapi/parameters.h"

static const char *const reserved_headers[] = {
    /* Who is calling. */
    "authorization", "cookie", "proxy", "proxy-*",
    /* Where the request came from, and goes. */
    "host", "forwarded", "via", "x-forwarded*", "x-real-ip", "x-client-ip",
    "true-client-ip", "cf-connecting-ip", "x-original-url", "x-original-uri",
    "x-rewrite-url", "sezzlee-*",
    /* Its method. */
    "x-http-method", "x-http-method-override", "x-method-override",
    /* Its framing. */
    "content-length", "content-encoding", "transfer-encoding", "connection",
    "keep-alive", "te", "trailer", "upgrade", "http2-settings", "expect",
    "accept-encoding",
    /* OpenAPI has media types in their place. */
    "accept", "content-type"};

static bool is_in(const sz_security_scheme *scheme, sz_place place)
{
    return *scheme->wire_name && !strcasecmp(scheme->in, sz_place_names[place]);
}

static bool is_of_scheme(const sz_operation *operation, sz_place place,
                         sz_str name)
{
    const sz_api_info *api = operation->api->info;

    sz_document_spend(operation->api->document, api->scheme_count / 8);
    for (apr_size_t i = 0; i < api->scheme_count; i++) {
        if (is_in(&api->schemes[i], place)
            && sz_header_names_match(name,
                                     sz_str_of(api->schemes[i].wire_name))) {
            return true;
        }
    }
    return false;
}

static sz_slot_use judge_header(const char *name)
{
    if (sz_header_is_vouched(name)) {
        return SZ_SLOT_IDENTITY;
    }
    return SZ_HEADER_IS_AMONG(name, reserved_headers) ? SZ_SLOT_RESERVED
                                                      : SZ_SLOT_FREE;
}

sz_slot_use sz_credential_slots_judge(const sz_operation *operation,
                                      sz_place place, const char *name)
{
    sz_str text = sz_str_of(name);

    if (place != SZ_IN_PATH && is_of_scheme(operation, place, text)) {
        return SZ_SLOT_RESERVED;
    }
    switch (place) {
    case SZ_IN_HEADER:
        return judge_header(name);
    case SZ_IN_COOKIE:
        return sz_cookie_role_of(text) == SZ_ROLE_CREDENTIAL ? SZ_SLOT_IDENTITY
                                                             : SZ_SLOT_FREE;
    case SZ_IN_QUERY:
        return sz_header_names_match(text, sz_str_of("_method"))
                   ? SZ_SLOT_RESERVED
                   : SZ_SLOT_FREE;
    default:
        return SZ_SLOT_FREE;
    }
}

static void close_slot(sz_operation *operation, const char *name,
                       sz_place place)
{
    APR_ARRAY_PUSH(operation->inputs, sz_input) =
        (sz_input){.argument = {.name = name,
                                .wire_name = name,
                                .place = place,
                                .style = SZ_STYLE_FORM,
                                .types = SZ_JSON_STRING,
                                .explode = true,
                                .is_credential = true,
                                .source = SZ_FROM_NOWHERE},
                   .first_name = name};
}

/* Several schemes may name one slot, which a fill must be sent in once. */
static bool is_closed_since(const apr_array_header_t *inputs, int first,
                            const char *name, sz_place place)
{
    for (int i = first; i < inputs->nelts; i++) {
        const sz_argument *slot = &sz_input_at(inputs, i)->argument;

        if (slot->place == place && !strcasecmp(slot->name, name)) {
            return true;
        }
    }
    return false;
}

void sz_credential_slots_close(sz_operation *operation)
{
    const sz_api_info *api = operation->api->info;
    const apr_array_header_t *fields =
        operation->members ? operation->members : operation->inputs;
    int first = operation->inputs->nelts;

    for (int i = 0; i < fields->nelts; i++) {
        sz_argument *field = &sz_input_at(fields, i)->argument;

        if (field->place == SZ_IN_BODY_FIELD
            && strcasecmp(field->wire_name, "_method") == 0) {
            field->source = SZ_FROM_NOWHERE;
        }
    }
    for (apr_size_t i = 0; i < api->scheme_count && !operation->loader->error;
         i++) {
        const sz_security_scheme *scheme = &api->schemes[i];
        sz_place place =
            is_in(scheme, SZ_IN_QUERY) ? SZ_IN_QUERY : SZ_IN_COOKIE;

        sz_document_spend(operation->api->document,
                          1 + (apr_size_t)(operation->inputs->nelts - first));
        if (is_in(scheme, place)
            && !is_closed_since(operation->inputs, first, scheme->wire_name,
                                place)) {
            close_slot(operation, scheme->wire_name, place);
        }
    }
}
