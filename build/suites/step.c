#include "build/suites/step.h"

#include <unistd.h>

static void run_job(Task *task, Step *step, const JobSpec *job, const StepHooks *hooks) {
    step->job = job_run(task, job);
    bool cancelled = step->job.end == JOB_CANCELLED;
    step->failed = !cancelled && !job_passed(&step->job);
    if (!cancelled && hooks && hooks->after)
        hooks->after(hooks->self, step);
    if (task_cancelled(task)) { /* a hook may have waited for a job of its own */
        step->job.end = JOB_CANCELLED;
        step->failed = false;
    }
}

static Reaction attempt(Task *task, const Probing *probing, Step *step, JobSpec job,
                        const StepHooks *hooks) {
    const Observer *observer = probing->observer;
    char *log = suite_new_log(probing->suite, step->target ? step->target : stage_name(step->stage),
                              probing->error);
    step->failed = true;
    if (!log)
        return REACT_STOP;
    step->log = job.log = log;
    job.alone = step->alone;
    job.memory = observer->peak_memory(observer->self, step->stage, step->target);
    if (hooks && hooks->before)
        hooks->before(hooks->self, step, &job);
    if (!hooks || !hooks->recall || !hooks->recall(hooks->self, step))
        run_job(task, step, &job, hooks);
    bool cancelled = step->job.end == JOB_CANCELLED;
    Reaction reaction =
        cancelled ? REACT_GO_ON : observer->step_finished(task, observer->self, step);
    if (!step->failed)
        unlink(log);
    free(log);
    step->log = NULL;
    return reaction;
}

Reaction step_run(Task *task, const Probing *probing, Step *step, JobSpec job,
                  const StepHooks *hooks) {
    job.folder = step->folder;
    job.env = step->env;
    job.own_temporaries = step->stage == STAGE_COMPILE || step->stage == STAGE_LINK;
    if (!job.words && !job.script)
        job.script = step->script;
    bool always_alone = step->alone;
    for (step->attempt = 0;; step->attempt++) {
        Reaction reaction = attempt(task, probing, step, job, hooks);
        if (reaction != REACT_RETRY && reaction != REACT_RETRY_ALONE)
            return reaction;
        step->alone = always_alone || reaction == REACT_RETRY_ALONE;
    }
}
