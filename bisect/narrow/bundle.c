/* Nothing is said to reproduce until it has: each way of packing a failure is run from a copy, and
 * the first that shows the signature is kept. The last resort is a script that uses the build. */
#include "bisect/narrow/bundle.h"
#include "build/suites/cmake/single_steps.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"

static const char REPRODUCE[] = "reproduce.sh";

/* The suite's own command needs no proof of its signature, which narrowing has just seen. A time
 * limit is part of the script. */
static bool script_fails(Task *task, const Bundle *bundle) {
    StrList words = {0};
    strlist_take(&words, path_join(bundle->folder, REPRODUCE));
    JobResult result = job_run(
        task, &(JobSpec){bundle->narrowing->finding->stage == STAGE_RUN ? JOB_TEST : JOB_BUILD,
                         &words, .folder = "/",
                         .timeout = 2 * bundle->narrowing->session->run->probe->test_timeout});
    strlist_free(&words);
    return result.end == JOB_SIGNALLED ||
           (result.end == JOB_EXITED && result.code && result.code != 125);
}

static void add_reproducer(Task *task, Bundle *bundle) {
    const Narrowing *narrowing = bundle->narrowing;
    bool building = narrowing->objects.count && narrowing->finding->stage != STAGE_RUN;
    bool ptx = building && str_equal(narrowing->finding->tool, "ptxas") &&
               bundle_add_ptx(task, bundle, REPRODUCE);
    bool sources = building && bundle_add_sources(task, bundle, ptx ? "from-source.sh" : REPRODUCE);
    bundle->standalone = bundle->proven = ptx || sources;
    const char *own = narrowing->finding->reproduce;
    if (!own || !path_exists(own))
        return;
    bundle_copy_in(bundle, own, bundle->standalone ? "in-suite.sh" : REPRODUCE);
    bundle->proven = bundle->proven || script_fails(task, bundle);
}

static void add_records(const Bundle *bundle) {
    const Narrowing *narrowing = bundle->narrowing;
    const char *log = narrowing->finding->log;
    if (log && path_exists(log))
        bundle_copy_in(bundle, log, "failure.log");
    cJSON *record = json_object();
    json_set(record, "finding", struct_to_json(&FINDING_TYPE, narrowing->finding));
    json_set(record, "environment",
             struct_to_json(&ENVIRONMENT_TYPE, narrowing->session->result->environment));
    char *json = json_pretty(record), *issue = bundle_issue(bundle);
    bundle_put(bundle, "finding.json", json);
    bundle_put(bundle, "ISSUE.md", issue);
    free(issue);
    free(json);
    cJSON_Delete(record);
}

void bundle_write(Task *task, Narrowing *narrowing, const char *folder) {
    Run *run = narrowing->session->run;
    Bundle bundle = {narrowing, .folder = folder};
    progress_phase(run->progress, "writing %s", folder);
    if (!folder_make(folder, run->error))
        return;
    add_reproducer(task, &bundle);
    char *shown = path_for_display(folder);
    str_set(&narrowing->finding->narrow.bundle, str_dup(shown));
    narrowing->finding->narrow.standalone = optional_flag(bundle.standalone);
    free(shown);
    if (!bundle.proven && !run_halted(task, run))
        result_set_inconclusive(narrowing->session->result,
                                "the script in %s did not show the failure", folder);
    else if (!bundle.standalone && narrowing->finding->stage != STAGE_RUN)
        narrowing_note(
            narrowing,
            "It did not show apart from the build, so the bundle's script uses the build.");
    if (reduce_applies(narrowing) && !run_halted(task, run))
        reduce_source(task, &bundle);
    add_records(&bundle);
    compile_line_free(&bundle.line);
    strlist_free(&bundle.files);
}
