#include "compose/composer.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "compose/alias.h"

void sz_refuse(sz_composer *composer, sz_outcome outcome, const char *format,
               ...)
{
    va_list arguments;

    if (composer->outcome != SZ_OK) {
        return;
    }
    va_start(arguments, format);
    const char *message = apr_pvsprintf(composer->pool, format, arguments);
    va_end(arguments);
    composer->outcome =
        sz_answer_fail(composer->answer, outcome, "%s", message);
}

void sz_refuse_value(sz_composer *composer, const sz_argument *argument,
                     sz_outcome outcome, const char *problem)
{
    if (argument->source == SZ_FROM_AGENT) {
        sz_refuse(composer, outcome, "Argument '%s' %s",
                  sz_utf8_excerpt(composer->pool, sz_str_of(argument->name)),
                  problem);
    }
    else {
        sz_refuse(composer, SZ_INTERNAL_ERROR,
                  "A value that the server supplies for this operation is "
                  "empty or unusable for this caller, so the call was not "
                  "sent. Sign in, or tell the server's operator.");
    }
}

void sz_refuse_shape(sz_composer *composer, const sz_argument *argument,
                     const char *problem)
{
    sz_refuse_value(composer, argument, sz_type_outcome(argument), problem);
}

void sz_refuse_member(sz_composer *composer, const sz_argument *argument,
                      sz_str name)
{
    sz_refuse_value(composer, argument, SZ_UNKNOWN_ARGUMENT,
                    apr_psprintf(composer->pool,
                                 "cannot carry '%s'. Leave that out.",
                                 sz_utf8_excerpt(composer->pool, name)));
}

bool sz_composer_is_within(sz_composer *composer, const sz_argument *argument,
                           apr_size_t len, apr_size_t max_len)
{
    if (len > max_len) {
        sz_refuse_shape(composer, argument,
                        "makes the request too long. Send less in one call.");
    }
    return composer->outcome == SZ_OK;
}

static void close_name(apr_array_header_t *skeletons, sz_str name)
{
    APR_ARRAY_PUSH(skeletons, sz_str) =
        sz_alias_skeleton(name, sz_buf_make(skeletons->pool, name.len));
}

/* Deeper members are closed at their own level, in members.c. */
static void close_arguments(sz_composer *composer, sz_arguments arguments)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->is_credential && argument->source == SZ_FROM_NOWHERE) {
            close_name(composer->credentials, sz_str_of(argument->wire_name));
        }
        else if (argument->source != SZ_FROM_AGENT
                 || (argument->place == SZ_IN_BODY_FIELD
                     && argument->fields.count)) {
            close_name(composer->closed, sz_str_of(argument->wire_name));
            close_name(composer->closed, sz_str_of(argument->name));
        }
        /* An exploded constant goes out under its members' names. */
        if (argument->source == SZ_FROM_CONSTANT && argument->explode
            && argument->constant.type == SZ_JSON_OBJECT) {
            sz_json_iter members = sz_json_children(argument->constant);
            sz_json key;
            sz_json value;

            while (sz_json_next(&members, &key, &value)) {
                close_name(composer->closed,
                           sz_json_string(composer->pool, key));
            }
        }
        if (argument->place == SZ_IN_BODY) {
            close_arguments(composer, argument->fields);
        }
    }
}

bool sz_composer_closes_any(sz_composer *composer)
{
    const char *fixed_query = composer->tool->fixed_query;

    if (!composer->closed) {
        composer->closed = apr_array_make(composer->pool, 4, sizeof(sz_str));
        composer->credentials =
            apr_array_make(composer->pool, 1, sizeof(sz_str));
        composer->scratch = sz_buf_make(composer->pool, 64);
        close_arguments(composer, composer->tool->arguments);
        for (sz_str rest = sz_str_of(fixed_query ? fixed_query : "");
             rest.len;) {
            sz_str pair = sz_str_cut(&rest, '&');

            close_name(
                composer->closed,
                sz_percent_decode_form(sz_str_cut(&pair, '='), composer->pool));
        }
    }
    return composer->closed->nelts > 0;
}

static bool overlaps_any(sz_str skeleton, const apr_array_header_t *skeletons)
{
    for (int i = 0; i < skeletons->nelts; i++) {
        if (sz_alias_overlaps(skeleton, APR_ARRAY_IDX(skeletons, i, sz_str))) {
            return true;
        }
    }
    return false;
}

bool sz_composer_closes(sz_composer *composer, sz_str name, bool is_in_json)
{
    bool closes_any = sz_composer_closes_any(composer);
    bool may_be_credential = !is_in_json && composer->credentials->nelts;
    /* Rails, Laravel, Symfony and WordPress obey a field called "_method". */
    bool may_override = name.len && !apr_isalnum(*name.ptr);

    if (!closes_any && !may_be_credential && !may_override) {
        return false;
    }
    sz_str skeleton = sz_alias_skeleton(name, composer->scratch);

    return overlaps_any(skeleton, composer->closed)
           || (may_be_credential
               && overlaps_any(skeleton, composer->credentials))
           || (may_override
               && sz_alias_overlaps(skeleton, sz_str_of("method")));
}

void sz_composer_check_member(sz_composer *composer,
                              const sz_argument *argument, sz_str name)
{
    bool has_own_rules =
        argument->place == SZ_IN_BODY_FIELD && argument->fields.count;

    if (argument->source == SZ_FROM_AGENT && composer->outcome == SZ_OK
        && !has_own_rules && sz_composer_closes(composer, name, false)) {
        sz_refuse_member(composer, argument, name);
    }
}

void sz_composer_check_copy(sz_composer *composer, const sz_argument *argument,
                            sz_str text)
{
    apr_size_t start = 0;

    for (apr_size_t at = 0; at <= text.len; at++) {
        if (at < text.len && text.ptr[at] != '&' && text.ptr[at] != '?') {
            continue;
        }
        sz_str pair = {text.ptr + start, at - start};

        /* The first is a value, unless it has a name of its own. */
        if (start || sz_str_has(pair, '=')) {
            sz_composer_check_member(
                composer, argument,
                sz_percent_decode_form(sz_str_cut(&pair, '='), composer->pool));
        }
        start = at + 1;
    }
}
