/* Nothing is said to reproduce until it has: each way of packing a failure is run from a copy, and
 * the first that shows the signature is kept. The last resort is a script that uses the build. */
#include "bisect/narrow/bundle.h"
#include "build/suites/cmake/single_steps.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"

static const char REPRODUCE[] = "reproduce.sh";

bool bundle_put(const Bundle *bundle, const char *name, const char *text) {
    char *path = path_join(bundle->folder, name);
    Error *error = bundle->narrowed->narrowing->run->error;
    bool written = str_ends(name, ".sh") ? file_replace_script(path, text, error)
                                         : file_replace(path, text, strlen(text), error);
    free(path);
    return written;
}

bool bundle_put_script(const Bundle *bundle, const char *name, const char *commands) {
    Text script = {0};
    text_add(&script, "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n");
    environment_add_exports(&script, &bundle->narrowed->narrowing->suite->spec.env);
    text_add(&script, commands);
    bool written = bundle_put(bundle, name, script.bytes);
    text_free(&script);
    return written;
}

static bool copy_keeping_mode(const char *from, const char *folder, const char *name,
                              Error *error) {
    char *to = path_join(folder, name);
    bool copied = file_copy(from, to, error) && (!path_is_program(from) || chmod(to, 0755) == 0 ||
                                                 fail_errno(error, "write", to));
    free(to);
    return copied;
}

bool bundle_copy_in(const Bundle *bundle, const char *path, const char *name) {
    return copy_keeping_mode(path, bundle->folder, name, bundle->narrowed->narrowing->run->error);
}

bool bundle_shows(Task *task, const Bundle *bundle, const char *script) {
    Narrowing *narrowing = bundle->narrowed->narrowing;
    Bench bench = bench_new(narrowing);
    StrList names = folder_list(bundle->folder);
    vec_each (name, &names) {
        char *path = path_join(bundle->folder, *name);
        copy_keeping_mode(path, bench.folder, *name, narrowing->run->error);
        free(path);
    }
    char *path = path_join(bench.folder, script), *word = str_shell_word(path);
    char *commands = str_format("%s%s", bench.opening, word);
    Verdict verdict = narrowed_try(task, bundle->narrowed, commands, "/");
    bool shows = narrowed_match(bundle->narrowed, &verdict) != NULL;
    verdict_free(&verdict);
    free(commands);
    free(word);
    free(path);
    strlist_free(&names);
    bench_free(&bench);
    return shows;
}

/* The suite's own command needs no proof of its signature, which narrowing has just seen. A time
 * limit is part of the script. */
static bool script_fails(Task *task, const Bundle *bundle) {
    StrList words = {0};
    strlist_take(&words, path_join(bundle->folder, REPRODUCE));
    JobResult result = job_run(
        task, &(JobSpec){narrowed_is(bundle->narrowed, "stage", "run") ? JOB_TEST : JOB_BUILD,
                         &words, .folder = "/",
                         .timeout = 2 * bundle->narrowed->narrowing->run->options->test_timeout});
    strlist_free(&words);
    return result.end == JOB_SIGNALLED ||
           (result.end == JOB_EXITED && result.code && result.code != 125);
}

static void add_reproducer(Task *task, Bundle *bundle) {
    const Narrowed *narrowed = bundle->narrowed;
    bool building = narrowed->objects.count && !narrowed_is(narrowed, "stage", "run");
    bool ptx = building && narrowed_is(narrowed, "tool", "ptxas") &&
               bundle_add_ptx(task, bundle, REPRODUCE);
    bool sources = building && bundle_add_sources(task, bundle, ptx ? "from-source.sh" : REPRODUCE);
    bundle->standalone = bundle->proven = ptx || sources;
    const char *own = json_text(narrowed->finding, "reproduce");
    if (!own || !path_exists(own))
        return;
    bundle_copy_in(bundle, own, bundle->standalone ? "in-suite.sh" : REPRODUCE);
    bundle->proven = bundle->proven || script_fails(task, bundle);
}

static void add_records(const Bundle *bundle) {
    const Narrowed *narrowed = bundle->narrowed;
    const char *log = json_text(narrowed->finding, "log");
    if (log && path_exists(log))
        bundle_copy_in(bundle, log, "failure.log");
    cJSON *record = json_object();
    json_set(record, "finding", json_copy(narrowed->finding));
    json_set(record, "environment",
             json_copy(json_object_at(narrowed->narrowing->result, "environment")));
    char *json = json_pretty(record), *issue = bundle_issue(bundle);
    bundle_put(bundle, "finding.json", json);
    bundle_put(bundle, "ISSUE.md", issue);
    free(issue);
    free(json);
    cJSON_Delete(record);
}

void bundle_write(Task *task, Narrowed *narrowed, const char *folder) {
    Run *run = narrowed->narrowing->run;
    Bundle bundle = {narrowed, .folder = folder};
    progress_phase(run->progress, "writing %s", folder);
    if (!folder_make(folder, run->error))
        return;
    add_reproducer(task, &bundle);
    char *shown = path_for_display(folder);
    json_set_text(narrowed->finding, "bundle", shown);
    json_set_flag(narrowed->finding, "standalone", bundle.standalone);
    free(shown);
    if (!bundle.proven && !run_halted(task, run))
        result_set_inconclusive(narrowed->narrowing->result,
                                "the script in %s did not show the failure", folder);
    else if (!bundle.standalone && !narrowed_is(narrowed, "stage", "run"))
        narrowed_note(
            narrowed,
            "It did not show apart from the build, so the bundle's script uses the build.");
    if (reduce_applies(narrowed) && !run_halted(task, run))
        reduce_source(task, &bundle);
    add_records(&bundle);
    compile_line_free(&bundle.line);
    strlist_free(&bundle.files);
}
