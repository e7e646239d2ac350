/* The driver's jobs are run one by one until one fails. If that job only starts others, as
 * llvm-foreach does, the same is done with those. */
#include "bisect/narrow/driver/failing_tool.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/driver/clang_stages.h"
#include "bisect/narrow/driver/listing.h"
#include "bisect/narrow/driver/preprocessed.h"
#include "bisect/narrow/driver/stand_in.h"
#include "build/suites/cmake/single_steps.h"

enum { DEEPEST_NESTING = 4 };

typedef struct {
    const Narrowing *narrowing;
    Scratch scratch;
    /* The innermost job that has failed so far. */
    StrList words, env;
    Attempt attempt;
} JobSearch;

static bool job_fails(Task *task, JobSearch *search, const StrList *job, const StrList *env) {
    Attempt attempt = {.passed = true};
    for (unsigned left = narrowing_repeats(search->narrowing); left && attempt.passed; left--)
        attempt = attempt_words(task, search->narrowing, job, search->scratch.folder, env);
    if (!attempt.findings.count)
        return false;
    attempt_free(&search->attempt);
    search->attempt = attempt;
    strlist_free(&search->words);
    strlist_add_all(&search->words, job);
    strlist_add_all(&search->env, env);
    return true;
}

/* Takes ownership of the listing. */
static bool one_fails(Task *task, JobSearch *search, Listing listing) {
    bool found = false;
    vec_each (job, &listing.jobs)
        found = found || (job->count && job_fails(task, search, job, &listing.env));
    listing_free(&listing);
    return found;
}

static Listing inner_jobs(Task *task, const JobSearch *search) {
    const StrList *job = &search->words;
    const char *name = path_name(job->items[0]), *folder = search->scratch.folder;
    if (str_starts(name, "llvm-foreach"))
        return listing_of_foreach(job, folder);
    if (str_starts(name, "clang-linker-wrapper"))
        return listing_of_linker_wrapper(task, search->narrowing, job, folder);
    bool driver = str_starts(name, "clang") &&
                  !word_starts_among(name, "clang-offload clang-nvl") && job->count > 1 &&
                  !str_starts(job->items[1], "-cc1");
    return driver ? listing_of_driver(task, search->narrowing, job, folder) : (Listing){0};
}

/* The failed step's command, with its output in the scratch folder. Empty if it is not just one. */
static StrList step_command(const Narrowing *narrowing, const Scratch *scratch) {
    const Suite *suite = narrowing->session->suite;
    char *output = path_join(scratch->folder, path_name(narrowing->target));
    StrList words = {0};
    if (narrowing->finding->stage == STAGE_LINK) {
        StrList objects = single_step_with_shared(suite, narrowing->target, &narrowing->objects);
        char *script = single_step_link_script(suite, narrowing->target, &objects, output);
        Commands commands = commands_parse(script, single_step_folder(suite));
        if (commands.count == 1)
            strlist_add_all(&words, &commands.items[0]);
        commands_free(&commands);
        free(script);
        strlist_free(&objects);
    } else if (narrowing->line.compiler.count) {
        words = compile_line_words(&narrowing->line, &narrowing->line.flags, "-c",
                                   narrowing->line.source, output);
    }
    command_make_absolute(&words, single_step_folder(suite));
    free(output);
    return words;
}

/* A tool that dies says nothing, and one that we have no rule for says nothing that we can compare.
 * In both cases the finding has only the driver's report of it. */
static bool is_the_failure(const JobSearch *search) {
    const Finding *finding = search->narrowing->finding;
    if (!search->words.count)
        return false;
    if (attempt_shows(&search->attempt, search->narrowing))
        return true;
    if (job_signal(&search->attempt.job))
        return finding_is(finding, "compiler-crash") || finding_is(finding, "ptxas-internal-error");
    return finding_is(findings_first(&search->attempt.findings), "unknown") && finding->tool &&
           str_starts(path_name(search->words.items[0]), finding->tool);
}

static bool find_job(Task *task, JobSearch *search, const StrList *command) {
    const char *folder = search->scratch.folder;
    bool deeper =
        one_fails(task, search, listing_of_driver(task, search->narrowing, command, folder));
    for (int depth = 0; deeper && depth < DEEPEST_NESTING; depth++)
        deeper = one_fails(task, search, inner_jobs(task, search));
    return is_the_failure(search) ||
           (one_fails(task, search, stand_in_catch(task, search->narrowing, command, folder)) &&
            is_the_failure(search));
}

static ToolCall *isolate_job(Task *task, JobSearch *search) {
    command_make_absolute(&search->words, search->scratch.folder);
    const char *signature = attempt_signature(&search->attempt);
    if (strlist_has(&search->words, "-cc1"))
        return clang_failing_stage(task, search->narrowing, &search->words, signature,
                                   search->scratch.folder);
    return tool_call_proven(task, search->narrowing, &search->words, &search->env, signature);
}

ToolCall *failing_tool_find(Task *task, const Narrowing *narrowing) {
    JobSearch search = {narrowing, .scratch = scratch_new(narrowing->session)};
    StrList command = step_command(narrowing, &search.scratch);
    ToolCall *call =
        command.count && find_job(task, &search, &command) ? isolate_job(task, &search) : NULL;
    /* For a source, the driver's command is shorter than its front end's, and suits any version. */
    ToolCall *driver =
        !call || call->kind == INPUT_SOURCE ? preprocessed_call(task, narrowing) : NULL;
    if (driver) {
        tool_call_free(call);
        call = driver;
    }
    strlist_free(&command);
    attempt_free(&search.attempt);
    strlist_free(&search.env);
    strlist_free(&search.words);
    scratch_free(&search.scratch);
    return call;
}
