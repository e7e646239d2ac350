/* Collects a probe's findings, and keeps each unit's verdict in the journal. */
#include "bisect/probe/record.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"

/* What the journal holds of a unit beside its findings. */
typedef struct {
    double build_seconds, test_seconds;
    Finding *one_off_failure;
    UnitTests tests;
    bool headers_unknown;
    char *data; /* a digest of the unit's data after its tests, or NULL if it has none */
} UnitDetails;

static const Field UNIT_DETAILS_FIELDS[] = {
    {FIELD(UnitDetails, build_seconds, NUMBER)},
    {FIELD(UnitDetails, test_seconds, NUMBER)},
    {FIELD_AS("stumble", UnitDetails, one_off_failure, STRUCT), .type = &FINDING_TYPE},
    {FIELD(UnitDetails, tests, INLINE), .type = &UNIT_TESTS_TYPE},
    {FIELD(UnitDetails, headers_unknown, FLAG)},
    {FIELD(UnitDetails, data, TEXT)},
};
static const StructType UNIT_DETAILS_TYPE = STRUCT_TYPE(UnitDetails, UNIT_DETAILS_FIELDS);

/* Each program that fails as it runs has a finding of its own. */
static Finding *same_failure(const Findings *findings, const Finding *other) {
    vec_each_pointer (finding, findings)
        if (str_equal(finding->signature, other->signature) &&
            (other->stage != STAGE_RUN || str_equal(finding->target, other->target)))
            return finding;
    return NULL;
}

static void make_sources_relative(Finding *finding, const Suite *suite) {
    vec_each (source, &finding->sources) {
        const char *below = suite ? path_below(*source, suite->spec.source) : NULL;
        if (below)
            str_set(source, str_dup(below));
    }
}

/* A search through history traces each failing target by itself, since they may have broken at
 * different times. Elsewhere, one cause in many sources is one finding. */
static bool merges_findings(const Run *run) {
    const char *command = run->settings->command;
    return !run->probe->all_errors ||
           !(str_equal(command, "commits") || str_equal(command, "toolchains"));
}

/* Takes ownership of `finding`, and returns the one that stands for it in the list. */
static Finding *add_finding(const Run *run, Findings *findings, Finding *finding) {
    Finding *known = merges_findings(run) ? same_failure(findings, finding) : NULL;
    if (!known) {
        vec_push(findings, finding);
        return finding;
    }
    vec_each (source, &finding->sources)
        strlist_add_once(&known->sources, *source);
    vec_each (name, &finding->cases)
        strlist_add_once(&known->cases, *name);
    finding_free(finding);
    return known;
}

Finding *record_failure(ProbeRecord *record, const Step *step) {
    const char *unit = step->unit == NO_UNIT ? NULL : record->suite->units.items[step->unit].name;
    Findings *all = unit && record->units ? &record->units[step->unit].findings : &record->findings;
    Findings found = probe_explain(record->run, step);
    Finding *root_cause = NULL;
    if (unit && record->units && !step->of_one_case)
        record->units[step->unit].tests.unconfined = true;
    if (unit && record->units)
        record->units[step->unit].headers_unknown |= step->headers_unknown;
    vec_each_pointer (finding, &found) {
        if (unit) {
            strlist_free(&finding->categories);
            strlist_add(&finding->categories, unit);
        }
        make_sources_relative(finding, record->suite);
        if (record->search && !root_cause && !same_failure(all, finding))
            progress_note(record->run->progress, "%s: %s: %.200s", unit ? unit : "shared code",
                          finding->class, finding->message);
        Finding *kept = add_finding(record->run, all, finding);
        root_cause = root_cause ? root_cause : kept;
    }
    vec_free(&found);
    return root_cause;
}

CaseResult *record_case(ProbeRecord *record, const Step *step, const char *name,
                        CaseStatus status) {
    CaseResult *result = mem_alloc(1, sizeof *result);
    *result = (CaseResult){.category = str_dup(record->suite->units.items[step->unit].name),
                           .name = str_dup(name),
                           .status = status,
                           .program = str_dup(step->target)};
    vec_push(&record->units[step->unit].tests.cases, result);
    return result;
}

/* The message holds the limit and not the time taken, so that exclude files stay the same. */
Reaction record_too_slow(ProbeRecord *record, size_t unit, Stage stage, double limit) {
    Findings *findings = &record->units[unit].findings;
    record->units[unit].tests.unconfined = true;
    if (findings->count)
        return REACT_DROP_UNIT;
    const char *name = record->suite->units.items[unit].name,
               *what = stage == STAGE_RUN ? "test" : "build";
    Finding *finding = finding_new();
    *finding = (Finding){
        .class = str_dup("timeout"),
        .tool = str_dup("ctsbisect"),
        .stage = stage,
        .message = str_format("too slow: over --max-%s-time %s", what, duration_show(limit).text),
        .signature = str_format("timeout: too slow to %s: %s", what, name),
        .slow = true,
    };
    strlist_add(&finding->categories, name);
    vec_push(findings, finding);
    return REACT_DROP_UNIT;
}

Reaction record_broken(ProbeRecord *record, const Step *step, const char *reason) {
    if (record->run->error->status)
        return REACT_STOP;
    Findings findings = probe_explain(record->run, step);
    Finding *cause = finding_copy(findings_first(&findings));
    error_set(EXIT_INCONCLUSIVE, record->run->error, "%s: %s", reason, cause ? cause->message : "");
    findings_free(&record->findings);
    if (cause) {
        strlist_free(&cause->categories);
        vec_push(&record->findings, cause);
    }
    findings_free(&findings);
    return REACT_STOP;
}

/* Folders do not count, since a test often names one only to write into it. */
static char *data_digest(const Unit *unit) {
    Digester digester = {0};
    vec_each (path, &unit->data)
        DIGEST_ADD(&digester, key_if(!path_is_folder(*path), key_identity(*path)));
    return unit->data.count ? str_dup(digester_finish(&digester).hex) : NULL;
}

static bool has_same_data(const Unit *unit, const UnitDetails *details) {
    char *now = data_digest(unit);
    bool same = str_equal(str_or(now, ""), str_or(details ? details->data : NULL, ""));
    free(now);
    return same;
}

void record_save_unit(ProbeRecord *record, size_t unit) {
    if (!record->search)
        return;
    const UnitRecord *own = &record->units[unit];
    UnitDetails details = {own->build_seconds,   own->test_seconds,
                           own->one_off_failure, own->tests,
                           own->headers_unknown, data_digest(&record->suite->units.items[unit])};
    Verdict verdict = {.outcome = OUTCOME_UNKNOWN};
    if (own->finished)
        verdict = (Verdict){own->findings.count ? OUTCOME_FAIL : OUTCOME_PASS, own->findings,
                            own->build_seconds + own->test_seconds, &details, &UNIT_DETAILS_TYPE};
    journal_record(record->run->journal, record->search, record->suite->units.items[unit].name,
                   &verdict, false, record->run->error);
    free(details.data);
}

/* A later entry replaces an earlier one. */
void record_recall_units(ProbeRecord *record, const Bitset *units) {
    if (!record->search)
        return;
    JournalEntries entries =
        journal_entries(record->run->journal, record->search, &UNIT_DETAILS_TYPE);
    vec_each (entry, &entries) {
        size_t unit = suite_find_unit(record->suite, entry->question);
        if (unit == NO_UNIT || !bitset_has(units, unit))
            continue;
        UnitRecord *own = &record->units[unit];
        UnitDetails *details = entry->verdict.details;
        unit_record_clear(own);
        if (!has_same_data(&record->suite->units.items[unit], details))
            continue;
        findings_move(&own->findings, &entry->verdict.findings);
        own->recalled = true;
        own->finished = entry->verdict.outcome != OUTCOME_UNKNOWN;
        if (details) {
            own->build_seconds = details->build_seconds;
            own->test_seconds = details->test_seconds;
            own->one_off_failure = finding_copy(details->one_off_failure);
            own->headers_unknown = details->headers_unknown;
            own->tests = details->tests;
            details->tests = (UnitTests){0};
        }
    }
    journal_entries_free(&entries);
}

void unit_record_clear(UnitRecord *unit) {
    findings_free(&unit->findings);
    finding_free(unit->one_off_failure);
    struct_clear(&UNIT_TESTS_TYPE, &unit->tests);
    *unit = (UnitRecord){0};
}

Verdict record_verdict(const Task *task, ProbeRecord *record) {
    Verdict verdict = {.seconds = record->seconds};
    findings_move(&verdict.findings, &record->findings);
    if (record->run->error->status)
        verdict.outcome = OUTCOME_BROKEN;
    else if (task_cancelled(task))
        verdict.outcome = OUTCOME_CANCELLED;
    else if (record->cannot_tell)
        verdict.outcome = OUTCOME_UNKNOWN;
    else
        verdict.outcome = verdict.findings.count ? OUTCOME_FAIL : OUTCOME_PASS;
    return verdict;
}

void record_free(ProbeRecord *record) {
    for (size_t unit = 0; record->units && unit < record->suite->units.count; unit++)
        unit_record_clear(&record->units[unit]);
    free(record->units);
    findings_free(&record->findings);
}
