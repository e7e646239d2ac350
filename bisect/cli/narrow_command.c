/* ctsbisect narrow: which sources or test cases are behind the last result's findings? */
#include "bisect/cli/commands.h"
#include "bisect/narrow/narrow.h"
#include "bisect/narrow/origin.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static char *bundle_folder(const Run *run, const Origins *origins, const Origin *origin) {
    char *root =
        run->options->bundle ? path_absolute(run->options->bundle) : path_join(run->logs, "bundle");
    if (origins->count > 1)
        str_set(&root, str_format("%s/configuration-%td", root, origin - origins->items + 1));
    return root;
}

static cJSON *inquire(Task *task, Run *run, void *context) {
    const Origins *origins = context;
    cJSON *results = json_array();
    vec_each (origin, origins) {
        Run own = *run;
        own.options = &origin->options;
        char *bundle = bundle_folder(run, origins, origin);
        cJSON *result =
            run_halted(task, run) ? NULL : narrow_result(task, &own, origin->result, bundle);
        if (result)
            json_push(results, result);
        free(bundle);
    }
    if (json_count(results) > 1)
        return report_merge_configurations(results);
    cJSON *only = cJSON_DetachItemFromArray(results, 0);
    cJSON_Delete(results);
    return only;
}

static bool check_tools_and_folder(const Options *options, Error *error) {
    char *cvise = path_find_program("cvise", NULL);
    StrList names = options->bundle ? folder_list(options->bundle) : (StrList){0};
    if (options->reduce && !cvise)
        error_set(EXIT_BAD_INPUT, error, "--reduce needs cvise on PATH (Debian: cvise)");
    if (names.count ||
        (options->bundle && path_exists(options->bundle) && !path_is_folder(options->bundle)))
        error_set(EXIT_BAD_INPUT, error,
                  "--bundle %s is there already; remove it, or name a new folder", options->bundle);
    strlist_free(&names);
    free(cvise);
    return !error->status;
}

int narrow_command(const Options *options, Error *error) {
    Origins origins = {0};
    cJSON *result = NULL;
    if (check_tools_and_folder(options, error) && origins_load(&origins, options, error))
        result = run_inquiry(origins.count ? &origins.items[0].options : options, inquire, &origins,
                             error);
    origins_free(&origins);
    if (!result)
        return error->status;
    report_deliver(result, options, error);
    int status = result_is_inconclusive(result) ? EXIT_INCONCLUSIVE : EXIT_CLEAN;
    cJSON_Delete(result);
    return status;
}
