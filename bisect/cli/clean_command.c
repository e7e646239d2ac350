/* ctsbisect clean: frees the state folder. */
#include <stdio.h>

#include "base/quantity.h"
#include "bisect/cli/commands.h"
#include "bisect/engine/state.h"

int clean_command(const Options *options, Error *error) {
    uint64_t freed;
    if (!state_clean(options->run.state, &freed, error))
        return error->status;
    if (!options->run.quiet)
        printf("Freed %s.\n", size_show(freed).text);
    return EXIT_CLEAN;
}
