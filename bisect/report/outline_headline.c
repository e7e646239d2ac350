/* The answer in one line, for each command. */
#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/outline.h"
#include "bisect/result/result.h"

typedef struct {
    size_t all, passed, failed, untried;
} Tally;

static Tally tally_categories(const cJSON *result) {
    Tally tally = {0};
    json_each (category, json_get(result, "categories")) {
        const char *status = json_text(category, "status");
        tally.all++;
        if (str_equal(status, "passed"))
            tally.passed++;
        else if (str_equal(status, "failed") || str_equal(status, "conflicts"))
            tally.failed++;
        else
            tally.untried++;
    }
    return tally;
}

static void headline_list(Text *line, const cJSON *result) {
    size_t count = 0, programs = 0, sources = 0;
    json_each (category, json_get(result, "categories")) {
        count++;
        programs += json_count(json_get(category, "programs"));
        sources += count_at(category, "sources");
    }
    text_add(line, counted(count, unit_noun(result)).text);
    if (programs)
        text_printf(line, ", %s", counted(programs, "program").text);
    if (sources)
        text_printf(line, ", %s", counted(sources, "source").text);
}

static void headline_history(Text *line, const cJSON *result) {
    size_t count = 0, traced = 0;
    json_each (finding, json_get(result, "findings")) {
        count++;
        traced += finding_culprit(finding) != NULL;
    }
    if (json_get(json_get(result, "range"), "crossed")) {
        text_printf(line, "%s tried with the suite and the compiler crossed",
                    counted(count, "failure").text);
        return;
    }
    const char *noun = command_is(result, "commits") ? "commit" : "toolchain";
    if (traced < count)
        text_printf(line, "%zu of ", traced);
    text_printf(line, "%s traced to the %s that %s %s", counted(count, "failure").text, noun,
                json_flag(json_get(result, "range"), "find_fix") ? "fixed" : "brought",
                count == 1 ? "it" : "each");
}

static void headline_failures(Text *line, const cJSON *result) {
    Causes causes = causes_of(result);
    size_t count = json_count(json_get(result, "findings"));
    size_t excluded = json_count(json_get(result, "exclude"));
    text_add(line, counted(count, "failure").text);
    if (causes.all.count < count)
        text_printf(line, " from %s", counted(causes.all.count, "cause").text);
    if (command_is(result, "narrow") && !result_is_inconclusive(result))
        text_add(line, " narrowed");
    else if (excluded && isolates_categories(result))
        text_printf(line, ", %s to exclude", counted(excluded, unit_noun(result)).text);
    else
        text_add(line, " found");
    causes_free(&causes);
}

static size_t count_problems(const cJSON *result) {
    size_t problems = 0;
    json_each (file, json_get(result, "files"))
        problems += json_count(json_get(file, "problems"));
    return problems;
}

static Tone headline_without_findings(Text *line, const cJSON *result) {
    size_t problems = count_problems(result);
    if (command_is(result, "list")) {
        headline_list(line, result);
        return TONE_PLAIN;
    }
    if (json_flag(result, "lint")) {
        text_printf(line, "%s in the exclude file",
                    problems ? counted(problems, "problem").text : "No problems");
        return problems ? TONE_BAD : TONE_GOOD;
    }
    text_add(line, command_is(result, "classify") ? "No failure found" : "Nothing fails");
    return TONE_GOOD;
}

static void add_tally(StrList *parts, const cJSON *result) {
    Tally tally = tally_categories(result);
    if (!tally.all || !isolates_categories(result))
        return;
    const char *verb = json_flag(result, "ran") ? "passed" : "built";
    strlist_take(parts, str_format("%zu of %s %s", tally.passed,
                                   counted(tally.all, unit_noun(result)).text,
                                   str_equal(unit_noun(result), "category") ? verb : "passed"));
    if (tally.untried)
        strlist_take(parts, str_format("%zu not tried", tally.untried));
}

static char *describe_run(const cJSON *result) {
    StrList parts = {0};
    const cJSON *shard = json_get(result, "shard");
    size_t configurations = json_count(json_get(result, "configurations"));
    if (json_text(result, "configuration"))
        strlist_add(&parts, json_text(result, "configuration"));
    if (configurations)
        strlist_add(&parts, counted(configurations, "configuration").text);
    if (shard)
        strlist_take(&parts, str_format("shard %zu of %zu", count_at(shard, "index"),
                                        count_at(shard, "count")));
    add_tally(&parts, result);
    if (seconds_at(result, "seconds") > 0 && !command_is(result, "list"))
        strlist_take(&parts,
                     str_format("took %s", duration_show(seconds_at(result, "seconds")).text));
    char *joined = parts.count ? strlist_join(&parts, ", ") : NULL;
    strlist_free(&parts);
    return joined;
}

void outline_headline(Document *document, const cJSON *result) {
    Text line = {0};
    Tone tone = TONE_BAD;
    bool any = json_count(json_get(result, "findings"));
    bool doubt = result_is_inconclusive(result);
    if (doubt)
        text_add(&line, any ? "Inconclusive: " : "Inconclusive");
    if (any && searches_history(result))
        headline_history(&line, result);
    else if (any)
        headline_failures(&line, result);
    else if (!doubt)
        tone = headline_without_findings(&line, result);
    document_add(document, doubt ? TONE_DOUBT : tone, "%s", text_view(&line))->aside =
        describe_run(result);
    text_free(&line);
}
