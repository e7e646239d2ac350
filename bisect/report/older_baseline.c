#include "bisect/report/older_baseline.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/result/query.h"
#include "classify/older_findings.h"

typedef struct {
    Rules *rules;
    const Result *earlier;
    Map by_categories; /* of Findings, borrowed from today's result */
    Map logs;          /* the absolute paths of today's */
    Map *undecided;
} Translation;

static char *categories_key(const Finding *finding) {
    StrList names = {0};
    strlist_add_all(&names, &finding->categories);
    strlist_sort(&names);
    char *key = strlist_join(&names, "\n");
    strlist_free(&names);
    return key;
}

/* Under `classify` it is the rules that name the categories, so those may have changed too. */
static bool rules_name_categories(const Translation *translation) {
    return str_equal(translation->earlier->command, "classify");
}

static Findings *findings_like(Translation *translation, const Finding *finding) {
    char *key = rules_name_categories(translation) ? str_dup("") : categories_key(finding);
    Findings *findings = map_get(&translation->by_categories, key);
    if (!findings)
        map_put(&translation->by_categories, key, findings = mem_alloc(1, sizeof *findings));
    free(key);
    return findings;
}

static void free_borrowed(void *findings) {
    vec_free((Findings *)findings);
    free(findings);
}

static char *log_of(const Finding *finding, const Result *result) {
    const char *folder = result->invocation ? result->invocation->folder : NULL;
    char *joined = path_join(str_or(folder, "."), str_or(finding->log, ""));
    char *absolute = path_absolute(joined);
    free(joined);
    return absolute;
}

static void add_signed_as(const Translation *translation, Findings *translated,
                          const Finding *stored, const Finding *current) {
    Finding *copy = finding_copy(stored);
    str_set(&copy->signature, str_dup(current->signature));
    if (rules_name_categories(translation)) {
        strlist_free(&copy->categories);
        strlist_add_all(&copy->categories, &current->categories);
    }
    vec_push(translated, copy);
}

/* A fresh state folder numbers its logs as the earlier one did, so a path may now be today's. */
static bool add_from_log(Translation *translation, const Finding *stored, Findings *translated) {
    Finding *located = finding_copy(stored);
    str_set(&located->log, log_of(stored, translation->earlier));
    Findings again = map_get(&translation->logs, located->log)
                         ? (Findings){0}
                         : finding_read_again(translation->rules, located);
    vec_each_pointer (finding, &again)
        add_signed_as(translation, translated, stored, finding);
    bool read = again.count > 0;
    findings_free(&again);
    finding_free(located);
    return read;
}

static bool in_other_categories(const Finding *left, const Finding *right) {
    return left->categories.count && right->categories.count &&
           !strlist_has(&left->categories, right->categories.items[0]);
}

static const Finding *counterpart_of(Translation *translation, const Finding *stored,
                                     const Findings *candidates) {
    const Finding *best = NULL;
    Likeness best_likeness = LIKENESS_NONE;
    vec_each_pointer (current, candidates) {
        if (in_other_categories(stored, current))
            continue;
        if (str_equal(stored->signature, current->signature))
            return current;
        Likeness likeness = finding_likeness(translation->rules, stored, current);
        if (likeness > best_likeness) {
            best = current;
            best_likeness = likeness;
        }
    }
    return best;
}

static bool in_one_program(const Finding *left, const Finding *right) {
    return str_equal(left->target, right->target) && !in_other_categories(left, right);
}

/* Rules that could not tell a program's cases apart gave one finding for all that failed. */
static void note_undecided(Translation *translation, const Finding *stored, const Finding *match,
                           const Findings *candidates) {
    if (strstr(str_or(stored->signature, ""), " in case "))
        return;
    vec_each_pointer (current, candidates)
        if (current != match && current->cases.count &&
            (in_one_program(current, match) ||
             strlist_has(&stored->cases, current->cases.items[0])))
            map_put(translation->undecided, finding_identity(current), current);
}

static void add_by_text(Translation *translation, const Finding *stored, Findings *translated) {
    const Findings *candidates = findings_like(translation, stored);
    const Finding *match = counterpart_of(translation, stored, candidates);
    add_signed_as(translation, translated, stored, match ? match : stored);
    if (match)
        note_undecided(translation, stored, match, candidates);
}

static bool any_is_signed_as(const Findings *findings, size_t from, const Findings *others) {
    for (size_t i = from; i < findings->count; i++)
        vec_each_pointer (other, others)
            if (str_equal(findings->items[i]->signature, other->signature))
                return true;
    return false;
}

/* A log that is read again lacks what the run knew of it, such as the signal or the user's rules.
 * So where that leads to none of today's findings, the texts are compared after all. */
static void translate(Translation *translation, const Finding *stored, Findings *translated) {
    const Findings *candidates = findings_like(translation, stored);
    size_t first = translated->count;
    if (!candidates->count || !findings_differ_in_rules(stored, candidates->items[0])) {
        vec_push(translated, finding_copy(stored));
        return;
    }
    if (add_from_log(translation, stored, translated) &&
        any_is_signed_as(translated, first, candidates))
        return;
    while (translated->count > first)
        finding_free(translated->items[--translated->count]);
    add_by_text(translation, stored, translated);
}

/* Several stored findings may have one log, which then gives the same findings for each. */
static void keep_once(Findings *kept, Findings *translated) {
    Map seen = {0};
    vec_each_pointer (finding, translated) {
        char *categories = categories_key(finding);
        char *key = str_format("%s\n%s", categories, finding_identity(finding));
        if (map_put(&seen, key, kept))
            finding_free(finding);
        else
            vec_push(kept, finding);
        free(key);
        free(categories);
    }
    map_free(&seen, NULL);
    vec_free(translated);
}

Result *older_baseline_translate(const Result *earlier, const Result *now, Map *undecided) {
    Result *copy = result_copy(earlier);
    Translation translation = {rules_load(NULL, &(Error){0}), earlier, .undecided = undecided};
    if (!translation.rules)
        return copy;
    vec_each_pointer (finding, &now->findings) {
        Findings *alike = findings_like(&translation, finding);
        vec_push(alike, finding);
        char *log = log_of(finding, now);
        map_put(&translation.logs, log, finding);
        free(log);
    }
    Findings translated = {0};
    vec_each_pointer (stored, &earlier->findings)
        translate(&translation, stored, &translated);
    findings_free(&copy->findings);
    keep_once(&copy->findings, &translated);
    map_free(&translation.by_categories, free_borrowed);
    map_free(&translation.logs, NULL);
    rules_free(translation.rules);
    return copy;
}
