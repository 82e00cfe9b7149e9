#include "search/words.h"

#include <utf8proc.h>

/* No character decomposes into more than 18. */
#define MAX_FOLDED 18

typedef enum {
    SEPARATOR,
    LOWER, /* or a letter that has no case */
    UPPER,
    DIGIT,
    SYLLABLE,
    MARK /* belongs to the character before it */
} char_kind;

typedef struct {
    utf8proc_int32_t code;
    apr_size_t len;
    char_kind kind;
} character;

static bool is_unspaced(utf8proc_int32_t code)
{
    static const utf8proc_int32_t ranges[][2] = {
        {0x0E00, 0x109F},   /* Thai, Lao, Tibetan, Myanmar */
        {0x1100, 0x115F},   /* Hangul, whose particles join their noun */
        {0x1780, 0x17FF},   /* Khmer */
        {0x3005, 0x9FFF},   /* kana, Han */
        {0xAC00, 0xD7AF},   /* Hangul */
        {0xF900, 0xFAFF},   /* Han */
        {0xFF66, 0xFF9F},   /* half-width kana */
        {0x20000, 0x3FFFF}, /* Han */
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(ranges); i++) {
        if (code <= ranges[i][1]) {
            return code >= ranges[i][0];
        }
    }
    return false;
}

static char_kind kind_of(utf8proc_int32_t code)
{
    /* The rest of a decomposed Hangul syllable; half-width voicing marks. */
    if ((code >= 0x1160 && code <= 0x11FF) || code == 0xFF9E
        || code == 0xFF9F) {
        return MARK;
    }
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
        return UPPER;
    case UTF8PROC_CATEGORY_LL:
        return LOWER;
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return is_unspaced(code) ? SYLLABLE : LOWER;
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
        return MARK;
    case UTF8PROC_CATEGORY_CF:
        return code == 0x200B ? SEPARATOR : MARK; /* zero-width space */
    default:
        return SEPARATOR;
    }
}

static character peek_wide(const char *at, const char *end)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t len =
        utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &code);

    return len > 0 ? (character){code, (apr_size_t)len, kind_of(code)}
                   : (character){0xFFFD, 1, SEPARATOR};
}

static inline character peek(const char *at, const char *end)
{
    if (at == end) {
        return (character){0, 0, SEPARATOR};
    }
    unsigned char byte = (unsigned char)*at;

    if (byte >= 0x80) {
        return peek_wide(at, end);
    }
    return (character){byte, 1,
                       byte >= 'a' && byte <= 'z'   ? LOWER
                       : byte >= 'A' && byte <= 'Z' ? UPPER
                       : byte >= '0' && byte <= '9' ? DIGIT
                                                    : SEPARATOR};
}

/* Letters that people type without their stroke or ligature, but that Unicode
 * does not decompose. */
static const char *plain_spelling(utf8proc_int32_t code)
{
    static const struct {
        utf8proc_int32_t code;
        const char *plain;
    } letters[] = {{0xE6, "ae"}, {0xF8, "o"},  {0x111, "d"}, {0x127, "h"},
                   {0x131, "i"}, {0x142, "l"}, {0x153, "oe"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(letters); i++) {
        if (code == letters[i].code) {
            return letters[i].plain;
        }
    }
    return NULL;
}

typedef struct {
    char bytes[MAX_FOLDED * 4];
} folded;

static sz_str fold(utf8proc_int32_t code, folded *out)
{
    utf8proc_int32_t parts[MAX_FOLDED];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code, parts, MAX_FOLDED,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT
                                    | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE,
                                NULL);
    char *end = out->bytes;

    for (utf8proc_ssize_t i = 0; i < count && i < MAX_FOLDED; i++) {
        const char *plain = plain_spelling(parts[i]);

        if (plain) {
            end = stpcpy(end, plain);
        }
        /* UTF8PROC_STRIPMARK would take the vowels of Indic scripts too. */
        else if (!utf8proc_get_property(parts[i])->combining_class) {
            end += utf8proc_encode_char(parts[i], (utf8proc_uint8_t *)end);
        }
    }
    return (sz_str){out->bytes, (apr_size_t)(end - out->bytes)};
}

static inline char fold_ascii(character c)
{
    return (char)(c.kind == UPPER ? c.code - 'A' + 'a' : c.code);
}

void sz_word_append(sz_word *word, sz_str text)
{
    apr_size_t room = SZ_WORD_MAX - word->len;
    apr_size_t len = text.len < room ? text.len : room;

    memcpy(word->text + word->len, text.ptr, len);
    word->len += len;
}

sz_word sz_word_join(const sz_word *first, const sz_word *second)
{
    sz_word pair = *first;

    sz_word_append(&pair, sz_word_str(second));
    return pair;
}

static inline void append_character(sz_word *word, character c)
{
    folded bytes;

    if (c.code >= 0x80) {
        sz_word_append(word, fold(c.code, &bytes));
    }
    else if (word->len < SZ_WORD_MAX) {
        word->text[word->len++] = fold_ascii(c);
    }
}

/* Whether a capital that follows capitals starts a word: the F of "XMLFeed",
 * but not the D of "IDs" or the P of "IPv6". */
static bool ends_acronym(const char *after, const char *end)
{
    character next = peek(after, end);

    while (next.kind == MARK) {
        after += next.len;
        next = peek(after, end);
    }
    if (next.kind != LOWER) {
        return false;
    }
    char_kind then = peek(after + next.len, end).kind;

    return then == LOWER || (next.code != 's' && then != DIGIT);
}

static inline bool continues(char_kind last, character c,
                             const sz_word_reader *reader)
{
    if (c.kind == MARK) {
        return true;
    }
    if (c.kind == SEPARATOR || c.kind == SYLLABLE || last == SYLLABLE) {
        return false;
    }
    if (c.kind != UPPER) {
        return true;
    }
    return last != LOWER && !ends_acronym(reader->at + c.len, reader->end);
}

static bool ends_clause(character c, const sz_word_reader *reader)
{
    switch (c.code) {
    case '.':
    case ':':
        return peek(reader->at + 1, reader->end).kind == SEPARATOR;
    case ',':
    case ';':
    case '?':
    case '!':
    case '(':
    case '\n':
        return true;
    default:
        return false;
    }
}

static void read_word(sz_word_reader *reader, sz_word *word)
{
    character c = peek(reader->at, reader->end);

    while (c.len && (c.kind == SEPARATOR || c.kind == MARK)) {
        word->is_glued = false;
        word->starts_clause |= ends_clause(c, reader);
        reader->at += c.len;
        c = peek(reader->at, reader->end);
    }
    if (!c.len) {
        return;
    }
    char_kind last = c.kind;

    word->is_capital = c.kind == UPPER;
    word->is_syllable = c.kind == SYLLABLE;
    do {
        append_character(word, c);
        last = c.kind == MARK ? last : c.kind;
        reader->at += c.len;
        c = peek(reader->at, reader->end);
    } while (continues(last, c, reader));
}

bool sz_words_next(sz_word_reader *reader, sz_word *word)
{
    word->len = 0;
    word->is_glued = true;
    word->starts_clause = false;
    /* A few letters, such as the Hangul filler, fold to nothing. */
    while (!word->len && reader->at != reader->end) {
        read_word(reader, word);
    }
    return word->len > 0;
}

void sz_words_fold(sz_buf *out, sz_str text)
{
    sz_word_reader reader = sz_words_of(text);
    folded bytes;

    while (reader.at != reader.end) {
        character c = peek(reader.at, reader.end);

        if (c.code < 0x80) {
            sz_buf_putc(out, fold_ascii(c));
        }
        else {
            sz_buf_add(out, fold(c.code, &bytes));
        }
        reader.at += c.len;
    }
}
