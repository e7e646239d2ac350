/* The exclude files that the options name, from before the run until they are written. */
#pragma once

#include "base/file.h"
#include "bisect/exclude/decide.h"
#include "bisect/exclude/settings.h"
#include "bisect/probe/settings.h"

typedef struct {
    const char *path;
    char *absolute;   /* the same for configurations that share the file */
    ExcludeList list; /* as it was at the start */
    bool of_cases;    /* it is an expectations file */
    ResultSet results;
    char *next; /* its new bytes, of which `draft` is the copy on disk */
    FileDraft draft;
} ExcludeFile;

/* One configuration, with the files that it uses. */
typedef struct {
    const char *name; /* NULL where no configuration was chosen */
    const SuiteSettings *suite;
    ExcludeFile *file;
    ExcludeFile *compile_file; /* NULL without --compile-exclude */
    ExcludeFile *expectations; /* NULL without --expectations */
} ExcludeConfiguration;

typedef struct {
    VEC(ExcludeFile *) all;
    VEC(ExcludeConfiguration) configurations;
    bool read_only; /* under --check and --lint */
    bool lint;      /* so a mistake in a line is no reason to refuse a file */
    bool all_errors, whole_matrix, no_run; /* as in a ResultSet */
    FlakeHistory flakes;
} ExcludeFiles;

/* Reads the configuration's files, and refuses one that is to be written and cannot be. It borrows
 * the name and the settings. The caller frees `files` either way. */
bool files_add_configuration(ExcludeFiles *files, const char *name, const SuiteSettings *suite,
                             const ExcludeSettings *settings, Error *error);
void files_free(ExcludeFiles *files);
