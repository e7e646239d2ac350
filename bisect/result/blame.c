#include "bisect/result/blame.h"

#include "base/map.h"
#include "base/str.h"

enum { FEWEST_FOR_A_PATTERN = 3, MOST_NOTES = 10 };

/* Device errors come in the words of whichever test met them, so they all count as one. */
static const char *cause_of(const Finding *finding) {
    if (finding_is(finding, "device-error"))
        return "device-error";
    return str_or(finding->cause, str_or(finding->signature, ""));
}

/* Findings of no build or run stage count as later than all of those. */
static Stage stage_reached(const Finding *finding) {
    return finding->stage < STAGE_COMPILE ? STAGE_COMMAND : finding->stage;
}

static void note_finding(Result *result, const Finding *finding) {
    char *names = strlist_join(&finding->categories, " with ");
    result_add_note(result, "Seen too, but not judged until this is mended: %s: %s: %.200s", names,
                    str_or(finding->class, ""), str_or(finding->message, ""));
    free(names);
}

void blame_nobody(Result *result, const char *reason) {
    Findings kept = {0};
    size_t dropped = 0;
    vec_each_pointer (finding, &result->findings) {
        if (!finding->categories.count) {
            vec_push(&kept, finding);
            continue;
        }
        if (dropped++ < MOST_NOTES)
            note_finding(result, finding);
        finding_free(finding);
    }
    vec_free(&result->findings);
    result->findings = kept;
    if (dropped > MOST_NOTES)
        result_add_note(result, "And %zu more.", dropped - MOST_NOTES);
    vec_each_pointer (category, &result->categories)
        if (category->status == CATEGORY_FAILED || category->status == CATEGORY_CONFLICTS)
            category->status = CATEGORY_UNTRIED;
    strlist_free(&result->exclude);
    result->verified = false;
    result->minimal = MINIMAL_UNSTATED;
    result_set_inconclusive(result, "%s", reason);
}

/* Lists the categories that fail at this stage. Returns whether there are enough of them, they all
 * have the same root cause, and no category got further. */
static bool fail_alike(const Result *result, const Map *root_causes, Stage stage, StrList *names) {
    const char *cause = NULL;
    vec_each_pointer (category, &result->categories) {
        const char *name = str_or(category->name, "");
        const Finding *finding = map_get(root_causes, name);
        if (category->status == CATEGORY_PASSED || category->status == CATEGORY_CONFLICTS)
            return false;
        if (!finding || stage_reached(finding) < stage)
            continue;
        if (stage_reached(finding) > stage || (cause && !str_equal(cause, cause_of(finding))))
            return false;
        cause = cause_of(finding);
        strlist_add(names, name);
    }
    return names->count >= FEWEST_FOR_A_PATTERN;
}

/* Puts a copy of `example` that blames no category in the place of all findings of its stage. */
static void replace_by_one_finding(Result *result, const Finding *example, const StrList *names) {
    Finding *common = finding_copy(example);
    strlist_free(&common->categories);
    strlist_free(&common->affected);
    strlist_add_all(&common->affected, names);
    Findings kept = {0};
    vec_push(&kept, common);
    vec_each_pointer (finding, &result->findings) {
        if (finding->stage == common->stage)
            finding_free(finding);
        else
            vec_push(&kept, finding);
    }
    vec_free(&result->findings);
    result->findings = kept;
    char *reason =
        str_format("all %zu categories that got to the %s stage fail there in the same way, so "
                   "the toolchain or the machine is at fault",
                   names->count, stage_name(common->stage));
    blame_nobody(result, reason);
    free(reason);
}

void blame_review(Result *result) {
    Map root_causes = {0};
    vec_each_pointer (finding, &result->findings)
        if (finding->categories.count == 1 && !map_get(&root_causes, finding->categories.items[0]))
            map_put(&root_causes, finding->categories.items[0], finding);
    bool found = false;
    for (Stage stage = STAGE_COMPILE; stage <= STAGE_RUN && !found; stage++) {
        StrList names = {0};
        found = fail_alike(result, &root_causes, stage, &names);
        if (found)
            replace_by_one_finding(result, map_get(&root_causes, names.items[0]), &names);
        strlist_free(&names);
    }
    map_free(&root_causes, NULL);
}
