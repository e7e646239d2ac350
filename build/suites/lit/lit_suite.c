/* A lit suite. Each test is a unit, and lit itself finds, runs and judges it. */
#include "build/suites/lit/lit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/toolchain/toolchain.h"

static bool find_lit(const SuiteSpec *spec, LitSuite *lit, Error *error) {
    const char *search = environment_get(&spec->env, "PATH");
    char *program = path_find_program("llvm-lit", search);
    program = program ? program : path_find_program("lit", search);
    if (!program)
        return fail_input(error,
                          "neither llvm-lit nor lit is on PATH; add the bin folder of an LLVM "
                          "build, or link lit.py from Debian's llvm-19-tools as lit");
    lit->program = program;
    lit->folder = spec->source;
    return true;
}

/* lit would put LIT_OPTS after our options, so it is moved to where ours win. Under --quiet, lit
 * would not say which tests it has finished. */
static void take_options(const SuiteSpec *spec, LitSuite *lit) {
    StrList words = {0};
    strlist_add_all(&words, &spec->arguments);
    strlist_add_shell_words(&words, str_or(environment_get(&lit->env, "LIT_OPTS"), ""));
    strlist_add(&lit->env, "LIT_OPTS");
    vec_each (word, &words)
        if (!str_equal(*word, "-q") && !str_equal(*word, "--quiet"))
            strlist_add(&lit->options, *word);
    strlist_free(&words);
}

static void take_fingerprints(Suite *suite, const LitSuite *lit) {
    Digester digester = {0};
    DIGEST_ADD(&digester, key_list(&lit->options), key_text(lit->folder),
               key_identity(lit->program));
    const char *const variables[] = {"LIT_XFAIL", "LIT_XFAIL_NOT", "PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        DIGEST_ADD(&digester, key_text(environment_get(&lit->env, variables[i])));
    for (size_t unit = 0; unit < lit->count; unit++) {
        DIGEST_ADD(&digester, key_text(lit->tests[unit].full_name));
        if (lit->tests[unit].source)
            DIGEST_ADD(&digester, key_identity(lit->tests[unit].source));
    }
    StrList entries = folder_list(suite->spec.source);
    vec_each (entry, &entries) {
        char *path = path_join(suite->spec.source, *entry);
        if (str_starts(*entry, "lit."))
            DIGEST_ADD(&digester, key_identity(path));
        free(path);
    }
    strlist_free(&entries);
    suite->inputs = digester_finish(&digester);
    suite->runtime = runtime_digest(NULL, &lit->env);
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    LitSuite *lit = suite->own = mem_alloc(1, sizeof *lit);
    lit->env = suite_run_env(suite);
    if (suite->spec.unfiltered)
        strlist_add_words(&lit->env, "LIT_XFAIL", "LIT_FILTER_OUT", NULL);
    strlist_add_all(&suite->description.arguments, &suite->spec.arguments);
    take_options(&suite->spec, lit);
    suite->ready = find_lit(&suite->spec, lit, error) &&
                   lit_discover(task, &(Probing){suite, observer, error}, lit);
    if (suite->ready)
        take_fingerprints(suite, lit);
    return !error->status;
}

static void release(Suite *suite) {
    LitSuite *lit = suite->own;
    for (size_t unit = 0; unit < lit->count; unit++)
        lit_test_clear(&lit->tests[unit]);
    free(lit->tests);
    map_free(&lit->by_name, NULL);
    map_free(&lit->by_source, NULL);
    free(lit->program);
    strlist_free(&lit->options);
    strlist_free(&lit->env);
    free(lit);
}

static StrList dependencies(Suite *suite, const char *target) {
    const LitSuite *lit = suite->own;
    size_t unit = suite_find_unit(suite, target);
    StrList files = {0};
    if (unit != NO_UNIT && lit->tests[unit].source)
        strlist_add(&files, lit->tests[unit].source);
    return files;
}

const SuiteKind LIT_SUITE = {.name = "lit",
                             .prepare = prepare,
                             .release = release,
                             .survey = lit_survey,
                             .dependencies = dependencies};
