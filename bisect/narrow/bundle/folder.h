/* The folder of a bundle. Whatever is put there has its secrets removed first. */
#pragma once

#include "bisect/narrow/attempt.h"

typedef struct {
    Narrowing *narrowing;
    char *path;
    StrList masked; /* the inputs in which something was masked, or that were left out for it */
} BundleFolder;

/* A name that ends in .sh is made executable. */
bool bundle_put(BundleFolder *folder, const char *name, const char *text);
/* Masks the strings in place, since masking the JSON text could break its quotes. */
bool bundle_put_json(BundleFolder *folder, const char *name, cJSON *json);
/* Stores the contents of a file that a tool or a test reads. Bytes that are not text cannot be
 * masked, so they are left out if they hold a secret. */
bool bundle_put_input(BundleFolder *folder, const char *name, const Text *bytes, bool executable);
bool bundle_copy_input(BundleFolder *folder, const char *path, const char *name);
void bundle_remove(const BundleFolder *folder, const char *name);

typedef struct {
    const char *script;
    const char *prefix; /* its argument; may be NULL */
    const char *sought; /* as in an AttemptSpec */
    unsigned runs;      /* of a test; 0 leaves that to the script */
    const char *log;    /* where the output is kept; may be NULL */
} BundleRun;

/* Runs a script from a copy of the bundle, in an empty folder. */
Attempt bundle_run(Task *task, const BundleFolder *folder, const BundleRun *run);
