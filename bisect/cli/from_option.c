#include "bisect/cli/from_option.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/result/from_logs.h"
#include "build/suites/cmake/cache.h"
#include "build/suites/cmake/layout.h"

enum { LARGEST_TEST_FILE_MB = 256, DEEPEST_TEST_FILE = 64 };

static bool is_plain_project(const char *source, const SuiteSettings *suite) {
    if (!source || !path_exists_in(source, "CMakeLists.txt"))
        return false;
    StrList folders =
        layout_folder_categories(source, &(Layout){.categories = suite->categories_dir});
    bool plain = !folders.count;
    strlist_free(&folders);
    return plain;
}

/* The arguments and variables of tests stand in the build's test files, which name one another. */
static void add_secrets_of_tests(Secrets *secrets, const char *folder, int depth) {
    char *path = path_join(folder, "CTestTestfile.cmake");
    char *text =
        depth < DEEPEST_TEST_FILE ? file_contents(path, MEGABYTES(LARGEST_TEST_FILE_MB)) : NULL;
    StrList pieces = {0}, words = {0};
    strlist_add_split(&pieces, str_or(text, ""), "\";\n");
    vec_each_pointer (piece, &pieces)
        if (!str_equal(piece, " "))
            strlist_add(&words, piece);
    secrets_add_words(secrets, &words);
    for (size_t i = 1; i < words.count; i++) {
        char *below =
            str_equal(words.items[i - 1], "subdirs(") ? path_join(folder, words.items[i]) : NULL;
        if (below)
            add_secrets_of_tests(secrets, below, depth + 1);
        free(below);
    }
    strlist_free(&words);
    strlist_free(&pieces);
    free(text);
    free(path);
}

Result *from_option_read(const Options *options, Error *error) {
    const SuiteSettings *suite = &options->suite;
    const char *build = str_or(suite->build, ".");
    CmakeCache cache = cache_read(build);
    StrList definitions = {0};
    cache_add_definitions(&cache, &definitions);
    Secrets secrets = secrets_of_environment();
    secrets_add_words(&secrets, &options->run.typed);
    secrets_add_words(&secrets, &definitions);
    add_secrets_of_tests(&secrets, build, 0);
    const char *source = str_or(suite->source, cache_get(&cache, "CMAKE_HOME_DIRECTORY"));
    bool of_cmake = !suite->probe_command && !suite->binaries && !suite->lit;
    LogContext context = {LOG_PASTED, .secrets = &secrets,
                          .plain_project = of_cmake && is_plain_project(source, suite)};
    Result *result =
        result_read_results_or_logs(&options->exclude.from, &options->run.rules, &context, error);
    secrets_free(&secrets);
    strlist_free(&definitions);
    cache_free(&cache);
    return result;
}
