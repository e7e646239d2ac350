/* --show-suites gives the folders and features. The tests come from a run with --no-execute, which
 * unlike --show-tests honours the user's filters and knows which tests are unsupported. */
#include "build/suites/lit/lit.h"

#include "base/path.h"
#include "base/str.h"

static const char SEPARATOR[] = " :: ";

typedef struct {
    char *source_root, *exec_root;
} Roots;

typedef struct {
    const Probing *probing;
    LitSuite *lit;
    Map roots; /* by the suite's name */
    StrList features;
} Discovery;

static const char *after(const char *line, const char *label) {
    return str_starts(line, label) ? line + strlen(label) : NULL;
}

static void free_roots(void *value) {
    Roots *roots = value;
    free(roots->source_root);
    free(roots->exec_root);
    free(roots);
}

static void read_suites(Discovery *discovery, char *listing) {
    const char *heading = "", *value;
    Roots *roots = NULL;
    for (char *line; (line = str_next_line(&listing)); heading = line) {
        if ((value = after(line, "    Source Root: ")) && strstr(heading, " - ")) {
            char *name = str_slice(heading, (size_t)(strrchr(heading, '-') - heading));
            if (!(roots = map_get(&discovery->roots, str_trim(name))))
                map_put(&discovery->roots, str_trim(name), roots = mem_alloc(1, sizeof *roots));
            str_set(&roots->source_root, str_dup(value));
            free(name);
        } else if (roots && (value = after(line, "    Exec Root  : "))) {
            str_set(&roots->exec_root, str_dup(value));
        } else if ((value = after(line, "    Available Features:"))) {
            strlist_add_split(&discovery->features, value, " ");
        }
    }
}

/* Returns what lit printed, or NULL if it failed. */
static char *query_lit(Task *task, const Discovery *discovery, const char *options) {
    StrList words = {0};
    strlist_add_all(&words, &discovery->lit->command);
    strlist_add_shell_words(&words, options);
    JobResult result;
    char *listing = job_output(task,
                               &(JobSpec){JOB_TEST, &words, .env = &discovery->lit->env,
                                          .timeout = discovery->probing->suite->spec.step_timeout},
                               &result);
    strlist_free(&words);
    if (!job_passed(&result))
        str_set(&listing, NULL);
    return listing;
}

static LitResults list_tests(Task *task, const Discovery *discovery) {
    const SuiteSpec *spec = &discovery->probing->suite->spec;
    StrList words = {0};
    strlist_add_all(&words, &discovery->lit->command);
    strlist_add_words(&words, "--no-execute", "--ignore-fail", "--succinct", "--no-progress-bar",
                      "-j1", NULL);
    char *script = strlist_command(&words), *path = job_scratch_file(task);
    strlist_add_words(&words, "-o", path, NULL);
    Step step = {STAGE_CONFIGURE,
                 NO_UNIT,
                 "lit",
                 .script = script,
                 .folder = spec->work,
                 .env = &discovery->lit->env};
    step_run(task, discovery->probing, &step,
             (JobSpec){JOB_TEST, &words, .timeout = spec->step_timeout}, NULL);
    LitResults tests = lit_results_take(path);
    if (step_passed(&step) && !tests.count)
        error_set(EXIT_BAD_INPUT, discovery->probing->error,
                  "lit lists no test in %s; check its filters, and that LIT_OPTS has no -o",
                  spec->source);
    if (!step_passed(&step))
        lit_results_free(&tests);
    free(path);
    free(script);
    strlist_free(&words);
    return tests;
}

static const char *path_in_suite(const char *full_name) {
    const char *separator = strstr(full_name, SEPARATOR);
    return separator ? separator + strlen(SEPARATOR) : full_name;
}

static LitTest test_new(const Discovery *discovery, const char *full_name) {
    LitTest test = {.full_name = str_dup(full_name)};
    const char *path = path_in_suite(full_name);
    char *name = str_slice(full_name,
                           path == full_name ? 0 : (size_t)(path - full_name) - strlen(SEPARATOR));
    const Roots *roots = map_get(&discovery->roots, name);
    if (roots && roots->exec_root) {
        test.source = path_join(roots->source_root, path);
        test.folder = path_join(roots->exec_root, path);
        str_set(&test.folder, path_folder(test.folder));
    }
    free(name);
    return test;
}

/* A path that nested suites share goes by its full name, which LIT_XFAIL takes too. */
static void add_units(Discovery *discovery, const LitResults *tests) {
    Map first = {0}, shared = {0}, by_name = {0};
    StrList names = {0};
    vec_each (test, tests) {
        const char *path = path_in_suite(test->name);
        if (map_put(&first, path, test))
            map_put(&shared, path, test);
    }
    vec_each (test, tests) {
        const char *full_name = test->name, *path = path_in_suite(full_name);
        strlist_add(&names, map_get(&shared, path) ? full_name : path);
        map_put(&by_name, names.items[names.count - 1], test);
    }
    strlist_sort(&names);
    LitSuite *lit = discovery->lit;
    lit->tests = mem_alloc(names.count, sizeof *lit->tests);
    vec_each (name, &names) {
        const LitResult *test = map_get(&by_name, *name);
        const char *code = test->code;
        Unit *unit = suite_add_unit(discovery->probing->suite, *name);
        unit->sources = 1;
        unit->mark = str_equal(code, "UNSUPPORTED") ? "unsupported"
                     : str_equal(code, "XPASS")     ? "xfail"
                                                    : NULL;
        lit->tests[lit->count++] = test_new(discovery, test->name);
    }
    strlist_free(&names);
    map_free(&first, NULL);
    map_free(&shared, NULL);
    map_free(&by_name, NULL);
}

bool lit_discover(Task *task, const Probing *probing, LitSuite *lit) {
    Discovery discovery = {probing, lit, .roots = {0}};
    char *output = query_lit(task, &discovery, "--timeout=1 --filter='^$' --allow-empty-runs");
    lit->limits_time = output != NULL;
    str_set(&output, query_lit(task, &discovery, "--show-suites"));
    read_suites(&discovery, output);
    free(output);
    LitResults tests = list_tests(task, &discovery);
    bool listed =
        tests.count &&
        (tests.count <= MOST_UNITS ||
         fail_input(probing->error, "the suite is over the limit of %d tests; name a folder in it",
                    MOST_UNITS));
    if (listed)
        add_units(&discovery, &tests);
    strlist_sort(&discovery.features);
    probing->suite->description.features = discovery.features;
    lit_results_free(&tests);
    map_free(&discovery.roots, free_roots);
    return listed;
}
