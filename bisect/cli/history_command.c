/* ctsbisect history: what has failed, since when, and how often? */
#include "bisect/cli/commands.h"
#include "bisect/cli/report_paths.h"
#include "bisect/nightly/overview_formats.h"
#include "bisect/report/report.h"

static void deliver(const Overview *overview, const ReportSettings *settings, Error *error) {
    if (settings->json)
        report_send(settings->json, overview_json(overview), SYNTAX_JSON, error);
    if (settings->html)
        report_send(settings->html, overview_page(overview), SYNTAX_MARKUP, error);
    if (!report_is_standard_output(settings->json) && !report_is_standard_output(settings->html))
        report_send("-", overview_text(overview), SYNTAX_TEXT, error);
}

int history_command(const Options *options, Error *error) {
    Store *store = options_check_reports(options, error)
                       ? store_open(options->history, STORE_READ, error)
                       : NULL;
    Overview *overview =
        store ? overview_read(store, options->run.configuration, options->probe.confidence, error)
              : NULL;
    store_close(store);
    if (overview)
        deliver(overview, &options->report, error);
    overview_free(overview);
    return error->status;
}
