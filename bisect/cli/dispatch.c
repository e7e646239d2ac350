/* Maps each command to its function. This is kept apart from the command table, so that tests of
 * the parser link without the commands. */
#include "bisect/cli/dispatch.h"

#include "bisect/cli/command_table.h"
#include "bisect/cli/commands.h"

static Command *const FUNCTIONS[COMMAND_COUNT + 1] = {
    [COMMAND_CATEGORIES] = categories_command,
    [COMMAND_EXCLUDE] = exclude_command,
    [COMMAND_GATE] = gate_command,
    [COMMAND_TRIAGE] = triage_command,
    [COMMAND_HISTORY] = history_command,
    [COMMAND_COMMITS] = commits_command,
    [COMMAND_TOOLCHAINS] = toolchains_command,
    [COMMAND_NARROW] = narrow_command,
    [COMMAND_CLASSIFY] = classify_command,
    [COMMAND_LIST] = list_command,
    [COMMAND_REPORT] = report_command,
    [COMMAND_CLEAN] = clean_command,
};

int dispatch(const Options *options, Error *error) {
    return FUNCTIONS[command_named(options->run.command)->id](options, error);
}
