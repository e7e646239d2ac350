/* The files that a command names. A script written for `git bisect run` often lies untracked in the
 * user's checkout, so such files are carried into ours. */
#pragma once

#include "base/digest.h"
#include "bisect/regression/candidates.h"

typedef struct {
    StrList names, origins; /* of each carried file: relative to a checkout, and absolute */
    Digest files;           /* of those alone */
    Digest digest;          /* of the command, those files and its scripts */
} Script;

/* Refuses a script that a private checkout could not reach. `command` may be NULL. */
bool script_read(Script *script, const Candidates *candidates, const char *command, Error *error);
bool script_carry(const Script *script, const char *checkout, Error *error);
void script_free(Script *script);
