/* Puts the sections of a report in order, and writes the smaller ones. */
#include "bisect/report/outline.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/report/lit.h"

static void outline_causes(Document *document, const Result *result, const Detail *detail) {
    Causes causes = causes_of(result);
    vec_each (cause, &causes.all)
        outline_cause(document, result, *cause, detail);
    causes_free(&causes);
}

static void add_cost(StrList *cells, double seconds, bool measured) {
    strlist_add(cells, measured || seconds > 0 ? duration_show(seconds).text : "-");
}

/* Many programs would push the other columns off the screen, so they come last. */
static void outline_inventory(Document *document, const Result *result, const char *title) {
    if (!result->categories.count)
        return;
    Section *section = document_add(document, TONE_PLAIN, "%s", title);
    strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, unit_noun(result),
                      "sources", "build", "test", "programs", NULL);
    vec_each_pointer (category, &result->categories) {
        StrList *cells = &section_add(section, BLOCK_ROW, NULL)->items;
        bool filtered = category->status == CATEGORY_FILTERED;
        strlist_add(cells, str_or(category->name, "?"));
        strlist_take(cells, str_format("%zu", category->sources));
        add_cost(cells, category->build_seconds, category->build_timed);
        add_cost(cells, category->test_seconds, category->test_timed);
        strlist_take(cells, filtered ? str_dup("(excluded by the build's configuration)")
                                     : strlist_join(&category->programs, " "));
    }
}

static void outline_inventories(Document *document, const Result *result) {
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts)
        outline_inventory(document, *part, str_or((*part)->configuration, "The suite"));
    vec_free(&parts);
}

static Tone tone_of_outcome(Outcome outcome) {
    if (outcome == OUTCOME_PASS)
        return TONE_GOOD;
    return outcome == OUTCOME_FAIL ? TONE_BAD : TONE_DOUBT;
}

static void add_probe(Section *section, const ProbeSummary *probe, const Detail *detail) {
    const char *candidate = str_or(probe->candidate, "?");
    Block *row = section_add(section, BLOCK_ROW, NULL);
    row->tone = tone_of_outcome(probe->outcome);
    strlist_take(&row->items, str_format("%.*s", short_id_length(candidate), candidate));
    strlist_take(&row->items, probe->placed ? str_format("%zu", probe->position) : str_dup("-"));
    strlist_add(&row->items,
                row->tone == TONE_DOUBT ? "cannot tell" : OUTCOME_NAMES[probe->outcome]);
    if (probe->reused)
        strlist_add(&row->items, "known");
    else
        add_cost(&row->items, probe->seconds, true);
    const char *subject = str_or(probe->subject, "");
    strlist_take(&row->items,
                 probe->note ? str_format("%s (%s)", subject, probe->note) : str_dup(subject));
    section_clip(section, detail->longest);
}

static void outline_one_search(Document *document, const Result *result, const Detail *detail) {
    if (!result->probes.count && (!result->range || result->range->ranked_only))
        return;
    const SearchedRange *range = result->range ? result->range : &(SearchedRange){0};
    const char *noun = command_is(result, "commits") ? "commit" : "toolchain";
    const char *good = str_or(range->good, "?"), *bad = str_or(range->bad, "?");
    size_t count = result->probes.count, skipped = count > detail->rows ? count - detail->rows : 0;
    Section *section = document_add(document, TONE_PLAIN, "The search");
    section->aside = str_format("%s over %s, %.*s..%.*s", counted(count, "probe").text,
                                counted(range->count, noun).text, short_id_length(good), good,
                                short_id_length(bad), bad);
    if (result->configuration)
        section_say(section, BLOCK_NAMES, "on", "%s", result->configuration);
    if (skipped)
        section_say(section, BLOCK_PROSE, NULL, "The last %zu; the JSON result has them all.",
                    detail->rows);
    if (count)
        strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, noun, "position",
                          "outcome", "time", command_is(result, "commits") ? "subject" : "version",
                          NULL);
    for (size_t i = skipped; i < count; i++)
        add_probe(section, result->probes.items[i], detail);
}

static void outline_history_search(Document *document, const Result *result, const Detail *detail) {
    if (!searches_history(result))
        return;
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts)
        outline_one_search(document, *part, detail);
    vec_free(&parts);
}

static char *describe_change(const Finding *finding, const Result *result) {
    char *names = finding_categories(finding, result);
    const char *configuration = finding->configuration;
    char *change =
        str_format("%s%s%s%s%s", str_or(finding->class, "unknown"), *names ? " in " : "", names,
                   configuration ? " on " : "", configuration ? configuration : "");
    free(names);
    return change;
}

static void outline_baseline(Document *document, const Result *result, const Detail *detail) {
    const Baseline *baseline = result->baseline;
    if (!baseline)
        return;
    const struct {
        const Findings *findings;
        const char *label;
        Tone tone;
    } lists[] = {{&baseline->added, "new", TONE_BAD},
                 {&baseline->mended, "mended", TONE_GOOD},
                 {&baseline->unchanged, "unchanged", TONE_PLAIN},
                 {&baseline->unsettled, "cannot tell", TONE_DOUBT}};
    Section *section = document_add(document, TONE_PLAIN, "Since the baseline");
    section->aside = str_format("%zu new, %zu mended, %zu unchanged", baseline->added.count,
                                baseline->mended.count, baseline->unchanged.count);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        StrList changes = {0};
        vec_each_pointer (finding, lists[i].findings)
            strlist_take(&changes, describe_change(finding, result));
        if (!changes.count)
            continue;
        section_take_list(section, BLOCK_PROSE, lists[i].label, &changes,
                          lists[i].tone == TONE_PLAIN ? detail->items : detail->rows);
        section->blocks.items[section->blocks.count - 1].tone = lists[i].tone;
    }
}

static void outline_notes(Document *document, const Result *result) {
    if (result->notes.count)
        section_list(document_add(document, TONE_PLAIN, "Notes"), BLOCK_PROSE, NULL, &result->notes,
                     SIZE_MAX);
}

static void outline_doubt(Document *document, const Result *result) {
    if (result->reason)
        section_say(document_add(document, TONE_DOUBT, "Why it is inconclusive"), BLOCK_PROSE, NULL,
                    "%s", result->reason);
}

static void outline_next(Document *document, const Result *result) {
    if (!result->next.count)
        return;
    Section *section = document_add(document, TONE_PLAIN, "Next");
    vec_each_pointer (step, &result->next) {
        if (step->why)
            section_say(section, BLOCK_PROSE, NULL, "%s", step->why);
        if (step->command)
            section_say(section, BLOCK_CODE, "sh", "%s", step->command);
    }
}

static void list_tools(Section *section, const StrList *tools) {
    StrList lines = {0};
    vec_each_pointer (tool, tools) {
        int name = (int)strcspn(tool, "=");
        strlist_take(&lines, str_format("%.*s: %s", name, tool, tool + name + (tool[name] == '=')));
    }
    section_take_list(section, BLOCK_LITERALS, "tools", &lines, SIZE_MAX);
}

void outline_environment(Document *document, const Result *result) {
    const Environment *environment = result->environment;
    bool invoked = result->invocation && result->invocation->words.count;
    if (!environment && !invoked)
        return;
    Section *section = document_add(document, TONE_PLAIN, "How it was run");
    section->aside = str_dup(result->configuration);
    if (invoked)
        strlist_take(&section_add(section, BLOCK_LITERALS, "command")->items,
                     strlist_command(&result->invocation->words));
    if (!environment)
        return;
    list_tools(section, &environment->tools);
    section_list(section, BLOCK_LITERALS, "variables", &environment->variables, SIZE_MAX);
    section_list(section, BLOCK_LITERALS, "devices", &environment->devices, SIZE_MAX);
}

static void outline_answer(Document *document, const Result *result, const Detail *detail) {
    outline_doubt(document, result);
    outline_baseline(document, result, detail);
    outline_case_news(document, result, detail);
    outline_exclude_list(document, result, detail);
    outline_lit(document, result);
    outline_files(document, result);
}

Document outline_result(const Result *result, const Detail *detail) {
    Document document = {0};
    outline_headline(&document, result);
    if (command_is(result, "list"))
        outline_inventories(&document, result);
    if (detail->page) {
        outline_answer(&document, result, detail);
        outline_notes(&document, result);
        outline_causes(&document, result, detail);
        outline_history_search(&document, result, detail);
        outline_known_cases(&document, result, detail);
    } else { /* on a terminal, what comes last is seen first */
        outline_history_search(&document, result, detail);
        outline_causes(&document, result, detail);
        outline_known_cases(&document, result, detail);
        outline_notes(&document, result);
        outline_answer(&document, result, detail);
    }
    outline_next(&document, result);
    return document;
}
