/* Drivers delete the PTX that ptxas rejects. So the failing step runs once more, with a script in
 * ptxas's place that keeps the input and the arguments of the call that fails. */
#include "bisect/narrow/bundle.h"
#include "build/suites/cmake/single_steps.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

static const char PTX[] = "device.ptx";

/* Takes the real ptxas, and the folder to keep things in. */
#define STAND_IN                                                                                   \
    "#!/bin/sh\n"                                                                                  \
    "real=%s kept=%s\n"                                                                            \
    "\"$real\" \"$@\" && exit\n"                                                                   \
    "status=$? previous=\n"                                                                        \
    "for word; do\n"                                                                               \
    "    case $previous in -o | --output-file) word=device.cubin ;; esac\n"                        \
    "    if [ -f \"$word\" ] && grep -q '^[[:space:]]*[.]version' \"$word\"; then\n"               \
    "        cp \"$word\" \"$kept/device.ptx\" && word=device.ptx\n"                               \
    "    fi\n"                                                                                     \
    "    printf '%%s\\n' \"$word\"\n"                                                              \
    "    previous=$word\n"                                                                         \
    "done >\"$kept/arguments\"\n"                                                                  \
    "exit $status\n"

static bool write_stand_in(const char *real, const char *folder, Error *error) {
    char *real_word = str_shell_word(real), *folder_word = str_shell_word(folder);
    char *script = str_format(STAND_IN, real_word, folder_word), *path = path_join(folder, "ptxas");
    bool written = file_replace_script(path, script, error);
    free(path);
    free(script);
    free(folder_word);
    free(real_word);
    return written;
}

/* clang looks in COMPILER_PATH before the CUDA installation. */
static void repeat_step(Task *task, const Narrowing *narrowing, const Scratch *scratch) {
    const Suite *suite = narrowing->session->suite;
    char *folder = str_shell_word(scratch->folder), *output = NULL;
    Text script = {0};
    text_printf(&script,
                "%sexport PATH=%s:\"$PATH\" COMPILER_PATH=%s${COMPILER_PATH:+:$COMPILER_PATH}\n",
                scratch->setup, folder, folder);
    if (narrowing->finding->stage == STAGE_LINK) {
        char *link = narrow_link_script(narrowing, &narrowing->objects, scratch, &output);
        text_add(&script, link);
        free(link);
    } else {
        output = path_join(scratch->folder, "object.o");
        compile_line_add(&script, &narrowing->line, &narrowing->line.flags, "-c",
                         narrowing->line.source, output);
    }
    job_run(task, &(JobSpec){JOB_BUILD, .script = script.bytes, .folder = single_step_folder(suite),
                             .env = single_step_env(suite), .timeout = suite->spec.step_timeout});
    text_free(&script);
    free(output);
    free(folder);
}

static bool take_what_was_kept(Task *task, Bundle *bundle, const char *real, const Scratch *scratch,
                               const char *script) {
    char *ptx = path_join(scratch->folder, PTX), *list = path_join(scratch->folder, "arguments");
    char *arguments = file_contents(list, MEGABYTES(1));
    StrList words = {0};
    strlist_add(&words, real);
    strlist_add_split(&words, arguments ? arguments : "", "\n");
    char *command = strlist_command(&words);
    str_set(&command, str_format("%s\n", command));
    bool copied = path_exists(ptx) && bundle_copy_in(bundle, ptx, PTX);
    if (copied)
        strlist_add(&bundle->files, PTX);
    bool shows =
        copied && bundle_put_script(bundle, script, command) && bundle_shows(task, bundle, script);
    free(command);
    strlist_free(&words);
    free(arguments);
    free(list);
    free(ptx);
    return shows;
}

bool bundle_add_ptx(Task *task, Bundle *bundle, const char *script) {
    const Narrowing *narrowing = bundle->narrowing;
    const Suite *suite = narrowing->session->suite;
    const char *known = single_step_tool(suite, "ptxas");
    char *real = known
                     ? str_dup(known)
                     : path_find_program("ptxas", environment_get(single_step_env(suite), "PATH"));
    Scratch scratch = scratch_new(narrowing->session);
    bool possible = real &&
                    (narrowing->finding->stage == STAGE_LINK || narrowing->line.compiler.count) &&
                    write_stand_in(real, scratch.folder, narrowing->session->run->error);
    if (possible)
        repeat_step(task, narrowing, &scratch);
    bool shows = possible && take_what_was_kept(task, bundle, real, &scratch, script);
    scratch_free(&scratch);
    free(real);
    return shows;
}
