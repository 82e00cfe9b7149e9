#include "describe/prose.h"

#include "apr_lib.h"

#include "base/ascii.h"
#include "base/characters.h"

/* Bounds on a search for the end of markup, which keep the work linear. */
#define LONGEST_TAG 256
#define LONGEST_LINK 512

#define SHORT_BRIEF_BYTES 60
#define LONGEST_BRIEF_CHARS 160

/* Others in angle brackets are placeholders: "Bearer <token>". */
static const char *const inline_tags[] = {"a",  "b",    "code", "em",
                                          "i",  "span", "sup",  "strong",
                                          "tt", "u",    "img",  "font"};
static const char *const block_tags[] = {
    "p",  "br", "div", "li", "ul", "ol",    "h1",       "h2",  "h3",
    "h4", "tr", "td",  "th", "hr", "table", "fullname", "pre", "note"};

/* The length of the bracketed part that `text` starts with; 0 when it does not
 * close within `limit` bytes. */
static apr_size_t bracketed_length(sz_str text, const char brackets[2],
                                   apr_size_t limit)
{
    int depth = 0;

    for (apr_size_t at = 0; at < text.len && at < limit; at++) {
        depth += (text.ptr[at] == brackets[0]) - (text.ptr[at] == brackets[1]);
        if (depth <= 0) {
            return at ? at + 1 : 0;
        }
    }
    return 0;
}

/* The length of the HTML tag that `text` starts with, or 0. */
static apr_size_t tag_length(sz_str text, bool *is_block)
{
    apr_size_t len = bracketed_length(text, "<>", LONGEST_TAG);
    sz_str name = {text.ptr + (len && text.ptr[1] == '/' ? 2 : 1), 0};

    while (len && sz_ascii_is_alnum(name.ptr[name.len])) {
        name.len++;
    }
    *is_block = SZ_ASCII_IS_AMONG(name, block_tags);
    return *is_block || SZ_ASCII_IS_AMONG(name, inline_tags) ? len : 0;
}

/* The length of the "[label](address)" that `text` starts with, or 0. */
static apr_size_t link_length(sz_str text, sz_str *label)
{
    apr_size_t len = bracketed_length(text, "[]", LONGEST_LINK);
    apr_size_t address =
        len ? bracketed_length(sz_str_after(text, len), "()", LONGEST_LINK) : 0;

    *label = (sz_str){text.ptr + 1, len - 2};
    return address ? len + address : 0;
}

typedef struct {
    sz_buf *out;
    apr_size_t start;
    bool has_gap;
    int line_feeds; /* in the gap */
} writer;

static void write_byte(writer *to, char byte)
{
    if ((unsigned char)byte <= ' ') {
        to->has_gap = true;
        to->line_feeds += byte == '\n';
        return;
    }
    if (to->has_gap && to->out->len > to->start) {
        sz_buf_putc(to->out, to->line_feeds > 1 ? '\n' : ' ');
    }
    sz_buf_putc(to->out, byte);
    to->has_gap = false;
    to->line_feeds = 0;
}

static void write_text(writer *to, sz_str text)
{
    while (text.len) {
        apr_size_t len = 0;
        bool is_block;
        sz_str label;

        if (*text.ptr == '<' && (len = tag_length(text, &is_block))) {
            write_text(to, sz_str_of(is_block ? "\n\n" : ""));
        }
        else if (*text.ptr == '[' && (len = link_length(text, &label))) {
            write_text(to, label);
        }
        else {
            write_byte(to, *text.ptr);
        }
        text = sz_str_after(text, len ? len : 1);
    }
}

void sz_prose_write_plain(sz_buf *out, sz_str text)
{
    write_text(&(writer){.out = out, .start = out->len}, text);
}

/* The stop of "e.g. this" or "U.S. dollars" ends no sentence. */
static bool ends_sentence(sz_str text, apr_size_t at)
{
    bool ends_initials =
        at >= 2 && text.ptr[at - 2] == '.' && apr_isalpha(text.ptr[at - 1]);

    return text.ptr[at] == '.' && !ends_initials && at + 1 < text.len
           && text.ptr[at + 1] == ' ';
}

sz_str sz_prose_first_sentence(sz_str plain)
{
    for (apr_size_t at = 0; at < plain.len; at++) {
        if (plain.ptr[at] == '\n' || ends_sentence(plain, at)) {
            return (sz_str){plain.ptr, plain.ptr[at] == '.' ? at + 1 : at};
        }
    }
    return plain;
}

/* At a word, where the script has them. */
static apr_size_t length_of_cut(sz_str sentence)
{
    apr_size_t len = sz_characters_first(sentence, LONGEST_BRIEF_CHARS).len;
    const char *space = memrchr(sentence.ptr, ' ', len + 1);

    return space && space > sentence.ptr + len / 2
               ? (apr_size_t)(space - sentence.ptr)
               : len;
}

void sz_prose_write_brief(sz_buf *out, sz_str text)
{
    apr_size_t start = out->len;

    sz_prose_write_plain(out, text);

    sz_str plain = sz_str_after(sz_buf_str(out), start);
    sz_str brief = sz_prose_first_sentence(plain);

    if (sz_characters_count(brief) > LONGEST_BRIEF_CHARS) {
        out->len = start + length_of_cut(brief);
        sz_buf_puts(out, "...");
        return;
    }
    while (brief.len < plain.len) {
        sz_str next =
            sz_prose_first_sentence(sz_str_after(plain, brief.len + 1));

        if (brief.len + 1 + next.len > SHORT_BRIEF_BYTES) {
            break;
        }
        out->data[start + brief.len] = ' ';
        brief.len += 1 + next.len;
    }
    out->len = start + brief.len;
}
