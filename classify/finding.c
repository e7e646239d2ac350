#include "classify/finding.h"

#include "base/path.h"
#include "base/str.h"

static const Field FLAKE_RATE_FIELDS[] = {
    {FIELD(FlakeRate, failures, COUNT), .always = true},
    {FIELD(FlakeRate, runs, COUNT), .always = true},
};
const StructType FLAKE_RATE_TYPE = STRUCT_TYPE(FlakeRate, FLAKE_RATE_FIELDS);

static const Field RULE_MATCH_FIELDS[] = {
    {FIELD(RuleMatch, name, TEXT)},
    {FIELD(RuleMatch, line, COUNT), .always = true},
    {FIELD(RuleMatch, priority, COUNT), .always = true},
    {FIELD(RuleMatch, won, FLAG), .always = true},
};
static const StructType RULE_MATCH_TYPE = STRUCT_TYPE(RuleMatch, RULE_MATCH_FIELDS);

static const Field CULPRIT_FIELDS[] = {
    {FIELD(Culprit, author, TEXT)},        {FIELD(Culprit, date, TEXT)},
    {FIELD(Culprit, subject, TEXT)},       {FIELD(Culprit, merge, TEXT)},
    {FIELD(Culprit, pull_request, COUNT)}, {FIELD(Culprit, files, TEXTS), .always = true},
    {FIELD(Culprit, unread, UNREAD)},
};
const StructType CULPRIT_TYPE = STRUCT_TYPE(Culprit, CULPRIT_FIELDS);

static const Field SUSPECT_FIELDS[] = {
    {FIELD(Suspect, commit, TEXT)},   {FIELD(Suspect, subject, TEXT)},
    {FIELD(Suspect, chance, NUMBER)}, {FIELD(Suspect, reasons, TEXTS)},
    {FIELD(Suspect, unread, UNREAD)},
};
static const StructType SUSPECT_TYPE = STRUCT_TYPE(Suspect, SUSPECT_FIELDS);

static bool searched_commits(const void *regression) {
    return ((const Regression *)regression)->searched == SEARCHED_COMMITS;
}

static bool searched_toolchains(const void *regression) {
    return ((const Regression *)regression)->searched == SEARCHED_TOOLCHAINS;
}

static bool searched_either(const void *regression) {
    return ((const Regression *)regression)->searched != SEARCHED_NOTHING;
}

static const char *const REVERT_NAMES[] = {NULL, "confirms", "contradicts", "conflicts", "unknown"};
static const char *const BLAME_NAMES[] = {NULL,     "suite",   "compiler", "both",
                                          "either", "neither", "unknown",  "driver"};

static const Field REGRESSION_FIELDS[] = {
    {FIELD(Regression, commit, TEXT), .when = searched_commits},
    {FIELD(Regression, toolchain, TEXT), .when = searched_toolchains},
    {FIELD(Regression, candidates, TEXTS), .when = searched_either},
    {FIELD(Regression, reworded_by, TEXTS)},
    {FIELD(Regression, evidence, TEXTS)},
    {FIELD(Regression, culprit, STRUCT), .type = &CULPRIT_TYPE},
    {FIELD(Regression, suspects, LIST), .type = &SUSPECT_TYPE},
    {FIELD(Regression, already_at_good, OPTIONAL_FLAG)},
    {FIELD(Regression, confidence, NUMBER)},
    {FIELD(Regression, revert, ENUM), FIELD_NAMES(REVERT_NAMES)},
    {FIELD(Regression, blame, ENUM), FIELD_NAMES(BLAME_NAMES)},
};
const StructType REGRESSION_TYPE = STRUCT_TYPE(Regression, REGRESSION_FIELDS);

static const Field PAST_RUN_FIELDS[] = {
    {FIELD(PastRun, date, TEXT)},
    {FIELD(PastRun, commit, TEXT), .always = true},
    {FIELD(PastRun, toolchain, TEXT), .always = true},
    {FIELD(PastRun, driver, TEXT)},
    {FIELD(PastRun, device, TEXT)},
    {FIELD(PastRun, unread, UNREAD)},
};
const StructType PAST_RUN_TYPE = STRUCT_TYPE(PastRun, PAST_RUN_FIELDS);

static const Field NARROWED_FIELDS[] = {
    {FIELD(Narrowed, narrowed, OPTIONAL_FLAG)},
    {FIELD(Narrowed, objects, TEXTS)},
    {FIELD(Narrowed, flags, TEXTS)},
    {FIELD(Narrowed, kernels, TEXTS)},
    {FIELD(Narrowed, call_chain, TEXTS)},
    {FIELD(Narrowed, optimised_source, TEXT)},
    {FIELD_AS(NULL, Narrowed, good_toolchain, TEXT)},
    {FIELD(Narrowed, filter, TEXT)},
    {FIELD(Narrowed, bundle, TEXT)},
    {FIELD(Narrowed, standalone, OPTIONAL_FLAG)},
    {FIELD(Narrowed, reduced, TEXT)},
};
const StructType NARROWED_TYPE = STRUCT_TYPE(Narrowed, NARROWED_FIELDS);

/* For a failure that a probe saw, an empty list is an answer. For a pasted log it is no answer. */
static bool seen_by_probe(const void *finding) {
    return ((const Finding *)finding)->reproduce || ((const Finding *)finding)->slow;
}

static const Field FINDING_FIELDS[] = {
    {FIELD(Finding, class, TEXT)},
    {FIELD(Finding, tool, TEXT)},
    {FIELD(Finding, stage, ENUM), FIELD_NAMES(STAGE_NAMES)},
    {FIELD(Finding, message, TEXT)},
    {FIELD(Finding, line, COUNT)},
    {FIELD(Finding, count, COUNT)},
    {FIELD(Finding, excerpt, TEXT)},
    {FIELD(Finding, pass, TEXT)},
    {FIELD(Finding, function, TEXT)},
    {FIELD(Finding, frames, TEXTS)},
    {FIELD(Finding, mentions, TEXTS)},
    {FIELD(Finding, symbol, TEXT)},
    {FIELD(Finding, demangled, TEXT)},
    {FIELD(Finding, location, TEXT)},
    {FIELD(Finding, signature, TEXT)},
    {FIELD(Finding, rules_version, TEXT)},
    {FIELD(Finding, vague, FLAG)},
    {FIELD(Finding, cause, TEXT)},
    {FIELD(Finding, advice, TEXT)},
    {FIELD(Finding, rules, LIST), .type = &RULE_MATCH_TYPE},
    {FIELD(Finding, target, TEXT)},
    {FIELD(Finding, test, TEXT)},
    {FIELD(Finding, run, TEXT)},
    {FIELD(Finding, log, TEXT)},
    {FIELD(Finding, reproduce, TEXT)},
    {FIELD(Finding, categories, TEXTS), .when = seen_by_probe},
    {FIELD(Finding, affected, TEXTS)},
    {FIELD(Finding, sources, TEXTS), .when = seen_by_probe},
    {FIELD(Finding, cases, TEXTS), .when = seen_by_probe},
    {FIELD(Finding, configuration, TEXT)},
    {FIELD(Finding, lit, TEXT)},
    {FIELD(Finding, run_line, TEXT)},
    {FIELD(Finding, flaky, STRUCT), .type = &FLAKE_RATE_TYPE},
    {FIELD(Finding, slow, FLAG)},
    {FIELD_AS("new", Finding, is_new, OPTIONAL_FLAG)},
    {FIELD(Finding, notes, TEXTS)},
    {FIELD(Finding, together, FLAG)},
    {FIELD(Finding, matched, FLAG)},
    {FIELD(Finding, first_seen, STRUCT), .type = &PAST_RUN_TYPE},
    {FIELD(Finding, last_good, STRUCT), .type = &PAST_RUN_TYPE},
    {FIELD(Finding, regression, INLINE), .type = &REGRESSION_TYPE},
    {FIELD(Finding, narrow, INLINE), .type = &NARROWED_TYPE},
    {FIELD(Finding, unread, UNREAD)},
};
const StructType FINDING_TYPE = STRUCT_TYPE(Finding, FINDING_FIELDS);

Finding *finding_new(void) {
    return mem_alloc(1, sizeof(Finding));
}

Finding *finding_copy(const Finding *finding) {
    return struct_copy(&FINDING_TYPE, finding);
}

void finding_free(Finding *finding) {
    struct_free(&FINDING_TYPE, finding);
}

bool finding_is(const Finding *finding, const char *class) {
    return finding && str_equal(finding->class, class);
}

void finding_set_flaky(Finding *finding, size_t failures, size_t runs) {
    if (!finding->flaky)
        finding->flaky = mem_alloc(1, sizeof *finding->flaky);
    *finding->flaky = (FlakeRate){failures, runs};
}

void finding_add_target(Finding *finding, const char *target) {
    str_set(&finding->target, str_dup(target));
    if (!finding->vague)
        return;
    if (!finding->cause)
        finding->cause = str_dup(finding->signature);
    str_set(&finding->signature, str_format("%s in %s", finding->cause, path_name(target)));
}

Finding *findings_first(const Findings *findings) {
    return findings->count ? findings->items[0] : NULL;
}

void findings_add_copies(Findings *findings, const Findings *more) {
    vec_each_pointer (finding, more)
        vec_push(findings, finding_copy(finding));
}

void findings_move(Findings *findings, Findings *from) {
    vec_each_pointer (finding, from)
        vec_push(findings, finding);
    vec_free(from);
}

void findings_free(Findings *findings) {
    vec_each_pointer (finding, findings)
        finding_free(finding);
    vec_free(findings);
}
