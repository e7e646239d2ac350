/* Each planned probe gives two scenarios, one in which it passes and one in which it fails. A
 * scenario is a copy of the evidence with that verdict assumed, and planning from it gives a
 * further probe. The likeliest scenarios are followed first. */
#include "strategies/sets/lookahead.h"

#include <math.h>

#include "strategies/sets/plan.h"

static const double LEAST_CHANCE = 0.02; /* of being needed, for a probe to be worth starting */

typedef struct {
    Evidence evidence;
    SetStep step;
    double
        branch[2]; /* the chance of this scenario and then a pass or a failure; 0 once followed */
} Scenario;

typedef VEC(Scenario) Scenarios;

static void add_scenario(Scenarios *scenarios, Evidence evidence, SetStep step, double chance) {
    double fails = fmin(fmax(step.chance, 0.05), 0.95);
    Scenario scenario = {.evidence = evidence, .step = step};
    if (step.units) {
        scenario.branch[false] = chance * (1 - fails);
        scenario.branch[true] = chance * fails;
    }
    vec_push(scenarios, scenario);
}

static bool follow_likeliest(Scenarios *scenarios) {
    Scenario *from = NULL;
    bool fails = false;
    double chance = LEAST_CHANCE;
    vec_each (scenario, scenarios)
        for (size_t branch = 0; branch < 2; branch++)
            if (scenario->branch[branch] > chance) {
                from = scenario;
                fails = branch;
                chance = scenario->branch[branch];
            }
    if (!from)
        return false;
    from->branch[fails] = 0;
    Evidence assumed = evidence_copy(&from->evidence);
    evidence_record(&assumed, &from->step, 0,
                    (SetVerdict){.outcome = fails ? OUTCOME_FAIL : OUTCOME_PASS});
    SetStep step = set_plan(&assumed);
    add_scenario(scenarios, assumed, step, chance);
    return true;
}

static void add_item(Lookahead *lookahead, const SetStep *step, size_t repeat) {
    vec_each (item, lookahead)
        if (item->repeat == repeat && bitset_equal(item->step.units, step->units))
            return;
    PlannedProbe item = {*step, repeat};
    item.step.units = bitset_copy(step->units);
    vec_push(lookahead, item);
}

static void add_likely_successors(Lookahead *lookahead, const Evidence *evidence, SetStep next) {
    size_t slots = evidence->context->problem.slots;
    Scenarios scenarios = {0};
    next.units = bitset_copy(next.units);
    add_scenario(&scenarios, evidence_copy(evidence), next, 1);
    while (lookahead->count < slots && scenarios.count < 4 * slots &&
           follow_likeliest(&scenarios)) {
        const Scenario *scenario = &scenarios.items[scenarios.count - 1];
        const Bitset *units = scenario->step.units;
        if (units)
            add_item(lookahead, &scenario->step,
                     evidence_runs(&scenario->evidence, units) - evidence_runs(evidence, units));
    }
    vec_each (scenario, &scenarios) {
        evidence_free(&scenario->evidence);
        free(scenario->step.units);
    }
    vec_free(&scenarios);
}

Lookahead lookahead_new(Evidence *evidence) {
    Lookahead lookahead = {0};
    SetStep next = set_plan(evidence);
    if (next.units)
        vec_push(&lookahead, (PlannedProbe){.step = next});
    if (next.units && evidence->context->problem.slots > 1)
        add_likely_successors(&lookahead, evidence, next);
    return lookahead;
}

void lookahead_free(Lookahead *lookahead) {
    vec_each (item, lookahead)
        free(item->step.units);
    vec_free(lookahead);
}
