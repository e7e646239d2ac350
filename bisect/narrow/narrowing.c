/* What every kind of narrowing does with its finding. */
#include "bisect/narrow/narrowing.h"
#include "build/suites/cmake/single_steps.h"
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/str.h"

/* A finding without categories is looked for in all of them. */
static Bitset *units_of(const Suite *suite, const Finding *finding) {
    size_t count = suite->units.count;
    Bitset *units = finding->categories.count ? bitset_new(count) : bitset_full(count);
    vec_each_pointer (name, &finding->categories) {
        size_t unit = suite_find_unit(suite, name);
        if (unit != NO_UNIT)
            bitset_add(units, unit);
    }
    return units;
}

Narrowing *narrowing_add(NarrowSession *session, const Finding *finding) {
    Narrowing *narrowing = mem_alloc(1, sizeof *narrowing);
    *narrowing = (Narrowing){session, finding_copy(finding), units_of(session->suite, finding),
                             .target = str_dup(finding->target)};
    strlist_free(&narrowing->finding->mentions);
    narrowing->finding->narrow.narrowed = FLAG_FALSE;
    vec_push(&session->result->findings, narrowing->finding);
    vec_push(&session->all, narrowing);
    return narrowing;
}

void narrowing_free(Narrowing *narrowing) {
    free(narrowing->units);
    free(narrowing->target);
    strlist_free(&narrowing->objects);
    compile_line_free(&narrowing->line);
    free(narrowing);
}

bool narrowing_done(const Narrowing *narrowing) {
    return narrowing->finding->narrow.narrowed == FLAG_TRUE;
}

const char *narrowing_class(const Narrowing *narrowing) {
    const char *class = narrowing->finding->class;
    return class && class_advice(class) ? class : "unknown";
}

/* A crash whose test case was not known at first has that case added to its signature now. */
static bool is_same(const Finding *sought, const char *signature) {
    return str_equal(sought->signature, signature) ||
           (sought->cause && str_starts(signature, sought->cause) &&
            str_starts(signature + strlen(sought->cause), " in case "));
}

const Finding *narrowing_match(const Narrowing *narrowing, const Verdict *verdict) {
    if (verdict->outcome != OUTCOME_FAIL)
        return NULL;
    vec_each_pointer (observed, &verdict->findings)
        if (observed->signature && is_same(narrowing->finding, observed->signature))
            return observed;
    return NULL;
}

static void take_if_known(char **slot, const char *text) {
    if (text)
        str_set(slot, str_dup(text));
}

void narrowing_update(Narrowing *narrowing, const Finding *observed) {
    Finding *finding = narrowing->finding;
    take_if_known(&finding->message, observed->message);
    take_if_known(&finding->excerpt, observed->excerpt);
    take_if_known(&finding->log, observed->log);
    take_if_known(&finding->reproduce, observed->reproduce);
    finding->line = observed->line ? observed->line : finding->line;
    finding->count = observed->count ? observed->count : finding->count;
}

void narrowing_note(Narrowing *narrowing, const char *format, ...) {
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    strlist_add(&narrowing->finding->notes, note);
}

static void build_whole(Task *task, const Probing *probing, void *argument) {
    single_step_build(task, probing, ((const Narrowing *)argument)->target);
}

static void build_inputs(Task *task, const Probing *probing, void *argument) {
    const Narrowing *narrowing = argument;
    single_step_build_inputs(task, probing, narrowing->target, narrowing->units);
}

bool narrowing_prepare(Task *task, Narrowing *narrowing, bool whole) {
    NarrowSession *session = narrowing->session;
    Verdict verdict = probe_with(task, session->run, session->suite,
                                 whole ? build_whole : build_inputs, narrowing);
    const Finding *failure = findings_first(&verdict.findings);
    if (verdict.outcome == OUTCOME_FAIL)
        narrowing_note(narrowing, "What it needs does not build now: %.300s",
                       failure && failure->message ? failure->message : "");
    bool built = verdict.outcome == OUTCOME_PASS;
    verdict_free(&verdict);
    return built;
}

Scratch scratch_new(NarrowSession *session) {
    Scratch scratch = {
        .folder = str_format("%s/narrow/%zu", session->suite->spec.work, session->scratch_count++)};
    char *word = str_shell_word(scratch.folder);
    scratch.setup = str_format("mkdir -p %s\nexport TMPDIR=%s\n", word, word);
    free(word);
    if (folder_remove(scratch.folder, session->run->error))
        folder_make(scratch.folder, session->run->error);
    return scratch;
}

void scratch_free(Scratch *scratch) {
    folder_remove(scratch->folder, &(Error){0});
    free(scratch->folder);
    free(scratch->setup);
}

static void run_step(Task *task, const Probing *probing, void *argument) {
    step_run(task, probing, argument,
             (JobSpec){JOB_BUILD, .timeout = probing->suite->spec.step_timeout}, NULL);
}

Verdict narrowing_try(Task *task, Narrowing *narrowing, const char *script, const char *folder) {
    NarrowSession *session = narrowing->session;
    Step step = {narrowing->finding->stage == STAGE_COMPILE ? STAGE_COMPILE : STAGE_LINK,
                 NO_UNIT,
                 narrowing->target,
                 .script = script,
                 .folder = folder,
                 .env = single_step_env(session->suite),
                 .sought = narrowing->finding->signature};
    return probe_with(task, session->run, session->suite, run_step, &step);
}
