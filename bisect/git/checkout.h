/* Private checkouts, which borrow the objects of the user's repository and never write to it. */
#pragma once

#include "base/strlist.h"
#include "bisect/git/submodule.h"

typedef struct {
    const Repo *repo;
    const char *folder; /* ours, and lasting from run to run */
    /* What is built there. Untracked files stay for as long as this is the same. */
    const char *purpose;
    const char *spared;     /* the path of a submodule that the caller checks out itself, or NULL */
    const StrList *carried; /* untracked files that the caller puts there itself; may be NULL */
    bool clean;             /* all other untracked files are removed */
} Checkout;

/* How the folder differs from a new checkout. */
typedef struct {
    StrList empty;  /* submodules that the user has not cloned either, and so stay empty */
    char *lacking;  /* a sentence with the fetch for a pin that their clone of one lacks; or NULL */
    bool leftovers; /* untracked files of an earlier probe are still there */
} CheckoutGaps;

/* Puts the commit there, with submodules at their pins, whatever was done to the folder since.
 * Files that are right already keep their times. */
bool checkout_switch(const Checkout *checkout, const git_oid *commit, CheckoutGaps *gaps,
                     Error *error);
void checkout_gaps_free(CheckoutGaps *gaps);
/* A checkout that is left busy may hold half-written outputs: the next switch drops all that is
 * untracked. */
bool checkout_mark_busy(const char *folder, bool busy, Error *error);

/* Makes the commit that reverts `culprit` on top of `onto`, in the checkout's own repository. Its
 * id is always the same. Where the two conflict, the paths are added to `conflicts` instead. */
bool checkout_make_revert(const Checkout *checkout, const git_oid *culprit, const git_oid *onto,
                          git_oid *reverted, StrList *conflicts, Error *error);
