/* An entry is dropped only if the run could have seen the failure that the entry stands for: at the
 * same stage, beside the same partners and in the same configuration. Its partners are the other
 * categories of its failing set. */
#include "bisect/exclude/decide.h"

#include "base/str.h"
#include "bisect/exclude/scrub.h"

typedef struct {
    const Category *category; /* NULL if only the exclude list names it */
    bool excluded;
    VEC(const Finding *) findings;
    VEC(const CaseResult *) skipped; /* its cases and programs that did not run */
} CategoryRecord;

/* One name, checked against one configuration's result. */
typedef struct {
    const ResultSet *results;
    const ConfigurationResult *run;
    const Entries *entries;
    const char *name;
    const Entry *entry;           /* never NULL: a new name has an empty one */
    const CategoryRecord *record; /* NULL if the configuration has no such category */
} EntryCheck;

static void record_free(void *record) {
    vec_free(&((CategoryRecord *)record)->findings);
    vec_free(&((CategoryRecord *)record)->skipped);
    free(record);
}

static CategoryRecord *record_for(ConfigurationResult *run, const char *name) {
    CategoryRecord *record = map_get(&run->records, name);
    if (!record)
        map_put(&run->records, name, record = mem_alloc(1, sizeof *record));
    return record;
}

/* For a category that the result does not exclude. */
static bool was_tried(const Category *category) {
    return category->status == CATEGORY_PASSED || category->status == CATEGORY_CONFLICTS ||
           category->status == CATEGORY_SKIPPED ||
           (category->status == CATEGORY_FAILED && category->confined);
}

static void index_result(ConfigurationResult *run) {
    vec_each (name, &run->result->exclude)
        record_for(run, *name)->excluded = true;
    vec_each_pointer (category, &run->result->categories) {
        if (!category->name)
            continue;
        CategoryRecord *record = record_for(run, category->name);
        record->category = category;
        if (!record->excluded && !was_tried(category))
            strlist_add(&run->untried, category->name);
    }
    vec_each_pointer (finding, &run->result->findings)
        vec_each (name, &finding->categories) {
            CategoryRecord *record = map_get(&run->records, *name);
            if (record)
                vec_push(&record->findings, finding);
        }
    vec_each_pointer (test, &run->result->cases) {
        CategoryRecord *record = map_get(&run->records, str_or(test->category, ""));
        if (record && test->status == CASE_SKIP && test->name)
            vec_push(&record->skipped, test);
    }
}

void result_set_add(ResultSet *results, const Result *result, FileScope scope) {
    ConfigurationResult run = {
        .result = result,
        .scope = scope,
        .configuration = result->configuration ? scrub_word(result->configuration) : NULL};
    index_result(&run);
    vec_push(&results->configurations, run);
    names_set_kind(&results->names, result->suite ? result->suite->kind : NULL);
    vec_each_pointer (category, &result->categories)
        if (category->name)
            names_add(&results->names, category->name);
    vec_each (name, &result->exclude)
        names_add(&results->names, *name);
}

void result_set_free(ResultSet *results) {
    vec_each (run, &results->configurations) {
        free(run->configuration);
        map_free(&run->records, record_free);
        strlist_free(&run->untried);
    }
    vec_free(&results->configurations);
    names_free(&results->names);
}

static bool concerns(const Reason *reason, const char *configuration) {
    return !reason->configuration || !configuration ||
           str_equal(reason->configuration, configuration);
}

static bool has_reason(const Entry *entry, const char *configuration, bool run_time) {
    vec_each (reason, &entry->reasons)
        if (concerns(reason, configuration) && reason_is_run_time(reason) == run_time)
            return true;
    return false;
}

bool entry_failed_at_run_time(const Entry *entry, const char *configuration) {
    char *word = configuration ? scrub_word(configuration) : NULL;
    bool failed = has_reason(entry, word, true);
    free(word);
    return failed;
}

static bool recorded(const EntryCheck *check, bool run_time) {
    return has_reason(check->entry, check->run->configuration, run_time);
}

/* Whether the reason names a partner that CI builds, but that this run did not try. */
static bool misses_partner(const EntryCheck *check, const Reason *reason) {
    if (!reason->partners.count)
        return false;
    bool missed = false, any = strlist_has(&reason->partners, MORE_PARTNERS);
    vec_each (name, &check->run->untried) {
        char *word = scrub_word(*name);
        missed |=
            (any || strlist_has(&reason->partners, word)) && !entries_find(check->entries, *name);
        free(word);
    }
    return missed;
}

/* An entry without a reason may stand for a failure beside any other category. */
static bool may_miss_any_partner(const EntryCheck *check) {
    const SuiteDescription *suite = check->run->result->suite;
    bool missed = false;
    if (suite && (suite->combined || suite->indivisible || suite->command))
        vec_each (name, &check->run->untried)
            missed |= !entries_find(check->entries, *name);
    return missed;
}

static const char *doubt_about_partners(const EntryCheck *check) {
    bool maybe_together = check->entry->reasons.count == 0;
    if (maybe_together && may_miss_any_partner(check))
        return "it may fail together with a category that this run left out";
    vec_each (reason, &check->entry->reasons) {
        if (!concerns(reason, check->run->configuration))
            continue;
        if (misses_partner(check, reason))
            return "it failed together with a category that this run left out";
        maybe_together |= reason->partners.count > 0;
    }
    if (maybe_together && !check->run->result->verified)
        return "it passes alone, but was not tried together with the rest";
    return NULL;
}

const char *doubt_about_luck(const ResultSet *results, const Result *result, const char *category,
                             const char *test_case) {
    const FlakeHistory *flakes = &results->flakes;
    bool stopped = flakes->stopped &&
                   flakes->stopped(flakes->self, result->configuration, category, test_case);
    return result->confidence > 0 || stopped
               ? NULL
               : "it is flaky, so its pass may be luck; --flaky would tell";
}

static const char *doubt_about_flakiness(const EntryCheck *check) {
    if (check->record->category->flaky)
        return "it failed once in this run";
    bool flaky = check->entry->flaky;
    vec_each (reason, &check->entry->reasons)
        flaky |= reason->flaky && concerns(reason, check->run->configuration);
    return flaky ? doubt_about_luck(check->results, check->run->result, check->name, NULL) : NULL;
}

/* Where no reason says which test failed, it may be any that the expectations do not list as
 * skipped. */
static bool may_be_the_failed_test(const EntryCheck *check, const CaseResult *skipped) {
    char *word = scrub_word(skipped->name);
    bool named = false, this_one = false;
    vec_each (reason, &check->entry->reasons)
        if (reason->test_case && concerns(reason, check->run->configuration)) {
            named = true;
            this_one |= str_ends(word, reason->test_case);
        }
    free(word);
    if (skipped->whole_program || this_one)
        return true;
    return !named && !skipped->expected && !check->record->category->confined;
}

static bool its_test_was_skipped(const EntryCheck *check) {
    vec_each_pointer (skipped, &check->record->skipped)
        if (may_be_the_failed_test(check, skipped))
            return true;
    return check->record->category->status == CATEGORY_SKIPPED;
}

/* Why a category that this result does not exclude may still have to stay; NULL if it need not. */
static const char *doubt_about_pass(const EntryCheck *check) {
    const ConfigurationResult *run = check->run;
    const SuiteDescription *suite = run->result->suite;
    const char *kind = suite && suite->kind ? suite->kind : "cmake";
    bool ran = run->result->ran == FLAG_TRUE || !str_equal(kind, "cmake");
    bool of_build = run->scope == SCOPE_BUILD || recorded(check, false);
    bool of_run = recorded(check, true) || (run->scope == SCOPE_RUN && !of_build);
    if (of_run && !ran)
        return "it stands for a run-time failure, and --run was not given";
    if (!was_tried(check->record->category))
        return "";
    if (check->entry->commented && !ran && !check->results->no_run && run->scope != SCOPE_BUILD)
        return "its comment may be about a run-time failure; give --run to try that, or --no-run "
               "if this file is about building alone";
    if ((of_run || !of_build) && its_test_was_skipped(check))
        return "a test of it was skipped, which may be the one that fails";
    if (of_build && str_equal(kind, "binaries"))
        return "it stands for a build failure, and nothing was built";
    const char *doubt = doubt_about_flakiness(check);
    return doubt ? doubt : doubt_about_partners(check);
}

/* Under a size limit any large set fails, and each search may find a different one. The recorded
 * partners are then kept, so that the file does not change every night. */
static bool partners_still_hold(const EntryCheck *check, const Reason *old, const Reason *now) {
    if (!old->partners.count || !now->partners.count)
        return old->partners.count == now->partners.count;
    if (str_equal(old->class_name, "ptxas-resource-limit") ||
        str_equal(old->class_name, "link-error") || old->partners.count > 1)
        return true;
    const CategoryRecord *partner = map_get(&check->run->records, old->partners.items[0]);
    return partner && partner->findings.count;
}

/* A category stops at its first build failure, and which of its sources fails first is a race. So a
 * failure in another source does not show that the recorded one is gone. */
static bool may_be_hidden(const EntryCheck *check, const Reason *old, const Reason *now) {
    return !check->results->all_errors && old->part && now->part &&
           !str_equal(old->part, now->part) && !reason_is_run_time(old) && !reason_is_run_time(now);
}

static const Reason *still_true(const EntryCheck *check, const Reason *now) {
    vec_each (old, &check->entry->reasons)
        if (concerns(old, check->run->configuration) &&
            ((reason_same_cause(old, now) &&
              (!old->test_case || str_equal(old->test_case, now->test_case)) &&
              partners_still_hold(check, old, now)) ||
             may_be_hidden(check, old, now)))
            return old;
    return NULL;
}

/* A sort key that does not depend on which compile ended first. Build failures come before run-time
 * ones, and small failing sets before large ones. */
static char *rank_of(const Finding *finding, const Reason *reason) {
    char *partners = strlist_join(&reason->partners, " ");
    char *rank =
        str_format("%d %d %zu %s\n%s\n%s\n%s\n%s", reason_is_run_time(reason), finding->slow,
                   reason->partners.count, finding->sources.count ? finding->sources.items[0] : "",
                   reason->class_name, reason->message, partners, str_or(reason->test_case, ""));
    free(partners);
    return rank;
}

/* Prefers the reason that the file already gives, and otherwise takes the first finding by rank. */
static Reason choose_reason(const EntryCheck *check) {
    Reason best = reason_new(NULL, check->name, NULL);
    char *best_rank = NULL;
    vec_each (finding, &check->record->findings) {
        Reason now = reason_new(*finding, check->name, check->record->category);
        const Reason *old = still_true(check, &now);
        char *rank = old ? str_dup("") : rank_of(*finding, &now);
        if (!best_rank || strcmp(rank, best_rank) < 0) {
            reason_free(&best);
            best = reason_copy(old ? old : &now);
            str_set(&best_rank, str_dup(rank));
        }
        reason_free(&now);
        free(rank);
    }
    free(best_rank);
    str_set(&best.configuration, str_dup(check->run->configuration));
    return best;
}

/* Adds the reason if the failure belongs in this file. Otherwise returns why the entry may still
 * have to stay, or NULL. */
static const char *check_failure(const EntryCheck *check, Decision *decision) {
    Reason reason = choose_reason(check);
    FileScope scope = check->run->scope;
    if (scope == SCOPE_ALL || (scope == SCOPE_RUN) == reason_is_run_time(&reason)) {
        vec_push(&decision->reasons, reason);
        decision->kind = DECISION_EXCLUDE;
        return NULL;
    }
    reason_free(&reason);
    return scope == SCOPE_RUN && !recorded(check, false) ? "it did not build, so it could not run"
                                                         : NULL;
}

static void keep_reasons(const EntryCheck *check, Decision *decision) {
    vec_each (reason, &check->entry->reasons)
        if (concerns(reason, check->run->configuration))
            vec_push(&decision->reasons, reason_copy(reason));
}

static bool is_named_by(const Entry *entry, const char *configuration) {
    vec_each (reason, &entry->reasons)
        if (configuration && str_equal(reason->configuration, configuration))
            return true;
    return false;
}

static const char *check_entry(const EntryCheck *check, Decision *decision) {
    if (check->record)
        return check->record->excluded ? check_failure(check, decision) : doubt_about_pass(check);
    bool irrelevant = names_have(&check->results->names, check->name) &&
                      !is_named_by(check->entry, check->run->configuration);
    return irrelevant ? NULL : "this configuration has no such category";
}

bool result_set_covers(const ResultSet *results, const Reason *reason) {
    vec_each (run, &results->configurations)
        if (concerns(reason, run->configuration))
            return true;
    return false;
}

Decision decide_entry(const ResultSet *results, const Entries *entries, const char *name) {
    const Entry *found = entries_find(entries, name), none = {0}, *entry = found ? found : &none;
    Decision decision = {.kind = DECISION_DROP};
    vec_each (run, &results->configurations) {
        EntryCheck check = {results, run, entries, name, entry, map_get(&run->records, name)};
        const char *doubt = check_entry(&check, &decision);
        if (doubt) {
            decision.why_not_tried = doubt;
            keep_reasons(&check, &decision);
        }
    }
    vec_each (reason, &entry->reasons)
        if (!results->whole_matrix && !result_set_covers(results, reason)) {
            decision.why_not_tried = "it failed under another configuration";
            vec_push(&decision.reasons, reason_copy(reason));
        }
    if (decision.kind == DECISION_DROP && decision.why_not_tried)
        decision.kind = DECISION_NOT_TRIED;
    return decision;
}
