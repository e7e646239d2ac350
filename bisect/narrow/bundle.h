/* A folder for a bug report: what shows the failure, and the report's text. */
#pragma once
#include "bisect/narrow/narrowing.h"

typedef struct {
    Narrowing *narrowing;
    const char *folder;
    bool standalone;  /* reproduce.sh needs the tools, and nothing of the suite */
    bool proven;      /* it showed the failure, from a copy in another folder */
    CompileLine line; /* of a lone source, as it stands in the folder */
    StrList files;    /* the inputs that reproduce.sh reads */
} Bundle;

void bundle_write(Task *task, Narrowing *narrowing, const char *folder);

/* For its parts. */
bool bundle_put(const Bundle *bundle, const char *name, const char *text);
/* A script that runs `commands` in its own folder, with the recorded variables. */
bool bundle_put_script(const Bundle *bundle, const char *name, const char *commands);
bool bundle_copy_in(const Bundle *bundle, const char *path, const char *name);
/* Whether the script shows the failure, in a copy of the folder. */
bool bundle_shows(Task *task, const Bundle *bundle, const char *script);

/* Each writes files and a script of this name that show the failure, or no script. */
bool bundle_add_ptx(Task *task, Bundle *bundle, const char *script);
bool bundle_add_sources(Task *task, Bundle *bundle, const char *script);

char *bundle_issue(const Bundle *bundle) NEVER_NULL;

/* Whether --reduce was given, and is for this finding. */
bool reduce_applies(const Narrowing *narrowing);
void reduce_source(Task *task, const Bundle *bundle);
