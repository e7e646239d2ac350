/* Finds where each of several failures came in (or went away) among candidates that form a graph:
 * commits, or installed toolchains. A pure state machine; verdicts may come unasked and in any
 * order, so a search is resumed by observing the journal's verdicts before the first proposal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/bitset.h"
#include "base/outcome.h"
#include "base/vec.h"

#define HISTORY_NONE SIZE_MAX

typedef struct HistorySearch HistorySearch;
typedef VEC(size_t) IndexList;

/* Candidates are numbered parents first. The first `old_count` (one or more) are the old ends:
 * GOOD, or its merge bases with BAD. The last is the new end, BAD. A parent that is not listed
 * counts as an ancestor of the old ends. Copied by history_search_new. */
typedef struct {
    size_t count, old_count;
    /* Candidate c has parents[parent_start[c]] up to parents[parent_start[c + 1]], its first parent
     * first. Both NULL for a straight line. */
    const uint32_t *parent_start, *parents;
    const Bitset *skipped; /* never probed, but may be guilty; may be NULL */
    size_t slots;
    bool find_fix; /* the old ends fail and the new end passes; outcomes are still given as seen */
    bool flaky;    /* a pass may be luck */
    /* The old ends may well fail too, so they are probed first. Otherwise they are probed last, and
     * only if no other candidate has passed. */
    bool doubts_old_ends;
    double confidence;
} HistoryProblem;

HistorySearch *history_search_new(const HistoryProblem *problem) NEVER_NULL;
void history_search_free(HistorySearch *search);

/* Tracks one more failure, at any time; they are numbered from 0. Then observe all that is known of
 * it, at least the run that showed it. That need not be at an end: it is traced back from the
 * newest candidate that shows it. The search itself proposes ends that lack a verdict, or under
 * `flaky` are in doubt. */
size_t history_search_add_failure(HistorySearch *search);
/* Forgets a failure's verdicts, though not its weights, so that they can be judged anew and
 * observed again. Until one is, nothing is proposed for it. */
void history_search_reopen(HistorySearch *search, size_t failure);
/* One run, asked for or not; give each once, as `flaky` counts them. PASS, FAIL or UNKNOWN. */
void history_search_observe(HistorySearch *search, size_t failure, size_t candidate,
                            Outcome outcome);

/* How likely the candidate is to be guilty, against the default of 1; above 0. May change at any
 * time. 100 suits a commit that touches what the failure depends on. */
void history_search_set_weight(HistorySearch *search, size_t failure, size_t candidate,
                               double weight);
/* What probing it costs, against the default of 1; above 0. May change at any time. */
void history_search_set_cost(HistorySearch *search, size_t candidate, double cost);

/* The chance, by the weights, that the candidate is the culprit or one of its parents. */
double history_search_chance_at_boundary(HistorySearch *search, size_t failure, size_t candidate);

typedef struct {
    size_t candidate;
    IndexList failures; /* those that can learn from it, ascending; the others need not be built */
} HistoryProbe;

/* NULL when nothing more is worth starting now; with none in flight, the search is over. Under
 * `flaky` one candidate may be in flight several times. */
const HistoryProbe *history_search_propose(HistorySearch *search);
/* False once other verdicts have made a probe in flight moot. */
bool history_search_wants(HistorySearch *search, const HistoryProbe *probe);
/* Ends a probe and frees it. Observe its verdicts first: a probe that gave no verdict for one of
 * its failures is proposed again. */
void history_search_finish(HistorySearch *search, const HistoryProbe *probe);

typedef enum {
    HISTORY_OPEN,       /* more probes would tell more; a flaky failure too rare to trace ends so */
    HISTORY_FOUND,      /* `culprit` is the answer */
    HISTORY_UNTESTABLE, /* one of `candidates`, which cannot be told apart */
    HISTORY_AT_OLD_END, /* `boundary`, an old end, fails too (with find_fix: does not fail) */
    HISTORY_NO_CHANGE,  /* it was never seen (with find_fix: the new end still fails) */
} HistoryStatus;

typedef struct {
    HistoryStatus status;
    size_t culprit;   /* HISTORY_NONE unless FOUND */
    size_t likeliest; /* the best guess among `candidates`, or HISTORY_NONE */
    size_t boundary;  /* the oldest that bounds `candidates` by failing (with find_fix: passing) */
    IndexList candidates; /* ascending; under `flaky` the fewest that reach the confidence */
    double confidence;    /* in the status and `candidates`; 1 unless passes may be luck */
    double rate;          /* how often it shows where it is present; 1 unless `flaky` */
    bool came_and_went;   /* other transitions were seen too; this one leads to the new end */
    bool erratic;         /* without `flaky`, one candidate both passed and failed */
} HistoryAnswer;

/* The best answer so far. It may be asked for at any time, and takes time linear in the graph. */
HistoryAnswer history_search_answer(HistorySearch *search, size_t failure);
void history_answer_free(HistoryAnswer *answer);
