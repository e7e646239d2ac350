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

static bool add_prefix(Subject *subject, const char *given, Error *error) {
    char *prefix = from_working_folder(given);
    bool repeated = strlist_has(&subject->prefixes, prefix);
    strlist_take(&subject->prefixes, prefix);
    if (!*given || !path_exists(prefix))
        return fail_input(error,
                          "there is no toolchain at '%s'; name the folder that it is "
                          "installed in",
                          given);
    return !repeated || fail_input(error, "the toolchain %s is named twice; name each once", given);
}

static bool skip_prefix(Subject *subject, const char *given, Error *error) {
    char *prefix = from_working_folder(given);
    size_t at = 0;
    while (at < subject->count && !str_equal(subject->prefixes.items[at], prefix))
        at++;
    free(prefix);
    if (at == subject->count)
        return fail_input(error, "--skip %s is none of the toolchains; spell it as they are",
                          given);
    bitset_add(subject->skipped, at);
    return true;
}

static bool load_toolchains(Subject *subject, Error *error) {
    const Options *options = subject->options;
    subject->count = options->operands.count;
    subject->old_count = 1;
    subject->skipped = bitset_new(subject->count);
    bool loaded = true;
    vec_each (operand, &options->operands)
        loaded = loaded && add_prefix(subject, *operand, error);
    vec_each (skip, &options->skips)
        loaded = loaded && skip_prefix(subject, *skip, error);
    return loaded;
}

static bool load_crossed(Subject *subject, Error *error) {
    const Options *options = subject->options;
    if (options->toolchain_build || options->find_fix || options->verify_revert || options->flaky)
        return fail_input(error, "--crossed only says which history to search; leave out "
                                 "--toolchain-build, --find-fix, --verify-revert and --flaky");
    StrList given = {0};
    strlist_add_split(&given, options->crossed, ",");
    bool loaded = given.count == 2 ||
                  fail_input(error, "--crossed takes two installed toolchains, as OLD,NEW");
    vec_each (prefix, &given)
        loaded = loaded && add_prefix(subject, *prefix, error);
    strlist_free(&given);
    return loaded;
}

static bool find_pin(const Subject *subject, git_oid *pin, Error *error) {
    git_tree *tree = repo_tree(subject->outer, &subject->outer_commit, error);
    git_tree_entry *entry = NULL;
    bool found = tree && git_tree_entry_bypath(&entry, tree, subject->inner_path) == 0 &&
                 git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
    if (found)
        *pin = *git_tree_entry_id(entry);
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return found || fail_input(error, "%s has no submodule %s; give its path from the root",
                               commit_short_name(&subject->outer_commit).text, subject->inner_path);
}

static bool go_inside(Subject *subject, Error *error) {
    const char *inside = subject->options->inside, *colon = strchr(inside, ':');
    if (!colon)
        return fail_input(error, "--inside takes COMMIT:PATH, as in HEAD:vendor/Catch2");
    subject->outer = subject->repo;
    subject->repo = NULL;
    subject->inner_path = str_dup(colon + 1);
    path_normalise(subject->inner_path);
    char *revision = str_slice(inside, (size_t)(colon - inside));
    git_oid pin;
    if (repo_resolve(subject->outer, revision, &subject->outer_commit, error) &&
        find_pin(subject, &pin, error))
        subject->repo = submodule_open(subject->outer, subject->inner_path, &pin);
    free(revision);
    return subject->repo ||
           fail_input(error,
                      "the submodule %s is not cloned; run `git -C %s submodule update --init`",
                      subject->inner_path, subject->outer->word);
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

static bool load_paths(Subject *subject, Error *error) {
    StrList patterns = {0};
    vec_each (path, &subject->options->paths)
        strlist_take(&patterns, path_from_root(subject->repo, *path));
    PathSet paths = {0};
    bool loaded = path_set_match(&paths, &patterns, error);
    subject->off_path = bitset_new(subject->count);
    for (size_t at = subject->old_count; loaded && at < subject->count; at++)
        if (!changes_touch(subject->repo, subject->range, at, &paths))
            bitset_add(subject->off_path, at);
    if (loaded && bitset_count(subject->off_path) == subject->count - subject->old_count)
        loaded = fail_input(
            error, "no commit of the range touches %s%s; check --path, or leave it out",
            subject->options->paths.items[0], patterns.count > 1 ? " or the other paths" : "");
    path_set_free(&paths);
    strlist_free(&patterns);
    return loaded;
}

static bool load_range(Subject *subject, Error *error) {
    const Options *options = subject->options;
    git_oid good, bad;
    if (repo_resolve_range(subject->repo, options->operands.items[0], &good, &bad, error))
        subject->range = range_load(subject->repo, &good, &bad, options->first_parent, error);
    if (!subject->range)
        return false;
    subject->count = subject->range->count;
    subject->old_count = subject->range->old_count;
    subject->skipped = bitset_new(subject->count);
    bool loaded = changes_check_present(subject->repo, subject->range, error);
    vec_each (skip, &options->skips)
        loaded =
            loaded && range_select(subject->range, subject->repo, *skip, subject->skipped, error);
    return loaded && (!options->paths.count || load_paths(subject, error));
}

static bool load_commits(Subject *subject, const SuiteSpec *spec, Error *error) {
    const Options *options = subject->options;
    if (options->toolchain_build && !options->repo && !spec->command)
        return fail_input(error, "--toolchain-build needs --repo, the compiler's repository");
    subject->repo = repo_open(options->repo ? options->repo : spec->source, error);
    if (!subject->repo)
        return false;
    if (subject_moves_suite(subject) && !spec->command &&
        !path_below(spec->source, subject->repo->top))
        return fail_input(error,
                          "the suite %s lies outside the repository %s, so no commit can change "
                          "it. For a compiler's history add --toolchain-build; for a submodule's, "
                          "--inside",
                          spec->source, subject->repo->top);
    return (!options->inside || go_inside(subject, error)) &&
           (!options->crossed || load_crossed(subject, error)) && load_range(subject, error);
}

bool subject_load(Subject *subject, const Options *options, const SuiteSpec *spec, Error *error) {
    *subject = (Subject){.options = options};
    if (options->match && options->any_failure)
        return fail_input(error, "--match and --any-failure contradict each other; give one");
    if (!(str_equal(options->command, "toolchains") ? load_toolchains(subject, error)
                                                    : load_commits(subject, spec, error)))
        return false;
    /* The ends are what the user vouches for, and a skipped range may well reach one. */
    for (size_t at = 0; at < subject->old_count; at++)
        bitset_remove(subject->skipped, at);
    bitset_remove(subject->skipped, subject->count - 1);
    return true;
}

void subject_free(Subject *subject) {
    free(subject->skipped);
    free(subject->off_path);
    free(subject->inner_path);
    range_free(subject->range);
    repo_free(subject->repo);
    repo_free(subject->outer);
    strlist_free(&subject->prefixes);
}

Point subject_point(const Subject *subject, size_t candidate) {
    if (!subject->range)
        return (Point){.prefix = subject->prefixes.items[candidate]};
    return (Point){.commit = subject->range->ids[candidate],
                   .prefix = subject->options->crossed ? subject->prefixes.items[1] : NULL};
}

char *subject_name(const Subject *subject, size_t candidate) {
    return str_format("%s", subject->range ? commit_name(&subject->range->ids[candidate]).text
                                           : subject->options->operands.items[candidate]);
}

char *subject_label(const Subject *subject, size_t candidate) {
    char *label = subject_name(subject, candidate);
    if (subject->range)
        label[SHORT_ID_LENGTH] = '\0';
    return label;
}

size_t subject_find(const Subject *subject, const char *name) {
    git_oid id;
    if (subject->range)
        return git_oid_fromstrp(&id, name) == 0 ? range_find(subject->range, &id) : NO_CANDIDATE;
    for (size_t at = 0; at < subject->count; at++)
        if (str_equal(subject->options->operands.items[at], name))
            return at;
    return NO_CANDIDATE;
}

size_t subject_parent_count(const Subject *subject, size_t candidate) {
    const Range *range = subject->range;
    return range ? range->parent_start[candidate + 1] - range->parent_start[candidate]
                 : candidate > 0;
}

size_t subject_parent(const Subject *subject, size_t candidate, size_t which) {
    const Range *range = subject->range;
    return range ? range->parents[range->parent_start[candidate] + which] : candidate - 1;
}

bool subject_is_parent(const Subject *subject, size_t parent, size_t child) {
    for (size_t i = 0; i < subject_parent_count(subject, child); i++)
        if (subject_parent(subject, child, i) == parent)
            return true;
    return false;
}
