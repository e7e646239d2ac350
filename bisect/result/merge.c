/* One result from several files: shards are joined within each configuration, and then the
 * configurations make a matrix. */
#include "bisect/result/merge.h"

#include <math.h>

#include "base/str.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

void merge_member(cJSON *whole, const cJSON *part, const char *key) {
    if (json_get(part, key))
        json_set(whole, key, json_copy(json_get(part, key)));
}

static void append_copies(cJSON *whole, const cJSON *part, const char *key) {
    json_each (item, json_get(part, key))
        json_push(json_array_at(whole, key), json_copy(item));
}

static void merge_status(cJSON *whole, const cJSON *part, const char *name) {
    if (result_is_inconclusive(part))
        result_set_inconclusive(whole, "%s: %s", name,
                                json_text_or(part, "reason", "it is inconclusive"));
    else if (!result_is_inconclusive(whole) && !str_equal(json_text(part, "status"), "clean"))
        json_set_text(whole, "status", "isolated");
}

static bool all_have_flag(const JsonList *parts, const char *key) {
    vec_each (part, parts)
        if (!json_flag(*part, key))
            return false;
    return parts->count;
}

static bool all_have_note(const JsonList *parts, const char *note) {
    vec_each (part, parts)
        if (!json_has_string(json_get(*part, "notes"), note))
            return false;
    return true;
}

/* A note that every part makes stands once; any other says whose it is. */
static void merge_notes(cJSON *whole, const JsonList *parts, const cJSON *part, const char *name) {
    json_each (note, json_get(part, "notes")) {
        if (!cJSON_IsString(note))
            continue;
        if (!all_have_note(parts, note->valuestring))
            result_add_note(whole, "%s: %s", name, note->valuestring);
        else if (part == parts->items[0])
            result_add_note(whole, "%s", note->valuestring);
    }
}

cJSON *merge_common(const JsonList *parts, char *(*name_of)(const cJSON *part)) {
    cJSON *whole =
        result_new(json_text_or(parts->count ? parts->items[0] : NULL, "command", "categories"));
    StrList excluded = {0};
    double confidence = 1;
    vec_each (part, parts) {
        char *name = name_of(*part);
        merge_status(whole, *part, name);
        merge_notes(whole, parts, *part, name);
        append_copies(whole, *part, "findings");
        append_copies(whole, *part, "files");
        json_each (entry, json_get(*part, "exclude"))
            if (cJSON_IsString(entry))
                strlist_add(&excluded, entry->valuestring);
        confidence *= fmin(1, fmax(0, json_number(*part, "confidence", 1)));
        free(name);
    }
    strlist_sort(&excluded);
    json_set_strings(whole, "exclude", &excluded);
    strlist_free(&excluded);
    json_set_flag(whole, "verified",
                  all_have_flag(parts, "verified") && !result_is_inconclusive(whole));
    json_set_flag(whole, "ran", all_have_flag(parts, "ran"));
    if (confidence < 1)
        json_set_number(whole, "confidence", confidence);
    return whole;
}

static char *name_configuration(const cJSON *part) {
    return str_dup(json_text_or(part, "configuration", "?"));
}

/* The matrix's findings are those of the parts, in order. */
static void label_findings(cJSON *whole, const JsonList *parts) {
    cJSON *copy = json_first(json_get(whole, "findings"));
    vec_each (part, parts)
        for (size_t left = json_count(json_get(*part, "findings")); left && copy; left--) {
            if (cJSON_IsObject(copy))
                json_set_text(copy, "configuration", json_text(*part, "configuration"));
            copy = copy->next;
        }
}

static void merge_next_steps(cJSON *whole, const JsonList *parts) {
    Map seen = {0};
    vec_each (part, parts)
        json_each (step, json_get(*part, "next"))
            if (!map_put(&seen, json_text_or(step, "command", ""), step))
                json_push(json_array_at(whole, "next"), json_copy(step));
    map_free(&seen, NULL);
}

cJSON *report_merge_configurations(cJSON *results) {
    JsonList parts = {0};
    double seconds = 0;
    json_each (result, results) {
        vec_push(&parts, result);
        seconds += seconds_at(result, "seconds");
    }
    cJSON *whole = merge_common(&parts, name_configuration);
    label_findings(whole, &parts);
    merge_next_steps(whole, &parts);
    merge_member(whole, json_first(results), "shard");
    json_set_number(whole, "seconds", seconds);
    json_set(whole, "configurations", results);
    vec_free(&parts);
    return whole;
}

typedef struct {
    const char *name; /* NULL for the shards of a run without configurations */
    MergeInputs inputs;
} Group;
typedef VEC(Group) Groups;

/* A whole result that has no name goes by that of its file. */
static void add_to_group(Groups *groups, MergeInput input) {
    const char *name = json_text(input.result, "configuration");
    if (!name && !input.shard)
        name = input.path;
    size_t index = 0;
    while (index < groups->count && !str_equal(groups->items[index].name, name))
        index++;
    if (index == groups->count)
        vec_push(groups, (Group){.name = name});
    vec_push(&groups->items[index].inputs, input);
}

static void add_to_groups(Groups *groups, const cJSON *result, const char *path) {
    JsonList parts = configurations_of(result);
    vec_each (part, &parts) {
        const cJSON *shard = json_get(*part, "shard");
        if (cJSON_IsObject(*part))
            add_to_group(groups,
                         (MergeInput){path, *part, shard ? shard : json_get(result, "shard")});
    }
    vec_free(&parts);
}

static bool check_whole_runs(const Group *group, Error *error) {
    const MergeInput *inputs = group->inputs.items;
    return group->inputs.count == 1 ||
           fail_input(error,
                      "%s and %s are both results for %s, and not both shards; give one of them, "
                      "or compare them with --baseline",
                      inputs[0].path, inputs[1].path, group->name);
}

static cJSON *merge_group(Group *group, Error *error) {
    bool sharded = true;
    vec_each (input, &group->inputs)
        sharded &= input->shard != NULL;
    cJSON *merged = NULL;
    if (sharded)
        merged = merge_shards(&group->inputs, error);
    else if (check_whole_runs(group, error))
        merged = json_copy(group->inputs.items[0].result);
    if (merged)
        json_set_text(merged, "configuration", group->name);
    return merged;
}

static cJSON *merge_groups(Groups *groups, Error *error) {
    cJSON *merged = json_array();
    vec_each (group, groups) {
        cJSON *result = NULL;
        if (!group->name && groups->count > 1)
            error_set(EXIT_BAD_INPUT, error,
                      "%s is a shard of another run than %s; merge each run's shards apart",
                      group->inputs.items[0].path,
                      groups->items[group == groups->items].inputs.items[0].path);
        else
            result = merge_group(group, error);
        if (!result) {
            cJSON_Delete(merged);
            return NULL;
        }
        json_push(merged, result);
    }
    if (groups->count != 1)
        return report_merge_configurations(merged);
    cJSON *only = cJSON_DetachItemFromArray(merged, 0);
    cJSON_Delete(merged);
    return only;
}

static bool read_all(const StrList *paths, cJSON *results, Groups *groups, Error *error) {
    vec_each (path, paths) {
        cJSON *result = result_read(*path, error);
        if (!result)
            return false;
        add_to_groups(groups, json_push(results, result), *path);
        const char *command = json_text_or(json_first(results), "command", "categories");
        if (!command_is(result, command))
            return fail_input(error, "%s is a result of `%s` and %s is not; report each apart",
                              paths->items[0], command, *path);
    }
    return true;
}

static bool holds_shards(const Groups *groups) {
    vec_each (group, groups)
        if (group->inputs.items[0].shard)
            return true;
    return false;
}

cJSON *report_merge_files(const StrList *paths, Error *error) {
    cJSON *results = json_array(), *merged = NULL;
    Groups groups = {0};
    if (read_all(paths, results, &groups, error))
        merged = paths->count == 1 && !holds_shards(&groups) ? cJSON_DetachItemFromArray(results, 0)
                                                             : merge_groups(&groups, error);
    vec_each (group, &groups)
        vec_free(&group->inputs);
    vec_free(&groups);
    cJSON_Delete(results);
    return merged;
}
