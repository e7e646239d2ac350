/* A checkout is a repository of our own, with another nested in it for each submodule. git itself
 * writes the files, because libgit2 silently skips filters such as git-lfs. */
#include "bisect/git/checkout.h"

#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/command.h"
#include "bisect/git/private_repo.h"
#include "bisect/git/submodule.h"

/* The stamp holds the checkout's purpose. It is removed during a switch, so that one which was cut
 * off is noticed. */
#define STAMP ".git/ctsbisect-purpose"
#define BUSY_MARK ".git/ctsbisect-busy"
#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

/* A submodule, and the commit that its parent wants it at. */
typedef struct {
    char *path;
    git_oid commit;
} Pin;

typedef VEC(Pin) Pins;

/* False if there is no index that can be read. */
static bool read_pins(const char *index_file, Pins *pins) {
    git_index *index = NULL;
    bool readable = path_exists(index_file) && git_index_open(&index, index_file) == 0;
    for (size_t i = 0; readable && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (entry->mode == GIT_FILEMODE_COMMIT)
            vec_push(pins, (Pin){str_dup(entry->path), entry->id});
    }
    git_index_free(index);
    return readable;
}

static void free_pins(Pins *pins) {
    vec_each (pin, pins)
        free(pin->path);
    vec_free(pins);
}

static bool switch_submodule(const Checkout *outer, const Pin *pin, CheckoutGaps *gaps,
                             Error *error) {
    Repo *repo = submodule_open(outer->repo, pin->path, &pin->commit);
    char *folder = path_join(outer->folder, pin->path);
    bool switched;
    if (repo && git_odb_exists(repo->objects, &pin->commit)) {
        switched = checkout_switch(&(Checkout){repo, folder, outer->purpose, .clean = outer->clean},
                                   &pin->commit, gaps, error);
    } else {
        if (repo)
            str_set(&gaps->lacking,
                    str_format("the submodule %s lacks the commit %s. Fetch it: git -C %s fetch "
                               "origin %s",
                               pin->path, commit_short_name(&pin->commit).text, repo->word,
                               commit_name(&pin->commit).text));
        else
            strlist_add_once(&gaps->empty, pin->path);
        switched = folder_remove(folder, error) && folder_make(folder, error);
    }
    free(folder);
    repo_free(repo);
    return switched;
}

/* git keeps the files of a submodule that is gone, where a glob would still find them. Nor does it
 * clean inside one, so with `all` every submodule is removed. */
static bool remove_submodules(const Checkout *checkout, const Pins *pins, const git_oid *commit,
                              bool all, Error *error) {
    bool removed = true;
    vec_each (pin, pins) {
        if (str_equal(pin->path, checkout->spared) ||
            (!all && submodule_is_at(checkout->repo, commit, pin->path)))
            continue;
        char *folder = path_join(checkout->folder, pin->path);
        removed = removed && folder_remove(folder, error);
        free(folder);
    }
    return removed;
}

/* A file written within one tick of the last probe's outputs would not look newer than they are. */
static void wait_for_file_clock(void) {
    struct timespec tick;
    if (clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&tick, NULL);
}

static bool fail_checkout(const GitCommand *git, const git_oid *commit, Error *error) {
    char *said = str_dup(text_view(&git->errors));
    error_set(EXIT_INCONCLUSIVE, error, "git cannot check out %s into %s: %.1000s%s",
              commit_short_name(commit).text, git->work_tree, str_trim(said),
              strstr(said, "filter") ? "\nA filter has to work in a new clone too; keep its "
                                       "program and its keys outside the repository's .git"
                                     : "");
    free(said);
    return false;
}

/* git rewrites only the files whose contents differ, although new attributes can change how any
 * other is written. So when the attributes differ, all tracked files are removed first. */
static bool write_files(GitCommand *git, const git_oid *commit, bool remove_untracked,
                        Error *error) {
    CommitName name = commit_name(commit);
    wait_for_file_clock();
    bool same_attributes = git_command_run(git, error, "diff-index", "--cached", "--quiet",
                                           name.text, "--", ":(glob)**/.gitattributes", NULL) == 0;
    return ((same_attributes ||
             git_command_run(git, error, "read-tree", "--reset", "-u", EMPTY_TREE, NULL) == 0) &&
            git_command_run(git, error, "checkout", "--quiet", "--force", "--detach", name.text,
                            NULL) == 0 &&
            (!remove_untracked || git_command_run(git, error, "clean", "-ffdxq", NULL) == 0)) ||
           fail_checkout(git, commit, error);
}

static bool switch_files(const Checkout *checkout, const git_oid *commit, bool in_good_order,
                         Pins *pins, Error *error) {
    char *git_folder = path_join(checkout->folder, ".git"), *index = path_join(git_folder, "index");
    GitCommand git = {.git_folder = git_folder, .work_tree = checkout->folder};
    Pins earlier = {0};
    bool indexed = read_pins(index, &earlier), afresh = !indexed || !in_good_order;
    bool switched = (indexed || folder_remove(index, error)) &&
                    private_repo_write(checkout->repo, git_folder, commit, error) &&
                    remove_submodules(checkout, &earlier, commit, afresh, error) &&
                    write_files(&git, commit, afresh, error) &&
                    (read_pins(index, pins) || fail_git(error, "read", index));
    free_pins(&earlier);
    git_command_free(&git);
    free(index);
    free(git_folder);
    return switched;
}

static bool lists_other_files(const Text *listing, const StrList *carried) {
    for (size_t at = 0; at < listing->length; at += strlen(listing->bytes + at) + 1)
        if (!carried || !strlist_has(carried, listing->bytes + at))
            return true;
    return false;
}

static bool handle_leftovers(const Checkout *checkout, const git_oid *commit, CheckoutGaps *gaps,
                             Error *error) {
    char *git_folder = path_join(checkout->folder, ".git");
    GitCommand git = {.git_folder = git_folder, .work_tree = checkout->folder};
    bool done =
        (checkout->clean ? git_command_run(&git, error, "clean", "-ffdxq", NULL)
                         : git_command_run(&git, error, "ls-files", "-z", "--others", NULL)) == 0 ||
        fail_checkout(&git, commit, error);
    gaps->leftovers |= !checkout->clean && lists_other_files(&git.output, checkout->carried);
    git_command_free(&git);
    free(git_folder);
    return done;
}

bool checkout_switch(const Checkout *checkout, const git_oid *commit, CheckoutGaps *gaps,
                     Error *error) {
    char *stamp = path_join(checkout->folder, STAMP), *purpose = file_contents(stamp, MEGABYTES(1));
    char *busy = path_join(checkout->folder, BUSY_MARK);
    bool in_good_order = str_equal(purpose, checkout->purpose) && !path_exists(busy);
    Pins pins = {0};
    bool switched = folder_remove(stamp, error) && folder_remove(busy, error) &&
                    switch_files(checkout, commit, in_good_order, &pins, error) &&
                    (!in_good_order || handle_leftovers(checkout, commit, gaps, error));
    vec_each (pin, &pins)
        if (!str_equal(pin->path, checkout->spared))
            switched = switched && switch_submodule(checkout, pin, gaps, error);
    switched = switched && file_write(stamp, checkout->purpose, error);
    free_pins(&pins);
    free(busy);
    free(purpose);
    free(stamp);
    return switched;
}

bool checkout_mark_busy(const char *folder, bool busy, Error *error) {
    char *mark = path_join(folder, BUSY_MARK);
    bool marked = busy ? file_replace(mark, "", 0, error) : folder_remove(mark, error);
    free(mark);
    return marked;
}

void checkout_gaps_free(CheckoutGaps *gaps) {
    strlist_free(&gaps->empty);
    str_set(&gaps->lacking, NULL);
}
