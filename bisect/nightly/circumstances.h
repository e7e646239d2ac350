/* What a run tested, and with what: enough to tell what moved between two runs. */
#pragma once

#include "bisect/exclude/settings.h"
#include "bisect/probe/settings.h"
#include "bisect/result/result.h"

/* The options that say what a run is about. */
typedef struct {
    const char *configuration; /* NULL where none was chosen */
    const SuiteSettings *suite;
    const ExcludeSettings *lists;
    const char *repo; /* the suite's repository; NULL for the one that holds its source */
} RunSubject;

typedef struct {
    PastRun *shown;
    /* Fingerprints by content, so that they are equal on every runner. Each is NULL where the thing
     * cannot be seen, as the compiler of a lit suite cannot. */
    char *suite_id, *compiler_id, *driver_id;
    char *driver_version; /* where a tool tells it; that also shows a driver whose files we miss */
    bool modified;        /* the suite had changes that were not committed */
    char *compiler, *compiler_file_id; /* its main program, with links resolved, and that file's */
    StrList tools, variables;          /* NAME=VALUE */
    StrList options;                   /* of CMake, as NAME=FINGERPRINT */
    char *unread;
} Circumstances;

extern const StructType CIRCUMSTANCES_TYPE;

/* Those of the run that has just given this result. `shareable` is its copy without secrets. */
Circumstances *circumstances_measure(const RunSubject *subject, const Result *result,
                                     const Result *shareable) NEVER_NULL;

/* The folder of the suite's source, also where it could not be configured; or NULL. */
char *circumstances_source(const RunSubject *subject, const Result *result);
/* The compiler as the suite's build names it, or NULL. */
char *circumstances_compiler(const Result *result);
/* The folder that holds a compiler's bin folder, or else the compiler itself. */
char *compiler_prefix(const char *compiler) NEVER_NULL;
/* The driver_id that the run would have had with these variables. */
char *circumstances_driver_id(const Result *result, const StrList *env) NEVER_NULL;
