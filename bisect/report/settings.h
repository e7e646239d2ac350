/* The formats in which a report can be asked for, and the options that ask. */
#pragma once

/* A row makes a format known to the command line, the configuration file, --help and the shell
 * completions. Its columns are:
 * - a name. The format's file defines `char *format_NAME(const Result *)`.
 * - the option, without its dashes.
 * - the results that it can show: ANY_RESULT, which includes those of `list` and `history`;
 *   ANY_FINDINGS; ANY_PAGE, which adds `history` to those; or EXCLUDE_LISTS.
 * - its Syntax (see escape.h), which says how to keep a CI runner from obeying the text of a log.
 * - the option's help. */
#define REPORT_FORMATS(ROW)                                                                        \
    ROW(json, "json", ANY_RESULT, SYNTAX_JSON,                                                     \
        "Also write the result as JSON; - is standard output, in place of the text")               \
    ROW(junit, "junit", ANY_FINDINGS, SYNTAX_MARKUP, "Also write JUnit XML")                       \
    ROW(markdown, "markdown", ANY_FINDINGS, SYNTAX_TEXT, "Also write Markdown")                    \
    ROW(html, "html", ANY_PAGE, SYNTAX_MARKUP, "Also write one self-contained page")               \
    ROW(github, "github", ANY_FINDINGS, SYNTAX_COMMANDS, "Also write GitHub Actions annotations")  \
    ROW(lit_env, "lit-env", EXCLUDE_LISTS, SYNTAX_COMMANDS,                                        \
        "Also write LIT_XFAIL and LIT_FILTER_OUT, for sh to source")

#define REPORT_PATH_MEMBER(name, ...) char *(name);

typedef struct {
    REPORT_FORMATS(REPORT_PATH_MEMBER) /* for each format a file, "-" or NULL */
    char *baseline;
    char *logs; /* a folder for copies of the findings' logs, or NULL */
} ReportSettings;
