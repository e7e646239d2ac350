/* A finding is the same as before when its configuration, signature and categories are. One that
 * is gone counts as mended only if this run would have shown it. */
#include "bisect/report/baseline.h"

#include "base/str.h"
#include "bisect/report/older_baseline.h"
#include "bisect/result/query.h"

static char *identity_of(const Finding *finding) {
    StrList names = {0};
    strlist_add_all(&names, &finding->categories);
    strlist_sort(&names);
    strlist_add(&names, finding_identity(finding));
    char *identity = strlist_join(&names, "\n");
    strlist_free(&names);
    return identity;
}

static Map findings_by_identity(const Result *result) {
    Map findings = {0};
    vec_each_pointer (finding, &result->findings) {
        char *identity = identity_of(finding);
        map_put(&findings, identity, finding);
        free(identity);
    }
    return findings;
}

static bool is_among(const Map *findings, const Finding *finding) {
    char *identity = identity_of(finding);
    bool found = map_get(findings, identity) != NULL;
    free(identity);
    return found;
}

static void add_brief(Findings *list, const Finding *finding, const Result *part) {
    const Finding brief = {.class = finding->class,
                           .stage = finding->stage,
                           .message = finding->message,
                           .signature = finding->signature,
                           .categories = finding->categories,
                           .configuration = part->configuration};
    vec_push(list, finding_copy(&brief));
}

/* One configuration of the run that is compared with the baseline. */
typedef struct {
    const Result *result;
    Map categories, findings;
} Current;

static bool category_passed(const Current *current, const char *name, bool built_alone) {
    if (!result_lists_categories(current->result))
        return current->result->status != RESULT_INCONCLUSIVE && !map_get(&current->findings, name);
    CategoryStatus status = category_status(&current->categories, name);
    return status == CATEGORY_PASSED || (built_alone && status == CATEGORY_CONFLICTS);
}

static bool was_mended(const Finding *finding, const Result *earlier, const Current *current) {
    bool at_run_time = finding->stage == STAGE_RUN;
    if (at_run_time && earlier->ran == FLAG_TRUE && current->result->ran != FLAG_TRUE)
        return false;
    if (!finding->categories.count)
        return current->result->status != RESULT_INCONCLUSIVE;
    bool alone = finding->categories.count == 1;
    if (!alone && isolates_categories(earlier) && !current->result->verified)
        return false;
    vec_each (name, &finding->categories)
        if (!category_passed(current, *name, alone && !at_run_time))
            return false;
    return true;
}

/* `result` is NULL for a configuration that was not run this time. */
static void record_gone(Baseline *baseline, const Result *earlier, const Result *result) {
    if (!result) {
        vec_each_pointer (finding, &earlier->findings)
            add_brief(&baseline->unsettled, finding, earlier);
        return;
    }
    Map present = findings_by_identity(result);
    Current current = {result, categories_by_name(result), findings_by_category(result)};
    vec_each_pointer (finding, &earlier->findings)
        if (!is_among(&present, finding))
            add_brief(was_mended(finding, earlier, &current) ? &baseline->mended
                                                             : &baseline->unsettled,
                      finding, earlier);
    map_free(&present, NULL);
    map_free(&current.categories, NULL);
    findings_by_category_free(&current.findings);
}

/* Compares those findings of `result` that belong to its configuration `part`. `earlier` is NULL if
 * the baseline lacks that configuration. */
static void record_present(Result *result, const Result *part, const Result *earlier,
                           const Map *undecided) {
    Map known = earlier ? findings_by_identity(earlier) : (Map){0};
    vec_each_pointer (finding, &result->findings) {
        if (finding->configuration && !str_equal(finding->configuration, part->configuration))
            continue;
        bool is_new = !is_among(&known, finding);
        if (is_new && map_get(undecided, finding_identity(finding))) {
            strlist_add(
                &finding->notes,
                "Whether this is new cannot be told: the baseline comes from a version that "
                "gave one finding for the whole program, and its log is gone.");
            continue;
        }
        finding->is_new = optional_flag(is_new);
        add_brief(is_new ? &result->baseline->added : &result->baseline->unchanged, finding, part);
    }
    map_free(&known, NULL);
}

/* The one of `others` that has the configuration of `part`. Two results that are no matrices are
 * also compared when only one of them has a name. */
static const Result *counterpart(const Result *part, const ResultRefs *own,
                                 const ResultRefs *others) {
    bool single = own->count == 1 && others->count == 1;
    vec_each_pointer (other, others)
        if (str_equal(part->configuration, other->configuration) ||
            (single && (!part->configuration || !other->configuration)))
            return other;
    return NULL;
}

void baseline_compare(Result *result, const Result *earlier) {
    struct_free(&BASELINE_TYPE, result->baseline);
    result->baseline = mem_alloc(1, sizeof *result->baseline);
    ResultRefs now = configurations_of(result), before = configurations_of(earlier);
    vec_each_pointer (part, &now) {
        const Result *stored = counterpart(part, &now, &before);
        Map undecided = {0};
        Result *translated = stored ? older_baseline_translate(stored, part, &undecided) : NULL;
        record_present(result, part, translated, &undecided);
        if (translated)
            record_gone(result->baseline, translated, part);
        map_free(&undecided, NULL);
        result_free(translated);
    }
    vec_each_pointer (part, &before)
        if (!counterpart(part, &before, &now))
            record_gone(result->baseline, part, NULL);
    vec_free(&now);
    vec_free(&before);
}
