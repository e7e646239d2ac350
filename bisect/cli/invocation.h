/* From a command line to Options, and from Options to the next command line. */
#pragma once

#include "bisect/cli/options.h"

/* `words` is a whole command line, program first. Also reads the configuration file, which like
 * every relative path is taken from the working folder. On failure there is nothing to free. */
bool options_parse(Options *options, const StrList *words, Error *error);
void options_free(Options *options);

/* The shell text of `command` with the given words, up to a NULL, on the same suite and state.
 * Typed options that shape the probes are repeated where they apply to `command`, unless the words
 * hold the same long option. One configuration of a matrix is named with --configuration. */
char *options_command_line(const Options *options, const char *command, ...)
    __attribute__((sentinel)) NEVER_NULL;
/* The same, with the words in a list. */
char *options_command_with(const Options *options, const char *command,
                           const StrList *given) NEVER_NULL;

/* `typed`, laid over the options that shaped the probes of the command line `earlier`, which was
 * given in `folder`. `configuration` may be NULL. On failure there is nothing to free. */
bool options_inherit(Options *options, const Options *typed, const StrList *earlier,
                     const char *folder, const char *configuration, Error *error);
