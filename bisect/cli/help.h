/* The text of --help. */
#pragma once

#include "bisect/cli/command_table.h"

/* What --help prints for one command, or with NULL for the whole program. */
char *help_text(const CommandSpec *command) NEVER_NULL;
