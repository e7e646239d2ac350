/* Reads lit's results and output, and writes patterns for its filters. */
#include "build/suites/lit/lit.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/str.h"

enum { LARGEST_RESULTS_MB = 64 };

LitResults lit_results_take(const char *path) {
    cJSON *whole = json_read(path, MEGABYTES(LARGEST_RESULTS_MB), &(Error){0});
    LitResults results = {0};
    json_each (test, json_get(whole, "tests"))
        vec_push(&results, (LitResult){str_dup(json_text_or(test, "name", "")),
                                       str_dup(json_text_or(test, "code", "UNRESOLVED")),
                                       str_dup(json_text_or(test, "output", "")),
                                       json_number(test, "elapsed", 0)});
    cJSON_Delete(whole);
    unlink(path);
    return results;
}

void lit_results_free(LitResults *results) {
    vec_each (result, results) {
        free(result->name);
        free(result->code);
        free(result->output);
    }
    vec_free(results);
}

void lit_add_literal(Text *pattern, const char *text) {
    text_add(pattern, "(?-i:");
    for (; *text; text++) {
        if (strchr("\\.^$*+?()[]{}|", *text))
            text_add_char(pattern, '\\');
        text_add_char(pattern, *text);
    }
    text_add_char(pattern, ')');
}

static char *rest_of_line(const char *text) {
    text += strspn(text, " ");
    return str_slice(text, strcspn(text, "\r\n"));
}

/* Each RUN line is announced as it starts. From lit 18 the command follows: after a colon under an
 * external shell, and on the next line under lit's own. Before, it stands only in the script at the
 * top, as ": 'RUN: at line 3';   command". */
char *lit_failing_run_line(const char *output) {
    static const char MARK[] = "RUN: at line ";
    const char *last = NULL;
    for (const char *at = output; (at = strstr(at, MARK)); at += strlen(MARK))
        last = at;
    if (!last)
        return NULL;
    char *end;
    long number = strtol(last + strlen(MARK), &end, 10);
    char *heading = str_format(": '%s%ld';", MARK, number);
    const char *scripted = strstr(output, heading);
    char *command = scripted                      ? rest_of_line(scripted + strlen(heading))
                    : *end == ':' || *end == '\n' ? rest_of_line(end + 1)
                                                  : NULL;
    free(heading);
    return command;
}
