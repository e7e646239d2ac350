/* `ctsbisect report`: the last result, or several merged, in any format. */
#include "bisect/cli/commands.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

int report_command(const Options *options, Error *error) {
    if (!report_check_options(options, error))
        return EXIT_BAD_INPUT;
    cJSON *result = options->operands.count ? report_merge_files(&options->operands, error)
                                            : result_read_last(options->state, NULL, error);
    if (result)
        report_deliver(result, options, error);
    cJSON_Delete(result);
    return EXIT_CLEAN;
}
