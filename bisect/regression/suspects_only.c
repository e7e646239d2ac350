#include "bisect/regression/suspects_only.h"

#include "base/str.h"
#include "bisect/regression/candidates.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/suspects.h"

static Bitset *commits_to_rank(const Candidates *candidates) {
    Bitset *commits = bitset_new(candidates->count);
    for (size_t at = candidates->old_count; at < candidates->count; at++)
        if (!candidates->off_path || !bitset_has(candidates->off_path, at))
            bitset_add(commits, at);
    return commits;
}

static void add_suspects(Regression *regression, const Candidates *candidates,
                         const Ranking *ranking, size_t commit_count) {
    double total = (double)commit_count;
    vec_each (suspicion, ranking)
        total += suspicion->weight - 1;
    vec_each (suspicion, ranking) {
        if (!suspicion->reasons.count)
            break;
        Suspect *suspect = mem_alloc(1, sizeof *suspect);
        suspect->commit = candidates_name(candidates, suspicion->candidate);
        suspect->subject =
            repo_subject(candidates->repo, &candidates->range->ids[suspicion->candidate]);
        suspect->chance = suspicion->weight / total;
        strlist_add_all(&suspect->reasons, &suspicion->reasons);
        vec_push(&regression->suspects, suspect);
    }
}

/* No commit has been cleared, so all are candidates: the likeliest first, and then the newest. */
static void add_candidates(Regression *regression, const Candidates *candidates,
                           const Ranking *ranking, const Bitset *commits) {
    Bitset *rest = bitset_copy(commits);
    vec_each (suspicion, ranking) {
        strlist_take(&regression->candidates, candidates_name(candidates, suspicion->candidate));
        bitset_remove(rest, suspicion->candidate);
    }
    for (size_t at = candidates->count; at--;)
        if (bitset_has(rest, at))
            strlist_take(&regression->candidates, candidates_name(candidates, at));
    free(rest);
}

static Result *rank_findings(const Candidates *candidates, const Findings *given) {
    Result *result = result_new("commits");
    result->status = RESULT_ISOLATED;
    result->range = candidates_describe(candidates);
    result->range->ranked_only = true;
    FindingRefs findings = first_of_each_signature(given);
    Bitset *commits = commits_to_rank(candidates);
    Ranking *rankings = suspects_rank(candidates, commits, &findings);
    size_t suspects = 0;
    for (size_t i = 0; i < findings.count; i++) {
        Finding *finding = finding_copy(findings.items[i]);
        struct_clear(&REGRESSION_TYPE, &finding->regression);
        finding->regression.searched = SEARCHED_COMMITS;
        add_suspects(&finding->regression, candidates, &rankings[i], bitset_count(commits));
        add_candidates(&finding->regression, candidates, &rankings[i], commits);
        vec_push(&result->findings, finding);
        suspects += rankings[i].count;
        ranking_free(&rankings[i]);
    }
    if (!suspects)
        result_set_inconclusive(result, "No commit of the range has a name or a file in common "
                                        "with the failure. Leave out --suspects to search it.");
    free(rankings);
    free(commits);
    vec_free(&findings);
    return result;
}

Result *list_suspects(const HuntRequest *request, const char *source, Error *error) {
    Candidates candidates = {.settings = request->settings, .operands = request->operands};
    Result *result = candidates_load_range(&candidates, source, error)
                         ? rank_findings(&candidates, request->findings)
                         : NULL;
    candidates_free(&candidates);
    return result;
}
