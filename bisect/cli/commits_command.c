/* ctsbisect commits GOOD..BAD: which commit brought each failure? */
#include "bisect/cli/commands.h"
#include "bisect/regression/hunt.h"

int commits_command(const Options *options, Error *error) {
    repo_library_start();
    int status = trace_command(options, error);
    repo_library_stop();
    return status;
}
