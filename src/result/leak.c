#include "result/leak.h"

#include "apr_encode.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "base/header_role.h"
#include "base/percent.h"

#define SHORTEST_CREDENTIAL 8
/* A shorter secret than that counts only as a whole word. */
#define SHORTEST_SECRET 3
#define SHORTEST_RANDOM_TOKEN 32

/* Each of these gives a leak away at the start of a word. */
static const char *const telltales[] = {
    /* Stack traces and database errors. */
    "Traceback (most*", "Stack trace*", "StackTrace*", "goroutine *", "panic:*",
    "SQLSTATE*", "ORA-0*", "node_modules/*", "site-packages/*",
    /* Connection strings. */
    "jdbc:*", "Data Source=*", "Server=*", "Host=*", "dbname=*", "Database=*",
    "Initial Catalog=*", "User ID=*", "AccountKey=*", "SharedAccessKey=*",
    "Password=*", "passwd=*", "pwd=*",
    /* Tokens. */
    "secret=*", "token=*", "api_key=*", "apikey=*", "api-key=*", "BEGIN RSA*",
    "BEGIN PRIVATE*", "BEGIN EC *", "BEGIN OPENSSH*"};

static const char *const token_prefixes[] = {
    "eyJ",  "AKIA", "ASIA", "AIza",        "sk_live_", "sk_test_", "sk-",
    "ghp_", "gho_", "ghs_", "github_pat_", "glpat-",   "xoxb-",    "xoxp-"};

static const char *const system_roots[] = {
    "/etc/*", "/home/*", "/lib/*", "/mnt/*", "/opt/*", "/proc/*", "/root/*",
    "/run/*", "/srv/*",  "/tmp/*", "/usr/*", "/var/*", "/www/*"};

/* An API's own routes start with these too. */
static const char *const likely_roots[] = {"/app/*", "/code/*", "/data/*",
                                           "/src/*", "/Users/*"};

static const char *const source_extensions[] = {
    "c",   "cc", "cjs", "conf", "cpp",  "cs", "dll",   "env",  "erl", "ex",
    "exs", "go", "ini", "jar",  "java", "js", "kt",    "lua",  "mjs", "php",
    "pl",  "pm", "py",  "rb",   "rs",   "so", "scala", "sock", "ts",  "vb"};

/* The leading letters, digits and `punctuation` of `text`. */
static sz_str run_of(sz_str text, const char *punctuation)
{
    sz_str run = {text.ptr, 0};

    while (
        run.len < text.len
        && sz_ascii_is_made_of((sz_str){text.ptr + run.len, 1}, punctuation)) {
        run.len++;
    }
    return run;
}

static bool starts_exactly(sz_str text, const char *prefix)
{
    apr_size_t len = strlen(prefix);

    return text.len >= len && memcmp(text.ptr, prefix, len) == 0;
}

static int count_classes(sz_str text)
{
    bool upper = false;
    bool lower = false;
    bool digit = false;

    for (apr_size_t i = 0; i < text.len; i++) {
        upper |= apr_isupper(text.ptr[i]) != 0;
        lower |= apr_islower(text.ptr[i]) != 0;
        digit |= apr_isdigit(text.ptr[i]) != 0;
    }
    return upper + lower + digit;
}

/* NullPointerException, TypeError, PG::UniqueViolation. */
static bool is_exception(sz_str word, sz_str after)
{
    static const char *const endings[] = {"Exception", "Error"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(endings); i++) {
        apr_size_t len = strlen(endings[i]);

        if (word.len > len && apr_isupper(*word.ptr)
            && starts_exactly(sz_str_after(word, word.len - len), endings[i])) {
            return true;
        }
    }
    if (starts_exactly(after, "::")) {
        return apr_isupper(*word.ptr) && after.len > 2
               && apr_isupper(after.ptr[2]);
    }
    return sz_str_is(word, "Exception") && starts_exactly(after, ":");
}

/* "at Shop.Orders.Find(", and the line number after a source file's name. */
static bool is_frame(sz_str word, sz_str after, char before)
{
    static const char *const line_marks[] = {":line *", "\", line *", " line *",
                                             " on line *"};

    if (sz_str_is(word, "at") && starts_exactly(after, " ")) {
        sz_str name = run_of(sz_str_after(after, 1), "._$<>`+/");

        return sz_str_has(name, '.')
               && starts_exactly(sz_str_after(after, name.len + 1), "(");
    }
    return before == '.' && SZ_ASCII_IS_AMONG(word, source_extensions)
           && (SZ_ASCII_IS_AMONG(after, line_marks)
               || (after.len > 1 && (*after.ptr == ':' || *after.ptr == '(')
                   && apr_isdigit(after.ptr[1])));
}

/* Any URL but a web address with no password in it. */
static bool is_connection(sz_str word, sz_str after)
{
    if (!starts_exactly(after, "://")) {
        return false;
    }
    return !(sz_ascii_is(word, "http") || sz_ascii_is(word, "https"))
           || sz_str_has(run_of(sz_str_after(after, 3), "-._~%!$&*+=:@"), '@');
}

static bool is_token(sz_str word, sz_str after)
{
    sz_str whole = run_of((sz_str){word.ptr, word.len + after.len}, "-_");

    for (apr_size_t i = 0; i < SZ_COUNT_OF(token_prefixes); i++) {
        if (starts_exactly(whole, token_prefixes[i])
            && whole.len >= strlen(token_prefixes[i]) + SHORTEST_CREDENTIAL) {
            return true;
        }
    }
    if ((sz_ascii_is(word, "Bearer") || sz_ascii_is(word, "Basic"))
        && starts_exactly(after, " ")) {
        sz_str next = run_of(sz_str_after(after, 1), "-._~+/=");

        /* "Bearer authentication" is only words. */
        return next.len >= SHORTEST_CREDENTIAL
               && (count_classes(sz_str_after(next, 1)) > 1
                   || next.len >= SHORTEST_RANDOM_TOKEN * 2 / 3);
    }
    /* Hashes and UUIDs, which name resources, are in one case. */
    return word.len >= SHORTEST_RANDOM_TOKEN && count_classes(word) == 3;
}

static bool is_file_path(sz_str text)
{
    if (starts_exactly(text, "\\\\")) {
        return sz_str_has(run_of(sz_str_after(text, 2), "-_.\\"), '\\');
    }
    if (apr_isalpha(*text.ptr)) {
        sz_str rest = sz_str_after(text, 1);

        return starts_exactly(rest, ":\\") || starts_exactly(rest, ":/");
    }
    if (*text.ptr != '/') {
        return false;
    }
    sz_str path = run_of(text, "/-_.@~+");

    path.len -= sz_ascii_ends(path, ".");

    sz_str extension = {0};
    for (sz_str rest = path; sz_str_has(rest, '.'); extension = rest) {
        sz_str_cut(&rest, '.');
    }
    return SZ_ASCII_IS_AMONG(path, system_roots)
           || (extension.len && SZ_ASCII_IS_AMONG(path, likely_roots))
           || (SZ_ASCII_IS_AMONG(extension, source_extensions)
               && sz_str_has(sz_str_after(path, 1), '/'));
}

static void add_secret(apr_array_header_t *secrets, sz_str secret,
                       apr_size_t shortest)
{
    secret = sz_str_trim(secret);
    if (secret.len >= 2 && *secret.ptr == '"' && sz_ascii_ends(secret, "\"")) {
        secret = (sz_str){secret.ptr + 1, secret.len - 2};
    }
    if (secret.len < shortest) {
        return;
    }
    sz_buf *encoded = sz_buf_make(secrets->pool, secret.len);
    sz_str decoded = sz_percent_decode_form(secret, secrets->pool);

    sz_percent_encode(encoded, secret, "");
    APR_ARRAY_PUSH(secrets, sz_str) = secret;
    if (encoded->len > secret.len) {
        APR_ARRAY_PUSH(secrets, sz_str) = sz_buf_str(encoded);
        APR_ARRAY_PUSH(secrets, sz_str) = decoded;
    }
}

static void add_basic_password(apr_array_header_t *secrets, sz_str encoded)
{
    sz_str pair = {0};

    pair.ptr =
        apr_pdecode_base64(secrets->pool, encoded.ptr, (apr_ssize_t)encoded.len,
                           APR_ENCODE_RELAXED, &pair.len);
    if (pair.ptr) {
        sz_str user = sz_str_cut(&pair, ':');

        add_secret(secrets, pair, SHORTEST_SECRET);
        /* Some APIs take a key for the user, with any password or none. */
        add_secret(secrets, user, SHORTEST_RANDOM_TOKEN / 2);
    }
}

/* "token", "Scheme token" or "Scheme name=value, name=value". */
static void add_header(apr_array_header_t *secrets, sz_str value)
{
    sz_str scheme = {0};

    if (sz_str_has(value, ' ')) {
        add_secret(secrets, value, SHORTEST_SECRET);
        scheme = sz_str_cut(&value, ' ');
        value = sz_str_trim(value);
    }
    add_secret(secrets, scheme, SHORTEST_RANDOM_TOKEN / 2);
    add_secret(secrets, value, SHORTEST_SECRET);
    if (sz_ascii_is(scheme, "Basic")) {
        add_basic_password(secrets, value);
    }
    while (value.len) {
        sz_str part = sz_str_cut(&value, sz_str_has(value, ',') ? ',' : ' ');

        add_secret(secrets, part, SHORTEST_CREDENTIAL);
        sz_str_cut(&part, sz_str_has(part, '=') ? '=' : ':');
        add_secret(secrets, part, SHORTEST_CREDENTIAL);
    }
}

static bool is_in_scheme(const sz_tool *tool, const char *in, sz_str name)
{
    for (apr_size_t i = 0; tool->api && i < tool->api->scheme_count; i++) {
        const sz_security_scheme *scheme = &tool->api->schemes[i];

        if (!strcmp(scheme->in, in)
            && sz_header_names_match(name, sz_str_of(scheme->wire_name))) {
            return true;
        }
    }
    return false;
}

static void add_cookies(apr_array_header_t *secrets, const sz_tool *tool,
                        sz_str cookies)
{
    while (cookies.len) {
        sz_str value = sz_str_cut(&cookies, ';');
        sz_str name = sz_str_trim(sz_str_cut(&value, '='));
        bool is_login = sz_cookie_role_of(name) == SZ_ROLE_CREDENTIAL
                        || is_in_scheme(tool, "cookie", name);

        add_secret(secrets, value,
                   is_login ? SHORTEST_SECRET : SHORTEST_CREDENTIAL);
    }
}

const apr_array_header_t *sz_leak_secrets_of(const sz_request *request,
                                             apr_pool_t *pool)
{
    apr_array_header_t *secrets = apr_array_make(pool, 8, sizeof(sz_str));
    const apr_array_header_t *headers = apr_table_elts(request->caller_headers);

    for (int i = 0; headers && i < headers->nelts; i++) {
        const apr_table_entry_t *header =
            &APR_ARRAY_IDX(headers, i, apr_table_entry_t);
        sz_str name = sz_str_of(header->key);

        if (sz_ascii_is(name, "Cookie")) {
            add_cookies(secrets, request->tool, sz_str_of(header->val));
        }
        else if (is_in_scheme(request->tool, "header", name)
                 || sz_header_role_of(header->key, (sz_names){0})
                        == SZ_ROLE_CREDENTIAL) {
            add_header(secrets, sz_str_of(header->val));
        }
    }
    return secrets;
}

static bool holds_word(sz_str text, sz_str word)
{
    for (apr_size_t at = 0; at + word.len <= text.len; at++) {
        apr_size_t after = at + word.len;

        if (!memcmp(text.ptr + at, word.ptr, word.len)
            && (at == 0 || !apr_isalnum(text.ptr[at - 1]))
            && (after == text.len || !apr_isalnum(text.ptr[after]))) {
            return true;
        }
    }
    return false;
}

static bool holds_secret(sz_str text, const apr_array_header_t *secrets)
{
    for (int i = 0; i < secrets->nelts; i++) {
        sz_str secret = APR_ARRAY_IDX(secrets, i, sz_str);

        if (secret.len < SHORTEST_CREDENTIAL
                ? holds_word(text, secret)
                : sz_ascii_contains(text, secret)) {
            return true;
        }
    }
    return false;
}

bool sz_leak_is_in(sz_str text, const apr_array_header_t *secrets)
{
    char before = ' ';

    for (sz_str rest = text; rest.len;) {
        sz_str word = run_of(rest, "");
        sz_str after = sz_str_after(rest, word.len);

        if (!apr_isalnum(before) && before != '/' && is_file_path(rest)) {
            return true;
        }
        if (word.len
            && (SZ_ASCII_IS_AMONG(rest, telltales) || is_exception(word, after)
                || is_frame(word, after, before) || is_connection(word, after)
                || is_token(word, after))) {
            return true;
        }
        before = rest.ptr[word.len ? word.len - 1 : 0];
        rest = word.len ? after : sz_str_after(rest, 1);
    }
    return holds_secret(text, secrets);
}
