/* The exclude list, how far it can be trusted, and what became of the exclude files. */
#include <math.h>

#include "base/str.h"
#include "bisect/report/outline.h"

static void add_trust(Section *section, const Result *result) {
    bool built_only = result->ran != FLAG_TRUE && str_equal(unit_noun(result), "category");
    if (!result->verified)
        section_say(section, BLOCK_PROSE, NULL,
                    "Not verified: the rest has not been seen to pass together.")
            ->tone = TONE_DOUBT;
    else
        section_say(section, BLOCK_PROSE, NULL, "Verified: the rest%s %s.",
                    result->only.count ? " of those that --only names" : "",
                    built_only ? "builds (tests were not run)" : "passes together")
            ->tone = TONE_GOOD;
    if (result->minimal == MINIMAL_SMALLEST)
        section_say(section, BLOCK_PROSE, NULL, "Smallest: no shorter list will do.");
    else if (result->minimal == MINIMAL_IRREDUCIBLE)
        section_say(section, BLOCK_PROSE, NULL,
                    "Irreducible: nothing can be put back, though a shorter list may exist.");
    else if (result->minimal == MINIMAL_UNPROVEN)
        section_say(section, BLOCK_PROSE, NULL,
                    "Not shown to be minimal: some of these might be put back.");
    if (result->confidence > 0 && result->confidence < 1)
        section_say(section, BLOCK_PROSE, NULL, "A pass may be luck: the confidence is %g%%.",
                    floor(result->confidence * 1000) / 10);
}

static char *describe_failure(const Finding *finding, const char *name) {
    StrList others = {0};
    vec_each_pointer (other, &finding->categories)
        if (!str_equal(other, name))
            strlist_add(&others, other);
    char *partners = strlist_join(&others, ", ");
    char *failure =
        str_format("%s%s%s%s", str_or(finding->class, "unknown"), finding->flaky ? ", flaky" : "",
                   others.count ? ", only together with " : "", partners);
    free(partners);
    strlist_free(&others);
    return failure;
}

static void add_reasons(Section *section, const Result *result, const StrList *names,
                        const Detail *detail) {
    Map findings = findings_by_category(result);
    strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, unit_noun(result), "why",
                      "key line", NULL);
    vec_each (name, names) {
        const FindingRefs *own = map_get(&findings, *name);
        const Finding *finding = own ? own->items[0] : NULL;
        StrList *cells = &section_add(section, BLOCK_ROW, NULL)->items;
        strlist_add(cells, *name);
        strlist_take(cells, finding ? describe_failure(finding, *name)
                                    : str_dup("no failure of its own was seen in this run"));
        strlist_add(cells, finding ? str_or(finding->message, "") : "");
        section_clip(section, detail->longest);
    }
    findings_by_category_free(&findings);
}

static void outline_one_list(Document *document, const Result *result, const char *configuration,
                             const Detail *detail) {
    const StrList *names = &result->exclude;
    bool doubt = result->status == RESULT_INCONCLUSIVE;
    Section *section = NULL;
    if (names->count) {
        section =
            document_add(document, TONE_PLAIN, "Exclude %s%s",
                         counted(names->count, unit_noun(result)).text, doubt ? ", so far" : "");
        if (detail->page)
            add_reasons(section, result, names, detail);
        else
            section_list(section, BLOCK_NAMES, NULL, names, SIZE_MAX);
        add_trust(section, result);
    } else if (configuration) {
        section = document_add(document, doubt ? TONE_DOUBT : TONE_GOOD, "%s",
                               doubt ? "No answer" : "Exclude nothing");
    } else if (!doubt && result_lists_categories(result) && !result->verified) {
        add_trust(document_add(document, TONE_PLAIN, "Exclude nothing"), result);
    }
    if (section && configuration)
        str_set(&section->title, str_format("%s: %s", configuration, section->title));
}

void outline_exclude_list(Document *document, const Result *result, const Detail *detail) {
    if (!isolates_categories(result) || is_gate(result))
        return;
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts)
        outline_one_list(document, *part,
                         *part == result ? NULL : str_or((*part)->configuration, "?"), detail);
    vec_free(&parts);
}

static void add_problems(Section *section, const FileUpdate *file) {
    vec_each_pointer (problem, &file->problems) {
        section_say(section, BLOCK_LITERALS, NULL, "%s:%zu: %s", str_or(file->path, "?"),
                    problem->line, str_or(problem->message, ""))
            ->tone = TONE_BAD;
        if (problem->fix)
            section_say(section, BLOCK_PROSE, "fix", "%s", problem->fix);
    }
}

static const char *describe_file(const FileUpdate *file, const Result *result) {
    if (file->written == FLAG_TRUE)
        return file->diff && !strstr(file->diff, "\n@@") ? "was created, and is empty"
                                                         : "was updated";
    if (result->status == RESULT_INCONCLUSIVE)
        return "was left as it is";
    if (file->changed == FLAG_TRUE)
        return "would change";
    if (!result->lint)
        return "is up to date";
    return file->problems.count ? "has problems" : "has no problems";
}

/* The entries of the expectations have commas of their own, so each gets a line. */
static void add_entries(Section *section, const char *label, const StrList *entries) {
    enum { MOST_LINES = 100 };
    bool cases = entries->count && strchr(entries->items[0], ',');
    section_list(section, cases ? BLOCK_LITERALS : BLOCK_NAMES, label, entries,
                 cases ? MOST_LINES : SIZE_MAX);
}

void outline_files(Document *document, const Result *result) {
    vec_each_pointer (file, &result->files) {
        Section *section = document_add(document, TONE_PLAIN, "%s %s", str_or(file->path, "?"),
                                        describe_file(file, result));
        add_entries(section, "added", &file->added);
        add_entries(section, "removed", &file->removed);
        add_entries(section, "pinned", &file->pinned);
        add_entries(section, "not tried", &file->not_tried);
        add_problems(section, file);
        if (*str_or(file->diff, "") && file->written != FLAG_TRUE)
            section_say(section, BLOCK_CODE, "diff", "%s", file->diff);
    }
}
