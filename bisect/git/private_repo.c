/* A private repository borrows the user's objects through alternates. It has copies of their
 * references, so that a script written for `git bisect run` can still describe a commit or pick a
 * fix from a branch. */
#include "bisect/git/private_repo.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

/* These override the user's global settings: line ends as they are stored, the whole tree, an index
 * that libgit2 1.5 can read, and no process left running. */
static const char CONFIG[] = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
                             "\tautocrlf = false\n\tsplitIndex = false\n\tfsmonitor = false\n"
                             "\tuntrackedCache = false\n\tlogAllRefUpdates = false\n"
                             "\tsparseCheckout = false\n\tignoreStat = false\n"
                             "[index]\n\tversion = 2\n\tskipHash = false\n"
                             "[submodule]\n\trecurse = false\n"
                             "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";

/* The settings that may be made for the user's clone alone, and that a checkout needs: filters and
 * where git-lfs finds its files, and a name for scripts that merge or cherry-pick. */
static const char *const COPIED_SETTINGS[] = {
    "filter.*",     "core.attributesfile", "core.eol",  "lfs.url",   "lfs.*.access",
    "remote.*.url", "remote.*.lfsurl",     "user.name", "user.email"};

static const char *const LEFTOVERS[] = {"index.lock",   "HEAD.lock",   "packed-refs.lock",
                                        "refs",         "config.lock", "rebase-merge",
                                        "rebase-apply", "sequencer"};

static void add_quoted(Text *config, const char *text, size_t length) {
    text_add_char(config, '"');
    for (size_t at = 0; at < length; at++) {
        if (strchr("\"\\\n", text[at]))
            text_add_char(config, '\\');
        text_add_char(config, (char)(text[at] == '\n' ? 'n' : text[at]));
    }
    text_add_char(config, '"');
}

static bool is_copied(const char *name) {
    for (size_t i = 0; i < COUNT_OF(COPIED_SETTINGS); i++)
        if (fnmatch(COPIED_SETTINGS[i], name, 0) == 0)
            return true;
    return false;
}

/* A name is SECTION.KEY or SECTION.SUBSECTION.KEY, and a key with no value means true. */
static int copy_setting(const git_config_entry *entry, void *config) {
    const char *first_dot = strchr(entry->name, '.'), *last_dot = strrchr(entry->name, '.');
    const char *value = entry->value ? entry->value : "true";
    if (!is_copied(entry->name))
        return 0;
    text_printf(config, "[%.*s", (int)(first_dot - entry->name), entry->name);
    if (first_dot < last_dot) {
        text_add_char(config, ' ');
        add_quoted(config, first_dot + 1, (size_t)(last_dot - first_dot - 1));
    }
    text_printf(config, "]\n\t%s = ", last_dot + 1);
    add_quoted(config, value, strlen(value));
    text_add_char(config, '\n');
    return 0;
}

static char *config_for(const Repo *repo) {
    Text config = {0};
    text_add(&config, CONFIG);
    git_config *theirs = NULL;
    if (git_repository_config_snapshot(&theirs, repo->git) == 0)
        git_config_foreach(theirs, copy_setting, &config);
    git_config_free(theirs);
    return text_take(&config);
}

/* Removes the file if `text` is NULL. */
static bool put(const char *git_folder, const char *name, const char *text, Error *error) {
    char *path = path_join(git_folder, name);
    bool done = text ? folder_make_for(path, error) && file_write(path, text, error)
                     : folder_remove(path, error);
    free(path);
    return done;
}

static bool copy_file(const Repo *repo, const char *git_folder, const char *name, Error *error) {
    char *path = path_join(git_repository_commondir(repo->git), name);
    char *text = file_contents(path, MEGABYTES(64));
    bool copied = put(git_folder, name, text, error);
    free(text);
    free(path);
    return copied;
}

bool private_repo_write(const Repo *repo, const char *git_folder, const git_oid *commit,
                        Error *error) {
    bool written = true;
    for (size_t i = 0; i < COUNT_OF(LEFTOVERS); i++)
        written = written && put(git_folder, LEFTOVERS[i], NULL, error);
    char *head = str_format("%s\n", commit_name(commit).text), *config = config_for(repo);
    char *branches = path_join(git_folder, "refs/heads");
    char *alternates = strlist_join(&repo->object_folders, "\n");
    written = written && folder_make(branches, error) && put(git_folder, "HEAD", head, error) &&
              put(git_folder, "objects/info/alternates", alternates, error) &&
              put(git_folder, "packed-refs", repo->references, error) &&
              put(git_folder, "config", config, error) &&
              copy_file(repo, git_folder, "shallow", error) &&
              copy_file(repo, git_folder, "info/attributes", error);
    free(alternates);
    free(branches);
    free(config);
    free(head);
    return written;
}
