/* Finds the sets of units that fail together, and the least to exclude so that the rest pass. The
 * caller asks for a probe, tries those units together, and hands the verdict back; several probes
 * may be in flight. sets/plan.c explains the algorithm.
 *
 * It is a pure state machine. The same problem and the same order of calls give the same proposals,
 * which is what lets a search be resumed from the journal. */
#pragma once

#include "base/bitset.h"
#include "base/outcome.h"
#include "base/vec.h"

typedef struct SetSearch SetSearch;
typedef VEC(Bitset *) SetList;

void set_list_free(SetList *sets);

/* Copied by set_search_new. Each pointer may be NULL. */
typedef struct {
    size_t count;
    const double *probe_cost; /* what each unit adds to a probe */
    const double *loss;       /* what excluding each loses; decides between lists of one length */
    const Bitset *preferred;  /* excluded already: wins between lists of one length and loss */
    const SetList *known;     /* minimal failing sets from an earlier stage, never probed again */
    bool units_pass_alone;    /* each unit was seen to pass alone */
    bool first_only;          /* stop at one minimal failing set, and make no exclude list */
    bool confirm; /* probe each minimal set again; if it then passes, go on as with `flaky` */
    bool flaky;   /* a pass may be luck */
    double confidence;
    size_t slots;
    bool ddmin; /* the textbook algorithm, looped until the rest passes */
} SetProblem;

typedef struct {
    size_t ticket; /* counts proposals from 0 */
    Bitset *units;
} SetProbe;

typedef struct {
    Outcome outcome;        /* PASS, FAIL or UNKNOWN; CANCELLED takes the probe back */
    const char *signature;  /* of a failure's root cause */
    const Bitset *suspects; /* named by its log, rightly or not; may be NULL */
} SetVerdict;

SetSearch *set_search_new(const SetProblem *problem) NEVER_NULL;
void set_search_free(SetSearch *search);
/* NULL when nothing more is worth starting now; with none in flight, the search is over. The probe
 * is valid until it is observed. */
const SetProbe *set_search_propose(SetSearch *search);
/* False once other verdicts have made a probe in flight needless. */
bool set_search_wants(SetSearch *search, const SetProbe *probe);
void set_search_observe(SetSearch *search, const SetProbe *probe, const SetVerdict *verdict);

typedef struct {
    Bitset *units;         /* empty when even no units at all fail */
    size_t ticket;         /* of a probe of exactly these units, which failed */
    size_t failures, runs; /* among the probes of exactly these units */
    bool minimal;          /* false for the smallest so far, in a search that was cut short */
} FailingSet;

typedef enum {
    LIST_UNPROVEN,
    LIST_IRREDUCIBLE, /* nothing can be put back */
    LIST_SMALLEST,    /* and no list is shorter */
} ListQuality;

typedef struct {
    VEC(FailingSet) sets; /* without the `known` ones */
    /* It has a member of each set, the `known` ones too. Under a limit that a dozen or more units
     * exceed together, it may hold units that are in none of the sets, and fail for the reason that
     * the largest does.
     */
    Bitset *exclude;
    bool verified; /* all the rest was seen to pass together */
    ListQuality quality;
    double confidence; /* 1 unless passes may be luck */
    const char *doubt; /* why the answer is inconclusive, as a sentence; else NULL */
} SetAnswer;

/* The best answer so far; it may be asked for at any time. */
SetAnswer set_search_answer(SetSearch *search);
void set_answer_free(SetAnswer *answer);
