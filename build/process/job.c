/* Waits until a job may start, and sends it to this machine or to Slurm. */
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/process/local_job.h"
#include "build/process/runner_internal.h"

/* Linux takes 128 KiB in one argument. */
enum { LONGEST_ARGUMENT = 100000 };

static JobResult supervise(Task *task, const JobSpec *spec, const StrList *command) {
    Slurm *slurm = task->runner->limits.slurm;
    return slurm && spec->kind != JOB_QUERY ? slurm_run(task, slurm, spec, command)
                                            : local_job_run(task, spec, command);
}

static JobResult run_script(Task *task, const JobSpec *spec) {
    char *file = strlen(spec->script) > LONGEST_ARGUMENT ? job_scratch_file(task) : NULL;
    StrList command = {0};
    strlist_add_words(&command, "/bin/sh", file ? file : "-c", file ? NULL : spec->script, NULL);
    Error error = {0};
    JobResult result = !file || file_write(file, spec->script, &error)
                           ? supervise(task, spec, &command)
                           : job_broken(error.message, "");
    if (file)
        unlink(file);
    free(file);
    strlist_free(&command);
    return result;
}

JobResult job_run(Task *task, const JobSpec *spec) {
    Claim claim = {.task = task, .spec = spec};
    JobResult result = {0};
    if (spec->kind != JOB_QUERY)
        claim_await(&claim);
    if (!task->cancelled)
        result = spec->words ? supervise(task, spec, spec->words) : run_script(task, spec);
    if (spec->kind != JOB_QUERY)
        claim_release(&claim);
    result.ran_alone = claim.admitted && !claim.had_company;
    /* Whatever cancelled us may have hit the command first, so how it ended says nothing. */
    return task->cancelled ? (JobResult){.end = JOB_CANCELLED} : result;
}

char *job_output(Task *task, const JobSpec *spec, JobResult *result) {
    char *log = job_scratch_file(task);
    JobSpec logged = *spec;
    logged.log = log;
    *result = job_run(task, &logged);
    return scratch_log_take(log);
}

size_t job_slots(const Task *task) {
    return task->runner->limits.slots;
}

static size_t test_slots(const RunnerLimits *limits) {
    return limits->test_slots && limits->test_slots < limits->slots ? limits->test_slots
                                                                    : limits->slots;
}

size_t job_tests_inside(const Task *task) {
    return task->runner->limits.slurm ? 1 : test_slots(&task->runner->limits);
}

size_t job_hosts(const Task *task) {
    return task->runner->limits.slurm ? test_slots(&task->runner->limits) : 1;
}
