/* Zeller and Hildebrandt's ddmin, as the baseline: split the failing set into parts, try each part
 * and then each complement, and split more finely when none fails. No set is probed twice. */
#include "strategies/sets/plan.h"

static Bitset *slice(const ProbedSet *failure, size_t parts, size_t part, bool complement) {
    size_t from = failure->size * part / parts, to = failure->size * (part + 1) / parts, place = 0;
    Bitset *units = bitset_new(failure->units->size);
    bitset_each (unit, failure->units) {
        if ((place >= from && place < to) != complement)
            bitset_add(units, unit);
        place++;
    }
    return units;
}

static SetStep untried_slice(const Evidence *evidence, const ProbedSet *failure, size_t parts) {
    for (size_t i = 0; i < 2 * parts; i++) {
        bool complement = i >= parts;
        Bitset *units = slice(failure, parts, i % parts, complement);
        if (!evidence_find(evidence, units) && !evidence_verifies(evidence, units))
            return (SetStep){.units = units, .chance = 0.25, .parts = complement ? parts - 1 : 2};
        free(units);
    }
    return (SetStep){0};
}

SetStep set_ddmin(const Evidence *evidence, const ProbedSet *failure) {
    if (failure->size < 2)
        return (SetStep){0};
    for (size_t parts = failure->parts > 2 ? failure->parts : 2;; parts *= 2) {
        SetStep step =
            untried_slice(evidence, failure, parts < failure->size ? parts : failure->size);
        if (step.units || parts >= failure->size)
            return step;
    }
}
