/* The exclude list, how far it can be trusted, and what became of the exclude files. */
#include <math.h>

#include "base/str.h"
#include "bisect/report/outline.h"
#include "bisect/result/result.h"

static void tell_trust(Section *section, const cJSON *result) {
    const char *minimal = json_text(result, "minimal");
    double confidence = json_number(result, "confidence", 1);
    bool built_only = !json_flag(result, "ran") && str_equal(unit_noun(result), "category");
    if (!json_flag(result, "verified"))
        section_say(section, BLOCK_PROSE, NULL,
                    "Not verified: the rest has not been seen to pass together.")
            ->tone = TONE_DOUBT;
    else
        section_say(section, BLOCK_PROSE, NULL, "Verified: the rest %s.",
                    built_only ? "builds (tests were not run)" : "passes together")
            ->tone = TONE_GOOD;
    if (str_equal(minimal, "smallest"))
        section_say(section, BLOCK_PROSE, NULL, "Smallest: no shorter list will do.");
    else if (str_equal(minimal, "irreducible"))
        section_say(section, BLOCK_PROSE, NULL,
                    "Irreducible: nothing can be put back, though a shorter list may exist.");
    else if (minimal)
        section_say(section, BLOCK_PROSE, NULL,
                    "Not shown to be minimal: some of these might be put back.");
    if (confidence >= 0 && confidence < 1)
        section_say(section, BLOCK_PROSE, NULL, "A pass may be luck: the confidence is %g%%.",
                    floor(confidence * 1000) / 10);
}

static char *describe_failure(const cJSON *finding, const char *name) {
    StrList others = {0};
    json_each (other, json_get(finding, "categories"))
        if (cJSON_IsString(other) && !str_equal(other->valuestring, name))
            strlist_add(&others, other->valuestring);
    char *partners = strlist_join(&others, ", ");
    char *failure = str_format("%s%s%s%s", json_text_or(finding, "class", "unknown"),
                               json_get(finding, "flaky") ? ", flaky" : "",
                               others.count ? ", only together with " : "", partners);
    free(partners);
    strlist_free(&others);
    return failure;
}

static void tell_reasons(Section *section, const cJSON *result, const StrList *names,
                         const Detail *detail) {
    Map findings = findings_by_category(result);
    strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, unit_noun(result), "why",
                      "key line", NULL);
    vec_each (name, names) {
        const JsonList *own = map_get(&findings, *name);
        const cJSON *finding = own ? own->items[0] : NULL;
        StrList *cells = &section_add(section, BLOCK_ROW, NULL)->items;
        strlist_add(cells, *name);
        strlist_take(cells, finding ? describe_failure(finding, *name)
                                    : str_dup("no failure of its own was seen in this run"));
        strlist_add(cells, json_text_or(finding, "message", ""));
        section_clip(section, detail->longest);
    }
    findings_by_category_free(&findings);
}

static void outline_one_list(Document *document, const cJSON *result, const char *configuration,
                             const Detail *detail) {
    StrList names = json_strings(json_get(result, "exclude"));
    bool doubt = result_is_inconclusive(result);
    Section *section = NULL;
    if (names.count) {
        section =
            document_add(document, TONE_PLAIN, "Exclude %s%s",
                         counted(names.count, unit_noun(result)).text, doubt ? ", so far" : "");
        if (detail->page)
            tell_reasons(section, result, &names, detail);
        else
            section_list(section, BLOCK_NAMES, NULL, &names, SIZE_MAX);
        tell_trust(section, result);
    } else if (configuration) {
        section = document_add(document, doubt ? TONE_DOUBT : TONE_GOOD, "%s",
                               doubt ? "No answer" : "Exclude nothing");
    } else if (!doubt && json_get(result, "categories") && !json_flag(result, "verified")) {
        tell_trust(document_add(document, TONE_PLAIN, "Exclude nothing"), result);
    }
    if (section && configuration)
        str_set(&section->title, str_format("%s: %s", configuration, section->title));
    strlist_free(&names);
}

void outline_exclude_list(Document *document, const cJSON *result, const Detail *detail) {
    if (!isolates_categories(result))
        return;
    JsonList parts = configurations_of(result);
    vec_each (part, &parts)
        outline_one_list(document, *part,
                         *part == result ? NULL : json_text_or(*part, "configuration", "?"),
                         detail);
    vec_free(&parts);
}

static void tell_problems(Section *section, const cJSON *file) {
    json_each (problem, json_get(file, "problems")) {
        section_say(section, BLOCK_LITERALS, NULL, "%s:%zu: %s", json_text_or(file, "path", "?"),
                    count_at(problem, "line"), json_text_or(problem, "message", ""))
            ->tone = TONE_BAD;
        if (json_text(problem, "fix"))
            section_say(section, BLOCK_PROSE, "fix", "%s", json_text(problem, "fix"));
    }
}

static const char *describe_file(const cJSON *file, const cJSON *result) {
    if (json_flag(file, "written"))
        return "was updated";
    if (result_is_inconclusive(result))
        return "was left as it is";
    if (json_flag(file, "changed"))
        return "would change";
    if (!json_flag(result, "lint"))
        return "is up to date";
    return json_count(json_get(file, "problems")) ? "has problems" : "has no problems";
}

void outline_files(Document *document, const cJSON *result) {
    static const struct {
        const char *key, *label;
    } LISTS[] = {{"added", "added"},
                 {"removed", "removed"},
                 {"pinned", "pinned"},
                 {"not_tried", "not tried"}};
    json_each (file, json_get(result, "files")) {
        Section *section =
            document_add(document, TONE_PLAIN, "%s %s", json_text_or(file, "path", "?"),
                         describe_file(file, result));
        for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
            StrList names = json_strings(json_get(file, LISTS[i].key));
            section_list(section, BLOCK_NAMES, LISTS[i].label, &names, SIZE_MAX);
        }
        tell_problems(section, file);
        if (*json_text_or(file, "diff", "") && !json_flag(file, "written"))
            section_say(section, BLOCK_CODE, "diff", "%s", json_text(file, "diff"));
    }
}
