/* Puts the files of a commit into a workspace. */
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/checkout.h"
#include "bisect/regression/workspaces.h"

static bool fill_checkout(const Checkout *checkout, const Point *point, git_oid *commit,
                          Setup *setup, CheckoutGaps *gaps, Error *error) {
    *commit = point->commit;
    if (git_oid_is_zero(&point->reverted))
        return checkout_switch(checkout, commit, gaps, error);
    return checkout_make_revert(checkout, &point->reverted, &point->commit, commit,
                                &setup->conflicts, error) &&
           (setup->conflicts.count || checkout_switch(checkout, commit, gaps, error));
}

static void note_gaps(Workspaces *workspaces, Setup *setup, const CheckoutGaps *gaps) {
    vec_each (path, &gaps->empty) {
        char *note = str_format("The submodule %s is not cloned, so it was empty in every probe; "
                                "`git submodule update --init --recursive` clones it.",
                                *path);
        strlist_add_once(&workspaces->notes, note);
        strlist_add_once(&workspaces->uncloned, *path);
        free(note);
    }
    if (setup->conflicts.count) {
        char *paths = strlist_join(&setup->conflicts, ", ");
        setup->note = str_format("the revert conflicts with later changes in %s", paths);
        free(paths);
    } else {
        setup->note = str_dup(gaps->lacking);
    }
}

bool workspace_write_files(Workspaces *workspaces, const Point *point, bool clean, Setup *setup) {
    const Candidates *candidates = workspaces->candidates;
    Error *error = workspaces->run->error;
    /* Carried files have no times that would tell a build of their change. */
    char *purpose =
        str_format("%s %s", workspaces->cache.recipe.hex, workspaces->command.files.hex);
    char *inner = candidates->outer ? path_join(setup->checkout, candidates->inner_path) : NULL;
    Checkout outer = {candidates->outer,      setup->checkout,      purpose,
                      candidates->inner_path, &workspaces->carried, clean},
             own = {candidates->repo,
                    inner ? inner : setup->checkout,
                    purpose,
                    NULL,
                    inner ? NULL : &workspaces->carried,
                    clean};
    CheckoutGaps gaps = {0};
    bool done = (!inner || checkout_switch(&outer, &candidates->outer_commit, &gaps, error)) &&
                fill_checkout(&own, point, &setup->commit, setup, &gaps, error) &&
                script_carry(&workspaces->command, setup->checkout, error) &&
                script_carry(&workspaces->recipe, setup->checkout, error);
    note_gaps(workspaces, setup, &gaps);
    setup->has_leftovers = gaps.leftovers;
    checkout_gaps_free(&gaps);
    free(inner);
    free(purpose);
    if (!done || setup->note)
        setup->verdict.outcome = done ? OUTCOME_UNKNOWN : OUTCOME_BROKEN;
    return done && !setup->note;
}

bool workspaces_mark_busy(const Workspaces *workspaces, const Setup *setup, bool busy) {
    if (!setup->checkout)
        return true;
    const Candidates *candidates = workspaces->candidates;
    Error *error = workspaces->run->error;
    char *inner = candidates->outer ? path_join(setup->checkout, candidates->inner_path) : NULL;
    bool marked = checkout_mark_busy(setup->checkout, busy, error) &&
                  (!inner || checkout_mark_busy(inner, busy, error));
    free(inner);
    return marked;
}
