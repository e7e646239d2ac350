#include "bisect/narrow/relink.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/test_start.h"
#include "build/suites/cmake/single_steps.h"

static char *script_for(const Narrowing *narrowing, const StrList *objects, const Scratch *scratch,
                        char **program) {
    const Suite *suite = narrowing->session->suite;
    *program = path_join(scratch->folder, path_name(narrowing->target));
    char *link = single_step_link_script(suite, narrowing->target, objects, *program),
         *folder = str_shell_word(single_step_folder(suite));
    char *script = str_format("(cd %s\n%s%s\n) || exit\n", folder, scratch->setup, link);
    free(folder);
    free(link);
    return script;
}

char *relink_script(const Narrowing *narrowing, const StrList *own, const Scratch *scratch,
                    char **program) {
    StrList all = single_step_with_shared(narrowing->session->suite, narrowing->target, own);
    char *script = script_for(narrowing, &all, scratch, program);
    strlist_free(&all);
    return script;
}

Verdict relink_probe(Task *task, Narrowing *narrowing, const StrList *objects) {
    NarrowSession *session = narrowing->session;
    Scratch scratch = scratch_new(session);
    char *path, *script = script_for(narrowing, objects, &scratch, &path);
    Verdict verdict = narrowing_try(task, narrowing, script, single_step_folder(session->suite));
    if (verdict.outcome == OUTCOME_PASS && narrowing->finding->stage == STAGE_RUN) {
        verdict_free(&verdict);
        TestStart *start = test_start_new(narrowing, path, script);
        verdict = test_start_probe(task, session, &start->program);
        test_start_free(start);
    }
    free(script);
    free(path);
    scratch_free(&scratch);
    return verdict;
}

Outcome relink_outcome(Task *task, Narrowing *narrowing, const StrList *objects) {
    Outcome outcome = OUTCOME_PASS;
    for (unsigned left = narrowing_repeats(narrowing); left && outcome == OUTCOME_PASS; left--) {
        Verdict verdict = relink_probe(task, narrowing, objects);
        outcome = verdict.outcome == OUTCOME_FAIL && !narrowing_match(narrowing, &verdict)
                      ? OUTCOME_UNKNOWN
                      : verdict.outcome;
        verdict_free(&verdict);
    }
    return outcome;
}
