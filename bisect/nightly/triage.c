/* Failures that came between the same two runs share a hunt, and so its probes. Under a budget that
 * would leave every one of them half done, so the widest goes alone, then the next two, and so on.
 */
#include "bisect/nightly/triage.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "bisect/nightly/bundles.h"
#include "bisect/nightly/trace.h"
#include "bisect/result/query.h"

enum { MOST_BUNDLES_A_RUN = 20 };

typedef VEC(Inquiry) InquiryList;

/* The gate's finding was given the stored explanation, which tonight may rewrite. */
static void start_inquiry(Inquiry *inquiry, Finding *finding) {
    const Series *series = &inquiry->request->history->series;
    StoredFailure *stored = inquiry->stored;
    if (!explanation_of(series, stored, &inquiry->stretch)) {
        finding_free(stored->explanation);
        stored->explanation = finding_new();
        stored->explained_since = series->runs.items[inquiry->stretch.first_seen].id;
        stored->traced = stored->bundled = false;
    }
    StrList own = {0};
    vec_each (note, &finding->notes)
        if (!strlist_has(&stored->explanation->notes, *note))
            strlist_add(&own, *note);
    strlist_free(&finding->notes);
    finding->notes = own;
    struct_clear(&REGRESSION_TYPE, &finding->regression);
    struct_clear(&NARROWED_TYPE, &finding->narrow);
}

/* A failure of code that all categories share is the widest of all. */
static size_t width_of(const Cause *cause, const Result *result) {
    size_t width = 0;
    vec_each_pointer (finding, &cause->findings)
        width += finding->categories.count ? finding->categories.count
                 : finding->affected.count ? finding->affected.count
                                           : result->categories.count;
    return width;
}

/* A test that fails from its first day has a culprit too, which is the commit that added it. The
 * run before may be another shard of the same night, so the last one of another commit is taken. */
static void look_for_addition(Inquiry *inquiry) {
    const Series *series = &inquiry->request->history->series;
    const char *commit = inquiry_bad(inquiry)->shown->commit;
    int64_t without = 0;
    vec_each (name, &inquiry->stored->categories) {
        const StoredCategory *category = map_get(&series->category_by_name, *name);
        without = category && category->last_without > without ? category->last_without : without;
    }
    for (size_t run = inquiry->stretch.first_seen; commit && !inquiry->added && run--;) {
        const StoredRun *earlier = &series->runs.items[run];
        const char *then = earlier->circumstances->shown->commit;
        inquiry->added = earlier->id <= without && then && !str_equal(then, commit);
        inquiry->stretch.last_good = inquiry->added ? run : NO_RUN;
    }
}

static void add_inquiries(InquiryList *inquiries, const TriageRequest *request) {
    const RunHistory *history = request->history;
    size_t first = inquiries->count;
    Map taken = {0};
    for (size_t i = 0; i < history->failures.count; i++) {
        StoredFailure *stored = history->failures.items[i];
        if (!stored || map_put(&taken, stored->key, stored))
            continue;
        Inquiry inquiry = {request, request->result->findings.items[i], stored,
                           .stretch = run_history_stretch(history, stored)};
        if (inquiry.stretch.first_seen == NO_RUN)
            continue;
        if (inquiry.stretch.last_good == NO_RUN)
            look_for_addition(&inquiry);
        start_inquiry(&inquiry, request->result->findings.items[i]);
        vec_push(inquiries, inquiry);
    }
    Causes causes = causes_of(request->result);
    for (size_t i = first; i < inquiries->count; i++)
        inquiries->items[i].width =
            width_of(causes_find(&causes, inquiries->items[i].finding), request->result);
    causes_free(&causes);
    map_free(&taken, NULL);
}

/* Findings with one signature end up side by side. */
static int widest_first(const void *left, const void *right) {
    const Inquiry *a = left, *b = right;
    if (a->width != b->width)
        return a->width < b->width ? 1 : -1;
    int order = strcmp(finding_identity(a->finding), finding_identity(b->finding));
    return order ? order : (a->stored->id > b->stored->id) - (a->stored->id < b->stored->id);
}

static bool save(const Run *run, const Inquiry *inquiry) {
    return explanation_save(inquiry->request->history->store, inquiry->stored, run->error);
}

static bool share_a_hunt(const Inquiry *one, const Inquiry *other) {
    const StrList *ours = &one->stored->explanation->regression.candidates,
                  *theirs = &other->stored->explanation->regression.candidates;
    return one->request == other->request && one->stretch.last_good == other->stretch.last_good &&
           one->stretch.first_seen == other->stretch.first_seen &&
           str_equal(DIGEST(key_list(ours)).hex, DIGEST(key_list(theirs)).hex);
}

/* Takes the first of `waiting`, and those that can share its hunt, up to `quota` signatures. */
static Inquiries take_batch(Inquiries *waiting, size_t quota) {
    Inquiries batch = {0};
    size_t kept = 0, signatures = 0;
    vec_each_pointer (inquiry, waiting) {
        bool another = !batch.count || !str_equal(inquiry->finding->signature,
                                                  batch.items[batch.count - 1]->finding->signature);
        if (!batch.count ||
            (signatures + another <= quota && share_a_hunt(batch.items[0], inquiry))) {
            signatures += another;
            vec_push(&batch, inquiry);
        } else {
            waiting->items[kept++] = inquiry;
        }
    }
    waiting->count = kept;
    return batch;
}

static void trace_all(Task *task, Run *run, const InquiryList *inquiries) {
    Inquiries waiting = {0};
    vec_each (inquiry, inquiries)
        if (!inquiry->stored->traced && inquiry->stretch.last_good != NO_RUN)
            vec_push(&waiting, inquiry);
    for (size_t quota = run->settings->budget > 0 ? 1 : waiting.count;
         waiting.count && !run_halted(task, run); quota += quota < waiting.count ? quota : 0) {
        Inquiries batch = take_batch(&waiting, quota);
        trace_failures(task, run, &batch);
        vec_each_pointer (inquiry, &batch) {
            inquiry->stored->traced = !inquiry->postponed;
            save(run, inquiry);
        }
        vec_free(&batch);
    }
    vec_free(&waiting);
}

static char *bundle_key(const Inquiry *inquiry) {
    const char *commit = inquiry->stored->explanation->regression.commit;
    return str_format("%s\n%s\n%s", inquiry->request->history->name.key,
                      finding_identity(inquiry->finding), str_or(commit, ""));
}

/* One bundle serves all categories that fail with one signature since one commit. */
static void bundle_all(Task *task, Run *run, const InquiryList *inquiries) {
    Map written = {0};
    size_t count = 0, left = 0;
    vec_each (inquiry, inquiries) {
        StoredFailure *stored = inquiry->stored;
        char *key = bundle_key(inquiry);
        const Finding *alike = map_get(&written, key);
        bool was_bundled = stored->bundled;
        if (!was_bundled && alike) {
            str_set(&stored->explanation->narrow.bundle, str_dup(alike->narrow.bundle));
            stored->bundled = true;
        } else if (!was_bundled && !run_halted(task, run) && count++ < MOST_BUNDLES_A_RUN) {
            stored->bundled = bundle_failure(task, run, inquiry);
        }
        left += !stored->bundled;
        if (stored->bundled && stored->explanation->narrow.bundle)
            map_put(&written, key, stored->explanation);
        if (stored->bundled != was_bundled)
            save(run, inquiry);
        free(key);
    }
    if (count > MOST_BUNDLES_A_RUN)
        result_add_note(inquiries->items[0].request->result,
                        "A run writes at most %d bundles, so %s wait for the next.",
                        MOST_BUNDLES_A_RUN, counted(left, "failure").text);
    map_free(&written, NULL);
}

static void tell_finding(const Inquiry *inquiry, Finding *finding) {
    explanation_apply(inquiry->stored->explanation, finding);
    if (inquiry->stretch.last_good == NO_RUN && inquiry->request->history->series.runs.count > 1)
        strlist_add(&finding->notes,
                    "No run in the history has seen it pass, so it has no range to search.");
    if (finding->narrow.bundle && !path_exists(finding->narrow.bundle))
        strlist_add(&finding->notes, "Its bundle was written by an earlier run, and is not here.");
}

static void note_first_run(const TriageRequest *request) {
    if (request->history->series.runs.count == 1)
        result_add_note(request->result,
                        "This is the history's first run with these options. A failure can be "
                        "traced once an earlier run has seen its test pass.");
}

void triage(Task *task, Run *run, const TriageRequest *requests, size_t count) {
    InquiryList inquiries = {0};
    for (const TriageRequest *request = requests; request < requests + count; request++) {
        note_first_run(request);
        add_inquiries(&inquiries, request);
    }
    if (inquiries.count)
        qsort(inquiries.items, inquiries.count, sizeof *inquiries.items, widest_first);
    trace_all(task, run, &inquiries);
    bundle_all(task, run, &inquiries);
    vec_each (inquiry, &inquiries)
        tell_finding(inquiry, inquiry->finding);
    vec_free(&inquiries);
}
