/* srun's exit status cannot tell a failed command from a lost node, so it is never a verdict: the
 * supervisor on the node writes the result to a file. That file is also the job's lease. Once we
 * remove it, a supervisor that Slurm has lost sight of ends its command. */
#include "build/process/slurm.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "build/process/local_job.h"
#include "build/process/runner.h"
#include "build/process/supervisor.h"

enum { MOST_ATTEMPTS = 12 };
static const double QUERY_TIMEOUT = 120, AVOIDED_SECONDS = 600, LONGEST_PAUSE = 60;

Slurm slurm_new(const char *arguments, const char *test_arguments, const char *state) {
    Slurm slurm = {.name = str_format("ctsbisect-%.12s", digest_of(state).hex)};
    strlist_add_shell_words(&slurm.build_arguments, arguments);
    strlist_add_shell_words(&slurm.test_arguments, test_arguments ? test_arguments : arguments);
    return slurm;
}

void slurm_free(Slurm *slurm) {
    strlist_free(&slurm->build_arguments);
    strlist_free(&slurm->test_arguments);
    free(slurm->name);
    free(slurm->program);
    free(slurm->avoided.node);
}

/* How many of the words at the start of the list are an option of srun's that sets memory. */
static size_t memory_option_length(char *const *words, size_t count) {
    if (!str_starts(*words, "--mem") || str_starts(*words, "--mem-bind"))
        return 0;
    return strchr(*words, '=') || count == 1 ? 1 : 2;
}

/* A job that is retried alone gets the memory of its whole node, which srun spells --mem=0. Inside
 * an allocation, a step takes all of its node's processors and memory unless it is told otherwise,
 * and the other steps would wait for it. There --mem=0 means that the step reserves no memory. */
static void add_resources(StrList *words, const StrList *given, bool alone) {
    bool in_allocation = getenv("SLURM_JOB_ID"), limits_memory = false;
    if (alone || in_allocation)
        strlist_add(words, alone ? "--exclusive" : "--exact");
    for (size_t at = 0; at < given->count; at++) {
        size_t length = memory_option_length(given->items + at, given->count - at);
        limits_memory |= length && !alone;
        if (length && alone)
            at += length - 1;
        else
            strlist_add(words, given->items[at]);
    }
    if ((alone || in_allocation) && !limits_memory)
        strlist_add(words, "--mem=0");
}

/* The user's arguments come after ours, and so win. */
static StrList srun_words(const Slurm *slurm, const JobSpec *spec) {
    StrList words = {0};
    strlist_add_words(&words, "srun", "--nodes=1", "--ntasks=1", "--export=ALL", "--chdir=/", NULL);
    if (slurm->avoided.node && clock_now() < slurm->avoided.until)
        strlist_add_words(&words, "--exclude", slurm->avoided.node, NULL);
    add_resources(&words, spec->kind == JOB_TEST ? &slurm->test_arguments : &slurm->build_arguments,
                  spec->alone);
    strlist_add_words(&words, "--job-name", slurm->name, NULL);
    return words;
}

static bool check_arguments(Task *task, const Slurm *slurm, JobKind kind, Error *error) {
    StrList words = srun_words(slurm, &(JobSpec){.kind = kind});
    strlist_add_words(&words, "--test-only", "true", NULL);
    JobResult result;
    char *output = local_job_output(task, &words, QUERY_TIMEOUT, &result);
    bool unreachable = result.end != JOB_EXITED || strstr(output, "Unable to contact") ||
                       strstr(output, "node not available") || strstr(output, "Required node");
    if (!job_passed(&result) && !task_cancelled(task))
        error_set(unreachable ? EXIT_INCONCLUSIVE : EXIT_BAD_INPUT, error,
                  "Slurm takes no job: %s%.600s; check sinfo, and the arguments of %s",
                  result.problem, str_trim(output), kind == JOB_TEST ? "--slurm-test" : "--slurm");
    free(output);
    strlist_free(&words);
    return job_passed(&result);
}

static bool copy_program(Task *task, Slurm *slurm, Error *error) {
    slurm->program = job_scratch_file(task);
    return file_copy("/proc/self/exe", slurm->program, error) &&
           (chmod(slurm->program, 0755) == 0 || fail_errno(error, "write", slurm->program));
}

static void cancel_jobs(Task *task, void *argument) {
    const Slurm *slurm = argument;
    StrList words = {0};
    strlist_add_words(&words, "scancel", "--quiet", "--name", slurm->name, "--user", NULL);
    strlist_take(&words, str_format("%u", (unsigned)getuid()));
    free(local_job_output(task, &words, QUERY_TIMEOUT, &(JobResult){0}));
    strlist_free(&words);
}

bool slurm_start(Task *task, Slurm *slurm, Error *error) {
    char *srun = path_find_program("srun", NULL);
    bool started =
        (srun || fail_input(error, "--slurm needs srun on PATH (Debian: slurm-client)")) &&
        check_arguments(task, slurm, JOB_BUILD, error) &&
        check_arguments(task, slurm, JOB_TEST, error) && copy_program(task, slurm, error);
    free(srun);
    if (started)
        cancel_jobs(task, slurm);
    return started;
}

void slurm_stop(const Slurm *slurm) {
    if (slurm->program)
        runner_run(&(RunnerLimits){0}, cancel_jobs, (void *)slurm);
}

/* Slurm goes on choosing a dead node until it notices, which takes minutes. */
static void avoid_failed_node(Slurm *slurm, const char *output) {
    static const char MARK[] = "failed on node ";
    const char *name = strstr(output, MARK);
    if (!name) { /* the avoided one may be all that is left */
        slurm->avoided.until = 0;
        return;
    }
    name += strlen(MARK);
    str_set(&slurm->avoided.node, str_slice(name, strcspn(name, ": \n")));
    slurm->avoided.until = clock_now() + AVOIDED_SECONDS;
}

/* When Slurm kills a process of the job for its memory, srun fails although the node is well. The
 * job is then reported as killed, as it would be on this machine, unless its command passed. */
static bool read_result(const JobResult *srun, const char *output, const char *line,
                        JobResult *result) {
    bool reported = line && supervisor_read_result(line, result) && result->end != JOB_CANCELLED;
    if (job_passed(srun))
        return reported;
    if (!strcasestr(output, "Out Of Memory") && !strstr(output, "oom-kill") &&
        !strstr(output, "oom_kill"))
        return false;
    if (!reported || !job_passed(result))
        *result = (JobResult){JOB_SIGNALLED, SIGKILL, .seconds = srun->seconds};
    return true;
}

/* False if the job was lost; `result` then says how. */
static bool attempt(Task *task, Slurm *slurm, const JobSpec *spec, const StrList *command,
                    JobResult *result) {
    char *lease = job_scratch_file(task);
    Error error = {0};
    if (!file_write(lease, "", &error)) {
        *result = job_broken(error.message, "");
        free(lease);
        return true;
    }
    JobSpec remote = *spec;
    char *folder = path_absolute(spec->folder ? spec->folder : ".");
    remote.folder = folder;
    StrList words = srun_words(slurm, spec);
    strlist_add(&words, slurm->program);
    supervisor_add_arguments(&words, &remote, command, job_log_limit(task, spec), lease);
    JobResult srun;
    char *output = local_job_output(task, &words, 0, &srun);
    char *line = file_contents(lease, MEGABYTES(1));
    bool ended = read_result(&srun, output, line, result);
    if (!ended) {
        avoid_failed_node(slurm, output);
        *result = job_broken("Slurm keeps losing a job: ",
                             *output ? str_trim(output) : "it left no result");
    }
    unlink(lease);
    free(line);
    free(output);
    strlist_free(&words);
    free(folder);
    free(lease);
    return ended;
}

JobResult slurm_run(Task *task, Slurm *slurm, const JobSpec *spec, const StrList *command) {
    JobResult result = {0};
    double pause = 0.25;
    for (int left = MOST_ATTEMPTS;
         !attempt(task, slurm, spec, command, &result) && --left && !task_cancelled(task);) {
        slurm->losses++;
        task_sleep(task, pause);
        pause = fmin(2 * pause, LONGEST_PAUSE);
    }
    return result;
}
