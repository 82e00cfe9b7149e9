#include "runner/integers.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "runner/channel.h"

#define MAX_SAFE_INTEGER "9007199254740991"
#define SAFE_DIGITS (sizeof(MAX_SAFE_INTEGER) - 1)

static const char *skip_string(const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\';) {
        at += 2;
    }
    return at + 1;
}

static bool is_unsafe(const char *number, size_t len)
{
    size_t sign = *number == '-';
    size_t digits = len - sign;

    return digits >= SAFE_DIGITS
           && strspn(number + sign, "0123456789") == digits
           && (digits > SAFE_DIGITS
               || memcmp(number + sign, MAX_SAFE_INTEGER, digits) > 0);
}

/* The next such integer and its length, else NULL. */
static const char *find_unsafe(const char *at, size_t *len)
{
    while (*at) {
        if (*at == '"') {
            at = skip_string(at);
        }
        else if (*at == '-' || (*at >= '0' && *at <= '9')) {
            *len = strspn(at, "0123456789+-.eE");
            if (is_unsafe(at, *len)) {
                return at;
            }
            at += *len;
        }
        else {
            at++;
        }
    }
    return NULL;
}

char *sz_integers_mark(const char *json, const char *mark)
{
    size_t len = 0;
    size_t count = 0;

    for (const char *at = json; (at = find_unsafe(at, &len)); at += len) {
        count++;
    }
    if (!count) {
        return NULL;
    }

    char *marked =
        sz_channel_allocate(strlen(json) + count * (strlen(mark) + 2) + 1);
    char *end = marked;
    for (const char *at; (at = find_unsafe(json, &len)); json = at + len) {
        end = mempcpy(end, json, (size_t)(at - json));
        end += sprintf(end, "\"%s%.*s\"", mark, (int)len, at);
    }
    memcpy(end, json, strlen(json) + 1);
    return marked;
}
