/* Runs a command. */
#pragma once

#include "bisect/cli/options.h"

/* Runs the command that the options name, and returns its exit status. */
int dispatch(const Options *options, Error *error);
