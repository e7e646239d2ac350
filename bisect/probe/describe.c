/* Fills in the parts of a result that do not depend on any verdict. */
#include "bisect/probe/describe.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/selection.h"
#include "bisect/probe/summary.h"
#include "build/process/environment.h"
#include "build/suites/sources.h"

static const double QUERY_TIMEOUT = 30;
enum { MOST_DEVICE_LINES = 32 };

static Category *add_category(Result *result, const char *name) {
    Category *category = mem_alloc(1, sizeof *category);
    category->name = str_dup(name);
    vec_push(&result->categories, category);
    return category;
}

static void note_unstarted_lines(Result *result, const Suite *suite) {
    StrList missing = selection_missing_programs(suite);
    char *programs = strlist_join(&missing, ", "),
         *types = strlist_join(&suite->test_list.other_devices, ", ");
    if (missing.count)
        result_add_note(
            result, "The test list also starts these programs, which the suite does not have: %s.",
            programs);
    if (*types)
        result_add_note(result,
                        "The test list's lines for %s were not run; --run-env CL_DEVICE_TYPE=TYPE "
                        "chooses them.",
                        types);
    free(types);
    free(programs);
    strlist_free(&missing);
}

void describe_suite(Result *result, const Run *run, const SuiteSettings *settings,
                    const Suite *suite) {
    struct_free(&SUITE_DESCRIPTION_TYPE, result->suite);
    result->suite = struct_copy(&SUITE_DESCRIPTION_TYPE, &suite->description);
    if (suite->spec.kind == &LIT_SUITE)
        vec_each (feature, &settings->features)
            strlist_add_once(&result->suite->features, *feature);
    str_set(&result->configuration, str_dup(run->settings->configuration));
    vec_each (note, &suite->notes)
        result_add_note(result, "%s", *note);
    if (!settings->only.count)
        note_unstarted_lines(result, suite);
    vec_each (unit, &suite->units) {
        Category *category = add_category(result, unit->name);
        strlist_add_all(&category->programs, &unit->programs);
        category->sources = unit->sources;
        category->mark = str_dup(unit->mark);
        category->build_seconds = unit->build_seconds;
        category->test_seconds = unit->test_seconds;
    }
    vec_each (name, &suite->filtered)
        add_category(result, *name)->status = CATEGORY_FILTERED;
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

static void add_driver(StrList *tools, const char *name, const char *version_file) {
    char *text = file_contents(version_file, MEGABYTES(1)), *cursor = text;
    const char *version = str_next_line(&cursor);
    if (version)
        strlist_take(tools, str_format("%s=%s", name, version));
    free(text);
}

void describe_environment(Task *task, Result *result, const Suite *suite, bool ran) {
    if (result->suite)
        result->suite->reused_steps = suite->description.reused_steps;
    Environment *environment = mem_alloc(1, sizeof *environment);
    StrList given = suite_run_env(suite);
    strlist_add_all(&environment->tools, &suite->tools);
    environment->variables = environment_recorded(&given);
    environment->devices_listed = ran;
    if (ran) {
        add_driver(&environment->tools, "NVIDIA driver", "/proc/driver/nvidia/version");
        add_driver(&environment->tools, "AMD driver", "/sys/module/amdgpu/version");
        add_sycl_ls(task, &given, &environment->devices);
        strlist_add_all(&environment->devices, &suite->devices);
    }
    summarise_environment(environment, suite);
    struct_free(&ENVIRONMENT_TYPE, result->environment);
    result->environment = environment;
    strlist_free(&given);
}

/* Adds the words without the names of folders, which differ from one CI runner to the next. */
static void add_portable(Digester *digester, const Suite *suite, const StrList *words) {
    char *here = path_absolute(".");
    const char *places[] = {suite->spec.build, suite->spec.source, here};
    vec_each (word, words) {
        char *text = str_dup(*word);
        for (size_t i = 0; i < COUNT_OF(places); i++)
            if (places[i] && places[i][1])
                str_set(&text, str_replace(text, places[i], "."));
        DIGEST_ADD(digester, key_text(text));
        free(text);
    }
    free(here);
}

void describe_shard(Result *result, const Run *run, const SuiteSettings *settings,
                    const Suite *suite) {
    Digester digester = {0};
    vec_each (unit, &suite->units)
        DIGEST_ADD(
            &digester, key_text(unit->name),
            key_if(unit->shard_seconds > 0, key_number(llround(unit->shard_seconds * 1000))));
    DIGEST_ADD(&digester, key_list(&settings->only), key_number(run->probe->run),
               key_text(suite->spec.command));
    add_portable(&digester, suite, &suite->spec.arguments);
    add_portable(&digester, suite, &suite->spec.test_arguments);
    add_portable(&digester, suite, &suite->spec.env);
    add_portable(&digester, suite, &suite->spec.run_env);
    vec_each (tool, &suite->tools)
        DIGEST_ADD(&digester, key_text(strchr(*tool, '=') + 1));
    if (!suite->spec.command)
        sources_digest_contents(&digester, suite->spec.source);
    result->shard = mem_alloc(1, sizeof *result->shard);
    *result->shard = (Shard){settings->shard, settings->shard_count,
                             .inputs = str_dup(digester_finish(&digester).hex)};
}

/* Probes name units by their place among all the categories, so they are dropped too. */
void describe_only(Result *result, const Bitset *own) {
    size_t kept = 0;
    for (size_t unit = 0; unit < result->categories.count; unit++)
        if (unit < own->size && bitset_has(own, unit))
            result->categories.items[kept++] = result->categories.items[unit];
        else
            struct_free(&CATEGORY_TYPE, result->categories.items[unit]);
    result->categories.count = kept;
    vec_each_pointer (probe, &result->probes)
        struct_free(&PROBE_SUMMARY_TYPE, probe);
    vec_free(&result->probes);
}

Result *describe_unopened(Run *run, const Verdict *verdict) {
    if (run->error->status == EXIT_BAD_INPUT)
        return NULL;
    Result *result = result_new(run->settings->command);
    result->configuration = str_dup(run->settings->configuration);
    findings_add_copies(&result->findings, &verdict->findings);
    vec_each_pointer (finding, &result->findings)
        strlist_free(&finding->mentions);
    result_set_inconclusive(result, "%s",
                            run->error->status ? run->error->message
                                               : "the suite could not be configured");
    return result;
}
