#include "bisect/nightly/bundles.h"

#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/narrow.h"
#include "bisect/nightly/old_tools.h"

/* The digest keeps apart two stretches of one failure, and the jobs that share a folder. */
static char *folder_for(const Run *run, const Inquiry *inquiry) {
    const StrList *categories = &inquiry->finding->categories;
    Digest key =
        DIGEST(key_text(inquiry->request->history->name.key), key_text(inquiry->stored->key),
               key_text(inquiry_bad(inquiry)->shown->date));
    char *name = str_format("%.60s-%s-%.8s", categories->count ? categories->items[0] : "suite",
                            str_or(inquiry->finding->class, "unknown"), key.hex);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (*at != '-' || at == name))
            *at = '_';
    const char *given = inquiry->request->narrow->bundle;
    char *root = given ? path_absolute(given) : path_join(run->state, "results/bundles");
    str_set(&name, path_join(root, name));
    free(root);
    return name;
}

static void take_narrowed(Inquiry *inquiry, const Finding *given, const Finding *narrowed) {
    Finding *explanation = inquiry->stored->explanation;
    Narrowed *copy = struct_copy(&NARROWED_TYPE, &narrowed->narrow);
    struct_clear(&NARROWED_TYPE, &explanation->narrow);
    explanation->narrow = *copy;
    free(copy);
    str_set(&explanation->pass, str_dup(narrowed->pass));
    vec_each (note, &narrowed->notes)
        if (!strlist_has(&given->notes, *note))
            inquiry_note(inquiry, "%s", *note);
}

/* With the old compiler at hand, the bug report can show how its output differs. */
static void name_good_toolchain(const Inquiry *inquiry, Finding *finding) {
    Swap swap;
    if (finding->regression.blame != BLAME_COMPILER ||
        !swap_compiler(&swap, inquiry->request, inquiry_good(inquiry)))
        return;
    if (swap.whole)
        str_set(&finding->narrow.good_toolchain, str_dup(swap.prefixes.items[0]));
    swap_free(&swap);
}

bool bundle_failure(Task *task, const Run *run, Inquiry *inquiry) {
    const TriageRequest *request = inquiry->request;
    Error error = {0};
    Run own = run_for(run, request, &error);
    RunSettings settings = *own.settings;
    settings.command = "narrow";
    own.settings = &settings;
    Findings findings = {0};
    vec_push(&findings, finding_copy(inquiry->finding));
    explanation_apply(inquiry->stored->explanation, findings.items[0]);
    name_good_toolchain(inquiry, findings.items[0]);
    char *folder = folder_for(run, inquiry);
    NarrowRequest narrow = {request->hunt.suite, *request->narrow, folder, &findings,
                            .ran = request->result->ran == FLAG_TRUE};
    narrow.settings.bundle = folder;
    /* A killed run may have left half of it. */
    Result *narrowed = folder_remove(folder, &error) ? narrow_findings(task, &own, &narrow) : NULL;
    bool finished = !run_halted(task, &own);
    /* A bundle is written before it is reduced, so one that was cut short may be of use. */
    if (narrowed && narrowed->findings.count &&
        (finished || narrowed->findings.items[0]->narrow.bundle))
        take_narrowed(inquiry, findings.items[0], narrowed->findings.items[0]);
    if (error.status && !task_cancelled(task))
        result_add_note(request->result, "A bundle could not be written: %s", error.message);
    result_free(narrowed);
    findings_free(&findings);
    free(folder);
    return finished;
}
