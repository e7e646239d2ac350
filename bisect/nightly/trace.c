/* Whatever moved between the last good run and the first bad one is a suspect. A probe with one
 * thing put back either convicts that thing or clears it, and a suspect that is left alone is
 * blamed without a probe. */
#include "bisect/nightly/trace.h"

#include "base/str.h"
#include "bisect/nightly/commit_hunts.h"
#include "bisect/nightly/moves.h"
#include "bisect/nightly/old_tools.h"
#include "bisect/result/query.h"

/* A suspect beyond the moves: lit and commands call compilers that we cannot see. */
enum { UNSEEN_TOOLS = MOVED_OPTIONS << 1 };

static Regression *known_of(const Inquiry *inquiry) {
    return &inquiry->stored->explanation->regression;
}

/* The candidates of an unfinished hunt are kept, and so is a compiler that was found guilty. */
static void name_suspects(Inquiry *inquiry) {
    const Circumstances *good = inquiry_good(inquiry), *bad = inquiry_bad(inquiry);
    Regression *known = known_of(inquiry);
    unsigned moves = moves_between(good, bad);
    if (inquiry->finding->stage != STAGE_RUN && inquiry->finding->stage != STAGE_UNKNOWN)
        moves &= MOVED_SUITE | MOVED_COMPILER | MOVED_OPTIONS;
    strlist_free(&inquiry->stored->explanation->notes);
    if (known->blame != BLAME_COMPILER) {
        known->blame = BLAME_NOT_ASKED;
        strlist_free(&known->evidence);
        moves_describe(good, bad, moves, &known->evidence);
    }
    bool prebuilt = suite_kind_is(inquiry->request->result, "binaries");
    inquiry->suspects = moves | (good->suite_id && bad->suite_id ? 0 : MOVED_SUITE) |
                        (prebuilt || (good->compiler_id && bad->compiler_id) ? 0 : UNSEEN_TOOLS);
    /* Nothing says that it would have passed with the old tools, so only a probe can blame. */
    if (inquiry->added)
        inquiry->suspects = MOVED_SUITE | UNSEEN_TOOLS;
}

typedef bool Filter(const Inquiry *inquiry, unsigned move);

static Inquiries those(const Inquiries *inquiries, Filter *wanted, unsigned move) {
    Inquiries chosen = {0};
    vec_each_pointer (inquiry, inquiries)
        if (wanted(inquiry, move))
            vec_push(&chosen, inquiry);
    return chosen;
}

static bool is_open(const Inquiry *inquiry, unsigned move) {
    return inquiry->suspects & move && known_of(inquiry)->blame == BLAME_NOT_ASKED;
}

/* A commit of the suite may also need the new compiler to fail, which is worth knowing. */
static bool needs_probe(const Inquiry *inquiry, unsigned move) {
    return (is_open(inquiry, move) && inquiry->suspects != move && !inquiry->unconfirmed) ||
           (move == MOVED_COMPILER && inquiry->suspects & move &&
            known_of(inquiry)->blame == BLAME_SUITE);
}

static bool blames_compiler(const Inquiry *inquiry, unsigned move) {
    (void)move;
    return known_of(inquiry)->blame == BLAME_COMPILER;
}

static void convict(Inquiry *inquiry, unsigned move) {
    Regression *known = known_of(inquiry);
    known->blame = known->blame == BLAME_SUITE ? BLAME_BOTH
                   : move == MOVED_SUITE       ? BLAME_SUITE
                   : move == MOVED_COMPILER    ? BLAME_COMPILER
                                               : BLAME_DRIVER;
    if (known->blame == BLAME_COMPILER || known->blame == BLAME_DRIVER)
        strlist_free(&known->candidates);
    if (known->blame == BLAME_COMPILER)
        str_set(&known->toolchain, str_dup(inquiry_bad(inquiry)->shown->toolchain));
}

static void take_crossed_probe(Inquiry *inquiry, const Finding *answer, const Swap *swap,
                               unsigned move) {
    bool passes = answer && answer->regression.toolchain;
    bool fails = answer && answer->regression.already_at_good == FLAG_TRUE;
    if (passes || fails)
        strlist_take(&known_of(inquiry)->evidence,
                     str_format("With the old %s in %s, and all else new, it %s.",
                                move == MOVED_COMPILER ? "compiler" : "driver",
                                swap->prefixes.items[0], passes ? "passes" : "fails too"));
    if (passes)
        convict(inquiry, move);
    else if (fails && swap->whole)
        inquiry->suspects &= ~move;
}

static void probe_old_tool(Task *task, const Run *run, const Inquiries *all, unsigned move) {
    Inquiries inquiries = those(all, needs_probe, move);
    const TriageRequest *request = all->items[0]->request;
    Swap swap;
    if (inquiries.count && request->result->environment &&
        (move == MOVED_COMPILER ? swap_compiler : swap_driver)(&swap, request,
                                                               inquiry_good(all->items[0]))) {
        HuntRequest hunt = request->hunt;
        hunt.settings = &(RegressionSettings){0};
        hunt.suite = &swap.suite;
        hunt.operands = &swap.prefixes;
        hunt.searched = SEARCHED_TOOLCHAINS;
        Result *hunted = inquiries_hunt(task, run, &inquiries, hunt);
        vec_each_pointer (inquiry, &inquiries)
            take_crossed_probe(inquiry, inquiry_answer(inquiry, hunted), &swap, move);
        result_free(hunted);
        swap_free(&swap);
    }
    vec_free(&inquiries);
}

static void explain_doubt(const Inquiry *inquiry) {
    static const char *const NAMES[] = {"the suite",
                                        "the compiler",
                                        "the driver",
                                        "the device",
                                        "the variables",
                                        "the CMake options",
                                        "the tools that the tests call"};
    StrList names = {0};
    for (size_t bit = 0; bit < COUNT_OF(NAMES); bit++)
        if (inquiry->suspects >> bit & 1)
            strlist_add(&names, NAMES[bit]);
    char *joined = strlist_join(&names, " or ");
    if (inquiry->added)
        inquiry_note(inquiry, "No run in the history has seen it pass.");
    else if (inquiry->finding->flaky)
        inquiry_note(inquiry, "It is flaky, so it may be older than its first sighting.");
    else if (names.count)
        inquiry_note(inquiry, "It came with a change of %s%s.", joined,
                     names.count > 1 ? "; the old ones are not at hand to tell which" : "");
    else
        inquiry_note(inquiry, "Nothing that the history can see accounts for it, so it may be "
                              "flaky, or depend on the machine.");
    free(joined);
    strlist_free(&names);
}

/* The passes of a flaky test prove too little to blame anything by elimination. */
static void blame_last_suspect(Inquiry *inquiry) {
    if (known_of(inquiry)->blame != BLAME_NOT_ASKED)
        return;
    unsigned left = inquiry->suspects;
    if ((left == MOVED_SUITE || left == MOVED_COMPILER || left == MOVED_DRIVER) &&
        !inquiry->finding->flaky && !inquiry->unconfirmed) {
        convict(inquiry, left);
        return;
    }
    known_of(inquiry)->blame = BLAME_UNKNOWN;
    if (!inquiry->unconfirmed && !(inquiry->postponed && known_of(inquiry)->candidates.count))
        explain_doubt(inquiry);
}

void trace_failures(Task *task, const Run *run, const Inquiries *inquiries) {
    vec_each_pointer (inquiry, inquiries)
        name_suspects(inquiry);
    Inquiries chosen = those(inquiries, is_open, MOVED_SUITE);
    if (chosen.count)
        hunt_suite_commits(task, run, &chosen);
    vec_free(&chosen);
    probe_old_tool(task, run, inquiries, MOVED_COMPILER);
    probe_old_tool(task, run, inquiries, MOVED_DRIVER);
    vec_each_pointer (inquiry, inquiries)
        blame_last_suspect(inquiry);
    chosen = those(inquiries, blames_compiler, MOVED_COMPILER);
    if (chosen.count)
        hunt_compiler_commits(task, run, &chosen);
    vec_free(&chosen);
}
