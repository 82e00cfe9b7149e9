/* Turns the text of a section into what it says about access and routing. One
 * thread at a time. */
#ifndef SZ_READ_SECTION_H
#define SZ_READ_SECTION_H

#include "visibility/sections/section.h"

/* Reads it once, with the sections inside it and the policies that it names.
 * Returns `section`. */
sz_section *sz_section_read(sz_reader *reader, sz_section *section);

#endif
