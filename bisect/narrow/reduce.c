/* Hands a bundle's one source to C-Vise. Its test asks `ctsbisect classify` for the signature, so
 * that the reduction cannot slip to another failure. */
#include "bisect/narrow/bundle.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"

bool reduce_applies(const Narrowed *narrowed) {
    return narrowed->narrowing->run->options->reduce && json_get(narrowed->finding, "flags");
}

static char *compile_command(const Bundle *bundle, const char *name) {
    Text command = {0};
    compile_line_add(&command, &bundle->line, &bundle->line.flags, "-c", name, "reduced.o");
    text_add_char(&command, '\n');
    return text_take(&command);
}

/* As `classify` will spell it in JSON, knowing only the log. */
static char *signature_in_log(const Narrowed *narrowed) {
    cJSON *findings =
        classify_log(narrowed->narrowing->run->rules, json_text_or(narrowed->finding, "log", ""),
                     &(LogContext){.kind = LOG_PASTED}, &(Error){0});
    const cJSON *signature = json_get(json_first(findings), "signature");
    char *spelt = signature ? json_line(signature) : NULL;
    if (spelt)
        spelt[strlen(spelt) - 1] = '\0';
    cJSON_Delete(findings);
    return spelt;
}

/* C-Vise starts it in a folder of its own, which holds the candidate. */
static bool write_test(const Bundle *bundle, const char *command, const char *signature) {
    const Narrowing *narrowing = bundle->narrowed->narrowing;
    StrList words = {0};
    strlist_take(&words, path_absolute("/proc/self/exe"));
    strlist_add_words(&words, "classify", "log", "--json", "found.json", NULL);
    vec_each (rules, &narrowing->run->options->rules) {
        strlist_add(&words, "--rules");
        strlist_take(&words, path_absolute(*rules));
    }
    char *classify = strlist_command(&words), *sought = str_shell_word(signature);
    Text script = {0};
    text_add(
        &script,
        "#!/bin/sh\n# For C-Vise: succeeds while the file here still fails in the same way.\n");
    environment_add_exports(&script, &narrowing->suite->spec.env);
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
    Narrowed *narrowed = bundle->narrowed;
    Bench bench = bench_new(narrowed->narrowing);
    size_t slots = narrowed->narrowing->run->options->slurm ? 1 : job_slots(task);
    char *word = str_shell_word(name), *path = path_join(bundle->folder, name),
         *shown = path_for_display(path);
    char *candidate = path_join(bench.folder, name),
         *test = path_join(bundle->folder, "interesting.sh");
    str_set(&test, str_shell_word(test));
    char *script = str_format("%scvise --tidy --no-timing --skip-key-off --n %zu %s %s",
                              bench.opening, slots, test, word);
    file_copy(path, candidate, narrowed->narrowing->run->error); /* it litters its working folder */
    progress_phase(narrowed->narrowing->run->progress, "reducing %s with C-Vise", shown);
    JobResult result;
    char *said = job_output(
        task, &(JobSpec){JOB_BUILD, .script = script, .folder = bench.folder, .slots = slots},
        &result);
    bundle_copy_in(bundle, candidate, name);
    if (task_cancelled(task))
        narrowed_note(narrowed, "C-Vise was stopped; %s is as far as it got.", shown);
    else if (job_passed(&result) && bundle_shows(task, bundle, "reduced.sh"))
        json_set_text(narrowed->finding, "reduced", shown);
    else
        result_set_inconclusive(narrowed->narrowing->result, "C-Vise did not reduce %s: %s%.600s",
                                shown, result.problem, str_trim(said));
    free(said);
    free(test);
    free(candidate);
    free(script);
    free(shown);
    free(path);
    free(word);
    bench_free(&bench);
}

void reduce_source(Task *task, const Bundle *bundle) {
    char *signature =
        bundle->standalone && bundle->line.source ? signature_in_log(bundle->narrowed) : NULL;
    if (!signature) {
        result_set_inconclusive(bundle->narrowed->narrowing->result,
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
