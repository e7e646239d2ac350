/* Writes the files of a bundle, and tries its scripts. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/bundle.h"
#include "build/process/environment.h"
#include "build/suites/cmake/single_steps.h"

bool bundle_put(const Bundle *bundle, const char *name, const char *text) {
    char *path = path_join(bundle->folder, name);
    Error *error = bundle->narrowing->session->run->error;
    bool written = str_ends(name, ".sh") ? file_replace_script(path, text, error)
                                         : file_replace(path, text, strlen(text), error);
    free(path);
    return written;
}

bool bundle_put_script(const Bundle *bundle, const char *name, const char *commands) {
    Text script = {0};
    text_add(&script, "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n");
    environment_add_exports(&script, &bundle->narrowing->session->suite->spec.env);
    text_add(&script, commands);
    bool written = bundle_put(bundle, name, script.bytes);
    text_free(&script);
    return written;
}

static bool copy_keeping_mode(const char *from, const char *folder, const char *name,
                              Error *error) {
    char *to = path_join(folder, name);
    bool copied = file_copy(from, to, error) && (!path_is_program(from) || chmod(to, 0755) == 0 ||
                                                 fail_errno(error, "write", to));
    free(to);
    return copied;
}

bool bundle_copy_in(const Bundle *bundle, const char *path, const char *name) {
    return copy_keeping_mode(path, bundle->folder, name, bundle->narrowing->session->run->error);
}

bool bundle_shows(Task *task, const Bundle *bundle, const char *script) {
    NarrowSession *session = bundle->narrowing->session;
    Scratch scratch = scratch_new(session);
    StrList names = folder_list(bundle->folder);
    vec_each (name, &names) {
        char *path = path_join(bundle->folder, *name);
        copy_keeping_mode(path, scratch.folder, *name, session->run->error);
        free(path);
    }
    char *path = path_join(scratch.folder, script), *word = str_shell_word(path);
    char *commands = str_format("%s%s", scratch.setup, word);
    Verdict verdict = narrowing_try(task, bundle->narrowing, commands, "/");
    bool shows = narrowing_match(bundle->narrowing, &verdict) != NULL;
    verdict_free(&verdict);
    free(commands);
    free(word);
    free(path);
    strlist_free(&names);
    scratch_free(&scratch);
    return shows;
}
