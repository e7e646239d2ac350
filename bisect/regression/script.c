/* A --command may name files that only the user's working tree has, such as a new script. They are
 * copied into each checkout. Only text files are copied, and none that git ignores except the
 * script itself, since a stale product of the user's build would answer for every commit. */
#include "bisect/regression/script.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

enum { LARGEST_CARRIED_MB = 16 };

static bool is_runner(const char *word) {
    const char *runners[] = {"sh",      "bash", "dash", "zsh",  "python",
                             "python3", "perl", "env",  "exec", "."};
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        if (str_equal(path_name(word), runners[i]))
            return true;
    return false;
}

/* The index of the word that names what runs: the first, or the one after an interpreter. */
static size_t script_word(const StrList *words) {
    for (size_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        if (*word != '-' && (!strchr(word, '=') || path_exists(word)) && !is_runner(word))
            return at;
    }
    return words->count;
}

static bool is_text(const char *path) {
    struct stat status;
    Text text = {0};
    bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                file_read_text(path, MEGABYTES(LARGEST_CARRIED_MB), &text, &(Error){0});
    text_free(&text);
    return read;
}

/* Only the ends of the range are asked. A file that was committed after them is missing from every
 * checkout, just as an untracked one is. */
static bool is_tracked(const Candidates *candidates, const char *name) {
    if (candidates->outer)
        return path_below(name, candidates->inner_path) ||
               repo_tracks(candidates->outer, &candidates->outer_commit, name);
    return repo_tracks(candidates->repo, &candidates->range->ids[0], name) ||
           repo_tracks(candidates->repo, &candidates->range->ids[candidates->count - 1], name);
}

static char *find_origin(const Candidates *candidates, const char *name, bool is_script) {
    const Repo *repo = candidates_root(candidates);
    int ignored = 0;
    if (is_tracked(candidates, name) ||
        (!is_script && git_ignore_path_is_ignored(&ignored, repo->git, name) == 0 && ignored))
        return NULL;
    char *origin = path_join(repo->top, name);
    if (!is_text(origin))
        str_set(&origin, path_absolute(name));
    if (!is_text(origin))
        str_set(&origin, NULL);
    return origin;
}

static bool read_word(Script *script, const Candidates *candidates, const char *word,
                      bool is_script, Error *error) {
    char *name = str_dup(word);
    path_normalise(name);
    bool outside = str_starts(name, "../"), reachable = true;
    char *origin = find_origin(candidates, name, is_script);
    if (origin && outside) {
        char *whole = path_absolute(origin);
        reachable = fail_input(error,
                               "the command starts in a private checkout, from where %s is "
                               "out of reach; write %s",
                               word, whole);
        free(whole);
    } else if (origin && !strlist_has(&script->names, name)) {
        strlist_add(&script->names, name);
        strlist_add(&script->origins, origin);
    }
    free(origin);
    free(name);
    return reachable;
}

/* A script may change to its own folder, or look for files from there. So one that lies in the
 * user's repository is run from the checkout, with the untracked files beside it that it names. */
static void carry_own_script(Script *script, const Candidates *candidates, const char *word) {
    char *given = path_folder(word), *folder = path_absolute(given);
    const char *top = candidates_root(candidates)->top;
    StrList names = path_below(folder, top) && is_text(word) ? folder_list(folder) : (StrList){0};
    vec_each (name, &names) {
        char *path = path_join(folder, *name);
        const char *inner = path_below(path, top);
        bool is_script = str_equal(*name, path_name(word));
        char *origin = is_script                    ? str_dup(path)
                       : file_mentions(word, *name) ? find_origin(candidates, inner, false)
                                                    : NULL;
        if (origin && !strlist_has(&script->names, inner)) {
            strlist_add(&script->names, inner);
            strlist_add(&script->origins, origin);
        }
        free(origin);
        free(path);
    }
    strlist_free(&names);
    free(folder);
    free(given);
}

/* A program that is missing would make every probe fail alike, and the good end look bad. */
static bool check_program(const Script *script, const Candidates *candidates, const char *word,
                          Error *error) {
    if (!strchr(word, '/') || *word == '/' || strpbrk(word, "~${}()=;&|<>*?[`"))
        return true;
    char *name = str_dup(word);
    path_normalise(name);
    bool found = strlist_has(&script->names, name) || is_tracked(candidates, name);
    free(name);
    return found || fail_input(error,
                               "the command starts in a private checkout, which has no %s; check "
                               "its spelling, or give its absolute path",
                               word);
}

/* A change to a script voids earlier verdicts, wherever the command names it. Other files do not
 * count, since one may be a log that the command writes. */
static void digest_outside_script(Digester *digester, const char *word, bool surely_script) {
    const char *home = getenv("HOME");
    char *path =
        home && str_starts(word, "~/") ? path_join(home, word + 2) : path_find_program(word, NULL);
    const char *file = path ? path : word;
    if ((surely_script || path_is_program(file)) && is_text(file))
        DIGEST_ADD(digester, key_contents(file));
    free(path);
}

bool script_read(Script *script, const Candidates *candidates, const char *command, Error *error) {
    *script = (Script){0};
    StrList words = {0};
    if (command && candidates->repo)
        strlist_add_shell_words(&words, command);
    Digester digester = {0};
    DIGEST_ADD(&digester, key_text(command));
    size_t script_at = script_word(&words);
    bool read = true;
    for (size_t at = 0; at < words.count && read; at++) {
        const char *word = words.items[at];
        bool relative = *word && !strchr("/~", *word);
        if (relative)
            read = read_word(script, candidates, word, at == script_at, error);
        if (*word == '/' && at == script_at)
            carry_own_script(script, candidates, word);
        if (!relative || (!strchr(word, '/') && !path_exists(word)))
            digest_outside_script(&digester, word,
                                  at == script_at || (at && is_runner(words.items[at - 1])));
    }
    read = read && (!words.count || check_program(script, candidates, words.items[0], error));
    script->files = DIGEST(key_each(key_contents, &script->origins));
    DIGEST_ADD(&digester, key_text(script->files.hex));
    script->digest = digester_finish(&digester);
    strlist_free(&words);
    return read;
}

/* The file may be a product of the user's own build. Its copy is dated before any source, so that
 * make or ninja will build it again. */
static bool copy_as_old(const char *from, const char *to, Error *error) {
    const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    return folder_remove(to, error) && folder_make_for(to, error) && file_copy(from, to, error) &&
           (utimensat(AT_FDCWD, to, long_ago, 0) == 0 || fail_errno(error, "write", to));
}

/* The copy is left alone when it is the same, so that it keeps its time. */
static bool carry(const char *from, const char *to, Error *error) {
    char *theirs = file_contents(from, MEGABYTES(LARGEST_CARRIED_MB)),
         *ours = file_contents(to, MEGABYTES(LARGEST_CARRIED_MB));
    bool carried = (theirs && str_equal(theirs, ours)) || copy_as_old(from, to, error);
    free(theirs);
    free(ours);
    return carried &&
           (!path_is_program(from) || chmod(to, 0755) == 0 || fail_errno(error, "write", to));
}

bool script_carry(const Script *script, const char *checkout, Error *error) {
    bool carried = true;
    for (size_t i = 0; i < script->names.count && carried; i++) {
        char *to = path_join(checkout, script->names.items[i]);
        carried = carry(script->origins.items[i], to, error);
        free(to);
    }
    return carried;
}

void script_free(Script *script) {
    strlist_free(&script->names);
    strlist_free(&script->origins);
}
