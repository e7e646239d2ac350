/* Sites are surveyed together, so that they share the cores. A category's first failure ends its
 * build, though, so two sites in one category need separate surveys. */
#include "bisect/regression/probe_targets.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/categories/isolate.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/renamed_sources.h"

typedef struct {
    const Finding *finding;
    char *name;
    Bitset *units;
    bool absent; /* its target or one of its categories does not exist */
    bool done;
    EarlierSources earlier;
    EarlierCategory former; /* the category that had its sources, if it is absent */
} Site;

typedef struct {
    Task *task;
    Hunt *hunt;
    const Setup *setup;
    VEC(Site) sites;
    Verdict verdict;
} SiteProbe;

bool is_single_command(const SuiteSpec *spec) {
    return spec->command && !spec->units_file;
}

/* Copies the findings, if the outcome is a failure. */
static Observation *observation_new(Hunt *hunt, Outcome outcome, const Findings *findings) {
    Observation *observation = mem_alloc(1, sizeof *observation);
    observation->outcome = outcome;
    if (outcome == OUTCOME_FAIL)
        findings_add_copies(&observation->findings, findings);
    if (hunt->match)
        match_mark(hunt->match, &observation->findings);
    return observation;
}

static Verdict for_all_sites(Hunt *hunt, const Verdict *seen) {
    Verdict verdict = hunt_verdict(seen->outcome);
    details_of(&verdict)->all = observation_new(hunt, seen->outcome, &seen->findings);
    if (!verdict_counts(seen))
        findings_add_copies(&verdict.findings, &seen->findings);
    return verdict;
}

/* FAIL outweighs UNKNOWN, which outweighs PASS. BROKEN and CANCELLED outweigh all three. */
static void sum_up(Verdict *verdict, Outcome outcome) {
    if (verdict_counts(verdict) && outcome != OUTCOME_PASS &&
        (outcome != OUTCOME_UNKNOWN || verdict->outcome == OUTCOME_PASS))
        verdict->outcome = outcome;
}

static StrList target_dependencies(Suite *suite, const Finding *finding) {
    const char *target = finding->target;
    return target && suite->spec.kind->dependencies ? suite->spec.kind->dependencies(suite, target)
                                                    : (StrList){0};
}

static void add_dependencies(Observation *observation, const SiteProbe *probe,
                             const Finding *finding) {
    if (!candidates_moves_suite(probe->hunt->candidates))
        return;
    StrList files = target_dependencies(probe->setup->suite, finding);
    vec_each (file, &files) {
        path_normalise(*file);
        const char *below = path_below(*file, probe->setup->checkout);
        if (below)
            strlist_add(&observation->depends, below);
    }
    strlist_free(&files);
}

static void settle(SiteProbe *probe, Site *site, Outcome outcome, const Findings *findings) {
    Observation *observation = observation_new(probe->hunt, outcome, findings);
    observation->site = str_dup(site->name);
    observation->absent = site->absent;
    observation->renamed = site->earlier.renamed || site->former.unit != NO_UNIT;
    add_dependencies(observation, probe, site->finding);
    vec_push(&details_of(&probe->verdict)->sites, observation);
    sum_up(&probe->verdict, outcome);
    site->done = true;
}

static bool needs_running(const SiteProbe *probe, const Site *site) {
    return site->finding->stage == STAGE_RUN || !probe->setup->suite->spec.kind->builds;
}

/* A failure that every category showed is looked for in the first of them that exists. */
static void add_a_stand_in(const Suite *suite, Site *site) {
    vec_each_pointer (name, &site->finding->affected) {
        size_t unit = suite_find_unit(suite, name);
        if (unit != NO_UNIT && !bitset_count(site->units))
            bitset_add(site->units, unit);
    }
}

static void follow_renames(SiteProbe *probe, Site *site) {
    const Hunt *hunt = probe->hunt;
    if (site->finding->stage == STAGE_COMPILE && probe->setup->suite->spec.kind->builds)
        site->earlier =
            earlier_sources_find(hunt->candidates, probe->setup, site->finding, site->units);
    else
        site->former =
            earlier_category_find(&hunt->sources, hunt->candidates, probe->setup, site->name);
    if (!site->earlier.renamed && site->former.unit == NO_UNIT)
        return;
    site->absent = false;
    bitset_clear(site->units);
    if (site->former.unit != NO_UNIT)
        bitset_add(site->units, site->former.unit);
}

static void add_site(SiteProbe *probe, const Finding *finding) {
    Suite *suite = probe->setup->suite;
    Site site = {finding, finding_site(finding), .units = bitset_new(suite->units.count),
                 .former.unit = NO_UNIT};
    bool lacks_category = false;
    vec_each_pointer (name, &finding->categories) {
        size_t unit = suite_find_unit(suite, name);
        lacks_category |= unit == NO_UNIT;
        if (unit != NO_UNIT)
            bitset_add(site.units, unit);
    }
    bool together = finding->together, builds = suite->spec.kind->builds;
    StrList files = target_dependencies(suite, finding);
    site.absent = lacks_category ||
                  (builds && (together ? !suite->combined : finding->target && !files.count));
    strlist_free(&files);
    if (site.absent || !builds)
        add_a_stand_in(suite, &site);
    if (site.absent && !together)
        follow_renames(probe, &site);
    bool nothing_to_try =
        site.absent && (together || !bitset_count(site.units) ||
                        (builds && !site.earlier.objects.count && !finding->affected.count));
    if (nothing_to_try || (finding->stage == STAGE_CONFIGURE && builds))
        settle(probe, &site, OUTCOME_PASS, &(Findings){0});
    vec_push(&probe->sites, site);
}

static void probe_site_together(SiteProbe *probe, Site *site) {
    Verdict seen = probe_together(probe->task, probe->hunt->run, probe->setup->suite, site->units,
                                  needs_running(probe, site));
    settle(probe, site, seen.outcome, &seen.findings);
    verdict_free(&seen);
}

static bool is_of_site(const SiteProbe *probe, const Site *site, const Finding *finding) {
    vec_each_pointer (name, &finding->categories) {
        size_t unit = suite_find_unit(probe->setup->suite, name);
        if (unit != NO_UNIT && bitset_has(site->units, unit))
            return true;
    }
    return !bitset_count(site->units) || !finding->categories.count;
}

/* Whether the survey took the site's first category to this outcome. */
static bool category_had(const SiteProbe *probe, const Site *site, const UnitOutcomes *outcomes,
                         Outcome outcome) {
    const StrList *names = &site->finding->categories;
    size_t unit = site->former.unit;
    if (unit == NO_UNIT && names->count)
        unit = suite_find_unit(probe->setup->suite, names->items[0]);
    return unit < outcomes->count && outcomes->items[unit].tried &&
           outcomes->items[unit].outcome == outcome;
}

static void settle_from_survey(SiteProbe *probe, Site *site, const Verdict *seen,
                               const UnitOutcomes *outcomes) {
    bool by_neighbours = site->absent && site->earlier.objects.count;
    Findings findings = {0};
    vec_each_pointer (finding, &seen->findings)
        if (is_of_site(probe, site, finding) &&
            (site->former.unit == NO_UNIT ||
             earlier_category_owns(&site->former, probe->setup->suite, finding)) &&
            (!by_neighbours || str_equal(finding->signature, site->finding->signature)))
            vec_push(&findings, finding_copy(finding));
    bool fails_its_own_way =
        by_neighbours && category_had(probe, site, outcomes, OUTCOME_FAIL) && !findings.count;
    Outcome outcome = OUTCOME_UNKNOWN;
    if (!verdict_counts(seen) || seen->outcome == OUTCOME_PASS)
        outcome = seen->outcome;
    else if (category_had(probe, site, outcomes, OUTCOME_PASS) || fails_its_own_way)
        outcome = OUTCOME_PASS;
    else if (findings.count)
        outcome = OUTCOME_FAIL;
    settle(probe, site, outcome, &findings);
    findings_free(&findings);
}

/* Surveys the first open site, and all that can go with it. */
static void survey_group(SiteProbe *probe, Site *first) {
    Suite *suite = probe->setup->suite;
    Bitset *units = bitset_new(suite->units.count);
    StrList targets = {0};
    VEC(Site *) group = {0};
    for (Site *site = first; site < probe->sites.items + probe->sites.count; site++) {
        bool joins = !site->done && site->former.unit == NO_UNIT && first->former.unit == NO_UNIT &&
                     !site->finding->together &&
                     needs_running(probe, site) == needs_running(probe, first) &&
                     bitset_count(site->units) && bitset_count(first->units) &&
                     !bitset_overlaps(site->units, units);
        if (site != first && !joins)
            continue;
        vec_push(&group, site);
        bitset_unite(units, site->units);
        strlist_add_all(&targets, &site->earlier.objects);
        if (site->finding->target && site->former.unit == NO_UNIT)
            strlist_add(&targets, site->finding->target);
    }
    SurveyPlan plan = {units, targets.count ? &targets : NULL, .run = needs_running(probe, first)};
    UnitOutcomes outcomes = {0};
    Verdict seen = probe_survey(probe->task, probe->hunt->run, suite, &plan, NULL, &outcomes);
    vec_each (site, &group)
        settle_from_survey(probe, *site, &seen, &outcomes);
    unit_outcomes_free(&outcomes);
    verdict_free(&seen);
    vec_free(&group);
    strlist_free(&targets);
    free(units);
}

static Verdict probe_sites(Task *task, Hunt *hunt, const Setup *setup, const FindingRefs *sought) {
    SiteProbe probe = {task, hunt, setup, .verdict = hunt_verdict(OUTCOME_PASS)};
    StrList names = {0};
    vec_each_pointer (finding, sought) {
        char *name = finding_site(finding);
        if (!strlist_has(&names, name))
            add_site(&probe, finding);
        strlist_take(&names, name);
    }
    vec_each (site, &probe.sites) {
        if (site->done || !verdict_counts(&probe.verdict))
            continue;
        if (site->finding->together)
            probe_site_together(&probe, site);
        else
            survey_group(&probe, site);
    }
    vec_each (site, &probe.sites) {
        strlist_free(&site->earlier.objects);
        free(site->former.source);
        free(site->name);
        free(site->units);
    }
    vec_free(&probe.sites);
    strlist_free(&names);
    return probe.verdict;
}

static void add_failure_at_site(ProbeDetails *details, const Finding *finding) {
    char *site = finding_site(finding);
    Observation *observation = details_at_site(details, site);
    if (!observation) {
        observation = struct_copy(&OBSERVATION_TYPE, &(Observation){site, .outcome = OUTCOME_FAIL});
        vec_push(&details->sites, observation);
    }
    vec_push(&observation->findings, finding_copy(finding));
    free(site);
}

static Verdict probe_whole_suite(Task *task, Hunt *hunt, const Setup *setup) {
    SuiteSettings settings = *hunt->request->suite;
    StrList given = given_failures_categories(hunt->request->findings, setup->suite);
    if (given.count && !settings.only.count)
        settings.only = given;
    Result *result =
        isolate_suite(task, hunt->run, setup->suite, &(IsolateRequest){.settings = &settings});
    strlist_free(&given);
    if (!result)
        return hunt_verdict(OUTCOME_BROKEN);
    Findings findings = traceable_findings(&result->findings, setup->suite);
    Verdict verdict = hunt_verdict(findings.count ? OUTCOME_FAIL : OUTCOME_PASS);
    ProbeDetails *details = details_of(&verdict);
    if (hunt->match)
        match_mark(hunt->match, &findings);
    vec_each_pointer (finding, &findings)
        add_failure_at_site(details, finding);
    if (run_halted(task, hunt->run))
        verdict.outcome = hunt->run->error->status ? OUTCOME_BROKEN : OUTCOME_CANCELLED;
    else if (result->status == RESULT_INCONCLUSIVE && verdict.outcome == OUTCOME_PASS)
        verdict.outcome = OUTCOME_UNKNOWN;
    if (verdict.outcome == OUTCOME_UNKNOWN)
        details->note = str_dup(result->reason);
    strlist_add_all(&details->notes, &result->notes);
    findings_free(&findings);
    result_free(result);
    return verdict;
}

static bool takes_together(const Finding *finding, const Suite *suite) {
    return !suite->spec.kind->survey || finding->categories.count > 1 ||
           (suite->combined &&
            str_equal(path_name(str_or(finding->target, "")), path_name(suite->combined)));
}

Findings traceable_findings(const Findings *all, const Suite *suite) {
    Findings findings = {0};
    vec_each_pointer (finding, all) {
        if (finding->slow)
            continue;
        Finding *copy = finding_copy(finding);
        copy->together = takes_together(finding, suite);
        vec_push(&findings, copy);
    }
    return findings;
}

Verdict probe_targets(Task *task, Hunt *hunt, const Setup *setup, const FindingRefs *sought) {
    if (!setup->suite) {
        Verdict verdict = for_all_sites(hunt, &setup->verdict);
        details_of(&verdict)->note = str_dup(setup->note);
        details_of(&verdict)->all->absent = verdict.outcome == OUTCOME_PASS;
        return verdict;
    }
    if (!is_single_command(&setup->suite->spec))
        return sought ? probe_sites(task, hunt, setup, sought)
                      : probe_whole_suite(task, hunt, setup);
    Verdict seen = probe_together(task, hunt->run, setup->suite, NULL, true);
    Verdict verdict = for_all_sites(hunt, &seen);
    verdict_free(&seen);
    return verdict;
}
