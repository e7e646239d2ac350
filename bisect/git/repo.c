/* Opens the user's repository and names its commits. libgit2 reads the objects, and git the
 * references. A repository that libgit2 cannot read is refused with the commands that make a copy
 * which it can. */
#include "bisect/git/repo.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/command.h"
#include "bisect/git/objects.h"

void repo_library_start(void) {
    /* None of these changes how objects are stored, and references are read by git itself. */
    const char *extensions[] = {"partialclone", "worktreeconfig", "relativeworktrees",
                                "preciousobjects", "refstorage"};
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
    /* libgit2 1.5 ignores safe.directory=*, which containers rely on. So its check is off, and
     * check_owner makes one instead. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    /* A range is read once, so caching and hashing its commits would only cost memory and time. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_COMMIT, (size_t)0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)MEGABYTES(16));
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, MEGABYTES(8));
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, MEGABYTES(96));
}

void repo_library_stop(void) {
    git_libgit2_shutdown();
}

static const char *git_reason(void) {
    const git_error *last = git_error_last();
    return last ? last->message : "no reason given";
}

bool fail_git(Error *error, const char *action, const char *place) {
    return fail_machine(error, "cannot %s %s: %s", action, place, git_reason());
}

static void refuse_to_open(const char *folder, int code, Error *error) {
    const char *reason = git_reason();
    char *word = str_shell_word(folder);
    if (code == GIT_ENOTFOUND)
        error_set(EXIT_BAD_INPUT, error, "%s is not in a git repository; name one with --repo",
                  folder);
    else if (strcasestr(reason, "objectformat") || strstr(reason, "sha256"))
        error_set(EXIT_BAD_INPUT, error,
                  "%s has SHA-256 ids, which libgit2 cannot read and `git fetch` cannot convert. "
                  "Make a copy, and run there:\n  git init --object-format=sha1 sha1-copy && "
                  "git -C %s fast-export --all | git -C sha1-copy fast-import && "
                  "git -C sha1-copy checkout -f \"$(git -C %s symbolic-ref --short HEAD)\"",
                  folder, word, word);
    else
        error_set(EXIT_BAD_INPUT, error,
                  "libgit2 cannot open %s: %s. Make a plain copy, and run there:\n"
                  "  git clone --no-local --recurse-submodules %s plain-copy",
                  folder, reason, word);
    free(word);
}

/* What we check out gets run. So if the search upward from the named folder ends in another user's
 * repository, that one is refused. */
static bool check_owner(const Repo *repo, const char *folder, Error *error) {
    struct stat named, found;
    if (stat(folder, &named) != 0 || stat(git_repository_path(repo->git), &found) != 0)
        return fail_errno(error, "read", folder);
    return found.st_uid == named.st_uid || found.st_uid == geteuid() || found.st_uid == 0 ||
           str_equal(folder, repo->top) ||
           fail_input(error,
                      "%s lies in the repository %s, which belongs to another user; if that is "
                      "the one, say --repo %s",
                      folder, repo->top, repo->word);
}

static bool uses_replacements(const Repo *repo) {
    git_config *config = NULL;
    int used = true;
    if (git_repository_config_snapshot(&config, repo->git) == 0)
        git_config_get_bool(&used, config, "core.useReplaceRefs");
    git_config_free(config);
    return used && !getenv("GIT_NO_REPLACE_OBJECTS");
}

/* The marks of a `git bisect` that the user has under way are left out. */
static bool read_references(Repo *repo, Error *error) {
    GitCommand git = {.git_folder = git_repository_path(repo->git)};
    bool read = git_command_run(&git, error, "for-each-ref", "--format=%(objectname) %(refname)",
                                NULL) == 0 ||
                fail_input(error, "git cannot read the references of %s: %.1000s", repo->top,
                           text_view(&git.errors));
    bool replaces = uses_replacements(repo);
    Text references = {0};
    for (char *cursor = git.output.bytes, *line; (line = str_next_line(&cursor));)
        if (!strstr(line, " refs/bisect/") && (replaces || !strstr(line, " refs/replace/")))
            text_printf(&references, "%s\n", line);
    repo->references = text_take(&references);
    git_command_free(&git);
    return read;
}

static bool check_no_grafts(const Repo *repo, Error *error) {
    return !path_exists_in(git_repository_commondir(repo->git), "info/grafts") ||
           fail_input(error,
                      "%s has a graft file, which git has replaced by references. Convert "
                      "it:\n  git -C %s replace --convert-graft-file",
                      repo->top, repo->word);
}

static bool finish_opening(Repo *repo, Error *error) {
    const char *tree = git_repository_workdir(repo->git);
    repo->top = path_absolute(tree ? tree : git_repository_path(repo->git));
    repo->word = str_shell_word(repo->top);
    repo->object_folders = objects_folders(repo->git);
    return read_references(repo, error) &&
           ((git_repository_odb(&repo->objects, repo->git) == 0 &&
             objects_complete(repo->objects, &repo->object_folders, repo->references)) ||
            fail_git(error, "read", repo->top));
}

Repo *repo_open_exactly(const char *folder, unsigned flags) {
    Repo *repo = mem_alloc(1, sizeof *repo);
    flags |= GIT_REPOSITORY_OPEN_NO_SEARCH;
    if (git_repository_open_ext(&repo->git, folder, flags, NULL) == 0 &&
        finish_opening(repo, &(Error){0}))
        return repo;
    repo_free(repo);
    return NULL;
}

static bool open_at(Repo *repo, const char *folder, Error *error) {
    if (!path_is_folder(folder))
        return fail_input(error, "there is no folder %s; name the repository with --repo", folder);
    int code = git_repository_open_ext(&repo->git, folder, GIT_REPOSITORY_OPEN_CROSS_FS, NULL);
    if (code != 0) {
        refuse_to_open(folder, code, error);
        return false;
    }
    return finish_opening(repo, error) && check_owner(repo, folder, error) &&
           check_no_grafts(repo, error);
}

Repo *repo_open(const char *folder, Error *error) {
    Repo *repo = mem_alloc(1, sizeof *repo);
    char *absolute = path_absolute(folder);
    bool opened = open_at(repo, absolute, error);
    free(absolute);
    if (opened)
        return repo;
    repo_free(repo);
    return NULL;
}

void repo_free(Repo *repo) {
    if (!repo)
        return;
    git_odb_free(repo->objects);
    git_repository_free(repo->git);
    free(repo->top);
    free(repo->word);
    strlist_free(&repo->object_folders);
    free(repo->references);
    free(repo);
}

static bool refuse_revision(const Repo *repo, const char *revision, const char *complaint,
                            Error *error) {
    if (strstr(complaint, "is ambiguous"))
        return fail_input(error, "%s names several objects in %s; give more of its digits",
                          revision, repo->top);
    if (git_repository_is_shallow(repo->git) == 1)
        return fail_input(error,
                          "there is no commit %s in %s, which is a shallow clone. Fetch the rest:\n"
                          "  git -C %s fetch --unshallow --tags",
                          revision, repo->top, repo->word);
    return fail_input(error,
                      "there is no commit %s in %s; check its spelling and --repo, or run `git -C "
                      "%s fetch --tags`",
                      revision, repo->top, repo->word);
}

static bool resolve_with_git(GitCommand *git, const char *revision, git_oid *id, Error *error) {
    return git_command_run(git, error, "rev-parse", "--verify", "--end-of-options", revision,
                           NULL) == 0 &&
           git_oid_fromstr(id, text_view(&git->output)) == 0;
}

bool repo_resolve(const Repo *repo, const char *revision, git_oid *id, Error *error) {
    char *copy = str_dup(revision);
    const char *trimmed = str_trim(copy), *name = *trimmed ? trimmed : "HEAD";
    GitCommand git = {.git_folder = git_repository_path(repo->git)};
    git_object *named = NULL, *commit = NULL;
    bool resolved = resolve_with_git(&git, name, id, error) &&
                    git_object_lookup(&named, repo->git, id, GIT_OBJECT_ANY) == 0 &&
                    git_object_peel(&commit, named, GIT_OBJECT_COMMIT) == 0;
    if (resolved)
        *id = *git_object_id(commit);
    else
        refuse_revision(repo, name, text_view(&git.errors), error);
    git_object_free(commit);
    git_object_free(named);
    git_command_free(&git);
    free(copy);
    return resolved;
}

/* Dots between braces belong to a date or a pattern, as in main^{/a..b}. */
static char *find_dots(char *range) {
    for (int depth = 0; *range; range++) {
        depth += (*range == '{') - (*range == '}');
        if (depth == 0 && str_starts(range, ".."))
            return range;
    }
    return NULL;
}

bool repo_resolve_range(const Repo *repo, const char *range, git_oid *good, git_oid *bad,
                        Error *error) {
    char *copy = str_dup(range), *text = str_trim(copy), *dots = find_dots(text);
    bool resolved;
    if (dots) {
        *dots = '\0';
        resolved = repo_resolve(repo, text, good, error) &&
                   repo_resolve(repo, dots + 2 + (dots[2] == '.'), bad, error);
    } else if (str_ends(text, "^!") || str_ends(text, "^-")) {
        text[strlen(text) - 1] = '\0';
        resolved = repo_resolve(repo, text, good, error);
        text[strlen(text) - 1] = '\0';
        resolved = resolved && repo_resolve(repo, text, bad, error);
    } else {
        resolved = fail_input(error, "%s is not a range; write GOOD..BAD, as in v1.0..HEAD", range);
    }
    free(copy);
    return resolved;
}

git_commit *repo_commit(const Repo *repo, const git_oid *id, Error *error) {
    git_commit *commit = NULL;
    if (git_commit_lookup(&commit, repo->git, id) != 0)
        repo_fail_missing(repo, id, error);
    return commit;
}

git_tree *repo_tree(const Repo *repo, const git_oid *commit, Error *error) {
    git_commit *read = repo_commit(repo, commit, error);
    git_tree *tree = NULL;
    if (read && git_commit_tree(&tree, read) != 0)
        repo_fail_missing(repo, git_commit_tree_id(read), error);
    git_commit_free(read);
    return tree;
}

char *repo_subject(const Repo *repo, const git_oid *id) {
    git_commit *commit = repo_commit(repo, id, &(Error){0});
    const char *summary = commit ? git_commit_summary(commit) : NULL;
    char *subject = str_format("%s", summary ? summary : "");
    git_commit_free(commit);
    return subject;
}

bool repo_tracks(const Repo *repo, const git_oid *commit, const char *path) {
    git_tree *tree = repo_tree(repo, commit, &(Error){0});
    git_tree_entry *entry = NULL;
    char *known = str_dup(path), *slash;
    while (tree && git_tree_entry_bypath(&entry, tree, known) != 0 && (slash = strrchr(known, '/')))
        *slash = '\0';
    bool tracked =
        entry && (str_equal(known, path) || git_tree_entry_type(entry) != GIT_OBJECT_TREE);
    free(known);
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return tracked;
}

static int take_promisor(const git_config_entry *entry, void *promisor) {
    int promised = 0;
    if (str_equal(entry->name, "extensions.partialclone"))
        str_set(promisor, str_dup(entry->value));
    else if (fnmatch("remote.*.promisor", entry->name, 0) == 0 &&
             git_config_parse_bool(&promised, entry->value) == 0 && promised)
        str_set(promisor, str_slice(entry->name + strlen("remote."),
                                    strlen(entry->name) - strlen("remote..promisor")));
    return 0;
}

/* git_config_foreach_match would leak on each entry in libgit2 1.5. */
char *repo_promisor(const Repo *repo) {
    git_config *config = NULL;
    char *promisor = NULL;
    if (git_repository_config_snapshot(&config, repo->git) == 0)
        git_config_foreach(config, take_promisor, (void *)&promisor);
    git_config_free(config);
    return promisor;
}

bool repo_fail_missing(const Repo *repo, const git_oid *id, Error *error) {
    char *promisor = repo_promisor(repo);
    if (!promisor)
        return fail_machine(error,
                            "the object %s is missing from %s; it is damaged, or `git gc` has "
                            "pruned commits that no branch holds",
                            commit_name(id).text, repo->top);
    char *remote = str_shell_word(promisor);
    error_set(EXIT_BAD_INPUT, error,
              "%s is a partial clone, and lacks files of this range. Fetch them:\n"
              "  git -C %s fetch --refetch --no-filter %s",
              repo->top, repo->word, remote);
    free(remote);
    free(promisor);
    return false;
}

CommitName commit_name(const git_oid *id) {
    CommitName name;
    git_oid_tostr(name.text, sizeof name.text, id);
    return name;
}

CommitName commit_short_name(const git_oid *id) {
    CommitName name = commit_name(id);
    name.text[SHORT_ID_LENGTH] = '\0';
    return name;
}

bool repo_holds(const Repo *repo, const git_oid *commit, const char *path, const char *file) {
    git_tree *tree = repo_tree(repo, commit, &(Error){0});
    git_tree_entry *entry = NULL;
    git_oid id;
    bool holds = tree && git_tree_entry_bypath(&entry, tree, path) == 0 &&
                 git_odb_hashfile(&id, file, GIT_OBJECT_BLOB) == 0 &&
                 git_oid_equal(&id, git_tree_entry_id(entry));
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return holds;
}
