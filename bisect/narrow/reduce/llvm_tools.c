#include "bisect/narrow/reduce/llvm_tools.h"

#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

static const double QUERY_TIMEOUT = 60;

static char *beside_tool(const ToolCall *call, const char *name) {
    char *tool = path_absolute(call->words.items[0]), *folder = path_folder(tool);
    char *path = path_join(folder, name);
    if (!path_is_program(path))
        str_set(&path, NULL);
    free(folder);
    free(tool);
    return path;
}

/* The number that follows `lead` in what the program prints for this option, or 0. */
static unsigned ask_number(Task *task, const char *program, const char *option, const char *lead) {
    StrList words = {0};
    strlist_add_words(&words, program, option, NULL);
    JobResult result;
    char *said = job_output(task, &(JobSpec){JOB_QUERY, &words, .timeout = QUERY_TIMEOUT}, &result);
    const char *found = job_passed(&result) ? strstr(said, lead) : NULL;
    unsigned number = found ? (unsigned)strtoul(found + strlen(lead), NULL, 10) : 0;
    free(said);
    strlist_free(&words);
    return number;
}

/* Under --version, a vendor's build gives only the version of its product. */
unsigned llvm_version_of(Task *task, const ToolCall *call) {
    char *clang = beside_tool(call, "clang");
    unsigned version = clang ? ask_number(task, clang, "-dumpversion", "") : 0;
    free(clang);
    return version ? version : ask_number(task, call->words.items[0], "--version", "LLVM version ");
}

char *llvm_tool_find(Task *task, const Narrowing *narrowing, const ToolCall *call, const char *name,
                     unsigned version) {
    const char *search = environment_get(&narrowing->session->suite->spec.env, "PATH");
    char *path = beside_tool(call, name), *versioned = str_format("%s-%u", name, version);
    if (!path)
        path = path_find_program(versioned, search);
    free(versioned);
    if (path)
        return path;
    path = path_find_program(name, search);
    if (path && ask_number(task, path, "--version", "LLVM version ") != version)
        str_set(&path, NULL);
    return path;
}
