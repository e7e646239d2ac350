/* GitHub's annotations: a workflow command for each cause and for each problem of an exclude file,
 * then one for the answer. */
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

typedef struct {
    const char *level, *title, *message;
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
    text_printf(out, "::%s ", annotation->level);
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

/* Cuts a final ":12" off the place and returns it; 0 if there is none. */
static size_t cut_number(char *place) {
    char *colon = strrchr(place, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    *colon = '\0';
    return strtoull(colon + 1, NULL, 10);
}

static char *place_of(const Finding *finding) {
    if (finding->location || !finding->sources.count)
        return str_dup(finding->location);
    return str_dup(finding->sources.items[0]);
}

static void annotate_cause(Text *out, const Result *result, const Cause *cause) {
    static const Detail DETAIL = {.causes = SIZE_MAX, .items = 3, .longest = 400};
    Document document = {0};
    outline_cause(&document, result, cause, &DETAIL);
    const Finding *first = cause->findings.items[0];
    char *names = finding_categories(first, result), *place = place_of(first);
    char *message = format_plain_body(document.items);
    char *title = str_format("%s%s%s%s", document.items->title, *names ? " in " : "", names,
                             *names && cause->findings.count > 1 ? " and others" : "");
    /* With a baseline, only a new failure is an error. */
    bool known = true;
    vec_each (finding, &cause->findings)
        known &= (*finding)->is_new == FLAG_FALSE;
    Annotation annotation = {known ? "warning" : "error", title, message, .file = place};
    size_t last = place ? cut_number(place) : 0, before = last ? cut_number(place) : 0;
    annotation.line = before ? before : last;
    annotation.column = before ? last : 0;
    put_annotation(out, &annotation);
    free(title);
    free(message);
    free(place);
    free(names);
    document_free(&document);
}

static void annotate_problems(Text *out, const FileUpdate *file) {
    vec_each_pointer (problem, &file->problems) {
        char *message =
            str_format("%s\n%s", str_or(problem->message, ""), str_or(problem->fix, ""));
        put_annotation(out, &(Annotation){"warning", "Exclude file", message, file->path,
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
    put_annotation(out,
                   &(Annotation){(result->status == RESULT_INCONCLUSIVE) ? "warning" : "notice",
                                 "ctsbisect", .message = text_view(&message)});
    text_free(&message);
    document_free(&document);
}

char *format_github(const Result *result) {
    Text out = {0};
    Causes causes = causes_of(result);
    vec_each (cause, &causes.all)
        annotate_cause(&out, result, *cause);
    causes_free(&causes);
    vec_each_pointer (file, &result->files)
        annotate_problems(&out, file);
    annotate_answer(&out, result);
    return text_take(&out);
}
