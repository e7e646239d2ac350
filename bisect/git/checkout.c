/* A checkout is a repository of our own whose alternates point at the user's objects, with another
 * nested in it for each submodule. It has copies of their references, so that a script written for
 * `git bisect run` can still describe a commit or pick a fix from a branch. */
#include "bisect/git/checkout.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

/* Holds the purpose, and only while the checkout is whole. */
#define STAMP "ctsbisect-purpose"
#define BUSY "ctsbisect-busy"

/* Over the user's global settings: files as they are stored, an index that libgit2 1.5 can read,
 * and nothing left running. */
static const char CONFIG[] = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
                             "\tautocrlf = false\n\tsplitIndex = false\n\tfsmonitor = false\n"
                             "\tuntrackedCache = false\n\tlogAllRefUpdates = false\n"
                             "\tsparseCheckout = false\n"
                             "[index]\n\tversion = 2\n\tskipHash = false\n"
                             "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";

static bool write_in(const char *git_folder, const char *name, const char *text, Error *error) {
    char *path = path_join(git_folder, name);
    bool written = folder_make_for(path, error) && file_write(path, text, error);
    free(path);
    return written;
}

static bool remove_in(const char *git_folder, const char *name, Error *error) {
    char *path = path_join(git_folder, name);
    bool removed = folder_remove(path, error);
    free(path);
    return removed;
}

static char *read_in(const char *git_folder, const char *name) {
    char *path = path_join(git_folder, name), *text = file_contents(path, MEGABYTES(64));
    free(path);
    return text;
}

static int list_reference(git_reference *reference, void *lines) {
    git_reference *direct = NULL;
    if (!str_starts(git_reference_name(reference), "refs/bisect/") &&
        git_reference_resolve(&direct, reference) == 0)
        text_printf(lines, "%s %s\n", commit_name(git_reference_target(direct)).text,
                    git_reference_name(reference));
    git_reference_free(direct);
    git_reference_free(reference);
    return 0;
}

/* Scripts that merge or cherry-pick need a name, and the user's may be set for their clone alone.
 */
static void add_identity(Text *config, const Repo *repo) {
    git_config *theirs = NULL;
    const char *keys[] = {"user.name", "user.email"}, *value = NULL;
    git_repository_config_snapshot(&theirs, repo->git);
    for (size_t i = 0; theirs && i < COUNT_OF(keys); i++)
        if (git_config_get_string(&value, theirs, keys[i]) == 0 && !strpbrk(value, "\"\\\n"))
            text_printf(config, "[user]\n\t%s = \"%s\"\n", keys[i] + strlen("user."), value);
    git_config_free(theirs);
}

static bool borrow_from(const Repo *repo, const char *git_folder, Error *error) {
    const char *theirs = git_repository_commondir(repo->git);
    char *alternates = str_format("%sobjects\n", theirs), *shallow = read_in(theirs, "shallow");
    Text references = {0}, config = {0};
    git_reference_foreach(repo->git, list_reference, &references);
    text_add(&config, CONFIG);
    add_identity(&config, repo);
    bool written = write_in(git_folder, "objects/info/alternates", alternates, error) &&
                   write_in(git_folder, "packed-refs", text_view(&references), error) &&
                   write_in(git_folder, "config", text_view(&config), error) &&
                   (shallow ? write_in(git_folder, "shallow", shallow, error)
                            : remove_in(git_folder, "shallow", error));
    text_free(&references);
    text_free(&config);
    free(shallow);
    free(alternates);
    return written;
}

/* Written afresh each time, which also clears what a killed or careless script left behind. */
static bool write_git_folder(const Repo *repo, const char *git_folder, const git_oid *commit,
                             Error *error) {
    const char *leftovers[] = {STAMP,  "index.lock", "HEAD.lock", "packed-refs.lock",
                               "refs", "config.lock"};
    bool ready = true;
    for (size_t i = 0; i < COUNT_OF(leftovers); i++)
        ready = ready && remove_in(git_folder, leftovers[i], error);
    char *head = str_format("%s\n", commit_name(commit).text);
    char *references = path_join(git_folder, "refs/heads");
    ready = ready && folder_make(references, error) && write_in(git_folder, "HEAD", head, error) &&
            borrow_from(repo, git_folder, error);
    free(references);
    free(head);
    return ready;
}

/* A file written within one tick of the last probe's outputs would not look newer than they are. */
static void wait_for_file_clock(void) {
    struct timespec tick;
    if (clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&tick, NULL);
}

typedef struct {
    char *path;
    git_oid pin;
} Pin;

typedef VEC(Pin) PinList;

static void free_pins(PinList *pins) {
    vec_each (pin, pins)
        free(pin->path);
    vec_free(pins);
}

static bool switch_checkout(const Checkout *checkout, const git_oid *commit, bool remove_untracked,
                            CheckoutGaps *gaps, Error *error);

static bool switch_submodule(const Checkout *outer, const Pin *pin, bool remove_untracked,
                             CheckoutGaps *gaps, Error *error) {
    Repo *repo = submodule_open(outer->repo, pin->path, &pin->pin);
    char *folder = path_join(outer->folder, pin->path);
    bool switched;
    if (repo && git_odb_exists(repo->objects, &pin->pin)) {
        switched = switch_checkout(&(Checkout){repo, folder, outer->purpose, NULL}, &pin->pin,
                                   remove_untracked, gaps, error);
    } else {
        if (repo)
            str_set(&gaps->lacking,
                    str_format("the submodule %s lacks the commit %s. Fetch it: git -C %s fetch "
                               "origin %s",
                               pin->path, commit_short_name(&pin->pin).text, repo->word,
                               commit_name(&pin->pin).text));
        else
            strlist_add_once(&gaps->empty, pin->path);
        switched = folder_remove(folder, error) && folder_make(folder, error);
    }
    free(folder);
    repo_free(repo);
    return switched;
}

static bool remove_with_empty_folders(const char *folder, const char *name, Error *error) {
    char *path = path_join(folder, name);
    struct stat status;
    bool removed = lstat(path, &status) != 0 || folder_remove(path, error);
    do
        *strrchr(path, '/') = '\0';
    while (strlen(path) > strlen(folder) && rmdir(path) == 0);
    free(path);
    return removed;
}

/* Left to itself, libgit2 keeps the files of a submodule that is gone, where a glob would still
 * find them, and writes through a link that has become a file. */
static bool remove_dropped_files(const char *folder, git_index *index, const git_tree *tree,
                                 Error *error) {
    git_index *target = NULL;
    bool removed = git_index_new(&target) == 0 && git_index_read_tree(target, tree) == 0;
    for (size_t i = git_index_entrycount(index); removed && i--;) {
        const git_index_entry *old = git_index_get_byindex(index, i),
                              *new = git_index_get_bypath(target, old->path, 0);
        if (!new || (new->mode ^ old->mode) & S_IFMT || git_index_entry_is_conflict(old))
            removed = remove_with_empty_folders(folder, old->path, error) &&
                      git_index_remove(index, old->path, git_index_entry_stage(old)) == 0;
    }
    git_index_free(target);
    return removed;
}

static void list_pins(git_index *index, PinList *pins) {
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (entry->mode == GIT_FILEMODE_COMMIT)
            vec_push(pins, (Pin){str_dup(entry->path), entry->id});
    }
}

/* HEAD names the commit already; the index tells which files were there before. */
static bool force_files(const char *folder, bool remove_untracked, PinList *pins, Error *error) {
    git_repository *own = NULL;
    git_index *index = NULL;
    git_object *tree = NULL;
    git_checkout_options how;
    git_checkout_options_init(&how, GIT_CHECKOUT_OPTIONS_VERSION);
    how.checkout_strategy = GIT_CHECKOUT_FORCE | GIT_CHECKOUT_NO_REFRESH;
    if (remove_untracked)
        how.checkout_strategy |= GIT_CHECKOUT_REMOVE_UNTRACKED | GIT_CHECKOUT_REMOVE_IGNORED;
    bool forced = git_repository_open(&own, folder) == 0 &&
                  git_repository_index(&index, own) == 0 &&
                  git_revparse_single(&tree, own, "HEAD^{tree}") == 0 &&
                  remove_dropped_files(folder, index, (git_tree *)tree, error) &&
                  git_checkout_tree(own, tree, &how) == 0 && git_repository_state_cleanup(own) == 0;
    if (forced)
        list_pins(index, pins);
    else
        fail_git(error, "check out into", folder);
    git_object_free(tree);
    git_index_free(index);
    git_repository_free(own);
    return forced;
}

static bool has_readable_index(const char *git_folder) {
    char *path = path_join(git_folder, "index");
    git_index *index = NULL;
    bool readable = path_exists(path) && git_index_open(&index, path) == 0;
    git_index_free(index);
    free(path);
    return readable;
}

static bool switch_checkout(const Checkout *checkout, const git_oid *commit, bool remove_untracked,
                            CheckoutGaps *gaps, Error *error) {
    char *git_folder = path_join(checkout->folder, ".git"), *stamp = read_in(git_folder, STAMP);
    bool indexed = has_readable_index(git_folder);
    remove_untracked |=
        !indexed || !str_equal(stamp, checkout->purpose) || path_exists_in(git_folder, BUSY);
    PinList pins = {0};
    wait_for_file_clock();
    bool switched = (indexed || remove_in(git_folder, "index", error)) &&
                    write_git_folder(checkout->repo, git_folder, commit, error) &&
                    force_files(checkout->folder, remove_untracked, &pins, error);
    vec_each (pin, &pins)
        if (!str_equal(pin->path, checkout->spared))
            switched = switched && switch_submodule(checkout, pin, remove_untracked, gaps, error);
    switched = switched && remove_in(git_folder, BUSY, error) &&
               write_in(git_folder, STAMP, checkout->purpose, error);
    free_pins(&pins);
    free(stamp);
    free(git_folder);
    return switched;
}

bool checkout_switch(const Checkout *checkout, const git_oid *commit, CheckoutGaps *gaps,
                     Error *error) {
    return switch_checkout(checkout, commit, false, gaps, error);
}

bool checkout_mark_busy(const char *folder, bool busy, Error *error) {
    char *mark = path_join(folder, ".git/" BUSY);
    bool marked = busy ? file_replace(mark, "", 0, error) : folder_remove(mark, error);
    free(mark);
    return marked;
}

void checkout_gaps_free(CheckoutGaps *gaps) {
    strlist_free(&gaps->empty);
    str_set(&gaps->lacking, NULL);
}
