/* The phase of a walk that goes through the file system. One thread at a time.
 */
#ifndef SZ_DIRECTORY_WALK_H
#define SZ_DIRECTORY_WALK_H

#include "visibility/routes/walk_state.h"

/* The <Directory>, .htaccess and <Files> sections of pass.filename. */
void sz_walk_files(sz_walk *walk);

/* What a path is. One with holes is APR_UNKFILE if its directory exists. */
sz_file_entry sz_walk_entry(sz_walk *walk, const char *path);

void sz_walk_merge_options(allow_options_t *options, const sz_section *section);

#endif
