/* Finds the files behind each invocation: by asking the driver what it would run for an empty
 * source, by reading wrapper scripts, and by looking where drivers find what they do not name. */
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/toolchain/inventory.h"

enum { QUERY_SECONDS = 120, DEEPEST_WRAPPER = 4 };

/* Run for a link without the driver saying so: by collect2, a linker wrapper or a script. */
static const char LINK_HELPERS[] = "ptxas fatbinary nvlink ld";
static const char WRAPPED_HELPERS[] = "llvm-link llvm-spirv sycl-post-link clang-offload-wrapper "
                                      "clang-offload-bundler clang-nvlink-wrapper lld";
/* Each of the rest is a list of globs. */
static const char LINK_ONLY[] =
    "ptxas fatbinary nvlink ld ld.* llvm-link* llvm-spirv* sycl-post-link";
static const char RUNTIMES[] = "libsycl*.[oa] libsycl.so libsycl-preview.so *.bc *.spv";
/* These have no say in what a compiler makes, and vary with LD_LIBRARY_PATH and system updates. */
static const char COMMON_LIBRARIES[] =
    "lib[cmz].so* libdl.* librt.* libpthread.* libutil.* libgcc_s.* libstdc++.* libzstd.* "
    "liblzma.* libtinfo* libedit.* libbsd.* libmd.* libxml2.* libicu* libiconv.* libffi.* libz3.* "
    "libjansson.* libselinux.* libpcre* libpython*";

typedef struct {
    Task *task;
    const ToolchainQuery *query;
    const char *search;
    char *scratch;
    Inventory *inventory;
    Error *error;
    /* Of the invocation at hand. */
    Role role;
    const char *driver;
    bool traced;
} Discovery;

/* NULL if it never came to an answer. Sets *passed, if given. */
static char *ask(Discovery *discovery, const StrList *words, bool *passed) {
    JobResult result;
    char *output = job_output(discovery->task,
                              &(JobSpec){.kind = JOB_QUERY,
                                         .words = words,
                                         .folder = discovery->scratch,
                                         .env = discovery->query->env,
                                         .timeout = QUERY_SECONDS},
                              &result);
    if (passed)
        *passed = job_passed(&result);
    if (result.end == JOB_EXITED || result.end == JOB_SIGNALLED)
        return output;
    free(output);
    error_set(EXIT_INCONCLUSIVE, discovery->error, "cannot ask %s about itself: %s",
              words->items[0],
              result.end == JOB_BROKEN      ? result.problem
              : result.end == JOB_TIMED_OUT ? "it gave no answer in two minutes"
                                            : "the run was stopped");
    return NULL;
}

static void add_answer(Discovery *discovery, const char *name, uint64_t contents) {
    inventory_add(discovery->inventory,
                  (Tool){discovery->role, (char *)discovery->driver, (char *)name, 0, contents});
}

static void add_file(Discovery *discovery, const char *path, unsigned depth) {
    if (!path || *path != '/' || !path_exists(path))
        return;
    char *real = path_absolute(path);
    discovery->inventory->cached |= matches_any("ccache sccache", path_name(real));
    bool transparent = matches_any("*ccache distcc icecc cmake ctest env", path_name(real));
    free(real);
    if (transparent ||
        !inventory_add(discovery->inventory,
                       (Tool){discovery->role, (char *)discovery->driver, .name = (char *)path}))
        return;
    StrList named = {0};
    if (depth < DEEPEST_WRAPPER)
        script_files(path, discovery->search, &named);
    /* A wrapper that hands -### on has said what it runs for a compile. */
    vec_each (file, &named)
        if (discovery->role == ROLE_LINK || !discovery->traced ||
            !matches_any(LINK_ONLY, path_name(*file)))
            add_file(discovery, *file, depth + 1);
    strlist_free(&named);
}

static void add_programs(Discovery *discovery, const char *names, const char *search) {
    StrList list = {0};
    strlist_add_split(&list, names, " ");
    vec_each (name, &list) {
        char *program = path_find_program(*name, search);
        add_file(discovery, program, 0);
        free(program);
    }
    strlist_free(&list);
}

static void add_matching(Discovery *discovery, const char *folder, const char *globs) {
    StrList names = folder_list(folder);
    vec_each (name, &names) {
        char *path = path_join(folder, *name);
        if (matches_any(globs, *name))
            add_file(discovery, path, 0);
        free(path);
    }
    strlist_free(&names);
}

static void add_unnamed_link_tools(Discovery *discovery, const StrList *words) {
    add_programs(discovery, LINK_HELPERS, discovery->search);
    char *folder = path_folder(discovery->driver), *libraries = path_join(folder, "../lib");
    add_programs(discovery, LINK_HELPERS, folder);
    add_matching(discovery, libraries, RUNTIMES);
    vec_each (word, words) {
        char *text = NULL;
        if (str_starts(*word, "-fuse-ld="))
            add_programs(discovery, text = str_format("ld.%s", strchr(*word, '=') + 1),
                         discovery->search);
        else if (str_starts(*word, "--cuda-path="))
            add_programs(discovery, LINK_HELPERS,
                         text = str_format("%s/bin", strchr(*word, '=') + 1));
        free(text);
    }
    free(libraries);
    free(folder);
}

/* The first line, or for NVIDIA's tools the one with the number. */
static bool ask_version(Discovery *discovery, const char *program) {
    StrList words = {0};
    strlist_add_words(&words, program, "--version", NULL);
    bool passed;
    char *output = ask(discovery, &words, &passed), *cursor = output;
    strlist_free(&words);
    if (!output)
        return false;
    const char *version = NULL;
    for (char *line; passed && (line = str_next_line(&cursor));)
        if (*line && (!version || str_starts(line, "Cuda compilation tools")))
            version = line;
    json_set_text(discovery->inventory->versions, path_name(program), version);
    if (version && program == discovery->driver)
        add_answer(discovery, "version", hash_bytes(version, strlen(version)));
    free(output);
    return true;
}

static bool add_traced_file(Discovery *discovery, const char *path) {
    add_file(discovery, path, 0);
    if (str_equal(path_name(path), "clang-linker-wrapper")) {
        char *folder = path_folder(path);
        add_programs(discovery, WRAPPED_HELPERS, folder);
        free(folder);
    }
    return !str_equal(path_name(path), "ptxas") ||
           json_get(discovery->inventory->versions, "ptxas") || ask_version(discovery, path);
}

static bool ask_for_jobs(Discovery *discovery, const Invocation *invocation) {
    char *input = path_join(discovery->scratch, invocation->input);
    StrList words = {0}, files = {0};
    strlist_add_all(&words, &invocation->words);
    strlist_add(&words, strstr(path_name(discovery->driver), "nvcc") ? "--dryrun" : "-###");
    bool passed = false;
    char *output = file_write(input, "", discovery->error) ? ask(discovery, &words, &passed) : NULL;
    uint64_t summary = output ? trace_files(output, discovery->search, &files) : 0;
    discovery->traced = summary != 0;
    discovery->inventory->unsettled |= !passed;
    if (passed) {
        add_answer(discovery, DIGEST(key_list(&words)).hex, summary);
    }
    bool sound = output != NULL;
    vec_each (file, &files)
        sound = sound && add_traced_file(discovery, *file);
    free(output);
    free(input);
    strlist_free(&files);
    strlist_free(&words);
    return sound;
}

static bool was_asked_for_version(const Discovery *discovery) {
    vec_each (tool, &discovery->inventory->tools)
        if (str_equal(tool->driver, discovery->driver) && str_equal(tool->name, "version"))
            return true;
    return false;
}

static void add_driver(Discovery *discovery, const Invocation *invocation) {
    add_file(discovery, discovery->driver, 0);
    vec_each (launcher, &invocation->launchers)
        add_file(discovery, *launcher, 0);
    vec_each (word, &invocation->words) {
        bool script = matches_any("*.py *.sh", *word) ||
                      (word == invocation->words.items && file_starts_with(*word, "#!"));
        if (script)
            add_file(discovery, *word, 0);
        /* It may choose its compiler by anything at all. */
        discovery->inventory->unsettled |= script;
    }
    char *configuration = str_format("%s.cfg", discovery->driver);
    add_file(discovery, configuration, 0);
    free(configuration);
}

static bool discover_invocation(Discovery *discovery, const Invocation *invocation) {
    discovery->role = invocation->role;
    discovery->driver = invocation->words.items[0];
    discovery->traced = false;
    bool is_driver = strlist_has(&invocation->words, "-o"); /* and not ar or ranlib */
    if (is_driver &&
        !(ask_for_jobs(discovery, invocation) &&
          (was_asked_for_version(discovery) || ask_version(discovery, discovery->driver))))
        return false;
    add_driver(discovery, invocation);
    if (is_driver && invocation->role == ROLE_LINK)
        add_unnamed_link_tools(discovery, &invocation->words);
    return true;
}

/* A line of ldd's is "\tNAME => PATH (ADDRESS)", under one that is "PROGRAM:". */
static void add_loaded(Discovery *discovery, const char *program, char *line) {
    char *path = strstr(line, " => /"), *address = strrchr(line, '(');
    if (!path || !address || address < path)
        return;
    path += strlen(" => ");
    address[-1] = '\0';
    if (matches_any(COMMON_LIBRARIES, path_name(path)))
        return;
    Inventory *inventory = discovery->inventory;
    for (size_t i = 0; i < inventory->tools.count; i++) {
        Tool user = inventory->tools.items[i];
        if (str_equal(user.name, program))
            inventory_add(inventory, (Tool){user.role, user.driver, .name = path});
    }
}

static bool add_shared_libraries(Discovery *discovery) {
    StrList words = {0};
    strlist_add(&words, "ldd");
    vec_each (tool, &discovery->inventory->tools)
        if (tool_is_file(tool) && path_is_program(tool->name) &&
            !matches_any("*.so *.so.* *.o", tool->name) && file_starts_with(tool->name, "\177ELF"))
            strlist_add_once(&words, tool->name);
    char *output = words.count > 1 ? ask(discovery, &words, NULL) : str_dup(""), *cursor = output;
    const char *program = words.items[1];
    for (char *line; cursor && (line = str_next_line(&cursor));) {
        if (*line == '/' && str_ends(line, ":")) {
            line[strlen(line) - 1] = '\0';
            program = line;
        } else {
            add_loaded(discovery, program, line);
        }
    }
    bool answered = output != NULL;
    free(output);
    strlist_free(&words);
    return answered;
}

bool inventory_discover(Task *task, const Invocations *invocations, const ToolchainQuery *query,
                        Inventory *inventory, Error *error) {
    Discovery discovery = {task,
                           query,
                           environment_get(query->env, "PATH"),
                           path_join(query->stamps, "query"),
                           inventory,
                           .error = error};
    inventory->versions = json_object();
    bool sound = folder_make(discovery.scratch, error);
    vec_each (invocation, invocations)
        sound = sound && discover_invocation(&discovery, invocation);
    sound = sound && add_shared_libraries(&discovery);
    sound &= folder_remove(discovery.scratch, error);
    free(discovery.scratch);
    return sound;
}
