/* An offloading compile is several jobs of clang, one for each device and one for the host, and
 * each counts its own passes. So the limit is given to the jobs and not to the driver. They are
 * optimised one after another until the test fails, and then that job's passes are bisected. */
#include "bisect/narrow/wrong_code/pass_limit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "bisect/narrow/driver/listing.h"
#include "bisect/narrow/wrong_code/rebuild.h"
#include "build/suites/cmake/single_steps.h"

enum { NO_LIMIT = -1 };

typedef struct {
    Narrowing *narrowing;
    Scratch scratch;
    Listing listing;
    const BuildSteps *steps;
    StrList files;
    size_t job; /* the one that is limited; those before it have run in full */
    /* The last pass that it ran, as LLVM words it, and its number. */
    char *last_pass;
    long last_number;
} PassSearch;

static bool is_clang(const StrList *job) {
    return job->count > 1 && str_equal(job->items[1], "-cc1");
}

static void add_job(Text *script, const StrList *job, long limit, bool traced) {
    char *command = strlist_command(job);
    text_add(script, command);
    if (is_clang(job))
        text_printf(script, " -mllvm -opt-bisect-limit=%ld 2>%s", limit,
                    traced ? "trace" : "/dev/null");
    text_add(script, " || exit\n");
    free(command);
}

/* The line reads "BISECT: running pass (12) NAME on UNIT". */
static void read_last_pass(PassSearch *search) {
    char *path = path_join(search->scratch.folder, "last"),
         *line = file_contents(path, MEGABYTES(1));
    char *number = line ? strchr(line, '(') : NULL, *end = NULL;
    search->last_number = number ? strtol(number + 1, &end, 10) : 0;
    str_set(&search->last_pass, end && *end ? str_dup(str_trim(end + 1)) : NULL);
    free(line);
    free(path);
}

static Outcome try_limit(Task *task, PassSearch *search, long limit) {
    Text script = {0};
    for (size_t at = search->job; at < search->listing.jobs.count; at++)
        add_job(&script, &search->listing.jobs.items[at], at == search->job ? limit : 0,
                at == search->job);
    text_add(&script, "grep -a '^BISECT: running pass' trace | tail -n 1 >last\n");
    Attempt attempt = attempt_run(task, search->narrowing,
                                  &(AttemptSpec){script.bytes, .folder = search->scratch.folder});
    read_last_pass(search);
    Outcome outcome = attempt.passed
                          ? rebuild_outcome(task, search->narrowing, search->steps, &search->files)
                          : OUTCOME_UNKNOWN;
    progress_note(search->narrowing->session->run->progress, "job %zu up to pass %ld: %s",
                  search->job + 1, search->last_number, OUTCOME_NAMES[outcome]);
    attempt_free(&attempt);
    text_free(&script);
    return outcome;
}

/* The unit is "f", "(f)", "function (f)", "[module]" or a loop. */
static char *function_in(const char *unit) {
    const char *within = strstr(unit, "function ");
    const char *name = within ? within + strlen("function ") : unit;
    name += *name == '(';
    bool named = within || (*name && *name != '[' && !strchr(name, ' '));
    return named ? str_slice(name, strcspn(name, " )")) : NULL;
}

static void report(const PassSearch *search, const char *pass, long number) {
    Finding *finding = search->narrowing->finding;
    const char *on = strstr(pass, " on ");
    const char *target = command_value(&search->listing.jobs.items[search->job], "-triple");
    str_set(&finding->pass, str_slice(pass, on ? (size_t)(on - pass) : strlen(pass)));
    str_set(&finding->function, on ? function_in(on + strlen(" on ")) : NULL);
    narrowing_note(search->narrowing,
                   "In the compile for %s, it passes with -mllvm -opt-bisect-limit=%ld and fails "
                   "with %ld: %.1500s.",
                   str_or(target, "the host"), number - 1, number, pass);
}

/* The job fails in full, and passes with no optional pass. */
static void bisect_job(Task *task, PassSearch *search) {
    long good = 0, bad = search->last_number;
    char *pass = str_dup(search->last_pass);
    bool good_was_seen = true;
    while (bad - good > 1 && !run_halted(task, search->narrowing->session->run)) {
        long middle = good + (bad - good) / 2;
        Outcome outcome = try_limit(task, search, middle);
        if (outcome == OUTCOME_FAIL) {
            bad = middle;
            str_set(&pass, str_dup(search->last_pass));
        } else {
            good = middle;
            good_was_seen = outcome == OUTCOME_PASS;
        }
    }
    if (bad - good == 1 && good_was_seen && pass)
        report(search, pass, bad);
    else if (!run_halted(task, search->narrowing->session->run))
        narrowing_note(search->narrowing,
                       "It fails with -opt-bisect-limit=%ld, and in another way just below that, "
                       "so no pass is named.",
                       bad);
    free(pass);
}

static bool next_clang_job(PassSearch *search, size_t from) {
    for (search->job = from; search->job < search->listing.jobs.count; search->job++)
        if (is_clang(&search->listing.jobs.items[search->job]))
            return true;
    return false;
}

/* Returns why no pass can be named, or NULL. */
static const char *search_jobs(Task *task, PassSearch *search) {
    if (!next_clang_job(search, 0))
        return "only compilers that are built on clang can limit their passes";
    Outcome outcome = try_limit(task, search, 0);
    if (outcome == OUTCOME_FAIL)
        return "it fails even with -opt-bisect-limit=0. The cause lies in the front end, in a pass "
               "that cannot be skipped, or in a later tool such as the device's own compiler";
    while (outcome == OUTCOME_PASS && (outcome = try_limit(task, search, NO_LIMIT)) == OUTCOME_PASS)
        if (!next_clang_job(search, search->job + 1))
            break;
    if (outcome != OUTCOME_FAIL)
        return "it does not show in the same way under -opt-bisect-limit";
    bisect_job(task, search);
    return NULL;
}

void pass_limit_search(Task *task, Narrowing *narrowing, const CompileLine *line,
                       const BuildSteps *steps, const StrList *files, size_t place) {
    PassSearch search = {narrowing, .scratch = scratch_new(narrowing->session), .steps = steps};
    strlist_add_all(&search.files, files);
    str_set(&search.files.items[place], path_join(search.scratch.folder, "limited.o"));
    StrList command =
        compile_line_words(line, &line->flags, "-c", line->source, search.files.items[place]);
    command_make_absolute(&command, single_step_folder(narrowing->session->suite));
    search.listing = listing_of_driver(task, narrowing, &command, search.scratch.folder);
    const char *obstacle = search_jobs(task, &search);
    if (obstacle && !run_halted(task, narrowing->session->run))
        narrowing_note(narrowing, "No pass is named, since %s.", obstacle);
    free(search.last_pass);
    strlist_free(&command);
    strlist_free(&search.files);
    listing_free(&search.listing);
    scratch_free(&search.scratch);
}
