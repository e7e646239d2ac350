/* The exclude files that the options name, from before the run until they are written. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/exclude/judge.h"

typedef struct {
    const char *path;
    char *absolute;   /* the same for configurations that share the file */
    ExcludeList list; /* as it was at the start */
    Jury jury;
} ExcludeFile;

typedef VEC(ExcludeFile) ExcludeFiles;

/* The options themselves, or under --matrix each configuration's. */
size_t configuration_count(const Options *options);
const Options *configuration_at(const Options *options, size_t index);

/* Reads them all, and refuses one that is to be written and cannot be. The caller frees `files`
 * either way. */
bool files_read(const Options *options, ExcludeFiles *files, Error *error);
/* One that files_read has read. */
ExcludeFile *files_find(const ExcludeFiles *files, const char *path) NEVER_NULL;
void files_free(ExcludeFiles *files);

/* Brings the files in line with a conclusive result, or under --check only compares, and describes
 * that in the result's "files". Nothing is written unless every file could be edited. */
bool files_update(const Options *options, ExcludeFiles *files, cJSON *result, Error *error);
