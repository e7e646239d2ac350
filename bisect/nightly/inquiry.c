#include "bisect/nightly/inquiry.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/str.h"
#include "bisect/result/query.h"

Run run_for(const Run *run, const TriageRequest *request, Error *error) {
    Run own = *run;
    own.settings = request->settings;
    own.probe = request->probe;
    own.error = error;
    own.follows_budget = true; /* an unfinished hunt is last night's */
    return own;
}

const Circumstances *inquiry_good(const Inquiry *inquiry) {
    return inquiry->request->history->series.runs.items[inquiry->stretch.last_good].circumstances;
}

const Circumstances *inquiry_bad(const Inquiry *inquiry) {
    return inquiry->request->history->series.runs.items[inquiry->stretch.first_seen].circumstances;
}

void inquiry_note(const Inquiry *inquiry, const char *format, ...) {
    char note[sizeof(Error) + 512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    strlist_add_once(&inquiry->stored->explanation->notes, note);
}

Result *inquiries_hunt(Task *task, const Run *run, const Inquiries *inquiries, HuntRequest hunt) {
    Error error = {0};
    Run own = run_for(run, inquiries->items[0]->request, &error);
    RunSettings settings = *own.settings;
    settings.command = hunt.searched == SEARCHED_COMMITS ? "commits" : "toolchains";
    own.settings = &settings;
    Findings findings = {0};
    vec_each_pointer (inquiry, inquiries)
        vec_push(&findings, finding_copy(inquiry->finding));
    hunt.findings = &findings;
    hunt.answers_each_site = true;
    Result *hunted = task_cancelled(task) ? NULL : hunt_regressions(task, &own, &hunt);
    vec_each_pointer (inquiry, inquiries) {
        const Finding *answer = inquiry_answer(inquiry, hunted);
        bool answered =
            answer && (finding_culprit(answer) || answer->regression.already_at_good == FLAG_TRUE);
        inquiry->postponed |= run_halted(task, &own) && !answered;
        if (error.status && !task_cancelled(task))
            inquiry_note(inquiry, "Its hunt could not go on: %s", error.message);
    }
    findings_free(&findings);
    return hunted;
}

const Finding *inquiry_answer(const Inquiry *inquiry, const Result *hunted) {
    const StrList *names = &inquiry->finding->categories;
    if (hunted)
        vec_each_pointer (finding, &hunted->findings)
            if (str_equal(finding->signature, inquiry->finding->signature) &&
                (!names->count || strlist_has(&finding->categories, names->items[0])))
                return finding;
    return NULL;
}
