/* The user's arguments and commands name paths in their repository and their build. A probe has to
 * read the commit's files and write to its own folders, so those paths are pointed there. */
#pragma once

#include "bisect/regression/workspaces.h"

/* Points the spec's source, arguments, variables and command at the setup's checkout, and at the
 * build folder in spec->work. */
void workspace_move_spec(const Workspaces *workspaces, const Setup *setup, SuiteSpec *spec);
/* One CMake argument or variable, moved in the same way. */
char *workspace_argument(const Workspaces *workspaces, const Setup *setup, const char *work,
                         const char *argument) NEVER_NULL;
/* A shell command, with each tracked or carried file that it names pointed at the checkout. */
char *workspace_command(const Workspaces *workspaces, const Setup *setup,
                        const char *command) NEVER_NULL;
