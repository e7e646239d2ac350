/* What is searched: the commits of a range, or a list of installed toolchains. Candidates are
 * numbered as strategies/history.h wants them. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/git/range.h"
#include "build/suites/suite.h"

#define NO_CANDIDATE SIZE_MAX

typedef struct {
    const Options *options;
    size_t count, old_count;
    Bitset *skipped;
    Bitset *off_path; /* commits that --path rules out; or NULL */
    Repo *repo;       /* both NULL for toolchains */
    Range *range;
    /* Under --inside, `repo` is the submodule at `inner_path` of this one. */
    Repo *outer;
    git_oid outer_commit;
    char *inner_path;
    StrList prefixes; /* absolute: the candidates, or OLD and NEW of --crossed */
} Subject;

/* What one probe tries. It need not be a candidate. */
typedef struct {
    git_oid commit;     /* zero for none */
    git_oid reverted;   /* a commit to revert on top of that, or zero */
    const char *prefix; /* or NULL */
} Point;

/* Reads the operands and the options that choose candidates. False for bad input; free it anyway.
 */
bool subject_load(Subject *subject, const Options *options, const SuiteSpec *spec, Error *error);
void subject_free(Subject *subject);

Point subject_point(const Subject *subject, size_t candidate);
/* The full id, or the prefix as it was given. */
char *subject_name(const Subject *subject, size_t candidate) NEVER_NULL;
/* As sentences call it. */
char *subject_label(const Subject *subject, size_t candidate) NEVER_NULL;
size_t subject_find(const Subject *subject, const char *name);
bool subject_is_parent(const Subject *subject, size_t parent, size_t child);
size_t subject_parent_count(const Subject *subject, size_t candidate);
size_t subject_parent(const Subject *subject, size_t candidate, size_t which);

/* The end at which the failures show. */
static inline size_t subject_failing_end(const Subject *subject) {
    return subject->options->find_fix ? 0 : subject->count - 1;
}

/* Whether the suite itself lies in the commits, rather than the compiler. */
static inline bool subject_moves_suite(const Subject *subject) {
    return subject->repo && !subject->options->toolchain_build;
}

/* The repository whose root a checkout has. */
static inline const Repo *subject_root(const Subject *subject) {
    return subject->outer ? subject->outer : subject->repo;
}
