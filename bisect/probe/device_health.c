/* A broken machine blames nobody. It is asked for its device before the first test, and made to
 * repeat what has passed when failures start to cascade. */
#include <unistd.h>

#include "base/str.h"
#include "bisect/probe/judge.h"

enum { MOST_FAILED_CHECKS = 3 };
static const double QUICK_SECONDS = 60;

static void remember(Canary *canary, const Step *step) {
    str_set(&canary->script, str_dup(step->script));
    str_set(&canary->folder, str_dup(step->folder));
    strlist_free(&canary->env);
    strlist_add_all(&canary->env, step->env);
    canary->seconds = step->job.seconds;
}

/* One program may die before main by a fault of its own, so only the message or repetition shows
 * that the machine is to blame. */
Reaction device_judge_check(Judge *judge, const Step *step) {
    if (!step->failed) {
        remember(&judge->canaries[CANARY_DEVICE_CHECK], step);
        return REACT_GO_ON;
    }
    cJSON *findings = probe_classify(judge->run, step);
    const char *class = json_text_or(json_first(findings), "class", "");
    bool conclusive = class_blames_machine(class) || str_equal(class, "device-error");
    cJSON_Delete(findings);
    if (conclusive || ++judge->failed_device_checks == MOST_FAILED_CHECKS)
        return judge_broken(judge, step, "the machine cannot list its devices");
    unlink(step->log);
    return REACT_GO_ON;
}

/* Some tests never touch the device, so two are kept. */
void device_remember_pass(Judge *judge, const Step *step) {
    Canary *canary =
        &judge->canaries[judge->canaries[CANARY_FIRST].script ? CANARY_LATEST : CANARY_FIRST];
    bool quick = step->job.seconds < QUICK_SECONDS || step->job.seconds < canary->seconds;
    if (job_passed(&step->job) && (quick || canary == &judge->canaries[CANARY_FIRST]))
        remember(canary, step);
}

/* The canary may be replaced while its job waits, so the job gets a copy. */
static bool sings(Task *task, const Canary *canary, bool alone) {
    char *script = str_dup(canary->script), *folder = str_dup(canary->folder);
    StrList env = {0};
    strlist_add_all(&env, &canary->env);
    JobResult result =
        job_run(task, &(JobSpec){JOB_TEST, .script = script, .folder = folder, .env = &env,
                                 .timeout = 3 * canary->seconds + QUICK_SECONDS, .alone = alone});
    strlist_free(&env);
    free(folder);
    free(script);
    return job_passed(&result);
}

bool device_still_works(Task *task, Judge *judge) {
    for (const Canary *canary = judge->canaries; canary < judge->canaries + CANARY_COUNT; canary++)
        if (canary->script && !sings(task, canary, false) && !sings(task, canary, true))
            return false;
    return true;
}

void device_forget(Judge *judge) {
    for (Canary *canary = judge->canaries; canary < judge->canaries + CANARY_COUNT; canary++) {
        free(canary->script);
        free(canary->folder);
        strlist_free(&canary->env);
    }
}
