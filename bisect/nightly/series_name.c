/* A named configuration is a series. Without a name, runs belong together when they were given the
 * same options. Paths and compilers are left out of that, since they change from night to night and
 * are what the history is there to compare. */
#include "bisect/nightly/series_name.h"

#include <ctype.h>

#include "base/digest.h"
#include "base/path.h"
#include "base/secrets.h"
#include "base/str.h"
#include "build/process/environment.h"

static bool names_a_compiler(const char *word) {
    char *name = str_slice(word, strcspn(word, ":="));
    bool names = str_ends(name, "_COMPILER") || str_equal(name, "CC") || str_equal(name, "CXX");
    free(name);
    return names;
}

/* A token is often new each night, so it must not count either. */
static void add_lasting(StrList *words, const StrList *given) {
    vec_each (word, given) {
        bool secret = word > given->items && secret_follows(word[-1]);
        if (!secret && !strchr(*word, '/') && !names_a_compiler(*word) &&
            !strstr(*word, "_VISIBLE_DEVICES="))
            strlist_take(words, without_secrets(*word));
    }
}

/* The jobs of a matrix often differ only in their folder, as build-cuda and build-hip do. Digits
 * are dropped, because they are a date or the number of a job. */
static void add_folder(StrList *words, const char *path) {
    char *absolute = path_absolute(path);
    Text name = {0};
    for (const char *at = path_name(absolute); *at; at++)
        if (!isdigit((unsigned char)*at))
            text_add_char(&name, *at);
    strlist_take(words, text_take(&name));
    free(absolute);
}

static StrList lasting_words(const SuiteSettings *suite) {
    static const char *const SELECTORS[] = {"ONEAPI_DEVICE_SELECTOR", "SYCL_DEVICE_FILTER",
                                            "ACPP_VISIBILITY_MASK"};
    StrList words = {0}, variables = {0};
    if (suite->build && !str_equal(suite->build, "."))
        add_folder(&words, suite->build);
    add_lasting(&words, &suite->arguments);
    add_lasting(&words, &suite->test_arguments);
    add_lasting(&variables, &suite->env);
    add_lasting(&variables, &suite->run_env);
    for (size_t i = 0; i < COUNT_OF(SELECTORS); i++)
        if (environment_get(&variables, SELECTORS[i]))
            strlist_take(&variables, str_format("%s=%s", SELECTORS[i],
                                                environment_get(&variables, SELECTORS[i])));
    strlist_sort(&variables);
    strlist_add_all(&words, &variables);
    strlist_free(&variables);
    return words;
}

SeriesName series_name_of(const RunSubject *subject) {
    const SuiteSettings *suite = subject->suite;
    if (subject->configuration)
        return (SeriesName){str_format("configuration %s", subject->configuration),
                            str_dup(subject->configuration)};
    const char *kind = suite->probe_command ? "command"
                       : suite->binaries    ? "binaries"
                       : suite->lit         ? "lit"
                                            : "cmake";
    StrList words = lasting_words(suite);
    SeriesName name = {str_dup(DIGEST(key_text(kind), key_list(&words)).hex),
                       words.count ? strlist_join(&words, " ") : str_dup(kind)};
    strlist_free(&words);
    return name;
}

void series_name_free(SeriesName *name) {
    free(name->key);
    free(name->name);
}
