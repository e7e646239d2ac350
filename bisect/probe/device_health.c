/* The machine is asked for its device before the first test. When failures start to pile up, runs
 * that passed earlier are repeated, to see whether the device has broken since. */
#include "bisect/probe/device_health.h"

#include <unistd.h>

#include "base/str.h"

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
Reaction device_judge_check(DeviceHealth *health, ProbeRecord *record, const Step *step) {
    if (!step->failed) {
        remember(&health->canaries[CANARY_DEVICE_CHECK], step);
        return REACT_GO_ON;
    }
    Findings findings = probe_classify(record->run, step);
    const Finding *cause = findings_first(&findings);
    bool conclusive =
        cause && (class_blames_machine(cause->class) || finding_is(cause, "device-error"));
    findings_free(&findings);
    if (conclusive || ++health->failed_checks == MOST_FAILED_CHECKS)
        return record_broken(record, step, "the machine cannot list its devices");
    unlink(step->log);
    return REACT_GO_ON;
}

/* Some tests never touch the device, so both the first pass and the latest quick one are kept. */
void device_remember_pass(DeviceHealth *health, const Step *step) {
    Canary *canary =
        &health->canaries[health->canaries[CANARY_FIRST].script ? CANARY_LATEST : CANARY_FIRST];
    bool quick = step->job.seconds < QUICK_SECONDS || step->job.seconds < canary->seconds;
    health->any_passed |= job_passed(&step->job);
    if (job_passed(&step->job) && (quick || canary == &health->canaries[CANARY_FIRST]))
        remember(canary, step);
}

bool device_has_passed_a_test(const DeviceHealth *health) {
    return health->any_passed;
}

bool device_can_be_asked(const DeviceHealth *health) {
    return health->canaries[CANARY_DEVICE_CHECK].script != NULL;
}

/* The canary may be replaced while its job waits, so the job gets a copy. */
static bool canary_passes(Task *task, const Canary *canary, bool alone) {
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

bool device_still_works(Task *task, DeviceHealth *health) {
    for (const Canary *canary = health->canaries; canary < health->canaries + CANARY_COUNT;
         canary++)
        if (canary->script && !canary_passes(task, canary, false) &&
            !canary_passes(task, canary, true))
            return false;
    return true;
}

void device_health_free(DeviceHealth *health) {
    map_free(&health->complaints, free);
    for (Canary *canary = health->canaries; canary < health->canaries + CANARY_COUNT; canary++) {
        free(canary->script);
        free(canary->folder);
        strlist_free(&canary->env);
    }
}
