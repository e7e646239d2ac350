/* The JSON report is the result itself, as it is stored. */
#include "bisect/report/formats.h"

char *format_json(const Result *result) {
    return result_json_text(result);
}
