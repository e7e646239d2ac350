/* The answer in one line, for each command. */
#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/outline.h"

typedef struct {
    size_t all, passed, failed, skipped, untried;
} Tally;

static Tally tally_categories(const Result *result) {
    Tally tally = {0};
    vec_each_pointer (category, &result->categories) {
        CategoryStatus status = category->status;
        tally.all++;
        if (status == CATEGORY_PASSED)
            tally.passed++;
        else if (status == CATEGORY_FAILED || status == CATEGORY_CONFLICTS)
            tally.failed++;
        else if (status == CATEGORY_SKIPPED)
            tally.skipped++;
        else
            tally.untried++;
    }
    return tally;
}

static void headline_list(Text *line, const Result *result) {
    size_t count = 0, programs = 0, sources = 0;
    vec_each_pointer (category, &result->categories) {
        count++;
        programs += category->programs.count;
        sources += category->sources;
    }
    text_add(line, counted(count, unit_noun(result)).text);
    if (programs)
        text_printf(line, ", %s", counted(programs, "program").text);
    if (sources)
        text_printf(line, ", %s", counted(sources, "source").text);
}

static void headline_history(Text *line, const Result *result) {
    size_t count = 0, traced = 0;
    vec_each_pointer (finding, &result->findings) {
        count++;
        traced += finding_culprit(finding) != NULL;
    }
    if (result->range && result->range->crossed.count) {
        text_printf(line, "%s tried with the suite and the compiler crossed",
                    counted(count, "failure").text);
        return;
    }
    if (result->range && result->range->ranked_only) {
        text_printf(line, "Suspects for %s; nothing was built", counted(count, "failure").text);
        return;
    }
    const char *noun = command_is(result, "commits") ? "commit" : "toolchain";
    if (traced < count)
        text_printf(line, "%zu of ", traced);
    text_printf(line, "%s traced to the %s that %s %s", counted(count, "failure").text, noun,
                result->range && result->range->find_fix ? "fixed" : "brought",
                count == 1 ? "it" : "each");
}

static void headline_failures(Text *line, const Result *result) {
    Causes causes = causes_of(result);
    size_t count = result->findings.count;
    size_t excluded = result->exclude.count;
    text_add(line, counted(count, is_gate(result) ? "new failure" : "failure").text);
    if (causes.all.count < count)
        text_printf(line, " from %s", counted(causes.all.count, "cause").text);
    if (command_is(result, "narrow") && result->status != RESULT_INCONCLUSIVE)
        text_add(line, " narrowed");
    else if (excluded && isolates_categories(result) && !is_gate(result))
        text_printf(line, ", %s to exclude", counted(excluded, unit_noun(result)).text);
    else if (!is_gate(result))
        text_add(line, " found");
    causes_free(&causes);
}

static size_t count_problems(const Result *result) {
    size_t problems = 0;
    vec_each_pointer (file, &result->files)
        problems += file->problems.count;
    return problems;
}

static Tone headline_without_findings(Text *line, const Result *result) {
    size_t problems = count_problems(result);
    if (command_is(result, "list")) {
        headline_list(line, result);
        return TONE_PLAIN;
    }
    if (result->lint) {
        text_printf(line, "%s in the exclude file",
                    problems ? counted(problems, "problem").text : "No problems");
        return problems ? TONE_BAD : TONE_GOOD;
    }
    text_add(line, command_is(result, "classify") ? "No failure found"
                   : is_gate(result)              ? "Nothing new fails"
                                                  : "Nothing fails");
    return TONE_GOOD;
}

static void add_tally(StrList *parts, const Result *result) {
    Tally tally = tally_categories(result);
    if (!tally.all || !isolates_categories(result))
        return;
    const char *verb = result->ran == FLAG_TRUE ? "passed" : "built";
    strlist_take(parts, str_format("%zu of %s %s", tally.passed,
                                   counted(tally.all, unit_noun(result)).text,
                                   str_equal(unit_noun(result), "category") ? verb : "passed"));
    if (tally.skipped)
        strlist_take(parts, str_format("%zu skipped", tally.skipped));
    if (tally.untried)
        strlist_take(parts, str_format("%zu not tried", tally.untried));
}

static char *describe_run(const Result *result) {
    StrList parts = {0};
    const Shard *shard = result->shard;
    size_t configurations = result->configurations.count;
    if (result->configuration)
        strlist_add(&parts, result->configuration);
    if (configurations)
        strlist_add(&parts, counted(configurations, "configuration").text);
    if (shard)
        strlist_take(&parts, str_format("shard %zu of %zu", shard->index, shard->count));
    add_tally(&parts, result);
    if (result->seconds > 0 && !command_is(result, "list"))
        strlist_take(&parts, str_format("took %s", duration_show(result->seconds).text));
    char *joined = parts.count ? strlist_join(&parts, ", ") : NULL;
    strlist_free(&parts);
    return joined;
}

static void add_fact(Section *section, const Result *result, const char *label, size_t member) {
    ResultRefs parts = configurations_of(result);
    StrList values = {0};
    vec_each_pointer (part, &parts) {
        const char *value =
            part->environment ? *(char *const *)((const char *)part->environment + member) : NULL;
        if (value)
            strlist_add_once(&values, value);
    }
    section_take_list(section, BLOCK_LITERALS, label, &values, SIZE_MAX);
    vec_free(&parts);
}

static void add_facts(Section *section, const Result *result) {
    add_fact(section, result, "compiler", offsetof(Environment, compiler));
    add_fact(section, result, "driver", offsetof(Environment, driver));
    add_fact(section, result, "device", offsetof(Environment, device));
    add_fact(section, result, "suite", offsetof(Environment, commit));
    char *only = strlist_join(&result->only, ", ");
    if (*only && isolates_categories(result))
        section_say(section, BLOCK_PROSE, "--only", "Nothing is verified beyond %s.", only);
    free(only);
}

void outline_headline(Document *document, const Result *result) {
    Text line = {0};
    Tone tone = TONE_BAD;
    bool any = result->findings.count;
    bool doubt = result->status == RESULT_INCONCLUSIVE;
    if (doubt)
        text_add(&line, any ? "Inconclusive: " : "Inconclusive");
    if (any && searches_history(result))
        headline_history(&line, result);
    else if (any)
        headline_failures(&line, result);
    else if (!doubt)
        tone = headline_without_findings(&line, result);
    Section *section = document_add(document, doubt ? TONE_DOUBT : tone, "%s", text_view(&line));
    section->aside = describe_run(result);
    add_facts(section, result);
    text_free(&line);
}
