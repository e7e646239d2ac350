/* Reads what a driver says it would run, and what a wrapper script names. */
#include <stdio.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/toolchain/inventory.h"

#define CONFIGURATION "Configuration file: "
#define NVCC_MARK "#$ "

/* Each is a list of globs. A wrapper's log or marker files must match none of them. */
static const char LIBRARIES[] = "*.bc *.spv *.o *.a *.so *.so.[0-9]* *.cfg";
static const char SCRIPTS[] = "*.py *.sh *.pl";
static const char KNOWN_TOOLS[] = "clang* llvm-* llc llc-* opt opt-* gcc* g++* cc c++ icx icpx "
                                  "nvcc ptxas fatbinary nvlink ld ld.* sycl-* ocloc *ccache";

typedef struct {
    const char *search;
    StrList *files;
    Map variables; /* nvcc prints those that it sets */
    Text summary;
} Trace;

static bool is_filled_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static bool add_file(Trace *trace, const char *path) {
    if (!path || *path != '/' || !is_filled_file(path))
        return false;
    strlist_add_once(trace->files, path);
    text_printf(&trace->summary, "%s\n", path_name(path));
    return true;
}

static void add_program(Trace *trace, const char *word) {
    char *name = str_dup(word);
    if (*word == '$' && strchr(word, '/')) {
        *strchr(name, '/') = '\0';
        const char *value = map_get(&trace->variables, name + 1);
        str_set(&name, str_format("%s%s", value ? value : "", strchr(word, '/')));
    }
    const char *search = map_get(&trace->variables, "PATH");
    char *program = path_find_program(name, search ? search : trace->search);
    add_file(trace, program);
    free(program);
    free(name);
}

static void add_named_files(Trace *trace, const char *word) {
    StrList pieces = {0};
    strlist_add_split(&pieces, word, "=,");
    strlist_add(&pieces, word);
    vec_each (piece, &pieces)
        if (**piece == '/' && (matches_any(LIBRARIES, *piece) || path_is_program(*piece)))
            add_file(trace, *piece);
    strlist_free(&pieces);
}

static void add_library(Trace *trace, const StrList *words, const char *name) {
    bool found = false;
    for (size_t i = 0; i < words->count && !found; i++) {
        if (!str_starts(words->items[i], "-L/"))
            continue;
        char *shared = str_format("%s/lib%s.so", words->items[i] + 2, name);
        char *archive = str_format("%s/lib%s.a", words->items[i] + 2, name);
        found = add_file(trace, shared);
        if (!found || strlist_has(words, "-Bstatic") || strlist_has(words, "-static"))
            found |= add_file(trace, archive);
        free(archive);
        free(shared);
    }
}

static void read_job(Trace *trace, const StrList *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *before = i ? words->items[i - 1] : "--";
        if (str_equal(before, "--"))
            add_program(trace, word);
        else if (str_starts(word, "-l"))
            add_library(trace, words, word + 2);
        else
            add_named_files(trace, word);
        if (!strchr(word, '/') &&
            (matches_any("-[DUO]*", word) || matches_any("-[DU] -mllvm -triple", before)))
            text_printf(&trace->summary, "%s\n", word);
    }
}

static bool read_variable(Trace *trace, char *line) {
    size_t length = strcspn(line, "= ");
    if (line[length] != '=')
        return false;
    line[length] = '\0';
    map_put(&trace->variables, line, line + length + 1);
    return true;
}

uint64_t trace_files(char *output, const char *search, StrList *files) {
    Trace trace = {.search = search, .files = files};
    for (char *line; (line = str_next_line(&output));) {
        bool nvcc = str_starts(line, NVCC_MARK);
        line += nvcc ? strlen(NVCC_MARK) : 0;
        if (str_starts(line, CONFIGURATION)) {
            strlist_add_once(files, line + strlen(CONFIGURATION));
        } else if (nvcc ? !read_variable(&trace, line) && !str_starts(line, "rm ") : *line == ' ') {
            StrList words = {0};
            strlist_add_shell_words(&words, line);
            read_job(&trace, &words);
            strlist_free(&words);
        }
    }
    Text *summary = &trace.summary;
    uint64_t digest = summary->length ? hash_bytes(summary->bytes, summary->length) : 0;
    text_free(summary);
    map_free(&trace.variables, NULL);
    return digest;
}

bool file_starts_with(const char *path, const char *magic) {
    char start[8] = "";
    FILE *file = fopen(path, "re");
    bool read = file && fread(start, strlen(magic), 1, file) == 1;
    if (file)
        fclose(file);
    return read && str_equal(start, magic);
}

static void add_if_code(const char *path, StrList *files) {
    if (path && *path == '/' && is_filled_file(path) &&
        (path_is_program(path) || matches_any(SCRIPTS, path) || matches_any(LIBRARIES, path)))
        strlist_add_once(files, path);
}

/* Whatever stands before the first slash, such as $(dirname "$0"), is tried as its own folder. */
static void add_script_word(const char *folder, const char *word, const char *search,
                            StrList *files) {
    const char *slash = strchr(word, '/');
    bool known = !slash && matches_any(KNOWN_TOOLS, word);
    char *beside = str_format("%s/%s", folder, slash ? slash + 1 : word);
    char *found = known ? path_find_program(word, search) : NULL;
    add_if_code(found ? found : word, files);
    if (slash || known || matches_any(SCRIPTS, word))
        add_if_code(beside, files);
    free(found);
    free(beside);
}

void script_files(const char *script, const char *search, StrList *files) {
    if (!file_starts_with(script, "#!") && !matches_any(SCRIPTS, script))
        return;
    char *text = file_contents(script, MEGABYTES(1)), *cursor = text;
    char *real = path_absolute(script), *folder = path_folder(real);
    StrList words = {0};
    for (char *line; cursor && (line = str_next_line(&cursor));) {
        if (*str_trim(line) == '#')
            continue;
        strlist_add_split(&words, line, " \t\"'`;,=|&<>()[]{}");
        strlist_add_shell_words(&words, line); /* for paths with spaces */
    }
    strlist_sort(&words);
    vec_each (word, &words)
        add_script_word(folder, *word, search, files);
    strlist_free(&words);
    free(folder);
    free(real);
    free(text);
}
