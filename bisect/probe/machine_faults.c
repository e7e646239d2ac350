/* A failure that may come from a crowded machine is tried again alone. One that shows a broken
 * machine ends the probe without a verdict. */
#include "bisect/probe/machine_faults.h"

#include <signal.h>
#include <unistd.h>

#include "build/process/machine.h"

enum { LEAST_FREE_DISK = 1 << 16, MOST_RETRIES = 12 };

/* When a CI runner is cancelled, its signal may reach a job before it reaches us. */
static bool was_terminated(const Step *step) {
    bool own_status = step->job.end == JOB_EXITED && step->stage == STAGE_RUN;
    int signal = own_status ? 0 : job_signal(&step->job);
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

static Reaction retry_alone(const Run *run, const Step *step, const char *why) {
    progress_note(run->progress, "%s %s; trying it again alone",
                  step->target ? step->target : "a probe", why);
    unlink(step->log);
    return REACT_RETRY_ALONE;
}

Reaction machine_check_failure(ProbeRecord *record, const Step *step, const Finding *root_cause) {
    const Suite *suite = record->suite;
    Error changed = {0};
    if (suite && suite->spec.kind->intact && !suite->spec.kind->intact(suite, &changed))
        return record_broken(record, step, changed.message);
    if (finding_is(root_cause, "disk-full") ||
        (step->stage != STAGE_RUN && machine_free_disk(step->folder) < LEAST_FREE_DISK &&
         access(step->folder, W_OK) == 0))
        return record_broken(record, step, "the disk is full");
    bool retry = !step->alone && step->attempt < MOST_RETRIES;
    if (finding_is(root_cause, "out-of-memory"))
        return retry ? retry_alone(record->run, step, "ran out of memory") : REACT_GO_ON;
    if (root_cause && class_blames_machine(root_cause->class))
        return retry ? retry_alone(record->run, step, "met a fault of the machine")
                     : record_broken(record, step, "the machine is at fault");
    return retry && was_terminated(step) ? retry_alone(record->run, step, "was terminated")
                                         : REACT_GO_ON;
}
