#include "bisect/narrow/driver/stand_in.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "build/process/environment.h"

/* It takes the real tool and a folder. The files are copied, since their maker will delete them. */
#define STAND_IN                                                                                   \
    "#!/bin/sh\n"                                                                                  \
    "real=%s kept=%s\n"                                                                            \
    "\"$real\" \"$@\" && exit\n"                                                                   \
    "status=$? count=0 previous=\n"                                                                \
    "for word; do\n"                                                                               \
    "    copy=$kept/$((count += 1))-${word##*/}\n"                                                 \
    "    case $previous in\n"                                                                      \
    "    -o | --output-file | -output) word=$copy ;;\n"                                            \
    "    *) [ -f \"$word\" ] && cp \"$word\" \"$copy\" && word=$copy ;;\n"                         \
    "    esac\n"                                                                                   \
    "    printf '%%s\\n' \"$word\"\n"                                                              \
    "    previous=$word\n"                                                                         \
    "done >\"$kept/arguments\"\n"                                                                  \
    "exit $status\n"

static bool write_stand_in(const char *real, const char *kept, Error *error) {
    char *real_word = str_shell_word(real), *kept_word = str_shell_word(kept);
    char *script = str_format(STAND_IN, real_word, kept_word);
    char *path = path_join(kept, path_name(real));
    bool written = folder_make(kept, error) && file_replace_script(path, script, error);
    free(path);
    free(script);
    free(kept_word);
    free(real_word);
    return written;
}

static Listing read_call(const char *real, const char *kept) {
    char *path = path_join(kept, "arguments"), *arguments = file_contents(path, MEGABYTES(1));
    Listing listing = {0};
    if (arguments) {
        StrList words = {0};
        strlist_add(&words, real);
        strlist_add_split(&words, arguments, "\n");
        vec_push(&listing.jobs, words);
    }
    free(arguments);
    free(path);
    return listing;
}

Listing stand_in_catch(Task *task, const Narrowing *narrowing, const StrList *command,
                       const char *folder) {
    const char *tool = narrowing->finding->tool;
    const char *search = str_or(environment_get(&narrowing->session->suite->spec.env, "PATH"), "");
    char *real = tool && !strchr(tool, '/') ? path_find_program(tool, search) : NULL;
    char *kept = path_join(folder, "stand-in");
    Listing listing = {0};
    /* A driver that is itself named is started by its path, so a stand-in would catch nothing. */
    if (real && !str_starts(path_name(command->items[0]), tool) &&
        write_stand_in(real, kept, narrowing->session->run->error)) {
        StrList env = {0};
        strlist_take(&env, str_format("PATH=%s:%s", kept, search));
        Attempt attempt = attempt_words(task, narrowing, command, folder, &env);
        attempt_free(&attempt);
        listing = read_call(real, kept);
        strlist_free(&env);
    }
    free(kept);
    free(real);
    return listing;
}
