/* All that a set search knows. Plans are made from this alone, so a copy with a few verdicts
 * assumed shows what would be asked next; that is how several slots are filled.
 *
 * A "found" set is a failing set that has been shrunk as far as it goes. The exclude list
 * "meets" each: it has one of its members. Suites are taken to be monotone, so that every superset
 * of a failing set fails, until two verdicts contradict that. */
#pragma once

#include "strategies/sets.h"

/* What stays the same in every copy of the evidence. */
typedef struct {
    SetProblem problem; /* `loss`, `preferred` and `known` are never NULL here */
    size_t *order;      /* cheap units first and preferred ones last; prefixes follow it */
    size_t *rank;       /* each unit's place in `order` */
    double risk;        /* 1 - confidence */
    size_t sure_passes; /* how many passes in a row are believed when one may be luck */
    VEC(SetProbe *) in_flight;
} SetContext;

/* The probes of one set of units. */
typedef struct {
    const Bitset *units;
    size_t size;
    size_t passes, failures, unknowns;
    size_t passes_since_failure;
    size_t ticket;          /* of its first failure, as are the next three */
    const char *signature;  /* interned; NULL for an assumed failure */
    const Bitset *suspects; /* may be NULL */
    size_t parts;           /* the granularity at which ddmin goes on from here */
    bool incidental;        /* it failed in an attempt to prove another set minimal */
    bool found;             /* it failed, and was shrunk as far as it goes */
    bool explained;         /* it holds a found set, which accounts for its failure */
    bool unrepeatable;      /* it failed, and then would not fail again */
    bool contradicted;      /* it passed, although it holds a set that failed */
    double risk;            /* the chance that a found set only looks minimal by luck */
} ProbedSet;

/* A probe worth making. */
typedef struct {
    Bitset *units; /* owned; NULL when there is none */
    double chance; /* that it fails */
    bool hinted, incidental;
    size_t parts;
} SetStep;

typedef struct {
    const SetContext *context;
    VEC(ProbedSet) probed_sets;
    size_t passes, failures, unknowns;
    size_t passes_in_a_row; /* since the last failure, or the last set was found */
    size_t hints_right, hints_wrong;
    size_t found, unrepeatable_count;
    size_t overlap_cost;     /* roughly, probes spent on sets that did not lengthen the list */
    size_t optional_shrinks; /* sets that were shrunk only because their signature was new */
    bool flaky;              /* a pass may be luck */
    bool non_monotone;       /* a set passed, and a part of it failed */
    bool too_many_sets;      /* to find them all, so units are put back instead */
    Bitset *exclude;         /* the cheapest list that meets every found and known set */
    bool shortest;           /* no shorter list does */
    Bitset *conflicting;     /* the members of found sets of two or more */
    Bitset *last_resort;     /* excluded only if no other unit will do */
    Bitset *unjudgeable;     /* with these included, probes gave no verdict */
} Evidence;

Evidence evidence_new(const SetContext *context);
Evidence evidence_copy(const Evidence *evidence);
void evidence_free(Evidence *evidence);
/* The step's units, and the verdict's signature and suspects, must outlive the evidence. */
void evidence_record(Evidence *evidence, const SetStep *step, size_t ticket, SetVerdict verdict);
/* Marks a failing set as found, so that the exclude list must have one of its members. */
void evidence_accept(Evidence *evidence, ProbedSet *probed);
/* Gives up on a set that no longer fails, and on the failures of its supersets. */
void evidence_give_up(Evidence *evidence, const ProbedSet *probed);
void evidence_choose_list(Evidence *evidence);

/* NULL if exactly these units were never probed. */
ProbedSet *evidence_find(const Evidence *evidence, const Bitset *units);
size_t evidence_runs(const Evidence *evidence, const Bitset *units);
/* Whether its pass shows that all its subsets pass too. */
bool evidence_clears_subsets(const Evidence *evidence, const ProbedSet *probed);
/* Whether it passed often enough to be believed. */
bool evidence_believes_pass(const Evidence *evidence, const ProbedSet *probed);
/* Whether exactly these units are believed to pass. */
bool evidence_verifies(const Evidence *evidence, const Bitset *units);
/* Whether these units pass, as seen or as inferred from a superset. Never true when a pass may
 * be luck. */
bool evidence_implies_pass(const Evidence *evidence, const Bitset *units);
bool evidence_holds_known(const Evidence *evidence, const Bitset *units);
/* Whether these units hold a known set, or one that failed. */
bool evidence_implies_failure(const Evidence *evidence, const Bitset *units);
/* Whether no found set has the signature with which this one failed. */
bool evidence_has_new_signature(const Evidence *evidence, const ProbedSet *probed);
bool evidence_trusts_hints(const Evidence *evidence);
/* Whether the failing sets are so many and so large, as under a limit on the program's size,
 * that finding one for each excluded unit would cost too much. */
bool failing_sets_too_large(const Evidence *evidence);

static inline bool probed_is_unexplained(const ProbedSet *probed) {
    return probed->failures && !probed->explained && !probed->unrepeatable;
}

static inline size_t probed_runs(const ProbedSet *probed) {
    return probed->passes + probed->failures + probed->unknowns;
}

static inline SetStep set_step(Bitset *units, double chance) {
    return (SetStep){.units = units, .chance = chance};
}

static inline Bitset *units_without(const Bitset *units, size_t unit) {
    Bitset *rest = bitset_copy(units);
    bitset_remove(rest, unit);
    return rest;
}

static inline Bitset *units_outside(const Bitset *units) {
    Bitset *rest = bitset_full(units->size);
    bitset_subtract(rest, units);
    return rest;
}
/* The units that must pass before any are put back. */
Bitset *set_remainder(const Evidence *evidence);
