#include "build/suites/records/inputs.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

enum { DEEPEST_FILE_OF_ARGUMENTS = 8 };

static const char *const SEARCH_OPTIONS[] = {"-I", "-isystem", "-iquote", "-idirafter"};
static const char *const SEARCH_VARIABLES[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
/* The word after one of these is written, not read. */
static const char *const BEFORE_OUTPUT[] = {">", ">>", "2>", "2>>", "-o", "-MF", "-MT"};
static const char *const BEFORE_PROGRAM[] = {"&&", "||", ";", "|", "env", "exec"};

/* The state of a pass over a command's words. */
typedef struct {
    BuildContext *build;
    StepFiles *step;
    EdgeKind kind;
    const char *response_file;
    char *folder; /* where the command is by now */
    unsigned mark, depth;
} Scan;

static bool is_among(const char *word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (str_equal(word, words[i]))
            return true;
    return false;
}

static KnownFile *file_at(const Scan *scan, const char *name) {
    char *path = path_join(scan->folder, name + (str_starts(name, "./") ? 2 : 0));
    KnownFile *file = files_get(scan->build->files, path);
    free(path);
    return file;
}

static void add_once(const Scan *scan, KnownFiles *files, KnownFile *file) {
    if (file->mark != scan->mark)
        vec_push(files, file);
    file->mark = scan->mark;
}

/* The toolchain has a fingerprint of its own, which also covers what each driver runs. */
static void add_named(Scan *scan, const char *name) {
    if (map_get(&scan->build->tools, name)) {
        scan->step->runs_tools = true;
        return;
    }
    KnownFile *file = file_at(scan, name);
    if (file->kind != FILE_REGULAR)
        return;
    add_once(scan, &scan->step->named, file);
    if (scan->kind != EDGE_OTHER || scan->depth)
        return;
    StrList more = {0};
    script_files(file->path, environment_get(scan->build->env, "PATH"), &more);
    scan->depth++;
    vec_each (path, &more)
        add_named(scan, *path);
    scan->depth--;
    strlist_free(&more);
}

static void scan_words(Scan *scan, const StrList *words);

static void add_file_of_arguments(Scan *scan, const char *name) {
    if (str_equal(name, scan->response_file) || scan->depth == DEEPEST_FILE_OF_ARGUMENTS)
        return;
    add_named(scan, name);
    const KnownFile *file = file_at(scan, name);
    char *text = file->kind == FILE_REGULAR ? file_contents(file->path, MEGABYTES(16)) : NULL;
    StrList words = {0};
    strlist_add_shell_words(&words, text ? text : "");
    /* A compile whose map names modules writes one of its own, or needs others in their places. */
    if (str_ends(name, ".modmap") && words.count > 2)
        scan->step->replayable = false;
    scan->depth++;
    scan_words(scan, &words);
    scan->depth--;
    strlist_free(&words);
    free(text);
}

/* A file may be a whole word, or a piece of one such as -Wl,--version-script=FILE or -TFILE. */
static void add_pieces(Scan *scan, const char *word) {
    StrList pieces = {0};
    strlist_add_split(&pieces, word, ",=");
    if (pieces.count > 1 && *word != '-')
        strlist_add(&pieces, word);
    vec_each_pointer (piece, &pieces) {
        if (*piece == '@' || str_ends(piece, ".modmap"))
            add_file_of_arguments(scan, piece + (*piece == '@'));
        else if (str_starts(piece, "-T") && piece[2])
            add_named(scan, piece + 2);
        else if (*piece != '-')
            add_named(scan, piece);
    }
    strlist_free(&pieces);
}

/* The folder that a word such as -Iinclude names, or NULL. */
static const char *searched_folder(const char *word) {
    for (size_t i = 0; i < COUNT_OF(SEARCH_OPTIONS); i++) {
        size_t length = strlen(SEARCH_OPTIONS[i]);
        if (str_starts(word, SEARCH_OPTIONS[i]) && word[length])
            return word + length + (word[length] == '=');
    }
    return NULL;
}

static void add_program(Scan *scan, const char *name) {
    char *path = path_find_program(name, environment_get(scan->build->env, "PATH"));
    if (path)
        add_named(scan, path);
    free(path);
}

static void scan_words(Scan *scan, const StrList *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *before = i ? words->items[i - 1] : "&&";
        const char *searched = searched_folder(word);
        bool is_program = is_among(before, BEFORE_PROGRAM, COUNT_OF(BEFORE_PROGRAM));
        if (str_equal(before, "cd"))
            str_set(&scan->folder, path_join(scan->folder, word));
        else if (is_among(before, SEARCH_OPTIONS, COUNT_OF(SEARCH_OPTIONS)))
            vec_push(&scan->step->folders, file_at(scan, word));
        else if (searched)
            vec_push(&scan->step->folders, file_at(scan, searched));
        else if (scan->kind == EDGE_OTHER && is_program && !strchr(word, '/'))
            add_program(scan, word);
        else if (!is_among(before, BEFORE_OUTPUT, COUNT_OF(BEFORE_OUTPUT)) &&
                 !(scan->kind == EDGE_COMPILE && str_starts(word, "-D")))
            add_pieces(scan, word);
    }
}

/* The linker's default folders hold the system's libraries, which are left out. */
static void add_searched_libraries(Scan *scan, const StrList *words) {
    StrList folders = {0};
    strlist_add_split(&folders, str_or(environment_get(scan->build->env, "LIBRARY_PATH"), ""), ":");
    vec_each (word, words)
        if (word != words->items && str_equal(word[-1], "-L"))
            strlist_add(&folders, *word);
        else if (str_starts(*word, "-L") && (*word)[2])
            strlist_add(&folders, *word + 2);
    vec_each (word, words)
        for (size_t i = 0; str_starts(*word, "-l") && i < 2 * folders.count; i++) {
            const char *folder = folders.items[i / 2], *name = *word + 2;
            char *path = *name == ':' ? path_join(folder, name + 1)
                                      : str_format("%s/lib%s.%s", folder, name, i % 2 ? "a" : "so");
            add_named(scan, path);
            free(path);
        }
    strlist_free(&folders);
}

/* A path in a macro or a run path ends up in the output, and so ties that to this very folder. */
static uint64_t hash_words(const BuildContext *build, const StrList *words) {
    bool has_run_path = false;
    vec_each (word, words)
        has_run_path |= strstr(*word, "rpath") != NULL;
    uint64_t hash = 0;
    vec_each (word, words) {
        bool macro = str_starts(*word, "-D") || (word != words->items && str_equal(word[-1], "-D"));
        char *text = has_run_path || macro ? str_dup(*word) : files_portable(build->files, *word);
        hash = hash_pair(hash, hash_text(text));
        free(text);
    }
    return hash;
}

static bool has_own_commands(const NinjaGraph *graph, size_t edge, const char *variable) {
    char *commands = ninja_edge_variable(graph, edge, variable);
    bool has = commands && !str_equal(commands, ":");
    free(commands);
    return has;
}

/* A precompiled header holds the paths and time stamps of its sources, which the compiler checks.
 */
static bool is_replayable(const NinjaGraph *graph, size_t edge) {
    const char *output = ninja_edge_output(graph, edge);
    if (ninja_edge_kind(graph, edge) == EDGE_LINK)
        return !has_own_commands(graph, edge, "PRE_LINK") &&
               !has_own_commands(graph, edge, "POST_BUILD");
    return ninja_edge_kind(graph, edge) == EDGE_COMPILE && !str_ends(output, ".pch") &&
           !str_ends(output, ".gch") && !str_starts(ninja_edge_rule(graph, edge), "Fortran") &&
           !str_starts(ninja_edge_rule(graph, edge), "Swift");
}

static void add_all(const Scan *scan, KnownFiles *files, StrList paths) {
    vec_each (path, &paths)
        add_once(scan, files, files_get(scan->build->files, *path));
    strlist_free(&paths);
}

static void add_default_folders(const Scan *scan) {
    StrList folders = {0};
    strlist_add(&folders, "/usr/local/include");
    for (size_t i = 0; i < COUNT_OF(SEARCH_VARIABLES); i++)
        strlist_add_split(&folders,
                          str_or(environment_get(scan->build->env, SEARCH_VARIABLES[i]), ""), ":");
    if (scan->step->declared.count)
        strlist_take(&folders, path_folder(scan->step->declared.items[0]->path));
    vec_each (folder, &folders)
        vec_push(&scan->step->folders, file_at(scan, *folder));
    strlist_free(&folders);
}

static uint64_t tools_of(const BuildContext *build, EdgeKind kind, bool runs_tools) {
    uint64_t compilers = kind != EDGE_LINK ? build->toolchain->compilers : 0;
    uint64_t linkers = kind != EDGE_COMPILE ? build->toolchain->linkers : 0;
    return runs_tools ? hash_pair(compilers, linkers) : build->variables;
}

StepFiles step_files_of(BuildContext *build, size_t edge) {
    EdgeKind kind = ninja_edge_kind(build->graph, edge);
    StepFiles step = {.runs_tools = kind != EDGE_OTHER,
                      .replayable = is_replayable(build->graph, edge)};
    NinjaCommand command = ninja_command(build->graph, edge);
    Scan scan = {build,
                 &step,
                 kind,
                 command.response_file,
                 str_dup(build->folder),
                 .mark = files_new_mark(build->files)};
    add_all(&scan, &step.outputs, ninja_edge_outputs(build->graph, edge));
    add_all(&scan, &step.declared, ninja_edge_files_read(build->graph, edge));
    char *depfile = ninja_edge_variable(build->graph, edge, "depfile");
    if (depfile)
        files_get(build->files, depfile)->mark = scan.mark;
    if (kind == EDGE_COMPILE)
        add_default_folders(&scan);
    StrList words = {0};
    strlist_add_shell_words(&words, command.text);
    strlist_add_shell_words(&words, str_or(command.response, ""));
    scan_words(&scan, &words);
    if (kind == EDGE_LINK)
        add_searched_libraries(&scan, &words);
    step.command = hash_pair(hash_words(build, &words), tools_of(build, kind, step.runs_tools));
    strlist_free(&words);
    free(depfile);
    free(scan.folder);
    ninja_command_free(&command);
    return step;
}

/* Each file adds to a sum, so that the order in which they were named does not matter. */
static bool add_input(BuildContext *build, KnownFile *file, unsigned mark, uint64_t *sum) {
    if (file->mark == mark)
        return false;
    file->mark = mark;
    *sum +=
        hash_pair(file->name, file->kind == FILE_FOLDER ? 0 : files_contents(build->files, file));
    return true;
}

static KnownFile *recorded_file(BuildContext *build, const char *portable) {
    char *path = files_local(build->files, portable);
    KnownFile *file = files_get(build->files, path);
    free(path);
    return file;
}

/* An #include in quotes looks first beside the file that has it. */
static void add_folder_of(BuildContext *build, const KnownFile *header, KnownFiles *folders) {
    char *path = path_folder(header->path);
    KnownFile *folder = files_get(build->files, path);
    if (!folders->count || folders->items[folders->count - 1] != folder)
        vec_push(folders, folder);
    free(path);
}

uint64_t step_files_hash(BuildContext *build, const StepFiles *step, const StepRecord *record) {
    unsigned mark = files_new_mark(build->files);
    uint64_t sum = 0;
    KnownFiles headers = {0}, folders = {0};
    vec_each_pointer (folder, &step->folders)
        vec_push(&folders, folder);
    vec_each_pointer (file, &step->declared)
        add_input(build, file, mark, &sum);
    vec_each (path, &record->headers) {
        KnownFile *header = recorded_file(build, *path);
        if (!add_input(build, header, mark, &sum) || !step->folders.count)
            continue;
        vec_push(&headers, header);
        if (files_in_project(build->files, header->path))
            add_folder_of(build, header, &folders);
    }
    vec_each (path, &record->written)
        recorded_file(build, *path)->mark = mark;
    vec_each_pointer (file, &step->named)
        add_input(build, file, mark, &sum);
    uint64_t hash = hash_pair(sum, files_shadows(build->files, &folders, &headers));
    vec_each_pointer (file, &step->declared)
        hash += step->folders.count ? files_optional_headers(build->files, &folders, file) : 0;
    vec_each_pointer (header, &headers)
        hash += files_optional_headers(build->files, &folders, header);
    vec_free(&headers);
    vec_free(&folders);
    return record->tied ? hash_pair(hash, hash_text(build->source)) : hash;
}

bool step_files_incomplete(BuildContext *build, const StepFiles *step, const StepRecord *record) {
    if (!step->folders.count)
        return false;
    bool embeds = false;
    vec_each_pointer (file, &step->declared)
        embeds |= files_embeds_others(build->files, file);
    vec_each (path, &record->headers)
        embeds |= files_embeds_others(build->files, recorded_file(build, *path));
    return embeds;
}

/* __FILE__ puts the source's path into most objects of a test suite, where it only serves messages.
 * But a test may find its data by it, and would then read another commit's data in another
 * workspace. */
void step_files_tie(const BuildContext *build, const StepFiles *step, StepRecord *record) {
    static const char *const OPENERS[] = {"fopen",         "open64",     "opendir", "dlopen",
                                          "basic_filebuf", "filesystem", "ifstream"};
    const char *object = step->outputs.items[0]->path;
    if (!step->replayable || !step->folders.count || !record->inputs ||
        !file_mentions(object, build->source))
        return;
    for (size_t i = 0; i < COUNT_OF(OPENERS) && !record->tied; i++)
        record->tied = file_mentions(object, OPENERS[i]);
    if (record->tied)
        record->inputs = hash_pair(record->inputs, hash_text(build->source));
}

void step_files_free(StepFiles *step) {
    vec_free(&step->outputs);
    vec_free(&step->declared);
    vec_free(&step->named);
    vec_free(&step->folders);
}
