/* One pass over the lines, following CMake's view of brackets and backslashes as it goes. */
#include "bisect/exclude/lint.h"

#include "base/str.h"
#include "bisect/exclude/cmake_quirks.h"

/* A suggestion compares with every name, so a file of nothing but mistakes gets only a few. */
enum { MOST_SUGGESTIONS = 100 };

typedef struct {
    const ExcludeList *list;
    const Names *names;
    bool complete;
    Map first_lines; /* by name */
    size_t suggestions;
    FileProblems problems;
} Linter;

void lint_add_problem(FileProblems *problems, const Line *line, char *message, char *fix) {
    FileProblem *problem = mem_alloc(1, sizeof *problem);
    *problem = (FileProblem){.line = line->number, .message = message, .fix = fix};
    vec_push(problems, problem);
}

static void check_spelling(Linter *linter, const Line *line, const Spelling *spelling) {
    const char *name = spelling->name;
    const struct {
        bool found;
        const char *what;
    } mistakes[] = {
        {spelling->spaces, "has stray spaces"},
        {spelling->comment != NULL, "has a trailing comment"},
        {spelling->folder, "has a folder, but a category goes by its own name"},
        {spelling->program, "is the program, not the category"},
        {spelling->wrong_case, "is in the wrong case"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        if (mistakes[i].found)
            lint_add_problem(
                &linter->problems, line,
                str_format("'%s' %s, so it excludes nothing", line->text, mistakes[i].what),
                str_format("write '%s'%s", name,
                           spelling->comment ? ", with the comment on a line above" : ""));
}

static char *fix_for_stale(Linter *linter, const char *name) {
    const char *closest = linter->suggestions++ < MOST_SUGGESTIONS
                              ? strlist_closest(&linter->names->all, name)
                              : NULL;
    return closest ? str_format("delete the line, or write '%s' if that is meant", closest)
                   : str_dup("delete the line");
}

static void check_unknown(Linter *linter, const Line *line, const char *name) {
    bool for_cmake = !linter->names->not_for_cmake;
    if (for_cmake && strpbrk(name, "*?"))
        lint_add_problem(&linter->problems, line,
                         str_format("'%s' is a pattern, so it excludes nothing", name),
                         str_dup("list each category on a line of its own"));
    else if (for_cmake && strpbrk(name, " \t,;"))
        lint_add_problem(&linter->problems, line,
                         str_format("'%s' is not one name, so it excludes nothing", name),
                         str_dup("put one category on each line, and start comments with #"));
    else if (for_cmake && str_equal(name, "extension"))
        lint_add_problem(&linter->problems, line,
                         str_dup("'extension' is a folder of categories, and excludes nothing"),
                         str_dup("list the categories in it by their own names"));
    else if (linter->complete)
        lint_add_problem(&linter->problems, line,
                         str_format("'%s' is stale: the suite has no such category", name),
                         fix_for_stale(linter, name));
}

static void check_entry(Linter *linter, Line *line) {
    Spelling spelling = names_spell(linter->names, line->text);
    check_spelling(linter, line, &spelling);
    if (!spelling.known)
        check_unknown(linter, line, spelling.name);
    const Line *first = map_get(&linter->first_lines, spelling.name);
    if (first)
        lint_add_problem(
            &linter->problems, line,
            str_format("'%s' is a duplicate of line %zu", spelling.name, first->number),
            str_dup("delete one of the two"));
    else
        map_put(&linter->first_lines, spelling.name, line);
    spelling_free(&spelling);
}

static void check_accidental_entry(Linter *linter, const Line *line) {
    char *accidental = cmake_accidental_entry(linter->list, line, linter->names);
    if (accidental)
        lint_add_problem(
            &linter->problems, line,
            str_format("CMake cuts this line where it is not ASCII, and so excludes '%s'",
                       accidental),
            str_dup("write the line in ASCII, with plain quotes"));
    free(accidental);
}

/* Brackets may close on a later line, as long as no entry comes between. */
static void check_brackets(Linter *linter) {
    const Line *opener = NULL;
    long open = 0;
    for (size_t i = 0, count = linter->list->lines.count; i <= count; i++) {
        const Line *line = i < count ? &linter->list->lines.items[i] : NULL;
        if (open && (!line || line->kind == LINE_ENTRY)) {
            lint_add_problem(&linter->problems, opener,
                             str_format("an unbalanced '%c' makes CMake ignore every later entry",
                                        open > 0 ? '[' : ']'),
                             str_dup("balance the square brackets, or use round ones"));
            open = 0;
        }
        if (line && !open)
            opener = line;
        open += line ? cmake_bracket_balance(line->text) : 0;
    }
}

static void check_what_follows(Linter *linter, const Line *line) {
    const Line *end = linter->list->lines.items + linter->list->lines.count, *next = line + 1;
    if (next < end && next->kind == LINE_ENTRY && cmake_joins_next_line(line->text) &&
        !linter->names->not_for_cmake)
        lint_add_problem(
            &linter->problems, line,
            str_format("the final backslash swallows the next entry, '%s'", next->text),
            str_dup("remove the backslash"));
    if (line->kind != LINE_PIN)
        return;
    while (next < end && next->kind != LINE_ENTRY && next->kind != LINE_PIN)
        next++;
    if (next == end)
        lint_add_problem(&linter->problems, line,
                         str_dup("this pin has no entry below it, so it keeps nothing"),
                         str_dup("move it above its entry, or delete it"));
}

/* Both lists are in order of line. Their problems move to the merged list. */
static FileProblems merge_by_line(FileProblems left, FileProblems right) {
    FileProblems merged = {0};
    for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
        bool from_left =
            i < left.count && (j == right.count || left.items[i]->line <= right.items[j]->line);
        FileProblem *next = from_left ? left.items[i++] : right.items[j++];
        vec_push(&merged, next);
    }
    vec_free(&left);
    vec_free(&right);
    return merged;
}

FileProblems lint_list(const ExcludeList *list, const Names *names, bool complete) {
    Linter linter = {.list = list, .names = names, .complete = complete};
    if (!names->not_for_cmake)
        check_brackets(&linter);
    FileProblems of_brackets = linter.problems;
    linter.problems = (FileProblems){0};
    vec_each (line, &list->lines) {
        if (line->kind == LINE_ENTRY)
            check_entry(&linter, line);
        check_accidental_entry(&linter, line);
        check_what_follows(&linter, line);
    }
    map_free(&linter.first_lines, NULL);
    return merge_by_line(of_brackets, linter.problems);
}
