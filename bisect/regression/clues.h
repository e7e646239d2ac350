/* What a finding names that the guilty commit is likely to name too. */
#pragma once

#include "classify/finding.h"

typedef enum {
    CLUE_FILE,  /* a path as the log gives it, which a commit may change */
    CLUE_LINE,  /* a file and a line of it, as in "lib/a.c:12", near which a commit may edit */
    CLUE_CODE,  /* the text of the line that failed, which a commit may add */
    CLUE_NAME,  /* an identifier, which its changed lines or its message may hold */
    CLUE_TOPIC, /* a pass, class or target, after which a file, folder or subject may be named */
} ClueKind;

typedef struct {
    ClueKind kind;
    char *text;
    /* The odds that the guilty commit has this clue, against 1 that it has none of them. */
    double odds;
    const char *role; /* what it is to the failure, as in "the function that failed" */
    bool moved;       /* a line that the log has elsewhere than the failing end does */
} Clue;

typedef VEC(Clue) Clues;

Clues clues_of(const Finding *finding);
void clues_free(Clues *clues);
/* What a commit's text is compared with. Topics are spelt in many ways, so their keys drop case,
 * punctuation and endings: "loop-reduce" and LoopReducePass have one key. */
char *clue_key(ClueKind kind, const char *text) NEVER_NULL;
