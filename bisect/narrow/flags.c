/* Narrows a failed compile. It has one source already, so only its flags can be searched, and that
 * is worth doing only where the compiler itself is at fault. */
#include "bisect/narrow/shrink.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"

static Verdict try_flags(Task *task, void *self, const Bitset *chosen) {
    Narrowing *narrowing = self;
    Scratch scratch = scratch_new(narrowing->session);
    StrList flags = shrink_pick(&narrowing->line.flags, chosen);
    char *output = path_join(scratch.folder, path_name(narrowing->target));
    StrList words =
        compile_line_words(&narrowing->line, &flags, "-c", narrowing->line.source, output);
    char *command = strlist_command(&words), *script = str_format("%s%s", scratch.setup, command);
    Verdict verdict =
        narrowing_try(task, narrowing, script, single_step_folder(narrowing->session->suite));
    free(script);
    free(command);
    strlist_free(&words);
    free(output);
    strlist_free(&flags);
    scratch_free(&scratch);
    return verdict;
}

static void build_object(Task *task, const Probing *probing, void *argument) {
    single_step_build(task, probing, argument);
}

static bool still_shows(Task *task, Narrowing *narrowing) {
    NarrowSession *session = narrowing->session;
    /* Once an object is built, building it again runs nothing, so a flaky compile is repeated by
     * its own command. */
    Verdict verdict =
        probe_with(task, session->run, session->suite, build_object, narrowing->target);
    Bitset *all = bitset_full(narrowing->line.flags.count);
    for (unsigned left = narrowing_repeats(narrowing) - 1;
         left && verdict.outcome == OUTCOME_PASS && narrowing->line.compiler.count; left--) {
        verdict_free(&verdict);
        verdict = try_flags(task, narrowing, all);
    }
    free(all);
    const Finding *observed = narrowing_match(narrowing, &verdict);
    bool shows = observed != NULL;
    if (shows)
        narrowing_update(narrowing, observed);
    else if (verdict_counts(&verdict))
        narrowing_note(narrowing, "It does not show any more; run `ctsbisect categories` again.");
    verdict_free(&verdict);
    return shows;
}

void narrow_compile(Task *task, Narrowing *narrowing) {
    narrowing->line = compile_line_of(narrowing->session->suite, narrowing->target);
    if (!still_shows(task, narrowing))
        return;
    narrowing->finding->narrow.narrowed = optional_flag(true);
    if (narrowing->line.source)
        strlist_add(&narrowing->objects, narrowing->target);
    if (!narrowing_blames_tool(narrowing))
        return;
    if (!narrowing->line.compiler.count) {
        narrowing_note(narrowing,
                       "Its command is more than one compile, so the flags were not searched.");
        return;
    }
    Bitset *fewest =
        shrink(task, narrowing,
               &(ShrinkProblem){"flags", &narrowing->line.flags, .may_be_empty = true,
                                .all_show = true, .probe = try_flags, .self = narrowing});
    if (!fewest)
        return;
    strlist_free(&narrowing->finding->narrow.flags);
    narrowing->finding->narrow.flags = shrink_pick(&narrowing->line.flags, fewest);
    free(fewest);
}
