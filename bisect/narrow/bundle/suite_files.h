/* Copies the files of the suite and its build that some commands read. */
#pragma once

#include "bisect/narrow/bundle/folder.h"
#include "bisect/narrow/bundle/places.h"

/* In a copied file, this stands for the folder that holds "suite" and "build". */
#define WORK_MARK "@BUNDLE_WORK@"

typedef struct {
    BundleFolder *folder;
    const Places *places;
    Map copied;      /* by path */
    Map scanned;     /* by path and search folders */
    StrList marked;  /* the names of the files that hold WORK_MARK */
    StrList folders; /* the names of folders that must exist, even if they get no file */
} SuiteFiles;

/* All paths are absolute, and those that are not the suite's own are ignored. */
void suite_files_add(SuiteFiles *files, const char *path);
void suite_files_need_folder(SuiteFiles *files, const char *path);
/* Adds a source and all that it may include, from its own folder or from those in `search`. Returns
 * false if some #include takes its name from a macro, so that only a compiler can follow it. */
bool suite_files_add_source(SuiteFiles *files, const char *path, const StrList *search);
/* Adds what a test might read in a folder and below it, if that is not too much. */
void suite_files_add_data(SuiteFiles *files, const char *path);
void suite_files_free(SuiteFiles *files);
