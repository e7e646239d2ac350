/* A failure that may come from a crowded machine is tried again alone. One that shows a broken
 * machine ends the probe without a verdict.
 *
 * A compiler that speaks of a full disk is believed. A test may print anything, so its words only
 * say where to look: at the disks, at the list of devices, and at what the other tests do. */
#include "bisect/probe/machine_faults.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/process/machine.h"

enum { LEAST_FREE_DISK = 1 << 16, MOST_RETRIES = 12 };
/* A test that ran out of space may have freed some as it ended. */
static const uint64_t ROOM_FOR_A_TEST = MEGABYTES(16);
static const char DISK_FULL[] = "the disk is full", MACHINE_AT_FAULT[] = "the machine is at fault";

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

static bool has_less_room(const char *folder, uint64_t bytes) {
    return folder && machine_free_disk(folder) < bytes && access(folder, W_OK) == 0;
}

/* Runtimes keep their kernel caches below the home folder. */
static bool a_disk_of_the_test_is_full(const ProbeRecord *record, const Step *step) {
    const char *folders[] = {
        step->folder, record->run->state, str_or(environment_get(step->env, "TMPDIR"), "/tmp"),
        environment_get(step->env, "XDG_CACHE_HOME"), environment_get(step->env, "HOME")};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (has_less_room(folders[i], ROOM_FOR_A_TEST))
            return true;
    return false;
}

/* Whether it says that the machine lacks a device, a library, a licence or the like. */
static bool is_complaint(const Finding *cause) {
    return finding_is(cause, "no-device") || finding_is(cause, "infrastructure");
}

static bool another_test_agrees(DeviceHealth *health, const char *test, const Finding *cause) {
    const char *first = map_get(&health->complaints, cause->signature);
    if (!first)
        map_put(&health->complaints, cause->signature, str_dup(test));
    return first && !str_equal(first, test);
}

const char *machine_fault(Task *task, DeviceHealth *health, const ProbeRecord *record,
                          const Step *step, const char *test, const Finding *root_cause) {
    if (finding_is(root_cause, "disk-full"))
        return a_disk_of_the_test_is_full(record, step) ? DISK_FULL : NULL;
    if (!is_complaint(root_cause))
        return NULL;
    if (!device_still_works(task, health))
        return task_cancelled(task) ? NULL : DEVICE_STOPPED_WORKING;
    if (finding_is(root_cause, "no-device") && device_can_be_asked(health))
        return NULL;
    /* Tests that need no device pass without one, so their passes do not clear the machine. */
    return !record->units || another_test_agrees(health, test, root_cause) ? MACHINE_AT_FAULT
                                                                           : NULL;
}

static Reaction check_test(Task *task, DeviceHealth *health, ProbeRecord *record, const Step *step,
                           const Finding *root_cause) {
    const char *fault = machine_fault(task, health, record, step,
                                      str_or(step->test, str_or(step->target, "")), root_cause);
    return fault ? record_broken(record, step, fault) : REACT_GO_ON;
}

Reaction machine_check_failure(Task *task, DeviceHealth *health, ProbeRecord *record,
                               const Step *step, const Finding *root_cause) {
    const Suite *suite = record->suite;
    bool test = step->stage == STAGE_RUN, retry = !step->alone && step->attempt < MOST_RETRIES;
    Error changed = {0};
    if (suite && suite->spec.kind->intact && !suite->spec.kind->intact(suite, &changed))
        return record_broken(record, step, changed.message);
    if (!test &&
        (finding_is(root_cause, "disk-full") || has_less_room(step->folder, LEAST_FREE_DISK)))
        return record_broken(record, step, DISK_FULL);
    if (finding_is(root_cause, "out-of-memory"))
        return retry ? retry_alone(record->run, step, "ran out of memory") : REACT_GO_ON;
    if (is_complaint(root_cause) && retry)
        return retry_alone(record->run, step, "met a fault of the machine");
    if (root_cause && class_blames_machine(root_cause->class))
        return test ? check_test(task, health, record, step, root_cause)
                    : record_broken(record, step, MACHINE_AT_FAULT);
    return retry && was_terminated(step) ? retry_alone(record->run, step, "was terminated")
                                         : REACT_GO_ON;
}

void machine_acquit(const DeviceHealth *health, UnitRecord *unit, const JobResult *job,
                    Finding *root_cause) {
    if (!device_has_passed_a_test(health) &&
        (is_complaint(root_cause) || finding_is(root_cause, "device-error"))) {
        unit->provisional = true;
    } else if (is_complaint(root_cause) || finding_is(root_cause, "disk-full")) {
        str_set(&root_cause->class,
                str_dup(job->end == JOB_SIGNALLED ? "test-crash" : "test-failure"));
        str_set(&root_cause->advice, str_dup(class_advice(root_cause->class)));
    }
}

void machine_review_survey(const DeviceHealth *health, ProbeRecord *record) {
    for (size_t unit = 0; unit < record->suite->units.count; unit++)
        vec_each_pointer (finding, &record->units[unit].findings) {
            if (device_has_passed_a_test(health) || !is_complaint(finding))
                continue;
            Finding *cause = finding_copy(finding);
            strlist_free(&cause->categories);
            findings_free(&record->findings);
            vec_push(&record->findings, cause);
            error_set(EXIT_INCONCLUSIVE, record->run->error, "%s: %s", MACHINE_AT_FAULT,
                      cause->message);
            return;
        }
}
