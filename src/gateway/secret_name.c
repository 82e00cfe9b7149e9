#include "gateway/secret_name.h"

#include "base/ascii.h"
#include "compose/alias.h"

/* As sz_alias_skeleton() spells them. */
static const char *const secret_words[] = {
    "password", "passwd",     "passphrase",    "secret",
    "apikey",   "privatekey", "authorization", "credential"};
static const char *const secret_names[] = {"pass", "pwd", "base64"};

bool sz_name_looks_secret(sz_str name, sz_buf *scratch)
{
    sz_alias_skeleton(name, scratch);

    const char *skeleton = sz_buf_cstr(scratch);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(secret_words); i++) {
        if (strstr(skeleton, secret_words[i])) {
            return true;
        }
    }
    return sz_ascii_ends(sz_buf_str(scratch), "token")
           || SZ_ASCII_IS_AMONG(sz_buf_str(scratch), secret_names);
}
