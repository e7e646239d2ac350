/* A suite that is only a shell command. Two files tell the command which units to try and which to
 * leave out. */
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/suites/step.h"
#include "build/toolchain/toolchain.h"

enum { CANNOT_TELL = 125, LARGEST_UNITS_MB = 16 };

/* A command may care about the order in which the user listed the units. */
typedef VEC(size_t) Listing;

static bool read_names(const char *path, StrList *names, Error *error) {
    Text text = {0};
    bool read = file_read_text(path, MEGABYTES(LARGEST_UNITS_MB), &text, error);
    char *cursor = read ? str_skip_bom(text.bytes) : NULL;
    for (char *line; names->count <= MOST_UNITS && (line = strsep(&cursor, "\r\n"));) {
        for (char *mark = line; (mark = strchr(mark, '#')); mark++)
            if (mark == line || (strchr(" \t", mark[-1]) && strchr(" \t", mark[1]))) {
                *mark = '\0';
                break;
            }
        line = str_trim(line);
        if (*line && *line != '#')
            strlist_add(names, line);
    }
    text_free(&text);
    if (read && names->count > MOST_UNITS)
        return fail_input(error, "%s is over the limit of %d units; group them", path, MOST_UNITS);
    return read && (names->count || fail_input(error, "%s names no units; give one a line", path));
}

static bool list_units(Suite *suite, Listing *listing, Error *error) {
    StrList names = {0}, sorted = {0};
    bool read = read_names(suite->spec.units_file, &names, error);
    strlist_add_all(&sorted, &names);
    strlist_sort(&sorted);
    vec_each (name, &sorted)
        suite_add_unit(suite, *name)->sources = 1;
    Bitset *listed = bitset_new(sorted.count);
    vec_each (name, &names) {
        size_t unit = suite_find_unit(suite, *name);
        if (!bitset_has(listed, unit))
            vec_push(listing, unit);
        bitset_add(listed, unit);
    }
    free(listed);
    strlist_free(&names);
    strlist_free(&sorted);
    return read;
}

/* We cannot know what a command reads, and some of the files that it names are its outputs. So only
 * the programs and scripts that it names count, which a user may edit before resuming a run. */
static void digest_scripts(Digester *digester, const SuiteSpec *spec) {
    StrList words = {0};
    strlist_add_shell_words(&words, spec->command);
    vec_each (word, &words) {
        char *path = path_join(spec->source, *word);
        if (!path_exists(path) && word == words.items)
            str_set(&path, path_find_program(*word, environment_get(&spec->env, "PATH")));
        if (path && (path_is_program(path) || str_ends(path, ".sh") || str_ends(path, ".py")))
            DIGEST_ADD(digester, key_identity(path));
        free(path);
    }
    strlist_free(&words);
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    (void)task, (void)observer;
    const SuiteSpec *spec = &suite->spec;
    Listing *listing = suite->own = mem_alloc(1, sizeof *listing);
    if (spec->units_file && !list_units(suite, listing, error))
        return false;
    suite->description.command = str_dup(spec->command);
    Digester digester = {0};
    DIGEST_ADD(&digester, key_text(spec->command), key_text(spec->source));
    digest_scripts(&digester, spec);
    vec_each (unit, listing)
        DIGEST_ADD(&digester, key_text(suite->units.items[*unit].name));
    suite->inputs = digester_finish(&digester);
    StrList env = suite_run_env(suite);
    suite->runtime = runtime_digest(NULL, &env);
    strlist_free(&env);
    return suite->ready = true;
}

static void release(Suite *suite) {
    vec_free((Listing *)suite->own);
    free(suite->own);
}

/* Adds the variable to `env`, and the file to `files`. */
static bool write_unit_list(const Probing *probing, const Bitset *units, bool included,
                            StrList *env, StrList *files) {
    const Suite *suite = probing->suite;
    char *path = suite_new_log(suite, included ? "included" : "excluded", probing->error);
    if (!path)
        return false;
    Text names = {0};
    vec_each (unit, (const Listing *)suite->own)
        if ((!units || bitset_has(units, *unit)) == included)
            text_printf(&names, "%s\n", suite->units.items[*unit].name);
    bool written = file_write(path, text_view(&names), probing->error);
    text_free(&names);
    strlist_take(env, str_format("CTSBISECT_%s=%s", included ? "INCLUDED" : "EXCLUDED", path));
    strlist_take(files, path);
    return written;
}

static void read_status(void *self, Step *step) {
    (void)self;
    step->cannot_tell = step->job.end == JOB_EXITED && step->job.code == CANNOT_TELL;
}

static bool together(Task *task, Suite *suite, const Bitset *units, bool run,
                     const Observer *observer, Error *error) {
    (void)run;
    const SuiteSpec *spec = &suite->spec;
    Probing probing = {suite, observer, error};
    StrList env = suite_run_env(suite), files = {0};
    Step step = {STAGE_COMMAND, NO_UNIT, .script = spec->command, .folder = spec->source,
                 .env = &env};
    if (!spec->units_file || (write_unit_list(&probing, units, true, &env, &files) &&
                              write_unit_list(&probing, units, false, &env, &files)))
        step_run(task, &probing, &step, (JobSpec){JOB_TEST, .timeout = spec->test_timeout},
                 &(StepHooks){.after = read_status});
    if (!step.failed) /* else the reproducer needs them */
        vec_each (file, &files)
            unlink(*file);
    strlist_free(&files);
    strlist_free(&env);
    return !error->status;
}

/* A unit is suspect when the message names it, or a file in a folder of its name. */
static Bitset *suspects(Suite *suite, const StrList *mentions) {
    Bitset *named = bitset_new(suite->units.count);
    StrList parts = {0};
    vec_each (mention, mentions) {
        strlist_add(&parts, *mention);
        strlist_add_split(&parts, *mention, "/");
        strlist_add_split(&parts, path_name(*mention), ".");
    }
    vec_each (part, &parts)
        if (suite_find_unit(suite, *part) != NO_UNIT)
            bitset_add(named, suite_find_unit(suite, *part));
    strlist_free(&parts);
    return named;
}

const SuiteKind COMMAND_SUITE = {.name = "command",
                                 .prepare = prepare,
                                 .release = release,
                                 .together = together,
                                 .suspects = suspects};
