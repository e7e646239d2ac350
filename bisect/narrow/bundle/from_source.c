/* The script holds the build's own commands, and the bundle keeps the layout of the suite and the
 * build. So only the two folders and the tools have to change. */
#include "bisect/narrow/bundle/from_source.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/build_steps.h"
#include "bisect/narrow/bundle/portable_script.h"
#include "bisect/narrow/bundle/suite_files.h"
#include "bisect/narrow/bundle/test_script.h"
#include "build/process/environment.h"
#include "build/suites/cmake/single_steps.h"

static const char STEP_FUNCTIONS[] =
    "\n# These steps only lead up to the failure. JOBS of them run at once.\n"
    "jobs=${JOBS:-$(nproc)} started=0 running=\n"
    "finish() {\n"
    "    failed=\n"
    "    for job in $running; do wait \"$job\" || failed=yes; done\n"
    "    running=\n"
    "    [ -z \"$failed\" ] || { cat \"$work\"/failed-* >&2; exit " CANNOT_TELL "; }\n"
    "}\n"
    "start() {\n"
    "    log=$work/log-$((started += 1))\n"
    "    { \"$@\" >\"$log\" 2>&1 || { mv \"$log\" \"$work/failed-$started\"; false; }; } &\n"
    "    running=\"$running $!\"\n"
    "    [ $((started % jobs)) != 0 ] || finish\n"
    "}\n";

#define RATE_LEAD "The failure showed in "

/* Takes the default number of runs, and a command that may end the loop after a failure. */
#define REPEAT                                                                                     \
    "# RUNS says how often to try. Only the first failure's output is shown.\n"                    \
    "show() { LC_ALL=C sed \"s|$work/||g\" \"$work/output\"; }\n"                                  \
    "runs=0 failures=0 status=0\n"                                                                 \
    "while [ $runs -lt \"${RUNS:-%u}\" ]; do\n"                                                    \
    "    runs=$((runs + 1))\n"                                                                     \
    "    try >\"$work/output\" 2>&1 && continue\n"                                                 \
    "    last=$? failures=$((failures + 1))\n"                                                     \
    "    [ $failures != 1 ] || { status=$last; show; }\n"                                          \
    "%s"                                                                                           \
    "done\n"                                                                                       \
    "[ $status != 0 ] || show\n"                                                                   \
    "[ \"${RUNS:-%u}\" = 1 ] || echo \"" RATE_LEAD "$failures of $runs runs.\"\n"                  \
    "exit $status\n"

typedef struct {
    const Narrowing *narrowing;
    const Suite *suite;
    const char *build; /* where commands start */
    PortableScript script;
    SuiteFiles files;
    BuildSteps steps;
    bool with_data;
} Packing;

static void add_named_file(Packing *packing, const char *folder, const char *name, bool as_data) {
    char *path = path_join(folder, name);
    if (as_data && path_is_folder(path) && strchr(name, '/'))
        suite_files_add_data(&packing->files, path);
    else if (!build_steps_make(&packing->steps, packing->build, path))
        suite_files_add(&packing->files, path);
    free(path);
}

/* A file may be named by a whole word, or inside one such as -Wl,-T,FILE or -DDATA="FILE". */
static void add_named_files(Packing *packing, const StrList *words, const char *folder) {
    vec_each_pointer (word, words) {
        if (strlist_has(&packing->script.tools, word))
            continue;
        StrList pieces = {0};
        strlist_add(&pieces, word + (word_starts_among(word, "-T -I -L -B") ? 2 : 0));
        strlist_add_split(&pieces, word, "=,:\"");
        vec_each_pointer (piece, &pieces)
            add_named_file(packing, folder, piece,
                           packing->with_data && !word_starts_among(word, "-I -L -Wl,-rpath"));
        strlist_free(&pieces);
    }
}

/* The absolute paths that follow these options, in the same word or the next. */
static StrList paths_after(const Packing *packing, const StrList *words, const char *options) {
    StrList names = {0}, paths = {0};
    strlist_add_split(&names, options, " ");
    for (size_t at = 1; at < words->count; at++)
        vec_each_pointer (option, &names) {
            const char *word = words->items[at];
            if (!str_starts(word, option))
                continue;
            const char *value = word + strlen(option) + (word[strlen(option)] == '=');
            size_t next =
                at + 1 + (at + 1 < words->count && str_equal(words->items[at + 1], "-Xclang"));
            if (*value || next < words->count)
                strlist_take(&paths,
                             path_join(packing->build, *value ? value : words->items[next]));
        }
    strlist_free(&names);
    return paths;
}

/* Where the compiler's list escapes a space, a shell would too. */
static void add_listed_headers(Task *task, Packing *packing, const BuildStep *step,
                               const StrList *search) {
    CompileLine line = compile_line_of(packing->suite, step->output);
    Scratch scratch = scratch_new(packing->narrowing->session);
    char *list = path_join(scratch.folder, "headers");
    StrList words = compile_line_words(&line, &line.flags, "-M", step->source, list), paths = {0};
    command_make_absolute(&words, packing->build);
    if (line.compiler.count)
        attempt_words_pass(task, packing->narrowing, &words, scratch.folder);
    char *text = file_contents(list, MEGABYTES(64));
    strlist_add_shell_words(&paths, str_or(text, ""));
    vec_each (path, &paths)
        if (*str_trim(*path) == '/')
            suite_files_add_source(&packing->files, str_trim(*path), search);
    free(text);
    strlist_free(&paths);
    strlist_free(&words);
    free(list);
    scratch_free(&scratch);
    compile_line_free(&line);
}

static void add_sources(Task *task, Packing *packing, const BuildStep *step, const StrList *words) {
    StrList search = paths_after(packing, words, "-I -isystem -iquote -idirafter");
    StrList forced = paths_after(packing, words, "-include -imacros --pre-include");
    bool complete = suite_files_add_source(&packing->files, step->source, &search);
    vec_each_pointer (header, &forced) {
        if (build_steps_make(&packing->steps, packing->build, header))
            continue;
        complete &= suite_files_add_source(&packing->files, header, &search);
        /* A name without a folder is looked for along the search path. */
        vec_each_pointer (folder, &search) {
            char *path = path_join(folder, str_or(path_below(header, packing->build), header));
            complete &= suite_files_add_source(&packing->files, path, &search);
            free(path);
        }
    }
    if (!complete)
        add_listed_headers(task, packing, step, &search);
    char *folder = path_folder(step->source);
    if (packing->with_data)
        suite_files_add_data(&packing->files, folder);
    free(folder);
    strlist_free(&forced);
    strlist_free(&search);
}

static void add_command(Packing *packing, const char *lead, const StrList *words, const char *end) {
    text_add(&packing->script.body, lead);
    portable_add_words(&packing->script, words);
    text_add(&packing->script.body, end);
}

/* Programs ask for a shared library by its soname, for which CMake makes a link. */
static void add_soname_link(Packing *packing, const BuildStep *step) {
    const char *soname = build_step_soname(step);
    if (!soname || str_equal(soname, path_name(step->output)))
        return;
    char *folder = path_folder(step->output), *link = path_join(folder, soname);
    StrList command = {0};
    strlist_add_words(&command, "ln", "-sf", path_name(step->output), link, NULL);
    add_command(packing, "", &command, "\n");
    strlist_free(&command);
    free(link);
    free(folder);
}

static void add_step_files(Task *task, Packing *packing, const BuildStep *step) {
    char *output = path_join(packing->build, step->output), *folder = path_folder(output);
    suite_files_need_folder(&packing->files, folder);
    vec_each (words, &step->commands) {
        if (step->source)
            add_sources(task, packing, step, words);
        add_named_files(packing, words, packing->build);
    }
    free(folder);
    free(output);
}

/* The first `count` steps. Those of one depth run side by side. */
static void add_leading_steps(Packing *packing, size_t count) {
    if (count)
        text_add(&packing->script.body, STEP_FUNCTIONS);
    for (size_t at = 0; at < count; at++) {
        const BuildStep *step = &packing->steps.items[at];
        vec_each (words, &step->commands)
            add_command(packing, words == step->commands.items ? "start " : "finish\nstart ", words,
                        "\n");
        add_soname_link(packing, step);
        if (at + 1 == count || step[1].depth != step->depth)
            text_add(&packing->script.body, "finish\n");
    }
}

static void add_failing_step(Packing *packing, const BuildStep *step) {
    char *limit = attempt_time_limit(packing->narrowing), *lead = str_format("    %s", limit);
    text_add(&packing->script.body, "\ntry() {\n");
    vec_each (words, &step->commands)
        add_command(packing, lead, words, " || return\n");
    text_add(&packing->script.body, "}\n");
    free(lead);
    free(limit);
}

/* A script that drives the test may load others from its own folder. */
static void add_files_beside(Packing *packing, const StrList *words) {
    vec_each_pointer (word, words) {
        if (*word != '/' || !path_exists(word) || path_is_folder(word) ||
            strlist_has(&packing->script.tools, word) ||
            build_steps_make(&packing->steps, packing->build, word))
            continue;
        char *folder = path_folder(word);
        suite_files_add_data(&packing->files, folder);
        free(folder);
    }
}

static void add_test(Task *task, Packing *packing) {
    TestInputs inputs = test_script_add(task, &packing->script, packing->narrowing);
    suite_files_need_folder(&packing->files, inputs.folder);
    add_named_files(packing, &inputs.words, inputs.folder);
    if (packing->with_data) {
        suite_files_add_data(&packing->files, inputs.folder);
        add_files_beside(packing, &inputs.words);
    }
    test_inputs_free(&inputs);
}

static void add_list(Text *out, const char *command, const StrList *names) {
    char *words = strlist_command(names);
    if (names->count)
        text_printf(out, "%s %s\n", command, words);
    free(words);
}

/* These lines come first, but only the rest tells which folders and toolchains they concern. */
static void put_setup_first(Packing *packing) {
    PortableScript *script = &packing->script;
    char *rest = text_take(&script->body);
    text_add(&script->body, "for folder in suite build; do\n"
                            "    [ ! -d \"$here/$folder\" ] || cp -R \"$here/$folder\" .\n"
                            "done\n"
                            "chmod -R u+w .\n");
    add_list(&script->body, "mkdir -p", &packing->files.folders);
    add_list(&script->body, "sed -i \"s|" WORK_MARK "|$work|g\"", &packing->files.marked);
    StrList variables = environment_recorded(&packing->suite->spec.env);
    StrList for_build = environment_for_build(&packing->suite->spec.env);
    strlist_add_all(&variables, &for_build);
    strlist_sort(&variables);
    portable_add_exports(script, &variables);
    portable_prefer_toolchain(script);
    if (packing->steps.count)
        text_add(&script->body, "cd \"$build\" || exit " CANNOT_TELL "\n");
    text_add(&script->body, rest);
    strlist_free(&for_build);
    strlist_free(&variables);
    free(rest);
}

static void pack(Task *task, Packing *packing) {
    const Narrowing *narrowing = packing->narrowing;
    bool runs_test = narrowing->finding->stage == STAGE_RUN;
    add_leading_steps(packing, packing->steps.count - !runs_test);
    if (runs_test)
        add_test(task, packing);
    else
        add_failing_step(packing, &packing->steps.items[packing->steps.count - 1]);
    /* The tools are known by now, so none of their files is taken for the suite's. */
    vec_each (step, &packing->steps)
        add_step_files(task, packing, step);
    unsigned runs = narrowing_repeats(narrowing);
    text_printf(&packing->script.body, REPEAT, runs,
                finding_is(narrowing->finding, "timeout") ? "    break\n" : "", runs);
    put_setup_first(packing);
}

bool from_source_write(Task *task, BundleFolder *folder, const char *name, bool with_data) {
    const Narrowing *narrowing = folder->narrowing;
    const Suite *suite = narrowing->session->suite;
    bool builds = suite->spec.kind->builds;
    Packing packing = {narrowing, suite, builds ? single_step_folder(suite) : suite->spec.source,
                       portable_new(suite), .with_data = with_data};
    packing.files = (SuiteFiles){folder, .places = &packing.script.places};
    packing.steps = builds ? build_steps_for(narrowing) : (BuildSteps){0};
    bool written = !builds || packing.steps.count;
    if (written) {
        pack(task, &packing);
        char *text =
            portable_text(&packing.script, name,
                          !builds ? "Runs the test program."
                          : narrowing->finding->stage == STAGE_RUN
                              ? "Builds the test from the suite's own sources, and runs it."
                              : "Builds from the suite's own sources, up to the step that fails.");
        written = bundle_put(folder, name, text);
        free(text);
    }
    build_steps_free(&packing.steps);
    suite_files_free(&packing.files);
    portable_free(&packing.script);
    return written;
}

bool from_source_rate(const char *log, FlakeRate *rate) {
    char *text = file_contents(log, MEGABYTES(256)), *last = NULL, *end = NULL;
    for (char *at = text; at && (at = strstr(at, RATE_LEAD)); at++)
        last = at;
    if (last)
        rate->failures = strtoul(last + strlen(RATE_LEAD), &end, 10);
    bool read = last && str_starts(end, " of ");
    if (read)
        rate->runs = strtoul(end + strlen(" of "), NULL, 10);
    free(text);
    return read;
}
