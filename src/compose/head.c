#include "compose/head.h"

#include "base/ascii.h"
#include "base/header_role.h"
#include "base/percent.h"
#include "compose/alias.h"
#include "compose/headers.h"
#include "compose/style.h"

/* RFC 6265's cookie-octet, less letters, digits and '%'. */
#define COOKIE_PUNCTUATION "!#$&'()*+-./:<=>?@[]^_`{|}~"

/* Any other header that a caller sends may be what identifies it. */
static const char *const replaceable[] = {
    "Accept-*",   "Baggage",    "Cache-Control",    "Idempotency-Key",
    "Pragma",     "Prefer",     "Traceparent",      "Tracestate",
    "User-Agent", "Request-Id", "X-Correlation-Id", "X-Request-Id",
};

/* A header or cookie that an argument makes. */
typedef struct {
    const sz_argument *argument;
    sz_str skeleton;
    apr_size_t value_start; /* of a header, in the head */
    apr_size_t value_len;
} claim;

typedef struct {
    sz_wire wire;
    apr_array_header_t *claims; /* NULL while there are none */
    sz_buf *scratch;
} claimant;

static claim *add_claim(claimant *lines, sz_str name)
{
    apr_pool_t *pool = lines->wire.composer->pool;

    if (!lines->claims) {
        lines->claims = apr_array_make(pool, 4, sizeof(claim));
        lines->scratch = sz_buf_make(pool, 64);
    }
    claim *added = apr_array_push(lines->claims);
    added->argument = lines->wire.argument;
    added->skeleton = sz_alias_skeleton(name, sz_buf_make(pool, name.len));
    return added;
}

static const claim *find_claim(const claimant *lines, sz_str name)
{
    if (!lines->claims) {
        return NULL;
    }
    sz_str skeleton = sz_alias_skeleton(name, lines->scratch);

    for (int i = 0; i < lines->claims->nelts; i++) {
        const claim *made = &APR_ARRAY_IDX(lines->claims, i, claim);

        if (sz_alias_overlaps(made->skeleton, skeleton)) {
            return made;
        }
    }
    return NULL;
}

static void put_header_text(sz_wire *wire, sz_str text)
{
    if (!sz_str_is(text, "\t") && sz_ascii_has_control(text)) {
        sz_refuse_value(wire->composer, wire->argument, SZ_HEADER_INJECTION,
                        "is sent as a header and cannot hold a line break or "
                        "other control character. Remove it.");
    }
    sz_composer_check_copy(wire->composer, wire->argument, text);
    sz_buf_add(wire->out, text);
}

static void write_header(claimant *headers, const sz_argument *argument,
                         sz_json value)
{
    sz_wire *wire = &headers->wire;
    sz_str name = sz_str_of(argument->wire_name);

    if (!sz_ascii_is_token(name)) {
        sz_refuse_value(wire->composer, argument, SZ_HEADER_INJECTION,
                        "is not the name of a header. Leave it out.");
    }
    sz_buf_add(wire->out, name);
    sz_buf_puts(wire->out, ": ");

    apr_size_t start = wire->out->len;
    sz_style_write(wire, argument, value);

    claim *made = add_claim(headers, name);
    made->value_start = start;
    made->value_len = wire->out->len - start;
    sz_buf_puts(wire->out, "\r\n");
}

static void refuse_cookie(sz_wire *wire)
{
    sz_refuse_value(wire->composer, wire->argument, SZ_INVALID_COOKIE_VALUE,
                    "is sent as a cookie and has a character that a cookie "
                    "cannot hold, such as ';' or a line break. Remove it.");
}

/* The members of an exploded object are cookies that the agent names. */
static bool is_made_up_session(const sz_argument *argument, sz_str name)
{
    return argument->source == SZ_FROM_AGENT
           && !(argument->allows & SZ_ALLOW_IDENTITY)
           && !sz_str_is(name, argument->wire_name)
           && sz_cookie_role_of(name) == SZ_ROLE_CREDENTIAL;
}

static void open_cookie(sz_wire *wire, sz_str name)
{
    claimant *cookies = (claimant *)wire;

    /* Some backends decode a name. */
    if (!sz_ascii_is_token(name) || sz_str_has(name, '%')) {
        refuse_cookie(wire);
    }
    if (cookies->claims && cookies->claims->nelts == SZ_HEAD_MAX_COOKIES) {
        sz_refuse_value(wire->composer, wire->argument, SZ_INVALID_COOKIE_VALUE,
                        "makes too many cookies. Send fewer.");
    }
    if (is_made_up_session(wire->argument, name)) {
        sz_refuse_member(wire->composer, wire->argument, name);
    }
    add_claim(cookies, name);
    sz_buf_puts(wire->out, wire->out->len ? "; " : "");
    sz_buf_add(wire->out, name);
    sz_buf_putc(wire->out, '=');
}

static void put_cookie_text(sz_wire *wire, sz_str text)
{
    sz_composer_check_copy(wire->composer, wire->argument, text);
    if (wire->argument->style == SZ_STYLE_COOKIE) {
        if (!sz_ascii_is_made_of(text, COOKIE_PUNCTUATION "%")) {
            refuse_cookie(wire);
        }
        sz_buf_add(wire->out, text);
        return;
    }
    /* Many backends never decode a cookie, so the least is encoded. */
    if (wire->argument->style != SZ_STYLE_CONTENT
        && (sz_str_has(text, ';') || sz_ascii_has_control(text))) {
        refuse_cookie(wire);
    }
    sz_percent_encode(wire->out, text, COOKIE_PUNCTUATION);
}

static void write_line(sz_buf *out, sz_composer *composer, const char *name,
                       const char *value)
{
    sz_str clean = {value, strcspn(value, "\r\n")};

    if (value[clean.len] || !sz_ascii_is_token(sz_str_of(name))) {
        sz_refuse(composer, SZ_HEADER_INJECTION,
                  "A header of this call is malformed, so it was not sent. "
                  "Check the headers that the client sends.");
    }
    sz_buf_puts(out, name);
    sz_buf_puts(out, ": ");
    sz_buf_add(out, clean);
    sz_buf_puts(out, "\r\n");
}

/* The server's own value displaces the caller's; the agent's never does. */
static void add_caller_cookies(claimant *cookies, const char *header)
{
    sz_wire *wire = &cookies->wire;

    for (sz_str rest = sz_str_of(header); rest.len;) {
        sz_str pair = sz_str_trim(sz_str_cut(&rest, ';'));
        sz_str value = pair;
        const claim *made =
            find_claim(cookies, sz_percent_decode_form(sz_str_cut(&value, '='),
                                                       wire->composer->pool));

        if (made && made->argument->source == SZ_FROM_AGENT) {
            sz_refuse_value(wire->composer, made->argument,
                            SZ_COOKIE_CARRIER_COLLISION,
                            "would replace a cookie that the caller sent. "
                            "Leave it out.");
        }
        else if (!made && pair.len) {
            sz_buf_puts(wire->out, "; ");
            sz_buf_add(wire->out, pair);
        }
    }
}

static bool repeats(const claimant *headers, const claim *made,
                    const char *name, const char *value)
{
    sz_str written = {headers->wire.out->data + made->value_start,
                      made->value_len};

    return sz_ascii_is(sz_str_of(name), made->argument->wire_name)
           && sz_str_is(written, value);
}

static void add_caller_header(claimant *headers, const char *name,
                              const char *value)
{
    sz_wire *wire = &headers->wire;
    const claim *made = find_claim(headers, sz_str_of(name));

    if (!made) {
        write_line(wire->out, wire->composer, name, value);
    }
    else if (made->argument->source == SZ_FROM_AGENT
             && !SZ_ASCII_IS_AMONG(sz_str_of(name), replaceable)
             && !repeats(headers, made, name, value)) {
        sz_refuse_value(wire->composer, made->argument, SZ_HEADER_INJECTION,
                        "would replace a header that the caller sent. Leave "
                        "it out: the caller's value is used.");
    }
}

/* A proxy drops what Connection names, which must not be an argument. */
static void add_connection_options(claimant *headers, const claimant *cookies,
                                   const char *options)
{
    sz_wire *wire = &headers->wire;

    for (sz_str rest = sz_str_of(options); rest.len;) {
        sz_str option = sz_str_cut(&rest, ',');

        if (!find_claim(headers, option)
            && !(cookies->claims && sz_ascii_is(option, "Cookie"))) {
            write_line(wire->out, wire->composer, "Connection",
                       sz_str_dup(wire->composer->pool, option));
        }
    }
}

static void add_caller_lines(claimant *headers, claimant *cookies)
{
    const apr_array_header_t *all =
        apr_table_elts(headers->wire.composer->caller->headers);
    const apr_table_entry_t *entries = (const apr_table_entry_t *)all->elts;

    for (int i = 0; i < all->nelts; i++) {
        sz_str name = sz_str_of(entries[i].key);

        if (cookies->claims && sz_ascii_is(name, "Cookie")) {
            add_caller_cookies(cookies, entries[i].val);
        }
        else if (sz_ascii_is(name, "Connection")) {
            add_connection_options(headers, cookies, entries[i].val);
        }
        else {
            add_caller_header(headers, entries[i].key, entries[i].val);
        }
    }
    if (cookies->claims) {
        write_line(headers->wire.out, headers->wire.composer, "Cookie",
                   sz_buf_cstr(cookies->wire.out));
    }
}

static void add_own_lines(const claimant *headers, const sz_body *body)
{
    static const char *const body_methods[] = {"POST", "PUT", "PATCH"};
    sz_composer *composer = headers->wire.composer;
    const sz_tool *tool = composer->tool;
    sz_buf *out = headers->wire.out;

    if (!find_claim(headers, sz_str_of("Accept"))) {
        write_line(out, composer, "Accept",
                   tool->accept ? tool->accept : "*/*");
    }
    if (body->content_type && !find_claim(headers, sz_str_of("Content-Type"))) {
        write_line(out, composer, "Content-Type", body->content_type);
    }
    if (body->content_type
        || SZ_ASCII_IS_AMONG(sz_str_of(tool->method), body_methods)) {
        sz_buf_puts(out, "Content-Length: ");
        sz_buf_put_number(out, body->bytes.len);
        sz_buf_puts(out, "\r\n");
    }
    sz_buf_puts(out, SZ_HOP_HEADER ": 1\r\n\r\n");
}

void sz_head_write(sz_buf *out, sz_composer *composer,
                   const sz_binding *binding, const sz_body *body)
{
    claimant headers = {.wire = {.composer = composer,
                                 .out = out,
                                 .max_len = out->len + SZ_HEAD_MAX_BYTES,
                                 .put = put_header_text}};
    claimant cookies = {.wire = {.composer = composer,
                                 .out = sz_buf_make(composer->pool, 0),
                                 .max_len = SZ_HEAD_MAX_BYTES,
                                 .open = open_cookie,
                                 .put = put_cookie_text}};

    for (apr_size_t i = 0; i < binding->arguments.count; i++) {
        const sz_argument *argument = &binding->arguments.items[i];
        sz_json value = binding->values[i];

        if (sz_style_is_unset(argument, value)) {
            continue;
        }
        if (argument->place == SZ_IN_HEADER) {
            write_header(&headers, argument, value);
        }
        else if (argument->place == SZ_IN_COOKIE) {
            sz_style_write(&cookies.wire, argument, value);
        }
    }
    add_caller_lines(&headers, &cookies);
    add_own_lines(&headers, body);
}
