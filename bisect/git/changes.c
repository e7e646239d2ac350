/* Compares trees entry by entry. libgit2's diff opens equal trees too, which is most of a second
 * for each commit of a large compiler. */
#include "bisect/git/changes.h"

#include "base/path.h"
#include "base/str.h"

typedef struct {
    const Repo *repo;
    const PathSet *only; /* or NULL for everything */
    /* Called for each file or submodule that differs. It returns whether to go on. */
    bool (*visit)(void *context, const char *path, const git_tree_entry *old,
                  const git_tree_entry *new);
    void *context;
    Error *error;
} Comparison;

/* The values in a PathSet's map. */
static const char WHOLE[] = "whole", ABOVE[] = "above";

void path_set_add(PathSet *set, const char *path) {
    map_put(&set->members, path, (void *)WHOLE);
    char *folder = str_dup(path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!map_get(&set->members, folder))
            map_put(&set->members, folder, (void *)ABOVE);
    }
    free(folder);
}

/* libgit2 lets the first pattern that matches decide, and writes an exclusion as !PATTERN. */
bool path_set_match(PathSet *set, const StrList *patterns, Error *error) {
    StrList ordered = {0}, wanted = {0};
    vec_each (pattern, patterns) {
        if (str_starts(*pattern, ":!") || str_starts(*pattern, ":^"))
            strlist_take(&ordered, str_format("!%s", *pattern + 2));
        else
            strlist_add(&wanted, str_equal(*pattern, ".") ? "*" : *pattern);
    }
    if (!wanted.count)
        strlist_add(&wanted, "*");
    strlist_add_all(&ordered, &wanted);
    bool made =
        git_pathspec_new(&set->patterns, &(git_strarray){ordered.items, ordered.count}) == 0;
    strlist_free(&ordered);
    strlist_free(&wanted);
    return made || fail_git(error, "understand", "--path");
}

static bool within_member(const PathSet *set, const char *path) {
    char *folder = str_dup(path);
    bool within = false;
    for (char *slash; !within && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        within = map_get(&set->members, folder) == WHOLE;
    }
    free(folder);
    return within;
}

bool path_set_has(const PathSet *set, const char *path) {
    if (set->patterns)
        return git_pathspec_matches_path(set->patterns, GIT_PATHSPEC_USE_CASE, path) == 1;
    return map_get(&set->members, path) || within_member(set, path);
}

void path_set_free(PathSet *set) {
    map_free(&set->members, NULL);
    git_pathspec_free(set->patterns);
    set->patterns = NULL;
}

static bool is_tree(const git_tree_entry *entry) {
    return entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

static bool open_tree(const Comparison *comparison, const git_tree_entry *entry, git_tree **tree) {
    return !is_tree(entry) ||
           git_tree_lookup(tree, comparison->repo->git, git_tree_entry_id(entry)) == 0 ||
           repo_fail_missing(comparison->repo, git_tree_entry_id(entry), comparison->error);
}

static bool compare_trees(const Comparison *comparison, const char *folder, const git_tree *old,
                          const git_tree *new);

static bool compare_entries(const Comparison *comparison, const char *folder,
                            const git_tree_entry *old, const git_tree_entry *new) {
    if (old && new &&git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)) &&
        git_tree_entry_filemode(old) == git_tree_entry_filemode(new))
        return true;
    const PathSet *only = comparison->only;
    char *path = path_join(folder, git_tree_entry_name(old ? old : new));
    const git_tree_entry *old_file = is_tree(old) ? NULL : old,
                         *new_file = is_tree(new) ? NULL : new;
    bool wanted = !only || path_set_has(only, path), go_on = true;
    if (wanted && (old_file || new_file))
        go_on = comparison->visit(comparison->context, path, old_file, new_file);
    if (go_on && (wanted || only->patterns) && (is_tree(old) || is_tree(new))) {
        git_tree *old_tree = NULL, *new_tree = NULL;
        go_on = open_tree(comparison, old, &old_tree) && open_tree(comparison, new, &new_tree) &&
                compare_trees(comparison, path, old_tree, new_tree);
        git_tree_free(old_tree);
        git_tree_free(new_tree);
    }
    free(path);
    return go_on;
}

static bool compare_trees(const Comparison *comparison, const char *folder, const git_tree *old,
                          const git_tree *new) {
    bool go_on = true;
    for (size_t old_at = 0, new_at = 0; go_on;) {
        const git_tree_entry *left = old ? git_tree_entry_byindex(old, old_at) : NULL,
                             *right = new ? git_tree_entry_byindex(new, new_at) : NULL;
        if (!left && !right)
            break;
        int order = !left ? 1 : !right ? -1 : git_tree_entry_cmp(left, right);
        go_on = compare_entries(comparison, folder, order <= 0 ? left : NULL,
                                order >= 0 ? right : NULL);
        old_at += order <= 0;
        new_at += order >= 0;
    }
    return go_on;
}

/* False once the visitor stops it, or on an error. */
static bool compare_commits(const Comparison *comparison, const git_oid *old, const git_oid *new) {
    git_tree *old_tree = old ? repo_tree(comparison->repo, old, comparison->error) : NULL,
             *new_tree = repo_tree(comparison->repo, new, comparison->error);
    bool finished =
        (old_tree || !old) && new_tree && compare_trees(comparison, "", old_tree, new_tree);
    git_tree_free(old_tree);
    git_tree_free(new_tree);
    return finished;
}

static bool is_submodule(const git_tree_entry *entry) {
    return entry && git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
}

static bool collect(void *changes, const char *path, const git_tree_entry *old,
                    const git_tree_entry *new) {
    Change change = {.path = str_dup(path)};
    if (is_submodule(old) && is_submodule(new)) {
        change.from = *git_tree_entry_id(old);
        change.to = *git_tree_entry_id(new);
    }
    if (old && !is_submodule(old))
        change.old_file = *git_tree_entry_id(old);
    if (new && !is_submodule(new))
        change.new_file = *git_tree_entry_id(new);
    vec_push((ChangeList *)changes, change);
    return true;
}

bool changes_between(const Repo *repo, const git_oid *old, const git_oid *new, ChangeList *changes,
                     Error *error) {
    return compare_commits(&(Comparison){repo, NULL, collect, changes, error}, old, new);
}

bool changes_of(const Repo *repo, const git_oid *commit, ChangeList *changes, Error *error) {
    git_commit *read = repo_commit(repo, commit, error);
    bool listed =
        read && changes_between(repo, git_commit_parent_id(read, 0), commit, changes, error);
    git_commit_free(read);
    return listed;
}

bool changes_own(const Repo *repo, const Range *range, size_t commit, ChangeList *changes) {
    Error ignored = {0};
    git_commit *read = repo_commit(repo, &range->ids[commit], &ignored);
    bool listed = read && (range->first_parent || git_commit_parentcount(read) == 1) &&
                  changes_between(repo, git_commit_parent_id(read, 0), &range->ids[commit], changes,
                                  &ignored);
    git_commit_free(read);
    return listed;
}

void changes_free(ChangeList *changes) {
    vec_each (change, changes)
        free(change->path);
    vec_free(changes);
}

char *changes_other_name(const Repo *repo, const git_oid *commit, const char *path,
                         const git_oid *other) {
    git_tree *ours = repo_tree(repo, commit, &(Error){0}),
             *theirs = repo_tree(repo, other, &(Error){0});
    git_diff *diff = NULL;
    git_diff_find_options how;
    git_diff_find_options_init(&how, GIT_DIFF_FIND_OPTIONS_VERSION);
    how.flags = GIT_DIFF_FIND_RENAMES;
    bool compared = ours && theirs &&
                    git_diff_tree_to_tree(&diff, repo->git, theirs, ours, NULL) == 0 &&
                    git_diff_find_similar(diff, &how) == 0;
    char *name = NULL;
    for (size_t i = 0; compared && !name && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if (delta->status == GIT_DELTA_RENAMED && str_equal(delta->new_file.path, path))
            name = str_dup(delta->old_file.path);
    }
    git_diff_free(diff);
    git_tree_free(theirs);
    git_tree_free(ours);
    return name;
}

static bool stop_at_once(void *context, const char *path, const git_tree_entry *old,
                         const git_tree_entry *new) {
    (void)context, (void)path, (void)old, (void)new;
    return false;
}

/* What cannot be read counts as touched: this only guides the order of probes. */
bool changes_touch(const Repo *repo, const Range *range, size_t commit, const PathSet *paths) {
    Error ignored;
    ignored.status = EXIT_INCONCLUSIVE;
    Comparison comparison = {repo, paths, stop_at_once, NULL, &ignored};
    git_commit *read = repo_commit(repo, &range->ids[commit], &ignored);
    unsigned parents = read ? git_commit_parentcount(read) : 0;
    bool touches = true;
    for (unsigned i = 0; touches && i < parents && (!i || !range->first_parent); i++)
        touches = !compare_commits(&comparison, git_commit_parent_id(read, i), &range->ids[commit]);
    git_commit_free(read);
    return touches;
}

static bool is_present(void *context, const char *path, const git_tree_entry *old,
                       const git_tree_entry *new) {
    const Comparison *comparison = context;
    (void)path, (void)old;
    return !new || is_submodule(new) ||
           git_odb_exists(comparison->repo->objects, git_tree_entry_id(new)) ||
           repo_fail_missing(comparison->repo, git_tree_entry_id(new), comparison->error);
}

/* Each commit is compared with the one before it, whose files are known to be there by then. */
bool changes_check_present(const Repo *repo, const Range *range, Error *error) {
    char *promisor = repo_promisor(repo);
    Comparison comparison = {repo, NULL, is_present, &comparison, error};
    bool present = true;
    for (size_t at = 0; promisor && present && at < range->count; at++)
        present = compare_commits(&comparison, at ? &range->ids[at - 1] : NULL, &range->ids[at]);
    free(promisor);
    return present;
}
