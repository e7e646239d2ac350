/* The steps keep their own commands. Only the names of the files that they read and write change,
 * so the build folder is left as it is. */
#include "bisect/narrow/wrong_code/rebuild.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/relink.h"
#include "build/suites/cmake/single_steps.h"

typedef struct {
    const char *build;
    Scratch scratch;
    Map replaced; /* from an output of the build to the file that takes its place */
    bool has_shared_library;
    Text script;
} Rebuild;

static const char *replacement(const Rebuild *rebuild, const char *word) {
    return map_get(&rebuild->replaced, str_or(path_below(word, rebuild->build), word));
}

static bool reads_replaced(const Rebuild *rebuild, const BuildStep *step) {
    vec_each (command, &step->commands)
        vec_each_pointer (word, command)
            if (replacement(rebuild, word))
                return true;
    return false;
}

static void add_line(Rebuild *rebuild, StrList *words) {
    char *command = strlist_command(words);
    text_printf(&rebuild->script, "%s || exit\n", command);
    free(command);
    strlist_free(words);
}

/* The loader has to find our shared libraries before the build's. It looks at an old-style RPATH
 * first, even where the test sets LD_LIBRARY_PATH. */
static void add_command(Rebuild *rebuild, const StrList *command) {
    StrList words = {0};
    vec_each_pointer (word, command) {
        if (rebuild->has_shared_library && str_equal(word, "-o"))
            strlist_take(&words, str_format("-Wl,--disable-new-dtags,-rpath,%s/lib",
                                            rebuild->scratch.folder));
        strlist_add(&words, str_or(replacement(rebuild, word), word));
    }
    add_line(rebuild, &words);
}

static void add_soname_link(Rebuild *rebuild, const char *library, const char *soname) {
    char *link = str_format("%s/lib/%s", rebuild->scratch.folder, soname);
    StrList words = {0};
    strlist_add_words(&words, "ln", "-sf", library, link, NULL);
    add_line(rebuild, &words);
    rebuild->has_shared_library = true;
    free(link);
}

/* Each output keeps its name, in a folder of its own. */
static void add_step(Rebuild *rebuild, const BuildStep *step, size_t number) {
    char *folder = str_format("%s/%zu", rebuild->scratch.folder, number),
         *output = path_join(folder, path_name(step->output));
    map_put(&rebuild->replaced, step->output, output);
    StrList words = {0};
    strlist_add_words(&words, "mkdir", "-p", folder, NULL);
    strlist_take(&words, path_join(rebuild->scratch.folder, "lib"));
    add_line(rebuild, &words);
    vec_each (command, &step->commands)
        add_command(rebuild, command);
    const char *soname = build_step_soname(step);
    if (soname)
        add_soname_link(rebuild, output, soname);
    free(folder);
}

static void add_steps(Rebuild *rebuild, const BuildSteps *steps, const StrList *files) {
    for (size_t at = 0; at < steps->count; at++) {
        const BuildStep *step = &steps->items[at];
        if (!str_equal(files->items[at], step->output))
            map_put(&rebuild->replaced, step->output, str_dup(files->items[at]));
        else if (at + 1 == steps->count || (!step->source && reads_replaced(rebuild, step)))
            add_step(rebuild, step, at);
    }
}

Verdict rebuild_probe(Task *task, Narrowing *narrowing, const BuildSteps *steps,
                      const StrList *files) {
    Rebuild rebuild = {single_step_folder(narrowing->session->suite),
                       .scratch = scratch_new(narrowing->session)};
    add_steps(&rebuild, steps, files);
    Verdict verdict = relink_probe_script(task, narrowing, &rebuild.scratch, rebuild.script.bytes,
                                          replacement(&rebuild, narrowing->target));
    text_free(&rebuild.script);
    map_free(&rebuild.replaced, free);
    scratch_free(&rebuild.scratch);
    return verdict;
}

Outcome rebuild_outcome(Task *task, Narrowing *narrowing, const BuildSteps *steps,
                        const StrList *files) {
    Outcome outcome = OUTCOME_PASS;
    for (unsigned left = narrowing_repeats(narrowing); left && outcome == OUTCOME_PASS; left--) {
        Verdict verdict = rebuild_probe(task, narrowing, steps, files);
        outcome = verdict.outcome == OUTCOME_FAIL && !narrowing_match(narrowing, &verdict)
                      ? OUTCOME_UNKNOWN
                      : verdict.outcome;
        verdict_free(&verdict);
    }
    return outcome;
}
