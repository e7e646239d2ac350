/* What every kind of narrowing does with its finding. */
#include "bisect/narrow/narrowing.h"
#include "build/suites/cmake/single_steps.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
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
    strlist_free(&narrowing->linked);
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

bool narrowing_blames_tool(const Narrowing *narrowing) {
    const Finding *finding = narrowing->finding;
    return finding->stage != STAGE_RUN &&
           (finding_is(finding, "compiler-crash") || finding_is(finding, "backend-error") ||
            finding_is(finding, "device-tool-error") ||
            str_starts(narrowing_class(narrowing), "ptxas-"));
}

/* A rate from a few runs is rough, so the failure is taken to be half as frequent as it seemed. */
unsigned narrowing_repeats(const Narrowing *narrowing) {
    static const double MOST_REPEATS = 1000;
    const Run *run = narrowing->session->run;
    const FlakeRate *seen = narrowing->finding->flaky;
    if (!seen || !seen->failures || seen->failures >= seen->runs)
        return run->probe->flaky ? probe_passes_needed(run) : 1;
    double rate = (double)seen->failures / (double)seen->runs / 2;
    double needed = ceil(log(1 - run->probe->confidence) / log(1 - rate));
    return (unsigned)fmin(MOST_REPEATS, fmax(needed, probe_passes_needed(run)));
}

size_t narrowing_slots(const Task *task, const Narrowing *narrowing) {
    return narrowing->session->run->settings->slurm ? 1 : job_slots(task);
}

Digest narrowing_key(const Narrowing *narrowing, Digest purpose) {
    const NarrowSession *session = narrowing->session;
    Digest question = DIGEST(key_text(purpose.hex), key_text(narrowing->finding->signature),
                             key_text(narrowing->target), key_text(narrowing->finding->test),
                             key_if(narrowing->by_cases, key_list(&narrowing->finding->cases)));
    return probe_key(session->run, session->suite, question.hex,
                     narrowing->finding->stage == STAGE_RUN);
}

char *narrowing_source_name(const Narrowing *narrowing, const char *object) {
    const Suite *suite = narrowing->session->suite;
    char *source = single_step_source(suite, object);
    char *name =
        str_format("%s", source ? str_or(path_below(source, suite->spec.source), source) : object);
    free(source);
    return name;
}

/* A vague failure has its target in its signature only where a probe saw it, and a crash whose test
 * case was not known at first may have that case in it now. */
bool narrowing_is(const Narrowing *narrowing, const Finding *observed) {
    const Finding *sought = narrowing->finding;
    const char *signature = observed->signature;
    if (!signature || !sought->cause || !str_starts(signature, sought->cause))
        return signature && str_equal(sought->signature, signature);
    const char *rest = signature + strlen(sought->cause);
    return str_equal(sought->signature, signature) || !*rest || str_starts(rest, " in case ");
}

const Finding *narrowing_match(const Narrowing *narrowing, const Verdict *verdict) {
    if (verdict->outcome != OUTCOME_FAIL)
        return NULL;
    vec_each_pointer (observed, &verdict->findings)
        if (narrowing_is(narrowing, observed))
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
