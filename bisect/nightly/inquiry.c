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

/* A hunt builds just the target of a finding that has a script. Without one, it surveys the
 * finding's categories, or the whole suite if they do not exist. */
static Finding *finding_to_hunt(const Inquiry *inquiry) {
    Finding *finding = finding_copy(inquiry->finding);
    if (inquiry->surveys)
        str_set(&finding->reproduce, NULL);
    return finding;
}

Result *inquiries_hunt(Task *task, const Run *run, const Inquiries *inquiries, HuntRequest hunt) {
    Error error = {0};
    Run own = run_for(run, inquiries->items[0]->request, &error);
    RunSettings settings = *own.settings;
    settings.command = hunt.searched == SEARCHED_COMMITS ? "commits" : "toolchains";
    own.settings = &settings;
    Findings findings = {0};
    vec_each_pointer (inquiry, inquiries)
        vec_push(&findings, finding_to_hunt(inquiry));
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

/* A build step is the same step under whatever category the hunt met it. */
static bool is_at_same_place(const Finding *asked, const Finding *found) {
    return !asked->categories.count ||
           strlist_has(&found->categories, asked->categories.items[0]) ||
           (asked->stage != STAGE_RUN && asked->target && str_equal(asked->target, found->target));
}

const Finding *inquiry_answer(const Inquiry *inquiry, const Result *hunted) {
    if (hunted)
        vec_each_pointer (finding, &hunted->findings)
            if (str_equal(finding->signature, inquiry->finding->signature) &&
                is_at_same_place(inquiry->finding, finding))
                return finding;
    return NULL;
}
