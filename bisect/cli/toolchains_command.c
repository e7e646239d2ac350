/* ctsbisect toolchains PREFIX...: the same search as `commits`, with no repository to open. */
#include "bisect/cli/commands.h"
#include "bisect/regression/hunt.h"

int toolchains_command(const Options *options, Error *error) {
    return trace_command(options, error);
}
