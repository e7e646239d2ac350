#include "bisect/regression/match.h"

#include <stdio.h>

#include "base/str.h"
#include "classify/pattern.h"

/* Some patterns take quadratic time in the length of a line. */
enum { LONGEST_LINE = 8192 };

struct Match {
    Matcher matcher;
    Pattern pattern;
};

Match *match_new(const char *pattern, Error *error) {
    Match *match = mem_alloc(1, sizeof *match);
    matcher_init(&match->matcher);
    match->pattern = (Pattern){pattern, "--match", pattern, NULL};
    if (pattern_compile(&match->matcher, &match->pattern))
        return match;
    error_set(EXIT_BAD_INPUT, error, "%s; put \\ before a sign that stands for itself",
              match->matcher.fault.message);
    match_free(match);
    return NULL;
}

void match_free(Match *match) {
    if (!match)
        return;
    pattern_free(&match->pattern);
    matcher_free(&match->matcher);
    free(match);
}

static bool fits(Match *match, const char *line) {
    return line &&
           pattern_find(&match->matcher, &match->pattern, (Span){line, strcspn(line, "\r\n")}, 0);
}

static bool fits_log(Match *match, const char *path) {
    FILE *log = path ? fopen(path, "re") : NULL;
    char line[LONGEST_LINE];
    bool found = false;
    while (log && !found && fgets(line, sizeof line, log))
        found = fits(match, line);
    if (log)
        fclose(log);
    return found;
}

void match_mark(Match *match, const Findings *findings) {
    StrList settled = {0};
    vec_each_pointer (finding, findings)
        if (fits(match, finding->message) || fits(match, finding->demangled)) {
            finding->matched = true;
            strlist_add(&settled, str_or(finding->log, ""));
        }
    vec_each_pointer (finding, findings) {
        const char *log = str_or(finding->log, "");
        if (!strlist_has(&settled, log) && fits_log(match, log))
            finding->matched = true;
        strlist_add_once(&settled, log);
    }
    strlist_free(&settled);
}
