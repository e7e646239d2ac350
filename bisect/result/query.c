#include "bisect/result/query.h"

#include "base/str.h"

enum { SHORT_ID = 12, FULL_ID = 40 };

static char *cause_key(const Finding *finding) {
    return str_format("%s\n%s\n%s", str_or(finding->class, ""), finding_identity(finding),
                      str_or(finding_culprit(finding), ""));
}

Causes causes_of(const Result *result) {
    Causes causes = {0};
    /* Narrowed sources and cases are minimal only for their own finding, so those stay apart. */
    bool apart = command_is(result, "narrow");
    vec_each_pointer (finding, &result->findings) {
        char *key = cause_key(finding);
        Cause *cause = apart ? NULL : map_get(&causes.by_key, key);
        if (!cause) {
            cause = mem_alloc(1, sizeof *cause);
            vec_push(&causes.all, cause);
            cause->number = causes.all.count;
            map_put(&causes.by_key, key, cause);
        }
        vec_push(&cause->findings, finding);
        free(key);
    }
    return causes;
}

const Cause *causes_find(const Causes *causes, const Finding *finding) {
    char *key = cause_key(finding);
    const Cause *cause = map_get(&causes->by_key, key);
    free(key);
    return cause;
}

void causes_free(Causes *causes) {
    vec_each_pointer (cause, &causes->all) {
        vec_free(&cause->findings);
        free(cause);
    }
    vec_free(&causes->all);
    map_free(&causes->by_key, NULL);
}

Map findings_by_category(const Result *result) {
    Map findings = {0};
    vec_each_pointer (finding, &result->findings)
        vec_each (name, &finding->categories) {
            FindingRefs *list = map_get(&findings, *name);
            if (!list) {
                list = mem_alloc(1, sizeof *list);
                map_put(&findings, *name, list);
            }
            vec_push(list, finding);
        }
    return findings;
}

static void release_list(void *list) {
    vec_free((FindingRefs *)list);
    free(list);
}

void findings_by_category_free(Map *findings) {
    map_free(findings, release_list);
}

Map categories_by_name(const Result *result) {
    Map categories = {0};
    vec_each_pointer (category, &result->categories)
        map_put(&categories, str_or(category->name, ""), category);
    return categories;
}

CategoryStatus category_status(const Map *categories, const char *name) {
    const Category *category = map_get(categories, name);
    return category ? category->status : CATEGORY_UNSTATED;
}

ResultRefs configurations_of(const Result *result) {
    ResultRefs list = {0};
    vec_each_pointer (configuration, &result->configurations)
        vec_push(&list, configuration);
    if (!list.count)
        vec_push(&list, result);
    return list;
}

bool command_is(const Result *result, const char *command) {
    return str_equal(str_or(result->command, "categories"), command);
}

bool searches_history(const Result *result) {
    return command_is(result, "commits") || command_is(result, "toolchains");
}

bool is_gate(const Result *result) {
    return command_is(result, "gate") || command_is(result, "triage");
}

bool isolates_categories(const Result *result) {
    return command_is(result, "categories") || command_is(result, "exclude") || is_gate(result);
}

bool suite_kind_is(const Result *result, const char *kind) {
    return result->suite && str_equal(result->suite->kind, kind);
}

const char *unit_noun(const Result *result) {
    if (suite_kind_is(result, "lit"))
        return "test";
    return suite_kind_is(result, "command") ? "unit" : "category";
}

const char *finding_identity(const Finding *finding) {
    return str_or(finding->signature, str_or(finding->message, ""));
}

const char *finding_culprit(const Finding *finding) {
    return finding->regression.commit ? finding->regression.commit : finding->regression.toolchain;
}

char *finding_categories(const Finding *finding, const Result *result) {
    return strlist_join(&finding->categories, searches_history(result) ? ", " : " + ");
}

int short_id_length(const char *id) {
    size_t length = strlen(id);
    return length == FULL_ID && strspn(id, "0123456789abcdef") == length ? SHORT_ID : (int)length;
}
