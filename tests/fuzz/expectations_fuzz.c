/* Any bytes as an expectations file: an edited file can be read again, it lists each case that
 * failed, and a second edit adds and removes nothing. */
#include <stdint.h>

#include "base/json.h"
#include "base/str.h"
#include "bisect/exclude/edit_expectations.h"
#include "bisect/exclude/expectations.h"

static const char RESULT[] =
    "{\"ran\": true, \"verified\": true, \"categories\": ["
    "{\"name\": \"usm\", \"status\": \"failed\", \"confined\": true, \"passed_cases\": [\"gone\"]},"
    "{\"name\": \"queue\", \"status\": \"passed\", \"passed_cases\": [\"waits\"]}],"
    "\"cases\": [{\"category\": \"usm\", \"name\": \"adds, two\", \"status\": \"crash\"}]}";

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check_edit(const Edit *edit, const ResultSet *results) {
    char *bytes = list_bytes(&edit->list);
    ExcludeList reread;
    Edit again;
    require(list_parse(bytes, "file", &reread, &(Error){0}));
    KnownCases known = expectations_known(&reread, 2);
    require(known_case_find(&known, "usm", "adds, two"));
    require(edit_expectations(&reread, NULL, results, "file", &again, &(Error){0}));
    require(!again.added.count && !again.removed.count);
    edit_free(&again);
    known_cases_free(&known);
    list_free(&reread);
    free(bytes);
}

static void check_list(const ExcludeList *list) {
    cJSON *json = cJSON_Parse(RESULT);
    Result *result = struct_from_json(&RESULT_TYPE, json);
    cJSON_Delete(json);
    ResultSet results = {0};
    result_set_add(&results, result, SCOPE_ALL);
    FileUpdate file = {.problems = expectations_lint(list, &results.names)};
    struct_clear(&FILE_UPDATE_TYPE, &file);
    Edit edit;
    if (edit_expectations(list, NULL, &results, "file", &edit, &(Error){0}))
        check_edit(&edit, &results);
    edit_free(&edit);
    result_set_free(&results);
    result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = str_slice((const char *)data, size);
    ExcludeList list;
    if (list_parse(bytes, "file", &list, &(Error){0}))
        check_list(&list);
    list_free(&list);
    free(bytes);
    return 0;
}
