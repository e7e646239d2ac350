/* Opens the suite at the failing end, which tells what verdicts depend on and so gives the
 * journal's key; then finds the failures there, with the other end beside it where a slot is free.
 */
#include "bisect/regression/initial_failures.h"

#include <math.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/describe.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/probe_targets.h"
#include "bisect/result/result.h"
#include "build/process/environment.h"

/* Each lane costs a checkout and a configure, and the next one saves less than the last. */
enum { MOST_BUILD_LANES = 7 };
/* Under --flaky, the rarest failure that the failing end is repeated for. */
static const double RAREST = 0.1;

static void digest_spec(Digester *digester, const SuiteSpec *spec) {
    const char *fields[] = {spec->kind->name,
                            spec->source,
                            spec->command,
                            spec->layout.categories,
                            spec->layout.programs,
                            spec->layout.combined,
                            spec->layout.exclude_variable};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        digester_add(digester, fields[i]);
    if (spec->units_file)
        digester_add_contents(digester, spec->units_file);
    digester_add_list(digester, &spec->arguments);
    vec_each (argument, &spec->arguments) /* a filter, say; or a compiler that fails to configure */
        if (strstr(*argument, "=/") && !path_is_folder(strstr(*argument, "=/") + 1))
            digester_add_identity(digester, strstr(*argument, "=/") + 1);
    digester_add_list(digester, &spec->run_env);
    digester_add_list(digester, &spec->test_arguments);
    StrList recorded = environment_recorded(&spec->env),
            building = environment_for_build(&spec->env);
    digester_add_list(digester, &recorded);
    digester_add_list(digester, &building);
    digester_add(digester, environment_get(&spec->env, "PATH"));
    digester_add_number(digester, llround(spec->step_timeout * 1000));
    digester_add_number(digester, llround(spec->test_timeout * 1000));
    strlist_free(&recorded);
    strlist_free(&building);
}

/* What only chooses probes, such as --skip or -j, is left out: adding it loses no verdict. */
static Digest journal_key(const Trace *trace, const Suite *suite) {
    const Options *options = trace->options;
    Digester digester = digester_new();
    digest_spec(&digester, trace->lanes.spec);
    char *end = subject_name(trace->subject, subject_failing_end(trace->subject));
    const char *fields[] = {options->command,
                            end,
                            options->match,
                            options->crossed,
                            rules_digest(trace->run->rules).hex,
                            trace->lanes.command.digest.hex,
                            trace->lanes.cache.recipe.hex};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        digester_add(&digester, fields[i]);
    digester_add_list(&digester, &options->only);
    digester_add_number(&digester, options->run + 2 * options->all_errors + 4 * options->flaky);
    if (suite) {
        bool moves =
            subject_moves_suite(trace->subject) || (trace->subject->repo && suite->spec.command);
        digester_add(&digester, (moves ? suite->toolchain : suite->inputs).hex);
        digester_add(&digester,
                     options->run || !suite->spec.kind->builds ? suite->runtime.hex : NULL);
    }
    free(end);
    return digester_finish(&digester);
}

/* How many jobs one narrow probe keeps busy. */
static size_t probe_width(const Suite *suite, const cJSON *findings) {
    size_t width = 0;
    json_each (finding, findings) {
        bool one_job =
            !suite->spec.kind->builds || str_equal(json_text(finding, "stage"), "compile");
        json_each (name, one_job ? NULL : json_get(finding, "categories")) {
            size_t unit = suite_find_unit(suite, name->valuestring);
            width += unit == NO_UNIT ? 0 : suite->units.items[unit].sources;
        }
        width++;
    }
    return width ? width : 1;
}

/* N probes at once save a factor of log(N + 1), and N cores on one probe a factor of N. So there
 * are only as many lanes as one probe would leave cores idle for. */
static size_t count_slots(const Task *task, const Trace *trace, const Suite *suite,
                          const cJSON *findings) {
    if (trace->options->toolchain_build || lanes_builders(&trace->lanes) > 1)
        return lanes_builders(&trace->lanes);
    if (trace->lanes.spec->command)
        return job_slots(task);
    size_t slots = job_slots(task) / (suite ? probe_width(suite, findings) : 1);
    return slots < 1 ? 1 : slots > MOST_BUILD_LANES ? MOST_BUILD_LANES : slots;
}

static cJSON *first_of_each_signature(const cJSON *findings) {
    cJSON *firsts = json_array();
    StrList signatures = {0};
    json_each (finding, findings) {
        if (!strlist_has(&signatures, json_text_or(finding, "signature", "")))
            json_push(firsts, json_copy(finding));
        strlist_add_once(&signatures, json_text_or(finding, "signature", ""));
    }
    strlist_free(&signatures);
    return firsts;
}

static Ask ask_for_end(const Trace *trace, size_t end, const cJSON *sought) {
    return (Ask){subject_point(trace->subject, end), end, "end", sought,
                 .learns = end == subject_failing_end(trace->subject)};
}

static bool ask_first_round(Task *task, Trace *trace, Setup *setup) {
    cJSON *known = setup->suite ? learn_from_last_result(trace, setup) : NULL;
    cJSON *firsts = first_of_each_signature(known);
    size_t failing = subject_failing_end(trace->subject);
    Ask asks[] = {ask_for_end(trace, failing, known),
                  ask_for_end(trace, failing ? 0 : trace->subject->count - 1, firsts)};
    /* The first proposal gets slot 0, which is where the setup was made. */
    asks[0].setup = setup;
    trace->slots = count_slots(task, trace, setup->suite, firsts);
    bool both = trace->slots > 1 && setup->suite && !trace->options->crossed &&
                (known || look_is_whole(trace->lanes.spec));
    bool asked = ask_all(task, trace, "ends", asks, 1 + both);
    cJSON_Delete(firsts);
    cJSON_Delete(known);
    return asked;
}

/* A suite's own isolation repeats its tests; a bare command is repeated here. */
static bool repeat_until_it_fails(Task *task, Trace *trace) {
    size_t most = (size_t)ceil(log(1 - trace->options->confidence) / log(1 - RAREST));
    Ask *asks = mem_alloc(trace->slots, sizeof *asks);
    bool asked = true;
    for (size_t runs = 1; asked && !trace->leads.count && runs < most; runs += trace->slots) {
        for (size_t i = 0; i < trace->slots; i++)
            asks[i] = ask_for_end(trace, subject_failing_end(trace->subject), NULL);
        char *topic = str_format("again %zu", runs);
        asked = ask_all(task, trace, topic, asks, trace->slots);
        free(topic);
    }
    free(asks);
    return asked;
}

static const Record *record_of_failing_end(const Trace *trace) {
    const Record *found = NULL;
    vec_each (record, &trace->records)
        if (record->candidate == subject_failing_end(trace->subject) &&
            (!found || record->verdict.outcome == OUTCOME_FAIL))
            found = record;
    return found;
}

static void explain_no_leads(Trace *trace, const Record *record) {
    const Options *options = trace->options;
    char *end = subject_label(trace->subject, record->candidate);
    if (record->verdict.outcome == OUTCOME_UNKNOWN)
        result_set_inconclusive(
            trace->result, "%s, where the failure should show, cannot be tested: %s.", end,
            json_text_or(record->verdict.details, "note", "the command exited with 125"));
    else if (record->verdict.outcome == OUTCOME_FAIL)
        result_set_inconclusive(trace->result,
                                "%s fails, but no line of its logs fits --match; leave that out "
                                "to see the failures.",
                                end);
    else
        result_set_inconclusive(
            trace->result, "Nothing fails at %s, so there is nothing to trace.%s%s%s", end,
            trace->lanes.spec->kind->builds && !options->run ? " Tests run only with --run." : "",
            options->flaky ? "" : " For a failure that comes and goes, add --flaky.",
            options->find_fix ? "" : " For one that went away, add --find-fix.");
    free(end);
}

static void describe_users_suite(Task *task, Trace *trace, const Suite *suite) {
    const SuiteSpec *spec = trace->lanes.spec;
    cJSON *description = json_set(trace->result, "suite", json_copy(suite->description));
    json_set_text(description, "source", spec->source);
    json_set_text(description, "command", spec->command);
    if (spec->arguments.count)
        json_set_strings(description, "arguments", &spec->arguments);
    json_set_flag(trace->result, "ran", trace->options->run || !spec->kind->builds);
    json_set_text(trace->result, "configuration", trace->options->configuration);
    describe_environment(task, trace->result, suite, false);
}

static void choose_slots(const Task *task, Trace *trace, const Suite *suite) {
    cJSON *findings = json_array();
    vec_each (lead, &trace->leads)
        if (trace_first_alike(trace, *lead) == *lead)
            json_push(findings, json_copy((*lead)->failure.finding));
    trace->slots = count_slots(task, trace, suite, findings);
    cJSON_Delete(findings);
}

bool learn_failures(Task *task, Trace *trace) {
    const SuiteSpec *spec = trace->lanes.spec;
    size_t end = subject_failing_end(trace->subject);
    Point point = subject_point(trace->subject, end);
    char *label = subject_label(trace->subject, end);
    progress_phase(trace->run->progress, "Finding what fails at %s", label);
    free(label);
    if (trace->options->toolchain_build)
        lanes_keep_toolchain(&trace->lanes, &point);
    Setup setup = lanes_set_up(task, &trace->lanes, (Lane){.home = spec->kind->builds}, &point);
    trace->key = journal_key(trace, setup.suite);
    if (setup.suite)
        describe_users_suite(task, trace, setup.suite);
    bool asked = !run_halted(task, trace->run) && ask_first_round(task, trace, &setup);
    if (asked && trace->options->flaky && setup.suite && look_is_whole(spec))
        asked = repeat_until_it_fails(task, trace);
    choose_slots(task, trace, setup.suite);
    setup_free(&trace->lanes, &setup);
    const Record *record = record_of_failing_end(trace);
    if (asked && !trace->leads.count)
        explain_no_leads(trace, record);
    json_each (note, asked ? json_get(record->verdict.details, "notes") : NULL)
        result_add_note(trace->result, "%s", note->valuestring);
    if (asked && json_flag(record->verdict.details, "from_last_result"))
        result_add_note(trace->result,
                        "The failures are those of the last `categories` result, each seen "
                        "again; --fresh tries the whole suite instead.");
    return asked && trace->leads.count;
}
