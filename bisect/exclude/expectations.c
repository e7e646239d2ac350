#include "bisect/exclude/expectations.h"

#include <ctype.h>
#include <strings.h>

#include "base/str.h"
#include "bisect/exclude/lint.h"

static const char *const STATUS_WORDS[CASE_STATUS_COUNT] = {
    [CASE_SKIP] = "Skip",   [CASE_FLAKE] = "Flake",     [CASE_FAIL] = "Fail",
    [CASE_CRASH] = "Crash", [CASE_TIMEOUT] = "Timeout",
};
static const char HOW_TO_WRITE[] =
    "write CATEGORY/CASE,STATUS with Fail, Crash, Timeout, Flake or Skip";
enum { MOST_SUGGESTIONS = 100 };

/* The status, if the text holds nothing else but spaces, quotes, a spreadsheet's empty cells and
 * perhaps a comment. */
static CaseStatus status_in(const char *text) {
    text += strspn(text, " \t\"");
    for (CaseStatus status = 0; status < CASE_STATUS_COUNT; status++) {
        const char *word = STATUS_WORDS[status];
        if (!word || strncasecmp(text, word, strlen(word)) != 0)
            continue;
        const char *rest = text + strlen(word);
        rest += strspn(rest, " \t\",");
        if (!*rest || *rest == '#')
            return status;
    }
    return CASE_NOT_RUN;
}

/* A spreadsheet puts quotes around a name with a comma or a quote, and doubles each quote in it. */
static char *unquoted(const char *text, size_t length) {
    char *copy = str_slice(text, length), *name = str_trim(copy);
    size_t end = strlen(name);
    bool quoted = end > 1 && *name == '"' && name[end - 1] == '"';
    if (quoted)
        name[end - 1] = '\0';
    char *plain = quoted ? str_replace(name + 1, "\"\"", "\"") : str_dup(name);
    free(copy);
    return plain;
}

bool expectation_parse(const char *line, const Entry *above, KnownCase *entry) {
    /* The last comma divides, unless it lies in a comment after the status. */
    const char *comma = strrchr(line, ',');
    while (comma && !status_in(comma + 1))
        comma = memrchr(line, ',', (size_t)(comma - line));
    if (!comma)
        return false;
    *entry = (KnownCase){unquoted(line, (size_t)(comma - line)), status_in(comma + 1),
                         .pinned = above && above->pinned};
    entry->wildcards = strchr(entry->pattern, '*');
    for (size_t i = 0; above && i < above->reasons.count; i++) {
        entry->wildcards &= !above->reasons.items[i].literal;
        entry->damages |= above->reasons.items[i].partners.count > 0;
    }
    const char *comment = strchr(comma, '#');
    entry->pinned |= comment && line_kind(comment) == LINE_PIN;
    if (!*entry->pattern)
        str_set(&entry->pattern, NULL);
    return entry->pattern;
}

char *expectation_line(const char *path, CaseStatus status) {
    if (!*path || strpbrk(path, "\r\n"))
        return NULL;
    if (!strchr("#\"", *path) && !isspace((unsigned char)*path) &&
        !isspace((unsigned char)path[strlen(path) - 1]))
        return str_format("%s,%s", path, STATUS_WORDS[status]);
    char *doubled = str_replace(path, "\"", "\"\"");
    char *line = str_format("\"%s\",%s", doubled, STATUS_WORDS[status]);
    free(doubled);
    return line;
}

bool expectations_check(const ExcludeList *list, const char *path, Error *error) {
    vec_each (line, &list->lines) {
        KnownCase entry = {0};
        if (line->kind == LINE_ENTRY && !expectation_parse(line->text, NULL, &entry))
            return fail_input(error, "%s:%zu: '%.200s' is no expectation; %s", path, line->number,
                              line->text, HOW_TO_WRITE);
        free(entry.pattern);
    }
    return true;
}

KnownCases expectations_known(const ExcludeList *list, size_t units) {
    KnownCases known = {.bare_names = units == 1};
    Entries entries = entries_of(list);
    vec_each (line, &entries.names) {
        KnownCase entry = {0};
        if (expectation_parse(*line, entries_find(&entries, *line), &entry))
            known_cases_add(&known, &entry);
        free(entry.pattern);
    }
    entries_free(&entries);
    return known;
}

typedef struct {
    const Names *names;
    Map first_lines; /* by pattern */
    size_t suggestions;
    FileProblems problems;
} Linter;

/* A category's own name may have slashes too. */
static bool starts_with_a_category(const Names *names, const char *pattern) {
    bool found = false;
    for (const char *slash = pattern; !found && (slash = strchr(slash + 1, '/'));) {
        char *start = str_slice(pattern, (size_t)(slash - pattern));
        found = names_have(names, start);
        free(start);
    }
    return found;
}

static void check_category(Linter *linter, const Line *line, const KnownCase *entry) {
    const Names *names = linter->names;
    char *category = str_slice(entry->pattern, strcspn(entry->pattern, "/"));
    if (names->all.count > 1 && !(entry->wildcards && strchr(category, '*')) &&
        !starts_with_a_category(names, entry->pattern)) {
        Spelling spelling = names_spell(names, category);
        const char *meant = spelling.known ? spelling.name
                            : linter->suggestions++ < MOST_SUGGESTIONS
                                ? strlist_closest(&names->all, category)
                                : NULL;
        lint_add_problem(
            &linter->problems, line,
            str_format("'%s' does not start with a category and a slash, so it names no case",
                       entry->pattern),
            meant ? str_format("start it with '%s/' if that is meant", meant)
                  : str_dup("put the category first, or delete the line"));
        spelling_free(&spelling);
    }
    free(category);
}

static void check_entry(Linter *linter, Line *line) {
    KnownCase entry = {0};
    if (!expectation_parse(line->text, NULL, &entry)) {
        lint_add_problem(&linter->problems, line, str_format("'%s' is no expectation", line->text),
                         str_dup(HOW_TO_WRITE));
        return;
    }
    check_category(linter, line, &entry);
    const Line *first = map_get(&linter->first_lines, entry.pattern);
    if (first)
        lint_add_problem(
            &linter->problems, line,
            str_format("'%s' is a duplicate of line %zu", entry.pattern, first->number),
            str_dup("delete one of the two"));
    else
        map_put(&linter->first_lines, entry.pattern, line);
    free(entry.pattern);
}

FileProblems expectations_lint(const ExcludeList *list, const Names *names) {
    Linter linter = {.names = names};
    const Line *stray_pin = NULL;
    vec_each (line, &list->lines) {
        stray_pin = line->kind == LINE_PIN ? line : line->kind == LINE_ENTRY ? NULL : stray_pin;
        if (line->kind == LINE_ENTRY)
            check_entry(&linter, line);
    }
    if (stray_pin)
        lint_add_problem(&linter.problems, stray_pin,
                         str_dup("this pin has no entry below it, so it keeps nothing"),
                         str_dup("move it above its entry, or delete it"));
    map_free(&linter.first_lines, NULL);
    return linter.problems;
}
