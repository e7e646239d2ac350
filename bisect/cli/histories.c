#include "bisect/cli/histories.h"

#include "base/str.h"
#include "bisect/git/repo.h"

static bool open_one(Histories *histories, const Options *options, Error *error) {
    RunHistory history = {0};
    Store *store = options->history ? store_open(options->history, STORE_WRITE, error) : NULL;
    /* With --toolchain-build, --repo is the compiler's. */
    RunSubject subject = {options->run.configuration, &options->suite, &options->exclude,
                          options->regression.toolchain_build ? NULL : options->regression.repo};
    if (store) {
        repo_library_start();
        run_history_load(&history, store, &subject, options->probe.confidence, error);
    }
    vec_push(histories, history);
    return !error->status;
}

bool histories_open(Histories *histories, const Options *options, Error *error) {
    *histories = (Histories){0};
    if (!options->matrix)
        return open_one(histories, options, error);
    vec_each (configuration, &options->configurations)
        if (!open_one(histories, configuration, error))
            return false;
    return true;
}

void histories_close(Histories *histories) {
    vec_each (history, histories) {
        if (history->store)
            repo_library_stop();
        store_close(history->store);
        run_history_free(history);
    }
    vec_free(histories);
}

static bool has_stopped(void *self, const char *configuration, const char *category,
                        const char *test_case) {
    vec_each (history, (const Histories *)self)
        if (history->store && str_equal(history->subject.configuration, configuration))
            return flake_has_stopped(&history->series, category, test_case, history->confidence);
    return false;
}

FlakeHistory histories_of_flakes(Histories *histories) {
    return (FlakeHistory){has_stopped, histories};
}
