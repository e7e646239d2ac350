/* ctsbisect narrow: which sources or test cases are behind the last result's findings? */
#include "bisect/cli/commands.h"
#include "bisect/cli/narrow_origins.h"
#include "bisect/cli/report_paths.h"
#include "bisect/narrow/narrow.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static char *bundle_folder(const Run *run, const Origins *origins, const Origin *origin) {
    const char *given = origins->items[0].options.narrow.bundle;
    char *root = given ? path_absolute(given) : path_join(run->logs, "bundle");
    if (origins->count > 1)
        str_set(&root, str_format("%s/configuration-%td", root, origin - origins->items + 1));
    return root;
}

static Result *narrow_origin(Task *task, Run run, const Origins *origins, const Origin *origin) {
    const Options *options = &origin->options;
    run.settings = &options->run;
    run.probe = &options->probe;
    char *folder = bundle_folder(&run, origins, origin);
    Result *result =
        narrow_findings(task, &run,
                        &(NarrowRequest){&options->suite, options->narrow, folder,
                                         &origin->findings, origin->ran, origin->unfiltered});
    free(folder);
    return result;
}

static Result *narrow_origins(Task *task, Run *run, void *context) {
    const Origins *origins = context;
    Results results = {0};
    vec_each (origin, origins) {
        Result *result = run_halted(task, run) ? NULL : narrow_origin(task, *run, origins, origin);
        if (result)
            vec_push(&results, result);
    }
    if (results.count > 1)
        return result_merge_configurations(&results);
    Result *only = results.count ? results.items[0] : NULL;
    vec_free(&results);
    return only;
}

static bool check_folder(const NarrowSettings *options, Error *error) {
    StrList names = options->bundle ? folder_list(options->bundle) : (StrList){0};
    if (names.count ||
        (options->bundle && path_exists(options->bundle) && !path_is_folder(options->bundle)))
        error_set(EXIT_BAD_INPUT, error,
                  "--bundle %s is there already; remove it, or name a new folder", options->bundle);
    strlist_free(&names);
    return !error->status;
}

int narrow_command(const Options *options, Error *error) {
    Origins origins = {0};
    Result *result = NULL;
    if (check_folder(&options->narrow, error) && origins_load(&origins, options, error)) {
        const Options *first = origins.count ? &origins.items[0].options : options;
        if (options_check_reports(first, error))
            result = run_session(&first->run, &first->probe, narrow_origins, &origins, error);
    }
    origins_free(&origins);
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    int status = result->status == RESULT_INCONCLUSIVE ? EXIT_INCONCLUSIVE : EXIT_CLEAN;
    result_free(result);
    return status;
}
