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
    strlist_take(&lit->command, program);
    strlist_add_all(&lit->command, &spec->arguments);
    strlist_add(&lit->command, spec->source);
    return true;
}

static void take_fingerprints(Suite *suite, const LitSuite *lit) {
    Digester digester = {0};
    DIGEST_ADD(&digester, key_list(&lit->command), key_identity(lit->command.items[0]));
    const char *const variables[] = {"LIT_OPTS", "LIT_XFAIL", "LIT_XFAIL_NOT", "PATH"};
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
    suite->ready = find_lit(&suite->spec, lit, error) &&
                   lit_discover(task, &(Probing){suite, observer, error}, lit);
    if (suite->ready)
        take_fingerprints(suite, lit);
    /* The list of tests is already one shard, which lit must not divide again. */
    strlist_add_words(&lit->env, "LIT_NUM_SHARDS", "LIT_RUN_SHARD", NULL);
    return !error->status;
}

static void release(Suite *suite) {
    LitSuite *lit = suite->own;
    for (size_t unit = 0; unit < lit->count; unit++) {
        free(lit->tests[unit].full_name);
        free(lit->tests[unit].source);
        free(lit->tests[unit].folder);
    }
    free(lit->tests);
    strlist_free(&lit->command);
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
