/* LIT_XFAIL keeps a test running, so it gets every test that it can serve: those that fail each
 * time. One that hangs, is flaky or passes against its own mark has to be filtered out, and so does
 * a GoogleTest program, whose shards have no lasting names. */
#include "bisect/report/formats.h"
#include "bisect/report/lit.h"
#include "bisect/result/query.h"
#include "build/suites/lit/filter.h"
#include "build/suites/lit/lit.h"

#include "base/str.h"

bool lit_fails_steadily(const FindingRefs *findings) {
    return findings && str_equal(findings->items[0]->lit, "FAIL") && !findings->items[0]->flaky;
}

static void filter_out(Text *pattern, const char *name, bool sharded) {
    text_add(pattern, pattern->length ? "|" : "");
    text_add(pattern, strstr(name, " :: ") ? "^" : " :: ");
    lit_add_literal(pattern, name);
    text_add(pattern, sharded ? LIT_SHARD_PATTERN "$" : "$");
}

/* An exclude file also holds entries that this run did not try. */
static void add_untried(StrList *names, const Result *whole, const Result *part) {
    Map categories = categories_by_name(part);
    vec_each_pointer (file, &whole->files) {
        const StrList *lists[] = {&file->pinned, &file->not_tried};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            vec_each (name, lists[i])
                if (category_status(&categories, *name) == CATEGORY_UNTRIED)
                    strlist_add(names, *name);
    }
    map_free(&categories, NULL);
}

static void add_values(Result *part, const Result *whole) {
    if (!suite_kind_is(part, "lit") || part->status == RESULT_INCONCLUSIVE)
        return;
    StrList names = {0}, expected = {0};
    strlist_add_all(&names, &part->exclude);
    add_untried(&names, whole, part);
    strlist_sort(&names);
    Map findings = findings_by_category(part);
    Map categories = categories_by_name(part);
    Text pattern = {0};
    vec_each (name, &names) {
        const Category *category = map_get(&categories, *name);
        bool sharded = category && str_equal(category->mark, LIT_SHARDED);
        if (!sharded && lit_fails_steadily(map_get(&findings, *name)) && !strchr(*name, ';'))
            strlist_add(&expected, *name);
        else
            filter_out(&pattern, *name, sharded);
    }
    if (!pattern.length)
        text_add(&pattern, "^$"); /* an empty pattern would match every test */
    struct_free(&LIT_VARIABLES_TYPE, part->lit);
    part->lit = mem_alloc(1, sizeof *part->lit);
    *part->lit = (LitVariables){strlist_join(&expected, ";"), text_take(&pattern)};
    findings_by_category_free(&findings);
    map_free(&categories, NULL);
    strlist_free(&expected);
    strlist_free(&names);
}

void lit_add_values(Result *result) {
    if (!isolates_categories(result))
        return;
    add_values(result, result);
    vec_each_pointer (part, &result->configurations)
        add_values(part, result);
}

static char *exports_of(const Result *part) {
    Text out = {0};
    if (part->lit) {
        text_add(&out, "export LIT_XFAIL=");
        text_add_shell_word(&out, str_or(part->lit->xfail, ""));
        text_add(&out, "\nexport LIT_FILTER_OUT=");
        text_add_shell_word(&out, str_or(part->lit->filter_out, "^$"));
        text_add_char(&out, '\n');
    }
    return text_take(&out);
}

char *format_lit_env(const Result *result) {
    if (!result->configurations.count)
        return exports_of(result);
    Text out = {0};
    text_add(&out, "case ${CTSBISECT_CONFIGURATION:?} in\n");
    vec_each_pointer (part, &result->configurations) {
        char *exports = exports_of(part);
        text_add_char(&out, '(');
        text_add_shell_word(&out, str_or(part->configuration, ""));
        text_printf(&out, ")\n%s;;\n", exports);
        free(exports);
    }
    text_add(&out, "esac\n");
    return text_take(&out);
}

void outline_lit(Document *document, const Result *result) {
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts) {
        if (!(*part)->lit || !(*part)->exclude.count)
            continue;
        char *exports = exports_of(*part);
        Section *section = document_add(document, TONE_PLAIN, "For lit to pass");
        section->aside = str_dup((*part)->configuration);
        section_say(section, BLOCK_CODE, "sh", "%s", str_trim(exports));
        free(exports);
    }
    vec_free(&parts);
    if (!result->marks.count)
        return;
    Section *section = document_add(document, TONE_PLAIN, "Marks to add to the tests");
    strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, "test", "line", NULL);
    vec_each_pointer (mark, &result->marks)
        strlist_add_words(&section_add(section, BLOCK_ROW, NULL)->items, str_or(mark->test, "?"),
                          str_or(mark->line, "(no feature tells the configurations apart)"), NULL);
}
