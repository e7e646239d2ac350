/* A finding is the same as before when its configuration, signature and categories are. One that
 * is gone counts as mended only if this run would have shown it. */
#include "bisect/report/baseline.h"

#include "base/str.h"
#include "bisect/result/reading.h"
#include "bisect/result/result.h"

static char *identity_of(const cJSON *finding) {
    StrList names = json_strings(json_get(finding, "categories"));
    strlist_sort(&names);
    strlist_add(&names, json_text_or(finding, "signature", json_text_or(finding, "message", "")));
    char *identity = strlist_join(&names, "\n");
    strlist_free(&names);
    return identity;
}

static Map findings_by_identity(const cJSON *result) {
    Map findings = {0};
    json_each (finding, json_get(result, "findings")) {
        char *identity = identity_of(finding);
        map_put(&findings, identity, finding);
        free(identity);
    }
    return findings;
}

static bool is_among(const Map *findings, const cJSON *finding) {
    char *identity = identity_of(finding);
    bool found = map_get(findings, identity) != NULL;
    free(identity);
    return found;
}

static void record(cJSON *baseline, const char *list, const cJSON *finding, const cJSON *part) {
    static const char *const KEYS[] = {"class", "stage", "message", "signature", "categories"};
    cJSON *brief = json_push(json_array_at(baseline, list), json_object());
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (json_get(finding, KEYS[i]))
            json_set(brief, KEYS[i], json_copy(json_get(finding, KEYS[i])));
    json_set_text(brief, "configuration", json_text(part, "configuration"));
}

typedef struct {
    const cJSON *result; /* NULL for a configuration that was not run */
    Map categories, findings;
} Tonight;

static bool category_cleared(const Tonight *tonight, const char *name, bool built_alone) {
    if (!json_get(tonight->result, "categories"))
        return !result_is_inconclusive(tonight->result) && !map_get(&tonight->findings, name);
    const char *status = json_text(map_get(&tonight->categories, name), "status");
    return str_equal(status, "passed") || (built_alone && str_equal(status, "conflicts"));
}

static bool was_mended(const cJSON *finding, const cJSON *earlier, const Tonight *tonight) {
    const cJSON *names = json_get(finding, "categories");
    bool at_run_time = str_equal(json_text(finding, "stage"), "run");
    if (!tonight->result ||
        (at_run_time && json_flag(earlier, "ran") && !json_flag(tonight->result, "ran")))
        return false;
    if (!json_count(names))
        return !result_is_inconclusive(tonight->result);
    bool alone = json_count(names) == 1;
    if (!alone && isolates_categories(earlier) && !json_flag(tonight->result, "verified"))
        return false;
    json_each (name, names)
        if (!cJSON_IsString(name) ||
            !category_cleared(tonight, name->valuestring, alone && !at_run_time))
            return false;
    return true;
}

static void record_gone(cJSON *baseline, const cJSON *earlier, const cJSON *result) {
    Map present = findings_by_identity(result);
    Tonight tonight = {result, categories_by_name(result), findings_by_category(result)};
    json_each (finding, json_get(earlier, "findings"))
        if (!is_among(&present, finding))
            record(baseline, was_mended(finding, earlier, &tonight) ? "mended" : "unsettled",
                   finding, earlier);
    map_free(&present, NULL);
    map_free(&tonight.categories, NULL);
    findings_by_category_free(&tonight.findings);
}

/* `shown` are the findings of `part`, or a matrix's, of which those of `part` are compared. */
static void record_present(cJSON *baseline, const cJSON *shown, const cJSON *part,
                           const cJSON *earlier) {
    Map known = findings_by_identity(earlier);
    json_each (finding, shown) {
        const char *configuration = json_text(finding, "configuration");
        if (!cJSON_IsObject(finding) ||
            (configuration && !str_equal(configuration, json_text(part, "configuration"))))
            continue;
        bool fresh = !is_among(&known, finding);
        json_set_flag(finding, "new", fresh);
        record(baseline, fresh ? "new" : "unchanged", finding, part);
    }
    map_free(&known, NULL);
}

/* Two lone results are compared also where only one has a name. */
static const cJSON *counterpart(const cJSON *part, const JsonList *own, const JsonList *others) {
    const char *name = json_text(part, "configuration");
    vec_each (other, others) {
        const char *theirs = json_text(*other, "configuration");
        if (str_equal(name, theirs) ||
            (own->count == 1 && others->count == 1 && (!name || !theirs)))
            return *other;
    }
    return NULL;
}

void baseline_compare(cJSON *result, const cJSON *earlier) {
    static const char *const LISTS[] = {"new", "mended", "unchanged", "unsettled"};
    cJSON *baseline = json_set(result, "baseline", json_object());
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        json_array_at(baseline, LISTS[i]);
    JsonList now = configurations_of(result), before = configurations_of(earlier);
    vec_each (part, &now)
        record_present(baseline, json_get(result, "findings"), *part,
                       counterpart(*part, &now, &before));
    vec_each (part, &before)
        record_gone(baseline, *part, counterpart(*part, &before, &now));
    vec_free(&now);
    vec_free(&before);
}
