/* Any bytes as an exclude file, and as a finding's message: reading loses no byte, an edit keeps or
 * quotes people's comments, and a second edit changes nothing. */
#include <stdint.h>

#include "base/json.h"
#include "base/str.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/lint.h"

static const char RESULT[] =
    "{\"ran\": true, \"verified\": true, \"exclude\": [\"usm\", \"queue\"], \"categories\": ["
    "{\"name\": \"usm\", \"status\": \"failed\"}, {\"name\": \"queue\", \"status\": \"conflicts\"},"
    "{\"name\": \"id\", \"status\": \"conflicts\"}, {\"name\": \"item\", \"status\": \"untried\"}],"
    "\"findings\": [{\"class\": \"test-crash\", \"stage\": \"run\", \"categories\": [\"usm\"]},"
    "{\"class\": \"link-error\", \"stage\": \"link\", \"categories\": [\"id\", \"queue\"]}]}";

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check_edit(const ExcludeList *list, const Edit *edit, const ResultSet *results) {
    char *once = list_bytes(&edit->list), *notes = strlist_join(&edit->notes, "\n");
    vec_each (line, &list->lines)
        if (line->kind == LINE_COMMENT || line->kind == LINE_PIN)
            require(strstr(once, line->text) || strstr(notes, line->text));
    ExcludeList reread;
    Edit again;
    require(list_parse(once, "file", &reread, &(Error){0}));
    require(edit_make(&reread, NULL, results, "file", &again, &(Error){0}));
    char *twice = list_bytes(&again.list);
    require(str_equal(once, twice));
    free(twice);
    edit_free(&again);
    list_free(&reread);
    free(notes);
    free(once);
}

static void lint(const ExcludeList *list, const Names *names, bool complete) {
    FileUpdate file = {.problems = lint_list(list, names, complete)};
    struct_clear(&FILE_UPDATE_TYPE, &file);
}

static void check_list(const ExcludeList *list, const char *bytes) {
    char *same = list_bytes(list);
    require(str_equal(same, bytes));
    cJSON *json = cJSON_Parse(RESULT);
    Result *result = struct_from_json(&RESULT_TYPE, json);
    cJSON_Delete(json);
    findings_first(&result->findings)->message = str_dup(bytes);
    ResultSet results = {0};
    result_set_add(&results, result, SCOPE_ALL);
    lint(list, &results.names, true);
    lint(list, &(Names){0}, false);
    Edit edit;
    if (edit_make(list, NULL, &results, "file", &edit, &(Error){0}))
        check_edit(list, &edit, &results);
    edit_free(&edit);
    result_set_free(&results);
    result_free(result);
    free(same);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = str_slice((const char *)data, size);
    ExcludeList list;
    if (list_parse(bytes, "file", &list, &(Error){0}))
        check_list(&list, bytes);
    list_free(&list);
    free(bytes);
    return 0;
}
