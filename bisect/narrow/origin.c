#include "bisect/narrow/origin.h"
#include "bisect/result/reading.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/cli/invocation.h"
#include "bisect/result/result.h"

static const char *const SEARCHES[] = {"categories", "exclude", "commits", "toolchains"};

static cJSON *read_newest(const char *state, Error *error) {
    const char *newest = SEARCHES[0];
    for (size_t i = 1; i < COUNT_OF(SEARCHES); i++)
        if (result_time(state, SEARCHES[i]) > result_time(state, newest))
            newest = SEARCHES[i];
    return result_read_last(state, newest, error);
}

static void add_culprit(cJSON *finding, const cJSON *hunt) {
    static const char *const MEMBERS[] = {"commit", "toolchain", "culprit"};
    json_each (traced,
               json_flag(json_get(hunt, "range"), "find_fix") ? NULL : json_get(hunt, "findings"))
        if (finding_culprit(traced) &&
            str_equal(json_text(traced, "signature"), json_text(finding, "signature")))
            for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
                if (json_get(traced, MEMBERS[i]))
                    json_set(finding, MEMBERS[i], json_copy(json_get(traced, MEMBERS[i])));
}

static void add_culprits(cJSON *findings, const char *state) {
    static const char *const HUNTS[] = {"toolchains", "commits"};
    for (size_t i = 0; i < COUNT_OF(HUNTS); i++) {
        cJSON *hunt = result_read_last(state, HUNTS[i], &(Error){0});
        json_each (finding, findings)
            add_culprit(finding, hunt);
        cJSON_Delete(hunt);
    }
}

/* The hunt's own account does not carry over, since its range is no part of this result. */
static cJSON *carried_finding(const cJSON *earlier, const char *folder) {
    static const char *const PATHS[] = {"log", "reproduce"};
    static const char *const DROPPED[] = {"commit",   "toolchain", "culprit",        "candidates",
                                          "evidence", "notes",     "already_at_good"};
    cJSON *finding = json_copy(earlier);
    for (size_t i = 0; i < COUNT_OF(DROPPED); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(finding, DROPPED[i]);
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        char *path =
            json_text(finding, PATHS[i]) ? path_join(folder, json_text(finding, PATHS[i])) : NULL;
        json_set_text(finding, PATHS[i], path);
        free(path);
    }
    return finding;
}

static bool is_asked_for(const cJSON *finding, const StrList *names) {
    vec_each (name, names)
        if (json_has_string(json_get(finding, "categories"), *name))
            return true;
    return cJSON_IsObject(finding) && !names->count;
}

static bool check_names(const cJSON *result, const StrList *names, Error *error) {
    Map failing = findings_by_category(result);
    StrList known = {0};
    json_each (finding, json_get(result, "findings"))
        json_each (name, json_get(finding, "categories"))
            if (cJSON_IsString(name))
                strlist_add(&known, name->valuestring);
    strlist_sort(&known);
    char *all = strlist_join(&known, ", ");
    vec_each (name, names)
        if (!map_get(&failing, *name))
            error_set(EXIT_BAD_INPUT, error,
                      "no failure of the last result is in %.200s; those that fail are: %.1000s",
                      *name, known.count ? all : "none");
    free(all);
    strlist_free(&known);
    findings_by_category_free(&failing);
    return !error->status;
}

/* A hunt leaves the failing end built in a folder of its own, with its toolchain filled in. */
static bool aim_at_failing_end(Options *options, const cJSON *result, const char *folder,
                               Error *error) {
    const char *build = json_text(json_get(result, "suite"), "build");
    if (!build)
        return fail_input(error, "the last search was no CMake suite's, and has no smaller parts; "
                                 "run `ctsbisect categories` first");
    str_set(&options->build, path_join(folder, build));
    str_set(&options->source, NULL);
    strlist_free(&options->arguments);
    const cJSON *values = json_get(json_get(result, "environment"), "variables");
    StrList *lists[] = {&options->env, &options->run_env};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (variable, lists[i]) {
            char *name = str_slice(*variable, strcspn(*variable, "="));
            if (strstr(*variable, "{toolchain}") && json_text(values, name))
                str_set(variable, str_format("%s=%s", name, json_text(values, name)));
            free(name);
        }
    return true;
}

static bool add_origin(Origins *origins, const Options *typed, const cJSON *whole,
                       const cJSON *part, Error *error) {
    const cJSON *invocation = json_get(whole, "invocation");
    const char *folder = json_text_or(invocation, "folder", ".");
    Origin origin = {.result = json_copy(part)};
    cJSON *findings = json_set(origin.result, "findings", json_array());
    json_each (finding, json_get(part, "findings"))
        if (is_asked_for(finding, &typed->operands))
            json_push(findings, carried_finding(finding, folder));
    add_culprits(findings, typed->state);
    StrList words = json_strings(json_get(invocation, "words"));
    bool inherited =
        json_first(findings) && options_inherit(&origin.options, typed, &words, folder,
                                                json_text(part, "configuration"), error);
    strlist_free(&words);
    if (!inherited) {
        cJSON_Delete(origin.result);
        return !error->status;
    }
    bool aimed =
        !searches_history(whole) || aim_at_failing_end(&origin.options, part, folder, error);
    vec_push(origins, origin);
    return aimed;
}

bool origins_load(Origins *origins, const Options *typed, Error *error) {
    cJSON *result = read_newest(typed->state, error);
    bool loaded = result && check_names(result, &typed->operands, error);
    JsonList parts = configurations_of(result);
    vec_each (part, &parts)
        if (!typed->configuration ||
            str_equal(typed->configuration, json_text(*part, "configuration")))
            loaded = loaded && add_origin(origins, typed, result, *part, error);
    vec_free(&parts);
    cJSON_Delete(result);
    return loaded;
}

void origins_free(Origins *origins) {
    vec_each (origin, origins) {
        options_free(&origin->options);
        cJSON_Delete(origin->result);
    }
    vec_free(origins);
}
