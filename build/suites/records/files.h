/* The files that the steps of one build read and write, known by their contents. A file is read
 * again only when its identity is new, also from one run to the next. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"

typedef struct FileTable FileTable;

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } FileKind;

typedef struct {
    FileKind kind;
    int64_t time;
    unsigned mode;
    uint64_t name;    /* the hash of its portable path */
    unsigned mark;    /* for the caller, to visit each file once; see files_new_mark */
    const char *path; /* absolute */
} KnownFile;

typedef VEC(KnownFile *) KnownFiles;

/* `saved` is the file in which the table lasts. */
FileTable *files_open(const char *saved, const char *source, const char *build) NEVER_NULL;
void files_close(FileTable *table);
bool files_save(FileTable *table, Error *error);
/* Changes when a file outside the source and the build, which an earlier run saw, has changed. */
uint64_t files_generation(const FileTable *table);

/* The text with placeholders for the source and build folders, and the reverse. */
char *files_portable(const FileTable *table, const char *text) NEVER_NULL;
char *files_local(const FileTable *table, const char *text) NEVER_NULL;
/* Whether the absolute path lies in the source or the build folder. */
bool files_in_project(const FileTable *table, const char *path);

/* The file as it was when it was first asked for since files_refresh. `path` is absolute, or
 * relative to the build. */
KnownFile *files_get(FileTable *table, const char *path) NEVER_NULL;
void files_refresh(FileTable *table);
/* A value that no file's `mark` has yet. */
unsigned files_new_mark(FileTable *table);
/* Of a regular file's bytes, or of the names in a folder. */
uint64_t files_contents(FileTable *table, KnownFile *file);

/* Of the other files that a search of these folders could find in place of one of these headers. */
uint64_t files_shadows(FileTable *table, const KnownFiles *folders, const KnownFiles *headers);
/* Of the files in these folders that a source of the project asks for with __has_include. A depfile
 * does not name one that was missing. */
uint64_t files_optional_headers(FileTable *table, const KnownFiles *folders, KnownFile *source);
/* Whether a source of the project has the assembler read a file, which no depfile then names. */
bool files_embeds_others(const FileTable *table, KnownFile *source);
