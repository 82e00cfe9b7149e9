#include "gateway/trace.h"

#include "base/ascii.h"
#include "compose/amend.h"

#define VERSION_DIGITS 2
#define TRACE_ID_DIGITS 32
#define SPAN_ID_DIGITS 16
#define FLAG_DIGITS 2
#define FIRST_VERSION_LEN 55

/* W3C asks that this much of tracestate be passed on. Baggage must fit the
 * default LimitRequestFieldSize. */
#define LONGEST_STATE 512
#define LONGEST_BAGGAGE 8000

static bool is_hex(sz_str text, apr_size_t digits)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        if (!text.ptr[i] || !strchr("0123456789abcdef", text.ptr[i])) {
            return false;
        }
    }
    return text.len == digits;
}

static bool is_id(sz_str text, apr_size_t digits)
{
    static const char zeros[] = "00000000000000000000000000000000";

    return is_hex(text, digits) && memcmp(text.ptr, zeros, digits) != 0;
}

/* Empty unless `parent` is a valid traceparent. */
static sz_str trace_id_of(sz_str parent)
{
    sz_str rest = parent;
    sz_str version = sz_str_cut(&rest, '-');
    sz_str trace_id = sz_str_cut(&rest, '-');
    sz_str span_id = sz_str_cut(&rest, '-');
    sz_str flags = sz_str_cut(&rest, '-');
    /* A later version may add fields. */
    bool ends_well =
        sz_str_is(version, "00")
            ? parent.len == FIRST_VERSION_LEN
            : parent.len <= LONGEST_STATE && sz_ascii_is_made_of(rest, "-");
    bool is_valid = is_hex(version, VERSION_DIGITS) && !sz_str_is(version, "ff")
                    && is_id(trace_id, TRACE_ID_DIGITS)
                    && is_id(span_id, SPAN_ID_DIGITS)
                    && is_hex(flags, FLAG_DIGITS) && ends_well;

    return is_valid ? trace_id : (sz_str){0};
}

static bool is_state_member(sz_str key, sz_str value)
{
    return key.len && sz_ascii_is_made_of(key, "_-*/@") && value.len
           && sz_ascii_is_made_of(value, " !\"#$%&'()*+-./:;<>?@[\\]^_`{|}~");
}

static bool is_baggage_member(sz_str key, sz_str value)
{
    return sz_ascii_is_token(sz_str_trim(key))
           && sz_ascii_is_made_of(value, " !#$%&'()*+-./:;<=>?@[]^_`{|}~");
}

/* Whether `list` is of key=value members, with commas between them. */
static bool is_list(sz_str list, apr_size_t longest,
                    bool (*is_member)(sz_str key, sz_str value))
{
    if (!list.len || list.len > longest) {
        return false;
    }
    for (sz_str rest = list; rest.len;) {
        sz_str member = sz_str_trim(sz_str_cut(&rest, ','));
        sz_str value = member;
        sz_str key = sz_str_cut(&value, '=');

        if (member.len && (key.len == member.len || !is_member(key, value))) {
            return false;
        }
    }
    return true;
}

static sz_str text_of(sz_json meta, const char *name, apr_pool_t *pool)
{
    return sz_json_string(pool, sz_json_member(meta, name));
}

/* Returns whether it was added. */
static bool add_header(sz_request *request, const char *name, sz_str value,
                       apr_pool_t *pool)
{
    return !sz_request_has_header(request, name)
           && sz_request_set_header(request, name, sz_str_dup(pool, value),
                                    pool);
}

void sz_trace_pass_on(sz_call *call, apr_pool_t *pool)
{
    sz_json meta = sz_json_member(call->params, "_meta");
    sz_str parent = text_of(meta, "traceparent", pool);
    sz_str baggage = text_of(meta, "baggage", pool);

    /* A state belongs to its own parent. */
    if (parent.len && trace_id_of(parent).len
        && add_header(&call->request, "traceparent", parent, pool)) {
        sz_str state = text_of(meta, "tracestate", pool);

        if (is_list(state, LONGEST_STATE, is_state_member)) {
            add_header(&call->request, "tracestate", state, pool);
        }
    }
    if (is_list(baggage, LONGEST_BAGGAGE, is_baggage_member)) {
        add_header(&call->request, "baggage", baggage, pool);
    }
}

const char *sz_trace_id(const char *header, sz_json params, apr_pool_t *pool)
{
    sz_str parent =
        header ? sz_str_of(header)
               : text_of(sz_json_member(params, "_meta"), "traceparent", pool);
    sz_str id = trace_id_of(parent);

    return id.len ? sz_str_dup(pool, id) : NULL;
}
