/* lit writes its results only at its end, which may be hours away. So its line for each finished
 * test is followed as well. That shows progress, and saves the passes of a run that is cut short.
 */
#include "build/suites/lit/invocation.h"

#include <stdio.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/str.h"
#include "build/suites/lit/filter.h"

/* Linux takes 128 KiB in one argument. */
enum { LONGEST_FILTER = 120000 };
static const double DEFAULT_TIMEOUT = 3600, STARTUP_SECONDS = 300, POLL_SECONDS = 0.25;

typedef struct {
    const LitInvocation *invocation;
    const LitSuite *lit;
    char *results, *progress;
    Task *runner, *follower;
    JobResult job;
    FILE *lines; /* of `progress`, once lit has started */
    size_t finished;
    double last_news;
    bool stalled;
} LitRun;

size_t lit_tests_that_fit(const LitTest *const *tests, size_t count) {
    enum { FOR_BRANCHING = 6 };
    size_t length = 0, taken = 0;
    for (const char *previous = ""; taken < count; previous = tests[taken++]->full_name) {
        const char *name = tests[taken]->full_name;
        while (*name && *name == *previous++)
            name++;
        length += 2 * strlen(name) + FOR_BRANCHING; /* each character may need a backslash */
        if (taken && length > LONGEST_FILTER)
            break;
    }
    return taken;
}

/* Named by its path, a single test spares lit the search through the whole suite. The list of tests
 * is one shard already, which lit must not divide again. */
static void add_selection(StrList *words, const LitSuite *lit, const LitTests *tests) {
    StrList names = {0};
    vec_each_pointer (test, tests)
        strlist_add(&names, test->full_name);
    char *filter = lit_filter_for(&names);
    strlist_take(words, str_format("--filter=%s", filter));
    const char *input = tests->count == 1 ? tests->items[0]->input : NULL;
    strlist_add_words(words, "--num-shards=1", "--run-shard=1", str_or(input, lit->folder), NULL);
    free(filter);
    strlist_free(&names);
}

char *lit_script_for(const LitSuite *lit, const LitTest *test) {
    StrList words = {0};
    strlist_add(&words, lit->program);
    strlist_add_all(&words, &lit->options);
    strlist_add_words(&words, "-vv", "-j1", NULL);
    add_selection(&words, lit, &(LitTests){&test, 1, 1});
    char *script = strlist_command(&words);
    strlist_free(&words);
    return script;
}

/* The shorter of the suite's limit and ours. Our default yields to any limit of the suite's. */
static double time_limit(const LitRun *run) {
    double given = run->invocation->suite->spec.test_timeout, own = run->lit->own_limit;
    return given > 0 && own > 0 ? fmin(given, own)
           : given > 0          ? given
           : own > 0            ? own
                                : DEFAULT_TIMEOUT;
}

/* The user's -j comes after ours, and so wins. --show-all makes lit announce passes even under -s,
 * and grep keeps their output off the disk. */
static char *script_for(const LitRun *run, size_t workers) {
    const LitSuite *lit = run->lit;
    StrList words = {0};
    strlist_add(&words, lit->program);
    strlist_take(&words, str_format("-j%zu", workers));
    strlist_add_all(&words, &lit->options);
    strlist_add_words(&words, "-vv", "--show-all", "--no-progress-bar", "-o", run->results, NULL);
    if (run->invocation->alone)
        strlist_add(&words, "-j1");
    if (!lit->limits_time) /* so that the first unfinished test is one that hangs */
        strlist_add(&words, "--order=lexical");
    else if (time_limit(run) != lit->own_limit)
        strlist_take(&words, str_format("--timeout=%.0f", ceil(time_limit(run))));
    add_selection(&words, lit, &run->invocation->tests);
    char *command = strlist_command(&words), *progress = str_shell_word(run->progress);
    char *script = str_format("%s | LC_ALL=C grep -aE --line-buffered "
                              "'^[A-Z]+: .* :: .* \\([0-9]+ of [0-9]+[,)]' >%s",
                              command, progress);
    free(progress);
    free(command);
    strlist_free(&words);
    return script;
}

/* The shards and cases of a GoogleTest program are named as if it were their folder. */
static const LitTest *test_named(const LitSuite *lit, const char *full_name) {
    char *name = str_dup(full_name), *slash;
    const LitTest *test;
    while (!(test = map_get(&lit->by_name, name)) && (slash = strrchr(name, '/')))
        *slash = '\0';
    free(name);
    return test;
}

/* Under --no-gtest-sharding the name of a case lacks its program, which only its script shows. */
static const LitTest *program_in_script(const LitSuite *lit, const char *output) {
    static const char HEADING[] = "Script:\n--\n";
    const char *end = str_starts(output, HEADING) ? strstr(output, " --gtest_filter=") : NULL;
    if (!end)
        return NULL;
    char *path = str_slice(output + strlen(HEADING), (size_t)(end - output) - strlen(HEADING));
    const LitTest *test = map_get(&lit->by_source, path);
    free(path);
    return test;
}

static void take_result(void *self, const LitResult *result) {
    const LitRun *run = self;
    const LitTest *test = test_named(run->lit, result->name);
    test = test ? test : program_in_script(run->lit, result->output);
    if (test)
        run->invocation->reported(run->invocation->self, test, result);
}

/* Takes "CODE: name (3 of 9)". A test may print such a line too, so it counts only with the next
 * number. */
static void take_line(LitRun *run, char *line) {
    char *name = strstr(line, ": "), *count = strrchr(line, '(');
    if (!name || !count || count < name + 3 || strtoull(count + 1, NULL, 10) != run->finished + 1)
        return;
    *name = count[-1] = '\0';
    const LitTest *test = test_named(run->lit, name + 2);
    if (!test)
        return;
    run->finished++;
    run->last_news = clock_now();
    run->invocation->announced(run->invocation->self, test, line);
}

static void read_progress(LitRun *run) {
    if (!run->lines) {
        run->last_news = clock_now();
        run->lines = fopen(run->progress, "re");
    }
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; run->lines && (length = getline(&line, &capacity, run->lines)) > 0;) {
        if (line[length - 1] != '\n') { /* the rest of it is still to come */
            fseek(run->lines, -length, SEEK_CUR);
            break;
        }
        take_line(run, line);
    }
    if (run->lines)
        clearerr(run->lines);
    free(line);
}

static void follow(Task *task, void *argument) {
    LitRun *run = argument;
    double patience = time_limit(run) + (run->lit->limits_time ? STARTUP_SECONDS : 0);
    while (!task_cancelled(task) && !run->stalled) {
        read_progress(run);
        run->stalled = clock_now() - run->last_news > patience;
        if (run->stalled)
            task_cancel(run->runner);
        else
            task_sleep(task, POLL_SECONDS);
    }
    run->follower = NULL;
}

/* A lit with several tests takes all the slots of its machine. So no second lit runs tests of the
 * same parallelism group beside it. */
static void run_lit(Task *task, void *argument) {
    LitRun *run = argument;
    const LitInvocation *invocation = run->invocation;
    bool single = invocation->tests.count == 1 && invocation->tests.items[0]->shards <= 1;
    bool takes_all = !single && job_hosts(task) == 1;
    char *script = script_for(run, single ? 1 : job_tests_inside(task));
    run->job = job_run(task, &(JobSpec){JOB_TEST, .script = script, .env = &run->lit->env,
                                        .folder = invocation->suite->spec.work,
                                        .log = invocation->log, .alone = invocation->alone,
                                        .slots = takes_all ? job_slots(task) : 1});
    free(script);
    if (run->follower)
        task_cancel(run->follower);
}

static void run_and_follow(Task *task, void *argument) {
    LitRun *run = argument;
    run->runner = task_spawn(task, run_lit, run);
    run->follower = task_spawn(task, follow, run);
    while (task_wait(task)) {
    }
}

LitEnd lit_invoke(Task *task, const LitInvocation *invocation) {
    LitRun run = {invocation, invocation->suite->own, .results = job_scratch_file(task),
                  .progress = job_scratch_file(task)};
    task_call(task, run_and_follow, &run);
    read_progress(&run);
    LitEnd end = {run.job, lit_read_results(run.results, job_log_size(task), take_result, &run)};
    if (run.stalled)
        end.job = (JobResult){JOB_TIMED_OUT, .seconds = time_limit(&run)};
    if (run.lines)
        fclose(run.lines);
    unlink(run.results);
    unlink(run.progress);
    free(run.results);
    free(run.progress);
    return end;
}
