#include "bisect/narrow/relink.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/test_start.h"
#include "build/suites/cmake/single_steps.h"

static char *in_build(const Narrowing *narrowing, const Scratch *scratch, const char *commands) {
    char *folder = str_shell_word(single_step_folder(narrowing->session->suite));
    char *script = str_format("(cd %s\n%s%s\n) || exit\n", folder, scratch->setup, commands);
    free(folder);
    return script;
}

static char *link_of(const Narrowing *narrowing, const StrList *objects, const Scratch *scratch,
                     char **program) {
    *program = path_join(scratch->folder, path_name(narrowing->target));
    return single_step_link_script(narrowing->session->suite, narrowing->target, objects, *program);
}

char *relink_script(const Narrowing *narrowing, const StrList *own, const Scratch *scratch,
                    char **program) {
    StrList all = single_step_with_shared(narrowing->session->suite, narrowing->target, own);
    char *link = link_of(narrowing, &all, scratch, program);
    char *script = in_build(narrowing, scratch, link);
    free(link);
    strlist_free(&all);
    return script;
}

Verdict relink_probe_script(Task *task, Narrowing *narrowing, const Scratch *scratch,
                            const char *commands, const char *program) {
    NarrowSession *session = narrowing->session;
    char *script = in_build(narrowing, scratch, commands);
    Verdict verdict = narrowing_try(task, narrowing, script, single_step_folder(session->suite));
    if (verdict.outcome == OUTCOME_PASS && narrowing->finding->stage == STAGE_RUN) {
        verdict_free(&verdict);
        TestStart *start = test_start_new(narrowing, program, script);
        verdict = test_start_probe(task, session, &start->program);
        test_start_free(start);
    }
    free(script);
    return verdict;
}

Verdict relink_probe(Task *task, Narrowing *narrowing, const StrList *objects) {
    Scratch scratch = scratch_new(narrowing->session);
    char *program, *link = link_of(narrowing, objects, &scratch, &program);
    Verdict verdict = relink_probe_script(task, narrowing, &scratch, link, program);
    free(link);
    free(program);
    scratch_free(&scratch);
    return verdict;
}
