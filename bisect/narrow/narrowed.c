/* What every kind of narrowing does with its finding. */
#include "bisect/narrow/narrow.h"
#include "build/suites/cmake/single_steps.h"
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/str.h"

/* A failure of all categories is looked for in the one whose log it has. */
static Bitset *units_of(const Suite *suite, const cJSON *finding) {
    const cJSON *names = json_get(finding, "categories");
    Bitset *units =
        json_first(names) ? bitset_new(suite->units.count) : bitset_full(suite->units.count);
    json_each (name, names) {
        size_t unit = cJSON_IsString(name) ? suite_find_unit(suite, name->valuestring) : NO_UNIT;
        if (unit != NO_UNIT)
            bitset_add(units, unit);
    }
    return units;
}

Narrowed *narrowed_add(Narrowing *narrowing, const cJSON *finding) {
    Narrowed *narrowed = mem_alloc(1, sizeof *narrowed);
    *narrowed = (Narrowed){
        narrowing, json_push(json_array_at(narrowing->result, "findings"), json_copy(finding)),
        units_of(narrowing->suite, finding), .target = str_dup(json_text(finding, "target"))};
    cJSON_DeleteItemFromObjectCaseSensitive(narrowed->finding, "mentions");
    json_set_flag(narrowed->finding, "narrowed", false);
    vec_push(&narrowing->all, narrowed);
    return narrowed;
}

void narrowed_free(Narrowed *narrowed) {
    free(narrowed->units);
    free(narrowed->target);
    strlist_free(&narrowed->objects);
    compile_line_free(&narrowed->line);
    free(narrowed);
}

bool narrowed_is(const Narrowed *narrowed, const char *key, const char *value) {
    return str_equal(json_text(narrowed->finding, key), value);
}

/* A death whose case was not known at first gains that case in its signature now. */
static bool is_same(const Narrowed *narrowed, const cJSON *sighting) {
    const char *signature = json_text_or(sighting, "signature", ""),
               *cause = json_text(narrowed->finding, "cause");
    return narrowed_is(narrowed, "signature", signature) ||
           (cause && str_starts(signature, cause) &&
            str_starts(signature + strlen(cause), " in case "));
}

const cJSON *narrowed_match(const Narrowed *narrowed, const Verdict *verdict) {
    json_each (sighting, verdict->outcome == OUTCOME_FAIL ? verdict->findings : NULL)
        if (is_same(narrowed, sighting))
            return sighting;
    return NULL;
}

void narrowed_update(Narrowed *narrowed, const cJSON *sighting) {
    static const char *const MEMBERS[] = {"message", "line", "count",
                                          "excerpt", "log",  "reproduce"};
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        if (json_get(sighting, MEMBERS[i]))
            json_set(narrowed->finding, MEMBERS[i], json_copy(json_get(sighting, MEMBERS[i])));
}

void narrowed_note(Narrowed *narrowed, const char *format, ...) {
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    json_push_text(json_array_at(narrowed->finding, "notes"), note);
}

static void build_whole(Task *task, const Probing *probing, void *argument) {
    pieces_build(task, probing, ((const Narrowed *)argument)->target);
}

static void build_inputs(Task *task, const Probing *probing, void *argument) {
    const Narrowed *narrowed = argument;
    pieces_build_inputs(task, probing, narrowed->target, narrowed->units);
}

bool narrowed_prepare(Task *task, Narrowed *narrowed, bool whole) {
    Narrowing *narrowing = narrowed->narrowing;
    Verdict verdict = probe_with(task, narrowing->run, narrowing->suite,
                                 whole ? build_whole : build_inputs, narrowed);
    if (verdict.outcome == OUTCOME_FAIL)
        narrowed_note(narrowed, "What it needs does not build now: %.300s",
                      json_text_or(json_first(verdict.findings), "message", ""));
    bool built = verdict.outcome == OUTCOME_PASS;
    verdict_free(&verdict);
    return built;
}

Bench bench_new(Narrowing *narrowing) {
    Bench bench = {
        .folder = str_format("%s/narrow/%zu", narrowing->suite->spec.work, narrowing->benches++)};
    char *word = str_shell_word(bench.folder);
    bench.opening = str_format("mkdir -p %s\nexport TMPDIR=%s\n", word, word);
    free(word);
    if (folder_remove(bench.folder, narrowing->run->error))
        folder_make(bench.folder, narrowing->run->error);
    return bench;
}

void bench_free(Bench *bench) {
    folder_remove(bench->folder, &(Error){0});
    free(bench->folder);
    free(bench->opening);
}

static void run_step(Task *task, const Probing *probing, void *argument) {
    step_run(task, probing, argument,
             (JobSpec){JOB_BUILD, .timeout = probing->suite->spec.step_timeout}, NULL);
}

Verdict narrowed_try(Task *task, Narrowed *narrowed, const char *script, const char *folder) {
    Narrowing *narrowing = narrowed->narrowing;
    Step step = {narrowed_is(narrowed, "stage", "compile") ? STAGE_COMPILE : STAGE_LINK,
                 NO_UNIT,
                 narrowed->target,
                 .script = script,
                 .folder = folder,
                 .env = pieces_env(narrowing->suite),
                 .sought = json_text(narrowed->finding, "signature")};
    return probe_with(task, narrowing->run, narrowing->suite, run_step, &step);
}
