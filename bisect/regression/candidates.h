/* What is searched: the commits of a range, or a list of installed toolchains. Candidates are
 * numbered as strategies/history.h wants them. */
#pragma once

#include "bisect/git/range.h"
#include "bisect/regression/request.h"
#include "build/suites/suite.h"

#define NO_CANDIDATE SIZE_MAX

typedef struct {
    const RegressionSettings *settings;
    const StrList *operands;
    size_t count, old_count;
    Bitset *skipped;
    Bitset *off_path; /* commits that --path rules out; or NULL */
    Repo *repo;       /* both NULL for toolchains */
    Range *range;
    /* Under --inside, `repo` is the submodule at `inner_path` of this one. */
    Repo *outer;
    git_oid outer_commit;
    char *inner_path;
    StrList prefixes; /* the candidates, or OLD and NEW of --crossed; absolute, or names to fetch */
} Candidates;

/* What one probe tries. It need not be a candidate. */
typedef struct {
    git_oid commit;     /* zero for none */
    git_oid reverted;   /* a commit to revert on top of that, or zero */
    const char *prefix; /* or NULL */
} Point;

/* Reads the operands and the options that choose candidates. Returns false for bad input, and must
 * be freed even then.
 */
bool candidates_load(Candidates *candidates, const Run *run, const HuntRequest *request,
                     const SuiteSpec *spec);
/* The part of that which needs no suite. `source` is a folder of the repository, for when --repo is
 * not given. */
bool candidates_load_range(Candidates *candidates, const char *source, Error *error);
void candidates_free(Candidates *candidates);
SearchedRange *candidates_describe(const Candidates *candidates) NEVER_NULL;

Point candidates_point(const Candidates *candidates, size_t candidate);
/* The full id, or the prefix as it was given. */
char *candidates_name(const Candidates *candidates, size_t candidate) NEVER_NULL;
/* The short id, or the prefix as it was given, for use in sentences. */
char *candidates_label(const Candidates *candidates, size_t candidate) NEVER_NULL;
size_t candidates_find(const Candidates *candidates, const char *name);
bool candidates_is_parent(const Candidates *candidates, size_t parent, size_t child);
size_t candidates_parent_count(const Candidates *candidates, size_t candidate);
size_t candidates_parent(const Candidates *candidates, size_t candidate, size_t which);

/* The end at which the failures show. */
static inline size_t candidates_failing_end(const Candidates *candidates) {
    return candidates->settings->find_fix ? 0 : candidates->count - 1;
}

/* Whether the suite itself lies in the commits, rather than the compiler. */
static inline bool candidates_moves_suite(const Candidates *candidates) {
    return candidates->repo && !candidates->settings->toolchain_build;
}

/* The outermost repository of a checkout. */
static inline const Repo *candidates_root(const Candidates *candidates) {
    return candidates->outer ? candidates->outer : candidates->repo;
}
