/* GitHub's annotations: a workflow command for each cause and for each problem of an exclude file,
 * then one for the answer. GitHub shows ten of each level for a step, and drops the rest. */
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_COUNT } Level;

static const char *const LEVEL_NAMES[] = {"error", "warning", "notice"};
/* That leaves room for the answer, and for one that counts the rest. */
enum { MOST_OF_A_LEVEL = 8 };

typedef struct {
    Text text;
    size_t counts[LEVEL_COUNT]; /* also of those that were left out */
} Annotations;

typedef struct {
    Level level;
    const char *title, *message;
    const char *file; /* may be NULL */
    size_t line, column;
} Annotation;

static void put_escaped(Text *out, const char *text, const char *special) {
    for (; *text; text++) {
        /* Other runners obey "##[" anywhere in a line, and GitHub's has no escape for it. */
        if (str_starts(text, "##["))
            text_add(out, "# ");
        else if (strchr(special, *text))
            text_printf(out, "%%%02X", (unsigned)*text);
        else
            text_add_char(out, *text);
    }
}

static void put_annotation(Text *out, const Annotation *annotation) {
    static const char IN_MESSAGE[] = "%\n", IN_PROPERTY[] = "%\n:,";
    text_printf(out, "::%s ", LEVEL_NAMES[annotation->level]);
    if (annotation->file) {
        text_add(out, "file=");
        put_escaped(out, annotation->file, IN_PROPERTY);
        text_add(out, ",");
        if (annotation->line)
            text_printf(out, "line=%zu,", annotation->line);
        if (annotation->line && annotation->column)
            text_printf(out, "col=%zu,", annotation->column);
    }
    text_add(out, "title=");
    put_escaped(out, annotation->title, IN_PROPERTY);
    text_add(out, "::");
    char *message = str_dup(annotation->message);
    put_escaped(out, str_trim(message), IN_MESSAGE);
    free(message);
    text_add(out, "\n");
}

static void add_annotation(Annotations *all, const Annotation *annotation) {
    if (all->counts[annotation->level]++ < MOST_OF_A_LEVEL)
        put_annotation(&all->text, annotation);
}

static void count_the_rest(Annotations *all) {
    for (Level level = LEVEL_ERROR; level < LEVEL_COUNT; level++) {
        if (all->counts[level] <= MOST_OF_A_LEVEL)
            continue;
        char *message = str_format("And %zu more, which the other reports have.",
                                   all->counts[level] - MOST_OF_A_LEVEL);
        put_annotation(&all->text, &(Annotation){level, "ctsbisect", .message = message});
        free(message);
    }
}

/* Cuts a final ":12" off the place and returns it; 0 if there is none. */
static size_t cut_number(char *place) {
    char *colon = strrchr(place, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    *colon = '\0';
    return strtoull(colon + 1, NULL, 10);
}

static const char *source_folder(const Result *result, const Finding *finding) {
    vec_each_pointer (part, &result->configurations)
        if (str_equal(part->configuration, finding->configuration))
            result = part;
    return result->suite && (suite_kind_is(result, "cmake") || suite_kind_is(result, "lit"))
               ? result->suite->source
               : NULL;
}

/* GitHub finds a file by its path in the workspace, of which the suite may be a folder. */
static char *place_of(const Result *result, const Finding *finding) {
    const char *place =
        str_or(finding->location, finding->sources.count ? finding->sources.items[0] : NULL);
    if (!place)
        return NULL;
    const char *source = source_folder(result, finding);
    char *workspace = path_absolute(str_or(getenv("GITHUB_WORKSPACE"), "."));
    char *whole = source ? path_join(source, place) : str_dup(place);
    char *shown = str_dup(*whole == '/' ? str_or(path_below(whole, workspace), place) : place);
    free(whole);
    free(workspace);
    return shown;
}

static void annotate_cause(Annotations *out, const Result *result, const Cause *cause) {
    static const Detail DETAIL = {.causes = SIZE_MAX, .items = 3, .longest = 400};
    Document document = {0};
    outline_cause(&document, result, cause, &DETAIL);
    const Finding *first = cause->findings.items[0];
    char *names = finding_categories(first, result), *place = place_of(result, first);
    char *message = format_plain_body(document.items);
    char *title = str_format("%s%s%s%s", document.items->title, *names ? " in " : "", names,
                             *names && cause->findings.count > 1 ? " and others" : "");
    /* With a baseline, only a new failure is an error. */
    bool known = true;
    vec_each (finding, &cause->findings)
        known &= (*finding)->is_new == FLAG_FALSE;
    Annotation annotation = {known ? LEVEL_WARNING : LEVEL_ERROR, title, message, .file = place};
    size_t last = place ? cut_number(place) : 0, before = last ? cut_number(place) : 0;
    annotation.line = before ? before : last;
    annotation.column = before ? last : 0;
    add_annotation(out, &annotation);
    free(title);
    free(message);
    free(place);
    free(names);
    document_free(&document);
}

static void annotate_problems(Annotations *out, const FileUpdate *file) {
    vec_each_pointer (problem, &file->problems) {
        char *message =
            str_format("%s\n%s", str_or(problem->message, ""), str_or(problem->fix, ""));
        add_annotation(out, &(Annotation){LEVEL_WARNING, "Exclude file", message, file->path,
                                          .line = problem->line});
        free(message);
    }
}

static void annotate_answer(Text *out, const Result *result) {
    static const Detail DETAIL = {.items = 3, .rows = 20, .longest = 200};
    Document document = outline_result(result, &DETAIL);
    Text message = {0};
    vec_each (section, &document) {
        if (section->number)
            continue;
        char *body = format_plain_body(section);
        text_add(&message, section->title);
        if (section->aside)
            text_printf(&message, " (%s)", section->aside);
        text_printf(&message, "\n%s\n", body);
        free(body);
    }
    put_annotation(
        out, &(Annotation){(result->status == RESULT_INCONCLUSIVE) ? LEVEL_WARNING : LEVEL_NOTICE,
                           "ctsbisect", .message = text_view(&message)});
    text_free(&message);
    document_free(&document);
}

char *format_github(const Result *result) {
    Annotations out = {0};
    Causes causes = causes_of(result);
    vec_each (cause, &causes.all)
        annotate_cause(&out, result, *cause);
    causes_free(&causes);
    vec_each_pointer (file, &result->files)
        annotate_problems(&out, file);
    count_the_rest(&out);
    annotate_answer(&out.text, result);
    return text_take(&out.text);
}
