#include "result/leak.h"

#include "apr_lib.h"

#include "base/ascii.h"

#define SHORTEST_CREDENTIAL 8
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
        return 0;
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

/* Returns 0, which ends the walk, when the text repeats this credential. */
static int lacks_credential(void *baton, const char *key, const char *value)
{
    const sz_str *text = baton;
    sz_str name = sz_str_of(key);
    bool is_cookie = sz_ascii_is(name, "Cookie");

    if (!is_cookie && !sz_ascii_is(name, "Authorization")
        && !sz_ascii_ends(name, "Key") && !sz_ascii_ends(name, "Token")
        && !sz_ascii_ends(name, "Secret")) {
        return 1;
    }
    for (sz_str rest = sz_str_of(value); rest.len;) {
        sz_str secret = sz_str_cut(&rest, is_cookie ? ';' : ' ');

        if (is_cookie) {
            sz_str_cut(&secret, '=');
        }
        if (secret.len >= SHORTEST_CREDENTIAL
            && sz_ascii_contains(*text, secret)) {
            return 0;
        }
    }
    return 1;
}

bool sz_leak_is_in(sz_str text, const apr_table_t *headers)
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
    return headers && !apr_table_do(lacks_credential, &text, headers, NULL);
}
