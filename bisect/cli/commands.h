/* A file for each command. Each returns its exit status; main prints `error` if it was set, and
 * exits with the error's status. */
#pragma once

#include "bisect/cli/options.h"

typedef int Command(const Options *options, Error *error);

Command categories_command, exclude_command, gate_command, triage_command, history_command,
    commits_command, toolchains_command, narrow_command, classify_command, list_command,
    report_command, clean_command;
