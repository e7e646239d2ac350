/* Finds the suite's names without a build, and lints each file against them. The names are the
 * folders of the source tree. The options name that tree, or else it lies around the file or the
 * working folder. */
#include "bisect/exclude/lint_files.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/expectations.h"
#include "bisect/exclude/foreign.h"
#include "bisect/exclude/lint.h"
#include "bisect/result/result.h"
#include "build/suites/cmake/cache.h"
#include "build/suites/cmake/layout.h"

enum { LARGEST_UNITS_MB = 64 };

static void add_folders(Names *names, const char *source, const SuiteSettings *suite) {
    Layout layout = {.categories = suite->categories_dir};
    StrList folders = layout_folder_categories(source, &layout);
    vec_each (folder, &folders)
        names_add(names, *folder);
    strlist_free(&folders);
}

static char *source_of_build(const char *build) {
    CmakeCache cache = cache_read(build);
    char *source = str_dup(cache_get(&cache, "CMAKE_HOME_DIRECTORY"));
    cache_free(&cache);
    return source;
}

static bool add_named_tree(Names *names, const SuiteSettings *suite, Error *error) {
    char *source = suite->source ? str_dup(suite->source) : source_of_build(suite->build);
    if (!source)
        return fail_input(error, "%s is no configured CMake build; give the source tree with -S",
                          suite->build);
    add_folders(names, source, suite);
    bool found = names->all.count ||
                 fail_input(error,
                            "%s has no folders of categories; give the suite's top folder "
                            "with -S, or --categories-dir",
                            source);
    free(source);
    return found;
}

/* Any project may have tests/NAME/CMakeLists.txt, and its names would make every entry stale. */
static bool is_the_suite(const char *folder, const Names *names, const ExcludeList *list) {
    bool named = false;
    vec_each (line, &list->lines)
        named |= names_have(names, line->text);
    char *top = path_join(folder, "CMakeLists.txt"),
         *tests = path_join(folder, "tests/CMakeLists.txt");
    named |= file_mentions(top, SYCL_CTS_LAYOUT.exclude_variable) ||
             file_mentions(tests, SYCL_CTS_LAYOUT.exclude_variable);
    free(top);
    free(tests);
    return named && names->all.count;
}

/* The source tree or build at or above `start`. Returns its source folder, or NULL. */
static char *add_tree_around(Names *names, const char *start, const ExcludeFile *file,
                             const SuiteSettings *suite) {
    char *folder = path_absolute(start), *source = NULL;
    for (; !source && !str_equal(folder, "/"); str_set(&folder, path_folder(folder))) {
        source = source_of_build(folder);
        if (!source)
            source = str_dup(folder);
        add_folders(names, source, suite);
        if (!is_the_suite(source, names, &file->list)) {
            names_free(names);
            str_set(&source, NULL);
        }
    }
    free(folder);
    return source;
}

static void add_tree_nearby(Names *names, const ExcludeFile *file, const SuiteSettings *suite,
                            Result *result) {
    char *folder = path_folder(file->absolute);
    char *source = add_tree_around(names, folder, file, suite);
    if (!source)
        source = add_tree_around(names, ".", file, suite);
    if (source)
        result_add_note(result, "%s was checked against the categories of %s.", file->path, source);
    free(source);
    free(folder);
}

static bool add_units(Names *names, const char *path, Error *error) {
    Text text = {0};
    StrList units = {0};
    bool read = file_read_text(path, MEGABYTES(LARGEST_UNITS_MB), &text, error);
    if (read)
        strlist_add_split(&units, str_skip_bom(text.bytes), "\n");
    vec_each (unit, &units)
        names_add(names, *unit);
    strlist_free(&units);
    text_free(&text);
    return read;
}

static bool add_names(Names *names, const ExcludeFile *file, const SuiteSettings *suite,
                      Result *result, Error *error) {
    names->not_for_cmake = suite->lit || suite->probe_command;
    if (names->not_for_cmake)
        return !suite->units || add_units(names, suite->units, error);
    if (suite->source || suite->build)
        return add_named_tree(names, suite, error);
    add_tree_nearby(names, file, suite, result);
    return true;
}

static void note_missing_end(const ExcludeFile *file, Result *result) {
    size_t count = file->list.lines.count;
    const Line *last = count ? &file->list.lines.items[count - 1] : NULL;
    if (last && last->kind == LINE_ENTRY && !strchr(last->end, '\n'))
        result_add_note(result,
                        "%s has no final newline: CMake reads '%s', but a shell's `while "
                        "read` loop would miss it.",
                        file->path, last->text);
}

static void record_problems(const ExcludeFile *file, const Names *names, Result *result) {
    FileUpdate *record = mem_alloc(1, sizeof *record);
    record->path = str_dup(file->path);
    record->problems = file->of_cases ? expectations_lint(&file->list, names)
                                      : lint_list(&file->list, names, names->all.count);
    vec_push(&result->files, record);
    if (record->problems.count)
        result->status = RESULT_ISOLATED;
    if (!names->all.count)
        result_add_note(result,
                        "The suite's names are not known, so %s was not checked for stale "
                        "names or wrong case; -S SOURCE or --units FILE gives them.",
                        file->path);
    if (!file->of_cases)
        note_missing_end(file, result);
}

static bool lint_file(const ExcludeFiles *files, const ExcludeFile *file, Result *result,
                      Error *error) {
    if (!path_exists(file->path))
        return fail_input(error, "there is no %s to check; without --lint, exclude creates it",
                          file->path);
    Names names = {0};
    bool known = true;
    vec_each (own, &files->configurations) {
        bool uses_file =
            own->file == file || own->compile_file == file || own->expectations == file;
        bool guesses = !own->suite->source && !own->suite->build;
        if (known && uses_file && !(guesses && names.all.count))
            known = add_names(&names, file, own->suite, result, error);
    }
    known = known && (file->of_cases || foreign_check(&file->list, &names, file->path, error));
    if (known)
        record_problems(file, &names, result);
    names_free(&names);
    return known;
}

Result *lint_files(const ExcludeFiles *files, Error *error) {
    Result *result = result_new("exclude");
    result->lint = true;
    vec_each_pointer (file, &files->all)
        if (!lint_file(files, file, result, error)) {
            result_free(result);
            return NULL;
        }
    return result;
}
