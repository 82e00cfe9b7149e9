/* A document's descriptions as plain sentences. Safe from any thread. */
#ifndef SZ_PROSE_H
#define SZ_PROSE_H

#include "base/buf.h"

/* Append `text` without HTML tags and the addresses of Markdown links, and with
 * one space between words. A paragraph ends in one line feed. */
void sz_prose_write_plain(sz_buf *out, sz_str text);

/* The first sentence of plain text, with its full stop. */
sz_str sz_prose_first_sentence(sz_str plain);

/* Append the start of `text` on one line: its first sentence, cut at a word if
 * it is long, and those after it while the whole stays short. */
void sz_prose_write_brief(sz_buf *out, sz_str text);

#endif
