/* Runs the user's git for what libgit2 would answer differently or not at all: revisions,
 * references and checkouts. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    const char *git_folder;
    const char *work_tree; /* NULL if the command needs none */
    Text output, errors;
} GitCommand;

/* Runs git with these arguments, up to a NULL, and waits for it. Returns its exit status, or -1
 * with an error if git could not be started. No hook runs, and nothing is fetched. */
int git_command_run(GitCommand *command, Error *error, ...) __attribute__((sentinel));
void git_command_free(GitCommand *command);
