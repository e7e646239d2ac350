/* --show-suites gives the folders and features. The tests come from a run with --no-execute, which
 * unlike --show-tests honours the user's filters and knows which tests are unsupported. */
#include "build/suites/lit/lit.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/lit/output.h"

static const char SEPARATOR[] = " :: ";

typedef struct {
    char *source_root, *exec_root;
} Roots;

typedef struct {
    LitTest test;
    const char *mark;
} Listed;

typedef struct {
    const Probing *probing;
    LitSuite *lit;
    Map roots; /* by the suite's name */
    StrList features, exec_roots;
    char *configured; /* the folder in which lit finds the suite's configuration, or NULL */
    VEC(Listed) listed;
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
            strlist_add_once(&discovery->exec_roots, value);
        } else if ((value = after(line, "    Available Features:"))) {
            strlist_add_split(&discovery->features, value, " ");
        }
    }
}

static StrList lit_words(const LitSuite *lit, const char *options) {
    StrList words = {0};
    strlist_add(&words, lit->program);
    strlist_add_all(&words, &lit->options);
    strlist_add_shell_words(&words, options);
    strlist_add(&words, lit->folder);
    return words;
}

/* Returns what lit printed, or NULL if it failed. */
static char *query_lit(Task *task, const Discovery *discovery, const char *options) {
    const SuiteSpec *spec = &discovery->probing->suite->spec;
    StrList words = lit_words(discovery->lit, options);
    JobResult result;
    char *listing =
        job_output(task,
                   &(JobSpec){JOB_TEST, &words, .folder = spec->work, .env = &discovery->lit->env,
                              .timeout = spec->step_timeout},
                   &result);
    strlist_free(&words);
    if (!job_passed(&result))
        str_set(&listing, NULL);
    return listing;
}

/* When --timeout overrides the configuration, lit says what that had asked for. The user's own
 * --timeout overrides it in the same way. */
static void learn_time_limit(Task *task, const Discovery *discovery) {
    static const char ASKED[] = "requested an individual test timeout of ";
    LitSuite *lit = discovery->lit;
    char *output = query_lit(task, discovery, "--timeout=999999 --filter='^$' --allow-empty-runs");
    const char *asked = output ? strstr(output, ASKED) : NULL;
    lit->limits_time = output != NULL;
    lit->own_limit = asked ? strtod(asked + strlen(ASKED), NULL) : 0;
    vec_each (word, &lit->options) {
        const char *given = str_equal(*word, "--timeout") ? word[1] : after(*word, "--timeout=");
        if (given)
            lit->own_limit = strtod(given, NULL);
    }
    free(output);
}

static char *find_configuration(const char *start) {
    static const char *const NAMES[] = {"lit.site.cfg.py", "lit.site.cfg", "lit.cfg.py", "lit.cfg"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (path_exists_in(start, NAMES[i]))
            return str_dup(start);
    char *parent = path_folder(start);
    char *found = str_equal(parent, start) ? NULL : find_configuration(parent);
    free(parent);
    return found;
}

static const char *path_in_suite(const char *full_name) {
    const char *separator = strstr(full_name, SEPARATOR);
    return separator ? separator + strlen(SEPARATOR) : full_name;
}

/* The length of the "/3/8" at the end of a shard's name, or 0. */
static size_t shard_suffix_length(const char *name) {
    const char *end = name + strlen(name), *at = end;
    for (int numbers = 0; numbers < 2; numbers++) {
        const char *last = at;
        while (at > name && at[-1] >= '0' && at[-1] <= '9')
            at--;
        if (at == last || at == name || *--at != '/')
            return 0;
    }
    return (size_t)(end - at);
}

static void locate(const Discovery *discovery, LitTest *test, const Roots *roots) {
    const char *path = path_in_suite(test->full_name);
    test->source = path_join(roots->source_root, path);
    size_t suffix = path_exists(test->source) ? 0 : shard_suffix_length(path);
    if (suffix) {
        test->shards = 1;
        test->full_name[strlen(test->full_name) - suffix] = '\0';
        test->source[strlen(test->source) - suffix] = '\0';
    }
    test->folder = path_join(roots->exec_root, path);
    str_set(&test->folder, path_folder(test->folder));
    /* A program may be one of GoogleTest's, which lit finds only by searching its folder. */
    bool at_root = str_equal(discovery->configured, roots->exec_root) ||
                   str_equal(discovery->configured, roots->source_root);
    if (at_root && path_exists(test->source) && !path_is_program(test->source))
        test->input = path_join(discovery->configured, path);
}

static void add_listed(void *self, const LitResult *result) {
    Discovery *discovery = self;
    Listed listed = {.test.full_name = str_dup(result->name)};
    const char *separator = strstr(result->name, SEPARATOR);
    char *suite_name = str_slice(result->name, separator ? (size_t)(separator - result->name) : 0);
    const Roots *roots = map_get(&discovery->roots, suite_name);
    if (roots && roots->exec_root)
        locate(discovery, &listed.test, roots);
    listed.mark = listed.test.shards                       ? LIT_SHARDED
                  : str_equal(result->code, "UNSUPPORTED") ? "unsupported"
                  : str_equal(result->code, "XPASS")       ? "xfail"
                                                           : NULL;
    vec_push(&discovery->listed, listed);
    free(suite_name);
}

/* Returns whether lit ran. */
static bool list_tests(Task *task, Discovery *discovery) {
    const SuiteSpec *spec = &discovery->probing->suite->spec;
    StrList words =
        lit_words(discovery->lit, "--no-execute --ignore-fail --succinct --no-progress-bar -j1");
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
    bool listed = step_passed(&step) &&
                  ((lit_read_results(path, 0, add_listed, discovery) && discovery->listed.count) ||
                   fail_input(discovery->probing->error,
                              "lit lists no test in %s; check its filters", spec->source));
    unlink(path);
    free(path);
    free(script);
    strlist_free(&words);
    return listed;
}

/* lit orders and shards its tests by the times of its last run. The listing would record that every
 * test takes no time, and only lit 19 can be told not to, so the files are put back. */
static bool list_tests_keeping_times(Task *task, Discovery *discovery) {
    StrList paths = {0}, times = {0};
    vec_each (root, &discovery->exec_roots) {
        char *path = path_join(*root, ".lit_test_times.txt");
        strlist_take(&paths, path);
        vec_push(&times, file_contents(path, SIZE_MAX));
    }
    bool listed = list_tests(task, discovery);
    for (size_t i = 0; i < times.count; i++) {
        if (times.items[i])
            file_write(paths.items[i], times.items[i], &(Error){0});
        else
            unlink(paths.items[i]);
        free(times.items[i]);
    }
    vec_free(&times);
    strlist_free(&paths);
    return listed;
}

/* A path that nested suites share goes by its full name, which LIT_XFAIL takes too. */
static StrList unit_names(Discovery *discovery, Map *by_name) {
    Map first = {0}, shared = {0};
    vec_each (listed, &discovery->listed) {
        const char *path = path_in_suite(listed->test.full_name);
        const Listed *other = map_put(&first, path, listed);
        if (other && !str_equal(other->test.full_name, listed->test.full_name))
            map_put(&shared, path, listed);
    }
    StrList names = {0};
    vec_each (listed, &discovery->listed) {
        const char *full_name = listed->test.full_name, *path = path_in_suite(full_name);
        const char *name = map_get(&shared, path) ? full_name : path;
        const Listed *other = map_put(by_name, name, listed);
        listed->test.shards += other ? other->test.shards : 0;
        strlist_add(&names, name);
    }
    strlist_sort(&names);
    map_free(&first, NULL);
    map_free(&shared, NULL);
    return names;
}

static void add_units(Discovery *discovery) {
    LitSuite *lit = discovery->lit;
    Map by_name = {0};
    StrList names = unit_names(discovery, &by_name);
    lit->tests = mem_alloc(names.count, sizeof *lit->tests);
    vec_each (name, &names) {
        Listed *listed = map_get(&by_name, *name);
        Unit *unit = suite_add_unit(discovery->probing->suite, *name);
        unit->sources = 1;
        unit->mark = listed->mark;
        LitTest *test = &lit->tests[lit->count++];
        *test = listed->test;
        listed->test = (LitTest){0};
        map_put(&lit->by_name, test->full_name, test);
        if (test->source)
            map_put(&lit->by_source, test->source, test);
    }
    strlist_free(&names);
    map_free(&by_name, NULL);
}

void lit_test_clear(LitTest *test) {
    free(test->full_name);
    free(test->source);
    free(test->folder);
    free(test->input);
}

bool lit_discover(Task *task, const Probing *probing, LitSuite *lit) {
    Discovery discovery = {probing, lit, .configured = find_configuration(lit->folder)};
    learn_time_limit(task, &discovery);
    char *output = query_lit(task, &discovery, "--show-suites");
    read_suites(&discovery, output);
    free(output);
    bool listed =
        list_tests_keeping_times(task, &discovery) &&
        (discovery.listed.count <= MOST_UNITS ||
         fail_input(probing->error, "the suite is over the limit of %d tests; name a folder in it",
                    MOST_UNITS));
    if (listed)
        add_units(&discovery);
    strlist_sort(&discovery.features);
    probing->suite->description.features = discovery.features;
    vec_each (unused, &discovery.listed)
        lit_test_clear(&unused->test);
    vec_free(&discovery.listed);
    strlist_free(&discovery.exec_roots);
    free(discovery.configured);
    map_free(&discovery.roots, free_roots);
    return listed;
}
