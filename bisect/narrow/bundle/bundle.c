/* Nothing is said to reproduce until it has: each script is run from a copy, and kept only if it
 * shows the signature. The last resort is a script that uses the build. */
#include "bisect/narrow/bundle/bundle.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/diff.h"
#include "bisect/narrow/bundle/from_source.h"
#include "bisect/narrow/bundle/issue.h"
#include "bisect/narrow/bundle/portable_script.h"
#include "bisect/narrow/reduce/reduce.h"
#include "build/process/environment.h"

static const char REPRODUCE[] = "reproduce.sh", FROM_SOURCE[] = "from-source.sh",
                  REDUCED[] = "reduced.sh";

static bool halted(const Task *task, const Bundle *bundle) {
    return run_halted(task, bundle->folder.narrowing->session->run);
}

static void add_tool_command(PortableScript *script, const Narrowing *narrowing,
                             const ToolCall *call, const char *input) {
    char *tool = portable_tool(script, call->words.items[0]);
    StrList variables = environment_recorded(&narrowing->session->suite->spec.env), names = {0};
    strlist_add_all(&variables, &call->env);
    portable_add_exports(script, &variables);
    portable_prefer_toolchain(script);
    strlist_add(&names, input);
    strlist_add_all(&names, &(StrList){call->inputs.items + 1, .count = call->inputs.count - 1});
    char *words = strlist_command(&names),
         *command = tool_call_command(call, narrowing, tool, input);
    text_printf(&script->body, "(cd \"$here\" && cp %s \"$work\") || exit " CANNOT_TELL "\n",
                words);
    unsigned runs = narrowing_repeats(narrowing);
    if (runs > 1)
        text_printf(&script->body, "for run in $(seq \"${RUNS:-%u}\"); do\n    %s || exit\ndone\n",
                    runs, command);
    else
        text_printf(&script->body, "%s\n", command);
    free(command);
    free(words);
    strlist_free(&names);
    strlist_free(&variables);
    free(tool);
}

/* If the run is halted, the script stays unproved. */
static bool add_tool_script(Task *task, Bundle *bundle, const ToolCall *call, const char *name,
                            const char *input) {
    const Narrowing *narrowing = bundle->folder.narrowing;
    PortableScript script = portable_new(narrowing->session->suite);
    add_tool_command(&script, narrowing, call, input);
    char *text = portable_text(&script, name, "Runs the failing tool alone, on its own input.");
    bundle_put(&bundle->folder, name, text);
    Attempt attempt =
        bundle_run(task, &bundle->folder, &(BundleRun){name, .sought = call->signature});
    bool shows = str_equal(attempt_signature(&attempt), call->signature);
    if (shows || halted(task, bundle)) {
        char *tool = str_shell_word(path_name(call->words.items[0]));
        str_set(&bundle->command, tool_call_command(call, narrowing, tool, input));
        str_set(&bundle->input, str_dup(input));
        free(tool);
    } else {
        bundle_remove(&bundle->folder, name);
    }
    attempt_free(&attempt);
    free(text);
    portable_free(&script);
    return shows;
}

static bool add_tool(Task *task, Bundle *bundle, const ToolCall *call) {
    vec_each_pointer (name, &call->inputs) {
        char *path = path_join(call->scratch.folder, name);
        bundle_copy_input(&bundle->folder, path, name);
        free(path);
    }
    return add_tool_script(task, bundle, call, REPRODUCE, call->inputs.items[0]);
}

/* Returns FAIL if it shows the failure, and UNKNOWN if it fails otherwise. */
static Outcome prove_source(Task *task, Bundle *bundle, const char *name, unsigned runs) {
    Narrowing *narrowing = bundle->folder.narrowing;
    char *log = job_scratch_file(task);
    Attempt attempt = bundle_run(
        task, &bundle->folder, &(BundleRun){name, NULL, narrowing->finding->signature, runs, log});
    Outcome outcome = attempt.passed                       ? OUTCOME_PASS
                      : attempt_shows(&attempt, narrowing) ? OUTCOME_FAIL
                                                           : OUTCOME_UNKNOWN;
    FlakeRate rate;
    if (outcome == OUTCOME_FAIL && from_source_rate(log, &rate) && rate.failures < rate.runs)
        finding_set_flaky(narrowing->finding, rate.failures, rate.runs);
    if (outcome == OUTCOME_FAIL)
        str_set(&bundle->source_log, file_contents(log, MEGABYTES(64)));
    if (outcome == OUTCOME_UNKNOWN && attempt.findings.count)
        progress_note(narrowing->session->run->progress, "%s fails otherwise: %.300s", name,
                      attempt.findings.items[0]->message);
    attempt_free(&attempt);
    unlink(log);
    free(log);
    return outcome;
}

/* A pass may mean that the failure comes only sometimes, and anything else that a test lacks its
 * data. A script that had to be repeated is written again, so that it repeats by default. */
static bool add_sources(Task *task, Bundle *bundle, const char *name) {
    const Narrowing *narrowing = bundle->folder.narrowing;
    bool runs_test = narrowing->finding->stage == STAGE_RUN;
    Outcome outcome = OUTCOME_UNKNOWN;
    for (int with_data = 0;
         with_data <= runs_test && outcome != OUTCOME_FAIL && !halted(task, bundle); with_data++) {
        if (!from_source_write(task, &bundle->folder, name, with_data))
            return false;
        outcome = prove_source(task, bundle, name, 0);
        if (outcome != OUTCOME_PASS || narrowing_repeats(narrowing) > 1)
            continue;
        outcome = prove_source(task, bundle, name, probe_passes_needed(narrowing->session->run));
        if (outcome == OUTCOME_FAIL)
            from_source_write(task, &bundle->folder, name, with_data);
    }
    if (outcome != OUTCOME_FAIL && !halted(task, bundle))
        bundle_remove(&bundle->folder, name);
    return outcome == OUTCOME_FAIL;
}

/* Narrowing has just seen this command fail, and a time limit is part of it. */
static bool add_own_script(Task *task, Bundle *bundle) {
    const Narrowing *narrowing = bundle->folder.narrowing;
    const char *own = narrowing->finding->reproduce;
    char *text = own ? file_contents(own, MEGABYTES(64)) : NULL;
    bool written = text && bundle_put(&bundle->folder, REPRODUCE, text), fails = false;
    for (unsigned left = narrowing_repeats(narrowing); written && left && !fails; left--) {
        Attempt attempt = bundle_run(task, &bundle->folder, &(BundleRun){.script = REPRODUCE});
        fails = attempt.job.end == JOB_SIGNALLED ||
                (attempt.job.end == JOB_EXITED && attempt.job.code && attempt.job.code != 125);
        attempt_free(&attempt);
    }
    free(text);
    return fails;
}

static void add_scripts(Task *task, Bundle *bundle, const ToolCall *call) {
    const SuiteKind *kind = bundle->folder.narrowing->session->suite->spec.kind;
    bool alone = call && add_tool(task, bundle, call);
    bundle->from_source = kind == &CMAKE_SUITE && add_sources(task, bundle, FROM_SOURCE);
    if (bundle->from_source && !alone)
        bundle_put(&bundle->folder, REPRODUCE,
                   "#!/bin/sh\n"
                   "# This failure has no smaller input than the suite's own sources.\n"
                   "exec \"$(dirname \"$0\")/from-source.sh\" \"$@\"\n");
    bundle->standalone = alone || bundle->from_source ||
                         (kind == &BINARIES_SUITE && add_sources(task, bundle, REPRODUCE));
    bundle->proven = bundle->standalone ||
                     (!(bundle->command && halted(task, bundle)) && add_own_script(task, bundle));
}

static void say_what_is_missing(const Bundle *bundle, const char *path) {
    Narrowing *narrowing = bundle->folder.narrowing;
    bool builds = narrowing->session->suite->spec.kind == &CMAKE_SUITE;
    if (!bundle->proven)
        result_set_inconclusive(narrowing->session->result,
                                "the script in %s did not show the failure", path);
    else if (!bundle->standalone)
        narrowing_note(
            narrowing,
            "It did not show apart from the suite, so the bundle's script uses the suite.");
    else if (builds && !bundle->from_source)
        narrowing_note(
            narrowing,
            "It did not show from a copy of its sources, so the bundle has no from-source.sh.");
    char *masked = strlist_join(&bundle->folder.masked, ", ");
    if (*masked)
        narrowing_note(narrowing, "What looks like a secret was kept out of the bundle's %.1500s.",
                       masked);
    free(masked);
}

Bundle *bundle_write(Task *task, Narrowing *narrowing, const ToolCall *call, const char *path) {
    Run *run = narrowing->session->run;
    Bundle *bundle = mem_alloc(1, sizeof *bundle);
    bundle->folder = (BundleFolder){narrowing, .path = str_dup(path)};
    char *shown = path_for_display(path);
    progress_phase(run->progress, "writing and proving %s", shown);
    if (folder_make(path, run->error))
        add_scripts(task, bundle, call);
    if (!halted(task, bundle))
        say_what_is_missing(bundle, shown);
    str_set(&narrowing->finding->narrow.bundle, shown);
    narrowing->finding->narrow.standalone = optional_flag(bundle->standalone);
    return bundle;
}

/* NULL without spirv-dis, which comes in one package with spirv-reduce. */
static char *disassemble(Task *task, const char *path) {
    static const double TIMEOUT = 60;
    StrList words = {0};
    strlist_add_words(&words, "spirv-dis", path, NULL);
    JobResult result;
    char *text = job_output(task, &(JobSpec){JOB_QUERY, &words, .timeout = TIMEOUT}, &result);
    if (!job_passed(&result))
        str_set(&text, NULL);
    strlist_free(&words);
    return text;
}

void bundle_reduce(Task *task, Bundle *bundle, ToolCall *call) {
    Narrowing *narrowing = bundle->folder.narrowing;
    progress_phase(narrowing->session->run->progress, "reducing %s", call->inputs.items[0]);
    char *name = reduce_input(task, narrowing, call, call->scratch.folder);
    if (!name)
        return;
    char *path = path_join(call->scratch.folder, name);
    bool shows = bundle_copy_input(&bundle->folder, path, name) &&
                 (add_tool_script(task, bundle, call, REDUCED, name) || halted(task, bundle));
    str_set(&path, path_join(bundle->folder.path, name));
    if (shows) {
        str_set(&narrowing->finding->narrow.reduced, path_for_display(path));
        bundle->disassembly = call->kind == INPUT_SPIRV ? disassemble(task, path) : NULL;
    } else {
        bundle_remove(&bundle->folder, name);
        result_set_inconclusive(narrowing->session->result,
                                "the reduced input did not show the failure");
    }
    if (shows && halted(task, bundle))
        narrowing_note(narrowing, "The reduction was stopped; %s is as far as it got.", name);
    free(path);
    free(name);
}

void bundle_compare_with_good(Task *task, Bundle *bundle) {
    const char *good = bundle->folder.narrowing->finding->narrow.good_toolchain;
    if (!good || !bundle->from_source || !bundle->source_log || !path_is_folder(good))
        return;
    char *log = job_scratch_file(task), *prefix = path_absolute(good);
    Attempt attempt =
        bundle_run(task, &bundle->folder, &(BundleRun){FROM_SOURCE, prefix, .log = log});
    char *output = attempt.passed ? file_contents(log, MEGABYTES(64)) : NULL;
    if (output)
        bundle->log_changes = diff_unified("output", output, bundle->source_log, &(Error){0});
    free(output);
    attempt_free(&attempt);
    unlink(log);
    free(prefix);
    free(log);
}

static void add_log(Bundle *bundle) {
    const char *path = bundle->folder.narrowing->finding->log;
    Text log = {0};
    if (path && file_read(path, MEGABYTES(1024), &log, &(Error){0})) {
        char *printable = str_printable(text_view(&log), log.length);
        bundle_put(&bundle->folder, "failure.log", printable);
        free(printable);
    }
    text_free(&log);
}

static void add_finding(Bundle *bundle) {
    const Narrowing *narrowing = bundle->folder.narrowing;
    Result holder = {.environment = narrowing->session->result->environment};
    vec_push(&holder.findings, narrowing->finding);
    Result *shareable = result_shareable_copy(&holder);
    cJSON *record = json_object();
    json_set(record, "finding", struct_to_json(&FINDING_TYPE, shareable->findings.items[0]));
    json_set(record, "environment", struct_to_json(&ENVIRONMENT_TYPE, shareable->environment));
    bundle_put_json(&bundle->folder, "finding.json", record);
    cJSON_Delete(record);
    result_free(shareable);
    vec_free(&holder.findings);
}

void bundle_describe(Bundle *bundle) {
    add_log(bundle);
    add_finding(bundle);
    char *issue = issue_text(bundle);
    bundle_put(&bundle->folder, "ISSUE.md", issue);
    free(issue);
}

void bundle_free(Bundle *bundle) {
    if (!bundle)
        return;
    free(bundle->folder.path);
    strlist_free(&bundle->folder.masked);
    free(bundle->command);
    free(bundle->input);
    free(bundle->disassembly);
    free(bundle->source_log);
    free(bundle->log_changes);
    free(bundle);
}
