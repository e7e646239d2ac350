#include "bisect/result/reading.h"

#include <math.h>

#include "base/str.h"

enum { SHORT_ID = 12, FULL_ID = 40 };
static const double LARGEST_NUMBER = 1e9;

static char *cause_key(const cJSON *finding) {
    const char *culprit = finding_culprit(finding);
    return str_format("%s\n%s\n%s", json_text_or(finding, "class", ""),
                      json_text_or(finding, "signature", json_text_or(finding, "message", "")),
                      culprit ? culprit : "");
}

Causes causes_of(const cJSON *result) {
    Causes causes = {0};
    /* Narrowed sources and cases are minimal only for their own finding. */
    bool apart = command_is(result, "narrow");
    json_each (finding, json_get(result, "findings")) {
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

const Cause *causes_find(const Causes *causes, const cJSON *finding) {
    char *key = cause_key(finding);
    const Cause *cause = map_get(&causes->by_key, key);
    free(key);
    return cause;
}

void causes_free(Causes *causes) {
    vec_each (cause, &causes->all) {
        vec_free(&(*cause)->findings);
        free(*cause);
    }
    vec_free(&causes->all);
    map_free(&causes->by_key, NULL);
}

Map findings_by_category(const cJSON *result) {
    Map findings = {0};
    json_each (finding, json_get(result, "findings"))
        json_each (name, json_get(finding, "categories")) {
            if (!cJSON_IsString(name))
                continue;
            JsonList *list = map_get(&findings, name->valuestring);
            if (!list) {
                list = mem_alloc(1, sizeof *list);
                map_put(&findings, name->valuestring, list);
            }
            vec_push(list, finding);
        }
    return findings;
}

static void release_list(void *list) {
    vec_free((JsonList *)list);
    free(list);
}

void findings_by_category_free(Map *findings) {
    map_free(findings, release_list);
}

Map categories_by_name(const cJSON *result) {
    Map categories = {0};
    json_each (category, json_get(result, "categories"))
        map_put(&categories, json_text_or(category, "name", ""), category);
    return categories;
}

JsonList configurations_of(const cJSON *result) {
    JsonList list = {0};
    json_each (configuration, json_get(result, "configurations"))
        vec_push(&list, configuration);
    if (!list.count)
        vec_push(&list, result);
    return list;
}

bool command_is(const cJSON *result, const char *command) {
    return str_equal(json_text_or(result, "command", "categories"), command);
}

bool searches_history(const cJSON *result) {
    return command_is(result, "commits") || command_is(result, "toolchains");
}

bool isolates_categories(const cJSON *result) {
    return command_is(result, "categories") || command_is(result, "exclude");
}

const char *unit_noun(const cJSON *result) {
    const char *kind = json_text(json_get(result, "suite"), "kind");
    if (str_equal(kind, "lit"))
        return "test";
    return str_equal(kind, "command") ? "unit" : "category";
}

const char *finding_culprit(const cJSON *finding) {
    const char *commit = json_text(finding, "commit");
    return commit ? commit : json_text(finding, "toolchain");
}

char *finding_categories(const cJSON *finding, const cJSON *result) {
    StrList names = json_strings(json_get(finding, "categories"));
    char *joined = strlist_join(&names, searches_history(result) ? ", " : " + ");
    strlist_free(&names);
    return joined;
}

int short_id_length(const char *id) {
    size_t length = strlen(id);
    return length == FULL_ID && strspn(id, "0123456789abcdef") == length ? SHORT_ID : (int)length;
}

double seconds_at(const cJSON *object, const char *key) {
    return fmin(fmax(json_number(object, key, 0), 0), LARGEST_NUMBER);
}

size_t count_at(const cJSON *object, const char *key) {
    return (size_t)seconds_at(object, key);
}
