#include "bisect/categories/blame.h"

#include "base/map.h"
#include "base/str.h"
#include "bisect/result/result.h"

static const char *const STAGES[] = {"compile", "link", "run"};
enum { FEWEST_FOR_A_PATTERN = 3, MOST_SET_ASIDE = 10 };

static size_t stage_of(const cJSON *finding) {
    size_t stage = 0;
    while (stage < COUNT_OF(STAGES) && !str_equal(json_text(finding, "stage"), STAGES[stage]))
        stage++;
    return stage;
}

static const char *lone_category(const cJSON *finding) {
    const cJSON *first = json_first(json_get(finding, "categories"));
    return first && !first->next ? cJSON_GetStringValue(first) : NULL;
}

/* Device errors come in the words of whichever test met them. */
static const char *cause_of(const cJSON *finding) {
    if (str_equal(json_text(finding, "class"), "device-error"))
        return "device-error";
    return json_text_or(finding, "cause", json_text_or(finding, "signature", ""));
}

void blame_nobody(cJSON *result, const char *reason) {
    cJSON *findings = json_array_at(result, "findings");
    size_t set_aside = 0;
    for (cJSON *finding = json_first(findings), *next; finding; finding = next) {
        next = finding->next;
        StrList names = json_strings(json_get(finding, "categories"));
        char *joined = strlist_join(&names, " with ");
        if (names.count && set_aside++ < MOST_SET_ASIDE)
            result_add_note(result, "Seen too, but not judged until this is mended: %s: %s: %.200s",
                            joined, json_text_or(finding, "class", ""),
                            json_text_or(finding, "message", ""));
        if (names.count)
            cJSON_Delete(cJSON_DetachItemViaPointer(findings, finding));
        free(joined);
        strlist_free(&names);
    }
    if (set_aside > MOST_SET_ASIDE)
        result_add_note(result, "And %zu more.", set_aside - MOST_SET_ASIDE);
    json_each (category, json_get(result, "categories")) {
        const char *status = json_text(category, "status");
        if (str_equal(status, "failed") || str_equal(status, "conflicts"))
            json_set_text(category, "status", "untried");
    }
    json_set(result, "exclude", json_array());
    json_set_flag(result, "verified", false);
    cJSON_DeleteItemFromObjectCaseSensitive(result, "minimal");
    result_set_inconclusive(result, "%s", reason);
}

/* The root causes of the categories that fail at this stage, if they are all one and no category
 * got further. */
static bool gather_pattern(const cJSON *result, const Map *root_causes, size_t stage,
                           StrList *names) {
    const char *cause = NULL;
    json_each (category, json_get(result, "categories")) {
        const char *name = json_text_or(category, "name", ""),
                   *status = json_text(category, "status");
        const cJSON *finding = map_get(root_causes, name);
        if (str_equal(status, "passed") || str_equal(status, "conflicts"))
            return false;
        if (!finding || stage_of(finding) < stage)
            continue;
        if (stage_of(finding) > stage || (cause && !str_equal(cause, cause_of(finding))))
            return false;
        cause = cause_of(finding);
        strlist_add(names, name);
    }
    return names->count >= FEWEST_FOR_A_PATTERN;
}

static void blame_pattern(cJSON *result, cJSON *example, const StrList *names) {
    cJSON *findings = json_array_at(result, "findings"), *kept = json_copy(example);
    char *reason =
        str_format("all %zu categories that got to the %s stage fail there in the same way, so "
                   "the toolchain or the machine is at fault",
                   names->count, json_text(kept, "stage"));
    for (cJSON *finding = json_first(findings), *next; finding; finding = next) {
        next = finding->next;
        if (stage_of(finding) == stage_of(kept))
            cJSON_Delete(cJSON_DetachItemViaPointer(findings, finding));
    }
    json_set(kept, "categories", json_array());
    json_set_strings(kept, "affected", names);
    cJSON_InsertItemInArray(findings, 0, kept);
    blame_nobody(result, reason);
    free(reason);
}

void blame_review(cJSON *result) {
    Map root_causes = {0};
    json_each (finding, json_get(result, "findings"))
        if (lone_category(finding) && !map_get(&root_causes, lone_category(finding)))
            map_put(&root_causes, lone_category(finding), finding);
    bool found = false;
    for (size_t stage = 0; stage < COUNT_OF(STAGES) && !found; stage++) {
        StrList names = {0};
        found = gather_pattern(result, &root_causes, stage, &names);
        if (found)
            blame_pattern(result, map_get(&root_causes, names.items[0]), &names);
        strlist_free(&names);
    }
    map_free(&root_causes, NULL);
}
