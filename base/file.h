/* Whole files and folders. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

#define MEGABYTES(count) ((size_t)(count) << 20)

/* Appends the file to `into`; one of more than `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, Text *into, Error *error);
/* As file_read, for files that people edit: refuses NUL bytes, and so UTF-16, by name. */
bool file_read_text(const char *path, size_t limit, Text *into, Error *error);
/* NULL if it cannot be read within the limit. */
char *file_contents(const char *path, size_t limit);
/* Whether the file holds these bytes anywhere. */
bool file_mentions(const char *path, const char *needle);

bool file_write_all(int descriptor, const void *bytes, size_t length);
/* For scratch files, which need not survive a crash. */
bool file_write(const char *path, const char *text, Error *error);
/* After a crash the file is whole, old or new. Keeps its owner and its mode, and follows a
 * link to it. Another user's file can only be written in place, unless we are root. */
bool file_replace(const char *path, const void *bytes, size_t length, Error *error);
/* As file_replace, and executable. */
bool file_replace_script(const char *path, const char *text, Error *error);

/* file_replace in two steps, of which only the first needs room on the disk. A draft borrows the
 * path and the bytes. A zeroed one holds nothing, and both ways to end a draft leave it so. */
typedef struct {
    const char *path;
    const void *bytes;
    size_t length;
    char *target, *copy;
    bool in_place;
} FileDraft;

bool file_draft(const char *path, const void *bytes, size_t length, FileDraft *draft, Error *error);
bool file_draft_commit(FileDraft *draft, Error *error);
void file_draft_discard(FileDraft *draft);

/* Lets only its owner use the file or folder. */
bool file_make_private(const char *path, Error *error);
bool file_copy(const char *from, const char *to, Error *error);
/* Nanoseconds since 1970, or 0 for a missing file. */
int64_t file_time(const char *path);
/* The time that a file written now would get. */
int64_t time_now(void);

/* Makes the folders above it too. */
bool folder_make(const char *path, Error *error);
bool folder_make_for(const char *file, Error *error);
/* The names in it, sorted; none if it is missing. */
StrList folder_list(const char *path);
/* Removes a file or a whole tree, never following a link. A missing one is no error. */
bool folder_remove(const char *path, Error *error);
uint64_t folder_size(const char *path);
