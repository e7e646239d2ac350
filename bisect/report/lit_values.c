/* LIT_XFAIL keeps a test running, so it gets every test that it can serve: those that fail each
 * time. One that hangs, is flaky or passes against its own mark has to be filtered out. */
#include "bisect/report/formats.h"
#include "bisect/report/lit.h"
#include "bisect/result/reading.h"
#include "build/suites/lit/lit.h"

#include "base/str.h"
#include "bisect/result/result.h"

bool lit_fails_steadily(const JsonList *findings) {
    const cJSON *first = findings ? findings->items[0] : NULL;
    return str_equal(json_text(first, "lit"), "FAIL") && !json_get(first, "flaky");
}

static void filter_out(Text *pattern, const char *name) {
    text_add(pattern, pattern->length ? "|" : "");
    text_add(pattern, strstr(name, " :: ") ? "^" : " :: ");
    lit_add_literal(pattern, name);
    text_add_char(pattern, '$');
}

/* An exclude file also holds entries that this run did not try. */
static void add_untried(StrList *names, const cJSON *files, const cJSON *part) {
    Map categories = categories_by_name(part);
    json_each (file, files)
        json_each (list, file)
            if (str_equal(list->string, "pinned") || str_equal(list->string, "not_tried"))
                json_each (name, list)
                    if (cJSON_IsString(name) &&
                        str_equal(json_text(map_get(&categories, name->valuestring), "status"),
                                  "untried"))
                        strlist_add(names, name->valuestring);
    map_free(&categories, NULL);
}

static void add_values(cJSON *part, const cJSON *files) {
    if (!str_equal(json_text(json_get(part, "suite"), "kind"), "lit") ||
        result_is_inconclusive(part))
        return;
    StrList names = json_strings(json_get(part, "exclude")), expected = {0};
    add_untried(&names, files, part);
    strlist_sort(&names);
    Map findings = findings_by_category(part);
    Text pattern = {0};
    vec_each (name, &names) {
        if (lit_fails_steadily(map_get(&findings, *name)) && !strchr(*name, ';'))
            strlist_add(&expected, *name);
        else
            filter_out(&pattern, *name);
    }
    char *xfail = strlist_join(&expected, ";");
    cJSON *values = json_set(part, "lit", json_object());
    json_set_text(values, "LIT_XFAIL", xfail);
    /* An empty pattern would match every test. */
    json_set_text(values, "LIT_FILTER_OUT", pattern.length ? pattern.bytes : "^$");
    free(xfail);
    text_free(&pattern);
    findings_by_category_free(&findings);
    strlist_free(&expected);
    strlist_free(&names);
}

void lit_add_values(cJSON *result) {
    if (!isolates_categories(result))
        return;
    add_values(result, json_get(result, "files"));
    json_each (part, json_get(result, "configurations"))
        add_values(part, json_get(result, "files"));
}

static char *exports_of(const cJSON *part) {
    static const char *const NAMES[] = {"LIT_XFAIL", "LIT_FILTER_OUT"};
    Text out = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES) && json_get(part, "lit"); i++) {
        text_printf(&out, "export %s=", NAMES[i]);
        text_add_shell_word(&out, json_text_or(json_get(part, "lit"), NAMES[i], "^$"));
        text_add_char(&out, '\n');
    }
    return text_take(&out);
}

char *format_lit_env(const cJSON *result) {
    if (!json_get(result, "configurations"))
        return exports_of(result);
    Text out = {0};
    text_add(&out, "case ${CTSBISECT_CONFIGURATION:?} in\n");
    json_each (part, json_get(result, "configurations")) {
        char *exports = exports_of(part);
        text_add_char(&out, '(');
        text_add_shell_word(&out, json_text_or(part, "configuration", ""));
        text_printf(&out, ")\n%s;;\n", exports);
        free(exports);
    }
    text_add(&out, "esac\n");
    return text_take(&out);
}

void outline_lit(Document *document, const cJSON *result) {
    JsonList parts = configurations_of(result);
    vec_each (part, &parts) {
        if (!json_get(*part, "lit") || !json_first(json_get(*part, "exclude")))
            continue;
        char *exports = exports_of(*part);
        Section *section = document_add(document, TONE_PLAIN, "For lit to pass");
        section->aside = str_dup(json_text(*part, "configuration"));
        section_say(section, BLOCK_CODE, "sh", "%s", str_trim(exports));
        free(exports);
    }
    vec_free(&parts);
    if (!json_first(json_get(result, "marks")))
        return;
    Section *section = document_add(document, TONE_PLAIN, "Marks to add to the tests");
    strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, "test", "line", NULL);
    json_each (mark, json_get(result, "marks"))
        strlist_add_words(
            &section_add(section, BLOCK_ROW, NULL)->items, json_text_or(mark, "test", "?"),
            json_text_or(mark, "line", "(no feature tells the configurations apart)"), NULL);
}
