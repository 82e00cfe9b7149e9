#include "schema/ecma_regex.h"

#include <stdlib.h>

#include "apr_lib.h"
#include <utf8proc.h>

#include "base/ascii.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define SYNTAX "^$\\.*+?()[]{}|/"

/* What reading one character gives, in place of its code. */
enum {
    FOREIGN = -1,
    A_SET = -2
};

typedef struct {
    const char *at; /* in text that ends in NUL */
    sz_buf *out;
} reader;

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static void copy(reader *in, apr_size_t len)
{
    sz_buf_add(in->out, (sz_str){in->at, len});
    in->at += len;
}

static bool copy_if(reader *in, const char *text)
{
    if (strncmp(in->at, text, strlen(text)) != 0) {
        return false;
    }
    copy(in, strlen(text));
    return true;
}

static long read_literal(reader *in)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t len =
        utf8proc_iterate((const utf8proc_uint8_t *)in->at, -1, &code);

    if (len <= 0 || !code) {
        return FOREIGN;
    }
    copy(in, (apr_size_t)len);
    return code;
}

static long read_hex_escape(reader *in, apr_size_t len)
{
    char digits[5];

    apr_cpystrn(digits, in->at + 2, len + 1);
    if (strspn(digits, HEX_DIGITS) != len) {
        return FOREIGN;
    }
    copy(in, 2 + len);
    long code = strtol(digits, NULL, 16);
    /* Two surrogates would pair up, and change what a range means. */
    return code >= 0xD800 && code < 0xE000 ? FOREIGN : code;
}

/* \p{L} and the other general categories. */
static long read_category(reader *in)
{
    static const char known[] =
        "{L}{Lu}{Ll}{Lt}{Lm}{Lo}{M}{Mn}{Mc}{Me}{N}{Nd}{Nl}{No}{P}{Pc}{Pd}{Ps}"
        "{Pe}{Pi}{Pf}{Po}{S}{Sm}{Sc}{Sk}{So}{Z}{Zs}{Zl}{Zp}{C}{Cc}{Cf}{Co}{Cn}";
    char name[5];

    apr_cpystrn(name, in->at + 2, sizeof(name));
    char *end = strchr(name, '}');
    if (*name != '{' || !end) {
        return FOREIGN;
    }
    end[1] = '\0';
    copy(in, 2 + strlen(name));
    return strstr(known, name) ? A_SET : FOREIGN;
}

static long read_character(reader *in, bool in_class)
{
    static const char controls[] = "tnvfr"; /* 9 to 13 */

    if (*in->at != '\\') {
        return read_literal(in);
    }
    char letter = in->at[1];
    if (letter == 'x' || letter == 'u') {
        return read_hex_escape(in, letter == 'x' ? 2 : 4);
    }
    if (letter == 'p' || letter == 'P') {
        return read_category(in);
    }
    if (is_one_of(letter, "dDsSwW")) {
        copy(in, 2);
        return A_SET;
    }
    if (is_one_of(letter, controls)) {
        copy(in, 2);
        return '\t' + (strchr(controls, letter) - controls);
    }
    if (is_one_of(letter, SYNTAX) || (in_class && letter == '-')) {
        copy(in, 2);
        return letter;
    }
    /* Unicode mode forbids a needless backslash. */
    in->at++;
    return sz_ascii_is_alnum(letter) ? FOREIGN : read_literal(in);
}

static bool read_class(reader *in)
{
    copy(in, in->at[1] == '^' ? 2 : 1);
    do {
        /* [[:alpha:]], [a&&[^b]] and []a] mean something else elsewhere. */
        if (*in->at == ']' || !strncmp(in->at, "[:", 2)
            || !strncmp(in->at, "&&", 2)) {
            return false;
        }
        long first = read_character(in, true);
        if (first == FOREIGN) {
            return false;
        }
        if (in->at[0] != '-' || in->at[1] == ']') {
            continue;
        }
        if (first == A_SET) {
            sz_buf_putc(in->out, '\\');
        }
        copy(in, 1);
        if (first != A_SET && read_character(in, true) < first) {
            return false;
        }
        if (first == A_SET && in->at[0] == '-') {
            return false;
        }
    } while (!copy_if(in, "]"));
    return true;
}

/* The length of the quantifier here, 0 for none, or FOREIGN. */
static long quantifier_len(const char *at)
{
    char *end;

    if (is_one_of(*at, "*+?")) {
        return 1;
    }
    if (*at != '{' || !apr_isdigit(at[1])) {
        return *at == '{' && at[1] == ',' ? FOREIGN : 0;
    }
    unsigned long least = strtoul(at + 1, &end, 10);
    if (*end == ',' && apr_isdigit(*++end) && strtoul(end, &end, 10) < least) {
        return FOREIGN;
    }
    return *end == '}' ? end + 1 - at : FOREIGN;
}

typedef enum {
    TERM_REPEATABLE, /* a quantifier may follow */
    TERM_FIXED,
    TERM_FOREIGN
} term_kind;

/* `groups` is a stack: under one leading bit, a bit for each open group, which
 * is set for an assertion. */
static term_kind open_group(reader *in, apr_uint64_t *groups)
{
    bool is_too_deep = *groups >> 63;
    bool is_assertion = copy_if(in, "(?=") || copy_if(in, "(?!")
                        || copy_if(in, "(?<=") || copy_if(in, "(?<!");
    bool is_known = is_assertion || copy_if(in, "(?:")
                    || (in->at[1] != '?' && copy_if(in, "("));

    *groups = *groups << 1 | is_assertion;
    return is_known && !is_too_deep ? TERM_FIXED : TERM_FOREIGN;
}

static term_kind close_group(apr_uint64_t *groups)
{
    bool was_assertion = *groups & 1;

    *groups >>= 1;
    if (!*groups) {
        return TERM_FOREIGN;
    }
    return was_assertion ? TERM_FIXED : TERM_REPEATABLE;
}

static term_kind read_term(reader *in, apr_uint64_t *groups)
{
    if (*in->at == '(') {
        return open_group(in, groups);
    }
    if (copy_if(in, ")")) {
        return close_group(groups);
    }
    if (*in->at == '[') {
        return read_class(in) ? TERM_REPEATABLE : TERM_FOREIGN;
    }
    if (copy_if(in, "^") || copy_if(in, "$") || copy_if(in, "|")
        || copy_if(in, "\\b") || copy_if(in, "\\B")) {
        return TERM_FIXED;
    }
    if (is_one_of(*in->at, "]{}")) {
        sz_buf_putc(in->out, '\\');
    }
    return read_character(in, false) == FOREIGN ? TERM_FOREIGN
                                                : TERM_REPEATABLE;
}

bool sz_ecma_regex_translate(sz_buf *out, sz_str pattern)
{
    reader in = {sz_str_dup(out->pool, pattern), out};
    const char *end = in.at + pattern.len;
    apr_uint64_t groups = 1;
    term_kind last = TERM_FIXED;

    while (in.at < end && last != TERM_FOREIGN) {
        long len = quantifier_len(in.at);

        if (!len) {
            last = read_term(&in, &groups);
        }
        else if (len == FOREIGN || last != TERM_REPEATABLE) {
            return false;
        }
        else {
            copy(&in, (apr_size_t)len + (in.at[len] == '?'));
            last = TERM_FIXED;
        }
    }
    return last != TERM_FOREIGN && groups == 1;
}
