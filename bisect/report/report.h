/* Reports, all drawn from the result alone. */
#pragma once

#include "bisect/report/settings.h"
#include "bisect/result/result.h"

/* Compares with --baseline, writes each report that the settings ask for, and prints the text
 * unless one of them took standard output. */
bool report_deliver(Result *result, const ReportSettings *settings, Error *error);
