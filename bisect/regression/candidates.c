/* Reads the candidates from the command line, and refuses what could only waste a night. */
#include "bisect/regression/candidates.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"
#include "bisect/git/checkout.h"

/* Links stay as they are: a compiler's name can choose its language. */
static char *from_working_folder(const char *path) {
    char *here = path_absolute("."), *whole = path_join(here, path);
    path_normalise(whole);
    free(here);
    return whole;
}

/* Under --toolchain-fetch an operand is a name, and otherwise a path. */
static char *prefix_of(const Candidates *candidates, const char *given) {
    return candidates->settings->toolchain_fetch ? str_dup(given) : from_working_folder(given);
}

static bool add_prefix(Candidates *candidates, const char *given, Error *error) {
    char *prefix = prefix_of(candidates, given);
    bool repeated = strlist_has(&candidates->prefixes, prefix);
    strlist_take(&candidates->prefixes, prefix);
    if (!*given || (!candidates->settings->toolchain_fetch && !path_exists(prefix)))
        return fail_input(error,
                          "there is no toolchain at '%s'; name the folder that it is "
                          "installed in",
                          given);
    return !repeated || fail_input(error, "the toolchain %s is named twice; name each once", given);
}

static bool skip_prefix(Candidates *candidates, const char *given, Error *error) {
    char *prefix = prefix_of(candidates, given);
    size_t at = 0;
    while (at < candidates->count && !str_equal(candidates->prefixes.items[at], prefix))
        at++;
    free(prefix);
    if (at == candidates->count)
        return fail_input(error, "--skip %s is none of the toolchains; spell it as they are",
                          given);
    bitset_add(candidates->skipped, at);
    return true;
}

static bool load_toolchains(Candidates *candidates, Error *error) {
    const RegressionSettings *settings = candidates->settings;
    candidates->count = candidates->operands->count;
    candidates->old_count = 1;
    candidates->skipped = bitset_new(candidates->count);
    bool loaded = true;
    vec_each (operand, candidates->operands)
        loaded = loaded && add_prefix(candidates, *operand, error);
    vec_each (skip, &settings->skips)
        loaded = loaded && skip_prefix(candidates, *skip, error);
    return loaded;
}

static bool load_crossed(Candidates *candidates, bool flaky, Error *error) {
    const RegressionSettings *settings = candidates->settings;
    if (settings->toolchain_build || settings->find_fix || settings->verify_revert || flaky)
        return fail_input(error, "--crossed only says which history to search; leave out "
                                 "--toolchain-build, --find-fix, --verify-revert and --flaky");
    StrList given = {0};
    strlist_add_split(&given, settings->crossed, ",");
    bool loaded = given.count == 2 ||
                  fail_input(error, "--crossed takes two installed toolchains, as OLD,NEW");
    vec_each (prefix, &given)
        loaded = loaded && add_prefix(candidates, *prefix, error);
    strlist_free(&given);
    return loaded;
}

static bool find_pin(const Candidates *candidates, git_oid *pin, Error *error) {
    git_tree *tree = repo_tree(candidates->outer, &candidates->outer_commit, error);
    git_tree_entry *entry = NULL;
    bool found = tree && git_tree_entry_bypath(&entry, tree, candidates->inner_path) == 0 &&
                 git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
    if (found)
        *pin = *git_tree_entry_id(entry);
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return found ||
           fail_input(error, "%s has no submodule %s; give its path from the root",
                      commit_short_name(&candidates->outer_commit).text, candidates->inner_path);
}

static bool go_inside(Candidates *candidates, Error *error) {
    const char *inside = candidates->settings->inside, *colon = strchr(inside, ':');
    if (!colon)
        return fail_input(error, "--inside takes COMMIT:PATH, as in HEAD:vendor/Catch2");
    candidates->outer = candidates->repo;
    candidates->repo = NULL;
    candidates->inner_path = str_dup(colon + 1);
    path_normalise(candidates->inner_path);
    char *revision = str_slice(inside, (size_t)(colon - inside));
    git_oid pin;
    if (repo_resolve(candidates->outer, revision, &candidates->outer_commit, error) &&
        find_pin(candidates, &pin, error))
        candidates->repo = submodule_open(candidates->outer, candidates->inner_path, &pin);
    free(revision);
    return candidates->repo ||
           fail_input(error,
                      "the submodule %s is not cloned; run `git -C %s submodule update --init`",
                      candidates->inner_path, candidates->outer->word);
}

/* As in git, a path starts from the working folder, if that lies in the repository. */
static char *path_from_root(const Repo *repo, const char *given) {
    size_t magic = str_starts(given, ":!") || str_starts(given, ":^") ? 2 : 0;
    char *here = path_absolute(".");
    char *whole = path_join(path_below(here, repo->top) ? here : repo->top, given + magic);
    path_normalise(whole);
    const char *below = path_below(whole, repo->top);
    char *path =
        below ? str_format("%.*s%s", (int)magic, given, *below ? below : ".") : str_dup(given);
    free(whole);
    free(here);
    return path;
}

static bool load_paths(Candidates *candidates, Error *error) {
    StrList patterns = {0};
    vec_each (path, &candidates->settings->paths)
        strlist_take(&patterns, path_from_root(candidates->repo, *path));
    PathSet paths = {0};
    bool loaded = path_set_match(&paths, &patterns, error);
    candidates->off_path = bitset_new(candidates->count);
    for (size_t at = candidates->old_count; loaded && at < candidates->count; at++)
        if (!changes_touch(candidates->repo, candidates->range, at, &paths))
            bitset_add(candidates->off_path, at);
    if (loaded && bitset_count(candidates->off_path) == candidates->count - candidates->old_count)
        loaded = fail_input(
            error, "no commit of the range touches %s%s; check --path, or leave it out",
            candidates->settings->paths.items[0], patterns.count > 1 ? " or the other paths" : "");
    path_set_free(&paths);
    strlist_free(&patterns);
    return loaded;
}

static bool load_range(Candidates *candidates, Error *error) {
    const RegressionSettings *settings = candidates->settings;
    git_oid good, bad;
    if (repo_resolve_range(candidates->repo, candidates->operands->items[0], &good, &bad, error))
        candidates->range =
            range_load(candidates->repo, &good, &bad, settings->first_parent, error);
    if (!candidates->range)
        return false;
    candidates->count = candidates->range->count;
    candidates->old_count = candidates->range->old_count;
    candidates->skipped = bitset_new(candidates->count);
    bool loaded = changes_check_present(candidates->repo, candidates->range, error);
    vec_each (skip, &settings->skips)
        loaded = loaded && range_select(candidates->range, candidates->repo, *skip,
                                        candidates->skipped, error);
    return loaded && (!settings->paths.count || load_paths(candidates, error));
}

bool candidates_load_range(Candidates *candidates, const char *source, Error *error) {
    const RegressionSettings *settings = candidates->settings;
    candidates->repo = repo_open(str_or(settings->repo, source), error);
    return candidates->repo && (!settings->inside || go_inside(candidates, error)) &&
           load_range(candidates, error);
}

static bool load_commits(Candidates *candidates, bool flaky, const SuiteSpec *spec, Error *error) {
    const RegressionSettings *settings = candidates->settings;
    if (settings->toolchain_build && !settings->repo && !spec->command)
        return fail_input(error, "--toolchain-build needs --repo, the compiler's repository");
    if (!candidates_load_range(candidates, spec->source, error))
        return false;
    const char *top = candidates_root(candidates)->top;
    if (candidates_moves_suite(candidates) && !spec->command && !path_below(spec->source, top))
        return fail_input(error,
                          "the suite %s lies outside the repository %s, so no commit can change "
                          "it. For a compiler's history add --toolchain-build; for a submodule's, "
                          "--inside",
                          spec->source, top);
    return !settings->crossed || load_crossed(candidates, flaky, error);
}

bool candidates_load(Candidates *candidates, const Run *run, const HuntRequest *request,
                     const SuiteSpec *spec) {
    const RegressionSettings *settings = request->settings;
    Error *error = run->error;
    *candidates = (Candidates){.settings = settings, .operands = request->operands};
    if (settings->match && settings->any_failure)
        return fail_input(error, "--match and --any-failure contradict each other; give one");
    if (!(request->searched == SEARCHED_TOOLCHAINS
              ? load_toolchains(candidates, error)
              : load_commits(candidates, run->probe->flaky, spec, error)))
        return false;
    /* A skipped range may reach an end, but the ends must be probed. */
    for (size_t at = 0; at < candidates->old_count; at++)
        bitset_remove(candidates->skipped, at);
    bitset_remove(candidates->skipped, candidates->count - 1);
    return true;
}

void candidates_free(Candidates *candidates) {
    free(candidates->skipped);
    free(candidates->off_path);
    free(candidates->inner_path);
    range_free(candidates->range);
    repo_free(candidates->repo);
    repo_free(candidates->outer);
    strlist_free(&candidates->prefixes);
}

SearchedRange *candidates_describe(const Candidates *candidates) {
    SearchedRange *range = mem_alloc(1, sizeof *range);
    range->good = str_dup(candidates->range ? commit_name(&candidates->range->good).text
                                            : candidates->operands->items[0]);
    range->bad = candidates_name(candidates, candidates->count - 1);
    range->count = candidates->count;
    range->find_fix = candidates->settings->find_fix;
    if (candidates->settings->crossed)
        strlist_add_all(&range->crossed, &candidates->prefixes);
    return range;
}

Point candidates_point(const Candidates *candidates, size_t candidate) {
    if (!candidates->range)
        return (Point){.prefix = candidates->prefixes.items[candidate]};
    return (Point){.commit = candidates->range->ids[candidate],
                   .prefix = candidates->settings->crossed ? candidates->prefixes.items[1] : NULL};
}

char *candidates_name(const Candidates *candidates, size_t candidate) {
    return str_format("%s", candidates->range ? commit_name(&candidates->range->ids[candidate]).text
                                              : candidates->operands->items[candidate]);
}

char *candidates_label(const Candidates *candidates, size_t candidate) {
    char *label = candidates_name(candidates, candidate);
    if (candidates->range)
        label[SHORT_ID_LENGTH] = '\0';
    return label;
}

size_t candidates_find(const Candidates *candidates, const char *name) {
    git_oid id;
    if (candidates->range)
        return git_oid_fromstrp(&id, name) == 0 ? range_find(candidates->range, &id) : NO_CANDIDATE;
    for (size_t at = 0; at < candidates->count; at++)
        if (str_equal(candidates->operands->items[at], name))
            return at;
    return NO_CANDIDATE;
}

size_t candidates_parent_count(const Candidates *candidates, size_t candidate) {
    const Range *range = candidates->range;
    return range ? range->parent_start[candidate + 1] - range->parent_start[candidate]
                 : candidate > 0;
}

size_t candidates_parent(const Candidates *candidates, size_t candidate, size_t which) {
    const Range *range = candidates->range;
    return range ? range->parents[range->parent_start[candidate] + which] : candidate - 1;
}

bool candidates_is_parent(const Candidates *candidates, size_t parent, size_t child) {
    for (size_t i = 0; i < candidates_parent_count(candidates, child); i++)
        if (candidates_parent(candidates, child, i) == parent)
            return true;
    return false;
}
