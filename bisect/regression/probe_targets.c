/* Sites are surveyed together, so that they share the cores. A category's first failure ends its
 * build, though, so two sites in one category wait for separate waves. */
#include "bisect/regression/probe_targets.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/categories/isolate.h"
#include "bisect/regression/renamed_sources.h"
#include "bisect/result/result.h"

typedef struct {
    const cJSON *finding;
    char *name;
    Bitset *units;
    bool absent; /* its target or one of its categories */
    bool done;
    Forebears forebears;
} Site;

typedef struct {
    Task *task;
    Trace *trace;
    const Setup *setup;
    VEC(Site) sites;
    Verdict verdict;
} Look;

bool look_is_whole(const SuiteSpec *spec) {
    return spec->command && !spec->units_file;
}

/* Takes the findings over. */
static cJSON *sighting_new(Trace *trace, Outcome outcome, cJSON *findings) {
    cJSON *sighting = json_object();
    json_set_text(sighting, "outcome", outcome_name(outcome));
    if (findings && outcome == OUTCOME_FAIL && trace->match)
        match_mark(trace->match, findings);
    if (findings && outcome == OUTCOME_FAIL)
        json_set(sighting, "findings", findings);
    else
        cJSON_Delete(findings);
    return sighting;
}

static Verdict for_all_sites(Trace *trace, const Verdict *seen) {
    Verdict verdict = {seen->outcome, .details = json_object()};
    json_set(verdict.details, "all", sighting_new(trace, seen->outcome, json_copy(seen->findings)));
    if (!verdict_counts(seen))
        verdict.findings = json_copy(seen->findings);
    return verdict;
}

/* FAIL outweighs UNKNOWN, which outweighs PASS; and no verdict at all outweighs them. */
static void sum_up(Verdict *verdict, Outcome outcome) {
    if (verdict_counts(verdict) && outcome != OUTCOME_PASS &&
        (outcome != OUTCOME_UNKNOWN || verdict->outcome == OUTCOME_PASS))
        verdict->outcome = outcome;
}

static bool at_stage(const cJSON *finding, const char *stage) {
    return str_equal(json_text(finding, "stage"), stage);
}

static StrList target_dependencies(Suite *suite, const cJSON *finding) {
    const char *target = json_text(finding, "target");
    return target && suite->spec.kind->dependencies ? suite->spec.kind->dependencies(suite, target)
                                                    : (StrList){0};
}

static void add_dependencies(cJSON *sighting, const Look *look, const cJSON *finding) {
    if (!subject_moves_suite(look->trace->subject))
        return;
    StrList files = target_dependencies(look->setup->suite, finding);
    vec_each (file, &files) {
        path_normalise(*file);
        const char *below = path_below(*file, look->setup->checkout);
        if (below)
            json_push_text(json_array_at(sighting, "depends"), below);
    }
    strlist_free(&files);
}

static void settle(Look *look, Site *site, Outcome outcome, cJSON *findings) {
    cJSON *sighting = sighting_new(look->trace, outcome, findings);
    if (site->absent)
        json_set_flag(sighting, "absent", true);
    if (site->forebears.renamed)
        json_set_flag(sighting, "renamed", true);
    add_dependencies(sighting, look, site->finding);
    json_set(json_object_at(look->verdict.details, "sites"), site->name, sighting);
    sum_up(&look->verdict, outcome);
    site->done = true;
}

static bool needs_running(const Look *look, const Site *site) {
    return at_stage(site->finding, "run") || !look->setup->suite->spec.kind->builds;
}

/* A failure that every category showed is looked for in one; if that is not there yet, another. */
static void add_a_stand_in(const Suite *suite, Site *site) {
    json_each (name, json_get(site->finding, "affected")) {
        size_t unit = suite_find_unit(suite, name->valuestring);
        if (unit != NO_UNIT && !bitset_count(site->units))
            bitset_add(site->units, unit);
    }
}

static void add_site(Look *look, const cJSON *finding) {
    Suite *suite = look->setup->suite;
    Site site = {finding, finding_site(finding), .units = bitset_new(suite->units.count)};
    bool lacks_category = false;
    json_each (name, json_get(finding, "categories")) {
        size_t unit = suite_find_unit(suite, name->valuestring);
        lacks_category |= unit == NO_UNIT;
        if (unit != NO_UNIT)
            bitset_add(site.units, unit);
    }
    bool together = json_flag(finding, "together"), builds = suite->spec.kind->builds;
    StrList files = target_dependencies(suite, finding);
    site.absent =
        lacks_category ||
        (builds && (together ? !suite->combined : json_text(finding, "target") && !files.count));
    strlist_free(&files);
    if (site.absent || !builds)
        add_a_stand_in(suite, &site);
    if (site.absent && !together)
        site.forebears = forebears_find(look->trace->subject, look->setup, finding, site.units);
    if (site.forebears.renamed) {
        site.absent = false;
        bitset_clear(site.units);
    }
    bool nothing_to_try =
        site.absent &&
        (together || !bitset_count(site.units) ||
         (builds && !site.forebears.objects.count && !json_get(finding, "affected")));
    if (nothing_to_try || (at_stage(finding, "configure") && builds))
        settle(look, &site, OUTCOME_PASS, NULL);
    vec_push(&look->sites, site);
}

static void look_together(Look *look, Site *site) {
    Verdict seen = probe_together(look->task, look->trace->run, look->setup->suite, site->units,
                                  needs_running(look, site));
    settle(look, site, seen.outcome, json_copy(seen.findings));
    verdict_free(&seen);
}

static bool is_of_site(const Look *look, const Site *site, const cJSON *finding) {
    json_each (name, json_get(finding, "categories")) {
        size_t unit = suite_find_unit(look->setup->suite, name->valuestring);
        if (unit != NO_UNIT && bitset_has(site->units, unit))
            return true;
    }
    return !bitset_count(site->units) || !json_first(json_get(finding, "categories"));
}

static void settle_from_survey(Look *look, Site *site, const Verdict *seen) {
    const char *name = cJSON_GetStringValue(json_first(json_get(site->finding, "categories")));
    const char *own = name ? json_text(json_get(seen->details, name), "outcome") : NULL;
    bool by_neighbours = site->absent && site->forebears.objects.count;
    cJSON *findings = json_array();
    json_each (finding, seen->findings)
        if (is_of_site(look, site, finding) &&
            (!by_neighbours ||
             str_equal(json_text(finding, "signature"), json_text(site->finding, "signature"))))
            json_push(findings, json_copy(finding));
    bool fails_its_own_way = by_neighbours && str_equal(own, "fail") && !json_first(findings);
    Outcome outcome = OUTCOME_UNKNOWN;
    if (!verdict_counts(seen) || seen->outcome == OUTCOME_PASS)
        outcome = seen->outcome;
    else if (str_equal(own, "pass") || fails_its_own_way)
        outcome = OUTCOME_PASS;
    else if (json_first(findings))
        outcome = OUTCOME_FAIL;
    settle(look, site, outcome, findings);
}

/* Surveys the first open site, and all that can go with it. */
static void survey_wave(Look *look, Site *first) {
    Suite *suite = look->setup->suite;
    Bitset *units = bitset_new(suite->units.count);
    StrList targets = {0};
    VEC(Site *) wave = {0};
    for (Site *site = first; site < look->sites.items + look->sites.count; site++) {
        bool joins = !site->done && !json_flag(site->finding, "together") &&
                     needs_running(look, site) == needs_running(look, first) &&
                     bitset_count(site->units) && bitset_count(first->units) &&
                     !bitset_overlaps(site->units, units);
        if (site != first && !joins)
            continue;
        vec_push(&wave, site);
        bitset_unite(units, site->units);
        strlist_add_all(&targets, &site->forebears.objects);
        if (json_text(site->finding, "target"))
            strlist_add(&targets, json_text(site->finding, "target"));
    }
    SurveyPlan plan = {units, targets.count ? &targets : NULL, .run = needs_running(look, first)};
    Verdict seen = probe_survey(look->task, look->trace->run, suite, &plan, NULL);
    vec_each (site, &wave)
        settle_from_survey(look, *site, &seen);
    verdict_free(&seen);
    vec_free(&wave);
    strlist_free(&targets);
    free(units);
}

static Verdict look_at_sites(Task *task, Trace *trace, const Setup *setup, const cJSON *sought) {
    Look look = {task, trace, setup, .verdict = {.details = json_object()}};
    StrList names = {0};
    json_each (finding, sought) {
        char *name = finding_site(finding);
        if (!strlist_has(&names, name))
            add_site(&look, finding);
        strlist_take(&names, name);
    }
    vec_each (site, &look.sites) {
        if (site->done || !verdict_counts(&look.verdict))
            continue;
        if (json_flag(site->finding, "together"))
            look_together(&look, site);
        else
            survey_wave(&look, site);
    }
    vec_each (site, &look.sites) {
        strlist_free(&site->forebears.objects);
        free(site->name);
        free(site->units);
    }
    vec_free(&look.sites);
    strlist_free(&names);
    return look.verdict;
}

static Verdict look_at_all(Task *task, Trace *trace, const Setup *setup) {
    cJSON *result = isolate_suite(task, trace->run, setup->suite, &(IsolateRequest){0});
    if (!result)
        return (Verdict){OUTCOME_BROKEN, .details = json_object()};
    Verdict verdict = {.details = json_object()};
    cJSON *findings = look_findings_of(result, setup->suite);
    if (trace->match)
        match_mark(trace->match, findings);
    json_each (finding, findings) {
        char *site = finding_site(finding);
        cJSON *sighting = json_object_at(json_object_at(verdict.details, "sites"), site);
        json_set_text(sighting, "outcome", "fail");
        json_push(json_array_at(sighting, "findings"), json_copy(finding));
        verdict.outcome = OUTCOME_FAIL;
        free(site);
    }
    if (run_halted(task, trace->run))
        verdict.outcome = trace->run->error->status ? OUTCOME_BROKEN : OUTCOME_CANCELLED;
    else if (result_is_inconclusive(result) && verdict.outcome == OUTCOME_PASS)
        verdict.outcome = OUTCOME_UNKNOWN;
    if (verdict.outcome == OUTCOME_UNKNOWN)
        json_set_text(verdict.details, "note", json_text(result, "reason"));
    json_set(verdict.details, "notes", json_copy(json_array_at(result, "notes")));
    cJSON_Delete(findings);
    cJSON_Delete(result);
    return verdict;
}

static bool takes_together(const cJSON *finding, const Suite *suite) {
    return !suite->spec.kind->survey || json_count(json_get(finding, "categories")) > 1 ||
           (suite->combined &&
            str_equal(path_name(json_text_or(finding, "target", "")), path_name(suite->combined)));
}

cJSON *look_findings_of(const cJSON *result, const Suite *suite) {
    cJSON *findings = json_array();
    json_each (finding, json_get(result, "findings"))
        if (!json_flag(finding, "slow"))
            json_set_flag(json_push(findings, json_copy(finding)), "together",
                          takes_together(finding, suite));
    return findings;
}

Verdict look_at(Task *task, Trace *trace, const Setup *setup, const cJSON *sought) {
    if (!setup->suite) {
        Verdict verdict = for_all_sites(trace, &setup->verdict);
        json_set_text(verdict.details, "note", setup->note);
        if (verdict.outcome == OUTCOME_PASS)
            json_set_flag(json_get(verdict.details, "all"), "absent", true);
        return verdict;
    }
    if (!look_is_whole(&setup->suite->spec))
        return sought ? look_at_sites(task, trace, setup, sought) : look_at_all(task, trace, setup);
    Verdict seen = probe_together(task, trace->run, setup->suite, NULL, true);
    Verdict verdict = for_all_sites(trace, &seen);
    verdict_free(&seen);
    return verdict;
}
