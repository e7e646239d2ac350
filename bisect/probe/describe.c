#include "bisect/probe/describe.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/engine/costs.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"
#include "build/suites/sources.h"

static const double QUERY_TIMEOUT = 30;
enum { MOST_DEVICE_LINES = 32 };

void describe_suite(cJSON *result, const Run *run, const Suite *suite) {
    cJSON *features =
        json_get(json_set(result, "suite", json_copy(suite->description)), "features");
    vec_each (feature, &run->options->features)
        if (features && !json_has_string(features, *feature))
            json_push_text(features, *feature);
    json_set_text(result, "configuration", run->options->configuration);
    vec_each (note, &suite->notes)
        result_add_note(result, "%s", *note);
    cJSON *categories = json_array_at(result, "categories");
    vec_each (unit, &suite->units) {
        cJSON *entry = json_push(categories, json_object());
        json_set_text(entry, "name", unit->name);
        if (unit->programs.count)
            json_set_strings(entry, "programs", &unit->programs);
        json_set_number(entry, "sources", (double)unit->sources);
        json_set_text(entry, "mark", unit->mark);
        if (unit->build_seconds > 0)
            json_set_number(entry, "build_seconds", unit->build_seconds);
        if (costs_test(run, unit->name) > 0)
            json_set_number(entry, "test_seconds", costs_test(run, unit->name));
    }
    vec_each (name, &suite->filtered) {
        cJSON *entry = json_push(categories, json_object());
        json_set_text(entry, "name", *name);
        json_set_text(entry, "status", "filtered");
    }
}

static void add_sycl_ls(Task *task, const StrList *env, StrList *devices) {
    char *program = path_find_program("sycl-ls", environment_get(env, "PATH"));
    if (!program)
        return;
    StrList words = {0}, lines = {0};
    strlist_take(&words, program);
    JobResult result;
    char *output = job_output(
        task, &(JobSpec){JOB_QUERY, &words, .env = env, .timeout = QUERY_TIMEOUT}, &result);
    strlist_add_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count && i < MOST_DEVICE_LINES; i++)
        strlist_add(devices, lines.items[i]);
    free(output);
    strlist_free(&lines);
    strlist_free(&words);
}

static void add_driver(cJSON *tools, const char *name, const char *version_file) {
    char *version = file_contents(version_file, MEGABYTES(1)), *cursor = version;
    json_set_text(tools, name, str_next_line(&cursor));
    free(version);
}

void describe_environment(Task *task, cJSON *result, const Suite *suite, bool ran) {
    cJSON *environment = json_object_at(result, "environment");
    cJSON *tools = json_set(environment, "tools", json_copy(suite->tools));
    StrList given = suite_run_env(suite), variables = environment_recorded(&given), devices = {0};
    cJSON *recorded = json_object_at(environment, "variables");
    vec_each (variable, &variables) {
        char *value = *variable, *name = strsep(&value, "=");
        char *printable = str_printable(name, strlen(name));
        json_set_text(recorded, printable, value);
        free(printable);
    }
    if (ran) {
        add_driver(tools, "NVIDIA driver", "/proc/driver/nvidia/version");
        add_driver(tools, "AMD driver", "/sys/module/amdgpu/version");
        add_sycl_ls(task, &given, &devices);
        strlist_add_all(&devices, &suite->devices);
        json_set_strings(environment, "devices", &devices);
    }
    strlist_free(&devices);
    strlist_free(&variables);
    strlist_free(&given);
}

/* Runners check out into folders of their own. */
static void add_portable(Digester *digester, const Suite *suite, const StrList *words) {
    char *here = path_absolute(".");
    const char *places[] = {suite->spec.build, suite->spec.source, here};
    vec_each (word, words) {
        char *text = str_dup(*word);
        for (size_t i = 0; i < COUNT_OF(places); i++)
            if (places[i] && places[i][1])
                str_set(&text, str_replace(text, places[i], "."));
        digester_add(digester, text);
        free(text);
    }
    free(here);
}

void describe_shard(cJSON *result, const Run *run, const Suite *suite) {
    const Options *options = run->options;
    Digester digester = digester_new();
    vec_each (unit, &suite->units)
        digester_add(&digester, unit->name);
    digester_add_list(&digester, &options->only);
    digester_add_number(&digester, options->run);
    digester_add(&digester, suite->spec.command);
    add_portable(&digester, suite, &suite->spec.arguments);
    add_portable(&digester, suite, &suite->spec.test_arguments);
    add_portable(&digester, suite, &suite->spec.env);
    add_portable(&digester, suite, &suite->spec.run_env);
    json_each (version, suite->tools)
        digester_add(&digester, cJSON_GetStringValue(version));
    if (!suite->spec.command)
        sources_digest_contents(&digester, suite->spec.source);
    cJSON *shard = json_object_at(result, "shard");
    json_set_number(shard, "index", (double)options->shard);
    json_set_number(shard, "count", (double)options->shard_count);
    json_set_text(shard, "inputs", digester_finish(&digester).hex);
}

/* Probes count units by their place among all the categories, so they go too. */
void describe_only(cJSON *result, const Bitset *own) {
    cJSON *categories = json_get(result, "categories"), *entry = json_first(categories);
    for (size_t unit = 0; entry; unit++) {
        cJSON *next = entry->next;
        if (unit >= own->size || !bitset_has(own, unit))
            cJSON_Delete(cJSON_DetachItemViaPointer(categories, entry));
        entry = next;
    }
    cJSON_DeleteItemFromObjectCaseSensitive(result, "probes");
}
