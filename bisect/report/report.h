/* Reports, all drawn from the result alone. */
#pragma once

#include "bisect/report/escape.h"
#include "bisect/report/settings.h"
#include "bisect/result/result.h"

typedef struct ReportFormat ReportFormat;

/* A report that the settings ask for. */
typedef struct {
    const char *option; /* such as "--json" */
    const char *path;
    const ReportFormat *format;
} ReportRequest;

typedef VEC(ReportRequest) ReportRequests;

/* The list borrows from the settings. Release it with vec_free. */
ReportRequests report_requests(const ReportSettings *settings);
bool report_is_standard_output(const char *path);
/* Whether a report written to one path would replace the file at the other. Either may be NULL. */
bool report_same_file(const char *left, const char *right);

/* Compares with --baseline, writes each report that the settings ask for, and prints the text
 * unless one of them took standard output. */
bool report_deliver(const Result *result, const ReportSettings *settings, Error *error);

/* Writes only the reports that go to files of their own, for a result that is not final yet. */
bool report_deliver_early(const Result *result, const ReportSettings *settings, Error *error);
/* Sends a report that was drawn elsewhere to a file, or for "-" to standard output. Frees it. */
bool report_send(const char *path, char *report, Syntax syntax, Error *error);
