/* ctsbisect report: the last result, or several merged, in any format. */
#include "bisect/cli/commands.h"
#include "bisect/cli/report_paths.h"
#include "bisect/report/report.h"

int report_command(const Options *options, Error *error) {
    if (!options_check_reports(options, error))
        return EXIT_BAD_INPUT;
    Result *result = options->operands.count ? result_merge_files(&options->operands, error)
                                             : result_read_last(options->run.state, NULL, error);
    if (result)
        report_deliver(result, &options->report, error);
    result_free(result);
    return EXIT_CLEAN;
}
