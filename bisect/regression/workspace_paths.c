#include "bisect/regression/workspace_paths.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

static const char PATH_ENDS[] = " \t\n;:,\"'&|<>()";

/* Where a text names a folder of the user's, or a path below it. */
typedef struct {
    size_t length; /* of the part that leads into the folder, perhaps through a link */
    char *entry;   /* the real path of that part */
    char *path;    /* the whole path, starting with `entry` */
    const char *folder;
} Mention;

static void mention_free(Mention *mention) {
    free(mention->entry);
    free(mention->path);
}

/* Whether a path starts at `at`, as in -I/x or A=/x, and does not merely go on there. */
static bool starts_a_path(const char *text, const char *at) {
    while (at > text && !strchr(PATH_ENDS, at[-1]) && at[-1] != '=')
        if (*--at == '/')
            return false;
    return true;
}

/* Finds the shortest start of the path that lies in the folder once links are resolved. */
static bool find_entry(const char *at, Mention *mention) {
    for (size_t length = 1;; length++) {
        if (at[length] != '/' && !strchr(PATH_ENDS, at[length]))
            continue;
        char *start = str_slice(at, length);
        bool exists = path_exists(start);
        str_set(&mention->entry, path_absolute(start));
        free(start);
        mention->length = length;
        if (exists && path_below(mention->entry, mention->folder))
            return true;
        /* The folder's own name may hold what would otherwise end a path. */
        bool goes_on =
            at[length] == '/'
                ? exists
                : at[length] == ' ' || (at[length] && str_starts(mention->folder, mention->entry));
        if (!goes_on)
            return false;
    }
}

/* A path may hold spaces, so it is taken up to the last possible end at which it exists. */
static bool find_mention(const char *text, const char *at, const char *folder, Mention *mention) {
    mention->folder = folder;
    if (!folder || *at != '/' || !starts_a_path(text, at) || !find_entry(at, mention))
        return false;
    const char *rest = at + mention->length;
    size_t length = strcspn(rest, PATH_ENDS);
    mention->path = str_format("%s%.*s", mention->entry, (int)length, rest);
    while (rest[length] == ' ') {
        length += 1 + strcspn(rest + length + 1, PATH_ENDS);
        char *longer = str_format("%s%.*s", mention->entry, (int)length, rest);
        if (path_exists(longer))
            str_set(&mention->path, str_dup(longer));
        free(longer);
    }
    return true;
}

static bool find_in_repository(const Workspaces *workspaces, const char *text, const char *at,
                               Mention *mention) {
    return find_mention(text, at, candidates_root(workspaces->candidates)->top, mention);
}

/* What takes the place of the mention's first `length` bytes, in a copy of its folder. */
static char *entry_in(const Mention *mention, const char *copy) {
    return str_format("%s%s", copy, mention->entry + strlen(mention->folder));
}

static const char *inner_path(const Mention *mention) {
    const char *rest = mention->path + strlen(mention->folder);
    return rest + strspn(rest, "/");
}

static bool is_tracked(const Candidates *candidates, const git_oid *commit, const char *given) {
    char *path = str_dup(given);
    path_normalise(path);
    bool tracked =
        !*given || str_equal(path, ".") ||
        (candidates->outer ? repo_tracks(candidates->outer, &candidates->outer_commit, path)
                           : repo_tracks(candidates->repo, commit, path));
    free(path);
    return tracked;
}

static bool has_file_newer_than(const char *path, int64_t time) {
    if (!path_is_folder(path))
        return file_time(path) > time;
    StrList names = folder_list(path);
    bool found = !names.count;
    for (size_t i = 0; i < names.count && !found; i++) {
        char *inner = path_join(path, names.items[i]), *real = path_absolute(inner);
        found = str_equal(inner, real) && has_file_newer_than(inner, time);
        free(real);
        free(inner);
    }
    strlist_free(&names);
    return found;
}

static bool names_an_output(const char *argument) {
    static const char *const WORDS[] = {"OUTPUT",     "OUT_DIR",   "DESTINATION", "INSTALL_PREFIX",
                                        "BINARY_DIR", "BUILD_DIR", "BASE_DIR"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (memmem(argument, strcspn(argument, "="), WORDS[i], strlen(WORDS[i])))
            return true;
    return false;
}

/* What git does not track is either an input that the user put there, such as a compiler or a
 * filter, or an output. An input stays the user's. It is known by being older than their build. */
static bool is_output(const Workspaces *workspaces, const char *argument, const char *path,
                      bool in_build) {
    if (!path_exists(path) || names_an_output(argument))
        return true;
    if (!in_build && !path_is_folder(path))
        return false;
    char *real = path_absolute(path);
    bool output = has_file_newer_than(real, workspaces->first_configured);
    free(real);
    return output;
}

static bool moves_to_checkout(const Workspaces *workspaces, const Setup *setup,
                              const char *argument, const Mention *mention) {
    const Candidates *candidates = workspaces->candidates;
    const git_oid *newest = &candidates->range->ids[candidates->count - 1];
    const char *inner = inner_path(mention);
    return is_tracked(candidates, &setup->commit, inner) ||
           (path_is_folder(mention->path) && is_tracked(candidates, newest, inner)) ||
           is_output(workspaces, argument, mention->path, false);
}

char *workspace_argument(const Workspaces *workspaces, const Setup *setup, const char *work,
                         const char *argument) {
    Text out = {0};
    char *build = path_join(work, "build");
    for (const char *at = argument; *at;) {
        Mention mention = {0};
        const char *copy = NULL;
        if (find_mention(argument, at, workspaces->spec->build, &mention))
            copy = is_output(workspaces, argument, mention.path, true) ? build : NULL;
        else if (find_in_repository(workspaces, argument, at, &mention))
            copy =
                moves_to_checkout(workspaces, setup, argument, &mention) ? setup->checkout : NULL;
        size_t length = mention.path ? mention.length : 1;
        char *instead = copy ? entry_in(&mention, copy) : str_slice(at, length);
        text_add(&out, instead);
        at += length;
        free(instead);
        mention_free(&mention);
    }
    free(build);
    return text_take(&out);
}

/* `quote` is the one that sh is inside at this place, or 0. It is closed around the path. */
static void add_quoted(Text *out, const char *path, char quote) {
    char *word = str_shell_word(path);
    if (!quote || str_equal(word, path))
        text_add(out, word);
    else
        text_printf(out, "%c%s%c", quote, word, quote);
    free(word);
}

char *workspace_command(const Workspaces *workspaces, const Setup *setup, const char *command) {
    Text out = {0};
    char quote = 0;
    for (const char *at = command; *at;) {
        Mention mention = {0};
        if (find_in_repository(workspaces, command, at, &mention) &&
            (is_tracked(workspaces->candidates, &setup->commit, inner_path(&mention)) ||
             strlist_has(&workspaces->carried, inner_path(&mention)))) {
            char *instead = entry_in(&mention, setup->checkout);
            add_quoted(&out, instead, quote);
            at += mention.length;
            free(instead);
        } else {
            size_t length = *at == '\\' && quote != '\'' && at[1] ? 2 : 1;
            if (*at == quote || (!quote && strchr("'\"", *at)))
                quote = (char)(quote ? 0 : *at);
            text_add_bytes(&out, at, length);
            at += length;
        }
        mention_free(&mention);
    }
    return text_take(&out);
}

/* CMake looks for an initial cache from our working folder, and so would find the user's own. */
static void make_initial_caches_absolute(StrList *arguments) {
    vec_each (word, arguments)
        if (word != arguments->items && str_equal(word[-1], "-C")) {
            str_set(word, path_absolute(*word));
        } else if (str_starts(*word, "-C") && (*word)[2]) {
            char *path = path_absolute(*word + 2);
            str_set(word, str_format("-C%s", path));
            free(path);
        }
}

void workspace_move_spec(const Workspaces *workspaces, const Setup *setup, SuiteSpec *spec) {
    if (spec->command) {
        str_set(&spec->source, str_dup(setup->checkout));
        str_set(&spec->command, workspace_command(workspaces, setup, spec->command));
        return;
    }
    const char *top = candidates_root(workspaces->candidates)->top;
    str_set(&spec->source, path_join(setup->checkout, path_below(spec->source, top)));
    path_normalise(spec->source);
    if (spec->kind->builds)
        make_initial_caches_absolute(&spec->arguments);
    StrList *lists[] = {&spec->arguments, &spec->env, &spec->run_env, &spec->test_arguments};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (word, lists[i])
            str_set(word, workspace_argument(workspaces, setup, spec->work, *word));
}
