/* Decides when a job may start: by slots, by the slots for tests, and by memory. Jobs start in the
 * order in which they asked, so that a large one is not starved by small ones. */
#include "build/process/machine.h"
#include "build/process/runner_internal.h"

typedef struct {
    size_t slots, tests;
    uint64_t memory;
} Load;

static size_t slots_for(const Runner *runner, const JobSpec *spec) {
    size_t all = runner->limits.slots;
    return spec->alone || spec->slots > all ? all : spec->slots ? spec->slots : 1;
}

static void add_load(Load *load, const Runner *runner, const JobSpec *spec) {
    load->slots += slots_for(runner, spec);
    load->tests += spec->kind == JOB_TEST;
    load->memory += spec->memory;
}

/* Running jobs may not have reached their peaks yet, so their expected peaks count as well as the
 * memory that is free now. One job always fits, or nothing would ever run. */
static bool memory_fits(Runner *runner, const Load *load, uint64_t wanted) {
    if (runner->limits.slurm) /* the nodes' memory is Slurm's to share out */
        return true;
    uint64_t free_now = machine_free_memory(), stated = runner->limits.memory;
    if (!load->slots) {
        runner->memory = stated && stated < free_now ? stated : free_now;
        return true;
    }
    return load->memory + wanted <= runner->memory && wanted + runner->memory / 20 <= free_now;
}

static void note_company(Runner *runner, Claim *admitted) {
    vec_each_pointer (other, &runner->claims)
        if (other->admitted && other != admitted)
            other->had_company = admitted->had_company = true;
}

void claims_admit(Runner *runner) {
    Load load = {0};
    vec_each (claim, &runner->claims)
        if ((*claim)->admitted)
            add_load(&load, runner, (*claim)->spec);
    vec_each (slot, &runner->claims) {
        Claim *claim = *slot;
        const JobSpec *spec = claim->spec;
        size_t test_slots = runner->limits.test_slots;
        if (claim->admitted || (spec->kind == JOB_TEST && test_slots && load.tests >= test_slots))
            continue;
        if (load.slots + slots_for(runner, spec) > runner->limits.slots ||
            !memory_fits(runner, &load, spec->memory))
            return;
        claim->admitted = true;
        note_company(runner, claim);
        add_load(&load, runner, spec);
        task_wake(claim->task);
    }
}

void claim_await(Claim *claim) {
    Runner *runner = claim->task->runner;
    vec_push(&runner->claims, claim);
    claims_admit(runner);
    while (!claim->admitted && !claim->task->cancelled)
        task_suspend(claim->task);
}

void claim_release(Claim *claim) {
    Runner *runner = claim->task->runner;
    size_t kept = 0;
    vec_each (other, &runner->claims)
        if (*other != claim)
            runner->claims.items[kept++] = *other;
    runner->claims.count = kept;
    claims_admit(runner);
}
