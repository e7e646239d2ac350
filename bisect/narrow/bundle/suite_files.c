/* Headers are found by reading #include lines, with no regard for #if. A compiler would list only
 * those that it took itself, and another compiler, or its own pass for a device, may take others.
 */
#include "bisect/narrow/bundle/suite_files.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

#define LARGEST_FILE MEGABYTES(4096)
#define MOST_DATA MEGABYTES(64)

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Generated files name the suite's folders, as a unity build does in each #include. */
static bool mark_places(const Places *places, Text *bytes) {
    if (strlen(text_view(bytes)) < bytes->length)
        return false;
    char *marked = places_replace(places, text_view(bytes), WORK_MARK "/");
    bool changed = !str_equal(marked, text_view(bytes));
    text_clear(bytes);
    text_add(bytes, marked);
    free(marked);
    return changed;
}

void suite_files_add(SuiteFiles *files, const char *path) {
    char *name = places_bundled_name(files->places, path);
    Text bytes = {0};
    if (name && !map_put(&files->copied, name, files) && is_file(path) &&
        file_read(path, LARGEST_FILE, &bytes, &(Error){0})) {
        if (mark_places(files->places, &bytes))
            strlist_add(&files->marked, name);
        bundle_put_input(files->folder, name, &bytes, path_is_program(path));
    }
    text_free(&bytes);
    free(name);
}

void suite_files_need_folder(SuiteFiles *files, const char *path) {
    char *name = places_bundled_name(files->places, path);
    if (name)
        strlist_add_once(&files->folders, name);
    free(name);
}

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t");
}

/* What follows the directive if the line includes a file or asks for one, or else NULL. */
static const char *included_by(const char *line) {
    line = skip_blanks(line);
    if (*line != '#')
        return NULL;
    const char *directive = skip_blanks(line + 1), *question = strstr(line, "__has_include");
    if (str_starts(directive, "include") || str_starts(directive, "import") ||
        str_starts(directive, "embed"))
        return skip_blanks(directive + strspn(directive, "abcdefghijklmnopqrstuvwxyz_"));
    const char *name = question ? strchr(question, '(') : NULL;
    return name && strchr("\"<", *skip_blanks(name + 1)) ? skip_blanks(name + 1) : NULL;
}

typedef struct {
    SuiteFiles *files;
    const StrList *search;
    Digest search_key;
    StrList pending;
    bool complete;
} Scan;

static void consider(Scan *scan, const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool exists = is_file(path);
    path_normalise(path);
    char *own = exists ? places_bundled_name(scan->files->places, path) : NULL;
    char *key = str_format("%s %s", scan->search_key.hex, path);
    if (own && strstr(name, "../"))
        suite_files_need_folder(scan->files, folder);
    if (own && !map_put(&scan->files->scanned, key, scan->files))
        strlist_add(&scan->pending, path);
    free(key);
    free(own);
    free(path);
}

/* Every match is taken and not just the first, which also serves #include_next. */
static void scan_file(Scan *scan, const char *path) {
    char *text = file_contents(path, LARGEST_FILE), *folder = path_folder(path);
    char *cursor = text ? str_skip_bom(text) : NULL;
    for (char *line; (line = str_next_line(&cursor));) {
        const char *operand = included_by(line);
        if (!operand || (*operand != '"' && *operand != '<')) {
            scan->complete &= !operand;
            continue;
        }
        char *name = str_slice(operand + 1, strcspn(operand + 1, "\">"));
        consider(scan, folder, name);
        vec_each_pointer (other, scan->search)
            consider(scan, other, name);
        free(name);
    }
    free(folder);
    free(text);
}

bool suite_files_add_source(SuiteFiles *files, const char *path, const StrList *search) {
    Scan scan = {files, search, DIGEST(key_list(search)), .complete = true};
    consider(&scan, "/", path);
    for (size_t at = 0; at < scan.pending.count; at++) {
        suite_files_add(files, scan.pending.items[at]);
        scan_file(&scan, scan.pending.items[at]);
    }
    strlist_free(&scan.pending);
    return scan.complete;
}

/* Hidden files hold settings and credentials, and the rest is what a build leaves about. */
static bool may_be_data(const char *path) {
    static const char *const NEVER[] = {".*",      "CMake*", "*.cmake", "*.ninja",
                                        "Testing", "*.o",    "*.a",     "compile_commands.json"};
    for (size_t at = 0; at < COUNT_OF(NEVER); at++)
        if (fnmatch(NEVER[at], path_name(path), 0) == 0)
            return false;
    return !path_is_program(path) || strstr(path_name(path), ".so");
}

static void list_data(const SuiteFiles *files, const char *folder, StrList *paths, uint64_t *size) {
    StrList names = folder_list(folder);
    for (size_t at = 0; at < names.count && *size <= MOST_DATA; at++) {
        char *path = path_join(folder, names.items[at]);
        struct stat status;
        bool wanted = lstat(path, &status) == 0 && may_be_data(path);
        /* The bundle itself, and earlier ones, may lie in the checkout. */
        if (wanted && S_ISDIR(status.st_mode) && !path_below(files->folder->path, path) &&
            !path_exists_in(path, "ISSUE.md"))
            list_data(files, path, paths, size);
        if (wanted && is_file(path) && stat(path, &status) == 0) {
            strlist_add(paths, path);
            *size += (uint64_t)status.st_size;
        }
        free(path);
    }
    strlist_free(&names);
}

void suite_files_add_data(SuiteFiles *files, const char *path) {
    char *name = places_bundled_name(files->places, path);
    StrList paths = {0};
    uint64_t size = 0;
    if (name)
        list_data(files, path, &paths, &size);
    for (size_t at = 0; size <= MOST_DATA && at < paths.count; at++)
        suite_files_add(files, paths.items[at]);
    strlist_free(&paths);
    free(name);
}

void suite_files_free(SuiteFiles *files) {
    map_free(&files->copied, NULL);
    map_free(&files->scanned, NULL);
    strlist_free(&files->marked);
    strlist_free(&files->folders);
}
