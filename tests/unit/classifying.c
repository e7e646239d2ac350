#include "tests/unit/classifying.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/str.h"
#include "tests/unit/check.h"

int classifying_setup(void **state) {
    *state = rules_load(NULL, &(Error){0});
    return *state ? 0 : -1;
}

int classifying_teardown(void **state) {
    rules_free(*state);
    return 0;
}

Findings classify_text(Rules *rules, const char *text, LogContext context) {
    int descriptor = memfd_create("log", 0);
    assert_true(file_write_all(descriptor, text, strlen(text)));
    char *path = str_format("/proc/self/fd/%d", descriptor);
    Error error = {0};
    Findings findings = {0};
    classify_log(rules, path, &context, &findings, &error);
    free(path);
    close(descriptor);
    assert_string_equal(error.message, "");
    return findings;
}

static char *show_value(const cJSON *value) {
    if (cJSON_IsArray(value)) {
        StrList items = json_strings(value);
        char *joined = strlist_join(&items, ",");
        strlist_free(&items);
        return joined;
    }
    if (cJSON_IsNumber(value))
        return str_format("%d", value->valueint);
    return str_dup(cJSON_IsString(value) ? value->valuestring : cJSON_IsTrue(value) ? "true" : "-");
}

char *findings_show(Findings findings, const char *member) {
    StrList values = {0};
    vec_each_pointer (finding, &findings) {
        cJSON *json = struct_to_json(&FINDING_TYPE, finding);
        strlist_take(&values, show_value(json_get(json, member)));
        cJSON_Delete(json);
    }
    char *joined = strlist_join(&values, " | ");
    strlist_free(&values);
    findings_free(&findings);
    return joined;
}
