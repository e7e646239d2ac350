/* Finds the files of each configuration, and reads each once however many share it. */
#include "bisect/exclude/files.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/expectations.h"
#include "bisect/exclude/write.h"

/* A mistake in the operands must not append categories to a result or a CMake script. */
static bool check_is_a_list(const ExcludeFile *file, Error *error) {
    const char *name = path_name(file->path);
    if (str_ends(name, ".json") || str_ends(name, ".cmake") || str_equal(name, "CMakeLists.txt") ||
        str_equal(name, "CMakeCache.txt"))
        return fail_input(error, "%s is no exclude file; name the file that has a category a line",
                          file->path);
    return true;
}

static bool check_updatable(const char *path, Error *error) {
    return exclude_is_stream(path)
               ? fail_input(error, "%s is a pipe or a device, and cannot be updated; name a file",
                            path)
               : exclude_check_writable(path, error);
}

/* NULL on error. */
static ExcludeFile *read_once(ExcludeFiles *files, const char *path, bool of_cases, Error *error) {
    char *absolute = path_absolute(path);
    vec_each_pointer (file, &files->all)
        if (str_equal(file->absolute, absolute)) {
            free(absolute);
            if (file->of_cases != of_cases)
                error_set(
                    EXIT_BAD_INPUT, error,
                    "--expectations names %s, which is an exclude file too; give it another file",
                    path);
            return file->of_cases == of_cases ? file : NULL;
        }
    ExcludeFile *file = mem_alloc(1, sizeof *file);
    *file = (ExcludeFile){.path = path, .absolute = absolute, .of_cases = of_cases};
    vec_push(&files->all, file);
    bool read = (of_cases || check_is_a_list(file, error)) &&
                (files->read_only || check_updatable(path, error)) &&
                list_read(path, &file->list, error) &&
                (!of_cases || files->lint || expectations_check(&file->list, path, error));
    return read ? file : NULL;
}

bool files_add_configuration(ExcludeFiles *files, const char *name, const SuiteSettings *suite,
                             const ExcludeSettings *settings, Error *error) {
    ExcludeConfiguration added = {.name = name, .suite = suite};
    if (settings->compile_file &&
        !(added.compile_file = read_once(files, settings->compile_file, false, error)))
        return false;
    if (!(added.file = read_once(files, settings->file, false, error)))
        return false;
    if (settings->expectations &&
        !(added.expectations = read_once(files, settings->expectations, true, error)))
        return false;
    if (added.compile_file == added.file)
        return fail_input(error,
                          "--compile-exclude names %s, the exclude file itself; give it "
                          "another file, or leave it out",
                          settings->file);
    vec_push(&files->configurations, added);
    return true;
}

void files_free(ExcludeFiles *files) {
    vec_each_pointer (file, &files->all) {
        file_draft_discard(&file->draft);
        free(file->next);
        free(file->absolute);
        list_free(&file->list);
        result_set_free(&file->results);
        free(file);
    }
    vec_free(&files->all);
    vec_free(&files->configurations);
}
