/* Ranges and checkouts of random histories, against brute force. */
#include <git2/sys/commit.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"
#include "bisect/git/checkout.h"
#include "bisect/git/culprit.h"
#include "tests/unit/check.h"

enum { COMMITS = 60 };

typedef struct {
    char folder[32];
    Repo *repo;
    unsigned seed;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = mem_alloc(1, sizeof *fixture);
    *fixture = (Fixture){"/tmp/ctsbisect-git-XXXXXX", .seed = 1};
    assert_non_null(mkdtemp(fixture->folder));
    repo_library_start();
    git_repository *made = NULL;
    assert_int_equal(git_repository_init(&made, fixture->folder, false), 0);
    git_repository_free(made);
    fixture->repo = repo_open(fixture->folder, &(Error){0});
    return !fixture->repo;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    repo_free(fixture->repo);
    repo_library_stop();
    bool removed = folder_remove(fixture->folder, &(Error){0});
    free(fixture);
    return !removed;
}

static size_t pick(Fixture *fixture, size_t below) {
    return (size_t)rand_r(&fixture->seed) % below;
}

static git_oid commit_of(Fixture *fixture, const git_oid *tree, const git_oid **parents,
                         size_t count, int64_t time) {
    git_signature *who = NULL;
    git_oid id;
    char *message = str_format("Change %zu\n", pick(fixture, 1000000));
    git_signature_new(&who, "Test", "test@example.invalid", time, 90);
    assert_int_equal(git_commit_create_from_ids(&id, fixture->repo->git, NULL, who, who, NULL,
                                                message, tree, count, parents),
                     0);
    git_signature_free(who);
    free(message);
    return id;
}

/* Each of three names is nothing, a file, a program, a link or a folder. */
static git_oid random_tree(Fixture *fixture, int depth) {
    const char *names[] = {"a", "a.c", "b"}, *texts[] = {"one", "two"};
    const git_filemode_t modes[] = {GIT_FILEMODE_UNREADABLE, GIT_FILEMODE_BLOB,
                                    GIT_FILEMODE_BLOB_EXECUTABLE, GIT_FILEMODE_LINK,
                                    GIT_FILEMODE_TREE};
    git_treebuilder *builder = NULL;
    git_treebuilder_new(&builder, fixture->repo->git, NULL);
    git_oid id;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        git_filemode_t mode =
            i ? modes[pick(fixture, 4 + (depth > 0))] : modes[1 + pick(fixture, 3 + (depth > 0))];
        if (mode == GIT_FILEMODE_TREE)
            id = random_tree(fixture, depth - 1);
        else
            git_blob_create_from_buffer(&id, fixture->repo->git, texts[pick(fixture, 2)], 3);
        if (mode != GIT_FILEMODE_UNREADABLE)
            assert_int_equal(git_treebuilder_insert(NULL, builder, names[i], &id, mode), 0);
    }
    git_treebuilder_write(&id, builder);
    git_treebuilder_free(builder);
    return id;
}

typedef struct {
    git_oid ids[COMMITS];
    uint64_t ancestors[COMMITS]; /* with itself */
} Graph;

/* Many commits share a second, and some clocks are wrong. */
static Graph random_graph(Fixture *fixture) {
    Graph graph = {0};
    git_oid tree = random_tree(fixture, 0);
    for (size_t at = 0; at < COMMITS; at++) {
        const git_oid *parents[2];
        size_t count = 0;
        for (size_t i = 0, wanted = at ? 1 + !pick(fixture, 3) : 0; i < wanted; i++) {
            size_t parent = at - 1 - pick(fixture, at < 6 ? at : 6);
            if (!i || parents[0] != &graph.ids[parent])
                parents[count++] = &graph.ids[parent];
            graph.ancestors[at] |= graph.ancestors[parent];
        }
        graph.ancestors[at] |= UINT64_C(1) << at;
        graph.ids[at] = commit_of(fixture, &tree, parents, count,
                                  (int64_t)(1000 + at / 3) - (pick(fixture, 9) ? 0 : 500));
    }
    return graph;
}

static uint64_t members(const Graph *graph, const Range *range, size_t from, size_t to) {
    uint64_t set = 0;
    for (size_t at = 0; at < COMMITS; at++) {
        size_t place = range_find(range, &graph->ids[at]);
        set |= (uint64_t)(place >= from && place < to) << at;
    }
    return set;
}

static uint64_t merge_bases(const Graph *graph, size_t good, size_t bad) {
    uint64_t common = graph->ancestors[good] & graph->ancestors[bad], bases = common;
    for (size_t at = 0; at < COMMITS; at++)
        if (common >> at & 1)
            bases &= ~(graph->ancestors[at] & ~(UINT64_C(1) << at));
    return bases;
}

static void ranges_hold_what_bad_has_and_good_lacks(void **state) {
    Fixture *fixture = *state;
    Graph graph = random_graph(fixture);
    for (int trial = 0; trial < 150; trial++) {
        size_t good = pick(fixture, COMMITS), bad = pick(fixture, COMMITS);
        uint64_t expected = graph.ancestors[bad] & ~graph.ancestors[good];
        Error error = {0};
        Range *range = range_load(fixture->repo, &graph.ids[good], &graph.ids[bad], false, &error);
        assert_int_equal(error.status, expected ? 0 : EXIT_BAD_INPUT);
        if (!range)
            continue;
        assert_int_equal(members(&graph, range, range->old_count, range->count), expected);
        assert_int_equal(members(&graph, range, 0, range->old_count),
                         merge_bases(&graph, good, bad));
        assert_true(git_oid_equal(&range->ids[range->count - 1], &graph.ids[bad]));
        for (size_t at = 0; at < range->count; at++)
            for (uint32_t edge = range->parent_start[at]; edge < range->parent_start[at + 1];
                 edge++)
                assert_true(range->parents[edge] < at);
        range_free(range);
    }
}

static void list_files(const char *folder, const char *name, Text *list) {
    char *path = path_join(folder, name), target[8] = "";
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    char *text = S_ISREG(status.st_mode) ? file_contents(path, 100) : NULL;
    if (S_ISLNK(status.st_mode))
        assert_int_equal(readlink(path, target, sizeof target - 1), 3);
    text_printf(list, "%s %o %s\n", name, status.st_mode & (S_IFMT | S_IXUSR),
                text ? text : target);
    StrList names = S_ISDIR(status.st_mode) ? folder_list(path) : (StrList){0};
    vec_each (inner, &names)
        if (!str_equal(*inner, ".git"))
            list_files(path, *inner, list);
    text_add(list, "end\n");
    strlist_free(&names);
    free(text);
    free(path);
}

static char *files_after_switch(const Checkout *checkout, const git_oid *commit) {
    Error error = {0};
    CheckoutGaps gaps = {0};
    checkout_switch(checkout, commit, &gaps, &error);
    assert_string_equal(error.message, "");
    Text list = {0};
    list_files(checkout->folder, ".", &list);
    return text_take(&list);
}

static void a_used_checkout_equals_a_new_one(void **state) {
    Fixture *fixture = *state;
    char *used = path_join(fixture->folder, "used"), *new = path_join(fixture->folder, "new");
    for (int trial = 0; trial < 60; trial++) {
        git_oid tree = random_tree(fixture, 2), commit = commit_of(fixture, &tree, NULL, 0, 1000);
        char *switched =
                 files_after_switch(&(Checkout){fixture->repo, used, .purpose = "test"}, &commit),
             *fresh =
                 files_after_switch(&(Checkout){fixture->repo, new, .purpose = "test"}, &commit);
        assert_string_equal(switched, fresh);
        assert_true(folder_remove(new, &(Error){0}));
        free(switched);
        free(fresh);
    }
    free(used);
    free(new);
}

static StrList libgit2_changes(const Repo *repo, const git_oid *old, const git_oid *new) {
    git_tree *from = repo_tree(repo, old, &(Error){0}), *to = repo_tree(repo, new, &(Error){0});
    git_diff *diff = NULL;
    assert_int_equal(git_diff_tree_to_tree(&diff, repo->git, from, to, NULL), 0);
    StrList paths = {0};
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++)
        strlist_add(&paths, git_diff_get_delta(diff, i)->new_file.path);
    strlist_sort(&paths);
    git_diff_free(diff);
    git_tree_free(from);
    git_tree_free(to);
    return paths;
}

static void changes_agree_with_a_full_diff(void **state) {
    Fixture *fixture = *state;
    for (int trial = 0; trial < 40; trial++) {
        git_oid trees[] = {random_tree(fixture, 2), random_tree(fixture, 2)};
        git_oid old = commit_of(fixture, &trees[0], NULL, 0, 1),
                new = commit_of(fixture, &trees[1], NULL, 0, 2);
        ChangeList changes = {0};
        assert_true(changes_between(fixture->repo, &old, &new, &changes, &(Error){0}));
        StrList expected = libgit2_changes(fixture->repo, &old, &new);
        assert_int_equal(changes.count, expected.count);
        vec_each (change, &changes)
            assert_true(strlist_has(&expected, change->path));
        strlist_free(&expected);
        changes_free(&changes);
    }
}

static void pull_requests_are_read_as_forges_write_them(void **state) {
    (void)state;
    assert_int_equal(culprit_pull_request("Merge pull request #1196 from a/b\n\nText (#7)\n"),
                     1196);
    assert_int_equal(culprit_pull_request("Revert \"Add it (#12)\" (#34)\r\n\r\nFixes #5"), 34);
    assert_int_equal(culprit_pull_request("Merge branch 'x'\n\nSee merge request group/name!56\n"),
                     56);
    assert_int_equal(culprit_pull_request("Fix #9\n\nAs before (#8)\n"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_hold_what_bad_has_and_good_lacks),
        cmocka_unit_test(a_used_checkout_equals_a_new_one),
        cmocka_unit_test(changes_agree_with_a_full_diff),
        cmocka_unit_test(pull_requests_are_read_as_forges_write_them),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
