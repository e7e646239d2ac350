/* ninja is given a manifest of ours, which includes build.ninja and adds an edge for each
 * milestone. Those edges always fail, so that they leave nothing in ninja's logs. */
#include "build/ninja/hook.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/preload.h"

__asm__(".pushsection .rodata\nPRELOAD_START: .incbin \"ninja-preload.so\"\nPRELOAD_END:\n"
        ".popsection");
extern const char PRELOAD_START[] __attribute__((visibility("hidden")));
extern const char PRELOAD_END[] __attribute__((visibility("hidden")));

static const char MILESTONE_COMMAND[] = "false ctsbisect-milestone ";
/* Each request that waits is a process and one of ninja's descriptors, so we see only so many more
 * than can run, and choose among those. */
enum { MOST_WAITING = 64, SPARE_DESCRIPTORS = 32 };

struct NinjaRun {
    Ninja ninja;
    char *pipes; /* the folder of the pipes, the manifest and the log */
    int requests, library;
    Text received;
    size_t taken; /* the bytes of `received` that were handed out */
    JobResult result;
    char *problem;
};

void ninja_goals_free(NinjaGoals *goals) {
    vec_each (milestone, &goals->milestones)
        strlist_free(&milestone->targets);
    vec_free(&goals->milestones);
    strlist_free(&goals->missing);
}

static void add_path(Text *manifest, const char *path) {
    text_add_char(manifest, ' ');
    for (; *path; path++) {
        if (strchr("$ :", *path))
            text_add_char(manifest, '$');
        text_add_char(manifest, *path);
    }
}

/* The milestones come first, because ninja 1.11 starts ready edges in the manifest's order. */
static char *manifest_for(const NinjaGoals *goals, bool includes_build) {
    Text manifest = {0};
    text_printf(&manifest, "rule ctsbisect_milestone\n  command = %s$number\n", MILESTONE_COMMAND);
    vec_each (milestone, &goals->milestones) {
        text_printf(&manifest, "build .ctsbisect-%zu: ctsbisect_milestone", milestone->number);
        vec_each (target, &milestone->targets)
            add_path(&manifest, *target);
        text_printf(&manifest, "\n  number = %zu\n", milestone->number);
    }
    text_add(&manifest, "build .ctsbisect-goals: phony");
    vec_each (milestone, &goals->milestones)
        text_printf(&manifest, " .ctsbisect-%zu", milestone->number);
    vec_each (source, &goals->missing) {
        text_add(&manifest, "\nbuild");
        add_path(&manifest, *source);
        text_add(&manifest, ": phony");
    }
    text_add(&manifest, includes_build ? "\ninclude build.ninja\n" : "\n");
    return text_take(&manifest);
}

static size_t most_open_requests(const Task *task) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t wanted = job_slots(task) + MOST_WAITING;
    size_t allowed = limit.rlim_cur > SPARE_DESCRIPTORS ? limit.rlim_cur - SPARE_DESCRIPTORS : 1;
    return wanted < allowed ? wanted : allowed;
}

/* After each line that starts with FAILED comes the command. */
static void read_log(NinjaRun *run, const char *log) {
    char *text = file_contents(log, SIZE_MAX), *cursor = text;
    bool after_failed = false;
    for (char *line; (line = str_next_line(&cursor));) {
        if (after_failed && !run->ninja.hooked) {
            text_add_bytes(&run->received, "0", sizeof "0");
            text_add_bytes(&run->received, line, strlen(line) + 1);
        }
        after_failed = str_starts(line, "FAILED: ");
        bool failed_commands = strstr(line, "subcommand") || strstr(line, "previous errors");
        if (str_starts(line, "ninja: error:") || str_starts(line, "ninja: fatal:") ||
            (str_starts(line, "ninja: build stopped:") && !failed_commands))
            str_set(&run->problem, str_dup(line));
    }
    free(text);
}

/* Depfiles are kept because a step may outlive the ninja that asked for it, and ninja would delete
 * its depfile on hearing the refusal. */
static void run_ninja(Task *task, void *argument) {
    NinjaRun *run = argument;
    bool hooked = run->ninja.hooked;
    char *manifest = path_join(run->pipes, "goals.ninja"), *log = path_join(run->pipes, "log");
    StrList words = {0}, env = {0};
    strlist_add_words(&words, run->ninja.program, "-f", manifest, "-k0", ".ctsbisect-goals", NULL);
    strlist_take(&words, str_format("-j%zu", hooked ? most_open_requests(task) : job_slots(task)));
    strlist_add_all(&env, run->ninja.env);
    strlist_add_words(&env, "CLICOLOR_FORCE", "NINJA_STATUS", NULL);
    if (hooked) {
        strlist_add(&words, "-dkeepdepfile");
        strlist_take(&env, str_format("LD_PRELOAD=/proc/%d/fd/%d", getpid(), run->library));
        strlist_take(&env, str_format(PRELOAD_FOLDER_VARIABLE "=%s", run->pipes));
    }
    char *command = strlist_command(&words);
    char *filtered = str_format("%s 2>&1 | grep -a -A1 -e '^FAILED: ' -e '^ninja: '", command);
    run->result = job_run(task, &(JobSpec){hooked ? JOB_QUERY : JOB_BUILD, hooked ? &words : NULL,
                                           filtered, run->ninja.folder, &env, log,
                                           .slots = job_slots(task), .own_temporaries = !hooked});
    read_log(run, log);
    free(filtered);
    free(command);
    strlist_free(&env);
    strlist_free(&words);
    free(log);
    free(manifest);
}

/* The library is loaded from memory, since a folder of ours may forbid execution, or have a space
 * in its path, which LD_PRELOAD cannot express. */
static bool open_hook(NinjaRun *run, Error *error) {
    char *path = path_join(run->pipes, PRELOAD_REQUESTS);
    run->library = memfd_create("ninja-preload.so", MFD_CLOEXEC);
    size_t size = (uintptr_t)PRELOAD_END - (uintptr_t)PRELOAD_START;
    if (run->library >= 0 && file_write_all(run->library, PRELOAD_START, size) &&
        mkfifo(path, 0600) == 0)
        run->requests = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    bool opened = run->requests >= 0 || fail_errno(error, "make the pipe", path);
    free(path);
    return opened;
}

NinjaRun *ninja_run_start(Task *task, const Ninja *ninja, const NinjaGoals *goals, Error *error) {
    NinjaRun *run = mem_alloc(1, sizeof *run);
    *run = (NinjaRun){*ninja, job_scratch_file(task), .requests = -1, .library = -1};
    char *path = path_join(run->pipes, "goals.ninja");
    char *manifest = manifest_for(goals, ninja->folder != NULL);
    run->ninja.folder = ninja->folder ? ninja->folder : run->pipes;
    bool ready = folder_make(run->pipes, error) && file_write(path, manifest, error) &&
                 (!ninja->hooked || open_hook(run, error));
    free(manifest);
    free(path);
    if (ready) {
        task_spawn(task, run_ninja, run);
        return run;
    }
    ninja_run_free(run);
    return NULL;
}

/* It also fails where the state folder's file system has no named pipes. */
static void try_hook(Task *task, void *argument) {
    Ninja *ninja = argument;
    NinjaGoals goals = {0};
    vec_push(&goals.milestones, (Milestone){0});
    NinjaRun *run = ninja_run_start(
        task, &(Ninja){ninja->program, NULL, ninja->env, .hooked = true}, &goals, &(Error){0});
    ninja->hooked = false;
    for (NinjaRequest request; run && !task_poll(task, run->requests, 1);)
        while (ninja_run_next(run, &request))
            ninja->hooked = true;
    ninja_run_free(run);
    ninja_goals_free(&goals);
}

void ninja_try_hook(Task *task, Ninja *ninja) {
    task_call(task, try_hook, ninja);
}

int ninja_run_descriptor(const NinjaRun *run) {
    return run->requests;
}

/* The end of the next whole request, or NULL. */
static const char *request_end(const NinjaRun *run) {
    const char *at = text_view(&run->received) + run->taken;
    const char *end = text_view(&run->received) + run->received.length;
    for (int field = 0; at && field < 2; field++)
        at = (at = memchr(at, '\0', (size_t)(end - at))) ? at + 1 : NULL;
    return at;
}

static void receive(NinjaRun *run) {
    Text rest = {0};
    text_add_bytes(&rest, text_view(&run->received) + run->taken,
                   run->received.length - run->taken);
    char block[1 << 16];
    for (ssize_t got; run->requests >= 0 && (got = read(run->requests, block, sizeof block)) > 0;)
        text_add_bytes(&rest, block, (size_t)got);
    text_free(&run->received);
    run->received = rest;
    run->taken = 0;
}

bool ninja_run_next(NinjaRun *run, NinjaRequest *request) {
    if (!request_end(run))
        receive(run);
    const char *end = request_end(run), *number = text_view(&run->received) + run->taken;
    if (!end)
        return false;
    run->taken += (size_t)(end - number);
    *request =
        (NinjaRequest){(unsigned)strtoul(number, NULL, 10), .command = number + strlen(number) + 1};
    if (str_starts(request->command, MILESTONE_COMMAND)) {
        ninja_run_answer(run, request->number, false);
        *request = (NinjaRequest){
            .milestone = strtoul(request->command + strlen(MILESTONE_COMMAND), NULL, 10)};
    }
    return true;
}

void ninja_run_answer(NinjaRun *run, unsigned number, bool passed) {
    if (!number)
        return;
    char *path = str_format("%s/%u", run->pipes, number);
    int answer = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (answer >= 0) {
        file_write_all(answer, passed ? "0\n" : "1\n", 2);
        close(answer);
    }
    free(path);
}

void ninja_run_stop(NinjaRun *run) {
    char *path = path_join(run->pipes, PRELOAD_REQUESTS);
    unlink(path);
    free(path);
}

bool ninja_run_check(const NinjaRun *run, Error *error) {
    if (run->problem)
        return fail_machine(error, "ninja cannot build %s: %s", run->ninja.folder, run->problem);
    return run->result.end == JOB_EXITED ||
           fail_machine(error, "%s did not run to its end: %s", run->ninja.program,
                        run->result.end == JOB_SIGNALLED ? strsignal(run->result.code)
                                                         : run->result.problem);
}

void ninja_run_free(NinjaRun *run) {
    if (!run)
        return;
    if (run->requests >= 0)
        close(run->requests);
    if (run->library >= 0)
        close(run->library);
    folder_remove(run->pipes, &(Error){0});
    text_free(&run->received);
    free(run->problem);
    free(run->pipes);
    free(run);
}
