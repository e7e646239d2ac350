/* Hands a bundle's one source to C-Vise. Its test asks `ctsbisect classify` for the signature, so
 * that the reduction cannot slip to another failure. */
#include "bisect/narrow/bundle.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"

bool reduce_applies(const Narrowing *narrowing) {
    return narrowing->session->settings->reduce && narrowing->flags_searched;
}

static char *compile_command(const Bundle *bundle, const char *name) {
    Text command = {0};
    compile_line_add(&command, &bundle->line, &bundle->line.flags, "-c", name, "reduced.o");
    text_add_char(&command, '\n');
    return text_take(&command);
}

/* As `classify` will spell it in JSON, knowing only the log. */
static char *signature_in_log(const Narrowing *narrowing) {
    Findings findings = {0};
    const char *log = narrowing->finding->log;
    classify_log(narrowing->session->run->rules, log ? log : "", &(LogContext){.kind = LOG_PASTED},
                 &findings, &(Error){0});
    cJSON *first = findings.count ? struct_to_json(&FINDING_TYPE, findings.items[0]) : NULL;
    const cJSON *signature = json_get(first, "signature");
    char *spelt = signature ? json_line(signature) : NULL;
    if (spelt)
        spelt[strlen(spelt) - 1] = '\0';
    cJSON_Delete(first);
    findings_free(&findings);
    return spelt;
}

/* C-Vise starts it in a folder of its own, which holds the candidate. */
static bool write_test(const Bundle *bundle, const char *command, const char *signature) {
    const NarrowSession *session = bundle->narrowing->session;
    StrList words = {0};
    strlist_take(&words, path_absolute("/proc/self/exe"));
    strlist_add_words(&words, "classify", "log", "--json", "found.json", NULL);
    vec_each (rules, &session->run->settings->rules) {
        strlist_add(&words, "--rules");
        strlist_take(&words, path_absolute(*rules));
    }
    char *classify = strlist_command(&words), *sought = str_shell_word(signature);
    Text script = {0};
    text_add(
        &script,
        "#!/bin/sh\n# For C-Vise: succeeds while the file here still fails in the same way.\n");
    environment_add_exports(&script, &session->suite->spec.env);
    text_printf(&script,
                "TMPDIR=$PWD %.*s >log 2>&1 && exit 1\n%s >/dev/null\ngrep -qF -e %s found.json\n",
                (int)strlen(command) - 1, command, classify, sought);
    bool written = bundle_put(bundle, "interesting.sh", script.bytes);
    text_free(&script);
    free(sought);
    free(classify);
    strlist_free(&words);
    return written;
}

static void run_cvise(Task *task, const Bundle *bundle, const char *name) {
    Narrowing *narrowing = bundle->narrowing;
    Scratch scratch = scratch_new(narrowing->session);
    size_t slots = narrowing->session->run->settings->slurm ? 1 : job_slots(task);
    char *word = str_shell_word(name), *path = path_join(bundle->folder, name),
         *shown = path_for_display(path);
    char *candidate = path_join(scratch.folder, name),
         *test = path_join(bundle->folder, "interesting.sh");
    str_set(&test, str_shell_word(test));
    char *script = str_format("%scvise --tidy --no-timing --skip-key-off --n %zu %s %s",
                              scratch.setup, slots, test, word);
    file_copy(path, candidate, narrowing->session->run->error); /* it litters its working folder */
    progress_phase(narrowing->session->run->progress, "reducing %s with C-Vise", shown);
    JobResult result;
    char *said = job_output(
        task, &(JobSpec){JOB_BUILD, .script = script, .folder = scratch.folder, .slots = slots},
        &result);
    bundle_copy_in(bundle, candidate, name);
    if (task_cancelled(task))
        narrowing_note(narrowing, "C-Vise was stopped; %s is as far as it got.", shown);
    else if (job_passed(&result) && bundle_shows(task, bundle, "reduced.sh"))
        str_set(&narrowing->finding->narrow.reduced, str_dup(shown));
    else
        result_set_inconclusive(narrowing->session->result, "C-Vise did not reduce %s: %s%.600s",
                                shown, result.problem, str_trim(said));
    free(said);
    free(test);
    free(candidate);
    free(script);
    free(shown);
    free(path);
    free(word);
    scratch_free(&scratch);
}

void reduce_source(Task *task, const Bundle *bundle) {
    char *signature =
        bundle->standalone && bundle->line.source ? signature_in_log(bundle->narrowing) : NULL;
    if (!signature) {
        result_set_inconclusive(bundle->narrowing->session->result,
                                "C-Vise needs a source that shows the failure "
                                "on its own, in the compiler's output");
        return;
    }
    const char *suffix = strrchr(bundle->line.source, '.');
    char *name = str_format("reduced%s", suffix ? suffix : ""),
         *command = compile_command(bundle, name);
    char *source = path_join(bundle->folder, bundle->line.source);
    if (bundle_copy_in(bundle, source, name) && bundle_put_script(bundle, "reduced.sh", command) &&
        write_test(bundle, command, signature))
        run_cvise(task, bundle, name);
    free(source);
    free(command);
    free(name);
    free(signature);
}
